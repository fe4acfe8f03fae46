"""The thread that keeps hands, stays and verdicts up to date. It waits for the worker with no lock held."""

import logging
import threading
import time
from collections.abc import Callable

from table_controller.floor.database import UNAVAILABLE, Database
from table_controller.floor.players import jobs, posting, watch
from table_controller.journal.entry import Json

log = logging.getLogger(__name__)

IDLE_S = 1.0
BETWEEN_STEPS_S = 0.05  # so that a backlog leaves the archive's lock free most of the time
AFTER_A_FAULT_S = 10.0


class Analyst:
    def __init__(self, database: Database, floor_is_busy: Callable[[], bool]) -> None:
        self._database, self._worker = database, jobs.Worker()
        self._floor_is_busy = floor_is_busy
        self._stopping = threading.Event()
        self._thread = threading.Thread(target=self._run, name="analyst", daemon=True)
        self.trouble = ""

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join(AFTER_A_FAULT_S)
        self._worker.stop()

    def _run(self) -> None:
        wait_s = IDLE_S
        while not self._stopping.wait(wait_s):
            try:
                # Ratings can wait for a quieter hour, and flags cannot.
                may_hurry = self.step() and not self._floor_is_busy()
                wait_s, self.trouble = BETWEEN_STEPS_S if may_hurry else IDLE_S, ""
            except Exception as error:  # noqa: BLE001 - play is archived all the same, and the pages say so
                # The archive's own faults are reported by the floor's service. A message might quote a card.
                if not (self.trouble or isinstance(error, UNAVAILABLE)):
                    log.warning("Players cannot be rated (%s).", type(error).__name__)
                wait_s, self.trouble = AFTER_A_FAULT_S, type(error).__name__

    def step(self) -> bool:
        """Whether there was anything to do."""
        filed = self._file_hands()
        # Behind a backlog, a verdict would be out of date at once.
        return (filed < posting.BATCH and self._judge_a_player()) or filed > 0

    def _file_hands(self) -> int:
        with self._database.reading() as connection:
            after = posting.filed_up_to(connection)
            batch = posting.unfiled(connection, after)
        if batch:
            rated = self._worker.do(jobs.rate_rounds, [dealt.body or "" for dealt in batch])
            with self._database.writing() as connection:
                posting.file_rounds(connection, after, list(zip(batch, rated, strict=True)))
        return len(batch)

    def _judge_a_player(self) -> bool:
        with self._database.reading() as connection:
            if (player := watch.next_due(connection)) is None:
                return False
            unjudged, history = (
                watch.next_unjudged(connection, player),
                watch.read_history(connection, player),
            )
        figures = None
        try:
            if sum(shoe.hands for shoe in history.about) >= watch.FEWEST_HANDS:
                figures, _ = self._worker.do(jobs.run_down, history.shoes)
        finally:
            # Even after a fault, or one player's record would stand in the way of every other.
            with self._database.writing() as connection:
                watch.mark_judged(connection, unjudged)
                if figures:
                    watch.queue_if_named(connection, player, figures, history, time.time())
        return True

    def run_down(self, player: int) -> tuple[Json, watch.History]:
        """The history's `about` is by the report's shoes."""
        with self._database.reading() as connection:
            history = watch.read_history(connection, player)
        figures, sources = self._worker.do(jobs.run_down, history.shoes)
        return figures, history._replace(about=[history.about[source] for source in sources])
