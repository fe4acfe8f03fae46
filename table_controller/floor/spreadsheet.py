"""Lists as CSV that a spreadsheet opens safely."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from decimal import Decimal

# A spreadsheet set to another separator starts a new cell after a semicolon, a tab or a line break.
_FORMULA = re.compile(r"""(^|[;\t\r\n])(?=[\s"\ufeff\u200b]*[=+\-@＝＋－＠])""")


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
    return _FORMULA.sub(r"\1'", str(value))
