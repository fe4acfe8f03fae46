"""A configuration with the files that it names loaded and checked."""

from dataclasses import dataclass
from typing import Self

from table_controller.access.staff import Staff
from table_controller.bus.texts import load_texts
from table_controller.game.errors import SettingsError
from table_controller.game.events import Event, Limits, SetRules, Silence
from table_controller.game.rules import HouseRules, load_rules
from table_controller.table.config import TableConfig
from table_controller.vision.layout import Layout, default_layout
from table_controller.vision.layout_file import LayoutError, load_layout


@dataclass(frozen=True)
class Setup:
    config: TableConfig
    rules: HouseRules
    layout: Layout | None  # None on a table with no camera.
    texts: dict[str, str]
    staff: Staff

    @classmethod
    def load(cls, config: TableConfig, layout: Layout | None = None) -> Self:
        """A `layout` given here means that sightings will come, whatever `config` says of a camera.

        Raises SettingsError.
        """
        try:
            if layout is None and config.has_camera:
                saved = config.camera.layout or config.layout_file.exists()
                layout = load_layout(config.layout_file) if saved else default_layout()
            texts = load_texts(config.display.texts) if config.display.texts else {}
        except LayoutError as error:
            raise SettingsError(str(error)) from None
        return cls(config, load_rules(config.table.rules), layout, texts, Staff(config.staff_file))

    def settings(self) -> dict[str, Event]:
        """The configuration, as the events that put it in force."""
        table = self.config.table
        return {
            "rules": SetRules(self.rules),
            "limits": Limits(table.minimum, table.maximum),
            "pairs_limits": Limits(table.pairs_minimum, table.pairs_maximum, "pairs"),
            "silent": Silence(("all",) if table.shadow else table.silent),
        }
