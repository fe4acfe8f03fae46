"""The thread that owns a live table: it takes the inbox through the controller, and publishes."""

import logging
import time
import traceback
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

from table_controller.bus import watchdog
from table_controller.bus.client import Connection
from table_controller.bus.payloads import Question, Reply, Status
from table_controller.bus.replication import Request
from table_controller.journal.database import JournalError
from table_controller.journal.entry import Entry, Kind
from table_controller.journal.writer import Now
from table_controller.table import views
from table_controller.table.controller import Controller, Outcome
from table_controller.table.inbox import Inbox
from table_controller.table.inputs import Input, KeyRefused, Order, Tick
from table_controller.table.metrics import Metrics
from table_controller.table.pictures import PictureKeeper
from table_controller.table.tap import ShoeBytes, Tap
from table_controller.table.uplink import Uplink
from table_controller.vision.side.link import SideSetUp

log = logging.getLogger(__name__)

TICK_S = 0.05
HEARTBEAT_S = 1.0
# After a publish the loop keeps still, so that the network thread has the interpreter to itself.
HUSH_S = 0.003
TIDY_AFTER_S = 0.5
MAX_BATCH = 64


@dataclass(frozen=True, slots=True)
class Acknowledged:
    ticket: int


@dataclass(frozen=True, slots=True)
class Call:
    """Run on the loop, once all that came before it is committed."""

    function: Callable[[], object]


Item = Input | ShoeBytes | SideSetUp | Acknowledged | Request | Reply | Call


class Loop:
    def __init__(
        self,
        controller: Controller,
        inbox: Inbox[Item],
        uplink: Uplink,
        keeper: PictureKeeper,
        clock: Callable[[], Now],
        pace: Callable[[], float] = time.monotonic,
        tap: Tap | None = None,
    ) -> None:
        """`clock` is the game's time, and `pace` times the chores. Only a simulation tells them apart."""
        self._pace = pace
        self._tap = tap
        self.controller = controller
        self.metrics = Metrics()
        self.listeners: list[Callable[[str, Any], object]] = []
        self.latest: dict[str, Any] = {}
        self.alive_s = self._pace()
        self._running = True
        self._inbox = inbox
        self._uplink = uplink
        self._keeper = keeper
        self._clock = clock
        self._online = controller.setup.config.shoe is None
        self._heartbeat_s = self._published_s = 0.0
        self._untidy = self._console_stale = False

    def run(self) -> None:
        chores_s = 0.0
        while self._running:
            if found := self._inbox.get(chores_s - self._pace()):
                published_s = self._published_s
                self.take_batch(*found)
                if self._published_s != published_s:
                    # Under a steady stream the chores still fall due, a tick late at most.
                    chores_s = min(self._published_s + HUSH_S, self.alive_s + 2 * TICK_S)
            if self._pace() >= chores_s:
                self.chores()
                chores_s = self._pace() + TICK_S
        while found := self._inbox.get(0):
            self.take_batch(*found)
        self._publish(self.controller.stop(self._clock()))
        self._uplink.send_bulk(float("inf"))
        self._uplink.save_cursors()

    def stop(self) -> None:
        self._running = False

    def take_batch(self, item: Item, arrived_s: float) -> None:
        """What is already waiting shares one commit."""
        self._take(item)
        for _ in range(MAX_BATCH):
            if not (found := self._inbox.get(0)):
                break
            self._take(found[0])
        outcome = self.controller.commit()
        self._publish(outcome)
        if outcome.state:
            self.metrics.latency.observe(self._pace() - arrived_s)

    def _take(self, item: Item) -> None:
        match item:
            case Acknowledged():
                self._uplink.acknowledged(item.ticket)
            case Reply():
                self._uplink.send_reply(item)
                self._play(KeyRefused())
            case Connection(up=True):
                self._uplink.reconnected()
                self._play(item)
            case Request(want="entries"):
                self._uplink.want_entries(item.after)
            case Request(want="picture"):
                self._uplink.want_picture(item.name)
            case Request():
                if 0 < item.round <= self.controller.referee.round:
                    self._keeper.keep_all(item.round, self._clock().monotonic_s)
            case ShoeBytes() | SideSetUp():
                if self._tap:
                    self._tap.heard(item, self._clock(), self.controller)
            case Call():
                self._publish(self.controller.commit())
                item.function()
            case _:
                self._play(item)

    def _play(self, item: Input) -> None:
        now = self._clock()
        if self._tap:
            self._tap.heard(item, now, self.controller)
        try:
            self.controller.take(item, now)
        except JournalError:
            raise
        except Exception as error:  # noqa: BLE001
            # The exception's own text could name a hidden card.
            where = "".join(traceback.format_tb(error.__traceback__))
            log.error(
                "A bug (%s): the round needs the dealer's confirmation. Please report it.",
                type(error).__name__,
                extra={"where": where},
            )
            self.metrics.faults.labels("software").inc()
            self._publish(self.controller.recover(self._clock()))
            if isinstance(item, Order):
                self._answer(
                    item, Reply(id=item.command.id, ok=False, error="The table failed on this command.")
                )

    def _publish(self, outcome: Outcome) -> None:
        if outcome.state:
            self._uplink.send_state(outcome.state)
        self._uplink.committed(outcome.entries)
        self._uplink.send_urgent()
        for order, reply in outcome.answers:
            self._answer(order, reply)
        for entry in outcome.entries:
            self._notice(entry)
        if self._tap:
            self._tap.concluded(outcome.entries, self.controller)
        if outcome.entries:
            self._published_s = self._pace()
            self._untidy = self._console_stale = True

    def _answer(self, order: Order, reply: Reply) -> None:
        if order.waiter:
            order.waiter.set_result(reply)
        else:
            self._uplink.send_reply(reply)

    def _notice(self, entry: Entry) -> None:
        self.metrics.count(entry)
        if self.controller.setup.layout:
            self._keeper.notice(entry, entry.monotonic_s)
        data = entry.data
        if entry.kind == Kind.QUESTION:
            self._heartbeat_s = 0.0
        elif entry.kind == Kind.HEALTH:
            self._heartbeat_s = 0.0
            if data["device"] in ("shoe", "camera"):
                self._online |= data["ok"] or data["state"] == "garbled"
            if data["device"] != "journal":
                level = logging.INFO if data["ok"] else logging.WARNING
                log.log(level, "%s", data["message"] or f"The {data['device']} is {data['state']}.")
        elif entry.kind == Kind.FLAG and data["type"] == "flag" and not data["silent"]:
            level = logging.WARNING if data["severity"] == "error" else logging.INFO
            about = (entry.round, self.controller.setup.config.table.id, data["code"])
            log.log(level, "Round %s at %s is flagged: %s.", *about, extra={"seq": entry.seq})

    def chores(self) -> None:
        controller, now = self.controller, self._clock()
        self._play(Tick())
        self._publish(controller.commit())
        self._tell_screens()
        self._keeper.tick(controller.referee.round, controller.referee.held, now.monotonic_s, now.wall_s)
        now_s = self.alive_s = self._pace()
        if now_s >= self._heartbeat_s:
            self._heartbeat_s = now_s + HEARTBEAT_S
            self._heartbeat(now)
        self._uplink.send_bulk(now_s)
        if self._untidy and now_s > self._published_s + TIDY_AFTER_S:
            self._untidy = False
            controller.journal.tidy()

    def _tell_screens(self) -> None:
        controller = self.controller
        health = controller.health
        before = self.latest.get("console")
        if controller.journal.staged and before:
            # The referee is ahead of the journal, so the console keeps its last recorded view.
            view = before | {"trouble": views.trouble(health)}
        elif before is None or self._console_stale:
            self._console_stale = False
            standing, called = controller.books.standing, controller.supervisor_called
            view = views.console_view(controller.setup, standing, controller.fusion, health, called)
            view["seq"] = controller.journal.head.seq
        else:
            view = before | views.prompts(controller.fusion, health)
        if controller.state is not self.latest.get("state"):
            self._tell("state", controller.state)
        if view != before:
            self._tell("console", view)

    def _heartbeat(self, now: Now) -> None:
        controller = self.controller
        setup, referee = controller.setup, controller.referee
        status = Status(
            online=True,
            table=views.table_info(setup, referee),
            shoe=controller.health["shoe"],
            camera=controller.health["camera"],
            journal=controller.health["journal"],
            journal_id=controller.journal.id,
            dealer=views.on_duty(setup, referee),
            supervisor_called=controller.supervisor_called,
            question=Question(**asdict(asked)) if (asked := controller.fusion.question) else None,
            texts=setup.texts,
            wall_s=round(now.wall_s, 3),
        )
        before = self.latest.get("status")
        if not controller.health["journal"].ok and (before is None or before.journal.ok):
            log.critical("%s", controller.health["journal"].message)
        # Outsiders take `online` to mean that a card drawn now will be read.
        self._uplink.send_status(status.model_copy(update={"online": self._online}))
        self._uplink.save_cursors()
        self._tell("status", status)
        watchdog.notify("WATCHDOG=1")
        for device, health in controller.health.items():
            if health.state != "none":
                self.metrics.up.labels(device).set(health.ok)
        self.metrics.held.set(len(referee.held))
        self.metrics.backlog.labels("inbox").set(len(self._inbox))
        self.metrics.backlog.labels("uncommitted").set(controller.journal.staged)
        self.metrics.backlog.labels("unsent").set(self._uplink.backlog)

    def _tell(self, name: str, value: object) -> None:
        self.latest[name] = value
        for listener in self.listeners:
            listener(name, value)
