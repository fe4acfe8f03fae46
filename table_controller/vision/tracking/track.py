"""One physical card: what it has been read as, where it lies, and whether it is still to be seen there."""

import math
from collections import Counter, deque
from dataclasses import dataclass, replace

import cv2
import numpy as np

from table_controller.vision.frames import Array
from table_controller.vision.sightings import Others
from table_controller.vision.tracking.deck import Corner, Glimpse, Pose
from table_controller.vision.tracking.ink import Ink
from table_controller.vision.tracking.plane import Plane, Window
from table_controller.vision.tracking.scene import Scene, alike, share

_REMEMBERED_READINGS = 12
_STEADY_CORNERS = 3
_STEADY_SHARE = 0.8
# One corner alone may be half under a finger, so it must outlast the hand that laid the card.
_ONE_CORNER_STEADY_S = 0.5
_PROBED_SCALE = 0.84
_LEAST_LIKENESS = 0.75
_SAME_LOOK = 0.93
# Felt over this share of a card's place shows that it has left, if none of its indices is still there.
_LEFT_SHARE = 0.1
_ALL_FELT_SHARE = 0.9


@dataclass(frozen=True)
class Mark:
    """A corner as it looked in the sketch, by which it is known again without being read."""

    corner: Corner
    window: Window
    look: Array

    def shows_in(self, scene: Scene) -> bool:
        return self.is_like(scene.grey[self.window.slices], _LEAST_LIKENESS)

    def is_like(self, patch: Array, least: float) -> bool:
        now = _levelled(patch)
        power, known_power = float(now @ now), float(self.look @ self.look)
        has_contrast = power > 0.12 * known_power
        return has_contrast and float(now @ self.look) > least * math.sqrt(power * known_power)


def _levelled(patch: Array) -> Array:
    values = patch.astype(np.float32).ravel()
    return np.asarray(values - values.sum() / len(values))


def index_window(corner: Corner, plane: Plane, glyphs: float = 0.6) -> Window:
    return plane.window([corner.at], max(1.5, plane.sketch_px(glyphs * corner.glyph, corner.at)))


class Track:
    def __init__(self, glimpse: Glimpse, scene: Scene, ink: Ink, plane: Plane) -> None:
        self.number: int | None = None  # given when it is announced
        self.face = glimpse.face
        self.confidence = 0.0
        self.is_steady = False
        self.was_sure = False
        self.may_be: int | None = None
        self.last_step = 0j
        self.readings: deque[tuple[Corner, ...]] = deque(maxlen=_REMEMBERED_READINGS)
        self.first_read_s = scene.now_s
        self.tries = 0
        self.tried_s = scene.now_s
        self._scene, self._ink, self._plane = scene, ink, plane
        self.marks: list[Mark] = []
        self.see(glimpse)

    def see(self, glimpse: Glimpse) -> None:
        scene = self._scene
        self.read_s = self._examined_s = self.shown_s = scene.now_s
        has_stayed = self.has_mark_of(glimpse) or self._is_further_corner(glimpse)
        fresh = {corner: self._mark(corner) for corner in glimpse.corners}
        if has_stayed:
            marks = []
            for mark in self.marks:
                again = next((corner for corner in fresh if mark.corner.is_at(corner)), None)
                if again is not None:
                    # It keeps its first place, so that a card that creeps is found to have moved.
                    marks.append(self._mark(replace(again, at=mark.corner.at)))
                    del fresh[again]
                elif all(mark.corner.misfit(corner) < math.inf for corner in glimpse.corners):
                    marks.append(mark)
            self.marks = [*marks, *fresh.values()]
        else:
            self.marks = list(fresh.values())
            self.still_since_s = min(map(self._since_s, self.marks))
        if fresh or self.has_left:
            self._lay(Glimpse(self.corners).pose)
        self.is_showing, self.bare_share = True, 0.0
        self.left_s: float | None = None
        self._vote(glimpse)

    @property
    def corners(self) -> tuple[Corner, ...]:
        return tuple(mark.corner for mark in self.marks)

    @property
    def others(self) -> Others:
        """What else its corners were read as, or nearly so, with the mean chance of each."""
        corners = [corner for reading in self.readings for corner in reading]
        chances: dict[str, float] = {}
        for corner in corners:
            for face, chance in ((corner.face, corner.confidence), *corner.others):
                chances[face] = chances.get(face, 0) + chance / len(corners)
        likeliest = sorted(chances.items(), key=lambda item: -item[1])
        return tuple((face, round(p, 3)) for face, p in likeliest if face != self.face and p >= 0.01)[:3]

    def lies_as(self, glimpse: Glimpse) -> bool:
        """Whether the glimpse is of this card's place, or of a slight nudge from it."""
        if self.has_mark_of(glimpse):
            return True
        pairs = [(known, corner) for known in self.corners for corner in glimpse.corners]
        steps = [abs(known.at - corner.at) for known, corner in pairs if known.shares_corner_with(corner)]
        if not steps:
            return any(known.misfit(corner) < 1 for known, corner in pairs)
        return max(steps) < 0.3 * self.pose.reach and glimpse.pose.skew_from(self.pose) < math.radians(30)

    def give_way(self) -> None:
        """Another card's index has taken the place of this one's, and must not pass for it."""
        self.marks = [replace(mark, look=np.zeros_like(mark.look)) for mark in self.marks]
        self.is_showing = False
        self.left_s = self.left_s or self._scene.now_s

    def move_to(self, newcomer: "Track") -> None:
        """The newcomer is this card in its new place."""
        readings, newcomer.last_step = self.readings, newcomer.pose.centre - self.pose.centre
        # Two corners that agree put right a suit that only one had shown.
        is_corrected = newcomer.was_sure and newcomer.face != self.face
        kept = ("number",) if is_corrected else ("number", "face", "confidence", "is_steady", "was_sure")
        vars(self).update(vars(newcomer), **{name: getattr(self, name) for name in kept})
        self.readings = deque([*(() if is_corrected else readings), *newcomer.readings], _REMEMBERED_READINGS)

    def has_mark_of(self, glimpse: Glimpse) -> bool:
        return any(mark.corner.is_at(corner) for mark in self.marks for corner in glimpse.corners)

    @property
    def has_left(self) -> bool:
        return self.left_s is not None

    def examine(self) -> None:
        """Looks, without reading, at whether the card is still there."""
        scene = self._scene
        if self.is_showing:
            self.shown_s = scene.now_s
        if scene.last_change_s(self.window.slices) < self._examined_s - scene.rest_s:
            return
        self._examined_s = scene.now_s
        self.is_showing = any(mark.shows_in(scene) for mark in self.marks) and not self._is_all_felt()
        if self.is_showing and not self.has_left:
            self.bare_share = 0.0
            return
        bare = scene.is_bare(self.probes)
        self.bare_share = share(bare) if bare.size else 1.0
        if self.is_showing and self.bare_share < _LEFT_SHARE:
            self.left_s = None
        elif self.has_left:
            self.is_showing = False
        elif not bare.size or share(bare & scene.is_still(self.probes)) > _LEFT_SHARE:
            self.left_s = scene.now_s

    def _since_s(self, mark: Mark) -> float:
        """When an index came to lie there, though an arm may have crossed it since."""
        scene, part = self._scene, mark.window.slices
        since_s = self._ink.still_since_s(mark.window)
        was_hidden = False
        for at_s, sketch in reversed(scene.past if mark.window.area else ()):
            if at_s >= since_s:
                continue
            if share(alike(sketch[part], scene.felt_colour)) > 0.8:
                break
            if not mark.is_like(cv2.cvtColor(sketch[part], cv2.COLOR_BGR2GRAY), _SAME_LOOK):
                was_hidden = True
            elif was_hidden:
                since_s = at_s
        return since_s

    def _is_all_felt(self) -> bool:
        """An index is a few pixels of the sketch, so the print on the felt under it can pass for it."""
        if self.number is None:
            return False  # It may lie in the first frame, which stands for the felt until it is announced.
        some = self.probes[0][::8], self.probes[1][::8]
        return share(self._scene.is_bare(some, plainly=True)) > _ALL_FELT_SHARE

    def is_in_plain_view(self, mark: Mark) -> bool:
        """Whether paper or felt lies still where the index was, and so no hand."""
        scene, part = self._scene, mark.window.slices
        if not mark.window.area or not scene.is_still(part, 0.2).all():
            return False
        return bool(
            (alike(scene.sketch[part], self.paper_colour, (0.8, 1.25)) | scene.is_bare(part)).mean() > 0.4
        )

    def _is_further_corner(self, glimpse: Glimpse) -> bool:
        """Whether the card has not moved, and another of its corners has come into view."""
        known = [mark.corner for mark in self.marks]
        is_new = not any(old.shares_corner_with(corner) for old in known for corner in glimpse.corners)
        return bool(known) and is_new and any(mark.shows_in(self._scene) for mark in self.marks)

    def _lay(self, pose: Pose) -> None:
        """Picks the pixels that will turn to felt when the card goes."""
        scene = self._scene
        self.pose = pose
        self.window = self._plane.window(self.pose.outline())
        rows, columns = np.nonzero(self._plane.fill([self.pose.outline(_PROBED_SCALE)], self.window))
        pixels = rows + self.window.top, columns + self.window.left
        on_card = ~scene.is_felt_coloured(pixels)
        self.felt_share = 1 - float(on_card.mean()) if on_card.size else 1.0
        self.is_in_first_frame = bool(on_card.any() and scene.is_bare(pixels)[on_card].mean() > 0.7)
        if not self.is_in_first_frame:
            # White print under white paper would look bare with the card still on it.
            telling = on_card & scene.is_unprinted(pixels)
            on_card = telling if telling.sum() > 0.3 * on_card.sum() else on_card & ~scene.is_bare(pixels)
        self.probes = pixels[0][on_card], pixels[1][on_card]
        colours = scene.sketch[self.probes] if on_card.any() else np.full((1, 3), 255)
        self.paper_colour = colours[np.argsort(colours.sum(axis=1))[int(0.8 * len(colours))]]

    def _mark(self, corner: Corner) -> Mark:
        window = index_window(corner, self._plane, 0.7)
        return Mark(corner, window, _levelled(self._scene.grey[window.slices]))

    def _vote(self, glimpse: Glimpse) -> None:
        if self.is_steady:
            # Part of an index under a chip or the next card can read, time after time, as another face.
            if glimpse.face == self.face or not glimpse.is_sure:
                if glimpse.face == self.face and Glimpse(self.corners).is_sure:
                    self.was_sure = True
                    self.confidence = max(self.confidence, *(c.confidence for c in glimpse.corners))
                return
            self.is_steady = False
            self.tries = 0
        if glimpse.is_sure and glimpse.face != self.face:
            self.readings.clear()
            self.was_sure = False
        self.readings.append(glimpse.corners)
        corners = [corner for reading in self.readings for corner in reading]
        weights = Counter[str]()
        for corner in corners:
            weights[corner.face] += round(100 / (1.05 - corner.confidence))
        self.face, weight = weights.most_common(1)[0]
        known = Glimpse(self.corners)
        self.was_sure |= known.is_sure and known.face == self.face
        agreement = weight / weights.total()
        best = [
            max((c.confidence for c in reading if c.face == self.face), default=0)
            for reading in self.readings
        ]
        self.agreeing = sum(confidence > 0 for confidence in best)
        self.confidence = agreement * sum(best) / self.agreeing
        is_agreed = sum(corner.face == self.face for corner in corners) >= _STEADY_CORNERS
        self.is_steady = is_agreed and agreement >= _STEADY_SHARE and (self.was_sure or self.is_left_alone())

    def is_left_alone(self) -> bool:
        around = self._plane.window(self.pose.outline(1.2))
        return share(self._scene.is_still(around.slices, _ONE_CORNER_STEADY_S)) > 0.98
