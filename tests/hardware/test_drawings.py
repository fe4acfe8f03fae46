"""The drawings and the camera tables say what the program assumes."""

import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from hardware.tools.camera_plan import Plan
from hardware.tools.draw_layout import draw
from table_controller.vision.layout import Mask, default_layout
from table_controller.vision.reader import SMALLEST_INDEX_PX

HARDWARE = Path(__file__).parents[2] / "hardware"
WIDTHS_MM = (1500, 1800, 2100)


def drawing(name):
    root = ElementTree.parse(HARDWARE / "drawings" / name).getroot()
    return root, {shape.get("id"): shape for shape in root.iter()}


def points(shape):
    return tuple(tuple(map(float, point.split(","))) for point in shape.get("points").split())


def test_the_layout_is_the_default_one_at_full_size():
    layout, (root, shapes) = default_layout(), drawing("layout.svg")
    assert [root.get("width"), root.get("height")] == [
        f"{size}mm" for size in root.get("viewBox").split()[2:]
    ]
    assert points(shapes["dealer"]) == layout.dealer.outline_mm
    assert len(layout.boxes) == 7
    for box in layout.boxes:
        circle = [float(shapes[f"circle-{box.number}"].get(key)) for key in ("cx", "cy", "r")]
        assert circle == [*box.circle_mm, box.circle_radius_mm]
        assert points(shapes[f"box-{box.number}"]) == box.outline_mm
        assert {layout.zone_at(*corner) for corner in points(shapes[f"box-{box.number}-card"])} == {
            box.number
        }
    assert (HARDWARE / "drawings/layout.svg").read_text() == draw(layout)


def test_a_masks_name_stays_text():
    mask = Mask(name="<b> & co", outline_mm=((0, 0), (9, 0), (9, 9)))
    svg = ElementTree.fromstring(draw(default_layout().model_copy(update={"masks": (mask,)})))
    assert mask.name in svg.itertext()


def test_the_drawn_camera_sees_the_default_felt_and_no_lamp_in_it():
    _, shapes = drawing("placement.svg")
    (camera_x, camera_y), (left, felt_y), (right, _) = points(shapes["view"])
    assert 5 * (right - left) == max(x for x, _ in default_layout().view.felt_mm)
    for lamp_x, lamp_y in points(shapes["light"])[::2]:
        camera_height, lamp_height = felt_y - camera_y, felt_y - lamp_y
        reflection_x = camera_x + (lamp_x - camera_x) * camera_height / (camera_height + lamp_height)
        assert not left <= reflection_x <= right


def test_a_plan_worked_by_hand():
    plan = Plan(width_mm=2000, index_mm=12, height_mm=1000)
    assert (plan.view_deg, plan.focal_length_mm(8)) == (pytest.approx(90), 4)
    assert plan.pixels_across == pytest.approx(200 * SMALLEST_INDEX_PX, abs=1)


def test_the_camera_page_follows_the_readers_smallest_index():
    page = (HARDWARE / "camera.md").read_text()
    assert f"{SMALLEST_INDEX_PX:.0f} pixels tall" in page
    rows = re.findall(r"(?m)^\| ([\d,]+) mm[^|]*\| (.*) \|$", page)
    assert len(rows) == 8
    for size, cells in rows[:4]:
        assert cells.split(" | ") == [Plan(width, int(size)).resolution for width in WIDTHS_MM]
    for size, cells in rows[4:]:
        plans = [Plan(width, 14, int(size.replace(",", ""))) for width in WIDTHS_MM]
        assert cells.split(" | ") == [
            f"{plan.view_deg:.0f}°, {plan.focal_length_mm():.1f} mm" for plan in plans
        ]


@pytest.mark.parametrize("page", sorted(page.name for page in HARDWARE.glob("*.md")))
def test_every_file_that_a_page_names_exists(page):
    text = (HARDWARE / page).read_text()
    for path in re.findall(r"\bhardware/([\w/.*-]+)", text):
        assert list(HARDWARE.glob(path)), path
