"""Surveillance's review of an incident. Every step is a new line of its trail."""

import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from operator import itemgetter
from typing import Any

from sqlalchemy import Connection, RowMapping, select

from table_controller.floor.accounts import REVIEWERS
from table_controller.floor.alarms import Severity, open_incident
from table_controller.floor.database import insert_new
from table_controller.floor.errors import Conflict, FloorError, NotFound
from table_controller.floor.schema import Status, accounts, incidents, keeps, trail

MAX_TEXT_LENGTH = 4000
CLOSED = (Status.CONFIRMED, Status.DISMISSED)


class Action(StrEnum):
    TAKE = "take"
    NOTE = "note"
    HAND_ON = "hand_on"
    CONFIRM = "confirm"
    DISMISS = "dismiss"
    REOPEN = "reopen"


_NEEDS_TEXT = (Action.NOTE, Action.CONFIRM, Action.DISMISS, Action.REOPEN)


@dataclass(frozen=True)
class Step:
    action: Action
    who: str
    version: int  # of the incident, as it stood on the operator's screen
    text: str = ""
    recipient: str = ""


def find_incident(connection: Connection, incident: int, lock: bool = False) -> RowMapping:
    query = select(incidents).where(incidents.c.id == incident)
    row = connection.execute(query.with_for_update() if lock else query).mappings().first()
    if row is None:
        raise NotFound(f"there is no incident {incident}; it may have passed the retention period")
    return row


def read_trail(connection: Connection, incident: int) -> Sequence[RowMapping]:
    query = select(trail).where(trail.c.incident == incident).order_by(trail.c.version)
    return connection.execute(query).mappings().all()


def checked_text(text: str, required: bool) -> str:
    text = text.replace("\r\n", "\n").strip()
    if required and not text:
        raise FloorError("the reason or note is empty; write a few words")
    if len(text) > MAX_TEXT_LENGTH:
        raise FloorError(f"the text is over {MAX_TEXT_LENGTH} characters; split it into several notes")
    return text


def flag_round(connection: Connection, dealt: Mapping[str, Any], who: str, why: str, now_s: float) -> None:
    """Put a round in the queue, and have its table keep the pictures. The same again changes nothing."""
    why = checked_text(why, required=True)
    place = {"chain": dealt["chain"], "round": dealt["number"]}
    open_incident(
        connection,
        now_s,
        key=f"query:{dealt['chain']}:{dealt['number']}:{who}:{hashlib.sha256(ascii(why).encode()).hexdigest()}",
        code="flagged_by_staff",
        severity=Severity.QUERY,
        message=f"{who}: {why}",
        **{name: dealt[name] for name in ("table_id", "dealer", "currency")},
        **place,
    )
    connection.execute(insert_new(connection, keeps), {**place, "asked_s": now_s})


def review(connection: Connection, incident: int, step: Step, now_s: float) -> None:
    """Take one step. A note always lands; any other needs the operator to have seen the whole trail."""
    text = checked_text(step.text, step.action in _NEEDS_TEXT)
    row = find_incident(connection, incident, lock=True)
    recipient = step.recipient if step.action == Action.HAND_ON else None
    unseen = [line for line in read_trail(connection, incident) if line["version"] > step.version]
    # A double click, or a browser sending the form again.
    if (step.who, step.action, text, recipient) in map(
        itemgetter("who", "action", "text", "recipient"), unseen
    ):
        return
    if step.action != Action.NOTE and step.version != row["version"]:
        who = next((line["who"] for line in unseen if line["who"] != step.who), "you")
        raise Conflict(f"{who} added to this review meanwhile; read the trail, then decide again")
    version = row["version"] + 1
    changes = {**_changes(connection, row, step), "version": version, "changed_s": now_s}
    connection.execute(incidents.update().where(incidents.c.id == incident), changes)
    line = {"incident": incident, "version": version, "at_s": now_s, "who": step.who, "text": text}
    connection.execute(trail.insert(), {**line, "action": step.action, "recipient": recipient})


def _changes(connection: Connection, row: RowMapping, step: Step) -> dict[str, Any]:
    if step.action == Action.NOTE:
        return {}
    if (row["status"] in CLOSED) != (step.action == Action.REOPEN):
        advice = "reopen it first" if row["status"] in CLOSED else "it needs no reopening"
        raise FloorError(f"this incident is {row['status']}; {advice}")
    if step.action in (Action.TAKE, Action.REOPEN):
        return {"status": Status.TAKEN, "assignee": step.who}
    if row["assignee"] not in (None, step.who):
        raise Conflict(f"{row['assignee']} has this review; take it over first")
    if step.action == Action.HAND_ON:
        able = select(accounts.c.name).where(accounts.c.role.in_(REVIEWERS), accounts.c.enabled)
        if not connection.scalar(able.where(accounts.c.name == step.recipient)):
            raise FloorError("choose a surveillance or admin account to hand it to")
        return {"status": Status.TAKEN, "assignee": step.recipient}
    status = Status.CONFIRMED if step.action == Action.CONFIRM else Status.DISMISSED
    return {"status": status, "assignee": step.who}
