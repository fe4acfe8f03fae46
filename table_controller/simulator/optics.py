"""The overhead camera: where the felt falls in its picture, and how a flat thing is painted there."""

import math
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import cast

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image

from table_controller.simulator.artwork import PX_PER_MM, Pixels
from table_controller.simulator.motion import Pose
from table_controller.simulator.noise import Warp
from table_controller.vision.geometry import Point
from table_controller.vision.layout import Cards, Layout, View, default_layout

# OpenCV takes corners in sixteenths of a pixel.
SHIFT = 4
_SIDE_DISTANCE_MM = 2000


@dataclass(frozen=True)
class Patch:
    """A thing as it falls in the picture: its colours, times their opacity, and how much shows through."""

    left: int
    top: int
    colours: Pixels
    through: Pixels

    @property
    def bounds(self) -> tuple[int, int, int, int]:
        return self.left, self.top, self.left + self.colours.shape[1], self.top + self.colours.shape[0]

    def paint(self, picture: Pixels) -> None:
        left, top, right, bottom = self.bounds
        under = picture[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
        if under.size:
            x, y = max(-left, 0), max(-top, 0)
            inside = np.s_[y : y + under.shape[0], x : x + under.shape[1]]
            cv2.add(cv2.multiply(under, self.through[inside], scale=1 / 255), self.colours[inside], under)


@dataclass(frozen=True)
class Optics:
    width_px: int
    height_px: int
    index_mm: float
    boxes: int = field(default=7, kw_only=True)
    # For a camera on the players' side: how far above the felt it is, seen from the middle of the table.
    elevation_deg: float | None = field(default=None, kw_only=True)
    # How the picture departs from `layout`, which is all that the table is given.
    warp: Warp = field(default=Warp(), kw_only=True)

    @property
    def px_per_mm(self) -> float:
        return self.width_px / 1860

    def seating(self, boxes: int) -> "Optics":
        """The same camera over a cloth with room for this many boxes."""
        return replace(self, boxes=boxes) if boxes > self.boxes else self

    @cached_property
    def layout(self) -> Layout:
        # The camera hangs over the players' side, a little askew, so the dealer's side looks narrower.
        plain = default_layout(self.boxes)
        corners: tuple[Point, ...] = ((0.046, 0.04), (0.957, 0.028), (0.996, 0.985), (0.008, 0.994))
        if self.elevation_deg is not None:
            corners = self._from_the_side(plain.view.felt_mm, math.radians(self.elevation_deg))
        view = View(felt_mm=plain.view.felt_mm, picture=corners)
        return plain.model_copy(update={"view": view, "cards": Cards(index_mm=self.index_mm)})

    def _from_the_side(self, felt_mm: tuple[Point, ...], elevation: float) -> tuple[Point, ...]:
        """Where these points fall in the picture, zoomed so that the end boxes just fit."""
        points = []
        for x_mm, y_mm in felt_mm:
            across_mm, nearer_mm = x_mm - 900, y_mm - 500
            zoom = self.px_per_mm * _SIDE_DISTANCE_MM / (_SIDE_DISTANCE_MM - nearer_mm * math.cos(elevation))
            x, y = across_mm * zoom, nearer_mm * math.sin(elevation) * zoom
            points.append((0.5 + x / self.width_px, 0.47 + y / self.height_px))
        return tuple(points)

    def to_px(self, x_mm: float, y_mm: float) -> tuple[float, float]:
        x, y = self.layout.to_picture(*self.warp.seen_at(x_mm, y_mm))
        return x * self.width_px - 0.5, y * self.height_px - 0.5

    def corners(self, points_mm: list[tuple[float, float]]) -> NDArray[np.int32]:
        return np.array(np.multiply([self.to_px(*point) for point in points_mm], 2**SHIFT), np.int32)

    def sprite(self, drawing: Image.Image, shadow_mm: float = 0) -> Pixels:
        """A drawing at the camera's scale and as soft as its lens, with the shadow that it casts."""
        margin = round((2 + 2 * shadow_mm) * PX_PER_MM)
        padded = np.pad(np.asarray(drawing.convert("RGBa")), ((margin, margin), (margin, margin), (0, 0)))
        size = (round(side * self.px_per_mm / PX_PER_MM) for side in padded.shape[1::-1])
        small = cv2.resize(padded[..., [2, 1, 0, 3]], tuple(size), interpolation=cv2.INTER_AREA)
        if shadow_mm:
            shadow = cv2.GaussianBlur(small[..., 3], (0, 0), shadow_mm * self.px_per_mm) * 0.6
            small[..., 3] = small[..., 3] + shadow * (1 - small[..., 3] / 255)
        return cast(Pixels, cv2.GaussianBlur(small, (3, 3), 0.4))

    def place(
        self, sprite: Pixels, pose: Pose, smear_px: tuple[float, float] = (0, 0), scale: float = 1
    ) -> Patch:
        """Over so small a thing, perspective is as good as a shear. `smear_px` is its motion blur."""
        sine, cosine = math.sin(math.radians(pose.angle_deg)), math.cos(math.radians(pose.angle_deg))
        x, y = self.to_px(pose.x_mm, pose.y_mm)
        step_mm = scale / self.px_per_mm
        across_x, across_y = self.to_px(pose.x_mm + cosine * step_mm, pose.y_mm + sine * step_mm)
        down_x, down_y = self.to_px(pose.x_mm - sine * step_mm, pose.y_mm + cosine * step_mm)
        a, b, c, d = across_x - x, down_x - x, across_y - y, down_y - y
        middle_x, middle_y = (sprite.shape[1] - 1) / 2, (sprite.shape[0] - 1) / 2
        reach_x = abs(a) * middle_x + abs(b) * middle_y + abs(smear_px[0]) / 2 + 1
        reach_y = abs(c) * middle_x + abs(d) * middle_y + abs(smear_px[1]) / 2 + 1
        left, top = int(x - reach_x), int(y - reach_y)
        warp = [[a, b, x - left - a * middle_x - b * middle_y], [c, d, y - top - c * middle_x - d * middle_y]]
        warped = cv2.warpAffine(sprite, np.array(warp), (int(2 * reach_x) + 2, int(2 * reach_y) + 2))
        if (blur := (1 + int(abs(smear_px[0])), 1 + int(abs(smear_px[1])))) != (1, 1):
            warped = cv2.blur(warped, blur)
        through = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(warped, 3)), cv2.COLOR_GRAY2BGR)
        return Patch(left, top, cast(Pixels, cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR)), cast(Pixels, through))


FULL_HD = Optics(1920, 1080, index_mm=14)
ULTRA_HD = Optics(3840, 2160, index_mm=7)
