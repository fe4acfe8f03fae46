"""Brings a layout closer to where the first card of each hand really lands.

Always start from the layout as it was calibrated: the bound on the drift then holds for good. Only areas
move. The view, the betting circles and the masks stay, so every place keeps its millimetres.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Mapping
from statistics import median
from typing import Literal, NamedTuple, TypeVar

from pydantic import ValidationError

from table_controller.vision.geometry import Point
from table_controller.vision.layout import Area, Layout

MOST_DRIFT_MM = 40.0
# For each area, the latest of these count: a new dealer's ways show within half of them.
LANDINGS_USED = 30
LEAST_LANDINGS = 5
# Enough to keep for a full table.
KEPT = 10 * LANDINGS_USED
# At this distance from a box's anchor, its landings count half.
_REACH_MM = 60.0

_AnyArea = TypeVar("_AnyArea", bound=Area)


class Landing(NamedTuple):
    """Where the centre of a hand's first card first came to rest, in a round whose account is certain."""

    zone: int | Literal["dealer"]
    x_mm: float
    y_mm: float


class _Pull(NamedTuple):
    anchor_mm: Point
    shift_mm: complex
    landings: int


def refined(calibrated: Layout, landings: Iterable[Landing]) -> Layout:
    """`landings` run from the oldest. The calibrated layout comes back if the moved one would be unusable."""
    pulls = _pulls(calibrated, landings)
    # Where a dealer begins their own hand is a habit, which says nothing of the felt round it.
    dealers = [pulls.pop("dealer")] if "dealer" in pulls else []
    of_boxes = list(pulls.values())
    moved = {
        "dealer": _moved(calibrated.dealer, of_boxes, dealers or of_boxes),
        "boxes": tuple(_moved(box, of_boxes, of_boxes) for box in calibrated.boxes),
    }
    try:
        return Layout(**dict(calibrated) | moved)
    except ValidationError:
        return calibrated


def _pulls(layout: Layout, landings: Iterable[Landing]) -> dict[object, _Pull]:
    by_zone: Mapping[object, list[Landing]] = defaultdict(list)
    for landing in landings:
        by_zone[landing.zone].append(landing)
    pulls: dict[object, _Pull] = {}
    for zone, area in layout.areas():
        latest = by_zone[zone][-LANDINGS_USED:]
        if len(latest) >= LEAST_LANDINGS:
            # The median, so that a card that was tossed or wrongly matched moves nothing.
            usual = complex(median(each.x_mm for each in latest), median(each.y_mm for each in latest))
            shift = usual - complex(*area.anchor_mm)
            bounded = shift * MOST_DRIFT_MM / max(abs(shift), MOST_DRIFT_MM)
            pulls[zone] = _Pull(area.anchor_mm, bounded, len(latest))
    return pulls


def _moved(area: _AnyArea, on_outline: list[_Pull], on_anchor: list[_Pull]) -> _AnyArea:
    outline = tuple(_pulled(point, on_outline) for point in area.outline_mm)
    return area.model_copy(update={"outline_mm": outline, "anchor_mm": _pulled(area.anchor_mm, on_anchor)})


def _pulled(point: Point, pulls: list[_Pull]) -> Point:
    """By a mean of the shifts nearby, so that shared corners stay shared and an idle box follows."""
    weights = [pull.landings / (1 + (math.dist(point, pull.anchor_mm) / _REACH_MM) ** 2) for pull in pulls]
    # The calibration itself weighs as much as one landing.
    shift = sum((weight * pull.shift_mm for weight, pull in zip(weights, pulls, strict=True)), 0j)
    shift /= 1 + sum(weights)
    return point[0] + shift.real, point[1] + shift.imag
