"""Can anyone rule on a held round?"""

from table_controller.access.staff import AccessError, Role
from table_controller.table.doctor.finding import Finding, Verdict
from table_controller.table.setup import Setup


def check_staff(setup: Setup) -> Finding:
    try:
        roles = [person.role for person in setup.staff.people()]
    except AccessError as error:
        return Finding("staff", Verdict.FAILED, str(error))
    if Role.SUPERVISOR in roles:
        return Finding("staff", Verdict.OK, f"{len(roles)} enrolled.")
    return Finding(
        "staff",
        Verdict.WARNING,
        "No supervisor is enrolled, so nobody can rule on a held round. Use `table-controller staff add`.",
    )
