"""Real tables, managed from a real floor through Mosquitto."""

import sqlite3
from contextlib import closing

import httpx
import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from benchmarks.servers import wait_for
from table_controller.access.staff import AccessError, Role, Staff
from table_controller.bus.client import Broker, Client, Message
from table_controller.bus.management import Directive, SignedDirective, signed_bytes
from table_controller.cli.main import build_app
from table_controller.floor import schema
from table_controller.floor.database import Database
from table_controller.floor.signer import Signer
from table_controller.table.config import load_config
from table_controller.table.service import TableService
from tests.floor.rig import OVERDRAW
from tests.web.floor.live_table import LiveTable

HOUSE = 'extends = "european"\r\nname = "Six to five"\r\nblackjack_pays = "6:5"\r\n'.encode("utf-16")


@pytest.fixture(autouse=True)
def quick_chores(monkeypatch):
    monkeypatch.setattr("table_controller.floor.service.CHORES_EVERY_S", 0.1)
    monkeypatch.setattr("table_controller.web.floor.fleet.SETTLING_S", 0.1)


@pytest.fixture
def start(running, mosquitto, floor, tmp_path):
    def start(name, **settings):
        settings = {"floor.key": floor.desk.signer.public_key, "table.maximum": 500, **settings}
        table = LiveTable(running, tmp_path, mosquitto, name, **settings)
        wait_for(lambda: [row for row in rows(floor, schema.fleet) if row.table_id == name and row.kit])
        return table

    return start


@pytest.fixture
def visitor(running, floor):
    def signed_in_as(role):
        client = running.enter_context(httpx.Client(base_url=floor.url, trust_env=False, timeout=60))
        client.post("/sign-in", data={"name": role, "password": floor.desk.demo_passwords[role]})
        return client

    return signed_in_as


def rows(floor, table):
    with floor.desk.database.reading() as connection:
        return connection.execute(select(table)).all()


def ids(table):
    return [person.id for person in table.service.people()]


def from_floor(table):
    entries = table.service.ask(lambda controller: list(controller.journal.entries()))
    return [entry.data for entry in entries if entry.data.get("source") == "floor"]


def run(*arguments, input=None):
    return CliRunner().invoke(
        build_app(arguments[:1]), list(map(str, arguments)), input=input, catch_exceptions=False
    )


def test_staff_are_enrolled_and_removed_once_and_a_table_that_was_away_catches_up(
    floor, start, visitor, tmp_path
):
    Staff(tmp_path / "T2/staff.json").enrol("77", "Dealer 7", Role.DEALER, "7777")
    first, second, admin = start("T1"), start("T2"), visitor("admin")
    listed = "Badge;Name;Role;PIN\r\n1001;Zoë;Supervisor;4321\r\n1002;Dealer 2;;\r\n".encode("cp1252")
    page = admin.post("/admin/staff", data={"do": "import"}, files={"file": ("staff.csv", listed)}).text
    pin = page.partition('data-pin="1002">')[2][:6]
    assert "enrolled only at T2" in page
    wait_for(lambda: ids(first) == ["1001", "1002"] and len(ids(second)) == 3)
    assert second.service.sign_in("1002", pin, "page").name == "Dealer 2"

    second.running.close()
    assert admin.post("/admin/staff", data={"do": "remove", "id": "77"}).status_code == 303
    assert run("floor", "--data", tmp_path / "floor", "staff", "remove", "1002").exit_code == 0
    wait_for(lambda: ids(first) == ["1001"])
    wait_for(lambda: "Not yet in force at Blackjack T2 (away)." in admin.get("/admin/staff").text)
    second = start("T2")
    wait_for(lambda: ids(second) == ["1001"] and len(from_floor(second)) == 2)
    assert from_floor(second)[-1]["command"] == {
        "do": "staff",
        "enrolled": [],
        "changed": [],
        "removed": ["1002", "77"],
    }
    assert "looks after 77" in run("staff", "add", "77", "--data", tmp_path / "T2", input="7777\n").output
    assert ("admin", "removed") in [(row.who, row.action) for row in rows(floor, schema.access_log)]

    floor.desk.service.stop()
    assert second.service.sign_in("1001", "4321", "page").role == Role.SUPERVISOR
    with pytest.raises(AccessError):
        second.service.sign_in("77", "7777", "page")


def test_the_pit_sets_limits_and_rules_from_the_next_round_and_back_again(floor, start, browser, tmp_path):
    table = start("T1")

    def in_force():
        return table.service.ask(lambda each: (each.referee.rules.name, each.referee.limits.maximum))

    configured = in_force()
    (tmp_path / "house.toml").write_bytes(HOUSE)
    table.play("bet:1:400 TS 9H")
    with closing(browser.new_page()) as page:
        page.goto(f"{floor.url}/pit")
        page.get_by_role("button", name="Enter as pit").click()
        page.locator("[data-table=T1]").click()
        page.get_by_role("link", name="Limits and rules").click()
        main = page.get_by_role("form", name="Main bet")
        for minimum, maximum in (("1,000", "200"), ("25", "200")):
            main.get_by_label("Minimum").fill(minimum)
            main.get_by_label("Maximum").fill(maximum)
            main.get_by_role("button", name="Set", exact=True).click()
            page.get_by_text("is no limit" if "," in minimum else "Waits for the next round").wait_for()
        page.get_by_label("Or a new house file").set_input_files(tmp_path / "house.toml")
        page.get_by_role("button", name="Add and set").click()
        wait_for(lambda: table.service.ask(lambda each: len(each._directed._waiting)) == 2)
        table.play("QS stand:1 8C confirm")
        assert in_force() == configured
        table.play("bet:1:100")
        assert in_force() == ("Six to five", 200)
        page.get_by_text("From round 2").nth(1).wait_for()
        assert not rows(floor, schema.incidents)

        table.play("TS 9H QS stand:1 8C confirm clear")
        table.running.close()
        page.get_by_role("button", name="Back to the configured rules").click()
        page.get_by_text("Rules as the table is configured").wait_for()
        table = start("T1")
        wait_for(lambda: in_force() == (configured[0], 200))
    assert [(each["by"], each["command"]["do"]) for each in from_floor(table)] == [
        *(("pit", "limits"), ("pit", "rules"), ("pit", "rules"))
    ]
    assert sum(row.action == "directed" for row in rows(floor, schema.access_log)) == 3


def test_a_table_obeys_only_its_floors_fresh_signature(floor, start, visitor, mosquitto, running, tmp_path):
    table, stranger = start("T1"), Signer(Database(tmp_path / "stranger"))
    client = Client(Broker.from_url(mosquitto.url), [], lambda _: None)
    client.start()
    running.callback(client.stop)
    wait_for(lambda: client.connected)
    report = rows(floor, schema.fleet)[0].report
    fields = {
        "table": "T1",
        "run": report["run"],
        "serial": report["serial"],
        "do": "set",
        "setting": "limits",
    }
    for number, (signer, changes) in enumerate(
        [
            (stranger, {}),
            *(
                (floor.desk.signer, stale)
                for stale in ({"table": "T2"}, {"run": "an earlier"}, {"serial": 0})
            ),
            (floor.desk.signer, {"text": "deal AS 1", "setting": "rules"}),
            (floor.desk.signer, {"id": "genuine"}),
        ]
    ):
        text = Directive(**{"id": f"d{number}", "text": "limits 1 9", **fields, **changes}).model_dump_json()
        signed = SignedDirective(directive=text, signature=signer.sign(signed_bytes(text)))
        client.publish(Message("casino/journal/T1/directive", signed.encode()))
    wait_for(lambda: len(from_floor(table)) >= 2)
    assert [(each["id"], each["reply"]["ok"]) for each in from_floor(table)] == [
        ("d4", False),
        ("genuine", True),
    ]

    LiveTable(running, tmp_path, mosquitto, "T3", **{"floor.key": stranger.public_key})
    wait_for(lambda: "another floor&#39;s key" in visitor("technician").get("/fleet").text)
    assert "not managed" in visitor("pit").post("/pit/tables/T3", data={"do": "rules", "rules": "mkd"}).text


def test_a_live_table_is_examined_and_a_dead_one_replaced(floor, start, visitor, running, tmp_path):
    (tmp_path / "house.toml").write_bytes(HOUSE)
    Staff(tmp_path / "T1/staff.json").enrol("77", "Dealer 7", Role.DEALER, "7777")
    (tmp_path / "T1/layout.toml").write_text("# calibrated\n")
    secrets = {"broker.username": "table.T1", "broker.password": "hunter2"}
    table = start("T1", **secrets, **{"table.rules": str(tmp_path / "house.toml"), "table.chips": (5, 25)})
    technician = visitor("technician")
    wait_for(
        lambda: all(
            words in technician.get("/fleet").text for words in ("GB free", "Running", "Level", "0.1")
        )
    )
    technician.post("/fleet/T1/checks")
    page = wait_for(lambda: (text := technician.get("/fleet/T1").text) and "Commit time" in text and text)
    assert "Listening for bee-text" in page and "No supervisor is enrolled" in page
    run("floor", "staff", "add", "1001", "--data", tmp_path / "floor", input="4321\n")
    wait_for(lambda: len(ids(table)) == 2)
    table.play(f"shuffle 7D {OVERDRAW}")
    wait_for(lambda: rows(floor, schema.chains)[0].hash == table.head.hash)

    config, data, password = (
        tmp_path / "etc/table.toml",
        tmp_path / "new",
        floor.desk.demo_passwords["technician"],
    )
    command = (
        "journal",
        "replace",
        "T1",
        "--floor",
        floor.url,
        "--account",
        "technician",
        "--config",
        config,
        "--data",
        data,
    )
    assert "T1 is running" in run(*command, input=password).output
    table.running.close()
    wait_for(lambda: "journal replace T1" in technician.get("/fleet/T1").text)
    assert "password is wrong" in run(*command, input="a guess").output
    replaced = run(*command, input=password)
    assert replaced.exit_code == 0 and "put " + str(config.with_name("broker-password")) in replaced.output
    config.with_name("broker-password").write_text("hunter2\n")

    new = running.enter_context(TableService(load_config(config)))
    assert new.config.table.model_dump(exclude={"data", "rules"}) == table.service.config.table.model_dump(
        exclude={"data", "rules"}
    )
    assert new.ask(lambda each: (each.referee.rules.name, list(each.referee.held))) == ("Six to five", [1])
    assert [person.id for person in new.people()] == ["1001", "77"]
    assert (data / "layout.toml").read_text() == "# calibrated\n"
    wait_for(lambda: rows(floor, schema.chains)[0].hash == new.ask(lambda each: each.journal.head.hash))
    assert [row.code for row in rows(floor, schema.incidents) if row.severity == "alarm"] == [
        "journal_restored"
    ]

    assert run("journal", "backup", tmp_path / "own.backup", "--config", config).exit_code == 0
    assert run("journal", "restore", tmp_path / "own.backup", "--data", tmp_path / "third").exit_code == 0
    third = load_config(tmp_path / "third/table.toml")
    assert (
        third.data == tmp_path / "third"
        and len(Staff(third.staff_file, third.floor_staff_file).people()) == 2
    )
    with closing(sqlite3.connect(tmp_path / "floor/archive.sqlite3")) as archive:
        assert "hunter2" not in "".join(archive.iterdump())
    assert b"hunter2" not in config.read_bytes()
