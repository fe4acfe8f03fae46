"""How the edge and each choice's value drift as cards leave the shoe.

An exact analysis of every round's shoe would take far too long. So the exact effect of taking one card from a
full shoe is worked out once, for each of the ten, and a real shoe's effect is taken to be their sum.
"""

from dataclasses import replace
from functools import lru_cache

import numpy as np

from table_controller.analysis.edge import Analysis, off_the_top
from table_controller.analysis.hands import Floats, Ints
from table_controller.analysis.terms import ACE, CARDS, Cards, Choice, Terms, without


class Drift:
    def __init__(self, terms: Terms) -> None:
        self._terms, self._full = terms, np.array(terms.full_shoe)
        # Re-splits and the small pairs take most of the time, and hardly change what a card's removal does.
        simpler = replace(terms, max_hands=min(terms.max_hands, 2))
        self._whole = Analysis(simpler, terms.full_shoe)
        self._less = [Analysis(simpler, without(terms.full_shoe, (card,))) for card in CARDS]
        edges = np.array([each.edge_splitting((ACE, 8, 9)) for each in (self._whole, *self._less)])
        self._edge_effects: Floats = edges[1:] - edges[0]
        self._effects: dict[tuple[Cards, int, int | None, bool], dict[Choice, Floats]] = {}

    def house_edges(self, unseen: Ints) -> Floats:
        """For basic strategy, from each of these shoes."""
        return off_the_top(self._terms).house_edge + _removed(self._full, unseen) @ self._edge_effects

    def changes(
        self, unseen: Ints, cards: Cards, upcard: int, split_from: int | None, may_split: bool
    ) -> dict[Choice, float]:
        """How much more each choice is worth with these cards left to draw than off the top."""
        hand = (tuple(sorted(cards)), upcard, split_from, may_split)
        if hand not in self._effects:
            less = [analysis.choices(*hand) for analysis in self._less]
            self._effects[hand] = {
                choice: np.array([each.get(choice, value) for each in less]) - value
                for choice, value in self._whole.choices(*hand).items()
            }
        removed = _removed(np.array(without(self._terms.full_shoe, (*cards, upcard))), unseen)
        return {choice: float(removed @ effects) for choice, effects in self._effects[hand].items()}


def _removed(shoe: Ints, unseen: Ints) -> Floats:
    """The cards to take from `shoe`, or to add, for the same mix as in `unseen`."""
    removed: Floats = shoe - unseen * (shoe.sum() / np.maximum(unseen.sum(axis=-1, keepdims=True), 1))
    return removed


@lru_cache(maxsize=8)
def drift_for(terms: Terms) -> Drift:
    return Drift(terms)
