"""`table-controller floor staff`: who may sign in at every managed table."""

import sys
import time
from pathlib import Path
from typing import Annotated

import typer

from table_controller.access.staff import Role
from table_controller.cli.floor_options import BY, Data, Url, archive
from table_controller.cli.messages import fail
from table_controller.floor import roster
from table_controller.floor.settings import DEFAULT_DATA
from table_controller.floor.staff_csv import MAX_BYTES, read_staff

commands = typer.Typer(help="Enrol and remove people at every managed table.", no_args_is_help=True)
StaffId = Annotated[str, typer.Argument(metavar="ID", help="A badge number, for instance.")]


@commands.callback()
def _pass_on_the_floors_options(context: typer.Context) -> None:
    given = context.parent.params if context.parent else {}
    context.default_map = {
        context.invoked_subcommand or "": {name: given[name] for name in ("data", "database")}
    }


def _enrol(people: list[roster.Enrolment], data: Path, url: str | None) -> None:
    with archive(data, url) as database:
        done = roster.enrol(database, people, BY, time.time())
    typer.echo(f"{done.added} enrolled, {done.changed} changed. Managed tables take it from the floor.")
    if done.new_pins:
        typer.echo("These PINs are new, and cannot be shown again:")
    for person, pin in done.new_pins:
        typer.echo(f"{person.id}\t{pin}\t{person.name}")


@commands.command()
def add(
    staff_id: StaffId,
    role: Annotated[
        Role | None, typer.Option(help="A newcomer is a dealer by default.", case_sensitive=False)
    ] = None,
    name: Annotated[str, typer.Option(help="As the screens show it. A newcomer's id by default.")] = "",
    data: Data = DEFAULT_DATA,
    database: Url = None,
) -> None:
    """Enrol or change someone. The PIN is asked for, or read from standard input; with none, it stays."""
    if sys.stdin.isatty():
        pin = typer.prompt(
            "PIN (4 to 12 digits)", "", hide_input=True, confirmation_prompt=True, show_default=False
        )
    else:
        pin = sys.stdin.readline(100)
    _enrol([roster.Enrolment(staff_id, name, role, pin.strip())], data, database)


@commands.command("import")
def import_file(
    file: Annotated[
        Path, typer.Argument(help="A CSV with the columns id and name, and perhaps role and pin.")
    ],
    data: Data = DEFAULT_DATA,
    database: Url = None,
) -> None:
    """Enrol or change everyone in a list, or else nobody."""
    try:
        with file.open("rb") as opened:
            people = read_staff(opened.read(MAX_BYTES + 1))
    except OSError as error:
        fail(f"cannot read {file} ({error.strerror}); check the path")
    except ValueError as error:
        fail(f"{file}: {error}")
    _enrol(people, data, database)


@commands.command()
def remove(staff_id: StaffId, data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """Take someone's access away at every managed table."""
    with archive(data, database) as opened, opened.writing() as connection:
        roster.remove(connection, staff_id, BY, time.time())
    typer.echo(f"{staff_id} is removed. Managed tables take it from the floor.")


@commands.command("list")
def list_staff(data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """List who is enrolled on the floor."""
    with archive(data, database) as opened, opened.reading() as connection:
        lines = [f"{row['id']:16} {row['role']:11} {row['name']}" for row in roster.members(connection)]
    typer.echo("\n".join(lines) or "Nobody is enrolled. Use `table-controller floor staff add`.")
