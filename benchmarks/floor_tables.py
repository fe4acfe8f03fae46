"""A thousand tables in one thread. Each replays, as its own journal, a shift that a controller refereed.

All that they will send is written out beforehand, so that playing it takes little from the floor.
"""

import base64
import hashlib
import heapq
import queue
import socket
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import count
from pathlib import Path
from random import Random

from benchmarks.servers import wait_for
from table_controller.access.staff import Person, Role
from table_controller.bus import replication
from table_controller.bus.client import Broker, Client, Message
from table_controller.bus.payloads import Health, OnDuty, State, Status, TableInfo
from table_controller.bus.topics import Topics
from table_controller.bus.versioned import Payload
from table_controller.game.sheet.rules import preset
from table_controller.journal.entry import FIRST_HASH, Entry, Json, Kind, link
from table_controller.simulator.cameras import SightingsCamera
from table_controller.simulator.dealer import Dealer
from table_controller.simulator.noise import Noise
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.shift import Shift
from table_controller.simulator.tables import BenchTable
from table_controller.table.controller import HEALTHY
from table_controller.table.inputs import Input
from table_controller.table.records import flag_payload
from table_controller.table.uplink import ENTRIES_EVERY_S, HEAD_EVERY_S

CARD_EVERY_S = 2.0
TABLES_IN_A_PIT = 20
_TICK_S = 0.005
_PICTURE = Random(0).randbytes(150_000)  # as large as a 1080p frame's JPEG
_PICTURE_BASE64 = base64.b64encode(_PICTURE)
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


@dataclass(frozen=True, slots=True)
class _Sending:
    at_s: float
    table: "_StandIn"
    entries: int  # how many the table has written by then
    message: Message
    packet: bytes


class _StandIn:
    """Its times are seconds of play, and its clock reads `epoch_s` at 0."""

    def __init__(self, number: int, start: Entry, epoch_s: float, plan: deque[_Sending]) -> None:
        self.name, self._epoch_s, self._plan = f"BJ{number:03d}", epoch_s, plan
        self.topics = Topics(self.name)
        self.stored: list[replication.StoredEntry] = []
        self.written = 1
        self._sent, self._sent_s, self._state_seq = 0, -1.0, 0
        about = {"id": self.name, "name": f"BJ {number}", "pit": f"Pit {1 + (number - 1) // TABLES_IN_A_PIT}"}
        about |= {"currency": "EUR", "cctv": str(100 + number)}
        self._status = Status(
            online=True,
            table=TableInfo(**start.data["table"] | about | {"limits": {"minimum": "10", "maximum": "500"}}),
            shoe=HEALTHY,
            camera=HEALTHY if number % 37 else Health(ok=False, state="covered"),
            dealer=OnDuty(id=f"D{number}", name=f"Dealer {number}"),
        )
        self._append(0, start, {**start.data, "table": self._status.model_dump()["table"]})

    def commit(self, at_s: float, commit: Commit) -> None:
        for entry in commit.entries:
            self._append(at_s, entry, entry.data)
            if entry.kind == Kind.FLAG:
                self._publish(at_s, self.topics.of("flags"), flag_payload(entry, self.name))
            if entry.kind in (Kind.FLAG, Kind.RESULT):
                self._sent_s = -ENTRIES_EVERY_S
            elif entry.kind == Kind.EVENT and entry.data["line"].startswith("clear"):
                picture = {"name": f"r{entry.round}.jpg", "sha256": _PICTURE_SHA256, "kind": "frame"}
                pictures = [{**picture, "wall_s": self._epoch_s + at_s}]
                self._append(at_s, replace(entry, kind=Kind.EVIDENCE), {"pictures": pictures})
        if commit.state.seq != self._state_seq:
            self._state_seq = commit.state.seq
            state = commit.state.model_copy(update={"table": self.name, "wall_s": self._epoch_s + at_s})
            self._publish(at_s, self.topics.of("state"), state, retain=True)
        self._flush(at_s)

    def beat(self, at_s: float, second: int) -> None:
        status = self._status.model_copy(update={"wall_s": round(self._epoch_s + at_s, 3)})
        self._publish(at_s, self.topics.of("status"), status, retain=True)
        if second % HEAD_EVERY_S:
            self._flush(at_s)
        else:
            self._sent_s = -ENTRIES_EVERY_S
            self._flush(at_s)
            last = self.stored[-1]
            head = replication.Head(journal=self.name, epoch=1, seq=last.seq, hash=last.hash)
            self._publish(at_s, self.topics.journal("head"), head)

    def answer(self, request: replication.Request) -> Message:
        if request.want == "entries":
            return Message(
                self.topics.journal("entries"), self._entries(request.after, self.written).encode()
            )
        picture = b'{"name":"%b","jpeg_base64":"%b"}' % (request.name.encode(), _PICTURE_BASE64)
        return Message(self.topics.journal("picture"), picture)

    def _flush(self, at_s: float) -> None:
        if self._sent < len(self.stored) and at_s - self._sent_s >= ENTRIES_EVERY_S:
            batch = self._entries(self._sent, len(self.stored))
            self._sent, self._sent_s = batch.entries[-1].seq, at_s
            self._publish(at_s, self.topics.journal("entries"), batch)

    def _append(self, at_s: float, entry: Entry, data: Json) -> None:
        seq = len(self.stored) + 1
        body = replace(entry, journal=self.name, seq=seq, wall_s=self._epoch_s + at_s, data=data).body()
        previous_hash = self.stored[-1].hash if self.stored else FIRST_HASH
        self.stored.append(replication.StoredEntry(seq=seq, body=body, hash=link(previous_hash, body)))

    def _entries(self, after: int, head: int) -> replication.Entries:
        run = self.stored[after : min(head, after + replication.MAX_BATCH_ENTRIES)]
        return replication.Entries(journal=self.name, after=after, head=head, entries=run)

    def _publish(self, at_s: float, topic: str, payload: Payload, retain: bool = False) -> None:
        message = Message(topic, payload.encode(), retain)
        self._plan.append(_Sending(at_s, self, len(self.stored), message, _packet(message)))


def _packet(message: Message) -> bytes:
    """An MQTT 3.1.1 PUBLISH at QoS 0, which is how the floor receives any message."""
    topic = message.topic.encode()
    size, length = 2 + len(topic) + len(message.payload), bytearray()
    while size or not length:
        size, digit = divmod(size, 128)
        length.append(digit | (128 if size else 0))
    return bytes([0x30 | message.retain]) + length + len(topic).to_bytes(2) + topic + message.payload


class Tables:
    """Each starts at its own place in the recording.

    They share one bare socket, unless `apart` gives each a real client, as a table has.
    """

    def __init__(self, broker: Broker, tables: int, recording: list[Commit], apart: bool = False) -> None:
        self._requests: queue.SimpleQueue[Message] = queue.SimpleQueue()
        self._plan: deque[_Sending] = deque()
        self._epoch_s, self._planned_s, self._played_s = time.time(), 0.0, 0.0
        self.behind_s = 0.0  # On too slow a computer the tables cannot keep their pace, or the broker cannot.
        self.slow_s = 0.0  # How far their clocks are behind: they stand still between plays.
        start = recording[0].entries[0]
        made = (_StandIn(number, start, self._epoch_s, self._plan) for number in range(1, tables + 1))
        self._tables = {table.name: table for table in made}
        served = [table.topics for table in self._tables.values()] if apart else [Topics()]
        self._clients = {
            each.table: Client(broker, [each.journal("request")], self._requests.put) for each in served
        }
        for client in self._clients.values():
            client.start()
        wait_for(lambda: all(client.connected for client in self._clients.values()), "the broker")
        self._socket = None if apart else socket.create_connection((broker.host, broker.port))
        if self._socket:
            self._socket.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._socket.sendall(b"\x10\x10\x00\x04MQTT\x04\x02\x00\x00\x00\x04load")
            self._socket.recv(4)
        chance = Random(tables)
        scripts = [self._script(table, recording, chance) for table in self._tables.values()]
        self._due = heapq.merge(*scripts, key=lambda each: each[0])

    @property
    def heads(self) -> dict[str, str]:
        """The hash of each journal's last entry, which covers all before it."""
        return {name: table.stored[-1].hash for name, table in self._tables.items()}

    @property
    def entries(self) -> int:
        return sum(len(table.stored) for table in self._tables.values())

    def run(self, seconds: float, dealing: bool = True) -> None:
        self.prepare(seconds, dealing)
        self.play(seconds)

    def prepare(self, seconds: float, dealing: bool = True) -> None:
        self._planned_s += seconds
        for at_s, table, what in self._due:
            if isinstance(what, int):
                table.beat(at_s, what)
            elif dealing:
                table.commit(at_s, what)
            if at_s >= self._planned_s:
                return

    def play(self, seconds: float) -> None:
        self.slow_s = time.time() - self._epoch_s - self._played_s
        until_s = self._played_s + seconds
        while self._played_s < until_s:
            time.sleep(_TICK_S)
            now_s, due = time.time() - self._epoch_s - self.slow_s, []
            self._played_s = min(now_s, until_s)
            while self._plan and self._plan[0].at_s <= self._played_s:
                due.append(sending := self._plan.popleft())
                sending.table.written = sending.entries
                self.behind_s = max(self.behind_s, now_s - sending.at_s)
            while not self._requests.empty():
                request = self._requests.get()
                table = self._tables[request.topic.split("/")[-2]]
                message = table.answer(replication.Request.model_validate_json(request.payload))
                due.append(_Sending(now_s, table, table.written, message, _packet(message)))
            if self._socket:
                self._socket.sendall(b"".join(sending.packet for sending in due))
            else:
                for sending in due:
                    self._clients[sending.table.name].publish(sending.message)

    def close(self) -> None:
        for client in self._clients.values():
            client.stop()
        if self._socket:
            self._socket.close()

    @staticmethod
    def _script(
        table: _StandIn, recording: list[Commit], chance: Random
    ) -> Iterator[tuple[float, _StandIn, Commit | int]]:
        from_s, phase_s = chance.uniform(1, recording[-1].at_s * 0.7), chance.uniform(0, HEAD_EVERY_S)
        commits = ((c.at_s - from_s, table, c) for c in recording if c.at_s >= from_s)
        beats = ((n + phase_s % 1, table, n + int(phase_s)) for n in count())
        return heapq.merge(commits, beats, key=lambda each: each[0])
