"""The pit sets a table's limits and rules."""

import time
from typing import Annotated, Literal
from urllib.parse import quote

from fastapi import APIRouter, Form, UploadFile
from starlette.responses import Response

from table_controller.floor import directives
from table_controller.floor.errors import FloorError
from table_controller.game.sheet.rules import PRESETS
from table_controller.journal.entry import Json
from table_controller.web.floor.desk import PitBoss, Visit, go_to
from table_controller.web.floor.fleet import computer_of

router = APIRouter(prefix="/pit/tables")
Field = Annotated[str, Form()]
CHANGES_SHOWN = 20


@router.get("/{table}")
def page(visit: PitBoss, table: str) -> Response:
    return _page(visit, table)


@router.post("/{table}")
def change(
    visit: PitBoss,
    table: str,
    do: Annotated[Literal["limits", "configured_limits", "rules", "file"], Form()],
    bet: Annotated[str, Form(max_length=64)] = "main",
    minimum: Field = "",
    maximum: Field = "",
    rules: Field = "",
    file: UploadFile | None = None,
) -> Response:
    about, by, now_s = computer_of(visit, table).pulse.about, visit.account.name, time.time()
    try:
        with visit.desk.database.writing() as connection:
            if do == "file":
                if file is None or not file.filename:
                    raise FloorError("no file was chosen; choose the house's .toml file")
                rules = directives.add_house_file(connection, file.filename, file.file.read(), by, now_s)
            if do in ("rules", "file"):
                directives.set_rules(connection, table, rules or None, by, now_s)
            elif bet in directives.limits_of(about):
                directives.set_limits(
                    connection, table, bet, (minimum, maximum) if do == "limits" else None, by, now_s
                )
            else:
                raise FloorError("the table's rules have no such bet; open the page again")
    except FloorError as error:
        return _page(
            visit, table, error, {bet: {"minimum": minimum, "maximum": maximum}} if do == "limits" else {}
        )
    return go_to(f"/pit/tables/{quote(table)}")


def _page(visit: Visit, table: str, refusal: FloorError | None = None, typed: Json | None = None) -> Response:
    computer = computer_of(visit, table)
    with visit.reading() as connection:
        values = {
            "changes": directives.history(connection, table, checks=False, limit=CHANGES_SHOWN),
            "house_files": directives.house_files(connection),
            "bets": directives.limits_of(computer.pulse.about),
        }
        waiting = directives.waiting_limits(connection, table)
    status = 400 if refusal else 200
    return visit.page(
        "settings.html",
        status,
        computer=computer,
        presets=PRESETS,
        refusal=refusal,
        typed=waiting | (typed or {}),
        **values,
    )
