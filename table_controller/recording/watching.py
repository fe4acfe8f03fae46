"""The real vision, run over a recording's film. It is nearly all of a replay's work, and may be kept."""

import heapq
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2

from table_controller.recording.folder import Recording
from table_controller.recording.lines import MAIN_CAMERA, InputLine, RecordingError
from table_controller.vision.camera import frame_rate, quieten_decoders
from table_controller.vision.film import FilmError, film_frames
from table_controller.vision.frames import Frame
from table_controller.vision.layout import Layout
from table_controller.vision.reader import CardReader
from table_controller.vision.side.eye import SideEye
from table_controller.vision.side.files import SideFiles
from table_controller.vision.side.watcher import FRAME_EVERY_S
from table_controller.vision.sightings import OVERHEAD, CameraHealth, Sighting
from table_controller.vision.watcher import Watcher

# With inputs this long after the last frame, the table has lost its camera.
_FILM_LOST_S = 3.0
_ROUNDING_S = 0.003


@dataclass(frozen=True, slots=True)
class Seen:
    """What one frame showed, mostly nothing, and when the table heard of it. A `note` is about the film."""

    at_s: float
    sightings: tuple[Sighting, ...] = ()
    camera: str = MAIN_CAMERA
    note: str = ""


def length_s(recording: Recording) -> float:
    """As near as can be told without decoding."""
    ends_s = [recording.inputs[-1].at_s] if recording.inputs else [0.0]
    quieten_decoders()
    for film in (film for films in recording.films.values() for film in films):
        capture = cv2.VideoCapture(str(film.absolute()), cv2.CAP_FFMPEG)
        ends_s.append(capture.get(cv2.CAP_PROP_FRAME_COUNT) / frame_rate(capture))
        capture.release()
    return max(ends_s)


def watch(recording: Recording) -> Iterator[Seen]:
    """In order of time. Raises RecordingError."""
    if (layout := recording.layout) is None:
        return iter(())
    each_camera = (_watch_one(recording, layout, camera) for camera in recording.films)
    return heapq.merge(*each_camera, key=lambda seen: seen.at_s)


def _watch_one(recording: Recording, layout: Layout, camera: str) -> Iterator[Seen]:
    is_main, last_s = camera == MAIN_CAMERA, 0.0
    lens = _Lens(layout) if is_main else _SideLens(layout, recording.config.files_of(camera))
    changes = [
        line
        for line in recording.inputs
        if line.layout or camera in (line.camera and line.camera.name, line.side and line.side.camera)
    ]
    timed = ((line.at_s, line) for line in changes)
    frames = _as_heard(
        _frames(recording, camera), [line for line in recording.inputs if line.lagging == camera]
    )
    for at_s, item in heapq.merge(timed, frames, key=lambda pair: pair[0]):
        if isinstance(item, InputLine):
            yield Seen(at_s, tuple(lens.change(item)), camera)
        elif isinstance(item, str):
            yield Seen(at_s, camera=camera, note=item)
        else:
            last_s = at_s
            yield Seen(at_s, tuple(lens.see(*item)), camera)
    lost_s = last_s + _FILM_LOST_S
    played_s = max((line.at_s for line in recording.inputs if line.end is None), default=0)
    if last_s and not lens.is_faulty and played_s > lost_s:
        film, then = ("The film", "with no camera") if is_main else (f"The film of {camera}", "without it")
        note = f"{film} ends at {last_s:.1f} s, before the inputs do. The rest is followed {then}."
        lost_s = max([lost_s, *(line.at_s for line in changes)])
        ended = CameraHealth(lost_s, "unplugged", 0.0, "The film has ended.", OVERHEAD if is_main else camera)
        yield Seen(lost_s, (ended,), camera, note)


class _Lens:
    """Keeps a watcher as the camera's process does, through faults and calibrations."""

    def __init__(self, layout: Layout) -> None:
        self.is_faulty = False
        self._reader = CardReader()
        self._watcher = Watcher(layout, self._reader, can_freeze=False)

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        return [] if self.is_faulty else self._watcher.see(frame, at_s)

    def change(self, line: InputLine) -> list[Sighting]:
        before = self._watcher
        if line.layout:
            self._watcher = Watcher(line.layout, self._reader, before.next_track, can_freeze=False)
            return before.take_back(line.at_s)
        if line.camera is None or line.camera.state == "ok":
            self.is_faulty = False
            return []
        self.is_faulty = True
        self._watcher = Watcher(before.layout, self._reader, before.next_track, before.aim, can_freeze=False)
        return [CameraHealth(line.at_s, line.camera.state)]


class _SideLens:
    """The same, for a side camera."""

    def __init__(self, layout: Layout, files: SideFiles) -> None:
        self.is_faulty = False
        self._view, self._chips, self._seen_s = files.view(), files.chips(), -1.0
        self._eye = SideEye(files.camera, layout)
        self._eye.calibrate(layout, self._view, self._chips, is_aimed=True)

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        # A film from elsewhere may have more frames than a table looks at.
        if self.is_faulty or at_s - self._seen_s < FRAME_EVERY_S / 2:
            return []
        self._seen_s = at_s
        return self._eye.see(frame, at_s, at_s)

    def change(self, line: InputLine) -> list[Sighting]:
        if line.camera:
            self.is_faulty = line.camera.state != "ok"
            if not self.is_faulty:
                return []
            self._eye.forget()
            return [CameraHealth(line.at_s, line.camera.state, camera=self._eye.name)]
        if line.side:
            self._view, self._chips = line.side.view, line.side.chips
        is_aimed = bool(line.side and line.side.is_aimed)
        self._eye.calibrate(line.layout or self._eye.layout, self._view, self._chips, is_aimed)
        return []


def _as_heard(
    frames: Iterator[tuple[float, Frame | str]], inputs: list[InputLine]
) -> Iterator[tuple[float, tuple[Frame, float] | str]]:
    """A slow camera or computer can change the order of a card and a key, so the replay is as slow."""
    lags = deque((line.at_s - lag, lag) for line in inputs if (lag := line.camera_lag_s) is not None)
    heard_s = lag_s = 0.0
    for taken_s, frame in frames:
        while lags and lags[0][0] <= taken_s + _ROUNDING_S:
            lag_s = lags.popleft()[1]
        heard_s = max(heard_s, taken_s + lag_s)
        yield heard_s, frame if isinstance(frame, str) else (frame, taken_s)


def _frames(recording: Recording, camera: str) -> Iterator[tuple[float, Frame | str]]:
    """A film that cannot be decoded is a note if a live table made it: it may have crashed as that began."""
    last_s = -1.0
    for film in recording.films[camera]:
        try:
            for frame, at_s in _without_leader(film):
                if at_s > last_s:
                    yield (last_s := at_s), frame
        except FilmError as error:
            if recording.live is None:
                raise RecordingError(str(error)) from None
            yield max(last_s, 0), f"{film} holds no video that can be decoded, and is left out."


def _without_leader(film: Path) -> Iterator[tuple[Frame, float]]:
    """A black first frame only starts the film's clock."""
    return ((frame, at_s) for frame, at_s in film_frames(film) if at_s or frame.max() > 2)
