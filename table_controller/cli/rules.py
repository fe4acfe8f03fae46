"""`table-controller rules show`: a house's rules in plain words."""

import json
import textwrap
from itertools import groupby
from typing import Annotated

import typer

from table_controller.analysis.house import house_edges
from table_controller.cli.edge import edge, print_edges
from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import PRESETS, load_rules
from table_controller.game.sheet.wording import describe


def show(
    name: Annotated[
        str, typer.Argument(metavar="NAME_OR_FILE", help=f"{', '.join(PRESETS)}, or a house's TOML file.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print every setting as one JSON object.")] = False,
) -> None:
    """Print the rules in plain words, marking the points that the house must confirm."""
    try:
        rules = load_rules(name)
    except SettingsError as error:
        fail(error)
    if as_json:
        typer.echo(json.dumps(rules.to_dict()))
        return
    typer.echo(f"House rules: {rules.name}" + (f", based on {rules.extends}" if rules.overrides() else ""))
    print_edges(house_edges(rules))
    for topic, points in groupby(describe(rules), lambda point: point.topic):
        typer.echo(f"\n{topic}")
        for point in points:
            mark = "  † " if point.to_confirm else "    "
            text = f"{point.text} [{', '.join(point.settings)}]"
            typer.echo(textwrap.fill(text, 100, initial_indent=mark, subsequent_indent="      "))
    typer.echo(
        "\n† The house must confirm this point: its rule sheet is silent or unclear, and money depends on it."
    )
    typer.echo(f'To change a [setting], put it in a TOML file that begins: extends = "{rules.extends}"')


def register(app: typer.Typer) -> None:
    rules = typer.Typer(no_args_is_help=True, help="House rules.")
    rules.command()(show)
    rules.command()(edge)
    app.add_typer(rules, name="rules")
