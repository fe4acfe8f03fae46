"""When a card is seen after the shoe has spoken, and what it costs that something is overdue."""

import math
from typing import NamedTuple

SHOE_LATE_S = 3.2
"""The longest that the shoe's word may come after the card is seen."""
CAMERA_LATE_S = 7.0
"""The longest that a card may be seen after the shoe's word, flight included."""
HIDDEN_S = 2.5
"""An arm seldom keeps a card that has landed out of sight for longer."""
LIFTED_S = 2.5
"""A hand that is lifted is mostly laid back within this."""
SWEEP_PAUSE_S = 5.0
"""The longest usual pause within one sweep, while a box is paid."""

OVERTAKEN = 1.5
"""A card is still unseen when something later is."""
SAME_STACK_S = 1.0
STACK_AHEAD_S = 10.0
_ROUND_S = 20.0
_OVERDUE_PER_S = 1.5
_STILL_HELD_PER_S = 0.8
_LINGERING_PER_S = 4.0
_LIFTED = 3.0
_SWEEPING = 6.0
_ABSENT_PER_S = 3.0
_ANY_TIME = math.log(SHOE_LATE_S + CAMERA_LATE_S)
# One card in ten is far off its usual time, by up to three seconds either way.
_OFF_TIME, _OFF_TIME_S = math.log(6 / 0.1), 3.5


class Lag(NamedTuple):
    """From the shoe's word to the card's sighting. Each account estimates it from its own pairs."""

    mean_s: float = 0.7
    spread_s: float = 0.4
    pairs: int = 0

    def cost(self, delay_s: float) -> float:
        if not self.pairs:
            return _ANY_TIME + _OVERDUE_PER_S * max(0, -SHOE_LATE_S - delay_s, delay_s - CAMERA_LATE_S)
        off_s = abs(delay_s - self.mean_s)
        usual = math.log(2 * self.spread_s) + off_s / self.spread_s
        return min(usual, _OFF_TIME + min(max(0, off_s - _OFF_TIME_S), 5))

    def after(self, delay_s: float) -> "Lag":
        if not self.pairs:
            return Lag(delay_s, 0.6, 1)
        off_s = max(-2, min(delay_s - self.mean_s, 2))
        spread_s = max(0.25, min(self.spread_s + (abs(off_s) - self.spread_s) / 6, 1.5))
        return Lag(self.mean_s + off_s * max(1 / (self.pairs + 1), 0.2), spread_s, self.pairs + 1)

    @property
    def latest_s(self) -> float:
        """By then a card that nothing hides has been seen."""
        return max(self.mean_s, 0) + 2 * self.spread_s if self.pairs else CAMERA_LATE_S

    @property
    def shoe_behind_s(self) -> float:
        """How long after a card is seen this shoe is apt to report it."""
        return max(0, min(2 * self.spread_s - self.mean_s, SHOE_LATE_S))


def unseen_cost(overdue_s: float, missed: float) -> float:
    """A card is on the felt, and has not been sighted yet. `missed` is the cost of its never being."""
    return max(0, min(_OVERDUE_PER_S * overdue_s, missed - OVERTAKEN))


def in_hand_cost(overdue_s: float, missed: float) -> float:
    """A card has left the shoe, and is still in the dealer's hand."""
    as_unseen = unseen_cost(overdue_s, missed)
    return as_unseen + _STILL_HELD_PER_S * max(0, overdue_s - as_unseen / _OVERDUE_PER_S)


def lingering_cost(age_s: float, usual_s: float, most: float) -> float:
    """A sighting that is no card on a hand is still there."""
    return max(0, min(_LINGERING_PER_S * (age_s - usual_s), most))


def lingering_s(most: float) -> float:
    """By then, that cost has all but stopped growing."""
    return 1.5 + most / _LINGERING_PER_S


def false_stack_cost(share: float) -> float:
    """It may come at any moment of a round."""
    return math.log(_ROUND_S / share)


def stack_cost(after_card_s: float) -> float:
    """A double's or a split's stack is reported so long after its card lands, and mostly a little before."""
    if -4 < after_card_s < 1.5:
        return math.log(5.5 / 0.95)
    return math.log(9 / 0.05) if STACK_AHEAD_S > -after_card_s > -4 else math.inf


def lifted_cost(age_s: float) -> float:
    return _LIFTED + _ABSENT_PER_S * max(0, age_s - LIFTED_S)


def sweeping_cost(quiet_s: float) -> float:
    """The dealer is part-way through sweeping a round that is not complete."""
    return _SWEEPING + _ABSENT_PER_S * max(0, quiet_s - SWEEP_PAUSE_S)
