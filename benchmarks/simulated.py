"""The controller's accuracy against dealers with habits and sensors with noise, on fresh seeds.

Finished shifts are saved as it goes, so an interrupted run resumes if the code has not changed.
"""

import argparse
import json
import secrets
import time
from collections import Counter
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from benchmarks.figures import Figure, percentile, show
from benchmarks.simulated_shift import ROOT, ShiftPlan, digest, play
from table_controller.game.sheet.rules import PRESETS
from table_controller.simulator.score import Score
from table_controller.simulator.simulation import CameraKind

_PROGRESS = ROOT / "runs" / "simulated-progress.json"
_FAILURES = ROOT / "runs" / "simulated-failures.txt"
_ALWAYS_CAUGHT = ("split_ace_extra_card", "dealer_stood_short", "dealer_overdraw")
_HABITS = {"fitted": ("fitted",), "held-out": ("held-out",), "both": ("fitted", "held-out")}
# Shifts are short, so that there are many dealers. The table must learn each afresh.
_ROUNDS_A_SHIFT: dict[CameraKind, int] = {"1080p": 10, "4k": 10, "sightings": 50}
_HARSHEST_EVERY = 4


@dataclass
class _Tally:
    score: Score = field(default_factory=Score)
    fusion_ms: Counter[str] = field(default_factory=Counter)
    tracker: Counter[str] = field(default_factory=Counter)
    shifts: int = 0
    cpu_s: float = 0

    def add(self, shift: dict[str, Any]) -> None:
        counts = {name: Counter(each) for name, each in shift["score"].items() if isinstance(each, dict)}
        self.score.add(Score(**shift["score"] | counts))
        self.fusion_ms.update(shift["fusion_ms"])
        self.tracker.update(shift["tracker"])
        self.shifts += 1
        self.cpu_s += shift["cpu_s"]


def _plans(rounds: dict[CameraKind, int], habits: tuple[str, ...], seed: int) -> list[ShiftPlan]:
    """In an order that leaves every kind as far along as the others, wherever a run stops."""
    plans = []
    for camera, total in rounds.items():
        size = _ROUNDS_A_SHIFT[camera]
        for index, start in enumerate(range(0, total, size)):
            turn, group = divmod(index, len(habits))
            is_harshest = camera == "sightings" and turn % _HARSHEST_EVERY == _HARSHEST_EVERY - 1
            # Seeds' parity chooses the card design, which must not go with the habits.
            its_seed = (
                seed + 100_000 * list(rounds).index(camera) + 10_000 * (habits[group] != "fitted") + turn
            )
            plan = ShiftPlan(
                camera,
                habits[group],
                "harshest" if is_harshest else "harsh",
                PRESETS[its_seed % len(PRESETS)],
                its_seed,
                min(size, total - start),
            )
            plans.append((start / total, plan))
    return [plan for _, plan in sorted(plans)]


def _load_progress(seed: int | None) -> dict[str, Any]:
    code = digest("table_controller", "firmware_interface")
    fresh = {"code": code, "seed": secrets.randbelow(10**6) if seed is None else seed, "shifts": {}}
    saved: dict[str, Any] = json.loads(_PROGRESS.read_text()) if _PROGRESS.exists() else fresh
    return saved if saved["code"] == fresh["code"] and seed in (None, saved["seed"]) else fresh


def _play_all(plans: list[ShiftPlan], progress: dict[str, Any], jobs: int, minutes: float) -> None:
    done, end_s = progress["shifts"], time.monotonic() + 60 * minutes
    _PROGRESS.parent.mkdir(exist_ok=True)
    workers = ProcessPoolExecutor(jobs)
    try:
        running = {workers.submit(play, plan): plan for plan in plans if str(plan) not in done}
        for finished in as_completed(running):
            if error := finished.exception():
                raise RuntimeError(f"This shift crashed: simulate {running[finished]}") from error
            done[str(running[finished])] = finished.result()
            draft = _PROGRESS.with_suffix(".new")
            draft.write_text(json.dumps(progress))
            draft.replace(_PROGRESS)
            if time.monotonic() > end_s:
                break
    finally:
        workers.shutdown(cancel_futures=True)


def _kinds(counts: Counter[str]) -> str:
    return "".join(f"\n  {kind} {count}" for kind, count in counts.most_common())


def _figures(name: str, tally: _Tally) -> list[Figure]:
    score, lead, is_pixels = tally.score, f"Simulated, {name}: ", name.startswith("pixels")
    planted, missed = (
        sum(counts[code] for code in _ALWAYS_CAUGHT) for counts in (score.planted, score.missed)
    )
    lost = "".join(
        f"\n  {code} missed {n} of {score.planted[code]}" for code, n in score.missed.most_common()
    )
    most_false, most_asked = (0, 1) if is_pixels else (1, 5)
    cards = tally.tracker["cards"]
    errors = ", ".join(
        f"{kind} {n / cards:.1%}" for kind, n in sorted(tally.tracker.items()) if kind != "cards"
    )
    return [
        Figure(lead + "rounds", f"{score.rounds} in {tally.shifts} shifts, {tally.cpu_s:.0f} s of CPU"),
        Figure(lead + "wrong payouts shown", str(score.wrong_payouts), "0", not score.wrong_payouts),
        Figure(
            lead + "false errors",
            f"{score.false_errors}, of which {score.false_in_clean_rounds} in clean rounds"
            + _kinds(score.false),
            f"{most_false} in 5,000 rounds" if most_false else "0",
            5000 * score.false_errors <= most_false * score.rounds,
        ),
        Figure(
            lead + "questions, surrenders aside",
            f"{score.questions} ({100 * score.questions / score.rounds:.1f} in 100 rounds)"
            + _kinds(score.asked),
            f"{most_asked} in 100",
            100 * score.questions <= most_asked * score.rounds,
        ),
        Figure(
            lead + "mistakes caught under the right code",
            f"{score.mistakes_caught} of {score.mistakes_planted}" + lost,
            "99.5%",
            score.mistakes_caught >= 0.995 * score.mistakes_planted,
        ),
        Figure(
            lead + "split aces, stops short, overdraws", f"{planted - missed} of {planted}", "all", not missed
        ),
        Figure(
            lead + "stops short alarmed at once",
            f"{score.short_stops_alarmed} of {score.planted['dealer_stood_short']}; "
            f"{score.false_alarms} false alarms",
        ),
        Figure(
            lead + "rounds to confirm; clean ones unpaid", f"{score.rounds_to_confirm}; {score.rounds_unpaid}"
        ),
        Figure(lead + "cards misplaced", f"{score.cards_misplaced} of {score.cards}"),
        Figure(lead + "the tracker's errors, a card", errors),
    ]


def _fusion_time(counts: Counter[str]) -> Figure:
    what = "Simulated: fusion's CPU time an input, with seven boxes"
    if not (times := list(map(float, counts.elements()))):
        return Figure(what, "no such round was dealt")
    p50, p99 = percentile(times, 0.5), percentile(times, 0.99)
    return Figure(
        what, f"p50 {p50} ms, p99 {p99} ms, most {max(times)} ms, of {len(times)}", "p99 5 ms", p99 <= 5
    )


def measure(
    full_hd: int = 280,
    ultra_hd: int = 20,
    sightings: int = 20_000,
    habits: str = "both",
    seed: int | None = None,
    jobs: int = 2,
    minutes: float = float("inf"),
) -> list[Figure]:
    progress = _load_progress(seed)
    plans = _plans(
        {"1080p": full_hd, "4k": ultra_hd, "sightings": sightings}, _HABITS[habits], progress["seed"]
    )
    with suppress(KeyboardInterrupt):
        _play_all(plans, progress, jobs, minutes)
    done = {plan: progress["shifts"][str(plan)] for plan in plans if str(plan) in progress["shifts"]}
    tallies: dict[str, _Tally] = {}
    for plan, shift in done.items():
        through = f"{plan.noise} sightings" if plan.camera == "sightings" else "pixels"
        tallies.setdefault(f"{through}, {plan.habits}", _Tally()).add(shift)
    failures = sorted(failure for shift in done.values() for failure in shift["failures"])
    _FAILURES.write_text("".join(f"{failure}\n" for failure in failures))
    if is_whole := len(done) == len(plans):
        _PROGRESS.unlink(missing_ok=True)
    return [
        Figure("Simulated: first seed", str(progress["seed"])),
        Figure(
            "Simulated: shifts dealt; run again for the rest", f"{len(done)} of {len(plans)}", "all", is_whole
        ),
        *(figure for name in sorted(tallies) for figure in _figures(name, tallies[name])),
        _fusion_time(sum((tally.fusion_ms for tally in tallies.values()), Counter())),
        Figure("Simulated: rounds that failed", f"{len(failures)}, listed in {_FAILURES.relative_to(ROOT)}"),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    parser.add_argument("--full-hd", type=int, help="rounds through pixels at 1080p; 280")
    parser.add_argument("--ultra-hd", type=int, help="rounds through pixels at 4K; 20")
    parser.add_argument("--sightings", type=int, help="rounds on noisy sightings; 20,000")
    parser.add_argument(
        "--habits", choices=_HABITS, help="both by default; use fitted while changing the table"
    )
    parser.add_argument("--seed", type=int, help="the first seed; a fresh one by default")
    parser.add_argument("--jobs", type=int, help="shifts at a time; 2")
    parser.add_argument("--minutes", type=float, help="stop after about this long, and report so far")
    show(measure(**vars(parser.parse_args())))
