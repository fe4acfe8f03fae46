"""Bytes to text, for every file that people write."""

import io
from typing import Any, TextIO

from charset_normalizer import from_bytes

# With more candidates, a short file in Windows-1252 is taken for Baltic or Chinese.
_ENCODINGS = ["utf_8", "cp1252", "utf_16", "utf_16_le", "utf_16_be", "utf_32"]
# The library expects prose, and would take a table of suit symbols for no text at all.
_MOST_MESS = 2.0
# A shorter start of a stream is all that was written, so it ends with a whole character.
_PAGE_BYTES = 4096


def decode(data: bytes) -> str:
    """The text of a whole file, with every line ending as a line feed."""
    return _as_text(io.BytesIO(data), data).read()


def open_text(stream: "io.BufferedReader[Any]") -> TextIO:
    """The same for a stream of any length. Its first buffer decides the encoding."""
    start = stream.peek()
    if len(start) >= _PAGE_BYTES:
        # A character cut in half would rule out the right encoding.
        end = next((at for at in range(len(start) // 4 * 4 - 4, 0, -4) if start[at] < 0x80), 0)
        start = start[:end]
    return _as_text(stream, start)


def _as_text(stream: Any, sample: bytes) -> TextIO:
    matches = from_bytes(sample, threshold=_MOST_MESS, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    # Other text is almost never valid UTF-8, though the library may find a garbled reading of it tidier.
    is_utf_8 = not matches or any("utf_8" in match.could_be_from_charset for match in matches)
    return io.TextIOWrapper(stream, "utf_8_sig" if is_utf_8 else matches[0].encoding, "replace")
