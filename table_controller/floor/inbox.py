"""Journal messages on their way to the archive. What someone is waiting for goes first.

A step takes only so many of the other tables, longest waiting first. On a busy floor each table's
messages so gather for a second or two, and are much cheaper to write together.
"""

from collections.abc import Iterable
from itertools import islice

from table_controller.bus.client import Message

# Past either bound a message is dropped, and asked for again once there is room.
MAX_MESSAGES = 50_000
MAX_BYTES = 64 * 2**20
TABLES_IN_A_STEP = 50
_A_FLAG = rb"\"kind\":\"flag\""


class Inbox:
    def __init__(self) -> None:
        self._waiting: dict[str, list[Message]] = {}
        self._urgent: dict[str, None] = {}
        self._messages = self._size_bytes = 0

    @property
    def is_crowded(self) -> bool:
        """Whether more tables wait than two steps would take."""
        return len(self._waiting) > 2 * TABLES_IN_A_STEP

    def offer(self, table: str, message: Message) -> bool:
        """Whether there was room."""
        size_bytes = len(message.payload)
        if self._messages >= MAX_MESSAGES or self._size_bytes + size_bytes > MAX_BYTES:
            return False
        self._messages += 1
        self._size_bytes += size_bytes
        self._waiting.setdefault(table, []).append(message)
        if message.topic.endswith("/picture") or _A_FLAG in message.payload:
            self._urgent[table] = None
        return True

    def take(self, awaited: Iterable[str]) -> list[Message]:
        """`awaited` are the tables that owe an answer. Each table's messages stay in order."""
        self._urgent |= dict.fromkeys(table for table in awaited if table in self._waiting)
        tables, self._urgent = self._urgent | dict.fromkeys(islice(self._waiting, TABLES_IN_A_STEP)), {}
        taken = [message for table in tables for message in self._waiting.pop(table)]
        self._messages -= len(taken)
        self._size_bytes -= sum(len(message.payload) for message in taken)
        return taken
