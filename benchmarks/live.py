"""A real `table-controller run` on a pseudo-terminal, and an MQTT client that plays and listens to it."""

import itertools
import json
import queue
import subprocess
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from pathlib import Path
from typing import Any, Self

from benchmarks.servers import free_port, wait_for
from firmware_interface.emulator import EmulatedPort
from firmware_interface.formats import make_encoder
from table_controller.bus.client import Broker, Client, Message
from table_controller.bus.topics import Topics

Json = dict[str, Any]
COMMAND = (sys.executable, "-m", "table_controller")


class Listener:
    """Keeps all that a table publishes, by the topic's last level."""

    def __init__(self, broker_url: str, table: str = "T1") -> None:
        self.topics = Topics(table)
        self.heard: dict[str, list[Json]] = defaultdict(list)
        self.arrivals: dict[str, queue.SimpleQueue[tuple[float, Json]]] = defaultdict(queue.SimpleQueue)
        self._ids = itertools.count(1)
        self.client = Client(Broker.from_url(broker_url), [f"casino/tables/{table}/#"], self._hear)
        self.client.start()
        wait_for(lambda: self.client.connected, "the broker")

    def _hear(self, message: Message) -> None:
        at_s, leaf = time.perf_counter(), message.topic.rpartition("/")[2]
        if leaf != "command":
            payload = json.loads(message.payload)
            self.heard[leaf].append(payload)
            self.arrivals[leaf].put((at_s, payload))

    def wait(self, leaf: str, matches: Callable[[Json], object] = lambda _: True, since: int = 0) -> Json:
        """The latest message that matches, among those after the first `since`."""
        return wait_for(lambda: next(filter(matches, reversed(self.heard[leaf][since:])), None), leaf)

    def publish(self, payload: bytes | Json, retain: bool = False) -> None:
        raw = payload if isinstance(payload, bytes) else json.dumps(payload).encode()
        wait_for(lambda: self.client.publish(Message(self.topics.of("command"), raw, retain)), "room to send")

    def command(self, do: str, **fields: object) -> Json:
        """Send a command and wait for its reply."""
        command, since = {"id": f"c{next(self._ids)}", "do": do, **fields}, len(self.heard["reply"])
        self.publish(command)
        return self.wait("reply", lambda reply: reply["id"] == command["id"], since)

    def forget(self) -> None:
        """Let go of what has been heard, but for the results that `arrivals` has yet to give."""
        self.heard.clear()
        for leaf in ("state", "status", "flags"):
            self.arrivals.pop(leaf, None)


class LiveTable:
    def __init__(self, folder: Path, broker_url: str, *flags: str, shoe_format: str = "bee-star") -> None:
        self.data = folder / "data"
        self.log = folder / "table.log"
        self.port = EmulatedPort()
        self.http_port = free_port()
        self.encoder = make_encoder(shoe_format)
        self.bus = Listener(broker_url)
        self.arguments = [
            *(*COMMAND, "run", "--table", "T1", "--rules", "mkd", "--shoe", f"{shoe_format}:{self.port.url}"),
            *("--broker", broker_url, "--data", str(self.data), "--port", str(self.http_port), *flags),
        ]

    def start(self) -> float:
        """Returns the seconds until the table said that it was online."""
        since, started_s, wall_s = len(self.bus.heard["status"]), time.perf_counter(), time.time()
        with self.log.open("ab") as log:
            self.process = subprocess.Popen(self.arguments, stdout=log, stderr=log)
        self.bus.wait("status", lambda status: status["online"] and status["wall_s"] > wall_s, since)
        return time.perf_counter() - started_s

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()

    def draw(self, *cards: str) -> None:
        for card in cards:
            self.port.write(self.encoder.card(card))

    def deal(self, *cards: str) -> Json:
        """Draw cards that will show, and wait for each to."""
        for card in cards:
            since = len(self.bus.heard["state"])
            self.draw(card)
            state = self.bus.wait("state", since=since)
        return state

    def __enter__(self) -> Self:
        try:
            self.start()
        except TimeoutError:
            self.__exit__()
            raise RuntimeError(f"the table did not start: {self.log.read_text()}") from None
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.bus.client.stop()
        self.port.close()
