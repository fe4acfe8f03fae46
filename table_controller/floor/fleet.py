"""How each table's computer stands, for the technician."""

import hashlib
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from sqlalchemy import Connection, select

from table_controller.analysis.house import HouseEdges, house_edges
from table_controller.bus.management import Certificate, Report
from table_controller.floor import roster
from table_controller.floor.pit import Pulse
from table_controller.floor.schema import chains, fleet
from table_controller.game.errors import SettingsError
from table_controller.game.sheet.rules import HouseRules

# Past these the page marks a figure.
LEAST_DISK_BYTES = 2 * 10**9
MOST_CLOCK_ERROR_S = 2.0
LEAST_CERTIFICATE_DAYS = 30
MOST_LAG_ENTRIES = 500
LEAST_ACCURACY = 0.95


@dataclass(frozen=True)
class Computer:
    id: str
    name: str
    pit: str
    version: str
    pulse: Pulse
    report: Report | None
    reported_s: float | None
    obeys: bool
    has_staff: bool
    has_kit: bool  # the floor's copy of its files is current
    lag: int  # journal entries that it has and the archive lacks
    now_s: float

    @property
    def certificate(self) -> Certificate | None:
        """The first to end."""
        return (
            min(self.report.certificates, key=lambda each: each.ends_s, default=None) if self.report else None
        )

    @property
    def certificate_days(self) -> int | None:
        return int((self.certificate.ends_s - self.now_s) // 86_400) if self.certificate else None

    @property
    def edges(self) -> HouseEdges | None:
        """Of the rules in force. The first time can take a second."""
        with suppress(SettingsError):
            if self.pulse.online and self.pulse.about:
                return house_edges(HouseRules.from_dict(self.pulse.about.rules))
        return None

    @property
    def concerns(self) -> set[str]:
        report, days = self.report, self.certificate_days
        found = {
            "state": not self.pulse.online or bool(self.pulse.faults or (report and report.trouble)),
            "disk": report
            and report.disk_free_bytes is not None
            and report.disk_free_bytes < LEAST_DISK_BYTES,
            "clock": abs(self.pulse.clock_error_s or 0) > MOST_CLOCK_ERROR_S,
            "certificate": days is not None and days < LEAST_CERTIFICATE_DAYS,
            "lag": self.lag > MOST_LAG_ENTRIES,
            "accuracy": report and report.accuracy is not None and report.accuracy < LEAST_ACCURACY,
            "chips": report and report.chips and not report.chips.trusted and report.chips.why_not,
            "managed": report and not (self.obeys and self.has_staff and self.has_kit),
        }
        return {name for name, is_so in found.items() if is_so}


def read_fleet(
    connection: Connection, pulses: Mapping[str, Pulse], lags: Mapping[str, int], now_s: float
) -> list[Computer]:
    """The tables of `pulses`, by pit and name."""
    said = (chains.c.about[key].as_string().label(key) for key in ("name", "pit", "version"))
    about = {
        row.table_id: row
        for row in connection.execute(select(chains.c.table_id, *said).order_by(chains.c.id))
    }
    managed = select(*(column for column in fleet.c if column.name not in ("kit", "own_staff")))
    rows: dict[str, Any] = {row.table_id: row for row in connection.execute(managed)}
    staff_digest = hashlib.sha256(roster.as_text(connection).encode()).hexdigest()
    computers = []
    for table, pulse in pulses.items():
        row, (_, name, pit, version) = rows.get(table), about.get(table, (table, "", "", ""))
        report = Report.model_validate(row.report) if row else None
        computers.append(
            Computer(
                *(table, name or table, pit or "", version or "", pulse, report),
                reported_s=row.heard_s if row else None,
                obeys=bool(row and row.obeys),
                has_staff=bool(row and row.staff_digest == staff_digest),
                has_kit=bool(row and row.held_kit_digest and row.kit_digest == row.held_kit_digest),
                lag=max(lags.get(table, 0), report.unsent if report else 0),
                now_s=now_s,
            )
        )
    return sorted(computers, key=lambda each: (each.pit, len(each.name), each.name))
