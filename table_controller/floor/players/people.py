"""Players and their names. A name is kept in one row of `players` and nowhere else, so it can be erased."""

import unicodedata

from sqlalchemy import ColumnElement, Connection, RowMapping, func, select

from table_controller.floor.errors import FloorError, NotFound
from table_controller.floor.schema import aliases, hands, players, stays

MAX_NAME_LENGTH = 64


def checked_name(text: str) -> str:
    name = " ".join(unicodedata.normalize("NFKC", text).split())
    if not name or len(name) > MAX_NAME_LENGTH or not name.isprintable():
        raise FloorError(
            f"a player's name is a loyalty number or nickname of 1 to {MAX_NAME_LENGTH} characters"
        )
    return name


def new_player(connection: Connection, name: str | None = None) -> int:
    row = {"name": name, "folded": name and name.casefold(), "queued": ""}
    player: int = connection.execute(players.insert().returning(players.c.id), row).scalar_one()
    return player


def new_stay(
    connection: Connection, player: int, chain: int, table: str, box: int, bettor: int, alias: str | None
) -> int:
    row = {"player": player, "chain": chain, "table_id": table, "box": box, "bettor": bettor}
    add = stays.insert().returning(stays.c.id)
    stay: int = connection.execute(add, row | {"alias": alias, "last_s": 0}).scalar_one()
    return stay


def player_behind(connection: Connection, alias: str) -> int:
    """Whom a table's journal means by that alias. The name itself comes apart from the journal."""
    if player := connection.scalar(select(aliases.c.player).filter_by(alias=alias)):
        return int(find_player(connection, player)["id"])
    player = new_player(connection)
    connection.execute(aliases.insert(), {"alias": alias, "player": player})
    return player


def tell_name(connection: Connection, alias: str, name: str, now_s: float) -> None:
    """A table's word counts once, so a name that was erased or changed here does not come back."""
    player = player_behind(connection, alias)
    if connection.execute(aliases.update().filter_by(alias=alias, told_s=None).values(told_s=now_s)).rowcount:
        rename(connection, player, name)


def find_player(connection: Connection, player: int) -> RowMapping:
    """One who was merged leads to the player that they became."""
    row = connection.execute(select(players).filter_by(id=player)).mappings().first()
    if row is None:
        raise NotFound(f"there is no player {player}; their play may have passed the retention period")
    return row if row["merged_into"] is None else find_player(connection, row["merged_into"])


def _called(connection: Connection, name: str) -> int | None:
    player: int | None = connection.scalar(select(players.c.id).filter_by(folded=name.casefold()))
    return player


def rename(connection: Connection, player: int, text: str) -> int:
    """Another player's name merges the two. Returns who the player now is."""
    name, player = checked_name(text), int(find_player(connection, player)["id"])
    if (other := _called(connection, name)) not in (None, player):
        return merge(connection, player, other or player)
    connection.execute(players.update().filter_by(id=player).values(name=name, folded=name.casefold()))
    return player


def merge(connection: Connection, player: int, into: int) -> int:
    gone, kept = find_player(connection, player), find_player(connection, into)
    if gone["id"] == kept["id"]:
        raise FloorError("that is the same player; give another player's number")
    connection.execute(stays.update().filter_by(player=gone["id"]).values(player=kept["id"], unjudged_seq=0))
    merged = players.update().where((players.c.id == gone["id"]) | (players.c.merged_into == gone["id"]))
    connection.execute(merged.values(merged_into=kept["id"], name=None, folded=None))
    named = kept if kept["name"] else gone
    both = {"name": named["name"], "folded": named["folded"], "queued": f"{kept['queued']} {gone['queued']}"}
    connection.execute(players.update().filter_by(id=kept["id"]).values(both))
    return int(kept["id"])


def seat(connection: Connection, stay: int, text: str, from_round: int | None = None) -> int:
    """Give a stay to the player of that name, or with no name to a new anonymous one. Returns the player.

    With `from_round`, the stay is cut in two: somebody else took the place with no round between.
    """
    row = connection.execute(select(stays).filter_by(id=stay).with_for_update()).first()
    if row is None:
        raise NotFound("that stay is not in the archive; reload the page")
    name = checked_name(text) if text.strip() else None
    span = select(func.min(hands.c.round), func.max(hands.c.round)).filter_by(stay=stay)
    first, last = connection.execute(span).one()
    if from_round is not None and not (first or 0) <= from_round <= (last or 0):
        raise FloorError(f"that stay runs from round {first} to {last}; give one of those, or leave it empty")
    is_whole = from_round in (None, first)
    others = connection.scalar(select(func.count()).where(stays.c.player == row.player, stays.c.id != stay))
    if name and is_whole and not others and not find_player(connection, row.player)["name"]:
        return rename(connection, row.player, name)  # Links to the anonymous player still lead to this play.
    player = (name and _called(connection, name)) or new_player(connection, name)
    if not is_whole:
        later = new_stay(connection, player, row.chain, row.table_id, row.box, row.bettor, row.alias)
        connection.execute(
            hands.update().where(hands.c.stay == stay, hands.c.round >= from_round).values(stay=later)
        )
        ended = select(func.max(hands.c.at_s)).filter_by(stay=stay).scalar_subquery()
        connection.execute(stays.update().filter_by(id=stay).values(last_s=ended))
        stay = later
    connection.execute(
        stays.update().filter_by(id=stay).values(player=player, last_s=row.last_s, unjudged_seq=0)
    )
    return player


def erase_name(connection: Connection, player: int) -> None:
    """The play stays, as an anonymous player's."""
    if connection.dialect.name == "sqlite":
        connection.exec_driver_sql("PRAGMA secure_delete = ON")  # Otherwise the bytes stay in the file.
    connection.execute(players.update().filter_by(id=player).values(name=None, folded=None))


def forget_stays(connection: Connection, before_s: float, limit: int) -> int:
    """Those whose hands have all passed the retention period, and the players who then have none."""
    has_hands = select(hands.c.stay).where(hands.c.stay == stays.c.id).exists()
    empty = select(stays.c.id, stays.c.player).where(stays.c.last_s < before_s, ~has_hands).limit(limit)
    found = connection.execute(empty).all()
    connection.execute(stays.delete().where(stays.c.id.in_([row.id for row in found])))
    _forget_if_idle(connection, players.c.id.in_([row.player for row in found]), before_s, limit)
    return len(found)


def forget_names(connection: Connection, before_s: float, limit: int) -> int:
    """Those with no play: a player who was seated and never bet, or whose stays were given to others."""
    return _forget_if_idle(connection, players.c.folded.is_not(None), before_s, limit)


def _forget_if_idle(connection: Connection, among: ColumnElement[bool], before_s: float, limit: int) -> int:
    """A player who was seated lately may still be about to bet."""
    seated = players.alias()
    lately = select(func.coalesce(seated.c.merged_into, seated.c.id)).select_from(aliases)
    lately = lately.join(seated, seated.c.id == aliases.c.player).where(aliases.c.told_s >= before_s)
    has_stays = select(stays.c.id).where(stays.c.player == players.c.id).exists()
    idle = select(players.c.id).where(among, ~has_stays, players.c.id.not_in(lately))
    found = connection.scalars(idle.limit(limit)).all()
    gone = [*found, *connection.scalars(select(players.c.id).where(players.c.merged_into.in_(found)))]
    connection.execute(aliases.delete().where(aliases.c.player.in_(gone)))
    connection.execute(players.delete().where(players.c.id.in_(gone)))
    return len(found)
