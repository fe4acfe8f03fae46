"""What every page of the floor works with, and who may see it."""

import re
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Annotated, Any
from urllib.parse import quote

from fastapi import Depends, Path, Request
from fastapi.templating import Jinja2Templates
from sqlalchemy import Connection
from starlette.requests import HTTPConnection
from starlette.responses import RedirectResponse, Response

from table_controller.floor.accounts import (
    PIT_BOSSES,
    REVIEWERS,
    TECHNICIANS,
    Account,
    Accounts,
    Role,
    record,
)
from table_controller.floor.calendar import Calendar
from table_controller.floor.database import Database
from table_controller.floor.errors import FloorError
from table_controller.floor.limits import MAX_NUMBER
from table_controller.floor.players.analyst import Analyst
from table_controller.floor.search import dealer_names, known_tables
from table_controller.floor.service import FloorService
from table_controller.floor.settings import FloorSettings
from table_controller.floor.signer import Signer
from table_controller.floor.spreadsheet import to_csv
from table_controller.web.floor.live import COOKIE, Feeds

PAGE_ROWS = 100
MAX_CSV_ROWS = 50_000
NAMES_KEPT_S = 30
SAME_VIEW_S = 300  # One person's repeated looks at one thing within this time are logged once.

Number = Annotated[int, Path(ge=0, lt=MAX_NUMBER)]


class NotSignedIn(Exception):
    pass


class NotAllowed(FloorError):
    pass


@dataclass
class Desk:
    settings: FloorSettings
    database: Database
    accounts: Accounts
    feeds: Feeds
    service: FloorService
    templates: Jinja2Templates
    signer: Signer
    demo_passwords: dict[str, str]
    viewed_s: dict[tuple[str, str], float] = field(default_factory=dict)

    _names: tuple[float, "Names"] | None = None

    def names(self, fresh: bool = True) -> "Names":
        """A live page, which asks several times a second, can do with those of a moment ago."""
        if fresh or self._names is None or time.monotonic() - self._names[0] > NAMES_KEPT_S:
            with self.database.reading() as connection:
                self._names = time.monotonic(), Names(dealer_names(connection), known_tables(connection))
        return self._names[1]

    @cached_property
    def analyst(self) -> Analyst:
        return Analyst(self.database, self.service.is_busy)

    def log_view(self, who: str, what: str) -> None:
        """Nothing is shown unless this could be logged."""
        key, now_s = (who, what), time.monotonic()
        if now_s - self.viewed_s.get(key, now_s - SAME_VIEW_S) >= SAME_VIEW_S:
            with self.database.writing() as connection:
                record(connection, who, "viewed", what, time.time())
            self.viewed_s = {k: s for k, s in self.viewed_s.items() if now_s - s < SAME_VIEW_S} | {key: now_s}


def desk_of(connection: HTTPConnection) -> Desk:
    desk: Desk = connection.app.state.desk
    return desk


@dataclass
class Visit:
    """One request by someone who is signed in."""

    request: Request
    desk: Desk
    account: Account

    @property
    def calendar(self) -> Calendar:
        return self.desk.settings.calendar

    def reading(self) -> AbstractContextManager[Connection]:
        return self.desk.database.reading()

    def page(self, template: str, status: int = 200, **values: Any) -> Response:
        if "names" not in values:
            with self.reading() as connection:
                values["names"] = dealer_names(connection)
        return self.desk.templates.TemplateResponse(
            self.request, template, {"account": self.account} | values, status
        )

    def log(self, action: str, what: str) -> None:
        with self.desk.database.writing() as connection:
            record(connection, self.account.name, action, what, time.time())

    def viewed(self, what: str) -> None:
        self.desk.log_view(self.account.name, what)

    def csv(self, name: str, header: Sequence[str], rows: Iterable[Sequence[object]]) -> Response:
        listed = list(rows)
        if len(listed) > MAX_CSV_ROWS:
            raise FloorError(f"that is over {MAX_CSV_ROWS} rows; narrow the filter, and export it in parts")
        self.log("exported list", f"{name} ({len(listed)} rows) {self.request.url.query[:300]}".strip())
        return download(to_csv(header, listed), f"{name}.csv", "text/csv; charset=utf-8")

    def local(self, at_s: float | None) -> str | None:
        """A time as a spreadsheet should get it."""
        return None if at_s is None else self.calendar.local(at_s).isoformat(" ", "seconds")


@dataclass(frozen=True)
class Names:
    """For a CSV, which gives each id and then the name that the screens show."""

    people: dict[str, str]
    tables: dict[str, dict[str, Any]]

    def person(self, staff_id: str | None) -> tuple[str | None, str | None]:
        return staff_id, self.people.get(staff_id or "", staff_id)

    def table(self, table_id: str) -> tuple[str, str]:
        return table_id, self.tables.get(table_id, {}).get("name", table_id)


def download(content: bytes, name: str, media_type: str) -> Response:
    plain = re.sub(r"[^A-Za-z0-9._-]", "_", name)
    disposition = f"attachment; filename=\"{plain}\"; filename*=UTF-8''{quote(name, safe='')}"
    return Response(content, media_type=media_type, headers={"content-disposition": disposition})


def go_to(path: str) -> Response:
    return RedirectResponse(path, 303)


def _visit_by(*roles: Role) -> Callable[[Request], Visit]:
    def visit(request: Request) -> Visit:
        desk = desk_of(request)
        account = desk.accounts.signed_in(request.cookies.get(COOKIE, ""), time.time())
        if account is None:
            raise NotSignedIn
        request.state.account = account
        if account.role not in roles:
            if desk.demo_passwords and request.method == "GET":
                raise NotSignedIn
            raise NotAllowed(f"this is not open to the {account.role} role; sign in with another account")
        return Visit(request, desk, account)

    return visit


AnyStaff = Annotated[Visit, Depends(_visit_by(*Role))]
Gaming = Annotated[Visit, Depends(_visit_by(*PIT_BOSSES, *REVIEWERS))]
Reviewer = Annotated[Visit, Depends(_visit_by(*REVIEWERS))]
PitBoss = Annotated[Visit, Depends(_visit_by(*PIT_BOSSES))]
Technician = Annotated[Visit, Depends(_visit_by(*TECHNICIANS))]
Admin = Annotated[Visit, Depends(_visit_by(Role.ADMIN))]
