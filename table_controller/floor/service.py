"""The running floor: the broker's messages go to the pit at once, and to the archive in batches."""

import logging
import random
import threading
import time
from collections.abc import Callable
from itertools import islice
from typing import Protocol

from table_controller.bus import watchdog
from table_controller.bus.client import Client, Connection, Message
from table_controller.bus.management import Report
from table_controller.bus.parts import Joiner, TooLargeError
from table_controller.bus.topics import Topics, table_and_leaf
from table_controller.floor.database import UNAVAILABLE, Database, cause, insert_new
from table_controller.floor.errors import FloorError
from table_controller.floor.inbox import Inbox
from table_controller.floor.ingest import Ingest
from table_controller.floor.limits import MAX_TABLES, check_size, parse
from table_controller.floor.manager import Manager
from table_controller.floor.metrics import Metrics
from table_controller.floor.pit import Pit, Pulse, Shown, read_about, read_holds, read_takings
from table_controller.floor.schema import dealers
from table_controller.floor.search import latest_change
from table_controller.floor.settings import FloorSettings
from table_controller.floor.signer import Signer
from table_controller.journal.entry import Json

log = logging.getLogger(__name__)

STEP_S = 0.1
TILES_EVERY_S = 0.25
CHORES_EVERY_S = 1.0
TAKINGS_AT_ONCE = 25
RETENTION_EVERY_S = 3600.0
STALLED_AFTER_S = 20.0
QUIET_PROOF_S = 6.0  # Longer than between a table's heads.


class Screens(Protocol):
    """Where live changes go. Every call must return at once."""

    def show_on_display(self, table: str, heard: Shown, retained: bool) -> None: ...
    def show_tile(self, table: str, tile: Json | None) -> None: ...
    def show_troubles(self, troubles: list[str]) -> None: ...
    def queue_changed(self) -> None: ...


class FloorService:
    def __init__(self, settings: FloorSettings, database: Database, screens: Screens) -> None:
        self._settings = settings
        self._database = database
        self._screens = screens
        self._ingest = Ingest(database, settings.prefix)
        self.signer = Signer(database)
        self._manager = Manager(database, self.signer, settings.prefix)
        self._reports: dict[str, Report] = {}
        self.lags: dict[str, int] = {}
        self._pit = Pit()
        self._lock = threading.Lock()  # over the pit, the inbox, the reports and the complaints
        self._inbox = Inbox()
        self._joiner = Joiner()
        self._complaints: dict[str, str] = {}
        self._troubles = {"broker": f"The broker at {settings.broker} has not answered yet.", "archive": ""}
        self._hearing_trouble = self._sending_trouble = self._troubles["broker"]
        self._stopping = threading.Event()
        self._stepped_s = time.monotonic()
        self._hearing_since_s: float | None = None
        self._chores_at_s = self._retention_at_s = self._failed_s = 0.0
        self._takings_turn = 0
        self._saved_names: dict[str, str] = {}
        self._latest_change: object = None
        self.metrics = Metrics()
        every = Topics("+", settings.prefix)
        subscriptions = [
            every.of("state"),
            every.of("status"),
            every.of("flags"),
            every.journal("report"),
            *self._ingest.subscriptions,
        ]
        # The floor finds its own gaps. Acknowledging would only cost time, and hold the broker to a window.
        self._listener = Client(
            settings.broker, subscriptions, self.hear, self._connection_changed, only_listens=True
        )
        self._client = Client(settings.broker, [], lambda _: None, self._sending_changed)
        # Two threads, so that the pit stays live while the database is slow or away.
        self._threads = [
            threading.Thread(target=self._repeat, args=work, name=name, daemon=True)
            for name, work in (
                ("archive", (self._archive, STEP_S)),
                ("pit", (self._show_tiles, TILES_EVERY_S)),
            )
        ]

    @property
    def troubles(self) -> dict[str, str]:
        """For the broker and the archive: what is wrong, or nothing."""
        stalled = time.monotonic() - self._stepped_s > STALLED_AFTER_S
        return self._troubles | (
            {"archive": "The archive is not keeping up; check its database."} if stalled else {}
        )

    @property
    def hearing_s(self) -> float:
        """How long the broker has been heard without a break."""
        since_s = self._hearing_since_s
        return 0.0 if since_s is None else time.monotonic() - since_s

    def is_busy(self) -> bool:
        return self._inbox.is_crowded

    def pulses(self) -> dict[str, Pulse]:
        with self._lock:
            return self._pit.pulses(time.monotonic())

    def start(self) -> None:
        for thread in self._threads:
            thread.start()
        self._client.start()
        self._listener.start()

    def stop(self) -> None:
        self._stopping.set()
        self._listener.stop()
        self._client.stop()
        for thread in self._threads:
            thread.join(STALLED_AFTER_S)

    def _connection_changed(self, connection: Connection) -> None:
        self._hearing_since_s = (
            (self._hearing_since_s or time.monotonic()) if self._listener.connected else None
        )
        self._hearing_trouble = connection.message
        self._report("broker", self._hearing_trouble or self._sending_trouble)

    def _sending_changed(self, connection: Connection) -> None:
        self._sending_trouble = connection.message
        self._report("broker", self._hearing_trouble or self._sending_trouble)

    def _report(self, part: str, trouble: str) -> None:
        if trouble != self._troubles[part]:
            self._troubles[part] = trouble
            log.log(logging.WARNING if trouble else logging.INFO, trouble or f"The {part} is answering.")

    def hear(self, message: Message) -> None:
        self.metrics.messages.inc()
        table, leaf = table_and_leaf(message.topic) or ("", "")
        with self._lock:
            try:
                if not table:
                    raise FloorError(f"{message.topic[:100]!r} has no valid table id")
                if leaf in ("state", "status", "flags"):
                    if heard := self._pit.hear(table, leaf, message.payload, time.monotonic(), time.time()):
                        self._screens.show_on_display(table, heard, message.retain)
                elif (whole := self._joiner.take(message.topic, message.payload)) is not None:
                    self._enqueue(table, leaf, Message(message.topic, whole))
            except (FloorError, TooLargeError) as error:
                self.metrics.refused.inc()
                self._complaints.setdefault(table if len(self._complaints) < MAX_TABLES else "", str(error))

    def _enqueue(self, table: str, leaf: str, message: Message) -> None:
        check_size(leaf, message.payload)
        if leaf != "report":
            if not self._inbox.offer(table, message):
                self.metrics.dropped.inc()
        elif len(self._reports) < MAX_TABLES:
            report, unread = parse(Report, leaf, message.payload), self._reports.get(table)
            if unread and unread.kit_digest == report.kit_digest:
                report.kit = report.kit or unread.kit
            self._reports[table] = report

    def _repeat(self, work: Callable[[], None], every_s: float) -> None:
        started_s = time.monotonic()
        while not self._stopping.wait(max(0.001, started_s + every_s - time.monotonic())):
            started_s = time.monotonic()
            work()

    def _show_tiles(self) -> None:
        now_s = time.monotonic()
        with self._lock:
            tiles = self._pit.changed_tiles(now_s)
            self.metrics.tables_online.set(len(self._pit.online(now_s)))
        for table, tile in tiles.items():
            self._screens.show_tile(table, tile)
        self._screens.show_troubles([trouble for trouble in self.troubles.values() if trouble])
        # From this thread, since a restart cannot mend the database and would blank the pit.
        if all(thread.is_alive() for thread in self._threads):
            watchdog.notify("WATCHDOG=1")

    def _archive(self) -> None:
        try:
            with self.metrics.step_seconds.time():
                self._step(time.monotonic())
        except Exception as error:  # noqa: BLE001 - the next step may do better, and the screens say so
            why = cause(error) if isinstance(error, (*UNAVAILABLE, FloorError)) else type(error).__name__
            self._report(
                "archive", f"The archive cannot be used ({why}). The tables keep their journals meanwhile."
            )
            self._failed_s = time.monotonic()
            self._stopping.wait(1)
        self._stepped_s = time.monotonic()

    def _step(self, now_s: float) -> None:
        with self._lock:
            messages = self._inbox.take(self._ingest.awaited)
            complaints, self._complaints = self._complaints, {}
        for table, why in complaints.items():
            self._ingest.complain(table, why)
        chores_due = now_s >= self._chores_at_s
        if chores_due:
            self._chores_at_s = now_s + CHORES_EVERY_S
        stored = self._ingest.entries_stored
        for request in self._ingest.step(messages, now_s, time.time()):
            self._client.publish(request)
        self.metrics.entries.inc(self._ingest.entries_stored - stored)
        with self._database.reading() as connection:
            if (latest := latest_change(connection)) != self._latest_change:
                self._latest_change = latest
                self._screens.queue_changed()
        if chores_due:
            self._do_chores()
            self._manage(now_s)
        if now_s >= self._retention_at_s:
            with self._database.writing() as connection:
                more = self._settings.retention.sweep(connection, time.time())
            self._retention_at_s = now_s + (CHORES_EVERY_S if more else RETENTION_EVERY_S)
        # With a full disk only writing fails, so an idle step proves little.
        if messages or now_s - self._failed_s > QUIET_PROOF_S:
            self._report("archive", "")

    def _manage(self, now_s: float) -> None:
        with self._lock:
            reports, self._reports, online = self._reports, {}, self._pit.online(now_s)
        self._manager.take(reports, time.time())
        for directive in self._manager.step(online, now_s):
            self._client.publish(directive)

    def _do_chores(self) -> None:
        self.lags = self._ingest.lags
        self.metrics.backlog.set(sum(self.lags.values()))
        with self._lock:
            first = self._takings_turn if self._takings_turn < len(self._pit.tables) else 0
            tables = list(islice(self._pit.tables, first, first + TAKINGS_AT_ONCE))
            unexplained, nameless = self._pit.unexplained, self._pit.nameless
            asked = random.sample(list(unexplained), min(len(unexplained), TAKINGS_AT_ONCE))
            new_names = dict(self._pit.dealer_names.items() - self._saved_names.items())
        self._takings_turn = first + TAKINGS_AT_ONCE
        with self._database.reading() as connection:
            takings = read_takings(connection, tables, self._settings.calendar.shift(time.time())[1])
            holds = read_holds(connection, {name: unexplained[name] for name in asked})
            about = read_about(connection, nameless)
        with self._lock:
            for table, described in about.items():
                self._pit.set_archived(table, described)
            for table, found in holds.items():
                self._pit.set_holds(table, found, time.monotonic(), time.time())
            for table, taken in takings.items():
                self._pit.set_takings(table, taken)
        if new_names:
            with self._database.writing() as connection:
                connection.execute(dealers.delete().where(dealers.c.id.in_(new_names)))
                rows = [{"id": dealer, "name": name} for dealer, name in new_names.items()]
                connection.execute(insert_new(connection, dealers), rows)
            self._saved_names |= new_names
