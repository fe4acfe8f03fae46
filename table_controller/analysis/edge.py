"""The house edge, and the value of each decision, exactly."""

from collections.abc import Iterable
from functools import cached_property, lru_cache
from itertools import combinations_with_replacement

import numpy as np

from table_controller.analysis.dealer import Draws
from table_controller.analysis.hands import Floats, counted, hands_from
from table_controller.analysis.splits import split_values
from table_controller.analysis.terms import ACE, CARDS, TEN, Cards, Choice, Shoe, Terms
from table_controller.analysis.values import BARRED, PLAYS, UPCARDS, Values

OPENINGS: tuple[Cards, ...] = tuple(combinations_with_replacement(CARDS, 2))
NATURAL = (ACE, TEN)
FEWEST_POINTS = 60
"""In a shoe with less, a hand and the dealer might run out of cards."""


class Analysis:
    """One shoe under one house's terms. `holding` and `upcard` narrow it, which is much quicker."""

    def __init__(self, terms: Terms, shoe: Shoe, holding: Cards = (), upcard: int | None = None) -> None:
        if min(shoe) < 0 or sum(card * held for card, held in zip(CARDS, shoe, strict=True)) < FEWEST_POINTS:
            raise ValueError("the shoe holds too few cards to finish a round")
        self.terms, self.shoe = terms, shoe
        self._starts = UPCARDS if upcard is None else ((upcard,),)
        self.values = Values(terms, shoe, hands_from(tuple(sorted(holding))), self._starts)
        self._splits: dict[int, Floats] = {}

    def split(self, pair: int) -> Floats:
        """By upcard, re-splitting for as long as that is best."""
        best: Floats = self._split_values(pair).max(axis=0)
        return best

    def hands_worth_making(self, pair: int, upcard: int) -> int:
        """Where a player who has split should stop re-splitting."""
        return 2 + int(self._split_values(pair)[:, self._starts.index((upcard,))].argmax())

    def _split_values(self, pair: int) -> Floats:
        if pair not in self._splits:
            self._splits[pair] = split_values(self.values, pair)
        return self._splits[pair]

    def choices(
        self, cards: Cards, upcard: int, split_from: int | None = None, may_split: bool = True
    ) -> dict[Choice, float]:
        """What each choice that is allowed is worth, as the player sees it: after the peek, if there is one.

        The shoe is as it was before these cards and the upcard left it.
        """
        values, column = self.values, self._starts.index((upcard,))
        row = values.hands.row(cards)
        plays = values.plays if split_from is None else values.after_split(split_from)
        worth: dict[Choice, float] = dict(zip(PLAYS, plays[:, row, column].tolist(), strict=True))
        if may_split and len(cards) == 2 and cards[0] == cards[1]:
            worth["split"] = float(self.split(cards[0])[column])
        is_before_peek = self.terms.surrender == "early" and worth["surrender"] > BARRED
        is_peeked = upcard in self.terms.peeks_under and not is_before_peek
        lost = min(float(values.showdown.dealer_blackjack[row, column]), 1 - 1e-9) if is_peeked else 0.0
        return {choice: (value + lost) / (1 - lost) for choice, value in worth.items() if value > BARRED}

    @cached_property
    def opening_chances(self) -> Floats:
        """By hand of `OPENINGS` and upcard."""
        deals = counted([(*cards, upcard) for cards in OPENINGS for upcard in CARDS])
        orders = np.array([len(set(cards)) for cards in OPENINGS])
        chances = Draws(deals).chances(np.array([self.shoe])).reshape(len(OPENINGS), -1)
        chances *= orders[:, None]
        return chances

    @cached_property
    def house_edge(self) -> float:
        """What the house wins of an opening bet, from one box that is played as well as its cards allow."""
        return self.edge_splitting(CARDS)

    def edge_splitting(self, pairs: Iterable[int]) -> float:
        """The edge against a player who splits no other pairs."""
        terms, table = self.terms, self.values.showdown
        rows = self.values.hands.rows(counted(OPENINGS))
        best = self.values.plays[:, rows].max(axis=0)
        for pair in pairs:
            index = OPENINGS.index((pair, pair))
            tens = self.shoe[TEN - 1]
            is_pair = max(tens / 4 - 1, 0) / max(tens - 1, 1) if pair == TEN and terms.split_by_rank else 1
            best[index] += is_pair * np.maximum(self.split(pair) - best[index], 0)
        natural = OPENINGS.index(NATURAL)
        best[natural] = table.natural(rows[natural])
        blackjack = table.dealer_blackjack[rows, ACE - 1]
        insurance = np.maximum([insurance_value(terms, chance) for chance in blackjack], 0)
        insurance[natural] *= terms.insure_blackjack
        best[:, ACE - 1] += insurance
        if terms.even_money:
            best[natural, ACE - 1] = max(best[natural, ACE - 1], 1)
        return -float((self.opening_chances * best).sum())


def insurance_value(terms: Terms, chance_of_ten: float) -> float:
    """Of insuring for half the opening bet."""
    if terms.insurance_pays is None:
        return 0.0
    return (chance_of_ten * (terms.insurance_pays + 1) - 1) / 2


@lru_cache(maxsize=16)
def off_the_top(terms: Terms) -> Analysis:
    """The first round of a full shoe. Its best choices are basic strategy."""
    return Analysis(terms, terms.full_shoe)


def choices_from(
    terms: Terms,
    unseen: Shoe,
    cards: Cards,
    upcard: int,
    split_from: int | None = None,
    may_split: bool = True,
) -> dict[Choice, float]:
    """`Analysis.choices` for one hand, when the cards that the player has not seen are `unseen`."""
    shoe = tuple(held + (*cards, upcard).count(card) for card, held in zip(CARDS, unseen, strict=True))
    may_split = may_split and len(cards) == 2 and cards[0] == cards[1]
    analysis = Analysis(terms, shoe, cards[:1] if may_split else cards, upcard)
    return analysis.choices(cards, upcard, split_from, may_split)
