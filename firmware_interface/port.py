"""One open serial port, with pyserial's traps dealt with here and nowhere else."""

import errno
import socket
import sys
from contextlib import suppress
from pathlib import Path
from queue import Queue
from typing import Self
from urllib.parse import urlsplit

import serial
from serial.tools import list_ports

from firmware_interface.errors import ShoeSetupError

if sys.platform == "win32":
    _FAILURES: tuple[type[Exception], ...] = (OSError, ValueError)
else:
    import termios

    # SerialException is an OSError; termios.error is not.
    _FAILURES = (OSError, ValueError, termios.error)

QUIET_S = 0.2
"""A read returns at the first byte, or empty after this long."""
MIN_BAUD, MAX_BAUD = 50, 4_000_000
_MAX_READ_BYTES = 4096
_NETWORK_SCHEMES = ("socket", "rfc2217")
# A device server that lost power is noticed in about 5 + 3 x 2 seconds.
_KEEPALIVE = {"TCP_KEEPIDLE": 5, "TCP_KEEPINTVL": 2, "TCP_KEEPCNT": 3}
_STABLE_FOLDERS = (Path("/dev/serial/by-id"), Path("/dev/serial/by-path"))


class PortError(Exception):
    """The port would not open, or was lost. The message names the cause and the next step."""


def check_port(url: str, baud: int) -> None:
    """Refuse what no amount of retrying would open."""
    if not MIN_BAUD <= baud <= MAX_BAUD:
        raise ShoeSetupError(
            f"The baud rate must be from {MIN_BAUD} to {MAX_BAUD}, such as 9600, not {baud}."
        )
    try:
        parts = urlsplit(url)
        if not url or (parts.scheme in _NETWORK_SCHEMES and not (parts.hostname and parts.port)):
            raise ValueError(url)
        # hwgrep:// looks for its adapter at once, and that may be plugged in later.
        with suppress(OSError):
            serial.serial_for_url(url, do_not_open=True)
    except ValueError:
        raise ShoeSetupError(
            f"{url!r} is not a port. Give a device such as /dev/serial/by-id/NAME, "
            "socket://HOST:PORT or rfc2217://HOST:PORT."
        ) from None


class Port:
    def __init__(self, url: str, baud: int) -> None:
        self.url = url
        self._is_network = urlsplit(url).scheme in _NETWORK_SCHEMES
        try:
            # rfc2217:// renegotiates at each change of timeout, and cannot take a write timeout.
            self._serial = serial.serial_for_url(url, baud, timeout=QUIET_S, exclusive=True, do_not_open=True)
            if url.startswith("socket://"):
                # Opening would discard whatever the device server happened to have sent so far.
                self._serial.reset_input_buffer = lambda: None  # type: ignore[method-assign]
            self._serial.open()
        except _FAILURES as error:
            raise PortError(self._explain(error)) from None
        if self._is_network:
            self._keep_alive()
        else:
            self._tune_adapter()

    def read(self) -> bytes:
        try:
            # Asking for more than has arrived would wait, and on socket:// lose it all if the peer closed.
            return self._serial.read(min(max(self._serial.in_waiting, 1), _MAX_READ_BYTES))
        except _FAILURES:
            if rest := self._undelivered():
                return rest
            raise self._lost() from None

    def write(self, data: bytes) -> None:
        try:
            self._serial.write(data)
        except _FAILURES:
            raise self._lost() from None

    def set_baud(self, baud: int) -> None:
        try:
            self._serial.baudrate = baud
        except _FAILURES:
            raise self._lost() from None

    def close(self) -> None:
        with suppress(*_FAILURES):
            self._serial.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _undelivered(self) -> bytes:
        """rfc2217:// reports a closed connection ahead of the bytes that it has already received."""
        queue: Queue[bytes | None] = getattr(self._serial, "_read_buffer", None) or Queue()
        return b"".join(queue.get_nowait() or b"" for _ in range(queue.qsize()))

    def _keep_alive(self) -> None:
        connection: socket.socket = self._serial._socket  # type: ignore[attr-defined]
        with suppress(OSError):
            connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
            for option, value in _KEEPALIVE.items():
                if hasattr(socket, option):
                    connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), value)

    def _tune_adapter(self) -> None:
        if sys.platform == "win32":
            return
        # Keep DTR up on closing, or each reopening reboots an Arduino-like reader.
        with suppress(*_FAILURES):
            settings = termios.tcgetattr(self._serial.fileno())
            settings[2] &= ~termios.HUPCL
            termios.tcsetattr(self._serial.fileno(), termios.TCSANOW, settings)
        # FTDI adapters otherwise hold bytes for 16 ms. Other ports have no such setting.
        with suppress(*_FAILURES, AttributeError, NotImplementedError):
            self._serial.set_low_latency_mode(True)

    def _lost(self) -> PortError:
        if self._is_network:
            return PortError(f"The device server at {self.url} hung up. Check its power and network cable.")
        return PortError(
            f"The shoe's port {self.url} was lost. Check its cable, and that no other program reads it."
        )

    def _explain(self, error: Exception) -> str:
        if self._is_network:
            return (
                f"The device server at {self.url} does not answer. Check its power, address and mode, "
                "and that nothing else is connected to it."
            )
        match getattr(error, "errno", None):
            case errno.ENOENT | errno.ENODEV | errno.ENXIO:
                return (
                    f"The shoe's port {self.url} does not exist. "
                    "Plug the shoe in, or find its name with `table-controller shoe ports`."
                )
            case errno.EACCES | errno.EPERM:
                return (
                    f"This user may not open the shoe's port {self.url}. "
                    "Add the user to the port's group, usually dialout, and sign in again."
                )
            case errno.EAGAIN | errno.EBUSY:
                return f"Another program has the shoe's port {self.url}. Stop it: it may be a running table."
        return (
            f"{self.url} does not open as a serial port. List the ports with `table-controller shoe ports`."
        )


def stable_name(device: str, folders: tuple[Path, ...] = _STABLE_FOLDERS) -> str:
    """A name for the device that survives replugging, or its own name if it has none."""
    target = Path(device).resolve()
    links = (link for folder in folders for link in sorted(folder.glob("*")))
    return next((str(link) for link in links if link.resolve() == target), device)


def find_ports() -> list[dict[str, str | None]]:
    """The serial ports of this computer, USB adapters first."""
    return [
        {
            # Adapters with no serial number share one by-id name, so only the socket tells them apart.
            "port": stable_name(found.device, _STABLE_FOLDERS[0 if found.serial_number else 1 :]),
            "device": found.device,
            "description": found.description,
            "usb_id": None if found.vid is None else f"{found.vid:04x}:{found.pid:04x}",
            "serial_number": found.serial_number,
        }
        for found in sorted(list_ports.comports(), key=lambda found: (found.vid is None, found.device))
    ]
