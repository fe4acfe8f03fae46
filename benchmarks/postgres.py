"""A throw-away PostgreSQL on loopback, for benchmarks and tests."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path
from typing import Any, Self

import psycopg

from benchmarks.servers import free_port, wait_for


class Postgres:
    """`stop` then `start` keeps the data; leaving the `with` block removes it."""

    def __init__(self, durable: bool = True) -> None:
        self.port = free_port()
        self._durable = durable
        self._numbers = itertools.count(1)
        # PostgreSQL refuses to run as root.
        self._as_user: dict[str, Any] = {"user": "nobody", "extra_groups": []} if os.geteuid() == 0 else {}

    @staticmethod
    def programs() -> Path | None:
        """The folder of the newest server installed. Debian keeps it off the PATH."""
        found = sorted(Path("/usr/lib/postgresql").glob("*/bin/initdb"), key=lambda p: float(p.parts[-3]))
        initdb = found[-1] if found else shutil.which("initdb")
        return Path(initdb).parent if initdb else None

    def new_database(self, copy_of: str = "template1") -> str:
        """The URL of a new database: an empty one, or a copy of the one at that URL."""
        name = f"floor_{next(self._numbers)}"
        with psycopg.connect(self._url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name} TEMPLATE {copy_of.rpartition('/')[2]}")
        return self._url(name)

    def start(self) -> None:
        options = ["-p", str(self.port), "-h", "127.0.0.1", "-k", "", *([] if self._durable else ["-F"])]
        self._process = self._run("postgres", *options)
        wait_for(self._answers, "PostgreSQL to answer")

    def stop(self) -> None:
        self._process.send_signal(signal.SIGINT)
        self._process.wait()

    def __enter__(self) -> Self:
        # Not under pytest's temporary folder, which only its owner may enter.
        self._folder = Path(tempfile.mkdtemp(prefix="postgres-"))
        if self._as_user:
            shutil.chown(self._folder, "nobody")
        self._run("initdb", "--no-sync", "-A", "trust", "-U", "floor", "-E", "UTF8", "--locale=C").wait()
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
        shutil.rmtree(self._folder)

    def _url(self, database: str) -> str:
        return f"postgresql://floor@127.0.0.1:{self.port}/{database}"

    def _run(self, program: str, *options: str) -> subprocess.Popen[bytes]:
        programs = self.programs()
        if programs is None:
            raise FileNotFoundError("PostgreSQL is not installed; on Debian, run: apt install postgresql")
        with (self._folder / "log").open("ab") as log:
            command = [str(programs / program), "-D", str(self._folder / "data"), *options]
            return subprocess.Popen(command, cwd=self._folder, stdout=log, stderr=log, **self._as_user)

    def _answers(self) -> bool:
        if self._process.poll() is not None:
            raise RuntimeError(f"PostgreSQL stopped:\n{(self._folder / 'log').read_text()}")
        try:
            psycopg.connect(self._url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True
