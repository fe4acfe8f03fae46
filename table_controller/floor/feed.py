"""Every result, in the order in which it reached the archive, for the casino's own systems."""

import re
from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import Connection, Row, select, text

from table_controller.bus.payloads import Result
from table_controller.floor.errors import FloorError
from table_controller.floor.schema import chains, entries, results, rounds
from table_controller.journal.entry import Entry, Json

_ORDER_LOCK = 0x7AB1EC1
_CURSOR = re.compile(r"([0-9]{1,18})-([0-9]{1,18})")
START = "0-0"


class Item(BaseModel):
    cursor: str = Field(description="Give it as `after` to go on from this result.")
    rewritten: bool = Field(description="It is from a journal that was rewritten. Surveillance has an alarm.")
    result: Result


class Page(BaseModel):
    items: list[Item]
    next: str = Field(description="Keep it, and give it as `after` next time.")
    more: bool = Field(description="Further results are waiting already.")
    gap: bool = Field(description="Results after your cursor may have passed the retention period.")


def append(connection: Connection, rows: Sequence[Json]) -> None:
    """Call it last in a transaction."""
    if connection.dialect.name == "postgresql":
        # Ids must be committed in order, or a reader could pass one that another floor is still writing.
        connection.execute(text(f"SELECT pg_advisory_xact_lock({_ORDER_LOCK})"))
    connection.execute(results.insert(), rows)


def read_page(connection: Connection, after: str, table: str | None, limit: int, kept_from_s: float) -> Page:
    """Results archived before `kept_from_s` may have been removed."""
    found = _CURSOR.fullmatch(after)
    if found is None:
        raise FloorError("`after` is no cursor; give the `next` of an earlier answer, or leave it out")
    number, archived_ms = int(found[1]), int(found[2])
    # A restored archive uses ids again. What it has fetched anew is dated later, and so is given again.
    seen = select(results.c.id).where(results.c.id <= number, results.c.archived_ms <= archived_ms)
    last_seen = connection.scalar(seen.order_by(results.c.id.desc()).limit(1)) or 0
    query = (
        select(results, entries.c.body, chains.c.branch, rounds.c.shoe, rounds.c.currency, rounds.c.shadow)
        .join(entries, (entries.c.chain == results.c.chain) & (entries.c.seq == results.c.seq))
        .join(rounds, (rounds.c.chain == results.c.chain) & (rounds.c.number == results.c.round))
        .join(chains, chains.c.id == results.c.chain)
        .where(results.c.id > last_seen, *([results.c.table_id == table] if table else []))
    )
    rows = connection.execute(query.order_by(results.c.id).limit(limit + 1)).all()
    items = [_item(row) for row in rows[:limit]]
    return Page(
        items=items,
        next=items[-1].cursor if items else after,
        more=len(rows) > limit,
        gap=after != START and last_seen != number and archived_ms < kept_from_s * 1000,
    )


def _item(row: Row[Any]) -> Item:
    entry = Entry.parse(row.body)
    about = {"table": row.table_id, "shoe": row.shoe, "currency": row.currency, "shadow": row.shadow}
    result = Result.of(
        entry.data["result"], journal_id=entry.journal, seq=entry.seq, wall_s=entry.wall_s, **about
    )
    return Item(cursor=f"{row.id}-{row.archived_ms}", rewritten=row.branch > 0, result=result)
