"""The staff of every managed table, kept once on the floor."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from sqlalchemy import Connection, RowMapping, func, select

from table_controller.access.secrets import hash_secret
from table_controller.access.staff import (
    MAX_STAFF,
    AccessError,
    Member,
    Person,
    Role,
    StaffList,
    check_person,
    check_pin,
)
from table_controller.floor.accounts import record
from table_controller.floor.database import Database, insert_new
from table_controller.floor.errors import FloorError, NotFound
from table_controller.floor.schema import fleet, staff

NEW_PIN_DIGITS = 6


@dataclass(frozen=True)
class Enrolment:
    """What is left empty stays as it is. A newcomer is then a dealer, and is given a PIN."""

    id: str
    name: str = ""
    role: Role | None = None
    pin: str = ""
    line: int | None = None  # of the file that it came from


@dataclass
class Enrolled:
    added: int = 0
    changed: int = 0
    new_pins: list[tuple[Person, str]] = field(default_factory=list)  # to be shown once


def enrol(database: Database, people: Sequence[Enrolment], by: str, now_s: float) -> Enrolled:
    """All or none."""
    with database.reading() as connection:
        known = {row["id"]: row for row in members(connection)}
    if len(known.keys() | {each.id for each in people}) > MAX_STAFF:
        raise FloorError(f"the floor knows at most {MAX_STAFF} people; remove those who have left")
    # Without its zeros, as a spreadsheet would save it.
    padded = {staff_id.lstrip("0"): staff_id for staff_id in known if staff_id.startswith("0")}
    checked = [(each, _checked(each, known.get(each.id), padded)) for each in people]
    done, changes = Enrolled(), []
    # Hashing is slow, so it is done before the archive is locked.
    for each, person in checked:
        before, pin = known.get(each.id), each.pin
        if before is None and not pin:
            pin = f"{secrets.randbelow(10**NEW_PIN_DIGITS):0{NEW_PIN_DIGITS}}"
            done.new_pins.append((person, pin))
        if before is None or pin or (before["name"], before["role"]) != (person.name, person.role):
            done.added += before is None
            done.changed += before is not None
            action = "enrolled" if before is None else "changed the PIN of" if pin else "changed"
            changes.append((person, action, {"pin_hash": hash_secret(pin)} if pin else {}))
    with database.writing() as connection:
        for person, action, secret in changes:
            _save(connection, person.id, {"name": person.name, "role": person.role, **secret})
            record(connection, by, action, f"{person.role} {person.id} ({person.name})", now_s)
    return done


def _checked(each: Enrolment, before: RowMapping | None, padded: dict[str, str]) -> Person:
    name, role = (before["name"], before["role"]) if before else (each.id, Role.DEALER)
    try:
        if each.line and before is None and each.id in padded:
            raise AccessError(
                f"{each.id} may be {padded[each.id]} without its zeros; format the column as text"
            )
        if each.line and before is None and not each.name:
            raise AccessError(f"{each.id[:40]!r} is new and has no name; give one, or remove the row")
        if each.pin:
            check_pin(each.pin)
        return check_person(each.id, each.name or name, each.role or role)
    except AccessError as error:
        raise FloorError(
            f"line {each.line}: {error}. Nobody was imported" if each.line else str(error)
        ) from None


def remove(connection: Connection, staff_id: str, by: str, now_s: float) -> None:
    """The row stays, with no PIN: it shuts the person out where a table enrolled them itself too."""
    people = {person.id: person for person, _ in only_at_tables(connection)}
    people |= {row["id"]: Person(**row) for row in members(connection)}
    if (person := people.get(staff_id)) is None:
        raise NotFound(f"nobody has the id {staff_id[:40]!r}; check the list of staff")
    _save(connection, staff_id, {"name": person.name, "role": person.role, "pin_hash": None})
    record(connection, by, "removed", f"{person.role} {person.id} ({person.name})", now_s)


def _save(connection: Connection, staff_id: str, values: dict[str, object]) -> None:
    connection.execute(insert_new(connection, staff), {"id": staff_id, "version": 0, **values})
    connection.execute(
        staff.update().where(staff.c.id == staff_id).values(version=staff.c.version + 1, **values)
    )


def members(connection: Connection) -> Sequence[RowMapping]:
    enrolled = select(staff.c.id, staff.c.name, staff.c.role).where(staff.c.pin_hash.is_not(None))
    return connection.execute(enrolled.order_by(staff.c.name, staff.c.id)).mappings().all()


def only_at_tables(connection: Connection) -> list[tuple[Person, list[str]]]:
    """People whom tables enrolled themselves and the floor does not know, each with those tables."""
    known = set(connection.scalars(select(staff.c.id)))
    found: dict[str, tuple[Person, list[str]]] = {}
    for table, people in connection.execute(
        select(fleet.c.table_id, fleet.c.own_staff).order_by(fleet.c.table_id)
    ):
        for person in (Person(**each) for each in people or () if each["id"] not in known):
            found.setdefault(person.id, (person, []))[1].append(table)
    return list(found.values())


def stamp(connection: Connection) -> int:
    """Rises with every change."""
    return int(connection.scalar(select(func.sum(staff.c.version))) or 0)


def as_text(connection: Connection) -> str:
    """The list as tables keep it. It is empty text while the floor has never had anyone."""
    rows = sorted(connection.execute(select(staff)).mappings(), key=lambda row: str(row["id"]))
    listed = StaffList(
        members={
            row["id"]: Member(person=Person(**row), pin_hash=row["pin_hash"])
            for row in rows
            if row["pin_hash"]
        },
        removed=[row["id"] for row in rows if not row["pin_hash"]],
    )
    return listed.model_dump_json() if rows else ""
