"""Records a live table. The loop only queues lines; any trouble ends the recording, never the game."""

import contextlib
import logging
import threading
from collections import deque
from collections.abc import Iterator, Sequence
from dataclasses import replace
from importlib.metadata import version
from typing import Any

from firmware_interface.line import LineHealth
from table_controller.bus.payloads import Health
from table_controller.game.errors import SettingsError
from table_controller.journal.entry import Entry, Kind
from table_controller.journal.writer import Journal, Now
from table_controller.recording import folder as names
from table_controller.recording.lines import (
    LONGEST_S,
    MAIN_CAMERA,
    MAX_LINES,
    STOPPED,
    CameraFault,
    Directive,
    InputLine,
    Line,
    LiveLine,
    SideChange,
)
from table_controller.recording.standing import standing_of
from table_controller.recording.store import Store
from table_controller.recording.writing import RecordingWriter, command_line
from table_controller.table.controller import Controller
from table_controller.table.inputs import FromFloor, Input, KeyRefused, Order, Tick
from table_controller.table.setup import Setup
from table_controller.table.tap import ShoeBytes
from table_controller.vision.layout import Layout
from table_controller.vision.link import Link
from table_controller.vision.side.link import SideSetUp
from table_controller.vision.sightings import OVERHEAD, CameraHealth, Sighting, camera_of

log = logging.getLogger(__name__)

_WRITE_EVERY_S = 0.5
_FINISH_S = 5.0
_MOST_WAITING = 20_000
# Longer than a card may take from the shoe to the record.
_SECRET_S = 10.0
_LAG_STEP_S = 0.1
# A replay finds these in the film for itself.
_SEEN_IN_FILM = ("ok", "dark", "covered", "knocked", "mirrored", "uncalibrated")


class LiveRecording:
    """Implements `Tap`."""

    def __init__(self, store: Store) -> None:
        self.health = Health(ok=True, state="ok")
        self._store = store
        self._cameras: Sequence[Link] = ()
        self._origin_s = self._at_s = 0.0
        self._lags_s: dict[str, float] = {}
        self._begun = self._line_count = 0
        self._sound_cameras: set[str] = set()
        self._waiting: deque[Line] = deque()
        self._due_s = -1.0  # Lines from before this time may be written.
        self._dropped_frames: deque[int] = deque()
        self._end: InputLine | None = None
        self._ended = threading.Event()
        self._thread: threading.Thread | None = None

    def begin(self, setup: Setup, journal: Journal, cameras: Sequence[Link], now: Now) -> None:
        self._origin_s, self._cameras = now.monotonic_s, cameras
        with self._or_end():
            self._store.open_part()
            writer = RecordingWriter(self._store.part, setup.config, setup.layout if cameras else None)
            writer.add(LiveLine(at_s=0, start={"version": version("table-controller"), "wall_s": now.wall_s}))
            if standing := standing_of(journal):
                self._add(InputLine(at_s=0, resume=standing))
            for link in cameras:
                film = self._store.part / names.film_of(link.camera)
                link.start_filming(film, self._origin_s, self._hear_of_film)
            self._thread = threading.Thread(target=self._write, args=(writer,), name="recording", daemon=True)
            self._thread.start()

    def heard(self, item: Input | ShoeBytes | SideSetUp, now: Now, controller: Controller) -> None:
        if self._end:
            return
        with self._or_end():
            at_s = self._at_s = round(now.monotonic_s - self._origin_s, 3)
            match item:
                case ShoeBytes():
                    self._add(InputLine(at_s=at_s, shoe=item.data))
                case Tick():
                    self._let_through(controller)
                case Order():
                    self._order(item, controller)
                case KeyRefused():
                    self._add(InputLine(at_s=at_s, turned_away=True))
                case LineHealth():
                    # Its message may name a device server.
                    self._add(InputLine(at_s=at_s, shoe_line=replace(item, message="")))
                case Layout():
                    self._add(InputLine(at_s=at_s, layout=item))
                case SideSetUp(camera, view, chips, is_aimed):
                    change = SideChange(camera=camera, view=view, chips=chips, is_aimed=is_aimed)
                    self._add(InputLine(at_s=at_s, side=change))
                case FromFloor(details=None) if not controller.journal.command(item.id):
                    directive = Directive(id=item.id, by=item.by, do=item.do, line=item.line)
                    self._add(InputLine(at_s=at_s, floor=directive))
                case _ if isinstance(item, Sighting):
                    self._sighting(item, now)

    def concluded(self, entries: list[Entry], controller: Controller) -> None:
        if self._end or not entries:
            return
        with self._or_end():
            referee = controller.referee
            if referee.round > self._begun and referee.cards_dealt:
                self._begun = referee.round
                self._add(LiveLine(at_s=self._at_s, began=referee.round))
            for entry in entries:
                if entry.kind == Kind.RESULT:
                    self._add(LiveLine(at_s=self._at_s, result=entry.data["result"]))
                elif entry.kind == Kind.QUESTION:
                    self._add(LiveLine(at_s=self._at_s, question=entry.data))

    def finish(self) -> None:
        self._end = self._end or InputLine(at_s=self._at_s, end=STOPPED)
        self._ended.set()
        if self._thread:
            self._thread.join(_FINISH_S)
        self._store.close()

    def _order(self, order: Order, controller: Controller) -> None:
        """A replay has neither this disk nor the ids that were used before it began."""
        if not controller.health["journal"].ok:
            order = replace(order, denied="The journal could not be written.")
        elif earlier := controller.journal.command(str(order.command.id)):
            if earlier.data["digest"] == order.command.digest():
                return
            order = replace(order, denied="Its id had been used for another command.")
        self._add(command_line(self._at_s, order, controller))

    def _sighting(self, sighting: Sighting, now: Now) -> None:
        name, sound = (
            MAIN_CAMERA if camera_of(sighting) == OVERHEAD else camera_of(sighting),
            self._sound_cameras,
        )
        if isinstance(sighting, CameraHealth):
            is_sound = sighting.state in _SEEN_IN_FILM
            if not (is_sound and name in sound):
                fault = CameraFault(state="ok" if is_sound else sighting.state, name=name)
                self._add(InputLine(at_s=self._at_s, camera=fault))
            (sound.add if is_sound else sound.discard)(name)
        lag_s = round(min(max(now.monotonic_s - sighting.at_s, 0), 60), 3)
        if name in sound and abs(lag_s - self._lags_s.get(name, 0)) > _LAG_STEP_S:
            self._lags_s[name] = lag_s
            self._add(InputLine(at_s=self._at_s, camera_lag_s=lag_s, lagging=name))

    def _let_through(self, controller: Controller) -> None:
        """As with the journal, nobody can read a hole card off the disk while its round is in play."""
        referee = controller.referee
        if referee.rules.hole_card == "none":
            self._due_s = self._at_s
        elif not referee.has_begun or referee.is_play_complete:
            self._due_s = max(self._due_s, self._at_s - _SECRET_S)
        if self._at_s > LONGEST_S - 60:
            self._give_up(f"a part lasts at most {LONGEST_S // 86400} days")

    def _add(self, line: Line) -> None:
        self._waiting.append(line)
        self._line_count += 1
        if len(self._waiting) > _MOST_WAITING:
            self._give_up("inputs came faster than they could be written")
        elif self._line_count >= MAX_LINES - 100:
            self._give_up(f"a part holds at most {MAX_LINES:,} inputs")

    def _hear_of_film(self, report: dict[str, Any]) -> None:
        self._dropped_frames.append(report["dropped"])
        if report["failure"]:
            self._give_up(f"its film cannot be written: {report['failure']}")

    def _write(self, writer: RecordingWriter) -> None:
        with self._or_end():
            while not self._ended.wait(_WRITE_EVERY_S):
                writer.add(*self._take(self._due_s))
                for link in self._cameras:
                    link.release_film(self._due_s)
                with self._or_end():
                    self._store.check_room()
            end = self._end or InputLine(at_s=self._at_s, end=STOPPED)
            # A table that plays on may have a hole card down.
            lines = self._take(end.at_s if end.end == STOPPED else self._due_s)
            at_s = end.at_s if end.end == STOPPED else max(self._due_s, 0)
            writer.add(*lines, end.model_copy(update={"at_s": at_s}))
        self._waiting.clear()

    def _take(self, until_s: float) -> list[Line]:
        lines = []
        while self._waiting and self._waiting[0].at_s <= until_s:
            lines.append(self._waiting.popleft())
        if dropped := sum(self._dropped_frames.popleft() for _ in range(len(self._dropped_frames))):
            lines.append(LiveLine(at_s=max(until_s, 0), dropped_frames=dropped))
        return lines

    @contextlib.contextmanager
    def _or_end(self) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            self._give_up(error.strerror or type(error).__name__)
        except SettingsError as error:
            self._give_up(str(error))
        except Exception as error:  # noqa: BLE001
            # The exception's own text could name a hidden card.
            self._give_up(f"a bug, {type(error).__name__}; please report it")

    def _give_up(self, why: str) -> None:
        if self.health.ok:
            message = (
                f"Nothing more is recorded in {self._store.folder} ({why}). Play goes on. To record again, "
                "mend that or name another folder, and restart the table."
            )
            self.health = Health(ok=False, state="stopped", message=message)
            log.warning("%s", message)
            for link in self._cameras:
                link.stop_filming()
        self._end = self._end or InputLine(at_s=min(self._at_s, LONGEST_S), end=why)
        self._ended.set()
