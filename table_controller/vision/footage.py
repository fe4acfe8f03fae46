"""Writes frames as a film in which each keeps its own time, so that a dropped frame shifts no other."""

import os
import tempfile
from collections import deque
from fractions import Fraction
from pathlib import Path

import av
import cv2
import numpy as np

from table_controller.vision.frames import Frame

# The cheapest H.264, fine enough that the ranks read as they did live. No frame waits for a later one.
_CODEC_OPTIONS = {"preset": "ultrafast", "tune": "zerolatency", "qp": "22", "threads": "1", "g": "150"}
# Matroska needs no closing, so a power cut costs only the last second.
_FILE_OPTIONS = {"cluster_time_limit": "1000", "flush_packets": "1"}


class HeldFile:
    """What is written waits in a file with no name, which nobody can open, until its time is released."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600, exist_ok=False)
        self.now_s = 0.0  # The time of the latest frame that a write can hold.
        self._path = path
        self._waiting = tempfile.TemporaryFile(dir=path.parent, buffering=0)  # noqa: SIM115
        self._writes: deque[tuple[float, int, int]] = deque()  # Each one's time, place and size.

    def write(self, data: bytes) -> int:
        self._writes.append((self.now_s, self._waiting.tell(), len(data)))
        return self._waiting.write(data)

    def release(self, until_s: float) -> None:
        if not self._writes or self._writes[0][0] > until_s:
            return
        with self._path.open("ab") as file:
            while self._writes and self._writes[0][0] <= until_s:
                _, place, size = self._writes.popleft()
                file.write(os.pread(self._waiting.fileno(), size, place))
        # What still waits moves to the front, so that this file stays as small as a round or two.
        if (spent := self._writes[0][1] if self._writes else self._waiting.tell()) > self._waiting.tell() / 2:
            for _, place, size in self._writes:
                os.pwrite(
                    self._waiting.fileno(), os.pread(self._waiting.fileno(), size, place), place - spent
                )
            self._writes = deque((at_s, place - spent, size) for at_s, place, size in self._writes)
            self._waiting.truncate(self._waiting.seek(-spent, os.SEEK_CUR))

    def close(self) -> None:
        self._waiting.close()


class FootageWriter:
    """Raises OSError if the disk refuses. Every frame must have the size of the first."""

    def __init__(self, file: Path | HeldFile) -> None:
        if isinstance(file, Path):
            file.touch(mode=0o600, exist_ok=False)
        target = str(file.absolute()) if isinstance(file, Path) else file
        self._file = av.open(target, "w", "matroska", container_options=_FILE_OPTIONS)
        self._stream = self._file.add_stream("libx264", options=_CODEC_OPTIONS)
        self._stream.codec_context.time_base = Fraction(1, 1000)
        self._last_ms = -1

    def add(self, frame: Frame, at_s: float) -> None:
        """A film's clock starts at its first frame, so one that begins late is given a black frame at 0."""
        at_ms = round(at_s * 1000)
        if self._last_ms < 0:
            self._stream.height, self._stream.width = (side // 2 * 2 for side in frame.shape[:2])
            if at_ms > 0:
                self._encode(np.zeros_like(frame), 0)
        self._encode(frame, max(at_ms, self._last_ms + 1))

    def close(self) -> None:
        with self._file:
            if self._last_ms >= 0:
                self._file.mux(self._stream.encode())

    def _encode(self, frame: Frame, at_ms: int) -> None:
        planes = cv2.cvtColor(frame[: self._stream.height, : self._stream.width], cv2.COLOR_BGR2YUV_I420)
        picture = av.VideoFrame.from_ndarray(planes.astype(np.uint8, copy=False), format="yuv420p")
        picture.pts = self._last_ms = at_ms
        self._file.mux(self._stream.encode(picture))
