"""The habits file, which `fit` writes and `camera.habits` names."""

import hashlib
from pathlib import Path

from pydantic import ValidationError

from table_controller.fusion.model.habits import Habits, Share, Stride
from table_controller.game.errors import SettingsError
from table_controller.game.textfile import bad_setting, load_toml, unknown_setting
from table_controller.journal.database import put_in_place

_VERSION = 1
_HEADINGS = {
    "first_card": "Where a card is laid: how far from the card before it, and how much that varies.\n"
    "A hand's first card is measured from the layout's anchor.",
    "pauses": "How often each thing happens, from 0 to 1, and how many cases that was learnt from.",
}
_COMMENTS = {
    "first_card": "A box's first card",
    "next_card": "Its later cards",
    "split_card": "Cards on a split hand",
    "double_card": "A double's card",
    "dealers_first": "The dealer's first card",
    "dealers_next": "The dealer's later cards",
    "turned_hole": "The hole card, once it is turned",
    "pauses": "Cards that are held still on their way",
    "pause_s": "How many seconds such a card is held",
    "slanted_hits": "Hits that are laid at a slant",
    "upright_doubles": "Doubles whose card is laid upright",
    "slanted_doubles": "Doubles whose card is laid at a slant",
    "missed_cards": "Cards that the camera never sees",
    "missed_stacks": "Doubles and splits whose second stack it does not see",
    "false_stacks": "Other hands at which it sees a second stack",
}
_A_COUNT, _AN_OFFSET = "a whole number, 0 or more", "-500 to 500 millimetres"
_ALLOWED = {
    "across_mm": _AN_OFFSET,
    "along_mm": _AN_OFFSET,
    "spread_mm": "5 to 100 millimetres",
    "cards": _A_COUNT,
    "chance": "a number above 0 and below 1, as 0.05 for 5%",
    "cases": _A_COUNT,
    "pause_s": "0.5 to 5 seconds",
}
_PARTS = {
    name: list(field.annotation.model_fields)
    for name, field in Habits.model_fields.items()
    if field.annotation is Stride or field.annotation is Share
}


def load_habits(path: Path) -> Habits:
    """What the file leaves out keeps its default. Raises SettingsError."""
    settings = load_toml(path)
    if (version := settings.pop("version", _VERSION)) != _VERSION:
        raise bad_setting(path, "version", version, f"{_VERSION}, or a later table-controller")
    if not settings.keys() & Habits.model_fields.keys():
        raise SettingsError(f"{path}: holds no habits. Name a file that `table-controller fit` wrote.")
    try:
        return Habits.model_validate(settings, strict=True)
    except ValidationError as error:
        raise _explain(error, path) from None


def _explain(error: ValidationError, path: Path) -> SettingsError:
    # A misspelt key is also a missing one, and the misspelling is the cause.
    first = min(error.errors(), key=lambda each: each["type"] != "extra_forbidden")
    keys = [str(part) for part in first["loc"]]
    dotted = ".".join(keys)
    if first["type"] == "extra_forbidden":
        known = [f"{keys[0]}.{key}" for key in _PARTS[keys[0]]] if keys[1:] else Habits.model_fields
        return unknown_setting(path, dotted, known)
    allowed = _ALLOWED.get(keys[-1]) or f"{{ {', '.join(f'{key} = …' for key in _PARTS[dotted])} }}"
    if first["type"] == "missing":
        return SettingsError(f"{path}: {dotted} is missing. Give {allowed}.")
    return bad_setting(path, dotted, first["input"], allowed)


def save_habits(habits: Habits, path: Path, rounds: int) -> None:
    """Raises OSError, leaving any earlier file as it was."""
    lines = [
        f"# Learnt by `table-controller fit`. Rounds: {rounds}.",
        "# Name this file as camera.habits. The table starts from it, and goes on learning.",
        f"version = {_VERSION}",
    ]
    for name, value in habits.model_dump().items():
        if name in _HEADINGS:
            lines += ["", *(f"# {line}" for line in _HEADINGS[name].splitlines()), ""]
        if name in _PARTS:
            text = f"{{ {', '.join(f'{key} = {_rounded(key, each)}' for key, each in value.items())} }}"
        else:
            text = _rounded(name, value)
        lines += [f"# {_COMMENTS[name]}", f"{name} = {text}"]
    draft = path.with_name(f"{path.name}.new")
    draft.write_text("\n".join(lines) + "\n", encoding="utf-8")
    put_in_place(draft, path)


def _rounded(key: str, value: float) -> str:
    return f"{value:.3g}" if key == "chance" else str(round(value, 1))


def fingerprint(habits: Habits) -> str:
    """Of the values alone, so that a new comment, a copy or a move is no change."""
    return hashlib.sha256(habits.model_dump_json(exclude_defaults=True).encode()).hexdigest()[:16]
