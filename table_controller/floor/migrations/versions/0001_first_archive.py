"""The first archive."""

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")

# What the database itself refuses, whoever asks: the table, the statement, and when.
_FORBIDDEN = (
    ("entries", "UPDATE", "TRUE"),
    ("access_log", "UPDATE", "TRUE"),
    ("access_log", "DELETE", "TRUE"),
    ("trail", "UPDATE", "TRUE"),
    ("trail", "DELETE", "EXISTS (SELECT 1 FROM incidents WHERE id = OLD.incident)"),
    ("incidents", "DELETE", "OLD.status NOT IN ('dismissed', 'noted')"),
)


def upgrade() -> None:
    _create_tables()
    for table, statement, when in _FORBIDDEN:
        name, refusal = f"{table}_no_{statement.lower()}", f"'this row of {table} is part of the record'"
        trigger = f"CREATE TRIGGER {name} BEFORE {statement} ON {table} FOR EACH ROW"
        if op.get_bind().dialect.name == "sqlite":
            op.execute(f"{trigger} WHEN {when} BEGIN SELECT RAISE(ABORT, {refusal}); END")
        else:
            body = f"BEGIN IF {when} THEN RAISE EXCEPTION {refusal}; END IF; RETURN OLD; END"
            op.execute(f"CREATE FUNCTION {name}() RETURNS trigger LANGUAGE plpgsql AS $$ {body} $$")
            op.execute(f"{trigger} EXECUTE FUNCTION {name}()")


def _create_tables() -> None:
    op.create_table(
        "access_log",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("at_s", sa.Double(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("what", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("access_log_by_time", "access_log", ["at_s"])
    op.create_table(
        "accounts",
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("role", sa.Text(), nullable=False),
        sa.Column("password_hash", sa.Text(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.PrimaryKeyConstraint("name"),
    )
    op.create_table(
        "chains",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("table_id", sa.Text(), nullable=False),
        sa.Column("journal", sa.Text(), nullable=False),
        sa.Column("branch", sa.Integer(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("shuffled_seq", sa.BigInteger(), nullable=False),
        sa.Column("dealt_round", sa.BigInteger(), nullable=False),
        sa.Column("dealt_s", sa.Double(), nullable=False),
        sa.Column("dealer", sa.Text(), nullable=False),
        sa.Column("about", sa.JSON(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_index("chains_by_table", "chains", ["table_id", "journal", "branch"], unique=True)
    op.create_table(
        "dealers",
        sa.Column("id", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
    )
    op.create_table(
        "entries",
        sa.Column("chain", sa.BigInteger(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("round", sa.BigInteger(), nullable=False),
        sa.Column("at_s", sa.Double(), nullable=False),
        sa.Column("previous_hash", sa.Text(), nullable=False),
        sa.Column("hash", sa.Text(), nullable=False),
        sa.Column("body", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("chain", "seq"),
    )
    op.create_index("entries_by_round", "entries", ["chain", "round", "seq"])
    op.create_table(
        "happenings",
        sa.Column("chain", sa.BigInteger(), nullable=False),
        sa.Column("seq", sa.BigInteger(), nullable=False),
        sa.Column("table_id", sa.Text(), nullable=False),
        sa.Column("at_s", sa.Double(), nullable=False),
        sa.Column("kind", sa.Text(), nullable=False),
        sa.Column("dealer", sa.Text(), nullable=False),
        sa.Column("supervisor", sa.Text(), nullable=False),
        sa.PrimaryKeyConstraint("chain", "seq"),
    )
    op.create_index("happenings_by_time", "happenings", ["at_s"])
    op.create_table(
        "incidents",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("key", sa.Text(), nullable=False),
        sa.Column("table_id", sa.Text(), nullable=False),
        sa.Column("chain", sa.BigInteger()),
        sa.Column("round", sa.BigInteger()),
        sa.Column("flag_id", sa.Integer()),
        sa.Column("at_s", sa.Double(), nullable=False),
        sa.Column("changed_s", sa.Double(), nullable=False),
        sa.Column("dealer", sa.Text(), nullable=False),
        sa.Column("code", sa.Text(), nullable=False),
        sa.Column("severity", sa.Text(), nullable=False),
        sa.Column("message", sa.Text(), nullable=False),
        sa.Column("box", sa.Integer()),
        sa.Column("house_gain", sa.BigInteger()),
        sa.Column("favours", sa.Text(), nullable=False),
        sa.Column("withdrawn", sa.Boolean(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("flag", sa.JSON(), nullable=False),
        sa.Column("ruling", sa.JSON(none_as_null=True)),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("assignee", sa.Text()),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("incidents_by_change", "incidents", ["changed_s"])
    op.create_index("incidents_by_code", "incidents", ["code", "at_s"])
    op.create_index("incidents_by_dealer", "incidents", ["dealer", "at_s"])
    op.create_index("incidents_by_key", "incidents", ["key"], unique=True)
    op.create_index("incidents_by_round", "incidents", ["chain", "round"])
    op.create_index("incidents_by_severity", "incidents", ["severity", "status", "at_s"])
    op.create_index("incidents_by_status", "incidents", ["status", "at_s"])
    op.create_index("incidents_by_table", "incidents", ["table_id", "at_s"])
    op.create_index("incidents_by_time", "incidents", ["at_s"])
    op.create_table(
        "keeps",
        sa.Column("chain", sa.BigInteger(), nullable=False),
        sa.Column("round", sa.BigInteger(), nullable=False),
        sa.Column("asked_s", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("chain", "round"),
    )
    op.create_table(
        "pictures",
        sa.Column("id", _SERIAL, nullable=False),
        sa.Column("chain", sa.BigInteger(), nullable=False),
        sa.Column("round", sa.BigInteger(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("sha256", sa.Text(), nullable=False),
        sa.Column("at_s", sa.Double(), nullable=False),
        sa.Column("about", sa.JSON(), nullable=False),
        sa.Column("urgent", sa.Boolean(), nullable=False),
        sa.Column("copy", sa.Text(), nullable=False),
        sa.Column("jpeg", sa.LargeBinary()),
        sa.PrimaryKeyConstraint("id"),
        sqlite_autoincrement=True,
    )
    op.create_index("pictures_by_copy", "pictures", ["copy", "urgent", "at_s"])
    op.create_index("pictures_by_name", "pictures", ["chain", "name"], unique=True)
    op.create_index("pictures_by_round", "pictures", ["chain", "round"])
    op.create_table(
        "rounds",
        sa.Column("chain", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("table_id", sa.Text(), nullable=False),
        sa.Column("shoe", sa.BigInteger(), nullable=False),
        sa.Column("first_seq", sa.BigInteger(), nullable=False),
        sa.Column("dealer", sa.Text(), nullable=False),
        sa.Column("currency", sa.Text(), nullable=False),
        sa.Column("started_s", sa.Double(), nullable=False),
        sa.Column("ended_s", sa.Double()),
        sa.Column("since_last_s", sa.Double()),
        sa.Column("revision", sa.Integer(), nullable=False),
        sa.Column("status", sa.Text(), nullable=False),
        sa.Column("house_net", sa.BigInteger()),
        sa.Column("result_seq", sa.BigInteger()),
        sa.Column("totals", sa.JSON(none_as_null=True)),
        sa.PrimaryKeyConstraint("chain", "number"),
    )
    op.create_index("rounds_by_table", "rounds", ["table_id", "started_s"])
    op.create_index("rounds_by_time", "rounds", ["started_s"])
    op.create_table(
        "sessions",
        sa.Column("token_hash", sa.Text(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("expires_s", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("token_hash"),
    )
    op.create_table(
        "shoes",
        sa.Column("chain", sa.BigInteger(), nullable=False),
        sa.Column("last_seq", sa.BigInteger(), nullable=False),
        sa.Column("after_seq", sa.BigInteger(), nullable=False),
        sa.Column("number", sa.BigInteger(), nullable=False),
        sa.Column("ended_s", sa.Double(), nullable=False),
        sa.PrimaryKeyConstraint("chain", "last_seq"),
    )
    op.create_table(
        "trail",
        sa.Column("incident", sa.BigInteger(), nullable=False),
        sa.Column("version", sa.Integer(), nullable=False),
        sa.Column("at_s", sa.Double(), nullable=False),
        sa.Column("who", sa.Text(), nullable=False),
        sa.Column("action", sa.Text(), nullable=False),
        sa.Column("text", sa.Text(), nullable=False),
        sa.Column("recipient", sa.Text()),
        sa.PrimaryKeyConstraint("incident", "version"),
    )
