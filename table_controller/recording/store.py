"""The folder that a live table records into: one table at a time, a part for each start, and a size limit."""

import contextlib
import errno
import fcntl
import os
import shutil
from pathlib import Path

from table_controller.recording import folder as names
from table_controller.recording.lines import RecordingError
from table_controller.vision.buffer import RESERVE_BYTES

DEFAULT_LIMIT_MB = 20_000
_MOST_PARTS = 9999
# A recording gives way before the evidence pictures do, and they before the journal.
_LEAST_FREE_BYTES = 2 * RESERVE_BYTES
# The film grows a little more between the last look and its end.
_HEADROOM_BYTES = 20 * 2**20


class Store:
    def __init__(self, folder: Path, limit_mb: float) -> None:
        """Raises RecordingError if the folder is in use for something else. It changes nothing yet."""
        self.folder = self.part = folder.absolute()
        self.limit_mb = limit_mb
        self._earlier_bytes = 0
        self._lock: int | None = None
        with contextlib.suppress(OSError):  # `open_part` will say so.
            if folder.exists() and not (folder.is_dir() and (self._is_empty() or self._is_recording())):
                raise RecordingError(
                    f"{folder} holds something other than a table's recording. Give --record a new or an "
                    "empty folder."
                )

    def open_part(self) -> None:
        """Make `part` a private folder with nothing recorded in it. Raises OSError."""
        self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        self._lock = os.open(self.folder, os.O_RDONLY)
        try:
            fcntl.flock(self._lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise OSError(errno.EBUSY, "another table is recording there") from None
        with contextlib.suppress(PermissionError):
            self.folder.chmod(0o700)
        if self.folder.stat().st_mode & 0o077:
            raise OSError(errno.EPERM, "others could read it, and it would hold hole cards and burn cards")
        if self._is_recording():
            parts = names.parts_of(self.folder)
            if max(parts) >= _MOST_PARTS:
                raise OSError(errno.EMLINK, f"it has {_MOST_PARTS} parts")
            self._earlier_bytes = sum(map(_size_of, parts.values()))
            self.part = names.part_folder(self.folder, max(parts) + 1)
        self.check_room()
        self.part.mkdir(mode=0o700, exist_ok=True)
        (self.part / names.LIVE).touch(mode=0o600)

    def check_room(self) -> None:
        """Raises OSError when there is no more."""
        limit_bytes = self.limit_mb * 2**20
        used_bytes = self._earlier_bytes + (_size_of(self.part) if self.part.exists() else 0)
        if used_bytes > limit_bytes - min(_HEADROOM_BYTES, limit_bytes / 4):
            raise OSError(errno.EFBIG, f"it has reached its limit of {self.limit_mb:,} MB")
        if shutil.disk_usage(self.folder).free < _LEAST_FREE_BYTES:
            raise OSError(errno.ENOSPC, f"its disk has less than {_LEAST_FREE_BYTES // 2**20:,} MB free")

    def close(self) -> None:
        if self._lock is not None:
            os.close(self._lock)
            self._lock = None

    def _is_empty(self) -> bool:
        return all(path.name == "lost+found" for path in self.folder.iterdir())

    def _is_recording(self) -> bool:
        return (self.folder / names.LIVE).exists()


def _size_of(part: Path) -> int:
    return sum(path.stat().st_size for path in part.iterdir() if path.is_file())
