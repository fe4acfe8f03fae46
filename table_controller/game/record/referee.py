"""The referee of one table: events in, results and flags out. Live play, audits and replay all run this."""

from collections import Counter
from copy import copy
from typing import get_args

from table_controller.game import events
from table_controller.game.cards import Card
from table_controller.game.errors import NotationError, Refused
from table_controller.game.events import Bet, Clear, Deal, Event, Limits, Mend, Mode, Ruling, Side, Target
from table_controller.game.judging.prompts import next_step
from table_controller.game.judging.table_state import TableState
from table_controller.game.notation import format_event, parse_line
from table_controller.game.record.checks import check, check_key
from table_controller.game.record.remedies import plain_flag
from table_controller.game.record.round import Round
from table_controller.game.record.saving import exported, restored, saved
from table_controller.game.results import Change, Flag, Json, RoundResult, Step
from table_controller.game.sheet import order_of_play
from table_controller.game.sheet.rules import HouseRules

RECENT_ROUNDS = 10
MAX_WAITING_ROUNDS = 100
"""Held or unconfirmed rounds that are kept. Past this the oldest expires, with a flag."""

CHECKPOINT_VERSION = 1
_IDLE_EVENTS = 200
_PLAY = {Deal, *get_args(events.Decision)}
_OPENING_BETS = {Bet, Side}
_CORRECTIONS = (events.Insert, events.Reassign, events.Retract, events.Revise)
_GOES_TO_FINISH = (
    events.Decision,
    events.Reveal,
    Clear,
    events.Burn,
    events.BurnNext,
    events.Sensed,
    *_CORRECTIONS,
)
_NAMES_ROUND = (
    Ruling,
    events.Paid,
    events.ChipReport,
    events.Confirm,
    events.Face,
    events.Sensed,
    events.Mark,
    Mend,
    *_CORRECTIONS,
)


class Referee:
    def __init__(self, rules: HouseRules, first_round: int = 1) -> None:
        self._current = Round(first_round, TableState(rules))
        self._past: dict[int, Round] = {}  # the recent rounds and the waiting ones, oldest first
        self._last: Round | None = None
        self._sweep_due = False  # the last round ended without `clear`, which may yet come
        self._past_has_changed = True  # so one that was waiting may no longer be
        self._expired: list[Flag] = []

    # Events

    def apply(self, event: Event, line: int | None = None) -> Change:
        """Record an event, and say what it brought about. If it raises Refused, nothing has changed."""
        event = _as_written(event)
        addressed = self._addressed(event)
        check_key(event, addressed)
        rounds = {self._current, addressed} | ({self._last} if self._last else set())
        before = {each: (each.open_flags(), each.revision, each.is_published) for each in rounds}
        self._expired = []
        self.record(event, line)
        flags: list[Flag] = []
        withdrawn: list[Flag] = []
        results: list[RoundResult] = []
        for each in sorted(rounds | {self._current}, key=lambda each: each.number):
            had, revision, was_published = before.get(each, ({}, 1, False))
            has = each.open_flags()
            if has.keys() != had.keys():
                now = {flag.id: flag for flag in each.flags(self._can_draw(each))}
                flags += [now[flag_id] for flag_id in has if flag_id not in had]
                withdrawn += [plain_flag(had[i], i, each.number) for i in had if i not in now]
            if each.is_published and (each.revision != revision or not was_published):
                results.append(each.result(self._can_draw(each)))
        rulings = (addressed.rulings[-1],) if isinstance(event, Ruling) else ()
        return Change((*flags, *self._expired), tuple(withdrawn), rulings, tuple(results))

    def preview(self, *happenings: Event) -> tuple[Flag, ...]:
        """The flags that events would raise, one after another. It changes nothing, but may raise Refused."""
        touched = {self._current, self._in_play()}
        if any(isinstance(event, _NAMES_ROUND) for event in happenings):
            touched = set(self._all()) if len(happenings) > 1 else {*touched, self._addressed(happenings[0])}
        twins = {each: each.copy() for each in touched}
        twin = copy(self)
        twin._current = twins[self._current]
        twin._last = self._last and twins.get(self._last, self._last)
        twin._past = {number: twins.get(each, each) for number, each in self._past.items()}
        return tuple(flag for event in happenings for flag in twin.apply(event).flags)

    def record(self, event: Event, line: int | None = None) -> None:
        """`apply` for a line of a written record: no report, and no second try for a slip of the keys."""
        round_ = self._current
        # Nearly every event is a card, a decision or an opening bet, and concerns only the open round.
        is_routine = type(event) in _PLAY or (type(event) in _OPENING_BETS and not round_.cards_dealt)
        if (
            is_routine
            and len(round_.log) < _IDLE_EVENTS
            and (self._last is None or self._last.play.felt.swept)
        ):
            check(event, round_)
            round_.record(event, line)
        elif isinstance(event, Mend) and isinstance(event.correction, events.Reopen):
            self._reopen(event, line)
        elif (round_ := self._addressed(event)) is not self._current:
            self._record_in_past(round_, event, line)
        elif isinstance(event, Clear):
            self._clear(event, line)
        elif round_.cards_dealt and _opens_next_round(event) and round_.play.is_over():
            following = Round(round_.number + 1, round_.play.table.for_next_round())
            following = self._record_in(following, event, line)
            round_.record(Clear(), line)
            self._move_on(following)
            self._sweep_due = True
        else:
            self._current = self._record_in(round_, event, line)

    def _record_in(self, round_: Round, event: Event, line: int | None) -> Round:
        """Record an event in the round now open, and return that round, which may be a fresh record."""
        if len(round_.log) >= _IDLE_EVENTS and not (
            round_.has_begun or round_.open_flags() or round_.play.marks
        ):
            round_ = Round(round_.number, round_.play.table.copy())  # A long idle spell must not fill it.
        check(event, round_)
        if isinstance(event, events.RoundNumber):
            if event.number < round_.number:
                raise Refused(f"Round numbers only rise, and the next is {round_.number}.")
            if round_.rulings:
                raise Refused(f"Round {round_.number} has been ruled on. Clear it first.")
            round_.number = event.number
            return round_
        if self._last and self._last.is_being_finished and isinstance(event, Deal):
            self._last.record(Clear(), line)  # The dealer has gone on to the next round instead.
        round_.record(event, line)
        return round_

    def _clear(self, clear: Clear, line: int | None) -> None:
        current = self._current
        is_late_sweep, self._sweep_due = self._sweep_due and not current.cards_dealt, False
        if current.has_begun and not is_late_sweep:
            current.record(clear, line)
            self._move_on(Round(current.number + 1, current.play.table.for_next_round()))

    def _reopen(self, mend: Mend, line: int | None) -> None:
        if (last := self.reopenable) is None or mend.round not in (None, last.number):
            raise Refused("The next round has begun, so that sweep stays. Correct the round from its list.")
        check(mend, last)
        last.record(mend, line)
        self._current = self._past.pop(last.number)
        self._last = next(reversed(self._past.values()), None)

    def _record_in_past(self, round_: Round, event: Event, line: int | None) -> None:
        if isinstance(event, _CORRECTIONS) and not (round_.is_being_finished or round_.awaits_confirmation):
            raise Refused(f"Round {round_.number} has ended, so only a supervisor can change it.")
        if isinstance(event, Ruling) and event.action == "finish" and not self._can_draw(round_):
            raise Refused(
                f"Later cards have been dealt, so round {round_.number} cannot be finished. Void it."
            )
        check(event, round_)
        was_being_finished = round_.is_being_finished
        drawn = _faces_drawn(round_)
        round_.record(event, line)
        self._past_has_changed = True
        if isinstance(event, Mend):
            drawn.subtract(_faces_drawn(round_))
            # A card added to an older round may be another shoe's, and counting it could raise a false alarm.
            for card, fewer in drawn.items():
                if fewer > 0 or (fewer and round_ is self._last):
                    self._current.count_earlier(card, -fewer)
        if was_being_finished and not round_.is_being_finished:
            self._sweep_due = not isinstance(event, Clear)
        # A face in an older round may be another shoe's.
        is_counted = round_ is self._last or not isinstance(event, events.Face)
        if isinstance(event, Deal | events.Burn | events.Face) and event.card and is_counted:
            self._current.count_earlier(event.card)

    def _addressed(self, event: Event) -> Round:
        """The round that an event is about."""
        current, last = self._current, self._last
        if isinstance(event, _NAMES_ROUND):
            if event.round is not None:
                return self.kept(event.round)
            if isinstance(event, events.Confirm):
                return self.kept(
                    max((r.number for r in self._all() if r.awaits_confirmation), default=current.number)
                )
            if isinstance(event, Ruling):
                return self._on_show()
            if (
                isinstance(event, events.Paid | events.ChipReport | events.Face)
                and last
                and not current.cards_dealt
            ):
                return last
            if isinstance(event, Mend):
                return self._in_play()
        if last is None or last.play.felt.swept:
            return current
        if isinstance(event, Deal):
            is_its_card = event.to.box == 0 or order_of_play.awaited(last.play.felt, last.play.table.rules)[
                0
            ] not in ("dealer", "reveal")
            return last if is_its_card else current
        return last if isinstance(event, _GOES_TO_FINISH) else current

    def _move_on(self, following: Round) -> None:
        if self._last and self._last.is_being_finished:
            self._last.record(Clear())
        self._past[self._current.number] = self._last = self._current
        self._current = following
        older = list(self._past)[:-RECENT_ROUNDS]
        for number in older if self._past_has_changed else older[-1:]:
            if not (_is_held(self._past[number]) or self._past[number].awaits_confirmation):
                del self._past[number]
        self._past_has_changed = False
        while len(self._past) > RECENT_ROUNDS + MAX_WAITING_ROUNDS:
            self._expired = [self._past.pop(next(iter(self._past))).expiry_flag()]

    def skip_to_round(self, number: int) -> None:
        """Number the next round `number` or higher. A round in progress ends as it lies.

        The kept rounds may have been revised since the backup. So their next revisions leap too, while what
        the backup knew of them keeps its revision, and loses to anything later.
        """
        if self._current.has_begun:
            self._sweep_due = False
            self._clear(Clear(), None)
        leap = max(0, number - self._current.number)
        for kept in self._past.values():
            kept.revision_leap += leap
        self._current.number += leap

    # Questions

    def next_step(self) -> Step:
        in_play = self._in_play()
        return next_step(in_play.play.felt, in_play.play.table, in_play.awaits_confirmation)

    def allowed(self, target: Target) -> tuple[str, ...]:
        """What the rules let a hand do now, of hit, stand, double, split and surrender."""
        play = self._in_play().play
        hand = play.felt.hand_at(*target) if target.box else None
        return (
            order_of_play.choices(play.felt, play.table.rules, hand, play.table.limits.maximum)
            if hand
            else ()
        )

    def result(self, round: int | None = None) -> RoundResult:
        """A round that is kept; by default the one on show, which is the last until the next begins."""
        found = self._on_show() if round is None else self.kept(round)
        return found.result(self._can_draw(found))

    def export(self, round: int | None = None) -> list[str]:
        """A round in the notation, which audits to the same result. It names the burn cards."""
        return exported(self._on_show() if round is None else self.kept(round))

    @property
    def round(self) -> int:
        """The number of the round being dealt, or about to be."""
        return self._in_play().number

    @property
    def has_begun(self) -> bool:
        """That round has a bet, a card or an error."""
        return self._in_play().has_begun

    @property
    def open_round(self) -> int | None:
        """The round that has begun and not ended, if there is one."""
        return self._current.number if self._current.has_begun else None

    @property
    def last_ended(self) -> int | None:
        return self._last.number if self._last else None

    @property
    def is_play_complete(self) -> bool:
        """No card or decision is due in it, so a bet or a shuffle would end it."""
        in_play = self._in_play()
        return in_play.cards_dealt > 0 and in_play.play.is_over()

    @property
    def reopenable(self) -> Round | None:
        """The last round, if `clear` was keyed on it and nothing has happened since."""
        last = self._last
        if last is None or self._current.log or self._sweep_due or last.revision_leap:
            return None
        return last if last.log[-1] == Clear() and not last.play.felt.void else None

    @property
    def cards_dealt(self) -> int:
        return self._in_play().cards_dealt

    @property
    def held(self) -> tuple[int, ...]:
        return tuple(each.number for each in self._all() if _is_held(each))

    @property
    def unconfirmed(self) -> tuple[int, ...]:
        """The rounds whose play is over, and that await the dealer's confirmation."""
        return tuple(each.number for each in self._all() if each.awaits_confirmation and each.play.is_over())

    @property
    def recent(self) -> tuple[int, ...]:
        return tuple(self._past)[-RECENT_ROUNDS:]

    @property
    def rules(self) -> HouseRules:
        return self._current.play.table.rules

    @property
    def limits(self) -> Limits:
        return self._current.play.table.limits

    def limits_of(self, bet: events.BetKind) -> Limits:
        return self._current.play.table.limits_of(bet)

    @property
    def players(self) -> dict[tuple[int, int], str]:
        """Who is seated, by box and bettor."""
        return dict(self._current.play.table.players)

    @property
    def mode(self) -> Mode:
        return self._current.play.table.mode

    @property
    def dealer(self) -> str | None:
        return self._current.play.table.dealer or None

    @property
    def silent(self) -> tuple[str, ...]:
        return self._current.play.table.silent

    @property
    def burns_due(self) -> int:
        return self._in_play().play.table.burns_due

    @property
    def shuffle_due(self) -> bool:
        return self._current.play.table.cut

    def _all(self) -> list[Round]:
        return [*self._past.values(), self._current]

    def _in_play(self) -> Round:
        return self._last if self._last and self._last.is_being_finished else self._current

    def _on_show(self) -> Round:
        in_play = self._in_play()
        return in_play if in_play.has_begun or self._last is None or self._last.revision_leap else self._last

    def kept(self, number: int) -> Round:
        if number == self._current.number:
            return self._current
        if number not in self._past:
            raise Refused(f"Round {number} is not at the table: only held rounds and the last ten are kept.")
        return self._past[number]

    def _can_draw(self, round_: Round) -> bool:
        return round_ is self._current or (round_ is self._last and not self._current.cards_dealt)

    # Restarts

    def checkpoint(self) -> Json:
        """All that the referee knows, for JSON. It names burn cards and holds the count."""
        rounds = [saved(each) for each in self._all()]
        return {"version": CHECKPOINT_VERSION, "sweep_due": self._sweep_due, "rounds": rounds}

    @staticmethod
    def restore(checkpoint: Json) -> "Referee":
        if checkpoint.get("version") != CHECKPOINT_VERSION:
            raise Refused("The checkpoint was written by a later version of table-controller. Upgrade it.")
        *past, current = map(restored, checkpoint["rounds"])
        referee = Referee(current.opening.rules)
        referee._current, referee._last = current, past[-1] if past else None
        referee._past = {each.number: each for each in past}
        referee._sweep_due = checkpoint["sweep_due"]
        return referee


def _as_written(event: Event) -> Event:
    """The event as its line reads back. The journal keeps only the line, so nothing else may count."""
    try:
        written = parse_line(format_event(event))
    except NotationError as error:
        raise Refused(f"{str(error)[0].upper()}{str(error)[1:]}.") from None
    if written is None:
        raise Refused("That is not an event.")
    return written


def _opens_next_round(event: Event) -> bool:
    if isinstance(event, (Bet, Side)):
        return not (event.in_time or event.late or event.counted)
    if isinstance(event, events.Shuffle):
        return not event.late
    if isinstance(event, events.SetMode):
        return event.mode not in ("playing", "paused")
    return isinstance(event, events.SetRules | events.RoundNumber)


def _is_held(round_: Round) -> bool:
    return not round_.play.felt.void and bool(round_.holding_errors())


def _faces_drawn(round_: Round) -> Counter[Card]:
    drawn = (entry.event for entry in round_.script)
    return Counter(event.card for event in drawn if isinstance(event, Deal | events.Burn) and event.card)
