"""Disk space set aside, so that a table stopped on a full disk can still commit what it holds in memory."""

import contextlib
import os
import shutil
from collections import Counter
from pathlib import Path

from table_controller.journal.entry import Kind
from table_controller.journal.writer import Journal

FILE_NAME = "reserve"
# Room for thousands of entries, where the console says to stop dealing at the first that fails.
RESERVE_BYTES = 8 * 2**20


class Reserve:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME
        self._is_released = False

    def fill(self) -> None:
        """Take what is lacking, but no more than a quarter of the room that is left."""
        if self._is_released:
            return
        with contextlib.suppress(OSError), self._path.open("ab") as file:
            held_bytes = file.tell()
            wanted_bytes = min(RESERVE_BYTES, (held_bytes + shutil.disk_usage(self._path).free) // 4)
            if wanted_bytes > held_bytes:
                os.posix_fallocate(file.fileno(), 0, wanted_bytes)

    def release(self) -> None:
        """For good."""
        self._is_released = True
        with contextlib.suppress(OSError):
            self._path.unlink()


def describe_loss(journal: Journal) -> str:
    """What a journal could not commit. It names no face, since one may be a burn card's."""
    lost = journal.uncommitted
    kinds = Counter(entry.kind for entry in lost)
    first, last = min(entry.round for entry in lost), max(entry.round for entry in lost)
    rounds = f"round {first}" if first == last else f"rounds {first} to {last}"
    return (
        f"the table stopped before it could write all of {rounds} to {journal.path}. Not recorded: "
        f"messages from the shoe, {kinds[Kind.SHOE]}; commands, {kinds[Kind.COMMAND]}; "
        f"results, {kinds[Kind.RESULT]}; entries in all, {len(lost)}. Leave the cards on the felt and free "
        "or replace the disk. Then start the table, and check its hands against the felt before paying."
    )
