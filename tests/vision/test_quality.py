from functools import cache

import cv2
import numpy as np

from table_controller.vision.layout import Cards, View
from table_controller.vision.quality import check_picture
from tests.vision.felt_stage import LAYOUT, Stage, at


@cache
def picture():
    stage = Stage()
    for zone in (1, 4, "dealer"):
        stage.put("9D", at(zone))
    return next(stage.frames())[0]


def faults(frame, layout=LAYOUT):
    return {finding.what: finding.message for finding in check_picture(frame, layout) if not finding.ok}


def test_a_good_picture_with_cards_on_it_passes():
    assert faults(picture()) == {}


def test_a_mirrored_picture_fails_once_it_holds_cards():
    assert faults(cv2.flip(picture(), 1)).keys() == {"mirror"}


def test_standard_indices_are_too_small_at_1080p():
    found = faults(picture(), LAYOUT.model_copy(update={"cards": Cards(index_mm=7)}))
    assert "too small at boxes 1, 2, 3, 4, 5, 6, 7 and the dealer's area" in found["card size"]


def test_blur_is_found_where_it_is():
    frame = picture().copy()
    frame[:, 1300:] = cv2.GaussianBlur(frame[:, 1300:], (0, 0), 2.5)
    assert faults(frame).keys() == {"focus"} and "blurred at box 1." in faults(frame)["focus"]


def test_glare_is_found_where_it_is():
    x, y = LAYOUT.to_picture(*at(6, 0, 100)[:2])
    rows, columns = np.ogrid[:1080, :1920]
    glare = 200 * np.exp(-((columns - 1920 * x) ** 2 + (rows - 1080 * y) ** 2) / 80**2)
    assert "glare at box 6." in faults((picture() + glare[..., None]).clip(0, 255).astype(np.uint8))["glare"]


def test_a_box_out_of_the_picture_and_a_dark_picture_are_found():
    view = View(felt_mm=LAYOUT.view.felt_mm, picture=((0.1, 0), (1.1, 0), (1.1, 1), (0.1, 1)))
    assert "cuts off box 1." in faults(picture(), LAYOUT.model_copy(update={"view": view}))["framing"]
    assert faults(picture() >> 4).keys() == {"light"}
