"""Gathers a table's kit, and lays one out on a new computer."""

import os
from collections.abc import Iterable, Iterator
from decimal import Decimal
from pathlib import Path
from typing import Any

from pydantic import SecretStr

from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import PRESETS
from table_controller.journal import kit as names
from table_controller.journal.database import put_in_place
from table_controller.journal.kit import MAX_FILE_BYTES, Kit, plain_name
from table_controller.table.config import MOST_SIDE_CAMERAS, TableConfig
from table_controller.table.config_template import write_out
from table_controller.vision.side.files import cameras_in

BROKER_PASSWORD, CAMERA_ADDRESS = "broker-password", "camera-address"
_COPIED = (
    "table.rules", "shoe.table", "display.texts", "camera.ca_file", "camera.habits",
    "broker.ca_file", "broker.certificate_file", "web.tls_cert",
)  # fmt: skip
_SECRET_FILES = ("broker.password_file", "broker.key_file", "camera.source_file", "web.tls_key")


def gather(config: TableConfig, with_config: bool = True) -> Kit:
    """The configuration is written anew, as it is in force, naming its files by plain names beside it.

    Raises SettingsError.
    """
    own = _own_files(config, (path.name for path in config.data.glob("*")))
    kit = Kit(in_data={name: _read(path) for name, path in own.items() if path.exists()})
    if not with_config:
        return kit
    settings = dict(_settings(config))
    for key in ("table.data", "table.staff", "camera.layout"):
        settings.pop(key, None)
    _take_out_passwords(config, settings)
    sides = [f"side_cameras.{name}" for name in config.side_cameras]
    copied = (*_COPIED, *(f"{side}.ca_file" for side in sides))
    for key in (*copied, *_SECRET_FILES, *(f"{side}.source_file" for side in sides)):
        path = Path(settings.get(key, ""))
        if key not in settings or (key in copied and (settings[key] in PRESETS or not os.path.isfile(path))):  # noqa: PTH113
            continue
        name = plain_name(path.name)
        if name in (names.CONFIG, *kit.beside_config, *kit.left_out):
            name = f"{key.replace('.', '-')}{Path(name).suffix}"
        settings[key] = name
        if key in copied:
            kit.beside_config[name] = _read(path)
        else:
            kit.left_out.append(name)
    kit.data = str(config.data.absolute())
    kit.beside_config[names.CONFIG] = write_out(settings, only_these=True).encode()
    return kit


def _own_files(config: TableConfig, present: Iterable[str]) -> dict[str, Path]:
    """Those that the table writes for itself, by their names in a kit.

    With only a data folder to go by, the side cameras are known from the files that are `present`.
    """
    sides = [config.files_of(name) for name in config.side_cameras or cameras_in(present)[:MOST_SIDE_CAMERAS]]
    return {
        names.STAFF: config.staff_file,
        names.FLOOR_STAFF: config.floor_staff_file,
        names.LAYOUT: config.layout_file,
        **{path.name: path for side in sides for path in side.paths},
    }


def _settings(config: TableConfig) -> Iterator[tuple[str, Any]]:
    def plain(value: object) -> object:
        if isinstance(value, tuple):
            return [plain(each) for each in value]
        if isinstance(value, SecretStr):
            return value.get_secret_value()
        return str(value) if isinstance(value, Path | Decimal) else value

    sections = config.model_dump(exclude_defaults=True, exclude={"version"})
    sections |= {f"side_cameras.{name}": values for name, values in sections.pop("side_cameras", {}).items()}
    for section, values in sections.items():
        yield from ((f"{section}.{key}", plain(value)) for key, value in values.items())


def _take_out_passwords(config: TableConfig, settings: dict[str, Any]) -> None:
    has_password = settings.pop("broker.password", None) is not None
    if "@" in settings.get("broker.url", "") and (broker := config.broker.broker()):
        settings |= {"broker.url": str(broker), "broker.username": broker.username or ""}
        has_password = has_password or broker.password is not None
    if has_password:
        settings.pop("broker.password_env", None)
        settings["broker.password_file"] = BROKER_PASSWORD
    # A camera may take its password anywhere in its address.
    files = {f"side_cameras.{name}": f"{CAMERA_ADDRESS}-{name}" for name in config.side_cameras}
    for section, file in {"camera": CAMERA_ADDRESS, **files}.items():
        if "://" in settings.get(f"{section}.source", ""):
            del settings[f"{section}.source"]
            settings.pop(f"{section}.source_env", None)
            settings[f"{section}.source_file"] = file


def _read(path: Path) -> bytes:
    try:
        if path.stat().st_size <= MAX_FILE_BYTES:
            return path.read_bytes()
    except OSError as error:
        raise SettingsError(f"cannot read {path} ({error.strerror}); check its permissions") from None
    raise SettingsError(f"{path} is over {MAX_FILE_BYTES:,} bytes; check that it is the right file")


def lay_out_config(kit: Kit, config_file: Path, data: Path) -> list[str]:
    """Returns a line for each file. One that is there already is never overwritten."""
    files = {config_file.with_name(name): content for name, content in kit.beside_config.items()}
    if text := files.pop(config_file.with_name(names.CONFIG), None):
        files[config_file] = write_out({"table.data": str(data.absolute())}, text.decode()).encode()
    return [_write(path, content, 0o644) for path, content in files.items()]


def lay_out_data(kit: Kit, config: TableConfig) -> list[str]:
    places = _own_files(config, kit.in_data)
    return [_write(places[name], content, 0o600) for name, content in kit.in_data.items() if name in places]


def _write(path: Path, content: bytes, mode: int) -> str:
    try:
        if path.exists():
            return f"Kept {path}{'' if path.read_bytes() == content else ', which differs from the copy'}."
        path.parent.mkdir(parents=True, exist_ok=True)
        draft = path.with_name(f"{path.name}.new")
        draft.touch(mode)
        draft.write_bytes(content)
        put_in_place(draft, path)
    except OSError as error:
        raise SettingsError(
            f"cannot write {path} ({error.strerror}); check its folder's permissions"
        ) from None
    return f"Wrote {path}."
