"""What a split is worth, with its re-splits, when each hand is played as an unsplit one would be.

A hand that is played by its own cards alone changes no other hand's chances on average. So all that ties the
hands together is which of their second cards paired: each such card makes one more hand. Write P for "this
second card pairs" and 1 - P for "it does not". The ways that the second cards can fall then add up to a
polynomial in P, and its term in P**k is worth: the chance that k given cards pair, times the value of one
hand from a shoe without them. That takes a few shoes, where following every hand would take millions.
"""

from functools import cache

import numpy as np
from numpy.polynomial import Polynomial

from table_controller.analysis.hands import Bools, Floats, Ints, hands_from
from table_controller.analysis.terms import ACE, TEN, without
from table_controller.analysis.values import BARRED, DOUBLE, HIT, STAND, Showdown, Values

_VALUE, _LIVE_AT_BLACKJACK, _BLACKJACK, _HANDS = range(4)
"""What is summed over the hands. The middle two are chances of a dealer's blackjack."""


def split_values(values: Values, pair: int) -> Floats:
    """By dealer's start: a row for stopping at two hands, one for three and so on.

    `values` has every hand that holds the pair's card.
    """
    terms, table = values.terms, values.showdown
    most = terms.most_hands(pair)
    if most < 2 or table.shoe[pair - 1] < 2:
        return np.full((1, len(table.starts)), BARRED)
    hand = _SplitHand(values, pair)
    dealt = np.array([start.count(pair) for start in table.starts])
    cards_left = sum(table.shoe) - 2 - np.array([len(start) for start in table.starts])
    pairing = (table.shoe[pair - 1] - dealt) / (4 if pair == TEN and terms.split_by_rank else 1) - 2

    sums = np.zeros((most - 1, 4, len(dealt)))  # for a limit of two hands, three and so on
    chance = np.ones(len(dealt))
    for taken in range(len(_weights(most)[0])):
        pairs_next = np.maximum(pairing - taken, 0) / np.maximum(cards_left - taken, 1)
        any_hand, paired_hand = hand.outcomes(taken)
        for limit in range(2, most + 1):
            unpaired, free = _weights(limit)
            if taken < len(free):
                unpaired_hand = any_hand - pairs_next * paired_hand
                sums[limit - 2] += chance * (unpaired[taken] * unpaired_hand + free[taken] * any_hand)
        chance = chance * pairs_next
        if not chance.any():
            break
    blackjack = table.dealer_blackjack[values.hands.row((pair, pair))]
    return np.array([_for_the_box(each, blackjack, table) for each in sums])


def _for_the_box(sums: Floats, blackjack: Floats, table: Showdown) -> Floats:
    """So far each hand has lost its opening stake to a dealer's blackjack. Some houses take one a box."""
    # The one step that is not exact: hands are taken to bust independently. It moves an edge by under 1e-7.
    busts = 1 - sums[_LIVE_AT_BLACKJACK] / np.maximum(sums[_BLACKJACK], 1e-30)
    any_live = blackjack * (1 - np.clip(busts, 0, 1) ** np.maximum(sums[_HANDS], 2))
    returned = np.select(
        [table.takes == "original", table.takes == "busted_plus_one"],
        [sums[_BLACKJACK] - blackjack, sums[_LIVE_AT_BLACKJACK] - any_live],
    )
    value: Floats = sums[_VALUE] + returned
    return value


@cache
def _weights(limit: int) -> tuple[Floats, Floats]:
    """Coefficients in P: for hands whose second card did not pair, and for those dealt past the limit."""
    pairs, nothing = Polynomial([0, 1]), Polynomial([0])
    unpaired = free = nothing
    ways = {(2, 0): 1}  # by the number of hands, and how many of them have their second card
    while ways:
        (hands, served), count = min(ways.items())
        del ways[hands, served]
        repaired = count * pairs ** (hands - 2)
        if hands == limit or served == hands:
            # A hand's own second card is counted with the hand.
            unpaired = unpaired + (served * repaired * (1 - pairs) ** (served - 1) if served else nothing)
            free = free + (hands - served) * repaired * (1 - pairs) ** served
        else:
            for following in ((hands + 1, served), (hands, served + 1)):
                ways[following] = ways.get(following, 0) + count
    length = max(len(unpaired), len(free))
    return np.pad(unpaired.coef, (0, length - len(unpaired))), np.pad(free.coef, (0, length - len(free)))


class _SplitHand:
    """One hand of a split, with its plays fixed, dealt from shoes with ever fewer of the pair's cards."""

    def __init__(self, values: Values, pair: int) -> None:
        self._terms, self._pair, self._table = values.terms, pair, values.showdown
        hands = self._hands = hands_from((pair,))
        plays = values.after_split(pair)[:, values.hands.rows(hands.counts)]
        self._plays: Ints = plays.argmax(axis=0)
        self._plays[0] = HIT
        self._natural = hands.row((ACE, TEN)) if pair in self._terms.blackjack_after_splitting else None
        if self._natural is not None:
            self._plays[self._natural] = STAND
        self._second = hands.after[0]
        # Doubling for next to nothing is a way to draw a card where the house allows no other.
        self._for_less = self._terms.double_for_less & (plays[DOUBLE, self._second] > BARRED)
        self._for_less &= plays[HIT, self._second] == BARRED
        starts = np.zeros(len(self._table.starts), dtype=np.int64)
        is_reached = hands.orders(starts, self._plays == HIT).sum(axis=1) > 0
        self._wanted: Bools = is_reached | (hands.size <= 3)

    def outcomes(self, taken: int) -> tuple[Floats, Floats]:
        """The sums for a hand with any second card, and for one whose second card pairs."""
        hands, pair = self._hands, self._pair
        shoe = without(self._table.shoe, (pair,) * (1 + taken))
        table = Showdown(self._terms, shoe, hands, self._table.starts, self._wanted)
        value = np.vstack([table.stand, np.full(len(table.starts), -1.0)])
        live = np.vstack([table.dealer_blackjack, np.zeros(len(table.starts))])
        second, doubles = self._second, self._plays[self._second] == DOUBLE
        doubled = table.expected(second, table.doubled(second))
        live_after_one = table.expected(second, live[hands.after[second]])
        for level in reversed(hands.levels[1:]):
            rows = level.start + np.flatnonzero(self._wanted[level])
            draws = self._plays[rows] == HIT
            for each in (value, live) if draws.any() else ():
                each[rows] = np.where(draws, table.expected(rows, each[hands.after[rows]]), each[rows])
        value[second] = np.where(doubles, doubled, value[second])
        live[second] = np.where(doubles, live_after_one, live[second])
        if self._for_less.any():
            for_less = table.expected(second, table.doubled(second, stake=1.0))
            value[second] = np.where(self._for_less, np.maximum(for_less, value[second]), value[second])
        blackjack = table.dealer_blackjack[second]
        if self._natural is not None:
            # It pushes with a dealer's blackjack, so it has no stake to get back.
            value[self._natural], live[self._natural] = table.natural(self._natural), 0
            blackjack = blackjack * (second != self._natural)[:, None]
        sums = np.array([value[second], live[second], blackjack, np.ones_like(blackjack)])
        return np.einsum("cs,kcs->ks", table.chances(slice(1))[0], sums), sums[:, pair - 1]
