"""The tables' computers: how each stands, its checks, and the copy that replaces a dead one."""

import shutil
import tempfile
import time
from pathlib import Path
from urllib.parse import quote

from fastapi import APIRouter
from starlette.background import BackgroundTask
from starlette.responses import FileResponse, Response

from table_controller.floor import directives
from table_controller.floor.errors import Conflict, NotFound
from table_controller.floor.fleet import Computer, read_fleet
from table_controller.floor.table_copy import write_copy
from table_controller.web.floor.desk import Technician, Visit, go_to

router = APIRouter(prefix="/fleet")
# A floor that has just started has not yet heard which tables are running.
SETTLING_S = 5.0


def computers(visit: Visit, only: str | None = None) -> list[Computer]:
    service = visit.desk.service
    pulses = {table: pulse for table, pulse in service.pulses().items() if only in (None, table)}
    with visit.reading() as connection:
        return read_fleet(connection, pulses, service.lags, time.time())


def computer_of(visit: Visit, table: str) -> Computer:
    if found := computers(visit, table):
        return found[0]
    raise NotFound("the floor has not heard from that table; check that it runs with this floor's broker")


@router.get("")
def page(visit: Technician) -> Response:
    return visit.page("fleet.html", computers=computers(visit), key=visit.desk.signer.public_key)


@router.get("/{table}")
def one_table(visit: Technician, table: str) -> Response:
    with visit.reading() as connection:
        checks = directives.history(connection, table, checks=True, limit=1)
    values = {"computer": computer_of(visit, table), "checks": checks[0] if checks else None}
    return visit.page("computer.html", 200, key=visit.desk.signer.public_key, **values)


@router.post("/{table}/checks")
def run_checks(visit: Technician, table: str) -> Response:
    with visit.desk.database.writing() as connection:
        directives.ask_for_checks(connection, table, visit.account.name, time.time())
    return go_to(f"/fleet/{quote(table)}")


@router.post("/{table}/copy")
def copy(visit: Technician, table: str) -> Response:
    """The copy shows the burn cards of the shoe in play, so a table that may be dealing has none."""
    service = visit.desk.service
    if (pulse := service.pulses().get(table)) and pulse.online:
        raise Conflict(f"{table} is running; stop it, or use `table-controller journal backup` there")
    if service.hearing_s < SETTLING_S:
        raise Conflict(
            "the floor cannot yet tell whether that table is running; check the broker, and try again"
        )
    folder = Path(tempfile.mkdtemp())
    try:
        with visit.reading() as connection:
            write_copy(connection, table, folder / "copy")
        visit.log("exported the copy of", f"table {table}")
    except BaseException:
        shutil.rmtree(folder)
        raise
    return FileResponse(
        folder / "copy", filename=f"{table}.backup", background=BackgroundTask(shutil.rmtree, folder)
    )
