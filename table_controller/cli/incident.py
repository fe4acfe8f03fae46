"""`table-controller incident`: check an exported incident."""

import contextlib
from datetime import UTC, datetime
from pathlib import Path
from typing import Annotated

import typer

from table_controller.cli.messages import fail
from table_controller.floor import incident_file
from table_controller.floor.database import Database
from table_controller.floor.errors import FloorError


def verify(
    file: Annotated[Path, typer.Argument(help="The exported .html file.")],
    key: Annotated[str | None, typer.Option(help="The floor's public key, or a file that holds it.")] = None,
    data: Annotated[
        Path | None, typer.Option(help="Also check it against the floor's archive in this folder.")
    ] = None,
    database: Annotated[str | None, typer.Option(help="The same, for an archive in PostgreSQL.")] = None,
) -> None:
    """Check that an exported incident is unchanged. Exit 0: it is; 1: it is not; 2: it cannot be read."""
    origin = []
    try:
        verified = incident_file.verify(file)
        if key:
            incident_file.verify_key(verified, key)
            origin.append("The floor's key signed it.")
        if data or database:
            archive = Database(data or Path(), database, create=False)
            with contextlib.closing(archive), archive.reading() as connection:
                who, at_s = incident_file.verify_against_archive(connection, verified)
            when = f"{datetime.fromtimestamp(at_s, UTC):%Y-%m-%d %H:%M:%S} UTC"
            origin.append(f"The archive agrees: {who} exported it at {when}.")
    except incident_file.Altered as error:
        fail(f"{file} does not verify: {error}.", 1)
    except FloorError as error:
        fail(error)
    record = verified.record
    checked = f"{len(record.entries)} journal entries and {verified.pictures} pictures"
    typer.echo(f"Incident {record.incident}, table {record.table}: the seal, {checked} are in order.")
    typer.echo(f"SHA-256 {verified.seal}")
    unproved = "Who made it is not proved: add --key with the floor's public key, or --data or --database."
    typer.echo("\n".join(origin) or unproved)


def register(app: typer.Typer) -> None:
    incident = typer.Typer(no_args_is_help=True, help="Check an exported incident.")
    incident.command()(verify)
    app.add_typer(incident, name="incident")
