"""Frames from a USB camera, a network stream, or a video file played at its own pace."""

import contextlib
import math
import os
import threading
import time
from pathlib import Path
from typing import Self

import cv2

from table_controller.vision.frames import Frame
from table_controller.vision.layout import Layout
from table_controller.vision.quality import LEAST_GLYPH_PX
from table_controller.vision.source import CameraError, Source
from table_controller.vision.tls import verified

_OPEN_TIMEOUT_MS = 5000
_READ_TIMEOUT_MS = 1500
MAX_PIXELS = 7680 * 4320


class FilmEnded(CameraError):
    """A video file has been played through. Playing it again would deal its cards twice."""


class Camera:
    def __init__(
        self, source: str, size: tuple[int, int] = (1920, 1080), ca_file: Path | None = None
    ) -> None:
        """`size` is asked of a USB camera; a stream's size is set on the camera itself."""
        self.source = Source.parse(source)
        with verified(self.source, ca_file):
            self._capture = _open(self.source, size)
        self._frames_per_s = frame_rate(self._capture)
        self._played_frames = 0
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
        """The newest frame and its `time.monotonic`. Frames that a slow caller missed are dropped."""
        if self.source.kind == "file":
            return self._read_file()
        with self._arrived:
            while self._newest is None:
                self._arrived.wait()
            if isinstance(self._newest, CameraError):
                raise self._newest
            newest, self._newest = self._newest, None
        return newest

    def _receive(self) -> None:
        """A camera queues what is not read, so a slow caller would fall ever further behind."""
        while not self._is_closed and not isinstance(self._newest, CameraError):
            received: tuple[Frame, float] | CameraError
            try:
                received = self._next_frame(), time.monotonic()
            except CameraError as error:
                received = error
            with self._arrived:
                self._newest = received
                self._arrived.notify()

    def _read_file(self) -> tuple[Frame, float]:
        if self._started_s is None:
            self._started_s = time.monotonic()
        due_frames = int((time.monotonic() - self._started_s) * self._frames_per_s)
        # At least five frames a second are shown, even where decoding alone cannot keep the pace.
        for _ in range(min(due_frames - self._played_frames, int(self._frames_per_s / 5))):
            self._capture.grab()
            self._played_frames += 1
        frame = self._next_frame()
        time.sleep(max(0.0, self._started_s + self._played_frames / self._frames_per_s - time.monotonic()))
        self._played_frames += 1
        return frame, time.monotonic()

    def _next_frame(self) -> Frame:
        with contextlib.suppress(cv2.error):
            got, frame = self._capture.read()
            if got:
                return frame
        if self.source.kind == "file":
            raise FilmEnded(f"The film {self.source.name} has ended. Restart the table to play it again.")
        raise CameraError(f"The camera {self.source.name} stopped sending pictures. {self.source.advice}")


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
