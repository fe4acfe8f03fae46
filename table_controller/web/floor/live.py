"""The floor's live feeds."""

import asyncio
import contextlib
import itertools
import time

from starlette.websockets import WebSocket

from table_controller.bus.payloads import State, Status
from table_controller.floor.accounts import Accounts, Role
from table_controller.floor.database import UNAVAILABLE
from table_controller.journal.entry import Json
from table_controller.web.feed import NOT_ALLOWED, Feed

COOKIE = "floor_session"
CHECK_SESSION_EVERY_S = 2.0
_NO_HEARTBEAT_AGE_S = 60.0


class Feeds:
    def __init__(self) -> None:
        self.pit = Feed()
        self.queue = Feed()
        self.displays: dict[str, Feed] = {}
        self._changes = itertools.count()
        self._troubles: list[str] | None = None

    def show_on_display(self, table: str, heard: State | Status, retained: bool) -> None:
        feed = self.displays.get(table) or self.displays.setdefault(table, Feed())
        # A retained status may be a dead table's last.
        feed.publish("state" if isinstance(heard, State) else "status", heard, _NO_HEARTBEAT_AGE_S * retained)

    def show_tile(self, table: str, tile: Json | None) -> None:
        self.pit.publish(f"table {table}", tile)
        if tile is None:
            self.displays.pop(table, None)

    def show_troubles(self, troubles: list[str]) -> None:
        if troubles != self._troubles:
            self._troubles = troubles
            self.pit.publish("troubles", troubles)
            self.queue.publish("troubles", troubles)

    def queue_changed(self) -> None:
        self.queue.publish("changed", next(self._changes))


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
