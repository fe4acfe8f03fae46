"""A house's table of barcodes or tags, from a CSV file as a spreadsheet saves it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator
from pathlib import Path

from firmware_interface.codec import CardTable, Decoder
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import RANKS
from firmware_interface.formats import find_format, make_decoder
from firmware_interface.textfile import decode

MAX_TABLE_BYTES = 2_000_000
MAX_CODE_LENGTH = 64

_RANK_WORDS = "ACE TWO THREE FOUR FIVE SIX SEVEN EIGHT NINE TEN JACK QUEEN KING"
_RANKS = {
    spelling: rank
    for number, (rank, word) in enumerate(zip(RANKS, _RANK_WORDS.split(), strict=True), 1)
    for spelling in (rank, word, str(number))
}
_SUITS = {
    spelling: word[0]
    for word, symbols in (("CLUB", "♣♧"), ("DIAMOND", "♦♢"), ("HEART", "♥♡"), ("SPADE", "♠♤"))
    for spelling in (word[0], word, word + "S", *symbols)
}
_FACE = re.compile(rf"({'|'.join(_RANKS)})(?:\.0)?(?:\s+OF\s+|[\s_-]*)({'|'.join(_SUITS)})\ufe0f?")
_HEADINGS = {
    "code": re.compile(r"code|uid|tag|\bid\b"),
    "rank": re.compile(r"rank"),
    "suit": re.compile(r"suit"),
    "card": re.compile(r"card|face"),
}
_ADVICE = "Each row needs a code and a card, such as 1010,AS, under the headings code,card."

_Row = tuple[int, list[str]]


def open_decoder(
    format: str, table: str | Path | None = None, repeat_window_s: float | None = None
) -> Decoder:
    """A decoder whose `table` is a built-in table's name or a CSV file."""
    built_in = find_format(format).tables
    if table is None or not built_in or str(table) in built_in:
        return make_decoder(format, table=str(table) if table else None, repeat_window_s=repeat_window_s)
    return make_decoder(format, table=load_table(Path(table)), repeat_window_s=repeat_window_s)


def load_table(path: Path) -> CardTable:
    """Read codes and their faces. A row that is not understood is an error, never skipped."""
    try:
        rows = _rows(_text(path))
        table: dict[str, str] = {}
        for line, code, face in _entries(rows):
            if table.setdefault(code, face) != face:
                raise ShoeSetupError(
                    f"line {line}: code {code} is both {table[code]} and {face}. Remove one."
                )
        if not table:
            raise ShoeSetupError(f"it holds no cards. {_ADVICE}")
    except ShoeSetupError as error:
        raise ShoeSetupError(f"Card table {path}: {error}") from None
    return table


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_TABLE_BYTES + 1)
    except OSError as error:
        raise ShoeSetupError(
            f"{error.strerror}. Give a CSV file, or for barcodes a built-in table: digits or letters."
        ) from None
    if len(data) > MAX_TABLE_BYTES:
        raise ShoeSetupError(
            f"it is over {MAX_TABLE_BYTES // 1_000_000} MB. Check that it is the right file."
        )
    if data.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0")):
        raise ShoeSetupError("it is a workbook. Save it as CSV.")
    return decode(data)


def _rows(text: str) -> list[_Row]:
    text = unicodedata.normalize("NFKC", text).translate(dict.fromkeys(map(ord, "\ufeff\u200b\x1a")))
    lines = text.splitlines()
    separator = max(";\t|,", key=lambda mark: sum(mark in line for line in lines))
    reader = csv.reader(io.StringIO("\n".join(lines)), delimiter=separator, skipinitialspace=True)
    try:
        rows = [(reader.line_num, [cell.strip() for cell in row]) for row in reader]
    except csv.Error:
        raise ShoeSetupError(f"line {reader.line_num} is not CSV. {_ADVICE}") from None
    return [(line, cells) for line, cells in rows if any(cells) and not cells[0].startswith("#")]


def parse_face(text: str) -> str | None:
    """A card as people write it (`TD`, `10♦`, `ten of diamonds`), or None."""
    found = _FACE.fullmatch(text.strip().upper())
    return _RANKS[found[1]] + _SUITS[found[2]] if found else None


def _headings(cells: list[str]) -> dict[str, int] | None:
    columns: dict[str, int] = {}
    for column, cell in enumerate(cells):
        role = next((role for role, words in _HEADINGS.items() if words.search(cell.lower())), None)
        if role:
            columns.setdefault(role, column)
    return (
        columns if columns.keys() >= {"code", "card"} or columns.keys() >= {"code", "rank", "suit"} else None
    )


def _find_columns(rows: list[_Row]) -> tuple[dict[str, int], list[_Row]]:
    """Which column holds what, and the rows below any title and headings."""
    for place, (line, cells) in enumerate(rows):
        if columns := _headings(cells):
            return columns, [row for row in rows[place + 1 :] if row[1] != cells]
        filled = [column for column, cell in enumerate(cells) if cell]
        faces = [column for column in filled if parse_face(cells[column])]
        if faces and len(filled) == 2:
            card = faces[-1]
            code = sum(filled) - card
            # A row above that holds a code is a mistyped card, not a title.
            above = [
                row for row in rows[:place] if re.fullmatch(r"\S*\d\S*", "".join(row[1][code : code + 1]))
            ]
            return {"code": code, "card": card}, above + rows[place:]
        if faces:
            raise ShoeSetupError(f"line {line}: cannot tell which column holds the code. {_ADVICE}")
    return {}, []


def _entries(rows: list[_Row]) -> Iterator[tuple[int, str, str]]:
    columns, rows = _find_columns(rows)
    for line, cells in rows:
        cell = {role: cells[column] if column < len(cells) else "" for role, column in columns.items()}
        written = f"{cell['rank']} {cell['suit']}" if cell.keys() >= {"rank", "suit"} else cell["card"]
        face = parse_face(written)
        if face is None:
            raise ShoeSetupError(f"line {line}: {written[:40]!r} is not a card. {_ADVICE}")
        yield line, _code(cell["code"], line), face


def _code(cell: str, line: int) -> str:
    # Spreadsheets mark text as ="0101" or '0101, and dress numbers as 1010.0 or 1,010.
    code = cell.removeprefix("=").strip("\"'").upper()
    if re.fullmatch(r"\d([.,]\d+)?E\+\d+", code):
        raise ShoeSetupError(
            f"line {line}: the spreadsheet rounded a code to {code}. "
            "Format the column as text and enter the codes again."
        )
    if re.fullmatch(r"\d{1,3}([,.' ]\d{3})+([.,]0{1,2})?|\d+[.,]0{1,2}", code):
        code = re.sub(r"[.,]0{1,2}$|\D", "", code)
    if not re.fullmatch(rf"[ -~]{{1,{MAX_CODE_LENGTH}}}", code):
        raise ShoeSetupError(
            f"line {line}: a code is 1 to {MAX_CODE_LENGTH} plain ASCII characters, not {code[:80]!r}. "
            f"{_ADVICE}"
        )
    return code
