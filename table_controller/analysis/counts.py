"""Counting systems, and the count of the cards that a player has seen leave a shoe."""

import numpy as np

from table_controller.analysis.hands import Floats, Ints

SYSTEMS: dict[str, tuple[float, ...]] = {
    # What each card adds as it leaves the shoe: ace, 2 to 9, ten.
    "Hi-Lo": (-1, 1, 1, 1, 1, 1, 0, 0, 0, -1),
    "KO": (-1, 1, 1, 1, 1, 1, 1, 0, 0, -1),
    "Hi-Opt I": (0, 0, 1, 1, 1, 1, 0, 0, 0, -1),
    "Hi-Opt II": (0, 1, 1, 2, 2, 1, 1, 0, 0, -2),
    "Omega II": (0, 1, 1, 2, 2, 2, 1, 0, -1, -2),
    "Zen": (-1, 1, 1, 2, 2, 2, 1, 0, 0, -2),
    "Halves": (-1, 0.5, 1, 1, 1.5, 1, 0.5, 0, -0.5, -1),
    "Ace-five": (-1, 0, 0, 0, 1, 0, 0, 0, 0, 0),
}
CARD_VARIANCE = 40 / 52
"""Of what a card adds to Hi-Lo's count."""

_SHARES = np.array([1] * 9 + [4]) / 13
_BALANCED = np.array([np.array(tags) - np.dot(tags, _SHARES) for tags in SYSTEMS.values()])
_SCALED = _BALANCED * np.sqrt(CARD_VARIANCE / (_BALANCED**2 @ _SHARES))[:, None]


def scaled_counts(unseen: Ints) -> Floats:
    """By shoe and system: the running count, balanced and brought to Hi-Lo's scale."""
    counts: Floats = -unseen @ _SCALED.T
    return counts


def running_count(unseen: Ints) -> int:
    """Hi-Lo's. A full shoe's cards add up to 0, so what has gone is the opposite of what is left."""
    return int(unseen[0] + unseen[9] - unseen[1:6].sum())


def true_count(unseen: Ints) -> float:
    """The running count for each deck that is left."""
    return 52 * running_count(unseen) / max(int(unseen.sum()), 1)
