"""`table-controller floor`: pit and surveillance for all tables, and their accounts."""

import contextlib
import gc
import ipaddress
import re
import signal
import sys
import threading
import time
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from table_controller.bus import watchdog
from table_controller.bus.client import Broker, BrokerError
from table_controller.bus.topics import DEFAULT_PREFIX, PREFIX
from table_controller.cli import floor_staff
from table_controller.cli.floor_options import BY, Data, Url, archive, option
from table_controller.cli.logs import start_logging
from table_controller.cli.messages import fail
from table_controller.floor import tokens
from table_controller.floor.accounts import Accounts, Role
from table_controller.floor.calendar import DEFAULT_SHIFTS, Calendar
from table_controller.floor.database import UNAVAILABLE
from table_controller.floor.errors import FloorError
from table_controller.floor.retention import DEFAULT_PICTURE_DAYS, Retention
from table_controller.floor.settings import DEFAULT_DATA, DEFAULT_PORT, DEFAULT_SESSION_HOURS, FloorSettings
from table_controller.floor.signer import Signer

MAX_DAYS = 36_500


Name = Annotated[str, typer.Argument(help="The account's name.")]
System = Annotated[str, typer.Argument(help="The name of the system that holds the token.")]


def serve(
    context: typer.Context,
    broker: Annotated[
        str | None, option("broker", "mqtt://HOST:PORT, or mqtts://USER:PASSWORD@HOST:PORT.")
    ] = None,
    data: Data = DEFAULT_DATA,
    port: Annotated[int, option("port", "The screens' port.", min=0, max=65535)] = DEFAULT_PORT,
    database: Url = None,
    host: Annotated[str, option("host", "The address to serve on; 0.0.0.0 for all.")] = "127.0.0.1",
    host_name: Annotated[
        list[str] | None, option("host-name", "A DNS name that browsers use for it.")
    ] = None,
    prefix: Annotated[str, option("prefix", "The tables' MQTT prefix.")] = DEFAULT_PREFIX,
    time_zone: Annotated[str | None, option("time-zone", "As Europe/Paris; else this computer's.")] = None,
    shifts: Annotated[str, option("shifts", "Names and starts. The first opens the day.")] = DEFAULT_SHIFTS,
    keep_days: Annotated[
        int, option("keep-days", "How long rounds stay; 0 is for ever.", min=0, max=MAX_DAYS)
    ] = 0,
    keep_picture_days: Annotated[
        int, option("keep-picture-days", "How long pictures stay; 0 is for ever.", min=0, max=MAX_DAYS)
    ] = DEFAULT_PICTURE_DAYS,
    session_hours: Annotated[
        float, option("session-hours", "How long a sign-in lasts.", min=0.01, max=24 * 31)
    ] = DEFAULT_SESSION_HOURS,
    tls_certificate: Annotated[Path | None, option("tls-certificate", "PEM file: serve HTTPS.")] = None,
    tls_key: Annotated[Path | None, option("tls-key", "PEM file with that certificate's key.")] = None,
    broker_ca: Annotated[Path | None, option("broker-ca", "PEM file of the broker's authority.")] = None,
    broker_certificate: Annotated[
        Path | None, option("broker-certificate", "PEM client certificate.")
    ] = None,
    broker_key: Annotated[Path | None, option("broker-key", "PEM file with the client's key.")] = None,
) -> None:
    """Serve pit and surveillance for all tables on a broker.

    Every option can come from the environment instead, as TABLE_CONTROLLER_FLOOR_BROKER.
    """
    if context.invoked_subcommand:
        # `floor --data DIR add-account` means the same as `floor add-account --data DIR`.
        context.default_map = {context.invoked_subcommand: {"data": data, "database": database}}
        return
    if broker is None:
        fail("the floor needs the tables' broker; give --broker mqtt://HOST:PORT")
    if not re.fullmatch(PREFIX, prefix):
        fail("--prefix is up to four topic levels of letters, digits, dots and dashes, as casino/north")
    try:
        address = Broker.from_url(broker)
        if not address.tls and (broker_ca or broker_certificate):
            fail("--broker-ca and --broker-certificate are for TLS; give the broker as mqtts://HOST:PORT")
        settings = FloorSettings(
            replace(address, ca_file=broker_ca, certificate_file=broker_certificate, key_file=broker_key),
            data,
            port,
            host,
            tuple(host_name or ()),
            database,
            prefix,
            Calendar.parse(time_zone, shifts),
            Retention(keep_days or None, keep_picture_days or None),
            session_hours,
            tls_certificate,
            tls_key,
        )
        _run(settings)
    except (FloorError, BrokerError) as error:
        fail(error)


def _run(settings: FloorSettings) -> None:
    from table_controller.web.floor.site import FloorSite
    from table_controller.web.server import WebServerError

    start_logging()
    # Each read from the broker gives up the interpreter, and would wait the default 5 ms to get it back.
    sys.setswitchinterval(0.001)
    stopping = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())
    try:
        with FloorSite(settings) as floor:
            typer.echo(f"Pit: {floor.url}/pit\nSurveillance: {floor.url}/surveillance")
            with contextlib.suppress(*UNAVAILABLE):
                if not floor.desk.accounts.all():
                    where = "--database URL" if settings.database else f"--data {settings.data}"
                    add = f"table-controller floor add-account NAME --role admin {where}"
                    typer.echo(f"Nobody can sign in yet. Run: {add}")
            if not settings.tls_certificate and not _is_loopback(settings.host):
                typer.echo(
                    "Passwords cross the network unencrypted; give --tls-certificate and --tls-key.", err=True
                )
            # Otherwise each full collection walks all that start-up loaded, and stalls every page meanwhile.
            gc.freeze()
            gc.set_threshold(20_000)  # Collecting its short-lived messages took a tenth of a busy floor.
            watchdog.notify("READY=1")
            stopping.wait()
            watchdog.notify("STOPPING=1")
    except WebServerError as error:
        fail(error)


def _is_loopback(host: str) -> bool:
    with contextlib.suppress(ValueError):
        return ipaddress.ip_address(host).is_loopback
    return host == "localhost"


@contextlib.contextmanager
def _accounts(data: Path, url: str | None, create: bool = False) -> Iterator[Accounts]:
    with archive(data, url, create) as database:
        yield Accounts(database)


def _ask_password() -> str:
    """From the terminal, or else the first line of the input: never an argument, which others could see."""
    if sys.stdin.isatty():
        return str(typer.prompt("Password", hide_input=True, confirmation_prompt=True))
    try:
        return sys.stdin.buffer.readline(4096).decode("utf-8-sig").rstrip("\r\n")
    except UnicodeDecodeError:
        fail("the password is not in UTF-8; run this in a terminal and type it")


def add_account(
    name: Name,
    role: Annotated[Role, typer.Option(help="What it may see.", case_sensitive=False)],
    data: Data = DEFAULT_DATA,
    database: Url = None,
) -> None:
    """Make an account. It asks for the password."""
    with _accounts(data, database, create=True) as accounts:
        accounts.add(name, role, _ask_password(), BY, time.time())
    typer.echo(f"{name} can now sign in, with the {role} role.")


def set_password(name: Name, data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """Give an account a new password, enable it, and end its sessions."""
    with _accounts(data, database) as accounts:
        accounts.set_password(name, _ask_password(), BY, time.time())
        accounts.set_enabled(name, True, BY, time.time())
    typer.echo(f"{name} has a new password.")


def disable_account(name: Name, data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """Shut an account out, at once."""
    with _accounts(data, database) as accounts:
        accounts.set_enabled(name, False, BY, time.time())
    typer.echo(f"{name} can no longer sign in.")


def list_accounts(data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """List the accounts."""
    with _accounts(data, database) as accounts:
        for account in accounts.all():
            typer.echo(f"{account.name}\t{account.role}{'' if account.enabled else ' (disabled)'}")


def add_token(name: System, data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """Make a token for the API, and print it. It cannot be shown again."""
    with archive(data, database) as opened, opened.writing() as connection:
        token = tokens.add_token(connection, name, BY, time.time())
    typer.echo(token)


def revoke_token(name: System, data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """Shut a system out of the API, at once."""
    with archive(data, database) as opened, opened.writing() as connection:
        tokens.revoke_token(connection, name, BY, time.time())
    typer.echo(f"The token of {name} no longer works.")


def list_tokens(data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """List the systems that have a token."""
    with archive(data, database) as opened, opened.reading() as connection:
        for token in tokens.list_tokens(connection):
            typer.echo(token["name"])


def public_key(data: Data = DEFAULT_DATA, database: Url = None) -> None:
    """Print the floor's public key, with which anyone can check an exported incident."""
    with archive(data, database) as opened:
        typer.echo(Signer(opened).pem, nl=False)


def register(app: typer.Typer) -> None:
    floor = typer.Typer()
    floor.callback(invoke_without_command=True)(serve)
    floor.command("accounts")(list_accounts)
    floor.command("tokens")(list_tokens)
    for command in (add_account, set_password, disable_account, add_token, revoke_token, public_key):
        floor.command()(command)
    floor.add_typer(floor_staff.commands, name="staff")
    app.add_typer(floor, name="floor")
