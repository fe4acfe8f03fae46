"""A configuration with the files that it names loaded and checked."""

import os
import sqlite3
from dataclasses import dataclass
from pathlib import Path
from typing import Self

from table_controller.access.staff import Staff
from table_controller.bus.texts import load_texts
from table_controller.fusion.model.habits import Habits
from table_controller.game.errors import SettingsError
from table_controller.game.events import Event, Limits, SetRules, Silence
from table_controller.game.sheet.rules import PRESETS, HouseRules, load_rules, preset
from table_controller.journal.database import FILE_NAME, JournalDamagedError
from table_controller.journal.reader import JournalReader
from table_controller.table.books import Standing
from table_controller.table.config import TableConfig
from table_controller.table.habits_file import load_habits
from table_controller.table.names import Names
from table_controller.vision.layout import Layout, default_layout
from table_controller.vision.layout_file import LayoutError, load_layout


@dataclass(frozen=True)
class Setup:
    config: TableConfig
    rules: HouseRules
    layout: Layout | None  # None on a table with no camera.
    texts: dict[str, str]
    staff: Staff
    names: Names
    habits: Habits | None  # Those of the file that `camera.habits` names.

    @classmethod
    def load(cls, config: TableConfig, layout: Layout | None = None) -> Self:
        """A `layout` given here means that sightings will come, whatever `config` says of a camera.

        Raises SettingsError or JournalError.
        """
        try:
            if layout is None and config.has_camera:
                saved = config.camera.layout or config.layout_file.exists()
                layout = load_layout(config.layout_file) if saved else default_layout()
            texts = load_texts(config.display.texts) if config.display.texts else {}
        except LayoutError as error:
            raise SettingsError(str(error)) from None
        named = config.table.rules
        rules = _journalled_rules(config.data) if named is None else load_rules(named)
        return cls(
            config,
            rules,
            layout,
            texts,
            Staff(config.staff_file, config.floor_staff_file),
            Names(config.data),
            load_habits(config.camera.habits) if config.camera.habits else None,
        )

    def settings(self) -> dict[str, Event]:
        """The configuration, as the events that put it in force."""
        table = self.config.table
        rules: dict[str, Event] = {} if table.rules is None else {"rules": SetRules(self.rules)}
        return rules | {
            "limits": Limits(table.minimum, table.maximum),
            "pairs_limits": Limits(table.pairs_minimum, table.pairs_maximum, "pairs"),
            "silent": Silence(("all",) if table.shadow else table.silent),
        }


def _journalled_rules(data: Path) -> HouseRules:
    """The rules that the table last played by."""
    standing = Standing(preset(PRESETS[0]))  # A journal's first event replaces these.
    if os.path.exists(data / FILE_NAME):  # noqa: PTH110
        with JournalReader(data) as journal:
            try:
                standing.catch_up(journal)
            except (sqlite3.Error, ValueError, TypeError, KeyError) as error:
                raise JournalDamagedError(journal.path, error) from None
    if "rules" not in standing.configured:
        raise SettingsError(
            "no rules are named, and houses differ on what a hand pays. Give --rules, or set table.rules: "
            f"{', '.join(PRESETS)} or a rules file. `table-controller rules show NAME` shows one."
        )
    return standing.referee.rules
