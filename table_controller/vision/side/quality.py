"""Whether a side camera's place and picture are good enough to count chips by."""

import cv2
import numpy as np

from table_controller.vision.frames import Frame
from table_controller.vision.layout import Layout
from table_controller.vision.quality import Finding
from table_controller.vision.side.view import SideView, rim

LEAST_CHIP_PX = 3.5
# Lower, stacks hide each other. Higher, the edges of the chips are too foreshortened to count.
LOWEST_DEG, HIGHEST_DEG = 12, 35
_LEAST_LEVEL, _MOST_BURNT_SHARE = 45, 0.1


def size_for_chips(layout: Layout, view: SideView | None) -> tuple[int, int]:
    """A USB camera is asked for 4K only where 1080p would make the chips too thin."""
    is_thin = view and any(
        view.chip_px(*box.circle_mm, 1080) < LEAST_CHIP_PX for box in view.boxes_in_view(layout)
    )
    return (3840, 2160) if is_thin else (1920, 1080)


def check_side_picture(frame: Frame, layout: Layout, view: SideView) -> list[Finding]:
    height, width = frame.shape[:2]
    if not (boxes := view.boxes_in_view(layout)):
        return [Finding(False, "view", "No circle shows whole. Aim the camera at the circles.")]
    findings = [Finding(True, "view", f"It reads boxes {', '.join(str(box.number) for box in boxes)}.")]
    if abs(width / height / view.aspect - 1) > 0.02:
        findings = [Finding(False, "view", "The picture has changed its shape. Calibrate the camera again.")]

    thinnest, number = min((view.chip_px(*box.circle_mm, height), box.number) for box in boxes)
    advice = "" if thinnest >= LEAST_CHIP_PX else f" It needs {LEAST_CHIP_PX}: zoom in, or use more pixels."
    findings.append(
        Finding(not advice, "chips", f"A chip is {thinnest:.1f} pixels thick at box {number}.{advice}")
    )

    angles = [view.elevation_deg(*box.circle_mm) for box in boxes]
    advice = (
        " Raise the camera."
        if min(angles) < LOWEST_DEG
        else " Lower the camera."
        if max(angles) > HIGHEST_DEG
        else ""
    )
    looks = f"It looks down at {min(angles):.0f} to {max(angles):.0f} degrees."
    findings.append(Finding(not advice, "angle", looks + advice))

    circles = np.zeros((height, width), np.uint8)
    for box in boxes:
        outline = [view.to_picture(*at) for at in rim(box.circle_mm, 2 * box.circle_radius_mm)]
        cv2.fillPoly(circles, [np.multiply(outline, (width, height)).astype(np.int32)], 1)
    levels = frame[circles > 0].max(axis=1)
    if np.median(levels) < _LEAST_LEVEL:
        return [*findings, Finding(False, "light", "The circles are too dark. Add light or exposure.")]
    if np.mean(levels > 250) > _MOST_BURNT_SHARE:
        return [*findings, Finding(False, "light", "The circles are burnt out. Lower the exposure.")]
    return [*findings, Finding(True, "light", "The circles are well lit.")]
