"""The messages that a broker has yet to accept. It has no socket, thread or clock.

Nothing is dropped but a retained message that a later one replaces. What the broker refuses holds up
only its own topic, and what is too large for the broker holds up nothing.
"""

from collections import deque
from collections.abc import Callable
from dataclasses import dataclass, field, replace

from table_controller.bus import parts

RETRY_S = 1.0
MAX_IN_FLIGHT = 200
HANG_UPS_TO_BLAME = 3
BLAME_S = 300.0
# MQTT 3.1.1 brokers do not tell their limit, and some take no more than 1 MB.
MAX_PART_BYTES = 512 * 1024
# Of a PUBLISH, besides topic and payload: type, length, the topic's length, packet id, properties.
_OVERHEAD_BYTES = 10


@dataclass(frozen=True, slots=True)
class Message:
    topic: str
    payload: bytes
    retain: bool = False
    divisible: bool = False
    """Its readers can join `parts`."""


@dataclass(frozen=True, slots=True)
class Letter:
    ticket: int
    message: Message
    last: bool = True  # of its message's parts


@dataclass
class _Hold:
    """A topic that the broker refuses. Its oldest letter is tried again, alone."""

    retry_s: float
    letters: list[Letter] = field(default_factory=list)


class Outbox:
    def __init__(self, on_done: Callable[[int], object]) -> None:
        self._on_done = on_done
        self._waiting: deque[Letter] = deque()
        self._in_flight: dict[int, Letter] = {}  # by packet id
        self._holds: dict[str, _Hold] = {}
        self._too_large: list[Letter] = []
        self._newest_retained: dict[str, int] = {}
        self._refusals: dict[str, tuple[str, float]] = {}  # by topic: why, and when last
        self._window, self._packet_bytes = MAX_IN_FLIGHT, 2**28
        self._harmless_bytes = 1024  # the largest payload that the broker is known to take
        self._hang_ups = 0
        self._blamed: tuple[int, float] | None = None  # a size of payload, and until when

    @property
    def busy(self) -> bool:
        """Whether any letter is on its way. One that the broker will not take is not."""
        return bool(self._waiting or self._in_flight)

    def add(self, letter: Letter) -> None:
        self._waiting.append(letter)
        if letter.message.retain:
            self._newest_retained[letter.message.topic] = letter.ticket

    def connected(self, receive_maximum: int, packet_bytes: int, now_s: float) -> None:
        """A new connection knows nothing of the last one's letters, and may have other limits."""
        self._window, self._packet_bytes = min(receive_maximum, MAX_IN_FLIGHT), packet_bytes
        self._blame_size(now_s)
        held = [letter for hold in self._holds.values() for letter in hold.letters]
        self._send_again([*self._in_flight.values(), *held, *self._too_large])
        self._in_flight, self._holds, self._too_large = {}, {}, []

    def send(self, publish: Callable[[Message], int], now_s: float) -> None:
        """Publish all that the broker's window allows. `publish` gives the packet id."""
        self._drop_replaced()
        if self._blamed and now_s >= self._blamed[1]:
            self._send_again(self._too_large)
            self._blamed, self._too_large = None, []
        for hold in self._holds.values():
            if hold.letters and now_s >= hold.retry_s and len(self._in_flight) < self._window:
                hold.retry_s = float("inf")
                letter = hold.letters.pop(0)
                self._in_flight[publish(letter.message)] = letter
        while self._waiting and len(self._in_flight) < self._window:
            letter = self._waiting.popleft()
            message = letter.message
            room = self._packet_bytes - len(message.topic.encode()) - _OVERHEAD_BYTES
            part_bytes = min(room, MAX_PART_BYTES)
            if self._blamed:
                room, part_bytes = min(room, self._blamed[0] - 1), min(part_bytes, self._harmless_bytes)
            if message.divisible and len(message.payload) > part_bytes >= parts.MIN_PART_BYTES:
                self._divide(letter, part_bytes)
            elif len(message.payload) > room:
                self._too_large.append(letter)
            elif message.topic in self._holds:
                self._holds[message.topic].letters.append(letter)
            else:
                self._in_flight[publish(message)] = letter

    def accepted(self, packet: int) -> None:
        letter = self._in_flight.pop(packet)
        self._harmless_bytes = max(self._harmless_bytes, len(letter.message.payload))
        if hold := self._holds.pop(letter.message.topic, None):
            self._send_again(hold.letters)
        if letter.last:
            self._on_done(letter.ticket)

    def refused(self, packet: int, why: str, now_s: float) -> None:
        letter = self._in_flight.pop(packet)
        hold = self._holds.setdefault(letter.message.topic, _Hold(now_s))
        hold.retry_s = now_s + RETRY_S
        hold.letters = sorted([letter, *hold.letters], key=lambda each: each.ticket)
        self._refusals[letter.message.topic] = why, now_s

    def trouble(self, now_s: float) -> str:
        """What the broker will not take, as the end of a sentence about it."""
        for topic, (why, at_s) in list(self._refusals.items()):
            # It lingers, or a broker that takes every other message would flood the journal with faults.
            if topic in self._holds or now_s - at_s < 2 * RETRY_S:
                return f"refuses messages on {topic} ({why}), so they wait; check its access list and quotas"
            del self._refusals[topic]
        if self._too_large:
            topic = self._too_large[0].message.topic
            return f"takes no packet as large as a message on {topic}, so that waits; raise its size limit"
        return ""

    def _blame_size(self, now_s: float) -> None:
        """Some brokers tell no limit, and hang up on a message that is over it."""
        largest = max((len(letter.message.payload) for letter in self._in_flight.values()), default=0)
        self._hang_ups = self._hang_ups + 1 if largest > self._harmless_bytes else 0
        self._blamed = (largest, now_s + BLAME_S) if self._hang_ups >= HANG_UPS_TO_BLAME else None

    def _divide(self, letter: Letter, part_bytes: int) -> None:
        *early, last = (
            replace(letter.message, payload=p) for p in parts.split(letter.message.payload, part_bytes)
        )
        self._send_again(
            [*(Letter(letter.ticket, part, last=False) for part in early), replace(letter, message=last)]
        )

    def _send_again(self, letters: list[Letter]) -> None:
        in_order = sorted(letters, key=lambda letter: letter.ticket)
        self._waiting.extendleft(reversed(in_order))

    def _drop_replaced(self) -> None:
        for letters in (self._too_large, *(hold.letters for hold in self._holds.values())):
            newest = self._newest_retained
            for old in [e for e in letters if e.message.retain and e.ticket < newest[e.message.topic]]:
                letters.remove(old)
                self._on_done(old.ticket)
