"""How a command gives up."""

from typing import NoReturn

import typer


def fail(message: object, code: int = 2) -> NoReturn:
    """Print one plain message, which names the cause and the next step, and exit."""
    typer.echo(f"table-controller: {message}", err=True)
    raise typer.Exit(code)
