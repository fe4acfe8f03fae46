"""Splits, doubles, surrenders and sweeps, read from the felt."""

import pytest

from table_controller.game.errors import Refused


def split_eights(table, first_at=(-50, 0), second_at=(50, 0)):
    first, _, second = table.play("8S:1 6H:0 8D:1")
    table.move(first, 1, first_at)
    table.move(second, 1, second_at)


def finish_split(table, left=-50, right=50):
    table.deal("TC", 1, (left, 35))
    table.deal("9C", 1, (right, 35))
    table.play("TH:0 AH:0")


@pytest.mark.parametrize(
    ("first", "second", "hands"),
    [(-50, 50, ("8S TC", "8D 9C")), (0, 100, ("8S TC", "8D 9C")), (0, -100, ("8D TC", "8S 9C"))],
)
@pytest.mark.parametrize("is_keyed", [False, True])
def test_a_pair_drawn_apart_either_way_is_a_split(table, first, second, hands, is_keyed):
    tracks = table.play("8S:1 6H:0 8D:1")
    if is_keyed:
        table.key("split 1")
    table.move(tracks[0], 1, (first, 0))
    table.move(tracks[2], 1, (second, 0))
    finish_split(table, *sorted((first, second)))
    assert ((table.hands["1.1"], table.hands["1.2"]), table.is_settled_quietly) == (hands, True)
    assert table.result.hands[0].inferred != is_keyed


def test_a_split_card_that_is_lifted_and_laid_again_is_the_same_card(table):
    _, _, second = table.play("8S:1 6H:0 8D:1")
    table.take(second)
    table.wait(0.5)
    table.land("8D", 1, (100, 0))
    finish_split(table, 0, 100)
    assert (table.hands["1.2"], table.is_settled_quietly) == ("8D 9C", True)


@pytest.mark.parametrize(("seen", "to"), [(0, -45), (2, 45)])
def test_a_split_shows_even_if_the_camera_misses_one_cards_move(table, seen, to):
    tracks = table.play("8S:1 6H:0 8D:1")
    table.move(tracks[seen], 1, (to, 0))
    finish_split(table)
    table.wait(3)
    assert (table.hands["1.1"], table.hands["1.2"], table.errors) == ("8S TC", "8D 9C", [])


@pytest.mark.parametrize(
    ("seen", "to", "hands"),
    [
        ("first", -50, ("8S TC", "8D 9C")),
        ("first", 50, ("8D TC", "8S 9C")),
        ("second", 50, ("8S TC", "8D 9C")),
        ("second", -50, ("8D TC", "8S 9C")),
    ],
)
def test_a_split_shows_even_if_the_camera_never_sees_one_of_the_pair(table, seen, to, hands):
    table.key("bet 1 10", "bet 3 10")
    if seen == "first":
        track, *_ = table.play("8S:1 TD:3 6H:0")
        table.draw("8D")
    else:
        table.draw("8S")
        table.play("TD:3 6H:0")
        track = table.deal("8D", 1, (20, 30))
    table.play("9D:3")
    table.wait(3)
    table.move(track, 1, (to, 0))
    finish_split(table)
    table.wait(3)
    table.confirm("unseen_card")
    assert ((table.hands["1.1"], table.hands["1.2"]), table.is_settled_quietly) == (hands, True)


def test_a_hit_on_a_pair_with_an_unseen_card_is_confirmed_before_it_is_paid(table):
    table.key("bet 1 10", "bet 3 10")
    table.play("4S:1 TD:3 6H:0")
    table.draw("4D")
    table.play("9D:3")
    table.wait(3)
    table.deal("TC", 1, (40, 60))
    table.play("TH:0 AH:0")
    table.wait(3)
    assert table.paid == []
    table.confirm("unseen_card")
    assert (table.hands["1.1"], table.result.status, table.fusion.question) == ("4S 4D TC", "settled", None)


def test_a_pair_whose_unseen_card_ends_the_opening_is_confirmed_too(table):
    table.play("8S:1 6H:0")
    table.draw("8D")
    table.play("TC:1")
    table.wait(3)
    table.answer("place", "1.1")
    assert (table.paid, table.result.gaps) == ([], ("unseen_card",))


def test_a_pair_that_makes_room_for_a_resplit_is_not_split_itself(new_table):
    table = new_table("european")
    first, _, second = table.play("8S:4 6H:0 8D:4")
    table.move(first, 4, (-45, 0))
    table.move(second, 4, (45, 0))
    third, fourth = table.deal("8C", 4, (-45, 35)), table.deal("8H", 4, (45, 35))
    for track, at in ((second, (80, 0)), (fourth, (80, 35)), (first, (-80, 0)), (third, (0, 0))):
        table.move(track, 4, at)
    table.deal("TC", 4, (-80, 35))
    table.deal("9C", 4, (0, 35))
    table.play("TH:0 AH:0")
    assert list(table.hands.values())[:3] == ["8S TC", "8C 9C", "8D 8H"]
    assert table.is_settled_quietly


def test_equal_cards_that_the_camera_takes_for_each_other_stay_on_their_hands(table):
    first, _, second = table.play("JC:4 6H:0 KC:4")
    table.move(first, 4, (-45, 0))
    table.move(second, 4, (45, 0))
    nine, equal = table.deal("9D", 4, (-45, 35)), table.deal("JC", 4, (45, 35))
    for track, at in ((nine, (-80, 35)), (first, (80, 0)), (equal, (-80, 0)), (second, (0, 0))):
        table.move(track, 4, at)
        table.wait(0.3)
    table.deal("QC", 4, (0, 35))
    table.deal("8S", 4, (80, 35))
    table.play("TH:0 AH:0")
    assert list(table.hands.values())[:3] == ["JC 9D", "KC QC", "JC 8S"]
    assert table.is_settled_quietly


@pytest.mark.parametrize(("is_pushed", "errors"), [(True, []), (False, ["card_moved"])])
def test_a_covered_card_goes_with_a_split_hand_that_is_pushed_aside(table, is_pushed, errors):
    split_eights(table)
    covered, top = table.deal("2C", 1, (-50, 35)), table.deal("9C", 1, (-50, 70))
    table.take(covered)
    if is_pushed:
        table.move(top, 1, (-80, 70))
    table.wait(7)
    assert table.errors == errors


def test_a_round_ends_even_if_the_camera_holds_on_to_the_dealers_card(table):
    table.play("TS:1 6H:0 7S:1 KD:1")
    table.take_box(1)
    table.wait(5)
    table.play("9S:2")
    assert (table.errors, table.referee.round, table.hands["2.1"]) == ([], 2, "9S")


def test_a_card_taken_from_a_hand_is_flagged_while_another_is_in_question(table):
    *_, hit = table.play("2S:1 TD:3 6H:0 3S:1 9D:3 9C:1")
    table.draw("4H")
    table.wait(11)
    assert table.fusion.question.kind == "place"
    table.take(hit)
    table.wait(8)
    assert table.errors == ["card_moved"]


def test_a_pair_on_the_second_hand_is_not_split_by_a_hit_on_the_first(new_table):
    table = new_table("european")
    split_eights(table)
    for face, at in (("2C", (-50, 35)), ("8H", (50, 35)), ("TC", (-50, 70))):
        table.deal(face, 1, at)
    table.play("TH:0 AH:0")
    assert (table.hands["1.1"], table.hands["1.2"], table.errors) == ("8S 2C TC", "8D 8H", [])


def test_four_hands_are_told_apart(table):
    first, _, second = table.play("8S:4 6H:0 8D:4")
    table.move(first, 4, (-105, 0))
    table.move(second, 4, (105, 0))
    for face, across in (("8C", 35), ("8H", -35)):
        track = table.deal(face, 4, (-105, 35))
        table.move(track, 4, (across, 0))
    for face, across in (("TC", -105), ("9C", -35), ("JC", 35), ("QC", 105)):
        table.deal(face, 4, (across, 35))
    table.play("TH:0 AH:0")
    assert list(table.hands.values())[:4] == ["8S TC", "8H 9C", "8C JC", "8D QC"]
    assert table.is_settled_quietly


def test_a_nudged_pair_is_not_split(table):
    _, _, second = table.play("4S:1 6H:0 4D:1")
    table.move(second, 1, (50, 35))
    table.wait(3)
    table.play("TC:1 TH:0 AH:0")
    assert (table.hands["1.1"], table.is_settled_quietly) == ("4S 4D TC", True)


def test_unequal_cards_played_apart_are_a_forbidden_split(table):
    first, _, second = table.play("8S:1 6H:0 7D:1")
    table.move(first, 1, (-50, 0))
    table.move(second, 1, (50, 0))
    finish_split(table)
    assert table.errors == ["split_not_allowed"]


def test_sideways_cards_on_split_aces_are_no_double_and_a_third_is_flagged(table):
    first, _, second = table.play("AS:1 6H:0 AD:1")
    table.move(first, 1, (-50, 0))
    table.move(second, 1, (50, 0))
    table.deal("2C", 1, (-50, 40), turn_deg=90)
    table.deal("3C", 1, (-50, 80))
    table.deal("9C", 1, (50, 40), turn_deg=90)
    table.play("TH:0 AH:0")
    assert (table.errors, table.hands["1.2"]) == (["split_ace_extra_card"], "AD 9C")


def double(table, turn_deg=90, face="9C"):
    table.play("6S:1 6H:0 5D:1")
    return table.deal(face, 1, turn_deg=turn_deg)


def test_a_sideways_card_is_a_double(table):
    table.key("bet 1 10")
    double(table)
    table.play("TH:0 AH:0")
    assert (table.nets, table.result.hands[0].inferred, table.asked) == (["20.00"], True, [])


@pytest.mark.parametrize(("choice", "net"), [("yes", "20.00"), ("no", "10.00")])
@pytest.mark.parametrize("how", ["slanted", "house", "turned_later"])
def test_a_doubtful_double_is_asked_about(new_table, how, choice, net):
    table = new_table(sideways_is_double=how != "house")
    table.key("bet 1 10")
    track = double(table, {"slanted": 45, "house": 90, "turned_later": 0}[how])
    if how == "turned_later":
        table.move(track, 1, (40, 70), turn_deg=90)
    table.play("TH:0 AH:0")
    table.sweep()
    assert table.paid == []
    table.answer("double", choice)
    assert table.nets == [net]


def test_stopping_on_eleven_after_one_card_may_be_a_double(table):
    table.play("6S:1 6H:0 3D:1 2C:1 TH:0 AH:0")
    assert (table.fusion.question.kind, table.paid) == ("double", [])


def test_a_further_card_shows_that_a_slanted_one_was_no_double(table):
    double(table, 45, "2C")
    table.play("7C:1 TH:0 AH:0")
    assert (table.result.status, table.fusion.question) == ("settled", None)


@pytest.mark.parametrize("when", ["before", "in_the_air", "after"])
def test_a_keyed_double_counts_once(table, when):
    table.key("bet 1 10", "bet 1 5")
    table.play("6S:1 6H:0 5D:1")
    steps = [lambda: table.draw("9C"), lambda: table.land("9C", 1, turn_deg=90)]
    steps.insert(["before", "in_the_air", "after"].index(when), lambda: table.key("double 1 without 2"))
    for step in steps:
        step()
    table.play("TH:0 AH:0")
    assert (table.nets, table.is_settled_quietly) == (["20.00", "5.00"], True)


def test_a_split_keyed_after_it_was_seen_counts_once(table):
    table.key("bet 1 10", "bet 1 5")
    split_eights(table)
    table.wait(1.5)
    table.key("split 1 without 2")
    finish_split(table)
    assert (table.nets, table.is_settled_quietly) == (["10.00", "5.00", "0.00"], True)


@pytest.mark.parametrize(("choice", "nets"), [("yes", ["20.00", "10.00"]), ("without 2", ["20.00", "5.00"])])
def test_back_bettors_are_never_guessed(table, choice, nets):
    table.key("bet 1 10", "bet 1 5")
    double(table)
    table.play("TH:0 AH:0")
    assert table.paid == []
    with pytest.raises(Refused, match="Answer this first"):
        table.key("confirm")
    table.answer("followers", choice)
    assert table.nets == nets


def test_a_house_may_have_back_bettors_follow_unless_keyed(new_table):
    table = new_table(ask_back_bettors=False)
    table.key("bet 1 10", "bet 1 5")
    double(table)
    table.play("TH:0 AH:0")
    assert (table.nets, table.asked) == (["20.00", "10.00"], [])


def test_a_key_does_not_overtake_a_card_that_the_camera_is_late_with(table):
    table.play("TS:1 6D:3 6H:0 2S:1 5D:3")
    table.draw("7C")
    table.key("stand 1", "double 3")
    table.land("7C", 1)
    table.deal("9C", 3, turn_deg=90)
    table.play("TH:0 AH:0")
    assert (table.hands["1.1"], table.is_settled_quietly) == ("TS 2S 7C", True)


def test_a_key_does_not_overtake_a_card_that_the_shoe_is_late_with(table):
    table.play("TS:1 6D:3 6H:0 2S:1 5D:3")
    table.land("7C", 1)
    table.key("double 3")
    table.draw("7C")
    table.deal("9C", 3, turn_deg=90)
    table.play("TH:0 AH:0")
    assert (table.hands["1.1"], table.is_settled_quietly) == ("TS 2S 7C", True)


def test_a_card_after_a_keyed_stand_is_flagged(table):
    table.play("TS:1 6H:0 2S:1")
    table.key("stand 1")
    table.play("5C:1")
    table.wait(2)
    assert table.errors == ["card_to_closed_hand"]


def test_a_needless_card_under_an_ace_asks_about_insurance(table):
    table.key("bet 1 10")
    table.play("TS:1 AH:0 6S:1 TD:1 KH:0")
    assert table.result.status == "open"
    table.key("insure 1 5 in_time")
    table.answer("insurance", "keyed")
    assert table.nets == ["-10.00", "10.00"]


def test_a_bust_and_a_decided_blackjack_may_be_swept_early(table):
    table.play("TS:1 AS:2 9D:3 6H:0 6S:1 KS:2 9C:3 TD:1")
    table.take_box(1)
    table.take_box(2)
    table.wait(8)
    table.play("TH:0 AH:0")
    assert table.is_settled_quietly


@pytest.mark.parametrize(
    ("choice", "errors", "nets"), [("yes", [], ["-5.00", "10.00"]), ("no", ["card_moved"], [])]
)
@pytest.mark.parametrize("is_seen_late", [False, True])
def test_two_cards_swept_are_a_surrender_to_confirm(table, choice, errors, nets, is_seen_late):
    table.key("bet 1 10", "bet 3 10")
    table.play("TS:1 9D:3 7H:0 6S:1 2C:3")
    steps = [lambda: table.take_box(1), lambda: table.play("9C:3")]
    for step in reversed(steps) if is_seen_late else steps:
        step()
    table.play("TH:0")
    assert table.paid == []
    table.answer("surrender", choice)
    assert (table.errors, table.nets) == (errors, nets)


def test_a_keyed_surrender_answers_its_question(table):
    table.play("TS:1 7H:0 6S:1")
    table.take_box(1)
    table.wait(2)
    table.key("surrender 1")
    assert (table.result.hands[0].outcome, table.result.status, table.fusion.question) == (
        "surrender",
        "settled",
        None,
    )


def test_a_surrender_where_none_is_offered_is_flagged_once_confirmed(new_table):
    table = new_table("european")
    table.play("TS:1 9D:3 7H:0 6S:1 9C:3")
    table.take_box(1)
    table.play("TH:0")
    table.wait(2)
    assert table.errors == []
    table.answer("surrender", "yes")
    assert (table.errors, table.paid) == (["surrender_not_allowed"], [])


def test_a_sweep_on_sixteen_warns_at_once_and_is_one_error(table):
    table.play("TS:1 9D:3 6H:0 9S:1 9C:3 TH:0")
    table.wait(3)
    table.take_box(1)
    assert table.fusion.warnings == ("Stop the sweep: the dealer has 16 and must draw.",)
    table.sweep()
    assert (table.errors, table.asked, table.fusion.warnings) == (["dealer_stood_short"], [], ())


def test_a_dealer_who_heeds_the_warning_and_lays_the_cards_back_is_not_flagged(table):
    table.play("TS:1 9D:3 6H:0 9S:1 9C:3 TH:0")
    table.wait(3)
    table.take_box(1)
    table.wait(2)
    table.land("TS", 1)
    table.land("9S", 1)
    table.play("2H:0")
    assert table.is_settled_quietly


@pytest.mark.parametrize("how", ["to_another_box", "off_the_table", "switched", "reread"])
def test_a_card_that_leaves_its_hand_is_flagged_before_any_payout(table, how):
    tracks = table.play("TS:1 9D:3 7H:0 6S:1 2C:3")
    if how == "to_another_box":
        table.move(tracks[3], 3, table.next_spot(3))
    elif how == "reread":
        table.reread(tracks[3], "AS")
    else:
        table.take(tracks[3])
    if how == "switched":
        table.land("AS", 1)
    table.wait(0.5)
    table.play("TH:0")
    table.wait(5)
    assert (table.errors, table.paid) == (["card_moved"], [])


def test_an_overdraw_is_flagged_at_once_and_may_be_taken_away(table):
    *_, extra = table.play("TS:1 7H:0 9S:1 TH:0 2C:0")
    assert table.errors == ["dealer_overdraw"]
    table.key('ruling burn by="Supervisor 1"')
    table.take(extra)
    table.wait(10)
    assert (table.errors, table.result.status) == (["dealer_overdraw"], "settled")


def test_a_card_may_be_moved_by_a_ruling(table):
    *_, extra = table.play("TS:1 9D:3 7H:0 6S:1 2C:3 KD:1 9H:1")
    table.wait(2)
    table.key('ruling move to=3 by="Supervisor 1"')
    table.move(extra, 3, table.next_spot(3))
    table.wait(10)
    table.play("TH:0")
    assert (table.errors, table.result.status) == (["card_to_closed_hand"], "settled")
    assert table.hands["3.1"] == "9D 2C 9H"


def test_a_round_swept_short_may_be_finished_by_a_ruling(table):
    table.play("TS:1 6H:0 9S:1 TH:0")
    table.sweep()
    table.key('ruling finish by="Supervisor 1"')
    table.play("2H:0")
    table.wait(2)
    table.confirm("no_camera", 1)
    assert (table.errors, table.referee.result(1).status) == (["dealer_stood_short"], "settled")
    table.sweep()
    table.play("TS:1 7H:0 9S:1 TH:0")
    assert (table.errors, table.result.status, table.result.round) == (["dealer_stood_short"], "settled", 2)


def test_a_bet_keyed_before_the_sweep_starts_the_next_round_cleanly(table):
    table.play("TS:1 7H:0 9S:1 TH:0")
    table.key("bet 1 10")
    table.sweep()
    table.play("TS:1 7H:0 9S:1 TH:0")
    assert (table.result.round, table.nets, table.is_settled_quietly) == (2, ["10.00"], True)


def test_the_next_round_may_begin_before_the_sweep_is_reported(table):
    old = table.play("TS:1 7H:0 9S:1 TH:0")
    table.wait(3)
    table.deal("5S", 1, (0, 0))
    table.take(*old)
    table.play("7H:0 6S:1 9S:1 TH:0")
    assert (table.result.round, table.hands["1.1"], table.is_settled_quietly) == (2, "5S 6S 9S", True)
