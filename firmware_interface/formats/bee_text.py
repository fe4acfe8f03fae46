"""Bee-Tek's text form: `[mode]<event>`, with no checksum, no sequence and no known terminator."""

import re

from firmware_interface.codec import DAMAGED_CARD, DAMAGED_MESSAGE, Decoder, Encoder, Format
from firmware_interface.events import Card, DeviceError, PossibleGap, UnreadCard

_FACE = rb"(10|[A2-9TJQK])([CDHS])"
_MESSAGE = re.compile(rb"\[[^\[\]<>]*\]\s*<([^<>]*)>\Z")
_CARD = re.compile(rb"Card: ?" + _FACE)
_NOT_READ = re.compile(rb"Alarm: ?E3\b|Card Not Read")
_ALARM = re.compile(rb"Alarm: ?(E\d{1,3})?")
_WARNING = re.compile(rb"W0x[0-9A-Fa-f]{1,4}")
# What is left of a card's message after one fault. No two of these can match two halves of one message.
_CARD_REMAINS = re.compile(
    rb"<Card(?![a-z ])|Card:|<Card.{1,2}%b>|(Car.?|d):%b>|Card Not Read" % (_FACE, _FACE), re.DOTALL
)
_MESSAGE_REMAINS = re.compile(rb"\]<|\[Game|\[Manual|:%b>" % _FACE)


class BeeTextDecoder(Decoder):
    def _begin(self) -> None:
        self._after_alarm = False

    def _take(self, byte: int) -> None:
        if byte == ord("["):
            self._give_up(self._cut())
        self._pending.append(byte)
        if byte != ord(">"):
            return
        text = self._cut()
        message = _MESSAGE.match(text)
        if message and self._read(message[1]):
            self.understood += 1
        elif message and not _CARD_REMAINS.search(text) and not re.search(_FACE, message[1]):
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
        elif _WARNING.fullmatch(event):
            self._emit(DeviceError(event.decode(), f"The shoe gave a warning ({event.decode()})"))
        elif event == b"Game":
            # One program takes this for an unread card. After an alarm it would count that card twice.
            self._emit(PossibleGap("The shoe sent a message with no card", card_lost=not after_alarm))
        else:
            return False
        return True

    def _give_up(self, junk: bytes) -> None:
        self._skip(junk)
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
