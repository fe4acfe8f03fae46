"""Finding hands."""

from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal

from sqlalchemy import Connection, RowMapping, literal, select

from table_controller.floor.schema import hands, players, stays

MARKS = ("doubled", "split", "insured", "flagged", "corrected", "confirmed", "single_source")


@dataclass(frozen=True)
class HandFilter:
    """An empty field matches everything."""

    player: int | None = None
    table: str = ""
    dealer: str = ""
    box: int | None = None
    least: Decimal | None = None
    most: Decimal | None = None
    outcome: str = ""  # of any hand of a split
    mark: str = ""
    from_s: float | None = None
    to_s: float | None = None


def find_hands(connection: Connection, wanted: HandFilter, limit: int, skip: int = 0) -> Sequence[RowMapping]:
    """Newest first."""
    query = select(hands, stays.c.player, players.c.name).join(stays, stays.c.id == hands.c.stay)
    query = query.join(players, players.c.id == stays.c.player)
    exact = {stays.c.player: wanted.player, hands.c.table_id: wanted.table, hands.c.dealer: wanted.dealer}
    query = query.where(
        *(column == value for column, value in (exact | {hands.c.box: wanted.box}).items() if value)
    )
    for column, word in ((hands.c.outcomes, wanted.outcome), (hands.c.marks, wanted.mark)):
        if word:
            query = query.where((literal(" ") + column + " ").contains(f" {word} ", autoescape=True))
    for column, least in ((hands.c.bet, wanted.least), (hands.c.at_s, wanted.from_s)):
        query = query if least is None else query.where(column >= least)
    query = query if wanted.most is None else query.where(hands.c.bet <= wanted.most)
    query = query if wanted.to_s is None else query.where(hands.c.at_s < wanted.to_s)
    query = query.order_by(hands.c.at_s.desc(), hands.c.box, hands.c.bettor)
    return connection.execute(query.limit(limit).offset(skip)).mappings().all()
