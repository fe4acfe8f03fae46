"""What all the product's sites share: the guard, the static files and the base template."""

from collections.abc import Iterable
from pathlib import Path

import jinja2
from fastapi import FastAPI
from fastapi.staticfiles import StaticFiles
from fastapi.templating import Jinja2Templates
from starlette.responses import Response
from starlette.types import Scope

from table_controller.web.security import MAX_BODY_BYTES, Guard

FOLDER = Path(__file__).parent


class _Revalidated(StaticFiles):
    """Kept by the browser but checked on each use, so that an upgrade shows at once."""

    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["cache-control"] = "no-cache"
        return response


def new_app(hosts: Iterable[str] = (), max_body_bytes: int = MAX_BODY_BYTES) -> FastAPI:
    """An empty guarded app that serves the shared files under /static."""
    # The generated API pages load their scripts from the internet.
    app = FastAPI(openapi_url=None)
    app.add_middleware(Guard, hosts=tuple(hosts), max_body_bytes=max_body_bytes)
    app.mount("/static", _Revalidated(directory=FOLDER / "static"))
    return app


def templates(*folders: Path) -> Jinja2Templates:
    """Templates from `folders`, which may extend base.html. Everything is escaped."""
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader([*folders, FOLDER / "templates"]),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return Jinja2Templates(env=environment)
