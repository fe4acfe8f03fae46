"""The archive's tables. A change here needs a migration; a test compares the two.

`entries` is the record: each table's journal, byte for byte. `rounds`, `shoes`, `incidents`,
`pictures` and `happenings` index it. Times are seconds since 1970, UTC.
"""

import re
from decimal import Decimal
from enum import StrEnum
from typing import Any

from sqlalchemy import (
    JSON,
    BigInteger,
    Boolean,
    Column,
    Dialect,
    Double,
    Index,
    Integer,
    LargeBinary,
    MetaData,
    Table,
    Text,
    TypeDecorator,
)

_UNSTORABLE = re.compile("[\x00\ud800-\udfff]")
_MONEY_PLACES = 4


class Words(TypeDecorator[str]):
    """Text from outside, less the characters on which a database driver gives up."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        if value is None or (value.isascii() and "\x00" not in value):
            return value
        return _UNSTORABLE.sub("\ufffd", value)


class Money(TypeDecorator[Decimal]):
    """Kept as whole ten-thousandths, because SQLite would add decimals up as floats."""

    impl = BigInteger
    cache_ok = True

    def process_bind_param(self, value: Decimal | None, dialect: Dialect) -> int | None:
        return None if value is None else int(value.scaleb(_MONEY_PLACES))

    def process_result_value(self, value: Any, dialect: Dialect) -> Decimal | None:
        return None if value is None else Decimal(value).scaleb(-_MONEY_PLACES)


class Status(StrEnum):
    """Where an incident's review stands."""

    OPEN = "open"
    TAKEN = "taken"
    CONFIRMED = "confirmed"
    DISMISSED = "dismissed"
    NOTED = "noted"  # a notice or a withdrawn error, which waits for nobody


WAITING = (Status.OPEN, Status.TAKEN)
KEPT_FOR_EVER = (*WAITING, Status.CONFIRMED)


class Copy(StrEnum):
    """What has become of the archive's copy of a picture."""

    WANTED = "wanted"
    HELD = "held"
    LOST = "lost"  # the table no longer had it
    CHANGED = "changed"  # the table sent other bytes than its journal describes
    EXPIRED = "expired"


class Outcome(StrEnum):
    """What has become of a directive."""

    WAITING = "waiting"
    DONE = "done"
    REFUSED = "refused"
    REPLACED = "replaced"  # by a later one, before the table had carried it out


def _serial() -> Column[int]:
    # SQLite numbers only a column that is declared INTEGER.
    return Column("id", BigInteger().with_variant(Integer, "sqlite"), primary_key=True)


def _required(name: str, kind: Any) -> Column[Any]:
    return Column(name, kind, nullable=False)


metadata = MetaData()

# One unbroken history of one table. A journal that is rewritten goes on as a new chain, beside the old.
chains = Table(
    "chains",
    metadata,
    _serial(),
    _required("table_id", Words),
    _required("journal", Words),
    _required("branch", Integer),
    _required("seq", BigInteger),
    _required("hash", Words),
    _required("shuffled_seq", BigInteger),  # no card in an entry before this one is secret any more
    _required("dealt_round", BigInteger),  # the last round begun, and when
    _required("dealt_s", Double),
    _required("dealer", Words),
    _required("about", JSON),
    Index("chains_by_table", "table_id", "journal", "branch", unique=True),
)

entries = Table(
    "entries",
    metadata,
    Column("chain", BigInteger, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    _required("round", BigInteger),
    _required("at_s", Double),
    _required("previous_hash", Words),
    _required("hash", Words),
    _required("body", Words),
    Index("entries_by_round", "chain", "round", "seq"),
)

rounds = Table(
    "rounds",
    metadata,
    Column("chain", BigInteger, primary_key=True),
    Column("number", BigInteger, primary_key=True),
    _required("table_id", Words),
    _required("shoe", BigInteger),
    _required("first_seq", BigInteger),
    _required("dealer", Words),
    _required("currency", Words),
    _required("shadow", Boolean),
    _required("dealt", Boolean),  # if not, there is only a flag about its stakes, and it counts nowhere
    _required("started_s", Double),  # its first card
    Column("ended_s", Double),
    Column("since_last_s", Double),  # from the start of the round before; null after a break in play
    _required("revision", Integer),
    _required("status", Words),
    Column("house_net", Money),
    Column("result_seq", BigInteger),  # the entry with its highest revision
    Column("totals", JSON(none_as_null=True)),  # for lists: box, total and outcome, the dealer's first
    Index("rounds_by_time", "started_s"),
    Index("rounds_by_table", "table_id", "started_s"),
)

# Every revision of every result. The ids rise in the order of commit, for the API's cursor.
results = Table(
    "results",
    metadata,
    _serial(),
    _required("chain", BigInteger),
    _required("seq", BigInteger),
    _required("round", BigInteger),
    _required("table_id", Words),
    _required("archived_ms", BigInteger),
    Index("results_by_round", "chain", "round"),
    Index("results_by_table", "table_id", "id"),
    sqlite_autoincrement=True,
)

# Only the shoes that have ended.
shoes = Table(
    "shoes",
    metadata,
    Column("chain", BigInteger, primary_key=True),
    Column("last_seq", BigInteger, primary_key=True),
    _required("after_seq", BigInteger),
    _required("number", BigInteger),
    _required("ended_s", Double),
)

# A table's flag, a round flagged by hand, or an alarm about the archive itself (which has no round).
incidents = Table(
    "incidents",
    metadata,
    _serial(),
    _required("key", Words),
    _required("table_id", Words),
    Column("chain", BigInteger),
    Column("round", BigInteger),
    Column("flag_id", Integer),
    _required("at_s", Double),
    _required("changed_s", Double),
    _required("dealer", Words),
    _required("code", Words),
    _required("severity", Words),
    _required("message", Words),
    Column("box", Integer),
    Column("house_gain", Money),  # by the mistake; null if the stakes or the cards do not say
    _required("favours", Words),  # "house", "player" or nobody: known from the odds even with no stakes
    _required("withdrawn", Boolean),  # a correction at the table made it untrue
    _required("currency", Words),
    _required("flag", JSON),
    Column("ruling", JSON(none_as_null=True)),
    _required("status", Words),
    Column("assignee", Words),
    _required("version", Integer),
    Index("incidents_by_key", "key", unique=True),
    Index("incidents_by_time", "at_s"),
    Index("incidents_by_change", "changed_s"),
    Index("incidents_by_status", "status", "at_s"),
    Index("incidents_by_table", "table_id", "at_s"),
    Index("incidents_by_dealer", "dealer", "at_s"),
    Index("incidents_by_severity", "severity", "status", "at_s"),
    Index("incidents_by_code", "code", "at_s"),
    Index("incidents_by_round", "chain", "round"),
    sqlite_autoincrement=True,
)

trail = Table(
    "trail",
    metadata,
    Column("incident", BigInteger, primary_key=True),
    Column("version", Integer, primary_key=True),
    _required("at_s", Double),
    _required("who", Words),
    _required("action", Words),
    _required("text", Words),
    Column("recipient", Words),
)

pictures = Table(
    "pictures",
    metadata,
    _serial(),
    _required("chain", BigInteger),
    _required("round", BigInteger),
    _required("name", Words),
    _required("sha256", Words),
    _required("at_s", Double),
    _required("about", JSON),
    _required("urgent", Boolean),
    _required("copy", Words),
    Column("jpeg", LargeBinary),
    Index("pictures_by_name", "chain", "name", unique=True),
    Index("pictures_by_round", "chain", "round"),
    Index("pictures_by_copy", "copy", "urgent", "at_s"),
    sqlite_autoincrement=True,
)

# Rounds flagged by hand, whose tables have yet to say that they keep the pictures.
keeps = Table(
    "keeps",
    metadata,
    Column("chain", BigInteger, primary_key=True),
    Column("round", BigInteger, primary_key=True),
    _required("asked_s", Double),
)

# Voids, dismissals, corrections and device faults, for the reports.
happenings = Table(
    "happenings",
    metadata,
    Column("chain", BigInteger, primary_key=True),
    Column("seq", BigInteger, primary_key=True),
    _required("table_id", Words),
    _required("at_s", Double),
    _required("kind", Words),
    _required("dealer", Words),
    _required("supervisor", Words),
    Index("happenings_by_time", "at_s"),
)

# The next six follow from the results, afterwards: see `floor.players`.
players = Table(
    "players",
    metadata,
    _serial(),
    Column("name", Words),  # null for an anonymous player
    Column("folded", Words),  # the name in one letter case
    Column("merged_into", BigInteger),
    _required("queued", Words),  # the codes of the incidents that have been opened about the player
    Index("players_by_name", "folded", unique=True),
    Index("players_by_merger", "merged_into"),
    sqlite_autoincrement=True,
)

# What a journal calls a player, since nothing can be erased from a journal.
aliases = Table(
    "aliases",
    metadata,
    Column("alias", Words, primary_key=True),
    _required("player", BigInteger),
    Column("told_s", Double),  # when the table gave the name
)

stays = Table(
    "stays",
    metadata,
    _serial(),
    _required("player", BigInteger),
    _required("chain", BigInteger),
    _required("table_id", Words),
    _required("box", Integer),
    _required("bettor", Integer),
    Column("alias", Words),
    _required("last_s", Double),
    Column("unjudged_seq", BigInteger),  # of its first hand that no verdict has covered
    Index("stays_by_player", "player"),
    Index("stays_by_time", "last_s"),
    Index("stays_unjudged", "unjudged_seq"),
    sqlite_autoincrement=True,
)

# One bettor's box in one settled round. Money is the player's, and null if the stake is not known.
hands = Table(
    "hands",
    metadata,
    Column("chain", BigInteger, primary_key=True),
    Column("round", BigInteger, primary_key=True),
    Column("box", Integer, primary_key=True),
    Column("bettor", Integer, primary_key=True),
    *(_required(name, BigInteger) for name in ("stay", "shoe", "seq")),
    _required("at_s", Double),
    *(_required(name, Words) for name in ("table_id", "dealer", "currency", "cards", "outcomes", "marks")),
    _required("side_bets", Money),
    *(Column(name, Money) for name in ("bet", "net", "theoretical")),
    Index("hands_by_stay", "stay", "seq"),
    Index("hands_by_time", "at_s"),
)

games = Table(
    "games",
    metadata,
    Column("table_id", Words, primary_key=True),
    _required("rules", Words),
    _required("edges", JSON),
    _required("at_s", Double),
)

cursors = Table(
    "cursors", metadata, Column("name", Words, primary_key=True), _required("position", BigInteger)
)

# Journals name a dealer by id alone; the names come from the heartbeats.
dealers = Table(
    "dealers",
    metadata,
    Column("id", Words, primary_key=True),
    _required("name", Words),
)

# The floor's list of dealers, supervisors and technicians. Someone who has been removed has no PIN.
staff = Table(
    "staff",
    metadata,
    Column("id", Words, primary_key=True),
    _required("name", Words),
    _required("role", Words),
    Column("pin_hash", Words),
    _required("version", Integer),
)

# Each managed table's last report, and the floor's copy of its kit.
fleet = Table(
    "fleet",
    metadata,
    Column("table_id", Words, primary_key=True),
    _required("report", JSON),
    _required("heard_s", Double),
    _required("obeys", Boolean),  # it has this floor's key
    _required("staff_digest", Words),
    _required("kit_digest", Words),
    _required("held_kit_digest", Words),
    Column("own_staff", JSON(none_as_null=True)),
    Column("kit", Words),
)

directives = Table(
    "directives",
    metadata,
    _serial(),
    _required("key", Words),  # the id of its command in the table's journal
    _required("table_id", Words),
    _required("setting", Words),
    Column("line", Words),
    _required("words", Words),
    _required("who", Words),
    _required("at_s", Double),
    _required("outcome", Words),
    Column("answer", JSON(none_as_null=True)),  # round, at_s, error, findings
    Index("directives_by_table", "table_id", "id"),
    Index("directives_by_outcome", "outcome"),
)

house_rules = Table(
    "house_rules", metadata, Column("name", Words, primary_key=True), _required("line", Words)
)

accounts = Table(
    "accounts",
    metadata,
    Column("name", Words, primary_key=True),
    _required("role", Words),
    _required("password_hash", Words),
    _required("enabled", Boolean),
)

sessions = Table(
    "sessions",
    metadata,
    Column("token_hash", Words, primary_key=True),
    _required("name", Words),
    _required("expires_s", Double),
)

tokens = Table(
    "tokens",
    metadata,
    Column("name", Words, primary_key=True),
    _required("token_hash", Words),
    _required("made_s", Double),
)

keys = Table("keys", metadata, Column("name", Words, primary_key=True), _required("secret", LargeBinary))

access_log = Table(
    "access_log",
    metadata,
    _serial(),
    _required("at_s", Double),
    _required("who", Words),
    _required("action", Words),
    _required("what", Words),
    Index("access_log_by_time", "at_s"),
)
