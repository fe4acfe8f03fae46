"""Finding a round, reading it, flagging it, and reading a whole shoe."""

import time
from typing import Annotated, Any
from urllib.parse import urlencode

from fastapi import APIRouter, Form
from sqlalchemy import RowMapping
from starlette.responses import PlainTextResponse, Response

from table_controller.floor import dossier, search
from table_controller.floor.accounts import record
from table_controller.floor.review import flag_round
from table_controller.web.floor.desk import MAX_CSV_ROWS, AnyStaff, Number, Reviewer, Visit, go_to

router = APIRouter()
ROUNDS_SHOWN = 50


@router.get("/rounds")
def find(visit: AnyStaff, table: str = "", at: str = "") -> Response:
    around_s = visit.calendar.read_time(at)
    with visit.reading() as connection:
        found = search.find_rounds(connection, table, around_s, ROUNDS_SHOWN + 1)
        shown, tables = found[:ROUNDS_SHOWN], search.known_tables(connection)
        later = (
            search.rounds_between(connection, table, shown[0]["started_s"], None, ROUNDS_SHOWN - 2)
            if shown
            else []
        )
    begun = {row["table_id"]: row for row in reversed(shown) if around_s and row["started_s"] <= around_s}
    visit.viewed(f"the rounds of {table[:64] or 'all tables'} {at[:40]}".strip())

    def link_to(row: RowMapping) -> str:
        return urlencode({"table": table, "at": visit.calendar.local(row["started_s"] + 0.001).isoformat()})

    return visit.page(
        "rounds.html",
        rounds=shown,
        tables=tables,
        table=table,
        at="" if around_s is None else f"{visit.calendar.local(around_s):%Y-%m-%dT%H:%M:%S}",
        in_play=[row for row in begun.values() if around_s and search.was_in_play(row, around_s)],
        earlier=link_to(found[-1]) if len(found) > len(shown) else None,
        later=link_to(later[-1]) if len(later) > 1 else None,
    )


@router.get("/rounds.csv")
def rounds_csv(visit: AnyStaff, table: str = "", at: str = "", since: str = "", until: str = "") -> Response:
    """All the rounds of a period, or of the gaming day of `at`."""
    calendar, names = visit.calendar, visit.desk.names()
    period = calendar.read_period(since, until)
    if (around_s := calendar.read_time(at)) is not None:
        period = calendar.days_s(calendar.gaming_day(around_s), calendar.gaming_day(around_s))
    with visit.reading() as connection:
        found = search.rounds_between(connection, table, *period, MAX_CSV_ROWS + 1)
    plain = ("status", "revision", "house_net", "currency")
    listed = (
        [
            *(*names.table(row["table_id"]), names.tables[row["table_id"]]["cctv"], row["number"]),
            *(
                visit.local(row["started_s"]),
                visit.local(row["ended_s"]),
                row["shoe"],
                *names.person(row["dealer"]),
            ),
            *(row[name] for name in plain),
        ]
        for row in reversed(found)
    )
    header = (
        "table",
        "table_name",
        "cctv",
        "round",
        "started",
        "ended",
        "shoe",
        "dealer",
        "dealer_name",
        *plain,
    )
    return visit.csv("rounds", header, listed)


@router.get("/rounds/{chain}/{number}")
def one_round(visit: AnyStaff, chain: Number, number: Number) -> Response:
    if visit.account.reviews:
        values = evidence(visit, chain, number)
    else:
        with visit.reading() as connection:
            values = {
                "round": dossier.find_round(connection, chain, number),
                "table": dossier.table_of(connection, chain),
            }
    with visit.reading() as connection:
        values["holds"] = search.holding_flags(connection, chain, number)
    visit.viewed(f"round {number} of table {values['round']['table_id']}")
    return visit.page("round.html", **values)


@router.post("/rounds/{chain}/{number}/flag")
def flag(visit: AnyStaff, chain: Number, number: Number, why: Annotated[str, Form()] = "") -> Response:
    who, now_s = visit.account.name, time.time()
    with visit.desk.database.writing() as connection:
        dealt = dossier.find_round(connection, chain, number)
        flag_round(connection, dealt, who, why, now_s)
        record(connection, who, "flagged", f"round {number} of table {dealt['table_id']}", now_s)
    return go_to(f"/rounds/{chain}/{number}?saved=flag")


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
