"""The calibration page in Chromium, over the real watcher and reader."""

import functools
import itertools
import math
import threading

import httpx
import pytest
from fastapi import HTTPException, Request

from table_controller.table.calibrating import Calibrating
from table_controller.vision.eye import Eye
from table_controller.vision.layout import default_layout
from table_controller.vision.layout_file import load_layout
from table_controller.vision.sightings import CameraHealth
from table_controller.web import calibration, site
from table_controller.web.server import WebServer
from tests.vision.felt_stage import LAYOUT, Stage, at


@functools.cache
def frames():
    stage = Stage()
    for face, zone in (("AS", 1), ("TD", 4), ("7C", 7), ("KH", "dealer")):
        stage.put(face, at(zone))
    stage.wait(0.8)
    return list(stage.frames())


class StagedCamera:
    """Watches the same short film under each layout, when the page first asks what is on the felt."""

    health = CameraHealth(0, "ok", 10)

    def __init__(self, folder):
        self._eye, self._lock = Eye(default_layout(), folder), threading.Lock()
        self._report, self._clock = None, itertools.count(0, 0.1)
        self.frames = frames()[:1]  # Enough, until a test wants its cards read.

    @property
    def layout(self):
        return self._eye.layout

    def set_layout(self, layout):
        with self._lock:
            self._eye.calibrate(layout)
            self._report = None

    def snapshot(self, drawn):
        with self._lock:
            return self._report and self._jpeg

    def inspect(self):
        with self._lock:
            if self._report is None:
                for (frame, _), at_s in zip(self.frames, self._clock, strict=False):
                    self._eye.see(frame, at_s, at_s)
                self._report, self._jpeg = self._eye.inspect(), self._eye.snapshot()
            return self._report


def authorise(request: Request):
    if "technician" not in request.cookies:
        raise HTTPException(401)


@pytest.fixture
def served(tmp_path):
    app, camera = site.new_app(), StagedCamera(tmp_path)
    closed_table = Calibrating(tmp_path, lambda: ("closed", True), None)
    app.include_router(
        calibration.router(camera, closed_table, tmp_path / "layout.toml", authorise, lambda: 7)
    )
    with WebServer(app, "127.0.0.1", 0) as server:
        yield server.url, camera


@pytest.fixture
def page(browser, served):
    context = browser.new_context(viewport={"width": 1500, "height": 860})
    context.add_cookies([{"name": "technician", "value": "1", "url": served[0]}])
    page, errors = context.new_page(), []
    page.set_default_timeout(60_000)
    page.on("pageerror", errors.append)
    page.goto(f"{served[0]}/calibrate")
    page.get_by_text("Camera ok").wait_for()
    yield page
    context.close()
    assert not errors


def drag(page, handle, felt_mm, to_picture=LAYOUT.to_picture):
    """To where that point of the real felt is in the picture."""
    picture, (x, y) = page.locator("#drawing").bounding_box(), to_picture(*felt_mm)
    page.get_by_role("button", name=handle, exact=True).hover()
    page.mouse.down()
    page.mouse.move(picture["x"] + x * picture["width"], picture["y"] + y * picture["height"], steps=2)
    page.mouse.up()


def save(page):
    page.get_by_role("button", name="Save").click()
    page.get_by_text("The table is using it").wait_for()


def test_four_drags_fit_the_table_and_a_test_deal_shows_each_card_at_its_box(page, served, tmp_path):
    for number in (1, 4, 7):
        drag(page, f"Circle {number}", LAYOUT.boxes[number - 1].circle_mm)
    drag(page, "Middle of the chip float's front", (900, 135))
    served[1].frames = frames()
    save(page)
    fitted = load_layout(tmp_path / "layout.toml")
    assert served[1].layout == fitted
    for _, area in LAYOUT.areas():
        assert math.dist(fitted.to_felt(*LAYOUT.to_picture(*area.anchor_mm)), area.anchor_mm) < 4
    page.get_by_role("link", name="Test deal").click()
    for zone, name in ((1, "spades"), (4, "diamonds"), (7, "clubs"), ("dealer", "hearts")):
        page.locator(f'[data-zone="{zone}"]').get_by_label(name).wait_for()
    assert page.locator("#dealt .card").count() == 4
    page.get_by_text("The picture is sharp").wait_for()


def test_three_points_on_a_straight_edge_undo_a_wide_lens(page, tmp_path):
    def through_lens(x_mm, y_mm):
        """By Brown's polynomial, which is not the layout's model."""
        x, y = LAYOUT.to_picture(x_mm, y_mm)
        radius_squared = ((16 * (x - 0.5)) ** 2 + (9 * (y - 0.5)) ** 2) / (8**2 + 4.5**2)
        scale = 1 - 0.15 * radius_squared + 0.02 * radius_squared**2
        return 0.5 + (x - 0.5) * scale, 0.5 + (y - 0.5) * scale

    def worst_mm():
        save(page)
        fitted = load_layout(tmp_path / "layout.toml")
        points = [point for _, area in LAYOUT.areas() for point in area.outline_mm]
        return max(math.dist(fitted.to_felt(*through_lens(*point)), point) for point in points)

    for number in (1, 4, 7):
        drag(page, f"Circle {number}", LAYOUT.boxes[number - 1].circle_mm, through_lens)
    drag(page, "Middle of the chip float's front", (900, 135), through_lens)
    assert worst_mm() > 20
    page.get_by_role("link", name="Straighten").click()
    for handle, x_mm in (("One end", 50), ("Other end", 1750), ("Between", 800)):
        drag(page, handle, (x_mm, 0), through_lens)
    assert worst_mm() < 4
    drag(page, "Between", (900, 135), through_lens)
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Save", exact=True).wait_for()


def test_a_box_is_adjusted_a_mask_added_and_a_slip_undone(page, tmp_path):
    page.get_by_role("link", name="Adjust the boxes").click()
    page.get_by_role("button", name="Box 3").click()
    drag(page, "Circle", (1300, 800))
    drag(page, "First card", (900, 250))
    page.get_by_role("button", name="Save").click()
    page.get_by_text("Not saved:").wait_for()
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("button", name="Add a mask").click()
    page.get_by_role("button", name="Whole mask").press("Shift+ArrowRight")
    save(page)
    saved, standard = load_layout(tmp_path / "layout.toml"), default_layout()
    assert math.dist(saved.boxes[2].circle_mm, standard.to_felt(*LAYOUT.to_picture(1300, 800))) < 3
    assert saved.boxes[2].anchor_mm == standard.boxes[2].anchor_mm
    assert (saved.masks[-1].name, saved.masks[-1].outline_mm[0][0]) == ("mask 1", 868)


def test_a_five_box_table_seen_from_the_other_side(page, tmp_path):
    page.get_by_label("Boxes on this table").select_option("5")
    page.get_by_role("button", name="Circle 5").wait_for()
    page.get_by_role("button", name="Turn a quarter").click(click_count=2)
    save(page)
    saved = load_layout(tmp_path / "layout.toml")
    assert len(saved.boxes) == 5
    page.get_by_text("the layout has 5 and the rules have 7").wait_for()
    assert saved.to_picture(0, 0) == pytest.approx((1, 1), abs=0.001)


def test_nothing_is_served_or_saved_without_a_sign_in(served, tmp_path):
    with httpx.Client(base_url=served[0], trust_env=False) as client:
        for path in ("", "/picture.jpg", "/report", "/layout"):
            assert client.get(f"/calibrate{path}").status_code == 401
        assert client.post("/calibrate/layout", json=default_layout().model_dump()).status_code == 401
        client.cookies["technician"] = "1"
        assert client.post("/calibrate/layout", json={"version": 1}).status_code == 422
        assert client.get("/calibrate/static/routes.py").status_code == 404
    assert not (tmp_path / "layout.toml").exists()
