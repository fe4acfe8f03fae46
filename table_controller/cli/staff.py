"""`table-controller staff`: who may sign in at a table."""

import contextlib
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from table_controller.access.staff import AccessError, Person, Role, Staff
from table_controller.cli.messages import fail
from table_controller.cli.options import Config, Data, table_config

commands = typer.Typer(
    help="Enrol and remove a table's dealers, supervisors and technicians.", no_args_is_help=True
)
StaffId = Annotated[str, typer.Argument(metavar="ID", help="A badge number, for instance.")]


@contextlib.contextmanager
def _staff(config: Path | None, data: Path | None) -> Iterator[Staff]:
    try:
        table = table_config(config, data)
        yield Staff(table.staff_file, table.floor_staff_file)
    except AccessError as error:
        fail(error)


@commands.command()
def add(
    staff_id: StaffId,
    role: Annotated[Role | None, typer.Option(help="A newcomer is a dealer by default.")] = None,
    name: Annotated[str, typer.Option(help="As the screens show it. A newcomer's id by default.")] = "",
    config: Config = None,
    data: Data = None,
) -> None:
    """Enrol someone, or change their PIN, which is asked for or read from standard input.

    Someone already enrolled keeps their role and name, unless new ones are given.
    """
    with _staff(config, data) as staff:
        if sys.stdin.isatty():
            pin = typer.prompt("PIN (4 to 12 digits)", hide_input=True, confirmation_prompt=True)
        else:
            pin = sys.stdin.readline(100).strip()
        before = staff.person(staff_id) or Person(id=staff_id, name=staff_id, role=Role.DEALER)
        person = staff.enrol(staff_id, name or before.name, role or before.role, pin)
    typer.echo(f"{person.name} may sign in as {person.role} {person.id}.")


@commands.command()
def remove(staff_id: StaffId, config: Config = None, data: Data = None) -> None:
    """Take someone's access away."""
    with _staff(config, data) as staff:
        staff.remove(staff_id)
    typer.echo(f"{staff_id} can no longer sign in.")


@commands.command("list")
def list_staff(config: Config = None, data: Data = None) -> None:
    """List who is enrolled."""
    with _staff(config, data) as staff:
        lines = [f"{person.id:16} {person.role:11} {person.name}" for person in staff.people()]
    typer.echo("\n".join(lines) or "Nobody is enrolled. Use `table-controller staff add`.")


def register(app: typer.Typer) -> None:
    app.add_typer(commands, name="staff")
