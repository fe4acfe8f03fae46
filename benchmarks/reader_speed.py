"""How long the card reader takes: a whole photograph on two cores, and one hand's region on one."""

import argparse
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import cast
from unittest import mock

import cv2

from benchmarks.figures import SHARED, Figure, percentile, show
from rigs.drawn_cards import JUMBO_MM, PX_PER_MM, cascade
from rigs.real_cards import photographs
from table_controller.vision.pictures import load_picture
from table_controller.vision.reader import CardReader
from table_controller.vision.reader.crops import Image


def _timed(what: str, read: Callable[[Image], object], pictures: Iterable[Image], target_ms: int) -> Figure:
    times_ms = []
    for picture in pictures:
        started = time.perf_counter()
        read(picture)
        times_ms.append((time.perf_counter() - started) * 1000)
    mean_ms = statistics.mean(times_ms)
    measured = f"mean {mean_ms:.1f} ms, 95th percentile {percentile(times_ms, 0.95):.1f} ms"
    return Figure(what, measured, f"mean {target_ms} ms", mean_ms <= target_ms)


def _photographs(every: int) -> Iterable[Image]:
    return (load_picture(photograph.path) for photograph in photographs(SHARED)[::every])


def _regions(every: int) -> Iterable[Image]:
    return (cascade(seed)[0] for seed in range(0, 300, every))


def _read_whole(reader: CardReader, picture: Image) -> None:
    """All that `table-controller read` asks for. The first release found no backs."""
    faces = reader.read(picture)
    if hasattr(reader, "read_backs"):
        reader.read_backs(picture, faces=faces)


def _read_region(reader: CardReader, region: Image) -> None:
    reader.read_indices(region, JUMBO_MM * PX_PER_MM)


def measure(every: int = 1) -> list[Figure]:
    cv2.setNumThreads(1)
    whole, live = partial(_read_whole, CardReader(threads=2)), partial(_read_region, CardReader(threads=1))
    return [
        _timed("Reading a real photograph, two cores", whole, _photographs(every), 36),
        _timed("Reading a three-card hand in 256 px square, one core", live, _regions(every), 5),
    ]


def _reader_of(commit: str) -> CardReader:
    """That commit's code and weights, loaded beside today's."""
    archive = subprocess.check_output(["git", "archive", commit], cwd=Path(__file__).parents[1])
    with tempfile.TemporaryDirectory() as folder:
        subprocess.run(["tar", "-x", "-C", folder], input=archive, check=True)
        with mock.patch.dict(sys.modules), mock.patch("sys.path", [folder, *sys.path]):
            for name in [name for name in sys.modules if name.startswith("table_controller")]:
                del sys.modules[name]
            return cast(CardReader, import_module("table_controller.vision.reader").CardReader())


def compare(commit: str, every: int = 1) -> list[Figure]:
    """CPU time on one core. The two readers take turns to go first, so that neither has the warmer cache."""
    cv2.setNumThreads(1)
    readers, figures = (CardReader(), _reader_of(commit)), []
    for what, read, pictures, most in (
        ("A real photograph", _read_whole, _photographs(every), 1.3),
        ("A three-card hand", _read_region, _regions(every), 1.0),
    ):
        times_ms: tuple[list[float], ...] = [], []
        for number, picture in enumerate(pictures):
            for turn in (number % 2, 1 - number % 2):
                started = time.process_time()
                read(readers[turn], picture)
                times_ms[turn].append((time.process_time() - started) * 1000)
        now_ms, then_ms = map(statistics.mean, times_ms)
        measured = f"{now_ms:.2f} ms against {then_ms:.2f} ms: {now_ms / then_ms:.2f} times"
        figures.append(
            Figure(f"{what}, beside {commit}", measured, f"{most} times", now_ms <= most * then_ms)
        )
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth picture")
    parser.add_argument("--beside", metavar="COMMIT", help="compare with the reader of that commit")
    options = parser.parse_args()
    show(compare(options.beside, options.every) if options.beside else measure(options.every))
