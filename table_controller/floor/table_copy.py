"""Makes a table's backup from the archive, for the computer that takes a dead one's place."""

import contextlib
import sqlite3
from collections.abc import Iterator
from pathlib import Path

from sqlalchemy import Connection, select

from table_controller.floor import roster
from table_controller.floor.errors import FloorError, NotFound
from table_controller.floor.index import read_entry
from table_controller.floor.schema import chains, entries, fleet
from table_controller.journal import database
from table_controller.journal.entry import FIRST_HASH, Kind, link
from table_controller.journal.kit import FLOOR_STAFF, Kit, pack
from table_controller.journal.writer import FIRST_CURSOR, key_of

_AT_ONCE = 5000


def write_copy(connection: Connection, table: str, path: Path) -> None:
    """The table's latest journal, as far back as the archive has it unbroken, with its kit."""
    newest = select(chains).where(chains.c.table_id == table, chains.c.seq > 0).order_by(chains.c.id.desc())
    known = connection.execute(newest).all()
    if not known:
        raise NotFound(
            f"the archive has no journal of a table {table[:64]!r}; check the id on the Fleet page"
        )
    head = known[0]
    lineage = _back_from(
        connection, [chain.id for chain in known if chain.journal == head.journal], head.seq, head.hash
    )
    database.create(path)
    with contextlib.closing(sqlite3.connect(path)) as copy:
        copy.execute("PRAGMA journal_mode = DELETE")
        first_seq, checkpoint_seq, is_whole = head.seq, 0, False
        for seq, body, digest, previous_hash in lineage:
            if (entry := read_entry(body)) is None:
                break
            row = (seq, entry.kind, entry.round, key_of(entry), body, digest)
            copy.execute("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", row)
            checkpoint_seq = checkpoint_seq or (seq if entry.kind == Kind.CHECKPOINT else 0)
            first_seq, is_whole = seq, previous_hash == FIRST_HASH
        if not (is_whole or checkpoint_seq > first_seq):
            raise FloorError(
                "the archive's copy of this journal is broken near its end; restore the table's own backup"
            )
        # The broker may not have had the last results, and repeats do no harm.
        cursors = {"results": checkpoint_seq, "flags": checkpoint_seq, "entries": head.seq}
        copy.executemany(
            "INSERT INTO cursors VALUES (?, ?)",
            (cursors | ({} if is_whole else {FIRST_CURSOR: first_seq})).items(),
        )
        held = connection.scalar(select(fleet.c.kit).where(fleet.c.table_id == table))
        kit = Kit.model_validate_json(held) if held else Kit()
        if held and (staff := roster.as_text(connection)):
            kit.in_data[FLOOR_STAFF] = staff.encode()
        pack(copy, kit)


def _back_from(
    connection: Connection, chain_ids: list[int], seq: int, wanted_hash: str
) -> Iterator[tuple[int, str, str, str]]:
    """Follows the hashes, past what a restore or a rewrite left behind. Chains come newest first."""
    columns = entries.c["seq", "body", "hash", "previous_hash"]
    for chain in chain_ids:
        below = seq + 1
        query = (
            select(*columns).where(entries.c.chain == chain).order_by(entries.c.seq.desc()).limit(_AT_ONCE)
        )
        while rows := connection.execute(query.where(entries.c.seq < below)).all():
            below = rows[-1].seq
            for row in rows:
                if row.hash == wanted_hash and link(row.previous_hash, row.body) == row.hash:
                    yield row.seq, row.body, row.hash, row.previous_hash
                    seq, wanted_hash = row.seq, row.previous_hash
