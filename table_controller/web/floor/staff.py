"""The staff of every managed table."""

import time
from typing import Annotated, Literal

from fastapi import APIRouter, Form, UploadFile
from starlette.responses import Response

from table_controller.access.staff import Role
from table_controller.floor import roster
from table_controller.floor.errors import FloorError
from table_controller.floor.staff_csv import read_staff
from table_controller.web.floor.desk import Admin, Visit, go_to
from table_controller.web.floor.fleet import computers

router = APIRouter(prefix="/admin")
Field = Annotated[str, Form()]


@router.get("/staff")
def page(visit: Admin) -> Response:
    return _page(visit)


@router.get("/staff.csv")
def as_csv(visit: Admin) -> Response:
    with visit.reading() as connection:
        return visit.csv(
            "staff", ("id", "name", "role"), (list(row.values()) for row in roster.members(connection))
        )


@router.post("/staff")
def change(
    visit: Admin,
    do: Annotated[Literal["enrol", "import", "remove"], Form()],
    id: Field = "",
    name: Field = "",
    role: Annotated[Role | None, Form()] = None,
    pin: Field = "",
    file: UploadFile | None = None,
) -> Response:
    database, by, now_s = visit.desk.database, visit.account.name, time.time()
    try:
        if do == "remove":
            with database.writing() as connection:
                roster.remove(connection, id, by, now_s)
            return go_to("/admin/staff?saved=remove")
        if do == "enrol":
            people = [roster.Enrolment(id.strip(), " ".join(name.split()), role, pin.strip())]
        elif file and file.filename:
            people = read_staff(file.file.read())
        else:
            raise FloorError("no file was chosen; choose the list, saved as CSV")
        return _page(visit, done=roster.enrol(database, people, by, now_s))
    except FloorError as error:
        return _page(visit, error, {"id": id, "name": name, "role": role} if do == "enrol" else {})


def _page(
    visit: Visit, refusal: FloorError | None = None, typed: object = None, done: roster.Enrolled | None = None
) -> Response:
    with visit.reading() as connection:
        values = {"people": roster.members(connection), "strays": roster.only_at_tables(connection)}
    behind = [computer for computer in computers(visit) if not (computer.obeys and computer.has_staff)]
    status = 400 if refusal else 200
    return visit.page(
        "staff.html",
        status,
        behind=behind,
        roles=list(Role),
        refusal=refusal,
        typed=typed or {},
        done=done,
        **values,
    )
