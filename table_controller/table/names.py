"""The names of seated players. A name could never be erased from the journal's chain, so that gets an alias.

The names wait in a file of their own, and travel to the floor beside the entries that seat them.
"""

import contextlib
import re
import secrets
from collections.abc import Collection, Iterable
from functools import cached_property
from pathlib import Path

from pydantic import BaseModel, TypeAdapter

from table_controller.bus.command import SeatPlayer
from table_controller.game.errors import Refused
from table_controller.game.events import Player
from table_controller.game.record.referee import Referee

FILE_NAME = "player-names.json"
# Long enough for a floor that is away to fetch it.
KEPT_S = 7 * 24 * 3600
MOST_KEPT = 5000
_ALIAS = re.compile(r"guest-[0-9a-f]{24}")


class _Kept(BaseModel):
    name: str
    seated_s: float


_FILE = TypeAdapter(dict[str, _Kept])


class Names:
    def __init__(self, folder: Path) -> None:
        self._path = folder / FILE_NAME

    @cached_property
    def _kept(self) -> dict[str, _Kept]:
        """With the file lost, the players stay apart and lose only their names."""
        with contextlib.suppress(OSError, ValueError):
            return _FILE.validate_json(self._path.read_bytes())
        return {}

    def name(self, alias: str) -> str | None:
        return self._kept[alias].name if alias in self._kept else None

    def seated_in(self, bodies: Iterable[str]) -> dict[str, str]:
        """By alias, the names that these journal entries seat."""
        aliases = (alias for body in bodies if '"kind":"event"' in body for alias in _ALIAS.findall(body))
        return {alias: name for alias in aliases if (name := self.name(alias))}

    def seat(self, command: SeatPlayer, referee: Referee, wall_s: float) -> Player:
        """The event for the journal, once the name is on disk. Raises Refused."""
        box, bettor, name = command.box, command.bettor, " ".join(str(command.name).split())
        rules = referee.rules
        if not name:
            return Player(box, "", bettor)
        if box > rules.boxes or bettor > rules.bettors_per_box:
            raise Refused(
                f"There is no such place. Boxes: {rules.boxes}. Bettors on each: {rules.bettors_per_box}."
            )
        if not name.isprintable():
            raise Refused("A player's name is a loyalty number or a nickname, in printable characters.")
        alias = referee.players.get((box, bettor), "")
        if self.name(alias) != name:
            alias = f"guest-{secrets.token_hex(12)}"
            kept = self._current(referee.players.values(), wall_s)
            try:
                self._save(kept | {alias: _Kept(name=name, seated_s=wall_s)})
            except OSError as error:
                raise Refused(f"The name cannot be saved ({error.strerror}). Call the technician.") from None
        return Player(box, alias, bettor)

    def forget_old(self, seated: Collection[str], wall_s: float) -> None:
        if (kept := self._current(seated, wall_s)) != self._kept:
            with contextlib.suppress(OSError):
                self._save(kept)

    def _current(self, seated: Collection[str], wall_s: float) -> dict[str, _Kept]:
        latest = set(list(self._kept)[-MOST_KEPT:])
        return {
            alias: kept
            for alias, kept in self._kept.items()
            if alias in seated or (alias in latest and wall_s - kept.seated_s < KEPT_S)
        }

    def _save(self, kept: dict[str, _Kept]) -> None:
        draft = self._path.with_suffix(".new")
        draft.touch(mode=0o600)
        draft.write_bytes(_FILE.dump_json(kept))
        draft.replace(self._path)
        self._kept = kept
