"""From a card's last serial byte, or a key, to a Mosquitto subscriber holding the new state."""

import sqlite3
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import serial

from benchmarks.figures import Figure, percentile, show
from benchmarks.live import LiveTable
from benchmarks.servers import Mosquitto, wait_for
from firmware_interface.emulator import EmulatedPort
from table_controller.bus.client import Broker, Client, Message

BOXES = range(1, 8)
PAUSE_S = 0.02


def _timed(table: LiveTable, act: Callable[[], object]) -> float:
    time.sleep(PAUSE_S)
    states = table.bus.arrivals["state"]
    while not states.empty():
        states.get()
    started_s = time.perf_counter()
    act()
    return (states.get(timeout=10)[0] - started_s) * 1000


def _key(table: LiveTable, do: str, **fields: object) -> float:
    command = {"id": f"{time.monotonic_ns()}", "do": do, **fields}
    return _timed(table, lambda: table.bus.publish(command))


def _play_round(table: LiveTable, cards_ms: list[float], keys_ms: list[float]) -> None:
    """Seven boxes take a third card and stand, which makes the state as large as it usually gets."""

    def draw(card: str) -> None:
        message = table.encoder.card(card)
        cards_ms.append(_timed(table, lambda: table.port.write(message)))

    keys_ms.extend(_key(table, "bet", box=box, amount="25") for box in BOXES)
    firsts, seconds = ([rank + "CDHS"[box % 4] for box in BOXES] for rank in "57")
    for card in [*firsts, "TS", *seconds]:
        draw(card)
    for box in BOXES:
        draw("6" + "CDHS"[box % 4])
        keys_ms.append(_key(table, "stand", box=box))
    draw("9D")
    keys_ms += [_key(table, "confirm"), _key(table, "clear")]


def _relay(port: str, broker_url: str, folder: str, size_bytes: str) -> None:
    """The least that any table must do: read a line, commit it durably, and publish."""
    database = sqlite3.connect(Path(folder) / "bare.sqlite3", isolation_level=None)
    database.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; CREATE TABLE t (line)")
    client = Client(Broker.from_url(broker_url), [], lambda _: None)
    client.start()
    wait_for(lambda: client.connected)
    state = Message("casino/tables/T1/state", b'{"bare": "%s"}' % (b"x" * int(size_bytes)), retain=True)
    line = serial.Serial(port)
    print("ready", flush=True)
    while True:
        database.execute("INSERT INTO t VALUES (?)", (line.read(9),))
        client.publish(state)


def _figure(what: str, times_ms: list[float], limit_ms: float | None = None) -> Figure:
    p99 = percentile(times_ms, 0.99)
    measured = f"p50 {percentile(times_ms, 0.5):.2f} ms, p99 {p99:.2f} ms ({len(times_ms)} times)"
    return Figure(
        what, measured, f"p99 ≤ {limit_ms} ms" if limit_ms else "", p99 <= limit_ms if limit_ms else None
    )


def without_camera(folder: Path, broker: Mosquitto, rounds: int, *flags: str) -> list[Figure]:
    cards_ms: list[float] = []
    keys_ms: list[float] = []
    bare_ms: list[float] = []
    with LiveTable(folder, broker.url, *flags) as table, EmulatedPort() as port:
        command = [sys.executable, "-m", "benchmarks.latency", port.url, broker.url, str(folder), "2500"]
        with subprocess.Popen(command, stdout=subprocess.PIPE) as relay:
            try:
                if relay.stdout:
                    relay.stdout.readline()
                for _ in range(rounds):
                    _play_round(table, cards_ms, keys_ms)
                    # In turns with the table, so that both meet the same disk and the same neighbours.
                    bare_ms += [_timed(table, lambda: port.write(b"*0D01D5\r\n")) for _ in range(23)]
            finally:
                relay.kill()
        settled = sum(result["status"] == "settled" for result in table.bus.heard["results"])
    if settled != rounds:
        raise RuntimeError(f"only {settled} of {rounds} rounds were settled")
    over_ms = percentile(cards_ms, 0.5) - percentile(bare_ms, 0.5)
    return [
        _figure("Card to subscriber, no camera", cards_ms, 10),
        _figure("Bare commit and publish", bare_ms),
        Figure("The card's p50 over the bare one's", f"{over_ms:.2f} ms", "≤ 2 ms", over_ms <= 2),
        _figure("Key to subscriber, no camera", keys_ms, 10),
    ]


def measure(rounds: int = 45) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch, Mosquitto(Path(scratch) / "broker") as broker:
        return without_camera(Path(scratch), broker, rounds)


if __name__ == "__main__":
    if len(sys.argv) > 2:
        _relay(*sys.argv[1:])
    show(measure(*map(int, sys.argv[1:])))
