"""`table-controller run` as a process, on a pseudo-terminal and Mosquitto."""

import json
import re
import subprocess
import sys
from pathlib import Path

import httpx
import jsonschema
import psutil
import pytest

from benchmarks.live import COMMAND, Listener, LiveTable
from benchmarks.servers import free_port, wait_for
from firmware_interface.emulator import EmulatedPort
from table_controller.bus import asyncapi
from table_controller.journal.reader import JournalReader

DOCS = Path(__file__).parents[2] / "docs"


def cli(*arguments, **options):
    return subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options)


@pytest.fixture
def table(tmp_path, mosquitto):
    with LiveTable(tmp_path, mosquitto.url) as table:
        yield table


def play_to_a_win(table):
    assert table.bus.command("bet", box=1, amount="100")["ok"]
    table.deal("KS", "9D", "QH")
    assert table.bus.command("stand", box=1)["ok"]
    assert table.deal("TC")["payouts"] == []
    since = len(table.bus.heard["state"])
    assert table.bus.command("confirm")["ok"]
    return table.bus.wait("state", since=since)


def test_a_round_is_paid_held_and_ruled_on_as_the_published_interface_says(table, mosquitto):
    bus = table.bus
    assert (
        cli("staff", "add", "S1", "--role", "supervisor", "--data", table.data, input="73914628").returncode
        == 0
    )
    assert bus.command("shuffle")["ok"]
    table.draw("7C")
    wait_for(lambda: b"7C" in (table.data / "journal.sqlite3-wal").read_bytes(), "the burn")
    assert play_to_a_win(table)["payouts"][0]["net"] == "100.00"
    assert table.deal("2C")["status"] == "held"
    assert bus.wait("flags")["code"] == "dealer_overdraw"
    ruling = {"action": "burn", "round": 1, "revision": 2, "why": "Overdraw", "by": "S1"}
    assert not bus.command("ruling", **ruling)["ok"]
    assert not bus.command("ruling", **ruling, pin="0000")["ok"]
    assert bus.command("ruling", **ruling, pin="73914628")["ok"]
    bus.wait("results", lambda result: result["revision"] == 3)
    assert [result["status"] for result in bus.heard["results"]] == ["settled", "held", "settled"]
    assert bus.wait("flags", lambda flag: flag["type"] == "ruling")["ruling"]["by"] == "S1"

    seqs = [state["seq"] for state in bus.heard["state"]]
    assert seqs == sorted(set(seqs))
    published = json.loads((DOCS / "asyncapi.json").read_text())
    assert published == asyncapi.document()
    for leaf, messages in list(bus.heard.items()):
        choices = [message["payload"] for message in published["channels"][leaf]["messages"].values()]
        for message in list(messages):
            jsonschema.validate(message, {"anyOf": choices, "components": published["components"]})
    site = f"http://127.0.0.1:{table.http_port}"
    assert httpx.get(f"{site}/health").json()["ok"]
    assert 'table_flags_total{code="dealer_overdraw"} 1' in httpx.get(f"{site}/metrics").text

    table.process.terminate()
    assert table.process.wait() == 0
    bus.wait("status", lambda status: status == {"online": False})
    public = json.dumps(bus.heard, ensure_ascii=False) + table.log.read_text()
    assert not re.search('"7C"|7♣|73914628', public)
    assert b"73914628" not in b"".join(path.read_bytes() for path in table.data.iterdir() if path.is_file())
    assert cli("journal", "verify", "--data", table.data).returncode == 0
    assert "3 results: 0 differ" in cli("journal", "replay", "--data", table.data).stdout
    (exported := table.data / "round.txt").write_text(cli("journal", "export", "--data", table.data).stdout)
    assert (
        json.loads(cli("audit", exported, "--json").stdout)["payouts"] == bus.heard["results"][-1]["payouts"]
    )


def test_play_goes_on_through_a_kill_an_unplugging_and_a_broker_outage(table, mosquitto):
    bus = table.bus
    bus.command("bet", box=1, amount="100")
    before = table.deal("KS", "9D")
    table.kill()
    bus.wait("status", lambda status: not status["online"])
    table.start()
    assert bus.wait("state", lambda state: state["seq"] > before["seq"])["hands"] == before["hands"]
    assert bus.wait("flags")["code"] == "possible_gap"
    second = subprocess.run(table.arguments, capture_output=True, text=True)
    assert (second.returncode, "another controller" in second.stderr) == (2, True)

    table.port.unplug()
    bus.wait("status", lambda status: status["online"] and not status["shoe"]["ok"])
    since = len(bus.heard["status"])
    table.port.replug()
    bus.wait("status", lambda status: status["shoe"]["ok"], since)
    table.deal("QH")
    bus.command("stand", box=1)

    mosquitto.stop()
    table.draw("TC")
    wait_for(lambda: _has_heard(table, "TC"))
    # The table is kept still until the subscriber is back, since this broker remembers no subscription.
    psutil.Process(table.process.pid).suspend()
    wait_for(lambda: not bus.client.connected)
    mosquitto.start()
    wait_for(lambda: bus.client.connected)
    psutil.Process(table.process.pid).resume()
    waiting = bus.wait("state", lambda state: "needs_confirmation" in state["marks"])
    assert {"restart", "shoe_gap"} <= set(waiting["gaps"])
    assert bus.command("confirm")["ok"]
    assert bus.wait("results")["payouts"][0]["net"] == "100.00"
    assert "Traceback" not in table.log.read_text()


def _has_heard(table, card):
    with JournalReader(table.data) as journal:
        return any(entry.data.get("card") == card for entry in journal.entries())


def test_bad_commands_and_floods_are_refused_under_a_memory_cap_while_cards_flow(table):
    bus, process = table.bus, psutil.Process(table.process.pid)
    cap_bytes = process.memory_info().data + 100 * 2**20
    process.rlimit(psutil.RLIMIT_DATA, (cap_bytes, cap_bytes))
    for number in range(30):
        bus.publish({"id": f"big{number}", "do": "bet", "why": "x" * 5_000_000})
    bus.publish(b"{nonsense")
    bus.publish({"id": "huge", "do": "bet", "why": "x" * 5_000_000})
    bus.publish({"id": "kept", "do": "bet", "box": 5}, retain=True)
    for refused in (None, "huge", "kept"):
        assert not bus.wait("reply", lambda reply, refused=refused: reply["id"] == refused)["ok"]
    assert bus.command("bet", box=1, amount="100")["ok"]
    for number in range(1500):
        bus.publish({"id": f"flood{number}", "do": "undo", "round": 99})
        if number % 500 == 0:
            table.draw(["AS", "9D", "KH"][number // 500])
    bus.wait("state", lambda state: state["unconfirmed"])
    # Until the flood has drained, the table may turn it away.
    wait_for(lambda: bus.publish({"id": "checked", "do": "confirm"}) or bus.heard["results"])
    assert bus.wait("results")["payouts"][0]["net"] == "150.00"


def test_the_subscriber_in_the_docs_prints_a_payout(table, mosquitto):
    program = re.search("```python\n(.*?)```", (DOCS / "mqtt.md").read_text(), re.S)[1]
    assert len(program.splitlines()) <= 10
    printed = table.data / "printed"
    with printed.open("w") as output:
        subscriber = subprocess.Popen(
            [sys.executable, "-c", program, "127.0.0.1", str(mosquitto.port)], stdout=output
        )
    try:
        assert wait_for(lambda: play_to_a_win(table) and printed.read_text()).split()[2:5] == [
            "1",
            "main",
            "100.00",
        ]
    finally:
        subscriber.kill()
        subscriber.wait()


def test_with_no_broker_one_starts_on_loopback_and_dies_with_the_table(tmp_path):
    with EmulatedPort() as port:
        command = [
            *COMMAND,
            "run",
            "--table",
            "T1",
            "--rules",
            "mkd",
            "--shoe",
            f"bee-text:{port.url}",
            "--data",
            tmp_path,
            "--port",
            "0",
        ]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
            try:
                url = next(line.split()[1] for line in process.stdout if line.startswith("Broker"))
                (child,) = psutil.Process(process.pid).children()
                listening = {each.laddr.ip for each in child.net_connections() if each.status == "LISTEN"}
                bus = Listener(url)
                bus.wait("status", lambda status: status["online"])
                assert bus.command("bet", box=2)["ok"]
                port.write(b"[Game]<Card:10S>")
                assert bus.wait(
                    "state", lambda state: state["hands"] and state["hands"][0]["cards"] == ["TS"]
                )
                bus.client.stop()
            finally:
                process.kill()
    assert listening == {"127.0.0.1"}
    wait_for(lambda: not child.is_running() or child.status() == psutil.STATUS_ZOMBIE, "the broker to end")


def test_missing_devices_each_get_one_message_and_the_table_carries_on(tmp_path):
    log, port = tmp_path / "log", free_port()
    flags = [
        "--rules",
        "mkd",
        "--shoe",
        f"bee-star:{tmp_path}/tty",
        "--broker",
        f"mqtt://127.0.0.1:{free_port()}",
        "--port",
        str(port),
    ]
    with log.open("w") as output:
        process = subprocess.Popen(
            [*COMMAND, "run", *flags, "--camera", "/dev/video99", "--data", tmp_path / "data"], stderr=output
        )
    try:
        wait_for(lambda: all(word in log.read_text() for word in ("/tty", "broker", "video99")))
        assert httpx.get(f"http://127.0.0.1:{port}/display").status_code == 200
    finally:
        process.terminate()
    assert process.wait() == 0
    assert [json.loads(line)["level"] for line in log.read_text().splitlines()] == ["warning"] * 3


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ([], "needs a shoe or a camera"),
        (["--shoe", "nonsense:x"], "bee-star"),
        (["--shoe", "bee-star:x", "--rules", "vegas"], "neither a preset nor a file"),
        (["--shoe", "bee-star:x", "--table", "a/b"], "table.id"),
        (["--shoe", "bee-star:x", "--rules", "mkd", "--broker", "http://x"], "mqtt://HOST:PORT"),
        (["--shoe", "bee-star:x"], "set table.rules: mkd, european"),
        (["--config", "missing.toml"], "missing.toml"),
    ],
)
def test_bad_settings_get_one_plain_message(tmp_path, flags, message):
    done = cli("run", *flags, cwd=tmp_path)
    assert (done.returncode, len(done.stderr.splitlines())) == (2, 1)
    assert message in done.stderr
    assert list(tmp_path.iterdir()) == []
