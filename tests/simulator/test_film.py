import math
from dataclasses import replace
from itertools import pairwise
from random import Random

import cv2
import numpy as np
import pytest

from table_controller.game.sheet.rules import preset
from table_controller.simulator.choreography import perform
from table_controller.simulator.film import Film, frame_times
from table_controller.simulator.motion import Arm, Path, Performance, Piece, Pose
from table_controller.simulator.noise import Noise, draw_noise
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.script import DEALER
from table_controller.simulator.shift import Shift

RULES, LAYOUT = preset("mkd"), FULL_HD.layout


@pytest.fixture(scope="module")
def shows():
    return [perform(script, LAYOUT, 0, Random(script.number)) for script in Shift(RULES, 1).rounds(200, None)]


def test_cards_land_in_their_boxes_in_the_order_drawn(shows):
    for show in shows:
        landings = [card.rests()[0][0] for _, card in show.dealt]
        assert landings == sorted(landings)
        for step, card in show.dealt:
            zone = "dealer" if step.box == DEALER else step.box
            assert {LAYOUT.zone_at(*pose[:2]) for _, _, pose in card.rests()} == {zone}
            assert LAYOUT.area(zone).is_sideways(card.rests()[0][2].angle_deg) == step.sideways


def test_a_quick_dealer_has_two_cards_in_the_air(shows):
    cards = [pair for show in shows for pair in pairwise(card for _, card in show.dealt)]
    assert sum(second.from_s < first.rests()[0][0] for first, second in cards) > 100


def test_nothing_is_left_on_the_felt(shows):
    assert all(piece.until_s < show.end_s for show in shows for piece in show.pieces)


def test_drawing_only_what_changed_leaves_no_trail(shows):
    show, film = shows[1], Film(FULL_HD, RULES, 1)
    times = [at_s for at_s in frame_times(show, Random(1)) if at_s < show.dealt[-1][1].from_s][::3]
    for at_s in times:
        piecemeal = film.frame(show, at_s)
    bare = film.frame(None, 0)
    whole = film.frame(show, times[-1])

    def unlike(first, second):
        return np.count_nonzero(cv2.absdiff(first, second) > 40)

    assert unlike(piecemeal, whole) < 100
    assert unlike(bare, whole) > 10_000


def test_every_frame_has_fresh_noise():
    film = Film(FULL_HD, RULES, 2)
    assert 1 < cv2.absdiff(film.frame(None, 0), film.frame(None, 0.1)).mean() < 4


def test_the_picture_is_where_the_warp_puts_it_and_not_where_the_layout_says():
    noise, card = draw_noise("layout_off,barrel,any_felt,flicker", 3), Pose(900, 600)
    show = Performance(None, 0, pieces=[Piece("card", "2S", Path(card), 0)])
    film = Film(replace(FULL_HD, warp=noise.warp), RULES, 1, noise)
    rows, columns = np.nonzero(cv2.absdiff(film.frame(None, 0), film.frame(show, 0)).max(axis=2) > 40)
    middle = (columns.min() + columns.max()) / 2 / 1920, (rows.min() + rows.max()) / 2 / 1080
    assert math.dist(LAYOUT.to_felt(*middle), noise.warp.seen_at(*card[:2])) < 3
    assert math.dist(LAYOUT.to_felt(*middle), card[:2]) > 8

    bright, dim = (film.frame(None, turn / noise.flicker_hz)[500:560, 700:760] for turn in (0.25, 0.75))
    assert bright.mean() / dim.mean() == pytest.approx(1 + 2 * noise.flicker_share, abs=0.03)
    assert np.argmax(bright.mean(axis=(0, 1))[::-1]) == np.argmax(noise.felt) != 1


def test_sleeves_and_skin_are_drawn_as_asked():
    arm = Arm(2, Pose(900, 1300), Path(Pose(900, 1100)))
    arm.path.go(0, 0.1, Pose(900, 450))
    show, (x, hand_y), (_, sleeve_y) = (
        Performance(None, 0, arms=[arm]),
        *(FULL_HD.to_px(900, y) for y in (570, 800)),
    )
    pale, dark = (
        Film(FULL_HD, RULES, 1, noise).frame(show, 1)[[round(hand_y), round(sleeve_y)], round(x)].mean(axis=1)
        for noise in (Noise(skin=0.43, are_sleeves_white=True), Noise(skin=0.41))
    )
    assert all(pale > 180)
    assert all(dark < 110)
