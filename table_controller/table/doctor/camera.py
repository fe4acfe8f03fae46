"""Is the camera fast enough, is its picture good enough, and does its layout suit the game?"""

from collections.abc import Iterator

from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import HouseRules
from table_controller.table.config import TableConfig
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.vision.camera import Camera, FallenBehind, Trial, size_for
from table_controller.vision.layout import Layout
from table_controller.vision.quality import check_picture
from table_controller.vision.source import CameraError

LEAST_FRAMES_PER_S = 10
_TRIAL_S = 3.0


def check_camera(config: TableConfig, layout: Layout | None) -> Iterator[Finding]:
    if layout is None:
        yield Finding("camera", Verdict.SKIPPED, "The table has no camera.")
        return
    try:
        with Camera(config.camera.address() or "", size_for(layout), config.camera.ca_file) as camera:
            trial = camera.try_out(_TRIAL_S)
    except (CameraError, SettingsError) as error:
        yield Finding("camera", Verdict.FAILED, str(error))
    else:
        yield _judge_pace(camera, trial)
        for found in check_picture(trial.last_frame, layout):
            yield Finding(found.what, Verdict.OK if found.ok else Verdict.FAILED, found.message)


def check_calibration(config: TableConfig, layout: Layout, rules: HouseRules) -> Finding:
    if mismatch := layout.box_mismatch(rules.boxes):
        return Finding("calibration", Verdict.WARNING, mismatch)
    if config.layout_file.exists():
        return Finding("calibration", Verdict.OK, f"{config.layout_file} has {len(layout.boxes)} boxes.")
    return Finding(
        "calibration",
        Verdict.WARNING,
        "The camera is not calibrated, so the default layout is assumed to fill the picture. "
        "Start the table and open /calibrate.",
    )


def _judge_pace(camera: Camera, trial: Trial) -> Finding:
    height, width = trial.last_frame.shape[:2]
    seen = f"{width}x{height} at {trial.frames_per_s:.0f} frames a second."
    if trial.is_slipping:
        return Finding("camera", Verdict.FAILED, f"{seen} {FallenBehind(camera.source)}")
    if round(trial.frames_per_s) < LEAST_FRAMES_PER_S:
        return Finding(
            "camera",
            Verdict.FAILED,
            f"{seen} At least {LEAST_FRAMES_PER_S} are needed. Add light so that the exposure shortens, "
            "raise the stream's rate, or use a USB 3 socket.",
        )
    if not camera.has_stamps:
        seen += " This stream has no timestamps, so a delay in it would not be noticed. RTSP has them."
    return Finding("camera", Verdict.OK, seen)
