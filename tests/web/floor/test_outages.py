"""The floor and a real table, on a real broker and database, which sometimes refuse them."""

import json

import psycopg
import pytest

from benchmarks.postgres import Postgres
from benchmarks.servers import wait_for
from table_controller.bus.client import Broker, Client, Message
from table_controller.floor import schema
from table_controller.floor.settings import FloorSettings
from table_controller.journal.entry import Kind
from table_controller.table.doctor.broker import check_broker
from table_controller.web.floor.site import FloorSite
from tests.floor.rig import PLAYER_WINS
from tests.web.floor.live_table import LiveTable


def archived(floor):
    with floor.desk.database.reading() as connection:
        return connection.scalar(schema.chains.select().with_only_columns(schema.chains.c.hash))


def test_a_refused_result_shows_as_a_fault_and_arrives_when_the_list_is_mended(mosquitto, running, tmp_path):
    access, heard = tmp_path / "access", []
    access.write_text("topic #\ntopic deny casino/tables/+/results\n")
    mosquitto.configure(f"acl_file {access}")
    reader = Client(Broker.from_url(mosquitto.url), ["casino/tables/+/results"], heard.append)
    reader.start()
    running.callback(reader.stop)
    table = LiveTable(running, tmp_path, mosquitto, "T1")
    wait_for(lambda: table.service.health()["ok"] and reader.connected)
    table.play(PLAYER_WINS)
    wait_for(lambda: not table.service.health()["ok"])
    assert "casino/tables/T1/results (Not authorized)" in table.service.health()["broker"]["message"]
    failed = [finding for finding in check_broker(table.service.config) if finding.verdict == "failed"]
    assert "write casino/tables/T1/results" in failed[0].message

    access.write_text("topic #\n")
    mosquitto.reload()
    assert b'"round":1,' in wait_for(lambda: heard)[0].payload
    wait_for(lambda: table.service.health()["ok"])


def test_a_system_on_mqtt_alone_can_answer_a_question_and_place_a_result(mosquitto, running, tmp_path):
    heard = []
    reader = Client(Broker.from_url(mosquitto.url), ["casino/tables/T1/#"], heard.append)
    reader.start()
    running.callback(reader.stop)
    table = LiveTable(running, tmp_path, mosquitto, "T1", **{"table.currency": "EUR"})

    def said(leaf):
        return [json.loads(each.payload) for each in heard if each.topic.endswith(leaf)]

    table.play("bet:1:100 TS 9H")
    table.key(do="table", mode="paused")
    table.play("QS")
    table.key(do="table", mode="playing")
    question = wait_for(
        lambda: next(filter(None, (status.get("question") for status in said("status"))), None)
    )
    answer = {"id": "a1", "do": "answer", "question": question["id"], "choice": question["choices"][0]["id"]}
    reader.publish(Message("casino/tables/T1/command", json.dumps(answer).encode()))
    assert wait_for(lambda: said("reply"))[0]["ok"]
    table.play("stand:1 8C confirm")
    result = wait_for(lambda: [each for each in said("results") if each["payouts"]])[0]
    assert [result[name] for name in ("currency", "shoe", "shadow", "ended")] == ["EUR", 1, False, True]
    assert result["journal_id"] == said("status")[-1]["journal_id"]


def test_an_entry_of_any_size_passes_a_broker_with_a_small_limit(mosquitto, running, tmp_path):
    mosquitto.configure("max_packet_size 100000")
    floor = running.enter_context(
        FloorSite(FloorSettings(Broker.from_url(mosquitto.url), tmp_path / "floor", 0))
    )
    table = LiveTable(running, tmp_path, mosquitto, "T1")
    table.service.ask(lambda each: each.books.note(Kind.CHECKPOINT, {"large": "x" * 3 * 2**20}))
    table.play(PLAYER_WINS)
    wait_for(lambda: archived(floor) == table.head.hash)
    assert table.service.health()["ok"]


def test_the_floor_outlasts_a_database_that_is_away_at_the_start_and_then_locked(
    mosquitto, running, tmp_path, monkeypatch
):
    if Postgres.programs() is None:
        pytest.skip("PostgreSQL is not installed")
    fed = []
    monkeypatch.setattr("table_controller.bus.watchdog.notify", fed.append)
    monkeypatch.setattr("table_controller.floor.database.LOCK_WAIT_S", 1)
    server = running.enter_context(Postgres(durable=False))
    url = server.new_database()
    server.stop()
    floor = running.enter_context(
        FloorSite(FloorSettings(Broker.from_url(mosquitto.url), tmp_path, 0, database=url))
    )
    service = floor.desk.service
    wait_for(lambda: "The archive cannot be used" in service.troubles["archive"])
    server.start()
    wait_for(lambda: not service.troubles["archive"])

    with psycopg.connect(url) as other:
        other.execute("LOCK TABLE incidents")
        wait_for(lambda: "lock timeout" in service.troubles["archive"])
        fed.clear()
        wait_for(lambda: len(fed) > 2)
    table = LiveTable(running, tmp_path, mosquitto, "T1")
    wait_for(lambda: archived(floor) == table.head.hash and not service.troubles["archive"])
