"""What an account has left unexplained, and what that costs by now. So passing time is evidence."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from table_controller.fusion.account import Account
from table_controller.fusion.evidence import Draw, Rest
from table_controller.fusion.model import play, timing
from table_controller.fusion.model.habits import Habits

_STACKS_TOGETHER_S = 1.5
_BURIED_CARD, _BURIED_ROUND, _BURIED_S = 4.0, 40.0, 1.2
_REREAD_S = 1.2
_IN_HAND_S = 2.0


def unexplained_cost(account: Account, draws: Sequence[Draw], habits: Habits, now_s: float) -> float:
    cost, due_s = 0.0, now_s - account.lag.latest_s
    for index in range(account.draws, len(draws)):
        if draws[index].at_s >= due_s:
            break
        cost += timing.in_hand_cost(due_s - draws[index].at_s, habits.missed_cards.cost)
    for _, drawn_s in account.unseen:
        cost += timing.unseen_cost(due_s - drawn_s, habits.missed_cards.cost)
    for loose in account.loose:
        cost += timing.lingering_cost(now_s - loose.since_s, habits.pause_s, loose.most)
        if loose.draw and account.is_complete and not is_being_swept(account):
            cost += play.MISTAKE  # Wherever that card is going, it is one too many.
    if account.absent:
        cost += absence_cost(account, now_s)
    if account.buried:
        each = (timing.lingering_cost(now_s - at_s, _BURIED_S, _BURIED_CARD) for _, at_s in account.buried)
        cost += min(sum(each), _BURIED_ROUND)
    if account.stacks or account.raises:
        cost += stacks_cost(account, habits)
    return cost


def lasting_cost(account: Account, habits: Habits, now_s: float) -> float:
    """The part of that which no further card is likely to explain."""
    if not (account.unseen or account.stacks or account.loose):
        return 0
    long_ago_s, cost = now_s - timing.STACK_AHEAD_S, 0.0
    if account.stacks:
        spare, _, cost = matched_stacks(account)
        cost += sum(each for _, at_s, each in spare if at_s < long_ago_s)
    cost += sum(loose.most for loose in account.loose if loose.since_s < long_ago_s)
    return cost + sum(
        timing.unseen_cost(math.inf, habits.missed_cards.cost) for _, s in account.unseen if s < long_ago_s
    )


def absent_piles(account: Account) -> dict[tuple[int, int], list[int]]:
    """The absent cards, by box and position."""
    piles: dict[tuple[int, int], list[int]] = {}
    for index in account.absent:
        piles.setdefault((account.cards[index].box, account.position_of(index)), []).append(index)
    return piles


def gone_s(account: Account, indices: Sequence[int]) -> float:
    return max(account.cards[index].gone_s or -math.inf for index in indices)


def absence_cost(account: Account, now_s: float) -> float:
    """Each hand has been lifted and will be laid back, or else the dealer has begun to sweep."""
    piles = absent_piles(account)
    cost = sum(timing.lifted_cost(now_s - gone_s(account, indices)) for indices in piles.values())
    bare = [at for at in piles if not any(card.track for card in account.pile(*at))]
    if account.is_complete or len(bare) + (len(account.piles[0][0]) > 1) < 2:
        return cost
    quiet_s = now_s - account.last_gone_s
    if any(card.track for card in account.cards):
        return min(cost, timing.sweeping_cost(quiet_s))
    return timing.sweeping_cost(quiet_s + timing.SWEEP_PAUSE_S + timing.LIFTED_S)


class Stacks(NamedTuple):
    spare: list[tuple[int, float, float]]  # those that no double or split accounts for
    lacking: int  # unkeyed doubles and splits that have none
    timing_cost: float  # of those that are accounted for


def matched_stacks(account: Account) -> Stacks:
    spare, lacking, cost = list(account.stacks), 0, 0.0
    for box, at_s, is_keyed in account.raises:
        fits = [(timing.stack_cost(stack[1] - at_s), stack[1]) for stack in spare if stack[0] == box]
        own_cost, own_s = min(fits, default=(math.inf, 0))
        if own_cost == math.inf:
            lacking += not is_keyed
            continue
        cost += own_cost
        # Back bettors put theirs down at the same time.
        spare = [stack for stack in spare if stack[0] != box or abs(stack[1] - own_s) > _STACKS_TOGETHER_S]
    return Stacks(spare, lacking, cost)


def stacks_cost(account: Account, habits: Habits) -> float:
    if account.stacks_cost is None:
        spare, lacking, cost = matched_stacks(account)
        account.stacks_cost = cost + sum(each for _, _, each in spare) + lacking * habits.missed_stacks.cost
    return account.stacks_cost


def is_being_swept(account: Account) -> bool:
    """A card has gone since the last one landed."""
    return account.last_gone_s > _landed_s(account)


def _landed_s(account: Account) -> float:
    return max((card.landing.heard_s for card in account.cards[-2:] if card.landing), default=math.inf)


def awaits_a_card(account: Account, draws: Sequence[Draw], now_s: float) -> bool:
    """One that was drawn by the time that the round's last was seen is no card of the next round."""
    if account.draws >= len(draws):
        return False
    drawn_s, lag = draws[account.draws].at_s, account.lag
    is_ours = drawn_s + lag.mean_s < _landed_s(account) + _IN_HAND_S
    return is_ours and now_s < drawn_s + lag.latest_s + 2 * timing.HIDDEN_S


def open_until_s(account: Account, draws: Sequence[Draw], *, with_loose: bool) -> float:
    """Until when the camera or the shoe may yet bear the account out, or refute it."""
    lag_s = account.lag.latest_s
    times = [drawn_s + lag_s + timing.HIDDEN_S for _, drawn_s in account.unseen]
    if account.absent:
        times.append(gone_s(account, account.absent) + timing.SWEEP_PAUSE_S + timing.LIFTED_S)
    if with_loose:
        times += [loose.since_s + timing.lingering_s(loose.most) for loose in account.loose]
    if account.draws < len(draws) and account.cards and not account.is_complete:
        times.append(draws[account.draws].at_s + lag_s + 2 * timing.HIDDEN_S)
    for card in account.cards[-3:]:
        if isinstance(card.source, Rest):
            times.append(card.source.heard_s + timing.SHOE_LATE_S)
        elif card.landing and card.landing.track.face != card.face and not card.landing.track.is_sure:
            times.append(card.landing.heard_s + _REREAD_S)
    return max(times, default=-math.inf)
