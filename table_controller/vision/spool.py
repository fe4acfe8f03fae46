"""Films what the camera's process sees, for a recording. Frames are dropped before the watcher would wait."""

import contextlib
import math
import os
import queue
import threading
from itertools import count
from pathlib import Path
from typing import Any

from table_controller.vision.footage import FootageWriter, HeldFile
from table_controller.vision.frames import Frame

_NICENESS = 10
_MOST_WAITING_BYTES = 200 * 2**20
_FINISH_S = 2.5


class Spool:
    """Use it from one thread. It encodes on another."""

    def __init__(self, path: Path, origin_s: float, is_held: bool = False) -> None:
        """`origin_s` is the `time.monotonic` from which the recording counts.

        A film that `is_held` can be read only as far as it has been released, or once it is finished.
        """
        self._released_s = -math.inf if is_held else None
        self._path, self._origin_s = path, origin_s
        self._waiting: queue.SimpleQueue[tuple[Frame, float] | None] = queue.SimpleQueue()
        self._filmed_s = -float("inf")
        self._dropped = 0
        self._failure: str | None = None
        self._is_abandoned = False
        self._thread = threading.Thread(target=self._run, name="spool", daemon=True)
        self._thread.start()

    def offer(self, frame: Frame, at_s: float, rest_s: float) -> None:
        """It is passed over if it comes within `rest_s` of the last one."""
        if self._failure or at_s - self._filmed_s < rest_s:
            return
        if self._waiting.qsize() * frame.nbytes >= _MOST_WAITING_BYTES:
            self._dropped += 1
        else:
            self._filmed_s = at_s
            self._waiting.put((frame, at_s))

    def release(self, until_s: float) -> None:
        """On the recording's clock."""
        if self._released_s is not None:
            self._released_s = until_s

    def report(self) -> dict[str, Any] | None:
        """The frames `dropped` since the last report, and the `failure` that ended the film, if any."""
        dropped, self._dropped = self._dropped, 0
        return {"dropped": dropped, "failure": self._failure} if dropped or self._failure else None

    def finish(self) -> None:
        """Waits a moment for the frames that have yet to be written."""
        self.release(math.inf)
        self._waiting.put(None)
        self._thread.join(_FINISH_S)
        self._dropped += max(self._waiting.qsize() - 1, 0)

    def abandon(self) -> None:
        self._is_abandoned = True
        self._waiting.put(None)

    def _run(self) -> None:
        # On Linux each thread has a niceness of its own.
        with contextlib.suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), _NICENESS)
        try:
            self._write()
        except Exception as error:  # noqa: BLE001
            self._failure = getattr(error, "strerror", None) or type(error).__name__

    def _write(self) -> None:
        shape, held = None, list[HeldFile]()
        with contextlib.ExitStack() as open_files, contextlib.ExitStack() as open_film:
            while (item := self._waiting.get()) and not self._is_abandoned:
                frame, at_s = item
                if frame.shape != shape:
                    open_film.close()
                    path, shape = self._unused_path(), frame.shape
                    if self._released_s is not None:
                        held.append(open_files.enter_context(contextlib.closing(HeldFile(path))))
                    film = open_film.enter_context(
                        contextlib.closing(FootageWriter(held[-1] if held else path))
                    )
                if held:
                    held[-1].now_s = at_s - self._origin_s
                film.add(frame, at_s - self._origin_s)
                self._let_through(held)
            open_film.close()
            self._let_through(held)

    def _let_through(self, held: list[HeldFile]) -> None:
        if self._released_s is not None:
            for file in held:
                file.release(self._released_s)

    def _unused_path(self) -> Path:
        """After a restart, or a change in the picture's size, the film goes on in another file."""
        later = (self._path.with_stem(f"{self._path.stem}-{number:04d}") for number in count(2))
        return next(path for path in later if not path.exists()) if self._path.exists() else self._path
