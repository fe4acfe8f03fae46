"""The camera's frame rate, idle cost, memory and latency, on simulated film that is drawn beforehand."""

import argparse
import math
import tempfile
import time
from pathlib import Path

import cv2
import psutil

from benchmarks.camera_reel import BARE_FRAMES, SEED, Reel, draw, play, warm_up
from benchmarks.camera_stream import NetworkCamera
from benchmarks.figures import Figure, percentile, show
from benchmarks.live import Json, LiveTable
from benchmarks.servers import Mosquitto
from table_controller.game.sheet.rules import preset
from table_controller.simulator.film import Film
from table_controller.simulator.optics import FULL_HD, ULTRA_HD
from table_controller.simulator.wire import Wire
from table_controller.vision.eye import Eye
from table_controller.vision.layout_file import save_layout
from table_controller.vision.sightings import CardRested

_STILL_S = 5
_MOST_DELAY_MS = {"1080p": 150, "4K": 250}


def _speed(reel: Reel, folder: Path) -> list[Figure]:
    """In CPU time, with evidence being recorded."""
    eye = Eye(reel.optics.layout, folder / "speed")
    capture = cv2.VideoCapture(str(reel.path), cv2.CAP_FFMPEG, [cv2.CAP_PROP_N_THREADS, 1])
    decoding_s, watching_s, done_s = 0.0, [], 0.0
    sighted: list[tuple[float, str]] = []
    for number in range(len(reel.sizes)):
        before_s = time.process_time()
        frame = capture.read()[1]
        decoded_s = time.process_time()
        seen = eye.see(frame, number / reel.frames_per_s, number / reel.frames_per_s)
        decoding_s += decoded_s - before_s
        watching_s.append(time.process_time() - decoded_s)
        # When a core of its own would have done with this frame, were none skipped.
        done_s = max(done_s, number / reel.frames_per_s) + time.process_time() - before_s
        sighted += [(done_s, each.face) for each in seen if isinstance(each, CardRested)]
    delays_ms = [
        1000
        * (
            next((at_s for at_s, face in sighted if face == piece.look and at_s > piece.laid_s), math.inf)
            - piece.laid_s
        )
        for acted in reel.rounds
        for _, piece in acted.dealt
    ]
    count = len(watching_s)
    rate = count / (decoding_s + sum(watching_s))
    parts = (
        f"decoding {1000 * decoding_s / count:.1f} ms; watching {1000 * sum(watching_s) / count:.1f} ms, "
        f"p99 {1000 * percentile(watching_s, 0.99):.0f} ms"
    )
    idle = _still_cores(reel, folder)
    return [
        Figure(
            f"Frames a second on one core, {reel.name}",
            f"{rate:.0f} ({parts})",
            f"≥ {reel.frames_per_s}",
            rate >= reel.frames_per_s,
        ),
        Figure(
            f"Card at rest to its sighting, with a core to itself, {reel.name}",
            f"p50 {percentile(delays_ms, 0.5):.0f} ms, p95 {percentile(delays_ms, 0.95):.0f} ms",
        ),
        Figure(f"A still table beyond decoding, {reel.name}", f"{idle:.3f} cores", "< 0.1", idle < 0.1),
    ]


def _still_cores(reel: Reel, folder: Path) -> float:
    """With a whole round's cards down."""
    acted = max(reel.rounds, key=lambda acted: len(acted.dealt))
    dealt_s = acted.dealt[-1][1].rests()[-1][0] + 0.8
    film, eye = Film(reel.optics, preset("mkd"), SEED), Eye(reel.optics.layout, folder / "still")
    count, spent_s = _STILL_S * reel.frames_per_s, []
    for number in range(2 * count):
        frame = film.frame(acted if number >= BARE_FRAMES else None, dealt_s)
        before_s = time.process_time()
        eye.see(frame, number / reel.frames_per_s, number / reel.frames_per_s)
        spent_s.append(time.process_time() - before_s)
    return sum(spent_s[count:]) / _STILL_S


def _live(reel: Reel, folder: Path) -> list[Figure]:
    """A real table: the film through a network camera, the shoe on a pseudo-terminal, and Mosquitto."""
    save_layout(reel.optics.layout, folder / "layout.toml")
    with Mosquitto(folder / "broker") as broker, NetworkCamera() as camera:
        flags = ("--camera", camera.url, "--layout", str(folder / "layout.toml"), "--rules", "mkd")
        with LiveTable(folder, broker.url, *flags, shoe_format="bee-text") as table:
            warm_up(reel, camera, table)
            started_s = play(reel, camera, table, Wire(camera=True, shoe_format="bee-text"))
            children = psutil.Process(table.process.pid).children()
            table_mb, camera_mb = peak_mb(table.process.pid), sum(peak_mb(child.pid) for child in children)
            delays_ms = card_delays_ms(reel, table, started_s)
    p50, p95 = percentile(delays_ms, 0.5), percentile(delays_ms, 0.95)
    return [
        Figure(
            f"Card at rest to its total on MQTT, {reel.name} at {reel.frames_per_s} frames a second",
            f"p50 {p50:.0f} ms, p95 {p95:.0f} ms ({len(delays_ms)} cards)",
            f"p95 ≤ {_MOST_DELAY_MS[reel.name]} ms",
            p95 <= _MOST_DELAY_MS[reel.name],
        ),
        Figure(
            f"Peak memory, {reel.name}",
            f"camera {camera_mb:.0f} MB, table {table_mb:.0f} MB",
            "< 500 MB together",
            camera_mb + table_mb < 500,
        ),
    ]


def card_delays_ms(reel: Reel, table: LiveTable, started_s: float) -> list[float]:
    """From each card's coming to rest until its total reached MQTT."""
    arrivals = table.bus.arrivals["state"]
    states = [arrivals.get() for _ in range(arrivals.qsize())]
    return [
        1000 * (_shown_s(states, acted.script.number, count) - started_s - piece.path.moves[1].end_s)
        for acted in reel.rounds
        for count, (_, piece) in enumerate(acted.dealt, 1)
    ]


def _shown_s(states: list[tuple[float, Json]], round: int, cards: int) -> float:
    def cards_in(state: Json) -> int:
        return sum(len(hand["cards"]) for hand in (state["dealer"], *state["hands"]))

    shown = (at_s for at_s, state in states if state["round"] == round and cards_in(state) >= cards)
    return next(shown, float("inf"))


def peak_mb(pid: int) -> float:
    status = Path(f"/proc/{pid}/status").read_text()
    return int(status.partition("VmHWM:")[2].split()[0]) / 1024


def measure(rounds: int = 4, sizes: tuple[str, ...] = ("1080p", "4K")) -> list[Figure]:
    cv2.setNumThreads(0)
    figures = []
    for name, optics, frames_per_s in (("1080p", FULL_HD, 30), ("4K", ULTRA_HD, 10)):
        if name in sizes:
            with tempfile.TemporaryDirectory() as scratch:
                reel = draw(name, optics, frames_per_s, rounds, Path(scratch))
                figures += [*_speed(reel, Path(scratch)), *_live(reel, Path(scratch))]
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4)
    parser.add_argument("--sizes", nargs="+", choices=("1080p", "4K"), default=("1080p", "4K"))
    options = parser.parse_args()
    show(measure(options.rounds, tuple(options.sizes)))
