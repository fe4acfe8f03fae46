"""One seeded run: a few clean rounds under a few faults, and then the checks."""

import logging
import shutil
import tempfile
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import Self

from benchmarks.faults import checks
from benchmarks.faults.plan import Plan
from benchmarks.faults.rig import Rig
from benchmarks.faults.staff import Dealer
from table_controller.floor.database import Database
from table_controller.floor.ingest import Ingest
from table_controller.game.sheet.rules import PRESETS
from table_controller.simulator.choreography import perform
from table_controller.simulator.glimpses import Glimpses
from table_controller.simulator.motion import Performance
from table_controller.simulator.noise import Noise
from table_controller.simulator.score import Trial
from table_controller.simulator.shift import Shift
from table_controller.simulator.tables import table_config
from table_controller.table.setup import Setup
from table_controller.vision.layout import default_layout

ROUNDS = 2
FORMATS = ("bee-text", "bee-star", "angel-eye", "barcode")


class Archive:
    """A scratch folder and one floor's database, which many runs share as tables of their own."""

    def __enter__(self) -> Self:
        self._scratch = tempfile.TemporaryDirectory(prefix="faults-")
        self.folder = Path(self._scratch.name)
        self.database = Database(self.folder)
        logging.disable(logging.CRITICAL)
        return self

    def __exit__(self, *_: object) -> None:
        logging.disable(logging.NOTSET)
        self.database.close()
        self._scratch.cleanup()


@dataclass
class Report:
    table: str
    plan: Plan
    trials: list[Trial]
    violations: list[str] = field(default_factory=list)
    held: int = 0
    holes_displaced: int = 0

    def story(self) -> str:
        lines = [
            (fault.from_s, f"FAULT {fault.kind} until {fault.until_s:.1f}", "") for fault in self.plan.faults
        ]
        lines += [line for trial in self.trials for line in trial.account()]
        told = (
            f"{at_s:6.1f} {done:44} {concluded}"
            for at_s, done, concluded in sorted(lines, key=lambda x: x[0])
        )
        return "\n".join([self.table, *told])


def run(seed: int, archive: Archive, presets: Sequence[str] = PRESETS) -> Report:
    rng = Random(seed)
    rules, shoe_format, camera = rng.choice(presets), rng.choice(FORMATS), rng.random() < 0.5
    layout, folder = default_layout(), archive.folder / str(seed)
    config = table_config(rules, folder, "loop://", {"table.id": f"T{seed}", "shoe.format": shoe_format})
    setup = Setup.load(config, layout if camera else None)
    shows: list[Performance] = []
    for script in Shift(setup.rules, seed, camera=camera).rounds(ROUNDS, None):
        shows.append(perform(script, layout, shows[-1].end_s if shows else 0, rng))
    first_card_s = next(at_s for at_s, step in shows[0].cues if step.verb == "burn")
    plan = Plan(rng, first_card_s - 2, shows[-1].end_s)
    rig = Rig(setup, shoe_format, plan, Ingest(archive.database), rng)
    dealer, glimpses = Dealer(rig, shoe_format, rng), Glimpses(layout, Noise(), rng)
    report = Report(f"{rules}, {shoe_format}, {'a' if camera else 'no'} camera", plan, dealer.trials)
    try:
        for show in shows:
            dealer.deal(show, glimpses.of(show) if camera else ())
        _recover(rig, dealer, plan)
        report.violations += [
            *checks.journal_is_whole(rig),
            *checks.subscribers_heard_all(rig),
            *checks.floor_has_every_result(rig, archive.database),
            *checks.no_secret_was_published(rig, dealer.secrets, dealer.first_shown_s),
        ]
    finally:
        rig.close()
        shutil.rmtree(folder)
    if rig.bugs:
        report.violations.append("bug: the loop caught an exception")
    _judge_payouts(report, dealer)
    report.holes_displaced = dealer.holes_displaced
    return report


def _recover(rig: Rig, dealer: Dealer, plan: Plan) -> None:
    rig.spare()
    calm_s = max(rig.now_s, *(fault.until_s for fault in plan.faults))
    for step in range(8):
        rig.advance(calm_s + 2.5 * step)
        dealer.look()
        rig.run_floor()
    dealer.file()


def _judge_payouts(report: Report, dealer: Dealer) -> None:
    for trial in dealer.trials:
        results = [entry.data["result"] for entry in trial.entries if entry.kind == "result"]
        report.held += not any(result["status"] == "settled" for result in results[-1:])
        if trial.score().wrong_payouts:
            report.violations.append(f"payout: round {trial.show.script.number} was paid wrongly")
