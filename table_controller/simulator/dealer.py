"""The simulated dealer at work: deals a script, answers the table's questions, and calls the supervisor."""

import heapq
import math
from collections.abc import Iterable, Iterator
from random import Random

from table_controller.access.staff import Person, Role
from table_controller.bus.command import Command
from table_controller.game.results import RoundResult
from table_controller.journal.entry import Entry, Kind
from table_controller.simulator.answers import true_answer
from table_controller.simulator.cameras import Camera
from table_controller.simulator.checking import screen_is_right
from table_controller.simulator.choreography import perform
from table_controller.simulator.motion import FRAME_S
from table_controller.simulator.score import Trial
from table_controller.simulator.script import ScriptedRound, Step
from table_controller.simulator.tables import Table
from table_controller.simulator.wire import Wire
from table_controller.table.inputs import Order
from table_controller.table.views import recalled
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import Sighting

SUPERVISOR = Person(id="S1", name="Supervisor 1", role=Role.SUPERVISOR)
# From a frame's exposure until the table has its sightings.
CAMERA_DELAY_S = 0.04
_ANSWER_AFTER_S = 1.2
_CHECK_S = 0.6
# These rulings wait for further cards, which the script does not have.
_NEEDS_CARDS = ("offer", "finish")


class Dealer:
    """A held round is ruled on between rounds, once it has waited `ruling_after_s` for anyone else."""

    def __init__(
        self,
        table: Table,
        camera: Camera | None,
        layout: Layout,
        seed: int,
        *,
        person: Person,
        ruling_after_s: float = 10,
    ) -> None:
        self._table, self._camera, self._layout = table, camera, layout
        self._person, self._ruling_after_s = person, ruling_after_s
        self._rng, self._wire = Random(seed), Wire(camera=camera is not None)
        self._now_s = 0.0
        # By the table's own round numbers, which a fault can put out of step with the script's.
        self._trials: dict[int, Trial] = {}
        self._held_since_s: dict[int, float] = {}
        self._asked: tuple[str, float] | None = None
        self._checks_at_s: dict[int, float] = {}

    def deal(self, scripts: Iterable[ScriptedRound]) -> Iterator[Trial]:
        """Each trial is given a round late, so that what the table concludes afterwards is in it."""
        self._key(self._wire.command(do="dealer"))
        previous = None
        for script in scripts:
            trial = Trial(perform(script, self._layout, self._now_s, self._rng))
            self._act(trial)
            self._call_supervisor()
            self._file(trial)
            self._trials = {
                number: kept
                for number, kept in self._trials.items()
                if kept in (previous, trial) or number in self._held_since_s or number in self._checks_at_s
            }
            if previous:
                yield previous
            previous = trial
        if previous:
            self._act_on(previous, self._ticks(self._now_s, self._now_s + 5))
            yield previous

    def _act(self, trial: Trial) -> None:
        show = trial.show
        frames = self._camera.watch(show) if self._camera else ()
        seen = ((at_s + CAMERA_DELAY_S, sightings) for at_s, sightings in frames)
        moments: Iterable[tuple[float, Step | list[Sighting]]]
        moments = heapq.merge(
            show.cues, seen, self._ticks(show.start_s, show.end_s), key=lambda each: each[0]
        )
        self._act_on(trial, moments)

    @staticmethod
    def _ticks(start_s: float, end_s: float) -> Iterator[tuple[float, list[Sighting]]]:
        return (
            (tick * FRAME_S, [])
            for tick in range(math.ceil(start_s / FRAME_S), math.ceil(end_s / FRAME_S) + 1)
        )

    def _act_on(self, trial: Trial, moments: Iterable[tuple[float, Step | list[Sighting]]]) -> None:
        for at_s, happening in moments:
            if at_s > self._now_s:
                self._now_s = at_s
                self._table.wait_until(at_s)
                self._read_console(trial)
            if isinstance(happening, Step):
                for signal in self._wire.step(trial.show.script, happening):
                    self._table.send(signal) if isinstance(signal, bytes) else self._key(signal)
            else:
                for sighting in happening:
                    self._table.send(sighting)
        self._file(trial)

    def _key(self, command: Command, person: Person | None = None) -> None:
        self._table.send(Order(command, person or self._person, "console"))

    def _file(self, current: Trial) -> None:
        for entry in self._table.new_entries():
            if _opens_round(entry):
                self._trials.setdefault(entry.round, current)
            self._trials.get(entry.round, current).entries.append(entry)

    def _read_console(self, current: Trial) -> None:
        question, unconfirmed = self._table.look(lambda t: (t.fusion.question, t.referee.unconfirmed))
        self._checks_at_s = {n: self._checks_at_s.get(n, self._now_s + _CHECK_S) for n in unconfirmed}
        if question is None:
            self._confirm(current)
        elif self._asked is None or self._asked[0] != question.id:
            self._asked = question.id, self._now_s
        elif self._now_s - self._asked[1] >= _ANSWER_AFTER_S:
            self._asked = None
            self._file(current)
            choice = true_answer(question, self._trials.get(question.round, current))
            self._key(self._wire.command(do="answer", question=question.id, choice=choice))

    def _confirm(self, current: Trial) -> None:
        for number in [number for number, at_s in self._checks_at_s.items() if at_s <= self._now_s]:
            self._checks_at_s[number] = self._now_s + _CHECK_S
            self._file(current)
            shown = self._table.look(lambda table: recalled(table.referee, number))  # noqa: B023
            # A ruling says how the felt is to be.
            if shown["rulings"] or screen_is_right(shown, self._trials.get(number, current).show.script):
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


def _opens_round(entry: Entry) -> bool:
    if entry.kind == Kind.EVENT:
        return bool(entry.data["line"].startswith("deal "))
    return entry.kind in (Kind.FLAG, Kind.RESULT, Kind.QUESTION)
