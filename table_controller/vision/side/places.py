"""The places on the felt that a side camera watches for stacks."""

import math
from collections.abc import Callable
from dataclasses import dataclass

from table_controller.vision.geometry import Point
from table_controller.vision.layout import Box, Layout
from table_controller.vision.side.view import SideView, rim

# A side bet and its payoff stand within this distance of the circle's rim.
_BESIDE_MM = 92.0
# The insurance line runs just beyond the place of a box's cards.
_INSURANCE_BEYOND_MM, _INSURANCE_RADIUS_MM, _INSURANCE_REACH_MM = 30.0, 40.0, 100.0


@dataclass(frozen=True)
class Place:
    centre_mm: Point
    radius_mm: float
    reach_mm: float  # From the centre, to the furthest stack that is reported.
    owns: Callable[[Point], bool]  # Whether no other place is nearer.


def insurance_mm(box: Box) -> Point:
    return box.to_felt(0, max(box.to_local(*corner)[1] for corner in box.outline_mm) + _INSURANCE_BEYOND_MM)


def places_in_view(layout: Layout, view: SideView) -> dict[int, list[Place]]:
    """By box: its betting area, and then its stretch of the insurance line if that shows."""
    centres = [at for box in layout.boxes for at in (box.circle_mm, insurance_mm(box))]

    def place(centre: Point, radius_mm: float, reach_mm: float) -> Place:
        return Place(
            centre, radius_mm, reach_mm, lambda at: min(centres, key=lambda c: math.dist(c, at)) == centre
        )

    places = {}
    for box in view.boxes_in_view(layout):
        places[box.number] = [place(box.circle_mm, box.circle_radius_mm, box.circle_radius_mm + _BESIDE_MM)]
        if all(view.shows(*at) for at in rim(insurance_mm(box), _INSURANCE_RADIUS_MM)):
            places[box.number].append(place(insurance_mm(box), _INSURANCE_RADIUS_MM, _INSURANCE_REACH_MM))
    return places
