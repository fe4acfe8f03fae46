"""The side cameras' pages under /calibrate: one to calibrate each, and one to enrol the house's chips."""

import contextlib
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import asdict
from decimal import Decimal
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, Body, Depends, HTTPException, Request, Response
from pydantic import BaseModel, Field

from table_controller.game.errors import Refused
from table_controller.game.money import format_amount, parse_amount
from table_controller.table.calibrating import Calibrating
from table_controller.vision.layout import MAX_BOXES, Layout
from table_controller.vision.layout_file import LayoutError
from table_controller.vision.side.fitting import LEAST_MARKS, fit_view
from table_controller.vision.side.link import NotEnrolledError, SideLink
from table_controller.vision.side.places import places_in_view
from table_controller.vision.side.view import Mark, SideView, rim
from table_controller.web import site

_Amount = Annotated[str, Body(embed=True, max_length=20)]
_Saving = Callable[[], contextlib.AbstractContextManager[None]]
_TEMPLATES = Path(__file__).parent / "templates"


class Marked(BaseModel):
    marks: list[Mark] = Field(max_length=MAX_BOXES)
    height_mm: float = Field(ge=50, le=1500)
    aspect: float = Field(ge=0.2, le=5)


def side_router(
    links: Mapping[str, SideLink],
    calibrating: Calibrating,
    authorise: Callable[..., object],
    house_chips: Sequence[Decimal],
) -> APIRouter:
    routes, lock = APIRouter(prefix="/calibrate", dependencies=[Depends(authorise)]), threading.Lock()

    @contextlib.contextmanager
    def saving() -> Iterator[None]:
        try:
            with lock:
                calibrating.begin()
                yield
        except (Refused, NotEnrolledError) as refusal:
            raise HTTPException(409, f"Not saved. {refusal}") from None
        except LayoutError as error:
            raise HTTPException(500, str(error)) from error

    _add_calibrating(routes, links, calibrating, saving)
    _add_enrolling(routes, links, house_chips, saving)
    return routes


def _add_calibrating(
    routes: APIRouter, links: Mapping[str, SideLink], calibrating: Calibrating, saving: _Saving
) -> None:
    templates = site.templates(_TEMPLATES)

    def link_of(name: str) -> SideLink:
        if name not in links:
            raise HTTPException(404, f"This table's side cameras are {', '.join(links)}.")
        return links[name]

    @routes.get("/side/{name}")
    def page(request: Request, name: str) -> Response:
        values = {"camera": link_of(name).camera, "cameras": list(links)}
        return templates.TemplateResponse(request, "side.html", values)

    @routes.get("/side/{name}/picture.jpg")
    def picture(name: str) -> Response:
        # It is asked again, since play may have begun while the camera answered.
        jpeg = link_of(name).snapshot() if calibrating.is_safe_to_look() else None
        is_safe = jpeg and calibrating.is_safe_to_look()
        return Response(jpeg, media_type="image/jpeg") if is_safe else Response(status_code=204)

    @routes.get("/side/{name}/report")
    def report(name: str) -> dict[str, Any]:
        link = link_of(name)
        calibrating.renew()
        seen = link.inspect() or {"stacks": [], "enrolled": [], "findings": [], "size": None}
        health = link.health
        return seen | {"health": health and asdict(health), "is_stopped": calibrating.is_safe_to_look()}

    @routes.get("/side/{name}/view")
    def view(name: str) -> dict[str, Any]:
        link = link_of(name)
        saved, boxes = link.view, len(link.layout.boxes)
        return {
            "boxes": boxes,
            "least_marks": LEAST_MARKS,
            "marks": [mark for mark in saved.marks if mark.box <= boxes] if saved else [],
            "height_mm": saved and saved.height_mm,
            "aspect": saved.aspect if saved else 16 / 9,
            "outlines": _outlines(link.layout, saved) if saved else [],
        }

    @routes.post("/side/{name}/fit")
    def fit(name: str, marked: Marked) -> dict[str, Any]:
        layout = link_of(name).layout
        return {"outlines": _outlines(layout, _fitted(layout, marked))}

    @routes.post("/side/{name}/view")
    def save(name: str, marked: Marked) -> dict[str, str]:
        link = link_of(name)
        fitted = _fitted(link.layout, marked)
        with saving():
            link.save_view(fitted)
        return {"file": str(link.files.view_path)}


def _add_enrolling(
    routes: APIRouter, links: Mapping[str, SideLink], house_chips: Sequence[Decimal], saving: _Saving
) -> None:
    templates = site.templates(_TEMPLATES)

    @routes.get("/chips")
    def chips_page(request: Request) -> Response:
        amounts = [format_amount(amount) for amount in house_chips]
        values = {"camera": None, "cameras": list(links), "amounts": amounts, "where": _where(links)}
        return templates.TemplateResponse(request, "chips.html", values)

    def change_chips(change: Callable[[SideLink], bytes]) -> list[str]:
        """On every camera that works, or on none. Returns their names."""
        working = [link for link in links.values() if link.health and link.health.state == "ok"]
        with saving():
            if not working:
                raise NotEnrolledError("No side camera works. Mend or calibrate one first.")
            changed = {}
            for link in working:
                try:
                    changed[link] = change(link)
                except NotEnrolledError as error:
                    raise NotEnrolledError(f"Camera {link.camera}: {error}") from None
            for link, chips in changed.items():
                link.save_chips(chips)
        return [link.camera for link in working]

    @routes.post("/chips/enrol")
    def enrol(amount: _Amount) -> dict[str, str]:
        value = _value(amount)
        names = change_chips(lambda link: link.chips_with(value))
        return {"message": f"The {amount} chip is enrolled on {' and '.join(names)}."}

    @routes.post("/chips/forget")
    def forget(amount: _Amount) -> dict[str, str]:
        value = _value(amount)
        names = change_chips(lambda link: link.chips_without(value))
        return {"message": f"The {amount} chip is forgotten on {' and '.join(names)}."}


def _value(text: str) -> Decimal:
    with contextlib.suppress(ValueError):
        if (amount := parse_amount(text.strip())) > 0:
            return amount
    raise HTTPException(422, "Give the chip's value as a number over 0, such as 25 or 2.50.")


def _fitted(layout: Layout, marked: Marked) -> SideView:
    try:
        return fit_view(layout, marked.marks, marked.height_mm, marked.aspect)
    except LayoutError as error:
        raise HTTPException(422, f"{error}.") from None


def _outlines(layout: Layout, view: SideView) -> list[dict[str, Any]]:
    return [
        {
            "points": [view.to_picture(*at) for at in rim(place.centre_mm, place.radius_mm, 36)],
            "label": f"Insurance {box}" if is_insurance else "",
        }
        for box, places in places_in_view(layout, view).items()
        for is_insurance, place in enumerate(places)
    ]


def _where(links: Mapping[str, SideLink]) -> str:
    """The place for a stack that every camera is to learn."""
    seen = [set(places_in_view(link.layout, link.view)) for link in links.values() if link.view]
    shared = sorted(set.intersection(*seen)) if seen else []
    return f"circle {shared[len(shared) // 2]}" if shared else "one circle of each camera"
