"""One place on the felt, as the camera would show it if it were turned to look straight there.

A wide lens stretches and tilts the stacks at the sides of its picture. Through a porthole they stand upright.
"""

import math
from collections.abc import Iterable, Sequence

import cv2
import numpy as np

from table_controller.vision import geometry
from table_controller.vision.frames import Array, Frame
from table_controller.vision.geometry import Point
from table_controller.vision.side.view import CHIP_THICKNESS_MM, CHIP_WIDTH_MM, SideView, rim
from table_controller.vision.tracking.plane import sketch_size_for, window_round

_TALLEST_MM = 25 * CHIP_THICKNESS_MM
_WIDTH_PX = 64.0
_FIELD_DEG = 90  # The focal length is then half the picture's width.

Outline = Array  # Points of the porthole, in pixels.


class Porthole:
    """Its own pixels are for reading. Its masks cover `part`, a rectangle of the camera's sketch."""

    def __init__(
        self, view: SideView, frame_size: tuple[int, int], centre_mm: Point, reach_mm: float
    ) -> None:
        self.view, self._frame_size, self._sketch_size = view, frame_size, sketch_size_for(frame_size)
        self._turned = SideView.aimed(view.place_mm, view.height_mm, centre_mm, _FIELD_DEG).model_copy(
            update={"aspect": 1}
        )
        elevation = math.radians(view.elevation_deg(*centre_mm))
        self.width_px = _WIDTH_PX
        self.pitch_px = _WIDTH_PX * CHIP_THICKNESS_MM / CHIP_WIDTH_MM * math.cos(elevation)
        self.flatness = math.sin(elevation)  # A chip's top looks this much as deep as it is wide.
        self._scale = 2 * self._turned.depth_mm(*centre_mm) * _WIDTH_PX / CHIP_WIDTH_MM
        edge = rim(centre_mm, reach_mm + CHIP_WIDTH_MM)
        bounds = np.array([self._turned.to_picture(*at, up) for at in edge for up in (0, _TALLEST_MM)])
        self._origin = bounds.min(axis=0)
        width, height = np.ceil(np.ptp(bounds, axis=0) * self._scale).astype(int).tolist()
        self.size: tuple[int, int] = width, height
        corners = rim(centre_mm, CHIP_WIDTH_MM, 4)
        self._to_straight = geometry.homography(
            [self.to_pixel(*at) for at in corners],
            [view.lens.straighten(*view.to_picture(*at)) for at in corners],
        )
        box = self._to_sketch(np.array(geometry.rectangle(0, 0, width, height)))
        self._window = window_round(box.tolist(), 0, self._sketch_size)
        self.part = self._window.slices
        across = self._to_sketch(np.array([[width / 2, height / 2], [width / 2 + _WIDTH_PX, height / 2]]))
        self.chip_sketch_px = math.dist(*across)
        self.set_shift(None)

    def set_shift(self, shift: Array | None) -> None:
        """As `Plane.set_shift`."""
        in_sketch = self._to_sketch(self._grid())
        if shift is not None:
            in_sketch = in_sketch @ shift[:, :2].T + shift[:, 2]
        in_frame = (in_sketch + 0.5) * np.divide(self._frame_size, self._sketch_size) - 0.5
        self._maps = cv2.convertMaps(in_frame.astype(np.float32), np.empty(0, np.float32), cv2.CV_16SC2)

    def cut(self, frame: Frame) -> Frame:
        return cv2.remap(frame, *self._maps, cv2.INTER_CUBIC, borderMode=cv2.BORDER_CONSTANT)

    def to_pixel(self, x_mm: float, y_mm: float, up_mm: float = 0) -> Point:
        x, y = (np.array(self._turned.to_picture(x_mm, y_mm, up_mm)) - self._origin) * self._scale
        return float(x), float(y)

    def to_felt(self, x_px: float, y_px: float) -> Point | None:
        return self._turned.to_felt(*(np.array([x_px, y_px]) / self._scale + self._origin).tolist())

    def disc(self, centre_mm: Point, radius_mm: float) -> Outline:
        return np.array([self.to_pixel(*at) for at in rim(centre_mm, radius_mm, 24)])

    def silhouette(self, box: Sequence[float], margin_px: float = 0) -> Outline:
        """Of a stack that just fits this box. It leaves out the corners, where other things show."""
        left, top, right, bottom = box
        radius, depth = (right - left) / 2, min((right - left) * self.flatness, bottom - top) / 2
        turns = np.linspace(0, math.pi, 7)
        arc = np.stack([np.cos(turns) * (radius + margin_px), np.sin(turns) * (depth + margin_px)], axis=1)
        return np.vstack([np.add((left + radius, bottom - depth), arc), (left + radius, top + depth) - arc])

    def mask(self, outlines: Iterable[Outline]) -> Array:
        window = self._window
        mask = np.zeros((window.bottom - window.top, window.right - window.left), np.uint8)
        for outline in outlines:
            points = (self._to_sketch(outline) - (window.left, window.top)) * 16
            cv2.fillPoly(mask, [points.round().astype(np.int32)], 1, shift=4)
        return mask.view(bool)

    def shows(self, outline: Outline) -> bool:
        """Whether all of it lies in the porthole and in the camera's picture."""
        in_sketch = self._to_sketch(outline) + 0.5
        return all(
            bool(((points > 0) & (points < size)).all())
            for points, size in ((outline, self.size), (in_sketch, self._sketch_size))
        )

    def enlarge(self, mask: Array) -> Array:
        """A mask of `part`, in the porthole's own pixels."""
        places = self._to_sketch(self._grid()) - (self._window.left, self._window.top)
        return np.asarray(
            cv2.remap(mask.view(np.uint8), places.astype(np.float32), None, cv2.INTER_NEAREST) > 0
        )

    def box_round(self, mask: Array) -> tuple[float, float, float, float]:
        left, top, width, height = cv2.boundingRect(self.enlarge(mask).view(np.uint8))
        return left, top, left + width, top + height

    def to_fractions(self, outline: Outline) -> Array:
        """Where these points are in the camera's picture, as it was calibrated."""
        straight = geometry.project(self._to_straight, outline[..., 0], outline[..., 1])
        return np.stack(self.view.lens.bend(*straight), axis=-1)

    def _grid(self) -> Outline:
        return np.stack(np.meshgrid(*(np.arange(side, dtype=np.float32) for side in self.size)), axis=-1)

    def _to_sketch(self, outline: Outline) -> Array:
        return np.asarray(self.to_fractions(outline) * np.array(self._sketch_size, np.float32) - 0.5)


def fill(outlines: Iterable[Outline], size: tuple[int, int]) -> Array:
    """A mask in a porthole's own pixels."""
    mask = np.zeros(size[::-1], np.uint8)
    for outline in outlines:
        cv2.fillPoly(mask, [outline.round().astype(np.int32)], 1)
    return mask.view(bool)
