"""Writes frames as a film in which each keeps its own time, so that a dropped frame shifts no other."""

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


class FootageWriter:
    """Raises OSError if the disk refuses. Every frame must have the size of the first."""

    def __init__(self, path: Path) -> None:
        path.touch(mode=0o600, exist_ok=False)
        self._file = av.open(str(path.absolute()), "w", "matroska", container_options=_FILE_OPTIONS)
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
