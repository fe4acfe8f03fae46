"""The server's side of static/feed.js: the latest of each named part, pushed to every open page."""

import asyncio
import contextlib
import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from pydantic_core import to_json
from starlette.websockets import WebSocket, WebSocketDisconnect

PULSE_S = 1.0
# A page that cannot take a message for this long is dropped; it reconnects and gets the latest.
SEND_TIMEOUT_S = 10.0
MAX_PAGES = 200
NOT_ALLOWED = 4401
TRY_LATER = 1013


@dataclass(eq=False)
class _Part:
    name: str
    value: object
    at_s: float

    @cached_property
    def _json(self) -> str:
        return to_json(self.value).decode()

    def message(self) -> str:
        age_s = time.monotonic() - self.at_s
        return f'{{"name":{to_json(self.name).decode()},"age_s":{age_s:.3f},"data":{self._json}}}'


class Feed:
    """Nothing queues: a slow page skips to the latest value of each part."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._parts: dict[str, _Part] = {}
        self._pages: dict[asyncio.Event, asyncio.AbstractEventLoop] = {}

    def publish(self, name: str, value: object, age_s: float = 0.0) -> None:
        """Callable from any thread, and cheap: `value` becomes JSON later, so it must not change."""
        with self._lock:
            self._parts[name] = _Part(name, value, time.monotonic() - age_s)
            for changed, loop in self._pages.items():
                loop.call_soon_threadsafe(changed.set)

    def latest(self, name: str) -> Any:
        """The part's value, or None if there is none yet."""
        part = self._parts.get(name)
        return part and part.value

    async def serve(self, websocket: WebSocket, allowed: Callable[[], bool] = lambda: True) -> None:
        """Feed one page until it leaves. `allowed` is asked before every message."""
        await websocket.accept()
        if len(self._pages) >= MAX_PAGES:
            return await websocket.close(TRY_LATER)
        changed = asyncio.Event()
        with self._lock:
            self._pages[changed] = asyncio.get_running_loop()
        leaving = asyncio.ensure_future(websocket.receive())
        leaving.add_done_callback(lambda _: changed.set())
        try:
            # Starlette raises RuntimeError on sending to a socket that has just closed.
            with contextlib.suppress(WebSocketDisconnect, TimeoutError, RuntimeError):
                await self._push(websocket, changed, leaving.done, allowed)
        finally:
            leaving.cancel()
            with self._lock:
                del self._pages[changed]

    async def _push(
        self,
        websocket: WebSocket,
        changed: asyncio.Event,
        has_left: Callable[[], bool],
        allowed: Callable[[], bool],
    ) -> None:
        sent: dict[str, _Part] = {}
        while not has_left():
            if not allowed():
                return await websocket.close(NOT_ALLOWED)
            changed.clear()
            with self._lock:
                fresh = [part for part in self._parts.values() if sent.get(part.name) is not part]
            sent.update((part.name, part) for part in fresh)
            async with asyncio.timeout(SEND_TIMEOUT_S):
                for message in [part.message() for part in fresh] or ["{}"]:
                    await websocket.send_text(message)
            with contextlib.suppress(TimeoutError):
                async with asyncio.timeout(PULSE_S):
                    await changed.wait()
        return None
