"""Spares most frames of a table where nothing moves."""

import math

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame

# One sample for each 4 x 4 pixels of the sketch: about 25 fall on a card.
_SKETCH_PX_A_SAMPLE = 4
_LEAST_CHANGE = 30
_LEAST_STIRRED_SAMPLES = 3
_DOZE_AFTER_S = 1.0
_LOOK_EVERY_S = 0.19


class Doze:
    def __init__(self, watched: Array) -> None:
        """`watched` marks the table in the sketch. Movement beyond it wakes nothing."""
        self._watched = watched[::_SKETCH_PX_A_SAMPLE, ::_SKETCH_PX_A_SAMPLE]
        self.is_dozing = False
        self._held: Array | None = None
        self._stirred_s = self._looked_s = -math.inf

    def can_skip(self, frame: Frame, at_s: float) -> bool:
        """The first frame that shows movement is never skipped, and five a second are looked at anyway."""
        samples = cv2.resize(frame, self._watched.shape[::-1], interpolation=cv2.INTER_NEAREST)
        if self._held is None or self._differs(samples, self._held):
            self._held, self._stirred_s = samples, at_s
        self.is_dozing = at_s - self._stirred_s > _DOZE_AFTER_S
        if self.is_dozing and at_s - self._looked_s < _LOOK_EVERY_S:
            return True
        self._looked_s = at_s
        return False

    def _differs(self, samples: Array, held: Array) -> bool:
        change = cv2.cvtColor(cv2.absdiff(samples, held), cv2.COLOR_BGR2GRAY)
        return int(np.count_nonzero((change > _LEAST_CHANGE) & self._watched)) >= _LEAST_STIRRED_SAMPLES
