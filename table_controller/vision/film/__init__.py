"""The cards dealt in a film from a fixed camera, with no layout and no known scale.

A live table must answer at once, where a film can wait: each round is read whole, and judged in hindsight.
"""

import math
from collections.abc import Iterator
from pathlib import Path

import cv2
import numpy as np

from table_controller.vision.camera import MAX_PIXELS, frame_rate, quieten_decoders
from table_controller.vision.film.hindsight import FilmCard, dealt
from table_controller.vision.film.stays import Moment, Stays
from table_controller.vision.frames import Array, Frame, shrink
from table_controller.vision.reader import CardReader, ReadCard

__all__ = ["FilmCard", "FilmError", "film_frames", "read_film"]

# A faster film is read at about ten frames a second.
_LEAST_STEP_S = 0.095
_THUMBNAIL_SIZE = (320, 180)
_LEAST_CHANGE = 16
# A round is over when no card has shown for this long: the shorter time if several were seen to be swept.
_SWEPT_S, _EMPTY_S = 0.5, 6.0
_MOST_STAYS = 2000
# A fault in the stream costs some frames, not the rest of the film.
_MOST_BAD_FRAMES = 30


class FilmError(ValueError):
    """The message names the cause and the next step."""


def read_film(path: Path | str, reader: CardReader | None = None) -> Iterator[FilmCard]:
    """Each card once, in the order in which they came to rest face up. A round's cards come at its end."""
    stays, seen_s, step_s = Stays(), 0.0, math.inf
    last_s = -math.inf
    for moment, cards in _readings(Path(path), reader or CardReader()):
        step_s, last_s = min(step_s, moment.at_s - last_s), moment.at_s
        stays.see(cards, moment)
        seen_s = moment.at_s if cards else seen_s
        if _is_over(stays, moment.at_s - seen_s):
            yield from dealt(stays.all, step_s)
            stays = Stays()
    yield from dealt(stays.all, step_s)


def _is_over(stays: Stays, empty_s: float) -> bool:
    left = [stay for stay in stays.all if stay.left_s is not None]
    is_swept = len({stay.face for stay in left}) > 1 and len(left) > 0.7 * len(stays.all)
    has_ended = bool(stays.all) and empty_s >= (_SWEPT_S if is_swept else _EMPTY_S)
    return has_ended or len(stays.all) > _MOST_STAYS


def _readings(path: Path, reader: CardReader) -> Iterator[tuple[Moment, list[ReadCard]]]:
    """A frame in which nothing has changed is not read again."""
    held: Array | None = None
    cards: list[ReadCard] = []
    last_s = -math.inf
    for frame, at_s in film_frames(path):
        if at_s - last_s < _LEAST_STEP_S:
            continue
        grey, last_s = cv2.cvtColor(frame, cv2.COLOR_BGR2GRAY), at_s
        thumbnail = shrink(grey, _THUMBNAIL_SIZE)
        if held is None or np.max(cv2.absdiff(thumbnail, held)) > _LEAST_CHANGE:
            held, cards = thumbnail, reader.read(frame)
        yield Moment(at_s, frame, grey), cards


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
