"""The dealer can always make the record match the felt."""

import json

import pytest

from tests.whole_table.rig import DEALER

WIN = "bet:1:100 KS 9D QH stand:1 TC"
STAKES = [{"box": 1, "amount": "100"}]


def test_a_missing_opening_card_moves_every_later_card_back_to_its_hand(table):
    table.play("bet:1:100 bet:2:50 TS 7D 5H 2H")
    table.key("add_card", card="9S", to={"box": 2}, position=1)
    assert table.hands == ["TS 5H", "9S 2H", "7D"]


def test_a_card_goes_between_the_two_keys_that_it_came_between(table):
    table.play("bet:1:100 bet:2:50 TS 9S 7D 9H 2H stand:1 stand:2 TD")
    table.key("add_card", card="8C", to={"box": 2})
    table.play("confirm")
    assert (table.hands, table.paid()) == (["TS 9H", "9S 2H 8C", "7D TD"], [["100.00", "50.00"]])


def test_a_typed_face_can_be_typed_again(new_table):
    table = new_table(shoe="bee-text")
    table.play("bet:1:100 KS 9D ??")
    for face in ("2H", "QH"):
        table.key("face", card_number=3, card=face)
    table.play("stand:1 TC confirm")
    assert (table.paid(), table.errors) == ([["100.00"]], [])


@pytest.mark.parametrize(
    ("played", "decision", "nets"),
    [
        ("6S 9D 5H TC 8D", "double", ["200.00"]),
        ("TS 9D 6H stand:1 TC", "surrender", ["-50.00"]),
        ("AS 9D AH KC QC 8D", "split", ["100.00", "100.00"]),
        ("6S 9D 5H 9C double:1 8D", "double", ["200.00"]),
    ],
)
def test_a_forgotten_or_late_decision_is_put_where_the_hand_made_it(table, played, decision, nets):
    table.play(f"bet:1:100 {played}")
    table.key("before", decision=decision, box=1)
    table.play("confirm")
    assert table.paid() == [nets]


def test_a_decision_is_taken_back_from_the_middle_of_a_round(table):
    table.play("bet:1:100 bet:2:50 TS 9S 7D 2H 9H double:1 8C stand:2 TD")
    table.key("take_back", decision="double", box=1)
    table.play("confirm")
    assert table.paid() == [["100.00", "50.00"]]


@pytest.mark.parametrize(
    "shuffling",
    ["table:shuffling 7C shuffle table:playing", "7C shuffle", "table:shuffling shuffle 7C table:playing"],
)
def test_a_burn_on_either_side_of_the_shuffle_key_is_the_burn(table, shuffling):
    table.play(f"{shuffling} {WIN} confirm")
    assert (table.paid(), table.state["held"]) == ([["100.00"]], [])
    assert "7C" not in json.dumps([table.states, table.flags])


def test_a_burn_that_was_dealt_face_up_and_a_card_that_was_swallowed_change_places(table):
    table.play("bet:1:100 7C shuffle KS 9D QH")
    table.key("drop_card", card_number=1, burn=True)
    table.key("not_burn", burn=2)
    table.play("stand:1 TC confirm")
    assert (table.hands, table.paid(), table.errors) == (["KS QH", "9D TC"], [["100.00"]], [])


def test_a_burn_that_was_taken_for_the_last_rounds_overdraw_serves_the_shuffle(table):
    table.play(f"{WIN} confirm 7C shuffle")
    table.key("drop_card", round=1, card_number=5, burn=True)
    table.play(f"{WIN} confirm")
    assert (table.recall(1)["status"], table.paid(2), table.errors) == (
        "settled",
        [["100.00"]],
        ["dealer_overdraw"],
    )


def test_a_forgotten_burn_gives_the_first_card_back(table):
    table.play("shuffle bet:1:100 KS 9D QH")
    table.key("not_burn")
    assert (table.hands, table.errors) == (["KS QH", "9D"], [])


@pytest.mark.parametrize("has_repeated_stakes", [False, True])
@pytest.mark.parametrize("first_round", [WIN, f"{WIN} clear", "bet:1:100 KS 2D QH 5C"])
def test_cards_dealt_before_the_stakes_were_keyed_begin_the_next_round(
    table, first_round, has_repeated_stakes
):
    table.play(f"{first_round} confirm 2S 9H")
    number, first = (2, 1) if first_round.endswith("clear") else (1, 5)
    if has_repeated_stakes:
        table.key("bets", stakes=STAKES)
        table.play("9S")
    table.key("next_round", round=number, card_number=first, stakes=[] if has_repeated_stakes else STAKES)
    table.play("" if has_repeated_stakes else "9S")
    table.play("TC TD confirm")
    assert (table.hands, table.paid(2), table.state["held"]) == (["2S 9S TC", "9H TD"], [["100.00"]], [])
    assert (len(table.paid(1)), table.recall(1)["status"]) == (1, "settled")
    assert not any("late_change" in error for error in table.errors)


def test_new_stakes_on_cards_already_seen_go_to_surveillance(table):
    table.play(f"{WIN} confirm AS 9H KS")
    table.key("next_round", card_number=5, stakes=[{"box": 1, "amount": "500"}])
    assert table.errors[-1] == "silent late_change"


def test_cards_that_move_on_are_counted_once(new_table, tmp_path):
    (rules := tmp_path / "one-deck.toml").write_text('extends = "mkd"\ndecks = 1')
    table = new_table(rules=str(rules))
    table.play(f"shuffle 3C {WIN} confirm 2S 9H")
    table.key("next_round", card_number=5, stakes=STAKES)
    assert (table.hands, table.state["held"]) == (["2S", "9H"], [])


def test_undo_takes_back_a_whole_action_and_names_it(table):
    table.key("bets", stakes=[*STAKES, {"box": 2, "amount": "5"}, {"box": 2, "bet": "pairs", "amount": "5"}])
    table.play("bet:3:25")
    assert {key: table.console["undo"][key] for key in ("what", "box", "amount")} == {
        "what": "bet",
        "box": 3,
        "amount": "25",
    }
    table.play("undo")
    table.restart()
    assert table.console["undo"]["what"] == "bets"
    table.play("undo")
    assert (table.state["stakes"], table.console["undo"], table.errors) == ([], None, [])


@pytest.mark.parametrize(
    "correction",
    [
        {"do": "add_card", "card": "2C", "to": {"box": 1}, "position": 1},
        {"do": "drop_card", "card_number": 2},
        {"do": "drop_card", "card_number": 1, "burn": True},
        {"do": "not_burn"},
        {"do": "reassign", "card_number": 4, "to": {"box": 0}},
        {"do": "before", "decision": "double", "box": 1},
        {"do": "take_back", "decision": "stand", "box": 1},
        {"do": "next_round", "card_number": 4, "stakes": STAKES},
    ],
)
def test_every_correction_can_be_undone(table, correction):
    table.play("shuffle 3C bet:1:100 6S 9D 5H 8C stand:1 TD")
    before = table.recall(1)
    table.key(**correction)
    assert table.recall(1)["record"]["shown"] != before["record"]["shown"]
    assert table.console["undo"]["what"] == correction["do"]
    table.play("undo")
    table.key("confirm", round=1, shown=before["record"]["shown"])
    assert table.paid() == [["0.00"]]


def test_a_sweep_that_was_keyed_by_mistake_is_undone(table):
    table.play("bet:1:100 KS 9D QH clear")
    assert (table.state["held"], table.console["undo"]["what"]) == ([1], "clear")
    table.play("undo stand:1 TC confirm")
    assert (table.paid(1), table.state["held"]) == ([["100.00"]], [])


def test_a_swept_round_takes_a_forgotten_stake(table):
    table.play("bet:1:100 KS AD QH stand:1 TC clear bet:1:5")
    table.key("insure", box=1, amount="50", in_time=True, earlier=True, round=1)
    assert table.rule("let_stand", 1).ok
    table.play("confirm")
    assert table.paid() == [["-100.00", "100.00"]]


def test_corrections_are_bounded_and_the_journal_grows_no_faster_than_they_do(new_table):
    def journal_bytes(corrections):
        table = new_table()
        table.key("dealer", DEALER)
        table.play(f"{WIN} confirm clear")
        start = table.journal.head.seq
        for turn in range(corrections):
            reply = table.send("reassign", round=1, card_number=4, to={"box": 1 - turn % 2})
        return sum(len(stored.body) for stored in table.journal.after(start)), reply

    (few, first), (many, last) = journal_bytes(10), journal_bytes(100)
    assert (first.ok, "25 corrections" in last.error, many < 10 * few) == (True, True, True)
