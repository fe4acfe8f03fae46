"""One table's loop, as `step(input, now)`: no thread, socket or clock.

What was observed and what was concluded from it are committed together. Only then does a step
give out a state or a reply, so nothing that the journal lacks is ever published.
"""

import contextlib
from dataclasses import asdict, dataclass, field
from importlib.metadata import version

from firmware_interface import events as shoe_events
from firmware_interface.line import LineHealth
from table_controller.bus import command as commands
from table_controller.bus.client import Connection
from table_controller.bus.payloads import Health, Reply, State
from table_controller.fusion.fusion import Fusion
from table_controller.fusion.model.habits import Habits
from table_controller.fusion.settings import FusionSettings
from table_controller.game import events
from table_controller.game.errors import Refused
from table_controller.game.notation import format_event
from table_controller.game.record.referee import Referee
from table_controller.journal.entry import Entry, Kind
from table_controller.journal.writer import CommitError, Journal, Now
from table_controller.table import gate, views
from table_controller.table.books import Books
from table_controller.table.directed import Directed
from table_controller.table.habits_file import fingerprint
from table_controller.table.inputs import (
    FromFloor,
    Input,
    KeyRefused,
    Order,
    PicturesKept,
    PicturesPruned,
    Tick,
)
from table_controller.table.keyed import events_of, names_any_round
from table_controller.table.refusals import Refusals, in_brief
from table_controller.table.setup import Setup
from table_controller.vision import sightings
from table_controller.vision.layout import Layout

CHECKPOINT_EVERY = 1000  # Entries: about 25 rounds, which a restart follows in a few milliseconds.
HEALTHY = Health(ok=True, state="ok")
# When any other command is refused, the game may go on as if the table had taken it.
_CHANGE_NO_RECORD = (
    "confirm",
    "acknowledge",
    "answer",
    "call",
    "cancel_call",
    "dealer",
    "sign_out",
    "player",
    "ruling",
    "limits",
    "rules",
)


@dataclass(frozen=True, slots=True)
class Outcome:
    """What a step made durable. `state` is None if it did not change."""

    entries: list[Entry] = field(default_factory=list)
    state: State | None = None
    answers: list[tuple[Order, Reply]] = field(default_factory=list)

    @property
    def replies(self) -> list[Reply]:
        return [reply for _, reply in self.answers]


class Controller:
    def __init__(self, setup: Setup, journal: Journal, now: Now) -> None:
        """Resumes from the journal. The first step commits the start and gives the state."""
        self.setup = setup
        self.journal = journal
        self.supervisor_called = False
        self.health = {
            "shoe": _not_heard_yet(setup.config.shoe is not None),
            "camera": _not_heard_yet(setup.layout is not None),
            "broker": _not_heard_yet(True),
            "journal": HEALTHY,
        }
        self.state: State | None = None
        self._layout = setup.layout
        self._awaiting_commit: list[tuple[Order, Reply]] = []
        self._turned_away: list[tuple[Order, Reply]] = []
        self._questions_noted: set[str] = set()
        self._refusals = Refusals()
        self._directed = Directed(setup)
        self._resume(now)

    @property
    def referee(self) -> Referee:
        return self.books.standing.referee

    def step(self, item: Input, now: Now) -> Outcome:
        self.take(item, now)
        return self.commit()

    def take(self, item: Input, now: Now) -> None:
        """Stage an input. Several may share a commit."""
        books, now_s = self.books, now.monotonic_s
        books.now = now
        if isinstance(item, Tick):
            self._tick(now_s)
        elif isinstance(item, Order):
            self._order(item, now_s)
        elif isinstance(item, shoe_events.ShoeEvent):
            books.note_shoe(shoe_events.to_json(item))
            self.fusion.shoe(item, now_s)
        elif isinstance(item, sightings.Sighting):
            self._see(item, now_s)
        elif isinstance(item, LineHealth):
            state = "ok" if item.ok else "garbled" if item.port_open else "unplugged"
            self._set_health("shoe", Health(ok=item.ok, state=state, message=item.message))
            self.fusion.shoe_health(item.ok, now_s)
        elif isinstance(item, Connection):
            away = Health(ok=False, state=item.state, message=item.message)
            self._set_health("broker", HEALTHY if item.up else away)
        elif isinstance(item, KeyRefused):
            self.fusion.key_refused(now_s, is_for_next_round=True)
        elif isinstance(item, FromFloor):
            self._directed.take(item, books)
        elif isinstance(item, Layout):
            self._layout = item
            self.fusion.set_layout(item)
        elif isinstance(item, PicturesKept):
            pictures = [asdict(picture) for picture in item.pictures]
            books.note(Kind.EVIDENCE, {"round": item.round, "pictures": pictures}, item.round)
        elif isinstance(item, PicturesPruned):
            books.note(Kind.PRUNED, {"names": item.names})
        books.note_results()
        self._note_questions()

    def commit(self) -> Outcome:
        turned_away, self._turned_away = self._turned_away, []
        try:
            entries = self.journal.commit()
        except CommitError as error:
            self._set_health("journal", Health(ok=False, state="failing", message=str(error)))
            return Outcome(answers=turned_away)
        self._set_health("journal", HEALTHY)
        answers, self._awaiting_commit = [*turned_away, *self._awaiting_commit], []
        return Outcome(entries, self._new_state(entries), answers)

    def stop(self, now: Now) -> Outcome:
        """With a checkpoint last, a later version need not follow this one's entries."""
        self.books.now = now
        self.books.note(Kind.STOP, {})
        self._checkpoint()
        return self.commit()

    def recover(self, now: Now) -> Outcome:
        """After a bug in `take`: trust only the journal, and have the dealer confirm the round."""
        self.fusion.failed()
        self.books.note_results()
        entries = self.journal.commit()
        self._resume(now)
        outcome = self.commit()
        return Outcome([*entries, *outcome.entries], outcome.state, outcome.answers)

    def _resume(self, now: Now) -> None:
        setup, restarted = self.setup, self.journal.head.seq > 0
        books = self.books = Books(self.journal, setup.rules, now)
        table = views.table_info(setup, self.referee).model_dump()
        books.stamp = {"currency": table["currency"], "shadow": table["shadow"]}
        books.note(Kind.START, {"version": version("table-controller"), "table": table})
        self._unapplied = {
            name: event
            for name, event in setup.settings().items()
            if books.standing.configured.get(name) != format_event(event)
        }
        if not self.referee.has_begun:
            self._apply_settings()
        memory = dict(books.remembered())
        self._habits_named = fingerprint(setup.habits) if setup.habits else memory.get("habits_named")
        if self._habits_named != memory.get("habits_named"):
            memory.pop("habits", None)  # The file is newer than what the table has learnt.
        settings = FusionSettings(
            layout=self._layout,
            has_shoe=setup.config.shoe is not None,
            shadow=setup.config.table.shadow,
            confirm_every_round=setup.config.table.confirm_every_round,
            sideways_is_double=setup.config.camera.sideways_is_double,
            ask_back_bettors=setup.config.camera.ask_back_bettors,
            chips=setup.config.table.chips,
            memory=memory,
            habits=setup.habits or Habits(),
        )
        self.fusion = Fusion(self.referee, books.record, settings)
        books.track_of, self._questions_saved = self.fusion.track_of, 0
        if restarted:
            self.fusion.resumed(now.monotonic_s)
        books.note_results()

    def _apply_settings(self) -> None:
        """A round in play finishes under the settings that it began with."""
        for name, event in list(self._unapplied.items()):
            with contextlib.suppress(Refused):
                if self.referee.has_begun:
                    self.books.record(events.Clear())
                self.books.record(event, setting=name)
                self.books.standing.configured[name] = format_event(self._unapplied.pop(name))
        self._directed.apply(self.books)

    def _is_between_rounds(self) -> bool:
        return not self.referee.has_begun or self.referee.is_play_complete

    def _see(self, sighting: sightings.Sighting, now_s: float) -> None:
        self.books.note(Kind.SIGHTING, sightings.to_json(sighting))
        if isinstance(sighting, sightings.CameraHealth):
            health = Health(ok=sighting.state == "ok", state=sighting.state, message=sighting.message)
            self._set_health(device_of(sighting.camera), health)
        self.fusion.sighting(sighting, now_s)

    def _tick(self, now_s: float) -> None:
        self.fusion.tick(now_s)
        if not self.referee.has_begun:
            self._apply_settings()
        if self.books.since_checkpoint >= CHECKPOINT_EVERY:
            self._checkpoint()

    def _checkpoint(self) -> None:
        self.books.remember(self.fusion.memory() | {"habits_named": self._habits_named})
        self._questions_saved = self.fusion.question_changes
        self.books.checkpoint()
        self.setup.names.forget_old(self.referee.players.values(), self.books.now.wall_s)

    def _order(self, order: Order, now_s: float) -> None:
        command, person = order.command, order.person
        if not self.health["journal"].ok:
            self._doubt_round(command, now_s)
            refusal = Reply(id=command.id, ok=False, error=self.health["journal"].message)
            self._turned_away.append((order, refusal))
            return
        digest = command.digest()
        if earlier := self.journal.command(str(command.id)):
            is_same = earlier.data["digest"] == digest
            if not is_same:
                self._doubt_round(command, now_s)
            reused = {"ok": False, "error": "That id was used for another command. Give each its own."}
            reply = Reply(id=command.id, **(earlier.data["reply"] if is_same else reused))
            self._awaiting_commit.append((order, reply))
            return
        try:
            gate.admit(order, self.referee)
            about = self._obey(order, now_s)
            reply = Reply(id=command.id, ok=True)
        except Refused as refusal:
            about, reply = self.referee.round, Reply(id=command.id, ok=False, error=str(refusal))
            self._doubt_round(command, now_s)
        self._awaiting_commit.append((order, reply))
        if reply.ok or self._refusals.has_room(now_s):
            record = {
                "id": command.id,
                "digest": digest,
                "command": command.recorded() if reply.ok else in_brief(order),
                "source": order.source,
                "by": person and person.id,
                "role": person and person.role,
                "reply": {"ok": reply.ok, "error": reply.error},
            }
            self.books.note(Kind.COMMAND, record, about)

    def _obey(self, order: Order, now_s: float) -> int:
        """Returns the round that the command was about."""
        command, before = order.command, self.referee.round
        if command.do in ("call", "cancel_call"):
            self.supervisor_called = command.do == "call"
        elif isinstance(command, commands.Answer):
            self.fusion.answer(str(command.question), command.choice, now_s)
        elif isinstance(command, commands.Acknowledge):
            self.books.standing.due.acknowledge(command.round, command.revision)
        elif isinstance(command, commands.SeatPlayer):
            self.fusion.keyed(self.setup.names.seat(command, self.referee, self.books.now.wall_s), now_s)
        elif not (
            command.do == "undo" and not names_any_round(command) and self.fusion.withdraw_waiting_key()
        ):
            if gate.may_begin_a_round(command) and self._is_between_rounds():
                self._apply_settings()
            keyed = events_of(command, order.person.id if order.person else "", self.referee)
            if len(keyed) > 1:
                # All or nothing: a refusal must not leave half of an action done.
                self.referee.preview(*keyed)
            for event in keyed:
                self.fusion.keyed(event, now_s)
            self.supervisor_called &= command.do != "ruling"
        if names_any_round(command) or command.do == "clear":
            return command.round or before
        return self.referee.round

    def _doubt_round(self, refused: commands.Command, now_s: float) -> None:
        if refused.do not in _CHANGE_NO_RECORD:
            self.fusion.key_refused(now_s, is_for_next_round=gate.may_begin_a_round(refused))

    def _set_health(self, device: str, health: Health) -> None:
        if health != self.health.get(device):
            self.health[device] = health
            self.books.note(Kind.HEALTH, {"device": device, **health.model_dump()})

    def _note_questions(self) -> None:
        due = self.fusion.questions
        for question in due:
            if question.id not in self._questions_noted:
                self.books.note(Kind.QUESTION, asdict(question), question.round)
        self._questions_noted = {question.id for question in due}
        if self._questions_saved != self.fusion.question_changes:
            self._checkpoint()

    def _new_state(self, entries: list[Entry]) -> State | None:
        # A broker that is back may have forgotten the state, so it is given again, under a new `seq`.
        reconnected = any(entry.data.get("device") == "broker" and entry.data["ok"] for entry in entries)
        if not (
            reconnected or any(entry.kind in (Kind.EVENT, Kind.START, Kind.COMMAND) for entry in entries)
        ):
            return None
        state = views.state(self.setup, self.books.standing, entries[-1])
        # A state that differed only in `seq` would tell that a hidden card had moved.
        before = self.state and self.state.model_copy(update={"seq": state.seq, "wall_s": state.wall_s})
        if before == state and not reconnected:
            return None
        self.state = state
        return state


def device_of(camera: str) -> str:
    """A camera's key in `Controller.health`."""
    return "camera" if camera == sightings.OVERHEAD else f"camera_{camera}"


def _not_heard_yet(fitted: bool) -> Health:
    return Health(ok=False, state="starting" if fitted else "none")
