"""The three sets of coordinates that tracking uses, and the ways between them.

The *frame* is what the camera sent. The *sketch* is a small copy, held steady when the camera shifts, on
which all per-pixel work is done. The *plane* is the felt in millimetres. A point in the plane
is a complex number, so that turning is multiplying.
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame, shrink
from table_controller.vision.geometry import Matrix, Point, project
from table_controller.vision.layout import View

_SKETCH_PIXELS = 480 * 270


@dataclass(frozen=True)
class Window:
    """A rectangle of pixels; `right` and `bottom` lie just outside it."""

    left: int
    top: int
    right: int
    bottom: int

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def area(self) -> int:
        return max(0, self.right - self.left) * max(0, self.bottom - self.top)

    def union(self, other: "Window") -> "Window":
        left, top = min(self.left, other.left), min(self.top, other.top)
        return Window(left, top, max(self.right, other.right), max(self.bottom, other.bottom))

    def touches(self, other: "Window") -> bool:
        across = self.left < other.right and other.left < self.right
        return across and self.top < other.bottom and other.top < self.bottom


def window_round(points: Iterable[Point], margin: float, size: tuple[int, int]) -> Window:
    xs, ys = zip(*points, strict=True)
    left, right = (min(max(round(x), 0), size[0]) for x in (min(xs) - margin, max(xs) + margin + 1))
    top, bottom = (min(max(round(y), 0), size[1]) for y in (min(ys) - margin, max(ys) + margin + 1))
    return Window(left, top, right, bottom)


def sketch_size_for(frame_size: tuple[int, int]) -> tuple[int, int]:
    width, height = frame_size
    scale = min(1.0, math.sqrt(_SKETCH_PIXELS / (width * height)))
    return max(1, round(width * scale)), max(1, round(height * scale))


class Plane:
    def __init__(self, frame_size: tuple[int, int], view: View) -> None:
        self.frame_size, self.sketch_size = frame_size, sketch_size_for(frame_size)
        self._view = view
        self.set_shift(None)

    def set_shift(self, shift: Array | None) -> None:
        """The 2x3 motion, in sketch pixels, from where the camera pointed to where it points now."""
        self.shift = shift
        moved = np.eye(3) if shift is None else np.vstack([shift, [0, 0, 1]])
        in_sketch = _to_pixels(self.sketch_size)
        to_frame = _to_pixels(self.frame_size) @ np.linalg.inv(in_sketch) @ moved @ in_sketch
        # These go between the frame and fractions of the picture as it was calibrated.
        self._to_frame, self._from_frame = _rows(to_frame), _rows(np.linalg.inv(to_frame))

    def shrink(self, frame: Frame) -> Frame:
        return shrink(frame, self.sketch_size)

    def steady(self, shrunk: Frame) -> Frame:
        if self.shift is None:
            return shrunk
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(shrunk, self.shift, self.sketch_size, None, flags, cv2.BORDER_REPLICATE)

    def to_frame(self, point: complex) -> Point:
        return project(self._to_frame, *self._view.to_picture(point.real, point.imag))

    def grid_to_frame(self, points: Array) -> tuple[Array, Array]:
        return project(self._to_frame, *self._view.to_picture(points.real, points.imag))

    def from_frame(self, x: float, y: float) -> complex:
        return complex(*self._view.to_felt(*project(self._from_frame, x, y)))

    def to_sketch(self, point: complex) -> Point:
        x, y = self._view.to_picture(point.real, point.imag)
        return x * self.sketch_size[0] - 0.5, y * self.sketch_size[1] - 0.5

    def from_sketch(self, x: float, y: float) -> complex:
        return complex(*self._view.to_felt((x + 0.5) / self.sketch_size[0], (y + 0.5) / self.sketch_size[1]))

    def scales(self, at: complex) -> tuple[float, float]:
        """Pixels of the frame for a millimetre: where that is most, and where it is most foreshortened."""
        here = complex(*self.to_frame(at))
        across, down = (complex(*self.to_frame(at + step)) - here for step in (1, 1j))
        mean, slant = abs(across - 1j * down) / 2, abs(across + 1j * down) / 2
        return mean + slant, abs(mean - slant)

    def frame_px(self, length: float, at: complex) -> float:
        """How long a length on the plane looks, on average over its directions."""
        return length * math.sqrt(math.prod(self.scales(at)))

    def sketch_px(self, length: float, at: complex) -> float:
        return self.frame_px(length, at) * self.sketch_size[0] / self.frame_size[0]

    def window(self, outline: Iterable[complex], margin_px: float = 0) -> Window:
        """The part of the sketch that holds these points."""
        return window_round(map(self.to_sketch, outline), margin_px, self.sketch_size)

    def fill(self, outlines: Iterable[Iterable[complex]], window: Window | None = None) -> Array:
        """Which pixels of the sketch, or of a window on it, lie inside any of the outlines."""
        window = window or Window(0, 0, *self.sketch_size)
        mask = np.zeros((window.bottom - window.top, window.right - window.left), np.uint8)
        for outline in outlines if mask.size else ():
            points = np.array([self.to_sketch(point) for point in outline]) - (window.left, window.top)
            cv2.fillPoly(mask, [np.rint(points.clip(-1e4, 1e4) * 16).astype(np.int32)], 1, shift=4)
        return mask.view(bool)


def _to_pixels(size: tuple[int, int]) -> Array:
    return np.array([[size[0], 0, -0.5], [0, size[1], -0.5], [0, 0, 1]])


def _rows(matrix: Array) -> Matrix:
    return tuple(tuple(row) for row in matrix.tolist())
