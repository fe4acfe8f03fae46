"""The simulated dealer at work: deals a script, answers the table's questions, and calls the supervisor."""

import heapq
import math
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from table_controller.access.staff import Person, Role
from table_controller.bus.command import Command
from table_controller.fusion.questions import Question
from table_controller.game.results import RoundResult
from table_controller.journal.entry import Entry, Kind
from table_controller.simulator.answers import true_answer
from table_controller.simulator.cameras import Camera
from table_controller.simulator.checking import screen_is_right
from table_controller.simulator.choreography import perform
from table_controller.simulator.choreography.wagers import ChipHabits
from table_controller.simulator.habits import Manner
from table_controller.simulator.motion import FRAME_S, Performance
from table_controller.simulator.noise import Noise
from table_controller.simulator.score import Trial
from table_controller.simulator.script import ScriptedRound
from table_controller.simulator.tables import Table
from table_controller.simulator.wire import Signal, Wire
from table_controller.table.controller import Controller
from table_controller.table.inputs import Order
from table_controller.table.views import recalled
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import Sighting

SUPERVISOR = Person(id="S1", name="Supervisor 1", role=Role.SUPERVISOR)
# From a frame's exposure until the table has its sightings.
CAMERA_DELAY_S = 0.04
_ANSWER_AFTER_S = 1.2
_CHECK_S = 0.6
_LAST_WAIT_S = 8
# These rulings wait for further cards, which the script does not have.
_NEEDS_CARDS = ("offer", "finish")

_Moment = tuple[float, Sequence[Signal | Sighting]]


class Dealer:
    """A held round is ruled on between rounds, once it has waited `ruling_after_s` for anyone else.

    The dealer never waits for a late sensor, so its news may arrive in the next round.
    """

    def __init__(
        self,
        table: Table,
        camera: Camera | None,
        layout: Layout,
        seed: int,
        *,
        person: Person,
        ruling_after_s: float = 10,
        manner: Manner = Manner(),  # noqa: B008
        noise: Noise = Noise(),  # noqa: B008
        chips: ChipHabits | None = None,
    ) -> None:
        self._chips = chips
        self._table, self._camera, self._layout = table, camera, layout
        self._person, self._ruling_after_s, self._manner = person, ruling_after_s, manner
        # With no camera each key must follow its card, so the dealer would wait for a late shoe.
        self._noise = noise if camera else Noise()
        self._rng, self._wire = Random(seed), Wire(camera=camera is not None)
        self._now_s = self._heard_s = 0.0
        self._to_come: list[_Moment] = []
        self._recent: deque[Trial] = deque(maxlen=2)
        # By the table's own round numbers, which a fault can put out of step with the script's.
        self._trials: dict[int, Trial] = {}
        self._held_since_s: dict[int, float] = {}
        self._asked: tuple[str, float] | None = None
        # When each round that awaits confirmation is next looked at, and the wait after that.
        self._checks: dict[int, tuple[float, float]] = {}
        self._read_seq, self._was_alarmed = -1, False

    def deal(self, scripts: Iterable[ScriptedRound]) -> Iterator[Trial]:
        """Each trial is given a round late, so that what the table concludes afterwards is in it."""
        self._key(self._wire.command(do="dealer"))
        for script in scripts:
            show = perform(script, self._layout, self._now_s, self._rng, self._manner, self._chips)
            self._recent.append(Trial(show))
            self._act(show)
            self._call_supervisor()
            self._file()
            self._trials = {
                number: kept
                for number, kept in self._trials.items()
                if kept in self._recent or number in self._held_since_s or number in self._checks
            }
            if len(self._recent) == 2:
                yield self._recent[0]
        if self._recent:
            bare = ScriptedRound(0, (), {}, None, stakes_keyed=False)
            self._act(Performance(bare, self._now_s, self._now_s + _LAST_WAIT_S + self._most_delay_s))
            yield self._recent[-1]

    @property
    def _most_delay_s(self) -> float:
        return max(self._noise.picture_delay.most_s, self._noise.shoe_delay.most_s)

    def _act(self, show: Performance) -> None:
        frames = self._camera.watch(show) if self._camera else ()
        seen = ((at_s + CAMERA_DELAY_S, sightings) for at_s, sightings in frames)
        first, last = math.ceil(show.start_s / FRAME_S), math.ceil(show.end_s / FRAME_S)
        ticks: Iterator[_Moment] = ((tick * FRAME_S, ()) for tick in range(first, last + 1))
        signals = sorted(self._signals(show), key=_time_of)
        moments = heapq.merge(self._to_come, signals, seen, ticks, key=_time_of)
        self._to_come = []
        for at_s, items in moments:
            if at_s > last * FRAME_S:
                self._to_come.append((at_s, items))
                continue
            if at_s > self._now_s:
                self._now_s = at_s
                self._table.wait_until(at_s)
                self._read_console()
            for item in items:
                self._table.send(item) if isinstance(item, bytes | Sighting) else self._key(item)
        self._file()

    def _signals(self, show: Performance) -> Iterator[_Moment]:
        delay = self._noise.shoe_delay
        for at_s, step in show.cues:
            for signal in self._wire.step(show.script, step):
                if isinstance(signal, bytes) and delay.most_s:
                    late_s = (delay.late(at_s) - at_s) * self._rng.uniform(0.7, 1)
                    self._heard_s = max(at_s + late_s, self._heard_s + 0.02)
                    yield self._heard_s, [signal]
                else:
                    yield at_s, [signal]

    def _key(self, command: Command, person: Person | None = None) -> None:
        self._table.send(Order(command, person or self._person, "console"))

    def _file(self) -> None:
        for entry in self._table.new_entries():
            if _opens_round(entry) and entry.round not in self._trials:
                self._trials[entry.round] = self._opening(entry.monotonic_s)
            self._trial(entry.round).entries.append(entry)

    def _opening(self, at_s: float) -> Trial:
        """A short round may be over before a late sensor has told of its first card."""
        earlier = self._recent[0]
        is_untold = earlier not in self._trials.values() and at_s < earlier.show.end_s + self._most_delay_s
        return earlier if is_untold else self._recent[-1]

    def _trial(self, round_number: int) -> Trial:
        return self._trials.get(round_number, self._recent[-1])

    def _read_console(self) -> None:
        question, seq, is_alarmed = self._table.look(_console)
        if is_alarmed and not self._was_alarmed:
            # What the table knows is as old as its picture.
            about_s = 2 * self._now_s - self._noise.picture_delay.late(self._now_s)
            trial = self._recent[-1] if about_s >= self._recent[-1].show.start_s + 1 else self._recent[0]
            trial.alarms_s.append(about_s)
        self._was_alarmed = is_alarmed
        # Working the list out is slow, and it changes only with the journal.
        if seq != self._read_seq:
            self._read_seq, unconfirmed = seq, self._table.look(lambda table: table.referee.unconfirmed)
            self._checks = {n: self._checks.get(n, (self._now_s + _CHECK_S, _CHECK_S)) for n in unconfirmed}
        if question is None:
            self._confirm()
        elif self._asked is None or self._asked[0] != question.id:
            self._asked = question.id, self._now_s
        elif self._now_s - self._asked[1] >= _ANSWER_AFTER_S:
            self._asked = None
            self._file()
            choice = true_answer(question, self._trial(question.round))
            self._key(self._wire.command(do="answer", question=question.id, choice=choice))

    def _confirm(self) -> None:
        """A round whose screen is wrong is left unpaid, and looked at less and less often."""
        for number, (at_s, wait_s) in self._checks.items():
            if at_s > self._now_s:
                continue
            self._checks[number] = self._now_s + wait_s, wait_s * 1.2
            self._file()
            shown = self._table.look(lambda table: recalled(table.referee, number))  # noqa: B023
            # A ruling says how the felt is to be.
            if shown["rulings"] or screen_is_right(shown, self._trial(number).show.script):
                self._key(self._wire.command(do="confirm", round=number, shown=shown["record"]["shown"]))

    def _call_supervisor(self) -> None:
        held = self._table.look(lambda table: [table.referee.result(number) for number in table.referee.held])
        self._held_since_s = {each.round: self._held_since_s.get(each.round, self._now_s) for each in held}
        for result in held:
            if self._now_s - self._held_since_s[result.round] >= self._ruling_after_s:
                self._key(self._ruling(result), SUPERVISOR)

    def _ruling(self, result: RoundResult) -> Command:
        about = {"do": "ruling", "round": result.round, "revision": result.revision}
        for flag in (flag for flag in result.flags if flag.holds):
            for remedy in (remedy for remedy in flag.remedies if remedy.action not in _NEEDS_CARDS):
                to = remedy.to and remedy.to._asdict()
                return self._wire.command(
                    **about,
                    flag=flag.id,
                    action=remedy.action,
                    why=remedy.label,
                    to=to,
                    card=remedy.face,
                    box=remedy.box,
                )
        return self._wire.command(**about, action="void_round", why="No remedy is left")


def _time_of(moment: _Moment) -> float:
    return moment[0]


def _console(table: Controller) -> tuple[Question | None, int, bool]:
    return table.fusion.question, table.journal.head.seq, bool(table.fusion.urgent)


def _opens_round(entry: Entry) -> bool:
    if entry.kind == Kind.EVENT:
        return bool(entry.data["line"].startswith("deal "))
    return entry.kind in (Kind.FLAG, Kind.RESULT, Kind.QUESTION)
