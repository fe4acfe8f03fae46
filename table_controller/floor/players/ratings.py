"""What play is worth to the house: by stay, by player, and by dealer, table or shift."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from sqlalchemy import Connection, Row, RowMapping, func, select

from table_controller.analysis.house import HouseEdges
from table_controller.floor.alarms import Severity
from table_controller.floor.calendar import QUARTER_S, Calendar
from table_controller.floor.reports import MIN_FAVOURING, By, chance_of_leaning, counts, quarter_of
from table_controller.floor.schema import games, hands, incidents, players, stays
from table_controller.floor.search import known_tables

_MONEY = (
    func.count().label("hands"),
    func.count(hands.c.bet).label("known"),
    *(func.sum(hands.c[name]).label(name) for name in ("bet", "side_bets", "net", "theoretical")),
    func.max(hands.c.bet).label("highest"),
)


@dataclass
class Rating:
    """In one currency. Wins are the house's, and money counts only hands whose stakes are known."""

    currency: str
    seconds: float = 0.0
    hands: int = 0
    known: int = 0
    staked: Decimal = Decimal(0)
    highest: Decimal = Decimal(0)
    side_bets: Decimal = Decimal(0)
    win: Decimal = Decimal(0)
    theoretical: Decimal = Decimal(0)

    def add(self, row: Row[Any]) -> "Rating":
        self.hands, self.known = self.hands + row.hands, self.known + row.known
        self.staked += row.bet or 0
        self.highest = max(self.highest, row.highest or Decimal(0))
        self.side_bets += row.side_bets or 0
        self.win -= row.net or 0
        self.theoretical -= row.theoretical or 0
        return self

    @property
    def average(self) -> Decimal:
        return round(self.staked / max(self.known, 1), 2)


@dataclass(frozen=True)
class Stay:
    about: Row[Any]  # the stay's row, with its player's name, and its first and last hand's round and time
    rating: Rating


def find_stays(
    connection: Connection, limit: int, table: str = "", name: str = "", player: int = 0
) -> list[Stay]:
    """The latest first. `name` may be part of one."""
    listed = select(stays, players.c.name).join(players, players.c.id == stays.c.player)
    listed = listed.where(
        *([stays.c.table_id == table] if table else []),
        *([players.c.folded.contains(name.strip().casefold(), autoescape=True)] if name.strip() else []),
        *([stays.c.player == player] if player else []),
    )
    latest = listed.order_by(stays.c.last_s.desc(), stays.c.box, stays.c.bettor).limit(limit).subquery()
    spans = (func.min(hands.c.at_s).label("first_s"), func.min(hands.c.round).label("first_round"))
    query = select(latest, hands.c.currency, *spans, func.max(hands.c.round).label("last_round"), *_MONEY)
    query = query.join(hands, hands.c.stay == latest.c.id).group_by(*latest.c, hands.c.currency)
    rows = connection.execute(query.order_by(latest.c.last_s.desc(), latest.c.box, latest.c.bettor))
    return [Stay(row, Rating(row.currency, row.last_s - row.first_s).add(row)) for row in rows]


def over_all(visits: Sequence[Stay]) -> list[Rating]:
    """By currency. Time on two boxes at once counts once."""
    ratings: dict[str, Rating] = {}
    until_s = 0.0
    for stay in sorted((stay.about for stay in visits), key=lambda stay: stay.first_s):
        rating = ratings.setdefault(stay.currency, Rating(stay.currency)).add(stay)
        rating.seconds += max(stay.last_s - max(stay.first_s, until_s), 0)
        until_s = max(until_s, stay.last_s)
    return list(ratings.values())


def winnings(
    connection: Connection, calendar: Calendar, by: By, from_s: float, to_s: float
) -> list[tuple[str, Rating]]:
    group = {
        "dealer": hands.c.dealer,
        "table": hands.c.table_id,
        "shift": quarter_of(connection, hands.c.at_s),
    }
    query = select(group[by].label("part"), hands.c.currency, *_MONEY)
    query = query.where(hands.c.at_s >= from_s, hands.c.at_s < to_s).group_by("part", hands.c.currency)
    lines: dict[tuple[str, str], Rating] = {}
    for row in connection.execute(query):
        name = calendar.shift(row.part * QUARTER_S)[0] if by == "shift" else row.part
        lines.setdefault((name, row.currency), Rating(row.currency)).add(row)
    return [(name, rating) for (name, _), rating in sorted(lines.items())]


@dataclass(frozen=True)
class Leaning:
    """The errors and late changes of one dealer, on one player's box."""

    dealer: str
    player: int
    name: str | None
    for_player: int
    for_house: int

    @property
    def chance(self) -> float:
        return chance_of_leaning(max(self.for_player, self.for_house), min(self.for_player, self.for_house))


def leaning_pairs(connection: Connection, from_s: float, to_s: float) -> list[Leaning]:
    its_hand = (hands.c.chain == incidents.c.chain) & (hands.c.round == incidents.c.round)
    about = (incidents.c[name] for name in ("id", "dealer", "favours", "status", "withdrawn"))
    query = select(*about, stays.c.player, players.c.name).select_from(incidents).distinct()
    query = query.join(hands, its_hand & (hands.c.box == incidents.c.box)).join(
        stays, stays.c.id == hands.c.stay
    )
    query = query.join(players, players.c.id == stays.c.player).where(
        incidents.c.severity == Severity.ERROR, incidents.c.at_s >= from_s, incidents.c.at_s < to_s
    )
    sides: dict[tuple[str, int, str | None], Counter[str]] = defaultdict(Counter)
    errors: Sequence[Any] = connection.execute(query).all()
    for error in filter(counts, errors):
        sides[error.dealer, error.player, error.name][error.favours] += 1
    pairs = [Leaning(*pair, count["player"], count["house"]) for pair, count in sides.items()]
    leaning = [
        pair
        for pair in pairs
        if max(pair.for_player, pair.for_house)
        >= max(MIN_FAVOURING, 2 * min(pair.for_player, pair.for_house))
    ]
    return sorted(leaning, key=lambda pair: pair.chance)


def table_games(connection: Connection) -> list[tuple[RowMapping, HouseEdges]]:
    """Each table's rules in its latest round."""
    rows = connection.execute(select(games).order_by(games.c.table_id)).mappings()
    return [(row, HouseEdges(**row["edges"])) for row in rows]


def generous_tables(connection: Connection) -> dict[str, list[str]]:
    """The names of the tables with a bet that favours the player, by the warning."""
    tables, warned = known_tables(connection), defaultdict(list)
    for game, edges in table_games(connection):
        for warning in edges.warnings():
            warned[warning].append(tables[game["table_id"]]["name"])
    return warned
