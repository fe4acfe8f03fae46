"""The people who may sign in at a table, kept with their hashed PINs in one file."""

import os
import re
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from table_controller.access.secrets import hash_secret, secret_matches
from table_controller.access.throttle import Throttle

MAX_STAFF = 10_000
STAFF_ID = r"\w[\w.\-]{0,31}"


class Role(StrEnum):
    DEALER = "dealer"
    SUPERVISOR = "supervisor"
    TECHNICIAN = "technician"


class Person(BaseModel, frozen=True):
    id: str
    name: str
    role: Role


class AccessError(Exception):
    """The message is for the person who was turned away."""


class _Member(BaseModel):
    person: Person
    pin_hash: str


class _File(BaseModel):
    version: Literal[1] = 1
    members: dict[str, _Member] = {}


class Staff:
    """The file is read again when it changes, so enrolling or removing someone needs no restart."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._throttles: dict[str, Throttle] = {}
        self._cached: tuple[object, _File] = (None, _File())

    def people(self) -> list[Person]:
        return [member.person for _, member in sorted(self._read().members.items())]

    def person(self, staff_id: str) -> Person | None:
        member = self._read().members.get(staff_id)
        return member.person if member else None

    def enrol(self, staff_id: str, name: str, role: Role, pin: str) -> Person:
        """Add someone, or replace their name, role and PIN."""
        if not re.fullmatch(STAFF_ID, staff_id):
            raise AccessError("an id is up to 32 letters, digits, dots and dashes, such as a badge number")
        if not re.fullmatch(r"[0-9]{4,12}", pin):
            raise AccessError("a PIN is 4 to 12 digits")
        if not (0 < len(name) <= 64 and name.isprintable()):
            raise AccessError("a name is one line of up to 64 characters")
        person = Person(id=staff_id, name=name, role=role)
        members = self._read().members | {staff_id: _Member(person=person, pin_hash=hash_secret(pin))}
        if len(members) > MAX_STAFF:
            raise AccessError(f"a table knows at most {MAX_STAFF} people; remove those who have left")
        self._write(members)
        return person

    def remove(self, staff_id: str) -> None:
        members = dict(self._read().members)
        if members.pop(staff_id, None) is None:
            raise AccessError(f"nobody has the id {staff_id!r}; see `table-controller staff list`")
        self._write(members)

    def check(self, staff_id: str, pin: str, now_s: float, source: str = "page") -> Person:
        """Slow on purpose: keep it off the table's loop.

        Wrong PINs count only against their `source`: `mqtt`, a sign-in `page` or a signed-in `console`.
        Anyone can reach the first two, and must not be able to lock a supervisor out of the third.
        """
        throttle = self._throttles.setdefault(source, Throttle())
        if wait_s := throttle.attempt(staff_id[:64], now_s):
            raise AccessError(f"Too many wrong PINs. Try again in {wait_s + 0.5:.0f} seconds.")
        member = self._read().members.get(staff_id)
        if not secret_matches(member.pin_hash if member else None, pin) or member is None:
            raise AccessError("Wrong id or PIN.")
        throttle.succeeded(staff_id)
        return member.person

    def _read(self) -> _File:
        try:
            status = self._path.stat()
            stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
            if stamp != self._cached[0]:
                self._cached = (stamp, _File.model_validate_json(self._path.read_bytes()))
        except FileNotFoundError:
            return _File()
        except OSError as error:
            raise AccessError(f"cannot read {self._path} ({error.strerror}); check its permissions") from None
        except ValidationError:
            raise AccessError(
                f"{self._path} is not a staff file; move it away and enrol with `table-controller staff add`"
            ) from None
        return self._cached[1]

    def _write(self, members: dict[str, _Member]) -> None:
        draft = self._path.with_suffix(".new")
        try:
            self._path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.touch(mode=0o600)
            with draft.open("w", encoding="utf-8") as file:
                file.write(_File(members=members).model_dump_json(indent=1))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self._path)
        except OSError as error:
            raise AccessError(
                f"cannot write {self._path} ({error.strerror}); check its permissions"
            ) from None
