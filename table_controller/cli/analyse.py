"""`table-controller analyse`: each player's run-down, from rounds that are written in the notation."""

import json
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import Annotated

import typer

from table_controller.analysis.reading import read_shoes
from table_controller.analysis.report import report
from table_controller.analysis.rundown import run_downs
from table_controller.analysis.words import CAUTION, choice_words
from table_controller.cli.audit import lines_of
from table_controller.cli.audit_report import printable
from table_controller.cli.messages import fail
from table_controller.game.errors import NotationError, SettingsError
from table_controller.game.results import Json
from table_controller.game.sheet.rules import load_rules

_BAR = 30  # characters, for the highest bet


def analyse(
    file: Annotated[Path, typer.Argument(help="Rounds in the round notation; - reads standard input.")],
    rules: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="A preset or a TOML file. Overrides the file's rules."),
    ] = None,
    player: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only this player, with every hand.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each player.")] = False,
) -> None:
    """Judge each player's bets and choices: do they follow the count, or a hidden card?"""
    try:
        shoes = read_shoes(lines_of(file), load_rules(rules) if rules is not None else None, file.parent)
    except SettingsError as error:
        fail(error)
    except NotationError as error:
        fail(printable(f"{file}, {error}"))
    names = list(dict.fromkeys(name for shoe in shoes for name in shoe.players))
    if not names:
        fail(f"{file} holds no settled round. `table-controller audit` shows what its rounds lack.")
    if player is not None and player not in names:
        some = ", ".join(names[:20]) + (" and others" if names[20:] else "")
        fail(printable(f"{file} has no player {player[:100]!r}. Its players are {some}."))
    for run_down in run_downs(shoes, player):
        figures = report(run_down)
        lines = [json.dumps(figures)] if as_json else _page(figures, with_hands=player is not None)
        typer.echo("\n".join(map(printable, lines)))
    if not as_json:
        typer.echo(CAUTION + ("" if player else "\nTo see a player's hands, add --player NAME."))


def _page(figures: Json, with_hands: bool) -> Iterator[str]:
    bets = f", average bet {figures['average_bet']}, highest {figures['highest_bet']}"
    rounds = f"{figures['rounds']:,} round{'s' * (figures['rounds'] != 1)}"
    yield f"{figures['player']}: {rounds}{bets if figures['average_bet'] else ''}"
    for finding in figures["findings"]:
        yield from textwrap.wrap(finding, 100, initial_indent="  ", subsequent_indent="    ")
    if (bands := figures["bets_by_count"]) and (with_hands or figures["named"]):
        yield from ("", "  True count  Bets  Average bet")
        highest = max(float(band["average_bet"]) for band in bands)
        for band in bands:
            bar = "#" * round(_BAR * float(band["average_bet"]) / highest)
            yield f"  {band['true_count']:+10}{band['bets']:6}{band['average_bet']:>13}  {bar}"
    if with_hands:
        yield from _hands(figures)
    yield ""


def _hands(figures: Json) -> Iterator[str]:
    shoe = None
    for hand in figures["hands"]:
        if shoe != (shoe := hand["shoe"]):
            yield from ("", f"  {'Round Box  Count       Bet':37}     Result  Up  Cards, and choices")
        count = "?" if hand["true_count"] is None else f"{hand['true_count']:+.1f}"
        bar = (
            "#" * max(round(10 * float(hand["bet"]) / float(figures["highest_bet"])), 1)
            if hand["bet"]
            else ""
        )
        cards = " | ".join(" ".join(cards) for cards in hand["cards"])
        choices = ", ".join(
            ["insure"] * bool(hand["insured"]) + [choice_words(each) for each in hand["choices"]]
        )
        yield (
            f"  {hand['round']:5}{hand['box']:4}{count:>7}{hand['bet'] or '?':>10} {bar:10}"
            f"{hand['net'] or '?':>11}  {hand['dealer'][0]}  {cards}{': ' if choices else ''}{choices}"
        )


def register(app: typer.Typer) -> None:
    app.command()(analyse)
