"""`table-controller simulate`: a simulated dealer's script against what the controller concludes."""

import json
import sys
from collections.abc import Iterator
from contextlib import closing
from itertools import islice
from pathlib import Path
from typing import Annotated

import typer
from rich.console import Console
from rich.progress import track

from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.journal.database import JournalError
from table_controller.simulator.chips.score import ChipScore, score_chips
from table_controller.simulator.chips.warm_up import MOST_WARM_UP_ROUNDS
from table_controller.simulator.habits import draw_manner
from table_controller.simulator.noise import draw_noise
from table_controller.simulator.report import print_chip_score, print_conditions, print_score, print_trial
from table_controller.simulator.score import Score, Trial
from table_controller.simulator.shift import MISTAKE_EVERY
from table_controller.simulator.simulation import CameraKind, ChipsKind, run_shift
from table_controller.simulator.traits import UnknownTrait
from table_controller.vision.chips import ChipSetError

MAX_ROUNDS = 100_000
MAX_SHIFTS = 10_000


def simulate(
    rounds: Annotated[int, typer.Option(min=1, max=MAX_ROUNDS, help="In each shift.")] = 20,
    mistake_every: Annotated[
        int, typer.Option(min=1, help="One round in so many has a mistake.")
    ] = MISTAKE_EVERY,
    seed: Annotated[int, typer.Option(help="The same seed deals the same shift.")] = 1,
    rules: Annotated[str, typer.Option(metavar="NAME_OR_FILE", help="A preset or a file.")] = "mkd",
    camera: Annotated[
        CameraKind,
        typer.Option(help="Drawn pixels, noisy sightings with no pixels, or shoe and console alone."),
    ] = "1080p",
    chips: Annotated[
        ChipsKind,
        typer.Option(
            help="True chips, seen by side cameras (pixels or noisy sightings) or only from overhead."
        ),
    ] = "none",
    habits: Annotated[
        str, typer.Option(help="The dealer: mild, fitted or held-out, or habits with commas between.")
    ] = "mild",
    noise: Annotated[
        str, typer.Option(help="The sensors: mild, harsh or harshest, or kinds of noise with commas between.")
    ] = "mild",
    shifts: Annotated[
        int, typer.Option(min=1, max=MAX_SHIFTS, help="Deal the rounds again with this many seeds in a row.")
    ] = 1,
    show_failures: Annotated[
        bool, typer.Option("--show-failures", help="Print each failed round beside what was concluded.")
    ] = False,
    show_round: Annotated[
        int | None, typer.Option(min=1, help="Print this round likewise, failed or not, and stop there.")
    ] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Write a recording for `replay` there, with its truth.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="A JSON line a round, then the totals.")] = False,
) -> None:
    """Deal simulated rounds into the real controller, and score it against the script."""
    _refuse_clashes(rounds, camera, chips, shifts, show_round, record)
    total, failed, printer = Score(), [], Console(stderr=as_json)
    of_chips, of_warm_up = ChipScore(), ChipScore()

    def trials() -> Iterator[tuple[int, Trial]]:
        for each in range(seed, seed + shifts):
            manner, noisy = draw_manner(habits, each), draw_noise(noise, each)
            if (manner.traits or noisy.traits) and (shifts == 1 or show_failures or show_round):
                print_conditions(each, manner, noisy, printer)
            with closing(
                run_shift(
                    rounds, each, rules, camera, noisy, mistake_every, manner, chips=chips, record=record
                )
            ) as shift:
                yield from ((each, trial) for trial in islice(shift, show_round))

    quiet = as_json or show_failures or bool(show_round) or not sys.stderr.isatty()
    try:
        for its_seed, trial in track(
            trials(), "Dealing", rounds * shifts, console=Console(stderr=True), transient=True, disable=quiet
        ):
            score, script = trial.score(), trial.show.script
            total.add(score)
            chip_score = score_chips(trial) if script.chips else ChipScore()
            (of_warm_up if script.chips and script.chips.is_warm_up else of_chips).add(chip_score)
            is_right = score.is_clean and not chip_score.faults
            failed += [] if is_right else [(its_seed, script.number)]
            if script.number == show_round or (show_failures and (score.questions or not is_right)):
                print_trial(trial, printer)
            if as_json:
                line = {"seed": its_seed, "round": script.number, "mistake": script.mistake}
                line |= {"slip": script.slip and script.slip.kind} if script.chips else {}
                typer.echo(json.dumps(line | {"second_mistake": script.second_mistake, "right": is_right}))
    except (SettingsError, JournalError, UnknownTrait, ChipSetError) as error:
        fail(error)
    except OSError as error:
        if not record or isinstance(error, BrokenPipeError):
            raise
        fail(f"Cannot write the recording {record}: {error.strerror or error}.")
    asked = {"seed": seed, "rules": rules, "camera": camera, "habits": habits, "noise": noise}
    asked |= {"chips": chips} if chips != "none" else {}
    if as_json:
        about_chips = {"chip_score": vars(of_chips), "warm_up": vars(of_warm_up)} if chips != "none" else {}
        typer.echo(json.dumps(vars(total) | asked | about_chips))
    else:
        print_score(total, "Simulated: " + ", ".join(f"{name} {value}" for name, value in asked.items()))
        if chips != "none":
            print_chip_score(of_chips, of_warm_up)
        if failed and not (show_failures or show_round):
            typer.echo(
                "To see the first that failed, use --seed {} --shifts 1 --show-round {}".format(*failed[0])
            )


def _refuse_clashes(
    rounds: int,
    camera: CameraKind,
    chips: ChipsKind,
    shifts: int,
    show_round: int | None,
    record: Path | None,
) -> None:
    if chips != "none" and camera == "none":
        raise typer.BadParameter(
            "chips need an overhead camera. Choose another --camera.", param_hint="--chips"
        )
    if record and chips == "sightings":
        raise typer.BadParameter("sightings make no film. Choose other --chips.", param_hint="--record")
    if show_round and show_round > rounds + MOST_WARM_UP_ROUNDS * (chips in ("1080p", "sightings")):
        raise typer.BadParameter(
            f"only {rounds} rounds are dealt. Raise --rounds.", param_hint="--show-round"
        )
    if record and camera == "sightings":
        raise typer.BadParameter("sightings make no film. Choose another --camera.", param_hint="--record")
    if record and (shifts > 1 or show_round):
        raise typer.BadParameter(
            "a recording is one whole shift. Leave out --shifts and --show-round.", param_hint="--record"
        )


def register(app: typer.Typer) -> None:
    app.command()(simulate)
