"""Simulated film, drawn beforehand and then played to a real table."""

import itertools
import math
import time
from collections import deque
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path
from random import Random

import cv2

from benchmarks.camera_stream import NetworkCamera
from benchmarks.live import LiveTable
from table_controller.game.sheet.rules import preset
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.choreography import perform
from table_controller.simulator.film import Film
from table_controller.simulator.motion import Performance
from table_controller.simulator.optics import Optics
from table_controller.simulator.shift import Shift
from table_controller.simulator.wire import Wire
from table_controller.vision.frames import Frame

SEED = 9005
BARE_FRAMES = 4
_GIVE_UP_S = 120


@dataclass(frozen=True)
class Reel:
    """Motion JPEG, as a USB camera sends it."""

    name: str
    optics: Optics
    frames_per_s: int
    rounds: list[Performance]
    path: Path
    sizes: list[int]

    def jpegs(self) -> Iterator[bytes]:
        with self.path.open("rb") as file:
            yield from map(file.read, self.sizes)


def draw(name: str, optics: Optics, frames_per_s: int, rounds: int, folder: Path) -> Reel:
    rules, rng, now_s, acted = preset("mkd"), Random(SEED), 0.0, []
    for script in Shift(rules, SEED).rounds(rounds, None):
        acted.append(perform(script, optics.layout, now_s, rng))
        now_s = math.ceil(acted[-1].end_s * frames_per_s) / frames_per_s
    return filmed(name, optics, Film(optics, rules, SEED), frames_per_s, acted, folder)


def filmed(
    name: str,
    optics: Optics,
    film: Film | SideFilm,
    frames_per_s: int,
    rounds: list[Performance],
    folder: Path,
) -> Reel:
    reel = Reel(name, optics, frames_per_s, rounds, folder / f"{name}.mjpeg", [])
    with reel.path.open("wb") as file:
        for acted in rounds:
            while (at_s := len(reel.sizes) / frames_per_s) < acted.end_s:
                reel.sizes.append(file.write(_jpeg(film.frame(acted, at_s))))
    return reel


def _jpeg(frame: Frame) -> bytes:
    return cv2.imencode(".jpg", frame, [cv2.IMWRITE_JPEG_QUALITY, 80])[1].tobytes()


def warm_up(
    reel: Reel, camera: NetworkCamera, table: LiveTable, each_frame: Callable[[], object] = lambda: None
) -> None:
    """Shows the bare felt until the table has its camera, and for two seconds more."""
    left = 2 * reel.frames_per_s
    bare = itertools.cycle(itertools.islice(reel.jpegs(), BARE_FRAMES))
    for jpeg in itertools.islice(bare, _GIVE_UP_S * reel.frames_per_s):
        camera.send(jpeg)
        each_frame()
        time.sleep(1 / reel.frames_per_s)
        left -= bool((table.bus.heard["status"][-1].get("camera") or {}).get("ok"))
        if not left:
            return
    raise RuntimeError(f"the table never took the camera: {table.log.read_text()}")


def play(
    reel: Reel,
    camera: NetworkCamera,
    table: LiveTable,
    wire: Wire,
    each_frame: Callable[[], object] = lambda: None,
) -> float:
    """Sends the film and its cues in real time. Returns the `time.perf_counter` of its first frame."""
    cues = deque((cue.at_s, acted.script, cue.step) for acted in reel.rounds for cue in acted.cues)
    started_s = time.perf_counter()
    for number, jpeg in enumerate(reel.jpegs()):
        at_s = number / reel.frames_per_s
        time.sleep(max(0.0, started_s + at_s - time.perf_counter()))
        camera.send(jpeg)
        each_frame()
        while cues and cues[0][0] <= at_s:
            for signal in wire.step(*cues.popleft()[1:]):
                if isinstance(signal, bytes):
                    table.port.write(signal)
                else:
                    table.bus.publish(signal.model_dump_json(exclude_defaults=True).encode())
    return started_s
