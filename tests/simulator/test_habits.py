"""Each habit must really show on the felt, and leave the round what the script says that it is."""

import math
from itertools import pairwise
from pathlib import Path
from random import Random
from statistics import median

import pytest

from table_controller.game.sheet.rules import preset
from table_controller.simulator.choreography import perform
from table_controller.simulator.habits import HABITS, Manner, draw_manner
from table_controller.simulator.noise import NOISES
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.shift import Shift
from table_controller.simulator.traits import UnknownTrait

LAYOUT = FULL_HD.layout
HELD_OUT = {name for name, habit in HABITS.items() if habit.is_held_out}


@pytest.fixture(scope="module")
def scripts():
    """Rounds with a peek, a split ace, a double, a long hand and a draw to 14 or more among them."""
    scripts = list(Shift(preset("las-vegas"), 1, spread=False).rounds(120, None))
    wanted = (
        lambda script: any(step.verb == "peek" for step in script.steps),
        lambda script: any(step.closes == "split_ace" for step in script.steps),
        lambda script: any(step.verb == "double" for step in script.steps),
        lambda script: any(box and len(cards) > 4 for (box, _), cards in script.hands.items()),
        lambda script: any(14 <= step.total <= 16 and step.verb == "reveal" for step in script.steps),
    )
    return [script for is_wanted in wanted for script in list(filter(is_wanted, scripts))[:4]]


def acted(scripts, manner):
    return [perform(script, LAYOUT, 0, Random(script.number), manner) for script in scripts]


def felt(shows):
    return [[piece.rests() for piece in show.pieces] for show in shows]


def test_a_third_of_the_habits_are_held_out_and_no_fitted_dealer_has_one():
    assert len(HELD_OUT) == round(len(HABITS) / 3)
    fitted, others = (
        [draw_manner(group, seed).traits for seed in range(60)] for group in ("fitted", "held-out")
    )
    assert set().union(*fitted) == HABITS.keys() - HELD_OUT
    assert set().union(*others) == HABITS.keys()
    assert all(len(HELD_OUT.intersection(traits)) >= 2 for traits in others)


def test_a_habit_is_the_same_alone_as_among_others():
    assert (
        draw_manner("Air-Pause", 5).air_pause_share == draw_manner("fast, air_pause", 5).air_pause_share > 0
    )
    assert draw_manner("mild", 5) == Manner()


@pytest.mark.parametrize(
    ("habits", "said"),
    [("carless", "Did you mean careless"), ("", "is not known"), ("tight_cascade,wide_cascade", "rules out")],
)
def test_a_wrong_list_of_habits_is_refused(habits, said):
    with pytest.raises(UnknownTrait, match=said):
        draw_manner(habits, 1)


def test_every_habit_changes_what_happens_on_the_felt(scripts):
    neat = felt(acted(scripts, Manner()))
    assert [name for name in HABITS if felt(acted(scripts, draw_manner(name, 1))) == neat] == ["two_mistakes"]


def test_under_any_habits_cards_land_in_order_on_their_own_boxes_and_are_swept(scripts):
    landed = astray = 0
    for seed in range(12):
        for show in acted(scripts[seed % 2 :: 2], draw_manner("held-out", seed)):
            assert all(piece.until_s < show.end_s for piece in show.pieces)
            assert all(first.laid_s < second.laid_s for (_, first), (_, second) in pairwise(show.dealt))
            for step, card in show.dealt:
                landed += 1
                astray += LAYOUT.zone_at(*card.path.at(card.laid_s)[0][:2]) != (step.box or "dealer")
    assert astray < landed / 500


def test_a_pause_is_a_rest_far_from_where_the_card_ends(scripts):
    shows = acted(scripts, Manner(air_pause_share=1))
    rests = [card.rests() for show in shows for step, card in show.dealt if step.box]
    assert median(math.dist(first[2][:2], second[2][:2]) for first, second, *_ in rests) > 150


@pytest.mark.parametrize(("habit", "least", "most"), [("upright_double", 0, 8), ("slanted_double", 30, 60)])
def test_a_double_need_not_lie_crosswise(scripts, habit, least, most):
    slants = [
        abs(card.path.at(card.laid_s)[0].angle_deg - LAYOUT.area(step.box).axis_deg)
        for show in acted(scripts, draw_manner(habit, 1))
        for step, card in show.dealt
        if step.sideways
    ]
    assert least <= median(slants) <= most


def test_a_quick_dealer_draws_a_second_and_a_half_after_the_sweep():
    shows, manner = [], draw_manner("quick_rounds", 1)
    for script in Shift(preset("mkd"), 1).rounds(12, None):
        shows.append(perform(script, LAYOUT, shows[-1].end_s if shows else 0, Random(1), manner))
    gaps_s = [
        after.dealt[0][1].from_s - max(card.until_s for _, card in before.dealt)
        for before, after in pairwise(shows)
    ]
    assert median(gaps_s) == pytest.approx(1.5, abs=0.15)


def test_some_rounds_have_two_mistakes():
    scripts = list(Shift(preset("mkd"), 1, second_mistake_share=1).rounds(30, 1))
    twice = [script for script in scripts if script.second_mistake]
    assert len(twice) >= 5
    assert all(
        sum(step.planted for step in script.steps) == len(set(script.mistakes)) == 2 for script in twice
    )


def test_the_manual_lists_every_habit_and_noise_as_it_is():
    manual = (Path(__file__).parents[2] / "docs" / "simulator.md").read_text()
    for name, trait in (HABITS | NOISES).items():
        assert f"| `{name}` | {trait.about} | {trait.share:.0%} |" + " yes |" * trait.is_held_out in manual
