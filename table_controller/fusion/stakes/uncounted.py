"""What the overhead camera tells with no count: whose hand was at a circle, and if chips came or went."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from table_controller.fusion.stakes.dues import Dues, Fault
from table_controller.fusion.stakes.manners import Habit
from table_controller.fusion.stakes.patch import Handling
from table_controller.game.events import ChipReason

_NOTICED_S = 1.5  # A hand that left before the first card is reported up to so long after it.
_RECORD_LAG_S = 1.5
_ONE_REACH_S = 1.2
_STANDS_S = 1.2
_AFTER_SWEEP_S = 2.0


class Moments(NamedTuple):
    first_card_s: float
    swept_s: float
    now_s: float


class Settling(NamedTuple):
    """`habit` is what a dealer usually does with such a box, and `is_kept` whether that was seen."""

    fault: Fault | None = None
    habit: Habit | None = None
    is_kept: bool = False


def meddling(handlings: Sequence[Handling], dues: Dues, moments: Moments) -> Fault | None:
    """A bet put down late or handled, on a box that was dealt to."""
    late_s = moments.first_card_s + _NOTICED_S
    in_play = [each for each in handlings if late_s < each.at_s < dues.decided_s]
    if moments.now_s < dues.decided_s:
        return None
    if not _had_chips(handlings, late_s):
        put = next((each for each in in_play if each.what == "put"), None)
        is_late = put is not None and put.by == "player"
        return (
            Fault("bet_placed_late", None, None, None, moments.first_card_s, put.at_s)
            if put and is_late
            else None
        )
    # A player who doubles, splits or insures may take the chips from beside the bet, and nudge it.
    # A surrender is recorded only after the bet has been halved, and what is left taken back.
    is_halved = any(due.is_surrender for due in dues.results)
    if dues.raises or is_halved or any(each.what == "added" and each.by != "dealer" for each in in_play):
        return None
    # A side bet is settled in play, and the dealer's hand at an end box can pass for a player's.
    side_s = min((due.from_s for due in dues.results if due.bet != "main"), default=math.inf) - _RECORD_LAG_S
    settles_side_bet = next((each for each in in_play if each.at_s > side_s and each.what != "passed"), None)
    for each in in_play:
        if each.what in ("shifted", "cleared") and each.by == "player" and each is not settles_side_bet:
            return Fault("bet_touched", None, _staked(dues), None, each.at_s - 3 * _ONE_REACH_S, each.at_s)
    return None


def settling(handlings: Sequence[Handling], dues: Dues, moments: Moments) -> Settling:
    """For a box whose bets all won, all lost or all pushed."""
    results, since_s = dues.results, dues.decided_s - _RECORD_LAG_S
    signs = {-1 if due.change == -due.stake else 1 if due.change > 0 else due.change for due in results}
    if len(signs) != 1 or since_s == math.inf or not _had_chips(handlings, since_s):
        return Settling()
    after = [each for each in handlings if each.at_s > since_s and each.what != "passed"]
    in_time = [each for each in after if each.at_s < moments.swept_s + _AFTER_SWEEP_S]
    if signs == {-1}:
        return _loser(after, in_time, dues, moments)
    if signs not in ({0}, {1}) or not in_time:
        return Settling(None, "pays_winners" if signs == {1} else None)
    first, is_won = in_time[0], signs == {1}
    # A payoff that was missed shows at least as an earlier visit of the dealer's hand.
    visits = (each for each in handlings if since_s < each.at_s < first.at_s - _ONE_REACH_S)
    if first.what == "cleared" and first.by == "dealer" and not (is_won and any(visits)):
        is_back = any(each.what == "put" and each.by == "dealer" for each in after)
        fault = _mispay("winner_taken" if is_won else "push_taken", dues, -1, first, is_back)
        return Settling(
            fault if _has_stood(after, first, moments) else None, "pays_winners" if is_won else None
        )
    return Settling(
        None, "pays_winners" if is_won else None, first.what != "cleared" and first.by != "player"
    )


def _loser(after: list[Handling], in_time: list[Handling], dues: Dues, moments: Moments) -> Settling:
    is_taken = any(each.what == "cleared" and each.by == "dealer" for each in after[:3])
    if not in_time:
        if moments.now_s < moments.swept_s + _AFTER_SWEEP_S:
            return Settling()
        swept = Handling(moments.swept_s, "passed", "unknown")
        fault = _mispay("loser_left", dues, 0, swept, is_taken)._replace(before_s=dues.decided_s)
        return Settling(fault, "takes_losers")
    first = in_time[0]
    # A side bet that nobody keyed may be paid before its losing main bet is taken.
    is_mended = any(
        each.what == "shifted" and each.by == "dealer" for each in after[1:] if each.at_s > first.at_s
    )
    if first.what == "added" and first.by == "dealer" and not is_mended and _has_stood(after, first, moments):
        return Settling(_mispay("loser_paid", dues, 1, first, is_taken), "takes_losers")
    return Settling(None, "takes_losers", first.by != "player")


def _has_stood(after: list[Handling], first: Handling, moments: Moments) -> bool:
    """The dealer did not go straight on with the same box."""
    until_s = first.at_s + _STANDS_S
    return moments.now_s >= until_s and not any(
        first.at_s < each.at_s < until_s and each.by != "player" for each in after
    )


def _mispay(reason: ChipReason, dues: Dues, stakes_paid: int, seen: Handling, is_put_right: bool) -> Fault:
    """No chip is counted, so a loser that is paid is taken to be paid its stake."""
    staked = _staked(dues)
    due = sum((each.change for each in dues.results), Decimal(0)) if dues.is_known else None
    before_s = max(dues.decided_s, seen.at_s - 3 * _ONE_REACH_S)
    return Fault("mispay", reason, due, staked and staked * stakes_paid, before_s, seen.at_s, is_put_right)


def _staked(dues: Dues) -> Decimal | None:
    return sum((each.stake for each in dues.results), Decimal(0)) if dues.is_known else None


def _had_chips(handlings: Sequence[Handling], moment_s: float) -> bool:
    said = [each.what for each in handlings if each.at_s <= moment_s and each.what != "passed"]
    return bool(said) and said[-1] != "cleared"
