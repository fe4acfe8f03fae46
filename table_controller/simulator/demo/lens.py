"""The demo's camera: the real watcher and evidence recorder, fed frames in step with the dealer."""

import threading
import time
from pathlib import Path

from table_controller.vision.eye import Eye
from table_controller.vision.frames import Frame
from table_controller.vision.layout import Layout
from table_controller.vision.recorder import FRAME_EVERY_S
from table_controller.vision.sightings import Sighting

_BUFFER_MB = 300
# Of game time, which a fast demo runs through at about eight times the clock's pace.
_FAST_FRAME_EVERY_S = 2.0


class Lens:
    """The dealer's thread feeds it while the page's threads look."""

    def __init__(self, layout: Layout, data: Path, *, fast: bool) -> None:
        every_s = _FAST_FRAME_EVERY_S if fast else FRAME_EVERY_S
        self._eye = Eye(layout, data, "demo", _BUFFER_MB, record_every_s=every_s)
        self._lock = threading.Lock()

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        with self._lock:
            return self._eye.see(frame, at_s, time.time())

    def snapshot(self) -> bytes | None:
        with self._lock:
            return self._eye.snapshot(drawn=True)
