"""`table-controller run`: one live table."""

import contextlib
import gc
import os
import shlex
import signal
import sys
from pathlib import Path
from typing import Annotated

import typer

from firmware_interface.errors import ShoeSetupError
from table_controller.bus import watchdog
from table_controller.bus.embedded import SECRET_FILE
from table_controller.cli import options
from table_controller.cli.logs import start_logging
from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.journal.database import FILE_NAME, JournalError
from table_controller.recording.lines import RecordingError
from table_controller.recording.live import LiveRecording
from table_controller.recording.store import DEFAULT_LIMIT_MB, Store
from table_controller.table.config import TableConfig, load_config
from table_controller.table.service import TableService
from table_controller.web.server import WebServer, WebServerError
from table_controller.web.table_app import create_app

USUAL_PORT = 8080


def run(
    config: options.Config = None,
    table: options.Table = None,
    rules: options.Rules = None,
    shoe: options.Shoe = None,
    camera: options.Camera = None,
    layout: options.Layout = None,
    broker: options.Broker = None,
    data: options.Data = None,
    port: Annotated[int | None, typer.Option(help="The HTTP port of the display and the console.")] = None,
    record: Annotated[
        Path | None, typer.Option(metavar="DIR", help="Save the film, shoe and commands there, for `replay`.")
    ] = None,
    record_mb: Annotated[
        int, typer.Option(min=10, max=100_000_000, metavar="MB", help="Recording stops at this size.")
    ] = DEFAULT_LIMIT_MB,
) -> None:
    """Run one live table."""
    start_logging()
    try:
        flags = options.table_flags(table, rules, shoe, camera, layout, broker, data)
        settings = load_config(config, flags | {"web.port": port})
        if settings.shoe is None and not settings.has_camera:
            fail(
                "a table needs a shoe or a camera: give --shoe FORMAT:PORT, --camera SOURCE or --config FILE."
            )
        _serve(settings, Store(record, record_mb) if record else None)
    except (SettingsError, ShoeSetupError, JournalError, WebServerError, RecordingError) as error:
        fail(error)


def _serve(config: TableConfig, store: Store | None) -> None:
    # The default of 5 ms would let a busy page hold up a card.
    sys.setswitchinterval(0.0005)
    with contextlib.ExitStack() as running:
        is_new = not os.path.exists(config.data / FILE_NAME)  # noqa: PTH110
        recording = LiveRecording(store) if store else None
        table = TableService(config, tap=recording)
        running.callback(table.stop)
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda *_: table.stopped.set())
        url = _start_screens(table, running)
        table.start()
        # What is loaded by now lives for good; a full collection that walked it would stall a card.
        gc.freeze()
        typer.echo(f"Table {config.table.id}, rules {table.ask(lambda c: c.referee.rules.name)}")
        typer.echo(f"Journal  {'new, ' if is_new else ''}in {config.data.absolute()}")
        typer.echo(f"Display  {url}/display\nConsole  {url}/console\nBroker   {table.broker}")
        if store and recording and recording.health.ok:
            typer.echo(f"Record   in {store.part}, up to {store.limit_mb:,} MB in all")
        if config.broker.url is None:
            secret = shlex.quote(str(config.data.absolute() / SECRET_FILE))
            address = (
                f"mqtt://{table.broker.username}:$(cat {secret})@{table.broker.host}:{table.broker.port}"
            )
            typer.echo(f"Floor    TABLE_CONTROLLER_FLOOR_BROKER={address} table-controller floor")
        watchdog.notify("READY=1")
        table.stopped.wait()
        watchdog.notify("STOPPING=1")
    if table.failure:
        raise table.failure


def _start_screens(table: TableService, running: contextlib.ExitStack) -> str:
    web, app = table.config.web, create_app(table)

    def listen(port: int) -> str:
        return running.enter_context(WebServer(app, web.host, port, web.tls_cert, web.tls_key)).url

    if web.port is not None:
        return listen(web.port)
    try:
        return listen(USUAL_PORT)
    except WebServerError:
        return listen(0)


def register(app: typer.Typer) -> None:
    app.command()(run)
