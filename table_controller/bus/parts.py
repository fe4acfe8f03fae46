"""A payload too large for one MQTT packet travels as parts on its own topic.

A part is the line `part ID NUMBER COUNT`, then a slice of the payload. No JSON begins like that.
"""

import hashlib
import re

MAX_WHOLE_BYTES = 32 * 2**20
MIN_PART_BYTES = 256
_HEADER_BYTES = 40
_HEADER = re.compile(rb"part ([0-9a-f]{16}) ([0-9]{1,7}) ([0-9]{1,7})\n")


class TooLargeError(ValueError):
    pass


def split(payload: bytes, part_bytes: int) -> list[bytes]:
    size = part_bytes - _HEADER_BYTES
    starts = range(0, len(payload), size)
    name = _name(payload)
    return [
        b"part %b %d %d\n%b" % (name, n, len(starts), payload[at : at + size]) for n, at in enumerate(starts)
    ]


def _name(payload: bytes) -> bytes:
    return hashlib.sha256(payload).hexdigest()[:16].encode()


class Joiner:
    """When it is full the oldest unfinished payload goes: whoever wanted that one asks again."""

    def __init__(self, max_whole_bytes: int = MAX_WHOLE_BYTES) -> None:
        self._max_bytes = max_whole_bytes
        self._waiting: dict[tuple[str, bytes], dict[int, bytes]] = {}
        self._size_bytes: dict[tuple[str, bytes], int] = {}

    def take(self, topic: str, payload: bytes) -> bytes | None:
        """The whole payload, or None while parts of it are missing. Raises TooLargeError."""
        header = _HEADER.match(payload)
        if header is None:
            return payload
        key, number, count = (topic, header[1]), int(header[2]), int(header[3])
        slices = self._waiting.setdefault(key, {})
        if number < count and number not in slices:
            slices[number] = payload[header.end() :]
            # A tiny part still costs its keeping.
            self._size_bytes[key] = self._size_bytes.get(key, 0) + max(len(payload), MIN_PART_BYTES)
        if self._size_bytes.setdefault(key, MIN_PART_BYTES) > self._max_bytes:
            self._forget(key)
            raise TooLargeError(f"a message in parts is over the limit of {self._max_bytes} bytes")
        if len(slices) >= count:
            self._forget(key)
            whole = b"".join(piece for _, piece in sorted(slices.items()))
            # A part is split again if the broker's limit falls while it waits.
            return self.take(topic, whole) if _name(whole) == key[1] else None
        while len(self._waiting) > 1000 or sum(self._size_bytes.values()) > 2 * self._max_bytes:
            self._forget(next(iter(self._waiting)))
        return None

    def _forget(self, key: tuple[str, bytes]) -> None:
        del self._waiting[key], self._size_bytes[key]
