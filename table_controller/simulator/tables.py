"""The real controller as the simulated dealer meets it, on the dealer's own clock."""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Protocol, Self, TypeVar

from firmware_interface.formats import make_decoder
from firmware_interface.line import LineHealth
from table_controller.journal.entry import Entry
from table_controller.journal.writer import Journal, Now
from table_controller.recording.writing import RecordingWriter
from table_controller.simulator.script import LIMITS
from table_controller.simulator.wire import SHOE_FORMAT
from table_controller.table.config import SideCameraSection, TableConfig, load_config
from table_controller.table.controller import Controller
from table_controller.table.inputs import Input, Order, Tick
from table_controller.table.setup import Setup
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import Sighting

T = TypeVar("T")


class Table(Protocol):
    def wait_until(self, now_s: float) -> None:
        """Move the table's clock on."""

    def send(self, item: bytes | Order | Sighting) -> None:
        """Bytes go down the shoe's line. The table takes everything in the order sent."""

    def look(self, question: Callable[[Controller], T]) -> T:
        """What the console shows, once all that was sent has been taken."""

    def new_entries(self) -> list[Entry]:
        """What has been journalled since the last call."""


def table_config(
    rules: str,
    data: Path,
    port: str,
    settings: dict[str, object] | None = None,
    side_cameras: Sequence[str] = (),
) -> TableConfig:
    """The `side_cameras` have no source, so the caller puts their sightings. Raises SettingsError."""
    (minimum, maximum), (pairs_minimum, pairs_maximum) = LIMITS["main"], LIMITS["pairs"]
    table = {
        "rules": rules,
        "data": data,
        "minimum": minimum,
        "maximum": maximum,
        "pairs_minimum": pairs_minimum,
        "pairs_maximum": pairs_maximum,
    }
    flags = {f"table.{key}": value for key, value in table.items()}
    # The simulated house has its dealers key a back bettor who opts out, so the table need not ask.
    flags["camera.ask_back_bettors"] = False
    config = load_config(None, {**flags, "shoe.format": SHOE_FORMAT, "shoe.port": port, **(settings or {})})
    return config.model_copy(update={"side_cameras": dict.fromkeys(side_cameras, SideCameraSection())})


class BenchTable:
    """The table's loop, decoder and journal, with no thread and no network."""

    def __init__(
        self,
        rules: str,
        data: Path,
        layout: Layout | None,
        recording: RecordingWriter | None = None,
        settings: dict[str, object] | None = None,
        side_cameras: Sequence[str] = (),
        opened_wall_s: float | None = None,
    ) -> None:
        setup, self._recording = (
            Setup.load(table_config(rules, data, "loop://", settings, side_cameras), layout),
            recording,
        )
        self._opened_wall_s = opened_wall_s or time.time()
        self._now = Now(0, self._opened_wall_s)
        self._decoder = make_decoder(SHOE_FORMAT)
        self._entries: list[Entry] = []
        with ExitStack() as undo:
            journal = undo.enter_context(Journal(data))
            # This journal is thrown away, so it need not wait for the disk.
            journal.connection.execute("PRAGMA synchronous = OFF")
            self._controller = Controller(setup, journal, self._now)
            self._step(LineHealth(port_open=True, ok=True, message=""))
            self._open = undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def wait_until(self, now_s: float) -> None:
        self._now = Now(now_s, self._opened_wall_s + now_s)
        self._step(Tick())

    def send(self, item: bytes | Order | Sighting) -> None:
        if self._recording and isinstance(item, bytes):
            self._recording.shoe(self._now.monotonic_s, item)
        elif self._recording and isinstance(item, Order):
            self._recording.order(self._now.monotonic_s, item, self._controller)
        for each in self._decoder.feed(item, self._now.monotonic_s) if isinstance(item, bytes) else [item]:
            self._step(each)

    def look(self, question: Callable[[Controller], T]) -> T:
        return question(self._controller)

    def new_entries(self) -> list[Entry]:
        entries, self._entries = self._entries, []
        self._controller.journal.tidy()
        return entries

    def _step(self, item: Input) -> None:
        self._entries += self._controller.step(item, self._now).entries
