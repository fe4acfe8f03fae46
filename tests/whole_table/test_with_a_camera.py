"""Rounds that the camera follows: questions, restarts, slips and a late shoe."""

import math

import pytest

from table_controller.vision import sightings
from tests.whole_table.sighted import LAYOUT, Sighted

ELEVEN = "5S:1 7H:0 6S:1"
TWO_BOXES = "TS:1 9D:3 7H:0 6S:1 2C:3"


@pytest.fixture
def table(new_table):
    return new_table(layout=LAYOUT)


@pytest.fixture
def felt(table):
    return Sighted(table)


def confirm_if_asked(table, number=1):
    if number in table.console["unconfirmed"]:
        table.key("confirm", round=number)


@pytest.mark.parametrize(("choice", "net"), [("yes", "200.00"), ("no", "100.00")])
@pytest.mark.parametrize("is_swept", [True, False], ids=["swept", "on the felt"])
def test_an_open_question_outlives_a_restart_and_its_answer_pays(table, felt, is_swept, choice, net):
    table.play("bet:1:100")
    felt.play(ELEVEN)
    felt.deal("9D", 1, turn_deg=45)
    felt.play("TH:0")
    felt.sweep() if is_swept else felt.wait(5)
    asked = table.console["question"]
    table.restart()
    felt.see(sightings.CameraHealth, "ok")
    felt.wait(3)
    assert (asked["text"], table.console["question"], table.paid()) == ("Did box 1 double?", asked, [])
    assert not table.send("confirm", round=1).ok
    felt.answer("double", choice)
    # A round that was still on the felt may have had a card while the table was down.
    assert table.recall(1)["gaps"] == ([] if is_swept else ["restart"])
    confirm_if_asked(table)
    assert (table.paid(), table.errors, table.console["question"]) == ([[net]], [], None)


def test_a_dismissed_error_does_not_hide_a_card_that_is_moved_later(table, felt):
    table.play("bet:1:100 bet:3:100")
    felt.draw("JS")
    felt.wait(0.5)
    tracks = [felt.land("TS", 1), *felt.play(TWO_BOXES.removeprefix("TS:1"))]
    felt.wait(4)
    assert table.errors == ["card_mismatch"]
    assert table.rule("dismiss").ok
    felt.wait(1)
    felt.move(tracks[3], 3)
    felt.wait(1)
    felt.play("TH:0")
    felt.wait(5)
    assert (table.errors[1:], table.paid()) == (["card_moved"], [])


@pytest.mark.parametrize("when", ["at once", "after the last card"])
def test_a_surrender_that_is_confirmed_and_then_keyed_counts_once(table, felt, when):
    table.play("bet:1:100 bet:3:100")
    felt.play(TWO_BOXES)
    felt.take_box(1)
    felt.wait(5)
    felt.answer("surrender", "yes")
    if when == "at once":
        table.play("surrender:1")
    felt.play("9C:3 TH:0")
    felt.wait(3)
    if when != "at once":
        table.play("surrender:1")
    felt.sweep()
    assert (table.paid(), table.errors) == ([["-50.00", "100.00"]], [])


def test_a_denied_surrender_is_held_and_then_paid_on_its_cards(table, felt):
    table.play("bet:1:100 bet:3:100")
    felt.play(TWO_BOXES)
    felt.take_box(1)
    felt.play("9C:3 TH:0")
    felt.wait(3)
    felt.answer("surrender", "no")
    felt.wait(3)
    assert (table.errors, table.paid()) == (["card_moved"], [])
    assert table.rule("dismiss").ok
    felt.wait(3)
    confirm_if_asked(table)
    assert table.paid() == [["-100.00", "100.00"]]


@pytest.mark.parametrize("first_answer", ["no", "yes"])
def test_a_hit_laid_at_62_degrees_is_paid_as_a_hit(table, felt, first_answer):
    """A wrong answer is taken back like any other decision."""
    table.play("bet:1:100")
    felt.play(ELEVEN)
    felt.deal("9D", 1, turn_deg=62)
    felt.play("TH:0")
    felt.wait(5)
    assert table.paid() == []
    felt.answer("double", first_answer)
    felt.wait(3)
    if first_answer == "yes":
        table.key("take_back", decision="double", box=1)
        assert table.rule("let_stand").ok
    confirm_if_asked(table)
    felt.sweep()
    assert (table.recall(1)["status"], table.paid()[-1]) == ("settled", ["100.00"])
    assert len(table.paid()) == 1 + (first_answer == "yes")


@pytest.mark.parametrize("late_s", [1.7, 3])
@pytest.mark.parametrize("place", range(7))
def test_a_card_whose_message_is_late_is_dealt_once(table, felt, place, late_s):
    table.play("bet:1:100 bet:3:100")
    for index, card in enumerate(f"{TWO_BOXES} 9C:3 TH:0".split()):
        felt.deal(card[:2], int(card[3]), shoe_late_s=late_s * (index == place))
    felt.sweep()
    assert (table.hands, table.paid()) == (["TS 6S", "9D 2C 9C", "7H TH"], [["-100.00", "100.00"]])
    assert (table.errors, felt.asked) == ([], [])


def test_the_layout_follows_where_first_cards_land_until_it_is_calibrated_again(table, felt):
    def drift_mm():
        return math.dist(table.controller.fusion.layout.area(3).anchor_mm, LAYOUT.area(3).anchor_mm)

    felt.first_card_mm, drifts = (30, 0), []
    for suit in "SHDCSHDCS":
        table.play("bet:3:100")
        felt.play(f"T{suit}:3 9{suit}:0 K{suit}:3 Q{suit}:0")
        felt.sweep()
        drifts.append(drift_mm())
    assert (drifts[:4], table.errors, felt.asked) == ([0] * 4, [], [])
    assert 20 < drifts[-1] <= 30
    table.take(LAYOUT)
    assert drift_mm() == 0
