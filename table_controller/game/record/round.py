"""One round's record: its log, the script that follows from it, its flags and its revisions.

An ordinary event joins the end of the script, and `step.take` judges it. A correction or a ruling edits the
script, which is then refereed again from the top; so the result is always that of the log, and replaying the
log gives it again.
"""

from copy import copy
from dataclasses import replace
from typing import get_args

from table_controller.game import events
from table_controller.game.cards import UNREAD, Card
from table_controller.game.errors import Refused
from table_controller.game.events import Action, Clear, Deal, Event, Mend, Ruling
from table_controller.game.judging.findings import Finding, Key
from table_controller.game.judging.irregularities import CHIP_ERRORS, ERRORS
from table_controller.game.judging.state import RoundState
from table_controller.game.judging.step import judged, take
from table_controller.game.judging.table_state import TableState
from table_controller.game.notation import format_event
from table_controller.game.record import readings
from table_controller.game.record.chip_flags import ChipFindings, chip_flag, with_report
from table_controller.game.record.corrections import corrected, refuse_if_ruled_on
from table_controller.game.record.late_changes import judge
from table_controller.game.record.mends import Mended, Mends, mended
from table_controller.game.record.remedies import Advice, late_change_flag, plain_flag
from table_controller.game.record.rulings import amended, answered_by
from table_controller.game.record.showing import hand_results, stakes
from table_controller.game.results import Flag, Hole, Payout, RoundResult, Status
from table_controller.game.script import Entry, Script, find_card, treated, without
from table_controller.game.sheet import order_of_play
from table_controller.game.sheet.settlement import settle

_MAY_EDIT = {
    Ruling,
    Mend,
    events.Undo,
    events.Face,
    events.Reassign,
    events.Insert,
    events.Retract,
    events.Revise,
    events.Shuffle,
    *get_args(events.Staking),
}
_ANSWERS_TO_A_CHANGE = ("let_stand", "dismiss", "return_bet")


class Round:
    def __init__(self, number: int, opening: TableState) -> None:
        self.number, self.opening = number, opening
        self.log: list[Event] = []
        self.rulings: list[Ruling] = []
        self.cards_dealt = 0
        self.ended = False
        self.revision = 1
        self.revision_leap = 0  # what its next revision must skip, since a backup was restored
        self.is_published = False
        self.mends = Mends()
        self.chips: ChipFindings = {}
        self._lines: list[str] = []
        self.script: Script = []
        self._answered: dict[Key, Action] = {}
        self._ruled: dict[Key, Flag] = {}  # each flag as it stood when it was ruled on
        self._flag_ids: dict[Key, int] = {}
        self._is_corrected = False
        self._last_ruled = 0  # the latest ruling's place in the log
        self._published: object = None
        self._published_from: RoundState | None = None
        self._shown: tuple[Payout, ...] | None = None  # the payouts that it last showed
        self._confirmed: object = None  # what the dealer vouched for, in a round that lacks a witness
        self.play = judged(opening, (), self._answered)

    def copy(self) -> "Round":
        twin = copy(self)
        twin.log, twin.rulings, twin.script = [*self.log], [*self.rulings], [*self.script]
        twin._ruled, twin._flag_ids = {**self._ruled}, {**self._flag_ids}
        twin.mends = self.mends.copy()
        twin.play = self.play.fork()
        return twin

    def lines(self) -> list[str]:
        """The log in the notation."""
        self._lines = self._lines + [format_event(event) for event in self.log[len(self._lines) :]]
        return [*self._lines]

    @property
    def has_begun(self) -> bool:
        felt = self.play.felt
        return bool(
            felt.boxes or felt.side_bets or self.cards_dealt or self.rulings or self.play.holding_errors()
        )

    @property
    def is_being_finished(self) -> bool:
        """It was swept, and a supervisor has ruled that it is to be completed from the shoe."""
        return self.ended and not self.play.felt.swept

    @property
    def awaits_confirmation(self) -> bool:
        """A confirmation lapses if what was confirmed has changed since."""
        if "needs_confirmation" in self.play.marks:
            return True
        return bool(self._confirmed) and not self.play.felt.void and self._confirmed != self._to_confirm()

    @property
    def dealer_ids(self) -> set[str | None]:
        """Everyone who dealt a part of it, or corrected it."""
        return {
            self.play.dealer_id,
            *self.play.relief_dealers,
            *(m.mend.by for m in self.mends.made.values()),
        }

    @property
    def has_shown_payouts(self) -> bool:
        return self._shown is not None

    def _to_confirm(self) -> object:
        return ("pays", payouts) if (payouts := self.play.payouts()) is not None else self.play.felt.summary()

    def status(self) -> Status:
        felt = self.play.felt
        if felt.void:
            return "void"
        if self.holding_errors():
            return "held"
        if felt.swept and not felt.dealing:
            return "void"
        is_waiting = self.awaits_confirmation or "weighing" in self.play.marks
        return "settled" if not is_waiting and self.play.is_decided() else "open"

    # Recording

    def record(self, event: Event, line: int | None = None) -> None:
        """Add an event that `checks` has passed. If it raises Refused, nothing has changed."""
        play, entry = self.play, Entry(len(self.log) + 1, event, line)
        changes = play.findings.changes
        if type(event) is events.ChipReport:
            self.chips = with_report(self.chips, entry, event, play.table)
            self.log.append(event)
            self._number_flags()
            return
        if type(event) is Deal:
            self.cards_dealt = entry.card_number = self.cards_dealt + 1
            if event.by_turn and (forbidden := readings.forbidden_last_decision(self.script, play)):
                self.script = treated(self.script, [forbidden.number], "played_out")
                self.referee_again()
        if type(event) not in _MAY_EDIT or not self._edit(entry):
            self.script.append(entry)
            take(self.play, entry)
        self.log.append(event)
        is_rejudged = self.play is not play or play.findings.changes != changes
        if is_rejudged:
            self._follow_the_dealer()
        felt = self.play.felt
        if self.ended and not felt.swept and self.play.is_over():
            self.script.append(Entry(-entry.number, Clear(), line))  # It has been finished from the shoe.
            self.referee_again()
            felt = self.play.felt
            self._follow_the_dealer()
        if felt.swept:
            self.ended = True
        if type(event) is events.Confirm or (self._confirmed and type(event) is Ruling):
            self._confirmed = self._to_confirm() if self.play.gaps else None
        if (
            is_rejudged
            or self.ended
            or self.is_published
            or (felt.dealing and not felt.opening and order_of_play.is_over(felt, self.play.table.rules))
        ):
            self._revise(event)

    def referee_again(self) -> None:
        self.play = self.referee_as_if(self.script)

    def referee_as_if(self, script: Script) -> RoundState:
        return judged(self.opening, script, self._answered)

    def count_earlier(self, card: Card, copies: int = 1) -> None:
        """Count a card that the round before drew, named or dropped after its end."""
        if self.opening.counted:
            self.opening = self.opening.copy()
            for _ in range(copies):
                self.opening.count(card)
            if copies < 0 < self.opening.seen.get(card, 0):
                self.opening.seen[card] = max(self.opening.seen[card] + copies, 0)
            self.referee_again()
            self._follow_the_dealer()

    def _edit(self, entry: Entry) -> bool:
        """Whether the entry changed the script. If not, it only goes on the end."""
        event = entry.event
        if not self.cards_dealt and isinstance(event, events.Staking):
            return False
        if isinstance(event, Ruling):
            self._rule(entry, event)
        elif isinstance(event, Mend):
            self._mend(entry, event)
        else:
            return self._correct(entry)
        return True

    def _correct(self, entry: Entry) -> bool:
        event = entry.event
        if isinstance(event, events.Insert) and isinstance(event.decision, Deal):
            entry.card_number = self.cards_dealt + 1
        script = corrected(self.script, entry, self.play)
        if script is None:
            return False
        # Taking in what the camera or a reader says late is routine. A person's correction is marked.
        told = event.decision if isinstance(event, events.Insert | events.Retract) else event
        self._is_corrected |= not (
            isinstance(told, events.Face | events.Revise) or getattr(told, "inferred", False)
        )
        if isinstance(event, events.Revise):
            self.cards_dealt = event.card_number - 1 + sum(isinstance(each, Deal) for each in event.play)
        self.cards_dealt = entry.card_number or self.cards_dealt
        self.script = script
        self.referee_again()
        return True

    def _mend(self, entry: Entry, mend: Mend) -> None:
        correction, before, undone = mend.correction, self.play, None
        if isinstance(correction, events.Unburn) or isinstance(getattr(correction, "decision", None), Deal):
            entry.card_number = self.cards_dealt + 1
        if isinstance(correction, events.Undo):
            undone, script = self._undone()
        else:
            script = mended(self.script, entry, mend, before)
        change = Mended(entry, mend, [*self.script], [*script], self.has_shown_payouts)
        self.mends.made[entry.number] = change
        self.mends.made_in_play += self.cards_dealt > 0 and not mend.joined
        self.cards_dealt = entry.card_number or self.cards_dealt
        self.ended &= not isinstance(correction, events.Reopen)
        self._is_corrected |= self.cards_dealt > 0 and not _names_unread_card(change)
        self._read_afresh(script)
        if late := judge(change, undone, before, self.play, self._shown):
            is_silent = not late.needs_supervisor or self.play.table.is_silent("late_change")
            change.finding = Finding(
                "late_change", entry, late.message, late.at, silent=is_silent, dealer_id=mend.by
            )

    def _undone(self) -> tuple[Entry, Script]:
        """The dealer's last key or correction, and the script without it."""
        if not (undoable := self.mends.undoable(self.script)):
            raise Refused("Nothing has been keyed in this round that can be undone.")
        last = undoable[-1]
        if (change := self.mends.made.get(last.number)) is None:
            refuse_if_ruled_on(last)
            return last, without(self.script, [last.number])
        if self._last_ruled > last.number:
            raise Refused("A supervisor has ruled since that correction, so it stays. Make another.")
        change.is_taken_back = True
        return last, change.reverted(self.script)

    def _read_afresh(self, script: Script) -> None:
        self.script = readings.without_guesses(script)
        self.referee_again()

    def _follow_the_dealer(self) -> None:
        """Keep the reading of each offence that leaves the fewest errors, and number any new flags."""
        self.script, self.play = readings.best_reading(self.script, self.play, self.referee_as_if)
        self._number_flags()

    def _number_flags(self) -> None:
        for found in self._findings():
            self._flag_ids.setdefault(found.key, len(self._flag_ids) + 1)

    def _revise(self, event: Event) -> None:
        """Raise the revision for a ruling, and whenever a result that has been published changes."""
        play = self.play
        is_changed = isinstance(event, Ruling) and not self._was_silent(self.rulings[-1])
        if not (self.ended or self.is_published or play.is_over()):
            self.revision += is_changed
            return
        status = self.status()
        # Between one finish and the next the result is simply open, however the cards change.
        is_finished = self.ended and not self.is_being_finished
        shown: object = status
        if is_finished or (status != "open" and play.is_over()):
            # Each revision is journalled whole, so the steps of a mending count as one.
            shown = (status, None if status == "open" and play.gaps else play.felt.summary())
        if shown != self._published or play is not self._published_from:
            is_changed = is_changed or (self.is_published and shown != self._published)
            if status == "settled":
                self._shown = settle(play.felt, play.table.rules)
        if is_changed:
            self.revision, self.revision_leap = self.revision + self.revision_leap + 1, 0
        self._published, self._published_from = shown, play
        self.is_published = self.is_published or shown != status

    def _was_silent(self, ruling: Ruling) -> bool:
        return any(flag.silent and flag.id == ruling.flag for flag in self._ruled.values())

    # Rulings

    def _rule(self, entry: Entry, ruling: Ruling) -> None:
        if self.play.felt.void and ruling.flag is None:
            raise Refused(f"Round {self.number} is already void.")
        found = self._finding_for(ruling)
        if found and found.code in CHIP_ERRORS and ruling.action not in CHIP_ERRORS[found.code].remedies:
            raise Refused(f"This {found.code} holds nothing. Dismiss it, or rule without naming the flag.")
        is_change = found and found.code == "late_change" and ruling.action in _ANSWERS_TO_A_CHANGE
        if found and (is_change or found.code in CHIP_ERRORS):
            self._rule_beside_script(
                entry, replace(ruling, round=self.number, flag=self._flag_ids[found.key]), found
            )
            return
        box = ruling.box
        if ruling.action == "void_box" and box is None and found:
            box = found.box
        ruling = replace(
            ruling, round=self.number, flag=self._flag_ids[found.key] if found else None, box=box
        )
        script, answered = self._as_ruled(entry, ruling, found)
        before = {other.key: other for other in self.play.findings.all if other.key not in self._answered}
        play = judged(self.opening, script, answered)
        still_open = {other.key for other in play.findings.all} - answered.keys()
        for key, other in before.items():
            if key not in still_open and (other is found or other.code in ERRORS):
                flag = self._flag(other, can_draw=False)
                self._ruled[key] = replace(flag, ruling=ruling, remedies=(), stop_dealing=False)
        self.cards_dealt = max([self.cards_dealt, *(old.card_number or 0 for old in script)])
        self.script, self._answered, self.play = script, answered, play
        self.rulings.append(ruling)
        self._last_ruled = entry.number
        for change in self._holding_changes() if ruling.action == "void_round" else ():
            self._answer(change, ruling)

    def _rule_beside_script(self, entry: Entry, ruling: Ruling, found: Finding) -> None:
        self._answer(found, ruling)
        change = self.mends.made.get(found.entry.number)
        if change and ruling.action == "return_bet" and not change.is_taken_back:
            change.is_taken_back = True
            self._read_afresh(change.disallowed(self.script, self.play))
        self.rulings.append(ruling)
        self._last_ruled = entry.number

    def _answer(self, found: Finding, ruling: Ruling) -> None:
        flag = self._flag(found, can_draw=False)
        self._ruled[found.key] = replace(flag, ruling=ruling, remedies=())
        self._answered = self._answered | {found.key: ruling.action}

    def _as_ruled(
        self, entry: Entry, ruling: Ruling, found: Finding | None
    ) -> tuple[Script, dict[Key, Action]]:
        if ruling.action == "place":
            entry = replace(entry, card_number=self.cards_dealt + 1)
        script = amended(self.script, entry, ruling, found, self.play)
        return script, self._answered | dict.fromkeys(answered_by(ruling, found, self.play), ruling.action)

    def _finding_for(self, ruling: Ruling) -> Finding | None:
        if ruling.flag is None:
            errors = self.holding_errors() or self.cautions()
            if ruling.card_number is not None:
                errors = [error for error in errors if error.card_number == ruling.card_number]
            if ruling.box is not None:
                errors = [error for error in errors if error.box == ruling.box]
            return errors[0] if errors else None
        for found in self._findings():
            if self._flag_ids[found.key] == ruling.flag and found.key not in self._answered:
                return found
        raise Refused(
            f"Round {self.number} has no open flag {ruling.flag}: it may have been ruled on already."
        )

    # The result

    def open_flags(self) -> dict[int, Finding]:
        """The findings that have had no ruling, by their flags' ids."""
        return {
            self._flag_ids[found.key]: found
            for found in self._findings()
            if found.key not in self._answered and self.play.is_raised(found)
        }

    def holding_errors(self) -> list[Finding]:
        return self.play.holding_errors() + self._holding_changes() if self._flag_ids else []

    def cautions(self) -> list[Finding]:
        """The errors that the stakes would raise if the first card came now."""
        return [found for found in self.play.findings.open_errors() if not self.play.is_raised(found)]

    def _findings(self) -> tuple[Finding, ...]:
        if not (self.mends.made or self.chips):
            return self.play.findings.all
        return *self.play.findings.all, *self.mends.findings(), *self.chips.values()

    def _holding_changes(self) -> list[Finding]:
        return [found for found in self.mends.findings() if not (found.silent or found.key in self._answered)]

    def expiry_flag(self) -> Flag:
        waited_for = "a ruling" if self.status() == "held" else "the dealer's confirmation"
        message = f"Round {self.number} never got {waited_for}, and too many have waited since to keep it"
        found = Finding(
            "round_expired", Entry(0, Clear()), message, silent=True, dealer_id=self.play.dealer_id
        )
        return plain_flag(found, len(self._flag_ids) + 1, self.number)

    def flags(self, can_draw: bool) -> tuple[Flag, ...]:
        if not self._flag_ids:
            return ()
        flags = {flag.id: flag for flag in self._ruled.values()}
        flags |= {flag_id: self._flag(found, can_draw) for flag_id, found in self.open_flags().items()}
        return tuple(flags[flag_id] for flag_id in sorted(flags))

    def _flag(self, found: Finding, can_draw: bool) -> Flag:
        flag = plain_flag(found, self._flag_ids[found.key], self.number)
        if isinstance(found.entry.event, events.ChipReport):
            return chip_flag(flag, found, self.play.table, self.play.payouts())
        if flag.severity == "notice":
            return flag
        if found.code == "late_change":
            change = self.mends.made[found.entry.number]
            without_it = self.script if change.is_taken_back else change.disallowed(self.script, self.play)
            due = self.referee_as_if(without_it).payouts()
            return late_change_flag(flag, self.play.payouts(), due)

        def trial(ruling: Ruling) -> RoundState:
            return judged(self.opening, *self._as_ruled(Entry(len(self.log) + 1, ruling), ruling, found))

        is_weighed = len(self.play.findings.open_errors()) <= readings.MAX_ERRORS_WEIGHED
        return Advice(found, self.script, self.play, trial if is_weighed else None, can_draw).add_to(flag)

    def result(self, can_draw: bool) -> RoundResult:
        play, felt, rules = self.play, self.play.felt, self.play.table.rules
        status = self.status()
        kind, in_turn = order_of_play.awaited(felt, rules)
        dealer, hands = hand_results(felt, rules, status == "settled")
        return RoundResult(
            round=self.number,
            revision=self.revision,
            status=status,
            dealer=dealer,
            hole=felt.hole and Hole(felt.hole.position, felt.hole.card_number, felt.hole.turned),
            hands=hands,
            payouts=(self._shown or ()) if status == "settled" else (),
            stakes=stakes(felt, rules),
            turn=felt.target_of(in_turn) if in_turn and kind not in ("betting", "complete") else None,
            insurance_open=kind in ("decision", "dealer", "reveal")
            and order_of_play.is_insurance_open(felt, rules),
            ended=self.ended,
            dealer_id=play.dealer_id or None,
            rules=rules.name,
            marks=self._marks(),
            gaps=play.gaps,
            flags=self.flags(can_draw),
            rulings=tuple(self.rulings),
        )

    def _marks(self) -> tuple[str, ...]:
        marks = self.play.marks | {"corrected"} if self._is_corrected else self.play.marks
        if self.play.gaps and self.awaits_confirmation:
            # A missing witness is known from the first card, but there is nothing to confirm until the last.
            marks = marks - {"confirmed", "needs_confirmation"}
            marks |= {"needs_confirmation"} if self.play.is_over() else set()
        return tuple(sorted(marks - {"weighing"}))


def _names_unread_card(change: Mended) -> bool:
    face = change.mend.correction
    return isinstance(face, events.Face) and find_card(change.before, face.card_number)[1].card == UNREAD
