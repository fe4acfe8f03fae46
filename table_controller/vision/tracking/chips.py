"""Whether anything lies in each betting circle. It counts no chips and knows no values."""

import cmath
import math

import cv2
import numpy as np

from table_controller.vision.layout import Box
from table_controller.vision.tracking.plane import Plane
from table_controller.vision.tracking.scene import Scene, share

_REST_S = 0.35
_PRESENT_SHARE = 0.06
_ABSENT_SHARE = 0.025
# An arm has to reach into the circle from outside it.
_ARM_SHARE = 0.12


class Circle:
    def __init__(self, box: Box, plane: Plane, scene: Scene) -> None:
        self.box = box.number
        self.has_chips = False
        self.outline = ring(box, 1.0)
        self._scene = scene
        self._window = plane.window(ring(box, 1.5))
        self._inside = plane.fill([self.outline], self._window)
        self._beyond = plane.fill([ring(box, 1.5)], self._window)
        self._beyond &= ~plane.fill([ring(box, 1.25)], self._window)
        self._looked_s = -math.inf
        if self._inside.any():
            self._doubt_first_frame(plane.sketch_px(24, complex(*box.circle_mm)))

    def has_changed(self) -> bool:
        scene, part = self._scene, self._window.slices
        if not self._inside.any() or scene.last_change_s(part) + _REST_S < self._looked_s:
            return False
        if scene.now_s - self._looked_s < 0.19 or share(scene.is_still(part, _REST_S)[self._inside]) < 0.97:
            return False
        self._looked_s = scene.now_s
        covered = cv2.morphologyEx((~scene.is_bare(part)).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))
        filled = share(covered[self._inside])
        if self.has_chips:
            has_changed = filled < _ABSENT_SHARE
        else:
            has_changed = (
                filled > _PRESENT_SHARE and covered[self._beyond].sum() <= _ARM_SHARE * self._beyond.sum()
            )
        self.has_chips ^= bool(has_changed)
        return bool(has_changed)

    def _doubt_first_frame(self, chip_px: float) -> None:
        """A solid patch the size of a chip is a chip, unless the whole circle is printed in its colour."""
        coloured = (~self._scene.is_felt_coloured(self._window.slices) & self._inside).view(np.uint8)
        disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(3, round(chip_px)) | 1,) * 2)
        solid = cv2.morphologyEx(coloured, cv2.MORPH_OPEN, disc, borderValue=0)
        if solid.sum() < 0.8 * self._inside.sum():
            rows, columns = np.nonzero(solid)
            self._scene.doubt_felt((rows + self._window.top, columns + self._window.left))


def ring(box: Box, scale: float) -> list[complex]:
    centre, radius = complex(*box.circle_mm), scale * box.circle_radius_mm
    return [centre + cmath.rect(radius, math.tau * step / 20) for step in range(20)]
