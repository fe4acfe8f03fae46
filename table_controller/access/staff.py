"""The people who may sign in at a table, kept with their hashed PINs: its own list, and the floor's."""

import contextlib
import os
import re
from enum import StrEnum
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ValidationError

from table_controller.access.secrets import hash_secret
from table_controller.access.sign_in import TooManyGuesses, is_right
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


class Member(BaseModel):
    person: Person
    pin_hash: str


class StaffList(BaseModel):
    version: Literal[1] = 1
    members: dict[str, Member] = {}
    removed: list[str] = []  # in the floor's list only


def check_person(staff_id: str, name: str, role: Role) -> Person:
    if not re.fullmatch(STAFF_ID, staff_id):
        raise AccessError("an id is up to 32 letters, digits, dots and dashes, such as a badge number")
    # Persian and Indian names are spelt with the two joiners.
    if not (0 < len(name) <= 64 and re.sub("[\u200c\u200d]", "", name).isprintable()):
        raise AccessError("a name is one line of up to 64 characters")
    return Person(id=staff_id, name=name, role=role)


def check_pin(pin: str) -> str:
    if not re.fullmatch(r"[0-9]{4,12}", pin):
        raise AccessError("a PIN is 4 to 12 digits")
    return pin


class Staff:
    """The files are read again when they change, so enrolling or removing someone needs no restart.

    What the floor's list says of an id holds over the table's own.
    """

    def __init__(self, path: Path, floors_path: Path | None = None) -> None:
        self._own, self._floors = _StaffFile(path), _StaffFile(floors_path) if floors_path else None
        self._throttles: dict[str, Throttle] = {}

    def people(self) -> list[Person]:
        return [member.person for _, member in sorted(self._members().items())]

    def person(self, staff_id: str) -> Person | None:
        member = self._members().get(staff_id)
        return member.person if member else None

    def enrol(self, staff_id: str, name: str, role: Role, pin: str) -> Person:
        """Add someone, or replace their name, role and PIN."""
        person = check_person(staff_id, name, role)
        self._refuse_if_the_floors(staff_id)
        members = self._own.read().members | {
            staff_id: Member(person=person, pin_hash=hash_secret(check_pin(pin)))
        }
        if len(members) > MAX_STAFF:
            raise AccessError(f"a table knows at most {MAX_STAFF} people; remove those who have left")
        self._write(members)
        return person

    def remove(self, staff_id: str) -> None:
        self._refuse_if_the_floors(staff_id)
        members = dict(self._own.read().members)
        if members.pop(staff_id, None) is None:
            raise AccessError(f"nobody has the id {staff_id!r}; see `table-controller staff list`")
        self._write(members)

    def check(self, staff_id: str, pin: str, now_s: float, source: str = "page") -> Person:
        """Slow on purpose: keep it off the table's loop.

        Wrong PINs count only against their `source`: `mqtt`, a sign-in `page` or a signed-in `console`.
        Anyone can reach the first two, and must not be able to lock a supervisor out of the third.
        """
        throttle, member = self._throttles.setdefault(source, Throttle()), self._members().get(staff_id)
        try:
            if is_right(throttle, staff_id, member.pin_hash if member else None, pin, now_s) and member:
                return member.person
        except TooManyGuesses as refusal:
            raise AccessError(f"Too many wrong PINs. Try again in {refusal.wait_s} seconds.") from None
        raise AccessError("Wrong id or PIN.")

    def floors_text(self) -> str:
        """The floor's list as it came, or nothing."""
        try:
            return self._floors.path.read_text("utf-8") if self._floors else ""
        except (OSError, ValueError):
            return ""

    def replace_floors(self, text: str) -> dict[str, list[str]]:
        """Keep a new list from the floor. Returns the ids that it has enrolled, changed and removed."""
        if self._floors is None:
            raise AccessError("this table keeps no list from the floor")
        try:
            after = StaffList.model_validate_json(text or "{}")
        except ValidationError:
            raise AccessError("the list is from a later version; upgrade the table") from None
        before = StaffList()
        with contextlib.suppress(AccessError):
            before = self._floors.read()
        self._floors.write(text)
        old, new = before.members, after.members
        return {
            "enrolled": [each for each in new if each not in old],
            "changed": [each for each in new if old.get(each, new[each]) != new[each]],
            "removed": sorted((old.keys() - new.keys()) | ({*after.removed} - {*before.removed})),
        }

    def _from_floor(self) -> StaffList:
        return self._floors.read() if self._floors else StaffList()

    def _members(self) -> dict[str, Member]:
        floors = self._from_floor()
        removed = set(floors.removed)
        return {
            each: member for each, member in self._own.read().members.items() if each not in removed
        } | floors.members

    def _refuse_if_the_floors(self, staff_id: str) -> None:
        floors = self._from_floor()
        if staff_id in floors.members or staff_id in floors.removed:
            raise AccessError(f"the floor looks after {staff_id}; change them on its Staff page")

    def _write(self, members: dict[str, Member]) -> None:
        self._own.write(StaffList(members=members).model_dump_json(indent=1, exclude={"removed"}))


class _StaffFile:
    def __init__(self, path: Path) -> None:
        self.path = path
        self._cached: tuple[object, StaffList] = (None, StaffList())

    def read(self) -> StaffList:
        try:
            status = self.path.stat()
            stamp = (status.st_ino, status.st_mtime_ns, status.st_size)
            if stamp != self._cached[0]:
                self._cached = (stamp, StaffList.model_validate_json(self.path.read_bytes()))
        except FileNotFoundError:
            return StaffList()
        except OSError as error:
            raise AccessError(f"cannot read {self.path} ({error.strerror}); check its permissions") from None
        except ValidationError:
            raise AccessError(
                f"{self.path} is not a staff file; move it away and enrol with `table-controller staff add`"
            ) from None
        return self._cached[1]

    def write(self, text: str) -> None:
        """With no text, there is no file."""
        draft = self.path.with_suffix(".new")
        try:
            if not text:
                return self.path.unlink(missing_ok=True)
            self.path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft.touch(mode=0o600)
            with draft.open("w", encoding="utf-8") as file:
                file.write(text)
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
        except OSError as error:
            raise AccessError(f"cannot write {self.path} ({error.strerror}); check its permissions") from None
        return None
