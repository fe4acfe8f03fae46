"""All that the screens may ask of a live table. Any thread may call; those that wait say so."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, Protocol

from table_controller.access.staff import Person
from table_controller.bus.command import Command
from table_controller.bus.payloads import Reply
from table_controller.fusion.model.habits import Habits
from table_controller.table.calibrating import Calibrating
from table_controller.table.config import TableConfig
from table_controller.vision.link import CameraLink
from table_controller.vision.side.link import SideLink

Json = dict[str, Any]


class TableHandle(Protocol):
    config: TableConfig
    camera: CameraLink | None
    side_cameras: dict[str, SideLink]
    calibrating: Calibrating

    def subscribe(self, listener: Callable[[str, Any], object]) -> None:
        """Hear `state` and `status`, the MQTT payloads, and `console` (see `views.console_view`).

        The latest of each comes at once. The listener runs on the table's loop, so it must not block.
        """

    def people(self) -> list[Person]:
        """Everyone enrolled. Raises AccessError."""

    def sign_in(self, staff_id: str, pin: str, source: str) -> Person:
        """As `Staff.check`. The `dealer` command then puts the person on duty."""

    def submit(self, command: Command, person: Person) -> Reply:
        """Waits until the command is durable. A `by` and `pin` in it take the place of `person`."""

    def recall(self, round_number: int) -> Json | None:
        """A held or recent round, with its flags other than silent ones, and its `pictures`. Waits."""

    def picture(self, name: str) -> Path | None:
        """The file of one of a recalled round's `pictures`."""

    def deck_report(self) -> Json | None:
        """How well the camera reads this house's deck, for the technician. Waits."""

    def chips_report(self) -> Json | None:
        """How well the side cameras read this house's chips, if the table has any. Waits."""

    def habits(self) -> Habits | None:
        """What the table has learnt of its dealer and its camera, if it has one. Waits."""

    def boxes_in_rules(self) -> int:
        """Under the rules now in force. Waits."""

    def health(self) -> Json:
        """`ok`, and the health of the loop, journal, shoe, camera and broker."""

    def metrics(self) -> bytes:
        """In Prometheus's text format."""
