"""Everything under /calibrate."""

import threading
from collections.abc import Callable
from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any, Protocol

from fastapi import APIRouter, Body, Depends, HTTPException, Query, Request, Response
from fastapi.responses import FileResponse

from table_controller.game.errors import Refused
from table_controller.table.calibrating import Calibrating
from table_controller.vision.layout import MAX_BOXES, Layout, default_layout
from table_controller.vision.layout_file import LayoutError, parse_layout, save_layout
from table_controller.vision.sightings import CameraHealth
from table_controller.web import site

_FOLDER = Path(__file__).parent


class Link(Protocol):
    """What the page needs of a `CameraLink`."""

    @property
    def layout(self) -> Layout: ...
    @property
    def health(self) -> CameraHealth | None: ...
    def set_layout(self, layout: Layout) -> None: ...
    def snapshot(self, drawn: bool) -> bytes | None: ...
    def inspect(self) -> dict[str, Any] | None: ...


def router(
    link: Link,
    calibrating: Calibrating,
    layout_path: Path,
    authorise: Callable[..., object],
    boxes_in_rules: Callable[[], int],
) -> APIRouter:
    """`authorise` is a FastAPI dependency that raises unless the caller may calibrate."""
    routes = APIRouter(prefix="/calibrate", dependencies=[Depends(authorise)])
    templates = site.templates(_FOLDER / "templates")
    files = {path.name: path for path in (_FOLDER / "static").iterdir()}
    saving = threading.Lock()

    @routes.get("")
    def page(request: Request) -> Response:
        return templates.TemplateResponse(request, "calibrate.html", {"most_boxes": MAX_BOXES})

    @routes.get("/static/{name}")
    def static(name: str) -> Response:
        if name not in files:
            raise HTTPException(404)
        return FileResponse(files[name])

    @routes.get("/picture.jpg")
    def picture(drawn: bool = False) -> Response:
        jpeg = link.snapshot(drawn)
        return Response(jpeg, media_type="image/jpeg") if jpeg else Response(status_code=204)

    @routes.get("/report")
    def report() -> dict[str, Any]:
        health = link.health
        seen = link.inspect() or {"cards": [], "findings": [], "size": None}
        return seen | {
            "health": asdict(health) if health else None,
            "is_stopped": calibrating.renew(),
            "mismatch": link.layout.box_mismatch(boxes_in_rules()),
        }

    @routes.post("/stop-play")
    def stop_play() -> dict[str, str]:
        try:
            calibrating.begin()
        except Refused as refusal:
            raise HTTPException(409, str(refusal)) from None
        return {}

    routes.post("/resume-play")(calibrating.end)

    @routes.get("/layout")
    def layout() -> Layout:
        return link.layout

    @routes.get("/standard-layout")
    def standard_layout(boxes: Annotated[int, Query(ge=1, le=MAX_BOXES)]) -> Layout:
        return default_layout(boxes)

    @routes.post("/layout")
    def save(values: Annotated[dict[str, Any], Body()]) -> dict[str, str]:
        try:
            fitted = parse_layout(values)
        except LayoutError as error:
            raise HTTPException(422, f"Not saved: {error}.") from error
        try:
            with saving:
                calibrating.begin(is_saving=True)
                save_layout(fitted, layout_path)
                link.set_layout(fitted)
        except Refused as refusal:
            raise HTTPException(409, f"Not saved. {refusal}") from None
        except LayoutError as error:
            raise HTTPException(500, str(error)) from error
        return {"file": str(layout_path)}

    return routes
