"""The options by which a command finds a table's files."""

from pathlib import Path
from typing import Annotated

import typer

from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.table.config import TableConfig, load_config

Config = Annotated[Path | None, typer.Option(help="The table's configuration file.")]
Data = Annotated[Path | None, typer.Option(metavar="DIR", help="The table's data folder.")]


def table_config(config: Path | None, data: Path | None) -> TableConfig:
    if config is None and data is None:
        fail("say which table: give --config FILE or --data DIR, as to `table-controller run`.")
    try:
        return load_config(config, {"table.data": data})
    except SettingsError as error:
        fail(error)
