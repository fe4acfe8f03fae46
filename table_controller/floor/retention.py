"""Removes what has passed its time, except what an open or confirmed incident rests on."""

from dataclasses import dataclass
from typing import Any

from sqlalchemy import ColumnElement, Connection, exists, select

from table_controller.floor.accounts import record
from table_controller.floor.players.people import forget_names, forget_stays
from table_controller.floor.schema import (
    KEPT_FOR_EVER,
    Copy,
    entries,
    hands,
    happenings,
    incidents,
    keeps,
    pictures,
    results,
    rounds,
    trail,
)

DAY_S = 86_400
DEFAULT_PICTURE_DAYS = 30
BATCH = 200  # so that a flag never waits long behind the removing


@dataclass(frozen=True)
class Retention:
    """None keeps for ever."""

    round_days: int | None = None
    picture_days: int | None = DEFAULT_PICTURE_DAYS

    def sweep(self, connection: Connection, now_s: float) -> bool:
        """Remove one batch, and say whether there may be more."""
        removed = {}
        if self.picture_days is not None:
            removed["pictures"] = _expire_pictures(connection, now_s - self.picture_days * DAY_S)
        if self.round_days is not None:
            removed["incidents"] = _remove_incidents(connection, now_s - self.round_days * DAY_S)
            removed["rounds"] = _remove_rounds(connection, now_s - self.round_days * DAY_S)
            removed["stays"] = forget_stays(connection, now_s - self.round_days * DAY_S, BATCH)
            removed["names"] = forget_names(connection, now_s - self.round_days * DAY_S, BATCH)
        if removed.get("incidents"):
            record(connection, "retention", "removed", f"{removed['incidents']} closed incidents", now_s)
        return BATCH in removed.values()


def _incident_about(chain: ColumnElement[Any], number: ColumnElement[Any], *also: Any) -> ColumnElement[bool]:
    return exists().where(incidents.c.chain == chain, incidents.c.round == number, *also)


def _expire_pictures(connection: Connection, before_s: float) -> int:
    # A review that was closed lately may yet be reopened, so its time runs from then.
    needs_them = incidents.c.status.in_(KEPT_FOR_EVER) | (incidents.c.changed_s >= before_s)
    old = select(pictures.c.id).where(
        pictures.c.copy.in_((Copy.HELD, Copy.WANTED)),
        pictures.c.urgent.in_((False, True)),  # lets the index reach `at_s`
        pictures.c.at_s < before_s,
        ~_incident_about(pictures.c.chain, pictures.c.round, needs_them),
    )
    expire = pictures.update().where(pictures.c.id.in_(connection.scalars(old.limit(BATCH)).all()))
    return connection.execute(expire, {"copy": Copy.EXPIRED, "jpeg": None}).rowcount


def _remove_incidents(connection: Connection, before_s: float) -> int:
    closed = select(incidents.c.id).where(
        incidents.c.changed_s < before_s, incidents.c.status.not_in(KEPT_FOR_EVER)
    )
    found = connection.scalars(closed.limit(BATCH).with_for_update()).all()
    connection.execute(incidents.delete().where(incidents.c.id.in_(found)))
    connection.execute(trail.delete().where(trail.c.incident.in_(found)))
    return len(found)


def _remove_rounds(connection: Connection, before_s: float) -> int:
    old = select(rounds.c.chain, rounds.c.number).where(
        rounds.c.started_s < before_s, ~_incident_about(rounds.c.chain, rounds.c.number)
    )
    found = connection.execute(old.order_by(rounds.c.started_s).limit(BATCH)).all()
    for chain in {chain for chain, _ in found}:
        numbers = [number for of_chain, number in found if of_chain == chain]
        for table in (entries, pictures, keeps, results, hands):
            connection.execute(table.delete().where(table.c.chain == chain, table.c.round.in_(numbers)))
        connection.execute(rounds.delete().where(rounds.c.chain == chain, rounds.c.number.in_(numbers)))
    if len(found) < BATCH:
        connection.execute(happenings.delete().where(happenings.c.at_s < before_s))
    return len(found)
