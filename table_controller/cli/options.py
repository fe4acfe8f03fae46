"""The options that say which table a command is about."""

from pathlib import Path
from typing import Annotated

import typer

from firmware_interface.formats import split_shoe
from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.table.config import TableConfig, load_config

Config = Annotated[Path | None, typer.Option(help="The table's TOML file. Flags override it.")]
Data = Annotated[Path | None, typer.Option(metavar="DIR", help="The table's data folder.")]
Table = Annotated[str | None, typer.Option(metavar="ID", help="The table's id in MQTT topics.")]
Rules = Annotated[
    str | None, typer.Option(metavar="NAME_OR_FILE", help="A preset (see `rules show`) or a file.")
]
Shoe = Annotated[str | None, typer.Option(metavar="FORMAT:PORT", help="As bee-star:/dev/ttyUSB0.")]
Camera = Annotated[str | None, typer.Option(metavar="SOURCE", help="A device, an RTSP address or a film.")]
Layout = Annotated[Path | None, typer.Option(metavar="FILE", help="Where the boxes lie in the picture.")]
Broker = Annotated[str | None, typer.Option(metavar="URL", help="Without it, one starts on loopback.")]


def table_flags(
    table: Table, rules: Rules, shoe: Shoe, camera: Camera, layout: Layout, broker: Broker, data: Data
) -> dict[str, object]:
    """The flags by the configuration keys that they override. Raises ShoeSetupError."""
    shoe_format, shoe_port = split_shoe(shoe) if shoe else (None, None)
    return {
        "table.id": table,
        "table.rules": rules,
        "table.data": data,
        "shoe.format": shoe_format,
        "shoe.port": shoe_port,
        "camera.source": camera,
        "camera.layout": layout,
        "broker.url": broker,
    }


def table_config(config: Path | None, data: Path | None) -> TableConfig:
    if config is None and data is None:
        fail("say which table: give --config FILE or --data DIR, as to `table-controller run`.")
    try:
        return load_config(config, {"table.data": data})
    except SettingsError as error:
        fail(error)
