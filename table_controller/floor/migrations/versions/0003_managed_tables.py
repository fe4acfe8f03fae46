"""Adds what managing tables from the floor needs."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def _required(kind: Any, *names: str) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name in names]


def upgrade() -> None:
    op.create_table(
        "staff",
        sa.Column("id", sa.Text(), primary_key=True),
        *_required(sa.Text(), "name", "role"),
        sa.Column("pin_hash", sa.Text()),
        *_required(sa.Integer(), "version"),
    )
    op.create_table(
        "fleet",
        sa.Column("table_id", sa.Text(), primary_key=True),
        *_required(sa.JSON(), "report"),
        *_required(sa.Double(), "heard_s"),
        *_required(sa.Boolean(), "obeys"),
        *_required(sa.Text(), "staff_digest", "kit_digest", "held_kit_digest"),
        sa.Column("own_staff", sa.JSON(none_as_null=True)),
        sa.Column("kit", sa.Text()),
    )
    op.create_table(
        "directives",
        sa.Column("id", sa.BigInteger().with_variant(sa.Integer(), "sqlite"), primary_key=True),
        *_required(sa.Text(), "key", "table_id", "setting", "words", "who", "outcome"),
        sa.Column("line", sa.Text()),
        *_required(sa.Double(), "at_s"),
        sa.Column("answer", sa.JSON(none_as_null=True)),
    )
    op.create_index("directives_by_table", "directives", ["table_id", "id"])
    op.create_index("directives_by_outcome", "directives", ["outcome"])
    op.create_table(
        "house_rules", sa.Column("name", sa.Text(), primary_key=True), *_required(sa.Text(), "line")
    )
