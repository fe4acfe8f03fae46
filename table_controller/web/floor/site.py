"""A whole floor: its archive, its link to the broker and its screens."""

import contextlib
import re
import secrets
import time
from pathlib import Path
from typing import Self
from urllib.parse import urlencode

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from table_controller.floor.accounts import Accounts, Role
from table_controller.floor.database import Database
from table_controller.floor.errors import Conflict, FloorError, NotFound
from table_controller.floor.service import FloorService
from table_controller.floor.settings import FloorSettings
from table_controller.web.floor import (
    admin,
    api,
    fleet,
    incidents,
    pit,
    pit_settings,
    players,
    queue,
    reports,
    rounds,
    sign_in,
    staff,
)
from table_controller.web.floor.desk import Desk, NotAllowed, NotSignedIn, desk_of, go_to
from table_controller.web.floor.filters import floor_templates
from table_controller.web.floor.live import Feeds
from table_controller.web.server import WebServer
from table_controller.web.site import new_app

ROUTERS = [
    module.router
    for module in (
        sign_in,
        pit,
        pit_settings,
        rounds,
        queue,
        incidents,
        reports,
        players,
        fleet,
        staff,
        admin,
    )
]
MAX_BODY_BYTES = 1_100_000  # A list of staff or a house's rules, with its form.


class FloorSite:
    """With `demo`, the sign-in page lets anyone in, in any role."""

    def __init__(self, settings: FloorSettings, demo: bool = False) -> None:
        database = Database(settings.data, settings.database, patient=True)
        accounts, feeds = Accounts(database), Feeds()
        service = FloorService(settings, database, feeds)
        passwords = _demo_accounts(accounts) if demo else {}
        self.desk = Desk(
            settings,
            database,
            accounts,
            feeds,
            service,
            floor_templates(settings.calendar),
            service.signer,
            passwords,
        )
        self.app = _create_app(self.desk)
        self._server = WebServer(
            self.app, settings.host, settings.port, settings.tls_certificate, settings.tls_key
        )

    @property
    def url(self) -> str:
        return self._server.url

    def start(self) -> Self:
        with contextlib.ExitStack() as undo:
            undo.callback(self.desk.database.close)
            self._server.start()
            undo.pop_all()
        self.desk.service.start()
        self.desk.analyst.start()
        return self

    def stop(self) -> None:
        self._server.stop()
        self.desk.analyst.stop()
        self.desk.service.stop()
        self.desk.database.close()

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()


def _demo_accounts(accounts: Accounts) -> dict[str, str]:
    """New passwords on every run, so that a demo's archive opened by a real floor lets nobody in."""
    passwords = {role.value: secrets.token_urlsafe() for role in Role}
    existing = {account.name for account in accounts.all()}
    for name, password in passwords.items():
        if name in existing:
            accounts.set_password(name, password, "demo", time.time())
        else:
            accounts.add(name, Role(name), password, "demo", time.time())
    return passwords


def _create_app(desk: Desk) -> FastAPI:
    app = new_app(desk.settings.host_names, MAX_BODY_BYTES)
    app.state.desk = desk
    app.mount("/floor-static", StaticFiles(directory=Path(__file__).parent / "static"))
    app.mount(api.PATH, api.create_api(desk))
    for router in ROUTERS:
        app.include_router(router)
    app.add_exception_handler(NotSignedIn, _ask_to_sign_in)
    for refusal in (FloorError, RequestValidationError, HTTPException, SQLAlchemyError, OSError):
        app.add_exception_handler(refusal, _explain)
    return app


def _ask_to_sign_in(request: Request, _: Exception) -> Response:
    if request.method == "GET":
        return go_to(f"/sign-in?{urlencode({'to': _own_part(str(request.url))})}")
    # Back to the form's page, which has kept what was typed.
    return go_to(
        f"/sign-in?{urlencode({'to': _own_part(request.headers.get('referer', '/')), 'why': 'ended'})}"
    )


def _own_part(address: str) -> str:
    return re.sub(r"^https?://[^/]*", "", address)


def _explain(request: Request, error: Exception) -> Response:
    match error:
        case FloorError():
            status, message = (
                {NotAllowed: 403, NotFound: 404, Conflict: 409}.get(type(error), 400),
                str(error),
            )
        case RequestValidationError():
            field = error.errors()[0]["loc"][-1]
            status, message = 400, f"the value of “{field}” is missing or not allowed; go back and check it"
        case HTTPException():
            status, message = error.status_code, "there is no such page; check the address"
        case _:
            status, message = 503, "the archive is not answering; try again, then call the technician"
    values = {"account": getattr(request.state, "account", None), "message": message, "status": status}
    return desk_of(request).templates.TemplateResponse(request, "refusal.html", values, status)
