"""Frames from a USB camera, a network stream, or a video file played at its own pace."""

import contextlib
import math
import os
import threading
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import cv2

from table_controller.vision.frames import Frame
from table_controller.vision.lag import StreamClock
from table_controller.vision.layout import Layout
from table_controller.vision.quality import LEAST_GLYPH_PX
from table_controller.vision.source import CameraError, Source
from table_controller.vision.tls import tls_options

_OPTIONS = "OPENCV_FFMPEG_CAPTURE_OPTIONS"
# Measuring the frame rate would take two seconds more, and what a stream loses while it opens is not seen.
_RTSP_OPTIONS = ("rtsp_flags;prefer_tcp", "fpsprobesize;0")
_OPEN_TIMEOUT_MS = 5000
_READ_TIMEOUT_MS = 1500
MAX_PIXELS = 7680 * 4320
# A stream that loses this much in a trial of a few seconds is falling behind.
SLIPPING_S = 0.25


class FilmEnded(CameraError):
    """A video file has been played through. Playing it again would deal its cards twice."""


class FallenBehind(CameraError):
    def __init__(self, source: Source) -> None:
        super().__init__(
            f"The camera {source.name} is falling behind play. Lower its bit rate, size or frame rate, "
            "and check its network and this computer's load."
        )


@dataclass(frozen=True)
class Trial:
    last_frame: Frame
    frames_per_s: float
    is_slipping: bool


class Camera:
    def __init__(
        self,
        source: str,
        size: tuple[int, int] = (1920, 1080),
        ca_file: Path | None = None,
        every_s: float = 0,
    ) -> None:
        """`size` is asked of a USB camera; a stream's size is set on the camera itself.

        Frames are given about `every_s` apart at the least, and the others are not converted.
        """
        self._every_s, self._due_s = every_s, -math.inf
        self.source = Source.parse(source)
        with _ffmpeg_options(self.source, ca_file):
            self._capture = _open(self.source, size)
        self._frames_per_s = frame_rate(self._capture)
        is_jpeg = self._capture.get(cv2.CAP_PROP_FOURCC) == cv2.VideoWriter.fourcc(*"MJPG")
        # Motion JPEG over HTTP has none, and FFmpeg makes some up at 25 a second.
        self.has_stamps = not (is_jpeg and self.source.name.startswith(("http://", "https://")))
        self._clock = StreamClock(time.monotonic())
        self._frames = 0
        self._started_s: float | None = None
        self._newest: tuple[Frame, float] | CameraError | None = None
        self._arrived = threading.Condition()
        self._is_closed = False
        self._receiver = threading.Thread(target=self._receive, name="frames", daemon=True)
        if self.source.kind != "file":
            self._receiver.start()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._is_closed = True
        if self._receiver.is_alive():
            self._receiver.join()
        self._capture.release()

    def read(self) -> tuple[Frame, float]:
        """The newest frame, and the `time.monotonic` when it was taken. A slow caller misses some."""
        if self.source.kind == "file":
            return self._read_file()
        with self._arrived:
            while self._newest is None:
                self._arrived.wait()
            if isinstance(self._newest, CameraError):
                raise self._newest
            newest, self._newest = self._newest, None
        return newest

    def try_out(self, seconds: float) -> Trial:
        """Watch for a while, to see whether the camera keeps its pace."""
        frame, first_s = self.read()
        started_s, frames_before, taken_s = time.monotonic(), self._frames, first_s
        lags_s: list[tuple[float, float]] = []
        with contextlib.suppress(FilmEnded):
            while time.monotonic() - started_s < seconds:
                frame, taken_s = self.read()
                lags_s.append((taken_s, self._clock.lag_s))
        # A hitch makes a few frames late. A stream that is falling behind has none on time.
        lag_s = min((lag_s for at_s, lag_s in lags_s if at_s > taken_s - seconds / 3), default=0.0)
        frames_per_s = (self._frames - frames_before) / (taken_s - first_s) if lags_s else 0.0
        return Trial(frame, frames_per_s, lag_s > SLIPPING_S)

    def _receive(self) -> None:
        """A camera queues what is not read, so a slow caller would fall ever further behind."""
        clock = self._clock
        try:
            while not self._is_closed:
                self._grab()
                clock.tick(time.monotonic(), self._stamp_s())
                if clock.is_behind:
                    raise FallenBehind(self.source)
                # Converting no frame that would only replace an unread one helps to catch up.
                is_unread = self._newest and clock.lag_s > SLIPPING_S
                if clock.is_usable and not is_unread and self._is_due(clock.taken_s):
                    self._hand_over((self._retrieve(), clock.taken_s))
        except CameraError as error:
            self._hand_over(error)

    def _is_due(self, at_s: float) -> bool:
        if at_s < self._due_s:
            return False
        self._due_s = max(self._due_s, at_s - self._every_s / 2) + self._every_s
        return True

    def _hand_over(self, received: tuple[Frame, float] | CameraError) -> None:
        with self._arrived:
            self._newest = received
            self._arrived.notify()

    def _stamp_s(self) -> float | None:
        """OpenCV gives 0 for a frame with no stamp."""
        return (self._capture.get(cv2.CAP_PROP_POS_MSEC) / 1000 or None) if self.has_stamps else None

    def _read_file(self) -> tuple[Frame, float]:
        if self._started_s is None:
            self._started_s = time.monotonic()
        due_frames = int((time.monotonic() - self._started_s) * self._frames_per_s)
        # At least five frames a second are shown, even where decoding alone cannot keep the pace.
        for _ in range(1 + max(0, min(due_frames - self._frames, int(self._frames_per_s / 5)))):
            self._grab()
        while not self._is_due(self._frames / self._frames_per_s):
            self._grab()
        frame = self._retrieve()
        time.sleep(max(0.0, self._started_s + (self._frames - 1) / self._frames_per_s - time.monotonic()))
        return frame, time.monotonic()

    def _grab(self) -> None:
        with contextlib.suppress(cv2.error):
            if self._capture.grab():
                self._frames += 1
                return
        raise self._stopped()

    def _retrieve(self) -> Frame:
        with contextlib.suppress(cv2.error):
            got, frame = self._capture.retrieve()
            if got:
                return frame
        raise self._stopped()

    def _stopped(self) -> CameraError:
        if self.source.kind == "file":
            return FilmEnded(f"The film {self.source.name} has ended. Restart the table to play it again.")
        return CameraError(f"The camera {self.source.name} stopped sending pictures. {self.source.advice}")


def size_for(layout: Layout) -> tuple[int, int]:
    """1080p is quicker, so a USB camera is asked for 4K only where the ranks would be too small."""
    x_mm, y_mm = layout.dealer.anchor_mm
    (x0, y0), (x1, y1) = layout.to_picture(x_mm, y_mm), layout.to_picture(x_mm, y_mm + layout.cards.index_mm)
    glyph_px = math.hypot((x1 - x0) * 1920, (y1 - y0) * 1080)
    return (1920, 1080) if glyph_px >= LEAST_GLYPH_PX else (3840, 2160)


def frame_rate(capture: cv2.VideoCapture) -> float:
    """Streams report 0, or their clock's 90,000."""
    reported = capture.get(cv2.CAP_PROP_FPS)
    return reported if 0.5 <= reported <= 500 else 25.0


def quieten_decoders() -> None:
    """Call before a capture opens. FFmpeg would print a stream's address, password and all."""
    os.environ["OPENCV_FFMPEG_LOGLEVEL"] = "-8"
    cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)


@contextlib.contextmanager
def _ffmpeg_options(source: Source, ca_file: Path | None) -> Iterator[None]:
    """OpenCV takes them only from the environment. Of two with one name, the later counts."""
    before = os.environ.get(_OPTIONS)
    rtsp = _RTSP_OPTIONS if source.address.startswith("rtsp") else ()
    os.environ[_OPTIONS] = "|".join(filter(None, [*rtsp, before, *tls_options(source, ca_file)]))
    try:
        yield
    finally:
        del os.environ[_OPTIONS]
        if before is not None:
            os.environ[_OPTIONS] = before


def _open(source: Source, size: tuple[int, int]) -> cv2.VideoCapture:
    source.check_present()
    quieten_decoders()
    if source.kind == "usb":
        capture = cv2.VideoCapture(int(source.address) if source.address.isdigit() else source.address)
        # Left alone, most USB cameras send raw 640x480 at a few frames a second.
        capture.set(cv2.CAP_PROP_FOURCC, cv2.VideoWriter.fourcc(*"MJPG"))
        capture.set(cv2.CAP_PROP_FRAME_WIDTH, size[0])
        capture.set(cv2.CAP_PROP_FRAME_HEIGHT, size[1])
        capture.set(cv2.CAP_PROP_FPS, 30)
        capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
    else:
        # Without both timeouts a silent stream blocks for 30 s. Each decoding thread delays a frame.
        settings = [
            *(cv2.CAP_PROP_OPEN_TIMEOUT_MSEC, _OPEN_TIMEOUT_MS),
            *(cv2.CAP_PROP_READ_TIMEOUT_MSEC, _READ_TIMEOUT_MS),
            *(cv2.CAP_PROP_N_THREADS, 1),
        ]
        capture = cv2.VideoCapture(source.address, cv2.CAP_FFMPEG, settings)
    if not capture.isOpened():
        raise CameraError(f"Cannot open the camera {source.name}. {source.advice}")
    if capture.get(cv2.CAP_PROP_FRAME_WIDTH) * capture.get(cv2.CAP_PROP_FRAME_HEIGHT) > MAX_PIXELS:
        capture.release()
        raise CameraError(f"The camera {source.name} sends more than 8K. Set it to 4K or less.")
    return capture
