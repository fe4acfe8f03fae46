"""The demo's page: the camera beside the display, the way to every screen, and mistakes to order."""

import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

from fastapi import FastAPI, HTTPException, Request, Response, WebSocket
from fastapi.staticfiles import StaticFiles

from table_controller.access.staff import Person
from table_controller.table.handle import TableHandle
from table_controller.vision.sightings import OVERHEAD
from table_controller.web.feed import Feed
from table_controller.web.site import templates

_FOLDER = Path(__file__).parent


class Landing:
    """One mistake can be on order at a time: a later wish replaces an earlier one."""

    PATH = "/demo"

    def __init__(
        self,
        table: TableHandle,
        lenses: dict[str, Callable[[], bytes | None]],
        floor_url: str,
        broker_url: str,
        pins: dict[Person, str],
        mistakes: dict[str, dict[str, str]],
    ) -> None:
        """`lenses` give each camera's picture, and `mistakes` has the titles of each kind, by code."""
        self._lenses, self._feed = lenses, Feed()
        self._mistakes = [code for titles in mistakes.values() for code in titles]
        sides = [name for name in lenses if name != OVERHEAD]
        self._page = {
            "floor": floor_url,
            "broker": broker_url,
            "pins": pins,
            "mistakes": mistakes,
            "sides": sides,
        }
        self._lock = threading.Lock()
        self._plan: dict[str, str | None] = {"wished": None, "playing": None}
        self._change_plan()
        table.subscribe(self._hear)

    def wish(self, code: str) -> None:
        self._change_plan(wished=code)

    def take_wish(self) -> str | None:
        return self._change_plan(wished=None)["wished"]

    def announce(self, mistake: str | None) -> None:
        """Say which mistake the round now beginning holds."""
        self._change_plan(playing=mistake)

    def add_to(self, app: FastAPI) -> None:
        pages = templates(_FOLDER / "templates")
        app.mount(f"{self.PATH}/static", StaticFiles(directory=_FOLDER / "static"))

        @app.get(self.PATH)
        def page(request: Request) -> Response:
            return pages.TemplateResponse(request, "landing.html", dict(self._page))

        @app.get(f"{self.PATH}/camera")
        def camera(request: Request) -> Response:
            return pages.TemplateResponse(request, "camera.html")

        @app.get(f"{self.PATH}/camera.jpg")
        def picture(name: str = OVERHEAD) -> Response:
            jpeg = self._lenses[name]() if name in self._lenses else None
            return Response(jpeg, media_type="image/jpeg") if jpeg else Response(status_code=204)

        @app.post(f"{self.PATH}/mistakes/{{code}}", status_code=204)
        def wish(code: str) -> None:
            if code not in self._mistakes:
                choices = ", ".join(self._mistakes)
                raise HTTPException(404, f"This game has no such mistake. Choose one of: {choices}.")
            self.wish(code)

        @app.websocket(f"{self.PATH}/feed")
        async def feed(websocket: WebSocket) -> None:
            await self._feed.serve(websocket)

    def _change_plan(self, **changes: str | None) -> dict[str, str | None]:
        """Returns the plan as it was."""
        with self._lock:
            before, self._plan = self._plan, self._plan | changes
            self._feed.publish("plan", self._plan)
            return before

    def _hear(self, name: str, view: Any) -> None:
        if name == "console":
            held = [
                {"round": each["round"], "error": each["error"]} for each in view["rounds"] if each["error"]
            ]
            shown = {"round": view["round_number"], "step": view["step"]["text"], "held": held}
            self._feed.publish(
                "table", shown | {"mispays": [each["message"] for each in view["chip_alarms"]]}
            )
