"""Merges corner indices into physical cards, keeping equal cards apart.

Two indices can belong to one card only if they sit in different corners and point to the same centre.
Indices of one face join first, the best fits leading. Then two slips are put right: a right-hand corner
taken for a left-hand one, and one corner of a card misread.
"""

import cmath
import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, product

from table_controller.vision.reader.findings import Index, ReadCard

# Perspective turns and scales one corner against another.
MOST_TURN = math.radians(45)
MOST_SIZE_RATIO = 2.3
# Putting a slip right takes a closer fit than joining indices as they were read.
CLOSE_FIT = 0.7
# An index this confident is another card, not a misreading.
BEYOND_DOUBT = 0.98

Group = list[Index]


def merge_indices(indices: Iterable[Index]) -> list[ReadCard]:
    """Each physical card once, the most confident first."""
    groups = sorted(_joined(list(indices)), key=_doubt)
    four_cornered = any(len({_is_left(index) for index in group}) == 2 for group in groups)
    cards: list[Group] = []
    for group in groups:
        if not any(_took(card, group, four_cornered) for card in cards):
            cards.append(group)
    return sorted(map(_card, cards), key=lambda card: -card.confidence)


def _joined(found: list[Index]) -> list[Group]:
    misfits = {
        (first, second): _misfit(found[first], found[second])
        for first, second in combinations(range(len(found)), 2)
        if found[first].card == found[second].card
    }
    groups = {number: frozenset([number]) for number in range(len(found))}
    for (first, second), misfit in sorted(misfits.items(), key=lambda item: item[1]):
        if misfit > 1:
            break
        joined = groups[first] | groups[second]
        if all(misfits[pair] < math.inf for pair in combinations(sorted(joined), 2)):
            groups.update(dict.fromkeys(joined, joined))
    return [[found[number] for number in sorted(group)] for group in dict.fromkeys(groups.values())]


def _took(card: Group, weaker: Group, four_cornered: bool) -> bool:
    """Whether `weaker` is really part of `card`. If it shows the same face, it is added."""
    face, other = card[0].card, weaker[0].card
    if face != other:
        is_alike = face[0] == other[0] or face[1] == other[1]
        return is_alike and 1 - _doubt(weaker) < BEYOND_DOUBT and _fits(card, weaker)
    if not four_cornered:
        return False
    mirrored = list(map(_mirrored, weaker))
    if _fits(card, mirrored):
        card += mirrored
    elif min(len(card), len(weaker)) > 1 and _is_same_place(card, weaker):
        card += weaker
    elif len(card) == 1 and _fits([_mirrored(card[0])], weaker):
        card[:] = [_mirrored(card[0]), *weaker]
    else:
        return False
    return True


def _fits(card: Group, others: Group) -> bool:
    misfits = [_misfit(first, second) for first, second in product(card, others)]
    return min(misfits) < CLOSE_FIT and max(misfits) < math.inf


def _centre(group: Group) -> complex:
    return sum(complex(index.centre_x, index.centre_y) for index in group) / len(group)


def _is_same_place(card: Group, other: Group) -> bool:
    """Two cards so exactly on top of each other could not both show several corners."""
    skew = abs(math.remainder(card[0].angle - other[0].angle, math.pi))
    return skew < MOST_TURN / 2 and abs(_centre(card) - _centre(other)) < 0.17 * abs(_to_centre(card[0]))


def _to_centre(index: Index) -> complex:
    """The way to the centre, with the glyph's down as the real axis."""
    return complex(index.centre_x - index.x, index.centre_y - index.y) * cmath.rect(1, -index.angle)


def _is_left(index: Index) -> bool:
    return _to_centre(index).imag < 0


def _mirrored(index: Index) -> Index:
    way = _to_centre(index).conjugate() * cmath.rect(1, index.angle)
    return replace(index, centre_x=index.x + way.real, centre_y=index.y + way.imag)


def _misfit(first: Index, second: Index) -> float:
    """Under 1 for two corners of one card; infinite where that cannot be."""
    turn = abs(math.remainder(first.angle - second.angle, math.tau))
    same_end = turn < math.pi / 2
    skew = min(turn, math.pi - turn)
    ratio = max(first.size_px, second.size_px) / min(first.size_px, second.size_px)
    if skew > MOST_TURN or ratio > MOST_SIZE_RATIO or (same_end and _is_left(first) == _is_left(second)):
        return math.inf
    apart_px = math.hypot(first.centre_x - second.centre_x, first.centre_y - second.centre_y)
    allowed_px = 0.15 * (abs(_to_centre(first)) + abs(_to_centre(second)))
    return apart_px / (allowed_px + 2 * (first.centre_error_px + second.centre_error_px) + 1e-6)


def _doubt(group: Group) -> float:
    """The chance of being wrong. One card's corners tend to fail together, so the lesser ones count half."""
    least, *others = sorted(max(0.0, 1 - index.confidence) for index in group)
    return least * math.sqrt(math.prod(others))


def _card(indices: Group) -> ReadCard:
    indices = sorted(indices, key=lambda index: -index.confidence)
    best, centre = indices[0], _centre(indices)
    return ReadCard(
        best.card,
        best.x,
        best.y,
        centre.real,
        centre.imag,
        best.angle,
        best.size_px,
        1 - _doubt(indices),
        tuple(indices),
    )
