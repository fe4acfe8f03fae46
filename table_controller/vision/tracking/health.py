"""Whether the camera's pictures can be trusted."""

from collections import deque

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.sightings import CameraHealth, CameraState

_FROZEN_S = 1.5
_FROZEN_FRAMES = 10
# A sleeve under the lens, or a flicker of the lights, passes sooner than this.
_FAULT_S = 1.0
_RECOVERY_S = 0.5
_DARK_LEVEL = 32
_RATE_FRAMES = 60
_RATE_REPORT_S = 10.0
MIRRORED = (
    "The camera's picture is a mirror image. Switch off mirror or flip on the camera, and calibrate it."
)
_MESSAGES: dict[CameraState, str] = {
    "ok": "",
    "frozen": "The camera is sending the same picture again and again. Unplug it and plug it in again.",
    "dark": "The camera's picture is too dark. Check the lights, the lens and the exposure.",
    "covered": "The camera cannot see the felt. Take away whatever is in front of it.",
    "knocked": "The camera has moved. Turn it back, or calibrate it again at /calibrate.",
    "mirrored": MIRRORED,
}


def is_dark(grey: Array) -> bool:
    return bool(np.count_nonzero(grey[::6, ::6] > _DARK_LEVEL) < 0.05 * grey[::6, ::6].size)


def is_blank(sketch: Frame) -> bool:
    """No detail and no colour: paper or a lens cap, where even a plain felt has a colour."""
    sample = sketch[::6, ::6]
    if np.mean(cv2.cvtColor(sample, cv2.COLOR_BGR2HSV)[..., 1]) > 50:
        return False
    grey = cv2.cvtColor(sketch, cv2.COLOR_BGR2GRAY)
    return bool(np.mean(cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3))) > 30) < 0.001)


class Health:
    def __init__(self) -> None:
        self.state: CameraState | None = None
        self.repeated_s = 0.0
        self._last: Frame | None = None
        self._fresh_s = 0.0
        self._repeats = 0
        self._seems_ok, self._seems_since_s = True, -np.inf
        self._times_s: deque[float] = deque(maxlen=_RATE_FRAMES)
        self._told_rate, self._told_s = 0.0, -np.inf

    @property
    def is_frozen(self) -> bool:
        """A live sensor's noise never repeats."""
        return self.repeated_s >= _FROZEN_S and self._repeats >= min(
            _FROZEN_FRAMES, 2 * self._told_rate or 99
        )

    def count(self, shrunk: Frame, at_s: float) -> None:
        self._times_s.append(at_s)
        if self._last is None or not np.array_equal(shrunk, self._last):
            self._last, self._fresh_s, self._repeats = shrunk.copy(), at_s, 0
        else:
            self._repeats += 1
        self.repeated_s = at_s - self._fresh_s

    def count_unseen(self, at_s: float) -> None:
        self._times_s.append(at_s)

    def judge(self, seems: CameraState, at_s: float) -> CameraHealth | None:
        """Takes what one frame suggests, and gives a report when the state or the frame rate has changed."""
        if (seems == "ok") != self._seems_ok:
            self._seems_ok, self._seems_since_s = seems == "ok", at_s
        if self.state is None:
            wait_s = 0.0 if seems == "ok" else _FAULT_S
        else:
            wait_s = {"ok": _RECOVERY_S, "frozen": 0.0, "mirrored": 0.0}.get(seems, _FAULT_S)
        is_change = seems != self.state and at_s - self._seems_since_s >= wait_s
        if is_change and self.state not in (None, "ok") and seems != "ok" and at_s - self._told_s < _FAULT_S:
            return None
        if is_change:
            self.state = seems
        elif self.state != "ok" or not self._has_new_rate(at_s):
            return None
        self._told_rate, self._told_s = self._rate(), at_s
        return CameraHealth(at_s, self.state or seems, self._told_rate, _MESSAGES[self.state or seems])

    def _has_new_rate(self, at_s: float) -> bool:
        if at_s - self._told_s < (_RATE_REPORT_S if self._told_rate else 1.0):
            return False
        return abs(self._rate() - self._told_rate) > 0.25 * self._told_rate

    def _rate(self) -> float:
        gaps_s = np.diff(self._times_s)
        # A rare long gap is a stall, not the rate.
        usual_s = np.sort(gaps_s)[: max(1, int(0.9 * len(gaps_s)))].mean() if len(gaps_s) >= 5 else 0.0
        return round(1 / float(usual_s), 1) if usual_s > 0 else 0.0
