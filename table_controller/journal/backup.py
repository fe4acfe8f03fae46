"""Copies of a journal: taken beside a live table, and restored as a declared new epoch."""

import contextlib
import shutil
import sqlite3
import tempfile
from pathlib import Path

from table_controller.journal import database
from table_controller.journal.database import JournalDamagedError, JournalError
from table_controller.journal.entry import Entry, Kind
from table_controller.journal.kit import Kit, pack, unpack
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import Verdict, verify
from table_controller.journal.writer import Journal, Now

# The table may have gone on after the backup, and its numbers are out in the world. These leaps clear a
# table that wrote a hundred entries a second, and dealt a round every ten, ever since.
ENTRIES_PER_S = 100
ROUNDS_PER_S = 0.1
SEQ_LEAP = 10**9
ROUND_LEAP = 10**6


def back_up(folder: Path, copy: Path, kit: Kit | None = None) -> Verdict:
    """Write a checked copy of the journal, with the table's kit, to a new file."""
    if copy.exists():
        raise JournalError(f"{copy} is there already; give a new file's name")
    try:
        with tempfile.TemporaryDirectory(dir=copy.parent) as scratch, JournalReader(folder) as journal:
            draft = Path(scratch) / database.FILE_NAME
            draft.touch(mode=0o600)
            with contextlib.closing(sqlite3.connect(draft)) as target:
                journal.connection.backup(target)
                target.execute("PRAGMA journal_mode = DELETE")
                pack(target, kit or Kit())
            verdict = _whole(draft, folder)
            database.put_in_place(draft, copy)
    except (OSError, sqlite3.Error) as error:
        raise JournalError(f"cannot write {copy} ({error}); check its folder and the free space") from None
    return verdict


def kit_of(copy: Path) -> Kit:
    if not copy.is_file():
        raise JournalError(f"there is no backup at {copy}; check the path")
    try:
        with contextlib.closing(database.connect(copy, write=False)) as backup:
            return unpack(backup)
    except (sqlite3.Error, ValueError, JournalDamagedError):
        raise JournalError(
            f"{copy} is not a whole journal: it is damaged, or no backup; try another"
        ) from None


def restore(copy: Path, folder: Path, why: str, now: Now) -> Entry:
    """Make `copy` the journal of a folder that has none. Returns the entry that opens the new epoch."""
    path = folder / database.FILE_NAME
    with database.lock_folder(folder):
        if any(folder.glob(f"{database.FILE_NAME}*")):
            raise JournalError(
                f"{folder} has a journal, which is never overwritten; restore into a new folder"
            )
        try:
            with tempfile.TemporaryDirectory(dir=folder) as scratch:
                draft = Path(scratch) / database.FILE_NAME
                draft.touch(mode=0o600)
                shutil.copyfile(copy, draft)
                verdict = _whole(draft, copy)
                epoch = _open_epoch(Path(scratch), verdict, why, now)
                database.put_in_place(draft, path)
        except OSError as error:
            raise JournalError(f"cannot restore {copy} ({error.strerror}); check the path") from None
    return epoch


def _whole(draft: Path, source: Path) -> Verdict:
    verdict = verify(draft.parent)
    if verdict.fault or not verdict.entries:
        raise JournalError(f"{source} is not a whole journal: {verdict.fault or 'it has no entries'}")
    return verdict


def _open_epoch(folder: Path, verdict: Verdict, why: str, now: Now) -> Entry:
    last = Entry.parse(verdict.last.body)
    elapsed_s = max(now.wall_s - last.wall_s, 0)
    with Journal(folder) as journal:
        journal.connection.execute("DROP TABLE IF EXISTS kit")
        first_round = verdict.highest_round + ROUND_LEAP + int(elapsed_s * ROUNDS_PER_S)
        data = {"after_seq": last.seq, "why": why, "round": first_round}
        skip = SEQ_LEAP + int(elapsed_s * ENTRIES_PER_S)
        epoch = journal.append(Kind.EPOCH, data, now, last.shoe + first_round, first_round, skip)
        if verdict.pictures:
            lost = {"names": list(verdict.pictures), "why": "a backup holds no pictures"}
            journal.append(Kind.PRUNED, lost, now, epoch.shoe, epoch.round)
        journal.commit()
    return epoch
