"""A table that records itself on a made-up clock, and `replay` as its user runs it."""

import itertools
import json

from typer.testing import CliRunner

from firmware_interface.formats import make_decoder, make_encoder
from firmware_interface.line import LineHealth
from table_controller.bus.command import new_command
from table_controller.cli.main import build_app
from table_controller.journal.writer import Journal, Now
from table_controller.recording.live import LiveRecording
from table_controller.recording.store import Store
from table_controller.table.config import load_config
from table_controller.table.controller import Controller
from table_controller.table.inputs import Order, Tick
from table_controller.table.setup import Setup
from table_controller.table.tap import ShoeBytes

_ids = itertools.count(1)


class Table:
    def __init__(self, tmp_path, record="recording", limit_mb=100, **settings):
        flags = {f"table.{key}": value for key, value in {"rules": "mkd", **settings}.items()}
        shoe = {"shoe.format": "bee-text", "shoe.port": "socket://shoe.example:4001"}
        setup = Setup.load(load_config(None, {"table.data": tmp_path / "data", **shoe, **flags}))
        self.folder = tmp_path / record
        self.now_s, self.results = 5000.0, []
        self.journal = Journal(tmp_path / "data")
        self.journal.connection.execute("PRAGMA synchronous = OFF")
        self.recording = LiveRecording(Store(self.folder, limit_mb))
        self.recording.begin(setup, self.journal, [], self.now)
        self.controller = Controller(setup, self.journal, self.now)
        self._encoder, self._decoder = make_encoder("bee-text"), make_decoder("bee-text")
        self.step(LineHealth(True, True, "Listening on socket://shoe.example:4001."))

    @property
    def now(self):
        return Now(self.now_s, 1_800_000_000 + self.now_s)

    def step(self, item):
        self.recording.heard(item, self.now, self.controller)
        outcome = self.controller.step(item, self.now)
        self.recording.concluded(outcome.entries, self.controller)
        self.results += [entry.data["result"] for entry in outcome.entries if entry.kind == "result"]
        return outcome

    def wait(self, for_s=1):
        for _ in range(4 * for_s):
            self.now_s += 0.25
            self.step(Tick())

    def key(self, do, person=None, denied=None, **fields):
        command = new_command(**{"id": f"c{next(_ids)}", "do": do, **fields})
        reply = self.step(Order(command, person, denied=denied)).replies[-1]
        self.wait()
        return reply

    def draw(self, cards):
        for card in cards.split():
            data = self._encoder.unread() if card == "??" else self._encoder.card(card)
            self.recording.heard(ShoeBytes(data), self.now, self.controller)
            for event in self._decoder.feed(data, self.now_s):
                self.step(event)
            self.wait()

    def play_to_a_win(self):
        """Box 1 stands on 20 against 19."""
        assert self.key("bet", box=1, amount="100").ok
        self.draw("KS 9D QH")
        assert self.key("stand", box=1).ok
        self.draw("TC")
        assert self.key("confirm", round=self.controller.referee.round).ok

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.recording.finish()
        self.journal.close()


def replay(*arguments):
    return CliRunner().invoke(
        build_app(("replay", "audit")), ["replay", *map(str, arguments)], catch_exceptions=False
    )


def replayed_results(*arguments):
    lines = map(json.loads, replay(*arguments, "--json").stdout.splitlines())
    return [line["result"] for line in lines if "result" in line]


def edit_lines(path, change):
    """`change` takes the list of objects, and returns the one to write."""
    lines = change([json.loads(line) for line in path.read_text().splitlines()])
    path.write_text("".join(json.dumps(line) + "\n" for line in lines))
