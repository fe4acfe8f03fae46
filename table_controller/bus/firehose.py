"""Reads a connection that only listens, at QoS 0, once paho has signed in and subscribed.

paho spends about 0.1 ms on each message, which for a thousand tables is a quarter of a core.
"""

import select
import socket
import ssl
import time
from collections.abc import Callable

from table_controller.bus.outbox import Message

_PUBLISH, _DISCONNECT = 3, 14
_PING, _PUBACK = b"\xc0\x00", b"\x40\x02"
_READ_BYTES = 2**20
# Messages gather for this long between reads, which costs less than waking for each.
_GATHER_S = 0.01


def listen(
    link: socket.socket,
    is_mqtt_5: bool,
    keepalive_s: float,
    max_packet_bytes: int,
    on_message: Callable[[Message], object],
    is_stopping: Callable[[float], bool],
) -> None:
    """Until the connection ends or `is_stopping`, which waits as long as it is told. Raises OSError."""
    reader, waiting = Reader(is_mqtt_5, max_packet_bytes), select.poll()
    waiting.register(link, select.POLLIN)
    heard_s = pinged_s = time.monotonic()
    data = b""
    while not reader.has_ended and not is_stopping(0 if data else _GATHER_S):
        try:
            if not (data := link.recv(_READ_BYTES)):
                return
            heard_s = time.monotonic()
            for message in reader.feed(data):
                on_message(message)
            if reader.acknowledgements:
                del reader.acknowledgements[: link.send(reader.acknowledgements)]
        except (BlockingIOError, ssl.SSLWantReadError):
            data = b""
            if not waiting.poll(250) and time.monotonic() - heard_s > 2 * keepalive_s:
                return
        if time.monotonic() - pinged_s > keepalive_s / 2:
            pinged_s = time.monotonic()
            link.send(_PING)


class Reader:
    """Bytes in, published messages out. A packet over the limit is passed over without being kept."""

    def __init__(self, is_mqtt_5: bool, max_packet_bytes: int) -> None:
        self._has_properties, self._max_packet_bytes = is_mqtt_5, max_packet_bytes
        self._pending = bytearray()
        self._to_skip = 0
        self.has_ended = False
        self.acknowledgements = bytearray()  # still to be sent

    def feed(self, data: bytes) -> list[Message]:
        pending, messages = self._pending, []
        pending += data
        at = self._to_skip
        while header := _number_at(pending, at + 1):
            size, start = header
            if size <= self._max_packet_bytes:
                if start + size > len(pending):
                    break
                if pending[at] >> 4 == _PUBLISH:
                    messages.append(self._message(pending[at], start, start + size))
                self.has_ended |= pending[at] >> 4 == _DISCONNECT
            at = start + size
        self._to_skip = max(0, at - len(pending))
        del pending[:at]
        return messages

    def _message(self, flags: int, start: int, end: int) -> Message:
        pending = self._pending
        body = start + 2 + int.from_bytes(pending[start : start + 2])
        topic = pending[start + 2 : body].decode(errors="replace")
        # The embedded broker sends a will at its own QoS of 1, whatever was asked for.
        if flags & 0b110:
            self.acknowledgements += _PUBACK + pending[body : body + 2]
            body += 2
        if self._has_properties:
            body = sum(_number_at(pending, body) or (0, end))
        return Message(topic, bytes(pending[body:end]), bool(flags & 1))


def _number_at(data: bytearray, at: int) -> tuple[int, int] | None:
    """MQTT's variable byte integer, and the place after it. None if it has not all come."""
    number = 0
    for place, byte in enumerate(data[at : at + 4]):
        number |= (byte & 0x7F) << 7 * place
        if byte < 0x80:
            return number, at + place + 1
    if len(data) >= at + 4:
        raise ValueError("a packet's length is malformed")
    return None
