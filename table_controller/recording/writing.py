"""Writes a recording, which only its owner may read: it holds hole cards and burn cards."""

import contextlib
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Self

from pydantic import SecretStr

from table_controller.bus import command as commands
from table_controller.game.errors import Refused
from table_controller.journal import kit as kit_names
from table_controller.recording import folder as names
from table_controller.recording.lines import Asked, Giver, InputLine, Line
from table_controller.table import kit
from table_controller.table.config import (
    BrokerSection,
    DisplaySection,
    FloorSection,
    SideCameraSection,
    TableConfig,
    WebSection,
)
from table_controller.table.config_template import write_out
from table_controller.table.controller import Controller
from table_controller.table.inputs import Order
from table_controller.vision.layout import Layout
from table_controller.vision.layout_file import LayoutError, save_layout
from table_controller.vision.sightings import OVERHEAD

if TYPE_CHECKING:
    from table_controller.vision.footage import FootageWriter
    from table_controller.vision.frames import Frame


def command_line(at_s: float, order: Order, controller: Controller | None = None) -> InputLine:
    """With the `controller` that is about to take it, an answer or a ruling also says what it is about."""
    command, person = order.command, order.person
    # Someone who mistypes may have put their PIN in place of their id.
    fields = {key: value for key, value in command.recorded().items() if key != "by"}
    asked = flag_code = None
    question = controller.fusion.question if controller else None
    if isinstance(command, commands.Answer) and question and question.id == str(command.question):
        asked = Asked.model_validate(asdict(question))
    if isinstance(command, commands.Ruling) and controller and command.round:
        with contextlib.suppress(Refused):
            flags = controller.referee.result(command.round).flags
            flag_code = next((flag.code for flag in flags if flag.id == command.flag), None)
    giver = person and Giver(id=person.id, role=person.role)
    return InputLine(
        at_s=round(at_s, 3),
        command=fields,
        person=giver,
        denied=order.denied,
        asked=asked,
        flag_code=flag_code,
    )


class RecordingWriter:
    """Give it lines and frames in order of time. Raises OSError or SettingsError."""

    def __init__(self, folder: Path, config: TableConfig, layout: Layout | None) -> None:
        """`layout` is None if there will be no film. No file is ever overwritten."""
        self.folder = folder
        self._footage: dict[str, FootageWriter] = {}
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        for name, content in {names.INPUTS: b"", **_settings_files(config, layout is not None)}.items():
            (folder / name).touch(mode=0o600, exist_ok=False)
            (folder / name).write_bytes(content)
        if layout:
            try:
                save_layout(layout, folder / names.LAYOUT)
                (folder / names.LAYOUT).chmod(0o600)
            except LayoutError as error:
                raise error.__cause__ or error from None

    def add(self, *lines: Line) -> None:
        """Inputs go to one file, and what a live table concluded to the other."""
        for name, is_input in ((names.INPUTS, True), (names.LIVE, False)):
            if text := "".join(line.text() for line in lines if isinstance(line, InputLine) == is_input):
                (self.folder / name).touch(mode=0o600)
                with (self.folder / name).open("a", encoding="utf-8") as file:
                    file.write(text)

    def shoe(self, at_s: float, data: bytes) -> None:
        self.add(InputLine(at_s=round(at_s, 3), shoe=data))

    def order(self, at_s: float, order: Order, controller: Controller | None = None) -> None:
        self.add(command_line(at_s, order, controller))

    def frame(self, at_s: float, frame: "Frame", camera: str = OVERHEAD) -> None:
        """Frames may come at any intervals."""
        # A live table films in its camera's process, and keeps the encoder out of its own.
        from table_controller.vision.footage import FootageWriter

        if camera not in self._footage:
            self._footage[camera] = FootageWriter(self.folder / names.film_of(camera))
        self._footage[camera].add(frame, at_s)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        for footage in self._footage.values():
            footage.close()


def _settings_files(config: TableConfig, has_film: bool) -> dict[str, bytes]:
    """What bears on the game, with the files that it names. No address, password or staff list."""
    source = {"source": SecretStr(names.FILM) if has_film else None, "source_env": None, "source_file": None}
    sides = config.side_cameras if has_film else {}
    bare = {
        "side_cameras": {name: SideCameraSection(source=SecretStr(names.film_of(name))) for name in sides},
        "shoe": config.shoe and config.shoe.model_copy(update={"port": "loop://"}),
        "camera": config.camera.model_copy(update=source | {"ca_file": None}),
        "broker": BrokerSection(),
        "floor": FloorSection(),
        "web": WebSection(),
        "display": DisplaySection(),
    }
    gathered = kit.gather(config.model_copy(update=bare))
    own = [path.name for name in sides for path in config.files_of(name).paths]
    files = gathered.beside_config | {
        name: gathered.in_data[name] for name in own if name in gathered.in_data
    }
    settings = files.pop(kit_names.CONFIG).decode()
    settings = write_out({"camera.layout": names.LAYOUT} if has_film else {}, settings)
    return files | {names.CONFIG: settings.encode()}
