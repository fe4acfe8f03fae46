"""Keeps managed tables in step with the floor. Reports and time go in; signed directives come out.

It compares what each table last reported with what the archive wants of it, and repeats a directive until
they agree. So a table that was away catches up, and neither side need remember what was sent.
"""

import hashlib
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from typing import Any

from sqlalchemy import Connection, Row, bindparam, or_, select

from table_controller.access.staff import StaffList
from table_controller.bus.client import Message
from table_controller.bus.management import Directive, Report, SignedDirective, signed_bytes
from table_controller.bus.topics import Topics
from table_controller.floor import roster
from table_controller.floor.database import Database, insert_new
from table_controller.floor.directives import EXAMINE
from table_controller.floor.schema import Outcome, directives, fleet
from table_controller.floor.signer import Signer
from table_controller.journal.kit import STAFF, Kit

REPEAT_AFTER_S = 5.0
TABLES_IN_A_STEP = 25  # A new staff list reaches a thousand tables in under a minute, and starves nothing.

_SAVE = fleet.update().where(fleet.c.table_id == bindparam("table"))
_WAITING = select(directives).where(directives.c.outcome == Outcome.WAITING).order_by(directives.c.id)


class Manager:
    def __init__(self, database: Database, signer: Signer, prefix: str) -> None:
        self._database, self._signer, self._prefix = database, signer, prefix
        self._staff_stamp: int | None = None
        self._staff_text = self._staff_digest = ""
        self._sent_s: dict[tuple[str, str], float] = {}

    def take(self, reports: Mapping[str, Report], wall_s: float) -> None:
        if not reports:
            return
        key = self._signer.public_key
        with self._database.writing() as connection:
            for table, report in sorted(reports.items()):
                row = {
                    "report": report.model_dump(mode="json", exclude={"kit"}),
                    "heard_s": wall_s,
                    "obeys": report.floor_key == key,
                    "staff_digest": report.staff_digest,
                    "kit_digest": report.kit_digest,
                }
                connection.execute(
                    insert_new(connection, fleet), row | {"table_id": table, "held_kit_digest": ""}
                )
                connection.execute(_SAVE, row | _kit_columns(report) | {"table": table})

    def step(self, online: Collection[str], now_s: float) -> list[Message]:
        """The directives to publish. `now_s` is monotonic."""
        self._sent_s = {what: at_s for what, at_s in self._sent_s.items() if now_s - at_s < REPEAT_AFTER_S}
        with self._database.reading() as connection:
            self._read_staff(connection)
            waiting = connection.execute(_WAITING).all()
            out_of_step = or_(
                fleet.c.staff_digest != self._staff_digest,
                fleet.c.kit_digest.not_in(["", fleet.c.held_kit_digest]),
                fleet.c.table_id.in_({each.table_id for each in waiting}),
            )
            columns = fleet.c["table_id", "report", "staff_digest", "kit_digest", "held_kit_digest"]
            tables = connection.execute(select(*columns).where(fleet.c.obeys, out_of_step)).all()
        messages: list[Message] = []
        # A person is waiting for these, so they go before staff lists and kits.
        asked = {each.table_id for each in waiting}
        for table in sorted(
            (row for row in tables if row.table_id in online), key=lambda row: row.table_id not in asked
        ):
            for what, fields in self._wanted(table, waiting):
                if (table.table_id, what) not in self._sent_s and len(messages) < TABLES_IN_A_STEP:
                    self._sent_s[table.table_id, what] = now_s
                    messages.append(self._signed(table, fields))
        return messages

    def _read_staff(self, connection: Connection) -> None:
        if (stamp := roster.stamp(connection)) != self._staff_stamp:
            self._staff_text = roster.as_text(connection)
            self._staff_stamp, self._staff_digest = (
                stamp,
                hashlib.sha256(self._staff_text.encode()).hexdigest(),
            )

    def _wanted(self, table: Row[Any], waiting: Collection[Row[Any]]) -> Iterator[tuple[str, dict[str, Any]]]:
        for each in (each for each in waiting if each.table_id == table.table_id):
            do = "examine" if each.setting == EXAMINE else "set"
            yield (
                each.key,
                {"do": do, "id": each.key, "by": each.who, "setting": each.setting, "text": each.line},
            )
        if table.staff_digest != self._staff_digest:
            yield self._staff_digest, {"do": "staff", "text": self._staff_text}
        elif table.kit_digest not in ("", table.held_kit_digest):
            yield table.kit_digest, {"do": "send_kit"}

    def _signed(self, table: Row[Any], fields: dict[str, Any]) -> Message:
        report = table.report
        text = Directive(
            table=table.table_id, run=report["run"], serial=report["serial"], **fields
        ).model_dump_json()
        signed = SignedDirective(directive=text, signature=self._signer.sign(signed_bytes(text)))
        return Message(
            Topics(table.table_id, self._prefix).journal("directive"), signed.encode(), divisible=True
        )


def _kit_columns(report: Report) -> dict[str, Any]:
    with suppress(ValueError):
        kit = Kit.model_validate_json(report.kit or "")
        people = []
        with suppress(ValueError):
            own = StaffList.model_validate_json(kit.in_data.get(STAFF, b"{}"))
            people = [member.person.model_dump(mode="json") for member in own.members.values()]
        return {"kit": report.kit, "held_kit_digest": report.kit_digest, "own_staff": people}
    return {}
