"""Finding incidents and rounds."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, RowMapping, Select, func, select

from table_controller.floor.alarms import Severity
from table_controller.floor.index import BREAK_S
from table_controller.floor.schema import WAITING, Status, chains, dealers, incidents, rounds, staff

ANY_WAITING = "waiting"
WITHDRAWN = "withdrawn"
LATER_ROUNDS = 3  # few, so that the wanted round is on the first screen
PAYING_S = 60  # A round's cards and chips stay down a while after its result.
_LATEST_CHANGE = select(
    *(select(func.max(each)).scalar_subquery() for each in incidents.c["id", "changed_s"])
)


@dataclass(frozen=True)
class Filter:
    """An empty field matches everything."""

    table: str = ""
    dealer: str = ""
    kind: str = ""
    severity: str = ""
    status: str = ""
    from_s: float | None = None
    to_s: float | None = None

    def conditions(self) -> Iterator[ColumnElement[bool]]:
        exact = {"table_id": self.table, "dealer": self.dealer, "code": self.kind}
        if self.severity:
            # The index pays only for the rare severities. An expression keeps SQLite from using it.
            is_common = self.severity in (Severity.ERROR, Severity.NOTICE)
            yield (incidents.c.severity + "" if is_common else incidents.c.severity) == self.severity
        yield from (incidents.c[column] == value for column, value in exact.items() if value)
        if self.status == WITHDRAWN:
            yield incidents.c.withdrawn
        elif self.status:
            yield incidents.c.status.in_(WAITING if self.status == ANY_WAITING else [self.status])
        if self.from_s is not None:
            yield incidents.c.at_s >= self.from_s
        if self.to_s is not None:
            yield incidents.c.at_s < self.to_s


def find_incidents(connection: Connection, wanted: Filter, limit: int, skip: int = 0) -> Sequence[RowMapping]:
    """Newest first."""
    silent = incidents.c.flag["silent"].as_boolean().label("silent")
    put_right = incidents.c.flag["put_right"].as_boolean().label("put_right")
    query = select(*(column for column in incidents.c if column.name != "flag"), silent, put_right).where(
        *wanted.conditions()
    )
    query = query.order_by(incidents.c.at_s.desc(), incidents.c.id.desc())
    return connection.execute(query.limit(limit).offset(skip)).mappings().all()


def newest_waiting(connection: Connection, wanted: Filter) -> int:
    """The last to reach the archive, which after an outage need not be the last to have happened."""
    query = select(func.max(incidents.c.id)).where(incidents.c.status == Status.OPEN, *wanted.conditions())
    return connection.scalar(query) or 0


def count_waiting(connection: Connection) -> int:
    return connection.scalar(select(func.count()).where(incidents.c.status.in_(WAITING))) or 0


def latest_change(connection: Connection) -> tuple[Any, ...]:
    """Differs from the last answer if any floor has added or changed an incident since."""
    return tuple(connection.execute(_LATEST_CHANGE).one())


def incidents_of(connection: Connection, chain: int, number: int) -> Sequence[RowMapping]:
    query = select(incidents).where(incidents.c.chain == chain, incidents.c.round == number)
    return connection.execute(query.order_by(incidents.c.id)).mappings().all()


def holding_flags(connection: Connection, chain: int, number: int) -> list[RowMapping]:
    """The errors that held a round. The table's own console showed them, so the pit may see them."""
    return [incident for incident in incidents_of(connection, chain, number) if incident["flag"].get("holds")]


def find_rounds(connection: Connection, table: str, around_s: float | None, limit: int) -> list[RowMapping]:
    """The rounds on either side of a moment, or else the latest. Newest first."""
    query = _rounds(table)
    if around_s is None:
        return list(connection.execute(query.order_by(rounds.c.started_s.desc()).limit(limit)).mappings())
    after = (
        query.where(rounds.c.started_s > around_s)
        .order_by(rounds.c.started_s)
        .limit(min(LATER_ROUNDS, limit // 2))
    )
    later = connection.execute(after).mappings().all()
    before = query.where(rounds.c.started_s <= around_s).order_by(rounds.c.started_s.desc())
    return [*reversed(later), *connection.execute(before.limit(limit - len(later))).mappings()]


def was_in_play(dealt: RowMapping, at_s: float) -> bool:
    """For a table's last round to begin by `at_s`."""
    until_s = dealt["started_s"] + BREAK_S if dealt["ended_s"] is None else dealt["ended_s"] + PAYING_S
    return bool(dealt["started_s"] <= at_s <= until_s)


def rounds_between(
    connection: Connection, table: str, from_s: float | None, to_s: float | None, limit: int
) -> Sequence[RowMapping]:
    """Oldest first."""
    query = _rounds(table).where(rounds.c.started_s >= (from_s or 0))
    query = query if to_s is None else query.where(rounds.c.started_s < to_s)
    return connection.execute(query.order_by(rounds.c.started_s).limit(limit)).mappings().all()


def known_tables(connection: Connection) -> dict[str, dict[str, Any]]:
    """The tables that the archive has heard of, each with its name and CCTV camera."""
    said = (chains.c.about[key].as_string() for key in ("name", "cctv"))
    rows = connection.execute(select(chains.c.table_id, *said).order_by(chains.c.table_id, chains.c.id))
    return {table: {"name": name or table, "cctv": cctv} for table, name, cctv in rows}


def known_kinds(connection: Connection) -> Sequence[str]:
    return connection.scalars(select(incidents.c.code).distinct().order_by(incidents.c.code)).all()


def dealer_names(connection: Connection) -> dict[str, str]:
    """By id: the floor's own staff, those removed too, and anyone else whom a table has named."""
    names: dict[str, str] = {}
    for table in (dealers, staff):
        names.update(connection.execute(select(table.c.id, table.c.name)).all())
    return dict(sorted(names.items(), key=lambda pair: pair[1]))


def _rounds(table: str) -> Select[Any]:
    dealt = select(rounds).where(rounds.c.dealt)
    return dealt.where(rounds.c.table_id == table) if table else dealt
