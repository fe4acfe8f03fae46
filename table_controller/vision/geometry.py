"""Points, polygons and perspective in plain Python, so that the pure core can use a layout."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeVar

if TYPE_CHECKING:
    from numpy.typing import NDArray

# One number, or a whole grid of them at once.
Coordinate = TypeVar("Coordinate", float, "NDArray[Any]")
Point = tuple[float, float]
Matrix = tuple[tuple[float, ...], ...]


def edges(polygon: Sequence[Point]) -> Iterator[tuple[Point, Point]]:
    return zip(polygon, [*polygon[1:], polygon[0]], strict=True)


def contains(polygon: Sequence[Point], x: float, y: float) -> bool:
    inside = False
    for (x0, y0), (x1, y1) in edges(polygon):
        if (y0 > y) != (y1 > y) and x < x0 + (y - y0) * (x1 - x0) / (y1 - y0):
            inside = not inside
    return inside


def signed_area(polygon: Sequence[Point]) -> float:
    return sum(x0 * y1 - x1 * y0 for (x0, y0), (x1, y1) in edges(polygon)) / 2


def is_convex(polygon: Sequence[Point]) -> bool:
    """Whether every corner turns the same way, and none is all but straight."""
    area = signed_area(polygon)
    turns = (signed_area([polygon[i - 2], polygon[i - 1], polygon[i]]) for i in range(len(polygon)))
    return area != 0 and all(turn / area > 0.01 for turn in turns)


def rectangle(left: float, top: float, right: float, bottom: float) -> tuple[Point, Point, Point, Point]:
    return (left, top), (right, top), (right, bottom), (left, bottom)


def heading(angle_deg: float) -> Point:
    """The unit vector of a compass bearing: 0 is up (towards the dealer's edge) and 90 is right."""
    return math.sin(math.radians(angle_deg)), -math.cos(math.radians(angle_deg))


def bearing_deg(x: float, y: float) -> float:
    return math.degrees(math.atan2(x, -y)) % 360


def line_angle_deg(first_deg: float, second_deg: float) -> float:
    """The angle between two undirected lines, from 0 to 90."""
    return abs((first_deg - second_deg + 90) % 180 - 90)


def homography(source: Sequence[Point], target: Sequence[Point]) -> Matrix:
    """The perspective that takes four points to four others."""
    rows = []
    for (x, y), (u, v) in zip(source, target, strict=True):
        rows.append([x, y, 1, 0, 0, 0, -u * x, -u * y, u])
        rows.append([0, 0, 0, x, y, 1, -v * x, -v * y, v])
    for column in range(8):
        rows[column:] = sorted(rows[column:], key=lambda row: -abs(row[column]))
        pivot = [value / rows[column][column] for value in rows[column]]
        rows = [[value - row[column] * unit for value, unit in zip(row, pivot, strict=True)] for row in rows]
        rows[column] = pivot
    values = (*(row[8] for row in rows), 1.0)
    return values[0:3], values[3:6], values[6:9]


def project(matrix: Matrix, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
    u, v, w = (row[0] * x + row[1] * y + row[2] for row in matrix)
    return u / w, v / w


@dataclass(frozen=True)
class Lens:
    """Barrel distortion about the middle of the picture, whose places are fractions of its size.

    A point seen at radius r belongs at r / (1 - barrel r²), where r is 1 at a corner. This is the division
    model, which needs one number even for a wide lens, and can be undone exactly.
    """

    barrel: float
    aspect: float

    def straighten(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        scale = 1 / (1 - self.barrel * self._radius_squared(x, y))
        return 0.5 + (x - 0.5) * scale, 0.5 + (y - 0.5) * scale

    def bend(self, x: Coordinate, y: Coordinate) -> tuple[Coordinate, Coordinate]:
        scale = 2 / (1 + (1 + 4 * self.barrel * self._radius_squared(x, y)) ** 0.5)
        return 0.5 + (x - 0.5) * scale, 0.5 + (y - 0.5) * scale

    def reaches(self, x: float, y: float) -> bool:
        """Whether anything can be seen there: a bent picture ends in a circle, some way past its corners."""
        return self.barrel * self._radius_squared(x, y) < 1

    def _radius_squared(self, x: Coordinate, y: Coordinate) -> Coordinate:
        across, down = (x - 0.5) * self.aspect, y - 0.5
        squared: Coordinate = 4 * (across**2 + down**2) / (self.aspect**2 + 1)
        return squared
