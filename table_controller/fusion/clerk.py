"""Fusion's one way to the record: it writes conclusions down, and keeps the open questions."""

from collections.abc import Callable
from itertools import count
from typing import Literal

from table_controller.fusion.questions import YES_NO, Choice, Doubt, Kind, Question
from table_controller.fusion.settings import FusionSettings
from table_controller.fusion.witnesses import Witnesses
from table_controller.game.errors import Refused
from table_controller.game.events import DEALER, Confirm, Event, Mark, Target
from table_controller.game.record.referee import Referee
from table_controller.game.results import Change, HandResult, RoundResult, Stake, StepKind

# Past this the oldest question is dropped. Its round stays unpaid, for a supervisor.
MAX_DOUBTS = 100

Stage = Literal["deal", "decision", "card", "dealer", "complete"]
_STAGES: dict[StepKind, Stage] = {
    "betting": "deal",
    "deal": "deal",
    "decision": "decision",
    "card": "card",
    "reveal": "dealer",
    "dealer": "dealer",
    "confirm": "complete",
    "complete": "complete",
}


class Clerk:
    def __init__(self, referee: Referee, record: Callable[[Event], Change], settings: FusionSettings) -> None:
        self.referee = referee
        self._record = record
        self.settings = settings
        self.now_s = 0.0
        self.doubts: list[Doubt] = []
        self.refusal = ""
        self.witnesses = Witnesses(referee, self.write, settings)
        self._serials = count(1)
        # The referee replays a round to answer either, and is asked the same many times between two events.
        self._results: dict[int, RoundResult | None] = {}
        self._errors: dict[Event, set[str]] = {}

    # The record

    def record(self, event: Event) -> Change:
        """Record what somebody sent or answered. Raises Refused."""
        try:
            return self._record(event)
        finally:
            self.look_afresh()

    def look_afresh(self) -> None:
        self._results.clear()
        self._errors.clear()

    def write(self, event: Event) -> bool:
        """Record a conclusion. Nobody sent it, so a refusal becomes a warning on the console."""
        try:
            self.record(event)
        except Refused as refusal:
            self.warn_of(refusal)
            return False
        return True

    def warn_of(self, refusal: Refused) -> None:
        self.refusal = f"Not recorded: {refusal}"

    def key_failed(self, refusal: Refused) -> None:
        """A key that was accepted while it waited for a card has turned out not to fit."""
        self.warn_of(refusal)
        self.witnesses.key_refused()

    def errors(self, event: Event) -> set[str]:
        """The errors that the event would raise."""
        if event not in self._errors:
            try:
                flags = self.referee.preview(event)
                self._errors[event] = {flag.code for flag in flags if flag.severity == "error"}
            except Refused:
                self._errors[event] = {"refused"}
        return self._errors[event]

    def result(self, round_number: int | None = None) -> RoundResult | None:
        """A round, by default the one being dealt, if the referee has it."""
        number = round_number or self.referee.round
        if number not in self._results:
            try:
                self._results[number] = self.referee.result(number)
            except Refused:
                self._results[number] = None
        return self._results[number]

    def hand(self, target: Target) -> HandResult | None:
        result = self.result()
        hands = (*result.hands, result.dealer) if result else ()
        return next((hand for hand in hands if (hand.box, hand.hand) == target), None)

    def main_stakes(self, round_number: int | None = None) -> list[Stake]:
        result = self.result(round_number)
        return [stake for stake in result.stakes if stake.bet == "main"] if result else []

    @property
    def has_amounts(self) -> bool:
        """Whether any stake of this round was keyed with its amount."""
        return any(stake.amount is not None for stake in self.main_stakes())

    @property
    def stage(self) -> Stage:
        """What the next card is for, whatever else the console is prompting for."""
        step = self.referee.next_step()
        if step.kind in _STAGES:
            return _STAGES[step.kind]
        result = self.result()
        if result is None or result.turn is None:
            return "complete" if result and result.dealer.cards else "deal"
        hand = self.hand(result.turn)
        cards = len(hand.cards) if hand else 0
        if result.turn == DEALER:
            return "dealer" if cards else "deal"
        if hand and (hand.doubled or (hand.from_split and cards < 2)):
            return "card"
        return "deal" if cards < 2 else "decision"

    @property
    def is_complete(self) -> bool:
        return self.stage == "complete"

    # Questions

    def ask(
        self,
        kind: Kind,
        text: str,
        settle: Callable[[str], None],
        *,
        likeliest: str | None,
        choices: tuple[Choice, ...] = YES_NO,
        about: Target | None = None,
        card_number: int | None = None,
        delay_s: float = 0.0,
        holds_payouts: bool = True,
        round_number: int | None = None,
    ) -> Doubt | None:
        """Ask the dealer, and keep the round's payouts back until then. A shadow table takes `likeliest`."""
        if self.settings.shadow:
            if likeliest is not None:
                settle(likeliest)
            return None
        round_number = round_number or self.referee.round
        if holds_payouts and not self.holding(round_number):
            self.write(Mark("needs_confirmation", round_number))
        box, hand = about or (None, None)
        # The time keeps an answer that was sent before a restart from fitting a question asked after it.
        question_id = f"{round_number}-{kind}-{next(self._serials)}-{self.now_s:.0f}"
        question = Question(question_id, kind, text, choices, round_number, box, hand, card_number)
        doubt = Doubt(question, settle, self.now_s + delay_s, holds_payouts)
        self.doubts.append(doubt)
        del self.doubts[:-MAX_DOUBTS]
        return doubt

    @property
    def question(self) -> Question | None:
        return next((doubt.question for doubt in self.doubts if doubt.ask_at_s <= self.now_s), None)

    def find(
        self, kind: Kind, *, round_number: int | None = None, card_number: int | None = None
    ) -> Doubt | None:
        wanted = (kind, round_number or self.referee.round)
        for doubt in self.doubts:
            question = doubt.question
            if (question.kind, question.round) == wanted and card_number in (None, question.card_number):
                return doubt
        return None

    def is_open(self, doubt: Doubt | None) -> bool:
        return doubt in self.doubts

    def answer(self, question_id: str, choice: str) -> None:
        doubt = next((doubt for doubt in self.doubts if doubt.question.id == question_id), None)
        if doubt is None:
            raise Refused("That question is no longer open.")
        if choice not in [offered.id for offered in doubt.question.choices]:
            raise Refused("That is not one of the answers offered. Choose again.")
        doubt.settle(choice)
        self.close(doubt)

    def close(self, doubt: Doubt | None) -> None:
        """The doubt is settled. With the round's last one its payouts go out, unless it lacks a witness."""
        if doubt is None or doubt not in self.doubts:
            return
        self.doubts.remove(doubt)
        round_number = doubt.question.round
        result = self.result(round_number)
        only_awaited_answers = result and "needs_confirmation" in result.marks and not result.gaps
        if doubt.holds_payouts and not self.holding(round_number) and only_awaited_answers:
            self.write(Confirm(round_number))

    def holding(self, round_number: int) -> list[Doubt]:
        return [
            doubt for doubt in self.doubts if doubt.holds_payouts and doubt.question.round == round_number
        ]

    def drop_idle_doubts(self) -> None:
        """Forget the questions about rounds that are void, or that the referee has let go."""
        for doubt in list(self.doubts):
            result = self.result(doubt.question.round)
            if result is None or result.status == "void":
                self.doubts.remove(doubt)


def name(target: Target, is_split: bool = False) -> str:
    """A hand as a sentence names it."""
    if target.box == 0:
        return "the dealer"
    return f"box {target.box}, hand {target.hand}" if is_split or target.hand > 1 else f"box {target.box}"
