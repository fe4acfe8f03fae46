import pytest

from tests.game.rounds import (
    cards,
    codes,
    errors,
    net,
    nets,
    one,
    play,
)

SPLIT_EIGHTS = "bet 1 100; bet 1 50; bet 1 20; 8S 1; 7D dealer; 8H 1; "


@pytest.mark.parametrize(
    ("short", "outcomes", "due"),
    [
        (one("TS", "TD", "9S") + "8D dealer", ["win"], ["100.00"]),
        (one("TS", "TD", "8S") + "8D dealer", ["push"], ["0.00"]),
        (one("TS", "TD", "7S") + "8D dealer", ["lose"], ["-100.00"]),
        (one("TS", "TD", "2S") + "6D dealer; 6H dealer", ["win"], ["100.00"]),
        (one("TS", "TD", "TH") + "6D dealer; 5H dealer", ["lose"], ["-100.00"]),
        (one("AS", "9D", "KS"), ["blackjack"], ["150.00"]),
        (one("AS", "TD", "KS") + "AD dealer", ["push"], ["0.00"]),
        (one("AS", "AD", "KS") + "5D dealer", ["blackjack"], ["150.00"]),
        (one("TS", "AD", "6S") + "surrender 1", ["surrender"], ["-50.00"]),
        (one("5S", "TD", "6S") + "double 1; 2S 1; AD dealer", ["lose"], ["-200.00"]),
        # Mistakes that public engines have shipped.
        (one("5S", "TD", "AS") + "AH 1; 5H 1; 7D dealer", ["lose"], ["-100.00"]),
        (one("AS", "6D", "AH") + "TH 1; TD dealer; 9D dealer", ["win"], ["100.00"]),
        (one("TS", "AD", "8S") + "4D dealer; 7D dealer; 6D dealer", ["push"], ["0.00"]),
        (one("AS", "TD", "AH") + "split 1; KS 1.1; 9S 1.2; 7D dealer", ["win", "win"], ["100.00", "100.00"]),
        (one("5S", "6D", "6S") + "double 1; TS 1; 5D dealer; TD dealer", ["push"], ["0.00"]),
        (one("5S", "AD", "6S") + "TS 1; KD dealer", ["lose"], ["-100.00"]),
        (one("TS", "AD", "9S") + "insure 1 30; KD dealer", ["lose"], ["-100.00", "60.00"]),
        (one("TS", "AD", "6S") + "insure 1 50; TH 1; KD dealer", ["bust"], ["-100.00", "100.00"]),
        (one("TS", "AD", "6S") + "insure 1 50; surrender 1; KD dealer", ["surrender"], ["-50.00", "100.00"]),
        (one("TS", "AD", "9S") + "insure 1 50; 5D dealer; 5H dealer", ["lose"], ["-100.00", "-50.00"]),
        (one("TS", "AD", "9S") + "insure 1 50; insure 1 0; KD dealer", ["lose"], ["-100.00"]),
        (one("KS", "TD", "QS") + "split 1; AS 1.1; 9S 1.2; 9D dealer", ["win", "push"], ["100.00", "0.00"]),
    ],
)
def test_what_a_hand_pays(short, outcomes, due):
    result = play(short)
    assert (result.status, codes(result)) == ("settled", [])
    assert [hand.outcome for hand in result.hands] == outcomes
    assert net(result) == due


def test_a_bust_loses_though_the_dealer_busts():
    result = play("bet 1 10; bet 2 10; TS 1; TH 2; 6D dealer; 6S 1; 2H 2; 6H 1; TD dealer; TC dealer")
    assert net(result) == ["-10.00", "10.00"]


@pytest.mark.parametrize("up", ["AD", "KD"])
def test_a_blackjack_waits_for_the_dealers_ace_or_ten(up):
    result = play(one("AS", up, "KS"))
    assert (result.status, result.hands[0].outcome, result.payouts) == ("open", None, ())


def test_the_second_split_ace_is_due_its_card_when_the_first_makes_21():
    result = play(one("AS", "TD", "AH") + "split 1; KS 1.1")
    assert (result.status, result.turn) == ("open", (1, 2))


def test_the_dealer_draws_on_16_though_it_beats_15():
    assert play(one("TS", "TD", "5S") + "6D dealer").status == "open"


@pytest.mark.parametrize(
    ("second", "due"),
    [("KS", "250.00"), ("KC", "120.00"), ("KH", "60.00"), ("KD", "60.00"), ("QS", "-10.00")],
)
def test_bonus_pairs_is_decided_on_the_first_two_cards_though_they_are_split(second, due):
    result = play(f"bet 1 100; pairs 1 10; KS 1; 7D dealer; {second} 1; split 1; 9S 1.1; 9H 1.2; TD dealer")
    assert nets(result)["1/1 pairs"] == due


def test_a_back_bettor_who_declines_a_split_stays_on_the_first_hand_and_joins_no_later_one():
    result = play(SPLIT_EIGHTS + "split 1 without 2; 8C 1.1; split 1.1; TS 1.1; 9S 1.2; 7S 1.3; TD dealer")
    assert nets(result) == {
        "1/1 main 1": "100.00",
        "1/2 main 1": "50.00",
        "1/3 main 1": "20.00",
        "1/1 main 2": "0.00",
        "1/3 main 2": "0.00",
        "1/1 main 3": "-100.00",
        "1/3 main 3": "-20.00",
    }


def test_a_back_bettor_who_declines_a_double_keeps_the_single_stake():
    result = play(SPLIT_EIGHTS + "double 1 without 2; 3S 1; TD dealer")
    assert [str(payout.stake) for payout in result.payouts] == ["200.00", "50.00", "40.00"]
    assert net(result) == ["200.00", "50.00", "40.00"]


def test_an_unknown_stake_gives_odds_and_is_not_checked_against_limits_or_caps():
    result = play("limits 10 20; bet 1; pairs 1; AS 1; AD dealer; AH 1; insure 1 900; TS 1; KD dealer")
    assert codes(result) == []
    assert [(row["bet"], row["stake"], row["odds"], row["net"]) for row in result.to_json()["payouts"]] == [
        ("main", None, "-1", None),
        ("insurance", "900.00", "2", "1800.00"),
        ("pairs", None, "6", None),
    ]


def test_stakes_change_freely_before_the_first_card():
    short = "bet 1 100; bet 1 50; bet 1 20; bet 1/2 0; bet 1/3 30; pairs 1 5; pairs 1 0; bet 2 5; bet 2 0; "
    assert nets(play(short + "AS 1; 9D dealer; KS 1")) == {"1/1 main 1": "150.00", "1/3 main 1": "45.00"}
    assert nets(play(short + "bet 1 2; AS 1; 9D dealer; KS 1"))["1/2 main 1"] == "3.00"


@pytest.mark.parametrize(
    ("stake", "settings", "blackjack", "surrender"),
    [
        ("0.05", {}, "0.07", "-0.02"),
        ("0.01", {}, "0.01", "0.00"),
        ("15", {"currency_decimals": 0}, "22", "-7"),
        ("0.5", {"currency_decimals": 1}, "0.7", "-0.2"),
        ("15", {"round_to_chip": "down", "smallest_chip": 5}, "20.00", "-10.00"),
        ("15", {"round_to_chip": "up", "smallest_chip": 5}, "25.00", "-5.00"),
        ("3", {"round_to_chip": "up", "smallest_chip": 5}, "5.00", "0.00"),
        ("10", {"blackjack_pays": "6:5"}, "12.00", "-5.00"),
    ],
)
def test_rounding(stake, settings, blackjack, surrender):
    assert net(play(one("AS", "9D", "KS", stake), **settings)) == [blackjack]
    assert net(play(one("6S", "9D", "KS", stake) + "surrender 1", **settings)) == [surrender]


def test_rounding_to_a_chip_publishes_both_figures_and_never_touches_a_loss():
    settings = {"round_to_chip": "down", "smallest_chip": 5}
    row = play(one("AS", "9D", "KS", "15"), **settings).to_json()["payouts"][0]
    assert (row["net"], row["exact"]) == ("20.00", "22.50")
    assert net(play(one("TS", "9D", "KS", "7") + "5S 1", **settings)) == ["-7.00"]
    assert net(play(one("TS", "9D", "KS", "7") + "TD dealer", **settings)) == ["5.00"]


@pytest.mark.parametrize(
    ("moves", "due"),
    [
        ("double 1; 2S 1", ["-100.00"]),
        ("split 1; 3S 1.1; double 1.1; 2S 1.1; TS 1.2", ["-100.00", "0.00"]),
        ("split 1; TS 1.1; TH 1.2; 9H 1.2", ["-100.00", "0.00"]),
    ],
)
def test_a_house_whose_blackjack_takes_only_the_original_bet(moves, due):
    assert net(play(one("8S", "TD", "8H") + moves + "; AD dealer", dealer_blackjack_takes="original")) == due


def test_that_house_still_takes_a_double_with_any_other_hand():
    result = play(one("8S", "TD", "8H") + "double 1; 2S 1; 9D dealer", dealer_blackjack_takes="original")
    assert net(result) == ["-200.00"]


def test_a_house_that_hits_soft_17():
    short = one("TS", "AD", "8S") + "6D dealer"
    assert play(short, dealer_hits_soft_17=True).status == "open"
    assert net(play(short + "; 2D dealer", dealer_hits_soft_17=True)) == ["-100.00"]
    assert net(play(short + "; TD dealer", dealer_hits_soft_17=True)) == ["100.00"]


def test_a_house_that_deals_the_dealers_card_last():
    assert codes(play("bet 1 10; AS 1; KS 1; 9D dealer", dealer_card="last")) == []
    assert codes(play(one("AS", "9D", "KS"), dealer_card="last")) == ["out_of_turn"]


@pytest.mark.parametrize(("counts_11", "total"), [(True, 20), (False, 10)])
def test_the_ace_of_a_european_double(counts_11, total):
    result = play(one("AS", "9D", "5S") + "double 1; 4S 1", "european", doubled_ace_counts_11=counts_11)
    assert result.hands[0].total == total


@pytest.mark.parametrize(
    ("setting", "aces", "tens"), [("tens", "100.00", "150.00"), ("always", "150.00", "150.00")]
)
def test_a_house_that_pays_blackjack_after_a_split(setting, aces, tens):
    rest = "split 1; {} 1.1; 9S 1.2; TD dealer"
    assert net(play(one("AS", "7D", "AH") + rest.format("KS"), blackjack_after_split=setting))[0] == aces
    assert net(play(one("KS", "7D", "KH") + rest.format("AS"), blackjack_after_split=setting))[0] == tens


def test_a_house_where_insurance_is_lost_with_its_hand():
    short = one("TS", "AD", "6S") + "insure 1 50; "
    assert net(play(short + "TH 1", insurance_outlives_hand=False)) == ["-100.00", "-50.00"]
    assert net(play(short + "TH 1; KD dealer", insurance_outlives_hand=False)) == ["-100.00", "-50.00"]
    assert net(play(short + "5H 1; KD dealer", insurance_outlives_hand=False)) == ["-100.00", "100.00"]


def test_hands_are_numbered_by_position_and_a_pair_may_be_drawn_apart_either_way():
    assert cards(play(one("8S", "7D", "8H") + "split 1; 8C 1.1; split 1.1")) == ["8S", "8C", "8H", "7D"]
    assert cards(play(one("8S", "7D", "8H") + "split 1 swapped")) == ["8H", "8S", "7D"]


def test_a_house_sets_what_a_win_pays():
    assert net(play(one("TS", "9D", "KS") + "TD dealer", win_pays="19:20")) == ["95.00"]


ONE_STAYS_IN = "bet 1 100; bet 1 50; 8S 1; AD dealer; 8D 1; insure 1 10; surrender 1 without 2; "


def test_a_surrender_binds_the_whole_box_unless_the_house_says_otherwise():
    assert errors(play(ONE_STAYS_IN)) == ["surrender_not_allowed"]
    played_on = ONE_STAYS_IN + "split 1; 3C 1.1; double 1.1; TD 1.1; TC 1.2; 8H dealer"
    assert nets(play(played_on, surrender_binds_box=False)) == {
        "1/1 main 1": "-50.00",
        "1/1 insurance": "-10.00",
        "1/2 main 1": "100.00",
        "1/2 main 2": "-50.00",
    }


@pytest.mark.parametrize(("outlives", "insurance"), [(True, "20.00"), (False, "-10.00")])
def test_insurance_of_a_bettor_who_surrendered_alone(outlives, insurance):
    result = play(ONE_STAYS_IN + "KD dealer", surrender_binds_box=False, insurance_outlives_hand=outlives)
    assert nets(result) == {"1/1 main 1": "-50.00", "1/1 insurance": insurance, "1/2 main 1": "-50.00"}


def test_the_last_bettor_to_surrender_ends_the_hand():
    result = play(ONE_STAYS_IN + "surrender 1 without 1; 2D dealer", surrender_binds_box=False)
    assert result.hands[0].outcome == "surrender"
    assert nets(result) == {"1/1 main 1": "-50.00", "1/1 insurance": "-10.00", "1/2 main 1": "-25.00"}


def test_a_void_box_returns_a_stake_that_was_surrendered_alone():
    assert net(play(ONE_STAYS_IN + "ruling void_box box=1 by=S", surrender_binds_box=False)) == ["0.00"] * 3
