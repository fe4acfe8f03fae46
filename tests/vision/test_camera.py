import contextlib
import socket
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest

from benchmarks.camera_stream import NetworkCamera
from benchmarks.servers import wait_for
from table_controller.vision.camera import Camera, FallenBehind, FilmEnded, size_for
from table_controller.vision.frames import to_jpeg
from table_controller.vision.layout import Cards, default_layout
from table_controller.vision.source import CameraError, Source


@pytest.mark.parametrize(
    ("text", "kind", "name"),
    [
        ("0", "usb", "0"),
        ("/dev/video2", "usb", "/dev/video2"),
        ("deal 12:30.mp4", "file", "deal 12:30.mp4"),
        ("rtsp://admin:secret@camera.example:554/live", "stream", "rtsp://camera.example:554"),
        ("RTSP://admin:se@cret@camera.example/live", "stream", "rtsp://camera.example"),
        ("rtsp://admin:123/secret@camera.example/live", "stream", "rtsp://..."),
        ("rtsp://camera.example/user=admin_password=secret", "stream", "rtsp://camera.example"),
        ("http://camera.example?password=secret", "stream", "http://camera.example"),
    ],
)
def test_a_source_is_named_without_its_password(text, kind, name):
    source = Source.parse(text)
    assert (source.kind, source.name) == (kind, name)
    assert "cret" not in repr(source)


@pytest.mark.parametrize("text", ["", "ftp://admin:secret@camera.example", "a\0b"])
def test_what_names_no_camera_is_refused(text):
    with pytest.raises(CameraError, match="A camera is a USB number") as refusal:
        Source.parse(text)
    assert "secret" not in str(refusal.value)


def test_a_missing_or_unreadable_film_says_so(tmp_path):
    with pytest.raises(CameraError, match="There is no camera or film"):
        Camera(str(tmp_path / "none.mp4"))
    (tmp_path / "notes.mp4").write_text("not a film")
    with pytest.raises(CameraError, match="Check that it is a video"):
        Camera(str(tmp_path / "notes.mp4"))


def test_a_film_plays_once_and_no_faster_than_it_was_shot(tmp_path):
    path = str(tmp_path / "film.avi")
    writer = cv2.VideoWriter(path, cv2.VideoWriter.fourcc(*"MJPG"), 4, (64, 48))
    for level in (40, 120, 200):
        writer.write(np.full((48, 64, 3), level, np.uint8))
    writer.release()
    before_s = time.monotonic()
    with Camera(path) as camera:
        played = [camera.read() for _ in range(3)]
        with pytest.raises(FilmEnded):
            camera.read()
    assert [round(frame.mean() / 40) for frame, _ in played] == [1, 3, 5]
    assert before_s + 0.5 <= played[-1][1]


def test_a_slow_caller_gets_the_newest_frame_of_a_stream():
    def jpeg(level):
        return to_jpeg(np.full((48, 64, 3), level, np.uint8))

    with NetworkCamera() as network, ThreadPoolExecutor() as pool:
        opening = pool.submit(Camera, network.url)
        wait_for(lambda: network.send(jpeg(0)) or opening.done())
        with opening.result() as camera:
            first = pool.submit(camera.read)
            wait_for(lambda: network.send(jpeg(0)) or first.done())
            for level in [100] * 20 + [200]:
                network.send(jpeg(level))
            wait_for(lambda: camera._newest and camera._newest[0].mean() > 190)
            assert camera.read()[0].mean() > 190
            network.unplug()
            with pytest.raises(CameraError, match="stopped sending"):
                camera.read()


class Stamped:
    """A film sent over HTTP in MPEG-TS, whose stamps say 25 frames a second, at any pace."""

    def __init__(self, folder):
        writer = cv2.VideoWriter(str(folder / "film.ts"), cv2.VideoWriter.fourcc(*"mp4v"), 25, (64, 48))
        for _ in range(3000):
            writer.write(np.zeros((48, 64, 3), np.uint8))
        writer.release()
        film = (folder / "film.ts").read_bytes()
        self._film, self._frame_bytes, self.frames_per_s = film, len(film) // 3000, 250
        self.listener = socket.create_server(("127.0.0.1", 0))
        self.url = f"http://127.0.0.1:{self.listener.getsockname()[1]}/live.ts"
        threading.Thread(target=self._send, daemon=True).start()

    def _send(self):
        with contextlib.suppress(OSError), self.listener, self.listener.accept()[0] as viewer:
            viewer.recv(4096)
            viewer.sendall(b"HTTP/1.0 200 OK\r\n\r\n")
            for start in range(0, len(self._film), self._frame_bytes):
                viewer.sendall(self._film[start : start + self._frame_bytes])
                time.sleep(1 / self.frames_per_s)


def test_a_stream_that_falls_behind_dates_its_frames_back_and_then_is_a_fault(tmp_path):
    stream, ages_s = Stamped(tmp_path), []
    with Camera(stream.url) as camera, pytest.raises(FallenBehind, match="falling behind"):
        stream.frames_per_s = 8
        assert camera.try_out(1).is_slipping
        while True:
            taken_s = camera.read()[1]
            ages_s.append(time.monotonic() - taken_s)
    assert max(ages_s) > 1.5


def test_a_usb_camera_is_asked_for_4k_only_for_small_indices():
    jumbo = default_layout()
    assert size_for(jumbo) == (1920, 1080)
    assert size_for(jumbo.model_copy(update={"cards": Cards(index_mm=7)})) == (3840, 2160)


@pytest.mark.parametrize(("shape", "kept"), [((2160, 3840), (1080, 1920)), ((2560, 1440), (1920, 1080))])
def test_evidence_is_at_most_1080p(shape, kept):
    jpeg = to_jpeg(np.zeros((*shape, 3), np.uint8))
    assert cv2.imdecode(np.frombuffer(jpeg, np.uint8), cv2.IMREAD_GRAYSCALE).shape == kept
