"""What recording costs a table, and how fast a recording replays. Times of film are CPU time."""

import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import cv2
import numpy as np

from benchmarks.figures import SHARED, Figure, show
from benchmarks.latency import without_camera
from benchmarks.servers import Mosquitto
from table_controller.journal.entry import Entry, Kind
from table_controller.recording.folder import Recording, open_recording
from table_controller.recording.lines import MAIN_CAMERA
from table_controller.recording.replaying import Replay
from table_controller.vision.film import film_frames
from table_controller.vision.footage import FootageWriter

# In grey levels. A drawn film has no noise, and would be smaller than any camera's.
SENSOR_NOISE = 2.5


def _replayed(recording: Recording) -> tuple[dict[int, object], float]:
    """Each round's hands and payouts, and how many times faster than play that went."""
    started_s = time.process_time()
    with Replay(recording) as replay:
        entries = [told for told in replay.run() if isinstance(told, Entry) and told.kind == Kind.RESULT]
    results = [entry.data["result"] for entry in entries]
    rounds: dict[int, object] = {r["round"]: (r["hands"], r["dealer"], r["payouts"]) for r in results}
    return rounds, replay.now_s / (time.process_time() - started_s)


def _film(recording: Recording, copy: Path) -> list[Figure]:
    rng, writer, spent_s, frames, at_s = np.random.default_rng(0), FootageWriter(copy), 0.0, 0, 0.0
    noise = rng.normal(0, SENSOR_NOISE, (2300, 4000, 1)).round().astype(np.int8).repeat(3, axis=2)
    for frame, at_s in film_frames(recording.films[MAIN_CAMERA][0]):
        (top, left), (height, width) = rng.integers(0, 128, 2), frame.shape[:2]
        noisy = cv2.add(frame, noise[top : top + height, left : left + width], dtype=cv2.CV_8U)
        started_s = time.thread_time()
        writer.add(noisy, at_s)
        spent_s, frames = spent_s + time.thread_time() - started_s, frames + 1
    writer.close()
    before, speed = _replayed(recording)
    after, _ = _replayed(replace(recording, films={MAIN_CAMERA: (copy,)}))
    same = sum(after.get(number) == each for number, each in before.items())
    return [
        Figure(f"Encoding a frame of {width}x{height}", f"{1000 * spent_s / frames:.1f} ms"),
        Figure(
            f"Film at {frames / at_s:.0f} frames a second",
            f"{copy.stat().st_size / at_s * 3.6e-6:.1f} GB an hour",
        ),
        Figure("Replay, on one core", f"{speed:.1f} times real time", "> 1", speed > 1),
        Figure(
            "Rounds the same from the encoded film", f"{same} of {len(before)}", "All", same == len(before)
        ),
    ]


def measure(path: Path = SHARED / "recordings/careless-split") -> list[Figure]:
    cv2.setNumThreads(0)
    with tempfile.TemporaryDirectory() as scratch, Mosquitto(Path(scratch) / "broker") as broker:
        folder = Path(scratch)
        figures = _film(open_recording(path), folder / "film.mkv") if path.exists() else []
        for name, flags in (("plain", ()), ("recording", ("--record", str(folder / "kept")))):
            (folder / name).mkdir()
            *_, over_bare, _ = without_camera(folder / name, broker, 15, *flags)
            figures.append(replace(over_bare, what=f"{over_bare.what}, {name}"))
    return figures


if __name__ == "__main__":
    show(measure(*map(Path, sys.argv[1:])))
