"""Writing the journal: entries are staged, then committed together."""

import contextlib
import sqlite3
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from table_controller.journal import database
from table_controller.journal.database import JournalDamagedError, JournalError
from table_controller.journal.entry import FIRST_HASH, Entry, Json, Kind, Stored, link
from table_controller.journal.reader import JournalReader

MAX_STAGED = 50_000
HEAD_CURSOR = "head"
FIRST_CURSOR = "first"  # in a copy from a floor that no longer had the earliest entries


@dataclass(frozen=True, slots=True)
class Now:
    """Intervals come from `monotonic_s` alone: the wall clock may step."""

    monotonic_s: float
    wall_s: float


class CommitError(JournalError):
    """The disk did not take the staged entries. They stay staged, for the next try."""


class Journal(JournalReader):
    """The one writer of a data folder's journal."""

    def __init__(self, folder: Path) -> None:
        with contextlib.ExitStack() as undo:
            self._lock = undo.enter_context(database.lock_folder(folder))
            if not (folder / database.FILE_NAME).exists():
                database.create(folder / database.FILE_NAME)
            super().__init__(folder, write=True)
            undo.callback(self.connection.close)
            try:
                last = self._check_tail()
                # A backup is one plain file, and may have been put here by hand.
                self.connection.execute("PRAGMA journal_mode = WAL").fetchall()
            except (sqlite3.Error, ValueError, TypeError) as error:
                raise JournalDamagedError(self.path, error) from None
            undo.pop_all()
        self.head = last or Stored(0, "", FIRST_HASH)
        entry = Entry.parse(last.body) if last else None
        self.id = entry.journal if entry else uuid.uuid4().hex
        self.epoch = entry.epoch if entry else 1
        self._staged: list[tuple[Entry, Stored]] = []

    def _check_tail(self) -> Stored | None:
        """Check what a restart relies on: all from the last checkpoint. `journal verify` checks the rest."""
        checkpoint = self.last_of(Kind.CHECKPOINT)
        previous = self.before(checkpoint.seq) if checkpoint else None
        for stored in self.after(previous.seq if previous else 0):
            if not stored.follows(previous.hash if previous else FIRST_HASH):
                raise ValueError(f"entry {stored.seq} does not match its hash")
            previous = stored
        if self.cursor(HEAD_CURSOR) > (previous.seq if previous else 0):
            raise ValueError("its last entries are missing")
        return previous

    @property
    def staged(self) -> int:
        return len(self._staged)

    @property
    def uncommitted(self) -> list[Entry]:
        return [entry for entry, _ in self._staged]

    def append(self, kind: Kind, data: Json, now: Now, shoe: int, round_number: int, skip: int = 0) -> Entry:
        """Stage an entry. Only an epoch may `skip` sequence numbers."""
        if len(self._staged) >= MAX_STAGED:
            raise JournalError(f"{MAX_STAGED} entries could not be written to {self.path}; mend the disk")
        previous = self._staged[-1][1] if self._staged else self.head
        self.epoch += kind == Kind.EPOCH
        seq = previous.seq + 1 + skip
        wall_s, monotonic_s = round(now.wall_s, 3), round(now.monotonic_s, 3)
        entry = Entry(self.id, self.epoch, seq, wall_s, monotonic_s, kind, shoe, round_number, data)
        body = entry.body()
        self._staged.append((entry, Stored(seq, body, link(previous.hash, body))))
        return entry

    def commit(self) -> list[Entry]:
        """Make the staged entries durable, all or none, and return them."""
        if not self._staged:
            return []
        rows = [(e.seq, e.kind, e.round, key_of(e), s.body, s.hash) for e, s in self._staged]
        self._write("INSERT INTO entries VALUES (?, ?, ?, ?, ?, ?)", rows)
        committed, self._staged = self._staged, []
        self.head = committed[-1][1]
        return [entry for entry, _ in committed]

    def command(self, command_id: str) -> Entry | None:
        staged = (entry for entry, _ in self._staged if key_of(entry) == command_id)
        return next(staged, None) or super().command(command_id)

    def save_cursors(self, cursors: dict[str, int]) -> None:
        """Note how far publishing has come. If this is lost, some messages are only sent twice."""
        with contextlib.suppress(CommitError):
            rows = [*cursors.items(), (HEAD_CURSOR, self.head.seq)]
            self._write("INSERT OR REPLACE INTO cursors VALUES (?, ?)", rows)

    def tidy(self) -> None:
        """Fold the write-ahead log into the file. Done when idle, it never falls to a card's commit."""
        with contextlib.suppress(sqlite3.Error):
            self.connection.execute("PRAGMA wal_checkpoint(PASSIVE)").fetchall()

    def _write(self, statement: str, rows: Sequence[tuple[object, ...]]) -> None:
        try:
            self.connection.execute("BEGIN IMMEDIATE")
            self.connection.executemany(statement, rows)
            self.connection.execute("COMMIT")
        except sqlite3.Error as error:
            with contextlib.suppress(sqlite3.Error):
                self.connection.rollback()
            raise CommitError(
                f"The journal cannot be written ({error}). No payout is shown until it can: "
                "stop dealing, and have the technician free or replace the disk."
            ) from None

    def close(self) -> None:
        super().close()
        self._lock.close()


def key_of(entry: Entry) -> str | None:
    return str(entry.data["id"]) if entry.kind == Kind.COMMAND else None
