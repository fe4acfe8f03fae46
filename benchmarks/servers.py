"""Real servers on loopback, for benchmarks and tests."""

import getpass
import os
import shutil
import signal
import socket
import subprocess
import time
from collections.abc import Callable
from pathlib import Path
from typing import Self, TypeVar

T = TypeVar("T")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


def wait_for(condition: Callable[[], T | None], what: str = "the condition", timeout_s: float = 60) -> T:
    """Poll until `condition` gives something true, and return that."""
    deadline = time.monotonic() + timeout_s
    while not (found := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {timeout_s} s for {what}")
        time.sleep(0.01)
    return found


def listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


class Mosquitto:
    """A Mosquitto that keeps nothing on disk, so `stop` then `start` is a broker that has forgotten all."""

    def __init__(self, folder: Path) -> None:
        self.port = free_port()
        self.url = f"mqtt://127.0.0.1:{self.port}"
        folder.mkdir(parents=True, exist_ok=True)
        self._config = folder / "mosquitto.conf"
        self._config.write_text(
            f"listener {self.port} 127.0.0.1\nallow_anonymous true\nset_tcp_nodelay true\n"
            f"user {getpass.getuser()}\nlog_dest none\n"
        )

    def configure(self, settings: str) -> None:
        """Add lines to its configuration, and restart it."""
        self.stop()
        self._config.write_text(f"{self._config.read_text()}{settings}\n")
        self.start()

    def reload(self) -> None:
        """Read the access list again, and keep the connections."""
        self._process.send_signal(signal.SIGHUP)

    @staticmethod
    def program() -> str | None:
        return shutil.which("mosquitto", path=f"{os.environ.get('PATH', '')}{os.pathsep}/usr/sbin")

    def start(self) -> None:
        self._process = subprocess.Popen(
            [self.program() or "mosquitto", "-c", self._config], stderr=subprocess.DEVNULL
        )
        wait_for(lambda: listening(self.port), "Mosquitto to listen")

    def stop(self) -> None:
        self._process.terminate()
        self._process.wait()

    def __enter__(self) -> Self:
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()
