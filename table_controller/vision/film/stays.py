"""Follows a film frame by frame, and notes each *stay*: one card, in one place, for a while.

Nothing is decided here about which stays are the same card. `hindsight` does that, once the round is over.
"""

import cmath
import math
from collections import Counter, deque
from dataclasses import dataclass

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.reader import Index, ReadCard
from table_controller.vision.tracking.scene import alike, share

SURE = 0.9
# How far back a newly read card is looked for, as an arm may have hidden part of it since it was laid.
_LOOK_BACK_S = 4.0
_SAME_SPOT_GLYPHS = 0.5
_SAME_PLACE_REACHES = 0.3
_SAMPLES_A_GLYPH = 12
# A card shifts by a few samples as the hand lets it go.
_LAYING_SLACK = 5
_LEAST_LIKENESS = 0.88


@dataclass(frozen=True)
class Moment:
    """One frame, as it is and in grey."""

    at_s: float
    frame: Frame
    grey: Array


class _Spot:
    """A rank or a suit as it looked, by which its card is known without being read."""

    def __init__(self, at: complex, size_px: float, grey: Array) -> None:
        self._at, self._step_px = at, size_px / _SAMPLES_A_GLYPH
        self._look = self._sampled(grey, 0)

    def shows_in(self, grey: Array, slack: int) -> bool:
        """`slack` is how many samples it may lie to one side."""
        now = self._sampled(grey, slack)
        likeness = cv2.matchTemplate(now, self._look, cv2.TM_CCOEFF_NORMED).max()
        return bool(now.std() > 0.4 * self._look.std() and likeness > _LEAST_LIKENESS)

    def _sampled(self, grey: Array, slack: int) -> Array:
        side = _SAMPLES_A_GLYPH + 2 * slack
        first = self._at - self._step_px * (side - 1) / 2 * (1 + 1j)
        to_frame = np.array([[self._step_px, 0, first.real], [0, self._step_px, first.imag]])
        return cv2.warpAffine(grey, to_frame, (side, side), flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


class Stay:
    def __init__(self, card: ReadCard, moment: Moment, over: "Stay | None") -> None:
        """`over` is the stay whose index lay just where this one's does."""
        self.card, self.over = card, over
        self.first_s = self.laid_s = moment.at_s
        # What was read of it in each frame, and the frames in which it showed, read or not.
        self.readings: dict[float, ReadCard] = {}
        self.shown_s: set[float] = set()
        self.left_s: float | None = None
        self.votes: Counter[str] = Counter()
        self._marks: list[Index] = []
        self._ranks: list[_Spot] = []
        self._suits: list[_Spot] = []
        self._felt = _felt_round(self.centre, self.reach, moment.frame)
        self.see(card, moment)

    @property
    def face(self) -> str:
        return self.votes.most_common(1)[0][0]

    @property
    def centre(self) -> complex:
        return _centre(self.card)

    @property
    def reach(self) -> float:
        """From an index to the centre."""
        return max(abs(self.centre - _place(self.card)), self.card.size_px)

    @property
    def last_s(self) -> float:
        return max(self.shown_s)

    def see(self, card: ReadCard, moment: Moment) -> None:
        self.readings.setdefault(moment.at_s, card)
        self.shown_s.add(moment.at_s)
        # Two corners that agree are seldom wrong, where one can be so for as long as a finger lies on it.
        self.votes[card.card] += round((40 if is_double(card) else 2) / (1.1 - card.confidence))
        if card.card != self.face:
            return
        if self.card.card != card.card or len(card.indices) > len(self.card.indices):
            self.card = card
        for index in card.indices:
            if (index.confidence > SURE and not self._has_mark_at(index)) or not self._marks:
                self._marks.append(index)
                self._ranks.append(_Spot(_place(index), index.size_px, moment.grey))
                self._suits += [_Spot(index.suit_at, index.size_px, moment.grey)] if index.suit_at else []

    def has_mark_of(self, card: ReadCard) -> bool:
        return any(map(self._has_mark_at, card.indices))

    def lies_as(self, card: ReadCard) -> bool:
        is_parallel = abs(math.sin(card.angle - self.card.angle)) < 0.4
        is_near = abs(_centre(card) - self.centre) < _SAME_PLACE_REACHES * self.reach
        return self.has_mark_of(card) or (is_near and is_parallel)

    def shows_in(self, grey: Array) -> bool:
        return any(spot.shows_in(grey, 0) for spot in (*self._ranks, *self._suits))

    def was_laid_in(self, grey: Array) -> bool:
        """Only a rank counts, as any pip nearby would pass for the suit."""
        return any(spot.shows_in(grey, _LAYING_SLACK) for spot in self._ranks)

    def examine(self, moment: Moment) -> None:
        """For a frame in which it was not read: it still shows, or the felt does, or something hides it."""
        middle = _square(moment.frame, self.centre, 0.45 * self.reach)
        if share(alike(middle, self._felt, (0.6, 1.4))) > 0.6:
            self.left_s = moment.at_s
        elif self.shows_in(moment.grey):
            self.shown_s.add(moment.at_s)

    def _has_mark_at(self, index: Index) -> bool:
        return any(
            abs(_place(mark) - _place(index)) < _SAME_SPOT_GLYPHS * mark.size_px
            and math.cos(mark.angle - index.angle) > 0.7
            for mark in self._marks
        )


class Stays:
    """The stays of one round."""

    def __init__(self) -> None:
        self.all: list[Stay] = []
        self._past: deque[tuple[float, Array]] = deque()

    def see(self, cards: list[ReadCard], moment: Moment) -> None:
        lying = [stay for stay in self.all if stay.left_s is None]
        strangers = []
        for card in cards:
            own = [stay for stay in lying if stay.face == card.card and stay.lies_as(card)]
            for stay in own:
                stay.see(card, moment)
            strangers += [] if own else [card]
        for card in strangers:
            host = next((stay for stay in reversed(lying) if stay.has_mark_of(card)), None)
            host = next((stay for stay in lying if stay.face[0] == card.card[0] and stay.lies_as(card)), host)
            if host and _is_misreading(card, host, moment):
                host.see(card, moment)
            else:
                self._begin(Stay(card, moment, host))
        for stay in lying:
            if moment.at_s not in stay.shown_s:
                stay.examine(moment)
        self._past.append((moment.at_s, moment.grey))
        while self._past[0][0] < moment.at_s - _LOOK_BACK_S:
            self._past.popleft()

    def _begin(self, stay: Stay) -> None:
        # Until an earlier card of this rank left the place, what showed here may have been that card.
        near = (other for other in self.all if abs(other.centre - stay.centre) < 2 * stay.reach)
        since_s = max((other.last_s for other in near if other.face[0] == stay.face[0]), default=-math.inf)
        shown = (at_s for at_s, grey in self._past if at_s > since_s and stay.was_laid_in(grey))
        stay.laid_s = next(shown, stay.first_s)
        self.all.append(stay)


def is_double(card: ReadCard) -> bool:
    return sum(index.confidence > 0.8 for index in card.indices) > 1


def _is_misreading(card: ReadCard, host: Stay, moment: Moment) -> bool:
    """Another face on a card's very index is that card misread, unless it is plainly another card."""
    if moment.at_s in host.readings or card.card[0] == host.face[0]:
        return True
    return not is_double(card) and host.shows_in(moment.grey)


def _place(found: Index | ReadCard) -> complex:
    return complex(found.x, found.y)


def _centre(card: ReadCard) -> complex:
    return complex(card.centre_x, card.centre_y)


def _square(frame: Frame, at: complex, half_px: float) -> Array:
    """The colours of 100 pixels round a place."""
    steps = np.linspace(-half_px, half_px, 10)
    rows = np.clip(at.imag + steps, 0, frame.shape[0] - 1).astype(int)
    columns = np.clip(at.real + steps, 0, frame.shape[1] - 1).astype(int)
    return np.asarray(frame[np.ix_(rows, columns)].reshape(-1, 3))


def _felt_round(centre: complex, reach: float, frame: Frame) -> Array:
    """The commonest colour near a card, apart from the paper of cards."""
    paper = np.percentile(_square(frame, centre, 0.45 * reach), 80, axis=0)
    around = np.concatenate([_square(frame, centre + cmath.rect(3 * reach, n), reach) for n in range(6)])
    others = around[~alike(around, paper, (0.7, 1.4))]
    return np.asarray(np.median(others if len(others) else around, axis=0))
