"""What bytes that make no sense say about the line: another format, another baud rate or other parity."""

from dataclasses import dataclass

from firmware_interface.formats import FORMATS, make_decoder

PARITY_PROBLEM = "The shoe sends 7 data bits with parity. Set it to 8 data bits, no parity, 1 stop bit."
_KEPT_BYTES = 512
# One stray burst is noise. A few in a row, or many bytes, are cards that are not getting through.
_SUSPECT_BURSTS = 3
_SUSPECT_BYTES = 48
_TEXT_BYTES = frozenset(range(0x20, 0x7F)) | frozenset(b"\r\n\t\x02\x03\x04\x11\x13\x17\x1c\x1d\x1e")


@dataclass(frozen=True)
class Guess:
    format: str
    table: str | None
    messages: int

    def __str__(self) -> str:
        return f"{self.format} with the table {self.table}" if self.table else self.format


def guess_format(data: bytes) -> Guess | None:
    """The format that understands the most of `data`, if any understands some."""
    guesses = []
    for format in FORMATS.values():
        others = [name for name in format.tables if name != format.default_table]
        for table in (None, *others) if format.default_table else (None,):
            decoder = make_decoder(format.name, table=table)
            decoder.feed(data)
            guesses.append(Guess(format.name, table, decoder.understood))
    best = max(guesses, key=lambda guess: guess.messages)
    return best if best.messages else None


def is_garbled(data: bytes) -> bool:
    """Whether `data` is far from text, as anything is when read at the wrong speed."""
    return 4 * sum(byte not in _TEXT_BYTES for byte in data) > len(data)


def is_text(data: bytes) -> bool:
    return _TEXT_BYTES.issuperset(data)


def has_parity_bit(data: bytes) -> bool:
    """Whether `data` is a known format sent with 7 data bits, so that its parity shows as the eighth."""
    one_parity = len({byte.bit_count() % 2 for byte in data}) == 1
    return one_parity and not data.isascii() and guess_format(bytes(byte & 0x7F for byte in data)) is not None


class Diagnosis:
    """Keeps the bytes since the last sound message, and says what is wrong once they are enough."""

    def __init__(self, format: str, baud: int) -> None:
        self._format = FORMATS[format]
        self._baud = baud
        self._understood = 0
        self._unexplained = bytearray()
        self._bursts = 0
        self._unjudged_bytes = 0
        self._in_burst = False
        self.problem: str | None = None

    def observe(self, data: bytes, understood: int) -> None:
        """Take one read, empty for a pause, and the decoder's count of sound messages after it."""
        if understood > self._understood:
            self._understood = understood
            self._forget()
        elif data:
            self._keep(data)
        elif self._in_burst:
            self._in_burst = False
            self._bursts += 1
            self._judge()

    def _forget(self) -> None:
        self._unexplained.clear()
        self._bursts = self._unjudged_bytes = 0
        self._in_burst = False
        self.problem = None

    def _keep(self, data: bytes) -> None:
        if not self._unexplained and not data.strip():
            return
        self._unexplained += data
        del self._unexplained[:-_KEPT_BYTES]
        self._in_burst = True
        self._unjudged_bytes += len(data)
        if self._unjudged_bytes >= _SUSPECT_BYTES:
            self._judge()

    def _judge(self) -> None:
        self._unjudged_bytes = 0
        data = bytes(self._unexplained)
        name = self._format.name
        guess = guess_format(data)
        if guess and guess.messages >= 2:
            self.problem = (
                f"The shoe is set up as {name}, but it sends {guess}. Set the shoe's format to {guess}."
            )
        elif self._bursts < _SUSPECT_BURSTS and len(data) < _SUSPECT_BYTES:
            return
        elif has_parity_bit(data):
            self.problem = PARITY_PROBLEM
        elif is_garbled(data):
            usual = (
                "" if self._baud == self._format.baud else f" ({name} usually runs at {self._format.baud})"
            )
            self.problem = (
                f"The shoe's bytes are garbled, so the baud rate of {self._baud} is probably wrong{usual}. "
                "Run `table-controller shoe detect` to find the right one."
            )
        elif not self._format.prints_banners:
            self.problem = (
                f"The shoe sends text that is not {name}, so its format or card table is probably wrong. "
                "Run `table-controller shoe detect`."
            )
