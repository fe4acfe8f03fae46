"""What the floor's commands share: their options, and the archive that those name."""

import contextlib
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any

import typer

from table_controller.cli.messages import fail
from table_controller.floor.database import UNAVAILABLE, Database, cause
from table_controller.floor.errors import FloorError

BY = "command line"


def option(name: str, help: str, **more: Any) -> Any:
    variable = f"TABLE_CONTROLLER_FLOOR_{name.upper().replace('-', '_')}"
    return typer.Option(f"--{name}", help=help, envvar=variable, show_envvar=False, **more)


Data = Annotated[Path, option("data", "The folder of the SQLite archive.")]
Url = Annotated[str | None, option("database", "postgresql://USER:PASSWORD@HOST/NAME, in place of SQLite.")]


@contextlib.contextmanager
def archive(data: Path, url: str | None, create: bool = False) -> Iterator[Database]:
    try:
        with contextlib.closing(Database(data, url, create)) as database:
            yield database
    except FloorError as error:
        fail(error)
    except UNAVAILABLE as error:
        fail(f"the archive is not answering ({cause(error)}); try again")
