"""One round's record: its log, the script that follows from it, its flags and its revisions.

Theory of operation. An ordinary event joins the end of the script, and `Play` takes it in. A correction or a
ruling edits the script, which is then refereed again from the top; so the result is always that of the log,
and replaying the log gives it again. When a second error appears, the script is also tried with an earlier
offence played out instead of set aside (or the reverse): if that leaves fewer errors, it is what the dealer
did, and the second error was only a consequence of the first.
"""

from copy import copy
from dataclasses import replace
from typing import get_args

from table_controller.game import events, turn
from table_controller.game.allowed import is_blackjack
from table_controller.game.cards import Card
from table_controller.game.corrections import corrected, last_keyed
from table_controller.game.errors import Refused
from table_controller.game.events import Action, Clear, Deal, Decision, Event, Ruling
from table_controller.game.felt import Hand, Wager
from table_controller.game.irregularities import ERRORS, Finding, Key
from table_controller.game.notation import format_event
from table_controller.game.play import Play
from table_controller.game.remedies import Advice, plain_flag
from table_controller.game.results import Flag, HandResult, Outcome, Payout, RoundResult, Stake, Status
from table_controller.game.rulings import amended, answered_by
from table_controller.game.script import Entry, Script, Treatment, treated
from table_controller.game.settlement import MINOR_UNITS, outcome, settle
from table_controller.game.table_state import TableState

MAX_ERRORS_WEIGHED = 6
"""Past this many open errors a round is beyond repair, and no more readings or remedies are tried."""

_MAY_CORRECT = {
    events.Undo,
    events.Face,
    events.Reassign,
    events.Insert,
    events.Shuffle,
    *get_args(events.Staking),
}


class Round:
    def __init__(self, number: int, opening: TableState) -> None:
        self.number, self.opening = number, opening
        self.log: list[Event] = []
        self.rulings: list[Ruling] = []
        self.cards_dealt = 0
        self.ended = False
        self.revision = 1
        self.is_published = False
        self._lines: list[str] = []
        self._script: Script = []
        self._answered: dict[Key, Action] = {}
        self._ruled: dict[Key, Flag] = {}  # each flag as it stood when it was ruled on
        self._flag_ids: dict[Key, int] = {}
        self._is_corrected = False
        self._published: object = None
        self.play = Play(opening, (), self._answered)

    def copy(self) -> "Round":
        twin = copy(self)
        twin.log, twin.rulings, twin._script = [*self.log], [*self.rulings], [*self._script]
        twin._ruled, twin._flag_ids = {**self._ruled}, {**self._flag_ids}
        twin.referee_again()
        return twin

    def lines(self) -> list[str]:
        """The log in the notation."""
        self._lines = self._lines + [format_event(event) for event in self.log[len(self._lines) :]]
        return [*self._lines]

    @property
    def has_begun(self) -> bool:
        felt = self.play.felt
        return bool(felt.boxes or self.cards_dealt or self.rulings or self.play.holding_errors())

    @property
    def is_being_finished(self) -> bool:
        """It was swept, and a supervisor has ruled that it is to be completed from the shoe."""
        return self.ended and not self.play.felt.swept

    @property
    def undoable(self) -> Event | None:
        try:
            return last_keyed(self._script).event
        except Refused:
            return None

    @property
    def undo_reaches_past_cards(self) -> bool:
        """Cards have been dealt since the key that `undo` would take back."""
        key_number = last_keyed(self._script).number if self.undoable else len(self.log)
        return any(entry.card_number and entry.number > key_number for entry in self._script)

    # Recording

    def record(self, event: Event, line: int | None = None) -> None:
        """Add an event that `checks` has passed. If it raises Refused, nothing has changed."""
        play, entry = self.play, Entry(len(self.log) + 1, event, line)
        changes = play.findings.changes
        if isinstance(event, Deal):
            self.cards_dealt = entry.card_number = self.cards_dealt + 1
            if event.by_turn:
                self._play_out_keyed_decision()
        if isinstance(event, Ruling):
            self._rule(entry, event)
        elif type(event) not in _MAY_CORRECT or not self._correct(entry):
            self._script.append(entry)
            self.play.apply(entry)
        self.log.append(event)
        is_rejudged = self.play is not play or play.findings.changes != changes
        if is_rejudged:
            self._follow_the_dealer()
        felt = self.play.felt
        if self.ended and not felt.swept and self.play.is_over():
            self._script.append(Entry(-entry.number, Clear(), line))  # It has been finished from the shoe.
            self.referee_again()
            felt = self.play.felt
            self._follow_the_dealer()
        if felt.swept:
            self.ended = True
        if (
            is_rejudged
            or self.ended
            or self.is_published
            or (felt.dealing and not felt.opening and play.is_over())
        ):
            self._revise(event)

    def referee_again(self) -> None:
        self.play = Play(self.opening, self._script, self._answered)

    def count_earlier(self, card: Card) -> None:
        """Count a card that the round before drew, or named, after its end."""
        if self.opening.counted:
            self.opening = self.opening.copy()
            self.opening.count(card)
            self.referee_again()
            self._follow_the_dealer()

    def _correct(self, entry: Entry) -> bool:
        event = entry.event
        if not self.cards_dealt and isinstance(event, events.Staking):
            return False
        if isinstance(event, events.Insert) and isinstance(event.decision, Deal):
            entry.card_number = self.cards_dealt + 1
        script = corrected(self._script, entry, self.play)
        if script is None:
            return False
        # Taking in what the camera or a reader says late is routine. A person's correction is marked.
        told = event.decision if isinstance(event, events.Insert) else event
        self._is_corrected |= not (isinstance(told, events.Face) or getattr(told, "inferred", False))
        self.cards_dealt = entry.card_number or self.cards_dealt
        self._script = script
        self.referee_again()
        return True

    def _play_out_keyed_decision(self) -> None:
        """With no camera, a card drawn straight after a forbidden decision shows that it was played out."""
        last = next((old for old in reversed(self._script) if isinstance(old.event, Deal | Decision)), None)
        is_decision = last and isinstance(last.event, Decision) and last.treatment == "usual"
        for found in self.play.findings.open_errors() if is_decision else ():
            if found.entry is last and found.code.endswith("_not_allowed"):
                self._script = treated(self._script, [found.entry.number], "played_out")
                self.referee_again()

    def _follow_the_dealer(self) -> None:
        """Keep the reading of each offence that leaves the fewest errors, and number any new flags."""
        errors = self.play.findings.open_errors()
        if 1 < len(errors) <= MAX_ERRORS_WEIGHED:
            doubtful = [found for found in errors if isinstance(found.entry.event, Deal | Decision)]
            # With no camera, only what follows shows whether a box with a late bet was dealt in.
            late = [found for found in errors if found.code == "late_bet" and found.counted]
            for found in doubtful + (late if self.play.placed else []):
                if found.code == "hand_incomplete" and not found.offenders:
                    self._try_reading([found.entry], "set_aside")
                else:
                    self._try_reading(found.offenders, "set_aside" if found.counted else "played_out")
            if len(errors) > 2:
                self._try_reading([entry for found in doubtful for entry in found.offenders], "played_out")
        for found in self.play.findings.all:
            self._flag_ids.setdefault(found.key, len(self._flag_ids) + 1)

    def _try_reading(self, offenders: list[Entry], treatment: Treatment) -> None:
        if numbers := [offender.number for offender in offenders]:
            script = treated(self._script, numbers, treatment)
            play = Play(self.opening, script, self._answered)
            if play.findings.explains_better_than(self.play.findings):
                self._script, self.play = script, play

    def _revise(self, event: Event) -> None:
        """Raise the revision for a ruling, and whenever a result that has been published changes."""
        play = self.play
        is_changed = isinstance(event, Ruling) and not self._was_silent(self.rulings[-1])
        if not (self.ended or self.is_published or play.is_over()):
            self.revision += is_changed
            return
        status = play.status()
        # Between one finish and the next the result is simply open, however the cards change.
        is_finished = self.ended and not self.is_being_finished
        shown = self._summary(status) if is_finished or (status != "open" and play.is_over()) else status
        if self.is_published:
            is_changed = is_changed or shown != self._published
        self.revision += is_changed
        self._published = shown
        self.is_published = self.is_published or shown != status

    def _summary(self, status: Status) -> object:
        """All that a result's hands and payouts follow from."""
        felt = self.play.felt
        hands = [
            (h.box, *h.cards, h.doubled, h.surrendered, h.void, h.not_staked_by, h.not_doubled_by)
            for h in (*felt.hands, felt.dealer)
        ]
        bets = [(n, b, w.amount, w.returned) for n, box in felt.boxes.items() for b, w in box.bets.items()]
        return status, hands, bets, [(place, wager.amount) for place, wager in felt.side_bets.items()]

    def _was_silent(self, ruling: Ruling) -> bool:
        return any(flag.silent and flag.id == ruling.flag for flag in self._ruled.values())

    # Rulings

    def _rule(self, entry: Entry, ruling: Ruling) -> None:
        if self.play.felt.void and ruling.flag is None:
            raise Refused(f"Round {self.number} is already void.")
        found = self._finding_for(ruling)
        box = ruling.box
        if ruling.action == "void_box" and box is None and found:
            box = found.box
        ruling = replace(
            ruling, round=self.number, flag=self._flag_ids[found.key] if found else None, box=box
        )
        script, answered = self._as_ruled(entry, ruling, found)
        before = {other.key: other for other in self.play.findings.all if other.key not in self._answered}
        play = Play(self.opening, script, answered)
        still_open = {other.key for other in play.findings.all} - answered.keys()
        for key, other in before.items():
            if key not in still_open and (other is found or other.code in ERRORS):
                flag = self._flag(other, can_draw=False)
                self._ruled[key] = replace(flag, ruling=ruling, remedies=(), stop_dealing=False)
        self.cards_dealt = max([self.cards_dealt, *(old.card_number or 0 for old in script)])
        self._script, self._answered, self.play = script, answered, play
        self.rulings.append(ruling)

    def _as_ruled(
        self, entry: Entry, ruling: Ruling, found: Finding | None
    ) -> tuple[Script, dict[Key, Action]]:
        if ruling.action == "place":
            entry = replace(entry, card_number=self.cards_dealt + 1)
        script = amended(self._script, entry, ruling, found, self.play)
        return script, self._answered | dict.fromkeys(answered_by(ruling, found, self.play), ruling.action)

    def _finding_for(self, ruling: Ruling) -> Finding | None:
        if ruling.flag is None:
            errors = self.play.holding_errors()
            if ruling.card_number is not None:
                errors = [error for error in errors if error.card_number == ruling.card_number]
            if ruling.box is not None:
                errors = [error for error in errors if error.box == ruling.box]
            return errors[0] if errors else None
        for found in self.play.findings.all:
            if self._flag_ids[found.key] == ruling.flag and found.key not in self._answered:
                return found
        raise Refused(
            f"Round {self.number} has no open flag {ruling.flag}: it may have been ruled on already."
        )

    # The result

    def open_flags(self) -> dict[int, Finding]:
        """The findings that have had no ruling, by their flags' ids."""
        return {self._flag_ids[f.key]: f for f in self.play.findings.all if f.key not in self._answered}

    def flags(self, can_draw: bool) -> tuple[Flag, ...]:
        flags = {flag.id: flag for flag in self._ruled.values()}
        flags |= {flag_id: self._flag(found, can_draw) for flag_id, found in self.open_flags().items()}
        return tuple(flags[flag_id] for flag_id in sorted(flags))

    def _flag(self, found: Finding, can_draw: bool) -> Flag:
        flag = plain_flag(found, self._flag_ids[found.key], self.number)
        if flag.severity == "notice":
            return flag

        def trial(ruling: Ruling) -> Play:
            return Play(self.opening, *self._as_ruled(Entry(len(self.log) + 1, ruling), ruling, found))

        is_weighed = len(self.play.findings.open_errors()) <= MAX_ERRORS_WEIGHED
        return Advice(found, self._script, self.play, trial if is_weighed else None, can_draw).add_to(flag)

    def result(self, can_draw: bool) -> RoundResult:
        play, felt, rules = self.play, self.play.felt, self.play.table.rules
        status = play.status()
        payouts: tuple[Payout, ...] = settle(felt, rules) if status == "settled" else ()
        hands = tuple(
            self._hand_result(
                hand, position, None if felt.void else outcome(hand, felt.dealer, rules, status == "settled")
            )
            for number in sorted(felt.boxes)
            for position, hand in enumerate(felt.boxes[number].hands, 1)
        )
        kind, in_turn = turn.awaited(felt, rules)
        return RoundResult(
            self.number,
            self.revision,
            status,
            self._hand_result(felt.dealer, 1, None),
            hands,
            payouts,
            self.flags(can_draw),
            self._stakes(),
            felt.target_of(in_turn) if in_turn and kind not in ("betting", "complete") else None,
            self.ended,
            play.dealer_id or None,
            rules.name,
            tuple(sorted(play.marks | {"corrected"} if self._is_corrected else play.marks)),
            tuple(self.rulings),
            kind in ("decision", "dealer") and turn.is_insurance_open(felt, rules),
        )

    def _hand_result(self, hand: Hand, position: int, result: Outcome | None) -> HandResult:
        return HandResult(
            hand.box,
            position,
            tuple(hand.cards),
            tuple(hand.card_numbers),
            None if hand.unread else hand.total,
            hand.is_soft and not hand.unread,
            is_blackjack(hand, self.play.table.rules),
            result,
            hand.doubled,
            hand.from_split,
            hand.inferred,
            hand.void or (hand.box != 0 and self.play.felt.swept and not hand.cards),
            tuple(sorted(hand.not_staked_by)) if hand.not_staked_by else (),
            tuple(sorted(hand.not_doubled_by)) if hand.not_doubled_by else (),
        )

    def _stakes(self) -> tuple[Stake, ...]:
        felt, unit = self.play.felt, MINOR_UNITS[self.play.table.rules.currency_decimals]
        wagers: dict[tuple[int, int, events.BetKind], Wager] = {
            (n, bettor, "main"): wager for n, box in felt.boxes.items() for bettor, wager in box.bets.items()
        }
        return tuple(
            Stake(*place, wager.amount and wager.amount.quantize(unit))
            for place, wager in sorted({**wagers, **felt.side_bets}.items())
            if not wager.returned
        )
