"""Stakes read, slips caught and false alarms, at simulated tables with true chips, on fresh seeds.

Each shift is another house, with its own chips, lamps and rules. A run resumes after its last whole shift.
"""

import argparse
import pickle
import secrets
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

from benchmarks.figures import Figure, show
from benchmarks.simulated_shift import ROOT, digest
from table_controller.game.sheet.rules import PRESETS
from table_controller.simulator.chips.score import MISPAY_WITHIN_S, ChipScore, score_chips
from table_controller.simulator.simulation import CameraKind, ChipsKind, run_shift
from table_controller.vision.chips import ChipSetError

_ROUNDS_A_SHIFT = 20
_SLIP_EVERY = 2


def _play(kept: Path, camera: CameraKind, chips: ChipsKind, seed: int) -> ChipScore:
    path = kept / f"{camera}-{chips}-{seed}.pickle"
    if not path.exists():
        score, rules = ChipScore(), PRESETS[seed % len(PRESETS)]
        trials = run_shift(_ROUNDS_A_SHIFT, seed, rules, camera, mistake_every=_SLIP_EVERY, chips=chips)
        with suppress(ChipSetError):
            for trial in trials:
                if not (trial.show.script.chips and trial.show.script.chips.is_warm_up):
                    score.add(score_chips(trial))
        path.write_bytes(pickle.dumps(score))
    found: ChipScore = pickle.loads(path.read_bytes())
    return found


def _figures(name: str, score: ChipScore) -> list[Figure]:
    def by_kind(some: dict[str, int], of: dict[str, int]) -> str:
        return "".join(f"\n  {kind} {some.get(kind, 0)} of {count}" for kind, count in sorted(of.items()))

    stakes, read = score.stakes.total(), score.read.total()
    planted, caught, false = score.planted.total(), score.caught.total(), score.false_alarms.total()
    in_time = sum(delay_s <= MISPAY_WITHIN_S for delay_s in score.mispay_delays_s)
    lead = f"Simulated, {name}: "
    of_stakes = [
        Figure(
            lead + "stakes read with no question",
            f"{read} of {stakes}" + by_kind(score.read, score.stakes),
            "97%",
            read >= 0.97 * stakes,
        ),
        Figure(lead + "wrong amounts shown", str(score.wrong_amounts), "0", not score.wrong_amounts),
    ]
    return [
        Figure(lead + "rounds", str(score.rounds)),
        *(of_stakes if stakes else ()),
        Figure(
            lead + "slips caught",
            f"{caught} of {planted}" + by_kind(score.caught, score.planted),
            "95%",
            caught >= 0.95 * planted,
        ),
        Figure(
            lead + f"mispays flagged within {MISPAY_WITHIN_S:g} s",
            f"{in_time} of {len(score.mispay_delays_s)}",
            "all",
            in_time == len(score.mispay_delays_s),
        ),
        Figure(
            lead + "false alarms",
            f"{false} in {score.bets} bets"
            + "".join(f"\n  {kind} {n}" for kind, n in score.false_alarms.items()),
            "1 in 1,000",
            1000 * false <= score.bets,
        ),
    ]


def measure(
    pixels: int = 300, sightings: int = 300, overhead: int = 100, seed: int | None = None, jobs: int = 2
) -> list[Figure]:
    kept = ROOT / "runs" / "chips" / digest("table_controller")
    kept.mkdir(parents=True, exist_ok=True)
    if seed is None:
        if not (kept / "seed").exists():
            (kept / "seed").write_text(str(secrets.randbelow(10**6)))
        seed = int((kept / "seed").read_text())
    kinds: tuple[tuple[str, CameraKind, ChipsKind, int], ...] = (
        ("side cameras through pixels", "sightings", "1080p", pixels),
        ("side cameras on noisy sightings", "sightings", "sightings", sightings),
        ("the overhead camera alone, through pixels", "1080p", "overhead", overhead),
    )
    figures = [Figure("Simulated: first seed", str(seed))]
    with ProcessPoolExecutor(jobs) as workers:
        for name, camera, chips, rounds in kinds:
            total, seeds = ChipScore(), range(seed, seed + rounds // _ROUNDS_A_SHIFT)
            scores = list(workers.map(partial(_play, kept, camera, chips), seeds))
            for score in scores:
                total.add(score)
            if refused := sum(not score.rounds for score in scores):
                figures.append(
                    Figure("Houses whose chips could not be enrolled", f"{refused} of {len(seeds)}")
                )
            figures += _figures(name, total) if total.rounds else []
    return figures


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, argument_default=argparse.SUPPRESS)
    for flag in ("pixels", "sightings", "overhead"):
        parser.add_argument(f"--{flag}", type=int, metavar="ROUNDS")
    parser.add_argument("--seed", type=int)
    parser.add_argument("--jobs", type=int)
    show(measure(**vars(parser.parse_args())))
