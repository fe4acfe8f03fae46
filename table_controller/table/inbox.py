"""The one queue into a table's loop."""

import queue
import threading
import time
from typing import Generic, TypeVar

T = TypeVar("T")

MAX_OBSERVATIONS = 10_000
MAX_COMMANDS = 256


class Inbox(Generic[T]):
    """First in, first out, so a key stays ahead of the card drawn after it.

    Commands have a bound of their own, so a flood of them can neither crowd out a card nor delay it long.
    """

    def __init__(self) -> None:
        self._queue: queue.SimpleQueue[tuple[T, float, threading.Semaphore]] = queue.SimpleQueue()
        self._observations = threading.Semaphore(MAX_OBSERVATIONS)
        self._commands = threading.Semaphore(MAX_COMMANDS)
        self._refusals = threading.Semaphore(MAX_COMMANDS)

    def __len__(self) -> int:
        return self._queue.qsize()

    def put(self, item: T) -> None:
        """Waits while full: what a sensor saw is never dropped."""
        self._observations.acquire()
        self._queue.put((item, time.monotonic(), self._observations))

    def offer(self, command: T) -> bool:
        """False while full."""
        return self._offer(command, self._commands)

    def offer_reply(self, refusal: T) -> bool:
        """Refusals have room of their own, so that a command can be told that there is none for it."""
        return self._offer(refusal, self._refusals)

    def _offer(self, item: T, room: threading.Semaphore) -> bool:
        if taken := room.acquire(blocking=False):
            self._queue.put((item, time.monotonic(), room))
        return taken

    def get(self, timeout_s: float) -> tuple[T, float] | None:
        """The next item and when it arrived."""
        try:
            item, arrived_s, room = self._queue.get(timeout=max(timeout_s, 0))
        except queue.Empty:
            return None
        room.release()
        return item, arrived_s
