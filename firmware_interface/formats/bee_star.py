"""Bee-Tek's short form: `*0D`, suit digit, rank in hex, a two-digit sum, CR LF."""

import re

from firmware_interface.codec import DAMAGED_CARD, DAMAGED_MESSAGE, Decoder, Encoder, Format
from firmware_interface.events import FACES, RANKS, Card, PossibleGap

_CARD_TYPE = b"*0D"
_MESSAGE_REMAINS = re.compile(rb".?[0-9A-F]{3,6}", re.DOTALL)
_MESSAGE = re.compile(rb"\*([ -~]{2,})([0-9A-F]{2})")


def _checksum(body: bytes) -> bytes:
    return b"%02X" % (sum(body) % 256)


def _frame(face: str) -> bytes:
    body = b"0D%d%X" % ("HDCS".index(face[1]), RANKS.index(face[0]) + 1)
    return b"*" + body + _checksum(body)


_FACES = {_frame(face): face for face in FACES}
_ENDINGS = tuple(frame.removeprefix(_CARD_TYPE) for frame in _FACES)
_FRAME_BYTES = 7


class BeeStarDecoder(Decoder):
    def _take(self, byte: int) -> None:
        if byte == ord("*"):
            self._give_up(self._cut())
        self._pending.append(byte)
        # The sum vouches for the card, so a lost CR or LF costs nothing.
        if len(self._pending) == _FRAME_BYTES and (face := _FACES.get(bytes(self._pending))):
            self._cut()
            self.understood += 1
            self._emit(Card(face))
        elif byte == ord("\n"):
            self._give_up(self._cut())

    def _give_up(self, junk: bytes) -> None:
        self._skip(junk)
        text = junk.strip(b"\r\n")
        message = _MESSAGE.fullmatch(text)
        if message and _checksum(message[1]) == message[2]:
            # Sound, but not one of the 52. Only the card type says that something left the shoe.
            if text.startswith(_CARD_TYPE):
                self._emit(PossibleGap("A card's message named no card", card_lost=True))
        elif text.startswith(_CARD_TYPE) or text.endswith(_ENDINGS):
            self._emit(DAMAGED_CARD)
        elif text.startswith(b"*") or _MESSAGE_REMAINS.fullmatch(text):
            self._emit(DAMAGED_MESSAGE)


class BeeStarEncoder(Encoder):
    def card(self, face: str) -> bytes:
        return _frame(face) + b"\r\n"


FORMAT = Format("bee-star", 9600, BeeStarDecoder, BeeStarEncoder)
