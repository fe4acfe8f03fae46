"""`run` with no broker, and the other programs on its computer."""

import contextlib
import json
import subprocess
from types import SimpleNamespace

import httpx
import paho.mqtt.client as mqtt
import psutil
import pytest

from benchmarks.live import COMMAND, Listener
from benchmarks.servers import wait_for
from firmware_interface.emulator import EmulatedPort
from table_controller.bus.client import Broker

ENTRIES = "casino/journal/T1/entries"


@contextlib.contextmanager
def running(data, *flags):
    with EmulatedPort() as port:
        options = ["--table", "T1", "--rules", "mkd", "--shoe", f"bee-text:{port.url}", "--port", "0"]
        with subprocess.Popen(
            [*COMMAND, "run", *options, "--data", data, *flags], stdout=subprocess.PIPE, text=True
        ) as process:
            try:
                printed = {}
                while ("Broker" if flags else "Floor") not in printed:
                    name, rest = process.stdout.readline().split(maxsplit=1)
                    printed[name] = rest.strip()
                bus = Listener(printed["Broker"])
                bus.wait("status", lambda status: status["online"])
                yield SimpleNamespace(
                    process=psutil.Process(process.pid), port=port, bus=bus, printed=printed
                )
                bus.client.stop()
            finally:
                process.terminate()


@pytest.fixture
def connect():
    clients = []

    def open_client(url, *filters, will=None):
        broker, client = Broker.from_url(url), mqtt.Client(mqtt.CallbackAPIVersion.VERSION2)
        client.heard, client.answers = [], []
        client.on_message = lambda _client, _data, each: client.heard.append((each.topic, each.payload))
        client.on_connect = lambda _client, _data, _flags, reason, _: client.answers.append(reason)
        client.on_subscribe = lambda _client, _data, _packet, reasons, _: client.answers.append(reasons)
        client.username_pw_set(broker.username, broker.password)
        if will:
            client.will_set(will, b"forged")
        client.connect(broker.host, broker.port)
        client.loop_start()
        clients.append(client)
        wait_for(lambda: client.answers)
        if filters:
            client.subscribe([(each, 1) for each in filters])
            wait_for(lambda: len(client.answers) > 1)
        return client

    yield open_client
    for client in clients:
        client.disconnect()
        client.loop_stop()


def has_heard(client, text):
    return any(text in payload for _, payload in client.heard)


def test_the_journals_topics_need_the_secret_and_the_tables_do_not(tmp_path, connect):
    with running(tmp_path / "table 1") as table:
        url = table.printed["Broker"]
        as_printed = table.printed["Floor"].removesuffix(" table-controller floor")
        echo = f"{as_printed}; echo $TABLE_CONTROLLER_FLOOR_BROKER"
        floor = connect(subprocess.check_output(["sh", "-c", echo], text=True).strip(), "casino/journal/#")
        stranger = connect(url, "#", "casino/#", "+/+/+/+", "casino/journal/#", ENTRIES)
        assert table.bus.command("shuffle")["ok"]
        table.port.write(b"[Game]<Card:7C>")
        wait_for(lambda: has_heard(floor, b"7C"), "the burn card")

        stranger.publish(ENTRIES, b"forged", qos=1, retain=True).wait_for_publish(60)
        assert connect(url, will=ENTRIES).answers[0].is_failure
        assert connect(url.replace("//", "//journal:guess@")).answers[0].is_failure
        latecomer = connect(url, "#")
        assert table.bus.command("bet", box=1, amount="123.45")["ok"]
        wait_for(lambda: all(has_heard(each, b"123.45") for each in (floor, stranger, latecomer)))
        assert all(topic.startswith("casino/tables/") for topic, _ in stranger.heard + latecomer.heard)
        assert not has_heard(floor, b"forged")

        secret = tmp_path / "table 1" / "broker-secret"
        assert secret.stat().st_mode & 0o077 == 0
        (child,) = table.process.children()
        assert secret.read_text() not in f"{table.printed} {child.cmdline()} {child.environ()}"


@pytest.mark.parametrize("broker", ["embedded", "mosquitto"])
def test_a_command_of_150_mb_leaves_the_table_hearing_under_a_memory_cap(tmp_path, connect, request, broker):
    flags = ["--broker", request.getfixturevalue(broker).url] if broker == "mosquitto" else []
    with running(tmp_path / "data", *flags) as table:
        processes = [table.process, *table.process.children()]
        for process in processes:
            cap_bytes = process.memory_info().data + 60 * 2**20
            process.rlimit(psutil.RLIMIT_DATA, (cap_bytes, cap_bytes))
        sender, topic = connect(table.printed["Broker"]), "casino/tables/T1/command"
        sender.publish(topic, b'{"id": "giant", "why": "' + b"x" * 150_000_000 + b'"}', qos=1)
        sender.publish(topic, json.dumps({"id": "next", "do": "bet", "box": 1}), qos=1)
        assert table.bus.wait("reply", lambda reply: reply["id"] == "next")["ok"]
        if broker == "embedded":
            assert "at most" in table.bus.wait("reply", lambda reply: reply["id"] == "giant")["error"]
        assert [table.process, *table.process.children()] == processes
        assert httpx.get(table.printed["Console"].replace("console", "health")).json()["ok"]
