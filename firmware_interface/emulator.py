"""The shoe's end of a cable: a pseudo-terminal, or a loopback socket where there is none."""

import os
import select
import socket
import sys
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Self

# A reader that takes nothing for this long is not there, and a real shoe would not wait for it.
_PATIENCE_S = 2.0


class _Terminal:
    def __init__(self) -> None:
        self._folder = tempfile.TemporaryDirectory(prefix="shoe-")
        # The link keeps its name when the terminal behind it changes, as udev's links do.
        self._link = Path(self._folder.name, "port")
        self.url = str(self._link)
        self._ends: tuple[int, ...] = ()

    def plug(self) -> None:
        import tty

        self._ends = shoe_end, table_end = os.openpty()
        tty.setraw(table_end)
        os.set_blocking(shoe_end, False)
        self._link.symlink_to(os.ttyname(table_end))

    def write(self, data: bytes) -> None:
        while data and select.select([], self._ends[:1], [], _PATIENCE_S)[1]:
            with suppress(BlockingIOError):
                data = data[os.write(self._ends[0], data) :]

    def unplug(self) -> None:
        self._link.unlink()
        for end in self._ends:
            os.close(end)

    def close(self) -> None:
        self._folder.cleanup()


class _Socket:
    def __init__(self) -> None:
        self._port = 0
        self._reader: socket.socket | None = None

    @property
    def url(self) -> str:
        return f"socket://127.0.0.1:{self._port}"

    def plug(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", self._port))
        self._port = self._listener.getsockname()[1]

    def write(self, data: bytes) -> None:
        while select.select([self._listener], [], [], 0)[0]:
            self.close()
            self._reader = self._listener.accept()[0]
            self._reader.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            self._reader.settimeout(_PATIENCE_S)
        if self._reader:
            with suppress(OSError):
                self._reader.sendall(data)

    def unplug(self) -> None:
        self._listener.close()
        self.close()

    def close(self) -> None:
        if self._reader:
            self._reader.close()
            self._reader = None


class EmulatedPort:
    """Give `url` to a `ShoeLine`, and write once that is open. What is written while unplugged is lost."""

    def __init__(self, *, over_socket: bool = False) -> None:
        self._end: _Terminal | _Socket = _Socket() if over_socket or sys.platform == "win32" else _Terminal()
        try:
            self._end.plug()
        except OSError:
            # Some containers have no pseudo-terminals.
            self._end.close()
            self._end = _Socket()
            self._end.plug()
        self._plugged = True
        self.url = self._end.url

    def write(self, data: bytes) -> None:
        if self._plugged:
            self._end.write(data)

    def unplug(self) -> None:
        if self._plugged:
            self._plugged = False
            self._end.unplug()

    def replug(self) -> None:
        if not self._plugged:
            self._end.plug()
            self._plugged = True

    def close(self) -> None:
        self.unplug()
        self._end.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()
