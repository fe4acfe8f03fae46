"""A list of staff, as a spreadsheet or a personnel system saves it."""

import csv
import io
import re
import unicodedata

from firmware_interface.textfile import decode
from table_controller.access.staff import Role
from table_controller.floor.errors import FloorError
from table_controller.floor.roster import Enrolment

MAX_BYTES = 1_000_000
MAX_ROWS = 2000  # Each new PIN takes about a twentieth of a second to hash.
_HEADINGS = {
    "id": r"((staff|employee|badge) ?)?(id|no|number|nr|#)|badge",
    "name": r"((full|staff|employee) ?)?name",
    "first": r"first ?name|given ?name|forename",
    "last": r"last ?name|family ?name|surname",
    "role": r"role|position|job( ?title)?",
    "pin": r"pin( ?code)?",
}
_ROLES = {role.value: role for role in Role} | {"croupier": Role.DEALER}
_ADVICE = "The first row names the columns: id and name, and if you like role and pin."
# How a spreadsheet keeps digits as text, and how it writes a number that it has not.
_DRESSED = re.compile(r"""="(.*)"|'(.*)|([0-9]+)[.,]0""")
_A_TOTAL = re.compile(r"(grand |sub ?)?totals?:?", re.IGNORECASE)


def read_staff(content: bytes) -> list[Enrolment]:
    """A row of totals is passed over. Any other that is not understood is an error."""
    if len(content) > MAX_BYTES:
        raise FloorError(f"the file is over {MAX_BYTES:,} bytes; check that it is the right one")
    if content.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise FloorError("that is a workbook; save it as CSV")
    text = unicodedata.normalize("NFKC", decode(content)).translate(
        dict.fromkeys(map(ord, "\ufeff\u200b\x1a\0"))
    )
    for separator in ",;\t|":
        rows = _rows(text, separator)
        for place, (_, headings) in enumerate(rows[:10]):
            columns = _columns(headings)
            if "id" in columns and columns.keys() & {"name", "first", "last"}:
                return _people(rows[place + 1 :], columns, len(headings))
    raise FloorError(f"the file has no headings that are understood. {_ADVICE}")


def _rows(text: str, separator: str) -> list[tuple[int, list[str]]]:
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [" ".join(cell.split()) for cell in row]) for row in reader]
    except csv.Error:
        raise FloorError(f"line {reader.line_num} is not CSV; check its quotation marks") from None
    return [(line, cells) for line, cells in rows if any(cells)]


def _columns(headings: list[str]) -> dict[str, int]:
    columns: dict[str, int] = {}
    for place, heading in enumerate(headings):
        words = re.sub(r"[\s_\-.:*]+", " ", heading.lower()).strip()
        for meaning in (meaning for meaning, pattern in _HEADINGS.items() if re.fullmatch(pattern, words)):
            if columns.setdefault(meaning, place) != place:
                raise FloorError(
                    f"{headings[columns[meaning]]!r} and {heading!r} could both be the {meaning}; remove one"
                )
    return columns


def _people(rows: list[tuple[int, list[str]]], columns: dict[str, int], width: int) -> list[Enrolment]:
    if not 0 < len(rows) <= MAX_ROWS:
        raise FloorError(f"the file lists {len(rows)} people; give 1 to {MAX_ROWS} at a time")
    people: dict[str, Enrolment] = {}
    for line, cells in rows:
        if any(cells[width:]):
            raise FloorError(
                f"line {line} has more cells than there are headings; put a name with a comma in quotes"
            )
        said = dict.fromkeys(_HEADINGS, "") | {
            key: cells[at] for key, at in columns.items() if at < len(cells)
        }
        if _A_TOTAL.fullmatch(next(filter(None, cells))):
            continue
        role = _ROLES.get(said["role"].lower().rstrip("."))
        if said["role"] and role is None:
            raise FloorError(f"line {line}: the role {said['role'][:40]!r} is not one of {', '.join(Role)}")
        staff_id, pin = _undressed(said["id"]), _undressed(said["pin"])
        if pin.isdecimal() and len(pin) < 4:
            raise FloorError(
                f"line {line}: the PIN is too short. If it began with 0, format the column as text"
            )
        if staff_id in people:
            raise FloorError(f"lines {people[staff_id].line} and {line} have the same id; remove one")
        # Beside a first name, "name" is the family name.
        name = (
            f"{said['first']} {said['last'] or said['name']}".strip()
            if said["first"]
            else said["name"] or said["last"]
        )
        people[staff_id] = Enrolment(staff_id, name, role, pin, line)
    return list(people.values())


def _undressed(cell: str) -> str:
    found = _DRESSED.fullmatch(cell)
    return "".join(found.groups("")) if found else cell
