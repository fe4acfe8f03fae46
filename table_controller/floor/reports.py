"""Figures over a period, by dealer, table and shift.

An error counts until surveillance dismisses it: a supervisor's dismissal alone does not clear a dealer.
One that a correction withdrew counts only if surveillance confirms it.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any, Literal

from sqlalchemy import BigInteger, ColumnElement, Connection, Row, cast, func, select

from table_controller.floor.alarms import Severity
from table_controller.floor.calendar import QUARTER_S, Calendar
from table_controller.floor.index import Happening
from table_controller.floor.schema import Status, happenings, incidents, rounds
from table_controller.game.judging.irregularities import FOR_SURVEILLANCE

By = Literal["dealer", "table", "shift"]
MIN_FAVOURING = 3
_Z = 1.959964  # 95%


@dataclass(frozen=True)
class Rate:
    """Errors in a thousand rounds, with the 95% interval."""

    low: float
    value: float
    high: float


def rate(errors: int, rounds_dealt: int) -> Rate | None:
    """Byar's approximation to the exact Poisson interval."""
    if not rounds_dealt:
        return None

    def bound(count: int, z: float) -> float:
        return count * (1 - 1 / (9 * count) + z / (3 * math.sqrt(count))) ** 3 if count else 0.0

    return Rate(*(1000 * n / rounds_dealt for n in (bound(errors, -_Z), errors, bound(errors + 1, _Z))))


@dataclass
class Line:
    """One dealer, table, shift or kind of error. Money is by currency."""

    name: str
    rounds: int = 0
    timed_rounds: int = 0
    timed_s: float = 0.0
    errors: int = 0
    kinds: Counter[str] = field(default_factory=Counter)
    false_alarms: int = 0
    unpriced: int = 0
    for_house: dict[str, Decimal] = field(default_factory=dict)
    against_house: dict[str, Decimal] = field(default_factory=dict)
    happenings: Counter[str] = field(default_factory=Counter)

    @property
    def rate(self) -> Rate | None:
        return rate(self.errors, self.rounds)

    @property
    def rounds_an_hour(self) -> float | None:
        return 3600 * self.timed_rounds / self.timed_s if self.timed_s else None

    def add_error(self, error: Row[Any]) -> None:
        if not counts(error):
            self.false_alarms += 1
            return
        self.errors += 1
        self.kinds[error.code] += 1
        if error.house_gain is None:
            self.unpriced += 1
        elif error.house_gain:
            side = self.for_house if error.house_gain > 0 else self.against_house
            side[error.currency] = side.get(error.currency, Decimal(0)) + abs(error.house_gain)


@dataclass(frozen=True)
class FavouredBox:
    dealer: str
    table: str
    box: int
    for_player: int
    for_house: int

    @property
    def chance(self) -> float:
        return chance_of_leaning(self.for_player, self.for_house)


def chance_of_leaning(one_way: int, other_way: int) -> float:
    """Of a split at least this lopsided, if a mistake were as likely to go either way."""
    total = one_way + other_way
    return sum(math.comb(total, k) for k in range(one_way, total + 1)) / (1 << total)


@dataclass(frozen=True)
class Report:
    total: Line
    lines: list[Line]
    kinds: list[Line]
    boxes: list[FavouredBox]
    pairs: dict[tuple[str, str], Counter[str]]  # by supervisor and dealer


def report(connection: Connection, calendar: Calendar, by: By, from_s: float, to_s: float) -> Report:
    total = Line("All")
    lines: dict[str, Line] = {}

    def line(name: str) -> Line:
        return lines.setdefault(name, Line(name))

    namers: dict[By, Callable[[Row[Any]], str]] = {
        "dealer": lambda row: row.dealer,
        "table": lambda row: row.table_id,
        "shift": lambda row: calendar.shift(row.at_s)[0],
    }
    for group, count, timed, timed_s in _rounds(connection, by, from_s, to_s):
        for each in (total, line(calendar.shift(group * QUARTER_S)[0] if by == "shift" else group)):
            each.rounds += count
            each.timed_rounds += timed
            each.timed_s += timed_s or 0.0

    errors = _errors(connection, from_s, to_s)
    kinds = {error.code: Line(error.code, total.rounds) for error in errors}
    for error in errors:
        # What a player did to a bet is no error of the dealer's.
        whose = () if by == "dealer" and error.code in FOR_SURVEILLANCE else (line(namers[by](error)),)
        for each in (total, *whose, kinds[error.code]):
            each.add_error(error)

    pairs: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for row in connection.execute(
        select(happenings).where(happenings.c.at_s >= from_s, happenings.c.at_s < to_s)
    ):
        for each in (total, line(namers[by](row))):
            each.happenings[row.kind] += 1
        if row.kind != Happening.SHOE_FAULT:
            pairs[row.supervisor, row.dealer][row.kind] += 1

    return Report(
        total,
        # By the interval's low end, so that one slip in a short spell does not head the list.
        sorted(lines.values(), key=lambda each: (-(each.rate.low if each.rate else 0), each.name)),
        sorted(kinds.values(), key=lambda each: (-each.errors, each.name)),
        _favoured_boxes(errors),
        dict(sorted(pairs.items(), key=lambda pair: (-pair[1].total(), pair[0]))),
    )


def quarter_of(connection: Connection, at_s: ColumnElement[Any]) -> ColumnElement[Any]:
    quarters = at_s.op("/")(QUARTER_S)
    # SQLite's cast cuts the fraction off, and PostgreSQL's would round it.
    return cast(quarters, BigInteger) if connection.dialect.name == "sqlite" else func.floor(quarters)


def _rounds(connection: Connection, by: By, from_s: float, to_s: float) -> Sequence[Any]:
    quarter = quarter_of(connection, rounds.c.started_s)
    group = {"dealer": rounds.c.dealer, "table": rounds.c.table_id + "", "shift": quarter}[by].label("part")
    query = select(group, func.count(), func.count(rounds.c.since_last_s), func.sum(rounds.c.since_last_s))
    return connection.execute(
        query.where(rounds.c.dealt, rounds.c.started_s >= from_s, rounds.c.started_s < to_s).group_by("part")
    ).all()


def _errors(connection: Connection, from_s: float, to_s: float) -> Sequence[Any]:
    query = select(*(column for column in incidents.c if column.name not in ("flag", "ruling", "message")))
    period = (incidents.c.at_s >= from_s, incidents.c.at_s < to_s)
    return connection.execute(query.where(incidents.c.severity == Severity.ERROR, *period)).all()


def counts(error: Row[Any]) -> bool:
    return bool(error.status == Status.CONFIRMED or not (error.status == Status.DISMISSED or error.withdrawn))


def _favoured_boxes(errors: Sequence[Row[Any]]) -> list[FavouredBox]:
    sides: dict[tuple[str, str, int], Counter[str]] = defaultdict(Counter)
    for error in errors:
        if error.box and counts(error):
            sides[error.dealer, error.table_id, error.box][error.favours] += 1
    boxes = [FavouredBox(*place, count["player"], count["house"]) for place, count in sides.items()]
    favoured = [box for box in boxes if box.for_player >= max(MIN_FAVOURING, 2 * box.for_house)]
    return sorted(favoured, key=lambda box: box.chance)
