"""A table's routes: who may do what, from where."""

import json
import sys

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from benchmarks.live import Listener
from benchmarks.servers import wait_for
from table_controller.access.staff import Staff

BET = {"id": "c1", "do": "bet", "box": 1, "amount": "100"}
RULING = {"id": "r1", "do": "ruling", "action": "void_round", "round": 1, "why": "Misdeal"}


def feed(table, path, client=None, **options):
    cookie = "; ".join(f"{name}={value}" for name, value in client.cookies.items()) if client else ""
    address = table.url.replace("http", "ws") + path
    return connect(address, additional_headers={"cookie": cookie}, proxy=None, open_timeout=60, **options)


def test_without_a_sign_in_only_the_public_pages_answer(served):
    client = served.client()
    for path in ("/", "/display", "/console", "/health", "/metrics"):
        assert client.get(path).status_code == 200
    assert client.get("/console/session").json()["dealers"] == []
    assert client.post("/console/commands", json=BET).status_code == 401
    assert client.get("/console/rounds/1").status_code == 401
    assert "Health" not in client.get("/technician").text
    with feed(served, "/console/feed") as console, pytest.raises(ConnectionClosed):
        console.recv(60)
    assert served.result().stakes == ()


def test_the_displays_feed_carries_no_flag_and_no_burn_card(served):
    served.key("shuffle")
    served.deal("QC 5S")
    assert served.result().status == "held"
    parts = {}
    with feed(served, "/display/feed") as display:
        while parts.get("state", {}).get("status") != "held" or "status" not in parts:
            if message := json.loads(display.recv(60)):
                parts[message["name"]] = message["data"]
    assert parts.keys() == {"state", "status"}
    assert not any(secret in json.dumps(parts) for secret in ('"QC"', '"5S"', "card_to_empty_box"))


def test_another_site_can_neither_command_nor_listen(served):
    client = served.client("11")
    for headers in ({"origin": "http://127.0.0.1:1"}, {"origin": "null"}, {"sec-fetch-site": "same-site"}):
        assert client.post("/console/commands", json=BET, headers=headers).status_code == 403
    with pytest.raises(InvalidStatus):
        feed(served, "/console/feed", client, origin="http://casino.example")
    assert served.result().stakes == ()
    assert client.post("/console/commands", json=BET, headers={"origin": served.url}).json()["ok"]


def test_a_ruling_needs_the_supervisors_own_sign_in(served):
    served.deal("5S")
    served.key("clear")
    ruling = RULING | {"revision": served.result(1).revision}
    for staff_id in ("11", "91"):
        client = served.client(staff_id)
        assert "Only a supervisor" in client.post("/console/commands", json=ruling | {"id": staff_id}).text
        assert client.post("/console/supervisor/commands", json=ruling).status_code == 401
    supervisor = served.client("91", "/console/supervisor/session")
    assert supervisor.post("/console/supervisor/commands", json=ruling).json()["ok"]
    assert served.result(1).status == "void"


def test_wrong_pins_are_throttled_and_never_echoed(served):
    client = served.client()
    answers = [client.post("/console/session", json={"id": "11", "pin": "0000"}) for _ in range(7)]
    assert {answer.status_code for answer in answers} == {403}
    assert any("Too many wrong PINs" in answer.text for answer in answers)
    malformed = client.post("/console/session", json={"pin": "8642"})
    assert (malformed.status_code, "8642" in malformed.text) == (422, False)


def test_a_supervisor_at_the_console_is_its_dealer_and_cannot_rule_on_those_rounds(served):
    served.client("11")
    served.client("91")
    served.deal("QC 5S")  # The first is the burn for the change of dealer.
    assert (served.result().status, served.result().dealer_id) == ("held", "91")
    supervisor = served.client("91", "/console/supervisor/session")
    ruling = RULING | {"revision": served.result().revision}
    assert "You dealt that round" in supervisor.post("/console/supervisor/commands", json=ruling).text


def test_strangers_wrong_pins_do_not_keep_a_supervisor_from_a_signed_in_console(served, mosquitto):
    console, stranger, bus = served.client("11"), served.client(), Listener(mosquitto.url, "table-1")
    served.deal("5S")
    ruling = RULING | {"revision": served.result().revision}

    def is_throttled(guess):
        return any("Too many wrong PINs" in guess() for _ in range(7))

    wrong = {"id": "91", "pin": "0000"}
    assert is_throttled(lambda: bus.command("dealer", by="91", pin="0000")["error"])
    bus.client.stop()
    assert is_throttled(lambda: stranger.post("/console/supervisor/session", json=wrong).text)
    for path in ("/console/session", "/technician/session"):
        assert "Too many wrong PINs" in stranger.post(path, json=wrong).text

    assert console.post("/console/supervisor/session", json={"id": "91", "pin": "9999"}).status_code == 200
    assert console.post("/console/supervisor/commands", json=ruling).json()["ok"]
    assert is_throttled(lambda: console.post("/console/supervisor/session", json=wrong).text)


def test_a_handover_or_a_removal_ends_the_old_session(served):
    client = served.client("11")
    old = served.client()
    old.cookies.update(client.cookies)
    answer = client.post("/console/session", json={"id": "12", "pin": "2222"})
    assert {"httponly", "samesite=strict"} <= set(answer.headers["set-cookie"].lower().split("; "))
    assert old.post("/console/commands", json=BET).status_code == 401

    Staff(served.service.config.staff_file).remove("12")
    assert client.post("/console/commands", json=BET).status_code == 401


def test_signing_in_again_is_no_change_of_dealer(served):
    served.client("11")
    served.client("11")
    assert served.ask(lambda referee: (referee.dealer, referee.burns_due)) == ("11", 0)


def test_a_damaged_staff_file_does_not_stop_the_dealer_at_work(served):
    client = served.client("11")
    served.service.config.staff_file.write_text("{")
    assert client.post("/console/commands", json=BET).json()["ok"]
    assert client.get("/console/session").json()["person"]["id"] == "11"
    assert "is not a staff file" in served.client().get("/console/session").json()["detail"]


def test_a_malformed_command_is_answered_plainly(served):
    client = served.client("11")
    for body in (b"", b"[1]", b"\xff", json.dumps(BET | {"amount": 1.5}).encode()):
        reply = client.post("/console/commands", content=body).json()
        assert reply["ok"] is False
        assert reply["error"].endswith(".")
    assert client.get("/console/rounds/999").status_code == 404


def test_health_reports_a_lost_shoe(served):
    served.port.unplug()
    client = served.client()
    report = wait_for(lambda: (answer := client.get("/health")).status_code == 503 and answer.json())
    assert report["shoe"]["ok"] is False


@pytest.mark.filterwarnings("ignore::pytest.PytestUnhandledThreadExceptionWarning")
def test_health_reports_that_the_mqtt_thread_has_died(served, mosquitto, monkeypatch):
    monkeypatch.setattr("table_controller.table.service.parse_command", sys.exit)
    bus, client = Listener(mosquitto.url, "table-1"), served.client()
    bus.publish(BET)
    report = wait_for(lambda: (answer := client.get("/health")).status_code == 503 and answer.json())
    bus.client.stop()
    assert report["broker"]["state"] == "stopped"


def test_shadow_mode_has_no_display(serve_table):
    table = serve_table({"table.shadow": True})
    assert table.client().get("/display").status_code == 404
    with feed(table, "/display/feed") as display, pytest.raises(ConnectionClosed):
        display.recv(60)


def test_calibration_is_for_technicians_and_supervisors(serve_table):
    table = serve_table({"camera.source": "/dev/video-none"})
    dealer = table.client("11")
    assert dealer.get("/calibrate", headers={"accept": "text/html"}).headers["location"] == "/technician"
    assert dealer.post("/technician/session", json={"id": "11", "pin": "1111"}).status_code == 403
    technician = table.client("51", "/technician/session")
    assert technician.get("/calibrate").status_code == 200
    assert 'data-cards="AS"' in technician.get("/technician").text
    assert technician.post("/console/session", json={"id": "51", "pin": "5555"}).status_code == 403
