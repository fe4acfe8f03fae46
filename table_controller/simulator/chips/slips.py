"""What goes wrong with chips, by a dealer's slip or a player's cheating, and the flag that each deserves."""

from collections.abc import Callable
from dataclasses import dataclass
from decimal import Decimal
from random import Random

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.chips.stacks import fewest
from table_controller.simulator.play import Play
from table_controller.simulator.script import Due, Slip

# What a payoff or a stake is most often out by: one chip, or two.
_OUT_BY = tuple(map(Decimal, (5, 5, 5, 10, 25, 25, 100)))


@dataclass(frozen=True)
class SlipKind:
    """`code` and `reason` are the flag's. `fits` says whether it can be done to that stake of that round."""

    title: str
    code: str
    reason: str | None
    fits: Callable[[Play, Due], bool]
    is_possible: Callable[[HouseRules], bool] = lambda _: True


def _wins(_: Play, due: Due) -> bool:
    return due.odds > 0


def _loses(_: Play, due: Due) -> bool:
    return due.odds == -1


def _loses_at_the_end(play: Play, due: Due) -> bool:
    """No dealer pays a hand that has bust."""
    return _loses(play, due) and due.hand is not None and play.boxes[due.box].hands[due.hand - 1].is_live


def _pushes(_: Play, due: Due) -> bool:
    return due.odds == 0


def _is_in_play(play: Play, due: Due) -> bool:
    """A first hand, which is not settled as soon as it is dealt."""
    hand = play.boxes[due.box].hands[0]
    return due.hand == 1 and not (hand.is_blackjack or hand.surrendered or play.dealer.is_blackjack)


def _can_be_pinched(play: Play, due: Due) -> bool:
    return _is_in_play(play, due) and len(fewest(play.boxes[due.box].opening_stakes[due.bettor])) > 1


def _has_room_behind(play: Play, due: Due) -> bool:
    bettors = len(play.boxes[due.box].opening_stakes)
    return _is_in_play(play, due) and bettors < min(3, play.rules.bettors_per_box)


def _must_be_matched(play: Play, due: Due) -> bool:
    """The box's owner splits, or doubles where that takes an equal stake."""
    first = next((s for s in play.steps if s.verb in ("double", "split") and s.box == due.box), None)
    is_free = first is None or (first.verb == "double" and play.rules.double_for_less)
    return (due.bettor, due.hand) == (1, 1) and not is_free


SLIPS = {
    "overpaid": SlipKind("A winner is paid too much", "mispay", "overpaid", _wins),
    "underpaid": SlipKind("A winner is paid too little", "mispay", "underpaid", _wins),
    "loser_paid": SlipKind("A loser is paid", "mispay", "loser_paid", _loses_at_the_end),
    "push_paid": SlipKind("A push is paid", "mispay", "push_paid", _pushes),
    "loser_left": SlipKind("A loser is left uncollected", "mispay", "loser_left", _loses),
    "winner_taken": SlipKind("A winner is taken", "mispay", "winner_taken", _wins),
    "push_taken": SlipKind("A push is taken", "mispay", "push_taken", _pushes),
    "bet_capped": SlipKind("A player adds to a bet", "bet_changed", "added", _is_in_play),
    "bet_pinched": SlipKind("A player takes from a bet", "bet_changed", "taken", _can_be_pinched),
    "bet_touched": SlipKind("A player tampers with a bet", "bet_touched", None, _is_in_play),
    "bet_placed_late": SlipKind(
        "A player slips in a late bet",
        "bet_placed_late",
        None,
        _has_room_behind,
        lambda rules: rules.bettors_per_box > 1,
    ),
    "stake_short": SlipKind("A double or split is short", "stake_short", None, _must_be_matched),
    "stake_missing": SlipKind("A double or split has no stake", "stake_short", None, _must_be_matched),
    "stake_miskeyed": SlipKind("A stake is keyed wrongly", "stake_differs", None, _is_in_play),
}
CHIP_CODES = frozenset(kind.code for kind in SLIPS.values())
_NEED_NO_COUNT = ("bet_touched", "bet_placed_late", "loser_paid", "loser_left", "winner_taken")
# These are what surveillance sees most, so they come round twice as often.
COMMONEST = ("overpaid", "underpaid", "bet_capped")


def possible_slips(rules: HouseRules, *, counts: bool = True) -> dict[str, SlipKind]:
    """For a table that `counts` chips, or has only its overhead camera."""
    kinds = [kind for kind in SLIPS if kind != "bet_touched"] if counts else _NEED_NO_COUNT
    return {kind: SLIPS[kind] for kind in kinds if SLIPS[kind].is_possible(rules)}


def plant_slip(kind: str, play: Play, rng: Random) -> Slip | None:
    """None if this round gives no opening."""
    fitting = [due for due in sorted(play.due(), key=str) if SLIPS[kind].fits(play, due)]
    if not fitting:
        return None
    due = rng.choice(fitting)
    below = {"underpaid": due.net, "stake_short": play.boxes[due.box].opening_stakes[due.bettor]}.get(kind)
    amounts = [amount for amount in _OUT_BY if below is None or amount <= below - 2]
    return Slip(kind, due, rng.choice(amounts)) if amounts else None
