"""Holds each counted change on one patch against the changes that are due there.

It starts from the piles that stood at the first card. A change that is the sum of some dues is right, and the
piles after it are the new starting point. Any other is odd. Most odd sights pass: a payoff comes in two
stacks, or a bet is stacked again. One that stands is a fault, and whose hand made it says which.
"""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from itertools import chain, combinations
from typing import NamedTuple, TypeAlias, TypeVar

from table_controller.fusion.stakes.dues import Due, Dues, Fault, reason_for
from table_controller.fusion.stakes.patch import Patch, Sight
from table_controller.fusion.stakes.piles import (
    SAME_PLACE_MM,
    TOUCHING_MM,
    Piles,
    difference,
    total,
    touching,
)
from table_controller.game.events import ChipReason
from table_controller.vision.sightings import Reach

ALARMING = 0.9
"""A reading that disagrees with what is due must be this confident."""
MOST_DUES = 10
_WIDE_MM = 130.0  # A payoff that finds no room beside its bet lies within this of the circle's centre.
_RECORD_LAG_S = 1.5
_FAR_BEHIND_S = 15.0
_ONE_HAND_S = 2.0  # Too short a time for the dealer and then a player to reach in.
_OVERHEAD_LAG_S = 0.7
_STAKE_WAIT_S = 3.0
_BETWEEN_STACKS_S = 3.0
_AFTER_SWEEP_S = 0.4
_CROWDED_STACKS = 3  # Among so many stakes, one's payoff can stand wholly out of sight.

Owed: TypeAlias = tuple[Due, ...]
_Thing = TypeVar("_Thing")


class Terms(NamedTuple):
    """What the ledger needs to know beside the sights and the dues."""

    now_s: float
    swept_s: float  # infinite until the felt is seen bare
    patience_s: float
    is_spot: Callable[[complex], bool] | None  # whether stakes go there; None on the insurance line
    chips: tuple[Decimal, ...]


@dataclass(slots=True)
class Verdict:
    fault: Fault | None = None
    is_blind: bool = False  # the counts cannot say
    is_staked: bool = False  # every double and split has its stake
    lacking: Decimal | None = None  # otherwise, by how much a stack that is surely for them falls short
    is_settled: bool = False
    is_left: bool = False  # the cards were swept with something still due
    pauses_s: list[float] = field(default_factory=list)  # within payoffs that came right


class _Change(NamedTuple):
    """From the last sight that was right to a later one."""

    sight: Sight
    since_s: float
    gone: Piles
    come: Piles
    amounts: tuple[Decimal, ...]  # what it may come to, the likeliest first
    is_sure: bool
    by: Reach
    is_quick: bool

    @property
    def amount(self) -> Decimal:
        return self.amounts[0]

    @property
    def is_in_place(self) -> bool:
        """A stack has grown or shrunk where it stood, as no payoff does."""
        return bool(self.come) and all(
            any(abs(new.at - old.at) < SAME_PLACE_MM for old in self.gone) for new in self.come
        )


def judge(patch: Patch, opening: Sight, dues: Dues, terms: Terms) -> Verdict:
    if not dues.is_known or len(dues.dues) > MOST_DUES:
        return Verdict(is_blind=True)
    return _Ledger(patch, opening, dues, terms).run()


class _Ledger:
    def __init__(self, patch: Patch, opening: Sight, dues: Dues, terms: Terms) -> None:
        self._patch, self._dues, self._terms = patch, dues, terms
        self._sights = [sight for sight in patch.sights if sight.hidden_s > opening.hidden_s]
        self._staked = [pile.at for pile in self._near(opening.piles)]
        self._opening = self._right = opening.piles
        self._owed: set[Owed] = {tuple(sorted(dues.dues))}  # each way of reading what has been settled so far
        self._odd: list[_Change] = []  # since the last right sight
        self._verdict = Verdict()

    def run(self) -> Verdict:
        verdict, terms = self._verdict, self._terms
        for index, sight in enumerate(self._sights):
            if self._is_over_by(sight.hidden_s, index, self._change(sight)):
                return verdict
            self._take(self._change(sight))
        until_s = terms.now_s if self._patch.hidden_s is None else self._patch.hidden_s
        if not self._is_over_by(until_s, len(self._sights), None) and self._odd:
            verdict.is_blind = not self._odd[-1].is_sure
        return verdict

    # Reading a change

    def _near(self, piles: Piles) -> Piles:
        is_spot = self._terms.is_spot
        return tuple(pile for pile in piles if is_spot is None or abs(pile.at) < _WIDE_MM)

    def _on_the_box(self, piles: Piles) -> Piles:
        """Where a stake goes or stood, or touching one that is. A player's spare chips are not."""
        is_spot, near = self._terms.is_spot, self._near(piles)
        inner = (
            pile
            for pile in near
            if is_spot is None
            or is_spot(pile.at)
            or any(abs(pile.at - at) < TOUCHING_MM for at in self._staked)
        )
        return touching(near, inner)

    def _change(self, sight: Sight) -> _Change:
        first = self._odd[0].sight if self._odd else sight
        gone, come = difference(self._near(self._right), self._near(sight.piles))
        own_before, own = (self._on_the_box(each) for each in (self._right, sight.piles))
        gone_here, come_here = (tuple(p for p in each if p in own + own_before) for each in (gone, come))
        amount, wide = total(come_here) - total(gone_here), total(come) - total(gone)
        # What is wholly hidden may really have gone, and change may have been taken from what is partly so.
        unseen = total(pile for pile in own if pile.shows == 0 and pile not in come)
        amounts = [amount, wide, amount - unseen]
        if any(pile.shows is not None for pile in own if pile not in come):
            amounts += self._with_change_taken(amount, come_here)
        is_sure = all(p.amount and p.confidence >= ALARMING for p in gone_here + come_here)
        is_sure &= wide == amount or sight.hidden_s < self._dues.decided_s
        spells = (each.still_s - each.hidden_s for each in (*(odd.sight for odd in self._odd), sight))
        by, is_quick = self._reach(first.hidden_s, sight), max(spells) < _ONE_HAND_S
        return _Change(sight, first.hidden_s, gone_here, come_here, tuple(amounts), is_sure, by, is_quick)

    def _with_change_taken(self, paid: Decimal, payoff: Piles) -> list[Decimal]:
        """A dealer who pays with larger chips than are due takes the difference from the bet."""
        count = sum(pile.count for pile in payoff)
        smallest = max((c for c in self._terms.chips if not paid % c and c * count <= paid), default=0)
        sums = {sum((due.change for due in some), Decimal(0)) for some in _subsets(self._dues.results)}
        return [due for due in sums if 0 < paid - due < smallest and due > 0]

    def _reach(self, since_s: float, sight: Sight) -> Reach:
        later = (each.hidden_s for each in self._sights if each.hidden_s > sight.hidden_s)
        until_s = min(sight.at_s + _OVERHEAD_LAG_S, next(later, math.inf) + _OVERHEAD_LAG_S)
        handled = self._patch.handled(since_s + _OVERHEAD_LAG_S, until_s)
        sides = {each.by for each in handled if each.what != "passed"} or {each.by for each in handled}
        sides.discard("unknown")
        return sides.pop() if len(sides) == 1 else "unknown"

    # Right changes

    def _take(self, change: _Change) -> None:
        owed = self._explained(change) if all(p.amount for p in change.gone + change.come) else set()
        is_in_play = change.sight.hidden_s < self._dues.decided_s - _RECORD_LAG_S
        # A dealer who stacks a bet again does not change it, whatever the new stack is read as.
        is_restacked = is_in_play and change.by == "dealer" and change.is_in_place
        is_players_own = change.by == "player" and not is_in_play and self._has_begun_settling
        if not (owed or is_restacked or is_players_own):
            self._odd.append(change)
            return
        if owed and change.amount and not is_in_play and change.by != "player":
            ends_s = [each.sight.hidden_s for each in (*self._odd[1:], change)]
            pauses_s = (end_s - odd.sight.still_s for odd, end_s in zip(self._odd, ends_s, strict=False))
            self._verdict.pauses_s.append(max(pauses_s, default=0))
        self._owed, self._right, self._odd = owed or self._owed, change.sight.piles, []

    def _explained(self, change: _Change) -> set[Owed]:
        for amount in change.amounts:
            if found := {left for owed in self._owed for left in self._after(owed, amount, change)}:
                return found
        return set()

    def _after(self, owed: Owed, amount: Decimal, change: _Change) -> Iterator[Owed]:
        """What is still owed, for each way in which the chips could rightly have changed by so much."""
        settled = _without(self._dues.dues, owed)
        pushes = [due for due in owed if not due.change and self._is_in_time(due, change)]
        freed = (*settled, *(pushes if change.by != "dealer" else ()))
        free = sum((due.stake + due.change for due in freed if not due.is_raise), Decimal(0))
        taken_back = {total(some) for some in _subsets(change.gone[:MOST_DUES]) if total(some) <= free}
        if -free <= amount < 0:
            yield owed
        for some in _subsets([due for due in owed if due.change and self._is_in_time(due, change)]):
            # A stake that is put down in play is not also a settlement that has yet to be due.
            is_early = any(
                not due.is_raise and change.sight.at_s < due.from_s - _RECORD_LAG_S for due in some
            )
            if is_early and any(due.is_raise for due in some):
                continue
            if sum((due.change for due in some), Decimal(0)) - amount in taken_back:
                yield _without(owed, some)

    def _is_in_time(self, due: Due, change: _Change) -> bool:
        sight = change.sight
        if due.is_raise:
            return sight.hidden_s < self._dues.decided_s + _RECORD_LAG_S
        if due.bet == "insurance" and due.change < 0:
            return True  # It may be taken at the peek.
        if due.is_surrender and due.from_s - _FAR_BEHIND_S < sight.at_s:
            return True  # A surrender enters the record only some time after the bet has been halved.
        if change.by == "player" and due.bet == "main" and due.change and not self._has_begun_settling:
            return not change.is_quick and sight.at_s >= due.from_s
        # The record may be some way behind the dealer.
        is_like_settling = change.by == "dealer" or (change.by == "unknown" and not change.is_in_place)
        is_early = sight.at_s < due.from_s - _RECORD_LAG_S
        is_far_ahead = change.by != "dealer" and sight.at_s < due.from_s - _FAR_BEHIND_S
        return due.from_s < math.inf and not (is_early and (is_far_ahead or not is_like_settling))

    @property
    def _has_begun_settling(self) -> bool:
        results = [due for due in self._dues.results if due.bet in ("main", "insurance")]
        return any(not due.change for due in results) or any(_without(results, owed) for owed in self._owed)

    # Faults

    def _is_over_by(self, until_s: float, index: int, following: _Change | None) -> bool:
        """Judge the chips as they stood until then. `index` is the next sight's. True ends the ledger."""
        verdict, dues = self._verdict, self._dues
        verdict.is_staked = any(not any(due.is_raise for due in owed) for owed in self._owed)
        verdict.is_settled = any(not any(due.change for due in owed) for owed in self._owed)
        verdict.is_settled &= dues.decided_s < math.inf
        odd = self._odd[-1] if self._odd else None
        to_raise = min(sum((due.change for due in owed if due.is_raise), Decimal(0)) for owed in self._owed)
        verdict.lacking = to_raise - odd.amount if odd and odd.is_sure and not odd.gone else None
        if odd and self._is_dealers(odd):
            return self._judge_payoff(odd, until_s, index, following)
        is_play_over = until_s >= dues.decided_s - _RECORD_LAG_S
        is_mended = following is not None and bool(self._explained(following)) and following.by != "dealer"
        if not verdict.is_staked and not is_mended and (is_play_over or following is None):
            return self._judge_raise(odd, until_s)
        if odd and is_play_over and not (is_mended and following and not following.amount):
            return self._judge_bet(odd)
        if until_s > self._terms.swept_s + _AFTER_SWEEP_S:
            self._judge_what_is_left(index)
            return True
        return False

    @property
    def _is_crowded(self) -> bool:
        return len(self._on_the_box(self._right)) >= _CROWDED_STACKS

    def _is_dealers(self, odd: _Change) -> bool:
        """Whether it is to be taken for a payoff, rather than for a player's doing."""
        first = self._odd[0]
        if first.by == "player":
            return False
        if first.sight.hidden_s >= self._dues.decided_s - _RECORD_LAG_S:
            return odd.by == "dealer" or not (odd.is_in_place and odd.amount > 0)
        ready = [due for due in self._ready(odd) if due.change]
        is_won = any(due.change > 0 for due in ready) and odd.amount > 0 and not odd.is_in_place
        return odd.by == "dealer" or (is_won and self._verdict.is_staked)

    def _ready(self, odd: _Change) -> list[Due]:
        """The results that were known when it happened, and not yet settled."""
        known_s = max(odd.sight.at_s + _RECORD_LAG_S, 0 if odd.sight.piles else self._dues.decided_s)
        ways = ([due for due in owed if not due.is_raise and due.from_s <= known_s] for owed in self._owed)
        return min(ways, key=lambda way: (abs(sum(due.change for due in way) - odd.amount), way))

    def _judge_payoff(self, odd: _Change, until_s: float, index: int, following: _Change | None) -> bool:
        verdict, terms, ready = self._verdict, self._terms, self._ready(odd)
        last_by = following and self._reach(following.sight.hidden_s, following.sight)
        is_cleared = following is not None and total(following.sight.piles) < total(odd.sight.piles)
        # A dealer who sizes into several stacks goes back to the float for each.
        stakes = _subsets(self._on_the_box(self._right)[:MOST_DUES])
        is_part = len(self._right) > 1 and 0 < odd.amount < sum(due.change for due in ready)
        is_part = is_part and odd.amount in map(total, stakes)
        patience_s = max(terms.patience_s, _BETWEEN_STACKS_S * is_part)
        if until_s - odd.sight.still_s < patience_s and not (is_cleared and last_by == "player"):
            return False
        if any(due.from_s == math.inf for due in ready) or (following and not odd.is_sure and not is_cleared):
            return False
        if (is_part and self._is_crowded) or not odd.is_sure or not self._is_surely_the_dealers(odd, ready):
            verdict.is_blind = not verdict.is_settled
            return following is not None
        due = sum((each.change for each in ready), Decimal(0))
        is_put_right = any(self._puts_right(later, odd, due) for later in self._sights[index:][:4])
        if is_put_right and index < len(self._sights):
            verdict.pauses_s.append(until_s - odd.sight.still_s)
        reason = reason_for(ready, odd.amount)
        verdict.fault = Fault("mispay", reason, due, odd.amount, odd.since_s, odd.sight.at_s, is_put_right)
        return True

    def _is_surely_the_dealers(self, odd: _Change, ready: list[Due]) -> bool:
        """A player may have taken winnings or put a new bet down before the cameras could look."""
        is_only_added = not odd.gone
        if odd.since_s > self._terms.swept_s or not (ready or self._dues.results):
            return False
        handled = self._patch.handled(odd.since_s + _OVERHEAD_LAG_S, odd.sight.at_s + _OVERHEAD_LAG_S)
        if odd.amount < 0 and any(each.what == "added" for each in handled):
            return False
        if not any(due.change for due in ready):
            # Nothing was owed, so only the dealer's own hand makes it a mispay.
            is_like_payoff = is_only_added and odd.amount in [due.stake for due in ready]
            is_beside_bet = bool(self._right) and (is_only_added or bool(ready))
            return is_beside_bet and (odd.by == "dealer" or (odd.by == "unknown" and is_like_payoff))
        if all(due.change <= 0 and due.change == -due.stake for due in ready) and odd.come and odd.gone:
            return False  # The loser is gone, and this is the next bet.
        # Once something has been paid, rightly or not, it is the player who takes chips away.
        is_paid = any(each.come for each in self._odd[:-1]) or self._has_begun_settling
        is_by_one_hand = odd.is_quick and not (is_paid or self._may_hide_payoff(odd, ready))
        return odd.by == "dealer" or (odd.by == "unknown" and (is_only_added or is_by_one_hand))

    def _may_hide_payoff(self, odd: _Change, ready: list[Due]) -> bool:
        """The overhead camera does not watch the insurance line, where a payoff may lie behind its stake."""
        won_s = min((due.from_s for due in ready if due.change > 0), default=math.inf) - _RECORD_LAG_S
        is_visited = any(won_s < end_s and start_s < odd.since_s for start_s, end_s in self._patch.spells)
        return self._terms.is_spot is None and is_visited

    def _puts_right(self, later: Sight, odd: _Change, due: Decimal) -> bool:
        gone, come = difference(self._near(self._right), self._near(later.piles))
        by = self._reach(later.hidden_s, later)
        is_bare = not self._near(later.piles) and bool(self._near(odd.sight.piles))
        is_dealers = by == "dealer" or (by == "unknown" and not is_bare)
        return is_dealers and total(come) - total(gone) == due

    def _judge_raise(self, odd: _Change | None, until_s: float) -> bool:
        raises = min(([due for due in owed if due.is_raise] for owed in self._owed), key=len)
        since_s, due = max(each.from_s for each in raises), sum((each.change for each in raises), Decimal(0))
        if until_s < max(since_s, odd.sight.still_s if odd else 0) + _STAKE_WAIT_S:
            self._verdict.is_blind = until_s >= self._dues.decided_s
            return self._verdict.is_blind
        if odd and odd.is_sure and not 0 < odd.amount < due:
            return self._judge_bet(odd, due) if until_s >= self._dues.decided_s - _RECORD_LAG_S else False
        # A stack that only the overhead camera has seen stands behind another.
        added = sum(each.what == "added" for each in self._patch.handled(since_s - _FAR_BEHIND_S, until_s))
        if (odd and not odd.is_sure) or (added and (odd is None or len(raises) > 1)):
            self._verdict.is_blind = True
            return True
        whole = sum((each.stake for each in self._dues.results if each.bet == "main"), Decimal(0))
        before_s, after_s = (odd.since_s, odd.sight.at_s) if odd else (since_s - _STAKE_WAIT_S, until_s)
        seen = whole - due + (odd.amount if odd else 0)
        self._verdict.fault = Fault("stake_short", None, whole, seen, before_s, after_s)
        return True

    def _judge_bet(self, odd: _Change, raised: Decimal = Decimal(0)) -> bool:
        """A change that no dealer made. `raised` is the part of it that a double or a split accounts for."""
        dues, verdict = self._dues, self._verdict
        if self._terms.now_s < max(dues.decided_s, odd.sight.at_s + _OVERHEAD_LAG_S):
            return False
        is_after_play = self._odd[0].sight.hidden_s >= dues.decided_s - _RECORD_LAG_S
        lost = -sum((due.change for due in dues.results), Decimal(0))
        # Once the cards are known, only a cheat adds to a winner or takes from a loser.
        is_innocent = self._has_begun_settling or not odd.is_quick or (lost > 0) == (odd.amount > 0)
        # A stack at the edge of a camera's reach can drop out of sight, and come back as it was.
        is_back = not odd.gone and not difference(self._opening, odd.come)[1]
        if not odd.is_sure or is_back or odd.amount == raised or (is_after_play and is_innocent):
            verdict.is_blind = not verdict.is_settled
            return True
        times = odd.since_s, odd.sight.at_s
        if is_after_play and odd.amount == -lost and odd.since_s > dues.decided_s + _STAKE_WAIT_S:
            verdict.fault = Fault("mispay", "loser_left", -lost, Decimal(0), *times)
            return True
        staked = total(self._on_the_box(self._right))
        is_apart = not odd.gone and all(
            abs(p.at - at) >= TOUCHING_MM for p in odd.come for at in self._staked
        )
        if is_apart and not raised:
            verdict.fault = Fault("bet_placed_late", None, staked, staked + odd.amount, *times)
        else:
            reason: ChipReason = "added" if odd.amount > raised else "taken"
            verdict.fault = Fault("bet_changed", reason, staked + raised, staked + odd.amount, *times)
        return True

    def _judge_what_is_left(self, index: int) -> None:
        verdict, patch, swept_s = self._verdict, self._patch, self._terms.swept_s
        if verdict.is_settled or self._dues.decided_s > swept_s:
            return
        owed = [due for due in min(self._owed, key=len) if not due.is_raise]
        due, since_s = sum((each.change for each in owed), Decimal(0)), min(each.from_s for each in owed)
        settling = [sight for sight in self._sights[:index] if sight.at_s > since_s - _RECORD_LAG_S]
        # A loser may have made way for the same bet again, and a winner may have taken only the winnings.
        handled = [each.what for each in patch.handled(since_s, swept_s + _AFTER_SWEEP_S)]
        is_watched = patch.longest_spell_s(since_s, swept_s + _AFTER_SWEEP_S) < _ONE_HAND_S
        is_untouched = is_watched or (due < 0 and not set(handled) - {"passed"})
        is_moved = any(not self._is_accounted(sight) for sight in settling) or "cleared" in handled
        if not due or is_moved or not is_untouched or any(pile.shows == 0 for pile in self._right):
            return
        if due > 0 and self._is_crowded:
            return
        verdict.is_left = True
        unchanged = _Change(
            Sight(0, 0, 0, self._right), since_s, (), (), (Decimal(0),), True, "unknown", True
        )
        is_put_right = any(self._puts_right(later, unchanged, due) for later in self._sights[index:][:4])
        reason = reason_for(owed, Decimal(0))
        verdict.fault = Fault("mispay", reason, due, Decimal(0), since_s, swept_s, is_put_right)

    def _is_accounted(self, sight: Sight) -> bool:
        """False for a sight in which the same chips had only moved, as when they were replaced."""
        before = [each for each in self._patch.sights if each.hidden_s < sight.hidden_s][-1]
        own = [self._on_the_box(each.piles) for each in (before, sight)]
        is_unmoved = all(any(old.is_same(new, SAME_PLACE_MM / 2) for old in own[0]) for new in own[1])
        return total(own[0]) != total(own[1]) or is_unmoved


def _subsets(things: Sequence[_Thing]) -> Iterator[tuple[_Thing, ...]]:
    return chain.from_iterable(combinations(things, size) for size in range(len(things) + 1))


def _without(dues: Sequence[Due], some: Sequence[Due]) -> Owed:
    left = list(dues)
    for due in some:
        if due in left:
            left.remove(due)
    return tuple(left)
