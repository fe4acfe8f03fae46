"""The table's end of a camera: starts the watching process, restarts it, and passes its sightings on.

A hung camera read cannot be interrupted, and reading cards would starve the table's loop of the GIL, so
both happen in `child`. The two speak JSON lines over its standard input and output. This module imports
neither OpenCV nor the reader.
"""

import base64
import contextlib
import json
import os
import select
import subprocess
import sys
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable
from pathlib import Path
from typing import Any

from table_controller.vision import sightings
from table_controller.vision.buffer import DEFAULT_BUFFER_MB
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import (
    OVERHEAD,
    BackRested,
    CameraHealth,
    CameraState,
    CardRested,
    Sighting,
)
from table_controller.vision.source import Source

_STALL_S = 1.6
_HUNG_S = 8.0
_START_S = 60.0
_RESTART_PAUSES_S = (0.2, 1.0, 2.0, 5.0)
_ANSWER_S = 3.0
_POLL_S = 0.1
_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "OPENCV_FOR_THREADS_NUM"), "1")


class Link(ABC):
    """`on_sighting` runs on the link's thread and must only enqueue. Times are `time.monotonic`.

    The camera is not usable until the first `CameraHealth` says `ok`. A source that names no kind of camera
    raises `CameraError` here; every other fault is a `CameraHealth`, and is retried.
    """

    def __init__(
        self,
        source: str,
        layout: Layout,
        data_dir: Path,
        on_sighting: Callable[[Sighting], None],
        buffer_mb: float = DEFAULT_BUFFER_MB,
        ca_file: Path | None = None,
        camera: str = OVERHEAD,
    ) -> None:
        self.camera, self.layout = camera, layout
        self.health: CameraHealth | None = None
        self._name = Source.parse(source).name
        # The source goes through the pipe, where `ps` cannot show its password.
        self._settings: dict[str, Any] = {
            "camera": camera,
            "source": source,
            "data_dir": str(data_dir),
            "buffer_mb": buffer_mb,
            "ca_file": ca_file and str(ca_file),
            "film": None,
        }
        self._on_film: Callable[[dict[str, Any]], None] = lambda _: None
        self._on_sighting = on_sighting
        self._next_track = 1
        self._is_recalibrated = False
        self._child: subprocess.Popen[bytes] | None = None
        self._stalled = False
        self._stopping = threading.Event()
        self._writing = threading.RLock()
        self._asking = threading.Lock()
        self._answered = threading.Condition()
        self._question = 0
        self._answer: dict[str, Any] = {}
        self._thread = threading.Thread(target=self._supervise, name="camera", daemon=True)

    @property
    def pid(self) -> int | None:
        child = self._child
        return child.pid if child else None

    def start(self) -> None:
        self._thread.start()

    def stop(self) -> None:
        if self._settings["film"]:
            self._ask({"do": "finish_film"})
        self._stopping.set()
        if self._thread.is_alive():
            self._thread.join()

    def start_filming(self, path: Path, origin_s: float, on_report: Callable[[dict[str, Any]], None]) -> None:
        """Call it before `start`. `on_report` gets what `Spool.report` gives, on the link's thread."""
        self._settings["film"] = {"path": str(path), "origin_s": origin_s}
        self._on_film = on_report

    def release_film(self, until_s: float) -> None:
        """The film shows no secret up to this time, so what was held back for that may be written."""
        # A child that is opening its camera reads nothing, and these would fill its pipe.
        if self._is_ok():
            self._send({"do": "release_film", "until_s": until_s})

    def stop_filming(self) -> None:
        with self._writing:
            self._settings["film"] = None
            self._send({"do": "abandon_film"})

    def snapshot(self, drawn: bool = False) -> bytes | None:
        """The latest frame as a JPEG of at most 1080p, or None if there is none."""
        jpeg = self._ask({"do": "snapshot", "drawn": drawn})
        return base64.b64decode(jpeg) if jpeg else None

    def inspect(self) -> dict[str, Any] | None:
        """What `Eye.inspect` gives, or None if there is no picture."""
        report: dict[str, Any] | None = self._ask({"do": "inspect"})
        return report

    @abstractmethod
    def _calibration(self) -> dict[str, Any]:
        """What the child's eye goes by."""

    def _calibrate(self, is_aimed: bool) -> None:
        """`is_aimed`: the camera's present aim is the right one. What is on the felt is sighted afresh."""
        with self._writing:
            self._is_recalibrated |= is_aimed
            self._send({"do": "calibrate", "recalibrated": self._is_recalibrated, **self._calibration()})

    def _ask(self, request: dict[str, Any]) -> Any:
        if not self._asking.acquire(timeout=_ANSWER_S):
            return None
        try:
            self._question += 1
            if not self._send({**request, "question": self._question}):
                return None
            with self._answered:
                answered = self._answered.wait_for(
                    lambda: self._answer.get("to") == self._question, _ANSWER_S
                )
                return self._answer["answer"] if answered else None
        finally:
            self._asking.release()

    def _send(self, message: dict[str, Any]) -> bool:
        line = json.dumps(message).encode() + b"\n"
        with self._writing:
            if self._child is None or self._child.stdin is None:
                return False
            # The pipe never blocks. Only a child that has stopped reading lets it fill, and that one goes.
            with contextlib.suppress(OSError):
                if os.write(self._child.stdin.fileno(), line) == len(line):
                    return True
            self._child.kill()
            return False

    def _supervise(self) -> None:
        failures = 0
        while not self._stopping.is_set():
            started_s = time.monotonic()
            try:
                trouble = self._run_child()
            except OSError as error:
                trouble = f"could not start ({error.strerror})"
            if self._stopping.is_set():
                return
            self._say("unplugged", f"The program that watches the camera {trouble}. It is being restarted.")
            failures = failures + 1 if time.monotonic() - started_s < _START_S else 1
            self._stopping.wait(_RESTART_PAUSES_S[min(failures, len(_RESTART_PAUSES_S)) - 1])

    def _run_child(self) -> str:
        # Its own process group keeps a terminal's Ctrl-C from it. A session would too, but Linux shares
        # the cores evenly between sessions, whatever their niceness. It ends when its standard input does.
        with subprocess.Popen(
            [sys.executable, "-P", "-m", "table_controller.vision.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            bufsize=0,
            env={**os.environ, **_ONE_THREAD},
            process_group=0,
        ) as child:
            try:
                if child.stdin is None or child.stdout is None:
                    return "has no pipes"
                os.set_blocking(child.stdin.fileno(), False)
                with self._writing:
                    self._child, self._stalled = child, False
                    state = {"next_track": self._next_track, "recalibrated": self._is_recalibrated}
                    self._send({**self._settings, **state, **self._calibration()})
                return self._listen(child.stdout.fileno())
            finally:
                with self._writing:
                    self._child = None
                child.kill()

    def _listen(self, pipe: int) -> str:
        heard_s, patience_s, unread = time.monotonic(), _START_S, b""
        while not self._stopping.is_set():
            if select.select([pipe], [], [], _POLL_S)[0]:
                data = os.read(pipe, 1 << 20)
                if not data:
                    return "stopped"
                *lines, unread = (unread + data).split(b"\n")
                for line in lines:
                    self._take(json.loads(line))
                heard_s = time.monotonic()
                patience_s = _HUNG_S if self._is_ok() else 3 * _HUNG_S
            elif time.monotonic() - heard_s > patience_s:
                return "hung"
            elif time.monotonic() - heard_s > _STALL_S and self._is_ok():
                # Every track has now ended, so what the child says counts again only once it knows.
                self._stalled = True
                self._send({"do": "forget"})
                self._say("frozen", f"The camera {self._name} has stopped sending pictures. Check its cable.")
        return "was stopped"

    def _take(self, message: dict[str, Any]) -> None:
        if "sighting" in message:
            sighting = sightings.from_json(message)
            if isinstance(sighting, CardRested | BackRested):
                self._next_track = max(self._next_track, sighting.track + 1)
            if not self._stalled:
                self._pass_on(sighting)
        elif "film" in message:
            self._on_film(message["film"])
        elif "answer" in message:
            with self._answered:
                self._answer = message
                self._answered.notify_all()
        elif message.get("done") == "forget":
            self._stalled = False
        elif message.get("done") == "calibrate":
            with self._writing:
                self._is_recalibrated = False

    def _is_ok(self) -> bool:
        return self.health is not None and self.health.state == "ok"

    def _say(self, state: CameraState, message: str) -> None:
        self._pass_on(CameraHealth(time.monotonic(), state, 0.0, message, self.camera))

    def _pass_on(self, sighting: Sighting) -> None:
        if isinstance(sighting, CameraHealth):
            before, self.health = self.health, sighting
            is_repeat = before and (before.state, before.message) == (sighting.state, sighting.message)
            if is_repeat and sighting.state != "ok":
                return
        self._on_sighting(sighting)


class CameraLink(Link):
    """To the overhead camera."""

    def set_layout(self, layout: Layout) -> None:
        with self._writing:
            self.layout = layout
            self._calibrate(is_aimed=True)

    def _calibration(self) -> dict[str, Any]:
        return {"layout": self.layout.model_dump()}
