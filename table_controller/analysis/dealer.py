"""The exact chance of each way that the dealer can end, for many shoes at once.

Every order of the same cards is as likely to leave a shoe as any other. So the chance that the dealer ends
with a given set of cards is the chance of one order, times the number of orders in which the dealer would
draw them all. The first is a product of falling factorials: in logarithms, one matrix product covers every
shoe and every set. The second depends on no shoe. Sets include the upcard, so all upcards share the work.
"""

from functools import cache

import numpy as np
from threadpoolctl import ThreadpoolController

from table_controller.analysis.hands import Floats, Ints, counted, hands_from
from table_controller.analysis.terms import Cards

TOTALS = range(17, 22)
BLACKJACK = len(TOTALS)
"""The dealer's ends are the totals, then a blackjack. What is left of certainty is a bust."""

_SHOES_AT_ONCE = 256  # so that the work stays in the processor's cache
_NEVER = 1e-300  # stands for 0 under a logarithm
_LIBRARIES = ThreadpoolController()


class Draws:
    """Sets of cards, and the chance that a shoe's next cards are such a set, in one given order."""

    def __init__(self, sets: Ints) -> None:
        # A factor for the first, second... copy of each card, and a divisor for the first, second... card.
        sizes = np.column_stack([sets, sets.sum(axis=1)])
        most = sizes.max(axis=0, initial=0)
        self._pile = np.repeat(np.arange(11), most)
        self._taken = np.concatenate([np.arange(copies) for copies in most])
        self._is_divisor = self._pile == 10
        self._powers = (sizes[:, self._pile] > self._taken).T * np.where(self._is_divisor, -1.0, 1.0)[:, None]

    def chances(self, shoes: Ints) -> Floats:
        """By shoe and set."""
        left = np.column_stack([shoes, shoes.sum(axis=1)])[:, self._pile] - self._taken
        logs: Floats = np.log(np.maximum(left, np.where(self._is_divisor, 1, _NEVER))) @ self._powers
        # Numbers too small to matter are very slow to work with.
        return np.exp(np.maximum(logs, -200, out=logs), out=logs)


class Dealer:
    """A dealer who begins with one of `starts`: each is an upcard, or an upcard and a known hole card."""

    def __init__(self, hits_soft_17: bool, starts: tuple[Cards, ...]) -> None:
        hands = hands_from()
        self.starts = counted(starts)
        draws = (hands.total < 17) | ((hands.total == 17) & hands.is_soft & hits_soft_17)
        orders = hands.orders(hands.rows(self.starts), draws[:, None])
        last = ~draws & orders.any(axis=1)
        end = np.where((hands.total == 21) & (hands.size == 2), BLACKJACK, hands.total - TOTALS[0])
        sets = [last & (end == each) for each in range(BLACKJACK + 1)]
        self._finals = [(Draws(hands.counts[rows]), orders[rows]) for rows in sets]
        self._starts = Draws(self.starts)

    def ends(self, shoes: Ints) -> Floats:
        """By shoe, start and end. The shoes still hold the start's cards; one that does not gives zeros."""
        ends = np.empty((len(shoes), len(self.starts), len(self._finals)))
        is_possible = (shoes[:, None, :] >= self.starts).all(axis=2)
        # On a busy computer the library's threads wait for each other, and take five times as long as one.
        with _LIBRARIES.limit(limits=1, user_api="blas"):
            for first in range(0, len(shoes), _SHOES_AT_ONCE):
                some = slice(first, first + _SHOES_AT_ONCE)
                for end, (sets, orders) in enumerate(self._finals):
                    ends[some, :, end] = sets.chances(shoes[some]) @ orders
            ends *= (is_possible / self._starts.chances(shoes))[:, :, None]
        return ends


@cache
def dealer_with(hits_soft_17: bool, starts: tuple[Cards, ...]) -> Dealer:
    return Dealer(hits_soft_17, starts)
