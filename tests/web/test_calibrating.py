"""Calibrating a whole table: its camera's process, its journal and its page."""

import contextlib
import itertools
import threading

import pytest

from benchmarks.camera_stream import NetworkCamera
from benchmarks.servers import wait_for
from table_controller.journal.reader import JournalReader
from table_controller.table.service import TableService
from table_controller.vision.frames import to_jpeg
from table_controller.vision.layout_file import save_layout
from tests.vision.felt_stage import LAYOUT, Stage, at


def mode(table):
    return table.ask(lambda referee: referee.mode)


def journalled(table, kind):
    with JournalReader(table.service.config.data) as journal:
        return [entry.data for entry in journal.entries() if entry.kind == kind]


@contextlib.contextmanager
def filming():
    """A network camera, whose `showing` is an empty felt until it is set to `dealt`."""
    stage, over = Stage(), threading.Event()
    with NetworkCamera() as camera:
        stage.wait(0.4)
        camera.showing = [to_jpeg(frame) for frame, _ in stage.frames()]
        stage.deal("QH", at(3))
        stage.wait(0.4)
        camera.dealt = [to_jpeg(frame) for frame, _ in stage.frames()][-4:]

        def send():
            for number in itertools.takewhile(lambda _: not over.wait(0.1), itertools.count()):
                frames = camera.showing
                camera.send(frames[number % len(frames)])

        sender = threading.Thread(target=send)
        sender.start()
        try:
            yield camera
        finally:
            over.set()
    sender.join()


@pytest.fixture
def table(serve_table):
    return serve_table({"camera.source": "/dev/video-none"})


def test_a_test_deal_is_no_round_and_a_save_no_camera_fault(serve_table, browser, tmp_path, monkeypatch):
    # On a busy computer the camera's process may fall behind, which is a fault of another kind.
    monkeypatch.setattr("table_controller.vision.link._STALL_S", 60)
    save_layout(LAYOUT, tmp_path / "layout.toml")
    with filming() as camera, browser.new_page() as page:
        table = serve_table({"camera.source": camera.url, "camera.layout": tmp_path / "layout.toml"})
        wait_for(lambda: table.service.health()["camera"]["ok"], "the camera", 120)
        page.set_default_timeout(60_000)
        page.request.post(f"{table.url}/technician/session", data={"id": "51", "pin": "5555"})
        page.goto(f"{table.url}/calibrate#test")
        page.get_by_text("Play is stopped").wait_for()
        assert mode(table) == "inspecting"

        def sightings():
            return [each for each in journalled(table, "sighting") if each["sighting"] == "card_rested"]

        camera.showing = camera.dealt
        wait_for(sightings, "the test card", 120)
        page.get_by_role("button", name="Save").click()
        page.get_by_text("Saved to").wait_for()
        wait_for(lambda: len(sightings()) == 2, "the test card again", 120)
        page.goto(f"{table.url}/technician")
        wait_for(lambda: mode(table) == "playing", "play to resume", 30)

        assert journalled(table, "flag") == []
        assert [each["state"] for each in journalled(table, "health") if each["device"] == "camera"] == ["ok"]
        assert table.ask(lambda referee: (referee.round, referee.has_begun)) == (1, False)
        assert table.result().marks == ()


def test_in_mid_round_nothing_is_stopped_or_saved(table):
    technician = table.client("51", "/technician/session")
    table.key("bet", box=1, amount="100")
    layout = technician.get("/calibrate/layout").json()
    for answer in (
        technician.post("/calibrate/stop-play"),
        technician.post("/calibrate/layout", json=layout),
    ):
        assert (answer.status_code, "A round is in play" in answer.text) == (409, True)
    assert technician.get("/calibrate/report").json()["is_stopped"] is False
    assert not table.service.config.layout_file.exists()

    table.deal("AS 9D KH")
    assert technician.post("/calibrate/stop-play").status_code == 409
    table.key("clear")
    assert (technician.post("/calibrate/stop-play").status_code, mode(table)) == (200, "inspecting")


def test_a_page_that_falls_silent_gives_the_table_back_as_it_was(table, monkeypatch):
    monkeypatch.setattr("table_controller.table.calibrating.LEASE_S", 0)
    table.key("table", mode="paused")
    table.client("51", "/technician/session").post("/calibrate/stop-play").raise_for_status()
    wait_for(lambda: mode(table) == "paused")
    assert [each["command"]["mode"] for each in journalled(table, "command")] == [
        "paused",
        "inspecting",
        "paused",
    ]


def test_the_dealers_own_choice_of_mode_stands(table):
    technician = table.client("51", "/technician/session")
    technician.post("/calibrate/stop-play").raise_for_status()
    table.key("table", mode="playing")
    assert technician.get("/calibrate/report").json()["is_stopped"] is False
    table.key("table", mode="closed")
    technician.post("/calibrate/resume-play").raise_for_status()
    table.service.calibrating.resume_if_due()
    assert mode(table) == "closed"


def test_a_restart_does_not_leave_the_table_stopped(table):
    table.client("51", "/technician/session").post("/calibrate/stop-play").raise_for_status()
    assert mode(table) == "inspecting"
    table.service.stop()
    with TableService(table.service.config) as again:
        wait_for(lambda: again.ask(lambda controller: controller.referee.mode) == "playing")
