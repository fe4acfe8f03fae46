"""Lists as CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

_FORMULA = r"""[\s"\ufeff\u200b]*[=+\-@＝＋－＠]"""
_BEGINS_A_FORMULA = re.compile(_FORMULA)
# A spreadsheet set to another separator starts a new cell after a semicolon, a tab or a line break.
# A signed amount among plain words, as in "paid 50; -100 was due", can call nothing.
_BREAK_BEFORE_A_FORMULA = re.compile(rf"[;\t\r\n](?! [+-][0-9][\w .,]*\Z)(?={_FORMULA})")


def to_csv(header: Sequence[str], rows: Iterable[Sequence[object]]) -> bytes:
    """UTF-8 with a BOM, which Excel needs. Text that could run as a formula gets a leading apostrophe."""
    text = io.StringIO()
    csv.writer(text).writerows([_cell(value) for value in row] for row in (header, *rows))
    return text.getvalue().encode("utf-8-sig", "replace")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, Decimal):
        return f"{value.normalize():f}"
    if isinstance(value, int | float):
        return str(value)
    text = _BREAK_BEFORE_A_FORMULA.sub(lambda found: "," if found[0] == ";" else " ", str(value))
    return f"'{text}" if _BEGINS_A_FORMULA.match(text) else text
