"""Works out a side camera's view from the circles that a technician has marked in its picture."""

import math
from collections.abc import Sequence

import numpy as np

from table_controller.vision.frames import Array
from table_controller.vision.layout import Layout
from table_controller.vision.layout_file import LayoutError
from table_controller.vision.side.view import Mark, SideView

LEAST_MARKS = 3
_MARK_ERROR = 0.002  # of the picture's width
_TAPE_ERROR = 0.015  # of the distance, since a layout is not quite to scale
# The unknowns: x, y, bearing, tilt, roll, field, barrel. The marks lie nearly in a row and cannot settle them
# all, so each is also held to what is usual, this loosely.
_SPREADS = np.array([400, 120, 90, 15, 4, 20, 0.08])
_LOWEST = np.array([-4000, -4000, -360, -20, -45, 15, 0])
_HIGHEST = np.array([4000, 4000, 360, 70, 45, 140, 0.5])
_STEPS = 25


def fit_view(layout: Layout, marks: Sequence[Mark], height_mm: float, aspect: float) -> SideView:
    """Raises LayoutError."""
    boxes = sorted({mark.box for mark in marks})
    if len(boxes) < LEAST_MARKS or len(boxes) < len(marks):
        raise LayoutError(f"Mark at least {LEAST_MARKS} circles, each once")
    if boxes[-1] > len(layout.boxes):
        raise LayoutError(f"The layout has no box {boxes[-1]}. Calibrate the overhead camera first")
    circles = np.array([layout.boxes[mark.box - 1].circle_mm for mark in marks])
    tray = np.array(
        [np.mean([x for x, _ in layout.dealer.outline_mm]), min(y for _, y in layout.dealer.outline_mm)]
    )
    start = SideView.aimed(tuple(tray - (0, 45)), height_mm, tuple(circles.mean(axis=0)), 76)
    usual = np.array([*start.place_mm, start.bearing_deg, start.tilt_deg, 0, start.field_deg, 0])

    def view_of(values: Array) -> SideView:
        x, y, bearing, tilt, roll, field, barrel = np.clip(values, _LOWEST, _HIGHEST).tolist()
        return SideView(
            place_mm=(x, y),
            height_mm=height_mm,
            bearing_deg=bearing,
            tilt_deg=tilt,
            roll_deg=roll,
            field_deg=field,
            barrel=barrel,
            aspect=aspect,
            marks=tuple(marks),
        )

    def misses(values: Array) -> Array:
        view = view_of(values)
        off = np.subtract([view.to_picture(*circle) for circle in circles], [mark.picture for mark in marks])
        taped = [
            (view.distance_mm(*circle) / mark.distance_mm - 1) / _TAPE_ERROR
            for mark, circle in zip(marks, circles, strict=True)
            if mark.distance_mm
        ]
        return np.concatenate([(off / (1, aspect)).ravel() / _MARK_ERROR, taped, (values - usual) / _SPREADS])

    values = usual.copy()
    for _ in range(_STEPS):  # Gauss-Newton, with each step shortened until it helps.
        now = misses(values)
        slopes = np.array([(misses(values + step) - now) for step in np.diag(_SPREADS * 1e-4)]).T / 1e-4
        step = np.linalg.lstsq(slopes, -now, rcond=None)[0] * _SPREADS
        tries = (np.clip(values + step * part, _LOWEST, _HIGHEST) for part in (1, 0.5, 0.2, 0.05, 0))
        values = min(tries, key=lambda each: math.hypot(*misses(each)))
    view = view_of(np.append(values[:-1].round(2), round(values[-1], 3)))
    is_as_taped = all(abs(each) < 6 for each in misses(values)[2 * len(marks) : -len(values)])
    if view.misfit(layout) or not is_as_taped:
        raise LayoutError(
            "No camera could see the circles so. Check the measures, and that each mark has its own box's "
            "number: box 1 is at the dealer's left hand"
        )
    return view
