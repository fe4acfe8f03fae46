"""A floor run as people run it, in a process of its own, with an admin's account."""

import subprocess
import sys
from contextlib import closing
from http.client import HTTPConnection
from pathlib import Path
from typing import Self

from prometheus_client.parser import text_string_to_metric_families
from sqlalchemy import select

from benchmarks.servers import free_port, wait_for
from table_controller.floor.accounts import Accounts, Role
from table_controller.floor.database import Database
from table_controller.floor.schema import chains

SIGN_IN = {"name": "admin", "password": "for this run only"}


class FloorProcess:
    def __init__(self, broker: str, data: Path, database: str | None = None) -> None:
        self.database = Database(data, database)
        if not Accounts(self.database).all():
            Accounts(self.database).add(SIGN_IN["name"], Role.ADMIN, SIGN_IN["password"], "benchmark", 0)
        port = self._port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        self._log = data / "log"
        self._command = [
            sys.executable,
            "-m",
            "table_controller",
            "floor",
            "--broker",
            broker,
            "--data",
            str(data),
        ]
        self._command += ["--port", str(port), *(["--database", database] if database else [])]

    def start(self) -> None:
        self._log.parent.mkdir(parents=True, exist_ok=True)
        with self._log.open("ab") as log:
            self.process = subprocess.Popen(self._command, stdout=log, stderr=log)
        wait_for(self.is_healthy, "the floor to start")

    def is_healthy(self) -> bool:
        if self.process.poll() is not None:
            raise RuntimeError(f"The floor stopped:\n{self._log.read_text()}")
        try:
            with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
                connection.request("GET", "/health")
                return connection.getresponse().status == 200
        except OSError:
            return False

    def messages_heard(self) -> float:
        with closing(HTTPConnection("127.0.0.1", self._port)) as connection:
            connection.request("GET", "/metrics")
            families = text_string_to_metric_families(connection.getresponse().read().decode())
        return next(each.samples[0].value for each in families if each.name == "floor_messages")

    def heads(self) -> dict[str, str]:
        with self.database.reading() as connection:
            return dict(connection.execute(select(chains.c.table_id, chains.c.hash)).all())

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.process.terminate()
        self.process.wait()
        self.database.close()
