"""Bee-Tek's text form: `[mode]<event>`, with no checksum, no sequence and no known terminator."""

import re

from firmware_interface.codec import DAMAGED_CARD, DAMAGED_MESSAGE, Decoder, Encoder, Format
from firmware_interface.events import Card, DeviceError, PossibleGap, UnreadCard

_FACE = rb"(10|[A2-9TJQK])([CDHS])"
_MESSAGE = re.compile(rb"\[[^\[\]<>]*\]\s*<([^<>]*)>\Z")
# Messages are matched in upper case.
_CARD = re.compile(rb"CARD: ?" + _FACE)
_NOT_READ = re.compile(rb"ALARM: ?E3\b|CARD NOT READ")
_ALARM = re.compile(rb"ALARM: ?(E\d{1,3})?")
_WARNING = re.compile(rb"W0X([0-9A-F]{1,4})")
_ANY_FACE = re.compile(rb"(?<![A-Z]{4})%b(?![A-Z])" % _FACE)  # but not the end of a word, as in OVERLOAD
# What is left of a card's message after one fault. No two of these can match two halves of one message.
_CARD_REMAINS = re.compile(
    rb"<CARD(?![A-Z ])|CARD:|<CARD.{0,2}%b>|(CAR.?|D):%b>|CARD NOT READ" % (_FACE, _FACE), re.DOTALL
)
_MESSAGE_REMAINS = re.compile(rb"\]<|\[GAME|\[MANUAL|:%b>" % _FACE)


class BeeTextDecoder(Decoder):
    def _begin(self) -> None:
        self._after_alarm = False

    def _take(self, byte: int) -> None:
        if byte == ord("["):
            self._give_up(self._cut())
        self._pending.append(byte)
        if byte != ord(">"):
            return
        text = self._cut().upper()
        message = _MESSAGE.match(text)
        if message and self._read(message[1]):
            self.understood += 1
        elif message and not _CARD_REMAINS.search(text) and not _ANY_FACE.search(message[1]):
            self._skip(text)
        else:
            self._give_up(text)

    def _read(self, event: bytes) -> bool:
        after_alarm, self._after_alarm = self._after_alarm, False
        if card := _CARD.fullmatch(event):
            # The mode is ignored: "Manual Burn Cards" is how the shoe is made to report every card.
            self._emit(Card((card[1].replace(b"10", b"T") + card[2]).decode()))
        elif _NOT_READ.search(event):
            self._after_alarm = True
            self._emit(UnreadCard())
        elif alarm := _ALARM.match(event):
            self._after_alarm = True
            code = (alarm[1] or b"alarm").decode()
            self._emit(DeviceError(code, f"The shoe raised an alarm ({code})"))
        elif warning := _WARNING.fullmatch(event):
            code = f"W0x{warning[1].decode()}"
            self._emit(DeviceError(code, f"The shoe gave a warning ({code})"))
        elif event == b"GAME":
            # One program takes this for an unread card. After an alarm it would count that card twice.
            self._emit(PossibleGap("The shoe sent a message with no card", card_lost=not after_alarm))
        else:
            return False
        return True

    def _give_up(self, junk: bytes) -> None:
        self._skip(junk)
        junk = junk.upper()
        if _CARD_REMAINS.search(junk):
            self._emit(DAMAGED_CARD)
        elif _MESSAGE_REMAINS.search(junk):
            self._emit(DAMAGED_MESSAGE)


class BeeTextEncoder(Encoder):
    def card(self, face: str) -> bytes:
        return b"[Manual Burn Cards]<Card:%b>\r\n" % face.encode()

    def unread(self) -> bytes:
        return b"[Game]<Alarm:E3 Card Not Read>\r\n"

    def error(self) -> bytes:
        return b"[Game]<W0x01>\r\n"


FORMAT = Format("bee-text", 9600, BeeTextDecoder, BeeTextEncoder, prints_banners=True)
