"""What lies in each betting circle, when a stack joins it, and whose arm was there. It counts no chips."""

import cmath
import math
from collections.abc import Callable, Sequence

import cv2
import numpy as np

from table_controller.vision.frames import Array
from table_controller.vision.layout import Box
from table_controller.vision.sightings import ChipsAdded, ChipsChanged, ChipsTouched, Reach, Sighting
from table_controller.vision.tracking.deck import Pose
from table_controller.vision.tracking.plane import Plane, Window
from table_controller.vision.tracking.scene import WHITE, Scene, alike, share

_REST_S = 0.35
_PRESENT_SHARE = 0.06
_ABSENT_SHARE = 0.025
_LOOK_EVERY_S = 0.19
_CHIP_MM = 39
# A double's or a split's stack stands within this distance of the circle's rim.
_BESIDE_MM = 65
# A patch larger than this many squares of a chip's width is a hand, and no crowd of stacks.
_MOST_STACKS = 7
# An arm crosses a ring this far beyond the circle, on the side that it comes from.
_RING_MM = (62, 84)
_WRIST_MM = 30
_LOOK_AT_ARMS_S = 0.09
_ARM_LEFT_S = 2.0
_CHANGED_SHARE = 0.3


class Circle:
    def __init__(self, box: Box, plane: Plane, scene: Scene) -> None:
        self.box = box.number
        self.has_chips = False
        self.outline = ring(box, 1.0)
        self._scene = scene
        self._window, self._around = plane.window(ring(box, 1.5)), _around(box, plane)
        self._inside = plane.fill([self.outline], self._window)
        self._looked_s = -math.inf
        if self._inside.any():
            self._doubt_first_frame(plane.sketch_px(24, complex(*box.circle_mm)))

    def look(self, is_in_sight: Callable[[], bool]) -> None:
        """`is_in_sight` says that no arm or card lies in the circle. It is slow, and so seldom asked."""
        scene, part = self._scene, self._window.slices
        if not self._inside.any() or scene.last_change_s(self._around.slices) + _REST_S < self._looked_s:
            return
        if (
            scene.now_s - self._looked_s < _LOOK_EVERY_S
            or share(scene.is_still(part, _REST_S)[self._inside]) < 0.97
        ):
            return
        self._looked_s = scene.now_s
        covered = cv2.morphologyEx((~scene.is_bare(part)).view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 2)))
        filled = share(covered[self._inside])
        self.has_chips = (
            filled >= _ABSENT_SHARE if self.has_chips else filled > _PRESENT_SHARE and is_in_sight()
        )

    def _doubt_first_frame(self, chip_px: float) -> None:
        """A solid patch the size of a chip is a chip, unless the whole circle is printed in its colour."""
        coloured = (~self._scene.is_felt_coloured(self._window.slices) & self._inside).view(np.uint8)
        solid = cv2.morphologyEx(coloured, cv2.MORPH_OPEN, _disc(chip_px), borderValue=0)
        if solid.sum() < 0.8 * self._inside.sum():
            rows, columns = np.nonzero(solid)
            self._scene.doubt_felt((rows + self._window.top, columns + self._window.left))


class Arms:
    """When an arm from each side of the table was last over each pixel near one circle."""

    def __init__(self, box: Box, plane: Plane, window: Window) -> None:
        inner, outer = (plane.fill([ring(box, 1 + mm / box.circle_radius_mm)], window) for mm in _RING_MM)
        self._rims: dict[Reach, Array] = {
            "dealer": outer & ~inner & plane.fill([_wedge(box, 1)], window),
            "player": outer & ~inner & plane.fill([_wedge(box, -1)], window),
        }
        self._over_s = {side: np.full(outer.shape, -math.inf) for side in self._rims}
        per_mm = plane.sketch_px(1, complex(*box.circle_mm))
        self._wrist_px = _WRIST_MM * (_RING_MM[1] - _RING_MM[0]) * per_mm**2
        self._fingers = _disc(_CHIP_MM * per_mm)
        self.last_s = -math.inf

    def note(self, labels: Array, near: Array, now_s: float) -> Array:
        """`labels` numbers what reaches in from outside. Returns the pixels under arms that are `near`."""
        under = np.zeros(labels.shape, bool)
        for label in np.flatnonzero(np.bincount(labels[near], minlength=1)[1:]) + 1:
            arm = labels == label
            widths = {side: np.count_nonzero(arm & rim) for side, rim in self._rims.items()}
            if max(widths.values()) < self._wrist_px:
                continue
            if now_s - self.last_s > _REST_S + _LOOK_EVERY_S:
                for over_s in self._over_s.values():
                    over_s.fill(-math.inf)
            self.last_s, under = now_s, under | arm
            reached = cv2.dilate(arm.view(np.uint8), self._fingers) > 0
            for side in (side for side, width in widths.items() if 2 * width > max(widths.values())):
                self._over_s[side][reached] = now_s
        return under

    def by(self, pixels: Array, now_s: float) -> Reach:
        """Who has just been at these pixels."""
        sides = [
            side for side, at_s in self._over_s.items() if share(at_s[pixels] > now_s - _ARM_LEFT_S) > 0.5
        ]
        return sides[0] if len(sides) == 1 else "unknown"


class Stacks:
    """The ground that chips cover in and round one circle. It grows by a stack, but not when one is moved."""

    def __init__(self, box: Box, plane: Plane, scene: Scene) -> None:
        self._box, self._plane, self._scene = box.number, plane, scene
        self.circle = Circle(box, plane, scene)
        self._window = _around(box, plane)
        self._inside = plane.fill([ring(box, 1)], self._window)
        self._near = plane.fill([ring(box, 1 + _BESIDE_MM / box.circle_radius_mm)], self._window)
        self._reached = plane.fill([ring(box, 1 + _CHIP_MM / box.circle_radius_mm)], self._window)
        self._chip_px = plane.sketch_px(_CHIP_MM, complex(*box.circle_mm))
        self._arms = Arms(box, plane, self._window)
        self._covered: Array | None = None
        self._bet: tuple[Array, Array] | None = None  # its pixels, and their colours before any hand came
        self._is_handled = self._had_chips = False
        self._looked_s = -math.inf

    def look(self, cards: Sequence[Pose]) -> list[Sighting]:
        scene, part, now_s = self._scene, self._window.slices, self._scene.now_s
        self.circle.look(lambda: share(self._look(cards)[1][self._inside]) < _ABSENT_SHARE)
        has_chips = self.circle.has_chips
        seen: list[Sighting] = []
        if has_chips != self._had_chips:
            by = self._arms.by(self._bet[0] if self._bet else self._inside, now_s)
            seen.append(ChipsChanged(now_s, self._box, has_chips, by))
            self._had_chips, self._covered, self._bet, self._is_handled = has_chips, None, None, False
        if not (seen or self._is_due(has_chips)):
            return seen
        self._looked_s = now_s
        chips, hidden, loose = self._look(cards)
        under_arms = self._arms.note(loose, self._reached, now_s)
        if not has_chips:
            return seen
        before = self._covered
        if before is None:
            is_clear = (chips & self._inside).any() and share(hidden[self._inside]) < 0.2
            self._covered = chips if is_clear else None
        else:
            self._covered = np.where(hidden, before, chips)
            if int(self._covered.sum()) - int(before.sum()) > 0.4 * self._chip_px**2:
                seen.append(ChipsAdded(now_s, self._box, self._arms.by(self._covered & ~before, now_s)))
        if self._bet and share(under_arms[self._bet[0]]) > 0.5:
            self._is_handled = True
        elif (bet := chips & self._inside).any() and not (self._bet and hidden[self._bet[0]].any()):
            if not scene.is_still(part, _REST_S)[bet].all():
                return seen
            if self._bet and self._is_handled:
                pixels, colours = self._bet
                is_changed = share(~alike(scene.sketch[part][pixels], colours)) > _CHANGED_SHARE
                seen.append(ChipsTouched(now_s, self._box, self._arms.by(pixels, now_s), is_changed))
            self._bet, self._is_handled = (bet, scene.sketch[part][bet]), False
        return seen

    def _is_due(self, has_chips: bool) -> bool:
        scene, part = self._scene, self._window.slices
        since_s = scene.now_s - self._looked_s
        if since_s < _LOOK_AT_ARMS_S or not self._inside.any():
            return False
        if scene.last_change_s(part) + _REST_S < self._looked_s and self._arms.last_s < self._looked_s:
            return False
        if share(scene.is_still(part, since_s)[self._reached]) < 0.95:
            return True
        return since_s >= _LOOK_EVERY_S and (has_chips or self._arms.last_s == self._looked_s)

    def _look(self, cards: Sequence[Pose]) -> tuple[Array, Array, Array]:
        """The pixels on chips, those that a card or an arm hides, and a number for each loose thing."""
        scene, part = self._scene, self._window.slices
        on_cards = self._plane.fill((card.outline(1.15) for card in cards), self._window)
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
        return (labels > 0) & ~hidden & self._near, hidden, labels * is_loose[labels]


def _around(box: Box, plane: Plane) -> Window:
    """Every stack of the box stands wholly inside it, and an arm crosses its edge."""
    return plane.window(ring(box, 1 + (_BESIDE_MM + _CHIP_MM) / box.circle_radius_mm))


def _wedge(box: Box, way: int) -> list[complex]:
    """The felt from a circle's centre towards the dealer, or with a `way` of -1 towards the players."""
    across, along = box.to_local(*box.circle_mm)
    corners = ((0, 0), (-500, 100), (0, 500), (500, 100))
    return [complex(*box.to_felt(across + x, along + way * y)) for x, y in corners]


def _disc(diameter_px: float) -> Array:
    return cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (max(3, round(diameter_px)) | 1,) * 2)


def ring(box: Box, scale: float) -> list[complex]:
    centre, radius = complex(*box.circle_mm), scale * box.circle_radius_mm
    return [centre + cmath.rect(radius, math.tau * step / 20) for step in range(20)]
