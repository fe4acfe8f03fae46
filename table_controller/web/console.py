"""The routes behind the dealer's console. The table authorises each command; these say who gave it."""

import secrets
from typing import Annotated

from fastapi import APIRouter, Depends, HTTPException, Request, Response, WebSocket
from fastapi.responses import FileResponse
from starlette.concurrency import run_in_threadpool

from table_controller.access.staff import AccessError, Person, Role
from table_controller.bus.command import MalformedCommandError, new_command, parse_command
from table_controller.bus.payloads import Reply
from table_controller.bus.texts import console_texts
from table_controller.table.handle import Json, TableHandle
from table_controller.web.door import Door, Proof
from table_controller.web.feed import Feed
from table_controller.web.sessions import Sessions
from table_controller.web.site import templates

CONSOLE_IDLE_S = 12 * 3600
# The supervisor walks away and the tablet stays with the dealer.
SUPERVISOR_IDLE_S = 120
MAX_NAMES_OFFERED = 8


async def _submit(table: TableHandle, request: Request, person: Person) -> Reply:
    try:
        command = parse_command(await request.body())
    except MalformedCommandError as error:
        return Reply(id=error.command_id, ok=False, error=str(error))
    return await run_in_threadpool(table.submit, command, person)


def _as_dealer(person: Person) -> Person:
    """A console stays signed in all shift, so it never carries a supervisor's powers."""
    return person.model_copy(update={"role": Role.DEALER})


def _few(people: list[Person], role: Role) -> list[Person]:
    found = [person for person in people if person.role == role]
    return found if len(found) <= MAX_NAMES_OFFERED else []


def console_router(table: TableHandle, feed: Feed) -> APIRouter:
    """`feed` has the parts `console` and `status`."""
    router = APIRouter(prefix="/console")
    sessions = Sessions("console", CONSOLE_IDLE_S)
    door = Door(table, sessions, (Role.DEALER, Role.SUPERVISOR), console=sessions)
    signed_in = Depends(door.require)
    pages = templates()
    texts = console_texts(table.config.display.texts)

    @router.get("")
    async def page(request: Request) -> Response:
        name = table.config.table.name or table.config.table.id
        return pages.TemplateResponse(request, "console.html", {"name": name})

    @router.get("/texts")
    async def wording() -> Json:
        return {"locale": table.config.display.locale, "texts": texts}

    @router.get("/session")
    def session(request: Request) -> Json:
        person = door.find(request)
        try:
            people = table.people()
        except AccessError:
            if person is None:
                raise
            people = []
        known = people if person else []
        return {
            "person": person,
            "anyone_enrolled": bool(people),
            "dealers": _few(known, Role.DEALER),
            "supervisors": _few(known, Role.SUPERVISOR),
        }

    @router.post("/session")
    async def sign_in(request: Request, response: Response, proof: Proof) -> Person:
        """Also the handover: the new session replaces the old, and its owner goes on duty.

        A supervisor does too, so that the rounds that they deal are ones that they cannot rule on.
        """
        person = await door.check(request, proof)
        view = feed.latest("console")
        on_duty = view["dealer"]["id"] if view and view["dealer"] else None
        if person.id != on_duty:
            command = new_command(id=f"sign-in-{secrets.token_hex(8)}", do="dealer")
            reply = await run_in_threadpool(table.submit, command, person)
            if not reply.ok:
                raise HTTPException(409, reply.error)
        door.sessions.begin(request, response, person)
        return person

    router.delete("/session")(door.leave)

    @router.websocket("/feed")
    async def live(websocket: WebSocket) -> None:
        await feed.serve(websocket, lambda: door.sessions.person(websocket) is not None)

    @router.post("/commands")
    async def command(request: Request, person: Annotated[Person, signed_in]) -> Reply:
        return await _submit(table, request, _as_dealer(person))

    @router.get("/rounds/{number}", dependencies=[signed_in])
    def recall(number: int) -> Json:
        if found := table.recall(number):
            return found
        raise HTTPException(404, f"Round {number} is no longer at the table. Surveillance has it.")

    router.include_router(_supervisor_router(table, sessions))
    return router


def _supervisor_router(table: TableHandle, console: Sessions) -> APIRouter:
    router = APIRouter(prefix="/supervisor")
    door = Door(table, Sessions("supervisor", SUPERVISOR_IDLE_S), (Role.SUPERVISOR,), console)
    signed_in = Depends(door.require)

    router.post("/session")(door.enter)
    router.delete("/session")(door.leave)

    @router.post("/commands")
    async def command(request: Request, person: Annotated[Person, signed_in]) -> Reply:
        return await _submit(table, request, person)

    @router.get("/pictures/{name:path}", dependencies=[signed_in])
    def picture(name: str) -> FileResponse:
        if path := table.picture(name):
            return FileResponse(path, media_type="image/jpeg")
        raise HTTPException(404, "That picture is no longer at the table. Surveillance has it.")

    return router
