"""Text files as people save them, and TOML settings with errors that say what to change."""

import tomllib
from collections.abc import Iterable
from decimal import Decimal
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from firmware_interface.textfile import decode
from table_controller.game.errors import SettingsError

MAX_SETTINGS_BYTES = 1_000_000


def read_text(path: Path, max_bytes: int = MAX_SETTINGS_BYTES) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(max_bytes + 1)
    except (OSError, ValueError) as error:
        cause = getattr(error, "strerror", None) or error
        raise SettingsError(f"{path}: cannot be read ({cause}). Check the path.") from None
    if len(data) > max_bytes:
        raise SettingsError(f"{path}: is larger than {max_bytes:,} bytes. Check that it is the right file.")
    return decode(data)


def load_toml(path: Path, *, exact: bool = False) -> dict[str, Any]:
    """Read a TOML file. With `exact`, a number with a fraction is a Decimal, as money must be."""
    text = read_text(path)
    number = Decimal if exact else float
    try:
        try:
            return tomllib.loads(text, parse_float=number)
        except tomllib.TOMLDecodeError:
            # A word processor or a web page turns quotes and spaces into ones that TOML does not know.
            return tomllib.loads(text.translate(str.maketrans("“”‘’\u00a0", "\"\"'' ")), parse_float=number)
    except (ValueError, ArithmeticError, RecursionError) as error:
        raise SettingsError(
            f"{path}: is not valid TOML: {error}. "
            'Write each setting as key = 12.5, key = true or key = "text".'
        ) from None


def bad_setting(source: object, key: str, value: object, allowed: str) -> SettingsError:
    """`house.toml: decks = 12 is not allowed. Use a whole number from 1 to 8.`"""
    shown = repr(value) if isinstance(value, str) else str(value).lower()
    return SettingsError(f"{source}: {key} = {shown:.60} is not allowed. Use {allowed}.")


def unknown_setting(source: object, key: str, known: Iterable[str]) -> SettingsError:
    """`house.toml: there is no setting 'deck'. Did you mean 'decks'?`"""
    names = sorted(known)
    # One wrong letter in four is still close.
    close = get_close_matches(key[:60].lower(), names, n=1, cutoff=0.8 if len(key) > 4 else 0.75)
    advice = f"Did you mean {close[0]!r}?" if close else f"The settings are: {', '.join(names)}."
    return SettingsError(f"{source}: there is no setting {key[:60]!r}. {advice}")
