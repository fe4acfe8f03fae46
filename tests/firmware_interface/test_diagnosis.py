"""A wrong baud rate or format is named within a few cards, and `detect` finds the right one."""

import itertools

import pytest

from firmware_interface.detect import BAUDS, Detected, detect
from firmware_interface.diagnosis import PARITY_PROBLEM, Diagnosis
from firmware_interface.errors import ShoeSetupError
from firmware_interface.formats import FORMATS, make_decoder, make_encoder

FACES = ["8S", "KD", "6H", "2C", "TD"]


def cards(format):
    return map(make_encoder(format).card, itertools.cycle(FACES))


def problem(format, bursts, baud=9600):
    decoder, diagnosis = make_decoder(format), Diagnosis(format, baud)
    for burst in bursts:
        for data in (*(bytes([byte]) for byte in burst), b""):
            decoder.feed(data)
            diagnosis.observe(data, decoder.understood)
    return diagnosis.problem


def with_even_parity(data):
    return bytes(byte | byte.bit_count() % 2 << 7 for byte in data)


@pytest.mark.parametrize(("expected", "sent"), list(itertools.permutations(FORMATS, 2)))
def test_the_wrong_format_is_named_in_three_cards(expected, sent):
    assert f"it sends {sent}." in problem(expected, itertools.islice(cards(sent), 3))


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("factor", [0.25, 0.5, 2, 4, 12])
def test_the_wrong_baud_rate_is_named_in_five_cards(format, factor, misread):
    baud = int(FORMATS[format].baud * factor)
    heard = [misread(card, FORMATS[format].baud, baud) for card in itertools.islice(cards(format), 5)]
    assert f"baud rate of {baud}" in problem(format, heard, baud)


def test_the_other_barcode_table_and_parity_are_named():
    assert "the table letters" in problem("barcode", [b"D12\r", b"A10\r"])
    assert (
        problem("bee-star", map(with_even_parity, itertools.islice(cards("bee-star"), 3))) == PARITY_PROBLEM
    )


@pytest.mark.parametrize("format", FORMATS)
def test_stray_noise_is_no_problem_and_a_good_card_clears_one(format):
    card = next(cards(format))
    assert problem(format, [card, b"\xff\xff\xff\xff\xc5\xfc"]) is None
    assert problem(format, [b"\xff" * 200, card]) is None


def test_a_tag_readers_banners_are_no_problem():
    assert problem("rfid", [b"Waiting for a card...\r\n"] * 9) is None


class Uart:
    """A port whose speed matters."""

    url = "/dev/ttyUSB0"

    def __init__(self, messages, baud, misread):
        self.drawn, self._waiting = 0, b""
        self._hear = lambda read_baud: misread(next(messages), baud, read_baud)

    def set_baud(self, baud):
        self._baud = baud

    def draw(self, _):
        self.drawn += 1
        # A frame too short for the slower receiver still shows as a framing error.
        self._waiting = self._hear(self._baud) or b"\0"

    def read(self):
        data, self._waiting = self._waiting, b""
        return data


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("baud", BAUDS)
def test_detect_finds_any_format_at_any_usual_speed(format, baud, misread):
    port = Uart(cards(format), baud, misread)
    found = detect(port, port.draw, 1)
    assert isinstance(found, Detected)
    assert (found.guess.format, found.baud) == (format, baud)
    assert port.drawn <= (6 if baud == FORMATS[format].baud else 16)


@pytest.mark.parametrize(
    ("message", "advice"),
    [(b"CARD=17/3\r\n", "clean text at 9600"), (with_even_parity(b"*0D01D5\r\n"), "7 data bits")],
)
def test_detect_says_what_it_heard_when_no_format_fits(message, advice, misread):
    port = Uart(itertools.repeat(message), 9600, misread)
    with pytest.raises(ShoeSetupError, match=advice):
        detect(port, port.draw, 1)
