from functools import reduce
from operator import xor

import pytest

from firmware_interface.events import (
    Burn,
    Card,
    CutCard,
    DeviceError,
    Face,
    FaceToFollow,
    Noise,
    PossibleGap,
    Restart,
    UnreadCard,
    is_draw,
    to_json,
)
from firmware_interface.formats import make_decoder, make_encoder


def frame(text, copies=3, damaged=False):
    """`1D 81b1` is sequence 1, type D and a payload in hex."""
    body = text[:2].encode() + bytes.fromhex(text[2:]) + b"\x03"
    return (b"\x05" + body + b"%02X" % (reduce(xor, body) ^ damaged)) * copies


def decode(*frames):
    data = b"".join(frame(each) if isinstance(each, str) else each for each in frames)
    return [event for event in make_decoder("angel-eye").feed(data) if not isinstance(event, Noise)]


def lost(events):
    return sum(isinstance(event, PossibleGap) and event.card_lost for event in events)


@pytest.fixture
def recording(shared):
    return (shared / "shoes/angel-eye.bin").read_bytes()


def test_the_real_recording_gives_its_faces_and_no_gap(shared, recording):
    events = make_decoder("angel-eye").feed(recording)
    faces = [face for event in events if (face := to_json(event)["card"])]
    assert faces == (shared / "shoes/angel-eye.faces.txt").read_text().split()
    assert [event for event in events if isinstance(event, Noise | PossibleGap)] == [Noise(6)]


def test_each_face_of_the_real_recording_names_a_card_that_was_waiting(recording):
    waiting = set()
    for event in decode(recording):
        if isinstance(event, FaceToFollow):
            waiting.add(event.key)
        elif isinstance(event, Face):
            assert event.key in waiting
            waiting.remove(event.key)


def test_any_one_message_cut_from_the_real_recording_shows_and_adds_no_card(recording):
    frames = [
        b"\x05" + part for part in recording.replace(b"\xff\xff\xff\xff\xc5\xfc", b"").split(b"\x05")[1:]
    ]
    whole = sum(map(is_draw, decode(recording)))
    found = 0
    for at in range(3, len(frames) - 3, 3):
        if b"S" in (frames[at][2:3], frames[at + 3][2:3]):
            continue  # A start resets the sequence, so it hides what came just before it.
        events = decode(*frames[:at], *frames[at + 3 :])
        assert any(isinstance(event, PossibleGap) for event in events)
        assert sum(map(is_draw, events)) + lost(events) <= whole, frames[at]
        found += lost(events)
    assert found >= 75


def test_a_literal_frame():
    assert decode(b"\x051D\x81\xb1\x0346") == [Card("AS")]


@pytest.mark.parametrize("copies", [1, 2, 3])
def test_up_to_three_copies_are_one_message(copies):
    assert decode(frame("1D 81b1", copies), frame("2D 91b1", copies)) == [Card("AS"), Card("AS")]


def test_six_copies_of_a_start_are_two_starts():
    assert decode("0S", "0S") == [Restart(), Restart()]


def test_the_sequence_wraps_from_nine_to_one():
    assert decode("9D 81b1", "1D 91cd", "2C") == [Card("AS"), Card("KH"), CutCard()]


def test_a_face_is_news_only_once():
    drawn, face, card = decode("1D 8180", "2I 81b1", "3I 81b1", "4D 91cd", "5I 91cd")
    assert (face, card) == (Face(drawn.key, "AS"), Card("KH"))


def test_a_face_finds_its_card_after_the_table_restarts():
    [drawn] = decode("1D 8180")
    assert decode("2I 81b1") == [Face(drawn.key, "AS")]


def test_a_changed_face_is_not_believed():
    assert decode("1D 81b1", "2I 81cd") == [Card("AS"), PossibleGap("The shoe gave two faces for one card")]


def test_a_surplus_card_that_opens_the_next_game_is_one_card():
    drawn, face = decode("1d a080", "2G 90", "3R 8180", "4I 81b1")
    assert face == Face(drawn.key, "AS")


def test_burns_with_and_without_a_face():
    known, hidden, face = decode("1D c0a2", "2D d180", "3I d1b1")
    assert (known, hidden.face, face) == (Burn("2C"), None, Face(hidden.key, "AS"))


@pytest.mark.parametrize(
    "messages", [("1E 81", "2e 81"), ("1D 8180", "2E 81"), ("1E 81", "2d a080"), ("1D 818f",)]
)
def test_an_unreadable_card_counts_once(messages):
    assert sum(map(is_draw, decode(*messages))) == 1


def test_one_damaged_copy_loses_nothing():
    events = decode("0S", frame("1D 81b1", 1, damaged=True), frame("1D 81b1", 2))
    assert events == [Restart(), PossibleGap("A message arrived damaged"), Card("AS")]
    assert decode(frame("1D 81b1", 1), frame("1D 81b1", 2, damaged=True)) == [Card("AS")]


def test_three_damaged_copies_are_one_lost_card_said_at_once():
    start = ("1D 81b1", frame("2D 91b2", damaged=True))
    assert lost(decode(*start)) == lost(decode(*start, "3D 82b3", "4D 92b4")) == 1


def test_a_skipped_number_is_a_lost_card_only_if_the_positions_show_it():
    events = decode("1D 81b1", "3D 82b3")
    assert (lost(events), events[-1]) == (1, Card("3S"))
    assert decode("1D 81b1", "3D 91b3")[1:] == [
        PossibleGap("The shoe's sequence numbers skipped"),
        Card("3S"),
    ]


def test_a_message_that_comes_again_is_a_gap_but_no_card_new_or_lost():
    echo = PossibleGap("The shoe sent a message more than three times")
    assert decode("1D 81b1", "1D 81b1", "2D 91b3") == [Card("AS"), echo, Card("3S")]


@pytest.mark.parametrize("heard", range(1, 6))
def test_up_to_eight_lost_cards_are_counted_and_a_lost_alarm_is_none(heard):
    def lost_with(lose):
        shoe = make_encoder("angel-eye")
        before = [shoe.card("AS") for _ in range(heard)]
        lose(shoe)
        return lost(decode(*before, *(shoe.card("KH") for _ in range(9))))

    for count in range(9):
        assert lost_with(lambda shoe, count=count: [shoe.card("2D") for _ in range(count)]) == count
    assert lost_with(lambda shoe: shoe.error()) == 0


@pytest.mark.parametrize("joined", range(4))
@pytest.mark.parametrize("heard", range(1, 9))
def test_a_lost_card_is_counted_wherever_in_a_game_the_listening_began(joined, heard):
    shoe = make_encoder("angel-eye")
    cards = [shoe.card("AS") for _ in range(joined + heard + 2)]
    assert lost(decode(*cards[joined : joined + heard], cards[-1])) == 1


def test_all_that_the_encoder_can_say():
    encoder = make_encoder("angel-eye")
    events = decode(
        encoder.restart(), encoder.burn("2C"), encoder.unread(), encoder.cut_card(), encoder.error()
    )
    assert [event for event in events if not isinstance(event, DeviceError)] == [
        *(Restart(), Burn("2C"), UnreadCard(), CutCard())
    ]
    assert [(event.code, event.cleared) for event in events[-2:]] == [("E3", False), ("E3", True)]
