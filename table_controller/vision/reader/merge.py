"""Merges corner indices into physical cards, keeping equal cards apart.

Two indices can belong to one card only if they sit in different corners and point to the same centre.
Indices of one face join first, the best fits leading. Then three slips are put right: a suit borrowed from
the card on top, a right-hand corner taken for a left-hand one, and one corner of a card misread.
"""

import cmath
import math
from collections.abc import Iterable
from dataclasses import replace
from itertools import combinations, product

from table_controller.vision.reader.findings import Index, ReadCard

# Perspective turns and scales one corner against another.
MOST_TURN = math.radians(45)
MOST_SIZE_RATIO = 2.6
# Putting a slip right takes a closer fit than joining indices as they were read.
CLOSE_FIT = 0.7
# An index this confident is another card, not a misreading, unless the fit is closer still.
BEYOND_DOUBT, SAME_CARD_FIT = 0.98, 0.45

Group = list[Index]


def merge_indices(indices: Iterable[Index]) -> list[ReadCard]:
    """Each physical card once, the most confident first."""
    groups = sorted(_with_own_suits(_joined(list(indices))), key=_doubt)
    four_cornered = any(len({_is_left(index) for index in group}) == 2 for group in groups)
    cards: list[Group] = []
    for group in groups:
        if not any(_took(card, group, four_cornered) for card in cards):
            cards.append(group)
    return sorted(map(_card, cards), key=lambda card: -card.confidence)


def borrowers(indices: list[Index]) -> dict[Index, complex]:
    """The indices that were read with the suit of another card, and where that suit lies."""
    if not any(_share_suit(*pair) for pair in combinations(indices, 2)):
        return {}
    owners = [index for group in _with_own_suits(_joined(indices)) for index in group]
    return {
        index: owner.suit_at
        for index, owner in product(indices, owners)
        if index not in owners and owner.suit_at is not None and _share_suit(index, owner)
    }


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


def _with_own_suits(groups: list[Group]) -> list[Group]:
    """A suit belongs to one card. Of two that claim it, the one that shows less has its own covered."""
    kept: list[Group] = []
    for group in sorted(groups, key=lambda group: (len(group) == 1, _doubt(group))):
        own = [index for index in group if not any(_share_suit(index, i) for card in kept for i in card)]
        kept += [own] if own else []
    return kept


def _share_suit(first: Index, second: Index) -> bool:
    if first.suit_at is None or second.suit_at is None:
        return False
    return abs(first.suit_at - second.suit_at) < 0.45 * min(first.size_px, second.size_px)


def _took(card: Group, weaker: Group, four_cornered: bool) -> bool:
    """Whether `weaker` is really part of `card`. If it shows the same face, it is added."""
    face, other = card[0].card, weaker[0].card
    if face != other:
        if not _is_misreading(weaker, card):
            return False
        card[:] = [_disputed(index, weaker) for index in card]
        return True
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


def _is_misreading(weaker: Group, card: Group) -> bool:
    """Whether corners with another face are this card's own, misread."""
    face, other = card[0].card, weaker[0].card
    if face[0] != other[0] and face[1] != other[1]:
        return False
    if 1 - _doubt(weaker) < BEYOND_DOUBT:
        return _fits(card, weaker)
    # The cards of a fan show one end each, and all point to the hand that holds them.
    is_fanned = all(math.cos(first.angle - second.angle) > 0 for first, second in product(card, weaker))
    return not is_fanned and _fits(card, weaker, SAME_CARD_FIT)


def _disputed(index: Index, rivals: Group) -> Index:
    """An index of a card whose other corners read otherwise is right only if those are wrong."""
    own, against = index.confidence * _doubt(rivals), (1 - index.confidence) * (1 - _doubt(rivals))
    chance = min(index.confidence, own / (own + against))
    return replace(index, confidence=chance, others=((rivals[0].card, 1 - chance),))


def _fits(card: Group, others: Group, closest: float = CLOSE_FIT) -> bool:
    misfits = [_misfit(first, second) for first, second in product(card, others)]
    return min(misfits) < closest and max(misfits) < math.inf


def _centre(group: Group) -> complex:
    return sum(complex(index.centre_x, index.centre_y) for index in group) / len(group)


def _is_same_place(card: Group, other: Group) -> bool:
    """Two cards so exactly on top of each other could not both show several corners."""
    skew = abs(math.remainder(card[0].angle - other[0].angle, math.pi))
    return skew < MOST_TURN / 2 and abs(_centre(card) - _centre(other)) < 0.17 * abs(_to_centre(card[0]))


def _from_above(index: Index, step: complex) -> complex:
    """A step in the picture near an index, with the slant taken out."""
    return (step - index.slant * step.conjugate()) / (1 - abs(index.slant) ** 2)


def _down(index: Index) -> complex:
    down = _from_above(index, cmath.rect(1, index.angle))
    return down / abs(down)


def _to_centre(index: Index) -> complex:
    """The way to the centre as seen from above, with the glyph's down as the real axis."""
    return _from_above(index, complex(index.centre_x - index.x, index.centre_y - index.y)) / _down(index)


def _is_left(index: Index) -> bool:
    return _to_centre(index).imag < 0


def _mirrored(index: Index) -> Index:
    way = _to_centre(index).conjugate() * _down(index)
    way += index.slant * way.conjugate()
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
    # A steep slant is measured less well, and each centre is put further off by it.
    allowed_px *= 1 + abs(first.slant + second.slant) / 2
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
