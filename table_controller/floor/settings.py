"""How one floor is set up."""

from dataclasses import dataclass, field
from pathlib import Path

from table_controller.bus.client import Broker
from table_controller.bus.topics import DEFAULT_PREFIX
from table_controller.floor.calendar import Calendar
from table_controller.floor.retention import Retention

DEFAULT_DATA = Path("floor-data")
DEFAULT_PORT = 8090
DEFAULT_SESSION_HOURS = 12.0


@dataclass(frozen=True)
class FloorSettings:
    broker: Broker
    data: Path
    port: int = DEFAULT_PORT
    host: str = "127.0.0.1"
    host_names: tuple[str, ...] = ()
    database: str | None = field(default=None, repr=False)
    prefix: str = DEFAULT_PREFIX
    calendar: Calendar = field(default_factory=Calendar.parse)
    retention: Retention = field(default_factory=Retention)
    session_hours: float = DEFAULT_SESSION_HOURS
    tls_certificate: Path | None = None
    tls_key: Path | None = None
