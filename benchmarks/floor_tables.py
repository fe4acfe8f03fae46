"""Hundreds of tables in one thread. Each replays, as its own journal, a shift that a controller refereed."""

import base64
import hashlib
import heapq
import json
import queue
import tempfile
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from itertools import count, cycle
from pathlib import Path
from random import Random

from benchmarks.servers import wait_for
from table_controller.access.staff import Person, Role
from table_controller.bus import replication
from table_controller.bus.client import Broker, Client, Message
from table_controller.bus.payloads import Health, OnDuty, State, Status, TableInfo
from table_controller.bus.topics import Topics, table_and_leaf
from table_controller.game.sheet.rules import preset
from table_controller.journal.entry import FIRST_HASH, Entry, Json, Kind, link
from table_controller.simulator.cameras import SightingsCamera
from table_controller.simulator.dealer import Dealer
from table_controller.simulator.glimpses import Noise
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.shift import Shift
from table_controller.simulator.tables import BenchTable
from table_controller.table.controller import HEALTHY
from table_controller.table.inputs import Input
from table_controller.table.records import flag_payload
from table_controller.table.uplink import ENTRIES_EVERY_S, HEAD_EVERY_S

CARD_EVERY_S = 2.0
TABLES_IN_A_PIT = 20
_EARLY_S = 0.005  # A shorter wait is not worth a sleep.
_PICTURE = Random(0).randbytes(150_000)  # as large as a 1080p frame's JPEG
_PICTURE_BASE64 = base64.b64encode(_PICTURE).decode()
_PICTURE_SHA256 = hashlib.sha256(_PICTURE).hexdigest()


@dataclass(frozen=True)
class Commit:
    at_s: float
    entries: list[Entry]
    state: State


class _Recorder(BenchTable):
    def __init__(self, data: Path) -> None:
        self.commits: list[Commit] = []
        super().__init__("mkd", data, FULL_HD.layout)

    def _step(self, item: Input) -> None:
        known = len(self._entries)
        super()._step(item)
        if (entries := self._entries[known:]) and (state := self._controller.state):
            self.commits.append(Commit(entries[0].monotonic_s, entries, state))


def record(rounds: int, mistake_every: int) -> list[Commit]:
    """A shift under a camera, slowed or hurried to a card every two seconds."""
    with tempfile.TemporaryDirectory() as folder, _Recorder(Path(folder)) as table:
        camera = SightingsCamera(FULL_HD.layout, Noise(), 1)
        dealer = Dealer(
            table, camera, FULL_HD.layout, 1, person=Person(id="D1", name="Dealer 1", role=Role.DEALER)
        )
        list(dealer.deal(Shift(preset("mkd"), 1, camera=True, spread=False).rounds(rounds, mistake_every)))
    cards = sum(
        e.kind == Kind.EVENT and e.data["line"].startswith("deal ") for c in table.commits for e in c.entries
    )
    stretch = cards * CARD_EVERY_S / table.commits[-1].at_s
    return [replace(commit, at_s=commit.at_s * stretch) for commit in table.commits]


class _StandIn:
    def __init__(self, number: int, start: Entry, send: Callable[[Message], None]) -> None:
        self.name, self._send = _name(number), send
        self._topics = Topics(self.name)
        self.stored: list[replication.StoredEntry] = []
        self._sent, self._sent_s, self._state_seq = 0, 0.0, 0
        pit = f"Pit {1 + (number - 1) // TABLES_IN_A_PIT}"
        about = {
            **start.data["table"],
            "id": self.name,
            "name": f"BJ {number}",
            "pit": pit,
            "currency": "EUR",
        }
        status = Status(
            online=True,
            table=TableInfo(
                **about | {"cctv": str(100 + number), "limits": {"minimum": "10", "maximum": "500"}}
            ),
            shoe=HEALTHY,
            camera=HEALTHY if number % 37 else Health(ok=False, state="covered"),
            dealer=OnDuty(id=f"D{number}", name=f"Dealer {number}"),
        )
        self._append(start, {**start.data, "table": status.model_dump()["table"]})
        self._status = status.encode()

    def commit(self, commit: Commit) -> None:
        for entry in commit.entries:
            self._append(entry, entry.data)
            if entry.kind == Kind.FLAG:
                self._publish(self._topics.of("flags"), flag_payload(entry, self.name).encode())
                self._sent_s = 0.0
            elif entry.kind == Kind.EVENT and entry.data["line"] == "clear":
                picture = {"name": f"r{entry.round}.jpg", "sha256": _PICTURE_SHA256, "kind": "frame"}
                self._append(
                    replace(entry, kind=Kind.EVIDENCE), {"pictures": [{**picture, "wall_s": time.time()}]}
                )
        if commit.state.seq != self._state_seq:
            self._state_seq = commit.state.seq
            state = commit.state.model_copy(update={"table": self.name, "wall_s": time.time()})
            self._publish(self._topics.of("state"), state.encode(), retain=True)
        self.flush()

    def flush(self) -> None:
        if self._sent < len(self.stored) and time.monotonic() - self._sent_s >= ENTRIES_EVERY_S:
            self._sent, self._sent_s = self._send_entries(self._sent), time.monotonic()

    def beat(self, second: int) -> None:
        self._publish(self._topics.of("status"), self._status, retain=True)
        self.flush()
        if second % HEAD_EVERY_S == 0:
            head = replication.Head(
                journal=self.name, epoch=1, seq=len(self.stored), hash=self.stored[-1].hash
            )
            self._publish(self._topics.journal("head"), head.encode())

    def answer(self, request: replication.Request) -> None:
        if request.want == "entries":
            self._send_entries(request.after)
        elif request.want == "picture":
            picture = replication.Picture(name=request.name, jpeg_base64=_PICTURE_BASE64)
            self._publish(self._topics.journal("picture"), picture.encode())

    def _append(self, entry: Entry, data: Json) -> None:
        seq = len(self.stored) + 1
        body = replace(entry, journal=self.name, seq=seq, wall_s=time.time(), data=data).body()
        previous_hash = self.stored[-1].hash if self.stored else FIRST_HASH
        self.stored.append(replication.StoredEntry(seq=seq, body=body, hash=link(previous_hash, body)))

    def _send_entries(self, after: int) -> int:
        run = self.stored[after : after + replication.MAX_BATCH_ENTRIES]
        batch = replication.Entries(journal=self.name, after=after, head=len(self.stored), entries=run)
        self._publish(self._topics.journal("entries"), batch.encode())
        return after + len(run)

    def _publish(self, topic: str, payload: bytes, retain: bool = False) -> None:
        self._send(Message(topic, payload, retain))


def _name(number: int) -> str:
    return f"BJ{number:03d}"


class _Link:
    def __init__(self, broker: Broker, topics: Topics, on_request: Callable[[Message], None]) -> None:
        self.sent_s: deque[float] = deque()  # of each message that the broker has yet to acknowledge
        self.client = Client(
            broker, [topics.journal("request")], on_request, on_acknowledged=lambda _: self.sent_s.popleft()
        )
        self.client.start()

    def send(self, message: Message) -> None:
        self.sent_s.append(time.monotonic())
        if self.client.publish(message) is None:
            self.sent_s.pop()


class Tables:
    """Each starts at its own place in the recording.

    They share one connection, which spares the cores a thread for each, unless `apart` is set.
    """

    def __init__(self, broker: Broker, tables: int, recording: list[Commit], apart: bool = False) -> None:
        self._requests: queue.SimpleQueue[Message] = queue.SimpleQueue()
        numbers = range(1, tables + 1)
        served = [Topics(_name(number)) for number in numbers] if apart else [Topics()]
        self._links = [_Link(broker, topics, self._requests.put) for topics in served]
        wait_for(lambda: all(each.client.connected for each in self._links), "the broker")
        start = recording[0].entries[0]
        made = (_StandIn(number, start, each.send) for number, each in zip(numbers, cycle(self._links)))
        self._tables = {table.name: table for table in made}
        chance = Random(tables)
        scripts = [self._script(table, recording, chance) for table in self._tables.values()]
        self._due = heapq.merge(*scripts, key=lambda each: each[0])
        self._started_s = time.monotonic()
        self._late_s = 0.0

    @property
    def behind_s(self) -> float:
        """On too slow a computer the tables cannot keep their pace, or the broker cannot."""
        now_s = time.monotonic()
        oldest_s = min(min(each.sent_s.copy(), default=now_s) for each in self._links)
        return max(0, self._late_s) + now_s - oldest_s

    @property
    def heads(self) -> dict[str, str]:
        """The hash of each journal's last entry, which covers all before it."""
        return {name: table.stored[-1].hash for name, table in self._tables.items()}

    @property
    def entries(self) -> int:
        return sum(len(table.stored) for table in self._tables.values())

    def run(self, seconds: float, dealing: bool = True) -> None:
        until_s = time.monotonic() + seconds
        while time.monotonic() < until_s:
            at_s, table, what = next(self._due)
            self._late_s = time.monotonic() - self._started_s - at_s
            if self._late_s < -_EARLY_S:
                time.sleep(-self._late_s)
            if isinstance(what, int):
                table.beat(what)
            elif dealing:
                table.commit(what)
            while not self._requests.empty():
                message = self._requests.get()
                name, _ = table_and_leaf(message.topic) or ("", "")
                self._tables[name].answer(replication.Request(**json.loads(message.payload)))

    def close(self) -> None:
        for each in self._links:
            each.client.stop()

    @staticmethod
    def _script(
        table: _StandIn, recording: list[Commit], chance: Random
    ) -> Iterator[tuple[float, _StandIn, Commit | int]]:
        from_s, phase_s = chance.uniform(1, recording[-1].at_s * 0.7), chance.uniform(0, HEAD_EVERY_S)
        commits = ((c.at_s - from_s, table, c) for c in recording if c.at_s >= from_s)
        beats = ((n + phase_s % 1, table, n + int(phase_s)) for n in count())
        return heapq.merge(commits, beats, key=lambda each: each[0])
