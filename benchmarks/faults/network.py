"""A broker in memory that behaves as Mosquitto and paho do, and fails on cue."""

from collections import deque
from itertools import count

from table_controller.bus.client import Message


class Network:
    def __init__(self) -> None:
        self.up = False
        self.delay_s = 0.0
        self.now_s = 0.0
        self.retained: dict[str, Message] = {}
        # All that the broker took, with when the table sent it.
        self.carried: list[tuple[float, Message]] = []
        self._tickets = count(1)
        self._unacknowledged: deque[tuple[int, float, Message]] = deque()

    def publish(self, message: Message) -> int | None:
        if not self.up:
            return None
        ticket = next(self._tickets)
        self._unacknowledged.append((ticket, self.now_s, message))
        return ticket

    def deliver(self) -> list[tuple[int, Message]]:
        """What reaches the broker now. Through an outage it waits in the table's client."""
        delivered = []
        while self.up and self._unacknowledged and self._unacknowledged[0][1] + self.delay_s <= self.now_s:
            ticket, sent_s, message = self._unacknowledged.popleft()
            self.carried.append((sent_s, message))
            if message.retain:
                self.retained[message.topic] = message
            delivered.append((ticket, message))
        return delivered

    def lose_client(self) -> None:
        self.up = False
        self._unacknowledged.clear()
