"""`table-controller demo`: a whole simulated table and its screens, with no set-up."""

import logging
import secrets
import signal
import sys
import threading
import webbrowser
from typing import Annotated

import typer

from table_controller.bus.client import BrokerError
from table_controller.cli.messages import fail
from table_controller.floor.errors import FloorError
from table_controller.game.errors import SettingsError
from table_controller.journal.database import JournalError
from table_controller.simulator.demo.casino import Casino
from table_controller.simulator.demo.live import Stopped
from table_controller.simulator.report import describe_round, print_score
from table_controller.simulator.score import Score
from table_controller.web.server import WebServerError


def demo(
    rounds: Annotated[int | None, typer.Option(min=1, help="Stop after this many, not on Ctrl-C.")] = None,
    rules: Annotated[
        str, typer.Option(metavar="NAME_OR_FILE", help="A preset or a file, for table 1.")
    ] = "mkd",
    fast: Annotated[bool, typer.Option("--fast", help="Deal as fast as the computer can.")] = False,
    chips: Annotated[bool, typer.Option(help="Count table 1's stakes with two side cameras.")] = True,
    browser: Annotated[bool, typer.Option(help="Open the demo's page.")] = True,
    seed: Annotated[int | None, typer.Option(help="The same seed deals the same cards.")] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="The page's HTTP port; 0 for any.")] = 0,
) -> None:
    """Watch a simulated dealer at a real table, with all its screens."""
    seed = secrets.randbelow(100_000) if seed is None else seed
    # The dealer and the table take turns many times a second, and each would wait the default 5 ms.
    sys.setswitchinterval(0.0005)
    # A table logs each flag as a warning, and here the page and the round's own line tell of those.
    logging.basicConfig(level=logging.ERROR, format="%(message)s")
    stopping, total = threading.Event(), Score()
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        # Setting an event here could deadlock with a wait on it that the signal interrupted.
        signal.signal(number, lambda *_: threading.Thread(target=stopping.set).start())
    try:
        with Casino(seed, port, stopping, fast=fast, rules=rules, chips=chips) as casino:
            typer.echo(f"The demo is at {casino.url}\nIts broker is {casino.broker}. Ctrl-C ends everything.")
            if browser:
                # With only a text browser installed, opening it waits until it is closed.
                threading.Thread(target=webbrowser.open, args=(casino.url,), daemon=True).start()
            for trial in casino.play(rounds):
                total.add(trial.score())
                typer.echo(describe_round(trial))
    except Stopped:
        return
    except (SettingsError, JournalError, BrokerError, FloorError, WebServerError) as error:
        fail(error)
    except TimeoutError as error:
        fail(
            f"{str(error) or 'the table stopped answering'}. Close other programs, and start the demo again.",
            1,
        )
    print_score(total, f"Simulated: seed {seed}, rules {rules}")


def register(app: typer.Typer) -> None:
    app.command()(demo)
