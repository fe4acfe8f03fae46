"""The demo's camera: the real watcher and evidence recorder, fed frames in step with the dealer."""

import threading
import time
from pathlib import Path

from table_controller.vision.buffer import PictureBuffer
from table_controller.vision.frames import Frame, to_jpeg
from table_controller.vision.layout import Layout
from table_controller.vision.overlay import drawn_on
from table_controller.vision.reader import CardReader
from table_controller.vision.recorder import Recorder
from table_controller.vision.sightings import Sighting
from table_controller.vision.watcher import Watcher

_BUFFER_MB = 300


class Lens:
    def __init__(self, layout: Layout, data: Path) -> None:
        self._watcher = Watcher(layout, CardReader())
        self._recorder = Recorder(PictureBuffer(data, _BUFFER_MB))
        self._lock = threading.Lock()
        self._frame: Frame | None = None

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        with self._lock:
            self._frame = frame
            seen = self._watcher.see(frame, at_s)
        self._recorder.record(frame, at_s, time.time(), self._watcher, seen)
        return seen

    def snapshot(self) -> bytes | None:
        """The latest frame with what was read drawn on. Any thread may ask."""
        with self._lock:
            drawn = None if self._frame is None else drawn_on(self._frame, self._watcher)
        return None if drawn is None else to_jpeg(drawn)
