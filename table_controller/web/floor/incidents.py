"""One incident: its page, its review and its export."""

import base64
import time
from typing import Annotated, Any

from fastapi import APIRouter, Form
from sqlalchemy import RowMapping
from starlette.responses import Response

from table_controller.floor import incident_file
from table_controller.floor.dossier import Dossier, read_picture
from table_controller.floor.errors import Conflict, FloorError
from table_controller.floor.review import Action, Step, find_incident, read_trail, review
from table_controller.floor.search import dealer_names
from table_controller.journal.entry import Json
from table_controller.web.floor.desk import Number, Reviewer, Visit, download, go_to
from table_controller.web.floor.rounds import evidence

router = APIRouter(prefix="/surveillance/incidents")
Field = Annotated[str, Form()]
# The frames that an export prints, in seconds from the flag. The round's last frame is added.
EXPORTED_FRAMES_S = (-6, -4, -3, -2, -1.5, -1, -0.5, 0, 0.5, 1, 3)
MAX_EXPORTED_CROPS = 6


@router.get("/{incident}")
def page(visit: Reviewer, incident: Number) -> Response:
    return _page(visit, incident)


@router.post("/{incident}")
def take_step(
    visit: Reviewer,
    incident: Number,
    action: Annotated[Action, Form()],
    version: Annotated[int, Form()],
    text: Field = "",
    recipient: Field = "",
) -> Response:
    try:
        with visit.desk.database.writing() as connection:
            review(
                connection, incident, Step(action, visit.account.name, version, text, recipient), time.time()
            )
    except FloorError as error:
        # What was typed comes back in the form.
        return _page(visit, incident, 409 if isinstance(error, Conflict) else 400, error, text)
    return go_to(f"/surveillance/incidents/{incident}?saved=1")


@router.get("/{incident}/export")
def export(visit: Reviewer, incident: Number) -> Response:
    values = _values(visit, incident)
    row, found = values["incident"], values["dossier"]
    record = incident_file.Record(
        incident=incident,
        table=row["table_id"],
        chain=row["chain"],
        journal=found and found.journal,
        round=row["round"],
        entries=found.proof if found else [],
    )
    with visit.reading() as connection:
        chosen = values["compared"] or (_choose_pictures(found, row) if found else [])
        pictures = [
            {**p, "base64": base64.b64encode(read_picture(connection, p["id"])["jpeg"]).decode()}
            for p in chosen
        ]
        names = dealer_names(connection)
    page = visit.desk.templates.get_template("export.html").render(
        **values, pictures=pictures, record=record, names=names, account=visit.account, now_s=time.time()
    )
    content, digest = incident_file.seal(incident_file.sign(page, visit.desk.signer))
    visit.log(incident_file.EXPORTED, incident_file.log_line(incident, digest))
    return download(content, f"incident-{incident}.html", "text/html; charset=utf-8")


def _values(visit: Visit, incident: int) -> dict[str, Any]:
    with visit.reading() as connection:
        row, trail = find_incident(connection, incident), read_trail(connection, incident)
    values: dict[str, Any] = {"incident": row, "trail": trail, "dossier": None, "table": {}}
    if row["round"] is None:
        return values | {"compared": []}
    values |= evidence(visit, row["chain"], row["round"], row["flag"])
    return values | {"compared": values["dossier"].before_and_after(row["flag"] or {}, row["at_s"])}


def _page(
    visit: Visit, incident: int, status: int = 200, refusal: FloorError | None = None, text: str = ""
) -> Response:
    values = _values(visit, incident)
    visit.viewed(f"incident {incident}")
    others = [a.name for a in visit.desk.accounts.all() if a.enabled and a.reviews and a != visit.account]
    return visit.page("incident.html", status, refusal=refusal, text=text, colleagues=others, **values)


def _choose_pictures(found: Dossier, incident: RowMapping) -> list[Json]:
    track = found.track_of(incident["flag"])
    held = found.held_pictures(track)
    frames = [picture for picture in held if picture["kind"] == "frame"]
    crops = [p for p in held if p["kind"] == "crop" and track is not None and p["track"] == track]
    if not frames:
        return crops[:MAX_EXPORTED_CROPS]
    first_s, last_s = frames[0]["at_s"], frames[-1]["at_s"]
    # A round flagged by hand has no one moment, so its frames are spread over all of it.
    spread = [
        first_s + (last_s - first_s) * n / len(EXPORTED_FRAMES_S) for n in range(len(EXPORTED_FRAMES_S))
    ]
    moments = [incident["at_s"] + offset_s for offset_s in EXPORTED_FRAMES_S] if incident["flag"] else spread
    nearest = {min(frames, key=lambda frame: abs(frame["at_s"] - at_s))["id"] for at_s in (*moments, last_s)}
    return [*crops[:MAX_EXPORTED_CROPS], *(frame for frame in frames if frame["id"] in nearest)]
