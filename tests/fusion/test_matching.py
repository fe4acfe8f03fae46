"""Shoe and camera together: lag, misreadings, and cards that only one of them knows of."""

import pytest

from firmware_interface import events as wire

OPENING = "TS:1 9D:3 7H:0 9S:1 8D:3"
HANDS = {"1.1": "TS 9S", "3.1": "9D 8D", "dealer": "7H TC"}


@pytest.mark.parametrize("step_mm", [(20, 30), (-20, 30), (0, -35), (70, 0), (-25, -25)])
def test_the_dealer_just_deals_in_any_cascade(new_table, step_mm):
    table = new_table(step_mm=step_mm)
    for _ in range(2):
        table.play("2S:1 9D:3 7H:0 3S:1 8D:3 4C:1 TD:1 TC:0")
        assert table.hands == {"1.1": "2S 3S 4C TD", "3.1": "9D 8D", "dealer": "7H TC"}
        assert [(payout.odds, payout.stake) for payout in table.result.payouts] == [(1, None), (0, None)]
        table.sweep()
        assert table.result.ended
    assert table.is_settled_quietly
    assert table.fusion.mode == "both"


def test_a_card_is_not_shown_until_it_lands(table):
    table.draw("TS")
    table.wait(3)
    assert table.referee.cards_dealt == 0
    table.land("TS", 2)
    assert table.hands["2.1"] == "TS"


def test_cards_seen_in_the_wrong_order_are_dealt_in_the_shoes(table):
    table.draw("TS 9D 7H")
    for face, box in (("7H", 0), ("9D", 3), ("TS", 1)):
        table.land(face, box)
        table.wait(0.4)
    table.play("9S:1 8D:3 TC:0")
    assert (table.hands, table.is_settled_quietly) == (HANDS, True)


def test_equal_cards_in_the_air_are_dealt_in_playing_order(table):
    table.draw("TS TS")
    table.land("TS", 3)
    table.land("TS", 1)
    table.play("7H:0 9S:1 8D:3 TC:0")
    assert table.is_settled_quietly


def test_the_shoe_may_lag_the_camera(table):
    for card in f"{OPENING} TC:0".split():
        table.land(card[:2], int(card[3:]))
        table.wait(1)
        table.draw(card[:2])
    assert (table.hands, table.is_settled_quietly) == (HANDS, True)


def test_an_unsure_misreading_raises_nothing(table):
    table.play(OPENING)
    table.deal("TC", 0, seen_as="4D", sure=False)
    table.wait(3)
    assert (table.hands, table.is_settled_quietly) == (HANDS, True)


def test_a_switched_last_card_is_flagged_before_any_payout(table):
    table.play(OPENING)
    track = table.deal("TC", 0, seen_as="AD")
    table.wait(3)
    assert (table.errors, table.paid, table.hands) == (["card_mismatch"], [], HANDS)
    assert table.fusion.track_of(table.flags[0]) == track


def test_a_reading_that_becomes_sure_later_is_flagged_then(table):
    table.play("TS:1")
    track = table.deal("9D", 3, seen_as="4D", sure=False)
    table.play("7H:0")
    table.wait(3)
    assert table.errors == []
    table.reread(track, "4D")
    assert table.errors == ["card_mismatch"]


def test_a_switched_card_is_not_confused_with_the_next_of_its_face(table):
    table.deal("9D", 1, seen_as="KH")
    table.play("9D:3 7H:0 9S:1 8D:3")
    assert (table.errors, table.hands["3.1"]) == (["card_mismatch"], "9D 8D")


@pytest.mark.parametrize("event", [wire.UnreadCard(), wire.PossibleGap("Damaged.", card_lost=True)])
def test_the_camera_supplies_a_face_that_the_shoe_could_not(table, event):
    table.play(OPENING)
    table.shoe(event)
    table.land("TC", 0)
    table.confirm("unheard_card")
    assert (table.hands, table.is_settled_quietly) == (HANDS, True)


def test_a_face_that_neither_can_read_is_asked_for(table):
    table.play(OPENING)
    table.shoe(wire.UnreadCard())
    table.land("4D", 0, sure=False)
    table.wait(5)
    assert table.paid == []
    table.answer("face", "TC")
    table.confirm("unheard_card")
    assert (table.hands, table.result.status) == (HANDS, "settled")


def test_a_face_that_follows_is_held_against_the_cameras(table):
    table.shoe(wire.FaceToFollow("a"))
    table.land("TS", 1)
    table.shoe(wire.Face("a", "4D"))
    table.play("7H:0 9S:1")
    table.wait(5)
    assert table.errors == ["card_mismatch"]


def test_a_card_from_a_sleeve_keeps_the_round_from_being_paid(table):
    table.play(OPENING)
    table.land("2C", 0)
    table.play("TC:0")
    table.wait(3)
    assert (table.errors, table.paid) == (["card_not_from_shoe"], [])
    assert table.hands["dealer"] == "7H 2C TC"


def test_a_card_missed_in_a_gap_is_taken_from_the_camera(table):
    table.play(OPENING)
    table.shoe(wire.PossibleGap("The port was reopened."))
    table.land("TC", 0)
    table.wait(3)
    assert (table.errors, table.notices, table.hands) == ([], ["possible_gap"], HANDS)
    assert "single_source" in table.result.marks


def test_a_dropped_repeat_that_lands_was_a_real_card(table):
    table.play("TS:1")
    table.shoe(wire.RepeatDropped(0.4))
    table.land("TS", 3)
    table.play("7H:0 9S:1 8D:3 TC:0")
    table.confirm("unheard_card")
    assert (table.hands["3.1"], table.is_settled_quietly) == ("TS 8D", True)


def test_an_unsure_phantom_is_ignored(table):
    table.play(OPENING)
    table.land("2C", 5, sure=False)
    table.wait(4)
    table.play("TC:0")
    assert (table.hands, table.is_settled_quietly) == (HANDS, True)


@pytest.mark.parametrize(("choice", "errors"), [("no", []), ("yes", ["card_not_from_shoe"])])
def test_a_card_that_may_be_seen_twice_is_a_question(table, choice, errors):
    table.play(OPENING)
    table.land("8D", 3)
    table.play("TC:0")
    table.wait(3)
    assert table.paid == []
    table.answer("extra_card", choice)
    assert (table.errors, bool(table.paid)) == (errors, not errors)


@pytest.mark.parametrize("bets", [(), ("bet 1 10", "bet 3 10")])
@pytest.mark.parametrize("unseen", range(5))
def test_an_opening_card_that_the_camera_misses_is_placed_by_the_rules(table, bets, unseen):
    table.key(*bets)
    for index, card in enumerate(f"{OPENING} TC:0".split()):
        table.draw(card[:2]) if index == unseen else table.play(card)
    table.wait(5)
    table.confirm("unseen_card")
    assert (table.hands, table.is_settled_quietly) == (HANDS, True)


def test_a_vanished_card_whose_place_the_next_takes_is_flagged_without_its_face(table):
    table.play("TS:1 9D:3 7H:0")
    table.draw("QH")
    table.play("9S:1 8D:3 TC:0")
    assert (table.errors, table.asked, table.hands) == (["card_not_placed"], [], HANDS)
    assert "QH" not in str(table.result.to_json())


@pytest.mark.parametrize(
    ("choice", "errors", "hands"),
    [
        ("1.1", [], ("TS 2S 3H", "9D 3D")),
        ("3.1", [], ("TS 2S", "9D 3D 3H")),
        ("nowhere", ["card_not_placed"], ("TS 2S", "9D 3D")),
    ],
)
def test_a_hit_that_the_camera_misses_is_asked_about_and_blocks_nothing(table, choice, errors, hands):
    table.play("TS:1 9D:3 7H:0 2S:1 3D:3")
    table.draw("3H")
    table.play("TC:0")
    table.sweep()
    table.play("5S:2")
    assert (table.paid, table.errors, table.hands["2.1"]) == ([], [], "5S")
    assert "3♥" not in table.fusion.question.text
    table.answer("place", choice)
    if not errors:
        table.answer("double", "no")
        table.confirm("unseen_card", 1)
    first = table.referee.result(1)
    assert (table.errors, tuple(" ".join(hand.cards) for hand in first.hands)) == (errors, hands)
    assert first.status == ("held" if errors else "settled")


def test_a_late_sighting_answers_the_question(table):
    table.play("TS:1 9D:3 7H:0 2S:1 3D:3")
    table.draw("3H")
    table.play("TC:0")
    table.wait(3)
    table.land("3H", 3)
    table.confirm("unseen_card")
    assert (table.hands["3.1"], table.result.status, table.fusion.question) == ("9D 3D 3H", "settled", None)


def test_an_unseen_card_that_ends_the_dealers_hand_is_settled_by_the_sweep(table):
    table.play("TS:1 6H:0 9S:1 TC:0")
    table.draw("2D")
    table.sweep()
    table.confirm("unseen_card")
    assert (table.hands["dealer"], table.is_settled_quietly) == ("6H TC 2D", True)


def test_an_unseen_card_is_not_taken_to_bust_the_hand_that_the_last_sweep_takes_first(table):
    table.play("TS:1 7H:0 9S:1")
    table.draw("QD")
    table.sweep()
    table.wait(1)
    assert (table.paid, table.errors) == ([], [])
    table.confirm("unseen_card")
    assert (table.hands["dealer"], table.result.hands[0].outcome) == ("7H QD", "win")


def test_the_dealers_unseen_last_card_makes_no_surrender_of_the_hands_swept_after_it(table):
    table.play("TS:1 TD:3 QH:0 2S:1 7D:3 7C:1")
    table.draw("KC")
    table.sweep()
    table.confirm("unseen_card")
    assert (table.errors, table.fusion.question, table.result.status) == ([], None, "settled")


def test_a_card_that_the_shoe_misses_only_at_its_next_is_the_one_already_on_the_felt(table):
    table.play("TS:1 9D:3 7H:0 2S:1 8D:3")
    table.land("5C", 1)
    table.wait(1.8)
    table.shoe(wire.PossibleGap("The count skipped.", card_lost=True))
    table.play("TC:0")
    table.wait(5)
    table.confirm("unheard_card")
    assert (table.hands["1.1"], table.is_settled_quietly) == ("TS 2S 5C", True)


def test_a_doubtful_card_on_top_of_one_just_dealt_is_a_question(table):
    table.play("TS:1 9D:3 7H:0 9S:1")
    table.deal("KC", 3)
    table.reread(table.land("TC", 3, turn_deg=90, sure=False), "TC", confidence=0.93)
    table.wait(3)
    table.play("TH:0")
    table.answer("extra_card", "no")
    assert (table.errors, table.result.status, table.hands["3.1"]) == ([], "settled", "9D KC")


def test_an_unseen_card_does_not_take_the_sighting_of_the_next_equal_card(table):
    table.play("TS:1 9D:3 7H:0 6S:1 2D:3")
    table.draw("7S")
    table.wait(2.5)
    table.take_box(1)
    table.play("7S:3 TH:0")
    table.wait(5)
    assert (table.hands["1.1"], table.hands["3.1"], table.errors) == ("TS 6S 7S", "9D 2D 7S", [])


def test_a_card_from_a_sleeve_is_flagged_even_if_its_hand_is_swept_at_once(table):
    table.play(OPENING)
    table.land("QC", 3)
    table.wait(1.5)
    table.take_box(3)
    table.play("TC:0")
    table.wait(3)
    assert (table.errors, table.asked, table.hands["3.1"]) == (["card_not_from_shoe"], [], "9D 8D QC")


@pytest.mark.parametrize(
    ("choice", "errors", "hand"), [("3.1", [], "9D 2H 8D"), ("nowhere", ["card_not_placed"], "9D 8D")]
)
def test_an_unseen_last_card_of_the_opening_may_lie_under_a_hit(table, choice, errors, hand):
    table.play("TS:1 9D:3 7H:0 9S:1")
    table.draw("2H")
    table.play("8D:3 TC:0")
    table.wait(3)
    assert table.paid == []
    table.answer("place", choice)
    if not errors:
        table.confirm("unseen_card")
    assert (table.errors, table.hands["3.1"], bool(table.paid)) == (errors, hand, not errors)


def test_the_first_of_two_equal_opening_cards_may_be_the_unseen_one(table):
    table.play("TS:1 9D:3 7H:0")
    table.draw("8D")
    table.play("8D:3 TC:0")
    table.wait(5)
    table.confirm("unseen_card")
    assert (table.hands["1.1"], table.is_settled_quietly) == ("TS 8D", True)


def test_a_card_from_a_sleeve_is_not_taken_for_a_later_draw_of_its_face(table):
    table.play("TS:1")
    table.shoe(wire.Card("7H"))
    table.land("9S", 3)
    table.wait(0.4)
    table.land("7H", 0)
    table.play("9S:1 8D:3 TC:0")
    table.wait(3)
    assert (table.errors, table.hands["3.1"]) == (["card_not_from_shoe"], "9S 8D")


def test_a_hand_with_an_unseen_second_card_may_still_surrender(table):
    table.play("TS:1 JH:0")
    table.draw("6H")
    table.sweep()
    table.answer("surrender", "yes")
    table.confirm("unseen_card")
    assert (table.errors, table.result.hands[0].outcome, table.result.status) == ([], "surrender", "settled")


@pytest.mark.parametrize("bets", [(), ("bet 1 10", "bet 2 10", "bet 3 10", "bet 4 10")])
def test_three_equal_cards_in_the_air_each_find_their_place(table, bets):
    table.key(*bets)
    table.play("QS:1")
    for face in ("2H", "2H", "KS"):
        table.draw(face)
        table.wait(0.3)
    table.land("2H", 3)
    table.wait(0.2)
    table.draw("2H")
    for face, box in (("2H", 2), ("KS", 4), ("2H", 0)):
        table.land(face, box)
        table.wait(0.3)
    table.play("2C:1 TS:2 3D:3 TH:4")
    table.wait(3)
    assert (list(table.hands.values()), table.errors) == (["QS 2C", "2H TS", "2H 3D", "KS TH", "2H"], [])


def test_a_card_that_pauses_on_its_way_is_dealt_where_it_ends(table):
    table.key("bet 1 10", "bet 3 10")
    table.play("TS:1")
    track = table.deal("9D", 2)
    table.move(track, 3, (0, 0))
    table.play("7H:0 9S:1 8D:3 TC:0")
    assert (table.hands, table.is_settled_quietly) == (HANDS, True)


@pytest.mark.parametrize("burn", ["QH", "TS"])
def test_a_burn_is_never_awaited_on_the_felt(table, burn):
    table.key("shuffle")
    table.draw(burn)
    table.play(f"{OPENING} TC:0")
    assert (table.hands, table.flags, table.asked) == (HANDS, [], [])


def test_a_forgotten_burn_is_a_notice(table):
    table.key("shuffle")
    table.play(f"{OPENING} TC:0")
    assert (table.hands, table.notices, table.errors) == (HANDS, ["burn_missed"], [])


def test_the_burn_of_an_unkeyed_shuffle_brings_one_question(table):
    table.shoe(wire.CutCard())
    table.chips(1, 3)
    table.draw("QH")
    table.wait(15)
    table.play(f"{OPENING} TC:0")
    table.answer("shuffle", "yes")
    assert (table.errors, table.result.status, table.fusion.question) == ([], "settled", None)


def test_cards_spread_between_rounds_are_no_deal(table):
    for index, face in enumerate(["AS", "2S", "3S", "4S", "5S", "6S", "7S", "8S", "9S", "TS"]):
        table.land(face, 3 + index // 4, (index % 4 * 30, 0))
    table.wait(10)
    table.sweep()
    table.play(f"{OPENING} TC:0")
    assert (table.hands, table.is_settled_quietly, table.result.round) == (HANDS, True, 1)


def test_chips_are_provisional(table):
    table.chips(1, 2, 3)
    table.play(f"{OPENING} TC:0")
    assert (table.fusion.chips, table.hands, table.is_settled_quietly) == ((1, 2, 3), HANDS, True)


def test_a_box_with_no_keyed_stake_plays_only_if_it_has_chips(new_table):
    for chips, errors in (((3,), []), ((), ["card_to_empty_box"])):
        table = new_table()
        table.key("bet 1 10")
        table.chips(*chips)
        table.play(f"{OPENING} TC:0")
        assert table.errors == errors
