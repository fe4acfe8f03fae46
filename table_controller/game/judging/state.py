"""Where a round stands after some events: the felt, the shoe, and what has been found wrong."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from table_controller.game.cards import Card
from table_controller.game.events import Action, Deal, Gap, Paid
from table_controller.game.felt import Felt
from table_controller.game.judging.findings import Finding, Findings, Key
from table_controller.game.judging.table_state import TableState
from table_controller.game.results import Payout
from table_controller.game.script import Entry, Script
from table_controller.game.sheet import allowed, order_of_play
from table_controller.game.sheet.settlement import settle


@dataclass(slots=True)
class RoundState:
    """`step.take` moves it on by one event, and `fork` gives a twin that can go another way."""

    table: TableState
    felt: Felt
    findings: Findings
    dealer_id: str | None
    relief_dealers: tuple[str, ...] = ()  # who took over once the first card was down
    marks: frozenset[str] = frozenset()
    gaps: tuple[Gap, ...] = ()
    is_in_doubt: bool = False  # something that the dealer has yet to check may be missing
    placed: dict[int, Deal] = field(default_factory=dict)  # by entry: where each card dealt by turn went
    cards_out: dict[int | None, Card] = field(default_factory=dict)  # by card number; a hidden one is unread
    last_opening_card: int = 0  # its entry's number: insurance comes straight after it
    unjudged_sweep: Entry | None = None
    unchecked_payments: tuple[tuple[Entry, Paid], ...] = ()

    @staticmethod
    def opening(table: TableState, answered: Mapping[Key, Action]) -> "RoundState":
        table = table.copy()
        return RoundState(table, Felt(), Findings(table, answered), table.dealer)

    def fork(self) -> "RoundState":
        table = self.table.copy()
        return RoundState(
            table, self.felt.fork(), self.findings.fork(table), self.dealer_id, self.relief_dealers,
            self.marks, self.gaps, self.is_in_doubt, self.placed.copy(), self.cards_out.copy(),
            self.last_opening_card, self.unjudged_sweep, self.unchecked_payments,
        )  # fmt: skip

    def as_it_lies(self, script: Script) -> Script:
        """This state's script, with each card that was dealt by turn fixed to the hand that it reached."""
        placed = self.placed
        return [replace(old, event=placed[old.number]) if old.number in placed else old for old in script]

    def holding_errors(self) -> list[Finding]:
        return [found for found in self.findings.open_errors() if not found.silent and self.is_raised(found)]

    def is_raised(self, found: Finding) -> bool:
        return self.felt.phase != "betting" or not found.waits_for_deal

    def is_over(self) -> bool:
        return order_of_play.is_over(self.felt, self.table.rules)

    def is_decided(self) -> bool:
        """The cards on the felt settle every bet."""
        felt = self.felt
        if not felt.dealing or felt.void or not self.is_over() or order_of_play.first_unread(felt):
            return False
        if any(hand.lacks_card for hand in felt.hands):
            return False
        return not allowed.dealer_is_due_a_card(felt, self.table.rules)

    def payouts(self) -> tuple[Payout, ...] | None:
        """What the cards pay, whatever holds the round; None while they do not say."""
        return settle(self.felt, self.table.rules) if self.is_decided() else None
