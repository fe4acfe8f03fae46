"""What a table's loop takes in."""

from collections.abc import Mapping
from concurrent.futures import Future
from dataclasses import dataclass

from firmware_interface.events import ShoeEvent
from firmware_interface.line import LineHealth
from table_controller.access.staff import Person
from table_controller.bus.client import Connection
from table_controller.bus.command import Command
from table_controller.bus.payloads import Reply
from table_controller.journal.evidence import Picture
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import Sighting


@dataclass(frozen=True, slots=True)
class Order:
    """A command at the gate. `person` has been proved; `denied` says why a proof failed."""

    command: Command
    person: Person | None = None
    source: str = "mqtt"
    denied: str | None = None
    waiter: Future[Reply] | None = None  # Gets the reply in place of the `reply` topic.


@dataclass(frozen=True, slots=True)
class KeyRefused:
    """A command was malformed or turned away before the gate, so the table may have missed a key."""


@dataclass(frozen=True, slots=True)
class FromFloor:
    """A directive that the floor has signed. With `details` it is done, and need only be journalled."""

    id: str
    by: str
    do: str  # `staff`, `examine`, or the name of a setting
    line: str | None = None  # A setting with none goes back to the configuration's.
    details: Mapping[str, object] | None = None


@dataclass(frozen=True, slots=True)
class Tick:
    """Time has passed. Due at least ten times a second."""


@dataclass(frozen=True, slots=True)
class PicturesKept:
    round: int
    pictures: tuple[Picture, ...]


@dataclass(frozen=True, slots=True)
class PicturesPruned:
    names: tuple[str, ...]


Input = (
    ShoeEvent
    | LineHealth
    | Sighting
    | Layout
    | Connection
    | Order
    | KeyRefused
    | FromFloor
    | Tick
    | PicturesKept
    | PicturesPruned
)
