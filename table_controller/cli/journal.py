"""`table-controller journal`: check, copy, replay and export a table's journal."""

import contextlib
import sqlite3
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from table_controller.cli.messages import fail
from table_controller.cli.options import Config, Data, table_config
from table_controller.journal import backup as copies
from table_controller.journal.database import JournalError
from table_controller.journal.evidence import EvidenceStore
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import verify as verify_journal
from table_controller.journal.writer import Now
from table_controller.table.replay import replay as replay_journal

commands = typer.Typer(help="Check, copy, replay and export a table's journal.", no_args_is_help=True)


@contextlib.contextmanager
def _folder(config: Path | None, data: Path | None) -> Iterator[Path]:
    try:
        yield table_config(config, data).data
    except JournalError as error:
        fail(error)
    except (sqlite3.Error, ValueError, KeyError):
        fail("the journal is damaged; `table-controller journal verify` says where.")


@commands.command()
def verify(config: Config = None, data: Data = None) -> None:
    """Check every entry and picture. Exits 0 if all is whole, and 1 naming the first that is not."""
    with _folder(config, data) as folder:
        verdict = verify_journal(folder, EvidenceStore(folder, 0).path)
    if verdict.fault:
        typer.echo(
            f"The journal is not whole: {verdict.fault}. Keep the folder as it is, and tell surveillance."
        )
        raise typer.Exit(1)
    typer.echo(
        f"The journal is whole: {verdict.entries} entries and {len(verdict.pictures)} pictures, "
        f"ending at entry {verdict.last.seq} with the hash {verdict.last.hash}."
    )


@commands.command()
def backup(file: Path, config: Config = None, data: Data = None) -> None:
    """Write a checked copy of the journal to FILE. The table may be running."""
    with _folder(config, data) as folder:
        verdict = copies.back_up(folder, file)
    typer.echo(f"Copied and checked {verdict.entries} entries, up to entry {verdict.last.seq}, to {file}.")


@commands.command()
def restore(
    file: Path,
    config: Config = None,
    data: Data = None,
    why: Annotated[str, typer.Option(help="Recorded in the journal.")] = "Restored from a backup",
) -> None:
    """Make the backup FILE the journal of a data folder that has none."""
    with _folder(config, data) as folder:
        epoch = copies.restore(file, folder, why[:300], Now(time.monotonic(), time.time()))
    typer.echo(f"Restored as epoch {epoch.epoch}, from round {epoch.round}. Shuffle before dealing.")


@commands.command()
def replay(config: Config = None, data: Data = None) -> None:
    """Referee the whole history again, changing nothing. Exits 1 if any result would differ."""
    compared = differences = 0
    with _folder(config, data) as folder, JournalReader(folder) as journal:
        for comparison in replay_journal(journal):
            compared += 1
            if comparison.difference:
                differences += 1
                typer.echo(f"Round {comparison.round}, entry {comparison.seq}: {comparison.difference}")
    typer.echo(f"Compared {compared} results: {differences} differ.")
    raise typer.Exit(1 if differences else 0)


@commands.command()
def export(
    rounds: Annotated[list[int] | None, typer.Argument(metavar="[ROUND]...", min=1, max=2**62)] = None,
    config: Config = None,
    data: Data = None,
) -> None:
    """Print finished rounds (all by default) in the notation that `audit` reads. It names burn cards."""
    with _folder(config, data) as folder, JournalReader(folder) as journal:
        for number in rounds or journal.finished_rounds():
            entry = journal.result_of(number)
            if entry is None:
                fail(f"the journal has no finished round {number}.")
            typer.echo("\n".join([*entry.data["notation"], ""]))


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="journal")
