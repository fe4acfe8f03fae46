"""The floor's live feeds."""

import asyncio
import contextlib
import itertools
import threading
import time

from pydantic import ValidationError
from starlette.websockets import WebSocket

from table_controller.bus.payloads import State, Status
from table_controller.floor.accounts import Accounts, Role
from table_controller.floor.database import UNAVAILABLE
from table_controller.floor.pit import Shown
from table_controller.journal.entry import Json
from table_controller.web.feed import NOT_ALLOWED, Feed

COOKIE = "floor_session"
CHECK_SESSION_EVERY_S = 2.0
_NO_HEARTBEAT_AGE_S = 60.0


class Feeds:
    def __init__(self) -> None:
        self.pit = Feed()
        self.queue = Feed()
        self._displays: dict[str, Feed] = {}
        self._unwatched: dict[str, dict[type, tuple[Shown, float]]] = {}
        self._changes = itertools.count()
        self._troubles: list[str] | None = None
        self._lock = threading.Lock()

    def has_heard(self, table: str) -> bool:
        return table in self._displays or table in self._unwatched

    def display(self, table: str) -> Feed | None:
        """A table gets a feed when its display is first opened, and few ever are."""
        with self._lock:
            for heard, at_s in self._unwatched.pop(table, {}).values():
                _publish(self._displays.setdefault(table, Feed()), heard, time.monotonic() - at_s)
            return self._displays.get(table)

    def show_on_display(self, table: str, heard: Shown, retained: bool) -> None:
        # A retained status may be a dead table's last.
        age_s = _NO_HEARTBEAT_AGE_S * retained
        with self._lock:
            if feed := self._displays.get(table):
                _publish(feed, heard, age_s)
            else:
                self._unwatched.setdefault(table, {})[type(heard)] = heard, time.monotonic() - age_s

    def show_tile(self, table: str, tile: Json | None) -> None:
        self.pit.publish(f"table {table}", tile)
        if tile is None:
            with self._lock:
                self._displays.pop(table, None)
                self._unwatched.pop(table, None)

    def show_troubles(self, troubles: list[str]) -> None:
        if troubles != self._troubles:
            self._troubles = troubles
            self.pit.publish("troubles", troubles)
            self.queue.publish("troubles", troubles)

    def queue_changed(self) -> None:
        self.queue.publish("changed", next(self._changes))


def _publish(display: Feed, heard: Shown, age_s: float) -> None:
    if isinstance(heard, Status):
        display.publish("status", heard, age_s)
    else:
        with contextlib.suppress(ValidationError):
            display.publish("state", State.model_validate_json(heard), age_s)


async def serve_to(roles: tuple[Role, ...], feed: Feed, websocket: WebSocket, accounts: Accounts) -> None:
    """Serve `feed` for as long as the page's session lasts."""
    allowed = False

    def check() -> None:
        nonlocal allowed
        # While the database is away, a pit that is already signed in stays live.
        with contextlib.suppress(*UNAVAILABLE):
            account = accounts.signed_in(websocket.cookies.get(COOKIE, ""), time.time())
            allowed = account is not None and account.role in roles

    async def keep_checking() -> None:
        while True:
            await asyncio.sleep(CHECK_SESSION_EVERY_S)
            await asyncio.to_thread(check)

    await asyncio.to_thread(check)
    if not allowed:
        await websocket.accept()
        return await websocket.close(NOT_ALLOWED)
    checking = asyncio.create_task(keep_checking())
    try:
        await feed.serve(websocket, lambda: allowed and not checking.done())
    finally:
        checking.cancel()
