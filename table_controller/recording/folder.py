"""A recording, read from its folder and checked before any frame is decoded."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from pydantic import SecretStr

from table_controller.game.errors import SettingsError
from table_controller.recording.lines import (
    LONGEST_S,
    MAIN_CAMERA,
    InputLine,
    LiveLine,
    RecordingError,
    read_lines,
)
from table_controller.table.config import DisplaySection, TableConfig, load_config
from table_controller.vision.layout import Layout
from table_controller.vision.layout_file import LayoutError, load_layout
from table_controller.vision.sightings import OVERHEAD

CONFIG, INPUTS, LIVE, LAYOUT, FILM = "table.toml", "inputs.jsonl", "live.jsonl", "layout.toml", "film.mkv"
_LAST_CARD_S = 0.5


@dataclass(frozen=True)
class Recording:
    path: Path
    config: TableConfig
    layout: Layout | None  # None if the table had no camera.
    films: Mapping[str, tuple[Path, ...]]  # For each camera by name, in order.
    inputs: list[InputLine]
    live: list[LiveLine] | None  # None unless a live table made it.
    notes: tuple[str, ...]  # What is amiss, short of an error.


def film_of(camera: str) -> str:
    return FILM if camera == OVERHEAD else f"side-{camera}.mkv"


def part_folder(folder: Path, number: int) -> Path:
    """A table that starts again records a new part: a whole recording, inside the first one's folder."""
    return folder if number == 1 else folder / f"part-{number:04d}"


def parts_of(path: Path) -> dict[int, Path]:
    later = sorted(path.glob("part-[0-9][0-9][0-9][0-9]")) if os.path.isdir(path) else []  # noqa: PTH112
    return {1: path} | {int(each.name[-4:]): each for each in later}


def open_recording(path: Path, rules: str | None = None, layout: Path | None = None) -> Recording:
    """`path` is a folder or a bare film. `rules` and `layout` override its own. Raises RecordingError."""
    # The data folder is never used. Naming one keeps the configuration from looking for it.
    flags = {"table.rules": rules, "camera.layout": layout, "table.data": path}
    try:
        return _folder(path, flags) if path.is_dir() else _bare_film(path, flags)
    except (SettingsError, LayoutError) as error:
        raise RecordingError(str(error)) from None
    except OSError as error:
        raise RecordingError(f"{path} cannot be read ({error.strerror}). Check who owns it.") from None


def _bare_film(path: Path, flags: Mapping[str, object]) -> Recording:
    if not path.is_file():
        raise RecordingError(f"there is no recording or film at {path}. Check the name.")
    if path.suffix in (".toml", ".jsonl"):
        raise RecordingError(f"{path} is one file of a recording. Give its folder, {path.parent}.")
    config = load_config(None, flags)
    if config.camera.layout is None or config.table.rules is None:
        raise RecordingError(
            "a film alone does not say where the boxes lie or what the house's rules are. "
            "Give --layout FILE, made for this camera, and --rules NAME_OR_FILE."
        )
    return Recording(path, config, load_layout(config.camera.layout), {MAIN_CAMERA: (path,)}, [], None, ())


def _folder(folder: Path, flags: Mapping[str, object]) -> Recording:
    if not (folder / CONFIG).is_file():
        raise RecordingError(
            f"{folder} has no {CONFIG}, so it is not a recording. Give a folder that `run --record` made, "
            "or a film with --layout and --rules."
        )
    notes: list[str] = []
    config = load_config(folder / CONFIG, flags)
    inputs = read_lines(folder / INPUTS, InputLine, notes.append) if (folder / INPUTS).exists() else []
    live = read_lines(folder / LIVE, LiveLine, notes.append) if (folder / LIVE).exists() else None
    if flags["camera.layout"]:
        inputs = [line for line in inputs if line.layout is None]
    if live is not None:
        inputs = _with_an_end(inputs, live)
        if dropped := sum(line.dropped_frames or 0 for line in live):
            notes.append(f"The film lacks {dropped} frames that the live table saw, so the two may differ.")
    if config.shoe is None and any(line.shoe for line in inputs):
        raise RecordingError(
            f"{folder / INPUTS} has a shoe's bytes. Give their format in [shoe] of {CONFIG}."
        )
    if not (inputs or config.has_camera):
        raise RecordingError(f"{folder} has no inputs and no film. Name a film as camera.source in {CONFIG}.")
    config = config.model_copy(update={"display": DisplaySection(), "shoe": config.shoe if inputs else None})
    if not config.has_camera:
        return Recording(folder, config, None, {}, inputs, live, tuple(notes))
    if config.camera.layout is None:
        raise RecordingError(f"{folder / CONFIG} names no layout. Set camera.layout, or give --layout FILE.")
    worked = {line.camera.name for line in inputs if line.camera and line.camera.state == "ok"}
    sources = {MAIN_CAMERA: config.camera.source} | {
        n: each.source for n, each in config.side_cameras.items()
    }
    films = {name: _films(folder, source, is_live=live is not None) for name, source in sources.items()}
    for name in films:
        # A live table whose camera never worked has no film, and that is what it should replay.
        if not films[name] and (live is None or name in worked):
            section = "camera" if name == MAIN_CAMERA else f"side_cameras.{name}"
            raise RecordingError(
                f"{section}.source in {folder / CONFIG} must name a film in that folder, and there is none "
                "by that name. Copy the film there, or correct the name."
            )
    for name in config.side_cameras:
        config.files_of(name).view()  # One that is damaged is refused now, and not in mid-replay.
    layout = load_layout(config.camera.layout)
    return Recording(folder, config, layout, films, inputs, live, tuple(notes))


def _with_an_end(inputs: list[InputLine], live: list[LiveLine]) -> list[InputLine]:
    """The film may run on past the last input that reached the disk, and would show a game with no shoe."""
    if inputs and inputs[-1].end is not None:
        return inputs
    last_s = max((line.at_s for line in (*inputs[-1:], *live[-1:])), default=0)
    end = InputLine(
        at_s=min(last_s + _LAST_CARD_S, LONGEST_S), end="the table was cut off, or is still running"
    )
    return [*inputs, end]


def _films(folder: Path, source: SecretStr | None, is_live: bool) -> tuple[Path, ...]:
    """Only a plain file will do: a replay must never open the camera that a configuration names."""
    first = folder / source.get_secret_value() if source else folder
    if not os.path.isfile(first):  # noqa: PTH113
        return ()
    # A camera that is restarted goes on in a new file, on the same clock.
    later = folder.glob(f"{first.stem}-[0-9][0-9][0-9][0-9]{first.suffix}") if is_live else ()
    return (first, *sorted(later))
