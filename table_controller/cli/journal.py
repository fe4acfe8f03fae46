"""`table-controller journal`: check, copy, replay and export a table's journal."""

import contextlib
import sqlite3
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from table_controller.cli import restoring
from table_controller.cli.messages import fail
from table_controller.cli.options import Config, Data, table_config
from table_controller.game.errors import SettingsError
from table_controller.journal import backup as copies
from table_controller.journal.database import JournalError
from table_controller.journal.evidence import EvidenceStore
from table_controller.journal.kit import plain_name
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import verify as verify_journal
from table_controller.table.kit import gather
from table_controller.table.replay import replay as replay_journal

commands = typer.Typer(help="Check, copy, replay and export a table's journal.", no_args_is_help=True)
Why = Annotated[str, typer.Option(help="Recorded in the journal.")]


@contextlib.contextmanager
def _folder(config: Path | None, data: Path | None) -> Iterator[Path]:
    try:
        yield table_config(config, data).data
    except (JournalError, SettingsError) as error:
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
    if verdict.first_seq > 1:
        typer.echo(f"It begins at entry {verdict.first_seq}, as a floor's copy that lacked the earlier ones.")


@commands.command()
def backup(
    file: Annotated[Path, typer.Argument(help="A new file, or a folder for a dated one.")],
    config: Config = None,
    data: Data = None,
    keep: Annotated[
        int | None, typer.Option(min=1, help="In a folder, delete all but this many of the table's.")
    ] = None,
) -> None:
    """Write a checked copy of the journal, configuration, layout and staff. The table may be running."""
    with _folder(config, data) as folder:
        table, earlier = table_config(config, data), []
        if file.is_dir():
            # With --data alone the table's id is not known.
            name = table.table.id if config else plain_name(folder.resolve().name)
            earlier = sorted(file.glob(f"{name}-{'[0-9]' * 8}T{'[0-9]' * 6}Z.backup"))
            file /= f"{name}-{time.strftime('%Y%m%dT%H%M%SZ', time.gmtime())}.backup"
        elif keep:
            fail(f"--keep is for a folder of backups, and {file} is none; make it, or leave --keep out.")
        verdict = copies.back_up(folder, file, gather(table, with_config=config is not None))
    typer.echo(f"Copied and checked {verdict.entries} entries, up to entry {verdict.last.seq}, to {file}.")
    if config is None:
        typer.echo("It has the staff and the layout. Give --config for the configuration too.")
    for old in earlier[: max(0, len(earlier) + 1 - keep)] if keep else ():
        old.unlink()


@commands.command()
def restore(
    file: Path, config: Config = None, data: Data = None, why: Why = "Restored from a backup"
) -> None:
    """Put a backup into a data folder that has no journal. A configuration that is not there is written."""
    restoring.restore(file, config, data, why)


@commands.command()
def replace(
    table: Annotated[str, typer.Argument(metavar="ID", help="The table whose computer is dead.")],
    floor: Annotated[str, typer.Option(metavar="URL", help="As https://floor.example:8090.")],
    account: Annotated[str, typer.Option(prompt="Floor account", help="A technician's or an admin's.")],
    floor_ca: Annotated[
        Path | None, typer.Option(help="The authority that signed the floor's certificate.")
    ] = None,
    config: Config = None,
    data: Data = None,
    why: Why = "Replaced from the floor's copy",
) -> None:
    """Make this computer a dead table's, from the floor's copy. It asks for the account's password."""
    if config is None and data is None:
        fail("say where the table goes: give --config FILE, --data DIR or both.")
    password = (
        typer.prompt("Password", hide_input=True)
        if sys.stdin.isatty()
        else sys.stdin.readline(4096).rstrip("\r\n")
    )
    with tempfile.TemporaryDirectory() as scratch:
        copy = Path(scratch, "copy")
        restoring.fetch_copy(floor, floor_ca, {"name": account, "password": password}, table, copy)
        restoring.restore(copy, config, data, why)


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
