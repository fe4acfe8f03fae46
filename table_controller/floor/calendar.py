"""The casino's own time: its zone, its shifts and its gaming day."""

import os
import re
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Self
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from table_controller.floor.errors import FloorError

DEFAULT_SHIFTS = "Day=06:00,Swing=14:00,Grave=22:00"
# Every zone's offset is a whole number of quarter hours, so a quarter never straddles two shifts.
QUARTER_S = 900
_SHIFT = re.compile(r"\s*([^=]{1,30}?)\s*=\s*([01]?[0-9]|2[0-3])[:.](00|15|30|45)\s*")
_YEARS = range(1971, 3000)


@dataclass(frozen=True)
class Calendar:
    """The gaming day begins with the first shift."""

    zone: ZoneInfo
    shifts: tuple[tuple[str, time], ...]

    @classmethod
    def parse(cls, zone: str | None = None, shifts: str = DEFAULT_SHIFTS) -> Self:
        """With no `zone`, this computer's."""
        found = [_SHIFT.fullmatch(part) for part in re.split("[,;]", shifts.strip(",; "))]
        starts = tuple((match[1], time(int(match[2]), int(match[3]))) for match in found if match)
        if len({start for _, start in starts}) != len(found):
            raise FloorError(
                f"--shifts must give each shift its own start, on a quarter hour, as {DEFAULT_SHIFTS}"
            )
        try:
            return cls(ZoneInfo(zone or _own_zone()), starts)
        except (ZoneInfoNotFoundError, ValueError, OSError):
            if zone:
                raise FloorError(f"--time-zone {zone} is not known; give one such as Europe/Paris") from None
            return cls(ZoneInfo("UTC"), starts)

    def local(self, at_s: float) -> datetime:
        return datetime.fromtimestamp(at_s, self.zone)

    def shift(self, at_s: float) -> tuple[str, float]:
        """The shift at that moment, and when it began."""
        today = self.local(at_s).date()
        starts = [
            (self._moment(day, start), name)
            for day in (today - timedelta(1), today)
            for name, start in self.shifts
        ]
        began_s, name = max(start for start in starts if start[0] <= at_s)
        return name, began_s

    def gaming_day(self, at_s: float) -> date:
        today = self.local(at_s).date()
        return today if at_s >= self.day_start_s(today) else today - timedelta(1)

    def day_start_s(self, day: date) -> float:
        if day.year not in _YEARS:
            raise FloorError(f"{day} is out of range; check the year")
        return self._moment(day, self.shifts[0][1])

    def read_time(self, text: str) -> float | None:
        """A time as a form sends it. With no offset, a time that the clocks repeat is the first."""
        if not text.strip():
            return None
        try:
            moment = datetime.fromisoformat(text.strip())
        except ValueError:
            moment = None
        if moment is None or moment.year not in _YEARS:
            raise FloorError(f"{text[:40]!r} is not a time; write it as 2026-03-14 21:30")
        return moment.replace(tzinfo=moment.tzinfo or self.zone).timestamp()

    def read_period(self, since: str, until: str) -> tuple[float | None, float | None]:
        return self.read_time(since), self.read_time(until)

    def days_s(self, first: date, last: date) -> tuple[float, float]:
        """From the start of one gaming day to the end of another."""
        return self.day_start_s(first), self.day_start_s(last + timedelta(1))

    def _moment(self, day: date, at: time) -> float:
        return datetime.combine(day, at, self.zone).timestamp()


def _own_zone() -> str:
    return (
        os.environ.get("TZ", "").lstrip(":")
        or str(Path("/etc/localtime").resolve()).partition("zoneinfo/")[2]
    )
