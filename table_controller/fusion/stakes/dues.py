"""How the chips on a box ought to change in a round, by the referee's record."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import NamedTuple

from table_controller.game.events import BetKind, ChipCode, ChipReason
from table_controller.game.felt import Felt
from table_controller.game.judging.state import RoundState
from table_controller.game.results import Payout
from table_controller.game.sheet import allowed, order_of_play
from table_controller.game.sheet.rules import HouseRules
from table_controller.game.sheet.settlement import outcome, settle

_UNIT = Decimal(1)


class Due(NamedTuple):
    """Chips that should come or go: a double's or a split's stake, or what a stake wins or loses.

    `from_s` is when the record first called for it, and infinite until the cards decide it.
    """

    from_s: float
    change: Decimal
    stake: Decimal
    bet: BetKind
    is_raise: bool = False

    @property
    def is_surrender(self) -> bool:
        """Only a surrender loses part of a stake."""
        return -self.stake < self.change < 0


@dataclass(frozen=True, slots=True)
class Dues:
    """For one patch. If a stake is not known, every amount counts stakes and only its sign has a meaning."""

    dues: tuple[Due, ...]
    is_known: bool
    decided_s: float  # when its last main bet was decided, or for insurance the round

    @property
    def raises(self) -> list[Due]:
        return [due for due in self.dues if due.is_raise]

    @property
    def results(self) -> list[Due]:
        return [due for due in self.dues if not due.is_raise]


class Fault(NamedTuple):
    """Something wrong with a patch's chips, which were right at `before_s` and wrong at `after_s`."""

    code: ChipCode
    reason: ChipReason | None
    due: Decimal | None
    seen: Decimal | None
    before_s: float
    after_s: float
    is_put_right: bool = False


class Calendar:
    """Remembers when each due first stood in one round's record."""

    def __init__(self) -> None:
        self._since_s: dict[object, float] = {}

    def dues(self, play: RoundState, now_s: float) -> dict[tuple[int, bool], Dues]:
        """By box, and whether it is the box's insurance."""
        felt, rules = play.felt, play.table.rules
        if felt.opening or felt.void or order_of_play.first_unread(felt):
            return {}
        earlier, self._since_s = self._since_s, {}

        def since_s(name: object, is_so: bool = True) -> float:
            return self._since_s.setdefault(name, earlier.get(name, now_s)) if is_so else math.inf

        is_over, payouts, found = play.is_decided(), settle(felt, rules), {}
        for box in felt.boxes:
            rows = [row for row in payouts if row.box == box]
            for is_insurance in (False, True):
                own = [row for row in rows if (row.bet == "insurance") == is_insurance]
                is_known = all(row.net is not None for row in own)
                dues = [] if is_insurance else [
                    Due(since_s((box, index)), amount or _UNIT, amount or _UNIT, "main", True)
                    for index, amount in enumerate(_raises(felt, box))
                ]  # fmt: skip
                for row in own:
                    from_s = since_s(row, is_over or _is_decided_early(row, felt, rules))
                    stake, net = (row.stake, row.net) if is_known else (_UNIT, row.odds)
                    dues.append(Due(from_s, net or Decimal(0), stake or _UNIT, row.bet))
                mains = [due.from_s for due in dues if due.bet == "main"]
                found[box, is_insurance] = Dues(tuple(dues), is_known, max(mains or [since_s("", is_over)]))
        return found


def _raises(felt: Felt, box: int) -> Iterator[Decimal | None]:
    for position, hand in enumerate(felt.hands_of(box)):
        for _, bet, whole, is_doubled in felt.stakes_on(hand):
            if position:
                yield bet
            if is_doubled:
                yield whole and bet and whole - bet


def _is_decided_early(row: Payout, felt: Felt, rules: HouseRules) -> bool:
    hand = felt.hand_at(row.box, row.hand or 1)
    if hand is None or row.bet == "insurance":
        return False
    if row.bet == "main":
        box = felt.boxes[row.box]
        is_settled_alone = row.bettor in box.took_even_money | box.surrendered_by
        # A dealer who has peeked may pay a blackjack at once, and would have turned one of their own.
        is_paid_at_peek = allowed.dealer_peeks(felt.dealer, rules) and allowed.is_blackjack(hand, rules)
        is_known = outcome(hand, felt.dealer, rules, dealer_has_finished=False) is not None
        return is_settled_alone or is_paid_at_peek or is_known
    bet = rules.offered.get(row.bet)
    if bet is None or bet.decided == "dealer_played":
        return False
    return bet.decided == "opening_deal" or hand.passed is not None or len(felt.first_cards[row.box]) > 2


def reason_for(results: list[Due], seen: Decimal) -> ChipReason:
    """What to call it when the chips changed by `seen`, and these results were due."""
    due, staked = sum(each.change for each in results), sum(each.stake for each in results)
    kinds: dict[ChipReason, list[Decimal]] = {
        "loser_paid": [each.stake - each.change for each in results if each.change < 0],
        "loser_left": [-each.change for each in results if each.change < 0],
        "push_paid": [each.stake for each in results if each.change == 0],
        "push_taken": [-each.stake for each in results if each.change == 0],
        "winner_taken": [-each.stake - each.change for each in results if each.change > 0],
    }
    for reason, errors in kinds.items():
        if errors and seen - due in (*errors, sum(errors)):
            return reason
    if staked and seen > 0 and all(each.change <= 0 for each in results):
        return "loser_paid" if due < 0 else "push_paid"
    return "overpaid" if seen > due else "underpaid"
