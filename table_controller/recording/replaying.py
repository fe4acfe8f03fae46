"""A recording put through the real decoder, fusion and referee, on its own clock and a scratch journal."""

import heapq
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, suppress
from dataclasses import dataclass, replace
from itertools import product
from pathlib import Path
from typing import Self

from firmware_interface.card_table import open_decoder
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import ShoeEvent
from firmware_interface.line import REOPENED, LineHealth
from table_controller.bus import command as commands
from table_controller.bus.command import MalformedCommandError
from table_controller.fusion.model.habits import Habits
from table_controller.game.errors import Refused, SettingsError
from table_controller.game.events import Confirm
from table_controller.game.record.referee import Referee
from table_controller.journal.database import JournalError
from table_controller.journal.entry import Entry, Json
from table_controller.journal.writer import Journal, Now
from table_controller.recording import orders, standing
from table_controller.recording.folder import Recording
from table_controller.recording.lines import STOPPED, InputLine, RecordingError
from table_controller.recording.rounds import RoundMatch
from table_controller.recording.watching import Seen, watch
from table_controller.table.controller import Controller
from table_controller.table.inputs import FromFloor, Input, KeyRefused, Order, Tick
from table_controller.table.loop import TICK_S
from table_controller.table.setup import Setup

# Nothing at a table waits this long, so a longer silence is crossed in one step.
_LONGEST_WAIT_S = 120.0
# A recording that does not say where it ends runs on, so that its last card is dealt with.
_RUN_ON_S = 2.0


@dataclass(frozen=True, slots=True)
class Note:
    """Something that the reader of a replay should know, as a command that had no effect."""

    at_s: float
    text: str


class Replay:
    """Use it in a `with` block. It and `run` raise RecordingError."""

    def __init__(self, recording: Recording, habits: Habits | None = None) -> None:
        """`habits` take the place of the recorded table's own."""
        self.recording = recording
        self.rounds = RoundMatch(recording.live)
        self.now_s = 0.0
        self._ticks = self._begun = 0
        self._told: list[Entry | Note] = [Note(0, text) for text in recording.notes]
        self._answers: list[tuple[InputLine, Order]] = []  # They wait for their question to be asked.
        self._was_port_open, self._is_port_lost = False, False
        shoe, inputs = recording.config.shoe, recording.inputs
        with ExitStack() as undo:
            data = Path(undo.enter_context(tempfile.TemporaryDirectory(prefix="replay-")))
            table = recording.config.table.model_copy(update={"data": data, "staff": None})
            try:
                self._decoder = shoe and open_decoder(shoe.format, shoe.table, shoe.repeat_window_s)
                journal = undo.enter_context(Journal(data))
                # This journal is thrown away, so it need not wait for the disk.
                journal.connection.execute("PRAGMA synchronous = OFF")
                if inputs and inputs[0].resume is not None:
                    standing.put_back(inputs[0].resume, journal, self._now)
                setup = Setup.load(recording.config.model_copy(update={"table": table}), recording.layout)
                self.controller = Controller(
                    replace(setup, habits=habits or setup.habits), journal, self._now
                )
            except (SettingsError, ShoeSetupError, JournalError, RecordingError) as error:
                raise RecordingError(f"{recording.path}: {error}") from None
            self._open = undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def run(self, seen: Iterable[Seen] | None = None) -> Iterator[Entry | Note]:
        """What the controller journals, whose `monotonic_s` is the recording's time.

        `seen` is what `watch` gives for this recording. Given a kept copy, no film is decoded.
        """
        recording = self.recording
        if self._decoder and recording.live is None:
            self._step(LineHealth(port_open=True, ok=True, message=""))
        items: Iterator[InputLine | Seen] = heapq.merge(
            recording.inputs, watch(recording) if seen is None else seen, key=lambda item: item.at_s
        )
        for item in items:
            self._wait_until(item.at_s)
            if isinstance(item, Seen):
                self._see(item)
            elif item.end is None:
                self._take(item)
            else:
                if item.end != STOPPED:
                    self._told.append(Note(item.at_s, f"The recording ends here: {item.end}."))
                break
            yield from self._drain()
        else:
            self._wait_until(self.now_s + _RUN_ON_S)
        for line, order in self._answers:
            self._told.append(
                Note(line.at_s, f"The answer {order.command.id} is to a question not asked here.")
            )
        yield from self._drain()

    def if_confirmed(self, number: int) -> Json | None:
        """What a round that only lacks the dealer's confirmation would pay. Nobody can give one here."""
        referee = self.controller.referee
        with suppress(Refused):
            if referee.result(number).status == "open":
                copy = Referee.restore(referee.checkpoint())
                copy.apply(Confirm(number))
                return result.to_json() if (result := copy.result(number)).status == "settled" else None
        return None

    @property
    def _now(self) -> Now:
        return Now(self.now_s, self.now_s)

    def _drain(self) -> list[Entry | Note]:
        told, self._told = self._told, []
        return told

    def _wait_until(self, at_s: float) -> None:
        """Ticks fall at the same times whether or not `seen` has the frames that showed nothing."""
        until_s = min(at_s, self.now_s + _LONGEST_WAIT_S)
        while self._ticks * TICK_S <= until_s:
            self.now_s = max(self.now_s, self._ticks * TICK_S)
            self._ticks += 1
            self._step(Tick())
        self._ticks, self.now_s = max(self._ticks, int(at_s / TICK_S)), max(self.now_s, at_s)

    def _see(self, seen: Seen) -> None:
        if seen.note:
            self._told.append(Note(seen.at_s, seen.note))
        for sighting in seen.sightings:
            self._step(sighting)

    def _take(self, line: InputLine) -> None:
        if line.shoe and self._decoder:
            self._was_port_open = True
            self._hear(self._decoder.feed(line.shoe, line.at_s))
        elif line.shoe_line and self._decoder:
            if not line.shoe_line.port_open:
                self._hear(self._decoder.finish())
            elif self._is_port_lost and self._was_port_open:
                self._hear([REOPENED])
            self._is_port_lost = not line.shoe_line.port_open
            self._was_port_open |= line.shoe_line.port_open
            self._step(line.shoe_line)
        elif line.command is not None:
            self._command(line)
        elif line.layout:
            self._step(line.layout)
        elif line.floor:
            self._step(FromFloor(**line.floor.model_dump()))
        elif line.turned_away:
            self._step(KeyRefused())

    def _hear(self, events: list[ShoeEvent]) -> None:
        for event in events:
            self._step(event)

    def _command(self, line: InputLine) -> None:
        try:
            order = orders.order_of(line, self.rounds)
        except MalformedCommandError as error:
            self._told.append(Note(line.at_s, f"A command is malformed, and counts as refused: {error}"))
            self._step(KeyRefused())
            return
        if order.denied:
            self._step(order)
        elif isinstance(order.command, commands.Answer):
            self._answers.append((line, order))
            self._answer_if_asked()
        elif command := orders.on_this_revision(order.command, line, self.controller.referee):
            self._step(replace(order, command=command))
        else:
            self._told.append(
                Note(line.at_s, f"A ruling on {line.flag_code} is left out: that is not flagged.")
            )

    def _answer_if_asked(self) -> None:
        if not self._answers:
            return
        questions = self.controller.fusion.questions
        for question, (line, order) in product(questions, self._answers):
            if answer := orders.answer_to(question, order.command, line, self.rounds):
                self._answers.remove((line, order))
                self._step(replace(order, command=answer))
                return

    def _step(self, item: Input) -> None:
        outcome = self.controller.step(item, self._now)
        if not (health := self.controller.health["journal"]).ok:
            raise RecordingError(
                f"the replay's scratch journal is {health.state}. Free space, or set TMPDIR."
            )
        self._told += outcome.entries
        for order, reply in outcome.answers:
            if not (reply.ok or order.denied):
                self._told.append(Note(self.now_s, f"`{order.command.do}` was refused: {reply.error}"))
        referee = self.controller.referee
        if outcome.entries and referee.cards_dealt and referee.round > self._begun:
            self._begun = referee.round
            self.rounds.begin(referee.round, self.now_s)
        if outcome.entries:
            self._answer_if_asked()
