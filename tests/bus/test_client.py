import re
import socket

import pytest

from benchmarks.servers import free_port, listening, wait_for
from table_controller.bus.client import Broker, BrokerError, Client, Message
from table_controller.bus.embedded import EmbeddedBroker


@pytest.fixture
def connect():
    clients = []

    def connect(broker, **options):
        heard, changes, tickets = [], [], []
        client = Client(broker, ["a/#"], heard.append, changes.append, tickets.append, **options)
        clients.append(client)
        client.start()
        return client, heard, changes, tickets

    yield connect
    for client in clients:
        client.stop()


def test_it_subscribes_again_after_an_outage(mosquitto, connect):
    client, heard, changes, tickets = connect(Broker.from_url(mosquitto.url))
    wait_for(lambda: client.connected)
    mosquitto.stop()
    wait_for(lambda: not client.connected)
    assert client.publish(Message("a/b", b"lost")) is None
    mosquitto.start()
    wait_for(lambda: client.connected)
    ticket = client.publish(Message("a/b", b"1"))
    assert wait_for(lambda: heard) == [Message("a/b", b"1")]
    assert wait_for(lambda: tickets) == [ticket]
    assert [change.up for change in changes] == [True, False, True]


def test_a_message_published_as_retained_shows_it(mosquitto, connect):
    client, heard, _, _ = connect(Broker.from_url(mosquitto.url), retain_as_published=True)
    wait_for(lambda: client.publish(Message("a/b", b"1", retain=True)))
    assert wait_for(lambda: heard)[0].retain


def test_a_broker_that_is_not_there_gets_one_plain_message(connect):
    port = free_port()
    _, _, changes, _ = connect(Broker("127.0.0.1", port, username="u", password="secret"))
    message = wait_for(lambda: changes)[0].message
    assert f"mqtt://127.0.0.1:{port} cannot be reached" in message
    assert "secret" not in message


def test_the_embedded_broker_is_found_to_speak_the_older_protocol(connect):
    embedded = EmbeddedBroker(0)
    embedded.start()
    try:
        client, heard, changes, _ = connect(Broker.from_url(str(embedded.broker)))
        wait_for(lambda: client.publish(Message("a/b", b"1")))
        assert wait_for(lambda: heard)[0].payload == b"1"
        assert [change.up for change in changes] == [True]
    finally:
        embedded.stop()
    assert not listening(embedded.broker.port)


def test_addresses():
    assert Broker.from_url("mqtts://u:p%40ss@host") == Broker("host", 8883, True, "u", "p@ss")
    assert Broker.from_url("host:1884") == Broker("host", 1884)
    for url in ("http://host", "mqtt://", "mqtt://u:secret@host:port", "mqtt://host:99999", "mqtt://a..b"):
        with pytest.raises(BrokerError, match="mqtt://HOST:PORT") as caught:
            Broker.from_url(url)
        assert "secret" not in str(caught.value)


def test_a_refused_subscription_is_asked_for_until_it_is_granted(monkeypatch):
    """A broker cluster refuses while it elects a leader. Mosquitto cannot be made to, so this plays one."""
    monkeypatch.setattr("table_controller.bus.client.SUBSCRIBE_AGAIN_S", 0.01)
    monkeypatch.setattr("table_controller.bus.client.KEEPALIVE_S", 60)
    heard, asked, changes = [], [], []
    with socket.create_server(("127.0.0.1", 0)) as server:
        broker = Broker("127.0.0.1", server.getsockname()[1], only_mqtt_3=True)
        client = Client(broker, ["first", "second"], heard.append, changes.append)
        client.start()
        with server.accept()[0] as link, link.makefile("rb") as stream:
            link.settimeout(20)
            try:
                stream.read(stream.read(2)[1])
                link.sendall(b"\x20\x02\x00\x00")
                for verdicts in (b"\x01\x80", b"\x80", b"\x01"):
                    packet = stream.read(stream.read(2)[1])
                    asked.append(re.findall(rb"first|second", packet))
                    link.sendall(bytes([0x90, 2 + len(verdicts)]) + packet[:2] + verdicts)
                link.sendall(b"\x30\x09\x00\x06second1")
                assert wait_for(lambda: heard) == [Message("second", b"1")]
            finally:
                client.stop()
    assert asked == [[b"first", b"second"], [b"second"], [b"second"]]
    assert [change.up for change in changes] == [False, True]
    assert "refuses the subscription to second" in changes[0].message
