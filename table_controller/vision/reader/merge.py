"""Merges corner indices into physical cards, keeping equal cards apart.

Two indices can belong to one card only if they show the same face, sit in different corners, and point
to the same centre. The likeliest pairs join first, and a card grows only while all its pairs agree.
"""

import math
from collections.abc import Iterable
from itertools import combinations

from table_controller.vision.reader.findings import Index, ReadCard

# Perspective turns and scales one corner against another.
MOST_TURN = math.radians(40)
MOST_SIZE_RATIO = 1.8


def merge_indices(indices: Iterable[Index]) -> list[ReadCard]:
    """Each physical card once, the most confident first."""
    found = list(indices)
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
    cards = [_card([found[number] for number in sorted(group)]) for group in dict.fromkeys(groups.values())]
    return sorted(cards, key=lambda card: -card.confidence)


def _is_left(index: Index) -> bool:
    dx, dy = index.centre_x - index.x, index.centre_y - index.y
    return dx * math.sin(index.angle) - dy * math.cos(index.angle) > 0


def _reach_px(index: Index) -> float:
    return math.hypot(index.centre_x - index.x, index.centre_y - index.y)


def _misfit(first: Index, second: Index) -> float:
    """Under 1 for two corners of one card; infinite where that cannot be."""
    turn = abs(math.remainder(first.angle - second.angle, math.tau))
    same_end = turn < math.pi / 2
    skew = min(turn, math.pi - turn)
    ratio = max(first.size_px, second.size_px) / min(first.size_px, second.size_px)
    if skew > MOST_TURN or ratio > MOST_SIZE_RATIO or (same_end and _is_left(first) == _is_left(second)):
        return math.inf
    apart_px = math.hypot(first.centre_x - second.centre_x, first.centre_y - second.centre_y)
    allowed_px = 0.15 * (_reach_px(first) + _reach_px(second))
    return apart_px / (allowed_px + 2 * (first.centre_error_px + second.centre_error_px) + 1e-6)


def _card(indices: list[Index]) -> ReadCard:
    indices = sorted(indices, key=lambda index: -index.confidence)
    best = indices[0]
    x = sum(index.centre_x for index in indices) / len(indices)
    y = sum(index.centre_y for index in indices) / len(indices)
    return ReadCard(
        best.card, best.x, best.y, x, y, best.angle, best.size_px, best.confidence, tuple(indices)
    )
