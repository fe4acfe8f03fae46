"""Who a browser has signed in as. A table keeps sessions in memory, so its restart signs everyone out."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response

from table_controller.access.sign_in import digest, new_token
from table_controller.access.staff import Person

MAX_SESSIONS = 100


def give_cookie(request: Request, response: Response, name: str, token: str) -> None:
    # The browser's own word for the page's address holds behind a proxy that ends TLS too.
    secure = request.url.scheme == "https" or request.headers.get("origin", "").startswith("https:")
    response.set_cookie(name, token, secure=secure, httponly=True, samesite="strict")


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
        self._by_digest: dict[str, _Session] = {}

    def begin(self, request: Request, response: Response, person: Person) -> None:
        self.end(request)
        if len(self._by_digest) >= MAX_SESSIONS:
            del self._by_digest[next(iter(self._by_digest))]
        token = new_token()
        self._by_digest[digest(token)] = _Session(person, self._clock())
        give_cookie(request, response, self._cookie(request), token)

    def person(self, request: HTTPConnection) -> Person | None:
        """Asking counts as use."""
        session = self._by_digest.get(digest(request.cookies.get(self._cookie(request), "")))
        if session is None or self._clock() - session.used_s > self._idle_s:
            return None
        session.used_s = self._clock()
        return session.person

    def end(self, request: HTTPConnection) -> None:
        self._by_digest.pop(digest(request.cookies.get(self._cookie(request), "")), None)

    def _cookie(self, request: HTTPConnection) -> str:
        # Browsers share cookies between ports, and one computer may serve several tables.
        return f"{self._kind}-{request.url.port or 0}"
