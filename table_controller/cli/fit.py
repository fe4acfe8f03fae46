"""`table-controller fit`: learn a table's habits from its recordings."""

import contextlib
import os
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from table_controller.cli import options
from table_controller.cli.audit_report import printable
from table_controller.cli.messages import fail
from table_controller.cli.replay import INTERRUPTED, watch_with_progress
from table_controller.game.errors import SettingsError
from table_controller.recording.folder import open_recording, parts_of
from table_controller.recording.learning import Learning
from table_controller.recording.lines import RecordingError
from table_controller.table.habits_file import load_habits, save_habits
from table_controller.table.habits_report import cameras_advice, dealers_advice, learnt_rows


def fit(
    paths: Annotated[
        list[Path], typer.Argument(metavar="RECORDING...", help="Recordings of one table, oldest first.")
    ],
    out: Annotated[Path, typer.Option(metavar="FILE", help="The habits file to write.")] = Path(
        "habits.toml"
    ),
    rules: options.Rules = None,
    layout: options.Layout = None,
) -> None:
    """Learn the dealers' habits. Exit 0: done; 1: no round to learn from; 2: something cannot be read."""
    _check_before_replaying(paths, out)
    learning, status = Learning(), 0
    parts = {folder.resolve(): folder for path in paths for folder in parts_of(path).values()}
    try:
        for folder in parts.values():
            try:
                recording, before = open_recording(folder, rules, layout), learning.rounds
                if recording.films:
                    with contextlib.closing(watch_with_progress(recording)) as seen:
                        learning.study(recording, seen)
                found = _rounds(learning.rounds - before) if recording.films else "no film"
                typer.echo(printable(f"{folder}: {found} to learn from."))
            except RecordingError as error:
                # A part that a crash has spoilt must not waste the hours spent on the others.
                typer.echo(f"table-controller: {printable(str(error))}", err=True)
                status = 2
    except KeyboardInterrupt:
        fail("interrupted. Nothing was written.", INTERRUPTED)
    if not learning.rounds:
        fail(
            "nothing was written. It learns from rounds that the camera followed to their sweep with no "
            "error, and there was none. `table-controller replay` shows what became of each round.",
            status or 1,
        )
    for line in _report(learning):
        typer.echo(printable(line))
    try:
        save_habits(learning.habits, out, learning.rounds)
    except OSError as error:
        fail(f"cannot write {out} ({error.strerror}). Free some space, or give another --out.")
    typer.echo(printable(f"\nWrote {out}. Name it as camera.habits in the table's configuration."))
    raise typer.Exit(status)


def _check_before_replaying(paths: list[Path], out: Path) -> None:
    for path in paths:
        if not os.path.exists(path):  # noqa: PTH110
            fail(f"there is no recording or film at {path}. Check the name.")
    if not (os.path.isdir(out.parent) and os.access(out.parent, os.W_OK)):  # noqa: PTH112
        fail(f"cannot write in {out.parent}. Give --out a file in a folder of your own.")
    if os.path.exists(out):  # noqa: PTH110
        try:
            load_habits(out)
        except SettingsError:
            fail(f"{out} is there already, and is not a habits file. Move it, or give another --out.")


def _rounds(count: int) -> str:
    return f"{count} round{'s' * (count != 1)}"


def _report(learning: Learning) -> Iterator[str]:
    rows, has_several = learnt_rows(learning.habits), len(learning.dealers) > 1
    yield ""
    yield f"Learnt from {_rounds(learning.rounds)}:"
    yield from (f"  {subject:<{max(len(each) for each, _ in rows)}}  {known}" for subject, known in rows)
    if has_several:
        yield "The cascades are the last dealer's, and so are the counts of cards held and laid."
    advice = [
        f"Dealer {dealer}: {text}" if dealer else text
        for dealer, habits in learning.dealers.items()
        for text in dealers_advice(habits, learning.sideways_is_double)
    ] + cameras_advice(learning.habits)
    yield ""
    yield "Advice:" if advice else "No habit seen so far will cost questions."
    yield from (f"  {text}" for text in advice)


def register(app: typer.Typer) -> None:
    app.command()(fit)
