"""The sums, and the process that does them. In the floor's own process they would hold up its flags."""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Collection, Sequence
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple, ParamSpec, TypeVar

from table_controller.analysis.house import HouseEdges, house_edges
from table_controller.analysis.judged import judge_box
from table_controller.analysis.reading import ExportReader
from table_controller.analysis.record import RoundRecord, ShoeRecord, shoes_of
from table_controller.analysis.report import report
from table_controller.analysis.rundown import RunDown
from table_controller.floor.errors import FloorError
from table_controller.floor.index import read_entry
from table_controller.journal.entry import Json

Given = ParamSpec("Given")
Found = TypeVar("Found")
_NICENESS = 5
_READER = ExportReader()


class Worker:
    """It starts with its first job, and again if it dies."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._pool: ProcessPoolExecutor | None = None

    def do(self, job: Callable[Given, Found], *arguments: Given.args, **named: Given.kwargs) -> Found:
        with self._lock:
            pool = self._pool = self._pool or ProcessPoolExecutor(
                1, multiprocessing.get_context("spawn"), _begin
            )
        try:
            return pool.submit(job, *arguments, **named).result()
        except BrokenExecutor:
            self.stop()
            raise FloorError("the process that judges play stopped; try again") from None

    def stop(self) -> None:
        with self._lock:
            pool, self._pool = self._pool, None
        if pool:
            pool.shutdown(cancel_futures=True)


def _begin() -> None:
    def end_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(0)

    os.nice(_NICENESS)
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the floor's to handle.
    threading.Thread(target=end_with_parent, daemon=True).start()


@lru_cache(maxsize=5000)
def _round_in(body: str) -> RoundRecord | None:
    """From a result's entry. None if this version cannot referee its notation."""
    entry = read_entry(body)
    lines = entry and entry.data.get("notation")
    try:
        return _READER.read([str(line) for line in lines]) if lines and isinstance(lines, list) else None
    except ValueError:
        return None


class Rated(NamedTuple):
    """What a round's result does not say. The dictionaries are by box and bettor."""

    rules: str
    edges: HouseEdges
    theoretical: dict[tuple[int, int], float]  # the player's gain
    aliases: dict[tuple[int, int], str]  # of those who were seated at the table


def rate_rounds(bodies: Sequence[str]) -> list[Rated | None]:
    """No count goes into these, so they may be shown while the shoe is in play."""
    return [(round_ := _round_in(body)) and _rate(round_) for body in bodies]


def _rate(round_: RoundRecord) -> Rated:
    alone, theoretical = ShoeRecord((round_,), is_counted=False), {}
    for box in round_.boxes:
        # A hand that cannot be valued has no theoretical win. It must not stop the rating of every later one.
        with suppress(ValueError, LookupError, ArithmeticError):
            theoretical[box.box, box.bettor] = judge_box(1, alone, 0, box).theoretical
    return Rated(
        round_.rules.name,
        house_edges(round_.rules),
        theoretical,
        {(box.box, box.bettor): box.player for box in round_.boxes if box.player},
    )


class PlayedShoe(NamedTuple):
    bodies: Sequence[str]  # each round's last result, in order
    places: Collection[tuple[int, int, int]]  # the player's: round, box and bettor


def run_down(shoes: Sequence[PlayedShoe]) -> tuple[Json, list[int]]:
    """The report, and for each of its shoes the place in `shoes`. A gap in the record makes two of one."""
    found, sources = RunDown("this"), []
    for source, (bodies, places) in enumerate(shoes):
        rounds = [_seated(round_, places) for body in bodies if (round_ := _round_in(body))]
        for shoe in shoes_of(rounds):
            if shoe.players:
                found.add(shoe)
                sources.append(source)
    return report(found), sources


def _seated(round_: RoundRecord, places: Collection[tuple[int, int, int]]) -> RoundRecord:
    boxes = (
        box._replace(player="this" if (round_.number, box.box, box.bettor) in places else None)
        for box in round_.boxes
    )
    return round_._replace(boxes=tuple(boxes))
