"""The verdict on a player's bets: a counter, not one, or how many more rounds it will take to say."""

import math
from collections import deque
from typing import Literal, NamedTuple, TypeAlias

import numpy as np

from table_controller.analysis.counts import SYSTEMS, scaled_counts
from table_controller.analysis.evidence import NAMING_ODDS, Evidence
from table_controller.analysis.hands import Floats, Ints
from table_controller.analysis.ramps import GUESSES, shoe_returns

Judgement: TypeAlias = Literal["counter", "not_counter", "undecided"]

GOOD_COUNT, BAD_COUNT = 2, 1  # A true count from the first is good for the player, and under the second bad.
USEFUL_SPREAD = 2.0
"""Counting gains next to nothing unless bets at good counts are this many times those at bad ones."""

_CLEAR_GAP = 4.0
_SHOES_FOR_UNIT, _SHOES_FOR_NAMING = 6, 10  # A player's ways may differ from one visit to the next.
_FEWEST_GOOD_ROUNDS, _FEWEST_SHOES = 15, 3  # before anyone is cleared
_ERRORS = 2.0  # how many standard errors the spread must be under a useful one
_SUSPICIOUS = 20  # Nobody is cleared while the evidence is at such odds.
_USUAL_ROUNDS = 150  # in which most players are decided
_GOOD_SHARE = 0.17  # of a shoe game's rounds


class Spread(NamedTuple):
    ratio: float  # the average bet at good counts over that at bad ones; a round sat out is a bet of 0
    error: float  # the standard error of its logarithm
    good_rounds: int
    gap: float  # between those two averages, in standard errors of bets that owe nothing to the count


class BettingTest:
    """A player is named once the evidence is enough, and the bets also follow the count of a round earlier.

    A count remembers the whole shoe. A hunch about the last round's cards, that tens are due, does not.
    """

    def __init__(self) -> None:
        self.evidence = Evidence(GUESSES, patience=0.5)
        self.system: str | None = None  # the one that fitted best when the player was named
        self.rounds = 0
        self._sums: list[Floats] = []  # by shoe
        self._earlier: deque[Floats] = deque(
            maxlen=_SHOES_FOR_NAMING
        )  # the same, by the count a round before
        self._recent: deque[Floats] = deque(maxlen=_SHOES_FOR_UNIT)

    def weigh_shoe(self, unseen: Ints, bets: Floats) -> None:
        """For every round from the shuffle on: the cards not seen before it, and the player's bets together.

        A bet of 0 is a round sat out, and NaN a stake that is not known. There must be one bet above 0.
        """
        self.rounds += int((bets > 0).sum())
        self._recent.append(bets[bets > 0])
        placed, cards, counts = np.concatenate(self._recent), unseen.sum(axis=1), scaled_counts(unseen)
        true_counts = 52 * counts / cards[:, None]
        self._sums.append(_sums(true_counts, bets))
        self._earlier.append(_sums(true_counts[:-1], bets[1:]))
        if len(bets) > 1 and (placed.min() < placed.max() or (bets == 0).any()):
            self.evidence.weigh(shoe_returns(counts, cards.astype(float), bets, placed))
        if self.evidence.now >= NAMING_ODDS:
            system = list(SYSTEMS)[self.evidence.by_guess.reshape(len(SYSTEMS), -1).sum(axis=1).argmax()]
            spread = _spread(list(self._earlier), system)
            if spread and spread.gap >= _CLEAR_GAP:
                self.system = system

    @property
    def shoes(self) -> int:
        return len(self._sums)

    @property
    def is_named(self) -> bool:
        return self.system is not None

    @property
    def spread(self) -> Spread | None:
        """None until the player has met both kinds of count."""
        return _spread(self._sums, self.system or "Hi-Lo") if self._sums else None

    @property
    def verdict(self) -> Judgement:
        return "counter" if self.is_named else "undecided" if self._rounds_to_clear() else "not_counter"

    @property
    def more_rounds(self) -> int:
        """For an undecided player: about how many more would decide it, if the play goes on as it has."""
        needed, evidence = self._rounds_to_clear(), self.evidence.now
        if _SUSPICIOUS <= evidence < NAMING_ODDS:
            needed = self.rounds * (math.log(NAMING_ODDS) / math.log(evidence) - 1)
        return 10 * math.ceil(min(max(needed, 20), 1000) / 10)

    def _rounds_to_clear(self) -> float:
        """Until the bets can be said not to spread usefully. The spread's error shrinks as their root."""
        spread = self.spread
        if spread is None or spread.good_rounds < _FEWEST_GOOD_ROUNDS or self.shoes < _FEWEST_SHOES:
            lacking = _FEWEST_GOOD_ROUNDS - (spread.good_rounds if spread else 0)
            return max(_USUAL_ROUNDS - self.rounds, lacking / _GOOD_SHARE, 1)
        room = math.log(USEFUL_SPREAD / spread.ratio)
        if room <= 0 or self.evidence.now >= _SUSPICIOUS:
            return _USUAL_ROUNDS
        return max(self.rounds * ((_ERRORS * spread.error / room) ** 2 - 1), 0)


def _sums(true_counts: Floats, bets: Floats) -> Floats:
    """For good and bad counts: the rounds, the bets and their squares, each by system."""
    known = bets[~np.isnan(bets)]
    kinds = np.array([true_counts >= GOOD_COUNT, true_counts < BAD_COUNT])[:, ~np.isnan(bets)]
    sums: Floats = np.array([np.ones(len(known)), known, known**2]) @ kinds
    return sums


def _spread(shoes: list[Floats], system: str) -> Spread | None:
    # Each is by kind of count and shoe.
    rounds, bets, squares = np.array(shoes)[..., list(SYSTEMS).index(system)].T
    totals = rounds.sum(axis=1)
    if not (totals.all() and bets.any()):
        return None
    # Somebody who never bets at one kind of count is taken to bet a trifle.
    means = np.maximum(bets.sum(axis=1) / totals, bets.sum() / totals.sum() / 100)
    as_rounds = ((squares.sum(axis=1) / totals / means**2 - 1).clip(0) / totals).sum()
    # Bets within a shoe resemble each other, so the error is also judged with each shoe as one trial.
    good, bad = (bets / means[:, None] - rounds) / totals[:, None]
    as_shoes = ((good - bad) ** 2).sum() * (1 + 2 / len(shoes))
    variance = squares.sum() / totals.sum() - (bets.sum() / totals.sum()) ** 2
    gap = (means[0] - means[1]) / math.sqrt(max(variance, 1e-9) * (1 / totals).sum())
    return Spread(float(means[0] / means[1]), max(as_rounds, as_shoes) ** 0.5, int(totals[0]), gap)
