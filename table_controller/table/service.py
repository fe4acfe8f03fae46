"""A live table: the loop, and the threads and processes that feed it."""

import contextlib
import queue
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace
from pathlib import Path
from typing import Any, Self, TypeVar

from pydantic import ValidationError

from firmware_interface.errors import ShoeSetupError
from firmware_interface.line import ShoeLine
from table_controller.access.staff import Person
from table_controller.bus.client import BrokerError, Client, Connection, Message
from table_controller.bus.command import MAX_COMMAND_BYTES, Command, MalformedCommandError, parse_command
from table_controller.bus.embedded import EmbeddedBroker, kept_secret
from table_controller.bus.payloads import Health, Reply
from table_controller.bus.replication import Request
from table_controller.bus.topics import Topics
from table_controller.fusion.model.habits import Habits
from table_controller.game.errors import Refused, SettingsError
from table_controller.journal.database import JournalError
from table_controller.journal.entry import Json
from table_controller.journal.evidence import EvidenceStore
from table_controller.journal.reserve import Reserve, describe_loss
from table_controller.journal.writer import CommitError, Journal, Now
from table_controller.table import gate
from table_controller.table.calibrating import Calibrating
from table_controller.table.config import TableConfig
from table_controller.table.controller import Controller
from table_controller.table.inbox import Inbox
from table_controller.table.inputs import Input, Order
from table_controller.table.loop import Acknowledged, Call, Item, Loop
from table_controller.table.pictures import PictureKeeper
from table_controller.table.setup import Setup
from table_controller.table.steward import Glimpse, Steward
from table_controller.table.tap import ShoeBytes, Tap
from table_controller.table.uplink import Uplink
from table_controller.table.views import recalled
from table_controller.vision.layout import Layout
from table_controller.vision.layout_file import LayoutError
from table_controller.vision.link import CameraLink, Link
from table_controller.vision.side.link import SideLink
from table_controller.vision.sightings import CameraHealth, Sighting
from table_controller.vision.source import CameraError

T = TypeVar("T")

WAIT_S = 10.0
MAX_PROOFS_WAITING = 16
# A command that is too long gets a reply up to this size. A longer one never leaves an MQTT 5 broker.
MAX_HEARD_BYTES = 8 * 2**20
_BUSY = "The table has too many commands waiting. Send this one again in a moment."


def system_clock() -> Now:
    return Now(time.monotonic(), time.time())


def _mode_and_is_between_rounds(controller: Controller) -> tuple[str, bool]:
    referee = controller.referee
    # A finished round counts until it is swept: the dealer may still be paying it.
    return referee.mode, not referee.has_begun


class TableService:
    """Implements `TableHandle`."""

    def __init__(
        self,
        config: TableConfig,
        clock: Callable[[], Now] = system_clock,
        layout: Layout | None = None,
        tap: Tap | None = None,
    ) -> None:
        """With `layout`, the caller will `put` sightings. Raises SettingsError or JournalError."""
        self.config = config
        self._tap = tap
        self.stopped = threading.Event()
        self.failure: BaseException | None = None
        self._setup = Setup.load(config, layout)
        self._inbox: Inbox[Item] = Inbox()
        self._proofs: queue.Queue[Command | None] = queue.Queue(MAX_PROOFS_WAITING)
        self._topics = Topics(config.table.id, config.broker.prefix)
        self._running = contextlib.ExitStack()
        self._store = EvidenceStore(config.data, config.camera.evidence_budget_mb)
        self._keeper = PictureKeeper(self._store, self.put)
        try:
            self._connect_devices()
        except (ShoeSetupError, CameraError, BrokerError, LayoutError) as error:
            raise SettingsError(str(error)) from None
        with contextlib.ExitStack() as undo:
            journal = undo.enter_context(Journal(config.data))
            configured = config.table.model_dump(include={"currency", "shadow"})
            uplink = self._uplink = Uplink(
                journal, self._topics, self._client, self._picture_bytes, configured
            )
            if tap:
                tap.begin(self._setup, journal, self._cameras, clock())
                undo.callback(tap.finish)
            controller = Controller(self._setup, journal, clock())
            self._loop = Loop(controller, self._inbox, uplink, self._keeper, clock, tap=tap)
            self._running.push(undo.pop_all())
        self.calibrating = Calibrating(
            config.data,
            lambda: self.ask(_mode_and_is_between_rounds, WAIT_S),
            lambda command: self._carry_out(Order(command, source="calibration")),
        )
        self._reserve = Reserve(config.data)
        self._loop.listeners.append(self._each_heartbeat)

    def _connect_devices(self) -> None:
        config, topics, put = self.config, self._topics, self._inbox.put
        shoe, source, layout = config.shoe, config.camera.address(), self._setup.layout
        self._line = shoe and ShoeLine(
            shoe.format,
            shoe.port,
            put,
            put,
            shoe.baud,
            table=shoe.table,
            repeat_window_s=shoe.repeat_window_s,
            on_bytes=(lambda data: put(ShoeBytes(data))) if self._tap else None,
        )
        self.camera = (
            CameraLink(source, layout, config.data, self._sighting, ca_file=config.camera.ca_file)
            if source and layout
            else None
        )
        self._layout = layout
        self.side_cameras = {
            name: SideLink(address, layout, config.files_of(name), put, side.ca_file)
            for name, side in config.side_cameras.items()
            if layout and (address := side.address(f"side_cameras.{name}"))
        }
        self._cameras: list[Link] = [*filter(None, [self.camera]), *self.side_cameras.values()]
        self._embedded = None
        if (broker := config.broker.broker()) is None:
            self._embedded = EmbeddedBroker(secret=kept_secret(config.data))
            broker = self._embedded.broker
        self.broker = broker
        self._offline = Message(topics.of("status"), b'{"online": false}', retain=True)
        self._client = Client(
            broker,
            [
                topics.of("command"),
                topics.journal("request"),
                *([topics.journal("directive")] if config.floor.key else []),
            ],
            self._message,
            self._connection_changed,
            lambda ticket: put(Acknowledged(ticket)),
            self._offline,
            retain_as_published=True,
            max_packet_bytes=MAX_HEARD_BYTES,
        )
        self._steward = Steward(self._setup, self._client, lambda: self.ask(self._glimpse, WAIT_S), put)

    def start(self) -> None:
        """Devices that are missing are retried while the table carries on."""
        on_stop = self._running.callback
        loop = threading.Thread(target=self._run, name="table", daemon=True)
        loop.start()
        for device in (self._line, *self._cameras):
            if device:
                device.start()
        if self._embedded:
            self._embedded.start()
            on_stop(self._embedded.stop)
        self._client.start()
        self._keeper.start()
        if self.config.floor.key:
            self._steward.start()
        threading.Thread(target=self._check_proofs, name="proofs", daemon=True).start()
        threading.Thread(target=self._end_calibrations, name="calibrating", daemon=True).start()
        # These run last to first: the sources fall silent, the loop drains, and the broker hears goodbye.
        on_stop(self._client.stop, self._offline)
        on_stop(loop.join)
        on_stop(self._inbox.put, Call(self._finish))
        on_stop(self._proofs.put, None)
        on_stop(self._keeper.stop)
        on_stop(self._steward.stop)
        for device in (self._line, *self._cameras):
            if device:
                on_stop(device.stop)

    def stop(self) -> None:
        self._running.close()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def put(self, item: Input) -> None:
        self._inbox.put(item)

    def ask(self, question: Callable[[Controller], T], timeout_s: float = 60) -> T:
        """Run `question` on the loop, after all that is queued. Raises what it raises, or TimeoutError."""
        answer: Future[T] = Future()

        def call() -> None:
            try:
                answer.set_result(question(self._loop.controller))
            except Exception as error:  # noqa: BLE001
                answer.set_exception(error)

        self._inbox.put(Call(call))
        return answer.result(timeout_s)

    def subscribe(self, listener: Callable[[str, Any], object]) -> None:
        def add() -> None:
            self._loop.listeners.append(listener)
            for name, value in self._loop.latest.items():
                listener(name, value)

        self._inbox.put(Call(add))

    def people(self) -> list[Person]:
        return self._setup.staff.people()

    def sign_in(self, staff_id: str, pin: str, source: str) -> Person:
        return self._setup.staff.check(staff_id, pin, time.monotonic(), source)

    def submit(self, command: Command, person: Person) -> Reply:
        return self._carry_out(gate.prove(command, self._setup.staff, time.monotonic(), person, "console"))

    def _carry_out(self, order: Order) -> Reply:
        waiter: Future[Reply] = Future()
        command = order.command
        if not self._inbox.offer(replace(order, waiter=waiter)):
            return Reply(id=command.id, ok=False, error=_BUSY)
        try:
            return waiter.result(WAIT_S)
        except TimeoutError:
            return Reply(
                id=command.id, ok=False, error="The table could not record that yet. Call the technician."
            )

    def recall(self, round_number: int) -> Json | None:
        def look_up(controller: Controller) -> Json | None:
            if controller.journal.staged:
                return None
            found = recalled(controller.referee, round_number)
            # More than one picture would tell the table that a silent flag has been raised.
            flagged = any(flag["severity"] == "error" for flag in found["flags"])
            return found | {"pictures": self._keeper.pictures(round_number) if flagged else []}

        try:
            return self.ask(look_up, WAIT_S)
        except (Refused, TimeoutError):
            return None

    def picture(self, name: str) -> Path | None:
        return self._store.path(name)

    def deck_report(self) -> Json | None:
        return self.ask(lambda controller: controller.fusion.deck_report(), WAIT_S) if self._layout else None

    def chips_report(self) -> Json | None:
        return self.ask(self._chips_report, WAIT_S)

    def _chips_report(self, controller: Controller) -> Json | None:
        return controller.fusion.stakes.report() if self.config.side_cameras else None

    def habits(self) -> Habits | None:
        return self.ask(lambda controller: controller.fusion.habits, WAIT_S) if self._layout else None

    def boxes_in_rules(self) -> int:
        return self.ask(lambda controller: controller.referee.rules.boxes, WAIT_S)

    def health(self) -> Json:
        devices = dict(self._loop.controller.health)
        if not self._client.is_alive:
            stopped = "The table's connection to its broker has stopped. Restart the table."
            devices["broker"] = Health(ok=False, state="stopped", message=stopped)
        turning = time.monotonic() - self._loop.alive_s < 5
        ok = turning and all(each.ok or each.state == "none" for each in devices.values())
        if self._tap:  # A table whose recording has stopped is still sound.
            devices["recording"] = self._tap.health
        return {"ok": ok, "loop": {"ok": turning}} | {
            name: each.model_dump() for name, each in devices.items()
        }

    def metrics(self) -> bytes:
        return self._loop.metrics.text()

    def _run(self) -> None:
        try:
            self._loop.run()
        except Exception as error:  # noqa: BLE001
            self.failure = error
        finally:
            self._reserve.release()
            self._commit_the_rest()
            self.stopped.set()

    def _each_heartbeat(self, name: str, _: object) -> None:
        if name == "status":
            self._reserve.fill()

    def _finish(self) -> None:
        self._reserve.release()
        self._loop.stop()

    def _commit_the_rest(self) -> None:
        """What is still only in memory ends with this process, which must then say so."""
        journal = self._loop.controller.journal
        try:
            journal.commit()
        except CommitError:
            self.failure = JournalError(describe_loss(journal))

    def _picture_bytes(self, name: str) -> bytes | None:
        path = self._store.path(name)
        with contextlib.suppress(OSError):
            return path.read_bytes() if path else None
        return None

    def _sighting(self, sighting: Sighting) -> None:
        if isinstance(sighting, CameraHealth) and self.camera and self.camera.layout != self._layout:
            self._layout = self.camera.layout
            self._inbox.put(self.camera.layout)
            for side in self.side_cameras.values():
                side.set_layout(self.camera.layout)
        self._inbox.put(sighting)

    def _glimpse(self, controller: Controller) -> Glimpse:
        deck = controller.fusion.deck_report() if self._layout else None
        chips = self._chips_report(controller)
        return Glimpse(dict(controller.health), controller.referee.rules, deck, self._uplink.backlog, chips)

    def _connection_changed(self, connection: Connection) -> None:
        self._inbox.put(connection)
        self._steward.report_soon()

    def _message(self, message: Message) -> None:
        if message.topic == self._topics.of("command"):
            self._command(message)
        elif message.topic == self._topics.journal("directive"):
            self._steward.hear(message)
        elif not message.retain and len(message.payload) <= MAX_COMMAND_BYTES:
            with contextlib.suppress(ValidationError):
                self._inbox.offer(Request.model_validate_json(message.payload))

    def _command(self, message: Message) -> None:
        if message.retain and not message.payload:
            return  # Someone is clearing a retained command.
        try:
            command = parse_command(message.payload)
        except MalformedCommandError as error:
            self._turn_away(error.command_id, str(error))
            return
        if message.retain:
            self._offer(Order(command, denied="A retained command is refused. Publish it without `retain`."))
        elif command.pin is None:
            self._offer(Order(command))
        else:
            try:
                self._proofs.put_nowait(command)
            except queue.Full:
                self._turn_away(command.id, _BUSY)

    def _end_calibrations(self) -> None:
        while not self.stopped.wait(1):
            self.calibrating.resume_if_due()

    def _check_proofs(self) -> None:
        while command := self._proofs.get():
            self._offer(gate.prove(command, self._setup.staff, time.monotonic(), None, "mqtt"))

    def _offer(self, order: Order) -> None:
        if not self._inbox.offer(order):
            self._turn_away(order.command.id, _BUSY)

    def _turn_away(self, command_id: str | int | None, error: str) -> None:
        """Not journalled, so a flood cannot fill the disk. In a flood the reply itself may be dropped."""
        self._loop.metrics.turned_away.inc()
        self._inbox.offer_reply(Reply(id=command_id, ok=False, error=error))
