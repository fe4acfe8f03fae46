"""A broker for a table that was given none: `embedded_server`, in a child process, on loopback only.

Anyone on the computer may use the `tables/` topics. The journal's hold burn cards, and need a secret.
"""

import secrets
import socket
import subprocess
import sys
import threading
from pathlib import Path

from table_controller.bus.client import Broker, BrokerError

USUAL_PORT = 1883
JOURNAL_USER = "journal"
SECRET_FILE = "broker-secret"


def kept_secret(data: Path) -> str:
    """Made once for a data folder, so that the floor signs in again after a restart. Raises BrokerError."""
    path = data / SECRET_FILE
    try:
        data.mkdir(mode=0o700, parents=True, exist_ok=True)
        path.touch(mode=0o600)
        path.chmod(0o600)
        if not (secret := path.read_text(errors="ignore").strip()):
            path.write_text(secret := secrets.token_hex(16))
    except OSError as error:
        raise BrokerError(f"cannot write {path} ({error.strerror}); give --data a writable folder") from None
    return secret


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server(("127.0.0.1", port))
    except OSError:
        return socket.create_server(("127.0.0.1", 0))


class EmbeddedBroker:
    """Listens on `port` if that is free (0: any), and is started again if it ends.

    `broker` signs in with the secret. Its address as text does not hold it.
    """

    def __init__(self, port: int = USUAL_PORT, secret: str | None = None) -> None:
        # The port stays ours between children, so that no other program can take it and be sent the secret.
        self._socket = _listen(port)
        host, port = self._socket.getsockname()
        self.broker = Broker(
            host,
            port,
            username=JOURNAL_USER,
            password=secret or secrets.token_hex(16),
            only_mqtt_3=True,
        )
        self._stopping = threading.Event()
        self._supervisor = threading.Thread(target=self._supervise, name="embedded broker", daemon=True)

    def start(self) -> None:
        """Returns once the broker listens."""
        self._spawn()
        self._supervisor.start()

    def stop(self) -> None:
        self._stopping.set()
        self._supervisor.join()
        self._child.kill()
        self._child.communicate()
        self._socket.close()

    def _spawn(self) -> None:
        listener = self._socket.fileno()
        command = [sys.executable, "-P", "-m", f"{__name__}_server", str(listener), JOURNAL_USER]
        self._child = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0, pass_fds=[listener]
        )
        if self._child.stdin and self._child.stdout:
            # The secret goes through the pipe, where `ps` cannot show it.
            self._child.stdin.write(f"{self.broker.password}\n".encode())
            self._child.stdout.readline()

    def _supervise(self) -> None:
        while not self._stopping.wait(1):
            if self._child.poll() is not None:
                self._child.communicate()
                self._spawn()
