"""Accounts, tokens and the access log."""

import time
from typing import Annotated, Literal

from fastapi import APIRouter, Form, Query
from starlette.responses import Response

from table_controller.floor.accounts import Role, read_log
from table_controller.floor.errors import FloorError
from table_controller.floor.limits import MAX_NUMBER
from table_controller.floor.tokens import add_token, list_tokens, revoke_token
from table_controller.web.floor.desk import MAX_CSV_ROWS, PAGE_ROWS, Admin, Visit, go_to

router = APIRouter(prefix="/admin")
Field = Annotated[str, Form()]
Before = Annotated[int | None, Query(ge=0, lt=MAX_NUMBER)]


@router.get("/accounts")
def accounts_page(visit: Admin) -> Response:
    return _accounts(visit)


@router.get("/accounts.csv")
def accounts_csv(visit: Admin) -> Response:
    listed = ([each.name, each.role, "yes" if each.enabled else "no"] for each in visit.desk.accounts.all())
    return visit.csv("accounts", ("name", "role", "enabled"), listed)


@router.post("/accounts")
def change_account(
    visit: Admin,
    do: Annotated[Literal["add", "password", "role", "disable", "enable"], Form()],
    name: Field = "",
    role: Annotated[Role, Form()] = Role.PIT,
    password: Field = "",
) -> Response:
    accounts, by, now_s = visit.desk.accounts, visit.account.name, time.time()
    try:
        if do == "add":
            accounts.add(name, role, password, by, now_s)
        elif do == "password":
            accounts.set_password(name, password, by, now_s)
        elif do == "role":
            accounts.set_role(name, role, by, now_s)
        else:
            accounts.set_enabled(name, do == "enable", by, now_s)
    except FloorError as error:
        return _accounts(visit, error, typed={"name": name, "role": role} if do == "add" else {})
    return go_to(f"/admin/accounts?saved={do}")


@router.post("/tokens")
def change_token(visit: Admin, do: Annotated[Literal["add", "revoke"], Form()], name: Field = "") -> Response:
    try:
        with visit.desk.database.writing() as connection:
            change = add_token if do == "add" else revoke_token
            token = change(connection, name, visit.account.name, time.time())
    except FloorError as error:
        return _accounts(visit, error, typed={"system": name})
    return _accounts(visit, token=token) if token else go_to("/admin/accounts?saved=revoke")


@router.get("/log")
def log_page(
    visit: Admin, who: str = "", before: Before = None, since: str = "", until: str = ""
) -> Response:
    visit.viewed("the access log")
    with visit.reading() as connection:
        lines = read_log(connection, who, before, PAGE_ROWS + 1, visit.calendar.read_period(since, until))
    wanted = {"who": who, "since": since, "until": until}
    return visit.page("log.html", lines=lines[:PAGE_ROWS], more=len(lines) > PAGE_ROWS, wanted=wanted)


@router.get("/log.csv")
def log_csv(visit: Admin, who: str = "", before: Before = None, since: str = "", until: str = "") -> Response:
    with visit.reading() as connection:
        lines = read_log(connection, who, before, MAX_CSV_ROWS + 1, visit.calendar.read_period(since, until))
    listed = (
        [line["id"], visit.local(line["at_s"]), line["who"], line["action"], line["what"]] for line in lines
    )
    return visit.csv("access-log", ("line", "time", "who", "action", "what"), listed)


def _accounts(
    visit: Visit,
    refusal: FloorError | None = None,
    typed: dict[str, str] | None = None,
    token: str | None = None,
) -> Response:
    with visit.reading() as connection:
        values = {"tokens": list_tokens(connection), "token": token, "typed": typed or {}, "refusal": refusal}
    return visit.page(
        "accounts.html",
        400 if refusal else 200,
        accounts=visit.desk.accounts.all(),
        roles=list(Role),
        **values,
    )
