import math
from random import Random

import pytest

from table_controller.simulator.chips.side_optics import SideOptics
from table_controller.vision.layout import default_layout
from table_controller.vision.layout_file import LayoutError
from table_controller.vision.side.files import SideFiles
from table_controller.vision.side.fitting import fit_view
from table_controller.vision.side.places import insurance_mm
from table_controller.vision.side.view import Mark, SideView, rim, standard_views

LAYOUT = default_layout()
LEFT, RIGHT = standard_views().values()
WIDE = SideView(
    place_mm=(1200, 90), height_mm=250, bearing_deg=156, tilt_deg=20, roll_deg=3, field_deg=104, barrel=0.12
)


def marks_of(view, numbers=None):
    """As a technician makes them: a few pixels and millimetres out."""
    rng, boxes = Random(1), view.boxes_in_view(LAYOUT)
    return [
        Mark(
            box=number,
            picture=[each + rng.gauss(0, 0.0015) for each in view.to_picture(*box.circle_mm)],
            distance_mm=view.distance_mm(*box.circle_mm) + rng.gauss(0, 8)
            if box in (boxes[0], boxes[-1])
            else None,
        )
        for box, number in zip(boxes, numbers or [box.number for box in boxes], strict=True)
    ]


def test_a_view_agrees_with_the_simulators_sums_and_the_standard_two_see_every_box():
    for point in ((900, 880, 0), (1680, 313, 60)):
        x, y = RIGHT.to_picture(*point)
        assert (x * 1920 - 0.5, y * 1080 - 0.5) == pytest.approx(SideOptics("", RIGHT).project(point)[0])
    assert WIDE.to_felt(*WIDE.to_picture(1500, 600)) == pytest.approx((1500, 600))
    assert [[box.number for box in view.boxes_in_view(LAYOUT)] for view in (RIGHT, LEFT)] == [
        [1, 2, 3, 4],
        [4, 5, 6, 7],
    ]


@pytest.mark.parametrize("true", [LEFT, RIGHT, WIDE])
def test_marked_circles_and_three_measures_give_the_view(true, tmp_path):
    files = SideFiles(tmp_path, "left")
    files.save_view(fit_view(LAYOUT, marks_of(true), true.height_mm + 5, 16 / 9))
    view = files.view()
    for box in true.boxes_in_view(LAYOUT):
        for place in (*rim(box.circle_mm, 80), insurance_mm(box)):
            assert math.dist(view.to_felt(*true.to_picture(*place)), place) < 18
        assert view.chip_px(*box.circle_mm, 1080) == pytest.approx(
            true.chip_px(*box.circle_mm, 1080), rel=0.05
        )
    assert (view.misfit(LAYOUT), "where the layout has it" in view.misfit(default_layout(5))) == ("", True)


@pytest.mark.parametrize(
    ("marks", "height_mm", "message"),
    [
        (marks_of(RIGHT)[:2], 300, "at least 3"),
        (marks_of(RIGHT, [4, 3, 2, 1]), 300, "dealer's left hand"),
        (marks_of(RIGHT, [1, 2, 3, 5]), 300, "its own box's number"),
        (marks_of(RIGHT, [6, 7, 8, 9]), 300, "no box 9"),
    ],
)
def test_marks_that_cannot_be_right_are_refused(marks, height_mm, message):
    with pytest.raises(LayoutError, match=message):
        fit_view(LAYOUT, marks, height_mm, 16 / 9)


def test_a_file_that_was_edited_wrongly_says_where(tmp_path):
    files = SideFiles(tmp_path, "left")
    assert (files.view(), files.chips()) == (None, b"")
    files.save_view(LEFT)
    files.view_path.write_text(files.view_path.read_text().replace("height_mm = 300", "height_mm = 30"))
    with pytest.raises(LayoutError, match=r"side-left.toml cannot be used: height_mm.*/calibrate/side/left"):
        files.view()
