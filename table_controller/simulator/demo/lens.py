"""The demo's camera: the real watcher and evidence recorder, fed frames in step with the dealer."""

import threading
import time
from pathlib import Path

from table_controller.vision.eye import Eye
from table_controller.vision.frames import Frame
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import Sighting

_BUFFER_MB = 300


class Lens:
    """The dealer's thread feeds it while the page's threads look."""

    def __init__(self, layout: Layout, data: Path) -> None:
        self._eye, self._lock = Eye(layout, data, "demo", _BUFFER_MB), threading.Lock()

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        with self._lock:
            return self._eye.see(frame, at_s, time.time())

    def snapshot(self) -> bytes | None:
        with self._lock:
            return self._eye.snapshot(drawn=True)
