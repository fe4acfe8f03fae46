"""From corner indices to cards, by the geometry of the deck in use, learnt from the cards themselves.

Distances are in *reaches*: from an index to its card's centre, about 42 mm on any deck.
"""

import cmath
import math
from collections import Counter, deque
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import combinations
from statistics import median

_REMEMBERED_CARDS = 9
_MOST_SKEW = math.radians(30)
_SURE = 0.8
_GUESS_DOUBT = 1.3
_MOST_SIZE_RATIO = 1.45
# How far apart two corners may put their card's centre: along its diagonal, and across it, where an error in
# an index's direction tells. Cascaded cards lie 0.8 reaches apart.
_SLACK_KNOWN_DECK = (0.28, 0.5)
_SLACK_UNKNOWN_DECK = (0.55, 0.65)
# Unequal faces are one card, with a corner misread, only if they fit closely.
_SLACK_UNEQUAL = (0.12, 0.2)


@dataclass(frozen=True)
class Corner:
    """One index, on the plane. `down` is the unit vector from the top of its rank to the foot.

    `guess` is where the reader put its card's centre, and `centre` is the best that is known.
    """

    face: str
    confidence: float
    at: complex
    down: complex
    glyph: float
    guess: complex
    centre: complex
    slack: tuple[float, float] = _SLACK_UNKNOWN_DECK
    is_odd_size: bool = False
    others: tuple[tuple[str, float], ...] = ()

    @property
    def reach(self) -> float:
        return max(abs(self.centre - self.at), self.glyph)

    @property
    def offset(self) -> complex:
        """Of the centre: real is down the card, and imaginary is negative from a left-hand corner."""
        return (self.centre - self.at) / self.down

    def is_at(self, other: "Corner") -> bool:
        is_near = abs(self.at - other.at) < max(0.3 * self.glyph, 0.1 * self.reach)
        return is_near and abs(cmath.phase(self.down / other.down)) < _MOST_SKEW

    def shares_corner_with(self, other: "Corner") -> bool:
        return (self.down / other.down).real > 0 and self.offset.imag * other.offset.imag > 0

    def misfit(self, other: "Corner") -> float:
        """Under 1 for two corners of one card; infinite where that cannot be."""
        if _skew(self.down, other.down) > _MOST_SKEW or self.shares_corner_with(other):
            return math.inf
        along, across = max(self.slack, other.slack) if self.face == other.face else _SLACK_UNEQUAL
        diagonal = cmath.rect((self.reach + other.reach) / 2, cmath.phase(self.at - other.at))
        errors = (self.centre - other.centre) / diagonal, _GUESS_DOUBT * (self.guess - other.guess) / diagonal
        return min(math.hypot(error.real / along, error.imag / across) for error in errors)


@dataclass(frozen=True)
class Pose:
    """Where a card lies. `down` runs along its long side, either way."""

    centre: complex
    down: complex
    half_height: float
    half_width: float
    reach: float

    def outline(self, scale: float = 1.0) -> list[complex]:
        along, across = scale * self.half_height, scale * self.half_width * 1j
        corners = (along + across, along - across, -along - across, -along + across)
        return [self.centre + corner * self.down for corner in corners]

    def covers(self, point: complex, margin: float = 0.0) -> bool:
        local = (point - self.centre) / self.down
        return abs(local.real) < self.half_height + margin and abs(local.imag) < self.half_width + margin

    def reaches_from(self, other: "Pose") -> float:
        return abs(self.centre - other.centre) / self.reach

    def skew_from(self, other: "Pose") -> float:
        return _skew(self.down, other.down)


@dataclass(frozen=True)
class Glimpse:
    """One card in one frame."""

    corners: tuple[Corner, ...]

    @cached_property
    def pose(self) -> Pose:
        return _pose(self.corners)

    @cached_property
    def face(self) -> str:
        return max(self.corners, key=lambda corner: corner.confidence).face

    @property
    def is_sure(self) -> bool:
        """Two corners agree, which no finger and no printed felt brings about."""
        return sum(corner.face == self.face and corner.confidence >= _SURE for corner in self.corners) > 1


class Deck:
    def __init__(self) -> None:
        self._cards: deque[tuple[Corner, bool]] = deque(maxlen=_REMEMBERED_CARDS)
        self._offset = 0j
        self._is_left_only = False
        self.glyph: float | None = None

    @property
    def reach(self) -> float:
        return abs(self._offset)

    def glimpses(self, corners: list[Corner]) -> list[Glimpse]:
        for group in _grouped(corners):
            self.learn(group)
        return [Glimpse(tuple(group)) for group in _grouped(list(map(self._place, corners)))]

    def learn(self, group: Sequence[Corner]) -> None:
        """Takes the corners of one card."""
        sure = [corner for corner in group if corner.confidence >= _SURE]
        pair = _diagonal(sure)
        if pair is None or pair[0].face != pair[1].face:
            return
        first, second = pair
        down = first.down - second.down
        glyph = (first.glyph + second.glyph) / 2
        example = replace(first, down=down / abs(down), glyph=glyph, centre=(first.at + second.at) / 2)
        # A card read again and again is still one example, or two equal cards taken for one could prevail.
        if any(
            known.face == example.face and known.is_at(corner) for known, _ in self._cards for corner in pair
        ):
            return
        self._cards.append((example, any(corner.offset.imag > 0 for corner in sure)))
        offsets = [known.offset for known, _ in self._cards]
        self._offset = complex(median(o.real for o in offsets), -median(abs(o.imag) for o in offsets))
        self.glyph = median(known.glyph for known, _ in self._cards)
        self._is_left_only = len(offsets) >= 3 and not any(has_right for _, has_right in self._cards)

    def _place(self, corner: Corner) -> Corner:
        """The deck's own measurements beat the reader's guess, which must suit every deck."""
        if self.glyph is None:
            return corner
        if not 1 / _MOST_SIZE_RATIO < corner.glyph / self.glyph < _MOST_SIZE_RATIO:
            return replace(corner, is_odd_size=True)
        is_left = self._is_left_only or corner.offset.imag < 0
        offset = self._offset if is_left else self._offset.conjugate()
        return replace(corner, centre=corner.at + offset * corner.down, slack=_SLACK_KNOWN_DECK)


def _skew(first: complex, second: complex) -> float:
    return abs(math.remainder(cmath.phase(first / second), math.pi))


def _grouped(corners: list[Corner]) -> list[list[Corner]]:
    misfits = {(a, b): corners[a].misfit(corners[b]) for a, b in combinations(range(len(corners)), 2)}
    labels = list(range(len(corners)))
    for first, second in sorted((pair for pair in misfits if misfits[pair] < 1), key=misfits.__getitem__):
        members = [n for n, label in enumerate(labels) if label in (labels[first], labels[second])]
        if all(misfits[pair] < math.inf for pair in combinations(members, 2)):
            for member in members:
                labels[member] = members[0]
    return [[corners[n] for n, label in enumerate(labels) if label == group] for group in Counter(labels)]


def _diagonal(corners: Sequence[Corner]) -> tuple[Corner, Corner] | None:
    for first, second in combinations(corners, 2):
        if (first.down / second.down).real < 0 and first.offset.imag * second.offset.imag > 0:
            return first, second
    return None


def _pose(corners: Sequence[Corner]) -> Pose:
    count, first = len(corners), corners[0]
    down = sum(corner.down * math.copysign(1, (corner.down / first.down).real) for corner in corners)
    glyph = sum(corner.glyph for corner in corners) / count
    pair = _diagonal(corners)
    centre = (pair[0].at + pair[1].at) / 2 if pair else sum(corner.centre for corner in corners) / count
    reach = max(glyph, sum(abs(corner.at - centre) for corner in corners) / count)
    along = sum(abs(((centre - corner.at) / corner.down).real) for corner in corners) / count
    # Above an index lie half its rank and a narrow border; and all decks have much the same proportions.
    half_height = 1.1 * max(along, 0.6 * reach) + 0.5 * glyph
    return Pose(centre, down / abs(down), half_height, 0.7 * half_height, reach)
