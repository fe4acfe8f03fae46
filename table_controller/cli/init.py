"""`init`: write a commented configuration."""

from pathlib import Path
from typing import Annotated

import typer

from firmware_interface.errors import ShoeSetupError
from firmware_interface.formats import split_shoe
from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import PRESETS, load_rules
from table_controller.table.config import load_config
from table_controller.table.config_template import write_out


def init(
    file: Annotated[Path, typer.Argument(help="The file to write. It must not exist yet.")] = Path(
        "table.toml"
    ),
    table: Annotated[str, typer.Option(metavar="ID", help="The table's id in MQTT topics.")] = "table-1",
    rules: Annotated[
        str | None, typer.Option(metavar="NAME_OR_FILE", help="mkd (the default), european or a file.")
    ] = None,
    shoe: Annotated[str, typer.Option(metavar="FORMAT:PORT")] = "bee-text:/dev/shoe",
    camera: Annotated[str | None, typer.Option(metavar="SOURCE", help="A device or RTSP URL.")] = None,
    broker: Annotated[str | None, typer.Option(metavar="URL", help="As mqtts://HOST:8883.")] = None,
    floor_key: Annotated[str | None, typer.Option(metavar="KEY", help="From the floor's Fleet page.")] = None,
    data: Annotated[Path | None, typer.Option(metavar="DIR", help="For the journal and pictures.")] = None,
) -> None:
    """Write a table's configuration, with every setting explained."""
    is_chosen, rules = rules is not None, "mkd" if rules is None else rules
    try:
        shoe_format, shoe_port = split_shoe(shoe)
        load_rules(rules)
        given = {
            "table.id": table,
            # Paths in the file start from its folder, and these were given from ours.
            "table.rules": rules if rules in PRESETS else str(Path(rules).absolute()),
            "table.data": str(data.absolute()) if data else None,
            "shoe.format": shoe_format,
            "shoe.port": shoe_port,
            "camera.source": camera,
            "broker.url": broker,
            "floor.key": floor_key,
        }
        load_config(None, given).broker.broker()
        text = write_out({key: value for key, value in given.items() if value}).encode()
        # A network camera's address or a broker's may hold a password.
        is_secret = "://" in (camera or "") or "@" in (broker or "")
        file.touch(mode=0o600 if is_secret else 0o644, exist_ok=False)
        file.write_bytes(text)
    except (SettingsError, ShoeSetupError) as error:
        fail(error)
    except UnicodeError:
        fail("an option holds bytes that are not text. Type it again.")
    except FileExistsError:
        fail(f"{file} exists already, and was left as it is. Edit it, or give another name.")
    except OSError as error:
        fail(f"cannot write {file} ({error.strerror}). Check that its folder exists and is yours.")
    typer.echo(f"Wrote {file}. Edit it, then run: table-controller doctor --config {file}")
    if not is_chosen:
        typer.echo(
            f"No --rules was given, so the file names the {rules} rules, which decide what every hand pays. "
            f"Compare `table-controller rules show {rules}` with your house's, and set table.rules to "
            f"{', '.join(PRESETS)} or a rules file.",
            err=True,
        )


def register(app: typer.Typer) -> None:
    app.command()(init)
