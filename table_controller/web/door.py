"""Signing in at a table: the table checks the PIN, and a cookie remembers who it was."""

import asyncio
import contextlib
from collections.abc import Collection

from fastapi import HTTPException, Request, Response
from pydantic import BaseModel, Field, SecretStr
from starlette.concurrency import run_in_threadpool

from table_controller.access.staff import AccessError, Person, Role
from table_controller.table.handle import TableHandle
from table_controller.web.sessions import Sessions


class Proof(BaseModel):
    id: str = Field(max_length=64)
    pin: SecretStr = Field(max_length=64)


class Door:
    """Lets in the people who have one of `roles`."""

    def __init__(
        self, table: TableHandle, sessions: Sessions, roles: Collection[Role], console: Sessions | None = None
    ) -> None:
        """A browser that has a `console` session is not held up by strangers' guesses."""
        self._console = console
        self.sessions = sessions
        self._table = table
        self._roles = roles
        # Each check of a PIN takes a core and much memory, which the game needs more.
        self._one_at_a_time = {"console": asyncio.Lock(), "page": asyncio.Lock()}

    async def check(self, request: Request, proof: Proof) -> Person:
        source = "console" if self._console and self._console.person(request) else "page"
        try:
            async with self._one_at_a_time[source]:
                pin = proof.pin.get_secret_value()
                person = await run_in_threadpool(self._table.sign_in, proof.id.strip(), pin, source)
        except AccessError as error:
            raise HTTPException(403, str(error)) from None
        if person.role not in self._roles:
            raise HTTPException(403, f"Only a {' or a '.join(self._roles)} can sign in here.")
        return person

    async def enter(self, request: Request, response: Response, proof: Proof) -> Person:
        person = await self.check(request, proof)
        self.sessions.begin(request, response, person)
        return person

    async def leave(self, request: Request) -> None:
        self.sessions.end(request)

    def find(self, request: Request) -> Person | None:
        """The person signed in, unless they have since been removed or given another role."""
        person = self.sessions.person(request)
        # A damaged staff file lets nobody new in, but must not stop the dealer who is at work.
        with contextlib.suppress(AccessError):
            if person and person not in self._table.people():
                self.sessions.end(request)
                return None
        return person

    def require(self, request: Request) -> Person:
        if person := self.find(request):
            return person
        raise HTTPException(401, "Your sign-in has ended. Sign in again.")
