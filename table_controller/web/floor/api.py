"""The HTTP API for casino systems, mounted at /api/v1. It shows only what the players could see."""

import time
from typing import Annotated

from fastapi import Depends, FastAPI, HTTPException, Query, Request
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from pydantic import BaseModel, Field
from sqlalchemy import select
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException as AnyHTTPException
from starlette.responses import JSONResponse, Response

from table_controller.floor import feed
from table_controller.floor.errors import FloorError, NotFound
from table_controller.floor.retention import DAY_S
from table_controller.floor.schema import chains
from table_controller.floor.tokens import holder_of
from table_controller.journal.entry import Json
from table_controller.web.floor.desk import Desk, desk_of

PATH = "/api/v1"
MAX_PAGE = 1000
_bearer = HTTPBearer(auto_error=False, description="From `table-controller floor add-token NAME`.")


class Problem(BaseModel):
    error: str = Field(description="The cause, and what to do.")


class Table(BaseModel):
    id: str
    name: str = ""
    pit: str = ""
    currency: str = ""
    shadow: bool = False
    journal_id: str


def _admit(request: Request, given: Annotated[HTTPAuthorizationCredentials | None, Depends(_bearer)]) -> Desk:
    desk = desk_of(request)
    with desk.database.reading() as connection:
        name = given and holder_of(connection, given.credentials)
    if not name:
        advice = "send a valid token as `Authorization: Bearer TOKEN`; an admin makes them"
        raise HTTPException(401, advice, {"www-authenticate": "Bearer"})
    desk.log_view(f"token: {name}", request.url.path)
    return desk


Admitted = Annotated[Desk, Depends(_admit)]


def results(
    desk: Admitted,
    after: Annotated[str, Query(description="A cursor. Leave it out to start at the oldest result.")] = "",
    table: Annotated[str | None, Query(description="Only this table's.", max_length=64)] = None,
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
) -> feed.Page:
    """Every revision of every finished round, in the order in which the floor received them."""
    days = desk.settings.retention.round_days
    with desk.database.reading() as connection:
        if table and not connection.scalar(select(chains.c.id).where(chains.c.table_id == table).limit(1)):
            raise NotFound(f"no table has the id {table!r}; {PATH}/tables lists them")
        return feed.read_page(
            connection, after or feed.START, table, limit, time.time() - days * DAY_S if days else 0
        )


def tables(desk: Admitted) -> list[Table]:
    """Every table that the floor has heard of, as it last described itself."""
    with desk.database.reading() as connection:
        rows = connection.execute(
            select(chains.c.table_id, chains.c.journal, chains.c.about).order_by(chains.c.id)
        )
        latest = {name: Table(**about | {"id": name, "journal_id": journal}) for name, journal, about in rows}
    return [latest[name] for name in sorted(latest)]


def _refuse(_request: Request, error: Exception) -> Response:
    headers = None
    match error:
        case FloorError():
            status, message = 404 if isinstance(error, NotFound) else 400, str(error)
        case RequestValidationError():
            status, message = 400, f"`{error.errors()[0]['loc'][-1]}`: {error.errors()[0]['msg']}"
        case AnyHTTPException():
            status, message, headers = error.status_code, error.detail, error.headers
        case _:
            status, message = 503, "the archive is not answering; try again with the same cursor"
    return JSONResponse({"error": message}, status, headers)


def create_api(desk: Desk) -> FastAPI:
    # The generated pages would load their scripts from the internet; the document itself needs none.
    api = FastAPI(title="table-controller floor", version="1", docs_url=None, redoc_url=None)
    api.state.desk = desk
    for route in (results, tables):
        problems: dict[int | str, Json] = {"4XX": {"model": Problem}, "503": {"model": Problem}}
        api.add_api_route(f"/{route.__name__}", route, operation_id=route.__name__, responses=problems)
    for refusal in (FloorError, RequestValidationError, AnyHTTPException, SQLAlchemyError, OSError):
        api.add_exception_handler(refusal, _refuse)
    return api
