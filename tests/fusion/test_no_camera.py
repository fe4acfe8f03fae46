import pytest

from firmware_interface import events as wire
from table_controller.game.cards import DECK
from table_controller.game.errors import JustBust, Refused


def test_each_card_goes_to_the_hand_in_turn(blind):
    blind.key("bet 1 100", "bet 3 50")
    blind.draw("8S TD 6H 8D 6C")
    blind.key("split 1")
    blind.draw("3C")
    blind.key("double 1.1")
    blind.draw("KS TH")
    blind.key("stand 1.2")
    blind.draw("9H TC 2D")
    assert blind.hands == {"1.1": "8S 3C KS", "1.2": "8D TH", "3.1": "TD 6C 9H", "dealer": "6H TC 2D"}
    assert blind.nets == ["200.00", "0.00", "-50.00"]
    assert blind.fusion.mode == "shoe_only"
    assert blind.fusion.warnings == ()


def test_burns_follow_a_shuffle_and_the_burn_key(blind):
    blind.key("shuffle", "bet 1 10")
    blind.draw("2C TS 7H")
    blind.key("burn next")
    blind.draw("3C 9S")
    assert blind.hands == {"1.1": "TS 9S", "dealer": "7H"}
    assert blind.flags == []


def test_a_burn_that_the_shoe_names_is_the_burn_that_was_due(blind):
    blind.key("shuffle", "bet 1 10")
    blind.shoe(wire.Burn(key="b"), wire.Face("b", "2C"))
    blind.draw("TS")
    assert blind.hands["1.1"] == "TS"


def test_a_burn_is_taken_while_the_table_is_still_shuffling(blind):
    blind.key("table shuffling", "shuffle")
    blind.draw("2C 3C 4C")
    blind.key("table playing", "bet 1 10")
    blind.draw("TS")
    assert (blind.hands["1.1"], blind.flags) == ("TS", [])


def test_a_card_before_any_bet_is_flagged_without_its_face(blind):
    blind.draw("QD")
    assert blind.errors == ["card_to_empty_box"]
    assert "QD" not in str(blind.result.to_json())


def test_an_unread_card_keeps_its_place_until_it_is_entered(blind):
    blind.key("bet 1 10")
    blind.shoe(wire.UnreadCard())
    blind.draw("7H 9S")
    blind.key("stand 1")
    blind.draw("TC")
    assert (blind.hands, blind.paid) == ({"1.1": "?? 9S", "dealer": "7H TC"}, [])
    blind.answer("face", "KD")
    assert blind.nets == ["10.00"]


def test_a_keyed_face_closes_the_question(blind):
    blind.key("bet 1 10")
    blind.shoe(wire.UnreadCard())
    blind.key("face 1 KD")
    assert blind.fusion.question is None


def test_faces_that_follow_name_their_cards_and_are_no_new_cards(blind):
    blind.key("bet 1 10")
    blind.shoe(*map(wire.FaceToFollow, "abc"))
    blind.shoe(wire.Face("c", "9S"), wire.Face("a", "KD"), wire.Face("b", "7H"), wire.Face("b", "7H"))
    blind.wait(5)
    assert (blind.hands, blind.asked) == ({"1.1": "KD 9S", "dealer": "7H"}, [])


def test_a_late_face_that_busts_a_hand_passes_the_next_card_on(blind):
    blind.key("bet 1 10", "bet 2 10")
    blind.draw("KD 5S 7H 6S 5D")
    blind.shoe(wire.FaceToFollow("a"), wire.Card("4C"), wire.Face("a", "TC"))
    assert blind.hands == {"1.1": "KD 6S TC", "2.1": "5S 5D 4C", "dealer": "7H"}
    assert blind.errors == []


def test_a_face_that_never_follows_is_asked_for(blind):
    blind.key("bet 1 10")
    blind.shoe(wire.FaceToFollow("a"))
    assert blind.fusion.question is None
    blind.wait(3)
    assert blind.fusion.question.kind == "face"


def test_stand_on_a_hand_just_bust_is_refused(blind):
    blind.key("bet 1 10", "bet 2 10")
    blind.draw("KD 5S 7H 9S 5D TC")
    with pytest.raises(JustBust):
        blind.key("stand 1")


@pytest.mark.parametrize("ending", ["bet 2 10", "shuffle", "clear"])
def test_a_complete_round_ends(blind, ending):
    blind.key("bet 1 10")
    blind.draw("KD 7H 9S")
    blind.key("stand 1")
    blind.draw("TC")
    blind.key(ending)
    assert (blind.referee.round, blind.referee.result(1).status) == (2, "settled")


def test_a_surplus_card_withdraws_the_payouts(blind):
    blind.key("bet 1 10")
    blind.draw("KD 7H 9S")
    blind.key("stand 1")
    blind.draw("TC 2D")
    assert (blind.errors, blind.result.status, blind.nets) == (["dealer_overdraw"], "held", [])


def test_a_round_after_the_cut_card_is_noticed(blind):
    blind.shoe(wire.CutCard())
    blind.key("bet 1 10")
    blind.draw("KD")
    assert (blind.notices, blind.hands["1.1"]) == (["after_cut_card"], "KD")


@pytest.mark.parametrize("gap", [wire.PossibleGap("The port was reopened."), wire.Restart()])
def test_a_gap_is_noticed_once_in_mid_round_and_play_goes_on(blind, gap):
    blind.shoe(gap)
    blind.key("bet 1 10")
    blind.draw("KD 7H")
    blind.shoe(gap, gap)
    blind.draw("9S")
    blind.key("stand 1")
    blind.draw("TC")
    blind.confirm("shoe_gap")
    assert (blind.notices, blind.nets) == (["possible_gap"], ["10.00"])


def test_a_lost_card_holds_the_round_until_the_dealer_names_it(blind):
    blind.key("bet 1 10")
    blind.draw("KD")
    blind.shoe(wire.PossibleGap("A message was damaged.", card_lost=True))
    blind.draw("9S")
    assert (blind.result.status, blind.hands) == ("held", {"1.1": "KD 9S", "dealer": "??"})
    blind.answer("face", "7H")
    blind.key("stand 1")
    blind.draw("TC")
    blind.confirm("shoe_gap")
    assert blind.nets == ["10.00"]


def test_a_card_found_to_be_lost_after_a_decision_has_the_round_confirmed(blind):
    blind.key("bet 1 10")
    blind.draw("5D 7H 6S")
    blind.key("stand 1")
    blind.shoe(wire.PossibleGap("The count skipped.", card_lost=True), wire.Card("TC"))
    blind.answer("face", "4H")
    assert (blind.result.status, blind.result.gaps) == ("open", ("shoe_gap",))


def test_a_lost_card_that_may_be_the_last_rounds_has_the_round_confirmed(blind):
    blind.key("bet 1 10")
    blind.draw("KD 6H 9S")
    blind.key("stand 1")
    blind.draw("8C")
    blind.key("clear", "bet 1 10")
    blind.shoe(wire.PossibleGap("The count skipped.", card_lost=True), wire.Card("7H"))
    blind.answer("face", "TC")
    blind.draw("9D")
    blind.key("stand 1")
    blind.draw("KS")
    assert (blind.paid, blind.result.gaps) == ([], ("shoe_gap",))


def test_a_restart_is_a_possible_gap_and_asks_again_for_a_face(blind):
    blind.key("bet 1 10")
    blind.shoe(wire.UnreadCard())
    blind.restart()
    assert blind.notices == ["possible_gap"]
    blind.answer("face", "KD")
    assert blind.hands["1.1"] == "KD"


def test_a_tag_dealt_twice_or_a_foreign_card_is_impossible(new_table):
    for second in (wire.Card("KD", "01"), wire.UnreadCard(foreign=True)):
        table = new_table(camera=False)
        table.key("bet 1 10")
        table.shoe(wire.Card("KD", "01"), wire.Card("KD", "02"), second)
        assert table.errors == ["impossible_card"]


def test_a_shuffle_frees_the_tags(blind):
    for _ in range(2):
        blind.key("shuffle", "bet 1 10")
        blind.shoe(*(wire.Card(face, face) for face in ("2C", "AS", "7H", "KS")))
    assert (blind.errors, blind.nets) == ([], ["15.00"])


def deal_blackjacks(table, rounds):
    for _ in range(rounds):
        table.key("bet 1 10")
        table.draw("AS 7H KS")
        table.key("clear")


def test_a_seventh_copy_early_in_a_shoe_is_flagged_without_a_question(blind):
    blind.key("shuffle")
    blind.draw("2C")
    deal_blackjacks(blind, 7)
    assert (blind.errors, blind.asked) == (["impossible_card"], [])


@pytest.mark.parametrize(("choice", "errors"), [("yes", []), ("no", ["impossible_card"])])
def test_an_unkeyed_shuffle_brings_one_question(blind, choice, errors):
    blind.key("shuffle")
    blind.draw("2C")
    deal_blackjacks(blind, 6)
    blind.shoe(wire.CutCard())
    deal_blackjacks(blind, 3)
    assert (blind.errors, blind.referee.result(7).payouts) == ([], ())
    assert blind.referee.result(8).status == "settled"
    blind.answer("shuffle", choice)
    assert (blind.errors, blind.fusion.question) == (errors, None)
    assert blind.referee.result(7).status == ("held" if errors else "settled")


def test_a_long_pause_deep_in_a_shoe_may_have_been_a_shuffle(blind):
    blind.key("shuffle")
    for face in (*DECK, *DECK):
        blind.key("burn next")
        blind.draw(face)
    deal_blackjacks(blind, 4)
    blind.wait(60)
    deal_blackjacks(blind, 1)
    assert (blind.errors, blind.fusion.question.kind) == ([], "shuffle")


def test_a_wrong_or_stale_answer_is_refused(blind):
    blind.key("bet 1 10")
    blind.shoe(wire.UnreadCard())
    question = blind.fusion.question
    with pytest.raises(Refused, match="not one of the answers"):
        blind.answer("face", "yes")
    blind.answer("face", "KD")
    with pytest.raises(Refused, match="no longer open"):
        blind.fusion.answer(question.id, "KD", blind.now_s)


def test_a_shoe_alarm_is_a_warning_until_it_clears(blind):
    blind.shoe(wire.DeviceError("4", "card pushed back"))
    assert "card pushed back" in blind.fusion.warnings[0]
    blind.shoe(wire.DeviceError("4", "card pushed back", cleared=True))
    assert blind.fusion.warnings == ()
