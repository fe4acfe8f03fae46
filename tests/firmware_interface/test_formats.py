"""Each text format against literal bytes, which owe nothing to our encoders."""

from pathlib import Path

import pytest

from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import (
    Card,
    DeviceError,
    Noise,
    PossibleGap,
    RepeatDropped,
    Restart,
    UnreadCard,
    from_json,
)
from firmware_interface.formats import make_decoder, split_shoe

TAGS = {"04 A1 0B C3": "AS", "0x04112233445566": "KH", "E004010203040506": "2D"}


def said(format, data, **options):
    """The events in brief, without the noise."""
    decoder = make_decoder(format, **options)
    return [brief(event) for event in decoder.feed(data) + decoder.finish() if not isinstance(event, Noise)]


def brief(event):
    match event:
        case Card(face):
            return face
        case PossibleGap(_, card_lost):
            return "lost" if card_lost else "gap"
        case UnreadCard(foreign):
            return "foreign" if foreign else "unread"
        case DeviceError(code):
            return code
    return event


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"*0D01D5\r\n*0D1AE6\r\n*0D21D7\r\n*0D3DEB\r\n", ["AH", "TD", "AC", "KS"]),
        (b"*0D01D5*0D01D5", ["AH", "AH"]),
        (b"*0D01D6\r\n", ["lost"]),
        (b"*0D0*0D21D7\r\n", ["lost", "AC"]),
        (b"0D01D5\r\n", ["lost"]),
        (b"*0D00D4\r\n", ["lost"]),
        (b"*0E01D6\r\n", []),
        (b"*0E01D7\r\n", ["gap"]),
    ],
)
def test_bee_star(data, expected):
    assert said("bee-star", data) == expected


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"[Game]<Card:4S>[Manual Burn Cards]<Card:QH>", ["4S", "QH"]),
        (b"[Game]<Card:10D>\0[GameAlarm]<Card:TD>", ["TD", "TD"]),
        (b"[12:00:01] > ready [Game]<Card:4S> ok\n", ["4S"]),
        (b"[Game]<Alarm:E3 Card Not Read>", ["unread"]),
        (b"[Game]<Game>", ["lost"]),
        (b"[Game]<Alarm:E3 Card Not Read>[Game]<Game>", ["unread", "gap"]),
        (b"[GameAlarm]<Alarm:E31 Overdraw KS>[Game]<W0x01>", ["E31", "W0x01"]),
        (b"[Game]<Card:1S>[Game]<Card:4X>", ["lost", "lost"]),
        (b"[Game]<Card:4[Game]<Card:5S>", ["lost", "5S"]),
        (b"[Game]<Cards Left:200>[Game]<Idle>", []),
        (b"[Game]<Burn:4S>", ["gap"]),
        (b"[game]<card:4s>[GAME]<CARD:TD>[Game]<Card:qh>", ["4S", "TD", "QH"]),
        (b"[game]<alarm:e3 card not read>[game]<w0x1f>[game]<card:4x>", ["unread", "W0x1F", "lost"]),
    ],
)
def test_bee_text(data, expected):
    assert said("bee-text", data) == expected


@pytest.mark.parametrize(
    ("data", "table", "expected"),
    [
        (b"1010\r2130\n3100\r\n4020\t", None, ["AS", "KH", "TC", "2D"]),
        (b"\x021010\x03\x022130\r\n\x03", None, ["AS", "KH"]),
        (b"1010\x13\x132130\x13\x133100\x044020\x1d", None, ["AS", "KH", "TC", "2D"]),
        (b"]C01010\rB2130\rj3100\r", None, ["AS", "KH", "TC"]),
        (b"1010\r1010\r1010", None, ["AS", "AS", "AS"]),
        (b"D12\r", None, []),
        (b"D12\rA10\rAA1\r]C0H01\r", "letters", ["QD", "TS", "AS", "AH"]),
        (b"D5\x13H1\x13H13\x13", "letters", ["5D", "AH", "KH"]),
        (b"H1\x13\r", "letters", ["lost"]),
        (b"H1", "letters", ["lost"]),
        (b"9999\r1140\r", None, ["lost", "lost"]),
        (b"10102130\r", None, ["lost", "lost"]),
        (b"NoRead\r", None, ["unread"]),
        (b"00417\r", {"417": "9C"}, ["9C"]),
        (b"\xff2\r", {"2": "2C", "12": "QC"}, ["lost"]),
    ],
)
def test_barcode(data, table, expected):
    assert said("barcode", data, table=table) == expected


def test_a_double_scan_is_dropped_and_said_but_an_equal_next_card_is_not():
    decoder = make_decoder("barcode")
    scans = [(b"1010", 0), (b"1010", 0.2), (b"1010", 0.4), (b"1010", 0.8), (b"2130", 1.3), (b"1010", 1.4)]
    assert [brief(event) for code, at_s in scans for event in decoder.feed(code + b"\r", at_s)] == [
        *("AS", RepeatDropped(0.2), RepeatDropped(0.2), "AS", "KH", "AS")
    ]


@pytest.mark.parametrize(
    "line",
    [
        b"04A10BC3",
        b"04a10bc3",
        b"0x04A10BC3",
        b"4A1BC3",
        b"4a10bc3",
        b"04:A1:0B:C3",
        b" 4 A1 B C3 ",
        b"Reader 0: Card UID: 04 A1 0B C3",
        b"  UID Value: 0x4 0xA1 0xB 0xC3",
        b"UID:04a10bc3",
        b'{"type":"card","seq":7,"card_uid":"04 A1 0B C3"}',
    ],
)
def test_one_tag_in_every_spelling(line):
    assert make_decoder("rfid", table=TAGS).feed(line + b"\r\n") == [Card("AS", "04A10BC3")]


@pytest.mark.parametrize(
    ("data", "expected"),
    [
        (b"04112233445566\ne0 04 01 02 03 04 05 06\n", ["KH", "2D"]),
        (b"Firmware Version: 0x92\n115200\nFound chip PN532\nUID Length: 4 bytes\nCard SAK: 08\n", []),
        (b"Card UID: DE AD BE EF\n", ["foreign"]),
        (b"Card UID: 04 A1 0B\n", ["lost"]),
        (b"04 A1 0B\n", ["lost"]),
        (b"04A10BC304112233445566\n", ["lost", "lost"]),
        (b"04A10BC3\n04A10BC3\n04A10BC3\n", ["AS", RepeatDropped()]),
        (b"04A10BC3\n04112233445566\n04A10BC3\n", ["AS", "KH", "AS"]),
        (
            b'{"type":"boot","seq":1}\n{"type":"card","seq":3,"card_uid":"04A10BC3"}\n',
            [Restart(), "gap", "AS"],
        ),
        (b'{"type":"card","seq":3,"card_uid":"04A10BC3"}\n' * 2, ["AS"]),
        (b'{"type":"card","seq":3,"card_uid":"04A1\n', ["lost"]),
        (b'{"type":"error","seq":3}\n', ["error"]),
    ],
)
def test_rfid(data, expected):
    assert said("rfid", data, table=TAGS) == expected


def test_a_tag_resting_on_the_antenna_is_one_card_and_comes_again_with_its_tag():
    decoder = make_decoder("rfid", table=TAGS)
    events = [event for tenth in range(100) for event in decoder.feed(b"04A10BC3\n", tenth / 10)]
    assert events == [Card("AS", "04A10BC3"), RepeatDropped(0.1)]
    assert decoder.feed(b"04A10BC3\n", 60) == []
    assert decoder.feed(b"04112233445566\n", 61) == [Card("KH", "04112233445566")]
    assert decoder.feed(b"04A10BC3\n", 62) == [Card("AS", "04A10BC3")]


def test_a_resting_tag_that_firmware_reports_again_much_later_is_one_card():
    decoder, line = make_decoder("rfid", table=TAGS), b'{"type":"card","seq":%d,"card_uid":"04 a1 0b c3"}\r\n'
    assert decoder.feed(line % 2, 0) + decoder.feed(line % 3, 10) == [
        Card("AS", "04A10BC3"),
        RepeatDropped(10),
    ]


@pytest.mark.parametrize("ending", [b"\x03", b"\r\n\x03", b"\x03\r\n"])
def test_tags_framed_by_stx_and_etx(ending):
    decoder = make_decoder("rfid", table={"0A001122330A": "AS", "0A004455667D": "KD"})
    frames = [b"\x02" + tag + ending for tag in (b"0A001122330A", b"0A004455667D", b"0B0099887766")]
    assert [[brief(event) for event in decoder.feed(frame)] for frame in frames] == [
        ["AS"],
        ["KD"],
        ["foreign"],
    ]


def test_an_unpadded_spelling_that_two_tags_share_is_not_guessed():
    assert said("rfid", b"UID: 1234567\n", table={"01234567": "AS", "12034567": "KH"}) == ["unread"]


def test_tags_without_a_table_are_unread_not_foreign():
    assert said("rfid", b"04A10BC3\n") == ["unread"]


@pytest.mark.parametrize(
    ("attempt", "advice"),
    [
        (lambda: make_decoder("i-shoe"), "bee-text, bee-star, angel-eye, barcode, rfid"),
        (lambda: make_decoder("bee-star", table="digits"), "Remove the card table"),
        (lambda: make_decoder("barcode", table="roman"), "digits, letters"),
        (lambda: make_decoder("rfid", table={"xyz": "AS"}), "shoe learn"),
        (lambda: split_shoe("/dev/ttyUSB0"), "FORMAT:PORT"),
    ],
)
def test_a_bad_setting_says_what_is_allowed(attempt, advice):
    with pytest.raises(ShoeSetupError, match=advice):
        attempt()


def test_a_port_keeps_its_own_colons():
    assert split_shoe("rfid:socket://127.0.0.1:4001") == ("rfid", "socket://127.0.0.1:4001")


def test_stored_events_open_with_fields_added_or_missing():
    assert from_json({"event": "card", "card": "TD", "added_later": 1}) == Card("TD")
    with pytest.raises(ValueError, match="not a shoe event"):
        from_json({"event": "joker"})


def test_the_manuals_new_format_works():
    manual = (Path(__file__).parents[2] / "docs/shoes.md").read_text()
    example = {}
    exec(manual.partition("```python")[2].partition("```")[0], example)
    format = example["FORMAT"]
    events = format.decoder().feed(format.encoder().card("TD") + b"<A<KH>")
    assert [brief(event) for event in events if not isinstance(event, Noise)] == ["TD", "lost", "KH"]
