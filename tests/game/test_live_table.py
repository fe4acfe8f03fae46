"""The referee as a live table uses it: the turn, corrections, a table's day, and restarts."""

import json
from decimal import Decimal

import pytest

from table_controller.game import events
from table_controller.game.errors import JustBust, Refused
from table_controller.game.events import DEALER, Target
from table_controller.game.record.referee import MAX_WAITING_ROUNDS, Referee
from tests.game.rounds import (
    TWO,
    cards,
    codes,
    errors,
    go_on,
    net,
    nets,
    one,
    play,
    table,
)

BLACKJACK = one("AS", "7D", "KS")
EIGHTS = one("8S", "7D", "8H")


@pytest.mark.parametrize(
    ("short", "kind", "target", "text"),
    [
        ("", "betting", "1", "Place your bets"),
        ("bet 5 1; bet 3 1", "betting", "3", "Place your bets"),
        ("bet 5 1; bet 3 1; 2S", "deal", "5", "Deal to box 5"),
        ("bet 1 1; 2S", "deal", "dealer", "Deal to the dealer"),
        (TWO, "decision", "1", "Box 1, 15: card or stand"),
        (TWO + "stand 1", "decision", "2", "Box 2, 11: card or stand"),
        (TWO + "6S", "decision", "2", "Box 2, 11: card or stand"),
        (TWO + "7S", "decision", "2", "Box 2, 11: card or stand"),
        (TWO + "surrender 2", "decision", "1", "Box 1, 15: card or stand"),
        (TWO + "surrender 1; double 2", "card", "2", "Box 2: one card for the double"),
        (TWO + "double 2; 2S", "dealer", "dealer", "Dealer must draw"),
        (TWO + "stand 2; TD", "complete", "dealer", "Round complete"),
        (one("AS", "AD", "6S"), "insurance", "1", "Insurance open"),
        (one("AS", "AD", "6S") + "insurance closed", "decision", "1", "Box 1, soft 17: card or stand"),
        (one("AS", "AD", "6S") + "stand 1", "dealer", "dealer", "Dealer must draw"),
        (EIGHTS + "split 1; 2S", "decision", "1", "Box 1 hand 1, 10: card or stand"),
        (EIGHTS + "split 1; 2S; stand 1", "card", "1.2", "Box 1 hand 2: second card"),
        (EIGHTS + "split 1; TS 1.1; 2S 1.2", "decision", "1.2", "Box 1 hand 2, 10: card or stand"),
        ("rules european; " + EIGHTS + "split 1; 2S", "card", "1.2", "Box 1 hand 2: second card"),
        ("rules european; " + EIGHTS + "split 1; 2S; 3S", "decision", "1", "Box 1 hand 1, 10: card or stand"),
        (one("AS", "7D", "AH") + "split 1; 2S; 3S", "dealer", "dealer", "Dealer must draw"),
        (TWO + "??", "face", "1", "Enter the unread card of box 1"),
        (BLACKJACK + "mark needs_confirmation", "confirm", "dealer", "Confirm the round"),
        ("shuffle", "burn", "1", "Burn a card"),
        ("table paused", "not_playing", "1", "The table is paused"),
    ],
)
def test_what_is_due_next(short, kind, target, text):
    step = table(short).next_step()
    assert (step.kind, str(step.target), step.text) == (kind, target, text)


def test_the_decisions_on_offer_follow_the_house():
    assert table(EIGHTS).next_step().allowed == ("hit", "stand", "double", "split", "surrender")
    assert table(EIGHTS, "european").next_step().allowed == ("hit", "stand", "split")
    referee = table(TWO + "2S 2")
    assert (referee.allowed(Target(1)), referee.allowed(Target(2))) == ((), ("hit", "stand"))


def test_with_no_camera_a_surplus_card_is_an_overdraw():
    assert errors(play(TWO + "stand 2; TD; 2D")) == ["dealer_overdraw"]


def test_with_no_camera_a_forbidden_decision_followed_by_a_card_is_played_out():
    result = play(TWO + "split 1; 9C; stand 1.1; 5C; double 1.2; 8C; stand 2; TD")
    assert (cards(result), errors(result)) == (["TS 9C", "5H 5C 8C", "9S 2H", "7D TD"], ["split_not_allowed"])


def test_a_late_stand_is_refused_and_the_card_can_be_given_to_the_next_hand():
    referee = table(TWO + "9C")
    with pytest.raises(JustBust, match="meant for the next hand"):
        go_on(referee, "stand 1")
    go_on(referee, "reassign 6 2; stand 2; TD")
    assert (net(referee.result()), referee.result().marks) == (["-100.00", "50.00"], ("corrected",))


@pytest.mark.parametrize(
    ("short", "hands"),
    [
        (TWO + "9C; before 6 stand 1", ["TS 5H", "9S 2H 9C", "7D"]),
        (TWO + "2C; 3C; before 6 double 1", ["TS 5H 2C", "9S 2H 3C", "7D"]),
        (TWO + "stand 1; 2C; undo", ["TS 5H 2C", "9S 2H", "7D"]),
        (EIGHTS + "split 1; undo", ["8S 8H", "7D"]),
        (TWO + "??; 2C; face 6 9C", ["TS 5H 9C", "9S 2H 2C", "7D"]),
        (TWO + "2C 2; before 6 deal 3C 1", ["TS 5H 3C", "9S 2H 2C", "7D"]),
        (TWO + "2C 2; reassign 6 none", ["TS 5H", "9S 2H", "7D"]),
    ],
)
def test_a_correction_referees_the_round_again(short, hands):
    result = play(short)
    assert (cards(result), codes(result)) == (hands, [])


def test_undoing_a_slip_withdraws_its_flag():
    referee = table(TWO + "split 1")
    assert [flag.code for flag in go_on(referee, "undo").withdrawn] == ["split_not_allowed"]
    assert referee.held == ()


def test_a_correction_that_reopens_a_round_withdraws_its_payouts():
    referee = table(EIGHTS + "surrender 1")
    assert [(each.revision, each.status) for each in go_on(referee, "undo").results] == [(2, "open")]
    assert go_on(referee, "2S").results == ()
    assert [(each.revision, net(each)) for each in go_on(referee, "stand 1; TD").results] == [(3, ["100.00"])]


def test_who_stayed_out_of_a_double_can_be_corrected():
    result = play("bet 1 50; " + EIGHTS + "double 1 inferred; 2S 1; TD dealer; before 4 double 1 without 2")
    assert (net(result), codes(result)) == (["100.00", "100.00"], [])


def test_stakes_keyed_late_that_were_down_in_time():
    short = "bet 1 100; TS 1; AD dealer; TH 1; 5D dealer; "
    result = play(short + "bet 1 20 in_time; pairs 1 5 in_time; insure 1 50 in_time; 2D dealer")
    assert codes(result) == []
    assert nets(result) == {
        "1/1 main 1": "100.00",
        "1/2 main 1": "20.00",
        "1/1 insurance": "-50.00",
        "1/1 pairs": "30.00",
    }


def test_boxes_known_only_from_the_deal_take_their_stakes_later():
    referee = table("bet 2 inferred; TS 2; bet 4 inferred; 9S 4; bet 4 inferred; 7D dealer; TH 2; 9H 4")
    go_on(referee, "bet 4 25; TD dealer")
    assert (codes(referee.result()), net(referee.result())) == ([], ["None", "25.00"])


def test_an_unread_card_holds_the_payouts_until_its_face_is_entered_even_after_the_sweep():
    referee = table(one("TS", "7D", "??") + "TD dealer")
    assert (referee.result().status, referee.result().hands[0].total) == ("open", None)
    go_on(referee, "clear")
    assert referee.held == (1,)
    assert net(go_on(referee, "face 3 9S").results[0]) == ["100.00"]


def test_a_lost_card_is_no_error_once_its_face_is_known():
    referee = table(TWO + "?? 1; sensed card_lost card=6")
    assert [flag.code for flag in go_on(referee, "face 6 2S").withdrawn] == ["card_lost"]


def test_a_round_that_needs_confirmation_waits_past_the_sweep_and_can_be_corrected_until_then():
    referee = table(EIGHTS + "mark needs_confirmation; 2S 1; 9D dealer; clear; bet 1 5")
    assert (referee.result(1).status, referee.unconfirmed, referee.held) == ("open", (1,), ())
    go_on(referee, "before 4 double 1 round=1; before 9 deal AD dealer round=1")
    (result,) = go_on(referee, "confirm").results
    assert (net(result), result.marks, referee.unconfirmed) == (["200.00"], ("confirmed", "corrected"), ())


def test_a_sweep_is_judged_when_its_round_is_confirmed():
    referee = table(EIGHTS + "mark needs_confirmation; 9D dealer; clear")
    assert [flag.code for flag in go_on(referee, "confirm").flags] == ["dealer_stood_short"]


@pytest.mark.parametrize("event", ["bet 1 5", "shuffle", "table closed", "rules european"])
def test_the_next_bet_or_shuffle_ends_a_complete_round(event):
    referee = table(BLACKJACK + event)
    assert (referee.result(1).ended, referee.result(1).status, referee.round) == (True, "settled", 2)


def test_a_sweep_that_comes_after_the_next_bet_leaves_that_bet_alone():
    referee = table(BLACKJACK + "bet 3 5; clear")
    assert (referee.round, referee.next_step().target) == (2, (3, 1))


def test_a_settled_round_stays_on_show_until_the_next_begins():
    referee = table(BLACKJACK + "clear; clear; shuffle; 2S")
    assert (referee.result().round, referee.round) == (1, 2)
    go_on(referee, "bet 1 5; clear")
    assert (referee.result().round, referee.result().status) == (2, "void")


def test_burns_fall_due_after_a_shuffle_a_burn_key_and_a_change_of_dealer():
    assert table("shuffle", burn_cards=3).burns_due == 3
    assert table("shuffle; burn next; 2S").burns_due == 0
    assert table("burn next").burns_due == 1
    assert table("dealer A; dealer A").burns_due == 0
    assert table('dealer A; dealer ""; dealer B').burns_due == 1
    assert table("dealer A; " + BLACKJACK + "dealer B").burns_due == 1


def test_a_handover_in_mid_round_burns_nothing_until_the_round_ends():
    referee = table("dealer A; " + EIGHTS + "dealer B; 2S; stand 1; TD; clear")
    assert (codes(referee.result()), referee.result().dealer_id) == ([], "A")
    assert (referee.dealer, referee.burns_due) == ("B", 1)


@pytest.mark.parametrize(
    ("short", "event", "message"),
    [
        ("table inspecting", "2S 1", "table is inspecting"),
        (TWO + "table paused", "stand 1", "table is paused"),
        ("table closed", "bet 1 5", "table is closed"),
        (TWO, "table shuffling", "being dealt"),
        (TWO, "rules european", "between rounds"),
        (BLACKJACK, "bet 8 5", "no box 8"),
        (BLACKJACK, "bet 1 0", "has none"),
        ("bet 1 5; bet 1 5", "bet 1 0", "which bettor"),
        ("rules mkd currency_decimals=0", "bet 1 2.5", "0 decimals"),
        ("bet 1 5", "stand 1", "No card"),
        (TWO, "double 3", "no bet"),
        (TWO, "stand 1.2", "no hand 2"),
        (TWO, "double 1 without 2", "no bettor 2"),
        (TWO, "double 1 without 1", "At least one"),
        (TWO, "undo", "dealt to that bet"),
        (TWO, "face 1 2S", "Only a supervisor"),
        (TWO, "confirm", "not waiting"),
        (TWO + "TD dealer; 2D dealer", "reassign 7 none", "only a supervisor"),
        (BLACKJACK + "clear", "reassign 1 2 round=1", "only a supervisor"),
        (BLACKJACK + "clear", "undo", "nothing to undo"),
        (BLACKJACK + "clear", "round 1", "only rise"),
    ],
)
def test_what_cannot_be_recorded_is_refused_and_changes_nothing(short, event, message):
    referee = table(short)
    before = referee.checkpoint()
    with pytest.raises(Refused, match=message):
        go_on(referee, event)
    assert referee.checkpoint() == before


@pytest.mark.parametrize(
    "event",
    [
        events.Bet(1, Decimal(-5)),
        events.Bet(1, 0.1),
        events.Bet(1, Decimal("NaN")),
        events.Bet(1, Decimal("1e999999")),
        events.Bet(0, Decimal(5)),
        events.Deal("1X", DEALER),
        events.DealerChange("D" * 2000),
    ],
)
def test_an_event_that_the_journal_could_not_read_back_is_refused(event):
    with pytest.raises(Refused):
        table().apply(event)


def test_a_full_round_can_still_be_ended_and_an_idle_table_never_fills():
    referee = table("burn; " * 1500 + BLACKJACK)
    with pytest.raises(Refused, match="End it with clear"):
        for _ in range(1000):
            referee.record(events.CutCard())
    go_on(referee, "clear")
    assert net(referee.result()) == ["150.00"]


def test_a_preview_changes_nothing():
    referee = table(TWO)
    before = referee.checkpoint()
    flags = referee.preview(events.Stand(1), events.Deal("2S", Target(1)))
    assert ([flag.code for flag in flags], referee.checkpoint()) == (["card_to_closed_hand"], before)


def test_a_preview_leaves_an_earlier_round_alone():
    referee = table(TWO + "clear; bet 1 5")
    before = referee.checkpoint()
    referee.preview(events.Ruling("finish", "S", round=1), events.Deal("TD", DEALER))
    referee.preview(events.Ruling("void_round", "S", round=1))
    assert referee.checkpoint() == before


def test_ten_rounds_are_kept_and_a_hundred_held_ones_besides():
    referee = table((BLACKJACK + "clear; ") * 12)
    assert referee.recent == tuple(range(3, 13))
    with pytest.raises(Refused, match="last ten"):
        referee.result(2)
    referee = table("2S 1; clear; " * (MAX_WAITING_ROUNDS + 10))
    assert [(flag.round, flag.code) for flag in go_on(referee, "2S 1; clear").flags] == [(1, "round_expired")]
    assert referee.held == tuple(range(2, 112))
    assert go_on(referee, "bet 1 5").flags == ()


def test_a_restart_keeps_rules_count_burns_and_held_rounds():
    referee = table("limits 5 200; shuffle; 2S; " + BLACKJACK + "2D 1; clear; burn next; bet 1 5", decks=1)
    referee = Referee.restore(json.loads(json.dumps(referee.checkpoint())))
    assert (referee.held, referee.burns_due, referee.limits.maximum) == ((1,), 1, 200)
    assert [flag.code for flag in go_on(referee, "3S; 2S").flags] == ["impossible_card"]


def test_a_restored_backup_goes_on_from_a_higher_round():
    referee = table(TWO)
    referee.skip_to_round(1000)
    assert (referee.round, referee.held) == (1000, (1,))


@pytest.mark.parametrize(
    ("rest", "hands"),
    [
        ("9H; 2D; stand 1; TD", ["TS 2D", "9H TD"]),
        ("TC; 9H; 2D; 9C; stand 1; stand 2; TD", ["TS 2D", "TC 9C", "9H TD"]),
    ],
)
def test_with_no_camera_a_late_bet_is_one_error_whether_or_not_its_box_is_dealt_in(rest, hands):
    referee = table(f"bet 1 100; TS; bet 2 10; {rest}; clear")
    assert (errors(referee.result()), cards(referee.result())) == (["late_bet"], hands)
    go_on(referee, "ruling return_bet by=S")
    assert nets(referee.result()) == {"1/1 main 1": "-100.00"}


def test_a_lost_card_is_one_error_though_it_is_swept_unread():
    referee = table("bet 1 100; TS; 9H; ??; sensed card_lost at=1 card=3; stand 1; TD; clear")
    assert errors(referee.result()) == ["card_lost"]
    go_on(referee, "ruling dismiss by=S")
    assert errors(referee.result()) == ["card_unread"]


@pytest.mark.parametrize("key", ["double 4", "split 1.2", "surrender 2"])
def test_a_key_for_a_hand_that_is_not_there_is_refused(key):
    referee = table("bet 1 100; TS; 9H; 2D")
    with pytest.raises(Refused, match="Check the box and the hand"):
        go_on(referee, key)
    assert referee.result().flags == ()
