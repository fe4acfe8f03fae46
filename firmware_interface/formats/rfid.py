"""Readers of tagged cards: a line of text or JSON a tag, looked up in a table learnt from the decks."""

import json
import re
import zlib
from collections import Counter

from firmware_interface.codec import DAMAGED_CARD, DAMAGED_MESSAGE, Decoder, Encoder, Format
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import (
    FACES,
    Card,
    DeviceError,
    PossibleGap,
    RepeatDropped,
    Restart,
    ShoeEvent,
    UnreadCard,
)

_STX = 0x02
_LINE_ENDS = b"\r\n\x03"
# 125 kHz readers print 5 bytes, or 6 with their checksum.
_TAG_BYTES = (4, 5, 6, 7, 8)
_SPACED = re.compile(r"(?:0X)?[0-9A-F]{1,2}(?:[ :,-]+(?:0X)?[0-9A-F]{1,2})+")
_RUN_TOGETHER = re.compile(r"(?:0X)?([0-9A-F]{4,16})")
_LABEL = re.compile(r".*[:=](?=\s)|.*(?:UID|TAG|CARD|VALUE)\s*[:=]|.*UID\s")
_TAG_LABEL = re.compile(r"UID|\bTAG\b|\bCARD\b|\bID\b|READER")
_UID_LABEL = re.compile(r"UID(?!\s*(?:LENGTH|SIZE))[A-Z ]*[:=]")
_TAG_REMAINS = re.compile(r"(?:(?:0X)?[0-9A-F]{2} ){2}(?:0X)?[0-9A-F]{2}|(?:[0-9A-F]{2}:){3}|[0-9A-F]{7}")
_LEADING_NOISE = re.compile(rb"[^ -~\t]*")
_RECENT_TAGS = 16
_EMULATED_DECKS = 64


def parse_tag(text: str) -> str | None:
    """A UID in upper-case hex, however it was spelt; None if the text is not one."""
    text = text.strip().upper()
    if _SPACED.fullmatch(text):
        parts = re.findall(r"[0-9A-F]+", text.replace("0X", ""))
        # Firmware pads every byte or none, so a mixture has lost a digit.
        mixed = any(len(part) == 1 for part in parts) and any(part[0] == "0" != part for part in parts)
        return "".join(part.zfill(2) for part in parts) if len(parts) in _TAG_BYTES and not mixed else None
    run = _RUN_TOGETHER.fullmatch(text)
    return run[1] if run else None


def _without_padding(tag: str) -> set[str]:
    """How firmware that pads nothing prints a tag: byte by byte, or as one number."""
    return {"".join(f"{int(tag[at : at + 2], 16):X}" for at in range(0, len(tag), 2)), tag.lstrip("0")}


class RfidDecoder(Decoder):
    def _begin(self) -> None:
        self._faces: dict[str, str] = {}
        for code, face in self._table.items():
            tag = parse_tag(code)
            if tag is None:
                raise ShoeSetupError(
                    f"The card table holds {code!r}, which is not a tag's UID of 4 to 8 bytes in hex. "
                    "Make the table with `table-controller shoe learn`."
                )
            if self._faces.setdefault(tag, face) != face:
                raise ShoeSetupError(f"The card table gives tag {tag} two faces. Remove one of them.")
        self._lengths = {len(tag) for tag in self._faces}
        # None marks a short spelling that two tags share.
        self._spellings: dict[str, str | None] = {}
        for tag in self._faces:
            for spelling in _without_padding(tag):
                self._spellings[spelling] = None if spelling in self._spellings else tag
        self._recent: dict[str, float | None] = {}
        self._repeating: str | None = None
        self._sequence: int | None = None

    def _take(self, byte: int) -> None:
        if byte == _STX:
            self._give_up(self._cut())
        elif byte in _LINE_ENDS:
            self._read(self._cut())
        else:
            self._pending.append(byte)

    def _read(self, line: bytes) -> None:
        noise = found[0] if (found := _LEADING_NOISE.match(line)) else b""
        text = line[len(noise) :].decode("latin-1").strip()
        if text.startswith("{") or text.endswith("}"):
            understood = self._read_json(text[text.find("{") :])
        else:
            understood = self._read_text(text.upper(), after_noise=bool(noise))
        if understood:
            self.understood += 1
            self._skip(noise)
        else:
            self._give_up(line)

    def _read_text(self, text: str, *, after_noise: bool) -> bool:
        label = found[0] if (found := _LABEL.match(text)) else ""
        tag = parse_tag(text[len(label) :])
        # A second label means two lines ran together, and the first one's card must not vanish.
        if tag is None or len(_UID_LABEL.findall(text)) > 1 or _TAG_REMAINS.search(label):
            return False
        # Banners hold numbers too, so a stranger must be well spelt, or called a UID.
        well_spelt = len(tag) in (7, 8) or len(tag) >= 12 or (len(tag) == 10 and len(tag) in self._lengths)
        announced = _TAG_LABEL.search(label) if label else not after_noise
        if not (self._known(tag) or (well_spelt and announced) or _UID_LABEL.search(label)):
            return False
        self._scan(tag)
        return True

    def _read_json(self, text: str) -> bool:
        try:
            message = json.loads(text)
        except (ValueError, RecursionError):
            return False
        if not isinstance(message, dict) or not message.keys() & {"type", "card_uid"}:
            return False
        tag = parse_tag(str(message.get("card_uid")))
        if tag is None and (message.get("card_uid") or message.get("type") == "card"):
            return False
        booted = message.get("type") == "boot"
        sequence = message.get("seq")
        if isinstance(sequence, int):
            if not booted and self._sequence is not None and sequence != self._sequence + 1:
                if sequence == self._sequence and (tag is None or (self._known(tag) or tag) in self._recent):
                    return True
                self._emit(PossibleGap("The reader's sequence numbers skipped"))
            self._sequence = sequence
        if tag:
            self._scan(tag)
        elif booted:
            self._emit(Restart())
        elif message.get("type") == "error":
            self._emit(DeviceError("error", "The tag reader reported an error"))
        return True

    def _known(self, tag: str) -> str | None:
        return tag if tag in self._faces else self._spellings.get(tag)

    def _scan(self, spelt: str) -> None:
        tag = self._known(spelt) or spelt
        repeat = self._as_repeat(tag)
        self._recent.pop(tag, None)
        self._recent[tag] = self._now_s
        if len(self._recent) > _RECENT_TAGS:
            del self._recent[next(iter(self._recent))]
        if repeat is None:
            self._repeating = None
            self._emit(self._card(tag))
        elif self._repeating != tag:
            # A card resting on the antenna is read many times a second: once in the journal is enough.
            self._repeating = tag
            self._emit(repeat)

    def _as_repeat(self, tag: str) -> RepeatDropped | None:
        if tag not in self._recent:
            return None
        last_s = self._recent[tag]
        # One card cannot be drawn twice running, and some firmware repeats a resting tag only now and then.
        is_resting = tag == next(reversed(self._recent))
        if self._now_s is None or last_s is None:
            return RepeatDropped() if is_resting else None
        after_s = self._now_s - last_s
        return RepeatDropped(round(after_s, 3)) if is_resting or after_s < self._repeat_window_s else None

    def _card(self, tag: str) -> ShoeEvent:
        if tag in self._faces:
            return Card(self._faces[tag], tag)
        return UnreadCard(foreign=bool(self._faces) and tag not in self._spellings)

    def _give_up(self, junk: bytes) -> None:
        self._skip(junk)
        text = junk.decode("latin-1").upper()
        if lost := self._cards_in(text):
            self._emit(*[DAMAGED_CARD] * lost)
        elif _TAG_REMAINS.search(text) or '"SEQ"' in text:
            self._emit(DAMAGED_MESSAGE)

    def _cards_in(self, text: str) -> int:
        """How many cards a line that could not be read must have been. Lines may have run together."""
        if labels := max(len(_UID_LABEL.findall(text)), text.count("CARD_UID"), text.count('"CARD"')):
            return labels
        if not _TAG_REMAINS.search(text):
            return 0
        digits = re.sub(r"0X|[^0-9A-F]", "", text)
        parts = (digits[at : at + 2 * size] for at in range(len(digits)) for size in _TAG_BYTES)
        if known := self._faces.keys() & parts:
            return len(known)
        is_bare = not text.isdigit() and len(re.sub(r"0X|[0-9A-F :]", "", text)) <= 1
        return is_bare or "UID" in text


def _emulated_tag(face: str, deck: int) -> str:
    # Far apart, as real UIDs are, so that one damaged byte does not spell another card.
    return f"04E0{deck:02X}{zlib.crc32(f'{face}{deck}'.encode()):08X}"


class RfidEncoder(Encoder):
    """Takes each face's tags in turn from more decks than a shoe holds, so none comes twice in a shoe."""

    def __init__(self) -> None:
        self._drawn: Counter[str] = Counter()

    def card(self, face: str) -> bytes:
        tag = _emulated_tag(face, self._drawn[face] % _EMULATED_DECKS)
        self._drawn[face] += 1
        return b"Card UID: %b\r\n" % bytes.fromhex(tag).hex(" ").upper().encode()

    def restart(self) -> bytes:
        return b'{"type":"boot"}\r\n'

    def error(self) -> bytes:
        return b'{"type":"error"}\r\n'


FORMAT = Format(
    "rfid",
    115200,
    RfidDecoder,
    RfidEncoder,
    tables={
        "emulated": {_emulated_tag(face, deck): face for face in FACES for deck in range(_EMULATED_DECKS)}
    },
    repeat_window_s=1.0,
    prints_banners=True,
)
