"""One table's site: the display, the console, the technician's pages, health and metrics."""

from fastapi import FastAPI, Request, Response, WebSocket
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, PlainTextResponse
from prometheus_client import CONTENT_TYPE_LATEST

from table_controller.access.staff import AccessError
from table_controller.table.handle import TableHandle
from table_controller.web.console import console_router
from table_controller.web.display import display_page
from table_controller.web.feed import Feed
from table_controller.web.site import new_app, templates
from table_controller.web.technician import technician_router


def create_app(table: TableHandle) -> FastAPI:
    app = new_app(table.config.web.hosts)
    settings = table.config.table
    pages = templates()
    display_feed, console_feed = Feed(), Feed()
    # The display needs no sign-in, so nothing but the public payloads may reach its feed.
    feeds = {"state": [display_feed], "status": [display_feed, console_feed], "console": [console_feed]}

    def pass_on(name: str, value: object) -> None:
        for feed in feeds[name]:
            feed.publish(name, value)

    table.subscribe(pass_on)
    app.include_router(console_router(table, console_feed))
    app.include_router(technician_router(table))

    @app.get("/")
    async def home(request: Request) -> Response:
        return pages.TemplateResponse(request, "home.html", {"table": settings})

    @app.get("/display")
    async def display(request: Request) -> Response:
        if settings.shadow:
            return PlainTextResponse("This table is in shadow mode, so it has no display for players.", 404)
        return display_page(request, "/display/feed")

    @app.websocket("/display/feed")
    async def display_live(websocket: WebSocket) -> None:
        await display_feed.serve(websocket, lambda: not settings.shadow)

    @app.get("/health")
    def health() -> Response:
        report = table.health()
        return JSONResponse(report, 200 if report["ok"] else 503)

    @app.get("/metrics")
    def metrics() -> Response:
        return Response(table.metrics(), media_type=CONTENT_TYPE_LATEST)

    @app.exception_handler(AccessError)
    async def staff_unreadable(_: Request, error: AccessError) -> Response:
        return JSONResponse({"detail": f"Nobody can sign in: {error}."}, 503)

    @app.exception_handler(RequestValidationError)
    async def malformed(_: Request, error: RequestValidationError) -> Response:
        # FastAPI's own answer repeats the input, which may be a PIN.
        first = error.errors()[0]
        return JSONResponse({"detail": f"{first['loc'][-1]}: {first['msg']}."}, 422)

    return app
