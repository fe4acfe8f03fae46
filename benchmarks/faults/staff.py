"""A dealer who deals on through faults, answers the console truthfully, and checks before confirming."""

import heapq
from collections.abc import Iterable
from dataclasses import replace
from random import Random

from benchmarks.faults.rig import Rig
from table_controller.access.staff import Person, Role
from table_controller.bus.command import Command
from table_controller.game.record.referee import Referee
from table_controller.simulator.answers import true_answer
from table_controller.simulator.checking import screen_is_right
from table_controller.simulator.motion import Performance
from table_controller.simulator.score import Trial
from table_controller.simulator.script import Step
from table_controller.simulator.wire import Wire
from table_controller.table.views import recalled
from table_controller.vision.sightings import Sighting

DEALER = Person(id="D1", name="Dealer 1", role=Role.DEALER)
LOOKS_EVERY_S = 0.5


class Dealer:
    def __init__(self, rig: Rig, shoe_format: str, rng: Random) -> None:
        self.trials: list[Trial] = []
        self.secrets: dict[str, str] = {}
        self.first_shown_s: dict[str, float] = {}
        self._rig, self._rng = rig, rng
        self._wire = Wire(camera=True, shoe_format=shoe_format, id_prefix="a")
        self._blind_wire = Wire(camera=False, id_prefix="b")
        self._by_round: dict[int, Trial] = {}
        self._lost_at: set[tuple[Trial, int | None]] = set()
        # With no camera, nothing shows that such a loss has moved the hole card's place in the deal.
        self._lost_unseen: set[Trial] = set()
        self._numbers_its_messages, self._has_been_heard = shoe_format == "angel-eye", False
        self.holes_displaced = 0
        self._filed = 0
        self._held_back: Command | None = None
        # Waiting for the console puts the rest of the performance back.
        self.behind_s = 0.0

    def deal(self, show: Performance, sightings: Iterable[Sighting]) -> None:
        trial = Trial(show)
        self.trials.append(trial)
        looks = int((show.end_s + 3 - show.start_s) / LOOKS_EVERY_S)
        moments: Iterable[tuple[float, Step | Sighting | None]] = heapq.merge(
            show.cues,
            ((sighting.at_s, sighting) for sighting in sightings),
            ((show.start_s + look * LOOKS_EVERY_S, None) for look in range(looks)),
            key=lambda moment: moment[0],
        )
        for at_s, moment in moments:
            if moment is not None and not isinstance(moment, Step):
                self._rig.lens.see(replace(moment, at_s=at_s + self.behind_s))
            self._rig.advance(at_s + self.behind_s)
            if isinstance(moment, Step):
                self._act(trial, moment)
            elif moment is None:
                self.look()
        self.behind_s += 3

    def look(self) -> None:
        self.file()
        loop = self._rig.loop
        if loop is None:
            return
        if (question := loop.controller.fusion.question) is None:
            self._confirm(loop.controller.referee)
            return
        trial = self._by_round.get(question.round, self.trials[-1])
        if question.kind == "extra_card":
            choice = "yes" if (trial, question.box) in self._lost_at else "no"
        else:
            choice = true_answer(question, trial)
        self._key(self._wire.command(do="answer", question=question.id, choice=choice))

    def _confirm(self, referee: Referee) -> None:
        """A round whose screen is wrong is left unpaid."""
        for shown in [recalled(referee, number) for number in referee.unconfirmed]:
            if screen_is_right(shown, self._by_round.get(shown["round"], self.trials[-1]).show.script):
                self._key(
                    self._wire.command(do="confirm", round=shown["round"], shown=shown["record"]["shown"])
                )

    def file(self) -> None:
        for entry in self._rig.durable[self._filed :]:
            if entry.kind in ("flag", "result", "question") or entry.data.get("line", "").startswith("deal "):
                self._by_round.setdefault(entry.round, self.trials[-1])
            self._by_round.get(entry.round, self.trials[-1]).entries.append(entry)
        self._filed = len(self._rig.durable)

    def _act(self, trial: Trial, step: Step) -> None:
        script, loop = trial.show.script, self._rig.loop
        watched, blind = self._wire.step(script, step), self._blind_wire.step(script, step)
        # The console says when the camera is not following, and then the dealer keys everything.
        is_blind = loop is None or loop.controller.fusion.mode in ("shoe_only", "neither")
        if step.verb == "burn" or step.down:
            if step.down and is_blind and trial in self._lost_unseen:
                self.holes_displaced += 1
                self.first_shown_s.setdefault(step.card, self._rig.now_s)
            else:
                self.secrets[step.card] = "hole" if step.down else "burn"
        elif step.verb in ("deal", "reveal"):
            face = step.card or next(each.card for each in script.steps if each.down)
            self.first_shown_s.setdefault(face, self._rig.now_s)
        for signal in watched:
            if isinstance(signal, bytes):
                self._release()
                if self._rig.draw(signal):
                    self._has_been_heard = True
                elif step.verb != "cut":
                    self._lost_at.add((trial, step.box))
                    # A number shows a loss only beside an earlier one.
                    leaves_a_sign = self._numbers_its_messages and self._has_been_heard
                    if "line_loss" in self._rig.active and not leaves_a_sign:
                        self._lost_unseen.add(trial)
        for signal in blind if is_blind or not self._rig.setup.layout else watched:
            if isinstance(signal, Command) and signal.do != "face":
                self._send(signal)

    def _send(self, command: Command) -> None:
        """Stakes on different boxes may overtake each other, and old commands may come again at any time."""
        rig, rng, held = self._rig, self._rng, self._held_back
        if held is None and command.do == "bet" and "commands_reordered" in rig.active:
            self._held_back = command
            return
        if held and (command.do != "bet" or command.recorded()["box"] == held.recorded()["box"]):
            self._release()
        self._key(command)
        self._release()
        if "commands_repeated" in rig.active:
            self._key(rng.choice(rig.replies)[0])
        if "commands_reordered" in rig.active and rig.loop and rig.loop.controller.referee.round > 1:
            stale = rng.choice(({"do": "bet", "box": 1}, {"do": "stand", "box": 1}, {"do": "clear"}))
            self._key(self._wire.command(**stale, round=1))

    def _release(self) -> None:
        held, self._held_back = self._held_back, None
        if held:
            self._key(held)

    def _key(self, command: Command) -> None:
        """The console sends it until it is answered, and the dealer waits for that."""
        while self._rig.key(command, DEALER) is None:
            self.behind_s += LOOKS_EVERY_S
            self._rig.advance(self._rig.now_s + LOOKS_EVERY_S)
