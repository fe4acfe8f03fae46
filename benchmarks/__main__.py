"""Runs every benchmark, or those named, and prints one table. Use an idle machine."""

import sys
from importlib import import_module

from benchmarks.figures import Figure, show

BENCHMARKS = (
    *("latency", "audit", "display"),
    *("edge", "players"),
    *("reader_studio", "reader", "reader_tables", "reader_live", "reader_speed"),
    *("camera", "camera_tracking", "simulated", "recording"),
    *("chip_counter", "chips", "three_cameras"),
    *("floor", "floor_archive", "floor_cluster"),
    *("crashes", "faults", "soak", "video_soak"),
)

figures: list[Figure] = []
for name in sys.argv[1:] or BENCHMARKS:
    if name not in BENCHMARKS:
        sys.exit(f"There is no benchmark {name!r}. They are: {', '.join(BENCHMARKS)}.")
    print(f"Measuring {name}…", file=sys.stderr)
    figures += import_module(f"benchmarks.{name}").measure()
show(figures)
sys.exit(any(figure.met is False for figure in figures))
