"""Real tables, Mosquitto, the floor and Chromium together."""

import re
import signal
import socket
import ssl
import subprocess
import sys
import time

import httpx
import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from benchmarks.floor_process import FloorProcess
from benchmarks.servers import free_port, wait_for
from table_controller.cli.main import build_app
from table_controller.floor import incident_file, schema
from tests.floor.rig import OVERDRAW, PLAYER_WINS, SUPERVISOR
from tests.web.floor.live_table import LiveTable

playwright = pytest.importorskip("playwright.sync_api")
expect = playwright.expect
expect.set_options(timeout=60_000)


def test_a_mistake_goes_from_the_felt_to_a_closed_and_exported_incident(
    running, mosquitto, floor, open_as, tmp_path
):
    table = LiveTable(running, tmp_path, mosquitto, "T1")
    table.service.ask(lambda controller: setattr(controller.books, "track_of", lambda _: 7))
    page = open_as("surveillance", "/surveillance")
    page.get_by_role("heading", name="Queue").click()
    expect(page.locator("#sound")).to_have_text("Sound is on")

    table.play(OVERDRAW)
    expect(page.locator("tr.open")).to_contain_text("CCTV 114")
    assert page.evaluate("tones") > 0
    page.locator("tr.open a").click()
    expect(page.locator(".verdict")).to_contain_text("gives the house 200.00")
    expect(page.locator("#felt .in-question")).to_have_attribute("data-card", "4D")

    table.film(1)
    revision = table.service.ask(lambda controller: controller.referee.result(1).revision)
    table.key(
        SUPERVISOR, do="ruling", action="burn", round=1, revision=revision, flag=1, why="One card too many"
    )
    expect(page.locator("aside")).to_contain_text("One card too many")
    expect(page.locator("#scrub")).to_have_attribute("max", "2")
    expect(page.locator(".heading .status")).to_have_text("Open")
    expect(page.locator("#outline polygon")).to_have_attribute("points", re.compile("^0.4,0.2 "))
    for _ in range(2):
        page.keyboard.press("ArrowLeft")
    expect(page.locator(".steps [aria-current]")).to_contain_text("Read 8♣")
    expect(page.locator("#felt .card")).to_have_count(4)
    page.locator("#scrub").fill("0")
    expect(page.locator("#frame")).to_have_js_property("naturalWidth", 160)
    expect(page.locator("#outline polygon")).to_have_attribute("points", "")

    page.get_by_role("button", name="Take it").click()
    expect(page.locator(".heading .status")).to_have_text("Taken by surveillance")
    page.get_by_label("Note or reason").fill("The dealer drew on 17.")
    page.get_by_role("button", name="Confirm").click()
    expect(page.locator(".heading .status")).to_have_text("Confirmed")
    with page.expect_download() as download:
        page.get_by_role("link", name="Export incident").click()
    download.value.save_as(tmp_path / "incident.html")
    assert incident_file.verify(tmp_path / "incident.html").pictures >= 2
    page.goto((tmp_path / "incident.html").as_uri())
    expect(page.locator(".trail")).to_contain_text("The dealer drew on 17.")


def test_the_pit_puts_held_and_silent_tables_first_and_flags_a_round(
    running, mosquitto, floor, open_as, tmp_path
):
    tables = [LiveTable(running, tmp_path, mosquitto, name) for name in ("T1", "T2", "T3")]
    page = open_as("pit", "/pit")
    tables[0].play(f"dealer {PLAYER_WINS}")
    tables[2].play(OVERDRAW)
    expect(page.locator(".tile.held")).to_contain_text("4♦")
    expect(page.locator("[data-table=T1] .takings")).to_have_text("-100")
    expect(page.locator("[data-table=T1] .hand.win")).to_contain_text("20")
    tables[1].running.close()
    expect(page.locator(".tile.silent")).to_contain_text("Blackjack T2")
    expect(page.locator(".tile").last).to_have_attribute("data-table", "T1")

    page.locator("[data-table=T1]").click()
    page.get_by_role("link", name="Round 1").click()
    page.get_by_label("Why").fill("The player says that it was a split")
    page.get_by_role("button", name="Flag it").click()
    expect(page.get_by_role("status")).to_contain_text("Flagged")
    expect(open_as(None, "/tables/T1/display").locator('[data-card="QS"]')).to_be_visible()


def test_a_note_outlasts_new_evidence_and_the_end_of_a_sign_in(running, mosquitto, floor, open_as, tmp_path):
    table = LiveTable(running, tmp_path, mosquitto, "T1")
    table.play(OVERDRAW)
    page = open_as("surveillance", "/surveillance")
    page.set_viewport_size({"width": 820, "height": 1100})
    expect(page.locator("tr.open")).to_be_visible()
    assert page.locator(".list").evaluate("list => list.scrollWidth <= list.clientWidth")
    page.locator("tr.open a").click()
    note = page.get_by_label("Note or reason")
    note.fill("Half a thought")
    table.film(1)
    page.get_by_role("link", name="Show it").click()
    expect(page.locator("#scrub")).to_be_visible()
    expect(note).to_have_value("Half a thought")

    for enabled in (False, True):
        floor.desk.accounts.set_enabled("surveillance", enabled, "test", time.time())
    expect(page.get_by_text("Your sign-in has ended")).to_be_visible()
    page.get_by_role("button", name="Enter as surveillance").click()
    expect(note).to_have_value("Half a thought")
    page.get_by_role("button", name="Add note").dblclick()
    expect(page.locator(".trail .note")).to_have_count(1)
    expect(note).to_have_value("")


def test_a_floor_process_outlasts_postgresql_mosquitto_and_its_own_death(
    running, mosquitto, postgres, tmp_path
):
    table = LiveTable(running, tmp_path, mosquitto, "T1")
    floor = running.enter_context(FloorProcess(mosquitto.url, tmp_path / "floor", postgres.new_database()))
    for stop, start in ((postgres.stop, postgres.start), (mosquitto.stop, mosquitto.start)):
        stop()
        table.play(OVERDRAW)
        wait_for(lambda: not floor.is_healthy(), "the floor to say so")
        start()
        wait_for(floor.is_healthy)
    floor.process.kill()
    table.play(OVERDRAW)
    floor.start()
    wait_for(lambda: floor.heads() == {"T1": table.head.hash}, "the archive to be complete")
    with floor.database.reading() as connection:
        assert connection.scalars(select(schema.incidents.c.code)).all() == ["dealer_overdraw"] * 3


def test_the_command_serves_https_feeds_the_watchdog_and_stops_cleanly(mosquitto, tmp_path, running):
    certificate, key, port = tmp_path / "floor.pem", tmp_path / "floor.key", free_port()
    make = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=floor"
    names = ["-addext", "subjectAltName=IP:127.0.0.1", "-out", certificate, "-keyout", key]
    subprocess.run([*make.split(), *names], check=True, capture_output=True)
    added = run_floor(
        "--data", tmp_path, "add-account", "Ann", "--role", "admin", input="\ufeffcorrect horse\r\n"
    )
    assert added.exit_code == 0
    systemd = running.enter_context(socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM))
    systemd.bind(f"\0floor-{port}")
    systemd.settimeout(60)
    options = ["--data", tmp_path, "--port", str(port), "--tls-certificate", certificate, "--tls-key", key]
    environment = {"NOTIFY_SOCKET": f"@floor-{port}", "TABLE_CONTROLLER_FLOOR_BROKER": mosquitto.url}
    process = subprocess.Popen([sys.executable, "-m", "table_controller", "floor", *options], env=environment)
    running.callback(process.kill)
    heard = set()
    while heard != {b"READY=1", b"WATCHDOG=1"}:
        heard.add(systemd.recv(100))

    trust = ssl.create_default_context(cafile=certificate)
    with httpx.Client(
        base_url=f"https://127.0.0.1:{port}", verify=trust, trust_env=False, timeout=60
    ) as client:
        assert "Enter as" not in client.get("/sign-in").text
        assert (
            "Secure"
            in client.post("/sign-in", data={"name": "ann", "password": "correct horse"}).headers[
                "set-cookie"
            ]
        )
        assert (
            client.get("/pit").status_code == 200 and "floor_backlog_entries 0" in client.get("/metrics").text
        )
    process.send_signal(signal.SIGTERM)
    assert process.wait(60) == 0


def run_floor(*arguments, input=None):
    command = ["floor", *map(str, arguments)]
    return CliRunner().invoke(build_app(("floor",)), command, input=input, catch_exceptions=False)


def test_the_command_refuses_bad_settings_plainly(tmp_path):
    serve = ("--data", tmp_path, "--broker", f"mqtt://127.0.0.1:{free_port()}")
    for arguments, words in (
        ((), "give --broker"),
        (("--broker", "http://127.0.0.1"), "mqtt://HOST:PORT"),
        ((*serve, "--time-zone", "Paris"), "Europe/Paris"),
        ((*serve, "--prefix", "a/#"), "--prefix"),
        ((*serve, "--broker-ca", "ca.pem"), "mqtts://"),
        (("accounts", "--data", tmp_path / "elsewhere"), "there is no archive"),
        (("add-account", "ann", "--role", "pit", "--data", tmp_path), "10 to 256"),
        (("disable-account", "bo", "--data", tmp_path), "no account called bo"),
    ):
        result = run_floor(*arguments, input="")
        assert result.exit_code == 2 and words in result.output, arguments
