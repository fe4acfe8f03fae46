"""The screens' catalogue of texts.

A house's translation of the display travels in `status`, to reach every display. The console's is many
times longer, so the console fetches it from its own table.
"""

import re
from functools import cache
from pathlib import Path
from typing import Any

from table_controller.game.textfile import bad_setting, load_toml, unknown_setting

MAX_TEXT_LENGTH = 120
_CONSOLE = "console."
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")


def _read(path: Path) -> dict[str, Any]:
    """Every text by its key, which for one under `[console]` is `console.KEY`."""
    texts = load_toml(path)
    if isinstance(texts.get("console"), dict):
        texts |= {_CONSOLE + key: text for key, text in texts.pop("console").items()}
    return texts


@cache
def catalogue() -> dict[str, str]:
    return _read(Path(__file__).with_suffix(".toml"))


def _translation(path: Path) -> dict[str, str]:
    texts = _read(path)
    for key, text in texts.items():
        if key not in catalogue():
            raise unknown_setting(path, key, catalogue())
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT_LENGTH:
            raise bad_setting(path, key, text, f"text of 1 to {MAX_TEXT_LENGTH} characters, in quotes")
        needed = set(_PLACEHOLDER.findall(catalogue()[key]))
        if set(_PLACEHOLDER.findall(text)) != needed:
            placeholders = " and ".join(sorted(needed)) + ", untranslated" if needed else "no {placeholder}"
            raise bad_setting(path, key, text, f"a text with {placeholders}")
    return texts


def _for_display(texts: dict[str, str]) -> dict[str, str]:
    return {key: text for key, text in texts.items() if not key.startswith(_CONSOLE)}


def english() -> dict[str, str]:
    """The display's texts."""
    return _for_display(catalogue())


def load_texts(path: Path) -> dict[str, str]:
    """The display's part of a house's translation. Raises SettingsError for a fault in any part."""
    return _for_display(_translation(path))


def console_texts(path: Path | None) -> dict[str, str]:
    """The console's texts, in English where the house's translation has none. Raises SettingsError."""
    texts = catalogue() | (_translation(path) if path else {})
    own = {key.removeprefix(_CONSOLE): text for key, text in texts.items() if key.startswith(_CONSOLE)}
    # The names of cards, for a screen reader, are the display's.
    return _for_display(texts) | own
