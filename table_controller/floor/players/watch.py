"""A player's run-down from the archive, and the incident that a likely counter or cheat opens.

Only shoes that have ended are read, so the count of a shoe in play is never worked out at all.
"""

from collections import defaultdict
from typing import Any, NamedTuple

from sqlalchemy import Connection, Row, func, select

from table_controller.floor.alarms import Severity, open_incident
from table_controller.floor.players.jobs import PlayedShoe
from table_controller.floor.schema import chains, entries, hands, players, rounds, stays
from table_controller.journal.entry import Json

BLOCK_SHOES = 40
"""A long history is judged on its last whole block of this many shoes, and the shoes since."""

FEWEST_HANDS = 10  # With fewer, no evidence is worth the work.
_ROUNDS_IN_A_SHOE = 200  # more than twelve decks give


class History(NamedTuple):
    about: list[Any]  # each shoe's chain, shoe, table_id, currency, at_s and count of hands
    shoes: list[PlayedShoe]
    left_out: int  # earlier shoes


def read_history(connection: Connection, player: int) -> History:
    theirs = hands.join(stays, stays.c.id == hands.c.stay).join(chains, chains.c.id == hands.c.chain)
    ended = (stays.c.player == player, hands.c.seq < chains.c.shuffled_seq)
    shoe = (hands.c.chain, hands.c.shoe, hands.c.table_id, hands.c.currency)
    query = select(*shoe, func.min(hands.c.at_s).label("at_s"), func.count().label("hands"))
    played = connection.execute(
        query.select_from(theirs).where(*ended).group_by(*shoe).order_by("at_s")
    ).all()
    # Amounts in two currencies cannot be compared.
    played = [each for each in played if each.currency == played[-1].currency]
    left_out = max(len(played) // BLOCK_SHOES - 1, 0) * BLOCK_SHOES
    about = played[left_out:]
    places: dict[tuple[int, int], set[tuple[int, int, int]]] = defaultdict(set)
    query = select(*shoe[:2], hands.c.round, hands.c.box, hands.c.bettor).select_from(theirs)
    for row in connection.execute(query.where(*ended, hands.c.at_s >= about[0].at_s)) if about else ():
        places[row.chain, row.shoe].add((row.round, row.box, row.bettor))
    shoes = [_read_shoe(connection, each.chain, each.shoe, places[each.chain, each.shoe]) for each in about]
    return History(about, shoes, left_out)


def _read_shoe(
    connection: Connection, chain: int, shoe: int, places: set[tuple[int, int, int]]
) -> PlayedShoe:
    result = (entries.c.chain == rounds.c.chain) & (entries.c.seq == rounds.c.result_seq)
    query = select(entries.c.body).select_from(rounds).join(entries, result)
    query = query.where(rounds.c.chain == chain, rounds.c.shoe == shoe).order_by(rounds.c.number)
    near = rounds.c.number.between(min(places)[0] - _ROUNDS_IN_A_SHOE, max(places)[0] + _ROUNDS_IN_A_SHOE)
    return PlayedShoe(connection.scalars(query.where(near)).all(), places)


def next_due(connection: Connection) -> int | None:
    """A player with a shoe that has ended since they were last judged."""
    query = select(stays.c.player).join(chains, chains.c.id == stays.c.chain)
    query = query.where(stays.c.unjudged_seq >= 0, stays.c.unjudged_seq < chains.c.shuffled_seq)
    player: int | None = connection.scalar(query.limit(1))
    return player


def next_unjudged(connection: Connection, player: int) -> list[Row[Any]]:
    """For each stay that is due: where it stands, and where it will once the ended shoes are judged."""
    in_play = select(func.min(hands.c.seq)).where(
        hands.c.stay == stays.c.id, hands.c.seq >= chains.c.shuffled_seq
    )
    query = select(stays.c.id, stays.c.unjudged_seq, in_play.scalar_subquery().label("next"))
    query = query.join(chains, chains.c.id == stays.c.chain)
    return list(connection.execute(query.where(stays.c.player == player, stays.c.unjudged_seq >= 0)))


def mark_judged(connection: Connection, unjudged: list[Row[Any]]) -> None:
    for stay in unjudged:
        unchanged = stays.update().filter_by(id=stay.id, unjudged_seq=stay.unjudged_seq)
        connection.execute(unchanged.values(unjudged_seq=stay.next))


def queue_if_named(
    connection: Connection, player: int, figures: Json, history: History, now_s: float
) -> None:
    """Once for each kind of finding. The incident names no one: its page leads to the player's."""
    named = {
        "likely_hole_carding": figures["hole_card"]["known"],
        "likely_next_card_knowledge": figures["next_card"]["known"],
        "likely_counter": figures["verdict"] == "counter",
    }
    queued = connection.scalar(select(players.c.queued).filter_by(id=player)) or ""
    # The findings begin with these, in this order.
    for code, finding in zip((code for code in named if named[code]), figures["findings"], strict=False):
        if code not in queued.split():
            queued, box = f"{queued} {code}", figures["hands"][-1]["box"]
            open_incident(
                connection,
                now_s,
                key=f"player:{player}:{code}",
                code=code,
                severity=Severity.QUERY,
                message=f"Player {player}, last on box {box}. {finding.rpartition('. ')[2]}",
                table_id=history.about[-1].table_id,
                box=box,
            )
            connection.execute(players.update().filter_by(id=player).values(queued=queued))
