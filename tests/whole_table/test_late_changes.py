"""Nothing that could profit from cards already seen is changed quietly."""

import pytest

from table_controller.access.staff import Person, Role
from tests.whole_table.rig import DEALER, SUPERVISOR, cost

LOSS = "bet:1:500 8S 9C 8S stand:1 TD"


@pytest.mark.parametrize("is_confirmed", [True, False])
@pytest.mark.parametrize(
    ("change", "nets"),
    [
        ({"do": "bet", "bettor": 1, "amount": "10"}, ["-10.00"]),
        ({"do": "pairs", "amount": "500"}, ["-500.00", "12500.00"]),
    ],
)
@pytest.mark.parametrize("action", ["let_stand", "return_bet"])
def test_a_changed_amount_or_a_decided_side_bet_waits_for_a_supervisor(
    table, change, nets, action, is_confirmed
):
    table.play(LOSS + " confirm" * is_confirmed)
    table.key(**change, box=1, in_time=True)
    table.send("confirm")
    assert (table.state["status"], table.errors) == ("held", ["late_change"])
    assert (cost(table.flags[-1]), nets in table.paid()) == ([nets, ["-500.00"]], False)
    assert table.rule(action).ok
    assert table.paid()[-1] == (nets if action == "let_stand" else ["-500.00"])


def test_the_dealers_word_alone_does_not_lift_the_hold_on_a_late_bet(table):
    table.play("bet:1:100 AS 6D")
    for in_time in (False, True):
        table.key("bet", box=1, bettor=2, amount="400", in_time=in_time)
    assert (table.state["status"], table.errors) == ("held", ["late_bet", "late_change"])


@pytest.mark.parametrize(
    ("before", "after"),
    [("TC 8D", ""), ("9C 8D", ""), ("9C", "8D"), ("9C double:1 8D", ""), ("9C double:1", "8D")],
)
def test_a_late_decision_goes_silently_to_surveillance_with_its_money(table, before, after):
    """Until the double is keyed, the table may take the dealer's 8♦ for a hit. That is no money moved."""
    table.play(f"bet:1:100 6S 9D 5H {before}")
    table.key("before", decision="double", box=1)
    table.play(f"{after} confirm")
    (flag,) = table.controller.referee.result().to_json()["flags"]
    assert flag["message"] == "A double on box 1 was keyed after later cards were seen"
    assert (table.errors[-1], cost(flag)) == ("silent late_change", [["200.00"], ["100.00"]])
    assert (table.console["round"]["flags"], table.paid()) == ([], [["200.00"]])


def test_a_late_double_that_is_refused_leaves_a_paid_round_as_it_was_paid(table):
    table.play("bet:1:100 6S 9D 5H 9C 8D confirm")
    table.key("before", decision="double", box=1)
    assert cost(table.flags[-1]) == [["200.00"], ["-100.00"]]
    assert table.rule("return_bet").ok
    assert (table.state["status"], table.paid()) == ("settled", [["-100.00"]])


@pytest.mark.parametrize(
    "change",
    [
        {"do": "before", "decision": "double", "box": 1},
        {"do": "bet", "box": 1, "amount": "50", "in_time": True},
        {"do": "drop_card", "card_number": 4},
        {"do": "add_card", "card": "4C", "to": {"box": 0}, "position": 2},
    ],
)
def test_any_change_to_payouts_already_shown_waits_for_a_supervisor(table, change):
    table.play("bet:1:100 6S 9D 5H TC 8D confirm")
    table.key(**change)
    assert (table.state["status"], table.errors[-1]) == ("held", "late_change")
    table.play("undo")
    assert (table.state["status"], table.paid()) == ("settled", [["100.00"]])


@pytest.mark.parametrize(
    ("played", "change"),
    [
        ("bet:1:100 6S 9D 5H double:1 2C", {"do": "undo"}),
        ("bet:1:100 TS 9D 6H KC", {"do": "before", "decision": "stand", "box": 1, "card_number": 4}),
        ("bet:1:100 TS 9D 6H KC", {"do": "drop_card", "card_number": 4}),
        ("bet:1:100 TS 9D 6H", {"do": "add_card", "card": "5C", "to": {"box": 1}}),
        ("bet:1:100 AS 9D", {"do": "bet", "box": 1, "amount": "400", "in_time": True}),
        ("bet:1:100 AS", {"do": "pairs", "box": 1, "amount": "5", "in_time": True}),
    ],
)
def test_other_changes_after_the_cards_are_silent(table, played, change):
    table.play(played)
    table.key(**change)
    assert table.errors == ["silent late_change"]


@pytest.mark.parametrize(
    ("played", "change"),
    [
        ("bet:1:100", {"do": "bet", "box": 1, "bettor": 1, "amount": "500"}),
        ("bet:1:100 6S 9D 5H double:1", {"do": "undo"}),
        ("bet:1:100 6S 9D 5H stand:1", {"do": "take_back", "decision": "stand", "box": 1}),
        ("bet:1:100 6S", {"do": "bet", "box": 3, "amount": "25", "in_time": True}),
        ("bet:1:100 6S AD 5H 2C", {"do": "insure", "box": 1, "amount": "50", "in_time": True}),
    ],
)
def test_ordinary_mending_in_time_raises_nothing(table, played, change):
    table.play(played)
    table.key(**change)
    assert table.flags == []


def test_looking_at_a_burn_card_by_dealing_it_and_undoing_that_is_flagged(table):
    table.play("shuffle 7C bet:1:100 not_burn undo")
    assert table.errors == ["silent late_change"]


def test_nobody_rules_on_their_own_correction(table):
    table.key("dealer", DEALER)
    table.play(f"{LOSS} confirm clear")
    table.key("dealer", SUPERVISOR)
    table.key("bet", box=1, bettor=1, amount="10", in_time=True, earlier=True, round=1)
    assert (table.flags[-1]["dealer_id"], table.rule("let_stand", 1).ok) == ("S1", False)


def test_a_mistake_after_a_hand_over_is_the_new_dealers(table):
    table.key("dealer", DEALER)
    table.play("bet:1:100 KS 9D QH")
    table.key("dealer", SUPERVISOR)
    table.play("stand:1 TC 2C")
    assert (table.flags[-1]["code"], table.flags[-1]["dealer_id"]) == ("dealer_overdraw", "S1")
    assert "You dealt that round" in table.rule("burn").error
    assert table.rule("burn", person=Person(id="S2", name="Supervisor 2", role=Role.SUPERVISOR)).ok
