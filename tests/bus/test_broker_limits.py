"""What MQTT 5 lets a broker refuse or limit, on Mosquitto where it can be made to."""

import random
import socket
import threading
from contextlib import ExitStack, suppress
from types import SimpleNamespace

import paho.mqtt.client as mqtt
import pytest

from benchmarks.servers import wait_for
from table_controller.bus.client import Broker, Client, Message
from table_controller.bus.embedded import EmbeddedBroker
from table_controller.bus.firehose import Reader
from table_controller.bus.outbox import Letter, Outbox
from table_controller.bus.parts import MAX_WHOLE_BYTES, Joiner, TooLargeError, split


@pytest.fixture
def connect(monkeypatch):
    monkeypatch.setattr("table_controller.bus.outbox.RETRY_S", 0.05)
    monkeypatch.setattr("table_controller.bus.client.RECONNECT_S", 0.05)
    with ExitStack() as stack:

        def connect(url, **options):
            seen = SimpleNamespace(heard=[], changes=[], tickets=[])
            callbacks = seen.heard.append, seen.changes.append, seen.tickets.append
            seen.client = Client(Broker.from_url(url), ["a/#"], *callbacks, **options)
            seen.payloads = lambda topic: [each.payload for each in seen.heard if each.topic == topic]
            seen.client.start()
            stack.callback(seen.client.stop)
            wait_for(lambda: seen.client.connected)
            return seen

        yield connect


def test_a_refused_message_is_kept_shown_and_delivered_once_the_list_is_mended(mosquitto, connect, tmp_path):
    access = tmp_path / "access"
    access.write_text("topic read a/#\ntopic write a/other\n")
    mosquitto.configure(f"acl_file {access}")
    seen = connect(mosquitto.url)
    for number in range(5):
        seen.client.publish(Message("a/results", b"%d" % number))
        seen.client.publish(Message("a/state", b"%d" % number, retain=True))
    other = seen.client.publish(Message("a/other", b"1"))
    wait_for(
        lambda: other in seen.tickets and seen.changes[-1].state == "refusing" and not seen.changes[-1].up
    )
    assert "refuses messages on a/results (Not authorized)" in seen.changes[-1].message
    assert not {1, 3, 5, 7, 9, 10} & set(seen.tickets)

    wait_for(lambda: len(seen.tickets) == 5)
    access.write_text("topic a/#\n")
    mosquitto.reload()
    wait_for(lambda: len(seen.tickets) == 11 and seen.changes[-1].up)
    assert seen.payloads("a/results") == [b"0", b"1", b"2", b"3", b"4"]
    assert seen.payloads("a/state") == [b"4"]


@pytest.mark.parametrize("setting", ["max_packet_size", "message_size_limit"])
def test_a_message_too_large_holds_up_no_other_and_goes_when_the_limit_is_raised(mosquitto, connect, setting):
    mosquitto.configure(f"{setting} 2000")
    seen = connect(mosquitto.url)
    seen.client.publish(Message("a/b", b"x" * 3000))
    seen.client.publish(Message("a/b", b"small"))
    assert wait_for(lambda: seen.payloads("a/b")) == [b"small"]
    wait_for(lambda: "raise its size limit" in seen.changes[-1].message)
    mosquitto.configure(f"{setting} 9000")
    wait_for(lambda: sorted(seen.tickets) == [1, 2] and seen.changes[-1].up)


@pytest.mark.parametrize("setting", ["max_packet_size", "message_size_limit"])
def test_a_divisible_message_passes_any_limit_in_parts(mosquitto, connect, setting):
    mosquitto.configure(f"{setting} 2000")
    seen, joiner, payload = connect(mosquitto.url), Joiner(), random.Random(1).randbytes(50_000)
    seen.client.publish(Message("a/b", payload, divisible=True))
    seen.client.publish(Message("a/b", b"next"))
    joined = []

    def join():
        while seen.heard:
            joined.append(joiner.take("a/b", seen.heard.pop(0).payload))
        return payload in joined and b"next" in joined

    wait_for(join)
    wait_for(lambda: sorted(seen.tickets) == [1, 2])


def test_parts_that_are_lost_or_endless_cost_a_bounded_memory():
    joiner = Joiner()
    first, *rest = split(b"x" * 1000, 300)
    assert [joiner.take("t", part) for part in (*rest, *rest)] == [None] * 6
    assert joiner.take("t", first) == b"x" * 1000
    with pytest.raises(TooLargeError):
        for part in split(bytes(MAX_WHOLE_BYTES + 1), 2**20):
            joiner.take("t", part)


def test_the_brokers_window_is_kept_to_and_a_quota_refusal_loses_nothing():
    done, wire = [], []
    outbox = Outbox(done.append)
    outbox.connected(receive_maximum=2, packet_bytes=1000, now_s=0)

    def send(now_s):
        outbox.send(lambda message: wire.append(message.payload) or len(wire), now_s)

    for ticket in (1, 2, 3):
        outbox.add(Letter(ticket, Message("t", b"%d" % ticket)))
    send(0)
    assert wire == [b"1", b"2"]
    for packet in (1, 2):
        outbox.refused(packet, "Quota exceeded", 0)
    send(0.5)
    assert len(wire) == 2
    assert "Quota exceeded" in outbox.trouble(0.5)
    for packet in (3, 4, 5):
        send(1)
        outbox.accepted(packet)
    assert (wire[2:], done, outbox.trouble(9)) == ([b"1", b"2", b"3"], [1, 2, 3], "")


def test_mosquittos_receive_maximum_reaches_the_outbox(mosquitto, connect, monkeypatch):
    told, connected = [], Outbox.connected
    monkeypatch.setattr(Outbox, "connected", lambda *given: told.append(given[1]) or connected(*given))
    mosquitto.configure("max_inflight_messages 2")
    seen = connect(mosquitto.url)
    for number in range(100):
        seen.client.publish(Message("a/b", b"%d" % number))
    wait_for(lambda: len(seen.tickets) == 100)
    assert told == [2]


def test_a_broker_that_keeps_no_retained_messages_is_named(mosquitto, connect):
    mosquitto.configure("retain_available false")
    seen = connect(mosquitto.url)
    assert "does not offer QoS 1 and retained" in wait_for(lambda: seen.changes)[0].message


@pytest.mark.parametrize("dropped", [1, 2, 3])
def test_dropped_first_connections_do_not_leave_it_on_the_older_protocol(mosquitto, connect, dropped):
    def pass_on(source, target):
        with suppress(OSError), source:
            while data := source.recv(65536):
                target.sendall(data)
            target.shutdown(socket.SHUT_WR)

    def relay():
        with suppress(OSError):
            for _ in range(dropped):
                door.accept()[0].close()
            while True:
                near, far = door.accept()[0], socket.create_connection(("127.0.0.1", mosquitto.port))
                for ends in ((near, far), (far, near)):
                    threading.Thread(target=pass_on, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", 0)) as door:
        threading.Thread(target=relay, daemon=True).start()
        seen = connect(f"127.0.0.1:{door.getsockname()[1]}", retain_as_published=True)
        seen.client.publish(Message("a/b", b"1", retain=True))
        # Only MQTT 5 keeps the flag on a live message.
        assert wait_for(lambda: seen.heard)[0].retain
        door.shutdown(socket.SHUT_RDWR)


@pytest.mark.parametrize("protocol", ["5", "3.1.1"])
def test_a_listener_hears_every_size_passes_over_the_oversized_and_outlasts_an_outage(
    mosquitto, connect, protocol
):
    writer, heard, changes = connect(mosquitto.url), [], []
    writer.client.publish(Message("a/kept", b"1", retain=True))
    wait_for(lambda: writer.tickets)
    broker = Broker("127.0.0.1", mosquitto.port, only_mqtt_3=protocol != "5")
    listener = Client(
        broker, ["a/#"], heard.append, changes.append, only_listens=True, max_packet_bytes=3 * 2**20
    )
    listener.start()
    try:
        assert wait_for(lambda: heard) == [Message("a/kept", b"1", retain=True)]
        payloads = [
            random.Random(size).randbytes(size) for size in (0, 121, 122, 16_384, 4 * 2**20, 2**21, 1)
        ]
        for payload in payloads:
            writer.client.publish(Message("a/é", payload))
        wait_for(lambda: len(heard) == len(payloads))
        assert heard[1:] == [Message("a/é", payload) for payload in payloads if len(payload) < 3 * 2**20]
        mosquitto.stop()
        mosquitto.start()
        wait_for(lambda: [change.up for change in changes] == [True, False, True])
    finally:
        listener.stop()


def test_a_listener_hears_a_will_on_the_embedded_broker_and_stays_connected():
    embedded, heard, changes = EmbeddedBroker(port=0), [], []
    embedded.start()
    listener = Client(embedded.broker, ["a/#"], heard.append, changes.append, only_listens=True)
    listener.start()
    try:
        wait_for(lambda: listener.connected)
        for count in (1, 2):
            table = mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
            table.will_set("a/status", b"gone", qos=1)
            table.connect(embedded.broker.host, embedded.broker.port)
            wait_for(lambda: table.loop(0.1) or table.is_connected())  # noqa: B023
            table.socket().close()
            wait_for(lambda: len(heard) == count)  # noqa: B023
        assert (heard, [change.up for change in changes]) == ([Message("a/status", b"gone")] * 2, [True])
    finally:
        listener.stop()
        embedded.stop()


def test_a_listener_skips_properties_however_the_bytes_are_split():
    publish, ping_answer, goodbye = b"\x30\x09\x00\x01t\x02\x01\x01abc", b"\xd0\x00", b"\xe0\x00"
    reader = Reader(is_mqtt_5=True, max_packet_bytes=100)
    stream = publish + ping_answer + b"\x30\x81\x01" + bytes(129) + publish + goodbye
    assert [each for byte in stream for each in reader.feed(bytes([byte]))] == [Message("t", b"abc")] * 2
    assert reader.has_ended
