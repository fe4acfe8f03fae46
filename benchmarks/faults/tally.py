"""Many runs, added up."""

from rich.progress import track

from benchmarks.faults.run import ROUNDS, Archive, run
from benchmarks.figures import Figure


def measure(runs: int = 10_000, first_seed: int = 0) -> list[Figure]:
    failed: dict[int, str] = {}
    faults = held = displaced = 0
    with Archive() as archive:
        for seed in track(range(first_seed, first_seed + runs), "Fault simulation", transient=True):
            report = run(seed, archive)
            faults += len(report.plan.faults)
            held += report.held
            displaced += report.holes_displaced
            if report.violations:
                failed[seed] = report.violations[0]
    examples = "".join(f"; seed {seed}: {why}" for seed, why in list(failed.items())[:20])
    return [
        Figure(
            f"Fault runs that broke a guarantee, of {runs} ({faults} faults)",
            f"{len(failed)}{examples}",
            "0",
            not failed,
        ),
        Figure(f"Rounds held or left unpaid, of {runs * ROUNDS}", str(held)),
        Figure(
            "Hole cards displaced by a message that vanished with no sign, with no camera", str(displaced)
        ),
    ]
