"""Finding a round, reading it, flagging it, and reading a whole shoe."""

import time
from typing import Annotated, Any

from fastapi import APIRouter, Form
from starlette.responses import PlainTextResponse, Response

from table_controller.floor import dossier, search
from table_controller.floor.accounts import record
from table_controller.floor.review import flag_round
from table_controller.web.floor.desk import PAGE_ROWS, AnyStaff, Number, Reviewer, Visit, go_to

router = APIRouter()


@router.get("/rounds")
def find(visit: AnyStaff, table: str = "", at: str = "") -> Response:
    around_s = visit.calendar.read_time(at)
    with visit.reading() as connection:
        found = search.find_rounds(connection, table, around_s, PAGE_ROWS // 2)
        tables = search.known_tables(connection)
    in_play = next((row for row in found if table and around_s and row["started_s"] <= around_s), None)
    visit.viewed(f"the rounds of {table[:64] or 'all tables'} {at[:40]}".strip())
    return visit.page("rounds.html", rounds=found, tables=tables, table=table, at=at, in_play=in_play)


@router.get("/rounds.csv")
def rounds_csv(visit: AnyStaff, table: str = "", at: str = "") -> Response:
    with visit.reading() as connection:
        found = search.find_rounds(connection, table, visit.calendar.read_time(at), PAGE_ROWS // 2)
        tables = search.known_tables(connection)
    plain = ("shoe", "dealer", "status", "revision", "house_net", "currency")
    listed = (
        [
            row["table_id"],
            tables[row["table_id"]].get("cctv"),
            row["number"],
            visit.local(row["started_s"]),
            visit.local(row["ended_s"]),
            *(row[name] for name in plain),
        ]
        for row in found
    )
    return visit.csv("rounds", ("table", "cctv", "round", "started", "ended", *plain), listed)


@router.get("/rounds/{chain}/{number}")
def one_round(visit: AnyStaff, chain: Number, number: Number, flagged: bool = False) -> Response:
    if visit.account.reviews:
        values = evidence(visit, chain, number)
    else:
        with visit.reading() as connection:
            values = {
                "round": dossier.find_round(connection, chain, number),
                "table": dossier.table_of(connection, chain),
            }
    visit.viewed(f"round {number} of table {values['round']['table_id']}")
    return visit.page("round.html", flagged=flagged, **values)


@router.post("/rounds/{chain}/{number}/flag")
def flag(visit: AnyStaff, chain: Number, number: Number, why: Annotated[str, Form()] = "") -> Response:
    who, now_s = visit.account.name, time.time()
    with visit.desk.database.writing() as connection:
        dealt = dossier.find_round(connection, chain, number)
        flag_round(connection, dealt, who, why, now_s)
        record(connection, who, "flagged", f"round {number} of table {dealt['table_id']}", now_s)
    return go_to(f"/rounds/{chain}/{number}?flagged=1")


@router.get("/surveillance/rounds/{chain}/{number}/stamp")
def stamp(visit: Reviewer, chain: Number, number: Number) -> Response:
    with visit.reading() as connection:
        return PlainTextResponse(dossier.round_stamp(connection, chain, number))


@router.get("/surveillance/pictures/{picture}")
def picture(visit: Reviewer, picture: Number) -> Response:
    with visit.reading() as connection:
        row = dossier.read_picture(connection, picture)
        table = dossier.find_round(connection, row["chain"], row["round"])["table_id"]
    visit.viewed(f"the pictures of round {row['round']} of table {table}")
    return Response(row["jpeg"], media_type="image/jpeg")


@router.get("/surveillance/shoes/{chain}/{last_seq}/cards.csv")
def shoe_csv(visit: Reviewer, chain: Number, last_seq: Number) -> Response:
    with visit.reading() as connection:
        ended, draws = dossier.read_shoe(connection, chain, last_seq)
    listed = ([place, visit.local(d.at_s), d.round, d.card, d.to] for place, d in enumerate(draws, 1))
    return visit.csv(
        f"shoe-{ended['table_id']}-{ended['number']}", ("place", "time", "round", "card", "to"), listed
    )


@router.get("/surveillance/shoes/{chain}/{last_seq}")
def shoe(visit: Reviewer, chain: Number, last_seq: Number) -> Response:
    with visit.reading() as connection:
        ended, draws = dossier.read_shoe(connection, chain, last_seq)
    visit.viewed(f"shoe {ended['number']} of table {ended['table_id']}")
    return visit.page("shoe.html", shoe=ended, draws=draws)


def evidence(visit: Visit, chain: int, number: int, flag: dict[str, Any] | None = None) -> dict[str, Any]:
    """The values for a page that shows a round with its proof, opened at `flag`."""
    with visit.reading() as connection:
        stamp = dossier.round_stamp(connection, chain, number)
        found = dossier.open_dossier(connection, chain, number)
    flag = flag or {}
    instant = visit.desk.templates.env.filters["instant"]
    flagged = [n for n, step in enumerate(found.steps) if any(f["id"] == flag.get("id") for f in step.flags)]
    return {
        "dossier": found,
        "round": found.round,
        "table": found.table,
        "stamp": stamp,
        "player": {
            "steps": [
                {name: getattr(step, name) for name in ("at_s", "rested_s", "felt", "card_number", "track")}
                for step in found.steps
            ],
            "start": flagged[-1] if flagged else len(found.steps) - 1,
            "card_number": flag.get("card_number"),
            "pictures": [
                {**p, "time": instant(p["at_s"])} for p in found.held_pictures(found.track_of(flag))
            ],
        },
    }
