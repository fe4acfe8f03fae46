"""Opens the archive, on SQLite or PostgreSQL, and brings its schema up to date."""

import fcntl
import sqlite3
from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from alembic import command
from alembic.config import Config
from alembic.util import CommandError
from sqlalchemy import URL, Connection, Engine, Insert, Table, create_engine, event, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import ArgumentError, DBAPIError, InterfaceError, OperationalError

from table_controller.floor.errors import FloorError

FILE_NAME = "archive.sqlite3"
UNAVAILABLE = (OperationalError, InterfaceError, OSError)
LOCK_WAIT_S = 5
_MIGRATION_LOCK = 0x7AB1EC0


class Database:
    def __init__(
        self, data: Path, url: str | None = None, create: bool = True, patient: bool = False
    ) -> None:
        """The archive at `url`, or else in the folder `data`. If `patient`, a server may be away for now."""
        self._migrated = False
        address = _parse(url) if url else URL.create("sqlite", database=str(data / FILE_NAME))
        self._file = Path(address.database or "") if address.drivername == "sqlite" else None
        self.name = str(self._file or address.set(drivername="postgresql", query={}))
        if self._file and not create and not self._file.is_file():
            raise FloorError(f"there is no archive at {self.name}; give the floor's --data or --database")
        try:
            if self._file:
                self._file.parent.mkdir(parents=True, exist_ok=True)
                # It holds burn cards and password hashes.
                if not self._file.exists():
                    self._file.touch(0o600)
                self._writer = _sqlite(address, "BEGIN IMMEDIATE", "journal_mode=WAL", "synchronous=FULL")
                self._reader = _sqlite(address, "BEGIN", "query_only=ON")
            else:
                self._writer = self._reader = _postgresql(address)
            self._migrate()
        except (OSError, DBAPIError) as error:
            if patient and self._file is None and isinstance(error, OperationalError):
                return
            advice = "check the folder, or restore a backup" if self._file else "check --database"
            raise FloorError(f"cannot open the archive at {self.name} ({cause(error)}); {advice}") from None

    def reading(self) -> AbstractContextManager[Connection]:
        self._migrate()
        return self._reader.connect()

    @contextmanager
    def writing(self) -> Iterator[Connection]:
        """One transaction, committed if the block ends well."""
        self._migrate()
        with self._turn(), self._writer.begin() as connection:
            yield connection

    def close(self) -> None:
        self._reader.dispose()
        self._writer.dispose()

    @contextmanager
    def _turn(self) -> Iterator[None]:
        if self._file is None:
            yield
            return
        # Before SQLite 3.51.3, one connection's commit during another's checkpoint can damage the file.
        with self._file.with_suffix(".lock").open("a") as lock:
            fcntl.flock(lock, fcntl.LOCK_EX)
            yield

    def _migrate(self) -> None:
        if self._migrated:
            return
        config = Config()
        config.set_main_option("script_location", "table_controller.floor:migrations")
        with self._turn(), self._writer.begin() as connection:
            if self._file is None:
                connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
            config.attributes["connection"] = connection
            try:
                command.upgrade(config, "head")
            except CommandError:
                raise FloorError(f"the archive at {self.name} is from a newer version; upgrade") from None
        self._migrated = True


def insert_new(connection: Connection, table: Table, returning: str | None = None) -> Insert:
    """An INSERT that passes over rows which are there already. A new row gives back one column, if named."""
    return _insert_new(connection.dialect.name, table, returning)


@cache
def _insert_new(dialect: str, table: Table, returning: str | None) -> Insert:
    # Making a statement costs SQLAlchemy more than running it.
    new = sqlite.insert(table) if dialect == "sqlite" else postgresql.insert(table)
    statement = new.on_conflict_do_nothing()
    return statement.returning(table.c[returning]) if returning else statement


def cause(error: Exception) -> str:
    """The first line of the driver's own words. The rest may quote a row, and so a hidden card."""
    return str(getattr(error, "orig", error)).strip().partition("\n")[0]


def _parse(url: str) -> URL:
    try:
        address = make_url(url)
    except (ArgumentError, ValueError):
        address = URL.create("unknown")
    backend = address.get_backend_name()
    if backend in ("postgresql", "postgres"):
        return address.set(drivername="postgresql+psycopg")
    if backend == "sqlite" and address.database not in (None, "", ":memory:"):
        return address.set(drivername="sqlite")
    # The address is not echoed: it may hold a password.
    raise FloorError("--database must be postgresql://USER:PASSWORD@HOST:PORT/NAME or sqlite:///FILE")


def _sqlite(address: URL, begin: str, *pragmas: str) -> Engine:
    engine = create_engine(address, hide_parameters=True, connect_args={"timeout": 30})

    @event.listens_for(engine, "connect")
    def prepare(connection: sqlite3.Connection, _: Any) -> None:
        # Left to itself, the driver starts no transaction for a SELECT or a CREATE.
        connection.isolation_level = None
        for pragma in (*pragmas, "recursive_triggers=ON"):
            connection.execute(f"PRAGMA {pragma}")

    event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(begin))
    return engine


def _postgresql(address: URL) -> Engine:
    timeouts = {"connect_timeout": "5", "tcp_user_timeout": "15000"}
    address = address.set(query={**timeouts, **address.query})
    engine = create_engine(address, hide_parameters=True, pool_pre_ping=True)

    @event.listens_for(engine, "connect")
    def prepare(connection: Any, _: Any) -> None:
        # Someone else's lock then shows as a fault, and does not hang every page.
        connection.execute(f"SET lock_timeout = '{LOCK_WAIT_S}s'")
        connection.commit()

    return engine
