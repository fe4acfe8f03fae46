"""The technician's pages, behind a sign-in of their own."""

from fastapi import APIRouter, HTTPException, Request, Response

from table_controller.access.staff import Person, Role
from table_controller.table.habits_report import cameras_advice, dealers_advice, learnt_rows
from table_controller.table.handle import TableHandle
from table_controller.web.door import Door
from table_controller.web.sessions import Sessions
from table_controller.web.site import templates

TECHNICIAN_IDLE_S = 30 * 60


def technician_router(table: TableHandle) -> APIRouter:
    router = APIRouter()
    door = Door(table, Sessions("technician", TECHNICIAN_IDLE_S), (Role.TECHNICIAN, Role.SUPERVISOR))
    pages = templates()

    def authorise(request: Request) -> Person:
        if "text/html" in request.headers.get("accept", "") and not door.find(request):
            raise HTTPException(303, headers={"location": "/technician"})
        return door.require(request)

    @router.get("/technician")
    def page(request: Request) -> Response:
        person = door.find(request)
        context: dict[str, object] = {
            "name": table.config.table.name or table.config.table.id,
            "person": person,
            "anyone_enrolled": bool(table.people()),
            "has_camera": table.camera is not None,
            "side_cameras": list(table.side_cameras),
            "health": person and table.health(),
            "deck": person and table.deck_report(),
            "chips": person and table.chips_report(),
        }
        if person and (habits := table.habits()):
            advice = dealers_advice(habits, table.config.camera.sideways_is_double) + cameras_advice(habits)
            context |= {"habits": learnt_rows(habits), "advice": advice}
        return pages.TemplateResponse(request, "technician.html", context)

    router.post("/technician/session")(door.enter)
    router.delete("/technician/session")(door.leave)

    if table.camera:
        from table_controller.web import calibration

        router.include_router(
            calibration.router(
                table.camera, table.calibrating, table.config.layout_file, authorise, table.boxes_in_rules
            )
        )
        if table.side_cameras:
            chips = table.config.table.chips
            router.include_router(
                calibration.side_router(table.side_cameras, table.calibrating, authorise, chips)
            )
    return router
