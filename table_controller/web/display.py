"""The players' display. It knows only the public `state` and `status`, so table and floor both serve it."""

from starlette.requests import Request
from starlette.responses import Response

from table_controller.bus.texts import english
from table_controller.web.site import templates

_TEMPLATES = templates()


def display_page(request: Request, feed_path: str) -> Response:
    """`feed_path` serves a Feed with the parts `state` and `status`."""
    return _TEMPLATES.TemplateResponse(request, "display.html", {"feed_path": feed_path, "texts": english()})
