"""Adds players, their stays and their hands. The floor fills them from the archive's results by itself."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "players",
        sa.Column("id", _SERIAL, primary_key=True),
        sa.Column("name", sa.Text()),
        sa.Column("folded", sa.Text()),
        sa.Column("merged_into", sa.BigInteger()),
        *_required(sa.Text(), "queued"),
        sqlite_autoincrement=True,
    )
    op.create_index("players_by_name", "players", ["folded"], unique=True)
    op.create_index("players_by_merger", "players", ["merged_into"])
    op.create_table(
        "aliases",
        sa.Column("alias", sa.Text(), primary_key=True),
        *_required(sa.BigInteger(), "player"),
        sa.Column("told_s", sa.Double()),
    )
    op.create_table(
        "stays",
        sa.Column("id", _SERIAL, primary_key=True),
        *_required(sa.BigInteger(), "player", "chain"),
        *_required(sa.Text(), "table_id"),
        *_required(sa.Integer(), "box", "bettor"),
        sa.Column("alias", sa.Text()),
        *_required(sa.Double(), "last_s"),
        sa.Column("unjudged_seq", sa.BigInteger()),
        sqlite_autoincrement=True,
    )
    op.create_index("stays_by_player", "stays", ["player"])
    op.create_index("stays_by_time", "stays", ["last_s"])
    op.create_index("stays_unjudged", "stays", ["unjudged_seq"])
    op.create_table(
        "hands",
        *(sa.Column(name, sa.BigInteger(), primary_key=True) for name in ("chain", "round")),
        *(sa.Column(name, sa.Integer(), primary_key=True) for name in ("box", "bettor")),
        *_required(sa.BigInteger(), "stay", "shoe", "seq", "side_bets"),
        *_required(sa.Double(), "at_s"),
        *_required(sa.Text(), "table_id", "dealer", "currency", "cards", "outcomes", "marks"),
        *(sa.Column(name, sa.BigInteger()) for name in ("bet", "net", "theoretical")),
    )
    op.create_index("hands_by_stay", "hands", ["stay", "seq"])
    op.create_index("hands_by_time", "hands", ["at_s"])
    op.create_table(
        "games",
        sa.Column("table_id", sa.Text(), primary_key=True),
        *_required(sa.Text(), "rules"),
        *_required(sa.JSON(), "edges"),
        *_required(sa.Double(), "at_s"),
    )
    op.create_table(
        "cursors", sa.Column("name", sa.Text(), primary_key=True), *_required(sa.BigInteger(), "position")
    )
