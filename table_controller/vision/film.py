"""The cards dealt in a film from a fixed camera, with no layout and no known scale."""

import itertools
import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from table_controller.vision.camera import MAX_PIXELS, frame_rate, quieten_decoders
from table_controller.vision.frames import Frame
from table_controller.vision.reader import CardReader
from table_controller.vision.tracking.aim import Aim
from table_controller.vision.tracking.health import is_dark
from table_controller.vision.tracking.looking import IndexReader
from table_controller.vision.tracking.plane import Plane
from table_controller.vision.tracking.scene import Scene
from table_controller.vision.tracking.track import Track
from table_controller.vision.tracking.tracker import FILM, Tracker

# A card that pauses in the dealer's hand is listed where it is left.
_SETTLED_S = 0.5
_LONGEST_WAIT_S = 4.0
# In a sweep, cards vanish under each other and show again.
_SWEEP_S = 2.0
_SWEEP_REACHES = 8.0
_MOST_TREMBLE_PX = 6.0
# A fault in the stream costs some frames, not the rest of the film.
_MOST_BAD_FRAMES = 30


class FilmError(ValueError):
    """The message names the cause and the next step."""


@dataclass(frozen=True)
class FilmCard:
    """`x`, `y` is the card's centre in pixels. `sideways`: its long side lies across the picture."""

    card: str
    at_s: float
    x: int
    y: int
    sideways: bool


def read_film(path: Path | str, reader: IndexReader | None = None) -> Iterator[FilmCard]:
    """Each card once, in the order in which they came to rest face up."""
    dealt: _Dealt | None = None
    for frame, at_s in film_frames(Path(path)):
        if dealt is not None:
            yield from dealt.see(frame, at_s)
        elif not is_dark(cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY)):
            dealt = _Dealt(reader or CardReader(), frame, at_s)
    if dealt is not None:
        yield from dealt.finish()


@dataclass
class _Waiting:
    track: Track
    arrived_s: float
    card: FilmCard
    is_settled: bool = False


class _Dealt:
    def __init__(self, reader: IndexReader, frame: Frame, at_s: float) -> None:
        self._plane = Plane((frame.shape[1], frame.shape[0]))
        sketch = self._plane.shrink(frame)
        self._scene = Scene(sketch, at_s, np.ones(sketch.shape[:2], bool), FILM.rest_s)
        self._aim = Aim(self._scene.grey, self._scene.watched)
        self._tracker = Tracker(reader, self._plane, self._scene, FILM, itertools.count(1).__next__)
        self._waiting: list[_Waiting] = []
        self._swept: list[tuple[Track, float]] = []

    def see(self, frame: Frame, at_s: float) -> Iterator[FilmCard]:
        if frame.shape[1::-1] != self._plane.frame_size:
            frame = cv2.resize(frame, self._plane.frame_size)
        scene, tracker = self._scene, self._tracker
        scene.advance(self._steadied(frame, at_s), at_s)
        changes = tracker.step(frame)
        if scene.is_due_a_refresh():
            scene.refresh(tracker.occupied(), bool(tracker.cards))
        self._swept = [(card, gone_s) for card, gone_s in self._swept if at_s - gone_s < _SWEEP_S]
        self._swept += [(card, at_s) for card in changes.gone]
        for track in changes.arrived:
            if not self._shows_again(track):
                self._waiting.append(_Waiting(track, track.still_since_s, _film_card(track)))
        if tracker.is_felt_empty:
            self._swept = []
        for waiting in self._waiting:
            self._follow(waiting)
        self._waiting.sort(key=lambda waiting: waiting.arrived_s)
        undecided_s = min((track.still_since_s for track in tracker.newcomers), default=math.inf)
        while self._waiting and self._is_ready(self._waiting[0], undecided_s):
            yield self._waiting.pop(0).card

    def finish(self) -> Iterator[FilmCard]:
        return (waiting.card for waiting in self._waiting)

    def _steadied(self, frame: Frame, at_s: float) -> Frame:
        """Takes out a tripod's tremble. A large shift is more likely an arm that the landmarks were on."""
        shrunk, aim = self._plane.shrink(frame), self._aim
        aim.follow(cv2.cvtColor(shrunk, cv2.COLOR_BGR2GRAY), at_s)
        if aim.found_share > 0.5 and aim.shift_px < _MOST_TREMBLE_PX and aim.shift is not self._plane.shift:
            self._plane.set_shift(aim.shift)
        return self._plane.steady(shrunk)

    def _shows_again(self, track: Track) -> bool:
        for swept in self._swept:
            if swept[0].face == track.face and track.pose.reaches_from(swept[0].pose) < _SWEEP_REACHES:
                self._swept.remove(swept)
                return True
        return False

    def _follow(self, waiting: _Waiting) -> None:
        track = waiting.track
        if waiting.is_settled:
            waiting.card = replace(waiting.card, card=track.face)
        else:
            waiting.card = replace(_film_card(track), at_s=round(waiting.arrived_s, 2))
            waiting.is_settled = track.is_showing and self._scene.now_s - track.still_since_s >= _SETTLED_S

    def _is_ready(self, waiting: _Waiting, undecided_s: float) -> bool:
        if undecided_s < waiting.arrived_s and self._scene.now_s - undecided_s < FILM.hidden_s + 1:
            return False
        is_known = waiting.is_settled and waiting.track.is_steady and waiting.track.was_sure
        return is_known or self._scene.now_s - waiting.arrived_s > _LONGEST_WAIT_S


def _film_card(track: Track) -> FilmCard:
    centre, down = track.pose.centre, track.pose.down
    at_s = round(track.still_since_s, 2)
    return FilmCard(track.face, at_s, round(centre.real), round(centre.imag), abs(down.real) > abs(down.imag))


def film_frames(path: Path) -> Iterator[tuple[Frame, float]]:
    if not path.is_file():
        raise FilmError(f"There is no file {path}. Check the name.")
    quieten_decoders()
    capture = cv2.VideoCapture(str(path.absolute()), cv2.CAP_FFMPEG)
    try:
        if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
            raise FilmError(f"{path} is larger than 8K. Scale it down to 4K.")
        # A phone stores its film unturned, with a note of which way is up.
        capture.set(cv2.CAP_PROP_ORIENTATION_AUTO, 1)
        step_s = 1 / frame_rate(capture)
        at_s, bad_frames = None, 0
        while capture.isOpened() and bad_frames < _MOST_BAD_FRAMES:
            got, frame = capture.read()
            bad_frames = 0 if got else bad_frames + 1
            if got:
                stamped_s = capture.get(cv2.CAP_PROP_POS_MSEC) / 1000
                at_s = 0.0 if at_s is None else stamped_s if stamped_s > at_s else at_s + step_s
                yield frame, at_s
        if at_s is None:
            raise FilmError(f"{path} holds no video that can be decoded. Save it again as an MP4.")
    finally:
        capture.release()
