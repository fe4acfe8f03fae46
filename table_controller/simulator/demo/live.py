"""A real table service behind a real pseudo-terminal, kept in step with the simulated dealer's clock.

The table's clock moves only when the dealer's does, so a busy computer slows the game and loses nothing.
"""

import threading
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Self, TypeVar

from firmware_interface.emulator import EmulatedPort
from table_controller.journal.entry import Entry, Kind
from table_controller.journal.writer import Now
from table_controller.simulator.tables import table_config
from table_controller.table.controller import Controller
from table_controller.table.inputs import Order, Tick
from table_controller.table.service import TableService
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import Sighting

T = TypeVar("T")

_PATIENCE_S = 60
# Further behind than this, the game slows down instead of hurrying to catch up.
_MOST_BEHIND_S = 0.3


class Stopped(Exception):
    """The demo is ending."""


class LiveTable:
    """`paced` holds the game to real time. Setting `stopping` makes the dealer's next wait raise Stopped."""

    def __init__(
        self,
        rules: str,
        data: Path,
        settings: dict[str, object],
        layout: Layout | None,
        stopping: threading.Event,
        *,
        paced: bool,
        side_cameras: Sequence[str] = (),
    ) -> None:
        self._stopping, self._paced = stopping, paced
        self._now_s = 0.0
        self._started_s = time.monotonic()
        self._read_to = 0
        self._is_taken = True
        with ExitStack() as undo:
            self._port = undo.enter_context(EmulatedPort())
            config = table_config(rules, data, self._port.url, settings, side_cameras)
            self.service = undo.enter_context(
                TableService(config, lambda: Now(self._now_s, time.time()), layout)
            )
            self.wait_for(lambda table: table.health["shoe"].ok, "open its shoe's port")
            self._open = undo.pop_all()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._open.close()

    def wait_until(self, now_s: float) -> None:
        if not self._is_taken:
            self.look(lambda _: None)
        ahead_s = self._started_s + now_s - time.monotonic() if self._paced else 0
        self._started_s += max(0, -ahead_s - _MOST_BEHIND_S)
        self.pause(ahead_s)
        self._now_s = now_s
        self.service.put(Tick())

    def send(self, item: bytes | Order | Sighting) -> None:
        if isinstance(item, bytes):
            seq = self.look(lambda table: table.journal.head.seq)
            self._port.write(item)
            self.wait_for(
                lambda table: Kind.SHOE in [entry.kind for entry in table.journal.entries(seq)],
                "hear its shoe",
            )
        else:
            self._is_taken = False
            self.service.put(item)

    def look(self, question: Callable[[Controller], T]) -> T:
        if self.service.failure:
            raise self.service.failure
        self._is_taken = True
        return self.service.ask(question, _PATIENCE_S)

    def new_entries(self) -> list[Entry]:
        entries = self.look(lambda table: list(table.journal.entries(self._read_to)))
        self._read_to = entries[-1].seq if entries else self._read_to
        return entries

    def pause(self, seconds: float) -> None:
        if self._stopping.wait(max(0, seconds)):
            raise Stopped

    def wait_for(self, condition: Callable[[Controller], bool], what: str) -> None:
        deadline_s = time.monotonic() + _PATIENCE_S
        while not self.look(condition):
            if time.monotonic() > deadline_s:
                raise TimeoutError(f"the table did not {what} within {_PATIENCE_S} s")
            self.pause(0.001)
