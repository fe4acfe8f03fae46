"""The rules that houses differ on, and the presets against what is published of their regions."""

import pytest

from table_controller.game.sheet.rules import preset
from table_controller.game.sheet.wording import describe
from tests.game.rounds import cards, codes, errors, go_on, net, nets, one, play, table

SPLIT = one("8S", "TD", "8C") + "split 1; "
DOUBLED, LIVE, BUST = "3H 1.{0}; double 1.{0}; 9C 1.{0}; ", "KH 1.{0}; stand 1.{0}; ", "6H 1.{0}; KC 1.{0}; "


@pytest.mark.parametrize(
    ("takes", "units"),
    [
        ("all", [3, 3, 3]),
        ("original", [1, 1, 1]),
        ("original_and_busted", [2, 2, 2]),
        ("busted_plus_one", [1, 2, 2]),
    ],
)
def test_the_units_that_a_dealers_blackjack_takes_from_a_split_with_one_double(takes, units):
    lost = []
    for first, second in ((DOUBLED, LIVE), (DOUBLED, BUST), (BUST, DOUBLED)):
        result = play(SPLIT + first.format(1) + second.format(2) + "AH dealer", dealer_blackjack_takes=takes)
        assert codes(result) == []
        lost.append(-sum(payout.net for payout in result.payouts) / 100)
    assert lost == units


@pytest.mark.parametrize(("second", "lost"), [("AH", ["-100.00", "0.00"]), ("5H", ["-100.00", "-100.00"])])
def test_under_obo_a_bust_split_waits_for_the_dealers_second_card(second, lost):
    referee = table(SPLIT + BUST.format(1) + BUST.format(2), dealer_blackjack_takes="original")
    assert referee.result().status == "open"
    go_on(referee, f"{second} dealer")
    assert (net(referee.result()), codes(referee.result())) == (lost, [])


def test_each_bettor_loses_an_opening_bet_of_their_own():
    played = "bet 1 100; bet 1 30; 8S 1; TD dealer; 8C 1; split 1; " + DOUBLED.format(1) + LIVE.format(2)
    result = play(played + "AH dealer", dealer_blackjack_takes="busted_plus_one")
    assert net(result) == ["-100.00", "-30.00", "0.00", "0.00"]


@pytest.mark.parametrize(
    ("when", "then", "lost"),
    [("early", "", "-50.00"), ("late", "AH dealer", "-100.00"), ("late", "5H dealer", "-50.00")],
)
def test_a_late_surrender_loses_all_to_a_blackjack(when, then, lost):
    result = play(one("TS", "KD", "6C") + f"surrender 1; {then}", surrender_when=when)
    assert (net(result), codes(result)) == ([lost], [])


def test_a_late_surrender_is_called_in_turn():
    played = "bet 1 100; bet 2 50; TS 1; TH 2; 9D dealer; 2C 1; 6H 2; TC dealer down; 5C 1; surrender 2; "
    result = play(played + "reveal", "pennsylvania")
    assert (net(result), codes(result)) == (["-100.00", "-25.00"], [])
    assert errors(play(played + "2D 1", "pennsylvania")) == ["out_of_turn"]


@pytest.mark.parametrize("rules", ["uk", "las-vegas"])
@pytest.mark.parametrize("second", ["KH", "5H"])
def test_even_money_pays_one_to_one_whatever_the_dealer_has(rules, second):
    hole, turn = (f"{second} dealer down; ", "reveal") if rules == "las-vegas" else ("", f"{second} dealer")
    result = play(
        f"bet 1 100; bet 1/2 40; AS 1; AD dealer; KC 1; {hole}even_money 1; {turn}", rules, bettors_per_box=2
    )
    assert (net(result), codes(result)) == (["100.00", "0.00" if second == "KH" else "60.00"], [])


def test_even_money_needs_no_further_card():
    assert net(play(one("AS", "AD", "KC") + "even_money 1", "uk")) == ["100.00"]


def test_even_money_may_be_withdrawn_while_it_is_on_offer():
    played = one("AS", "AD", "KC") + "even_money 1; even_money 1 withdrawn; 5H dealer"
    assert net(play(played, "uk")) == ["150.00"]


@pytest.mark.parametrize(
    ("played", "settings", "why"),
    [
        (one("AS", "AD", "KC"), {"blackjack_pays": "6:5"}, "offers none"),
        (one("AS", "AD", "KC"), {"even_money": False}, "offers none"),
        (one("AS", "KD", "KC"), {}, "shows no ace"),
        (one("AS", "AD", "9C"), {}, "has no blackjack"),
        (one("AS", "AD", "KC") + "insure 1 50; ", {}, "has insured"),
    ],
)
def test_even_money_that_is_not_on_offer(played, settings, why):
    (flag,) = play(played + "even_money 1", "uk", **settings).flags
    assert (flag.code, why in flag.message) == ("even_money_not_allowed", True)


@pytest.mark.parametrize(
    ("dealer", "paid"), [("8H", ["140.00", "60.00"]), ("TH", ["0.00", "0.00"]), ("AH", ["-100.00", "-30.00"])]
)
def test_a_double_for_less_is_paid_on_what_was_added(dealer, paid):
    played = f"bet 1 100; bet 1 30; 6S 1; TD dealer; 5C 1; double 1 for 40; 9C 1; {dealer} dealer"
    result = play(played, "australia")
    assert (net(result), [str(row.stake) for row in result.payouts]) == (paid, ["140.00", "60.00"])


@pytest.mark.parametrize(("rules", "amount", "found"), [("uk", 40, 1), ("uk", 100, 0), ("australia", 101, 1)])
def test_a_double_for_another_amount(rules, amount, found):
    assert (
        errors(play(one("6S", "TD", "5C") + f"double 1 for {amount}", rules))
        == ["double_not_allowed"] * found
    )


@pytest.mark.parametrize("standing", ["stand 1; TH dealer", "TH dealer"])
def test_a_hand_must_draw_on_11_or_under(standing):
    referee = table(one("6S", "TD", "5C"), "australia")
    assert "stand" not in referee.next_step().allowed
    go_on(referee, standing)
    assert errors(referee.result()) == ["stand_not_allowed"]
    go_on(referee, "ruling let_stand by=S")
    assert net(referee.result()) == ["-100.00"]


@pytest.mark.parametrize(
    "hand", [one("7S", "TD", "5C"), one("AS", "TD", "2C"), one("4S", "TD", "5C") + "double 1; 2H 1; "]
)
def test_twelve_a_soft_hand_and_a_double_need_not_draw(hand):
    assert codes(play(hand + "TH dealer", "australia")) == []


def test_no_double_with_an_ace():
    referee = table(one("AS", "6D", "5C"), "uk", double_with_ace=False)
    assert referee.next_step().allowed == ("hit", "stand")
    go_on(referee, "double 1")
    assert errors(referee.result()) == ["double_not_allowed"]


FIVE_CARDS = one("2S", "TD", "3C") + "2H 1; 4H 1; 5H 1; "


@pytest.mark.parametrize(
    ("beats_blackjack", "then", "paid"),
    [(True, "", "100.00"), (False, "KH dealer", "100.00"), (False, "AH dealer", "-100.00")],
)
def test_a_charlie_wins_whatever_the_dealers_total(beats_blackjack, then, paid):
    result = play(FIVE_CARDS + then, charlie_cards=5, charlie_beats_blackjack=beats_blackjack)
    assert (net(result), codes(result), result.hands[0].charlie) == ([paid], [], True)


def test_a_charlie_takes_no_card_and_a_bust_is_none():
    assert play(FIVE_CARDS + "2D 1", charlie_cards=5).flags[0].reason == "charlie"
    assert net(play(FIVE_CARDS + "KD 1", charlie_cards=6)) == ["-100.00"]


@pytest.mark.parametrize(
    ("rounds_up", "amount", "cap"), [(True, 15, None), (True, 20, "15"), (False, 15, "12.5")]
)
def test_insurance_may_be_rounded_up_to_a_chip(rounds_up, amount, cap):
    played = one("TS", "AD", "9C", "25") + f"insure 1 {amount}; KH dealer"
    result = play(played, insurance_rounds_up=rounds_up, smallest_chip=5)
    if cap:
        assert f"Play it at {cap}" in [remedy.label for remedy in result.flags[0].remedies]
    else:
        assert nets(result)["1/1 insurance"] == "30.00"


THREE = "bet 1 10; bet 2 20; bet 3 30; TS; 8H; 6C; 9D; 2S; 8C; 5C; TC; "


def test_boxes_are_served_in_the_order_that_they_decide():
    decided = "double 3; hit 1; split 2; KD; 7D; 3H; hit 2.1; 9H; stand 2.1; TH; stand 2.2; stand 1; reveal"
    result = play(THREE + decided, "studio", play_order="as_decided")
    assert cards(result) == ["TS 2S 7D", "8H 3H 9H", "8C TH", "6C 5C KD", "9D TC"]
    assert (net(result), codes(result)) == (["0.00", "20.00", "-20.00", "60.00"], [])


@pytest.mark.parametrize(("order", "found"), [("as_decided", []), ("by_seat", ["out_of_turn"])])
def test_only_there_may_play_go_back_to_an_earlier_box(order, found):
    assert errors(play(THREE + "2D 3; 7D 1", "studio", play_order=order)) == found


def test_the_dealer_still_comes_last():
    played = THREE.replace("TC", "2C") + "reveal; 3D dealer; 7D 1"
    assert errors(play(played, "studio", play_order="as_decided")) == ["out_of_turn"]


HOUSES = ("las-vegas", "pennsylvania", "uk", "australia", "studio")
# A † is a point that no source confirms, or on which a region's houses differ.
PUBLISHED = {
    "hole_card": "peek peek† none none peek_ace†",
    "dealer_hits_soft_17": "True† False False False† False",
    "blackjack_pays": "1.5† 1.5 1.5† 1.5 1.5†",
    "double_on": "any_two any_two any_two† 9_to_11† any_two",
    "double_after_split": "True True True True False",
    "double_for_less": "True True† False† True† False†",
    "max_hands": "4† 4† 4† 2† 2†",
    "hit_split_aces": "False False False False False",
    "surrender": "True† True False† False False",
    "even_money": "True† True† True† True† False†",
    "must_draw_to_12": "False† False† False† True False†",
    "charlie_cards": "0† 0† 0† 0† 0†",
}


@pytest.mark.parametrize("setting", PUBLISHED)
def test_the_presets_follow_their_regions_and_say_what_to_confirm(setting):
    shown = []
    for rules in map(preset, HOUSES):
        is_marked = any(point.to_confirm for point in describe(rules) if setting in point.settings)
        shown.append(f"{getattr(rules, setting)}{'†' * is_marked}")
    assert " ".join(shown) == PUBLISHED[setting]
