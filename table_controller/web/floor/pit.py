"""The pit's screen, and what needs no sign-in: each table's display, the public key, health and metrics."""

from urllib.parse import quote

from fastapi import APIRouter, Request, WebSocket
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from starlette.responses import JSONResponse, Response

from table_controller.floor.accounts import Role
from table_controller.floor.players.ratings import generous_tables
from table_controller.web.display import display_page
from table_controller.web.feed import TRY_LATER
from table_controller.web.floor.desk import AnyStaff, desk_of
from table_controller.web.floor.live import serve_to

router = APIRouter()


@router.get("/pit")
def pit(visit: AnyStaff) -> Response:
    visit.viewed("the pit")
    with visit.reading() as connection:
        return visit.page("pit.html", generous=generous_tables(connection))


@router.websocket("/pit/feed")
async def pit_feed(websocket: WebSocket) -> None:
    desk = desk_of(websocket)
    await serve_to(tuple(Role), desk.feeds.pit, websocket, desk.accounts)


@router.get("/tables/{table}/display")
async def display(request: Request, table: str) -> Response:
    """For a table not yet heard of it is still the display, which waits for it: a kiosk may start first."""
    response = display_page(request, f"/tables/{quote(table)}/display/feed")
    response.status_code = 200 if desk_of(request).feeds.has_heard(table) else 404
    return response


@router.websocket("/tables/{table}/display/feed")
async def display_feed(websocket: WebSocket, table: str) -> None:
    if feed := desk_of(websocket).feeds.display(table):
        return await feed.serve(websocket)
    await websocket.accept()
    return await websocket.close(TRY_LATER)


@router.get("/public-key.pem")
def public_key(request: Request) -> Response:
    return Response(desk_of(request).signer.pem, media_type="text/plain")


@router.get("/health")
async def health(request: Request) -> Response:
    parts = {part: not trouble for part, trouble in desk_of(request).service.troubles.items()}
    ok = all(parts.values())
    return JSONResponse({"ok": ok, **parts}, 200 if ok else 503)


@router.get("/metrics")
async def metrics(request: Request) -> Response:
    return Response(
        generate_latest(desk_of(request).service.metrics.registry), media_type=CONTENT_TYPE_LATEST
    )
