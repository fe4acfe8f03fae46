"""Every hand that has not bust, as arrays. The order of its cards never matters, so there are about 3,000."""

from collections.abc import Sequence
from functools import cache, lru_cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from table_controller.analysis.terms import CARDS, Cards

Floats: TypeAlias = NDArray[np.float64]
Ints: TypeAlias = NDArray[np.int64]
Bools: TypeAlias = NDArray[np.bool_]

_POINTS = np.array(CARDS)
_DIGITS = 22 ** np.arange(10)  # No hand has 22 of one card, so these give each hand a number of its own.


def counted(hands: Sequence[Cards]) -> Ints:
    """A row for each hand: how many of each card it holds."""
    return np.array([[hand.count(card) for card in CARDS] for hand in hands])


class HandGraph:
    """Hands, a row each, from the fewest cards to the most, and the hand that each further card makes."""

    def __init__(self, counts: Ints) -> None:
        self.counts = counts
        self.size: Ints = counts.sum(axis=1)
        self.hard_total: Ints = counts @ _POINTS
        self.has_ace: Bools = counts[:, 0] > 0
        self.is_soft: Bools = self.has_ace & (self.hard_total <= 11)
        self.total: Ints = self.hard_total + 10 * self.is_soft
        self.bust = len(counts)  # the row after the last stands for every bust hand
        self._keys = counts @ _DIGITS
        self._by_key = np.argsort(self._keys)
        self.after: Ints = self._rows(self._keys[:, None] + _DIGITS)  # by hand and card drawn
        ends = [0, *(np.flatnonzero(np.diff(self.size)) + 1), len(counts)]
        self.levels = [slice(*span) for span in pairwise(ends)]  # the hands of each size

    def rows(self, counts: Ints) -> Ints:
        return self._rows(counts @ _DIGITS)

    def row(self, cards: Cards) -> int:
        return int(self.rows(counted([cards]))[0])

    def _rows(self, keys: Ints) -> Ints:
        nearest = self._by_key[np.searchsorted(self._keys, keys, sorter=self._by_key) % self.bust]
        return np.where(self._keys[nearest] == keys, nearest, self.bust)

    def orders(self, starts: Ints, draws: Bools) -> Floats:
        """By hand and start: in how many orders of cards it is reached, if only those hands draw."""
        orders = np.zeros((self.bust + 1, len(starts)))
        orders[starts, np.arange(len(starts))] = 1
        for level in self.levels:
            drawing = orders[level] * draws[level]
            if drawing.any():
                for after in self.after[level].T:
                    orders[after] += drawing
        return orders[:-1]


@cache
def _every_hand() -> Ints:
    counts = np.zeros((1, 10), dtype=np.int64)
    for card in CARDS:
        copies = np.arange(21 // card + 1)[:, None] * (card == _POINTS)
        counts = (counts[:, None] + copies).reshape(-1, 10)
        counts = counts[counts @ _POINTS <= 21]
    return counts[np.argsort(counts.sum(axis=1), kind="stable")]


@lru_cache(maxsize=512)
def hands_from(cards: Cards = ()) -> HandGraph:
    """That hand, in row 0, and every hand that it can become."""
    counts = _every_hand()
    return HandGraph(counts[(counts >= counted([cards])).all(axis=1)])
