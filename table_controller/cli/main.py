"""The `table-controller` command: each name below is a file here with a `register(app)`."""

import gc
import sys
from importlib import import_module
from importlib.metadata import version
from typing import Annotated

import typer

COMMANDS = (
    "demo",
    "run",
    "floor",
    "init",
    "doctor",
    "staff",
    "audit",
    "replay",
    "fit",
    "analyse",
    "rules",
    "read",
    "shoe",
    "journal",
    "incident",
    "simulate",
)


def _show_version(wanted: bool) -> None:
    if wanted:
        typer.echo(version("table-controller"))
        raise typer.Exit


def _options(
    _: Annotated[
        bool, typer.Option("--version", callback=_show_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Referee a live blackjack table from its shoe and camera."""


def build_app(names: tuple[str, ...] = COMMANDS) -> typer.Typer:
    # A traceback's locals could show a PIN or a hidden card.
    app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
    app.callback()(_options)
    for name in names:
        import_module(f"table_controller.cli.{name}").register(app)
    return app


def main() -> None:
    # Loading only the command asked for keeps OpenCV and the web stack out of the others' start-up.
    asked = tuple(name for name in COMMANDS if name in sys.argv[1:2])
    # What is loaded lives to the end, so looking for garbage in it would only slow the start and the exit.
    gc.disable()
    app = build_app(asked or COMMANDS)
    gc.freeze()
    gc.enable()
    app(prog_name="table-controller")
