"""The controller's accuracy against the simulated dealer, on fresh seeds.

Finished shifts are saved as it goes, so an interrupted run resumes if the code has not changed.
"""

import argparse
import hashlib
import json
import secrets
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from benchmarks.figures import Figure, percentile, show
from table_controller.game.sheet.rules import PRESETS
from table_controller.simulator.noise import Noise
from table_controller.simulator.readings import Readings, read_trial
from table_controller.simulator.score import Score
from table_controller.simulator.simulation import CameraKind, run_shift

_ROOT = Path(__file__).resolve().parents[1]
_PROGRESS = _ROOT / "runs" / "simulated-progress.json"
_ROUNDS_A_SHIFT: dict[CameraKind, int] = {"1080p": 30, "4k": 15, "sightings": 360}
_ALWAYS_CAUGHT = ("split_ace_extra_card", "dealer_stood_short", "dealer_overdraw")


@dataclass
class _Tally:
    score: Score = field(default_factory=Score)
    readings: Readings = field(default_factory=Readings)
    cpu_s: float = 0
    failures: list[str] = field(default_factory=list)

    def add(self, shift: dict[str, Any]) -> None:
        counts = {name: Counter(shift["score"][name]) for name in ("planted", "missed")}
        self.score.add(Score(**shift["score"] | counts))
        self.readings.add(Readings(**shift["readings"]))
        self.cpu_s += shift["cpu_s"]
        self.failures += shift["failures"]


def _play_shift(rounds: int, seed: int, rules: str, camera: CameraKind, noise: Noise) -> dict[str, Any]:
    score, readings, failures, started_s = Score(), Readings(), [], time.process_time()
    for trial in run_shift(rounds, seed, rules, camera, noise):
        score.add(scored := trial.score())
        if camera != "sightings":
            readings.add(read_trial(trial))
        if not scored.is_clean:
            failures.append(f"{rules} seed {seed} round {trial.show.script.number}")
    cpu_s = time.process_time() - started_s
    return {"score": vars(score), "readings": vars(readings), "cpu_s": cpu_s, "failures": failures}


def _code_digest() -> str:
    digest = hashlib.sha256()
    for package in ("table_controller", "firmware_interface"):
        for path in sorted((_ROOT / package).rglob("*")):
            if path.suffix in (".py", ".onnx", ".toml"):
                digest.update(path.read_bytes())
    return digest.hexdigest()


def _load_progress(seed: int | None) -> dict[str, Any]:
    fresh = {"code": _code_digest(), "seed": secrets.randbelow(10**6) if seed is None else seed, "shifts": {}}
    saved: dict[str, Any] = json.loads(_PROGRESS.read_text()) if _PROGRESS.exists() else fresh
    return saved if saved["code"] == fresh["code"] and seed in (None, saved["seed"]) else fresh


def _save_progress(progress: dict[str, Any]) -> None:
    _PROGRESS.parent.mkdir(exist_ok=True)
    draft = _PROGRESS.with_suffix(".new")
    draft.write_text(json.dumps(progress))
    draft.replace(_PROGRESS)


def _play(camera: CameraKind, rounds: int, noise: Noise, progress: dict[str, Any], jobs: int) -> _Tally:
    """Shifts take turns at the two card designs (by the seed) and at the presets."""
    size, shifts = _ROUNDS_A_SHIFT[camera], {}
    for index, start in enumerate(range(0, rounds, size)):
        seed = progress["seed"] + 1000 * list(_ROUNDS_A_SHIFT).index(camera) + index
        shift = (
            min(size, rounds - start),
            seed,
            PRESETS[index % len(PRESETS)],
            camera,
            noise,
        )
        shifts[repr(shift)] = shift
    done, tally = progress["shifts"], _Tally()
    with ProcessPoolExecutor(jobs) as workers:
        running = {
            workers.submit(_play_shift, *shift): name for name, shift in shifts.items() if name not in done
        }
        for finished in as_completed(running):
            done[running[finished]] = finished.result()
            _save_progress(progress)
    for name in shifts:
        tally.add(done[name])
    return tally


def _figures(camera: str, tally: _Tally) -> list[Figure]:
    score, lead = tally.score, f"Simulated, {camera}: "
    placed = 1 - score.cards_misplaced / score.cards
    planted, missed = (
        sum(counts[code] for code in _ALWAYS_CAUGHT) for counts in (score.planted, score.missed)
    )
    figures = [
        Figure(lead + "rounds", f"{score.rounds}, in {tally.cpu_s:.0f} s of CPU"),
        Figure(lead + "wrong payouts released", str(score.wrong_payouts), "0", not score.wrong_payouts),
        Figure(lead + "clean rounds left unpaid", str(score.rounds_unpaid), "0", not score.rounds_unpaid),
        Figure(lead + "cards on the right hand", f"{placed:.3%} of {score.cards}", "99.9%", placed >= 0.999),
        Figure(
            lead + "planted mistakes caught",
            f"{score.mistakes_caught} of {score.mistakes_planted}",
            "99%",
            score.mistakes_caught >= 0.99 * score.mistakes_planted,
        ),
        Figure(
            lead + "split-ace, stop-short and overdraw mistakes caught",
            f"{planted - missed} of {planted}",
            "all",
            not missed,
        ),
    ]
    for what, found, most in (
        ("false errors", score.false_errors, 1),
        ("questions, surrenders aside", score.questions, 10),
    ):
        rate = 1000 * found / score.rounds
        figures.append(
            Figure(lead + what, f"{found} ({rate:.1f} in 1,000 rounds)", f"{most} in 1,000", rate <= most)
        )
    if delays := tally.readings.to_total_s:
        p95_ms = 1000 * percentile(delays, 0.95)
        what = "card at rest to its total, p95, on the simulated clock at 10 frames a second"
        figures.append(Figure(lead + what, f"{p95_ms:.0f} ms"))
        figures.append(Figure(lead + "sightings of no card, or of one twice", str(tally.readings.phantoms)))
    if tally.failures:
        figures.append(Figure(lead + "first rounds that failed", "; ".join(tally.failures[:5])))
    return figures


def measure(
    full_hd: int = 200, ultra_hd: int = 30, sightings: int = 5000, seed: int | None = None, jobs: int = 2
) -> list[Figure]:
    progress, readings, noise = _load_progress(seed), Readings(), Noise()
    figures = [Figure("Simulated: first seed", str(progress["seed"]))]
    pixels: dict[CameraKind, int] = {"1080p": full_hd, "4k": ultra_hd}
    for camera, rounds in pixels.items():
        if rounds:
            tally = _play(camera, rounds, noise, progress, jobs)
            readings.add(tally.readings)
            figures += _figures(camera, tally)
    if sightings:
        noise = readings.noise() if readings.lags_s else noise
        what = "measured through pixels" if readings.lags_s else "assumed"
        figures.append(
            Figure(
                f"Simulated, sightings: noise {what}",
                ", ".join(f"{k} {v:.3g}" for k, v in vars(noise).items()),
            )
        )
        figures += _figures("sightings", _play("sightings", sightings, noise, progress, jobs))
    _PROGRESS.unlink(missing_ok=True)
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--full-hd", type=int, default=200, help="rounds through pixels at 1080p")
    parser.add_argument("--ultra-hd", type=int, default=30, help="rounds through pixels at 4K")
    parser.add_argument("--sightings", type=int, default=5000, help="rounds on noisy sightings")
    parser.add_argument("--seed", type=int, help="the first seed; a fresh one by default")
    parser.add_argument("--jobs", type=int, default=2, help="shifts at a time")
    show(measure(**vars(parser.parse_args())))
