"""Is the camera fast enough, is its picture good enough, and does its layout suit the game?"""

from collections.abc import Iterator, Sequence
from decimal import Decimal

from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import HouseRules
from table_controller.table.config import TableConfig
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.vision.camera import Camera, FallenBehind, Trial, size_for
from table_controller.vision.chips import ChipSet, ChipSetError
from table_controller.vision.layout import Layout
from table_controller.vision.layout_file import LayoutError
from table_controller.vision.quality import check_picture
from table_controller.vision.side.quality import check_side_picture, size_for_chips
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


def check_side_cameras(config: TableConfig, layout: Layout, is_live: bool = False) -> Iterator[Finding]:
    """A live table holds its cameras, so only their files are checked."""
    read: set[int] = set()
    for name, side in config.side_cameras.items():
        check, files = f"camera {name}", config.files_of(name)
        try:
            view, chips = files.view(), files.chips()
            if not is_live:
                address = side.address(f"side_cameras.{name}") or ""
                with Camera(address, size_for_chips(layout, view), side.ca_file) as camera:
                    trial = camera.try_out(_TRIAL_S)
                yield _judge_pace(camera, trial, check)
        except (CameraError, SettingsError, LayoutError) as error:
            yield Finding(check, Verdict.FAILED, str(error))
            continue
        if view is None or view.misfit(layout):
            trouble = view.misfit(layout) if view else "has not been calibrated"
            advice = f"Start the table and open /calibrate/side/{name}."
            yield Finding(f"{name} view", Verdict.WARNING, f"It {trouble}, and reads nothing. {advice}")
        else:
            read |= {box.number for box in view.boxes_in_view(layout)}
            for found in () if is_live else check_side_picture(trial.last_frame, layout, view):
                yield Finding(
                    f"{name} {found.what}", Verdict.OK if found.ok else Verdict.FAILED, found.message
                )
        yield _check_enrolment(f"{name} values", chips, config.table.chips)
    if read and (unread := [str(box.number) for box in layout.boxes if box.number not in read]):
        advice = "Their stakes must be keyed. Aim a camera at them, or add a second."
        yield Finding(
            "side cameras", Verdict.WARNING, f"Boxes that none reads: {', '.join(unread)}. {advice}"
        )


def _check_enrolment(check: str, chips: bytes, wanted: Sequence[Decimal]) -> Finding:
    advice = "Start the table and open /calibrate/chips."
    try:
        enrolled = ChipSet.from_bytes(chips).amounts if chips else ()
    except ChipSetError as error:
        return Finding(check, Verdict.FAILED, f"{error} {advice}")
    if missing := [str(amount) for amount in wanted if amount not in enrolled]:
        return Finding(check, Verdict.WARNING, f"Chips not yet enrolled: {', '.join(missing)}. {advice}")
    return Finding(check, Verdict.OK, f"Enrolled: {', '.join(map(str, enrolled))}.")


def _judge_pace(camera: Camera, trial: Trial, check: str = "camera") -> Finding:
    height, width = trial.last_frame.shape[:2]
    seen = f"{width}x{height} at {trial.frames_per_s:.0f} frames a second."
    if trial.is_slipping:
        return Finding(check, Verdict.FAILED, f"{seen} {FallenBehind(camera.source)}")
    if round(trial.frames_per_s) < LEAST_FRAMES_PER_S:
        return Finding(
            check,
            Verdict.FAILED,
            f"{seen} At least {LEAST_FRAMES_PER_S} are needed. Add light so that the exposure shortens, "
            "raise the stream's rate, or use a USB 3 socket.",
        )
    if not camera.has_stamps:
        seen += " This stream has no timestamps, so a delay in it would not be noticed. RTSP has them."
    return Finding(check, Verdict.OK, seen)
