"""The shoe's line: a thread that reads, decodes, reconnects by itself and says how it is."""

import logging
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from firmware_interface.card_table import open_decoder
from firmware_interface.diagnosis import Diagnosis
from firmware_interface.events import PossibleGap, ShoeEvent
from firmware_interface.formats import find_format
from firmware_interface.port import Port, PortError, check_port

T = TypeVar("T")

_FIRST_RETRY_S, _LONGEST_RETRY_S = 0.05, 0.5
# Longer than a device server's connection attempt, which cannot be interrupted.
_STOP_S = 10
_NO_TABLE = "No card table is set, so every card is unread. Make one with `table-controller shoe learn`."
REOPENED = PossibleGap("The shoe's port was reopened")

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class LineHealth:
    port_open: bool
    ok: bool
    """The port is open, and nothing suggests that cards are being missed."""
    message: str
    """One plain sentence or two, with the next step. It never holds a card's face."""


class ShoeLine:
    """The callbacks run on the line's thread, so they should only enqueue."""

    def __init__(
        self,
        format: str,
        port: str,
        on_event: Callable[[ShoeEvent], object],
        on_health: Callable[[LineHealth], object],
        baud: int | None = None,
        *,
        table: str | Path | None = None,
        repeat_window_s: float | None = None,
        on_bytes: Callable[[bytes], object] | None = None,
    ) -> None:
        chosen = find_format(format)
        self._url = port
        self._baud = chosen.baud if baud is None else baud
        check_port(port, self._baud)
        self._decoder = open_decoder(format, table, repeat_window_s)
        self._diagnosis = Diagnosis(format, self._baud)
        self._setup_problem = _NO_TABLE if chosen.tables and not (table or chosen.default_table) else None
        self._listening = LineHealth(True, True, f"Listening for {format} on {port} at {self._baud} baud.")
        self._on_event = on_event
        self._on_health = on_health
        self._on_bytes = on_bytes
        self._health: LineHealth | None = None
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="shoe", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(_STOP_S)

    def _run(self) -> None:
        was_open = False
        retry_s = _FIRST_RETRY_S
        while not self._stopping.is_set():
            try:
                # A lost port is closed at once, or the adapter would come back under a new name.
                with Port(self._url, self._baud) as port:
                    if was_open:
                        self._deliver([REOPENED])
                    was_open = True
                    self._report_open()
                    while not self._stopping.is_set():
                        if self._read(port):
                            retry_s = _FIRST_RETRY_S
            except PortError as error:
                self._deliver(self._decoder.finish())
                self._report(LineHealth(False, False, str(error)))
                self._stopping.wait(retry_s)
                retry_s = min(2 * retry_s, _LONGEST_RETRY_S)

    def _read(self, port: Port) -> bool:
        data = port.read()
        if data and self._on_bytes:
            _call(self._on_bytes, data)
        self._deliver(self._decoder.feed(data, time.monotonic()))
        self._diagnosis.observe(data, self._decoder.understood)
        self._report_open()
        return bool(data)

    def _deliver(self, events: list[ShoeEvent]) -> None:
        for event in events:
            _call(self._on_event, event)

    def _report_open(self) -> None:
        problem = self._diagnosis.problem or self._setup_problem
        self._report(LineHealth(True, False, problem) if problem else self._listening)

    def _report(self, health: LineHealth) -> None:
        if health != self._health:
            self._health = health
            _call(self._on_health, health)


def _call(callback: Callable[[T], object], value: T) -> None:
    """A listener's fault must not leave the table deaf while its port still looks open."""
    try:
        callback(value)
    except Exception as error:  # noqa: BLE001
        # The error's own text could hold a face.
        log.error("The shoe's listener failed with %s on a %s.", type(error).__name__, type(value).__name__)
