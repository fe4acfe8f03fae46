"""Every format over four wires (clean, a byte at a time, delayed, lossy), and over a wire of rubbish."""

import json
import random
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from firmware_interface.codec import MAX_PENDING_BYTES
from firmware_interface.events import FACES, Burn, Card, Face, Noise, PossibleGap, from_json, is_draw, to_json
from firmware_interface.formats import FORMATS, make_decoder, make_encoder

pytestmark = pytest.mark.parametrize("format", FORMATS)
LOST = "lost"
SHOE = random.Random(1).sample(FACES * 2, 104)


# Building the whole table for every example would take most of the time.
FEW_TAGS = {tag: face for tag, face in FORMATS["rfid"].tables["emulated"].items() if tag < "04E004"}


def decoder(format, tags=FEW_TAGS):
    return make_decoder(format, table=tags if format == "rfid" else None)


def messages(format, faces):
    return list(map(make_encoder(format).card, faces))


def decode(format, chunks):
    fresh = decoder(format)
    return [event for chunk in chunks for event in fresh.feed(chunk)] + fresh.finish()


def dealt(events):
    """A face, or LOST, for each card that the events say left the shoe."""
    return [
        event.face if isinstance(event, Card) else LOST
        for event in events
        if is_draw(event) or (isinstance(event, PossibleGap) and event.card_lost)
    ]


def test_a_clean_wire_gives_each_card_and_nothing_else(format):
    events = decode(format, messages(format, [*SHOE, "AS", "AS"]))
    assert [event.face for event in events] == [*SHOE, "AS", "AS"]


def test_a_byte_at_a_time(format):
    stream = b"".join(messages(format, SHOE))
    assert [event.face for event in decode(format, (bytes([byte]) for byte in stream))] == SHOE


def test_a_delayed_wire_is_not_framed_by_its_pauses(format):
    chance, fresh, now_s, events = random.Random(2), decoder(format), 0.0, []
    for message in messages(format, SHOE):
        now_s += 1
        while message:
            size = chance.randint(1, 9)
            now_s += chance.choice([0, 0.016, 30])
            events += fresh.feed(message[:size], now_s)
            message = message[size:]
    assert [event.face for event in events] == SHOE


def test_a_card_is_given_without_waiting_for_the_next(format):
    assert dealt(decoder(format).feed(make_encoder(format).card("TD"))) == ["TD"]


def one_fault(message):
    for at in range(len(message)):
        yield message[:at] + message[at + 1 :]
        for byte in (b"\x00", b"\xff", b"~", bytes([message[at] ^ 0x80])):
            yield message[:at] + byte + message[at + 1 :]
            yield message[:at] + byte + message[at:]


def test_a_lossy_wire_never_invents_doubles_or_drops_a_card(format):
    fresh, encoder = decoder(format, "emulated"), make_encoder(format)
    for face in ("QH", "TD", "2C"):
        for fault in range(len(list(one_fault(encoder.card(face))))):
            fresh.feed(encoder.restart())
            before, message, after, last = map(encoder.card, ["AS", face, "5D", "9C"])
            damaged = list(one_fault(message))[fault]
            cards = dealt(fresh.feed(before + damaged + after + last))
            assert len(cards) == 4, damaged
            assert all(
                card in (sent, LOST) for card, sent in zip(cards, ["AS", face, "5D", "9C"], strict=True)
            )
            assert (cards[0], cards[-1]) == ("AS", "9C")


@settings(max_examples=60)
@given(st.lists(st.integers(0, 10_000), min_size=1, max_size=12))
def test_heavy_loss_is_never_silent(format, losses):
    stream = bytearray(b"".join(messages(format, SHOE[:12])))
    for loss in losses:
        del stream[loss % len(stream)]
    events = decode(format, [bytes(stream)])
    cards = [event.face for event in events if isinstance(event, Card)]
    remaining = iter(SHOE[:12])
    assert all(card in remaining for card in cards), "a card was invented or doubled"
    assert len(cards) == 12 or any(
        isinstance(event, PossibleGap) or dealt([event]) == [LOST] for event in events
    )


@pytest.mark.parametrize("noise", [b"\xff\x00\xfe", b"garbage\r\n", b"\xff" * 5000])
def test_noise_between_cards_is_counted_and_skipped(format, noise):
    first, second = messages(format, ["AS", "KH"])
    events = decode(format, [first, noise, second])
    assert [event.face for event in events if not isinstance(event, Noise)] == ["AS", "KH"]
    assert sum(event.size_bytes for event in events if isinstance(event, Noise)) == len(noise.strip())


PIECES = [
    *(
        message[cut]
        for name in FORMATS
        for message in messages(name, ["TD"])
        for cut in map(slice, (3, 6, None))
    ),
    *(b"\r", b"\n", b"\x02", b"\x03", b"\x05", b"[", b">", b"*", b"{", b"}", b"UID:"),
]


@settings(max_examples=60)
@given(st.lists(st.binary(max_size=8) | st.sampled_from(PIECES), max_size=20))
def test_any_bytes_give_the_same_storable_events_however_they_are_split(format, chunks):
    events = decode(format, chunks)
    assert events == decode(format, [b"".join(chunks)])
    for event in events:
        stored = json.loads(json.dumps(to_json(event)))
        assert from_json(stored) == event
        assert stored["card"] is None or (stored["card"] in FACES and isinstance(event, Card | Face | Burn))


@pytest.mark.parametrize("opening", [b"", b"*", b"[Game]<", b"\x051D", b"{"])
def test_a_message_that_never_ends_does_not_grow_the_buffer(format, opening):
    fresh = decoder(format)
    events = fresh.feed(opening + b"z" * 20_000)
    assert sum(event.size_bytes for event in events if isinstance(event, Noise)) >= 20_000 - MAX_PENDING_BYTES
    assert dealt(fresh.feed(b"\r\n" + make_encoder(format).card("7C"))) == ["7C"]


def test_decoding_needs_no_port_or_thread(format):
    program = (
        "import sys; sys.modules.update(serial=None, threading=None, socket=None)\n"
        f"from firmware_interface.formats import make_decoder; make_decoder({format!r}).feed(b'x')"
    )
    assert subprocess.run([sys.executable, "-c", program]).returncode == 0
