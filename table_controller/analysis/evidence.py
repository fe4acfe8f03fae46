"""Evidence that may be looked at as often as one likes.

Picture a gambler who starts with 1 and bets that the player is not innocent, at odds that are fair if the
player is. By Ville's inequality, the chance that this fortune ever reaches N against an innocent player is at
most 1 in N, however long the play and however often it is looked at. The fortune is spread over several
guesses at how the player goes about it. Some is held back for each later start, since a regular may take up
counting after years.
"""

import numpy as np

from table_controller.analysis.hands import Floats

NAMING_ODDS = 3000
"""The fortune that names a player. There are three tests, so at most 1 innocent in 1,000 is ever named."""

_MOST = 1e30  # Capping a fortune only weakens the evidence, and keeps it finite.


class Evidence:
    """The guesses are backed in proportion to `weights`. Half the fortune is staked in `patience` steps."""

    def __init__(self, weights: Floats, patience: float) -> None:
        self._shares = weights / weights.sum()
        self.by_guess = np.zeros(len(weights))
        self._held_back, self._patience, self._steps = 1.0, patience, 0
        self.now = self.peak = 1.0

    def weigh(self, returns: Floats) -> None:
        """What each guess gets back for 1. Against an innocent player, that must average 1 at most."""
        self._steps += 1
        held_back = self._patience / (self._patience + self._steps)
        added = (self._held_back - held_back) * self._shares
        self.by_guess, self._held_back = np.minimum((self.by_guess + added) * returns, _MOST), held_back
        self.now = held_back + float(self.by_guess.sum())
        self.peak = max(self.peak, self.now)

    @property
    def chance_if_innocent(self) -> float:
        return 1 / self.peak

    @property
    def is_enough(self) -> bool:
        return self.peak >= NAMING_ODDS
