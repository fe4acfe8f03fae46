"""Real tables (controller, journal and uplink) joined to the floor's ingest in memory."""

import hashlib
import sqlite3
from contextlib import closing
from itertools import count

from sqlalchemy import select

from firmware_interface.events import Card
from firmware_interface.line import LineHealth
from table_controller.access.staff import Person, Role
from table_controller.bus.command import new_command
from table_controller.bus.replication import Request
from table_controller.bus.topics import Topics
from table_controller.floor import schema
from table_controller.floor.dossier import open_dossier
from table_controller.floor.ingest import Ingest
from table_controller.journal.entry import FIRST_HASH, link
from table_controller.journal.evidence import Picture
from table_controller.journal.writer import Journal, Now
from table_controller.table.config import load_config
from table_controller.table.controller import Controller
from table_controller.table.inputs import Order, PicturesKept
from table_controller.table.setup import Setup
from table_controller.table.uplink import Uplink

START_S = 1_780_000_000.0  # 28 May 2026, 20:26:40 UTC
DEALER = Person(id="D1", name="Dealer 1", role=Role.DEALER)
SUPERVISOR = Person(id="S1", name="Supervisor 1", role=Role.SUPERVISOR)

# A word is a card from the shoe, or a command with its box and amount.
PLAYER_WINS = "bet:1:100 TS 9H QS stand:1 8C confirm clear"
# The dealer stands on 17 and draws again: 21 would beat the 20 that had won.
OVERDRAW = "bet:1:100 TS 9H QS stand:1 8C confirm 4D clear"
_ids = count()


class Player:
    """Plays words into anything that has `put`."""

    def play(self, words):
        for word in words.split():
            verb, *rest = word.split(":")
            if verb.isupper():
                self.put(Card(verb))
            else:
                self.key(do=verb, **dict(zip(("box", "amount"), [*map(int, rest)], strict=False)))

    def key(self, person=DEALER, **fields):
        self.put(Order(new_command(id=next(_ids), **fields), person, "console"))


class Table(Player):
    def __init__(self, rig, name, folder, **settings):
        self.rig, self.name, self.folder = rig, name, folder
        flags = {"id": name, "name": f"Blackjack {name}", "cctv": "114", "currency": "EUR", "data": folder}
        flags = {f"table.{key}": value for key, value in (flags | settings).items()}
        self._setup = Setup.load(
            load_config(
                None, {"table.rules": "mkd", **flags, "shoe.format": "bee-text", "shoe.port": "loop://"}
            )
        )
        self.pictures, self.kept, self._tickets = {}, [], []
        self.open()

    def open(self):
        self.journal = Journal(self.folder)
        self.journal.connection.execute("PRAGMA synchronous = OFF")
        self.controller = Controller(self._setup, self.journal, self.rig.now)
        self.uplink = Uplink(self.journal, Topics(self.name), self, self.pictures.get)
        self.put(LineHealth(port_open=True, ok=True, message=""))

    def put(self, item):
        self.rig.now_s += 1
        self.uplink.committed(self.controller.step(item, self.rig.now).entries)

    def rule(self, number, action, why="As the procedure says"):
        revision = self.controller.referee.result(number).revision
        self.key(SUPERVISOR, do="ruling", action=action, round=number, revision=revision, flag=1, why=why)

    def keep(self, number, frames):
        new = {f"r{number}-{len(self.pictures) + n}.jpg": jpeg for n, jpeg in enumerate(frames)}
        self.pictures.update(new)
        wall_s = self.rig.now.wall_s
        described = (Picture(n, hashlib.sha256(jpeg).hexdigest(), wall_s, "frame") for n, jpeg in new.items())
        self.put(PicturesKept(number, tuple(described)))

    def publish(self, message):
        self.rig.in_flight.append(message)
        self._tickets.append(next(_ids))
        return self._tickets[-1]

    def pump(self, requests):
        for message in requests:
            if message.topic == Topics(self.name).journal("request"):
                request = Request.model_validate_json(message.payload)
                if request.want == "entries":
                    self.uplink.want_entries(request.after)
                elif request.want == "picture":
                    self.uplink.want_picture(request.name)
                else:
                    self.kept.append(request.round)
        self.uplink.send_bulk(self.rig.now_s)
        while self._tickets:
            self.uplink.acknowledged(self._tickets.pop())

    def entries(self):
        return [(stored.seq, stored.body, stored.hash) for stored in self.journal.after()]

    def tamper(self, statement, rehash=False):
        """Stop the table, change its file as someone with a shell could, and start it again."""
        self.controller.stop(self.rig.now)
        self.journal.close()
        with closing(sqlite3.connect(self.journal.path)) as file, file:
            for (trigger,) in file.execute(
                "SELECT name FROM sqlite_master WHERE type = 'trigger'"
            ).fetchall():
                file.execute(f"DROP TRIGGER {trigger}")
            file.execute("DELETE FROM cursors")
            assert file.execute(statement).rowcount
            previous = FIRST_HASH
            for seq, body in (
                file.execute("SELECT seq, body FROM entries ORDER BY seq").fetchall() if rehash else ()
            ):
                previous = link(previous, body)
                file.execute("UPDATE entries SET hash = ? WHERE seq = ?", (previous, seq))
        self.open()


class Rig:
    def __init__(self, database, folder, start_s=START_S):
        self.database, self.folder, self._start_s = database, folder, start_s
        self.ingest = Ingest(database)
        self.now_s = 0.0
        self.tables, self.in_flight, self._requests = [], [], []

    @property
    def now(self):
        return Now(self.now_s, self._start_s + self.now_s)

    def table(self, name="T1", folder=None, **settings):
        self.tables.append(Table(self, name, folder or self.folder / f"table-{len(self.tables)}", **settings))
        return self.tables[-1]

    def run(self, seconds=12, wire=list):
        """`wire` gives what arrives of the messages that were sent, in either direction."""
        for _ in range(2 * seconds):
            self.now_s += 0.5
            for table in self.tables:
                table.pump(self._requests)
            sent, self.in_flight = self.in_flight, []
            self._requests = wire(self.ingest.step(wire(sent), self.now_s, self.now.wall_s))

    def rows(self, table, **where):
        with self.database.reading() as connection:
            query = select(table).filter_by(**where).order_by(*table.primary_key)
            return connection.execute(query).mappings().all()

    def archived(self, chain=1):
        return [(row["seq"], row["body"], row["hash"]) for row in self.rows(schema.entries, chain=chain)]

    def alarms(self):
        return {row["code"] for row in self.rows(schema.incidents, severity="alarm")}

    def dossier(self, number, chain=1):
        with self.database.reading() as connection:
            return open_dossier(connection, chain, number)

    def close(self):
        for table in self.tables:
            table.journal.close()


def deal_gamblers(table, dealt, bets, numbers):
    """Some of a `QuickTable`'s rounds. `bets` is by box and round."""
    for number in numbers:
        table.play(f"shuffle {dealt[number].burnt}" if dealt[number].is_first else "")
        table.play(" ".join(f"bet:{box}:{each[number]:g}" for box, each in enumerate(bets, 1)))
        for verb, what, *_ in (f"{line} -".split() for line in dealt[number].lines):
            if verb == "reveal":
                table.play(verb)
            elif verb in ("deal", "clear"):
                table.play(what if verb == "deal" else "confirm clear")
            else:
                table.key(do=verb, **dict(zip(("box", "hand"), map(int, what.split(".")), strict=False)))
