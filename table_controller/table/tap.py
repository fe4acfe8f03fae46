"""How a live table lets a recording listen in."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Protocol

from table_controller.bus.payloads import Health
from table_controller.journal.entry import Entry
from table_controller.journal.writer import Journal, Now
from table_controller.table.controller import Controller
from table_controller.table.inputs import Input
from table_controller.table.setup import Setup
from table_controller.vision.link import Link
from table_controller.vision.side.link import SideSetUp


@dataclass(frozen=True, slots=True)
class ShoeBytes:
    """They pass through the inbox only to keep their place among the commands."""

    data: bytes


class Tap(Protocol):
    """No method raises. `heard` and `concluded` run on the table's loop, and never wait."""

    health: Health

    def begin(self, setup: Setup, journal: Journal, cameras: Sequence[Link], now: Now) -> None:
        """Before the controller resumes from the journal, and before the cameras start."""

    def heard(self, item: Input | ShoeBytes | SideSetUp, now: Now, controller: Controller) -> None:
        """Just before the controller takes it."""

    def concluded(self, entries: list[Entry], controller: Controller) -> None:
        """Once they are committed."""

    def finish(self) -> None:
        """After the loop has stopped."""
