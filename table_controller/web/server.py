"""Serves an app with uvicorn on a thread of its own."""

import errno
import ipaddress
import socket
import ssl
import threading
from pathlib import Path
from typing import Self

import uvicorn
from starlette.types import ASGIApp

START_TIMEOUT_S = 60
STOP_TIMEOUT_S = 10
MAX_CONNECTIONS = 1000
# Pages only listen on their feeds, so anything large that they send is a fault.
MAX_FEED_MESSAGE_BYTES = 4096


class WebServerError(Exception):
    """The screens cannot be served. The message names the cause and the next step."""


class WebServer:
    """Port 0 takes any free port; `url` and `port` tell which, once started."""

    def __init__(
        self,
        app: ASGIApp,
        host: str = "127.0.0.1",
        port: int = 0,
        tls_cert: Path | None = None,
        tls_key: Path | None = None,
    ) -> None:
        self.host = host
        self.port = port
        self._config = uvicorn.Config(
            app,
            ssl_certfile=tls_cert,
            ssl_keyfile=tls_key,
            # Without a password, OpenSSL would ask the terminal for an encrypted key's.
            ssl_keyfile_password="-" if tls_cert else None,
            log_config=None,
            log_level="error",
            access_log=False,
            server_header=False,
            proxy_headers=False,
            ws="websockets-sansio",
            ws_max_size=MAX_FEED_MESSAGE_BYTES,
            ws_per_message_deflate=False,
            limit_concurrency=MAX_CONNECTIONS,
            timeout_graceful_shutdown=2,
        )
        self._server = uvicorn.Server(self._config)
        self._thread: threading.Thread | None = None

    @property
    def url(self) -> str:
        host = self.host
        try:
            address = ipaddress.ip_address(host)
            if address.is_unspecified:
                host = "localhost"
            elif address.version == 6:
                host = f"[{host}]"
        except ValueError:
            pass
        return f"{'https' if self._config.is_ssl else 'http'}://{host}:{self.port}"

    def start(self) -> Self:
        """Return once requests are being answered."""
        self._load()
        listener = self._listen()
        self.port = listener.getsockname()[1]
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="web", daemon=True)
        self._thread.start()
        for _ in range(START_TIMEOUT_S * 100):
            self._thread.join(0.01)
            if self._server.started:
                return self
            if not self._thread.is_alive():
                break
        listener.close()
        raise WebServerError(f"The screens at {self.url} did not start. The log above says why.")

    def stop(self) -> None:
        self._server.should_exit = True
        if self._thread:
            self._thread.join(STOP_TIMEOUT_S)

    def __enter__(self) -> Self:
        return self.start()

    def __exit__(self, *_: object) -> None:
        self.stop()

    def _load(self) -> None:
        cert, key = self._config.ssl_certfile, self._config.ssl_keyfile
        if key and not cert:
            raise WebServerError(f"The TLS key {key} has no certificate. Give both, or neither.")
        try:
            self._config.load()
        except (OSError, ssl.SSLError) as error:
            raise WebServerError(
                f"Cannot use the TLS certificate {cert} with the key {key or cert} ({error.strerror}). "
                "Both must be readable PEM files that belong together, and the key must have no password."
            ) from error

    def _listen(self) -> socket.socket:
        family = socket.AF_INET6 if ":" in self.host else socket.AF_INET
        try:
            listener = socket.create_server((self.host, self.port), family=family)
        except (OSError, OverflowError) as error:
            raise WebServerError(self._why_not_listening(error)) from error
        # Accepted connections inherit this; with Nagle on, a second small message waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        return listener

    def _why_not_listening(self, error: OSError | OverflowError) -> str:
        if isinstance(error, OverflowError) or error.errno == errno.EACCES:
            return f"Port {self.port} may not be used. Choose one from 1024 to 65535 with --port."
        if error.errno == errno.EADDRINUSE:
            return (
                f"Port {self.port} is in use. Stop the program that holds it, or choose another with --port."
            )
        return (
            f"Cannot serve the screens on {self.host}. Give an address of this computer, such as 127.0.0.1."
        )
