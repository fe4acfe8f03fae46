"""Fusion's one way to the record: it writes conclusions down, and keeps the open questions."""

from collections.abc import Callable
from dataclasses import replace
from itertools import count

from table_controller.fusion.questions import Doubt, Kind, Outcome, Question
from table_controller.fusion.settings import FusionSettings
from table_controller.fusion.witnesses import Witnesses
from table_controller.game.errors import Refused
from table_controller.game.events import Confirm, Event, Mark
from table_controller.game.record.referee import Referee
from table_controller.game.results import Change, RoundResult, Stake
from table_controller.game.sheet import order_of_play

# Past this the oldest question is dropped. Its round stays unpaid, for a supervisor.
MAX_DOUBTS = 100


class Clerk:
    def __init__(self, referee: Referee, record: Callable[[Event], Change], settings: FusionSettings) -> None:
        self.referee = referee
        self._record = record
        self.settings = settings
        self.now_s = 0.0
        self.doubts: list[Doubt] = []
        self.changes = 0  # to the open questions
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

    def main_stakes(self, round_number: int | None = None) -> list[Stake]:
        result = self.result(round_number)
        return [stake for stake in result.stakes if stake.bet == "main"] if result else []

    @property
    def has_amounts(self) -> bool:
        """Whether any stake of this round was keyed with its amount."""
        return any(stake.amount is not None for stake in self.main_stakes())

    @property
    def is_complete(self) -> bool:
        """No further card is due, whatever else the console is prompting for."""
        play = self.referee.kept(self.referee.round).play
        return order_of_play.awaited(play.felt, play.table.rules)[0] == "complete"

    # Questions

    def ask(self, doubt: Doubt, delay_s: float = 0.0) -> Doubt | None:
        """Ask the dealer, and keep the round's payouts back. A shadow table takes the likeliest answer."""
        question = doubt.question
        if self.settings.shadow:
            self._carry_out(doubt.outcomes.get(doubt.likeliest or "", Outcome()))
            return None
        if doubt.holds_payouts and not self.holding(question.round):
            self.write(Mark("needs_confirmation", question.round))
        # The time keeps ids apart across restarts.
        question_id = f"{question.round}-{question.kind}-{next(self._serials)}-{self.now_s:.0f}"
        doubt.question, doubt.ask_at_s = replace(question, id=question_id), self.now_s + delay_s
        self.doubts.append(doubt)
        del self.doubts[:-MAX_DOUBTS]
        self.changes += 1
        return doubt

    def redraw(self, doubt: Doubt, afresh: Doubt) -> None:
        """Play has gone on since the question was asked, so its answers now lead elsewhere."""
        lines = [[outcome.events for outcome in each.outcomes.values()] for each in (doubt, afresh)]
        self.changes += lines[0] != lines[1]
        doubt.outcomes = afresh.outcomes

    @property
    def questions(self) -> list[Question]:
        """Those that are due, the oldest first."""
        return [doubt.question for doubt in self.doubts if doubt.ask_at_s <= self.now_s]

    def find(
        self, kind: Kind, *, round_number: int | None = None, card_number: int | None = None
    ) -> Doubt | None:
        wanted = (kind, round_number or self.referee.round)
        for doubt in self.doubts:
            question = doubt.question
            if (question.kind, question.round) == wanted and card_number in (None, question.card_number):
                return doubt
        return None

    def answered(self, question_id: str, choice: str) -> Doubt:
        """Raises Refused unless that is an answer to an open question."""
        doubt = next((doubt for doubt in self.doubts if doubt.question.id == question_id), None)
        if doubt is None:
            raise Refused("That question is no longer open.")
        if choice not in [offered.id for offered in doubt.question.choices]:
            raise Refused("That is not one of the answers offered. Choose again.")
        return doubt

    def settle(self, doubt: Doubt, choice: str) -> Outcome:
        # An answer that fits no account leaves the record for the dealer to check and correct.
        unsure = Outcome((Mark("needs_confirmation", doubt.question.round, "unsure"),) * doubt.rewrites_play)
        outcome = doubt.outcomes.get(choice, unsure)
        self._carry_out(outcome, doubt.question.round)
        self.close(doubt)
        return outcome

    def _carry_out(self, outcome: Outcome, round_number: int | None = None) -> None:
        for event in outcome.events:
            if isinstance(event, Mark) and event.gap:
                self.witnesses.lacking(event.gap, event.round)
            elif not self.write(event):
                self.witnesses.lacking("unsure", round_number)
        for further in outcome.then:
            self.ask(further)

    def round_changed(self, round_number: int) -> None:
        """Somebody has corrected a round, so an answer that would rewrite its play no longer fits."""
        for doubt in self.holding(round_number):
            if doubt.rewrites_play:
                self.witnesses.lacking("unsure", round_number)
                self.close(doubt)

    def close(self, doubt: Doubt | None) -> None:
        """The doubt is settled. With the round's last one its payouts go out, unless it lacks a witness."""
        if doubt is None or doubt not in self.doubts:
            return
        self.doubts.remove(doubt)
        self.changes += 1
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
                self.changes += 1
