from collections import Counter
from decimal import Decimal

import pytest

from table_controller.game.sheet.rules import HouseRules, preset
from table_controller.simulator.hands import Box, Hand
from table_controller.simulator.mistakes import possible_mistakes
from table_controller.simulator.payouts import payouts
from table_controller.simulator.shift import NoOpening, Shift

HOUSES = pytest.mark.parametrize("house", ["mkd", "european"])


def test_a_seed_replays_its_shift():
    def shift(seed):
        return [str(script) for script in Shift(preset("mkd"), seed).rounds(20)]

    assert shift(1) == shift(1) != shift(2)


@pytest.mark.parametrize("house", ["mkd", "european", "las-vegas"])
def test_every_fifth_round_has_a_mistake_and_every_kind_comes_round(house):
    scripts = list(Shift(preset(house), 3).rounds(165))
    assert [script.number for script in scripts if script.mistake] == list(range(5, 166, 5))
    assert {script.mistake for script in scripts} == {None, *possible_mistakes(preset(house))}
    assert not any(step.planted for script in scripts if not script.mistake for step in script.steps)


@HOUSES
def test_a_shift_has_all_that_its_house_offers(house):
    steps = [step for script in Shift(preset(house), 4).rounds(300, None) for step in script.steps]
    always = {"spread", "resume", "shuffle", "burn", "cut", "fill", "buy_in", "bet", "deal", "insure"}
    always |= {"split", "double", "stand", "sweep", "clear"}
    assert {step.verb for step in steps} == always | (
        {"side", "surrender"} if house == "mkd" else {"even_money"}
    )
    assert {step.verb for step in steps if step.without} == {"split", "double"}
    assert any(step.hand == 3 for step in steps)


def test_a_shoe_holds_no_more_copies_than_decks():
    dealt, most = Counter(), 0
    for script in Shift(preset("mkd"), 5).rounds(100, None):
        for step in script.steps:
            dealt = Counter() if step.verb == "shuffle" else dealt + Counter(filter(None, [step.card]))
            most = max(most, *dealt.values(), 0)
    assert most == 6


def test_with_no_camera_only_mistakes_that_can_show_are_planted():
    planted = {script.mistake for script in Shift(preset("mkd"), 6, camera=False).rounds(30, 1)}
    assert planted == {
        code for code, each in possible_mistakes(preset("mkd")).items() if not each.needs_camera
    }


def test_a_mistake_that_the_rules_rule_out_is_refused():
    shift = Shift(HouseRules.from_dict({"extends": "mkd", "continuous_shuffler": True}), 7)
    with pytest.raises(NoOpening, match="impossible_card"):
        shift.next_round("impossible_card")
    assert shift.next_round().number == 1


@pytest.mark.parametrize(
    ("cards", "dealer", "how", "net"),
    [
        ("AS KD", "9C TC", {}, "22.50"),
        ("AS KD", "AC TC", {}, "0"),
        ("AS KD", "7C 4C TC", {}, "22.50"),
        ("AS KD", "9C TC", {"from_split": True, "may_be_blackjack": False}, "15"),
        ("7S 7D 7C", "AC TC", {}, "-15"),
        ("5S AD AC 5C", "6C TC 9C", {}, "15"),
        ("TS 6D 9C", "6C TC 9C", {}, "-15"),
        ("TS 8D", "AC 7C", {}, "0"),
        ("TS 6D", "AC TC", {"surrendered": True}, "-7.50"),
    ],
)
def test_its_own_payouts_on_a_stake_of_15(cards, dealer, how, net):
    stakes = {1: Decimal(15)}
    box = Box(1, stakes, [Hand(cards.split(), stakes, **how)])
    (due,) = payouts([box], Hand(dealer.split()), preset("mkd"), stakes_keyed=True)
    assert due.net == Decimal(net)
