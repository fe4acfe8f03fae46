"""Reports, as a page with charts and as CSV."""

import time
from collections.abc import Callable, Iterator
from datetime import date, timedelta
from decimal import Decimal
from typing import Annotated, Literal

from fastapi import APIRouter, Query
from pydantic import BaseModel, BeforeValidator
from starlette.responses import Response

from table_controller.floor.errors import FloorError
from table_controller.floor.index import Happening
from table_controller.floor.players.ratings import leaning_pairs, winnings
from table_controller.floor.reports import By, Line, Report, report
from table_controller.floor.search import known_tables
from table_controller.floor.words import title
from table_controller.web.floor.desk import Reviewer, Visit

router = APIRouter(prefix="/surveillance")
DEFAULT_DAYS = 7
MAX_DAYS = 366
Day = Annotated[date | None, BeforeValidator(lambda text: text or None)]


class Asked(BaseModel):
    by: By = "dealer"
    first: Day = None
    last: Day = None
    part: Literal["lines", "kinds", "boxes", "rulings", "wins", "players"] = "lines"


@router.get("/reports")
def page(visit: Reviewer, asked: Annotated[Asked, Query()]) -> Response:
    figures = _report(visit, asked)
    visit.viewed(f"the report by {asked.by}, {asked.first} to {asked.last}")
    with visit.reading() as connection:
        tables = known_tables(connection)
        wins = winnings(connection, visit.calendar, asked.by, *_period(visit, asked))
        leaning = leaning_pairs(connection, *_period(visit, asked))
    since, until = (f"{visit.calendar.local(at_s):%Y-%m-%dT%H:%M}" for at_s in _period(visit, asked))
    errors = {"severity": "error", "status": "", "since": since, "until": until}
    return visit.page(
        "reports.html", errors=errors, asked=asked, report=figures, tables=tables, wins=wins, leaning=leaning
    )


@router.get("/reports.csv")
def as_csv(visit: Reviewer, asked: Annotated[Asked, Query()]) -> Response:
    figures, name = _report(visit, asked), f"report-{asked.by}-{asked.part}"
    names = visit.desk.names()
    namers: dict[str, Callable[[str], tuple[object, ...]]] = {
        "dealer": names.person,
        "table": names.table,
        "kind": lambda code: (code, title(code)),
        "shift": lambda shift: (shift, shift),
    }
    if asked.part == "wins":
        with visit.reading() as connection:
            wins = winnings(connection, visit.calendar, asked.by, *_period(visit, asked))
        header = [asked.by, f"{asked.by}_name", "currency", "hands", "opening_bets", "win", "theoretical"]
        rows = (
            [*namers[asked.by](part), r.currency, r.known, r.staked, r.win, r.theoretical] for part, r in wins
        )
        return visit.csv(name, header, rows)
    if asked.part == "players":
        with visit.reading() as connection:
            leaning = leaning_pairs(connection, *_period(visit, asked))
        header = ["dealer", "dealer_name", "player", "player_name", "for_player", "for_house", "chance"]
        rows = (
            [*names.person(p.dealer), p.player, p.name, p.for_player, p.for_house, p.chance] for p in leaning
        )
        return visit.csv(name, header, rows)
    if asked.part == "boxes":
        header = ["dealer", "dealer_name", "table", "table_name", "box", "for_player", "for_house", "chance"]
        boxes = (
            [*names.person(b.dealer), *names.table(b.table), b.box, b.for_player, b.for_house, b.chance]
            for b in figures.boxes
        )
        return visit.csv(name, header, boxes)
    if asked.part == "rulings":
        pairs = (
            [*names.person(supervisor), *names.person(dealer), *(counts[kind] for kind in Happening)]
            for (supervisor, dealer), counts in figures.pairs.items()
        )
        return visit.csv(name, ("supervisor", "supervisor_name", "dealer", "dealer_name", *Happening), pairs)
    by = asked.by if asked.part == "lines" else "kind"
    total = figures.total
    currencies = sorted({*total.for_house, *total.against_house})
    header = [
        *(by, f"{by}_name", "rounds", "rounds_an_hour", "errors"),
        *("per_1000_low", "per_1000", "per_1000_high", "false_alarms", "cost_not_known"),
        *(f"{side} {currency}".strip() for currency in currencies for side in ("for_house", "against_house")),
        *Happening,
        *sorted(total.kinds),
    ]
    lines = figures.lines if asked.part == "lines" else figures.kinds
    return visit.csv(
        name,
        header,
        ([*namers[by](line.name), *_cells(line, currencies, sorted(total.kinds))] for line in lines),
    )


def _cells(line: Line, currencies: list[str], kinds: list[str]) -> Iterator[object]:
    rate, pace = line.rate, line.rounds_an_hour
    yield from (line.rounds, pace and round(pace, 1), line.errors)
    yield from (round(n, 2) for n in (rate.low, rate.value, rate.high)) if rate else (None,) * 3
    yield from (line.false_alarms, line.unpriced)
    yield from (side.get(c, Decimal(0)) for c in currencies for side in (line.for_house, line.against_house))
    yield from (line.happenings[kind] for kind in Happening)
    yield from (line.kinds[kind] for kind in kinds)


def _report(visit: Visit, asked: Asked) -> Report:
    with visit.reading() as connection:
        return report(connection, visit.calendar, asked.by, *_period(visit, asked))


def _period(visit: Visit, asked: Asked) -> tuple[float, float]:
    """Fills in the days that were left open."""
    calendar = visit.calendar
    last = asked.last = asked.last or calendar.gaming_day(time.time())
    calendar.day_start_s(last)
    first = asked.first = asked.first or last - timedelta(DEFAULT_DAYS - 1)
    if not 0 <= (last - first).days < MAX_DAYS:
        raise FloorError(f"a report runs forwards, over at most {MAX_DAYS} days; change the dates")
    return calendar.days_s(first, last)
