"""The real child process, watching a network camera on loopback."""

import itertools
import os
import signal
import subprocess
import sys
import threading
from functools import cache

import cv2
import numpy as np
import psutil
import pytest

from benchmarks.camera_stream import NetworkCamera
from benchmarks.servers import free_port, wait_for
from table_controller.vision.buffer import buffer_folder, list_shots
from table_controller.vision.frames import to_jpeg
from table_controller.vision.layout import Cards
from table_controller.vision.link import CameraLink
from table_controller.vision.sightings import CameraHealth, CardGone, CardRested
from tests.vision.felt_stage import LAYOUT, Stage, at, only


@cache
def jpegs():
    stage = Stage()
    stage.put("QH", at(3))
    return [to_jpeg(frame) for frame, _ in stage.frames()]


class Rig:
    def __init__(self, camera, folder):
        self.camera, self.seen = camera, []
        self.link = CameraLink(camera.url, LAYOUT, folder, self.seen.append)
        self.over = threading.Event()
        self.sender = threading.Thread(target=self._send, args=(jpegs(),))

    def _send(self, frames):
        for jpeg in itertools.cycle(frames):
            self.camera.send(jpeg)
            if self.over.wait(0.1):
                return

    def next_card(self):
        count = len(only(CardRested, self.seen))
        return wait_for(lambda: only(CardRested, self.seen)[count:], "a card", 120)[0]

    def fault(self, since):
        return wait_for(lambda: [h for h in only(CameraHealth, self.seen[since:]) if h.state != "ok"])[0]


@pytest.fixture
def rig(tmp_path):
    with NetworkCamera() as camera:
        rig = Rig(camera, tmp_path)
        rig.sender.start()
        rig.link.start()
        rig.first = rig.next_card()
        yield rig
        rig.over.set()
        rig.link.stop()
    rig.sender.join()


def test_it_sights_records_shows_and_takes_a_new_layout(rig, tmp_path):
    assert (rig.first.face, rig.first.zone) == ("QH", 3)
    assert psutil.Process(rig.link.pid).nice() > psutil.Process().nice()
    assert os.getsid(rig.link.pid) == os.getsid(0)
    assert os.getpgid(rig.link.pid) != os.getpgid(0)
    wait_for(lambda: {shot.kind for _, shot in list_shots(buffer_folder(tmp_path))} == {"frame", "crop"})
    drawn = cv2.imdecode(np.frombuffer(wait_for(lambda: rig.link.snapshot(True)), np.uint8), cv2.IMREAD_COLOR)
    assert drawn.shape == (1080, 1920, 3)
    cards = wait_for(lambda: (rig.link.inspect() or {}).get("cards"))
    assert [(card["face"], card["zone"]) for card in cards] == [("QH", 3)]

    since = len(rig.seen)
    rig.link.set_layout(LAYOUT.model_copy(update={"boxes": LAYOUT.boxes[:2], "cards": Cards(index_mm=15)}))
    wait_for(lambda: [card for card in only(CardRested, rig.seen) if card.zone is None])
    assert [gone.track for gone in only(CardGone, rig.seen[since:])] == [rig.first.track]
    assert {health.state for health in only(CameraHealth, rig.seen[since:])} == {"ok"}


def test_an_unplugged_camera_is_said_and_taken_back(rig):
    since = len(rig.seen)
    rig.camera.unplug()
    assert f"127.0.0.1:{rig.camera.port}" in rig.fault(since).message
    wait_for(lambda: rig.link.snapshot() is None)
    rig.camera.plug_in()
    assert rig.next_card().track > rig.first.track


def test_a_child_that_stalls_or_dies_is_said_and_its_cards_are_sighted_afresh(rig):
    since, pid = len(rig.seen), rig.link.pid
    os.kill(pid, signal.SIGSTOP)
    assert rig.fault(since).state == "frozen"
    os.kill(pid, signal.SIGCONT)
    second = rig.next_card()
    pid = rig.link.pid
    os.kill(pid, signal.SIGKILL)
    assert rig.next_card().track > second.track > rig.first.track
    assert rig.link.pid != pid


def test_a_child_that_hangs_is_replaced(rig):
    pid = rig.link.pid
    os.kill(pid, signal.SIGSTOP)
    assert rig.next_card().face == "QH"
    assert not psutil.pid_exists(pid)


def test_the_child_dies_with_a_killed_parent_which_never_loaded_opencv_nor_showed_the_password(tmp_path):
    program = """
import queue, sys, time
from pathlib import Path
from table_controller.vision.layout import default_layout
from table_controller.vision.link import CameraLink
seen = queue.Queue()
link = CameraLink(input(), default_layout(), Path(sys.argv[1]), seen.put)
link.start()
print(seen.get().message, flush=True)
print(link.pid, {"cv2", "onnxruntime"} & set(sys.modules) or "light", flush=True)
time.sleep(200)
"""
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", program, tmp_path], text=True, **pipes) as parent:
        try:
            print(f"rtsp://admin:hunter2@127.0.0.1:{free_port()}/live", file=parent.stdin, flush=True)
            message, (pid, imports) = parent.stdout.readline(), parent.stdout.readline().split(maxsplit=1)
            child = psutil.Process(int(pid))
            shown = " ".join([*child.cmdline(), *child.environ().values()])
        finally:
            parent.kill()
        # The child shares this pipe, so it ends only when the child has.
        logged = parent.stderr.read()
    assert "Cannot open the camera rtsp://127.0.0.1" in message and imports.strip() == "light"
    assert "hunter2" not in message + shown + logged
