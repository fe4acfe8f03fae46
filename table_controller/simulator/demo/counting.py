"""The demo's side cameras, at a table that is taken to have earned its trust on earlier shifts."""

import threading
import time
from decimal import Decimal
from typing import get_args

import cv2
import numpy as np

from table_controller.fusion.stakes.knowledge import Knowledge
from table_controller.fusion.stakes.manners import Habit
from table_controller.fusion.stakes.piles import Pile
from table_controller.vision.frames import Frame, to_jpeg
from table_controller.vision.side.eye import SideEye
from table_controller.vision.sightings import Sighting

_ROUNDS_WATCHED = 10
# The rows of a frame in which the betting circles lie, as shares of its height.
_BAND = 0.3, 0.6
_SURE_COLOUR, _UNSURE_COLOUR = (120, 255, 255), (80, 160, 255)


def prove(known: Knowledge, dealer: str | None, dearest: Decimal) -> None:
    """As if every stake had been keyed and read rightly, and this dealer had been seen to settle in order."""
    while not known.trust.is_trusted:
        known.trust.right((Pile(0j, 1, dearest, 1.0),))
    for _ in range(_ROUNDS_WATCHED):
        known.manners(dealer).note_payoff(0)
        for habit in get_args(Habit):
            known.manners(dealer).note(habit, True)


class SideLens:
    """The dealer's thread feeds it while the page's threads look."""

    def __init__(self, eye: SideEye) -> None:
        self._eye, self._lock = eye, threading.Lock()
        self._frame: Frame | None = None

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        with self._lock:
            self._frame = frame
            return self._eye.see(frame, at_s, time.time())

    def snapshot(self) -> bytes | None:
        """The circles, with each stack's value drawn on."""
        with self._lock:
            if self._frame is None:
                return None
            picture, stacks = self._frame.copy(), self._eye.stacks()
        height, width = picture.shape[:2]
        for stack in stacks:
            outline = (np.array(stack["outline"]) * (width, height)).astype(np.int32)
            colour = _SURE_COLOUR if stack["is_sure"] else _UNSURE_COLOUR
            cv2.polylines(picture, [outline], True, colour, 2, cv2.LINE_AA)
            label, (left, top) = stack["amount"] if stack["is_sure"] else "?", outline.min(0).tolist()
            cv2.putText(
                picture, label, (left, top - 10), cv2.FONT_HERSHEY_SIMPLEX, 1.1, colour, 2, cv2.LINE_AA
            )
        return to_jpeg(picture[round(_BAND[0] * height) : round(_BAND[1] * height)])
