"""How long the card reader takes: a whole photograph on two cores, and one hand's region on one."""

import argparse
import statistics
import time
from collections.abc import Callable, Iterable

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


def measure(every: int = 1) -> list[Figure]:
    cv2.setNumThreads(1)
    live, whole = CardReader(threads=1), CardReader(threads=2)
    pictures = (load_picture(photograph.path) for photograph in photographs(SHARED)[::every])
    regions = (cascade(seed)[0] for seed in range(0, 300, every))
    return [
        _timed(
            "Reading a real photograph, two cores",
            lambda picture: whole.read_backs(picture, faces=whole.read(picture)),
            pictures,
            36,
        ),
        _timed(
            "Reading a three-card hand in 256 px square, one core",
            lambda region: live.read_indices(region, JUMBO_MM * PX_PER_MM),
            regions,
            5,
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--every", type=int, default=1, help="take every Nth picture")
    show(measure(parser.parse_args().every))
