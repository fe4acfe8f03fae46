"""The shipped Mosquitto configuration and access list, on a real Mosquitto, and the doctor against it."""

import getpass
import shutil
import subprocess
from contextlib import ExitStack
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import get_args

import pytest

from benchmarks.servers import Mosquitto, free_port, listening, wait_for
from hardware.tools.access_list import access_list
from table_controller.bus.client import Broker, Client, Message
from table_controller.bus.topics import JournalLeaf, TableLeaf, Topics
from table_controller.table.config import load_config
from table_controller.table.doctor.broker import check_broker

SHIPPED = Path(__file__).parents[2] / "hardware/mosquitto"
TABLES = ["table-1", "table-2"]
USERS = ["floor", "feed", *(f"{role}.{table}" for role in ("table", "display", "chips") for table in TABLES)]
# Added to the shipped list, to write and see everything.
WITNESS = "witness"
TOPICS = [
    topic
    for topics in map(Topics, [*TABLES, "display.table-1"])
    for topic in (*map(topics.of, get_args(TableLeaf)), *map(topics.journal, get_args(JournalLeaf)))
]


@pytest.fixture(scope="module")
def broker(tmp_path_factory):
    if not (Mosquitto.program() and shutil.which("openssl")):
        pytest.skip("Mosquitto or OpenSSL is not installed")
    folder, port = tmp_path_factory.mktemp("mosquitto"), free_port()
    subprocess.run(["sh", SHIPPED / "make-certificate.sh", "localhost", "broker"], cwd=folder, check=True)
    (folder / "passwords").write_text("".join(f"{user}:secret-{user}\n" for user in [*USERS, WITNESS]))
    subprocess.run(["mosquitto_passwd", "-U", folder / "passwords"], check=True)
    (folder / "access.acl").write_text((SHIPPED / "access.acl").read_text() + f"\nuser {WITNESS}\ntopic #\n")
    config = (SHIPPED / "table-controller.conf").read_text().replace("8883", f"{port} 127.0.0.1")
    config = config.replace("/etc/mosquitto/certs", str(folder)).replace("/etc/mosquitto", str(folder))
    (folder / "mosquitto.conf").write_text(f"user {getpass.getuser()}\nlog_dest none\n{config}")
    with subprocess.Popen([Mosquitto.program(), "-c", folder / "mosquitto.conf"]) as process:
        try:
            wait_for(lambda: listening(port), "Mosquitto to listen")
            yield Broker("localhost", port, tls=True, ca_file=folder / "ca.pem")
        finally:
            process.terminate()


@pytest.fixture
def sign_in(broker):
    with ExitStack() as stack:

        def sign_in(user, only_listens=False, **changes):
            """In MQTT 3.1.1, where the broker acknowledges what it drops too."""
            changes["only_mqtt_3"] = True
            seen = SimpleNamespace(topics=[], connections=[], acknowledged=[])
            settings = replace(broker, **{"username": user, "password": f"secret-{user}", **changes})
            seen.client = Client(
                settings,
                ["#"],
                lambda message: seen.topics.append(message.topic),
                seen.connections.append,
                seen.acknowledged.append,
                only_listens=only_listens,
            )
            seen.client.start()
            stack.callback(seen.client.stop)
            wait_for(lambda: seen.connections)
            return seen

        yield sign_in


def delivered(writer, reader, witness, last):
    """Which of all the topics get from writer to reader. `last` is one that the reader may read."""
    for topic in TOPICS:
        writer.client.publish(Message(topic, b""))
    wait_for(lambda: len(writer.acknowledged) == len(TOPICS))
    witness.client.publish(Message(last, b""))
    witness.client.publish(Message(last, b""))
    wait_for(
        lambda: reader.topics[-2:] == [last, last] and reader.topics.count(last) >= 2 + (writer is witness)
    )
    return set(reader.topics)


def named(tables, leaves, branch="tables"):
    return {f"casino/{branch}/{table}/{leaf}" for table in tables for leaf in leaves.split()}


ONE, ANY = ["table-1"], [*TABLES, "display.table-1"]
JOURNAL = "entries head picture report"


@pytest.mark.parametrize(
    ("user", "allowed"),
    [
        ("display.table-1", named(ONE, "state status results")),
        ("chips.table-1", named(ONE, "state status results reply")),
        ("table.table-1", named(ONE, "command") | named(ONE, "request directive", "journal")),
        ("feed", named(ANY, "status results")),
        ("floor", named(ANY, "state status results flags") | named(ANY, JOURNAL, "journal")),
    ],
)
def test_what_each_user_can_read(sign_in, user, allowed):
    witness = sign_in(WITNESS)
    assert (
        delivered(witness, sign_in(user, only_listens=user == "floor"), witness, last=min(allowed)) == allowed
    )


@pytest.mark.parametrize(
    ("user", "allowed"),
    [
        ("display.table-1", set()),
        ("feed", set()),
        ("chips.table-1", named(ONE, "command")),
        ("table.table-1", named(ONE, "state status results flags reply") | named(ONE, JOURNAL, "journal")),
        ("floor", named(ANY, "request directive", "journal")),
    ],
)
def test_what_each_user_can_write(sign_in, user, allowed):
    witness = sign_in(WITNESS)
    assert delivered(sign_in(user), witness, witness, last="end") == allowed | {"end"}


@pytest.mark.parametrize("changes", [{"username": None}, {"password": "wrong"}, {"tls": False}])
def test_nobody_gets_in_without_a_password_and_tls(sign_in, changes):
    assert not sign_in("floor", **changes).connections[0].up


def test_the_shipped_list_is_what_its_tool_writes():
    assert (SHIPPED / "access.acl").read_text() == access_list(TABLES)


@pytest.mark.parametrize(
    ("changes", "verdict", "message"),
    [
        ({}, "ok", "may write reply"),
        ({"broker.password": "wrong"}, "failed", "Check the username and password"),
        ({"table.id": "table-2"}, "failed", "does not let this user write casino/tables/table-2/reply"),
        ({"broker.ca_file": None}, "failed", "Set broker.ca_file"),
        ({"broker.ca_file": Path("missing.pem")}, "failed", "give readable PEM files"),
        ({"broker.url": "mqtts://127.0.0.1:{}"}, "failed", "check that it names 127.0.0.1"),
        (
            {"broker.url": "mqtt://127.0.0.1:{}", "broker.ca_file": None},
            "failed",
            "whether it needs mqtts://",
        ),
    ],
)
def test_the_doctor_tells_the_brokers_faults_apart(broker, changes, verdict, message):
    flags = {
        "broker.url": "mqtts://localhost:{}",
        "broker.username": "table.table-1",
        "broker.password": "secret-table.table-1",
        "broker.ca_file": broker.ca_file,
    } | changes
    flags["broker.url"] = flags["broker.url"].format(broker.port)
    *_, last = check_broker(load_config(None, flags))
    assert (last.verdict, message in last.message) == (verdict, True), last
