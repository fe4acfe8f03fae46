"""The display's catalogue of texts. A house's translation travels in `status`, to reach every display."""

import re
from functools import cache
from pathlib import Path

from table_controller.game.textfile import bad_setting, load_toml, unknown_setting

MAX_TEXT_LENGTH = 120
_PLACEHOLDER = re.compile(r"\{[^{}]*\}")


@cache
def english() -> dict[str, str]:
    return load_toml(Path(__file__).with_suffix(".toml"))


def load_texts(path: Path) -> dict[str, str]:
    """A house's translation. Raises SettingsError, naming the text and what to change."""
    texts = load_toml(path)
    for key, text in texts.items():
        if key not in english():
            raise unknown_setting(path, key, english())
        if not isinstance(text, str) or not text.strip() or len(text) > MAX_TEXT_LENGTH:
            raise bad_setting(path, key, text, f"text of 1 to {MAX_TEXT_LENGTH} characters, in quotes")
        needed = set(_PLACEHOLDER.findall(english()[key]))
        if set(_PLACEHOLDER.findall(text)) != needed:
            placeholders = " and ".join(sorted(needed)) + ", untranslated" if needed else "no {placeholder}"
            raise bad_setting(path, key, text, f"a text with {placeholders}")
    return texts
