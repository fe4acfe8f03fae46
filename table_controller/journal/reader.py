"""Reading a journal. Safe beside a live table."""

import sqlite3
from collections.abc import Iterator
from pathlib import Path
from typing import Self

from table_controller.journal import database
from table_controller.journal.entry import Entry, Json, Kind, Stored

# SQLite uses a partial index only for a query that repeats its condition.
_LANDMARK = "kind IN ('result', 'flag', 'checkpoint') AND kind = ?"


class JournalReader:
    def __init__(self, folder: Path, *, write: bool = False) -> None:
        self.path = folder / database.FILE_NAME
        self.connection: sqlite3.Connection = database.connect(self.path, write=write)

    def _select(self, clause: str, *values: object) -> Iterator[Stored]:
        rows = self.connection.execute(f"SELECT seq, body, hash FROM entries {clause}", values)
        return (Stored(*row) for row in rows)

    def _first(self, clause: str, *values: object) -> Stored | None:
        found = list(self._select(f"{clause} LIMIT 1", *values))
        return found[0] if found else None

    def after(self, seq: int = 0, limit: int = -1) -> Iterator[Stored]:
        return self._select("WHERE seq > ? ORDER BY seq LIMIT ?", seq, limit)

    def entries(self, after: int = 0) -> Iterator[Entry]:
        return (Entry.parse(stored.body) for stored in self.after(after))

    def before(self, seq: int = 2**63 - 1) -> Stored | None:
        return self._first("WHERE seq < ? ORDER BY seq DESC", seq)

    def of_kind(self, kind: Kind, after: int = 0, limit: int = -1) -> Iterator[Entry]:
        """For results, flags and checkpoints."""
        found = self._select(f"WHERE {_LANDMARK} AND seq > ? ORDER BY seq LIMIT ?", kind, after, limit)
        return (Entry.parse(stored.body) for stored in found)

    def last_of(self, kind: Kind) -> Stored | None:
        """For results, flags and checkpoints."""
        return self._first(f"WHERE {_LANDMARK} ORDER BY seq DESC", kind)

    def last_health(self, device: str) -> Json | None:
        found = self._first(
            "WHERE kind = 'health' AND json_extract(body, '$.data.device') = ? ORDER BY seq DESC", device
        )
        return Entry.parse(found.body).data if found else None

    def result_of(self, round_number: int) -> Entry | None:
        """The round's highest revision."""
        found = self._first("WHERE kind = 'result' AND round = ? ORDER BY seq DESC", round_number)
        return Entry.parse(found.body) if found else None

    def first_result_of(self, round_number: int) -> Entry | None:
        found = self._first("WHERE kind = 'result' AND round = ? ORDER BY seq", round_number)
        return Entry.parse(found.body) if found else None

    def finished_rounds(self) -> Iterator[int]:
        rows = self.connection.execute(
            "SELECT DISTINCT round FROM entries WHERE kind = 'result' ORDER BY round"
        )
        return (row[0] for row in rows)

    def command(self, command_id: str) -> Entry | None:
        found = self._first("WHERE key = ?", command_id)
        return Entry.parse(found.body) if found else None

    def cursor(self, name: str) -> int:
        rows = self.connection.execute("SELECT seq FROM cursors WHERE name = ?", (name,)).fetchall()
        return int(rows[0][0]) if rows else 0

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
