"""Checks a whole journal, and the pictures that it names."""

import hashlib
import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path

from table_controller.journal.database import JournalDamagedError
from table_controller.journal.entry import FIRST_HASH, Entry, Kind, Stored
from table_controller.journal.reader import JournalReader
from table_controller.journal.writer import FIRST_CURSOR, HEAD_CURSOR, key_of


@dataclass
class Verdict:
    entries: int = 0
    first_seq: int = 1
    highest_round: int = 0
    last: Stored = field(default_factory=lambda: Stored(0, "", FIRST_HASH))
    # A picture's name, to the entry that records it and its hash.
    pictures: dict[str, tuple[int, str]] = field(default_factory=dict)
    fault: str | None = None


def verify(folder: Path, picture_path: Callable[[str], Path | None] | None = None) -> Verdict:
    """Pictures are checked if `picture_path` says where they are."""
    verdict = Verdict()
    try:
        with JournalReader(folder) as journal:
            # One snapshot, though the table may be writing.
            journal.connection.execute("BEGIN")
            verdict.fault = _chain_fault(journal, verdict) or _file_fault(journal)
            journal.connection.execute("COMMIT")
            if picture_path and not verdict.fault:
                verdict.fault = _picture_fault(journal, verdict, picture_path)
    except (sqlite3.Error, JournalDamagedError) as error:
        verdict.fault = f"entry {verdict.last.seq + 1} cannot be read: {error}"
    return verdict


def _chain_fault(journal: JournalReader, verdict: Verdict) -> str | None:
    rows = journal.connection.execute("SELECT seq, body, hash, kind, round, key FROM entries ORDER BY seq")
    verdict.first_seq = journal.cursor(FIRST_CURSOR) or 1
    for seq, body, digest, *columns in rows:
        stored, expected = Stored(seq, body, digest), max(verdict.last.seq + 1, verdict.first_seq)
        try:
            entry = Entry.parse(body)
        except ValueError:
            return f"entry {seq} has been changed: it is no longer an entry"
        linked = isinstance(body, str) and (stored.follows(verdict.last.hash) or 1 < seq == verdict.first_seq)
        if seq > expected and not (linked and entry.comes_after(verdict.last.seq)):
            return f"entry {expected} is missing"
        if entry.seq != seq:
            return f"entry {seq} is out of order: it was written as entry {entry.seq}"
        if not linked or columns != [entry.kind, entry.round, key_of(entry)]:
            return f"entry {seq} has been changed: it does not match its hash"
        if entry.kind == Kind.EVIDENCE:
            verdict.pictures |= {p["name"]: (seq, p["sha256"]) for p in entry.data["pictures"]}
        elif entry.kind == Kind.PRUNED:
            for name in entry.data["names"]:
                verdict.pictures.pop(name, None)
        verdict.entries += 1
        verdict.highest_round = max(verdict.highest_round, entry.round)
        verdict.last = stored
    if (reached := journal.cursor(HEAD_CURSOR)) > verdict.last.seq:
        return f"entry {verdict.last.seq + 1} is missing: the journal once reached entry {reached}"
    return None


def _file_fault(journal: JournalReader) -> str | None:
    finding = journal.connection.execute("PRAGMA integrity_check(1)").fetchall()[0][0]
    return None if finding == "ok" else f"every entry is there, but the file is damaged: {finding}"


def _picture_fault(
    journal: JournalReader, verdict: Verdict, picture_path: Callable[[str], Path | None]
) -> str | None:
    for name, (seq, digest) in verdict.pictures.items():
        path = picture_path(name)
        try:
            if path is None:
                raise FileNotFoundError
            if hashlib.sha256(path.read_bytes()).hexdigest() != digest:
                return f"the picture {name}, recorded in entry {seq}, has been changed"
        except OSError:
            since = journal.entries(verdict.last.seq)
            if not any(entry.kind == Kind.PRUNED and name in entry.data["names"] for entry in since):
                return f"the picture {name}, recorded in entry {seq}, is missing"
    return None
