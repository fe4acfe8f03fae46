import pytest

from firmware_interface.emulator import EmulatedPort
from table_controller.table.config import ShoeSection
from table_controller.table.doctor.shoe import check_shoe

FACELESS = b"\x051D\x81\x80\x0377\x052D\x91\x80\x0364\x053D\x82\x80\x0376"


@pytest.mark.parametrize(
    ("format", "sent", "wait_s", "verdict", "message"),
    [
        ("bee-star", b"*0D01D5\r\n" * 3, 60, "ok", "3 cards arrived"),
        ("bee-star", b"", 0.1, "failed", "null-modem"),
        ("bee-star", b"[Game]<Card:4S>" * 4, 60, "failed", "it sends bee-text"),
        ("bee-star", b"\xf8\x80\x00" * 20, 60, "failed", "baud rate of 9600"),
        ("bee-star", b"*0D01D6\r\n" + b"*0D01D5\r\n" * 3, 60, "failed", "damaged"),
        ("rfid", b"04A10BC3\n04A10BC4\n04A10BC5\n", 60, "failed", "shoe learn"),
        ("angel-eye", FACELESS, 60, "failed", "holds its faces back"),
    ],
)
def test_what_the_shoe_sends_decides_the_advice(format, sent, wait_s, verdict, message):
    with EmulatedPort() as port:

        def draw_when_told(text):
            if text.startswith("Draw"):
                port.write(sent)

        opened, cards = check_shoe(ShoeSection(format=format, port=port.url), wait_s, draw_when_told)
    assert (opened.verdict, cards.verdict, message in cards.message) == ("ok", verdict, True), cards


@pytest.mark.parametrize(
    ("changes", "message"), [({}, "shoe ports"), ({"format": "barcode", "table": "none.csv"}, "none.csv")]
)
def test_a_shoe_that_cannot_be_opened(tmp_path, changes, message):
    shoe = ShoeSection(**{"format": "bee-star", "port": str(tmp_path / "gone"), **changes})
    [finding] = check_shoe(shoe, 60, print)
    assert (finding.verdict, message in finding.message) == ("failed", True)
