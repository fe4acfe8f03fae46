"""The process that watches the camera. `link` starts it, and is its only reader and writer."""

import base64
import contextlib
import hashlib
import json
import os
import queue
import sys
import threading
import time
import zipfile
from dataclasses import asdict
from pathlib import Path
from typing import Any, TextIO

import cv2
import numpy as np

from table_controller.vision import sightings
from table_controller.vision.buffer import PictureBuffer
from table_controller.vision.camera import Camera, FilmEnded
from table_controller.vision.frames import Frame, to_jpeg
from table_controller.vision.layout import Layout
from table_controller.vision.overlay import drawn_on
from table_controller.vision.quality import LEAST_GLYPH_PX, check_picture
from table_controller.vision.reader import CardReader
from table_controller.vision.recorder import Recorder
from table_controller.vision.sightings import CameraHealth, Sighting
from table_controller.vision.source import CameraError, Source
from table_controller.vision.tracking.aim import Aim
from table_controller.vision.watcher import Watcher

_NICENESS = 5
_RETRY_S = 1.0
_HEARTBEAT_S = 0.25
# When it is full the listener waits, the pipe fills, and the link restarts this process.
_MOST_REQUESTS = 64


class _Child:
    def __init__(self, settings: dict[str, Any], requests: "queue.Queue[Any]", output: TextIO) -> None:
        self._source: str = settings["source"]
        self._is_film = Source.parse(self._source).kind == "file"
        self._requests, self._output = requests, output
        data_dir = Path(settings["data_dir"])
        self._aim_path = data_dir / "camera-aim.npz"
        self._recorder = Recorder(PictureBuffer(data_dir, settings["buffer_mb"]))
        self._reader = CardReader()
        self._frame: Frame | None = None
        self._sent_s = 0.0
        layout = Layout.model_validate(settings["layout"])
        self._saved_aim = None if settings["recalibrated"] or self._is_film else self._load_aim(layout)
        self._watcher = self._new_watcher(layout, settings["next_track"], self._saved_aim)

    def run(self) -> None:
        while True:
            try:
                with Camera(self._source, _size_for(self._watcher.layout)) as camera:
                    self._watch(camera)
            except CameraError as error:
                self._frame = None
                self._forget()
                self._rest(error)

    def _watch(self, camera: Camera) -> None:
        """Returns when the camera should be opened again."""
        frozen_s = None
        while frozen_s is None or time.monotonic() - frozen_s < 3 * _RETRY_S:
            frame, at_s = camera.read()
            self._frame = frame
            self._obey()
            seen = self._watcher.see(frame, at_s)
            self._tell(seen)
            wall_s = time.time() - (time.monotonic() - at_s)
            self._recorder.record(frame, at_s, wall_s, self._watcher, seen)
            if self._watcher.aim is not self._saved_aim and not self._is_film:
                self._save_aim()
            for health in (sighting for sighting in seen if isinstance(sighting, CameraHealth)):
                frozen_s = at_s if health.state == "frozen" else None

    def _rest(self, error: CameraError) -> None:
        until_s = time.monotonic() + _RETRY_S
        while isinstance(error, FilmEnded) or time.monotonic() < until_s:
            self._obey()
            self._tell([CameraHealth(time.monotonic(), "unplugged", 0.0, str(error))])
            time.sleep(_HEARTBEAT_S)

    def _obey(self) -> None:
        while not self._requests.empty():
            request = self._requests.get()
            if "question" in request:
                self._send({"to": request["question"], "answer": self._answer(request)})
                continue
            if request["do"] == "calibrate":
                if self._frame is not None:
                    self._tell([CameraHealth(time.monotonic(), "knocked", 0.0, "The layout is changing.")])
                self._aim_path.unlink(missing_ok=True)
                layout = Layout.model_validate(request["layout"])
                self._watcher = self._new_watcher(layout, self._watcher.next_track, None)
            else:
                self._forget()
            self._send({"done": request["do"]})

    def _answer(self, request: dict[str, Any]) -> Any:
        frame, watcher = self._frame, self._watcher
        if frame is None:
            return None
        if request["do"] == "snapshot":
            return base64.b64encode(to_jpeg(drawn_on(frame, watcher) if request["drawn"] else frame)).decode()
        outlines = [card.pose.outline(1.2) for card in watcher.cards.values()]
        findings = check_picture(frame, watcher.layout, watcher.glyph_mm, outlines)
        height, width = frame.shape[:2]
        cards = [
            {
                "face": card.face,
                "confidence": card.confidence,
                "steady": card.steady,
                "zone": watcher.layout.zone_at(card.pose.centre.real, card.pose.centre.imag),
                "outline": [(x / width, y / height) for x, y in watcher.to_frame(card.pose.outline())],
            }
            for card in watcher.cards.values()
        ]
        return {"cards": cards, "findings": list(map(asdict, findings)), "size": (width, height)}

    def _new_watcher(self, layout: Layout, first_track: int, aim: Aim | None) -> Watcher:
        return Watcher(layout, self._reader, first_track, aim, can_freeze=not self._is_film)

    def _forget(self) -> None:
        self._watcher = self._new_watcher(self._watcher.layout, self._watcher.next_track, self._watcher.aim)

    def _tell(self, seen: list[Sighting]) -> None:
        for sighting in seen:
            self._send(sightings.to_json(sighting))
        if time.monotonic() - self._sent_s > _HEARTBEAT_S / 2:
            self._send({})

    def _send(self, message: dict[str, Any]) -> None:
        self._sent_s = time.monotonic()
        print(json.dumps(message), file=self._output, flush=True)

    def _aim_key(self, layout: Layout) -> str:
        name = Source.parse(self._source).name
        return hashlib.sha256((name + layout.view.model_dump_json()).encode()).hexdigest()

    def _load_aim(self, layout: Layout) -> Aim | None:
        """A camera knocked while the table was off must not pass for a calibrated one."""
        with (
            contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile),
            np.load(self._aim_path) as saved,
        ):
            if saved["key"] == self._aim_key(layout):
                return Aim(saved["reference"], saved["usable"])
        return None

    def _save_aim(self) -> None:
        aim = self._saved_aim = self._watcher.aim
        if aim is not None and aim.has_landmarks:
            draft, key = self._aim_path.with_suffix(".new.npz"), self._aim_key(self._watcher.layout)
            with contextlib.suppress(OSError):
                np.savez(draft, key=key, reference=aim.reference, usable=aim.usable)
                draft.replace(self._aim_path)


def _size_for(layout: Layout) -> tuple[int, int]:
    """1080p is quicker, so a USB camera is asked for 4K only where the ranks would be too small."""
    x_mm, y_mm = layout.dealer.anchor_mm
    (x0, y0), (x1, y1) = layout.to_picture(x_mm, y_mm), layout.to_picture(x_mm, y_mm + layout.cards.index_mm)
    glyph_px = np.hypot((x1 - x0) * 1920, (y1 - y0) * 1080)
    return (1920, 1080) if glyph_px >= LEAST_GLYPH_PX else (3840, 2160)


def _listen(requests: "queue.Queue[Any]") -> None:
    for line in sys.stdin:
        with contextlib.suppress(ValueError):
            requests.put(json.loads(line))
    # The table has gone, perhaps by kill -9, and the main thread may be stuck in a camera's driver.
    os._exit(0)


def main() -> None:
    os.nice(_NICENESS)
    cv2.setNumThreads(0)
    # Whatever a library prints must not land among the messages.
    output = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)
    requests: queue.Queue[Any] = queue.Queue(_MOST_REQUESTS)
    threading.Thread(target=_listen, args=(requests,), daemon=True).start()
    try:
        _Child(requests.get(), requests, output).run()
    except BrokenPipeError:
        os._exit(0)


if __name__ == "__main__":
    main()
