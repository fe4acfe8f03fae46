"""Who may use the floor's screens, their sessions, and the log of what they saw."""

import re
import unicodedata
from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from sqlalchemy import Connection, RowMapping, select

from table_controller.access.secrets import MAX_SECRET_LENGTH, hash_secret
from table_controller.access.sign_in import TooManyGuesses, digest, is_right, new_token
from table_controller.access.throttle import Throttle
from table_controller.floor.database import Database, insert_new
from table_controller.floor.errors import FloorError, NotFound
from table_controller.floor.schema import access_log, accounts, sessions

MIN_PASSWORD_LENGTH = 10
_NAME = re.compile(r"\w[\w .@'\-]{0,63}")


class Role(StrEnum):
    PIT = "pit"
    SURVEILLANCE = "surveillance"
    TECHNICIAN = "technician"
    ADMIN = "admin"


REVIEWERS = (Role.SURVEILLANCE, Role.ADMIN)
PIT_BOSSES = (Role.PIT, Role.ADMIN)
TECHNICIANS = (Role.TECHNICIAN, Role.ADMIN)


@dataclass(frozen=True)
class Account:
    name: str
    role: Role
    enabled: bool = True

    @property
    def reviews(self) -> bool:
        return self.role in REVIEWERS


class Throttled(FloorError):
    """Too many wrong passwords."""


def record(connection: Connection, who: str, action: str, what: str, now_s: float) -> None:
    """Add a line to the access log."""
    connection.execute(access_log.insert(), {"at_s": now_s, "who": who, "action": action, "what": what})


def read_log(
    connection: Connection,
    who: str,
    before: int | None,
    limit: int,
    period: tuple[float | None, float | None],
) -> Sequence[RowMapping]:
    """The access log, newest first."""
    query = select(access_log).order_by(access_log.c.id.desc()).limit(limit)
    if period[0] is not None:
        query = query.where(access_log.c.at_s >= period[0])
    if period[1] is not None:
        query = query.where(access_log.c.at_s < period[1])
    if who:
        query = query.where(access_log.c.who == _canonical(who))
    if before:
        query = query.where(access_log.c.id < before)
    return connection.execute(query).mappings().all()


class Accounts:
    """An account is disabled and never removed, so a name in a review's trail stays one person's."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._throttle = Throttle()

    def all(self) -> list[Account]:
        with self._database.reading() as connection:
            rows = connection.execute(select(accounts).order_by(accounts.c.name))
            return [Account(row.name, Role(row.role), row.enabled) for row in rows]

    def add(self, name: str, role: Role, password: str, by: str, now_s: float) -> None:
        name = checked_name(name)
        row = {"name": name, "role": role, "password_hash": _hash(password), "enabled": True}
        with self._database.writing() as connection:
            if not connection.scalar(insert_new(connection, accounts, "name"), row):
                raise FloorError(f"there is already an account called {name}; choose another name")
            record(connection, by, "added account", f"{name} ({role})", now_s)

    def set_password(self, name: str, password: str, by: str, now_s: float) -> None:
        self._change(name, {"password_hash": _hash(password)}, "set password", by, now_s)

    def set_role(self, name: str, role: Role, by: str, now_s: float) -> None:
        self._change(name, {"role": role}, f"set role to {role}", by, now_s)

    def set_enabled(self, name: str, enabled: bool, by: str, now_s: float) -> None:
        self._change(name, {"enabled": enabled}, f"{'enabled' if enabled else 'disabled'} account", by, now_s)

    def check_password(self, name: str, password: str, address: str, now_s: float) -> str:
        """The account's own spelling of `name`, if the password is right."""
        name = _canonical(name[:200])
        with self._database.reading() as connection:
            query = select(accounts.c.password_hash).where(accounts.c.name == name, accounts.c.enabled)
            hashed = connection.scalar(query)
        try:
            right = is_right(self._throttle, name, hashed, _composed(password), now_s)
        except TooManyGuesses as refusal:
            raise Throttled(f"too many wrong passwords; try again in {refusal.wait_s} seconds") from None
        if not right:
            # An unknown name is not logged: it is often a password typed in the wrong field.
            if hashed:
                with self._database.writing() as connection:
                    record(connection, name, "gave a wrong password", address, now_s)
            raise FloorError("the name or the password is wrong; try again, or ask an admin")
        return name

    def sign_in(self, name: str, password: str, address: str, now_s: float, lifetime_s: float) -> str:
        """A new session's token. Only its hash is stored."""
        name = self.check_password(name, password, address, now_s)
        token = new_token()
        session = {"token_hash": digest(token), "name": name, "expires_s": now_s + lifetime_s}
        with self._database.writing() as connection:
            connection.execute(sessions.delete().where(sessions.c.expires_s <= now_s))
            connection.execute(sessions.insert(), session)
            record(connection, name, "signed in", address, now_s)
        return token

    def signed_in(self, token: str, now_s: float) -> Account | None:
        query = (
            select(accounts.c.name, accounts.c.role)
            .join(sessions, sessions.c.name == accounts.c.name)
            .where(sessions.c.token_hash == digest(token), sessions.c.expires_s > now_s, accounts.c.enabled)
        )
        with self._database.reading() as connection:
            row = connection.execute(query).first()
        return Account(row.name, Role(row.role)) if row else None

    def sign_out(self, token: str, now_s: float) -> None:
        ending = sessions.delete().where(sessions.c.token_hash == digest(token)).returning(sessions.c.name)
        with self._database.writing() as connection:
            if name := connection.scalar(ending):
                record(connection, name, "signed out", "", now_s)

    def _change(self, name: str, values: dict[str, Any], action: str, by: str, now_s: float) -> None:
        name = _canonical(name)
        admins = select(accounts.c.name).where(accounts.c.role == Role.ADMIN, accounts.c.enabled)
        with self._database.writing() as connection:
            had_admin = connection.execute(admins.with_for_update()).all()
            if not connection.execute(accounts.update().where(accounts.c.name == name), values).rowcount:
                raise NotFound(f"there is no account called {name}; check the list of accounts")
            if had_admin and not connection.execute(admins).all():
                raise FloorError(f"{name} is the only admin; make another first")
            connection.execute(sessions.delete().where(sessions.c.name == name))
            record(connection, by, action, name, now_s)


def _composed(text: str) -> str:
    # Keyboards differ in how they spell an accented letter.
    return unicodedata.normalize("NFKC", text)


def _canonical(name: str) -> str:
    return " ".join(_composed(name).lower().split())


def checked_name(name: str) -> str:
    if not _NAME.fullmatch(name := _canonical(name)):
        raise FloorError("a name is 1 to 64 letters, digits, spaces or . @ ' - _; choose another")
    return name


def _hash(password: str) -> str:
    password = _composed(password)
    if not MIN_PASSWORD_LENGTH <= len(password) <= MAX_SECRET_LENGTH:
        raise FloorError(
            f"a password has {MIN_PASSWORD_LENGTH} to {MAX_SECRET_LENGTH} characters; choose another"
        )
    return hash_secret(password)
