"""Signing in and out, and one's own password."""

import re
import threading
import time
from typing import Annotated

from fastapi import APIRouter, Form, Request
from starlette.responses import Response

from table_controller.floor.accounts import PIT_BOSSES, REVIEWERS, TECHNICIANS, Role, Throttled
from table_controller.floor.errors import FloorError
from table_controller.web.floor.desk import AnyStaff, desk_of, go_to
from table_controller.web.floor.live import COOKIE
from table_controller.web.sessions import give_cookie

router = APIRouter()
Field = Annotated[str, Form()]
_NEEDED = {
    "/surveillance": REVIEWERS,
    "/admin": (Role.ADMIN,),
    "/fleet": TECHNICIANS,
    "/pit/tables": PIT_BOSSES,
}
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")
# Each check takes 19 MB and most of a core, so a flood of them must wait its turn or go away.
_checking = threading.BoundedSemaphore(2)
_WAIT_FOR_TURN_S = 5


@router.get("/")
def home(visit: AnyStaff) -> Response:
    if visit.account.role == Role.TECHNICIAN:
        return go_to("/fleet")
    return go_to("/surveillance" if visit.account.reviews else "/pit")


@router.get("/session")
def session(request: Request) -> Response:
    """Open pages ask, and leave when the sign-in has ended."""
    account = desk_of(request).accounts.signed_in(request.cookies.get(COOKIE, ""), time.time())
    return Response(status_code=204 if account else 401)


@router.get("/sign-in")
def sign_in_page(request: Request, to: str = "/") -> Response:
    return _form(request, to)


@router.post("/sign-in")
def sign_in(request: Request, name: Field = "", password: Field = "", to: Field = "/") -> Response:
    desk = desk_of(request)
    lifetime_s = desk.settings.session_hours * 3600
    if not _checking.acquire(timeout=_WAIT_FOR_TURN_S):
        return _form(request, to, "too many people are signing in at once; try again", 429)
    try:
        token = desk.accounts.sign_in(name, password, _address(request), time.time(), lifetime_s)
    except FloorError as error:
        return _form(request, to, str(error), 429 if isinstance(error, Throttled) else 401)
    finally:
        _checking.release()
    response = go_to(to if _OWN_PATH.fullmatch(to) else "/")
    give_cookie(request, response, COOKIE, token)
    return response


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    desk_of(request).accounts.sign_out(request.cookies.get(COOKIE, ""), time.time())
    response = go_to("/sign-in")
    response.delete_cookie(COOKIE)
    return response


@router.get("/password")
def password_page(visit: AnyStaff) -> Response:
    return visit.page("password.html", refusal=None)


@router.post("/password")
def change_password(visit: AnyStaff, old: Field = "", new: Field = "", again: Field = "") -> Response:
    accounts, name = visit.desk.accounts, visit.account.name
    try:
        if new != again:
            raise FloorError("the two new passwords differ; type them again")
        accounts.check_password(name, old, _address(visit.request), time.time())
        accounts.set_password(name, new, name, time.time())
    except FloorError as error:
        return visit.page("password.html", 400, refusal=error)
    return go_to("/sign-in?why=password")


def _address(request: Request) -> str:
    return f"from {request.client.host}" if request.client else ""


def _form(request: Request, to: str, refusal: str | None = None, status: int = 200) -> Response:
    desk = desk_of(request)
    # The demonstration offers only the roles that can open the page that is wanted.
    needed = next((roles for place, roles in _NEEDED.items() if to.startswith(place)), Role)
    demo = {name: password for name, password in desk.demo_passwords.items() if name in set(needed)}
    values = {"to": to, "refusal": refusal, "demo": demo, "first": not desk.accounts.all()}
    return desk.templates.TemplateResponse(request, "sign_in.html", values, status)
