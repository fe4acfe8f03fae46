"""A controller on a real journal, with no camera, played a step at a time."""

import itertools
import uuid

from firmware_interface.events import Card
from table_controller.access.staff import Person, Role
from table_controller.bus.command import new_command
from table_controller.journal.writer import Journal, Now
from table_controller.table.config import load_config
from table_controller.table.controller import Controller
from table_controller.table.inputs import Order, Tick
from table_controller.table.setup import Setup

DEALER = Person(id="D1", name="Dealer 1", role=Role.DEALER)
SUPERVISOR = Person(id="S1", name="Supervisor 1", role=Role.SUPERVISOR)


class Bench:
    def __init__(self, folder, **settings):
        self.folder = folder
        self.states, self.entries = [], []
        self._ticks = itertools.count(1)
        self.open(**settings)

    def open(self, **settings):
        flags = {
            f"table.{key}": value
            for key, value in {"id": "T1", "rules": "mkd", "data": self.folder, **settings}.items()
        }
        config = load_config(None, {"shoe.format": "bee-star", "shoe.port": "loop://", **flags})
        self.journal = Journal(self.folder)
        self.controller = Controller(Setup.load(config), self.journal, self.now())
        self.step(Tick())

    def crash(self, **settings):
        self.journal.close()
        self.open(**settings)

    def now(self):
        tick = next(self._ticks)
        return Now(tick, 1_800_000_000 + tick)

    def step(self, item):
        outcome = self.controller.step(item, self.now())
        self.entries += outcome.entries
        self.states += [outcome.state] if outcome.state else []
        return outcome

    def key(self, do, person=None, **fields):
        command = new_command(**{"id": uuid.uuid4().hex, "do": do, **fields})
        replies = self.step(Order(command, person)).replies
        return replies[-1] if replies else None

    def draw(self, cards):
        for card in cards.split():
            self.step(Card(card))

    def play_to_a_win(self):
        """Box 1 stands on 20 against 19."""
        assert self.key("bet", box=1, amount="100").ok
        self.draw("KS 9D QH")
        assert self.key("stand", box=1).ok
        self.draw("TC")
        assert self.key("confirm").ok

    @property
    def state(self):
        return self.states[-1]

    def recorded(self, kind):
        return [entry.data for entry in self.entries if entry.kind == kind]
