"""The line on real pseudo-terminals and sockets."""

import socket
import threading
from contextlib import contextmanager
from types import SimpleNamespace

import pytest
import serial
from serial.rfc2217 import PortManager

from benchmarks.servers import wait_for
from firmware_interface.emulator import EmulatedPort
from firmware_interface.errors import ShoeSetupError
from firmware_interface.events import Card, Noise, PossibleGap
from firmware_interface.formats import FORMATS, make_encoder
from firmware_interface.line import ShoeLine
from firmware_interface.port import stable_name

REOPENED = PossibleGap("The shoe's port was reopened")
card = make_encoder("bee-star").card


@contextmanager
def listening(url, format="bee-star", on_event=None, **options):
    heard = SimpleNamespace(events=[], health=[])
    heard.until_open = lambda wanted=True: wait_for(
        lambda: heard.health and heard.health[-1].port_open == wanted
    )
    heard.until = lambda event: wait_for(lambda: event in heard.events, str(event))
    line = ShoeLine(format, url, on_event or heard.events.append, heard.health.append, **options)
    line.start()
    try:
        yield heard
    finally:
        line.stop()


@pytest.fixture(params=[False, True], ids=["terminal", "socket"])
def port(request):
    with EmulatedPort(over_socket=request.param) as emulated:
        yield emulated


@pytest.mark.parametrize("format", FORMATS)
def test_cards_cross_a_pseudo_terminal(format):
    table = "emulated" if format == "rfid" else None
    with EmulatedPort() as port, listening(port.url, format, table=table) as heard:
        heard.until_open()
        port.write(b"".join(map(make_encoder(format).card, ["AS", "TD", "7H"])))
        wait_for(lambda: len(heard.events) == 3)
    assert [event.face for event in heard.events] == ["AS", "TD", "7H"]
    assert [health.ok for health in heard.health] == [True]


def test_unplugging_and_replugging_is_a_possible_gap(port):
    with listening(port.url) as heard:
        heard.until_open()
        port.write(card("AS"))
        heard.until(Card("AS"))
        port.unplug()
        heard.until_open(False)
        port.write(card("2C"))
        port.replug()
        heard.until_open()
        port.write(card("KH"))
        heard.until(Card("KH"))
    assert heard.events == [Card("AS"), REOPENED, Card("KH")]
    assert "Check its" in heard.health[1].message


def test_a_hang_up_in_mid_message_keeps_what_arrived_and_splices_nothing():
    with EmulatedPort(over_socket=True) as port, listening(port.url, "bee-text") as heard:
        heard.until_open()
        port.write(b"[Game]<Card:AS>[Game]<Card:4")
        port.unplug()
        heard.until_open(False)
        port.replug()
        heard.until_open()
        port.write(b"H>[Game]<Card:KH>")
        heard.until(Card("KH"))
    first, lost, *rest = (event for event in heard.events if not isinstance(event, Noise))
    assert (first, lost.card_lost, rest) == (Card("AS"), True, [REOPENED, Card("KH")])


def test_a_missing_port_is_named_and_retried(port):
    port.unplug()
    with listening(port.url) as heard:
        heard.until_open(False)
        port.replug()
        heard.until_open()
    assert port.url in heard.health[0].message
    assert heard.events == []


def test_a_second_table_cannot_steal_the_cards():
    with EmulatedPort() as port, listening(port.url) as first:
        first.until_open()
        with listening(port.url) as second:
            second.until_open(False)
    assert "Another program" in second.health[0].message


def test_a_file_is_not_a_port(tmp_path):
    with listening(str(tmp_path)) as heard:
        heard.until_open(False)
    assert "does not open as a serial port" in heard.health[0].message


def test_the_wrong_format_shows_in_the_health_without_a_face_until_it_is_right():
    with EmulatedPort() as port, listening(port.url) as heard:
        heard.until_open()
        port.write(b"[Game]<Card:QH>" * 4)
        wait_for(lambda: not heard.health[-1].ok)
        port.write(card("AS"))
        wait_for(lambda: heard.health[-1].ok)
    assert "it sends bee-text" in heard.health[1].message
    assert "QH" not in heard.health[1].message


def test_a_tag_reader_with_no_table_says_so():
    with EmulatedPort() as port, listening(port.url, "rfid") as heard:
        heard.until_open()
    assert (heard.health[0].ok, "shoe learn" in heard.health[0].message) == (False, True)


def test_a_failing_listener_does_not_deafen_the_line_or_log_a_face(caplog):
    seen = []

    def fails(event):
        seen.append(event)
        raise RuntimeError(event)

    with EmulatedPort() as port, listening(port.url, on_event=fails) as heard:
        heard.until_open()
        port.write(card("QH") + card("QD"))
        wait_for(lambda: len(seen) == 2)
    assert "RuntimeError" in caplog.text
    assert "QH" not in caplog.text


def test_an_rfc2217_server_gets_the_baud_rate_and_its_last_bytes_arrive():
    device, hang_up = serial.serial_for_url("loop://"), threading.Event()
    frames = b"".join(map(make_encoder("angel-eye").card, ["AS"] * 20 + ["KH"]))

    def serve(server):
        with server.accept()[0] as connection:
            manager = PortManager(device, SimpleNamespace(write=connection.sendall))
            connection.settimeout(0.05)
            while not hang_up.is_set():
                try:
                    list(manager.filter(connection.recv(1024)))
                except TimeoutError:
                    continue
            connection.sendall(b"".join(manager.escape(frames)))

    with socket.create_server(("127.0.0.1", 0)) as server:
        threading.Thread(target=serve, args=[server], daemon=True).start()
        with listening(f"rfc2217://127.0.0.1:{server.getsockname()[1]}", "angel-eye") as heard:
            heard.until_open()
            hang_up.set()
            heard.until_open(False)
            server.close()
    assert device.baudrate == 4800
    assert heard.events == [Card("AS")] * 20 + [Card("KH")]


@pytest.mark.parametrize("url", ["", "socket://127.0.0.1", "socket://127.0.0.1:x", "tcp://127.0.0.1:4001"])
def test_a_port_that_could_never_open_is_refused_at_once(url):
    with pytest.raises(ShoeSetupError, match="socket://HOST:PORT"):
        ShoeLine("bee-star", url, print, print)


def test_an_adapter_is_named_by_its_stable_link(tmp_path):
    (tmp_path / "by-id").mkdir()
    (tmp_path / "by-id/usb-FTDI").symlink_to("../ttyUSB0")
    folders = (tmp_path / "by-id", tmp_path / "by-path")
    assert stable_name(str(tmp_path / "ttyUSB0"), folders) == str(tmp_path / "by-id/usb-FTDI")
    assert stable_name("/dev/ttyS0", folders) == "/dev/ttyS0"
