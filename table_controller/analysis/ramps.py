"""How much one shoe's bets look like a counter's.

Bets and counts both drift through a shoe, so they often seem to move together by chance. The fair comparison
is the same bets against every other way that the shoe could have fallen. For each of several ramps that a
counter might use, `_fit` says how well a bet suits a count. A shoe's evidence is the fit of all its bets to
the counts that came, over their average fit to every path that the count could have taken. That average is
summed round by round, as in a hidden Markov model. For bets that owe nothing to the count, the ratio averages
1 whatever else they follow, which is what `Evidence` needs.
"""

from itertools import product

import numpy as np

from table_controller.analysis.counts import CARD_VARIANCE, SYSTEMS
from table_controller.analysis.hands import Floats

_RAISES_AT = (0.5, 1.5, 2.5)  # the true count at which the bet first rises
_COUNTS_A_DOUBLING = (0.6, 1.2, 2.2)
_HABITS = ((0.25, 0), (0.6, 0), (1.4, 0), (0.6, 0.5))
"""How many true counts a counter may be out by, and how often a raise is passed up, for cover."""
_RAMPS = np.array([(at, per, *habit) for at, per, habit in product(_RAISES_AT, _COUNTS_A_DOUBLING, _HABITS)])
_ENTRIES = np.array([(at, *habit) for at, habit in product((-1.0, 0.5, 1.5), _HABITS[:2])])
"""A back-counter plays only above some count, and may never vary the bet."""

_ODD_BET = 0.03  # the fit of a bet that has nothing to do with the count
_ODD_SHOE = 0.05  # the share of shoes that a counter does not count, or that were recorded wrongly
_COUNTS = np.arange(-40, 41)  # the running counts that are followed
GUESSES = np.repeat(
    [len(SYSTEMS) if name == "Hi-Lo" else 1.0 for name in SYSTEMS], len(_RAMPS) + len(_ENTRIES)
)
"""How much each guess is backed. Hi-Lo is as common as all other systems together."""


def shoe_returns(counts: Floats, cards: Floats, bets: Floats, placed: Floats) -> Floats:
    """By system and guess, for `Evidence`. `placed` holds the player's recent bets; the rest are by round."""
    fits = _fits(bets, placed, 52 * _COUNTS / cards[:, None])
    # On one scale, every system's count wanders alike, so they share the average over all paths.
    came = np.clip(counts.round(), _COUNTS[0], _COUNTS[-1]).astype(int) - _COUNTS[0]
    paths = np.tile(_COUNTS == 0, (fits.shape[1], 1)).astype(float)
    log_returns = np.zeros((len(SYSTEMS), len(paths)))
    for number, step in enumerate(_steps(cards), 1):
        paths = (paths @ step) * fits[number]
        average = paths.sum(axis=1)
        paths /= average[:, None]
        log_returns += np.log(fits[number, :, came[number]] / average)
    returns: Floats = _ODD_SHOE + (1 - _ODD_SHOE) * np.exp(np.minimum(log_returns.ravel(), 100))
    return returns


def _steps(cards: Floats) -> Floats:
    """By round, count before and count after: the chance of that step, as cards leave the shoe."""
    before = cards[:-1, None, None]
    share = -np.diff(cards)[:, None, None] / before
    variance = np.maximum(CARD_VARIANCE * before * share * (1 - share), 0.05)
    steps: Floats = np.exp(np.maximum((_COUNTS - _COUNTS[:, None] * (1 - share)) ** 2 / (-2 * variance), -50))
    steps /= steps.sum(axis=2, keepdims=True)
    return steps


def _fits(bets: Floats, placed: Floats, true_counts: Floats) -> Floats:
    """By round, guess and running count. Only the player's bets shape it, never the counts that came."""
    unit = np.quantile(placed, 0.25, method="lower")  # the player's smallest usual bet
    doublings = np.log2(np.unique(np.maximum(placed, unit)) / unit)
    # Each size of bet takes over where the one below leaves off. The least and the greatest have no end.
    edges = np.array([-np.inf, *doublings[:-1], np.inf])
    is_placed = bets > 0
    size = np.searchsorted(doublings, np.log2(np.where(bets > unit, bets, unit) / unit) - 1e-9)
    low = np.where(is_placed, edges[size], -np.inf)[:, None, None]
    high = np.where(is_placed, edges[size + 1], np.inf)[:, None, None]
    start, slope, *habit = _RAMPS.T[:, :, None]
    counts = true_counts[:, None, :]
    ramps = _fit(counts, start + slope * low, start + slope * high, *habit)

    start, *habit = _ENTRIES.T[:, :, None]
    is_out = (bets == 0)[:, None, None]
    low, high = np.where(is_placed[:, None, None], start, -np.inf), np.where(is_out, start, np.inf)
    return np.concatenate([ramps, _fit(counts, low, high, *habit)], axis=1)


def _fit(counts: Floats, low: Floats, high: Floats, sloppiness: Floats, cover: Floats) -> Floats:
    """Near 1 for a true count between `low` and `high`, and falling off outside them."""
    below, above = (np.exp(np.clip(gap / sloppiness, -30, 30)) for gap in (low - counts, counts - high))
    fit: Floats = _ODD_BET + (cover + (1 - cover) / (1 + above)) / (1 + below)
    return fit
