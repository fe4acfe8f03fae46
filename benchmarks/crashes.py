"""`kill -9` at random moments of play, through a pseudo-terminal and Mosquitto."""

import json
import sys
import tempfile
import threading
from pathlib import Path
from random import Random

from benchmarks.figures import Figure, percentile, show
from benchmarks.live import Json, LiveTable
from benchmarks.servers import Mosquitto, wait_for
from table_controller.bus.command import Command
from table_controller.game.sheet.rules import preset
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import verify
from table_controller.simulator.score import rows_of
from table_controller.simulator.script import ScriptedRound
from table_controller.simulator.shift import Shift
from table_controller.simulator.wire import Wire
from table_controller.table.replay import replay

BROKER_RESTART_EVERY = 20


class Ordeal:
    """The dealer waits for a dead table, and draws again a card that it is sure the table never got.

    So every round must be paid as scripted. Cards drawn in an outage are the fault simulation's business.
    """

    def __init__(self, table: LiveTable, broker: Mosquitto, kills: int, seed: int) -> None:
        self.restarts_s: list[float] = []
        self.replies: dict[str | int, Json] = {}
        self.scripts: list[ScriptedRound] = []
        self._table, self._broker, self._kills, self._rng = table, broker, kills, Random(seed)
        self._shift, self._wire = (
            Shift(preset("mkd"), seed, camera=False),
            Wire(camera=False, shoe_format="bee-star"),
        )
        self._journal = JournalReader(table.data)
        self._read_to = self._cards_recorded = self._cards_drawn = 0
        self._arm()

    def play(self) -> None:
        while len(self.restarts_s) < self._kills:
            self.scripts.append(self._shift.next_round())
            for signal in self._wire.round(self.scripts[-1]):
                self._draw(signal) if isinstance(signal, bytes) else self._key(signal)
        self._journal.close()

    def _arm(self) -> None:
        if len(self.restarts_s) < self._kills:
            threading.Timer(self._rng.uniform(0.005, 0.25), self._table.process.kill).start()

    def _is_dead(self) -> bool:
        return self._table.process.poll() is not None

    def _revive(self) -> None:
        if len(self.restarts_s) % BROKER_RESTART_EVERY == 1:
            self._broker.stop()
            wait_for(lambda: not self._table.bus.client.connected)
            self._broker.start()
            wait_for(lambda: self._table.bus.client.connected)
        self.restarts_s.append(self._table.start())
        self._arm()

    def _has_the_card(self) -> bool:
        for entry in self._journal.entries(self._read_to):
            self._read_to = entry.seq
            self._cards_recorded += entry.kind == "shoe" and entry.data["event"] == "card"
        return self._cards_recorded >= self._cards_drawn

    def _draw(self, message: bytes) -> None:
        self._cards_drawn += 1
        while not self._has_the_card():
            if self._is_dead():
                self._revive()
            else:
                self._table.port.write(message)
                wait_for(lambda: self._is_dead() or self._has_the_card(), "the card to be recorded")

    def _key(self, command: Command) -> None:
        bus = self._table.bus
        since = len(bus.heard["reply"])

        def reply() -> Json | None:
            return next((each for each in bus.heard["reply"][since:] if each["id"] == command.id), None)

        while not (answer := reply()):
            if self._is_dead():
                self._revive()
            bus.publish(json.dumps(command.recorded()).encode())
            wait_for(lambda: reply() or self._is_dead(), "a reply")
        self.replies[command.id] = answer


def _broken_promises(table: LiveTable, ordeal: Ordeal) -> list[str]:
    rounds = len(ordeal.scripts)
    table.bus.wait("results", lambda result: result["round"] == rounds)
    with JournalReader(table.data) as journal:
        entries = list(journal.entries())
        differences = [each for each in replay(journal) if each.difference]
    commands = [entry.data["id"] for entry in entries if entry.kind == "command"]
    results = {result["round"]: result for result in table.bus.heard["results"]}
    seqs = [state["seq"] for state in table.bus.heard["state"]]
    promises = {
        "the journal is whole": verify(table.data).fault is None and not differences,
        "each command is recorded once": commands == list(ordeal.replies),
        "each command was taken": all(reply["ok"] for reply in ordeal.replies.values()),
        "every result was heard": list(results) == list(range(1, rounds + 1)),
        "every payout is the script's": all(rows_of(results[s.number]) == s.due for s in ordeal.scripts),
        "seq only rose": seqs == sorted(seqs),
        "gaps were declared": any(flag["code"] == "possible_gap" for flag in table.bus.heard["flags"]),
    }
    return [promise for promise, kept in promises.items() if not kept]


def measure(kills: int = 200, seed: int = 1) -> list[Figure]:
    with (
        tempfile.TemporaryDirectory() as scratch,
        Mosquitto(Path(scratch) / "broker") as broker,
        LiveTable(Path(scratch), broker.url) as table,
    ):
        ordeal = Ordeal(table, broker, kills, seed)
        ordeal.play()
        broken = _broken_promises(table, ordeal)
    slowest_s = max(ordeal.restarts_s)
    return [
        Figure(
            f"Guarantees broken by {kills} kills in {len(ordeal.scripts)} rounds",
            "; ".join(broken) or "0",
            "0",
            not broken,
        ),
        Figure(
            "Back in its round after a kill",
            f"median {percentile(ordeal.restarts_s, 0.5):.2f} s, slowest {slowest_s:.2f} s",
            "≤ 3 s",
            slowest_s <= 3,
        ),
    ]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
