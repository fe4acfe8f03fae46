"""A real table watches film for an hour: does anything grow, and do keys stay quick beside vision?"""

import itertools
import statistics
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.camera_reel import Reel, draw, play, warm_up
from benchmarks.camera_stream import NetworkCamera
from benchmarks.figures import Figure, percentile, show
from benchmarks.live import LiveTable
from benchmarks.servers import Mosquitto
from benchmarks.soak import Footprint
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.wire import Wire
from table_controller.vision.layout_file import save_layout

FRAMES_PER_S = 10
ROUNDS_A_REEL = 2
_key_ids = itertools.count()


def _play_once(reel: Reel, camera: NetworkCamera, table: LiveTable, wire: Wire) -> list[float]:
    """Returns the milliseconds from each key to its reply. A key follows each frame, just as vision works."""
    sent_s: dict[str, float] = {}

    def key() -> None:
        sent_s[name := f"key{next(_key_ids)}"] = time.perf_counter()
        table.bus.publish({"id": name, "do": "cancel_call"})

    play(reel, camera, table, wire, key)
    times_ms = []
    while sent_s:
        at_s, reply = table.bus.arrivals["reply"].get(timeout=30)
        if reply["id"] in sent_s:
            times_ms.append((at_s - sent_s.pop(reply["id"])) * 1000)
    return times_ms


def measure(minutes: int = 60) -> list[Figure]:
    with tempfile.TemporaryDirectory() as scratch, NetworkCamera() as camera:
        folder, wire = Path(scratch), Wire(camera=True, shoe_format="bee-text")
        reel = draw("1080p", FULL_HD, FRAMES_PER_S, ROUNDS_A_REEL, folder)
        save_layout(reel.optics.layout, folder / "layout.toml")
        flags = ("--camera", camera.url, "--layout", str(folder / "layout.toml"))
        with (
            Mosquitto(folder / "broker") as broker,
            LiveTable(folder, broker.url, *flags, shoe_format="bee-text") as table,
        ):
            warm_up(reel, camera, table)
            reels_ms, footprints, end_s = [], [], time.monotonic() + 60 * minutes
            while time.monotonic() < end_s:
                reels_ms.append(_play_once(reel, camera, table, wire))
                footprints.append(Footprint.of(table.process.pid))
            rounds = len({result["round"] for result in table.bus.heard["results"]})
    keys_ms = list(itertools.chain(*reels_ms))
    first_ms, last_ms, p99 = (
        statistics.median(reels_ms[0]),
        statistics.median(reels_ms[-1]),
        percentile(keys_ms, 0.99),
    )
    return [
        Figure(
            f"Rounds followed in {minutes} minutes of film", f"{rounds} of {ROUNDS_A_REEL * len(reels_ms)}"
        ),
        footprints[0].figure("Table and camera, from the first reel to the last", footprints[-1]),
        Figure(
            "Key to reply, median, first reel and last",
            f"{first_ms:.1f} → {last_ms:.1f} ms",
            "flat",
            last_ms <= 1.25 * first_ms,
        ),
        Figure(
            "Key to reply with vision running",
            f"p99 {p99:.1f} ms ({len(keys_ms)} keys)",
            "p99 ≤ 10 ms",
            p99 <= 10,
        ),
    ]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
