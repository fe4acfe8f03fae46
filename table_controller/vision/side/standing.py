"""A stack that stands on the felt: how it looked, and what each of several frames made of it."""

from collections import defaultdict
from collections.abc import Iterable
from decimal import Decimal

import cv2
import numpy as np

from table_controller.game.money import format_amount
from table_controller.vision.chips import SURE, ChipSet, Stack
from table_controller.vision.frames import Array, Frame
from table_controller.vision.geometry import Point
from table_controller.vision.side.porthole import Outline, Porthole, fill
from table_controller.vision.sightings import SeenStack
from table_controller.vision.tracking.plane import window_round

_LEAST_READINGS, _MOST_READINGS = 2, 4
# Levels by which more than this share of its pixels may not differ. A dark stack that has lost a chip can
# pass the looser test, so only a fresh count says that it is the same.
_IDENTICAL, _ALIKE, _CHANGED_SHARE = 9, 24, 0.012
_LEAST_VISIBLE_SHARE = 0.12
_MOST_HIDDEN_SHARE = 0.35
_UNSEEN_CONFIDENCE = 0.5


class Standing:
    """It keeps its reading for as long as its pixels stay the same, so a count cannot flicker."""

    def __init__(self, stack: Stack, place_mm: Point, porthole: Porthole, picture: Frame) -> None:
        self.stack, self.place_mm = stack, place_mm
        self.outline = porthole.silhouette(stack.box)
        self.is_whole = stack.is_bridge or porthole.shows(self.outline)
        self.is_out_of_sight = False
        self.is_vague = False  # Something of a stack's size, in which the counter found none.
        self._readings: list[Stack | None] = [stack]
        self._seen: tuple[object, SeenStack] | None = None
        self._window = window_round(self.outline.tolist(), 0, porthole.size)
        self._own = self._fill([porthole.silhouette(stack.box, -1)])
        self._patch = self._cut(picture)

    @property
    def readings(self) -> list[Stack]:
        return [each for each in self._readings if each]

    @property
    def is_new(self) -> bool:
        return not self.is_vague and len(self._readings) < _LEAST_READINGS

    def wants_reading(self, chips: ChipSet) -> bool:
        is_doubtful = len(self._readings) < _MOST_READINGS and self.seen(chips).confidence < SURE
        return self.is_new or (is_doubtful and not self.is_vague and not self.is_out_of_sight)

    def read_again(self, stack: Stack | None) -> None:
        """None: this frame showed the same pixels, and the counter found no stack in them."""
        self._readings.append(stack)

    def stands_before(self, other: "Standing") -> bool:
        return self.stack.foot[1] > other.stack.foot[1] + 1 and not other.stack.is_bridge

    def is_behind(self, other: Stack) -> bool:
        (x, y), width = self.stack.foot, self.stack.width_px
        return abs(x - other.foot[0]) < 0.6 * width and other.box[1] < y < other.foot[1] - 0.12 * width

    def is_at(self, other: "Standing") -> bool:
        """Whether the two are one place on the felt. Seen so low, a place is wider than it is deep."""
        (x, y), (other_x, other_y), width = self.stack.foot, other.stack.foot, self.stack.width_px
        is_near = abs(x - other_x) < 0.3 * width and abs(y - other_y) < 0.12 * width
        return is_near and self.stack.is_bridge == other.stack.is_bridge

    def encloses(self, other: "Standing") -> bool:
        margins = np.subtract(other.stack.box, self.stack.box) * (1, 1, -1, -1)
        return bool((margins > -0.12 * self.stack.width_px).all())

    def stand_behind(self, nearer: list[Outline]) -> None:
        """For one just found. The counter's box ends where a nearer stack cuts it off."""
        hidden = self._fill(nearer)
        under_foot = self.stack.foot[0], self.stack.box[3] + 1
        is_cut_off = any(
            cv2.pointPolygonTest(each.astype(np.float32), under_foot, False) > 0 for each in nearer
        )
        self.is_whole &= not is_cut_off and (hidden & self._own).sum() < _MOST_HIDDEN_SHARE * self._own.sum()
        self._own &= ~hidden

    def looks_the_same(self, picture: Frame, nearer: list[Outline], closely: bool = True) -> bool | None:
        """None if too little of it shows to tell."""
        visible = self._own & ~self._fill(nearer)
        if visible.sum() < max(_LEAST_VISIBLE_SHARE * self._own.sum(), 20):
            return None
        before, now = self._patch[visible], self._cut(picture)[visible]
        gain = np.median((before[::7] + 8) / (now[::7] + 8), axis=0)
        differences = np.maximum.reduce([*np.abs((now + 8) * gain - 8 - before).T])
        changed = (differences > (_IDENTICAL if closely else _ALIKE)).mean()
        return bool(np.abs(np.log(gain)).max() < 0.5 and changed < _CHANGED_SHARE)

    def is_counted_as(self, other: "Standing", chips: ChipSet) -> bool:
        """Whether a fresh reading bears this one out."""
        ours, theirs = self.seen(chips), other.seen(chips)
        return ours.count == theirs.count and (ours.amount == theirs.amount or theirs.confidence < 0.5)

    def look_like(self, picture: Frame) -> None:
        self._patch = self._cut(picture)

    def seen(self, chips: ChipSet) -> SeenStack:
        """The reading that the frames support most. Each frame that differs takes from its confidence."""
        known = chips, chips.changes, len(self._readings), self.is_whole, self.is_out_of_sight, self.is_vague
        if self._seen is None or self._seen[0] != known:
            self._seen = known, self._weigh(chips)
        return self._seen[1]

    def _weigh(self, chips: ChipSet) -> SeenStack:
        support: dict[tuple[int, Decimal | None], float] = defaultdict(float)
        for stack in self.readings:
            value = chips.value(stack)
            support[stack.count, value.amount] += (
                stack.confidence if value.amount is None else value.confidence
            )
        count, amount = max(support, key=lambda reading: support[reading])
        confidence = support[count, amount] / len(self._readings)
        if self.is_vague:
            amount, confidence = None, 0.0
        elif self.is_out_of_sight:
            confidence = min(confidence, _UNSEEN_CONFIDENCE)
        return SeenStack(
            round(self.place_mm[0], 1),
            round(self.place_mm[1], 1),
            count,
            None if amount is None else format_amount(amount),
            round(confidence, 3),
            bool(self.is_whole) and not self.is_out_of_sight,
        )

    def _cut(self, picture: Frame) -> Array:
        return cv2.blur(picture[self._window.slices], (3, 3)).astype(np.float32)

    def _fill(self, outlines: Iterable[Outline]) -> Array:
        window = self._window
        size = window.right - window.left, window.bottom - window.top
        return fill((outline - (window.left, window.top) for outline in outlines), size)
