"""Surveillance's queue of incidents."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, WebSocket
from pydantic import BaseModel, Field
from starlette.responses import Response

from table_controller.floor import search
from table_controller.floor.accounts import REVIEWERS
from table_controller.floor.alarms import Severity
from table_controller.floor.schema import Status
from table_controller.floor.words import title
from table_controller.web.floor.desk import MAX_CSV_ROWS, PAGE_ROWS, Reviewer, Visit, desk_of
from table_controller.web.floor.live import serve_to

router = APIRouter(prefix="/surveillance")


class Wanted(BaseModel):
    table: str = ""
    dealer: str = ""
    kind: str = ""
    severity: str = ""
    status: str = search.ANY_WAITING
    since: str = ""
    until: str = ""
    page: int = Field(1, ge=1, le=100_000)

    def filter(self, visit: Visit) -> search.Filter:
        period = visit.calendar.read_period(self.since, self.until)
        return search.Filter(self.table, self.dealer, self.kind, self.severity, self.status, *period)


Filtered = Annotated[Wanted, Query()]


@router.get("")
def queue(visit: Reviewer, wanted: Filtered) -> Response:
    values = _rows(visit, wanted, fresh=True)
    with visit.reading() as connection:
        kinds = search.known_kinds(connection)
    return visit.page("queue.html", kinds=kinds, severities=list(Severity), statuses=list(Status), **values)


@router.get("/rows")
def rows(visit: Reviewer, wanted: Filtered) -> Response:
    return visit.page("queue_rows.html", **_rows(visit, wanted, fresh=False))


@router.websocket("/feed")
async def feed(websocket: WebSocket) -> None:
    desk = desk_of(websocket)
    await serve_to(REVIEWERS, desk.feeds.queue, websocket, desk.accounts)


@router.get("/queue.csv")
def queue_csv(visit: Reviewer, wanted: Filtered) -> Response:
    with visit.reading() as connection:
        found = search.find_incidents(connection, wanted.filter(visit), MAX_CSV_ROWS + 1)
    names = visit.desk.names()
    plain = ("severity", "message", "box", "house_gain", "currency", "status", "assignee")
    header = (
        *(
            "incident",
            "time",
            "table",
            "table_name",
            "round",
            "dealer",
            "dealer_name",
            "code",
            "kind",
            *plain,
        ),
        *("withdrawn", "silent", "ruling", "ruled_by", "ruled_by_name"),
    )
    listed = (
        [
            *(row["id"], visit.local(row["at_s"]), *names.table(row["table_id"]), row["round"]),
            *(*names.person(row["dealer"]), row["code"], title(row["code"]), *(row[name] for name in plain)),
            *("yes" if row[name] else "no" for name in ("withdrawn", "silent")),
            (row["ruling"] or {}).get("action"),
            *names.person((row["ruling"] or {}).get("by")),
        ]
        for row in found
    )
    return visit.csv("incidents", header, listed)


def _rows(visit: Visit, wanted: Wanted, fresh: bool) -> dict[str, Any]:
    visit.viewed("the queue")
    with visit.reading() as connection:
        found = search.find_incidents(
            connection, wanted.filter(visit), PAGE_ROWS + 1, (wanted.page - 1) * PAGE_ROWS
        )
        waiting, newest = (
            search.count_waiting(connection),
            search.newest_waiting(connection, wanted.filter(visit)),
        )
    names = visit.desk.names(fresh)
    if any(row["table_id"] not in names.tables for row in found if row["chain"]):
        names = visit.desk.names()
    return {
        "wanted": wanted,
        "incidents": found[:PAGE_ROWS],
        "more": len(found) > PAGE_ROWS,
        "waiting": waiting,
        "newest": newest,
        "tables": names.tables,
        "names": names.people,
    }
