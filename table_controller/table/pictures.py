"""Decides which rounds keep which pictures, and has a thread of its own do the copying."""

import contextlib
import logging
import queue
import threading
from collections.abc import Callable, Collection
from dataclasses import asdict, dataclass, field
from functools import partial

from table_controller.journal.entry import Entry, Json, Kind
from table_controller.journal.evidence import EvidenceStore, Picture
from table_controller.table.inputs import PicturesKept, PicturesPruned

log = logging.getLogger(__name__)

BUFFERED_ROUNDS = 10
MAX_JOBS = 100  # Past it a round keeps no pictures: they give way before the game does.
LEAD_IN_S = 5.0
LEAD_OUT_S = 2.0


@dataclass
class _Round:
    from_wall_s: float
    to_wall_s: float | None = None
    flagged: bool = False
    pictures: dict[str, Picture] = field(default_factory=dict)


class PictureKeeper:
    """Its methods belong to the table's loop."""

    def __init__(self, store: EvidenceStore, put: Callable[[PicturesKept | PicturesPruned], None]) -> None:
        self._store = store
        self._put = put
        self._rounds: dict[int, _Round] = {}
        self._due: dict[int, float] = {}
        self._jobs: queue.Queue[Callable[[], None] | None] = queue.Queue(MAX_JOBS)
        self._thread = threading.Thread(target=self._work, name="pictures", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._jobs.put(None)
        self._thread.join()

    def pictures(self, round_number: int) -> list[Json]:
        kept = self._rounds.get(round_number)
        return [asdict(picture) for picture in list(kept.pictures.values())] if kept else []

    def notice(self, entry: Entry, now_s: float) -> None:
        begins = entry.kind == Kind.EVENT and entry.data["line"].startswith("deal ")
        error = entry.kind == Kind.FLAG and entry.data.get("severity") == "error"
        if (begins or error) and entry.round > max(self._rounds, default=0):
            self._rounds[entry.round] = _Round(entry.wall_s - LEAD_IN_S)
        if error and (kept := self._rounds.get(entry.round)) and (chips := entry.data.get("chips")):
            # Chips are staked before a round's first card, and paid until after its sweep.
            kept.from_wall_s = min(kept.from_wall_s, entry.wall_s - (chips["before_s"] or 0) - LEAD_OUT_S)
            kept.to_wall_s = kept.to_wall_s and max(kept.to_wall_s, entry.wall_s)
        if error:
            self.keep_all(entry.round, now_s)

    def keep_all(self, round_number: int, now_s: float) -> None:
        """For a flagged round. One that has left the buffer is answered with no pictures."""
        if kept := self._rounds.get(round_number):
            kept.flagged = True
            self._due[round_number] = now_s
        else:
            self._later(lambda: self._put(PicturesKept(round_number, ())))

    def tick(self, in_play: int, held: Collection[int], now_s: float, wall_s: float) -> None:
        for number, kept in self._rounds.items():
            if number < in_play and kept.to_wall_s is None:
                kept.to_wall_s = wall_s + LEAD_OUT_S
                self._due[number] = now_s + LEAD_OUT_S
        for number in [number for number, due_s in self._due.items() if due_s <= now_s]:
            del self._due[number]
            kept = self._rounds[number]
            self._later(partial(self._keep, number, kept, kept.to_wall_s or wall_s, tuple(held)))
        *older, oldest_buffered = sorted(self._rounds)[:-BUFFERED_ROUNDS] or [0]
        if gone := [number for number in older if number not in held and number not in self._due]:
            self._later(partial(self._store.release_before, self._rounds[oldest_buffered].from_wall_s))
            for number in gone:
                del self._rounds[number]

    def _later(self, job: Callable[[], None]) -> None:
        with contextlib.suppress(queue.Full):
            self._jobs.put_nowait(job)

    def _keep(self, number: int, kept: _Round, to_wall_s: float, held: Collection[int]) -> None:
        pictures = self._store.keep(number, kept.from_wall_s, to_wall_s, kept.flagged)
        if new := tuple(picture for picture in pictures if picture.name not in kept.pictures):
            kept.pictures |= {picture.name: picture for picture in new}
            self._put(PicturesKept(number, new))
        if names := self._store.prune(held):
            self._put(PicturesPruned(tuple(names)))

    def _work(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except OSError as error:
                log.warning("Pictures could not be kept (%s); check the disk.", error.strerror)
