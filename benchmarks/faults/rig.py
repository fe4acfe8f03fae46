"""A table's real loop and journal, and the floor's real ingest, under a plan of faults."""

from concurrent.futures import Future
from pathlib import Path
from random import Random

from benchmarks.faults.lens import Lens
from benchmarks.faults.network import Network
from benchmarks.faults.plan import Fault, Kind, Plan
from firmware_interface.events import PossibleGap
from firmware_interface.formats import make_decoder
from firmware_interface.line import LineHealth
from table_controller.access.staff import Person
from table_controller.bus.client import Connection, Message
from table_controller.bus.command import Command
from table_controller.bus.payloads import Reply
from table_controller.bus.replication import Request
from table_controller.bus.topics import Topics
from table_controller.floor.ingest import Ingest
from table_controller.journal.entry import Entry
from table_controller.journal.evidence import EvidenceStore
from table_controller.journal.writer import Journal, Now
from table_controller.table.controller import Controller
from table_controller.table.inbox import Inbox
from table_controller.table.inputs import Order
from table_controller.table.loop import Acknowledged, Item, Loop
from table_controller.table.pictures import PictureKeeper
from table_controller.table.setup import Setup
from table_controller.table.uplink import Uplink

EPOCH_S = 1_800_000_000
FLOOR_EVERY_S = 20.0
CHORES_EVERY_S = 0.5


class Crash(BaseException):
    """As `kill -9`: nothing in the table can catch it."""


class MortalJournal(Journal):
    def __init__(self, folder: Path, durable: list[Entry]) -> None:
        super().__init__(folder)
        # The process dies here, never the machine, so there is no need to wait for the disk.
        self.connection.execute("PRAGMA synchronous = OFF")
        self.doom: Kind | None = None
        self._durable = durable

    def commit(self) -> list[Entry]:
        if self.staged and self.doom == "crash_before_commit":
            raise Crash
        entries = super().commit()
        self._durable += entries
        if entries and self.doom:
            raise Crash
        return entries


class Rig:
    def __init__(self, setup: Setup, shoe_format: str, plan: Plan, ingest: Ingest, rng: Random) -> None:
        self.setup, self.network, self.lens = setup, Network(), Lens()
        self.now_s = 0.0
        self.active: set[Kind] = set()
        self.durable: list[Entry] = []
        self.replies: list[tuple[Command, Reply]] = []
        self.bugs = 0
        self.loop: Loop | None = None
        self._format, self._plan, self._ingest, self._rng = shoe_format, plan, ingest, rng
        self._crashes = [fault for fault in plan.faults if fault.kind.startswith("crash")]
        self._for_floor: list[Message] = []
        self._back_s = self._floor_s = self._chores_s = 0.0
        self._lag_s, self._step_s = rng.uniform(0.3, 1.8), rng.choice((-86_400, -3600, -5, 3600))
        self.advance(0)

    def advance(self, now_s: float) -> None:
        self.now_s = self.network.now_s = now_s = max(now_s, self.now_s)
        self.active = active = self._plan.active(now_s)
        if self.loop is None and now_s >= self._back_s:
            self._start()
        if self.loop is None:
            return
        self._break_things()
        if self.setup.layout:
            lag_s = self._lag_s if "camera_lagging" in active else 0
            for sighting in self.lens.told(now_s, "camera_frozen" in active, lag_s):
                self._take(sighting)
        if now_s >= self._chores_s:
            self._chores_s = now_s + CHORES_EVERY_S
            self._take(None)
        for ticket, message in self.network.deliver():
            self._take(Acknowledged(ticket))
            if "/journal/" in message.topic and "floor_away" not in active:
                self._for_floor.append(message)
        if now_s >= self._floor_s and "floor_away" not in active:
            self.run_floor()

    def run_floor(self) -> None:
        self._floor_s, heard, self._for_floor = self.now_s + FLOOR_EVERY_S, self._for_floor, []
        for request in self._ingest.step(heard, self.now_s, EPOCH_S + self.now_s):
            if self.network.up:
                self._take(Request.model_validate_json(request.payload))

    def draw(self, data: bytes) -> bool:
        """Send a card down the line. Returns whether it arrived whole."""
        rng, active = self._rng, self.active
        if self.loop is None or active & {"unplugged", "line_loss"}:
            return False
        if "line_damage" in active:
            place = rng.randrange(len(data))
            data = data[:place] + bytes([data[place] ^ 1 << rng.randrange(8)]) + data[place + 1 :]
        if "line_doubling" in active and rng.random() < 0.3:
            data *= 2
        if "line_noise" in active:
            data = rng.randbytes(rng.randint(1, 12)) + data
        head = self._journal.head.seq
        for event in self._decoder.feed(data, self.now_s):
            self._take(event)
        if self.loop is None and not any(e.kind == "shoe" and e.data.get("card") for e in self._since(head)):
            return False
        return "line_damage" not in active

    def key(self, command: Command, person: Person) -> Reply | None:
        """None if no reply came."""
        waiter: Future[Reply] = Future()
        self._take(Order(command, person, "console", waiter=waiter))
        if not waiter.done() or "disk_failing" in self.active:
            return None
        self.replies.append((command, waiter.result()))
        return waiter.result()

    def spare(self) -> None:
        """No crash that has yet to strike will."""
        self._crashes.clear()
        self._journal.doom = None

    def close(self) -> None:
        if self.loop:
            self.bugs += int(self.loop.metrics.faults.labels("software").collect()[0].samples[0].value)  # type: ignore[index]
        self.loop = None
        self._journal.close()

    def _since(self, seq: int) -> list[Entry]:
        return [entry for entry in self.durable if entry.seq > seq]

    def _clock(self) -> Now:
        return Now(self.now_s, EPOCH_S + self.now_s + ("clock_step" in self.active) * self._step_s)

    def _start(self) -> None:
        config = self.setup.config
        self._journal = MortalJournal(config.data, self.durable)
        uplink = Uplink(self._journal, Topics(config.table.id), self.network)
        keeper = PictureKeeper(EvidenceStore(config.data, 10), lambda _: None)
        controller = Controller(self.setup, self._journal, self._clock())
        self.loop = Loop(controller, Inbox(), uplink, keeper, self._clock, lambda: self.now_s)
        self.lens.restart(self.now_s)
        self._plugged: bool | None = None
        self._disk_failing = False
        self._dying: Fault | None = None

    def _break_things(self) -> None:
        active, network = self.active, self.network
        if self._crashes and self._crashes[0].from_s <= self.now_s and not self._dying:
            self._dying = self._crashes.pop(0)
            self._journal.doom = self._dying.kind
        if self._disk_failing != ("disk_failing" in active):
            self._disk_failing = not self._disk_failing
            self._journal.connection.execute(f"PRAGMA query_only = {int(self._disk_failing)}")
            self._take(None)
        if self._plugged != (plugged := "unplugged" not in active):
            reopened, self._plugged = plugged and self._plugged is not None, plugged
            self._decoder = make_decoder(self._format)
            self._take(LineHealth(plugged, plugged, ""))
            if reopened:
                self._take(PossibleGap("The port was opened again."))
        if "broker_forgets" in active:
            network.retained.clear()
        network.delay_s = 4.0 if "broker_slow" in active else 0.0
        if self.loop and network.up != (up := not active & {"broker_down", "broker_forgets"}):
            network.up = up
            self._take(Connection(up, "" if up else "The broker is away."))

    def _take(self, item: Item | None) -> None:
        """None stands for the loop's chores."""
        if self.loop is None:
            return
        try:
            self.loop.chores() if item is None else self.loop.take_batch(item, self.now_s)
        except Crash:
            self.close()
            self.network.lose_client()
            self._back_s = self.now_s + (self._dying.until_s - self._dying.from_s if self._dying else 0)
