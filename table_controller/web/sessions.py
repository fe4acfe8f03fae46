"""Who a browser has signed in as. Sessions are kept in memory, so a restart signs everyone out."""

import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from table_controller.access.staff import Person

MAX_SESSIONS = 100


@dataclass
class _Session:
    person: Person
    used_s: float


class Sessions:
    """One kind of sign-in, in a cookie of its own. When full, the oldest session is ended."""

    def __init__(self, kind: str, idle_s: float, clock: Callable[[], float] = time.monotonic) -> None:
        self._kind = kind
        self._idle_s = idle_s
        self._clock = clock
        self._by_token: dict[str, _Session] = {}

    def begin(self, request: Request, response: Response, person: Person) -> None:
        self.end(request)
        if len(self._by_token) >= MAX_SESSIONS:
            del self._by_token[next(iter(self._by_token))]
        token = secrets.token_urlsafe(32)
        self._by_token[token] = _Session(person, self._clock())
        secure = request.url.scheme == "https"
        response.set_cookie(self._cookie(request), token, httponly=True, samesite="strict", secure=secure)

    def person(self, request: HTTPConnection) -> Person | None:
        """Asking counts as use."""
        session = self._by_token.get(request.cookies.get(self._cookie(request), ""))
        if session is None or self._clock() - session.used_s > self._idle_s:
            return None
        session.used_s = self._clock()
        return session.person

    def end(self, request: HTTPConnection) -> None:
        self._by_token.pop(request.cookies.get(self._cookie(request), ""), None)

    def _cookie(self, request: HTTPConnection) -> str:
        # Browsers share cookies between ports, and one computer may serve several tables.
        return f"{self._kind}-{request.url.port or 0}"
