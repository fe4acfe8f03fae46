"""`table-controller simulate`: a simulated dealer's script against what the controller concludes."""

import json
import sys
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.journal.database import JournalError
from table_controller.simulator.report import print_score, print_trial
from table_controller.simulator.score import Score
from table_controller.simulator.simulation import CameraKind, run_shift

MAX_ROUNDS = 100_000


def simulate(
    rounds: Annotated[int, typer.Option(min=1, max=MAX_ROUNDS, help="Every fifth has a mistake.")] = 20,
    seed: Annotated[int, typer.Option(help="The same seed deals the same shift.")] = 1,
    rules: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="A preset or a file.")] = "mkd",
    camera: Annotated[
        CameraKind,
        typer.Option(help="Drawn pixels, noisy sightings with no pixels, or shoe and console alone."),
    ] = "1080p",
    show_failures: Annotated[
        bool, typer.Option("--show-failures", help="Print each failed round beside what was concluded.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="A JSON line a round, then the totals.")] = False,
) -> None:
    """Deal simulated rounds into the real controller, and score it against the script."""
    total = Score()
    trials = run_shift(rounds, seed, rules, camera)
    quiet = as_json or show_failures or not sys.stderr.isatty()
    try:
        for trial in track(
            trials, "Dealing", rounds, console=Console(stderr=True), transient=True, disable=quiet
        ):
            score, script = trial.score(), trial.show.script
            total.add(score)
            if show_failures and (score.questions or not score.is_clean):
                print_trial(trial, Console(stderr=as_json))
            if as_json:
                typer.echo(
                    json.dumps({"round": script.number, "mistake": script.mistake, "right": score.is_clean})
                )
    except (SettingsError, JournalError) as error:
        fail(error)
    if as_json:
        typer.echo(json.dumps(vars(total) | {"seed": seed, "rules": rules, "camera": camera}))
    else:
        print_score(total, f"Simulated: seed {seed}, rules {rules}, camera {camera}")


def register(app: typer.Typer) -> None:
    app.command()(simulate)
