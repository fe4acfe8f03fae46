"""The process that watches one camera. `link` starts it, and is its only reader and writer."""

import base64
import contextlib
import json
import os
import queue
import sys
import threading
import time
from decimal import Decimal
from pathlib import Path
from typing import TYPE_CHECKING, Any, TextIO

import cv2

from table_controller.vision import sightings
from table_controller.vision.camera import Camera, FallenBehind, FilmEnded
from table_controller.vision.chips import ChipSetError
from table_controller.vision.eye import Eye
from table_controller.vision.layout import Layout
from table_controller.vision.side.eye import SideEye
from table_controller.vision.side.files import SideFiles
from table_controller.vision.side.view import SideView
from table_controller.vision.side.watcher import FRAME_EVERY_S
from table_controller.vision.sightings import OVERHEAD, CameraHealth, CameraState, Sighting
from table_controller.vision.source import CameraError, Source

if TYPE_CHECKING:
    from table_controller.vision.spool import Spool

# On a busy computer the cards come before the chips.
_NICENESS, _SIDE_NICENESS = 5, 10
_RETRY_S = 1.0
_REOPEN_FROZEN_S = 5.0
_TRIAL_S = 5.0
_HEARTBEAT_S = 0.1
# When it is full the listener waits, the pipe fills, and the link restarts this process.
_MOST_REQUESTS = 64


class _Child:
    def __init__(self, settings: dict[str, Any], requests: "queue.Queue[Any]", output: TextIO) -> None:
        self._source: str = settings["source"]
        self._ca_file = Path(settings["ca_file"]) if settings["ca_file"] else None
        self._requests, self._output = requests, output
        self._sent_s = 0.0
        self._is_frozen = self._has_fallen_behind = False
        source, layout = Source.parse(self._source), Layout.model_validate(settings["layout"])
        name = None if source.kind == "file" else source.name
        data_dir = self._data_dir = Path(settings["data_dir"])
        self._camera: str = settings["camera"]
        is_side = self._camera != OVERHEAD
        os.nice(_SIDE_NICENESS if is_side else _NICENESS)
        self._every_s = FRAME_EVERY_S if is_side else 0
        self._eye = (
            SideEye(self._camera, layout, data_dir, name, settings["buffer_mb"])
            if is_side
            else Eye(layout, data_dir, name, settings["buffer_mb"], settings["next_track"])
        )
        self._spool = _spool_for(settings["film"], is_side) if settings["film"] else None
        if settings["recalibrated"] or is_side:
            self._calibrate(settings)

    def run(self) -> None:
        while True:
            try:
                with Camera(self._source, self._eye.size, self._ca_file, self._every_s) as camera:
                    # A slow stream starts out on time, and would be in and out of use all shift.
                    if self._has_fallen_behind and camera.try_out(_TRIAL_S).is_slipping:
                        raise FallenBehind(camera.source)
                    self._has_fallen_behind = False
                    self._watch(camera)
            except CameraError as error:
                self._eye.forget()
                self._rest(error)

    def _watch(self, camera: Camera) -> None:
        """Returns when the camera should be opened again."""
        opened_s, size = time.monotonic(), self._eye.size
        while not (self._is_frozen and time.monotonic() - opened_s > _REOPEN_FROZEN_S):
            frame, at_s = camera.read()
            seen = self._eye.see(frame, at_s, time.time() - (time.monotonic() - at_s))
            self._tell(seen)
            if self._spool:
                self._spool.offer(frame, at_s, self._eye.rest_s)
                self._report_film(self._spool)
            self._obey()
            for health in (sighting for sighting in seen if isinstance(sighting, CameraHealth)):
                self._is_frozen = health.state == "frozen"
            if camera.source.kind == "usb" and self._eye.size != size:
                return

    def _rest(self, error: CameraError) -> None:
        until_s = time.monotonic() + _RETRY_S
        self._has_fallen_behind |= isinstance(error, FallenBehind)
        state: CameraState = "behind" if isinstance(error, FallenBehind) else "unplugged"
        while isinstance(error, FilmEnded) or time.monotonic() < until_s:
            self._obey()
            self._tell([CameraHealth(time.monotonic(), state, 0.0, str(error), self._camera)])
            time.sleep(_HEARTBEAT_S)

    def _obey(self) -> None:
        while not self._requests.empty():
            request = self._requests.get()
            match request["do"]:
                case "snapshot":
                    jpeg = self._eye.snapshot(request["drawn"]) or b""
                    self._send({"to": request["question"], "answer": base64.b64encode(jpeg).decode()})
                case "inspect":
                    self._send({"to": request["question"], "answer": self._eye.inspect()})
                case "calibrate":
                    self._calibrate(request)
                case "enrol" | "forget_chips" if isinstance(self._eye, SideEye):
                    self._send({"to": request["question"], "answer": _chips_after(self._eye, request)})
                case "release_film" if self._spool:
                    self._spool.release(request["until_s"])
                case "forget":
                    self._eye.forget()
                    self._send({"done": "forget"})
                case "abandon_film" if self._spool:
                    self._spool.abandon()
                    self._spool = None
                case "finish_film":
                    if spool := self._spool:
                        self._spool = None
                        spool.finish()
                        self._report_film(spool)
                    self._send({"to": request["question"], "answer": None})

    def _report_film(self, spool: "Spool") -> None:
        if report := spool.report():
            self._send({"film": report})

    def _calibrate(self, given: dict[str, Any]) -> None:
        layout = Layout.model_validate(given["layout"])
        if isinstance(self._eye, SideEye):
            view = given["view"] and SideView.model_validate(given["view"])
            self._eye.calibrate(
                layout, view, SideFiles(self._data_dir, self._camera).chips(), given["recalibrated"]
            )
        else:
            self._eye.calibrate(layout)
        self._send({"done": "calibrate"})

    def _tell(self, seen: list[Sighting]) -> None:
        for sighting in seen:
            self._send(sightings.to_json(sighting))
        if time.monotonic() - self._sent_s > _HEARTBEAT_S:
            self._send({})

    def _send(self, message: dict[str, Any]) -> None:
        self._sent_s = time.monotonic()
        print(json.dumps(message), file=self._output, flush=True)


def _chips_after(eye: SideEye, request: dict[str, Any]) -> dict[str, str]:
    change = eye.chips_with if request["do"] == "enrol" else eye.chips_without
    try:
        return {"chips": base64.b64encode(change(Decimal(request["amount"]))).decode()}
    except ChipSetError as error:
        return {"error": str(error)}


def _spool_for(film: dict[str, Any], is_held: bool) -> "Spool":
    # A table that does not record never loads the encoder.
    from table_controller.vision.spool import Spool

    return Spool(Path(film["path"]), film["origin_s"], is_held)


def _listen(requests: "queue.Queue[Any]") -> None:
    for line in sys.stdin:
        with contextlib.suppress(ValueError):
            requests.put(json.loads(line))
    # The table has gone, perhaps by kill -9, and the main thread may be stuck in a camera's driver.
    os._exit(0)


def main() -> None:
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
