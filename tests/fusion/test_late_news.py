"""Sensors that speak late, or out of step with each other and with the keys, accuse nobody."""

from contextlib import closing
from itertools import islice

import pytest

from table_controller.simulator.habits import draw_manner
from table_controller.simulator.noise import draw_noise
from table_controller.simulator.simulation import run_shift
from table_controller.vision import sightings


def test_a_surrender_that_the_dealer_confirms_comes_after_the_hole_card(new_table):
    table = new_table("las-vegas")
    table.play("TS:1 9D:3 KH:0 6S:1 2C:3")
    table.draw("5C")
    table.wait(3)
    table.take_box(1)
    table.wait(6)
    table.answer("surrender", "yes")
    table.see(sightings.ChipsAdded, 3)
    table.deal("9C", 3, turn_deg=90)
    table.land("5C", 0)
    table.play("2H:0")
    assert (table.errors, table.hands["dealer"], table.result.status) == ([], "KH 5C 2H", "settled")


def test_nothing_is_paid_while_a_card_drawn_before_the_hole_card_was_turned_is_unseen(new_table):
    table = new_table("las-vegas")
    table.play("KD:5 TS:0 9H:5")
    table.draw("KC")
    table.wait(3)
    table.draw("2C")
    table.wait(0.5)
    table.land("KC", 0)
    table.wait(1.5)
    table.land("2C", 5)
    table.wait(8)
    assert table.hands["5.1"] == "KD 9H 2C"
    assert not [payout for payouts in table.paid for payout in payouts if payout.odds < 0]


def test_a_hole_card_that_takes_the_place_of_an_up_card_of_its_rank_is_no_other_card(new_table):
    table = new_table("las-vegas")
    table.play("KD:5 8S:0 9H:5")
    table.draw("8H")
    table.wait(4)
    table.land("8S", 0)
    table.wait(0.5)
    table.play("2C:0")
    table.wait(8)
    assert (table.errors, table.hands["dealer"], table.result.status) == ([], "8S 8H 2C", "settled")


def test_a_card_that_lies_on_a_hand_and_is_in_no_account_has_the_round_checked(table):
    table.play("JC:6 8H:0 2S:6")
    table.draw("7D")
    table.wait(0.8)
    # The shoe's message for the second seven is lost, and the camera sees that one first.
    table.land("7D", 0)
    table.wait(0.2)
    table.land("7D", 6)
    table.play("9H:0")
    table.wait(1)
    table.key("clear")
    table.wait(8)
    assert not any(table.paid)


def test_insurance_may_be_keyed_before_either_sensor_has_the_last_card(table):
    table.key("bet 5 100")
    table.play("KD:5 AS:0")
    table.key("insure 5 50")
    table.wait(0.7)
    table.deal("9H", 5)
    table.wait(4)
    table.play("KC:0")
    table.wait(8)
    assert (table.errors, table.nets) == ([], ["-100.00", "100.00"])


def test_a_hole_card_that_need_not_be_turned_is_swept_with_the_rest(new_table):
    table = new_table("las-vegas")
    table.play("KD:5 8S:0 AH:5")
    table.draw("2C")
    table.wait(1)
    table.take_box(5)
    table.wait(2)
    table.take_box(0)
    table.see(sightings.FeltEmpty)
    table.wait(4)
    table.play("AS:1")
    assert (table.errors, table.referee.result(1).status) == ([], "settled")


def test_a_decision_is_taken_before_a_late_picture_shows_its_cards(table):
    table.key("bet 1 100", "bet 1/2 50")
    table.draw("QH 3S KD")
    table.wait(2)
    table.key("split 1 without 2")
    for face, box in (("QH", 1), ("3S", 0), ("KD", 1)):
        table.land(face, box)
        table.wait(0.3)
    table.wait(1)
    assert (table.errors, table.hands["1.1"], table.hands["1.2"]) == ([], "QH", "KD")


def test_insurance_that_is_keyed_before_a_late_shoe_reports_an_unseen_card_is_in_time(table):
    table.key("bet 1 100", "bet 3 100")
    table.play("4S:1 2S:3 AS:0 KS:1")
    table.key("insure 1 50")
    table.wait(0.2)
    table.draw("6S")
    table.wait(1)
    table.play("TC:1")
    table.wait(8)
    assert table.errors == []


def test_a_sweep_may_begin_while_an_arm_hides_the_last_card(table):
    first, _, second = table.play("TD:7 9S:0 JS:7")
    table.draw("8D")
    table.wait(3)
    table.take(first)
    table.land("8D", 0)
    table.wait(0.1)
    table.take(second)
    table.wait(8)
    assert (table.errors, table.result.status) == ([], "settled")


@pytest.mark.parametrize(
    ("seed", "rules", "number"),
    [(240, "european", 15), (266, "mkd", 1)],
    ids=["a confirmation cannot overtake an accusation", "a card is found again under another suit"],
)
def test_rounds_of_the_harsh_simulator(seed, rules, number):
    shift = run_shift(20, seed, rules, "sightings", draw_noise("harsh", seed), 5, draw_manner("fitted", seed))
    with closing(shift):
        assert next(islice(shift, number - 1, None)).score().is_clean


def test_a_round_in_which_the_dealers_answer_is_outweighed_must_be_checked():
    seed = 827113
    shift = run_shift(50, seed, "mkd", "sightings", draw_noise("harsh", seed), 5, draw_manner("fitted", seed))
    with closing(shift):
        trial = next(islice(shift, 19, None))
    assert trial.score().asked == {"double": 1} and not trial.score().wrong_payouts
