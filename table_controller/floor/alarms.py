"""Incidents that the floor raises itself, and the one way in which any incident is opened."""

from enum import StrEnum
from typing import Any

from sqlalchemy import Connection

from table_controller.floor.database import insert_new
from table_controller.floor.schema import Status, incidents

REPEAT_AFTER_S = 3600


class Severity(StrEnum):
    ERROR = "error"
    NOTICE = "notice"
    ALARM = "alarm"  # about the archive, not about play
    QUERY = "query"  # a round that a person flagged


class Alarm(StrEnum):
    JOURNAL_BROKEN = "journal_broken"
    JOURNAL_REWRITTEN = "journal_rewritten"
    JOURNAL_CUT_OFF = "journal_cut_off"
    JOURNAL_RESTORED = "journal_restored"
    JOURNAL_REPLACED = "journal_replaced"
    DUPLICATE_TABLE = "duplicate_table"
    BAD_MESSAGE = "bad_message"
    PICTURE_CHANGED = "picture_changed"
    PICTURE_LOST = "picture_lost"


def open_incident(connection: Connection, now_s: float, **values: Any) -> int | None:
    """The new incident's id, or None if there is one with its `key` already."""
    status = Status.NOTED if values["severity"] == Severity.NOTICE else Status.OPEN
    blank = {"at_s": now_s, "dealer": "", "currency": "", "flag": {}, "favours": "", "withdrawn": False}
    row = {**blank, "changed_s": now_s, "status": status, "version": 0, **values}
    incident: int | None = connection.scalar(insert_new(connection, incidents, "id"), row)
    return incident


def raise_alarm(
    connection: Connection, table: str, alarm: Alarm, message: str, now_s: float, about: object = None
) -> None:
    """Once for each thing that it is `about`; with none, once an hour for each table."""
    key = f"{alarm}:{table}:{now_s // REPEAT_AFTER_S if about is None else about}"
    open_incident(
        connection, now_s, key=key, table_id=table, code=alarm, severity=Severity.ALARM, message=message
    )
