"""Commands do what they say or are refused, and the console is told what it must act on."""

import pytest

from tests.whole_table.rig import SUPERVISOR

WIN = "bet:1:100 KS 9D QH stand:1 TC"


@pytest.mark.parametrize(
    ("command", "field"),
    [
        ({"do": "split", "box": 1, "amount": "50"}, "amount"),
        ({"do": "bet", "box": 2, "amount": "5", "bet": "pairs"}, "bet"),
        ({"do": "stand", "box": 1, "without": [2]}, "without"),
    ],
)
def test_a_field_that_the_verb_does_not_use_is_refused(table, command, field):
    table.play("bet:1:100 5S 9D 5H")
    before = table.recall()["record"]["shown"]
    assert f"no field {field!r}" in table.send(**command).error
    assert table.recall()["record"]["shown"] == before


@pytest.mark.parametrize(
    ("rules", "errors", "paid"), [("mkd", ["double_not_allowed"], []), ("australia", [], [["150.00"]])]
)
def test_a_double_for_less_is_never_paid_in_full(new_table, rules, errors, paid):
    table = new_table(rules=rules)
    table.play("bet:1:100 5S 9D 5H double:1:50 KS 8C confirm")
    assert (table.errors, table.paid()) == (errors, paid)


def test_a_field_left_blank_says_nothing(table):
    table.key("bet", box=1, amount="5", hand=None, without=[], why="", bet="main", bettor=None)
    table.key("clear", box=None, in_time=False)


def test_a_limit_that_is_left_out_stays(table):
    def limits(**given):
        table.key("limits", SUPERVISOR, **given)
        return table.controller.referee.limits.minimum, table.controller.referee.limits.maximum

    assert limits(minimum="10", maximum="500") == (10, 500)
    assert limits(minimum="25") == (25, 500)
    assert limits(maximum="none") == (25, None)
    assert not table.send("limits", SUPERVISOR).ok


@pytest.mark.parametrize(
    ("cards", "paid", "is_wrong"),
    [
        ("8H", "500", True),
        ("8H", "0", True),
        ("8H", "-500", False),
        ("QH", "-5", True),
        ("9H", "5", True),
        ("9H", "0", False),
    ],
)
def test_a_payment_the_wrong_way_is_flagged_though_the_stake_is_unknown(table, cards, paid, is_wrong):
    table.play(f"bet:1 KS 9D {cards} stand:1 TC confirm")
    table.key("paid", box=1, amount=paid)
    assert table.errors == ["wrong_payout"] * is_wrong


def test_a_flood_of_refused_commands_cannot_fill_the_disk(table):
    stakes = [{"box": 50, "amount": "5"}] * 160
    start = table.journal.head.seq
    assert not any(table.send("bets", stakes=stakes).ok for _ in range(400))
    assert sum(len(stored.body) for stored in table.journal.after(start)) < 60_000


def test_stakes_that_are_still_being_put_down_raise_nothing_until_the_first_card(new_table):
    table = new_table(minimum=10)
    table.play("pairs:1:5 bet:2:5")
    assert [each["code"] for each in table.console["cautions"]] == ["pairs_not_allowed", "bet_outside_limits"]
    table.key("bet", box=2, bettor=1, amount="10")
    table.play("bet:1:10 bet:3:5")
    assert (table.flags, {state["status"] for state in table.states}) == ([], {"open"})
    table.play("2S")
    assert [(flag["code"], flag["box"]) for flag in table.flags] == [("bet_outside_limits", 3)]


def test_a_round_decided_after_its_sweep_is_due_until_acknowledged(table):
    table.play(f"{WIN} confirm clear")
    assert table.state["due"] == []
    table.play(f"{WIN} 2C clear bet:1:5")
    assert table.rule("burn", 2).ok
    table.play("confirm")
    table.restart()
    (due,) = table.console["due"]
    assert (due["round"], due["payouts"][0]["net"], due["earlier"], table.state["due"]) == (
        2,
        "100.00",
        None,
        [due],
    )
    assert not table.send("acknowledge", round=2, revision=1).ok
    table.key("acknowledge", round=2, revision=due["revision"])
    table.restart()
    assert table.state["due"] == []
    assert table.rule("void_round", 1).ok
    assert [(each["status"], each["earlier"][0]["net"]) for each in table.state["due"]] == [
        ("void", "100.00")
    ]


def test_stop_dealing_stays_while_the_next_card_would_take_a_remedy_away(table):
    table.play("bet:1:100 KS 6D QH stand:1 TC clear bet:1:5")
    assert table.console["stop_dealing"]["round"] == 1
    table.play("2S")
    assert table.console["stop_dealing"] is None


@pytest.mark.parametrize("voided", ["bet:1:100 KS", "bet:1:100", f"{WIN} confirm clear 2S"])
def test_the_last_stakes_can_be_repeated_after_a_void_round(table, voided):
    table.play(voided)
    assert table.rule("void_round").ok
    view = table.console
    table.key("bets", stakes=view["last_stakes"], round=view["round_number"] + 1)
    table.play("KS 9D QH stand:1 TC confirm")
    assert table.paid(view["round_number"] + 1) == [["100.00"]]
