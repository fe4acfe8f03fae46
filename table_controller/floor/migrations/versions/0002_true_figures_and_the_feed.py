"""Rebuilds the figures that version 1 filed wrongly, and adds the feed of results, tokens and the key."""

import json
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"

_SERIAL = sa.BigInteger().with_variant(sa.Integer(), "sqlite")
_BREAK_S = 600
_IS_A_DEAL = """body LIKE '%"kind":"event"%"line":"deal %'"""
_THE_ROUND = "chain = :chain AND number = :number"


def upgrade() -> None:
    op.add_column("rounds", sa.Column("dealt", sa.Boolean(), nullable=False, server_default=sa.true()))
    op.add_column("rounds", sa.Column("shadow", sa.Boolean(), nullable=False, server_default=sa.false()))
    _create_tables()
    _time_rounds_from_their_first_cards()
    _mark_shadow_rounds()
    _count_corrections_by_command()
    op.execute("UPDATE incidents SET status = 'noted' WHERE withdrawn AND status = 'open'")
    op.execute(
        "INSERT INTO results (chain, seq, round, table_id, archived_ms) "
        "SELECT chain, result_seq, number, table_id, CAST(ended_s * 1000 AS BIGINT) FROM rounds "
        "WHERE result_seq IS NOT NULL ORDER BY ended_s, chain, number"
    )


def _create_tables() -> None:
    def required(name: str, kind: Any) -> sa.Column[Any]:
        return sa.Column(name, kind, nullable=False)

    op.create_table(
        "results",
        sa.Column("id", _SERIAL, primary_key=True),
        *(required(name, sa.BigInteger()) for name in ("chain", "seq", "round", "archived_ms")),
        required("table_id", sa.Text()),
        sqlite_autoincrement=True,
    )
    op.create_index("results_by_round", "results", ["chain", "round"])
    op.create_index("results_by_table", "results", ["table_id", "id"])
    op.create_table(
        "tokens",
        sa.Column("name", sa.Text(), primary_key=True),
        required("token_hash", sa.Text()),
        required("made_s", sa.Double()),
    )
    op.create_table(
        "keys", sa.Column("name", sa.Text(), primary_key=True), required("secret", sa.LargeBinary())
    )


def _run(statement: str, **values: Any) -> sa.CursorResult[Any]:
    # The colons of the JSON patterns are no parameters.
    return op.get_bind().execute(sa.text(statement.replace('":', '"\\:')), values)


def _time_rounds_from_their_first_cards() -> None:
    """A flag before the first card had given the round its time, and no place in the pace."""
    begun_otherwise = (
        "SELECT rounds.chain, number FROM rounds "
        "JOIN entries ON entries.chain = rounds.chain AND seq = first_seq "
        f"WHERE since_last_s IS NULL AND NOT {_IS_A_DEAL} ORDER BY rounds.chain, number"
    )
    cards = f"SELECT at_s FROM entries WHERE chain = :chain AND round = :number AND {_IS_A_DEAL} ORDER BY seq"
    earlier = "SELECT started_s FROM rounds WHERE chain = :chain AND number < :number AND dealt"
    for place in _run(begun_otherwise).mappings().all():
        if (at_s := _run(cards, **place).scalar()) is None:
            _run(f"UPDATE rounds SET dealt = FALSE WHERE {_THE_ROUND}", **place)
            continue
        since_s = at_s - (_run(f"{earlier} ORDER BY number DESC LIMIT 1", **place).scalar() or 0)
        change = f"UPDATE rounds SET started_s = :at_s, since_last_s = :since_s WHERE {_THE_ROUND}"
        _run(change, at_s=at_s, since_s=since_s if 0 < since_s < _BREAK_S else None, **place)


def _entries(condition: str) -> Iterator[tuple[Any, dict[str, Any]]]:
    for row in _run(
        f"SELECT chain, seq, round, at_s, body FROM entries WHERE {condition} ORDER BY chain, seq"
    ).all():
        try:
            yield row, dict(json.loads(row.body)["data"])
        except (ValueError, KeyError, TypeError):
            continue


def _mark_shadow_rounds() -> None:
    """Shadow mode changes only when a table starts."""
    shadow: dict[int, bool] = {}
    for row, data in _entries("""body LIKE '%"kind":"start"%'"""):
        now = isinstance(data.get("table"), dict) and data["table"].get("shadow") is True
        if now != shadow.get(row.chain, False):
            shadow[row.chain] = now
            change = "UPDATE rounds SET shadow = :now WHERE chain = :chain AND first_seq > :seq"
            _run(change, now=now, chain=row.chain, seq=row.seq)


def _count_corrections_by_command() -> None:
    """Version 1 missed faces and late stakes, and took the camera's second thoughts for the dealer's."""
    op.execute("DELETE FROM happenings WHERE kind = 'correction'")
    marks = [*(f'"do":"{verb}"' for verb in ("undo", "face", "reassign", "before")), '"in_time":true']
    any_mark = " OR ".join(f"body LIKE '%{mark}%'" for mark in marks)
    for row, data in _entries(f"""body LIKE '%"kind":"command"%"reply":{{"ok":true%' AND ({any_mark})"""):
        _run(
            "INSERT INTO happenings (chain, seq, table_id, at_s, kind, dealer, supervisor) "
            "SELECT id, :seq, table_id, :at_s, 'correction', "
            f"COALESCE((SELECT dealer FROM rounds WHERE {_THE_ROUND}), :by, ''), '' "
            "FROM chains WHERE id = :chain",
            chain=row.chain,
            number=row.round,
            seq=row.seq,
            at_s=row.at_s,
            by=data.get("by"),
        )
