"""Each error and notice, at the line where it becomes certain; and that one mistake raises one error."""

# A case reads best on one line.
# ruff: noqa: E501

import pytest

from table_controller.game.judging.irregularities import CHIP_ERRORS, IRREGULARITIES
from tests.game.rounds import TWO, cards, codes, errors, go_on, lines, net, one, play, table

EIGHTS = one("8S", "7D", "8H")
ACES = one("AS", "7D", "AH") + "split 1; "
SIXTEEN = one("TS", "7D", "6S")
AGAINST_ACE = one("TS", "AD", "6S")
THREE = "bet 1 10; bet 2 10; bet 3 10; TS 1; TH 2; TC 3; 7D dealer; 5S 1; 5H 2; 5C 3; "
EUROPEAN = "rules european; "

# The line that raises the flag ends in "!". What follows it must raise nothing more.
PEEK = "rules mkd hole_card=peek; bet 1 100; "
CASES = [
    ("extra_hole_card", PEEK + "TS 1; 9D dealer; 3C 1; 4H dealer down; 5H dealer down!; 2S 1; reveal; 8C dealer"),
    ("extra_hole_card", "bet 1 100; TS 1; 9D dealer; 3C 1; 4H dealer down!; 2S 1; reveal; 8C dealer; clear"),
    ("hole_card_missing", PEEK + "TS 1; 9D dealer; 3C 1; 2S 1!; stand 1; 8C dealer; clear"),
    ("hole_card_missing", PEEK + "TS 1; 9D dealer; 3C 1; 2S 1!; 8C dealer down; stand 1; reveal; clear"),
    ("hole_card_missing", PEEK + "TS 1; 9D dealer; 9C 1; stand 1!; 8C dealer down; reveal; clear"),
    ("hole_card_exposed", PEEK + "TS 1; 9D dealer; 3C 1; 8H dealer!; 2S 1; 3S 1; reveal; clear"),
    ("hole_card_exposed", PEEK + "TS 1; 9D dealer; 3C 1; 8H dealer down; reveal; 2S 1!; 3S 1; stand 1; clear"),
    ("hole_card_exposed", PEEK + "5S 1; 9D dealer; 6C 1; 8H dealer down; reveal; double 1!; 3S 1; clear"),
    ("hole_card_exposed", PEEK + "TS 1; 8H dealer down; reveal!; 3C 1; 9D dealer; 2S 1; stand 1; clear"),
    ("hole_card_mismatch", PEEK + "TS 1; 9D dealer; 9C 1; 8H dealer down; reveal 2H!; TC dealer; clear"),
    ("peek_missed", PEEK + "TS 1; KD dealer; 3C 1; AH dealer down; 2S 1; reveal!; clear"),
    ("stand_not_allowed", "rules australia; bet 1 100; 5S 1; 9D dealer; 6C 1; stand 1!; 9S 1; TD dealer; clear"),
    ("stand_not_allowed", "rules australia; bet 1 100; 5S 1; 9D dealer; 6C 1; TD dealer!; clear"),
    ("even_money_not_allowed", "rules uk blackjack_pays=6:5; bet 1 5; AS 1; AD dealer; KC 1; even_money 1!"),
    ("even_money_not_allowed", "rules uk; bet 1 5; QS 1; AD dealer; KC 1; even_money 1!"),
    ("side_bet_not_allowed", "bet 1 5; side 1 buster 5!"),
    ("double_not_allowed", "bet 1 100; 5S 1; 9D dealer; 6C 1; double 1 for 50!"),
    ("double_not_allowed", "rules australia; bet 1 100; 5S 1; 9D dealer; 6C 1; double 1 for 150!"),
    ("double_not_allowed", "rules mkd double_with_ace=false; bet 1 100; AS 1; 9D dealer; 6C 1; double 1!"),
    ("card_to_closed_hand", "rules mkd charlie_cards=5; bet 1 5; 2S 1; 9D dealer; 2C 1; 2D 1; 2H 1; 3S 1; 3C 1!"),
    ("late_change", TWO + "mend bet 1/1 5 in_time!"),
    ("impossible_card", "rules mkd decks=1; " + "bet 1 5; TS 1; 7D dealer; TS 1!; TD dealer; clear"),
    ("impossible_card", "rules mkd decks=1; " + one("AS", "7D", "KS") + "KS 1!; clear"),
    ("impossible_card", "rules mkd decks=1; shuffle; burn 2S; " + "bet 1 5; 2S 1!; 7D dealer; 9S 1; TD dealer; clear"),
    ("card_to_empty_box", "bet 1 5; TS 1; 5S 2!; 7D dealer; 9S 1; 6S 2; double 2; 4S 2; TD dealer; clear"),
    ("card_to_empty_box", "bet 1 5; bet 2 5; TS 1; 5S 3!; 7D dealer; 9S 1; 6S 3; TD dealer; clear"),
    ("card_to_empty_box", EIGHTS + "TS 1.2!; 9S 1.2; stand 1.2; TD dealer; clear"),
    ("card_to_empty_box", "bet 1 5; TS 8!; TS 1; 7D dealer; 9S 1; TD dealer; clear"),
    ("card_to_empty_box", "TS 1!; 7D dealer; 9S 1; stand 1; TD dealer; clear"),
    ("card_to_empty_box", "5S dealer!; " + SIXTEEN + "TD dealer; clear"),
    ("split_ace_extra_card", ACES + "2S 1.1; 3S 1.1!; 4S 1.1; stand 1.1; 5S 1.2; TD dealer; clear"),
    ("split_ace_extra_card", ACES + "2S 1.1; 3S 1.1!; TD dealer; clear"),
    ("split_ace_extra_card", ACES + "2S 1.1; 5S 1.2; TD dealer; 3S 1.1!; clear"),
    ("card_to_closed_hand", SIXTEEN + "stand 1; TH 1!; clear"),
    ("card_to_closed_hand", SIXTEEN + "TH 1; 2H 1!; 3H 1; clear"),
    ("card_to_closed_hand", EUROPEAN + one("AS", "7D", "5S") + "5H 1; 2H 1!; TD dealer; clear"),
    ("hand_incomplete", TWO + "double 1; 5S 2!; 2S 1; TD dealer; clear"),
    ("hand_incomplete", TWO + "double 1; stand 2!; TD dealer; clear"),
    ("hand_incomplete", TWO + "double 1; stand 1!; TD dealer; clear"),
    ("hand_incomplete", TWO + "double 1; split 2!; TD dealer; clear"),
    ("hand_incomplete", TWO + "double 2; clear!"),
    ("hand_incomplete", EIGHTS + "split 1; TS 1.1; TD dealer!; 9S 1.2; 2S 1.2; clear"),
    ("hand_incomplete", EIGHTS + "split 1; 2S 1.2; 9S 1.2!; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; bet 2 5; TS 2!; TH 1; 7D dealer; 9S 1; 9H 2; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; bet 2 5; TS 2!; 7D dealer; 9H 2; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; bet 2 5; TS 2!; 7D dealer; 5S 1; 9H 2; 4S 1; 9S 1; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; bet 2 5; TS 1; TH 2; 7D dealer; 9H 2!; 2H 2; 3S 1; 4S 1; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; bet 2 5; 2S 1; TH 2; 7D dealer; 3S 1; 4S 1!; 9H 2; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; bet 2 5; 2S 1; TH 2; 7D dealer; 3S 1; TD dealer!; clear"),
    ("out_of_turn", "bet 1 5; bet 2 5; 2S 1; TH 2; 7D dealer; 3S 1; double 1!; 4S 1; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; TS 1; 6S 1!; insure 1 2; AD dealer; 2S 1; TD dealer; clear"),
    ("out_of_turn", "bet 1 5; TS 1; 7D dealer; 2D dealer!; 6S 1; 2S 1; TD dealer; clear"),
    ("out_of_turn", THREE + "2S 3; 3S 1!; 4S 2; stand 2; TD dealer; clear"),
    ("out_of_turn", THREE + "TD dealer; 9S 1!; 9H 2; 9C 3; clear"),
    ("out_of_turn", THREE + "stand 2; double 1!; 3S 1; TD dealer; clear"),
    ("out_of_turn", THREE + "stand 1; double 1!; 3S 1; TD dealer; clear"),
    ("out_of_turn", THREE + "2S 2; surrender 1!; TD dealer; clear"),
    ("out_of_turn", EIGHTS + "split 1; 2S 1.1; 2H 1.2; 9H 1.2; 9S 1.1!; TD dealer; clear"),
    ("dealer_overdraw", SIXTEEN + "TD dealer; 2D dealer!; clear"),
    ("dealer_overdraw", AGAINST_ACE + "6D dealer; 5D dealer!; 2D dealer; 4D dealer; clear"),
    ("dealer_overdraw", SIXTEEN + "9D dealer; TD dealer; 2D dealer!; clear"),
    ("dealer_overdraw", one("AS", "AD", "KS") + "TD dealer; 2D dealer!; clear"),
    ("dealer_stood_short", SIXTEEN + "9D dealer; clear!"),
    ("dealer_stood_short", AGAINST_ACE + "insure 1 5; surrender 1; clear!"),
    ("dealer_stood_short", "bet 1 5; TS 1; 7D dealer; clear!"),
    ("double_not_allowed", EIGHTS + "2S 1; double 1!; 2H 1; TD dealer; clear"),
    ("double_not_allowed", one("AS", "7D", "KS") + "double 1!; 5S 1; TD dealer; clear"),
    ("double_not_allowed", EIGHTS + "split 1; double 1.1!; 2S 1.1; TS 1.2; TD dealer; clear"),
    ("double_not_allowed", ACES + "9S 1.1; double 1.1!; 5S 1.1; 2S 1.2; TD dealer; clear"),
    ("double_not_allowed", EIGHTS + "double 1; double 1!; 2S 1; TD dealer; clear"),
    ("double_not_allowed", EIGHTS + "surrender 1; double 1!; clear"),
    ("double_not_allowed", EUROPEAN + one("TS", "7D", "2S") + "double 1!; TD dealer; clear"),
    ("double_not_allowed", "rules mkd double_on=9_to_11; " + one("4S", "7D", "4H") + "double 1!"),
    ("double_not_allowed", "rules mkd double_on=10_or_11; " + one("4S", "7D", "5H") + "double 1!"),
    ("double_not_allowed", "rules mkd double_on=none; " + one("6S", "7D", "5H") + "double 1!"),
    ("double_not_allowed", "rules mkd double_after_split=false; " + EIGHTS + "split 1; 3S 1; double 1!"),
    ("double_not_allowed", "rules mkd card_on_21=false; " + one("TS", "7D", "TH") + "split 1; AS 1; double 1!"),
    ("double_not_allowed", "rules mkd back_bettor_may_decline_double=false; bet 1 5; " + EIGHTS + "double 1 without 2!"),
    ("double_not_allowed", "rules mkd maximum_covers=all_stakes; limits 5 399; " + EIGHTS + "split 1; 3S 1; double 1; 9S 1; 3H 1.2; double 1.2!"),
    ("split_not_allowed", SIXTEEN + "split 1!; TD dealer; clear"),
    ("split_not_allowed", SIXTEEN + "split 1!; 8S 1.1; 2S 1.1; 5S 1.2; double 1.2; 9S 1.2; TD dealer; clear"),
    ("split_not_allowed", EUROPEAN + SIXTEEN + "split 1!; TH 1.1; 5S 1.2; split 1.1; 9S 1.1; 9H 1.2; TD dealer; clear"),
    ("split_not_allowed", one("6S", "7D", "6H") + "AS 1; split 1!; TD dealer; clear"),
    ("split_not_allowed", ACES + "AC 1.1; split 1.1!; 5S 1.1; 6S 1.2; 7S 1.3; TD dealer; clear"),
    ("split_not_allowed", EUROPEAN + EIGHTS + "split 1; 8C 1.1; 8D 1.2; split 1.1; TS 1.1; TH 1.2; split 1.3!; TC 1.3; 9C 1.4; TD dealer; clear"),
    ("split_not_allowed", "rules mkd split_by=rank; " + one("KS", "7D", "QS") + "split 1!"),
    ("split_not_allowed", "rules mkd back_bettor_may_decline_split=false; bet 1 5; " + EIGHTS + "split 1 without 2!"),
    ("surrender_not_allowed", EUROPEAN + SIXTEEN + "surrender 1!; clear"),
    ("surrender_not_allowed", EIGHTS + "split 1; 7S 1.1; surrender 1.1!; TS 1.2; TD dealer; clear"),
    ("surrender_not_allowed", one("AS", "7D", "KS") + "surrender 1!; clear"),
    ("surrender_not_allowed", "rules mkd surrender_against_ace=false; " + AGAINST_ACE + "surrender 1!; clear"),
    ("insurance_not_allowed", SIXTEEN + "insure 1 5!; TH 1; 5D dealer; clear"),
    ("insurance_not_allowed", AGAINST_ACE + "insure 1 50.01!; TH 1; clear"),
    ("insurance_not_allowed", AGAINST_ACE + "2S 1; insure 1 5!; TD dealer; clear"),
    ("insurance_not_allowed", AGAINST_ACE + "5D dealer; insure 1 5!; 2D dealer; clear"),
    ("insurance_not_allowed", AGAINST_ACE + "insure 1/2 5!; TD dealer; clear"),
    ("insurance_not_allowed", "bet 1 100; TS 1; AD dealer; insure 1 5!; 9S 1; TD dealer; clear"),
    ("insurance_not_allowed", one("AS", "AD", "KS") + "insure 1 5!; TD dealer; clear"),
    ("insurance_not_allowed", EUROPEAN + AGAINST_ACE + "insurance closed; insure 1 5!; TD dealer; clear"),
    ("insurance_not_allowed", "rules mkd insurance=false; " + AGAINST_ACE + "insure 1 5!"),
    ("pairs_not_allowed", "pairs 1/2 5!; " + SIXTEEN + "TD dealer; clear"),
    ("pairs_not_allowed", "bet 1 5; pairs 2 5!; TS 1; 7D dealer; 9S 1; TD dealer; clear"),
    ("pairs_not_allowed", EUROPEAN + "bet 1 5; TS 1; pairs 1 5!; 7D dealer; 9S 1; TD dealer; clear"),
    ("late_bet", "bet 1 5; TS 1; pairs 1 5!; 7D dealer; 9S 1; TD dealer; clear"),
    ("late_bet", "limits 5 10; bet 1 5; TS 1; bet 1/1 50!; 7D dealer; 9S 1; TD dealer; clear"),
    ("late_bet", "bet 1 5; TS 1; bet 1/1 0!; 7D dealer; 9S 1; TD dealer; clear"),
    ("late_bet", "bet 1 5; TS 1; bet 2 5!; 7D dealer; 9S 1; TD dealer; clear"),
    ("late_bet", "bet 1 5; TS 1; bet 2 5!; TH 2; 7D dealer; 9S 1; 5H 2; 4H 2; TD dealer; clear"),
    ("late_bet", "bet 2 5; TS 2; bet 1 5!; 5H 1; 7D dealer; 4H 1; 9S 2; TH 1; TD dealer; clear"),
    ("late_bet", SIXTEEN + "TD dealer; bet 1 5 late!; clear"),
    ("too_many_bettors", "limits 5 17; bet 1 5; bet 1 5; bet 1 5; bet 1 5!; pairs 1/4 5; 8S 1; 7D dealer; 8H 1; double 1 without 4"),
    ("bet_outside_limits", "limits 10 500; bet 1 9.99!; bet 1 10; pairs 1/2 5; TS 1; 7D dealer; 9S 1; TD dealer; clear"),
    ("bet_outside_limits", "limits 10 500; bet 1 501!; bet 1 500"),
    ("bet_outside_limits", "limits 10 500; bet 1 250; bet 1 250; bet 1/1 251!"),
    ("bet_outside_limits", "limits 10 none; bet 1 5!; bet 2 9000; TS 2; 7D dealer; 9S 2; TD dealer; clear"),
    ("bet_outside_limits", "limits pairs 5 50; bet 1 1; pairs 1 51!"),
    ("bet_outside_limits", "limits pairs 5 50; bet 1 1; pairs 1 4!; 2S 1"),
    ("card_mismatch", SIXTEEN + "sensed card_mismatch at=1 card=3 shoe=6S felt=2S!; 7S 1; 2H 1; TD dealer; clear"),
    ("card_mismatch", SIXTEEN + "TD dealer; sensed card_mismatch at=dealer card=4 shoe=TD felt=2D!; 9D dealer; clear"),
    ("card_not_from_shoe", SIXTEEN + "sensed card_not_from_shoe at=1 felt=5S!"),
    ("card_not_placed", SIXTEEN + "sensed card_not_placed shoe=5S!"),
    ("card_moved", SIXTEEN + "sensed card_moved at=1 card=1!"),
    ("card_lost", SIXTEEN + "sensed card_lost!"),
    ("card_unread", SIXTEEN + "?? dealer; clear!"),
    ("wrong_payout", SIXTEEN + "TD dealer; clear; paid 1 100!"),
    ("card_on_21", SIXTEEN + "5S 1; AS 1!; clear"),
    ("card_on_21", one("AS", "7D", "5S") + "5H 1; 9H 1!; TD dealer; clear"),
    ("late_surrender", TWO + "2S 1; surrender 2!; TD dealer; clear"),
    ("needless_draw", SIXTEEN + "TH 1; 2D dealer!; clear"),
    ("needless_draw", one("AS", "9D", "KS") + "2D dealer!; clear"),
    ("needless_draw", one("AS", "TD", "KS") + "2D dealer; 2H dealer!; clear"),
    ("needless_draw", one("TS", "AD", "6S", "") + "TH 1; 2D dealer; 2H dealer!; clear"),
    ("needless_draw", one("TS", "TD", "6S", "") + "TH 1; 2D dealer!; clear"),
    ("split_deal_order", EIGHTS + "split 1; 3C 1.1; TH 1.2; double 1.1!; KS 1.1; stand 1.2; TD dealer; clear"),
    ("split_deal_order", EIGHTS + "split 1; 3C 1.1; TH 1.2; 2S 1.1!; 2H 1.1; TD dealer; clear"),
    ("split_deal_order", EIGHTS + "split 1; TH 1.2; TS 1.1!; TD dealer; clear"),
    ("split_deal_order", EUROPEAN + EIGHTS + "split 1; 3C 1.1; 9S 1.1!; TH 1.2; TD dealer; clear"),
    ("split_deal_order", EUROPEAN + EIGHTS + "split 1; TC 1.1; stand 1.1!; TH 1.2; TD dealer; clear"),
    ("burn_missed", "shuffle; bet 1 5; AS 1!; 7D dealer; KS 1; clear"),
    ("burn_missed", "rules mkd burn_cards=2; shuffle; burn; bet 1 5; AS 1!"),
    ("burn_missed", "dealer A; dealer B; bet 1 5; AS 1!"),
    ("possible_gap", SIXTEEN + "sensed possible_gap!; TD dealer; clear"),
    ("after_cut_card", "cut; bet 1 5; AS 1!; 7D dealer; KS 1; clear"),
    ("early_shuffle", SIXTEEN + "shuffle!; burn; TD dealer; clear"),
    ("early_shuffle", "cut; shuffle; burn; " + one("AS", "7D", "KS") + "clear; shuffle!; bet 1 5"),
]  # fmt: skip


@pytest.mark.parametrize(("code", "short"), CASES)
def test_one_mistake_raises_one_flag_at_its_line(code, short):
    line = next(number for number, text in enumerate(lines(short), 1) if text.endswith("!"))
    result = play(short.replace("!", ""))
    is_error = bool(IRREGULARITIES[code].remedies)
    flags = [flag for flag in result.flags if flag.severity == "error" or not is_error]
    assert [(flag.code, flag.line) for flag in flags] == [(code, line)]
    assert (result.status == "held") == is_error == bool(flags[0].remedies)
    assert not (is_error and result.payouts)


def test_every_irregularity_has_a_case():
    # An expiry takes 111 rounds, and what the cameras say of chips is tried on a whole table.
    elsewhere = {"round_expired", "put_right", *CHIP_ERRORS}
    assert {code for code, _ in CASES} == set(IRREGULARITIES) - elsewhere


@pytest.mark.parametrize(
    "short",
    [
        THREE + "surrender 3; surrender 1; 2S 2; TD dealer; clear",
        TWO + "2S 2; stand 1; stand 2; stand 2; TD dealer; clear",
        EIGHTS + "split 1; TS 1.1; 3H 1.2; double 1.2; 9S 1.2; TD dealer; clear",
        ACES + "KS 1.1; KH 1.2; stand 1.1; stand 1.2; TD dealer; clear",
        EUROPEAN + ACES + "5S 1.1; stand 1.1; 5H 1.2; TD dealer; clear",
        EUROPEAN + one("AS", "AD", "KS") + "insure 1 50; TD dealer; clear",
        EUROPEAN + one("AS", "7D", "9S") + "double 1; 5S 1; TD dealer; clear",
        EUROPEAN + one("6S", "7D", "5S") + "double 1; 5H 1; TD dealer; clear",
        AGAINST_ACE + "insurance closed; insure 1 50; TD dealer; clear",
        AGAINST_ACE + "insure 1 60; insure 1 50; TD dealer; clear",
        one("8S", "AD", "8H") + "split 1; insure 1 50; TS 1.1; TH 1.2; TD dealer; clear",
        one("TS", "AD", "6S", "") + "TH 1; 2D dealer; clear",
        "limits 10 500; bet 1 10; bet 1 490; 8S 1; 7D dealer; 8H 1; double 1; 2S 1; TD dealer; clear",
        "limits 10 500; bet 1 5000; bet 1/1 500; TS 1; bet 1/1 500; 7D dealer; 9S 1; TD dealer; clear",
        "limits 10 20; limits none; limits pairs 5 5; pairs 1 5; " + SIXTEEN + "TD dealer; clear",
        "shuffle; burn; shuffle; burn 2S; " + SIXTEEN + "cut; TD dealer; clear",
        "rules mkd hit_split_aces=true resplit_aces=true; " + ACES + "AC 1; split 1; 2S 1; 5S 1; 9S 1.2; 9H 1.3; TD dealer",
        "rules mkd double_split_aces=true; " + ACES + "2S 1; double 1; 5S 1; 9S 1.2; TD dealer",
        "rules mkd maximum_covers=all_stakes; limits 5 200; " + EIGHTS + "double 1; 2S 1; TD dealer",
        "rules mkd decks=1 continuous_shuffler=true; " + one("TS", "TS", "TS") + "TS dealer",
    ],
)  # fmt: skip
def test_legal_play_raises_nothing(short):
    result = play(short)
    assert (result.status, codes(result)) == ("settled", [])


@pytest.mark.parametrize(
    ("short", "reason", "message"),
    [
        (SIXTEEN + "TH 1", "bust", "was bust on 26"),
        (SIXTEEN + "double 1; TH 1", "bust", "was bust on 26"),
        (SIXTEEN + "double 1; 2H 1; stand 1", "doubled", "had doubled and had its one card"),
        (SIXTEEN + "surrender 1", "surrendered", "had surrendered"),
        (one("AS", "7D", "KS") + "stand 1", "blackjack", "has a blackjack"),
        (EUROPEAN + SIXTEEN + "5H 1; stand 1", "on_21", "was on 21"),
        (SIXTEEN + "5H 1; stand 1", "stood", "had stood on 21"),
        (one("AS", "7D", "7S") + "stand 1", "stood", "had stood on soft 18"),
    ],
)
def test_a_closed_hand_says_why(short, reason, message):
    (flag,) = play(short + "; 2C 1").flags
    assert (flag.reason, flag.box, flag.hand, flag.card) == (reason, 1, 1, "2C")
    assert flag.message == f"Dealer gave 2♣ to box 1, which {message}"


def test_an_offending_card_is_set_aside():
    result = play(AGAINST_ACE + "6D dealer; 5D dealer")
    assert result.flags[0].message == "Dealer drew 5♦ on soft 17; the hand stood at 17"
    assert (cards(result), result.dealer.total) == (["TS 6S", "AD 6D"], 17)


def test_a_forbidden_split_is_set_aside_until_the_dealer_plays_it_out():
    referee = table(SIXTEEN + "split 1; 2S 1.1")
    assert cards(referee.result()) == ["TS 6S 2S", "7D"]
    change = go_on(referee, "5S 1.2")
    assert (cards(referee.result()), change.flags, change.withdrawn) == (["TS 2S", "6S 5S", "7D"], (), ())


def test_two_mistakes_raise_two_errors_in_order():
    result = play(TWO + "stand 1; 2S 1; split 2; TD dealer; 2D dealer; clear")
    assert errors(result) == ["card_to_closed_hand", "split_not_allowed", "dealer_overdraw"]
    assert [flag.id for flag in result.flags] == [1, 2, 3]


def test_a_round_shows_twenty_open_errors_and_the_rest_as_those_are_ruled_on():
    referee = table(TWO + "split 1; " * 22)
    assert len(errors(referee.result())) == 20
    assert [flag.id for flag in go_on(referee, "ruling return_bet by=S").flags] == [21]


def test_copies_are_counted_within_a_round_until_a_shuffle_and_from_the_last_one_after_it():
    blackjack = one("AS", "7D", "KS") + "clear; "
    assert table(blackjack * 7).held == ()
    assert table("shuffle; burn; " + blackjack * 6 + "shuffle; burn; " + blackjack * 6).held == ()
    assert table("shuffle; burn; " + blackjack * 7).held == (7,)


@pytest.mark.parametrize(("between", "held"), [("", (7,)), ("shuffle; burn; ", ())])
def test_a_face_entered_after_the_sweep_counts_as_a_copy_of_its_own_shoe(between, held):
    blackjack = one("AS", "7D", "KS") + "clear; "
    unread = one("AH", "7H", "??") + "mark needs_confirmation; clear; " + between + "face 3 KS round=6; "
    assert table("shuffle; burn; " + blackjack * 5 + unread + "confirm round=6; " + blackjack).held == held


def test_a_shuffle_that_nobody_keyed_raises_one_flag_and_keying_it_late_withdraws_that():
    blackjack = one("AS", "7D", "KS")
    referee = table("shuffle; burn; " + (blackjack + "clear; ") * 6 + blackjack)
    assert errors(referee.result()) == ["impossible_card"]
    change = go_on(referee, "shuffle late")
    assert [flag.code for flag in change.withdrawn] == ["impossible_card"]
    assert (net(referee.result()), referee.burns_due) == (["150.00"], 0)


def test_a_refill_counts_only_the_cards_on_the_table_and_makes_a_shuffle_due():
    start = "shuffle; burn 2S; " + SIXTEEN + "refill; burn 3C; "
    referee = table(start + "2S 1; TD dealer; clear", decks=1)
    assert (codes(referee.result()), referee.shuffle_due) == ([], True)
    assert codes(play(start + "6S 1", decks=1)) == ["impossible_card"]


@pytest.mark.parametrize(
    "short",
    [
        "QC",
        "rules mkd decks=1; burn QC; burn QC",
        SIXTEEN + "sensed card_not_placed at=1 shoe=QC",
        "burn QC; bet 1 5",
    ],
)
def test_a_card_that_was_never_face_up_is_in_no_result_or_flag(short):
    shown = str(play(short).to_json())
    assert "QC" not in shown and "Q♣" not in shown


def test_a_silent_flag_holds_nothing_and_stays_off_the_console():
    referee = table(SIXTEEN + "TD dealer")
    change = go_on(referee, "sensed card_mismatch at=1 card=1 shoe=TS felt=AS silent")
    assert [(flag.silent, flag.stop_dealing) for flag in change.flags] == [(True, False)]
    go_on(referee, 'ruling dismiss by="Supervisor 1" flag=1')
    result = referee.result().without_silent_flags()
    assert (result.status, result.revision, result.flags, result.rulings) == ("settled", 1, (), ())


def test_silent_codes_hold_nothing_but_others_still_do():
    overdraw = SIXTEEN + "TD dealer; 2D dealer; clear"
    assert play("silent dealer_overdraw; " + overdraw).status == "settled"
    assert play("silent card_moved; " + overdraw).status == "held"
    referee = table("silent all; " + SIXTEEN + "9D dealer; clear")
    assert (referee.result().status, referee.result().payouts, referee.held) == ("open", (), ())


@pytest.mark.parametrize(
    ("paid", "is_wrong"),
    [
        ("paid 1 0", False),
        ("paid 1 100 hand=1; paid 1 -100 hand=2; paid 1 60 bet=pairs", False),
        ("paid 2 25", False),
        ("paid 1 100", True),
        ("paid 1 100 hand=2", True),
        ("paid 1 120 bet=pairs", True),
        ("paid 1/2 5", True),
    ],
)
def test_amounts_paid_are_compared_once_the_round_is_decided(paid, is_wrong):
    start = "bet 1 100; pairs 1 10; bet 2; 8S 1; TC 2; 7D dealer; 8H 1; TH 2; split 1; TS 1.1; 2S 1.2; "
    for short in (f"{start}{paid}; TD dealer", f"{start}TD dealer; clear; bet 1 5; {paid}"):
        assert errors(table(short).result(1)) == ["wrong_payout"] * is_wrong
