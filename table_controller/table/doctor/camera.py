"""Is the camera fast enough, is its picture good enough, and has it been calibrated?"""

from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from table_controller.game.errors import SettingsError
from table_controller.table.config import TableConfig
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.vision.camera import Camera, FilmEnded, size_for
from table_controller.vision.frames import Frame
from table_controller.vision.layout import Layout
from table_controller.vision.quality import check_picture
from table_controller.vision.source import CameraError

LEAST_FRAMES_PER_S = 10
_SAMPLE_S = 2.0


def check_camera(config: TableConfig, layout: Layout | None) -> Iterator[Finding]:
    if layout is None:
        yield Finding("camera", Verdict.SKIPPED, "The table has no camera.")
        return
    try:
        frame, frames_per_s = _sample(config.camera.address() or "", layout, config.camera.ca_file)
    except (CameraError, SettingsError) as error:
        yield Finding("camera", Verdict.FAILED, str(error))
    else:
        yield _judge_rate(frame, frames_per_s)
        for found in check_picture(frame, layout):
            yield Finding(found.what, Verdict.OK if found.ok else Verdict.FAILED, found.message)
    yield check_calibration(config, layout)


def check_calibration(config: TableConfig, layout: Layout) -> Finding:
    if config.layout_file.exists():
        return Finding("calibration", Verdict.OK, f"{config.layout_file} has {len(layout.boxes)} boxes.")
    return Finding(
        "calibration",
        Verdict.WARNING,
        "The camera is not calibrated, so the default layout is assumed to fill the picture. "
        "Start the table and open /calibrate.",
    )


def _sample(source: str, layout: Layout, ca_file: Path | None) -> tuple[Frame, float]:
    """The last picture of a short look, and the rate at which pictures really came."""
    with Camera(source, size_for(layout), ca_file) as camera:
        frame, first_s = camera.read()
        frames, last_s = 0, first_s
        with suppress(FilmEnded):
            while last_s - first_s < _SAMPLE_S:
                frame, last_s = camera.read()
                frames += 1
    return frame, frames / (last_s - first_s) if last_s > first_s else 0


def _judge_rate(frame: Frame, frames_per_s: float) -> Finding:
    seen = f"{frame.shape[1]}x{frame.shape[0]} at {frames_per_s:.0f} frames a second."
    if frames_per_s >= LEAST_FRAMES_PER_S:
        return Finding("camera", Verdict.OK, seen)
    return Finding(
        "camera",
        Verdict.FAILED,
        f"{seen} At least {LEAST_FRAMES_PER_S} are needed. Add light so that the exposure shortens, "
        "raise the stream's rate, or use a USB 3 socket.",
    )
