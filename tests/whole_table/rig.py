"""A whole table on a clock of its own: serial bytes and JSON commands in; payloads and screens out."""

import itertools
import json

from firmware_interface.events import PossibleGap
from firmware_interface.formats import make_decoder, make_encoder
from firmware_interface.line import LineHealth
from table_controller.access.staff import Person, Role
from table_controller.bus.command import MalformedCommandError, parse_command
from table_controller.bus.payloads import Reply
from table_controller.journal.writer import Journal, Now
from table_controller.table import views
from table_controller.table.config import load_config
from table_controller.table.controller import Controller
from table_controller.table.inputs import KeyRefused, Order, Tick
from table_controller.table.records import flag_payload, result_payload
from table_controller.table.setup import Setup

DEALER = Person(id="D1", name="Dealer 1", role=Role.DEALER)
SUPERVISOR = Person(id="S1", name="Supervisor 1", role=Role.SUPERVISOR)
DECISIONS = ("stand", "double", "split", "surrender")
_ids = itertools.count()


def cost(flag):
    return [[row["net"] for row in flag["cost"][side]] for side in ("as_dealt", "as_due")]


class WholeTable:
    def __init__(self, folder, shoe="bee-star", layout=None, **settings):
        settings = {"rules": "mkd", "data": folder, **settings}
        flags = {key if "." in key else f"table.{key}": value for key, value in settings.items()}
        self.folder, self._shoe, self._encoder = folder, shoe, make_encoder(shoe)
        self._setup = Setup.load(
            load_config(None, {**flags, "shoe.format": shoe, "shoe.port": "loop://"}), layout
        )
        self.states, self.results, self.flags = [], [], []
        self.now_s = 0.0
        self._start()

    def _start(self):
        self.journal = Journal(self.folder)
        self.journal.connection.execute("PRAGMA synchronous = OFF")
        self._decoder = make_decoder(self._shoe)
        self.controller = Controller(self._setup, self.journal, self._now)
        self.take(LineHealth(True, True, ""))

    @property
    def _now(self):
        return Now(self.now_s, 1_800_000_000 + self.now_s)

    def take(self, item):
        outcome = self.controller.step(item, self._now)
        self.states += [outcome.state.model_dump(mode="json")] if outcome.state else []
        for entry in outcome.entries:
            if entry.kind == "result":
                self.results.append(result_payload(entry, "T").model_dump(mode="json"))
            elif entry.kind == "flag":
                self.flags.append(flag_payload(entry, "T").model_dump(mode="json"))
        return outcome

    # What happens to it

    def wait(self, seconds):
        self.now_s += seconds
        self.take(Tick())

    def restart(self):
        self.journal.close()
        self._start()

    def replug(self):
        for item in (
            LineHealth(False, False, "Unplugged."),
            LineHealth(True, True, ""),
            PossibleGap("Reopened."),
        ):
            self.take(item)

    def fill_disk(self, is_full=True):
        self.journal.connection.execute(f"PRAGMA query_only = {int(is_full)}")
        self.take(LineHealth(True, True, f"Something to record at {self.now_s} {is_full}."))

    def message(self, card):
        return self._encoder.unread() if card == "??" else self._encoder.card(card)

    def hear(self, data, after_s=1.0):
        self.now_s += after_s
        for event in self._decoder.feed(data, self.now_s):
            self.take(event)

    def send(self, do, person=None, **fields):
        self.now_s += 0.3
        try:
            command = parse_command(json.dumps({"id": next(_ids), "do": do, **fields}).encode())
        except MalformedCommandError as error:
            self.take(KeyRefused())
            return Reply(id=error.command_id, ok=False, error=str(error))
        return self.take(Order(command, person)).replies[-1]

    def key(self, do, person=None, **fields):
        reply = self.send(do, person, **fields)
        assert reply.ok, reply.error

    def play(self, words):
        """A word is a card, or a command with its box and amount: `bet:1:100 TS 9C 6H stand:1 KD confirm`."""
        for verb, *rest in (word.split(":") for word in words.split()):
            if verb.isupper() or verb == "??":
                self.hear(self.message(verb))
            elif verb == "table":
                self.key(verb, mode=rest[0])
            else:
                self.key(verb, **dict(zip(("box", "amount"), map(int, rest), strict=False)))

    def rule(self, action, number=None, person=SUPERVISOR):
        shown = self.recall(number)
        return self.send(
            "ruling", person, action=action, round=shown["round"], revision=shown["revision"], why="Seen"
        )

    # What it shows

    @property
    def state(self):
        return self.states[-1]

    @property
    def console(self):
        table = self.controller
        return views.console_view(table.setup, table.books.standing, table.fusion, table.health, False)

    def recall(self, number=None):
        return views.recalled(self.controller.referee, number)

    @property
    def hands(self):
        """Each hand's cards, and then the dealer's."""
        return [" ".join(hand["cards"]) for hand in (*self.state["hands"], self.state["dealer"])]

    def paid(self, number=None):
        """Every different set of payouts that has been published, in order."""
        messages = sorted((*self.states, *self.results), key=lambda message: message["seq"])
        rows = (m["payouts"] for m in messages if m["payouts"] and number in (None, m["round"]))
        return [nets for nets, _ in itertools.groupby([row["net"] for row in each] for each in rows)]

    @property
    def errors(self):
        raised = (flag for flag in self.flags if flag["type"] == "flag" and flag["severity"] == "error")
        return [("silent " if flag["silent"] else "") + flag["code"] for flag in raised]
