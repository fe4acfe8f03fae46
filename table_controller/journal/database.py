"""The journal's SQLite file: its schema, and how it is made, opened and locked."""

import fcntl
import os
import sqlite3
from pathlib import Path
from typing import IO

FILE_NAME = "journal.sqlite3"
FILE_VERSION = 1

# `kind`, `round` and `key` repeat parts of the body for look-up; `journal verify` holds them to it.
_SCHEMA = f"""
CREATE TABLE entries (
    seq INTEGER PRIMARY KEY, kind TEXT NOT NULL, round INTEGER NOT NULL, key TEXT,
    body TEXT NOT NULL, hash TEXT NOT NULL
);
CREATE INDEX landmarks ON entries (kind, seq) WHERE kind IN ('result', 'flag', 'checkpoint');
CREATE INDEX results ON entries (round) WHERE kind = 'result';
CREATE UNIQUE INDEX commands ON entries (key) WHERE key IS NOT NULL;
CREATE TRIGGER no_update BEFORE UPDATE ON entries BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TRIGGER no_delete BEFORE DELETE ON entries BEGIN SELECT RAISE(ABORT, 'append only'); END;
CREATE TABLE cursors (name TEXT PRIMARY KEY, seq INTEGER NOT NULL) WITHOUT ROWID;
PRAGMA user_version = {FILE_VERSION};
PRAGMA journal_mode = WAL;
"""


class JournalError(Exception):
    """The journal cannot be used; the message says why and what to do."""


class JournalDamagedError(JournalError):
    def __init__(self, path: Path, cause: object) -> None:
        super().__init__(
            f"the journal {path} is damaged ({cause}) and has been left as it is. Keep the folder as "
            "evidence, and restore a backup into a new one with `table-controller journal restore`."
        )


def lock_folder(folder: Path) -> IO[bytes]:
    """Hold the folder until the returned file closes, or the process ends in any way."""
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        lock = (folder / "lock").open("ab")
    except OSError as error:
        raise JournalError(
            f"cannot use the data folder {folder} ({error.strerror}); give --data a writable one"
        ) from None
    try:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
    except OSError:
        lock.close()
        raise JournalError(
            f"another controller is already using {folder}; stop it, or give this table its own --data folder"
        ) from None
    return lock


def put_in_place(draft: Path, path: Path) -> None:
    """Rename so that a power cut leaves the whole file or none."""
    with draft.open("rb") as file:
        os.fsync(file.fileno())
    draft.replace(path)
    folder = os.open(path.parent, os.O_RDONLY)
    try:
        os.fsync(folder)
    finally:
        os.close(folder)


def create(path: Path) -> None:
    """Built under another name, so that an empty or partial file at `path` can only be damage."""
    if path.with_name(path.name + "-wal").exists():
        raise JournalDamagedError(path, "the file is gone, but its write-ahead log is there")
    draft = path.with_suffix(".new")
    try:
        draft.unlink(missing_ok=True)
        draft.touch(mode=0o600)
        connection = sqlite3.connect(draft)
        connection.executescript(_SCHEMA)
        connection.close()
        put_in_place(draft, path)
    except (sqlite3.Error, OSError) as error:
        raise JournalError(f"cannot create {path} ({error}); check the disk's free space") from None


def _is_frozen(path: Path) -> bool:
    """Whether this is a read-only copy, beside which SQLite can make no index. A live journal has one."""
    writable = os.access(path.parent, os.W_OK, effective_ids=True)
    return not writable and not path.with_name(path.name + "-shm").exists()


def connect(path: Path, *, write: bool) -> sqlite3.Connection:
    if not path.is_file():
        raise JournalError(f"there is no journal at {path}; give --data the table's data folder")
    if path.stat().st_size == 0:
        raise JournalDamagedError(path, "the file is empty")
    try:
        frozen = not write and _is_frozen(path)
        uri = f"{path.resolve().as_uri()}?mode={'rw' if write else 'ro'}"
        if frozen:
            uri += "&vfs=unix-none" if path.with_name(path.name + "-wal").exists() else "&immutable=1"
        connection = sqlite3.connect(uri, uri=True, isolation_level=None, timeout=1, check_same_thread=False)
    except sqlite3.Error as error:
        raise JournalError(f"cannot open {path} ({error}); check its permissions") from None
    try:
        if frozen:
            # So SQLite keeps the write-ahead log's index in memory.
            connection.execute("PRAGMA locking_mode = EXCLUSIVE")
        version = connection.execute("PRAGMA user_version").fetchone()[0]
        connection.execute("PRAGMA synchronous = FULL")
        # Without this, INSERT OR REPLACE slips past the append-only triggers.
        connection.execute("PRAGMA recursive_triggers = ON")
    except sqlite3.Error as error:
        connection.close()
        if isinstance(error, sqlite3.OperationalError):
            raise JournalError(f"cannot open {path} ({error}); check the disk and permissions") from None
        raise JournalDamagedError(path, error) from None
    # Bytes that are not UTF-8 must reach the hash check, which names their entry.
    connection.text_factory = lambda raw: raw.decode(errors="replace")
    if version != FILE_VERSION:
        connection.close()
        if version > FILE_VERSION:
            raise JournalError(f"{path} was written by a later version; upgrade table-controller to open it")
        raise JournalDamagedError(path, "it is not a table's journal")
    return connection
