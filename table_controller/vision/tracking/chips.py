"""Whether anything lies in each betting circle, and when a stack joins it. It knows no counts or values."""

import cmath
import math
from collections.abc import Iterable

import cv2
import numpy as np

from table_controller.vision.frames import Array
from table_controller.vision.layout import Box
from table_controller.vision.tracking.deck import Pose
from table_controller.vision.tracking.plane import Plane
from table_controller.vision.tracking.scene import WHITE, Scene, alike, share

_REST_S = 0.35
_PRESENT_SHARE = 0.06
_ABSENT_SHARE = 0.025
# An arm has to reach into the circle from outside it.
_ARM_SHARE = 0.12
_LOOK_EVERY_S = 0.19
_CHIP_MM = 39
# A double's or a split's stack stands within this distance of the circle's rim.
_BESIDE_MM = 65
_MOST_STACKS = 4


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
        if (
            scene.now_s - self._looked_s < _LOOK_EVERY_S
            or share(scene.is_still(part, _REST_S)[self._inside]) < 0.97
        ):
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
        solid = cv2.morphologyEx(coloured, cv2.MORPH_OPEN, _disc(chip_px), borderValue=0)
        if solid.sum() < 0.8 * self._inside.sum():
            rows, columns = np.nonzero(solid)
            self._scene.doubt_felt((rows + self._window.top, columns + self._window.left))


class Stacks:
    """The ground that chips cover in and round one circle. It grows by a stack, but not when one is moved."""

    def __init__(self, box: Box, plane: Plane, scene: Scene) -> None:
        self._plane, self._scene = plane, scene
        self._window = plane.window(ring(box, 1 + (_BESIDE_MM + _CHIP_MM) / box.circle_radius_mm))
        self._inside = plane.fill([ring(box, 1)], self._window)
        self._near = plane.fill([ring(box, 1 + _BESIDE_MM / box.circle_radius_mm)], self._window)
        self._chip_px = plane.sketch_px(_CHIP_MM, complex(*box.circle_mm))
        self._covered: Array | None = None
        self._looked_s = -math.inf

    def has_grown(self, has_chips: bool, cards: Iterable[Pose]) -> bool:
        scene, part = self._scene, self._window.slices
        if not has_chips:
            self._covered, self._looked_s = None, -math.inf
            return False
        if (
            scene.now_s - self._looked_s < _LOOK_EVERY_S
            or scene.last_change_s(part) + _REST_S < self._looked_s
        ):
            return False
        self._looked_s = scene.now_s
        chips, hidden = self._look(self._plane.fill((card.outline(1.15) for card in cards), self._window))
        before = self._covered
        if before is None:
            self._covered = (
                chips if (chips & self._inside).any() and share(hidden[self._inside]) < 0.2 else None
            )
            return False
        self._covered = np.where(hidden, before, chips)
        return int(self._covered.sum()) - int(before.sum()) > 0.4 * self._chip_px**2

    def _look(self, on_cards: Array) -> tuple[Array, Array]:
        """The pixels on chips, and those that a card or an arm hides. An arm reaches in from outside."""
        scene, part = self._scene, self._window.slices
        is_moving = ~scene.is_still(part, _REST_S)
        things: Array = ~scene.is_bare(part) | is_moving
        # What is broad and not paper lies over a card, and joins a hand to its arm.
        over: Array = things & ~alike(scene.sketch[part], WHITE, (0.55, 2))
        over = cv2.morphologyEx(over.view(np.uint8), cv2.MORPH_OPEN, _disc(0.45 * self._chip_px))
        things = (things & ~on_cards | (over > 0)).view(np.uint8)
        # A chip of the felt's colour shows only by its spots and inlay, so gaps are closed first.
        things = cv2.morphologyEx(things, cv2.MORPH_CLOSE, _disc(0.3 * self._chip_px))
        things = cv2.morphologyEx(things, cv2.MORPH_OPEN, _disc(0.45 * self._chip_px))
        labels: Array = cv2.connectedComponents(things)[1]
        areas = np.bincount(labels.ravel())
        is_loose = np.bincount(labels[is_moving], minlength=len(areas)) > 0.05 * areas
        is_loose |= areas > _MOST_STACKS * self._chip_px**2
        is_loose[np.concatenate([labels[[0, -1]].ravel(), labels[:, [0, -1]].ravel()])] = True
        hidden = on_cards | (is_loose[labels] & (labels > 0))
        return (labels > 0) & ~hidden & self._near, hidden


def _disc(diameter_px: float) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(3, round(diameter_px)) | 1,) * 2)


def ring(box: Box, scale: float) -> list[complex]:
    centre, radius = complex(*box.circle_mm), scale * box.circle_radius_mm
    return [centre + cmath.rect(radius, math.tau * step / 20) for step in range(20)]
