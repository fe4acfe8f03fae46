"""`table-controller audit`: referee rounds that are written in the notation."""

import codecs
import gc
import io
import os
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, cast

import typer

from firmware_interface.textfile import open_text
from table_controller.cli.audit_report import printable, render, suits_as_letters
from table_controller.cli.messages import fail
from table_controller.game.errors import NotationError, SettingsError
from table_controller.game.notation import MAX_LINE
from table_controller.game.notation.audit import Audit
from table_controller.game.sheet.rules import load_rules

_BUFFER_BYTES = 2**20


def audit_file(
    file: Annotated[Path, typer.Argument(help="Rounds in the round notation; - reads standard input.")],
    rules: Annotated[
        str | None,
        typer.Option(metavar="NAME_OR_FILE", help="A preset or a TOML file. Overrides the file's rules."),
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object for each round.")] = False,
) -> None:
    """Referee rounds from a file. Exit 0: no error; 1: at least one; 2: the file cannot be read as rounds."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        codecs.register_error("suit_letters", suits_as_letters)
        sys.stdout.reconfigure(errors="suit_letters")
    gc.set_threshold(20_000)  # Rounds make many short-lived objects, and hardly any that need collecting.
    rounds = with_errors = 0
    try:
        audit = Audit(load_rules(rules) if rules is not None else None, file.parent)
        for result in audit.results(lines_of(file)):
            rounds += 1
            with_errors += any(flag.severity == "error" for flag in result.flags)
            sys.stdout.write((result.to_json_text() if as_json else render(result)) + "\n")
        if rounds and not as_json:
            print(f"Rounds: {rounds}. With an error: {with_errors}.")
        sys.stdout.flush()
    except SettingsError as error:
        fail(error)
    except NotationError as error:
        fail(printable(f"{file}, {error}"))
    except BrokenPipeError:
        # Whoever read the output has seen enough, as `head` does; the flush at exit must not complain.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except OSError as error:
        fail(f"the results cannot be written ({error.strerror}). Send them somewhere else.")
    if not rounds:
        fail(f"{file} holds no rounds. A round begins with a line such as: bet 1 100")
    raise typer.Exit(1 if with_errors else 0)


def lines_of(file: Path) -> Iterator[str]:
    try:
        is_piped = str(file) == "-"
        with open(0 if is_piped else file, "rb", _BUFFER_BYTES, closefd=not is_piped) as stream:
            text = open_text(cast(io.BufferedReader, stream))
            yield from iter(partial(text.readline, MAX_LINE + 1), "")
    except (OSError, UnicodeError) as error:
        fail(f"{file} cannot be read ({getattr(error, 'strerror', None) or error}). Check the path.")


def register(app: typer.Typer) -> None:
    app.command("audit")(audit_file)
