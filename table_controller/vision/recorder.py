"""Fills the evidence buffer: frames, four a second while anything moves, and a crop of each card at rest."""

import math

from table_controller.vision.buffer import PictureBuffer, Shot
from table_controller.vision.frames import Frame, to_jpeg
from table_controller.vision.sightings import CardMoved, CardRead, CardRested, ChipsChanged, Sighting
from table_controller.vision.tracking.plane import window_round
from table_controller.vision.watcher import Watcher

FRAME_EVERY_S = 0.25
_STILL_FRAME_EVERY_S = 1.0
# An empty table must not push the last rounds out of the buffer.
_IDLE_AFTER_S = 30.0
_IDLE_FRAME_EVERY_S = 5.0
_CROP_SCALE = 1.4
_CROP_QUALITY = 95


class Recorder:
    def __init__(self, buffer: PictureBuffer, every_s: float = FRAME_EVERY_S) -> None:
        self._buffer, self._every_s = buffer, every_s
        self.is_idle = False
        self._due_s = -math.inf
        self._recorded_s = -math.inf
        self._busy_s: float | None = None

    def record(
        self, frame: Frame, at_s: float, wall_s: float, watcher: Watcher, seen: list[Sighting]
    ) -> None:
        height, width = frame.shape[:2]
        for track in {s.track for s in seen if isinstance(s, CardRested | CardRead | CardMoved)}:
            pose = watcher.cards[track].pose
            window = window_round(watcher.to_frame(pose.outline(_CROP_SCALE)), 0, (width, height))
            outline = tuple((x / width, y / height) for x, y in watcher.to_frame(pose.outline()))
            if window.area:
                jpeg = to_jpeg(frame[window.slices], _CROP_QUALITY)
                self._buffer.add(Shot(wall_s, track=track, outline=outline), jpeg)
        if (
            self._busy_s is None
            or not watcher.is_felt_empty
            or any(isinstance(s, ChipsChanged) for s in seen)
        ):
            self._busy_s = at_s
        self.is_idle = at_s - self._busy_s > _IDLE_AFTER_S
        rest_s = _IDLE_FRAME_EVERY_S if self.is_idle else _STILL_FRAME_EVERY_S if watcher.is_dozing else 0
        if at_s < self._due_s or at_s - self._recorded_s < rest_s:
            return
        self._due_s = max(self._due_s, at_s - self._every_s / 2) + self._every_s
        self._recorded_s = at_s
        self._buffer.add(Shot(wall_s, watcher.cards_down), to_jpeg(frame))
