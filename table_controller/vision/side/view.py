"""A side camera's calibration: where it stands over the layout's felt, and how it looks at it.

The felt is in the layout's millimetres, with heights above it. The picture is in fractions of its size.
"""

import math
from functools import cached_property
from typing import Annotated, Literal, Self

from pydantic import BaseModel, ConfigDict, Field

from table_controller.vision import geometry
from table_controller.vision.geometry import Lens, Point
from table_controller.vision.layout import MAX_BARREL, MAX_BOXES, Box, Layout

CHIP_WIDTH_MM, CHIP_THICKNESS_MM = 39.4, 3.3
_MOST_MISS = 0.012  # Of the picture's width: about a third of a chip.
_Vector = tuple[float, float, float]
_Millimetres = Annotated[float, Field(ge=-5000, le=5000)]
_Fraction = Annotated[float, Field(ge=0, le=1)]


class Mark(BaseModel):
    """Where the technician saw the middle of a box's circle."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    box: int = Field(ge=1, le=MAX_BOXES)
    picture: tuple[_Fraction, _Fraction]
    distance_mm: float | None = Field(None, ge=100, le=4000, description="From under the lens, if measured")


class SideView(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    version: Literal[1] = 1
    place_mm: tuple[_Millimetres, _Millimetres] = Field(description="The point of the felt under the lens")
    height_mm: float = Field(ge=50, le=1500, description="Of the lens above the felt")
    bearing_deg: float = Field(ge=-360, le=360, description="180 is towards the middle of the players")
    tilt_deg: float = Field(ge=-20, le=70, description="Down from the level")
    roll_deg: float = Field(0, ge=-45, le=45, description="Clockwise, seen from behind")
    field_deg: float = Field(ge=15, le=140, description="The angle of view across, barrel aside")
    barrel: float = Field(0, ge=0, le=MAX_BARREL)
    aspect: float = Field(16 / 9, ge=0.2, le=5)
    marks: tuple[Mark, ...] = Field((), max_length=MAX_BOXES, description="What the rest was worked out from")

    @classmethod
    def aimed(cls, place_mm: Point, height_mm: float, at_mm: Point, field_deg: float) -> Self:
        """With that point of the felt in the middle of the picture."""
        x, y = at_mm[0] - place_mm[0], at_mm[1] - place_mm[1]
        return cls(
            place_mm=place_mm,
            height_mm=height_mm,
            bearing_deg=geometry.bearing_deg(x, y),
            tilt_deg=math.degrees(math.atan2(height_mm, math.hypot(x, y))),
            field_deg=field_deg,
        )

    def depth_mm(self, x_mm: float, y_mm: float, up_mm: float = 0) -> float:
        """How far ahead of the lens a point is."""
        return self._from_lens(x_mm, y_mm, up_mm)[2]

    def to_picture(self, x_mm: float, y_mm: float, up_mm: float = 0) -> Point:
        """A point that is behind the camera falls far outside the picture."""
        right, down, ahead = self._from_lens(x_mm, y_mm, up_mm)
        scale = self._focal / max(ahead, 1.0)
        return self.lens.bend(0.5 + right * scale, 0.5 + down * scale * self.aspect)

    def to_felt(self, x_fraction: float, y_fraction: float) -> Point | None:
        """None above the horizon."""
        x, y = self.lens.straighten(x_fraction, y_fraction)
        ray = (x - 0.5, (y - 0.5) / self.aspect, self._focal)
        dx, dy, dz = (_dot(ray, along) for along in zip(*self._axes, strict=True))
        if dz > -1e-6:
            return None
        return self.place_mm[0] - dx * self.height_mm / dz, self.place_mm[1] - dy * self.height_mm / dz

    def distance_mm(self, x_mm: float, y_mm: float) -> float:
        """Along the felt."""
        return math.dist(self.place_mm, (x_mm, y_mm))

    def elevation_deg(self, x_mm: float, y_mm: float) -> float:
        """How steeply the camera looks down on that place."""
        return math.degrees(math.atan2(self.height_mm, self.distance_mm(x_mm, y_mm)))

    def chip_px(self, x_mm: float, y_mm: float, height_px: int) -> float:
        """How thick a chip looks there, in a picture so tall."""
        foot, top = self.to_picture(x_mm, y_mm), self.to_picture(x_mm, y_mm, CHIP_THICKNESS_MM)
        return math.hypot((top[0] - foot[0]) * self.aspect, top[1] - foot[1]) * height_px

    def shows(self, x_mm: float, y_mm: float, up_mm: float = 0) -> bool:
        is_ahead = self.depth_mm(x_mm, y_mm, up_mm) > 50
        return is_ahead and all(0 <= each <= 1 for each in self.to_picture(x_mm, y_mm, up_mm))

    def boxes_in_view(self, layout: Layout) -> list[Box]:
        """Those whose circle shows whole, with the felt beside it and room for a tall stack."""
        return [
            box
            for box in layout.boxes
            if self.shows(*box.circle_mm, 20 * CHIP_THICKNESS_MM)
            and all(self.shows(*point) for point in rim(box.circle_mm, box.circle_radius_mm + CHIP_WIDTH_MM))
        ]

    def misfit(self, layout: Layout) -> str:
        """What is wrong, as the end of a sentence, if the layout's circles are not where they were marked."""
        circles = {box.number: box.circle_mm for box in layout.boxes}
        for mark in self.marks:
            x, y = self.to_picture(*circles[mark.box]) if mark.box in circles else (math.inf, math.inf)
            if math.hypot(x - mark.picture[0], (y - mark.picture[1]) / self.aspect) > _MOST_MISS:
                return f"does not have circle {mark.box} where the layout has it"
        return ""

    @cached_property
    def lens(self) -> Lens:
        return Lens(self.barrel, self.aspect)

    @cached_property
    def _focal(self) -> float:
        """In widths of the picture."""
        return 0.5 / math.tan(math.radians(self.field_deg) / 2)

    @cached_property
    def _axes(self) -> tuple[_Vector, _Vector, _Vector]:
        """The picture's right, its down, and the line of sight."""
        (x, y), tilt, roll = (
            geometry.heading(self.bearing_deg),
            *map(math.radians, (self.tilt_deg, self.roll_deg)),
        )
        right, down = (-y, x, 0.0), (-x * math.sin(tilt), -y * math.sin(tilt), -math.cos(tilt))

        def mix(a: float, b: float) -> _Vector:
            return a * right[0] + b * down[0], a * right[1] + b * down[1], b * down[2]

        ahead = (x * math.cos(tilt), y * math.cos(tilt), -math.sin(tilt))
        return mix(math.cos(roll), math.sin(roll)), mix(-math.sin(roll), math.cos(roll)), ahead

    def _from_lens(self, x_mm: float, y_mm: float, up_mm: float) -> _Vector:
        offset = (x_mm - self.place_mm[0], y_mm - self.place_mm[1], up_mm - self.height_mm)
        right, down, ahead = self._axes
        return _dot(offset, right), _dot(offset, down), _dot(offset, ahead)


def _dot(first: tuple[float, ...], second: tuple[float, ...]) -> float:
    return first[0] * second[0] + first[1] * second[1] + first[2] * second[2]


def rim(centre_mm: Point, radius_mm: float, points: int = 16) -> list[Point]:
    steps = (geometry.heading(360 * step / points) for step in range(points))
    return [(centre_mm[0] + radius_mm * x, centre_mm[1] + radius_mm * y) for x, y in steps]


def standard_views() -> dict[str, SideView]:
    """The two that hardware/ advises, over the default layout, named for the dealer's hands.

    Each looks across the tray at the far half of the boxes, which a narrower lens can then take in.
    """
    return {
        "left": SideView(place_mm=(1180, 90), height_mm=300, bearing_deg=230, tilt_deg=18, field_deg=76),
        "right": SideView(place_mm=(620, 90), height_mm=300, bearing_deg=130, tilt_deg=18, field_deg=76),
    }
