"""A table's configuration: one TOML file, with the command line's flags over it."""

import os
import typing
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    SecretStr,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from firmware_interface.formats import FORMATS
from table_controller.bus import topics
from table_controller.bus.client import Broker, BrokerError
from table_controller.bus.signing import PUBLIC_KEY
from table_controller.game.errors import SettingsError
from table_controller.game.money import parse_amount
from table_controller.game.sheet.rules import PRESETS
from table_controller.game.textfile import bad_setting, load_toml, read_text, unknown_setting
from table_controller.journal.kit import FLOOR_STAFF
from table_controller.vision.side import files as side_files


def _beside_file(path: Path, info: ValidationInfo) -> Path:
    folder: Path = (info.context or {}).get("folder", Path())
    return folder / path.expanduser()


def _amount(value: object) -> Decimal:
    return parse_amount(str(value))


def _known_format(name: str) -> str:
    if name not in FORMATS:
        raise ValueError(name)
    return name


File = Annotated[Path, AfterValidator(_beside_file), Field(description="a path")]
Money = Annotated[Decimal, BeforeValidator(_amount), Field(gt=0)]
Label = Annotated[str, Field(max_length=64, description="text of up to 64 characters")]
Switch = Annotated[bool, Field(description="true or false")]
SilentCode = Literal["card_mismatch", "card_not_from_shoe", "card_not_placed", "card_moved"]
CameraName = Annotated[str, Field(pattern=rf"^(?!(overhead|table)\Z){side_files.NAME}\Z")]
MOST_SIDE_CAMERAS = 2
_AN_AMOUNT = "an amount over 0, as 10 or 2.50, with no thousands mark"


class _Section(BaseModel):
    """Each field's description says what it allows, and ends up in the error for a bad value."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, coerce_numbers_to_str=True, regex_engine="python-re"
    )


class TableSection(_Section):
    id: str = Field(
        "table-1", pattern=topics.TABLE_ID, description="up to 64 letters, digits, dots and dashes"
    )
    name: Label = ""
    pit: Label = ""
    cctv: Label = ""
    rules: str | None = Field(None, description=f"{', '.join(PRESETS)} or the path of a rules file")
    data: File | None = None
    staff: File | None = None
    currency: str = Field("", pattern=r"^([A-Z]{3})?\Z", description='an ISO 4217 code, as "EUR"')
    chips: tuple[Money, ...] = Field(
        tuple(map(Decimal, (1, 5, 25, 100, 500))), max_length=12, description="a list of up to 12 amounts"
    )
    minimum: Money | None = Field(None, description=_AN_AMOUNT)
    maximum: Money | None = Field(None, description=_AN_AMOUNT)
    pairs_minimum: Money | None = Field(None, description=_AN_AMOUNT)
    pairs_maximum: Money | None = Field(None, description=_AN_AMOUNT)
    silent: tuple[SilentCode, ...] = Field(
        (), description=f"a list of any of {', '.join(typing.get_args(SilentCode))}"
    )
    shadow: Switch = False
    confirm_every_round: Switch = True

    @model_validator(mode="after")
    def _limits_in_order(self) -> Self:
        for kind in ("", "pairs_"):
            low, high = getattr(self, f"{kind}minimum"), getattr(self, f"{kind}maximum")
            if low and high and low > high:
                raise ValueError(f"{kind}minimum is above {kind}maximum. Change one of them")
        return self


class ShoeSection(_Section):
    format: Annotated[str, AfterValidator(_known_format)] = Field(description=f"one of {', '.join(FORMATS)}")
    port: str = Field(min_length=1, description="a device, or a socket:// or rfc2217:// address")
    baud: int | None = Field(None, ge=50, le=4_000_000, description="a baud rate, as 9600")
    table: str | None = Field(None, description="a built-in card table's name, or the path of a CSV file")
    repeat_window_s: float | None = Field(None, ge=0, le=5, description="0 to 5 seconds")


class _SourceSection(_Section):
    source: SecretStr | None = Field(None, description="a device, its number, an RTSP address or a film")
    source_env: str | None = Field(None, description="the name of an environment variable")
    source_file: File | None = None
    ca_file: File | None = None

    @property
    def has_source(self) -> bool:
        return any((self.source, self.source_env, self.source_file))

    def address(self, section: str = "camera") -> str | None:
        """The source, which may hold the camera's password."""
        return _secret(f"{section}.source", self.source, self.source_env, self.source_file)


class CameraSection(_SourceSection):
    layout: File | None = None
    habits: File | None = None
    sideways_is_double: Switch = True
    ask_back_bettors: Switch = True
    evidence_budget_mb: int = Field(5000, ge=10, le=10_000_000, description="10 to 10000000 megabytes")


class SideCameraSection(_SourceSection):
    """A file must give it a source. One that is made in code may have none: its maker puts the sightings."""


class BrokerSection(_Section):
    url: SecretStr | None = Field(None, description="mqtt://HOST:PORT or mqtts://HOST:PORT")
    prefix: str = Field(
        topics.DEFAULT_PREFIX, pattern=topics.PREFIX, description="letters, digits, dashes and inner slashes"
    )
    username: str | None = Field(None, description="text")
    password: SecretStr | None = Field(None, description="text in quotes")
    password_env: str | None = Field(None, description="the name of an environment variable")
    password_file: File | None = None
    ca_file: File | None = None
    certificate_file: File | None = None
    key_file: File | None = None

    def broker(self) -> Broker | None:
        """None if the table is to start its own. Raises SettingsError."""
        if self.url is None:
            return None
        try:
            broker = Broker.from_url(self.url.get_secret_value())
        except BrokerError as error:
            raise SettingsError(f"broker.url: {error}.") from None
        if not broker.tls and (self.ca_file or self.certificate_file):
            raise SettingsError("broker.url: certificates are given, so it must start with mqtts://.")
        password = _secret("broker.password", self.password, self.password_env, self.password_file)
        return replace(
            broker,
            username=self.username or broker.username,
            password=password or broker.password,
            ca_file=self.ca_file,
            certificate_file=self.certificate_file,
            key_file=self.key_file,
        )


class FloorSection(_Section):
    key: str | None = Field(
        None, pattern=rf"^{PUBLIC_KEY}\Z", description="the floor's public key, as its Fleet page shows it"
    )


class WebSection(_Section):
    host: str = Field("127.0.0.1", description="an address of this computer")
    port: int | None = Field(None, ge=0, le=65535, description="a port from 1 to 65535, or 0 for any")
    hosts: tuple[str, ...] = Field((), description="a list of the names by which browsers reach the table")
    tls_cert: File | None = None
    tls_key: File | None = None


class DisplaySection(_Section):
    locale: str = Field(
        "en", pattern=r"^[A-Za-z]{2,3}(-[A-Za-z0-9]{1,8}){0,6}\Z", description='a language tag, as "de-AT"'
    )
    texts: File | None = None


class TableConfig(_Section):
    version: Literal[1] = Field(1, description="1, or a later table-controller")
    table: TableSection = TableSection()
    shoe: ShoeSection | None = None
    camera: CameraSection = CameraSection()
    side_cameras: dict[CameraName, SideCameraSection] = Field(
        {},
        max_length=MOST_SIDE_CAMERAS,
        description=f'at most {MOST_SIDE_CAMERAS} cameras, as left = {{ source = "/dev/video-left" }}. '
        'A name is up to 16 small letters and digits, begins with a letter, and is not "overhead" or "table"',
    )
    broker: BrokerSection = BrokerSection()
    floor: FloorSection = FloorSection()
    web: WebSection = WebSection()
    display: DisplaySection = DisplaySection()

    @property
    def data(self) -> Path:
        return self.table.data or Path("data") / self.table.id

    @property
    def staff_file(self) -> Path:
        return self.table.staff or self.data / "staff.json"

    @property
    def floor_staff_file(self) -> Path:
        return self.data / FLOOR_STAFF

    @property
    def layout_file(self) -> Path:
        """Where calibration is saved."""
        return self.camera.layout or self.data / "layout.toml"

    @property
    def has_camera(self) -> bool:
        return self.camera.has_source

    def files_of(self, side_camera: str) -> side_files.SideFiles:
        return side_files.SideFiles(self.data, side_camera)


def load_config(path: Path | None = None, flags: Mapping[str, object] = {}) -> TableConfig:
    """`flags` are by dotted key, as `table.id`; None leaves the file's value. Raises SettingsError."""
    settings = load_toml(path, exact=True) if path else {}
    folder = path.absolute().parent if path else Path()
    for section, key in (("table", "rules"), ("shoe", "table")):
        _find_beside(settings.get(section), key, folder)
    given = {key: value for key, value in flags.items() if value is not None}
    for dotted, value in given.items():
        section, key = dotted.split(".")
        if isinstance(settings.setdefault(section, {}), dict):
            settings[section][key] = value.absolute() if isinstance(value, Path) else value
    try:
        config = TableConfig.model_validate(settings, context={"folder": folder})
    except ValidationError as error:
        raise _explain(error, path, given) from None
    _check_side_cameras(config, path)
    return _with_data_beside(config, path) if path and config.table.data is None else config


def _check_side_cameras(config: TableConfig, path: Path | None) -> None:
    sections = {"camera": config.camera} | {
        f"side_cameras.{n}": each for n, each in config.side_cameras.items()
    }
    sources: dict[object, str] = {}
    for name, section in sections.items() if config.side_cameras else ():
        if not section.has_source:
            why = "Side cameras work beside an overhead one. " if name == "camera" else ""
            raise SettingsError(f"{path}: {name}.source is missing. {why}Give it, or remove the side camera.")
        other = sources.setdefault(section.source or section.source_env or section.source_file, name)
        if other != name:
            raise SettingsError(f"{path}: [{other}] and [{name}] have the same source. Give each its own.")


def _with_data_beside(config: TableConfig, path: Path) -> TableConfig:
    """The data folder follows the file, so that a table started from anywhere finds its journal."""
    beside, here = path.absolute().parent / config.data, config.data.absolute()
    # Release 0.1.0 kept it under the working directory. A new journal would forget every held round.
    if os.path.isdir(here) and here.resolve() != beside.resolve():  # noqa: PTH112
        raise SettingsError(
            f"{path}: table.data is not set, which means {beside}, but there is a data folder for "
            f'{config.table.id} at {here}. If that is this table\'s, add data = "{here}" under [table]. '
            "If not, set table.data to the table's own folder."
        )
    return config.model_copy(update={"table": config.table.model_copy(update={"data": beside})})


def _find_beside(section: object, key: str, folder: Path) -> None:
    """For a setting that is a name or a path."""
    if not isinstance(section, dict) or not isinstance(name := section.get(key), str):
        return
    # Unlike Path.is_file, this takes a name that is too long as no file.
    if name not in PRESETS and os.path.isfile(folder / name):  # noqa: PTH113
        section[key] = str(folder / name)


def _explain(error: ValidationError, path: Path | None, flags: Mapping[str, object]) -> SettingsError:
    # A misspelt key is also a missing one, and the misspelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    keys = [str(part) for part in first["loc"][:2]]
    allowed = _allowed_values()
    if keys[0] == "side_cameras":
        if len(first["loc"]) < 3 or first["loc"][2] == "[key]":
            return SettingsError(f"{path}: [side_cameras] is not as it should be. Use {allowed[keys[0]]}.")
        fields = SideCameraSection.model_fields.items()
        allowed = {".".join([*keys, key]): each.description or "a path" for key, each in fields}
        keys.append(str(first["loc"][2]))
    dotted = ".".join(keys)
    source = "the command line" if dotted in flags or path is None else path
    if first["type"] == "extra_forbidden":
        return unknown_setting(source, dotted, allowed)
    if first["type"] == "missing":
        return SettingsError(f"{source}: {dotted} is missing. Give {allowed[dotted]}.")
    if first["type"] == "value_error" and len(keys) == 1:
        return SettingsError(f"{source}: in [{dotted}], {first['msg'].removeprefix('Value error, ')}.")
    hidden = keys[-1] in ("password", "url", "source", "broker", "camera")
    return bad_setting(source, dotted, "…" if hidden else first["input"], allowed[dotted])


def _allowed_values() -> dict[str, str]:
    allowed = {}
    for name, field in TableConfig.model_fields.items():
        section: Any = ShoeSection if name == "shoe" else field.annotation
        inner = getattr(section, "model_fields", {})
        allowed[name] = field.description or f"a [{name}] section, with the keys {', '.join(inner)}"
        allowed |= {f"{name}.{key}": each.description or "a path" for key, each in inner.items()}
    return allowed


def _secret(key: str, value: SecretStr | None, variable: str | None, file: Path | None) -> str | None:
    if value is not None:
        return value.get_secret_value()
    if variable is not None:
        if variable not in os.environ:
            raise SettingsError(f"{key}_env names {variable}, which is not set. Set it for the service.")
        return os.environ[variable]
    return read_text(file).strip() if file else None
