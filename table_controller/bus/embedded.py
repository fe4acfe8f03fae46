"""A broker for a table that was given none: amqtt, in a child process, on loopback only.

Loopback only, because amqtt hands retained messages to clients past its access list.
"""

import asyncio
import logging
import os
import signal
import socket
import subprocess
import sys
import threading

from table_controller.bus.client import Broker

USUAL_PORT = 1883


def _free_port(wanted: int) -> int:
    with socket.socket() as probe:
        probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        try:
            probe.bind(("127.0.0.1", wanted))
        except OSError:
            probe.bind(("127.0.0.1", 0))
        return int(probe.getsockname()[1])


class EmbeddedBroker:
    """Listens on `port` if that is free (0: any), and is started again if it ends."""

    def __init__(self, port: int = USUAL_PORT) -> None:
        self.broker = Broker("127.0.0.1", _free_port(port), only_mqtt_3=True)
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

    def _spawn(self) -> None:
        command = [sys.executable, "-m", __name__, str(self.broker.port)]
        self._child = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        if self._child.stdout:
            self._child.stdout.readline()

    def _supervise(self) -> None:
        while not self._stopping.wait(1):
            if self._child.poll() is not None:
                self._child.communicate()
                self._spawn()


async def _serve(port: int) -> None:
    from amqtt.broker import Broker as Server

    await Server(
        {
            "listeners": {"default": {"type": "tcp", "bind": f"127.0.0.1:{port}", "max_connections": 500}},
            "session_expiry_interval": 60,
            "plugins": {"amqtt.plugins.authentication.AnonymousAuthPlugin": {"allow_anonymous": True}},
        }
    ).start()
    print("listening", flush=True)
    # The pipe closes when the parent ends, `kill -9` included.
    await asyncio.to_thread(sys.stdin.buffer.read)
    os._exit(0)


if __name__ == "__main__":
    # Ctrl-C reaches the whole process group, and the table must say goodbye before its broker goes.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    logging.disable()
    try:
        asyncio.run(_serve(int(sys.argv[1])))
    except Exception as error:  # noqa: BLE001
        sys.exit(f"The embedded broker did not start ({error}); give --broker instead.")
