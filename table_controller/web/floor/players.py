"""Players: the pit's ratings, naming, the search of hands, each game's edge, and surveillance's run-down."""

import time
from collections.abc import Sequence
from decimal import Decimal
from typing import Annotated, get_args

from fastapi import APIRouter, Form, Query
from pydantic import BaseModel, BeforeValidator, Field
from sqlalchemy import RowMapping
from starlette.responses import Response

from table_controller.analysis.words import CAUTION
from table_controller.floor.accounts import record
from table_controller.floor.errors import FloorError
from table_controller.floor.limits import MAX_NUMBER
from table_controller.floor.players import people, ratings
from table_controller.floor.players.hands import MARKS, HandFilter, find_hands
from table_controller.floor.search import known_tables
from table_controller.game.money import parse_amount
from table_controller.game.results import Outcome
from table_controller.web.floor.desk import (
    MAX_CSV_ROWS,
    PAGE_ROWS,
    Admin,
    AnyStaff,
    Gaming,
    Number,
    Reviewer,
    Visit,
    go_to,
)

router = APIRouter()
MAX_STAYS = 5000
_BLANK_IS_NONE = BeforeValidator(lambda text: text or None)
MaybeNumber = Annotated[Annotated[int, Field(ge=0, lt=MAX_NUMBER)] | None, _BLANK_IS_NONE]


@router.get("/players")
def stays(visit: Gaming, table: str = "", name: str = "") -> Response:
    with visit.reading() as connection:
        found, tables = ratings.find_stays(connection, PAGE_ROWS, table, name), known_tables(connection)
    visit.viewed("the players")
    trouble = visit.desk.analyst.trouble
    return visit.page("players.html", stays=found, tables=tables, table=table, name=name, trouble=trouble)


@router.get("/players/{player}")
def one_player(visit: Gaming, player: Number) -> Response:
    with visit.reading() as connection:
        who, tables = people.find_player(connection, player), known_tables(connection)
        visits = ratings.find_stays(connection, MAX_STAYS, player=who["id"])
    visit.viewed(f"player {who['id']}")
    totals = ratings.over_all(visits)
    return visit.page("rating.html", who=who, stays=visits[:PAGE_ROWS], totals=totals, tables=tables)


@router.post("/players/{player}/name")
def rename(visit: Gaming, player: Number, name: Annotated[str, Form()] = "") -> Response:
    with visit.desk.database.writing() as connection:
        became = people.rename(connection, player, name)
        record(connection, visit.account.name, "named", f"player {player}, now player {became}", time.time())
    return go_to(f"/players/{became}?saved=named")


@router.post("/players/{player}/merge")
def merge(visit: Gaming, player: Number, into: Annotated[int, Form(ge=0, lt=MAX_NUMBER)]) -> Response:
    with visit.desk.database.writing() as connection:
        became = people.merge(connection, player, into)
        record(connection, visit.account.name, "merged", f"player {player} into {became}", time.time())
    return go_to(f"/players/{became}?saved=merged")


@router.post("/players/{player}/erase")
def erase(visit: Admin, player: Number) -> Response:
    with visit.desk.database.writing() as connection:
        people.erase_name(connection, people.find_player(connection, player)["id"])
        record(connection, visit.account.name, "erased", f"the name of player {player}", time.time())
    return go_to(f"/players/{player}?saved=erased")


class Seating(BaseModel):
    name: str = ""
    from_round: MaybeNumber = None


@router.post("/stays/{stay}")
def seat(visit: Gaming, stay: Number, seating: Annotated[Seating, Form()]) -> Response:
    with visit.desk.database.writing() as connection:
        player = people.seat(connection, stay, seating.name, seating.from_round)
        record(connection, visit.account.name, "seated", f"player {player} in stay {stay}", time.time())
    return go_to(f"/players/{player}?saved=seated")


@router.get("/surveillance/players/{player}")
def run_down(visit: Reviewer, player: Number) -> Response:
    with visit.reading() as connection:
        who, tables = people.find_player(connection, player), known_tables(connection)
    visit.viewed(f"the run-down of player {who['id']}")
    figures, history = visit.desk.analyst.run_down(who["id"])
    return visit.page(
        "rundown.html", who=who, figures=figures, history=history, tables=tables, caution=CAUTION
    )


@router.get("/games")
def games(visit: AnyStaff) -> Response:
    with visit.reading() as connection:
        return visit.page(
            "games.html", games=ratings.table_games(connection), tables=known_tables(connection)
        )


class Sought(BaseModel):
    player: MaybeNumber = None
    table: str = ""
    dealer: str = ""
    box: Annotated[Annotated[int, Field(ge=1, le=99)] | None, _BLANK_IS_NONE] = None
    least: str = ""
    most: str = ""
    outcome: str = ""
    mark: str = ""
    since: str = ""
    until: str = ""
    page: int = Field(default=1, ge=1, le=10_000)


def _amount(text: str) -> Decimal | None:
    try:
        return parse_amount(text) if text.strip() else None
    except ValueError as error:
        raise FloorError(str(error)) from None


def _hands(visit: Visit, sought: Sought, limit: int, skip: int = 0) -> Sequence[RowMapping]:
    with visit.reading() as connection:
        from_s, to_s = visit.calendar.read_period(sought.since, sought.until)
        wanted = HandFilter(
            **sought.model_dump(include={"table", "dealer", "box", "outcome", "mark"}),
            player=None if sought.player is None else people.find_player(connection, sought.player)["id"],
            least=_amount(sought.least),
            most=_amount(sought.most),
            from_s=from_s,
            to_s=to_s,
        )
        return find_hands(connection, wanted, limit, skip)


@router.get("/hands")
def hands(visit: Gaming, sought: Annotated[Sought, Query()]) -> Response:
    _refuse_flags_to_the_pit(visit, sought)
    found = _hands(visit, sought, PAGE_ROWS + 1, (sought.page - 1) * PAGE_ROWS)
    visit.viewed("the hands" if sought.player is None else f"the hands of player {sought.player}")
    return visit.page(
        "hands.html",
        hands=[{**hand, "marks": _marks(visit, hand)} for hand in found[:PAGE_ROWS]],
        more=len(found) > PAGE_ROWS,
        sought=sought.model_dump(exclude_none=True),
        tables=visit.desk.names().tables,
        outcomes=get_args(Outcome),
        marks=[mark for mark in MARKS if mark != "flagged" or visit.account.reviews],
    )


@router.get("/hands.csv")
def hands_csv(visit: Gaming, sought: Annotated[Sought, Query()]) -> Response:
    _refuse_flags_to_the_pit(visit, sought)
    names = visit.desk.names()
    plain = ("shoe", "round", "box", "bettor", "cards", "outcomes", "bet", "side_bets", "net", "theoretical")
    rows = (
        [
            *(visit.local(hand["at_s"]), *names.table(hand["table_id"]), *names.person(hand["dealer"])),
            *(hand["player"], hand["name"], *(hand[name] for name in plain), hand["currency"]),
            " ".join(_marks(visit, hand)),
        ]
        for hand in _hands(visit, sought, MAX_CSV_ROWS + 1)
    )
    header = ("time", "table", "table_name", "dealer", "dealer_name", "player", "player_name", *plain)
    return visit.csv("hands", (*header, "currency", "marks"), rows)


def _marks(visit: Visit, hand: RowMapping) -> list[str]:
    """A flag may have been silent, and then it is for surveillance alone."""
    return [mark for mark in hand["marks"].split() if mark != "flagged" or visit.account.reviews]


def _refuse_flags_to_the_pit(visit: Visit, sought: Sought) -> None:
    if sought.mark and (sought.mark not in MARKS or (sought.mark == "flagged" and not visit.account.reviews)):
        raise FloorError("that is not a mark that you can search by; choose one from the list")
