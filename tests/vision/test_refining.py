import math
import random

from hypothesis import given
from hypothesis import settings as hypothesis_settings
from hypothesis import strategies as st

from table_controller.vision.layout import Mask, default_layout
from table_controller.vision.refining import LANDINGS_USED, LEAST_LANDINGS, MOST_DRIFT_MM, Landing, refined

LAYOUT = default_layout()
ZONES = [zone for zone, _ in LAYOUT.areas()]


def askew(point):
    """Where it really is, if the layout is turned by a degree and a half and shifted."""
    real = (complex(*point) - (900 + 500j)) * (1 + 0.026j) + (912 + 508j)
    return real.real, real.imag


def dealt(place, rounds, zones=ZONES, tossed=0.0):
    luck = random.Random(1)
    for zone in zones * rounds:
        spread = 150 if luck.random() < tossed else 10
        yield Landing(zone, *(luck.gauss(each, spread) for each in place(LAYOUT.area(zone).anchor_mm)))


def errors_mm(layout):
    return {
        zone: math.dist(area.anchor_mm, askew(LAYOUT.area(zone).anchor_mm)) for zone, area in layout.areas()
    }


def test_a_layout_that_is_25_mm_off_comes_within_8_though_some_cards_are_tossed():
    assert max(errors_mm(LAYOUT).values()) > 25
    assert max(errors_mm(refined(LAYOUT, dealt(askew, 30, tossed=0.1))).values()) < 8


def test_an_idle_box_follows_its_neighbours_and_no_gap_opens_between_them():
    layout = refined(LAYOUT, dealt(askew, 30, [1, 3, 4]))
    assert errors_mm(layout)[2] < errors_mm(LAYOUT)[2] / 2
    assert layout.boxes[0].outline_mm[2:] == layout.boxes[1].outline_mm[1::-1]


def test_a_few_landings_move_nothing_and_old_ones_are_forgotten():
    assert refined(LAYOUT, dealt(askew, LEAST_LANDINGS - 1)) == LAYOUT
    true = [Landing(zone, *area.anchor_mm) for zone, area in LAYOUT.areas()] * LANDINGS_USED
    assert refined(LAYOUT, [*dealt(askew, 100), *true]) == LAYOUT


def test_an_anchor_is_not_led_under_a_mask():
    mask = Mask(name="logo", outline_mm=((910, 700), (960, 700), (960, 800), (910, 800)))
    layout = LAYOUT.model_copy(update={"masks": (mask,)})
    assert refined(layout, [Landing(4, 930, 760)] * 30) == layout


@hypothesis_settings(max_examples=30)
@given(st.lists(st.builds(Landing, st.sampled_from([*ZONES, 9]), *[st.floats(-5000, 5000)] * 2), max_size=20))
def test_nothing_drifts_past_the_bound(landings):
    layout = refined(LAYOUT, landings * 30)
    assert (layout.view, layout.masks) == (LAYOUT.view, LAYOUT.masks)
    for (_, before), (_, after) in zip(LAYOUT.areas(), layout.areas(), strict=True):
        moves = map(math.dist, (before.anchor_mm, *before.outline_mm), (after.anchor_mm, *after.outline_mm))
        assert max(moves) <= MOST_DRIFT_MM
