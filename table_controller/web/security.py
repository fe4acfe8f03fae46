"""What every request must pass, and the headers that every answer carries."""

import ipaddress
import socket
from collections.abc import Iterable
from urllib.parse import urlsplit

from starlette.datastructures import Headers, MutableHeaders
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

MAX_BODY_BYTES = 64 * 1024
READ_ONLY_METHODS = {"GET", "HEAD"}
HEADERS = {
    "content-security-policy": (
        "default-src 'self'; img-src 'self' data: blob:; object-src 'none'; "
        "base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
    ),
    "x-content-type-options": "nosniff",
    # Not no-referrer: under that, a form on our own page is posted with `Origin: null`.
    "referrer-policy": "same-origin",
    "cross-origin-resource-policy": "same-origin",
    "cache-control": "no-store",
}


class Guard:
    """Refuses foreign host names, requests made by other sites, and oversized bodies.

    A site can point a name of its own at this computer (DNS rebinding), so only addresses, this
    computer's own names and `hosts` are answered. A route's own header wins over one in HEADERS.
    """

    def __init__(self, app: ASGIApp, hosts: Iterable[str] = (), max_body_bytes: int = MAX_BODY_BYTES) -> None:
        own_name = socket.gethostname()
        self._app = app
        self._hosts = {name.lower() for name in ("localhost", own_name, f"{own_name}.local", *hosts)}
        self._max_body_bytes = max_body_bytes

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            return await self._app(scope, receive, send)

        async def send_with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        refusal = self._refusal(scope)
        if refusal is None:
            return await self._app(scope, receive, send_with_headers)
        if scope["type"] == "websocket":
            return await send({"type": "websocket.close", "code": 1008})
        return await refusal(scope, receive, send_with_headers)

    def _refusal(self, scope: Scope) -> PlainTextResponse | None:
        headers = Headers(scope=scope)
        if not self._is_ours(headers.get("host", "")):
            return PlainTextResponse(
                "This computer is not known by that name. Open it by its address, "
                "or add the name to the allowed host names in its configuration.",
                400,
            )
        if scope.get("method") in READ_ONLY_METHODS:
            return None
        if _from_another_site(headers):
            return PlainTextResponse("Another site may not send this. Use the screen's own page.", 403)
        if "transfer-encoding" in headers:
            return PlainTextResponse("Send the request with a Content-Length.", 411)
        if int(headers.get("content-length", "0")) > self._max_body_bytes:
            return PlainTextResponse(f"A request may hold at most {self._max_body_bytes} bytes.", 413)
        return None

    def _is_ours(self, host: str) -> bool:
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name.rstrip(".") in self._hosts or bool(ipaddress.ip_address(name))
        except ValueError:
            return False


def _from_another_site(headers: Headers) -> bool:
    """Browsers name the page behind every post and feed. Another port on this computer is another site."""
    if headers.get("sec-fetch-site", "same-origin") not in ("same-origin", "none"):
        return True
    origin = headers.get("origin")
    return origin is not None and origin.partition("://")[2].lower() != headers["host"].lower()
