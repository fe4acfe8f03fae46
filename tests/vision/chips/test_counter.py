import itertools
import math
from decimal import Decimal

import numpy as np
import pytest

from rigs.drawn_chips import House
from rigs.real_chips import Answers, score_photographs
from table_controller.vision.chips import SURE, ChipCounter
from table_controller.vision.chips.counter import count_chances

FIVE = Decimal(5)


@pytest.fixture(scope="module")
def counter():
    return ChipCounter()


@pytest.fixture(scope="module")
def house():
    return House(4)


@pytest.fixture(scope="module")
def twelve(house):
    [area] = house.alone([house.stack([FIVE] * 12)])
    return area


def test_a_third_of_the_real_photographs(counter, shared):
    answers = score_photographs(counter, shared, every=3)
    assert answers.right >= 0.9 * answers.asked > 20
    assert answers.sure >= answers.asked / 2
    assert answers.sure_and_wrong == 0


def test_clay_and_ceramic_chips_that_training_never_saw(counter):
    answers = Answers()
    for house in map(House, (0, 2)):
        for area in house.alone([house.stack(house.any_values()) for _ in range(8)]):
            [found] = area.find(counter)
            answers.add_count(found, len(area.truth[0][0].values))
    assert answers.right >= 15
    assert answers.sure >= 12
    assert answers.sure_and_wrong == 0


def test_a_bridge_is_a_stack_of_its_own_and_stands_between_its_bearers(counter, house):
    for area in house.areas([house.payoff(*circle) for circle in house.circles]):
        pairs = area.matched(counter)
        assert [found.count for _, found in pairs] == [len(true.values) for true, _ in pairs]
        bet, paid, bridge = (found for _, found in pairs)
        assert [bet.is_bridge, paid.is_bridge, bridge.is_bridge] == [False, False, True]
        assert math.dist(bridge.foot, np.mean([bet.foot, paid.foot], 0)) < 0.25 * area.width_px


def test_empty_circles_hold_no_stacks(counter, house):
    assert [stack for area in house.areas([[] for _ in house.circles]) for stack in area.find(counter)] == []


@pytest.mark.parametrize("hidden", [np.s_[:0.3], np.s_[0.7:]], ids=["top", "bottom"])
def test_a_stack_that_the_pictures_edge_cuts_is_not_sure(counter, twelve, hidden):
    _, top, _, bottom = twelve.truth[0][1]
    row = round(top + (hidden.start or hidden.stop) * (bottom - top))
    picture = twelve.picture[:row] if hidden.start else twelve.picture[row + 8 :]
    assert all(stack.confidence < SURE for stack in counter.find(picture, None, twelve.width_px))


def test_a_count_that_does_not_fit_the_known_thickness_is_not_sure(counter, twelve):
    [stack] = twelve.find(counter)
    assert (stack.count, stack.confidence >= SURE) == (12, True)
    [stack] = counter.find(twelve.picture, None, twelve.width_px, 1.5 * twelve.pitch_px)
    assert stack.confidence < SURE


def test_a_region_or_a_box_gives_places_in_the_whole_picture(counter, twelve):
    picture = np.pad(twelve.picture, ((100, 50), (300, 200), (0, 0)), "edge")
    box = np.add(twelve.truth[0][1], (300, 100, 300, 100))
    [found] = counter.find(picture, tuple(box + np.array([-10, -10, 10, 10])), twelve.width_px)
    for stack in (found, counter.count(picture, tuple(box))):
        assert stack.count == 12
        assert stack.box == pytest.approx(box, abs=7)
        assert stack.foot == pytest.approx(np.add(twelve.foot, (300, 100)), abs=5)
    assert counter.find(picture, (0, 0, 200, 200), twelve.width_px) == []
    assert counter.find(picture, (5000, 0, 6000, 200), twelve.width_px) == []


@pytest.mark.parametrize("shape", [(1, 1), (2, 3000), (3000, 2), (40, 40)])
def test_a_blank_picture_of_any_shape_holds_nothing(counter, shape):
    assert counter.find(np.zeros((*shape, 3), np.uint8)) == []


def test_the_chances_of_counts_are_those_of_runs_of_ticks():
    ticks, expected = np.array([0.9, 0.2, 0.6, 0.5, 0.1, 0.7]), np.zeros(4)
    for row in itertools.product([0, 1], repeat=6):
        expected[sum(tick for tick, _ in itertools.groupby(row))] += np.where(row, ticks, 1 - ticks).prod()
    assert count_chances(ticks[None])[0, :4] == pytest.approx(expected)
