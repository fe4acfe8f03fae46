"""The picture that the reader is given: the frame itself, or from an oblique camera, the felt rectified."""

from itertools import product

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.geometry import Point
from table_controller.vision.tracking.plane import Plane, Window

# Foreshortening milder than this troubles the reader less than resampling would.
_RECTIFIED_BELOW = 0.8
_MOST_SIDE_PX = 8000
_GRID_STEP_PX = 16


class Overhead:
    def __init__(self, plane: Plane, watched: Array) -> None:
        """`watched` marks the table in the sketch."""
        self._plane, self.size = plane, plane.frame_size
        rows, columns = np.nonzero(watched[::4, ::4])
        points = [
            plane.from_sketch(4 * x, 4 * y) for x, y in zip(columns.tolist(), rows.tolist(), strict=True)
        ]
        scales = np.array([plane.scales(point) for point in points[::16]] or [(1, 1)])
        self._px_per_mm: float | None = None
        if np.median(scales[:, 1] / scales[:, 0]) < _RECTIFIED_BELOW:
            xs, ys = np.real(points), np.imag(points)
            # At the scale of the direction that is not foreshortened, so that no detail is lost.
            self._px_per_mm = float(min(np.median(scales[:, 0]), _MOST_SIDE_PX / max(np.ptp(xs), np.ptp(ys))))
            self._origin = complex(xs.min(), ys.min())
            self.size = round(np.ptp(xs) * self._px_per_mm), round(np.ptp(ys) * self._px_per_mm)

    def to_pixels(self, point: complex) -> Point:
        if self._px_per_mm is None:
            return self._plane.to_frame(point)
        place = (point - self._origin) * self._px_per_mm
        return place.real, place.imag

    def from_pixels(self, x: float, y: float) -> complex:
        if self._px_per_mm is None:
            return self._plane.from_frame(x, y)
        return self._origin + complex(x, y) / self._px_per_mm

    def px(self, length_mm: float, at: complex) -> float:
        return self._plane.frame_px(length_mm, at) if self._px_per_mm is None else length_mm * self._px_per_mm

    def middle(self, window: Window) -> complex:
        return self.from_pixels((window.left + window.right) / 2, (window.top + window.bottom) / 2)

    def outline(self, sketched: Window) -> list[Point]:
        """Where the corners of a window on the sketch fall."""
        corners = product((sketched.left, sketched.right), (sketched.top, sketched.bottom))
        return [self.to_pixels(self._plane.from_sketch(x, y)) for x, y in corners]

    def cut(self, frame: Frame, window: Window) -> Frame:
        if self._px_per_mm is None:
            return frame[window.slices]
        # The lens bends the map, but gently, so it is worked out on a coarse grid and filled in.
        width, height, step = window.right - window.left, window.bottom - window.top, _GRID_STEP_PX
        xs, ys = (np.arange(-step, length + 2 * step, step) + (step - 1) / 2 for length in (width, height))
        nodes = self._origin + (window.left + xs + 1j * (window.top + ys[:, None])) / self._px_per_mm
        coarse = np.dstack(self._plane.grid_to_frame(nodes)).astype(np.float32)
        fine = cv2.resize(coarse, None, fx=step, fy=step)[step : step + height, step : step + width]
        return cv2.remap(frame, fine[..., 0], fine[..., 1], cv2.INTER_LINEAR)
