"""Where things lie on the felt, and where the felt lies in the camera's picture.

The felt is measured in millimetres, seen from above with the dealer at the top: x runs to the right and y
towards the players. Box 1, at the dealer's left hand, is on the right. The picture is measured in fractions
of its width and height, so a layout outlives a change of resolution.
"""

import math
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

from table_controller.vision import geometry
from table_controller.vision.geometry import Coordinate, Lens, Matrix, Point

Zone = int | Literal["dealer"] | None

MAX_BOXES = 9
MAX_BARREL = 0.5
_Millimetres = Annotated[float, Field(ge=-5000, le=5000)]
_Fraction = Annotated[float, Field(ge=-2, le=3)]
_Spot = tuple[_Millimetres, _Millimetres]
_Outline = Annotated[tuple[_Spot, ...], Field(min_length=3, max_length=64)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Cards(_Part):
    width_mm: float = Field(63.5, ge=40, le=150)
    height_mm: float = Field(88.9, ge=60, le=220)
    index_mm: float = Field(14, ge=4, le=60, description="The height of the rank in a card's corner")


class View(_Part):
    """Four points on the felt, in order round it, where each is in the picture, and how the lens bends it."""

    felt_mm: tuple[_Spot, ...] = Field(min_length=4, max_length=4)
    picture: tuple[tuple[_Fraction, _Fraction], ...] = Field(min_length=4, max_length=4)
    barrel: float = Field(0, ge=0, le=MAX_BARREL, description="How far the lens draws the corners in")
    aspect: float = Field(16 / 9, ge=0.2, le=5, description="The picture's width over its height")

    @model_validator(mode="after")
    def _check(self) -> Self:
        if not all(self.lens.reaches(*point) for point in self.picture):
            raise ValueError("with so much barrel, the four points must lie nearer to the picture")
        if not (geometry.is_convex(self.felt_mm) and geometry.is_convex(self._straightened())):
            raise ValueError("the four points must go round a four-sided shape, with no three in a line")
        if geometry.signed_area(self.felt_mm) * geometry.signed_area(self._straightened()) < 0:
            raise ValueError("the picture is a mirror image of the felt: list both in the same order")
        return self

    @cached_property
    def lens(self) -> Lens:
        return Lens(self.barrel, self.aspect)

    @cached_property
    def felt_to_picture(self) -> Matrix:
        """The perspective alone: to the picture as a lens with no barrel would draw it."""
        return geometry.homography(self.felt_mm, self._straightened())

    @cached_property
    def picture_to_felt(self) -> Matrix:
        return geometry.homography(self._straightened(), self.felt_mm)

    def to_picture(self, x_mm: Coordinate, y_mm: Coordinate) -> tuple[Coordinate, Coordinate]:
        return self.lens.bend(*geometry.project(self.felt_to_picture, x_mm, y_mm))

    def to_felt(self, x_fraction: Coordinate, y_fraction: Coordinate) -> tuple[Coordinate, Coordinate]:
        return geometry.project(self.picture_to_felt, *self.lens.straighten(x_fraction, y_fraction))

    def _straightened(self) -> list[Point]:
        return [self.lens.straighten(*point) for point in self.picture]


class Area(_Part):
    """Where one box's cards, or the dealer's, may lie."""

    outline_mm: _Outline
    anchor_mm: _Spot = Field(description="The centre of the first card")
    axis_deg: float = Field(0, ge=-360, le=360, description="The bearing from there towards the dealer")

    def to_local(self, x_mm: float, y_mm: float) -> Point:
        """(across, along) from the anchor: across grows in dealing order, along towards the dealer."""
        axis_x, axis_y = geometry.heading(self.axis_deg)
        x, y = x_mm - self.anchor_mm[0], y_mm - self.anchor_mm[1]
        return x * axis_y - y * axis_x, x * axis_x + y * axis_y

    def to_felt(self, across_mm: float, along_mm: float) -> Point:
        axis_x, axis_y = geometry.heading(self.axis_deg)
        x, y = self.anchor_mm
        return x + across_mm * axis_y + along_mm * axis_x, y - across_mm * axis_x + along_mm * axis_y

    def is_sideways(self, angle_deg: float) -> bool:
        return geometry.line_angle_deg(angle_deg, self.axis_deg) > 45


class Box(Area):
    number: int = Field(ge=1, le=MAX_BOXES)
    circle_mm: _Spot = Field(description="The centre of the betting circle")
    circle_radius_mm: float = Field(45, ge=15, le=150)


class Mask(_Part):
    """A place where nothing counts as a card: the discard tray, or a card printed on the felt."""

    name: str = Field(min_length=1, max_length=60, pattern=r"^[^\x00-\x1f\x7f-\x9f\u2028\u2029]*$")
    outline_mm: _Outline


class Layout(_Part):
    version: Literal[1] = 1
    cards: Cards = Cards()
    view: View
    dealer: Area
    boxes: tuple[Box, ...] = Field(min_length=1, max_length=MAX_BOXES)
    masks: tuple[Mask, ...] = Field((), max_length=40)

    @model_validator(mode="after")
    def _check(self) -> Self:
        if [box.number for box in self.boxes] != list(range(1, len(self.boxes) + 1)):
            raise ValueError("the boxes must be numbered 1, 2, 3 and so on, in that order")
        for zone, area in self.areas():
            inside = [z for z, other in self.areas() if geometry.contains(other.outline_mm, *area.anchor_mm)]
            if inside != [zone] or self.is_masked(*area.anchor_mm):
                whose = "the dealer's" if zone == "dealer" else f"box {zone}'s"
                raise ValueError(
                    f"{whose} first card (anchor_mm) must lie inside its own outline, "
                    "and under no other area or mask"
                )
        return self

    def areas(self) -> list[tuple[Zone, Area]]:
        return [("dealer", self.dealer), *((box.number, box) for box in self.boxes)]

    def area(self, zone: int | Literal["dealer"]) -> Area:
        return self.dealer if zone == "dealer" else self.boxes[zone - 1]

    def box_mismatch(self, boxes_in_rules: int) -> str:
        """A warning for the technician, or nothing if the layout has as many boxes as the rules."""
        count = len(self.boxes)
        if count == boxes_in_rules:
            return ""
        harm = (
            f"the camera cannot follow a hand on box {boxes_in_rules}"
            if count < boxes_in_rules
            else f"a card at box {count} counts as an error"
        )
        return (
            f"Boxes: the layout has {count} and the rules have {boxes_in_rules}, so {harm}. "
            "Change the number at /calibrate, or `boxes` in the rules."
        )

    def is_masked(self, x_mm: float, y_mm: float) -> bool:
        return any(geometry.contains(mask.outline_mm, x_mm, y_mm) for mask in self.masks)

    def zone_at(self, x_mm: float, y_mm: float) -> Zone:
        """The box's number, "dealer", or None. Where areas overlap, the nearest axis wins."""
        if self.is_masked(x_mm, y_mm):
            return None
        inside = [pair for pair in self.areas() if geometry.contains(pair[1].outline_mm, x_mm, y_mm)]
        return min(inside, key=lambda pair: abs(pair[1].to_local(x_mm, y_mm)[0]))[0] if inside else None

    def to_picture(self, x_mm: float, y_mm: float) -> Point:
        return self.view.to_picture(x_mm, y_mm)

    def to_felt(self, x_fraction: float, y_fraction: float) -> Point:
        return self.view.to_felt(x_fraction, y_fraction)


def default_layout(boxes: int = 7) -> Layout:
    """A 1.8 m table that fills a 16:9 picture, with jumbo-index cards."""
    pitch_deg = min(168 / boxes, 32)

    def on_arc(angle_deg: float, radius_mm: float) -> Point:
        angle = math.radians(angle_deg)
        return round(900 + radius_mm * math.sin(angle), 1), round(60 + radius_mm * math.cos(angle), 1)

    def box(number: int) -> Box:
        middle = ((boxes + 1) / 2 - number) * pitch_deg
        first, last = middle + pitch_deg / 2, middle - pitch_deg / 2
        corners = ((first, 410), (first, 785), (last, 785), (last, 410))
        return Box(
            number=number,
            outline_mm=tuple(on_arc(*corner) for corner in corners),
            anchor_mm=on_arc(middle, 700),
            axis_deg=-middle,
            circle_mm=on_arc(middle, 820),
        )

    return Layout(
        view=View(felt_mm=geometry.rectangle(0, 0, 1800, 1012.5), picture=geometry.rectangle(0, 0, 1, 1)),
        dealer=Area(
            outline_mm=((530, 135), (1270, 135), (1205, 310), (1020, 400), (780, 400), (595, 310)),
            anchor_mm=(1080, 235),
        ),
        boxes=tuple(box(number) for number in range(1, boxes + 1)),
        masks=(
            Mask(name="chip float", outline_mm=geometry.rectangle(640, 0, 1160, 135)),
            Mask(name="shoe", outline_mm=geometry.rectangle(1290, 0, 1600, 100)),
            Mask(name="discard tray", outline_mm=geometry.rectangle(330, 0, 480, 100)),
        ),
    )
