"""What every format's decoder and encoder share.

A decoder takes one byte at a time, so its events cannot depend on how the bytes were split into reads.
It never frames by pauses: adapters and device servers add their own.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import dataclass, field

from firmware_interface.events import Noise, PossibleGap, ShoeEvent

# The longest real message, a JSON line from a tag reader, has about 200 bytes.
MAX_PENDING_BYTES = 1024
DAMAGED_CARD = PossibleGap("A card's message arrived damaged", card_lost=True)
DAMAGED_MESSAGE = PossibleGap("A message arrived damaged")

CardTable = Mapping[str, str]
"""A barcode or tag, to its face."""


class Decoder(ABC):
    """Bytes in, events out, with no clock and no I/O."""

    def __init__(self, table: CardTable | None = None, repeat_window_s: float = 0) -> None:
        self.understood = 0
        """How many sound messages have arrived, whether or not they were news."""
        self._table = table or {}
        self._repeat_window_s = repeat_window_s
        self._now_s: float | None = None
        self._pending = bytearray()
        self._events: list[ShoeEvent] = []
        self._begin()

    def feed(self, data: bytes, now_s: float | None = None) -> list[ShoeEvent]:
        """The events that `data` completes. `now_s` is when it arrived, or None for a recording."""
        self._now_s = now_s
        for byte in data:
            self._take(byte)
            if len(self._pending) >= MAX_PENDING_BYTES:
                # The newer half stays, because a real message may have begun in it.
                self._give_up(self._cut(MAX_PENDING_BYTES // 2))
        return self._drain()

    def finish(self) -> list[ShoeEvent]:
        """The stream ended or broke: account for any half message. Feeding may go on afterwards."""
        self._give_up(self._cut())
        return self._drain()

    def _begin(self) -> None:  # noqa: B027
        """Set up whatever the format remembers between messages."""

    @abstractmethod
    def _take(self, byte: int) -> None:
        """Add a byte to `_pending`, and emit what it completes."""

    @abstractmethod
    def _give_up(self, junk: bytes) -> None:
        """Account for bytes that will never be a whole message: as noise, a possible gap or a lost card."""

    def _emit(self, *events: ShoeEvent) -> None:
        self._events += events

    def _skip(self, junk: bytes) -> None:
        if size := len(junk.strip()):
            self._emit(Noise(size))

    def _cut(self, size: int | None = None) -> bytes:
        taken = bytes(self._pending[:size])
        del self._pending[:size]
        return taken

    def _drain(self) -> list[ShoeEvent]:
        events, self._events = self._events, []
        return events


class Encoder(ABC):
    """What a shoe would send. Where a format has no word for something, it sends nothing."""

    @abstractmethod
    def card(self, face: str) -> bytes: ...

    def burn(self, face: str) -> bytes:
        return self.card(face)

    def unread(self) -> bytes:
        return b""

    def cut_card(self) -> bytes:
        return b""

    def restart(self) -> bytes:
        return b""

    def error(self) -> bytes:
        return b""


@dataclass(frozen=True)
class Format:
    """One way of putting cards on the wire. All of them use 8 data bits, no parity and 1 stop bit."""

    name: str
    baud: int
    decoder: type[Decoder]
    encoder: type[Encoder]
    tables: Mapping[str, CardTable] = field(default_factory=dict)
    """Built-in card tables by name. A format with none takes no table."""
    default_table: str | None = None
    repeat_window_s: float = 0
    prints_banners: bool = False
    """Whether plain text that is no message is normal."""
