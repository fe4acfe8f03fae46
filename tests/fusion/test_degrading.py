"""Without the camera, without the shoe, in shadow mode, and with a deck that the camera misreads."""

import json

import pytest

from table_controller.game.errors import Refused

ROUND = "TS:1 9D:3 7H:0 9S:1 8D:3 TC:0"
HANDS = {"1.1": "TS 9S", "3.1": "9D 8D", "dealer": "7H TC"}


def finish_by_console(table):
    table.draw("8D")
    table.key("stand 1", "stand 3")
    table.draw("TC")


@pytest.mark.parametrize("how", ["covered", "restart"])
def test_a_round_that_loses_the_camera_goes_on_and_needs_confirming(table, how):
    table.play("TS:1 9D:3 7H:0 9S:1")
    table.restart() if how == "restart" else table.camera("covered")
    assert (table.fusion.mode, table.fusion.question) == ("shoe_only", None)
    assert "key each decision" in table.fusion.warnings[0]
    finish_by_console(table)
    assert (table.hands, table.paid) == (HANDS, [])
    table.confirm("restart" if how == "restart" else "camera_lost")
    assert table.result.status == "settled"


def test_the_camera_is_taken_back_only_between_rounds(table):
    table.play("TS:1 9D:3 7H:0 9S:1")
    table.camera("frozen")
    table.lying.clear()
    table.camera("ok")
    for face, box in (("TS", 1), ("9S", 1), ("9D", 3), ("7H", 0)):
        table.land(face, box)
    finish_by_console(table)
    assert table.fusion.mode == "shoe_only"
    table.key("confirm")
    table.sweep()
    assert (table.fusion.mode, table.fusion.question) == ("both", None)
    table.play(ROUND)
    assert (table.result.round, table.result.status, table.errors) == (2, "settled", [])


def test_chips_name_the_boxes_when_the_camera_is_lost_in_the_first_pass(table):
    table.chips(1, 3)
    table.play("TS:1")
    table.camera("unplugged")
    table.draw("9D 7H 9S")
    finish_by_console(table)
    assert (table.hands, table.errors) == (HANDS, [])


def test_losing_the_camera_after_the_last_card_changes_nothing(table):
    table.play(ROUND)
    table.camera("dark")
    assert table.is_settled_quietly


def test_a_question_lost_in_a_restart_still_keeps_its_round_unpaid(table):
    table.play("6S:1 6H:0 3D:1 2C:1 TH:0 AH:0")
    table.sweep()
    table.restart()
    assert table.paid == []
    table.confirm("restart")
    assert table.result.status == "settled"


def lay(table, cards):
    for card in cards.split():
        table.land(card[:2], int(card[3:]))
        table.wait(1)
    table.wait(3)


@pytest.mark.parametrize("how", ["none", "unplugged", "silent"])
def test_without_the_shoe_the_camera_alone_follows_the_round(new_table, how):
    table = new_table(has_shoe=how != "none")
    if how == "unplugged":
        table.fusion.shoe_health(False, table.now_s)
    lay(table, ROUND)
    table.confirm("no_shoe" if how == "none" else "unheard_card")
    assert (table.hands, table.is_settled_quietly, table.fusion.mode) == (HANDS, True, "camera_only")
    assert "single_source" in table.result.marks
    table.sweep()
    table.play(ROUND)
    assert (table.result.marks, table.is_settled_quietly, table.fusion.mode) == ((), True, "both")


def test_a_shoe_that_falls_silent_in_mid_round_is_one_error(table):
    table.play("TS:1 9D:3")
    lay(table, "7H:0 9S:1 8D:3 TC:0")
    assert (table.hands, table.errors) == (HANDS, ["card_not_from_shoe"])


def test_without_the_shoe_a_new_card_is_not_taken_for_its_equal_that_was_swept(new_table):
    table = new_table(has_shoe=False)
    lay(table, "TS:1 9D:3 2H:0 9S:1 8D:3 7S:1")
    table.take_box(1)
    lay(table, "TC:0 7S:0")
    table.confirm("no_shoe")
    assert (table.hands["dealer"], table.is_settled_quietly) == ("2H TC 7S", True)


def test_without_the_shoe_an_unsure_face_is_asked_for(new_table):
    table = new_table(has_shoe=False)
    lay(table, "TS:1 7H:0 9S:1")
    table.land("4C", 0, sure=False)
    table.wait(5)
    table.answer("face", "TC")
    table.confirm("no_shoe")
    assert (table.hands["dealer"], table.result.status) == ("7H TC", "settled")


def test_a_shadow_table_asks_nothing_and_keeps_nothing_waiting(new_table):
    table = new_table(shadow=True)
    table.key("silent all")
    table.play("TS:1 9D:3 7H:0 6S:1 9C:3")
    table.take_box(1)
    table.deal("TH", 0, seen_as="KH")
    table.wait(3)
    assert [(flag.code, flag.silent) for flag in table.flags] == [("card_mismatch", True)]
    assert (table.result.status, table.asked, table.fusion.warnings) == ("settled", [], ())
    assert table.result.hands[0].outcome == "surrender"


def misread_round(table, seen_as="8C", sure=True):
    table.play("TS:1 7H:0")
    table.deal("8S", 1, seen_as=seen_as, sure=sure)
    table.wait(3)
    table.play("TC:0")
    table.sweep()


def test_a_steady_confusion_stops_accusing_and_tells_the_technician(table, new_table):
    for _ in range(4):
        misread_round(table)
    assert table.errors == ["card_mismatch"] * 2
    report = table.fusion.deck_report()
    assert report["confusions"] == ({"face": "8S", "read_as": "8C"},)
    assert "8S as 8C" in report["warnings"][0]
    restarted = new_table(memory=json.loads(json.dumps(table.fusion.memory())))
    misread_round(restarted)
    assert restarted.errors == []
    misread_round(restarted, "AS")
    assert restarted.errors == ["card_mismatch"]


def test_a_face_that_is_mostly_read_rightly_is_never_excused(table):
    for seen_as in ["8S"] * 9 + ["8C"] * 3:
        misread_round(table, seen_as)
    assert table.errors == ["card_mismatch"] * 3


def test_the_report_warns_when_reading_drops(table):
    for seen_as in ["8S"] * 9 + ["2C", "3C", "4C", "5C"]:
        misread_round(table, seen_as, sure=False)
    assert "only 92% of the last 52 cards" in table.fusion.deck_report()["warnings"][0]


def test_the_present_shoe_is_counted_only_at_the_shuffle(table):
    misread_round(table, sure=False)
    assert not any(face["dealt"] for face in table.fusion.deck_report()["faces"])
    assert table.fusion.memory()["dealt"] == {}
    table.key("shuffle")
    counted = {
        face["face"]: face["read_right"] for face in table.fusion.deck_report()["faces"] if face["dealt"]
    }
    assert counted == {"TS": 1, "7H": 1, "8S": 0, "TC": 1}


def test_a_round_that_the_table_doubts_is_not_released_by_another_answer(table):
    table.play("TS:1 9D:3 7H:0 6S:1 9C:3")
    table.fusion.failed()
    table.take_box(1)
    table.play("TH:0")
    with pytest.raises(Refused, match="Answer this first"):
        table.key("confirm")
    table.answer("surrender", "yes")
    table.confirm("fault")
    assert table.result.status == "settled"


def test_the_first_round_after_the_camera_is_lost_is_confirmed_whatever_the_house_says(new_table):
    table = new_table(confirm_every_round=False)
    table.camera("frozen")
    statuses = []
    for _ in range(2):
        table.key("bet 3")
        table.draw("KD 9S QH")
        table.key("stand 3")
        table.draw("TC")
        statuses.append((table.result.status, table.result.gaps))
    assert statuses == [("open", ("camera_lost",)), ("settled", ())]
