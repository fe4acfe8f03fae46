"""Find an unknown shoe's baud rate and format, from cards that someone draws."""

import time
from collections.abc import Callable
from dataclasses import dataclass

from firmware_interface.diagnosis import (
    PARITY_PROBLEM,
    Guess,
    guess_format,
    has_parity_bit,
    is_garbled,
    is_text,
)
from firmware_interface.errors import ShoeSetupError
from firmware_interface.port import Port

# Likeliest first, because each wrong one costs a card.
BAUDS = (9600, 4800, 115200, 19200, 38400, 57600, 2400, 1200)
_CARDS_AT_ONE_BAUD = 4
_MAX_BURST_BYTES = 512
_LEAST_TEXT_BYTES = 12
_TERMINATORS = frozenset(b"\r\n\t\x03 ")
_RECORD_IT = "Record it with `table-controller shoe listen --record FILE`"


@dataclass(frozen=True)
class Detected:
    guess: Guess
    baud: int | None
    """None behind socket://, where the device server sets it."""


def detect(port: Port, ask_for_card: Callable[[int | None], object], wait_s: float) -> Detected:
    """Try each baud rate until two messages agree on a format."""
    has_baud = not port.url.startswith("socket://")
    for baud in BAUDS if has_baud else (None,):
        if baud:
            port.set_baud(baud)
        data = b""
        for _ in range(_CARDS_AT_ONE_BAUD):
            ask_for_card(baud)
            data += _burst(port, wait_s)
            guess = guess_format(data)
            if guess and guess.messages >= 2:
                return Detected(guess, baud)
            if guess is None and has_parity_bit(data):
                raise ShoeSetupError(PARITY_PROBLEM)
            if guess is None and has_baud and is_garbled(data):
                break
        if len(data) >= _LEAST_TEXT_BYTES and is_text(data) and not _TERMINATORS.isdisjoint(data):
            speed = f" at {baud} baud" if baud else ""
            raise ShoeSetupError(
                f"The shoe sends clean text{speed}, in no known format. It may be barcodes that need "
                f"the house's table. {_RECORD_IT} to see the text."
            )
    where = "at any usual baud rate" if has_baud else "at the baud rate set in the device server"
    raise ShoeSetupError(f"The shoe's bytes fit no known format {where}. {_RECORD_IT}, and check its manual.")


def _burst(port: Port, wait_s: float) -> bytes:
    """What one drawn card sends: everything from the next byte to the next pause."""
    deadline_s = time.monotonic() + wait_s
    while not (data := port.read()):
        if time.monotonic() > deadline_s:
            raise ShoeSetupError(
                f"Nothing came from {port.url} in {wait_s:g} s. Check that the shoe is on, "
                "and try swapping pins 2 and 3 with a null-modem adapter."
            )
    while len(data) < _MAX_BURST_BYTES and (more := port.read()):
        data += more
    return data
