"""What each table last said of itself, as the pit's tiles show it. It holds no secret."""

from collections.abc import Collection
from contextlib import suppress
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Annotated, NotRequired

from pydantic import BaseModel, Field, RootModel
from sqlalchemy import Connection, bindparam, func, select
from typing_extensions import TypedDict

from table_controller.bus.payloads import FlagNotice, Health, LimitRange, RulingNotice, Status, TableInfo
from table_controller.floor.errors import FloorError
from table_controller.floor.limits import MAX_TABLES, parse
from table_controller.floor.schema import chains, incidents, rounds
from table_controller.journal.entry import Json

SILENT_AFTER_S = 5.0  # Tables beat every second.
MIN_ROUNDS_FOR_PACE = 3
_Notice = RootModel[Annotated[FlagNotice | RulingNotice, Field(discriminator="type")]]


class _Hand(TypedDict):
    box: int
    hand: int
    cards: list[str]
    total: int | None
    soft: bool
    blackjack: bool
    outcome: str | None


class _DealerCards(TypedDict):
    cards: list[str]
    total: int | None


class _Hole(TypedDict):
    turned: bool


class _DealerHand(TypedDict):
    soft: bool
    blackjack: bool
    hole: NotRequired[_Hole | None]


class _Glance(BaseModel):
    """The little of a `State` that a tile shows. Reading the whole would be a tenth of the floor's work."""

    round: int
    status: str
    mode: str
    held: list[int]
    turn: dict[str, int] | None
    dealer: _DealerCards
    dealer_hand: _DealerHand
    hands: list[_Hand]
    wall_s: float


Shown = bytes | Status
"""For a table's display: its state as it came, or its status."""


@dataclass(frozen=True)
class Takings:
    """One table's shift so far. `win` is the house's, over the rounds whose stakes are known."""

    rounds_an_hour: int | None = None
    win: Decimal | None = None


@dataclass(frozen=True)
class Hold:
    """An error that has held a round, as the archive has it."""

    round: int
    flag: int
    message: str
    wall_s: float
    is_open: bool


@dataclass(frozen=True)
class Pulse:
    """What a table's heartbeat says of it."""

    online: bool
    about: TableInfo | None
    faults: dict[str, Health]
    clock_error_s: float | None  # how far its clock is ahead of the floor's


@dataclass
class _Table:
    heard_s: float
    state: _Glance | None = None
    status: Status | None = None  # the last that said more than "offline"
    beat: bytes = b""  # that status as it came, up to its time, which is last
    timed: tuple[bytes, float] = (b"", 0.0)  # the last beat's time as it came, and the floor's then
    online: bool = True  # until its will says otherwise
    held_since_s: dict[int, float] = field(default_factory=dict)
    called_since_s: float | None = None
    errors: dict[tuple[int, int], str] = field(default_factory=dict)  # that hold a round, by round and flag
    takings: Takings = Takings()
    archived: TableInfo | None = None  # for a table that has been off since the floor started
    dated_by_guess: set[int] = field(default_factory=set)  # holds that began before the floor did
    shown: tuple[str, float] | None = None


class Pit:
    """Times are monotonic."""

    def __init__(self) -> None:
        self._tables: dict[str, _Table] = {}
        self._changed: set[str] = set()
        self.dealer_names: dict[str, str] = {}

    @property
    def tables(self) -> Collection[str]:
        return self._tables.keys()

    def hear(self, name: str, leaf: str, payload: bytes, now_s: float, wall_s: float) -> Shown | None:
        """Returns what the table's display needs of the message. Raises FloorError for a bad one."""
        if not payload:
            # Clearing its retained status is how a table is retired.
            if leaf == "status" and name in self._tables:
                del self._tables[name]
                self._changed.add(name)
            return None
        if leaf == "flags":
            self._note(name, parse(_Notice, leaf, payload).root)
            return None
        # Most messages are heartbeats that say nothing new, and parsing them would be most of the work.
        beat, _, its_time = payload.rpartition(b',"wall_s":') if leaf == "status" else (b"", b"", b"")
        if (known := self._tables.get(name)) and known.status and beat and beat == known.beat:
            known.online, known.heard_s, known.timed = True, now_s, (its_time, wall_s)
            return known.status
        heard = parse(_Glance, leaf, payload) if leaf == "state" else parse(Status, leaf, payload)
        if name not in self._tables and len(self._tables) >= MAX_TABLES:
            raise FloorError(f"{name} is past the limit of {MAX_TABLES} tables for one floor")
        table = self._tables.get(name) or self._tables.setdefault(name, _Table(now_s))
        if isinstance(heard, _Glance):
            # Until the archive says better, a floor that has just started counts from the last change.
            since_s = now_s - (0 if table.state else max(0.0, wall_s - heard.wall_s))
            if not table.state:
                table.dated_by_guess = set(heard.held)
            table.held_since_s = {number: table.held_since_s.get(number, since_s) for number in heard.held}
            table.dated_by_guess &= {*heard.held}
            table.errors = {
                key: text
                for key, text in table.errors.items()
                if key[0] in heard.held or key[0] >= heard.round
            }
            table.state = heard
            self._changed.add(name)
            return payload
        self._beat(name, table, heard, now_s)
        if heard.online and beat:
            table.beat = beat
        return heard

    @property
    def unexplained(self) -> dict[str, list[int]]:
        """The held rounds, by table, for which the pit missed a flag."""
        missed = {
            name: {*table.held_since_s} - {number for number, _ in table.errors} | table.dated_by_guess
            for name, table in self._tables.items()
            if table.held_since_s
        }
        return {name: sorted(numbers) for name, numbers in missed.items() if numbers}

    @property
    def nameless(self) -> list[str]:
        return [name for name, table in self._tables.items() if not (table.status or table.archived)]

    def set_holds(self, name: str, holds: list[Hold], now_s: float, wall_s: float) -> None:
        """Flags are not retained, so the archive supplies those that the pit did not hear."""
        if (table := self._tables.get(name)) is None:
            return
        before = dict(table.errors)
        for hold in (hold for hold in holds if hold.round in table.held_since_s):
            if hold.is_open:
                table.errors[hold.round, hold.flag] = hold.message[:400]
            else:
                table.errors.pop((hold.round, hold.flag), None)
            if hold.round in table.dated_by_guess:
                table.dated_by_guess.remove(hold.round)
                table.held_since_s[hold.round] = now_s - max(0.0, wall_s - hold.wall_s)
        if table.errors != before:
            self._changed.add(name)

    def set_archived(self, name: str, about: TableInfo) -> None:
        if table := self._tables.get(name):
            table.archived = about
            self._changed.add(name)

    def set_takings(self, name: str, takings: Takings) -> None:
        if (table := self._tables.get(name)) and table.takings != takings:
            table.takings = takings
            self._changed.add(name)

    def online(self, now_s: float) -> set[str]:
        return {
            name
            for name, each in self._tables.items()
            if each.online and now_s - each.heard_s < SILENT_AFTER_S
        }

    def pulses(self, now_s: float) -> dict[str, Pulse]:
        online = self.online(now_s)
        return {name: _pulse(table, name in online) for name, table in self._tables.items()}

    def changed_tiles(self, now_s: float) -> dict[str, Json | None]:
        """The tiles that differ from the last call's. None is a table that has been retired."""
        for name, table in self._tables.items():
            if (attention := _attention(table, now_s)) != table.shown:
                table.shown = attention
                self._changed.add(name)
        changed, self._changed = self._changed, set()
        return {
            name: _tile(name, self._tables[name], now_s) if name in self._tables else None for name in changed
        }

    def _beat(self, name: str, table: _Table, status: Status, now_s: float) -> None:
        table.online = status.online
        if not status.online:
            return
        table.heard_s = now_s
        if not table.status or vars(status) | {"wall_s": 0} != vars(table.status) | {"wall_s": 0}:
            self._changed.add(name)
        table.status = status
        table.called_since_s = (table.called_since_s or now_s) if status.supervisor_called else None
        if status.dealer and len(self.dealer_names) < 10 * MAX_TABLES:
            self.dealer_names[status.dealer.id[:64]] = status.dealer.name[:100]

    def _note(self, name: str, notice: FlagNotice | RulingNotice) -> None:
        if (table := self._tables.get(name)) is None:
            return
        if isinstance(notice, RulingNotice):
            table.errors.pop((notice.round, notice.ruling.flag or 0), None)
        elif notice.type == "withdrawn":
            table.errors.pop((notice.round, notice.id), None)
        # A silent flag holds nothing, and is not for the pit.
        elif notice.holds and len(table.errors) < 200:
            table.errors[notice.round, notice.id] = notice.message[:400]
        self._changed.add(name)


def read_takings(connection: Connection, tables: Collection[str], since_s: float) -> dict[str, Takings]:
    timed = (func.count(rounds.c.since_last_s), func.sum(rounds.c.since_last_s))
    query = select(rounds.c.table_id, *timed, func.sum(rounds.c.house_net)).group_by(rounds.c.table_id)
    rows = connection.execute(query.where(rounds.c.table_id.in_(tables), rounds.c.started_s >= since_s))
    found = {
        name: Takings(round(3600 * count / spent_s) if count >= MIN_ROUNDS_FOR_PACE else None, win)
        for name, count, spent_s, win in rows
    }
    return {name: found.get(name, Takings()) for name in tables}


def read_holds(connection: Connection, held: dict[str, list[int]]) -> dict[str, list[Hold]]:
    """Oldest first."""
    if not held:
        return {}
    newest = select(chains.c.table_id, func.max(chains.c.id)).where(chains.c.table_id.in_(held))
    chain_of = dict(connection.execute(newest.group_by(chains.c.table_id)).all())
    query = select(*(incidents.c[name] for name in ("table_id", "round", "flag_id", "message", "at_s")))
    query = query.add_columns(incidents.c.ruling.is_(None) & ~incidents.c.withdrawn).where(
        incidents.c.chain == bindparam("of_chain"),
        incidents.c.round.in_(bindparam("numbers", expanding=True)),
        incidents.c.flag["holds"].as_boolean(),
    )
    return {
        name: [Hold(*row[1:]) for row in sorted(rows, key=lambda row: row.at_s)]
        for name, chain in chain_of.items()
        if (rows := connection.execute(query, {"of_chain": chain, "numbers": held[name]}).all())
    }


def read_about(connection: Connection, tables: Collection[str]) -> dict[str, TableInfo]:
    """What each said of itself when it last started, less its limits, which may have changed since."""
    query = (
        select(chains.c.table_id, chains.c.about).where(chains.c.table_id.in_(tables)).order_by(chains.c.id)
    )
    rows = connection.execute(query) if tables else ()
    return {name: TableInfo(**about | {"limits": LimitRange()}) for name, about in rows if about}


def _pulse(table: _Table, online: bool) -> Pulse:
    status, clock_error_s = table.status or Status(online=False), None
    with suppress(ValueError):
        clock_error_s = float(table.timed[0].rstrip(b"}")) - table.timed[1]
    devices = {"shoe": status.shoe, "camera": status.camera, "journal": status.journal}
    faults = {name: each for name, each in devices.items() if each and not each.ok and each.state != "none"}
    return Pulse(
        online, status.table or table.archived, faults if online else {}, clock_error_s if online else None
    )


def _attention(table: _Table, now_s: float) -> tuple[str, float] | None:
    """Why the table needs someone, and since when."""
    closed = table.state is not None and table.state.mode == "closed"
    if not closed and (not table.online or now_s - table.heard_s >= SILENT_AFTER_S):
        return "silent", table.heard_s
    if table.held_since_s:
        return "held", min(table.held_since_s.values())
    if table.called_since_s is not None:
        return "called", table.called_since_s
    return None


def _tile(name: str, table: _Table, now_s: float) -> Json:
    state, status = table.state, table.status or Status(online=False)
    about = status.table or table.archived
    return {
        "id": name,
        "attention": table.shown and table.shown[0],
        "waited_s": table.shown and now_s - table.shown[1],
        "errors": [
            {"round": number, "message": text}
            for (number, _), text in sorted(table.errors.items())
            if number in table.held_since_s
        ],
        "table": about and about.model_dump(exclude={"rules", "chips", "pairs_limits", "side_bets"}),
        "dealer": status.dealer and status.dealer.name,
        "devices": {"shoe": status.shoe, "camera": status.camera, "journal": status.journal},
        "round": state
        and {
            "number": state.round,
            "status": state.status,
            "mode": state.mode,
            "held": state.held,
            "turn": state.turn,
            "dealer": {**state.dealer, **state.dealer_hand},
            "hands": [hand for hand in state.hands if hand["cards"]],
        },
        "boxes": about and about.rules.get("boxes"),
        "rounds_an_hour": table.takings.rounds_an_hour,
        "win": None if table.takings.win is None else str(table.takings.win),
    }
