"""A network camera on loopback, which sends the JPEG frames that it is given."""

import contextlib
import socket
import threading
from typing import Self

from benchmarks.servers import free_port

_HEADERS = b"HTTP/1.0 200 OK\r\nContent-Type: multipart/x-mixed-replace; boundary=frame\r\n\r\n"
_PART = b"--frame\r\nContent-Type: image/jpeg\r\nContent-Length: %d\r\n\r\n%s\r\n"


class NetworkCamera:
    def __init__(self) -> None:
        self.port = free_port()
        self.url = f"http://127.0.0.1:{self.port}/video.mjpg"
        self._viewer: socket.socket | None = None

    def __enter__(self) -> Self:
        self.plug_in()
        return self

    def __exit__(self, *_: object) -> None:
        self.unplug()

    def plug_in(self) -> None:
        self._listener = socket.create_server(("127.0.0.1", self.port))
        threading.Thread(target=self._accept, args=(self._listener,), daemon=True).start()

    def unplug(self) -> None:
        for end in filter(None, (self._listener, self._viewer)):
            with contextlib.suppress(OSError):
                end.shutdown(socket.SHUT_RDWR)
            end.close()

    def send(self, jpeg: bytes) -> None:
        """To the latest viewer, if there is one."""
        if viewer := self._viewer:
            with contextlib.suppress(OSError):
                viewer.sendall(_PART % (len(jpeg), jpeg))

    def _accept(self, listener: socket.socket) -> None:
        with contextlib.suppress(OSError):
            while True:
                viewer = listener.accept()[0]
                viewer.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
                viewer.recv(4096)
                viewer.sendall(_HEADERS)
                earlier, self._viewer = self._viewer, viewer
                if earlier:
                    earlier.close()
