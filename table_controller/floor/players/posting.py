"""Files each bettor's hand of a settled round under a stay: an unbroken run of bets on one place."""

from collections.abc import Sequence
from contextlib import suppress
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Row, func, select
from sqlalchemy.exc import DataError

from table_controller.floor.database import insert_new
from table_controller.floor.index import read_entry
from table_controller.floor.players.jobs import Rated
from table_controller.floor.players.people import new_player, new_stay, player_behind
from table_controller.floor.schema import cursors, entries, games, hands, results, rounds, stays
from table_controller.journal.entry import Json

BATCH = 10  # rounds in one transaction, so that a flag never waits long behind it
LONGEST_PAUSE_S = 1800  # longer than any shuffle or change of cards
_CURSOR = cursors.c.name == "posting"


def filed_up_to(connection: Connection) -> int:
    return connection.scalar(select(cursors.c.position).where(_CURSOR)) or 0


def unfiled(connection: Connection, after: int) -> Sequence[Row[Any]]:
    """The next results, each with its round. `body` is None where a later revision has overtaken it."""
    its_round = (rounds.c.chain == results.c.chain) & (rounds.c.number == results.c.round)
    its_entry = (entries.c.chain == results.c.chain) & (entries.c.seq == results.c.seq)
    query = select(results.c.id, rounds, entries.c.body).select_from(results).join(rounds, its_round)
    query = query.outerjoin(entries, its_entry & (rounds.c.result_seq == results.c.seq))
    return connection.execute(query.where(results.c.id > after).order_by(results.c.id).limit(BATCH)).all()


def file_rounds(connection: Connection, after: int, batch: Sequence[tuple[Row[Any], Rated | None]]) -> None:
    connection.execute(insert_new(connection, cursors), {"name": "posting", "position": 0})
    claim = cursors.update().where(_CURSOR, cursors.c.position == after).values(position=batch[-1][0].id)
    if not connection.execute(claim).rowcount:
        return  # Another floor on the same database has filed them.
    for dealt, rated in batch:
        if dealt.body and (entry := read_entry(dealt.body)):
            # A result that makes no sense has no hands, and must not stand in the way of the next.
            with (
                suppress(ValueError, KeyError, TypeError, ArithmeticError, DataError),
                connection.begin_nested(),
            ):
                _file_round(connection, dealt, entry.data["result"], rated)
        if rated:
            _note_game(connection, dealt, rated)


def _note_game(connection: Connection, dealt: Row[Any], rated: Rated) -> None:
    edges = {"main": rated.edges.main, "others": rated.edges.others}
    game = {"rules": rated.rules, "edges": edges, "at_s": dealt.started_s}
    older = games.update().where(games.c.table_id == dealt.table_id, games.c.at_s <= dealt.started_s)
    if not connection.execute(older, game).rowcount:
        connection.execute(insert_new(connection, games), {"table_id": dealt.table_id, **game})


def _file_round(connection: Connection, dealt: Row[Any], result: Json, rated: Rated | None) -> None:
    of_chain = hands.c.chain == dealt.chain
    last = select(func.max(hands.c.round)).where(of_chain, hands.c.round <= dealt.number).scalar_subquery()
    # The round's own earlier revision, or else the last round before it.
    before = select(hands.c.box, hands.c.bettor, stays.c.id, stays.c.alias).join(
        stays, stays.c.id == hands.c.stay
    )
    before = before.where(of_chain, hands.c.round == last, hands.c.at_s > dealt.started_s - LONGEST_PAUSE_S)
    seated = {(row.box, row.bettor): row for row in connection.execute(before)}
    connection.execute(hands.delete().where(of_chain, hands.c.round == dealt.number))
    rows = []
    for row in _hands_of(result) if result["status"] == "settled" else ():
        place = row["box"], row["bettor"]
        alias = rated.aliases.get(place) if rated else None
        if place in seated and seated[place].alias == alias:
            stay = seated[place].id
        else:
            player = player_behind(connection, alias) if alias else new_player(connection)
            stay = new_stay(connection, player, dealt.chain, dealt.table_id, *place, alias)
        gain = rated.theoretical.get(place) if rated and row["bet"] is not None else None
        rows.append(row | {"stay": stay, "theoretical": None if gain is None else round(Decimal(gain), 4)})
    if not rows:
        return
    shared = {name: getattr(dealt, name) for name in ("chain", "table_id", "shoe", "dealer", "currency")}
    shared |= {"round": dealt.number, "seq": dealt.first_seq, "at_s": dealt.started_s}
    connection.execute(hands.insert(), [row | shared for row in rows])
    theirs = stays.update().where(stays.c.id.in_([row["stay"] for row in rows]))
    connection.execute(theirs.where(stays.c.last_s < dealt.started_s).values(last_s=dealt.started_s))
    is_judged = stays.c.unjudged_seq.is_(None) | (stays.c.unjudged_seq > dealt.first_seq)
    connection.execute(theirs.where(is_judged).values(unjudged_seq=dealt.first_seq))


def _hands_of(result: Json) -> list[Json]:
    """A row for each bettor on each box. Money is as the table recorded it."""
    rows = []
    for stake in (stake for stake in result["stakes"] if stake["bet"] == "main"):
        place = stake["box"], stake["bettor"]
        played = [hand for hand in result["hands"] if hand["box"] == stake["box"] and not hand["void"]]
        payouts = [payout for payout in result["payouts"] if (payout["box"], payout["bettor"]) == place]
        sides = [each for each in result["stakes"] if (each["box"], each["bettor"]) == place]
        is_known = stake["amount"] is not None
        if played:
            rows.append(
                {
                    "box": stake["box"],
                    "bettor": stake["bettor"],
                    "bet": Decimal(stake["amount"]) if is_known else None,
                    "side_bets": _sum(
                        [each["amount"] for each in sides if each["bet"] not in ("main", "insurance")]
                    ),
                    "net": _sum([payout["net"] for payout in payouts]) if is_known else None,
                    "cards": " | ".join(" ".join(hand["cards"]) for hand in played),
                    "outcomes": " ".join(hand["outcome"] or "" for hand in played),
                    "marks": " ".join(_marks(result, played, sides)),
                }
            )
    return rows


def _sum(amounts: list[str | None]) -> Decimal:
    return sum((Decimal(amount) for amount in amounts if amount), Decimal(0))


def _marks(result: Json, played: list[Json], stakes: list[Json]) -> list[str]:
    own = {
        "doubled": any(hand["doubled"] for hand in played),
        "split": len(played) > 1,
        "insured": any(stake["bet"] == "insurance" for stake in stakes),
        "flagged": any(flag["severity"] == "error" for flag in result["flags"]),
    }
    return [*(mark for mark in own if own[mark]), *result["marks"]]
