"""Scanners that read barcoded cards: one code a line, looked up in a table."""

import re

from firmware_interface.codec import DAMAGED_CARD, DAMAGED_MESSAGE, Decoder, Encoder, Format
from firmware_interface.events import RANKS, Card, RepeatDropped, UnreadCard

_STX = 0x02
_USUAL_SUFFIXES = b"\r\n\t\x03"
_PREFIX = re.compile(r"\][A-Z][0-9A-Z]|[A-Z]")
_LEADING_NOISE = re.compile(rb".*[^ -~]", re.DOTALL)
_NO_READ = re.compile(r"NR|NO[ _-]?READ")
_SHAPES = str.maketrans("0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ", "9" * 10 + "A" * 26)

DIGITS = {
    f"{suit_digit}{number:02}0": rank + suit
    for suit_digit, suit in enumerate("SHCD", 1)
    for number, rank in enumerate(RANKS, 1)
}
LETTERS = {
    f"{letter}{number:0{width}}": rank + suit
    for letter, suit in zip("AHCD", "SHCD", strict=True)
    for number, rank in enumerate(RANKS, 1)
    for width in (1, 2)
}


def _less_one(text: str) -> set[str]:
    return {text[:place] + text[place + 1 :] for place in range(len(text))}


class BarcodeDecoder(Decoder):
    def _begin(self) -> None:
        self._faces = {code.upper(): face for code, face in self._table.items()}
        self._longest = max(map(len, self._faces), default=0)
        self._near_misses = {
            part for code in self._faces for part in (code, *_less_one(code)) if len(part) > 1
        }
        self._shapes = {code.translate(_SHAPES) for code in self._faces}
        self._alphabet = set("".join(self._faces))
        self._any_code = re.compile("|".join(map(re.escape, sorted(self._faces, key=len, reverse=True))))
        self._suffixes = set(_USUAL_SUFFIXES)
        self._last_scan: tuple[str, float] | None = None

    def _take(self, byte: int) -> None:
        if byte == _STX:
            self._give_up(self._cut())
        elif byte in self._suffixes or self._is_a_new_suffix(byte):
            self._suffixes.add(byte)
            self._read(self._cut())
        else:
            self._pending.append(byte)

    def _is_a_new_suffix(self, byte: int) -> bool:
        """A scanner may be set to any control character, but one within a code is a damaged digit."""
        return 0 < byte < 0x20 and self._whole_code(_LEADING_NOISE.sub(b"", self._pending)) is not None

    def _whole_code(self, text: bytes) -> str | None:
        """Without its suffix a code is still sure, unless it begins a longer one."""
        code = self._look_up(text.decode().strip().upper()) if text.isascii() else None
        return (
            code
            if code and not any(other != code and other.startswith(code) for other in self._faces)
            else None
        )

    def _read(self, line: bytes) -> None:
        noise = found[0] if (found := _LEADING_NOISE.match(line)) else b""
        text = line[len(noise) :].decode().strip().upper()
        code = self._look_up(text)
        # After noise, a code that ends a longer one may be what is left of that one.
        if code and not (noise and any(other != code and other.endswith(code) for other in self._faces)):
            self._account_for(noise)
            self._scan(code)
        elif _NO_READ.fullmatch(text):
            self._account_for(noise)
            self.understood += 1
            self._emit(UnreadCard())
        else:
            self._account_for(line)

    def _look_up(self, text: str) -> str | None:
        prefix = _PREFIX.match(text)
        for code in (text, text[prefix.end() :]) if prefix else (text,):
            # A spreadsheet drops the leading zeros of the codes in a house's table.
            for spelling in (code, code.lstrip("0")) if code.isdigit() else (code,):
                if spelling in self._faces:
                    return spelling
        return None

    def _scan(self, code: str) -> None:
        self.understood += 1
        last, self._last_scan = self._last_scan, None if self._now_s is None else (code, self._now_s)
        if last and self._last_scan and last[0] == code:
            after_s = self._last_scan[1] - last[1]
            if after_s < self._repeat_window_s:
                self._emit(RepeatDropped(round(after_s, 3)))
                return
        self._emit(Card(self._faces[code]))

    def _give_up(self, junk: bytes) -> None:
        if code := self._whole_code(junk):
            self._scan(code)
        else:
            self._account_for(junk)

    def _account_for(self, junk: bytes) -> None:
        text = junk.strip().upper().decode("latin-1")
        if not text:
            return
        self._skip(junk)
        if lost := self._cards_in(text):
            self._last_scan = None
            self._emit(*[DAMAGED_CARD] * lost)
        elif set(text) <= self._alphabet:
            self._emit(DAMAGED_MESSAGE)

    def _cards_in(self, text: str) -> int:
        """How many cards a line that is in no table must have been: codes run together, or a damaged one."""
        codes = self._any_code.findall(text)
        if codes and 2 * sum(map(len, codes)) >= len(text):
            return len(codes)
        prefix = _PREFIX.match(text)
        return any(
            code.translate(_SHAPES) in self._shapes
            or not self._near_misses.isdisjoint({code, *_less_one(code)})
            for code in ((text, text[prefix.end() :]) if prefix else (text,))
            if len(code) <= self._longest + 1
        )


class BarcodeEncoder(Encoder):
    def __init__(self) -> None:
        self._codes = {face: code for code, face in DIGITS.items()}

    def card(self, face: str) -> bytes:
        return self._codes[face].encode() + b"\r\n"

    def unread(self) -> bytes:
        return b"NoRead\r\n"


FORMAT = Format(
    "barcode",
    9600,
    BarcodeDecoder,
    BarcodeEncoder,
    tables={"digits": DIGITS, "letters": LETTERS},
    default_table="digits",
    repeat_window_s=0.25,
)
