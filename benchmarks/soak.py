"""A real table process deals for a very long time: does anything grow, and does it still restart at once?"""

import shutil
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import psutil
from rich.progress import track

from benchmarks.figures import Figure, show
from benchmarks.live import LiveTable
from benchmarks.servers import Mosquitto
from table_controller.journal.backup import back_up

# Short rounds, so that a year's worth takes minutes: a blackjack, a bust and a drawn 21.
HANDS = ("AS 9D KH", "TS 5D 6H QC", "7S 6D 4H KC 9C 3D")
OVERDRAW_EVERY = 300  # Nobody rules, so the held rounds reach their limit and stay there.


@dataclass(frozen=True)
class Footprint:
    """Of a process and its children."""

    memory_mb: float
    threads: int
    files: int

    @classmethod
    def of(cls, pid: int) -> Self:
        family = [parent := psutil.Process(pid), *parent.children(recursive=True)]
        return cls(
            sum(each.memory_info().rss for each in family) / 2**20,
            sum(each.num_threads() for each in family),
            sum(each.num_fds() for each in family),
        )

    def figure(self, what: str, later: Self) -> Figure:
        flat = later.memory_mb <= self.memory_mb * 1.1 and later.threads <= self.threads + 1
        measured = (
            f"{self.memory_mb:.0f} → {later.memory_mb:.0f} MB, {self.threads} → {later.threads} threads, "
            f"{self.files} → {later.files} files"
        )
        return Figure(what, measured, "flat", flat and later.files <= self.files + 2)


def _play(table: LiveTable, number: int) -> float:
    """Returns the milliseconds from the round's cards, sent at once, to its confirmed result."""
    bus, cards = table.bus, HANDS[number % len(HANDS)].split()
    if number % OVERDRAW_EVERY == 2:
        cards.append("2H")
    bus.publish({"id": f"r{number}", "do": "bet", "box": 1 + number % 7, "amount": "25"})
    if not bus.arrivals["reply"].get(timeout=30)[1]["ok"]:
        raise RuntimeError(f"the bet of round {number} was refused")
    started_s = time.perf_counter()
    table.port.write(b"".join(map(table.encoder.card, cards)))
    wanted = (number, "held" if number % OVERDRAW_EVERY == 2 else "settled")
    bus.wait("state", lambda state: number in state["unconfirmed"])
    bus.publish({"id": f"c{number}", "do": "confirm"})
    bus.arrivals["reply"].get(timeout=30)
    while True:
        at_s, result = bus.arrivals["results"].get(timeout=30)
        if (result["round"], result["status"]) == wanted:
            bus.forget()
            return (at_s - started_s) * 1000


def _restart_s(table: LiveTable) -> float:
    times_s = []
    for _ in range(5):
        table.kill()
        times_s.append(table.start())
    return statistics.median(times_s)


def measure(rounds: int = 100_000) -> list[Figure]:
    tenth, third = rounds // 10, rounds // 3
    with (
        tempfile.TemporaryDirectory() as scratch,
        Mosquitto(Path(scratch) / "broker") as broker,
        LiveTable(Path(scratch), broker.url) as table,
    ):
        times_ms, early = [], Path(scratch) / "early.sqlite3"
        for number in track(range(1, rounds + 1), "Soak", transient=True):
            times_ms.append(_play(table, number))
            if number == tenth:
                back_up(table.data, early)
            elif number == third:
                warm = Footprint.of(table.process.pid)
        last, late_s = Footprint.of(table.process.pid), _restart_s(table)
        size_mb = (table.data / "journal.sqlite3").stat().st_size / 2**20
        table.kill()
        shutil.rmtree(table.data)
        table.data.mkdir()
        early.rename(table.data / "journal.sqlite3")
        early_s = _restart_s(table)
    before_ms, after_ms = (
        statistics.median(times_ms[third : third + tenth]),
        statistics.median(times_ms[-tenth:]),
    )
    return [
        warm.figure(f"From round {third} to round {rounds}", last),
        Figure(
            "A short round's cards to its result, median",
            f"{before_ms:.1f} → {after_ms:.1f} ms",
            "flat",
            after_ms <= before_ms * 1.25,
        ),
        Figure(
            f"Restart with {tenth} rounds, then {rounds}",
            f"{early_s:.2f} s, {late_s:.2f} s ({size_mb:.0f} MB)",
            "≤ 3 s, no slower",
            late_s <= min(3, early_s * 1.15),
        ),
    ]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
