"""The edges of the rules: where one more card, stake or setting changes a flag or a payout."""

# A case reads best on one line.
# ruff: noqa: E501

import pytest

from table_controller.game.cards import best_total
from table_controller.game.errors import Refused
from table_controller.game.record.outline import undo_outline
from tests.game.rounds import TWO, cards, codes, errors, go_on, net, nets, one, play, table

EIGHTS = one("8S", "7D", "8H")
SIXTEEN = one("TS", "7D", "6S")
AGAINST_ACE = one("TS", "AD", "6S")
BLACKJACK = one("AS", "7D", "KS")
PAIR_OF_BOXES = "bet 1 10; bet 2 10; "
MISMATCH = "sensed card_mismatch at={} card={} shoe=5H felt=2S; "
ALL_STAKES = "rules mkd maximum_covers=all_stakes; "


@pytest.mark.parametrize(
    ("short", "flags"),
    [
        # A setting forbids only what it names.
        ("rules mkd double_after_split=false card_on_21=false back_bettor_may_decline_double=false; " + EIGHTS + "double 1", ""),
        ("rules mkd split_by=rank back_bettor_may_decline_split=false; " + EIGHTS + "split 1", ""),
        ("rules mkd surrender_against_ace=false; " + EIGHTS + "surrender 1", ""),
        (one("TS", "7D", "TH") + "split 1; AS 1; double 1; 5S 1", ""),
        ("rules european; " + one("TS", "7D", "TH") + "split 1; AS 1; 5S 1.2; double 1; 5H 1", ""),
        (ALL_STAKES + EIGHTS + "split 1; 3S 1; double 1", ""),
        (ALL_STAKES + "limits 5 500; " + EIGHTS + "2S 1; double 1", "double_not_allowed"),
        (ALL_STAKES + "limits 5 450; bet 1 100; bet 1 10; 8S 1; 7D dealer; 8H 1; split 1; 3S 1; double 1 without 1; 2S 1; 3H 1.2; double 1.2", ""),
        (ALL_STAKES + "limits 5 400; " + EIGHTS + "split 1; 3S 1; double 1; 9S 1; 3H 1.2; double 1.2", ""),
        # An unread card is judged only when its face is known.
        ("rules european; " + one("5S", "7D", "6S") + "?? 1; TS 1; 2S 1", ""),
        (one("5S", "7D", "6S") + "?? 1; TS 1; 2S 1", ""),
        ("rules european double_on=10_or_11; " + one("5S", "7D", "??") + "double 1", ""),
        (one("TS", "??", "6S") + "insure 1 50", ""),
        (one("TS", "??", "6S") + "insure 1 50; face 2 9D", "insurance_not_allowed"),
        # Stakes.
        ("insure 1 5", "insurance_not_allowed"),
        (AGAINST_ACE + "insure 2 5", "insurance_not_allowed"),
        (AGAINST_ACE + "insure 1", ""),
        (one("AS", "AD", "KS") + "insure 1 0", ""),
        ("bet 1 5; bet 1/2 0; bet 2/1 0", ""),
        ("bet 1 5; pairs 1/2 5; clear", "pairs_not_allowed"),
        ("bet 1 5; pairs 1 5; bet 1/1 0; clear", "pairs_not_allowed"),
        ("pairs 1 5; pairs 1 0; bet 2 5", ""),
        ("limits pairs 5 9; bet 1 5; pairs 1 50; pairs 1 9", ""),
        ("limits pairs 5 9; bet 1 5; pairs 1 50; bet 1/1 6", "bet_outside_limits"),
        ("limits 5 9; bet 2 50; pairs 2/2 5; bet 1 5; bet 1/1 6; clear", "bet_outside_limits pairs_not_allowed"),
        ("limits 5 9; bet 1 5; insure 1 2; bet 1/1 6", "insurance_not_allowed"),
        ("limits 5 9; bet 1; bet 1 9", ""),
        ("limits 5 20; bet 1 15; bet 1 10; bet 1/1 10; bet 1 5", "bet_outside_limits"),
        ("bet 1 5; pairs 1 5; TS 1; pairs 1 5; pairs 1/2 0", ""),
        ("bet 1 5; pairs 1 5; TS 1; pairs 1 6; pairs 1 7", "late_bet late_bet"),
        ("bet 1 5; pairs 1; TS 1; pairs 1 6", ""),
        ("bet 1; TS 1; bet 1/1 0", "late_bet"),
        ("bet 1 5; TS 1; bet 1; bet 1/2 5", "late_bet late_bet"),
        ("bet 1; AS 1; 7D dealer; KS 1; bet 1/1 500 late", "late_bet"),
        ("bet 1 5; TS 1; bet 1 5; bet 1/1 6; ruling let_stand flag=2 by=S", "late_bet late_bet"),
        ("bet 1 5; TS 1; bet 1 5; bet 1/1 5; pairs 1 5; pairs 1 6; ruling let_stand flag=3 by=S", "late_bet late_bet late_bet"),
        ("limits pairs 5 9; bet 2 5; pairs 2 50; bet 1 5; bet 1/1 6", "bet_outside_limits"),
        (AGAINST_ACE + "insure 1 90; TH 1; 2D dealer; ruling return_bet by=S", "insurance_not_allowed"),
        # The dealer's one card for insurance.
        (AGAINST_ACE + "TH 1; 2D dealer", "needless_draw"),
        ("rules mkd insurance=false; " + one("TS", "AD", "6S", "") + "TH 1; 2D dealer", "needless_draw"),
        (AGAINST_ACE + "insure 1 90; TH 1; 2D dealer", "insurance_not_allowed"),
        ("bet 1 5; pairs 1 5; TS 1; AD dealer; 6S 1; TH 1; clear", ""),
        ("rules mkd insurance_outlives_hand=false; " + AGAINST_ACE + "insure 1 5; surrender 1; clear", ""),
        ("rules mkd insurance_outlives_hand=false; " + AGAINST_ACE + "insure 1 5; 6H 1; clear", ""),
        (PAIR_OF_BOXES + "AS 2; 7D dealer; KS 2; clear", "out_of_turn"),
        # The turn.
        (PAIR_OF_BOXES + "TS 1; TH 2; 7D dealer; 6S 1; surrender 1; 9H 2", ""),
        (PAIR_OF_BOXES + "TS 1; AH 2; 7D dealer; 6S 1; KH 2; stand 2; 2S 1", "out_of_turn"),
        (PAIR_OF_BOXES + "TS 1; 8H 2; 7D dealer; 6S 1; 8S 2; split 2; 2S 1", "out_of_turn"),
        (TWO + "split 2; 2S 1", "split_not_allowed"),
        ("rules european; " + TWO + "double 1; surrender 2", "double_not_allowed surrender_not_allowed"),
        (TWO + "double 1; 2S 2.2; 2H 1; stand 2", "card_to_empty_box"),
        (EIGHTS + "split 1; stand 1", "hand_incomplete"),
        (EIGHTS + "split 1; TS 1; stand 1.2", "hand_incomplete"),
        ("rules european; " + EIGHTS + "split 1; 2S 1.2; 3S 1.1", ""),
        (TWO + "double 1; stand 2; 2S 1; TD dealer; 2H 2", "hand_incomplete card_to_closed_hand"),
        (EIGHTS + "split 1; TS 1; 5D dealer; 2S 1.2; 5H dealer; 3S 1.2", "hand_incomplete out_of_turn"),
        (TWO + "2S 2; 2H 1; 9D dealer; 2C 2", "out_of_turn out_of_turn"),
        (TWO + "double 2; undo; before 1 double 1", "out_of_turn"),
        (PAIR_OF_BOXES + "TS 2; 7D dealer; 9S 2; double 1", "out_of_turn out_of_turn"),
        (PAIR_OF_BOXES + "TS 1; TH 2; 7D dealer; 9S 2; double 1", "out_of_turn"),
        (PAIR_OF_BOXES + "TS 2; 7D dealer; 9S 2; split 2", "out_of_turn split_not_allowed"),
        ("bet 1 5; TS 1; 6S 1; 2D dealer; insure 1 2", "out_of_turn insurance_not_allowed"),
        (SIXTEEN + "5S 1; stand 1; 2S 1; ruling let_stand by=S", "card_to_closed_hand"),
        ("rules european; " + TWO + "surrender 1; surrender 2; clear", "surrender_not_allowed surrender_not_allowed"),
        # Only a real consequence goes unflagged.
        (TWO + "2S 3; double 1; stand 2", "card_to_empty_box hand_incomplete"),
        (TWO + MISMATCH.format(1, 4) + "split 2", "card_mismatch split_not_allowed"),
        (TWO + MISMATCH.format(1, 4) + "insure 2 5", "card_mismatch insurance_not_allowed"),
        (TWO + MISMATCH.format(1, 4) + "bet 1 5", "card_mismatch late_bet"),
        (TWO + MISMATCH.format(1, 4) + "2D dealer; clear", "card_mismatch"),
        (TWO + MISMATCH.format(1, 4) + "split 1; 2S 1; 3S 1.2; double 1.2; 4S 1.2", "card_mismatch"),
        (TWO + MISMATCH.format("dealer", 3) + "insure 2 5", "card_mismatch"),
        (TWO + MISMATCH.format("dealer", 3) + "split 2", "card_mismatch split_not_allowed"),
        (TWO + "sensed card_mismatch; split 1", "card_mismatch split_not_allowed"),
        (TWO + "sensed card_moved at=1; split 1", "card_moved split_not_allowed"),
        (TWO + "sensed card_mismatch at=1 silent; split 1", "card_mismatch split_not_allowed"),
        (SIXTEEN + "TD dealer; 2D dealer; paid 1 5", "dealer_overdraw"),
        (SIXTEEN + "TD dealer; paid 1 5; paid 1 6; clear", "wrong_payout wrong_payout"),
        (SIXTEEN + "mark needs_confirmation; TD dealer; paid 1 5", ""),
        (SIXTEEN + "ruling void_round by=S; sensed card_moved; bet 1 5 late; sensed card_mismatch silent", "card_mismatch"),
        (SIXTEEN + "ruling void_round by=S; 2S 3; burn 2S; sensed card_moved silent; clear", "card_moved"),
        ("rules european; bet 1 5; TS 1; AD dealer; insurance closed; 6S 1; insure 1 2", ""),
        (TWO + "TC 1; surrender 1", "surrender_not_allowed"),
        (TWO + "TC 1; stand 1 inferred; 2S 2; stand 1", ""),
        ("bet 7 5; pairs 7 0; ?? 7; ?? dealer; ?? 7; ?? 7; ?? 7; ?? 7; ?? 7", ""),
        ("rules mkd currency_decimals=0; bet 1", ""),
        # The shoe.
        ("shuffle; burn; " + BLACKJACK + "shuffle; bet 1 5", ""),
        ("bet 1 5; AS 1; cut; burn next; 7D dealer", "burn_missed"),
        ("cut; shuffle; burn 2S; shuffle; burn; bet 1 5", ""),
        ("cut; shuffle; burn; " + BLACKJACK + "cut; shuffle; bet 1 5", ""),
        ("rules mkd continuous_shuffler=true; cut; " + SIXTEEN + "shuffle", ""),
        ("shuffle; 2S 1", "card_to_empty_box"),
        ("rules mkd decks=1; " + TWO + "sensed card_not_placed shoe=2S; ruling burn by=S; 2S 1", "card_not_placed impossible_card"),
        ('dealer A; dealer ""; ' + BLACKJACK, ""),
    ],
)  # fmt: skip
def test_exactly_these_flags(short, flags):
    assert codes(play(short)) == flags.split()


@pytest.mark.parametrize(
    ("short", "message"),
    [
        ("bet 1 5; 2S 2", "Dealer gave 2♠ to box 2, which has no bet"),
        (SIXTEEN + "2S 1.2", "Dealer gave 2♠ to box 1, which has no hand 2"),
        (PAIR_OF_BOXES + "2S 2", "Dealer gave 2♠ to box 2; box 1 was next"),
        (SIXTEEN + "4D dealer; TD dealer; 2D dealer", "Dealer drew 2♦ on 21; the hand stood at 21"),
        (SIXTEEN + "5D dealer; TD dealer; 2D dealer", "Dealer drew 2♦ on 22; the hand was already bust"),
        (SIXTEEN + "9D dealer; clear", "The cards were swept with the dealer on 16 and still to draw"),
        (SIXTEEN + "split 1", "Box 1 took a split on 16, but its cards are not of equal value"),
        (EIGHTS + "split 1; 2S 1; 3S 1.2; 2H 1", "A split hand of box 1 played after a later one had its second card"),
        (one("TS", "AD", "6S", "0.05") + "insure 1 1", "Box 1 insured 1, but half the stake is 0.02"),
        ("bet 1 5; TS 1; bet 1 7", "Bettor 2 on box 1 placed a bet of 7 after the first card"),
        ("bet 1 5; TS 1; bet 1", "Bettor 2 on box 1 placed a bet after the first card"),
        ("bet 1 5; TS 1; bet 1/1 7", "Box 1 changed a bet to 7 after the first card"),
        ("bet 1 5; TS 1; bet 1/1", "Box 1 changed a bet to an unknown stake after the first card"),
        ("limits pairs 5 9; bet 1 5; pairs 1 2; clear", "Box 1 bet 2 on Bonus Pairs, where the minimum is 5"),
        (TWO + MISMATCH.format(1, 4), "The shoe read 5♥, but 2♠ lies at box 1"),
        (TWO + "sensed card_mismatch at=dealer shoe=5H", "Card differs from the shoe's at the dealer"),
        (TWO + "sensed card_moved at=2 shoe=5H felt=2S", "Card moved at box 2"),
        (TWO + "sensed card_mismatch shoe=5H felt=2S detail=Swapped", "Swapped"),
        (SIXTEEN + "TD dealer; paid 1 5", "Bettor 1 on box 1 was paid +5.00 on the main bet; -100.00 was due"),
        ("rules mkd decks=1; bet 1 5; 2S 1; 2S dealer", "The shoe cannot have held 2♠: stop and change the cards, unless a shuffle went unkeyed"),
    ],
)  # fmt: skip
def test_what_a_flag_says(short, message):
    assert play(short).flags[0].message == message


@pytest.mark.parametrize(
    ("short", "due"),
    [
        ("rules mkd round_to_chip=up smallest_chip=5; " + one("TS", "7D", "7S", "3") + "TD dealer", "0.00"),
        ("rules mkd round_to_chip=up smallest_chip=5; " + one("TS", "7D", "6S", "3") + "TD dealer", "-3.00"),
        ("rules mkd round_to_chip=up smallest_chip=5 dealer_blackjack_takes=original; " + one("5S", "TD", "6S", "3") + "double 1; 2S 1; AD dealer", "-3.00"),
        ("rules mkd doubled_ace_counts_11=false; " + one("AS", "7D", "5S") + "double 1; 4S 1; TD dealer", "200.00"),
        ("rules mkd round_to_chip=down smallest_chip=5; " + one("TS", "7D", "7S", "3") + "TD dealer", "0.00"),
        ("rules mkd insurance_outlives_hand=false; " + AGAINST_ACE + "insure 2 5; ruling let_stand by=S; TD dealer", "-100.00 0.00"),
        (one("AS", "TD", "KS") + "clear; ruling let_stand by=S", "150.00"),
        ("bet 1 5; pairs 1 2; bet 2 5; AS 2; 7D dealer; KS 2; clear; ruling let_stand by=S", "0.00 0.00 7.50"),
        ("limits 5 9; bet 1 50; ruling return_bet by=S; bet 1 9; AS 1; 7D dealer; KS 1", "13.50"),
        (SIXTEEN + "split 1; TH 1; 9H 1; 9S 1.2; ruling return_bet by=S; stand 1.2", "-100.00"),
        (one("AS", "7D", "KS") + "double 1; 5S 1; ruling return_bet by=S; ruling burn by=S", "150.00"),
        (TWO + "bet 3 5 late; TD dealer; ruling void_box by=S", "-100.00 -50.00 0.00"),
        (PAIR_OF_BOXES + "ruling void_box box=1 by=S; AS 2; 7D dealer; KS 2", "0.00 15.00"),
        (AGAINST_ACE + "insure 1 5; ruling void_box box=1 by=S", "0.00 0.00"),
        (TWO + "stand 1; 2S 1; split 2; TD dealer; ruling return_bet flag=2 by=S; ruling let_stand by=S", "0.00 -50.00"),
        (TWO + "stand 1; 2S 1; split 2; TD dealer; ruling void_box box=2 by=S; ruling let_stand card=6 by=S", "0.00 0.00"),
        (TWO + "?? 1; TD dealer; ruling void_box box=1 by=S", "0.00 -50.00"),
        (TWO + "mark needs_confirmation; double 1; TD dealer; ruling finish by=S; 5S; confirm", "200.00 -50.00"),
        (TWO + "2S 1; 3S 1; TD dealer; ruling burn card=7 by=S", "0.00 -50.00"),
        (TWO + "stand 1; 2S 1; 3S 1; TD dealer; ruling burn card=6 flag=1 by=S; ruling let_stand by=S", "100.00 -50.00"),
        (TWO + "2S 1; sensed card_not_from_shoe at=1 card=6 felt=2S; TD dealer; ruling let_stand by=S", "0.00 -50.00"),
        (TWO + "?? 1; sensed card_lost card=6; TD dealer; ruling burn by=S", "-100.00 -50.00"),
        (TWO + "?? 1; reassign 6 none; sensed card_not_placed at=2 card=6 shoe=9C; TD dealer; ruling place by=S", "-100.00 50.00"),
        (TWO + "sensed card_lost; TD dealer; ruling place to=1 by=S; face 7 5S", "100.00 -50.00"),
        (TWO + "TD dealer; before 6 deal ?? 1; face 7 5S", "100.00 -50.00"),
        (EIGHTS + "split 1; 3S 1; double 1; 9S 1; 3H 1.2; 9H 1.2; TD dealer; before 6 stand 1; before 7 double 1.2", "200.00 200.00"),
        (AGAINST_ACE + "insure 1 10; 2S 1; insure 1 20 in_time; TD dealer", "-100.00 40.00"),
        (AGAINST_ACE + "insure 1 20 in_time; TD dealer", "-100.00 40.00"),
    ],
)  # fmt: skip
def test_exactly_these_payouts(short, due):
    assert net(play(short)) == due.split()


def test_bettors_take_the_next_number_or_else_a_free_one():
    start = "bet 1 1; bet 1 2; bet 1/1 0; bet 1 4; "
    assert list(nets(play(start + "AS 1; 7D dealer; KS 1"))) == ["1/2 main 1", "1/3 main 1"]
    assert nets(play(start + "bet 1 6; AS 1; 7D dealer; KS 1"))["1/1 main 1"] == "9.00"


@pytest.mark.parametrize(
    ("short", "hands"),
    [
        ("bet 1 5; 2S; bet 2 5; ruling let_stand by=S; 3S; 4S; 5S; 6S", ["2S 5S", "3S 6S", "4S"]),
        ("bet 1 5; bet 3 5; 2S; 3S; bet 2 5; 4S; 5S; 6S", ["2S 5S", "", "3S 6S", "4S"]),
        (PAIR_OF_BOXES + "bet 3 5; 2S 2; 3S; 4S; 5S; 6S", ["", "2S 5S", "3S 6S", "4S"]),
        (PAIR_OF_BOXES + "2S; 3S; 4S; 5S; 6S 1; 7S", ["2S 5S 6S 7S", "3S", "4S"]),
        (PAIR_OF_BOXES + "2S; 3S; 4S; 5S; double 1; 6S", ["2S 5S", "3S 6S", "4S"]),
        ("bet 1 5; 2S 1; 3S 1; 4S; 5S", ["2S 3S 5S", "4S"]),
        (EIGHTS + "split 1; 2S 1; 3S 1.2; 4S 1; 5S", ["8S 2S 4S 5S", "8H 3S", "7D"]),
        (one("TS", "7D", "TH") + "split 1; AS; double 1; 5S", ["TS AS 5S", "TH", "7D"]),
        (one("5S", "7D", "6S") + "??; TS; 2S", ["5S 6S ?? TS 2S", "7D"]),
        (TWO + "split 1; stand 1; 2S", ["TS 5H", "9S 2H 2S", "7D"]),
    ],
)
def test_where_cards_go_by_turn_around_a_mistake(short, hands):
    assert cards(play(short)) == hands


@pytest.mark.parametrize(
    ("short", "outcome"),
    [(one("AS", "??", "KS"), None), (one("AS", "??", "KS") + "5D dealer", None), ("bet 1 5; AS 1; KS 1", None), (BLACKJACK + "2S 1", "blackjack")],
)  # fmt: skip
def test_a_blackjack_is_decided_only_when_the_dealer_cannot_match_it(short, outcome):
    assert play(short).hands[0].outcome == outcome


def test_what_a_display_is_told():
    referee = table("bet 1 5; dealer A; pairs 1 2; bet 2; AS 1; 8S 2; AD dealer; 6S 1; 8H 2")
    shown = referee.result().to_json(public=True)
    assert (shown["turn"], shown["insurance_open"], shown["dealer_id"]) == ({"box": 1, "hand": 1}, True, "A")
    assert [(hand["card_numbers"], hand["soft"]) for hand in shown["hands"]] == [
        ([1, 4], True),
        ([2, 5], False),
    ]
    assert [(stake["bet"], stake["amount"]) for stake in shown["stakes"]] == [("main", "5.00"), ("pairs", "2.00"), ("main", None)]  # fmt: skip
    go_on(referee, "split 2 inferred; 2S 2; stand 2; 3S 2.2; TD dealer; 2D dealer")
    shown = referee.result().to_json(public=True)
    assert [(hand["from_split"], hand["inferred"]) for hand in shown["hands"]] == [(False, False), (True, True), (True, True)]  # fmt: skip
    assert (shown["status"], shown["turn"], shown["insurance_open"], shown["flags"]) == (
        "held",
        None,
        False,
        [],
    )


def test_a_double_or_a_split_that_would_pass_the_maximum_is_not_on_offer_where_that_counts():
    assert table("limits 5 100; " + EIGHTS).next_step().allowed == (
        "hit",
        "stand",
        "double",
        "split",
        "surrender",
    )
    assert table(ALL_STAKES + "limits 5 199; " + EIGHTS).next_step().allowed == ("hit", "stand", "surrender")


def test_a_bet_ends_a_round_whose_dealer_drew_an_unread_card():
    referee = table(SIXTEEN + "?? dealer; bet 1 5")
    assert (errors(referee.result(1)), codes(referee.result(2))) == (["card_unread"], [])


def test_a_split_hand_that_seems_to_have_stood_gives_the_turn_to_the_next_box():
    short = PAIR_OF_BOXES + "TS 1; 2S 2; 7D dealer; TH 1; 3S 2; split 1; 9S 1.1; AS 1.2"
    assert table(short).next_step().target == (2, 1)


def test_a_void_round_needs_no_confirmation():
    assert table(SIXTEEN + "mark needs_confirmation; ruling void_round by=S; clear").unconfirmed == ()


def test_an_export_carries_the_tables_settings():
    referee = table("limits 5 none; limits pairs none 9; dealer A; silent late_bet; " + BLACKJACK + "table paused; clear; bet 1 5")  # fmt: skip
    assert referee.export(2) == [
        *("round 2 exported", "rules mkd", "limits 5 none", "limits pairs none 9", "table paused"),
        *('dealer "A"', "silent late_bet", "bet 1 5"),
    ]


def test_an_event_with_no_round_named_goes_to_the_round_that_it_can_be_about():
    referee = table(BLACKJACK + "bet 1 5; AS 1; 7D dealer; KS 1; bet 1 9 in_time; paid 1 7.5; clear")
    assert (referee.recent, referee.held, net(referee.result())) == ((1, 2), (), ["7.50", "13.50"])


def test_an_unconfirmed_round_is_kept_like_a_held_one_and_a_ruled_one_is_let_go():
    referee = table(
        BLACKJACK + "mark needs_confirmation; clear; 2S 1; clear; " + (BLACKJACK + "clear; ") * 11
    )
    go_on(referee, "ruling burn round=2 by=S; " + BLACKJACK + "clear")
    assert net(go_on(referee, "confirm").results[0]) == ["150.00"]
    with pytest.raises(Refused):
        referee.result(2)


def test_only_the_latest_round_can_be_finished_from_the_shoe():
    with pytest.raises(Refused, match="cannot be finished"):
        table(SIXTEEN + "clear; " + BLACKJACK + "clear; ruling finish round=1 by=S")


def test_an_export_carries_the_count_of_its_own_cards_only():
    referee = table("shuffle; burn 2S; " + BLACKJACK + "clear; bet 1 5; AS 1")
    assert "shoe counted AS=1" in referee.export()


@pytest.mark.parametrize(
    ("hand", "total"), [("AS TS", (21, True)), ("AS AH TS", (12, False)), ("5S 6S ??", (11, False)), ("AS AH", (12, True))]
)  # fmt: skip
def test_the_total_of_loose_cards(hand, total):
    assert best_total(hand.split()) == total


def test_only_a_persons_correction_marks_the_round():
    assert play("bet 1 inferred; ?? 1; bet 2 inferred; 2S 2; face 1 TS").marks == ()


@pytest.mark.parametrize(
    ("short", "what", "box"),
    [
        (TWO + "stand 1; double 2 inferred", "stand", 1),
        ("bet 1 5; bet 2 5", "bet", 2),
        (TWO + "bet 2 5", "bet", 2),
    ],
)
def test_undo_passes_over_what_the_camera_inferred(short, what, box):
    referee = table(short)
    undo = undo_outline(referee, referee.kept(1))
    assert (undo["what"], undo["box"]) == (what, box)


@pytest.mark.parametrize(
    ("short", "line"),
    [
        (TWO + "split 1; ruling let_stand by=S", "undo"),
        (TWO + "split 1; ruling let_stand by=S; 2S 1", "before 6 split 1"),
        (SIXTEEN + "TD dealer; 2D dealer; ruling burn by=S", "reassign 5 1"),
        (SIXTEEN + "TD dealer; sensed card_moved; ruling dismiss by=S", "ruling dismiss flag=1 by=S"),
        (SIXTEEN + "ruling void_round by=S", "ruling void_round by=S"),
        (SIXTEEN + "TD dealer; 2D dealer", "ruling correct_payout by=S"),
        ("bet 1 5; TS 1; bet 1 5", "ruling cap_bet by=S"),
        (SIXTEEN + "TD dealer; 2D dealer; clear", "ruling move by=S"),
        (SIXTEEN, "ruling place face=2S by=S"),
        (SIXTEEN, 'ruling void_round by=" "'),
        (SIXTEEN, "sensed card_moved card=4"),
        (SIXTEEN + "6H 1", "stand 1"),
        (SIXTEEN, "before 3 bet 8 5"),
        (SIXTEEN, "before 3 double 2"),
    ],
)
def test_what_has_been_ruled_on_or_does_not_exist_cannot_be_changed(short, line):
    with pytest.raises(Refused):
        go_on(table(short), line)


def test_voiding_a_box_settles_its_own_errors_and_no_others():
    three = "bet 1 5; bet 2 5; bet 3 5; 2S 1; 2H 2; 2C 3; 7D dealer; 3S 1; 3H 2; 3C 3; "
    result = play(three + "4C 3; 4S 1; 4H 2; TD dealer; ruling void_box by=S")
    assert [(flag.box, flag.holds) for flag in result.flags] == [(1, False), (2, True)]
    result = play(TWO + "split 1; split 2; sensed card_moved; TD dealer; ruling void_box box=1 flag=3 by=S")
    assert errors(result) == ["split_not_allowed", "card_moved"]


def test_every_ruling_raises_the_revision_but_only_a_finished_round_is_published():
    referee = table(TWO + "sensed card_moved silent; ruling dismiss flag=1 by=S; split 1; split 2")
    assert (go_on(referee, "ruling return_bet by=S").results, referee.result().revision) == ((), 2)
    assert [each.revision for each in go_on(referee, "stand 2; TD").results] == [2]
    assert [
        each.revision for each in go_on(referee, "sensed card_moved; ruling dismiss flag=4 by=S").results
    ] == [3]


def test_a_round_that_waits_for_confirmation_is_published_only_when_swept_or_confirmed():
    referee = table(SIXTEEN + "mark needs_confirmation")
    assert go_on(referee, "TD dealer").results == ()
    assert [(each.revision, each.status) for each in go_on(referee, "clear").results] == [(1, "open")]


def test_a_round_finished_from_the_shoe_gives_the_table_back():
    referee = table(SIXTEEN + "2D dealer; clear; ruling finish by=S")
    assert go_on(referee, "3D").results == ()
    (result,) = go_on(referee, "5D").results
    assert (result.status, result.revision, referee.round, referee.next_step().kind) == (
        "settled",
        3,
        2,
        "betting",
    )
