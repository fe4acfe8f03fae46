"""What two side cameras cost a real table: cores, memory, and the time from a card at rest to its total."""

import itertools
import tempfile
import time
from collections.abc import Iterator
from contextlib import ExitStack
from pathlib import Path
from random import Random

import cv2
import psutil

from benchmarks.camera import card_delays_ms
from benchmarks.camera_reel import SEED, Reel, filmed, play, warm_up
from benchmarks.camera_stream import NetworkCamera
from benchmarks.figures import Figure, percentile, show
from benchmarks.live import LiveTable
from benchmarks.servers import Mosquitto
from table_controller.game.sheet.rules import preset
from table_controller.simulator.chips.shift import ChipShift
from table_controller.simulator.chips.side_cameras import installed
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.side_optics import SIDE_CAMERAS
from table_controller.simulator.choreography import perform
from table_controller.simulator.choreography.wagers import ChipHabits, draw_chip_habits
from table_controller.simulator.film import Film
from table_controller.simulator.motion import Performance
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.wire import Wire
from table_controller.vision.layout_file import save_layout
from table_controller.vision.side.files import SideFiles

_OVERHEAD_FRAMES_PER_S, _SIDE_FRAMES_PER_S = 20, 10


def _rounds(count: int, habits: ChipHabits) -> Iterator[Performance]:
    """Every box is played, and every stake is keyed."""
    shift, rng, now_s = ChipShift(habits.rules, SEED, spread=False), Random(SEED), 2.0
    for _ in range(count):
        yield (acted := perform(shift.next_to_warm_up(), FULL_HD.layout, now_s, rng, chips=habits))
        now_s = acted.end_s


def _run(overhead: Reel, sides: list[Reel], folder: Path) -> tuple[float, float, list[float]]:
    """The cores and the memory of the table with all its children, and each card's delay."""
    with ExitStack() as running:
        broker, camera = running.enter_context(Mosquitto(folder / "broker")), NetworkCamera()
        cameras = [running.enter_context(each) for each in (camera, *(NetworkCamera() for _ in sides))]
        sources = (
            f'{reel.name} = {{ source = "{c.url}" }}\n' for reel, c in zip(sides, cameras[1:], strict=True)
        )
        (folder / "table.toml").write_text(
            f'[camera]\nsource = "{camera.url}"\n[side_cameras]\n' + "".join(sources)
        )
        save_layout(FULL_HD.layout, folder / "layout.toml")
        flags = (
            "--config",
            str(folder / "table.toml"),
            "--layout",
            str(folder / "layout.toml"),
            "--rules",
            "mkd",
        )
        table = running.enter_context(LiveTable(folder, broker.url, *flags, shoe_format="bee-text"))
        films: list[Iterator[bytes]] = [itertools.cycle(itertools.islice(reel.jpegs(), 4)) for reel in sides]
        frames = itertools.count()

        def send_sides() -> None:
            if next(frames) % (_OVERHEAD_FRAMES_PER_S // _SIDE_FRAMES_PER_S) == 0:
                for film, side in zip(films, cameras[1:], strict=True):
                    side.send(next(film, b""))

        warm_up(overhead, camera, table, send_sides)
        films, process = [reel.jpegs() for reel in sides], psutil.Process(table.process.pid)
        family = [process, *process.children(recursive=True)]
        before_s = sum(sum(each.cpu_times()[:2]) for each in family)
        started_s = play(overhead, camera, table, Wire(camera=True, shoe_format="bee-text"), send_sides)
        cores = (sum(sum(each.cpu_times()[:2]) for each in family) - before_s) / (
            time.perf_counter() - started_s
        )
        memory_mb = sum(each.memory_full_info().pss for each in family) / 2**20
        return cores, memory_mb, card_delays_ms(overhead, table, started_s)


def measure(rounds: int = 2) -> list[Figure]:
    cv2.setNumThreads(1)
    habits = draw_chip_habits(rules := preset("mkd"), SEED)
    acted = list(_rounds(rounds, habits))
    with tempfile.TemporaryDirectory() as scratch:
        alone, three = Path(scratch) / "alone", Path(scratch) / "three"
        alone.mkdir()
        film = Film(FULL_HD, rules, SEED)
        overhead, sides = filmed("overhead", FULL_HD, film, _OVERHEAD_FRAMES_PER_S, acted, alone), []
        for side in SIDE_CAMERAS:
            side_film = SideFilm(side, FULL_HD, rules, SEED)
            installed(side_film, SideFiles(three / "data", side.name), FULL_HD.layout, habits.house, SEED)
            sides.append(filmed(side.name, FULL_HD, side_film, _SIDE_FRAMES_PER_S, acted, three))
        (_, _, without_ms), (cores, memory_mb, delays_ms) = (
            _run(overhead, [], alone),
            _run(overhead, sides, three),
        )
    with_p95, without_p95 = (percentile(each, 0.95) for each in (delays_ms, without_ms))
    return [
        Figure("A full table and its three 1080p cameras", f"{cores:.2f} cores", "1.5", cores <= 1.5),
        Figure("Their memory, shared pages counted once", f"{memory_mb:.0f} MB", "700 MB", memory_mb <= 700),
        Figure(
            f"A card at rest to its total, p95 of {len(delays_ms)}",
            f"{with_p95:.0f} ms, and {without_p95:.0f} ms with no side camera",
            "within 20%",
            with_p95 <= 1.2 * without_p95,
        ),
    ]


if __name__ == "__main__":
    show(measure())
