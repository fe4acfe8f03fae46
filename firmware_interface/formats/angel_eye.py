"""Angel Eye II-EX: numbered frames with a checksum, each sent three times. We only listen.

A frame is ENQ, sequence digit, type letter, payload, ETX, then the XOR of sequence to ETX in hex.
`AngelEyeDecoder` turns frames into messages and finds the gaps; `_Game` turns messages into events.
"""

import re
from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass
from functools import reduce
from operator import xor

from firmware_interface.codec import DAMAGED_CARD, DAMAGED_MESSAGE, Decoder, Encoder, Format
from firmware_interface.events import (
    RANKS,
    Burn,
    Card,
    CutCard,
    DeviceError,
    Face,
    FaceToFollow,
    PossibleGap,
    Restart,
    ShoeEvent,
    UnreadCard,
)

_ENQ, _ETX = 0x05, 0x03
_COPIES = 3
_FRAME = re.compile(rb"\x05(([0-9])([A-Za-z])([\x20-\xff]{0,16})\x03)([0-9A-F]{2})")
_FRAME_REMAINS = re.compile(rb"\A\x05[0-9]|\A\x05.[A-Za-z]|\x03[0-9A-F]{2}\Z", re.DOTALL)
_NO_FACE = 0x80
_FACES = {
    0x80 | suit_bits << 4 | rank_bits: rank + suit
    for suit_bits, suit in enumerate("DCSH", 1)
    for rank_bits, rank in enumerate(RANKS, 1)
}
_CARD_BYTES = {face: byte for byte, face in _FACES.items()}
_OPENING_POSITIONS = (0x81, 0x91, 0x82, 0x92)
_BURN_SIDES = (2, 4, 5)
_UNREADABLE = 1
_ERRORS = {
    _UNREADABLE: "a card could not be read",
    2: "too many cards were drawn",
    3: "a button was misused",
    4: "a card was pushed back",
    5: "a card was pushed back",
    6: "a card has the wrong code",
    7: "timed out",
}
_MISSING_CARD = PossibleGap("The shoe's count shows a card that never arrived", card_lost=True)


def _checksum(body: bytes) -> bytes:
    return b"%02X" % reduce(xor, body)


def _following(sequence: int) -> int:
    return sequence % 9 + 1


def _is_burn(position: int) -> bool:
    return position >> 4 & 7 in _BURN_SIDES


def _drawn_before(position: int) -> set[int]:
    """The positions that must have had their card before this one."""
    if position in _OPENING_POSITIONS:
        return set(_OPENING_POSITIONS[: _OPENING_POSITIONS.index(position)])
    if _is_burn(position) or position & 0x0F == 0:
        return set()
    return set(range(position & 0xF0 | 1, position))


@dataclass
class _Drawn:
    key: str
    face: str | None


class _Game:
    """Which cards are out and which still owe a face, so that none is counted twice."""

    def __init__(self, *, seen_from_start: bool) -> None:
        self.missed = 0
        """Messages lost in this game, and not yet shown to have been cards."""
        self._seen_from_start = seen_from_start
        self._positions: dict[int, _Drawn] = {}
        self._surplus: deque[_Drawn] = deque(maxlen=8)
        self._surplus_count = 0
        self._over = False
        self._just_drew_faceless = False
        self._unread_counted = False

    def read(self, kind: str, payload: bytes) -> Iterator[ShoeEvent]:
        just_drew_faceless, self._just_drew_faceless = self._just_drew_faceless, False
        match kind, tuple(payload):
            case "D" | "R", (position, card):
                yield from self._draw(position, card, from_surplus=kind == "R")
            case "I", (position, card):
                yield from self._reveal(position, card)
            case "d", (_, card):
                self._surplus_count += 1
                self._surplus.append(_Drawn(f"surplus-{self._surplus_count}", _FACES.get(card)))
                yield from self._leave(self._surplus[-1], card)
            case "i", (_, card):
                yield from self._name(self._surplus.pop() if self._surplus else _Drawn("unknown", None), card)
            case "E" | "e", (code,):
                yield from self._error(code & 0x3F, kind == "e", just_drew_faceless)
            case "G" | "P", _:
                self._over, self._seen_from_start, self.missed = True, True, 0
            case "C", _:
                yield CutCard()
            case "M", _:
                yield DeviceError("setting", "A setting of the shoe was changed")
            case "D" | "d", _:
                yield DAMAGED_CARD

    def _draw(self, position: int, card: int, *, from_surplus: bool) -> Iterator[ShoeEvent]:
        yield from self._lost_before(position)
        if from_surplus and self._surplus:
            self._positions[position] = self._surplus.pop()
            yield from self._name(self._positions[position], card)
            return
        # Keys come from positions, so a face still finds its card after the table restarts.
        drawn = self._positions[position] = _Drawn(f"position-{position:02x}", _FACES.get(card))
        if _is_burn(position):
            yield Burn(drawn.face, None if drawn.face else drawn.key)
        else:
            yield from self._leave(drawn, card)

    def _lost_before(self, position: int) -> Iterator[ShoeEvent]:
        """The cards among the missed messages, as far as the positions show them."""
        has_every_face = not self._over and all(drawn.face for drawn in self._positions.values())
        # A game that was joined midway lacks its first positions, so a step back also starts a new one.
        is_behind = position in _OPENING_POSITIONS and any(
            position in _drawn_before(later) for later in self._positions.keys() & _OPENING_POSITIONS
        )
        if self._over or position in self._positions or is_behind:
            heard = [at for at, each in enumerate(_OPENING_POSITIONS) if each in self._positions]
            if heard and not self._over:
                # Every game has its four opening cards.
                for later in _OPENING_POSITIONS[heard[-1] + 1 :]:
                    yield from self._never_arrived(later)
            self._positions.clear()
            self._over = False
        for earlier in sorted(_drawn_before(position) - self._positions.keys()):
            yield from self._never_arrived(earlier)
        # Four cards bring the positions round again, and a shoe that owes no face has little else to say.
        if has_every_face:
            yield from [_MISSING_CARD] * (self.missed - self.missed % len(_OPENING_POSITIONS))
            self.missed = 0

    def _leave(self, drawn: _Drawn, card: int) -> Iterator[ShoeEvent]:
        counted, self._unread_counted = self._unread_counted, False
        self._just_drew_faceless = drawn.face is None
        if drawn.face:
            yield Card(drawn.face)
        elif not counted:
            yield FaceToFollow(drawn.key) if card == _NO_FACE else UnreadCard()

    def _reveal(self, position: int, card: int) -> Iterator[ShoeEvent]:
        if self._over and self.missed:
            self._positions.clear()
            self._over = False
        if position not in self._positions:
            yield from self._never_arrived(position)
        key = "unknown" if self._seen_from_start else f"position-{position:02x}"
        yield from self._name(self._positions.setdefault(position, _Drawn(key, None)), card)

    def _never_arrived(self, position: int) -> Iterator[ShoeEvent]:
        if self.missed:
            self.missed -= 1
            if self._surplus and position == _OPENING_POSITIONS[0]:
                # What was missed only said that the surplus card opens this game.
                self._positions[position] = self._surplus.pop()
            else:
                self._positions[position] = _Drawn("unknown", None)
                yield _MISSING_CARD

    def _name(self, drawn: _Drawn, card: int) -> Iterator[ShoeEvent]:
        face = _FACES.get(card)
        if face and drawn.face is None:
            drawn.face = face
            yield Face(drawn.key, face)
        elif face and face != drawn.face:
            yield PossibleGap("The shoe gave two faces for one card")

    def _error(self, code: int, cleared: bool, just_drew_faceless: bool) -> Iterator[ShoeEvent]:
        meaning = _ERRORS.get(code, "its meaning is not known")
        yield DeviceError(f"E{code}", f"Shoe error {code}: {meaning}", cleared)
        if code == _UNREADABLE:
            # The draw itself may be reported just before the error, just after it, or not at all.
            self._unread_counted = not cleared and not just_drew_faceless
            if self._unread_counted:
                yield UnreadCard()


class AngelEyeDecoder(Decoder):
    def _begin(self) -> None:
        self._game = _Game(seen_from_start=False)
        self._last_frame = b""
        self._copies = _COPIES
        self._sequence: int | None = None
        self._damaged = 0
        self._damaged_draws = 0

    def _take(self, byte: int) -> None:
        if byte == _ENQ:
            self._give_up(self._cut())
        self._pending.append(byte)
        if len(self._pending) < 3 or self._pending[-3] != _ETX:
            return
        data = self._cut()
        frame = _FRAME.fullmatch(data)
        if frame is None or _checksum(frame[1]) != frame[5]:
            self._give_up(data)
            return
        self.understood += 1
        if data == self._last_frame and self._copies < _COPIES:
            self._copies += 1
        elif data == self._last_frame and frame[3] != b"S":
            # Likelier an echo on the line than eight lost messages and then the same card in the same place.
            self._copies = 1
            self._emit(PossibleGap("The shoe sent a message more than three times"))
        else:
            self._last_frame, self._copies = data, 1
            self._read(int(frame[2]), frame[3].decode(), frame[4])
        self._damaged = self._damaged_draws = 0

    def _read(self, sequence: int, kind: str, payload: bytes) -> None:
        if kind == "S":
            self._game = _Game(seen_from_start=True)
            self._emit(Restart())
        elif self._sequence is not None and sequence != _following(self._sequence):
            self._emit(PossibleGap("The shoe's sequence numbers skipped"))
            self._game.missed += (sequence - _following(self._sequence)) % 9
            if self._damaged_draws and self._game.missed:
                self._game.missed -= 1
                self._emit(DAMAGED_CARD)
        self._sequence = sequence
        self._emit(*self._game.read(kind, payload))

    def _give_up(self, junk: bytes) -> None:
        self._skip(junk)
        if not _FRAME_REMAINS.search(junk):
            return
        header = junk.removeprefix(bytes([_ENQ]))[:2]
        if self._copies < _COPIES and header == self._last_frame[1:3]:
            return  # A spare copy of a message that has arrived.
        self._damaged += 1
        if self._damaged == 1:
            self._emit(DAMAGED_MESSAGE)
        expected = self._sequence is None or header[:1] == b"%d" % _following(self._sequence)
        if expected and header[:1].isdigit() and header[1:] in (b"D", b"d"):
            self._damaged_draws += 1
        if self._damaged_draws == _COPIES:
            # No copy is left to come, so say it now instead of at the next card.
            self._sequence = int(header[:1])
            self._damaged = self._damaged_draws = 0
            self._emit(DAMAGED_CARD)


class AngelEyeEncoder(Encoder):
    """A shoe set to give each face as it is drawn, and never to stop at a baccarat hand's end."""

    def __init__(self) -> None:
        self._sequence = 0
        self._drawn = 0

    def card(self, face: str) -> bytes:
        position = _OPENING_POSITIONS[self._drawn % len(_OPENING_POSITIONS)]
        self._drawn += 1
        return self._message(b"D", position, _CARD_BYTES[face])

    def burn(self, face: str) -> bytes:
        return self._message(b"D", 0xD1, _CARD_BYTES[face])

    def unread(self) -> bytes:
        return self._message(b"E", 0x80 | _UNREADABLE) + self._message(b"e", 0x80 | _UNREADABLE)

    def cut_card(self) -> bytes:
        return self._message(b"C")

    def restart(self) -> bytes:
        self._drawn = 0
        return self._message(b"S")

    def error(self) -> bytes:
        return self._message(b"E", 0x83) + self._message(b"e", 0x83)

    def _message(self, kind: bytes, *payload: int) -> bytes:
        self._sequence = 0 if kind == b"S" else _following(self._sequence)
        body = b"%d%b%b%c" % (self._sequence, kind, bytes(payload), _ETX)
        return (bytes([_ENQ]) + body + _checksum(body)) * _COPIES


FORMAT = Format("angel-eye", 4800, AngelEyeDecoder, AngelEyeEncoder)
