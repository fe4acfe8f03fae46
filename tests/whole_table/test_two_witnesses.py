"""No payout is shown on one sensor's word."""

import json

import pytest

from table_controller.journal import backup
from table_controller.journal.writer import Now
from tests.whole_table.rig import SUPERVISOR

WIN = "bet:1:100 KS 9D QH stand:1 TC"


def test_totals_show_at_once_and_payouts_after_one_tap(table):
    table.play("bet:1:100 KS 9D QH")
    assert table.state["marks"] == []
    assert "still being played" in table.send("confirm").error
    table.play("stand:1 TC")
    state = table.state
    assert (state["status"], state["marks"], state["payouts"]) == ("open", ["needs_confirmation"], [])
    assert (state["hands"][0]["total"], state["dealer"]["total"], state["gaps"]) == (20, 19, ["no_camera"])
    assert table.console["step"]["kind"] == "confirm"
    table.play("confirm")
    assert [(each["revision"], each["status"]) for each in table.results] == [(1, "settled")]
    assert table.paid() == [["100.00"]]


@pytest.mark.parametrize("ending", ["clear", "bet:1:5", "bet:1:5 2S"])
def test_neither_the_sweep_nor_the_next_stake_confirms(table, ending):
    table.play(f"{WIN} {ending}")
    assert (table.paid(), table.state["unconfirmed"], table.results[-1]["status"]) == ([], [1], "open")
    table.play("confirm")
    assert table.paid(1) == [["100.00"]]


def test_a_confirmation_is_of_the_hands_that_the_dealer_saw(table):
    table.play("bet:1:100 KS 9D QH 5C")
    shown = table.recall()["record"]["shown"]
    table.play("7C")
    assert "just changed" in table.send("confirm", shown=shown).error


def test_cards_that_finish_a_confirmed_round_need_confirming_again(table):
    table.play("bet:1:100 KS 6D QH stand:1 TC clear confirm")
    assert table.errors == ["dealer_stood_short"]
    assert table.rule("finish").ok
    table.play("2C")
    assert (table.paid(), table.state["unconfirmed"]) == ([], [1])


def test_a_house_may_pay_untroubled_rounds_at_once(trusting):
    trusting.play(WIN)
    assert (trusting.paid(), trusting.state["marks"]) == ([["100.00"]], [])


def refuse_a_key_for_want_of_disk(table):
    table.fill_disk()
    assert not table.send("bet", box=1, bettor=1, amount="500").ok
    table.fill_disk(False)


TROUBLES = {
    "restart": lambda table: table.restart(),
    "shoe_gap": lambda table: table.replug(),
    "noise": lambda table: table.hear(b"\xff\xfe\r\n"),
    "outside_play": lambda table: table.play("table:paused 5D table:playing"),
    "refused_key": lambda table: table.send("double", box=5),
    "refused_key malformed": lambda table: table.send("split", box=1, amount="50"),
    "refused_key full disk": refuse_a_key_for_want_of_disk,
}


@pytest.mark.parametrize("trouble", TROUBLES)
@pytest.mark.parametrize("words_before", range(6))
def test_trouble_at_any_moment_brings_the_confirmation_back_with_its_reason(trusting, trouble, words_before):
    words = WIN.split()
    trusting.play(" ".join(words[:words_before]))
    TROUBLES[trouble](trusting)
    trusting.play(" ".join(words[words_before:]))
    assert (trusting.paid(), trusting.state["gaps"]) == ([], trouble.split()[:1])
    trusting.play(f"confirm {WIN}")
    assert trusting.paid(1) == trusting.paid(2) == [["100.00"]]


def test_trouble_leaves_a_confirmed_round_paid(table):
    table.play(f"{WIN} confirm")
    table.restart()
    table.send("double", box=5)
    assert (table.state["status"], len(table.results)) == ("settled", 1)


@pytest.mark.parametrize("trouble", ["restart", "shoe_gap", "outside_play"])
def test_a_card_that_the_table_missed_is_added_and_paid(trusting, trouble):
    trusting.play("bet:1:100 TS 9C 6H")
    TROUBLES[trouble](trusting)
    trusting.play("stand:1 KD")
    trusting.key("add_card", card="5D", to={"box": 1})
    assert (trusting.hands, trusting.paid()) == (["TS 6H 5D", "9C KD"], [])
    trusting.play("confirm")
    assert (trusting.paid(), trusting.errors) == ([["100.00"]], [])


@pytest.mark.parametrize(
    ("choice", "hand", "net"), [("yes", "TS 6H 5D", "100.00"), ("no", "TS 6H", "-100.00")]
)
def test_a_card_heard_in_a_pause_is_kept_hidden_and_asked_about(table, choice, hand, net):
    table.play("bet:1:100 TS 9C 6H table:paused 5D table:playing stand:1 KD")
    assert "5D" not in json.dumps([table.states, table.flags, table.console])
    table.key("answer", question=table.console["question"]["id"], choice=choice)
    table.play("confirm")
    assert (table.hands[0], table.paid(), table.errors) == (hand, [[net]], [])


def test_a_message_that_comes_twice_is_not_paid_and_is_dropped_in_one_action(trusting):
    trusting.play("bet:1:100 6S 9C 2H")
    trusting.hear(trusting.message("6D") * 2)
    trusting.play("stand:1 KD")
    assert (trusting.paid(), trusting.state["gaps"]) == ([], ["repeat"])
    trusting.key("drop_card", card_number=5)
    trusting.play("confirm")
    assert (trusting.paid(), trusting.errors) == ([["-100.00"]], [])


def test_a_burn_that_comes_twice_is_not_shown(table):
    table.play("shuffle bet:1:100")
    table.hear(table.message("7C") * 3)
    table.play("KS 9D QH stand:1 TC confirm")
    assert "7C" not in json.dumps([table.states, table.flags, table.results])
    assert (table.paid(), table.errors) == ([["100.00"]], [])


def test_two_equal_barcodes_in_quick_succession_are_two_cards(new_table):
    table = new_table(shoe="barcode", confirm_every_round=False)
    table.play("bet:1:100 6S 9C 2H 6D")
    table.hear(table.message("6D"), after_s=0.4)
    table.play("stand:1 KD")
    assert (table.hands[0], table.paid()) == ("6S 2H 6D 6D", [])


def test_a_face_that_the_shoe_misread_is_a_supervisors_to_correct(new_table):
    table = new_table(shoe="barcode")
    table.play("bet:1:100 KS 9D 8H stand:1 TC")
    assert "supervisor" in table.send("face", card_number=3, card="QH").error
    table.key(
        "ruling", SUPERVISOR, action="face", card_number=3, card="QH", round=1, revision=1, why="Misread"
    )
    table.play("confirm")
    assert table.paid() == [["100.00"]]


def test_a_restored_backup_does_not_overrule_what_was_decided_after_it(table, new_table, tmp_path):
    table.play(f"{WIN} clear {WIN} confirm")
    backup.back_up(table.folder, tmp_path / "copy")
    assert table.rule("void_round", 1).ok
    assert table.rule("void_round", 2).ok
    backup.restore(tmp_path / "copy", tmp_path / "new", "A dead disk", Now(0, 1_800_000_000))
    restored = new_table(tmp_path / "new")
    assert "supervisor" in restored.send("confirm", round=1).error
    assert (restored.paid(), restored.results, restored.state["recent"]) == ([], [], [])
    restored.key("confirm", SUPERVISOR, round=1)
    assert restored.results[-1]["revision"] > max(each["revision"] for each in table.results)


def test_a_round_that_waits_too_long_leaves_with_a_flag(table):
    table.play("bet:1:5 AS 9D KS clear " * 111)
    assert (table.errors, table.flags[-1]["round"]) == (["silent round_expired"], 1)
