"""Putting a table on a new computer, from a backup file or from the floor's copy."""

import contextlib
import html
import http.client
import re
import shutil
import ssl
import sys
import time
from pathlib import Path
from urllib.parse import quote, urlencode, urlsplit

import typer

from table_controller.cli.messages import fail
from table_controller.game.errors import SettingsError
from table_controller.journal import backup, kit
from table_controller.journal.database import FILE_NAME, JournalError
from table_controller.journal.writer import Now
from table_controller.table.config import load_config
from table_controller.table.kit import BROKER_PASSWORD, CAMERA_ADDRESS, lay_out_config, lay_out_data

SERVICE_GROUP = "table-controller"
# A year's journal takes the floor minutes to write out.
WAIT_S = 1800


def restore(copy: Path, config_file: Path | None, data: Path | None, why: str) -> None:
    """A configuration that exists is kept. Otherwise the copy's is written."""
    if config_file is None and data is None:
        fail("say where the table goes: give --config FILE, --data DIR or both.")
    try:
        packed = backup.kit_of(copy)
        is_new = kit.CONFIG in packed.beside_config and not (config_file and config_file.exists())
        if config_file and not (is_new or config_file.exists()):
            fail(f"the copy has no configuration. Write {config_file} with `table-controller init` first.")
        folder = data or (Path(packed.data) if is_new else load_config(config_file).data)
        epoch = backup.restore(copy, folder, why[:300], Now(time.monotonic(), time.time()))
        typer.echo(f"Wrote {folder / FILE_NAME}.")
        if is_new:
            config_file = config_file or folder / kit.CONFIG
            typer.echo("\n".join(lay_out_config(packed, config_file, folder)))
            for name in packed.left_out:
                _ask_for_secret(config_file.with_name(name))
        for line in lay_out_data(packed, load_config(config_file, {"table.data": folder})):
            typer.echo(line)
    except (JournalError, SettingsError) as error:
        fail(error)
    if not packed.in_data:
        typer.echo("The copy has no staff or layout. Enrol the staff, and calibrate any camera.")
    typer.echo(f"Restored as epoch {epoch.epoch}, from round {epoch.round}. Shuffle before dealing.")


def _ask_for_secret(path: Path) -> None:
    what = {
        BROKER_PASSWORD: "The table's password on the broker",
        CAMERA_ADDRESS: "The camera's address",
    }.get(path.name)
    if path.name.startswith(f"{CAMERA_ADDRESS}-"):
        what = f"The address of the side camera {path.name.rpartition('-')[2]}"
    if path.exists():
        return None
    if not (what and sys.stdin.isatty()):
        return typer.echo(f"Still to do: no copy holds a password or a private key, so put {path} in place.")
    secret = typer.prompt(what, hide_input=True)
    path.touch(0o600)
    path.write_text(f"{secret}\n")
    with contextlib.suppress(LookupError, OSError):
        shutil.chown(path, group=SERVICE_GROUP)
        path.chmod(0o640)
    return None


def fetch_copy(floor: str, ca_file: Path | None, sign_in: dict[str, str], table: str, copy: Path) -> None:
    try:
        with contextlib.closing(_connection(floor, ca_file)) as link:
            answer = _post(link, "/sign-in", urlencode(sign_in), "")
            answer.read()
            cookie = answer.headers.get("set-cookie", "").partition(";")[0]
            answer = _post(link, f"/fleet/{quote(table, safe='')}/copy", "", cookie)
            with copy.open("wb") as file:
                shutil.copyfileobj(answer, file)
            if answer.length:
                raise http.client.IncompleteRead(b"")
            _post(link, "/sign-out", "", cookie)
    except ssl.SSLCertVerificationError as error:
        fail(f"the floor's certificate is not trusted ({error.verify_message}); give --floor-ca.")
    except (OSError, http.client.HTTPException) as error:
        fail(f"the copy could not be fetched from {floor} ({error}); check the address, and try again.")


def _connection(floor: str, ca_file: Path | None) -> http.client.HTTPConnection:
    try:
        address = urlsplit(floor)
        scheme, host, port = address.scheme, address.hostname or "", address.port
    except ValueError:
        scheme, host, port = "", "", None
    if scheme == "https" and host:
        trust = ssl.create_default_context(cafile=ca_file)
        return http.client.HTTPSConnection(host, port, timeout=WAIT_S, context=trust)
    if scheme != "http" or host not in ("127.0.0.1", "::1", "localhost"):
        fail("--floor is https://HOST:PORT, since a password and burn cards cross the network.")
    return http.client.HTTPConnection(host, port, timeout=WAIT_S)


def _post(link: http.client.HTTPConnection, path: str, form: str, cookie: str) -> http.client.HTTPResponse:
    link.request("POST", path, form, {"content-type": "application/x-www-form-urlencoded", "cookie": cookie})
    answer = link.getresponse()
    if answer.status >= 400:
        said = re.search(r'role="alert">([^<]*)<', answer.read(2**16).decode(errors="replace"))
        fail(f"the floor refused: {html.unescape(said[1]) if said else f'{answer.status} {answer.reason}'}")
    return answer
