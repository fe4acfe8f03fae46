from decimal import Decimal
from random import Random

import cv2
import numpy as np
import pytest

from table_controller.game.sheet.rules import preset
from table_controller.simulator.chips.designs import MAKES, house_chips
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.side_optics import SIDE_CAMERAS, Lamps, draw_stack
from table_controller.simulator.chips.stacks import MOST_CHIPS, as_bet, fewest, stacked
from table_controller.simulator.chips.stills import still_table
from table_controller.simulator.optics import FULL_HD

LAYOUT = FULL_HD.layout


@pytest.mark.parametrize("optics", SIDE_CAMERAS, ids=lambda optics: optics.name)
def test_a_stack_is_drawn_where_and_as_large_as_the_calibration_says(optics):
    stack = stacked(house_chips(4), [Decimal(5)] * 10, 0, Random(1))
    for box in optics.view.boxes_in_view(LAYOUT):
        patch = draw_stack(optics, Lamps(), stack, *box.circle_mm)
        rows, columns = np.nonzero(patch.through[..., 0] < 60)
        rims = [
            np.multiply(optics.view.to_picture(*box.to_felt(x, y - 120), up), (1920, 1080)) - 0.5
            for x, y in ((19.7 * np.cos(turn), 19.7 * np.sin(turn)) for turn in np.linspace(0, 6.3, 60))
            for up in (0, 33)
        ]
        drawn = np.column_stack([columns + patch.left, rows + patch.top])
        assert np.abs(drawn.min(0) - np.min(rims, 0)).max() < 2.5
        assert np.abs(drawn.max(0) - np.max(rims, 0)).max() < 2.5


def test_a_stack_that_is_taken_away_leaves_no_trace():
    optics = SIDE_CAMERAS[0]
    film = SideFilm(optics, FULL_HD, preset("mkd"), 1)
    stack = stacked(house_chips(1), fewest(Decimal(140)), 0.5, Random(1))
    show = still_table([(stack, optics.view.boxes_in_view(LAYOUT)[0].circle_mm)])
    show.pieces[0].from_s, show.pieces[0].until_s = 1, 2
    before, during, after = (cv2.blur(film.frame(show, at_s), (5, 5)) for at_s in (0, 1, 2))
    assert cv2.absdiff(before, during).max() > 60
    assert cv2.absdiff(before, after).max() < 10


def test_chips_make_up_every_amount_that_a_table_pays():
    rng = Random(1)
    for amount in (Decimal(halves) / 2 for halves in range(4, 1200)):
        assert sum(fewest(amount)) == amount
        bet = as_bet(amount, rng)
        assert sum(bet) == amount
        assert len(bet) <= max(MOST_CHIPS, len(fewest(amount)))


def test_houses_differ_in_make_and_some_have_two_designs_of_a_value():
    houses = [house_chips(seed) for seed in range(12)]
    assert {house.make for house in houses} == set(MAKES)
    assert {len(house.designs) for house in houses} == {6, 7}
