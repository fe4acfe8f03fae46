"""A technician sets up a side camera in Chromium, on a whole table with the camera's own process."""

import contextlib
import itertools
import threading

from benchmarks.camera_stream import NetworkCamera
from benchmarks.servers import wait_for
from table_controller.journal.reader import JournalReader
from table_controller.simulator.chips.side_optics import SideOptics
from table_controller.vision.frames import to_jpeg
from table_controller.vision.side.view import SideView
from tests.vision.side.chip_stage import LAYOUT, ChipStage, near

VIEW = SideView(place_mm=(620, 90), height_mm=300, bearing_deg=121, tilt_deg=17, field_deg=54)
OPTICS = SideOptics("right", VIEW, 1280, 720)


@contextlib.contextmanager
def filming():
    """A network camera. Its `show` changes the stack that stands in circle 2."""
    stage, over = ChipStage(OPTICS), threading.Event()

    def show(values):
        stage.show.pieces.clear()
        if values:
            stage.put(values, near(2))
        camera.showing = [to_jpeg(frame, 92) for frame, _ in stage.frames(0.2)]

    def send():
        for number in itertools.takewhile(lambda _: not over.wait(0.1), itertools.count()):
            camera.send(camera.showing[number % 2])

    with NetworkCamera() as camera:
        camera.show, sender = show, threading.Thread(target=send)
        show([])
        sender.start()
        try:
            yield camera
        finally:
            over.set()
    sender.join()


def calibrate(page):
    page.get_by_role("button", name="Circle 1").click()
    page.locator("#picture").wait_for()
    picture = page.locator("#drawing").bounding_box()
    for box in LAYOUT.boxes[:3]:
        x, y = VIEW.to_picture(*box.circle_mm)
        page.mouse.click(picture["x"] + x * picture["width"], picture["y"] + y * picture["height"])
    page.get_by_label("up to the lens").fill("300")
    for box in (LAYOUT.boxes[0], LAYOUT.boxes[2]):
        page.get_by_label(f"To circle {box.number}").fill(f"{VIEW.distance_mm(*box.circle_mm):.0f}")
    page.keyboard.press("Tab")
    page.get_by_role("button", name="Save").click()
    page.get_by_text("It reads boxes 1, 2, 3").wait_for()


def test_a_camera_is_calibrated_and_taught_and_shows_nothing_in_play(serve_table, browser, monkeypatch):
    monkeypatch.setattr("table_controller.vision.link._STALL_S", 60)
    with filming() as camera, browser.new_page(viewport={"width": 1500, "height": 860}) as page:
        table = serve_table(
            {"camera.source": "/dev/video-none", "side_cameras.right": {"source": camera.url}}
        )
        wait_for(
            lambda: table.service.health().get("camera_right", {}).get("state") == "uncalibrated",
            "the camera",
            120,
        )
        errors = []
        page.on("pageerror", errors.append)
        page.set_default_timeout(60_000)
        assert page.request.get(f"{table.url}/calibrate/side/right/picture.jpg").status == 401
        page.request.post(f"{table.url}/technician/session", data={"id": "51", "pin": "5555"})
        assert page.request.get(f"{table.url}/calibrate/side/right/picture.jpg").status == 204
        page.goto(f"{table.url}/technician")
        page.get_by_role("link", name="Calibrate right").click()
        calibrate(page)

        page.get_by_role("link", name="Enrol the chips").click()
        page.locator('[data-amount="5"]').get_by_role("button", name="Enrol").click()
        page.get_by_text("No stack stands in any of circles 1, 2, 3").wait_for()
        for value, count in ((5, 10), (25, 9)):
            camera.show([value] * count)
            page.locator("#read").get_by_text(f"{count} chips").wait_for()
            page.locator(f'[data-amount="{value}"]').get_by_role("button", name="Enrol").click()
            page.locator("#read").get_by_text(f"{count} chips, {value * count}").wait_for()
        camera.show([25, 25, 5])
        page.locator("#read").get_by_text("3 chips, 55").wait_for()
        page.goto(f"{table.url}/technician")
        wait_for(lambda: table.ask(lambda referee: referee.mode) == "playing", "play to resume")

        table.play("bet:2 KS")
        assert page.request.get(f"{table.url}/calibrate/side/right/picture.jpg").status == 204
        assert page.request.post(f"{table.url}/calibrate/chips/forget", data={"amount": "5"}).status == 409
        assert 'table_device_up{device="camera_right"} 1' in table.service.metrics().decode()
    with JournalReader(table.service.config.data) as journal:
        seen = [entry.data for entry in journal.entries() if entry.kind == "sighting"]
    assert [each["stacks"] for each in seen if each.get("stacks")][-1][0]["amount"] == "55"
    assert len({each["taught"] for each in seen if each.get("state") == "ok"}) == 3
    assert not errors
