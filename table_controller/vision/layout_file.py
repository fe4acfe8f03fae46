"""The layout as a TOML file, which the calibration page writes and a technician may edit."""

import json
import os
import shutil
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from table_controller.game.errors import SettingsError
from table_controller.game.textfile import load_toml
from table_controller.vision.layout import Layout

_MAX_PROBLEMS_SHOWN = 5
_HEADING = """\
# A table's layout. Millimetres on the felt, seen from above with the dealer at the top.
# [view] ties four points of the felt to the picture, as fractions of its width and height.
"""


class LayoutError(ValueError):
    """The message names the cause and the next step."""


def load_layout(path: Path | str) -> Layout:
    try:
        values = load_toml(Path(path))
    except SettingsError as error:
        raise LayoutError(f"The layout {error}") from error
    try:
        if "version" not in values:
            raise LayoutError("it has no `version = 1` line at the top")
        return parse_layout(values)
    except LayoutError as error:
        raise LayoutError(
            f"The layout {path} cannot be used: {error}. Mend it, or make a new one at /calibrate."
        ) from error


def parse_layout(values: Any) -> Layout:
    """A layout from a file's tables, or from the calibration page's JSON."""
    version = values.get("version") if isinstance(values, dict) else None
    if isinstance(version, int) and version > 1:
        raise LayoutError(f"it is version {version}, which needs a newer table-controller")
    try:
        return Layout.model_validate(values)
    except ValidationError as error:
        raise LayoutError(problems_in(error)) from error


def save_layout(layout: Layout, path: Path) -> None:
    replace_file(path, to_toml(layout, _HEADING).encode())


def replace_file(path: Path, content: bytes) -> None:
    """In one step. The one before it is kept as NAME.previous."""
    draft = path.with_name(path.name + ".new")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        if path.exists():
            shutil.copyfile(path, path.with_name(path.name + ".previous"))
        draft.replace(path)
    except OSError as error:
        raise LayoutError(
            f"Cannot write {path}: {error.strerror}. Check the folder's owner and free space."
        ) from error


def problems_in(error: ValidationError) -> str:
    return "; ".join(map(_describe, error.errors()[:_MAX_PROBLEMS_SHOWN]))


def _describe(problem: Any) -> str:
    place = " ".join(f"#{part + 1}" if isinstance(part, int) else str(part) for part in problem["loc"])
    known = {"missing": "is missing", "extra_forbidden": "is not a setting (check its spelling)"}
    if problem["type"] in known:
        return f"{place} {known[problem['type']]}"
    if "picture" in problem["loc"] and problem["type"].endswith("than_equal"):
        return f"{place}: give places in the picture as fractions of its size, not pixels"
    message = str(problem["msg"]).removeprefix("Value error, ").replace("Tuple", "List")
    return f"{place}: {message[0].lower()}{message[1:]}" if place else message


def to_toml(model: BaseModel, heading: str) -> str:
    """Its plain values must come before its tables."""

    def line(key: str, value: object) -> str:
        # JSON's numbers, strings and lists are TOML's too.
        return f"{key} = {json.dumps(value, ensure_ascii=False)}"

    lines = [heading]
    for name, part in model.model_dump(mode="json", exclude_none=True).items():
        tables = part if isinstance(part, list) else [part]
        if not all(isinstance(table, dict) for table in tables):
            lines.append(line(name, part))
            continue
        for table in tables:
            lines.append(f"\n[[{name}]]" if isinstance(part, list) else f"\n[{name}]")
            lines += [line(key, value) for key, value in table.items()]
    return "\n".join(lines) + "\n"
