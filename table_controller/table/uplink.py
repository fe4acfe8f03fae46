"""What the table publishes, and in what order. It has no socket or clock of its own.

A backlog never delays play. The state is only ever the latest. Results, flags and journal entries
wait in the journal, each behind a cursor that moves on the broker's acknowledgement. Pictures go last.
"""

import base64
from collections import deque
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Protocol

from table_controller.bus import replication
from table_controller.bus.client import Message
from table_controller.bus.payloads import Reply, State, Status
from table_controller.bus.topics import Topics
from table_controller.bus.versioned import Payload
from table_controller.journal.entry import Entry, Json, Kind
from table_controller.journal.writer import Journal
from table_controller.table.names import Names
from table_controller.table.records import flag_payload, result_payload

WINDOW = 32  # Unacknowledged messages on one topic.
MAX_REPLIES_IN_FLIGHT = 1000  # Past it a reply is dropped: the sender repeats its id and gets it again.
MAX_PICTURES_WANTED = 64  # Past it a request is dropped: the floor asks again.
ENTRIES_EVERY_S = 1.0  # A flag or a result goes at once, with all before it.
HEAD_EVERY_S = 5.0
PICTURE_YIELDS_S = 2.0


class Transport(Protocol):
    def publish(self, message: Message) -> int | None:
        """A ticket that will be acknowledged, or None if the message was not taken."""


@dataclass
class _Lane:
    """One topic's messages in flight: each ticket, with the `seq` that it brings the cursor to."""

    topic: str
    window: int = WINDOW
    retain: bool = False
    divisible: bool = False
    cursor: int = 0
    sent: int = 0
    behind: bool = True
    in_flight: dict[int, int] = field(default_factory=dict)

    @property
    def room(self) -> int:
        return self.window - len(self.in_flight)


class Uplink:
    def __init__(
        self,
        journal: Journal,
        topics: Topics,
        transport: Transport,
        picture: Callable[[str], bytes | None] = lambda _: None,
        configured: Json | None = None,
    ) -> None:
        """`configured` is for `result_payload`."""
        self._configured = configured
        self._journal = journal
        self._table = topics.table
        self._transport = transport
        self._picture = picture
        self._state = _Lane(topics.of("state"), retain=True)
        self._status = _Lane(topics.of("status"), window=4, retain=True)
        self._replies = _Lane(topics.of("reply"), MAX_REPLIES_IN_FLIGHT)
        self._results = _Lane(topics.of("results"))
        self._flags = _Lane(topics.of("flags"))
        self._entries = _Lane(topics.journal("entries"), window=1, divisible=True)
        self._answers = _Lane(topics.journal("entries"), window=1, divisible=True)
        self._heads = _Lane(topics.journal("head"), window=1)
        self._pictures = _Lane(topics.journal("picture"), window=1, divisible=True)
        self._durable = {"results": self._results, "flags": self._flags, "entries": self._entries}
        for name, lane in self._durable.items():
            lane.cursor = lane.sent = journal.cursor(name)
        self._lane_of_ticket: dict[int, _Lane] = {}
        self._latest_state: State | None = None
        self._wanted_after: int | None = None
        self._wanted_pictures: deque[str] = deque()
        self._entries_due_s = self._head_due_s = 0.0
        self._picture_due_s: float | None = None
        self._saved: tuple[int, ...] = ()

    @property
    def backlog(self) -> int:
        """Journal entries that the broker has yet to acknowledge."""
        return self._journal.head.seq - self._entries.cursor

    def reconnected(self) -> None:
        """The broker may have forgotten the retained state."""
        self._state.behind = True
        self._head_due_s = 0.0

    def acknowledged(self, ticket: int) -> None:
        if lane := self._lane_of_ticket.pop(ticket, None):
            seq = lane.in_flight.pop(ticket)
            if all(seq < other for other in lane.in_flight.values()):
                lane.cursor = seq if lane.in_flight else lane.sent

    def send_state(self, state: State) -> None:
        self._latest_state = state
        self._state.behind = not self._send(self._state, state)

    def send_status(self, status: Status) -> None:
        self._send(self._status, status)

    def send_reply(self, reply: Reply) -> None:
        self._send(self._replies, reply)

    def committed(self, entries: Iterable[Entry]) -> None:
        for entry in entries:
            if entry.kind == Kind.RESULT:
                self._results.behind = True
                self._entries_due_s = 0.0
            elif entry.kind == Kind.FLAG:
                self._flags.behind = True
                self._entries_due_s = 0.0

    def want_entries(self, after: int) -> None:
        self._wanted_after = after

    def want_picture(self, name: str) -> None:
        if name not in self._wanted_pictures and len(self._wanted_pictures) < MAX_PICTURES_WANTED:
            self._wanted_pictures.append(name)

    def send_urgent(self) -> None:
        """The state if it is owed, then results and flags."""
        if self._state.behind and self._latest_state:
            self.send_state(self._latest_state)
        self._catch_up(self._results, Kind.RESULT, self._result)
        self._catch_up(self._flags, Kind.FLAG, flag_payload)

    def send_bulk(self, now_s: float) -> None:
        """What the floor alone needs. For moments when no input waits."""
        journal, entries = self._journal, self._entries
        # A head that came before its entries would have the floor ask for them.
        is_due = now_s >= min(self._entries_due_s, self._head_due_s)
        if entries.room and entries.sent < journal.head.seq and is_due:
            batch = self._batch(entries.sent)
            self._send(entries, batch, batch.entries[-1].seq)
            more = entries.sent > batch.after and entries.sent < journal.head.seq
            self._entries_due_s = now_s if more else now_s + ENTRIES_EVERY_S
        if now_s >= self._head_due_s:
            self._head_due_s = now_s + HEAD_EVERY_S
            head = journal.head
            self._send(
                self._heads,
                replication.Head(journal=journal.id, epoch=journal.epoch, seq=head.seq, hash=head.hash),
            )
        if self._wanted_after is not None and self._answers.room:
            self._send(self._answers, self._batch(self._wanted_after))
            self._wanted_after = None
        elif self._wanted_pictures and self._pictures.room and self._may_send_a_picture(now_s):
            name = self._wanted_pictures.popleft()
            jpeg = self._picture(name)
            encoded = base64.b64encode(jpeg).decode() if jpeg else None
            self._send(self._pictures, replication.Picture(name=name, jpeg_base64=encoded))

    def save_cursors(self) -> None:
        cursors = {name: lane.cursor for name, lane in self._durable.items()}
        if (position := (*cursors.values(), self._journal.head.seq)) != self._saved:
            self._journal.save_cursors(cursors)
            self._saved = position

    def _may_send_a_picture(self, now_s: float) -> bool:
        """Pictures go last, but a topic that the broker refuses must not keep the evidence from the floor."""
        self._picture_due_s = self._picture_due_s or now_s + PICTURE_YIELDS_S
        if self._lane_of_ticket and now_s < self._picture_due_s:
            return False
        self._picture_due_s = None
        return True

    def _result(self, entry: Entry, table: str) -> Payload:
        return result_payload(entry, table, self._journal.first_result_of(entry.round), self._configured)

    def _catch_up(self, lane: _Lane, kind: Kind, payload: Callable[[Entry, str], Payload]) -> None:
        if not (lane.behind and lane.room):
            return
        room = lane.room
        for entry in self._journal.of_kind(kind, lane.sent, room):
            if not self._send(lane, payload(entry, self._table), entry.seq):
                return
        lane.behind = lane.room == 0

    def _batch(self, after: int) -> replication.Entries:
        entries, size_bytes = [], 0
        for stored in self._journal.after(after, replication.MAX_BATCH_ENTRIES):
            entries.append(replication.StoredEntry(seq=stored.seq, body=stored.body, hash=stored.hash))
            size_bytes += len(stored.body)
            if size_bytes >= replication.MAX_BATCH_BYTES:
                break
        journal = self._journal
        names = Names(journal.path.parent).seated_in(entry.body for entry in entries)
        return replication.Entries(
            journal=journal.id, after=after, head=journal.head.seq, entries=entries, names=names
        )

    def _send(self, lane: _Lane, payload: Payload, seq: int = 0) -> bool:
        if not lane.room:
            return False
        ticket = self._transport.publish(Message(lane.topic, payload.encode(), lane.retain, lane.divisible))
        if ticket is None:
            return False
        self._lane_of_ticket[ticket] = lane
        lane.in_flight[ticket] = lane.sent = seq
        return True
