import json
import subprocess
import sys
from contextlib import contextmanager

import pytest
from typer.testing import CliRunner

from benchmarks.servers import wait_for
from firmware_interface.card_table import load_table
from firmware_interface.emulator import EmulatedPort
from firmware_interface.events import RANKS, Card, CutCard
from firmware_interface.formats import make_encoder
from firmware_interface.line import ShoeLine
from table_controller.cli.main import build_app


def shoe(*arguments):
    return CliRunner().invoke(build_app(("shoe",)), ["shoe", *map(str, arguments)])


@contextmanager
def started(*arguments):
    command = [sys.executable, "-m", "table_controller", "shoe", *map(str, arguments)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, text=True, **pipes) as process:
        try:
            yield process
        finally:
            process.kill()


def test_decode_gives_the_real_recordings_faces(shared):
    result = shoe("decode", "--format", "angel-eye", shared / "shoes/angel-eye.bin", "--json")
    faces = [face for line in result.stdout.splitlines() if (face := json.loads(line)["card"])]
    assert faces == (shared / "shoes/angel-eye.faces.txt").read_text().split()


def test_decode_names_the_format_that_fits(tmp_path):
    (tmp_path / "shoe.bin").write_bytes(b"*0D01D5\r\n*0D1AE6\r\n")
    assert shoe("decode", "--format", "bee-star", tmp_path / "shoe.bin").stdout == "card AH\ncard TD\n"
    assert "It looks like bee-star" in shoe("decode", "--format", "bee-text", tmp_path / "shoe.bin").stderr


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("decode --format bee-star missing.bin", "missing.bin: No such file"),
        ("decode --format one2six missing.bin", "Use one of: bee-text"),
        ("listen missing-port", "shoe ports"),
        ("listen loop:// --baud 0", "baud rate must be"),
        ("listen loop:// --record kept.bin", "kept.bin: File exists"),
        ("detect loop:// --wait 0", "null-modem"),
        ("emulate --format bee-star --cards ZZ", "'ZZ' is not a card"),
        ("emulate --format bee-star --cards cut", "no message for 'cut'"),
        ("learn loop:// --out nowhere/tags.csv", "does not exist"),
    ],
)
def test_bad_input_gets_one_plain_message(arguments, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "kept.bin").write_bytes(b"kept")
    result = shoe(*arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert (tmp_path / "kept.bin").read_bytes() == b"kept"


def test_ports_lists_an_adapter_with_what_a_udev_rule_needs(monkeypatch):
    from serial.tools.list_ports_common import ListPortInfo

    adapter = ListPortInfo("/dev/ttyUSB7")
    adapter.vid, adapter.pid, adapter.serial_number = 0x403, 0x6001, "A50285BI"
    monkeypatch.setattr("serial.tools.list_ports.comports", lambda: [ListPortInfo("/dev/ttyS9"), adapter])
    assert "usb id 0403:6001, serial number A50285BI" in shoe("ports").stdout.splitlines()[1]


def test_listen_shows_bytes_beside_events_and_records_them(tmp_path):
    options = ("--format", "bee-star", "--cards", 1, "--record", tmp_path / "shoe.bin")
    with EmulatedPort() as port, started("listen", port.url, *options) as process:
        assert "Listening" in process.stdout.readline()
        port.write(b"*0D1AE6")
        assert process.stdout.read().split() == "2a 30 44 31 41 45 36 *0D1AE6 card TD".split()  # noqa: SIM905
        assert process.wait() == 0
    assert (tmp_path / "shoe.bin").read_bytes() == b"*0D1AE6"


def test_detect_prints_the_configuration():
    with EmulatedPort() as port, started("detect", port.url) as process:
        for code in (b"D12\r", b"A10\r"):
            assert "Draw a card" in process.stdout.readline()
            port.write(code)
        settings = f'[shoe]\nformat = "barcode"\nport = "{port.url}"\nbaud = 9600\ntable = "letters"\n'
        assert process.stdout.read().endswith(settings)


def test_emulate_plays_typed_cards_to_a_real_line():
    events, health = [], []
    with started("emulate", "--format", "angel-eye", "--cards", "-") as process:
        url = process.stdout.readline().strip().partition("angel-eye:")[2]
        line = ShoeLine("angel-eye", url, events.append, health.append)
        line.start()
        wait_for(lambda: health)
        print("10h oops cut", file=process.stdin, flush=True)
        wait_for(lambda: len(events) == 2)
        line.stop()
    assert events == [Card("TH"), CutCard()]


def test_learn_writes_the_table_of_a_drawn_deck(tmp_path):
    encoder = make_encoder("rfid")
    deck = {rank + suit: encoder.card(rank + suit) for suit in "SHDC" for rank in RANKS}
    with (
        EmulatedPort() as port,
        started("learn", port.url, "--decks", 1, "--out", tmp_path / "t.csv") as process,
    ):
        for face, message in deck.items():
            assert process.stdout.readline() == f"Deck 1 of 1: draw {face}\n"
            port.write(message * 2)
        assert "QC again" in process.stdout.readline()
        port.write(deck["QC"])
        assert process.wait() == 0
    table = load_table(tmp_path / "t.csv")
    assert (len(table), table["0X" + deck["AS"][9:].decode().replace(" ", "").strip()]) == (52, "AS")
