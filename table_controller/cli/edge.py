"""`table-controller rules edge`: what a house's rules are worth, and how they are best played."""

import json
from typing import Annotated

import typer

from table_controller.analysis.chart import COLUMNS, card_name, chart_for
from table_controller.analysis.house import HouseEdges, house_edges
from table_controller.analysis.terms import terms_of
from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import load_rules


def edge(
    name: Annotated[str, typer.Argument(metavar="NAME_OR_FILE", help="A preset, or a house's TOML file.")],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Print the exact house edge of each bet, and basic strategy."""
    try:
        rules = load_rules(name)
    except SettingsError as error:
        fail(error)
    edges, rows = house_edges(rules), chart_for(terms_of(rules)).rows()
    upcards = [card_name(card) for card in COLUMNS]
    if as_json:
        figures = {
            "rules": rules.name,
            "house_edge_percent": round(edges.main, 6),
            "other_bets_percent": {bet: round(percent, 6) for bet, percent in edges.others.items()},
            "warnings": edges.warnings(),
            "strategy": {hand: dict(zip(upcards, cells, strict=True)) for hand, cells in rows.items()},
        }
        typer.echo(json.dumps(figures))
        return
    typer.echo(f"House rules: {rules.name}")
    print_edges(edges)
    typer.echo("That is for the first round of a full shoe, played as well as the hand's own cards allow.")
    kind = None
    for hand, cells in rows.items():
        if kind != (kind := hand.split()[0] if " " in hand else "pair"):
            typer.echo(_line("\nDealer   ", upcards))
        typer.echo(_line(hand, cells))
    typer.echo("\nH hit, S stand, D double, P split, R surrender.")
    typer.echo("A small letter is the play where the first is not allowed.")


def _line(name: str, cells: list[str]) -> str:
    return (f"{name:9}" + "".join(f"{cell:4}" for cell in cells)).rstrip()


def print_edges(edges: HouseEdges) -> None:
    typer.echo(edges.summary())
    for warning in edges.warnings():
        typer.secho(f"!!! {warning}", fg="red", bold=True)
