"""Fetches the pictures that the journals name, and checks each against its hash."""

import base64
import binascii
import hashlib
from collections.abc import Sequence

from sqlalchemy import Connection, bindparam, select

from table_controller.bus.replication import Picture, Request
from table_controller.floor.alarms import Alarm, raise_alarm
from table_controller.floor.index import Chain
from table_controller.floor.schema import Copy, keeps, pictures

MAX_REQUESTS = 16  # unanswered at once
ANSWER_WITHIN_S = 5.0
REST_S = 10.0  # for a table that did not answer, so that it holds up no other
LOOK_EVERY_S = 0.5
KEEP_AGAIN_S = 5.0
KEEP_GIVEN_UP_S = 3600.0

_WANTED = (
    select(pictures.c.chain, pictures.c.name)
    .where(pictures.c.copy == Copy.WANTED)
    .order_by(pictures.c.urgent.desc(), pictures.c.at_s.desc())
    .limit(MAX_REQUESTS)
)
_NAMED = select(*(column for column in pictures.c if column.name != "jpeg")).where(
    pictures.c.chain.in_(bindparam("chains", expanding=True)), pictures.c.name == bindparam("name")
)
_CHANGE = pictures.update().where(pictures.c.id == bindparam("picture"))
_KEEPS = select(keeps.c.chain, keeps.c.round).where(keeps.c.asked_s > bindparam("since_s"))


class Fetcher:
    def __init__(self) -> None:
        self._asked_s: dict[tuple[str, str], float] = {}
        self._resting_until_s: dict[str, float] = {}
        self._keep_asked_s: dict[tuple[int, int], float] = {}
        self._look_at_s = float("-inf")

    def due(self, now_s: float) -> bool:
        return now_s >= self._look_at_s

    def requests(
        self, connection: Connection, tables: dict[int, str], now_s: float, wall_s: float
    ) -> list[tuple[str, Request]]:
        """What to ask of `tables`, which are given by chain. Flagged rounds come first, newest first."""
        self._look_at_s = now_s + LOOK_EVERY_S
        for key, asked_s in list(self._asked_s.items()):
            if now_s - asked_s >= ANSWER_WITHIN_S:
                del self._asked_s[key]
                self._resting_until_s[key[0]] = now_s + REST_S
        ready = {chain for chain, table in tables.items() if self._resting_until_s.get(table, now_s) <= now_s}
        wanted = connection.execute(_WANTED).all()
        if any(chain not in ready for chain, _ in wanted):
            # The sum keeps SQLite from walking each chain's pictures instead of just the wanted ones.
            wanted = connection.execute(_WANTED.where((pictures.c.chain + 0).in_(ready))).all()
        requests = self._keep_requests(connection, tables, now_s, wall_s)
        for chain, name in wanted:
            if (tables[chain], name) not in self._asked_s and len(self._asked_s) < MAX_REQUESTS:
                self._asked_s[tables[chain], name] = now_s
                requests.append((tables[chain], Request(want="picture", name=name)))
        return requests

    def take(
        self, connection: Connection, table: str, known: Sequence[Chain], picture: Picture, wall_s: float
    ) -> None:
        self._asked_s.pop((table, picture.name), None)
        self._look_at_s = float("-inf")
        jpeg = _decoded(picture.jpeg_base64)
        sha256 = None if jpeg is None else hashlib.sha256(jpeg).hexdigest()
        rows = connection.execute(
            _NAMED, {"chains": [chain.id for chain in known], "name": picture.name}
        ).all()
        matching = [row for row in rows if row.sha256 == sha256]
        for row in matching or rows:
            about = (row.chain, row.round)
            if matching and row.copy not in (Copy.HELD, Copy.EXPIRED):
                connection.execute(_CHANGE, {"picture": row.id, "copy": Copy.HELD, "jpeg": jpeg})
            elif row.copy == Copy.WANTED and jpeg is not None:
                connection.execute(_CHANGE, {"picture": row.id, "copy": Copy.CHANGED})
                message = (
                    f"A picture of round {row.round} is not the one that the table's journal describes. "
                    "Run `table-controller journal verify` at the table, and use the CCTV recording."
                )
                raise_alarm(connection, table, Alarm.PICTURE_CHANGED, message, wall_s, about)
            elif row.copy == Copy.WANTED:
                connection.execute(_CHANGE, {"picture": row.id, "copy": Copy.LOST})
                if row.urgent:
                    message = (
                        f"The table no longer has a picture of flagged round {row.round}. "
                        "Save the CCTV recording, and have the technician check the table's disk."
                    )
                    raise_alarm(connection, table, Alarm.PICTURE_LOST, message, wall_s, about)

    def _keep_requests(
        self, connection: Connection, tables: dict[int, str], now_s: float, wall_s: float
    ) -> list[tuple[str, Request]]:
        self._keep_asked_s = {k: s for k, s in self._keep_asked_s.items() if now_s - s < KEEP_AGAIN_S}
        requests = []
        for chain, number in connection.execute(_KEEPS, {"since_s": wall_s - KEEP_GIVEN_UP_S}).all():
            if chain in tables and (chain, number) not in self._keep_asked_s:
                self._keep_asked_s[chain, number] = now_s
                requests.append((tables[chain], Request(want="keep", round=number)))
        return requests


def _decoded(text: str | None) -> bytes | None:
    try:
        return None if text is None else base64.b64decode(text)
    except (binascii.Error, ValueError):
        return b""
