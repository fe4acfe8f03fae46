"""Mispays and meddling, with the chips counted and with the overhead camera alone."""

import pytest

from table_controller.game.notation.audit import Audit
from table_controller.vision import sightings
from tests.whole_table.chipped import (
    BEHIND,
    BESIDE,
    BET,
    IN_FRONT,
    LINE,
    OTHER_SIDE,
    OWN_CHIPS,
    SIDE_SPOT,
    Chipped,
)
from tests.whole_table.rig import SUPERVISOR
from tests.whole_table.sighted import LAYOUT

WINS, LOSES, PUSHES = "TS:1 9D:0 KS:1 TD:0", "TS:1 TD:0 8S:1 KD:0", "TS:1 TD:0 KS:1 KD:0"
GONE = {BET: None, BESIDE: None}


@pytest.fixture
def felt(new_table):
    return Chipped(new_table(layout=LAYOUT)).prove()


@pytest.fixture
def from_above(new_table):
    return Chipped(new_table(layout=LAYOUT), has_side_camera=False).prove()


def dealt(felt, cards, bets=None):
    felt.player(1, bets or {BET: 75})
    felt.play(cards)
    felt.wait(2)


def raised(felt):
    flags = (flag for flag in felt.table.flags if flag["type"] == "flag" and flag["severity"] == "error")
    return [(flag["reason"] or flag["code"], flag["chips"]["due"], flag["chips"]["seen"]) for flag in flags]


MISPAYS = {
    "overpaid": (WINS, {BESIDE: 100}, "75.00", "100.00", {BESIDE: 75}),
    "underpaid": (WINS, {BESIDE: 50}, "75.00", "50.00", {OTHER_SIDE: 25}),
    "winner_taken": (WINS, GONE, "75.00", "-75.00", {BET: 75, BESIDE: 75}),
    "loser_paid": (LOSES, {BESIDE: 75}, "-75.00", "75.00", GONE),
    "push_paid": (PUSHES, {BESIDE: 75}, "0.00", "75.00", {BESIDE: None}),
    "push_taken": (PUSHES, GONE, "0.00", "-75.00", {BET: 75}),
}


@pytest.mark.parametrize("reason", MISPAYS)
def test_a_mispay_is_on_the_console_at_once_and_goes_when_it_is_put_right(felt, reason):
    cards, wrong, due, seen, right = MISPAYS[reason]
    dealt(felt, cards)
    felt.dealer(1, wrong)
    felt.wait(1)
    assert raised(felt) == [(reason, due, seen)]
    assert (len(felt.table.console["chip_alarms"]), felt.table.state["status"]) == (1, "settled")
    felt.dealer(1, right)
    felt.wait(1)
    assert felt.table.console["chip_alarms"] == []
    assert [(flag["type"], flag["code"]) for flag in felt.table.flags[1:]] == [
        ("withdrawn", "mispay"), ("flag", "put_right")
    ]  # fmt: skip


@pytest.mark.parametrize(("visits", "flagged"), [(0, [("winner_taken", "50.00", "-25.00")]), (1, [])])
def test_won_insurance_that_goes_is_a_mispay_unless_a_payoff_may_have_lain_behind_it(felt, visits, flagged):
    dealt(felt, "TS:1 AD:0 KS:1", {BET: 50})
    felt.player(1, {LINE: 25})
    felt.wait(3)
    felt.play("TD:0")
    felt.wait(2)
    for _ in range(visits):
        felt.dealer(1, {})
    felt.dealer(1, {BET: None, LINE: None})
    felt.wait(4)
    assert raised(felt) == flagged


@pytest.mark.parametrize(("payoff", "flagged"), [(75, []), (100, [("overpaid", "75.00", "100.00")])])
def test_a_blackjack_may_be_paid_straight_after_the_peek(new_table, payoff, flagged):
    felt = Chipped(new_table(layout=LAYOUT, rules="las-vegas")).prove()
    felt.player(1, {BET: 50})
    felt.player(2, {BET: 50})
    felt.play("AH:1 5S:2 KH:0 JD:1 6S:2")
    felt.deal("4D", 0, is_down=True)
    felt.wait(3)
    felt.dealer(1, {BESIDE: payoff})
    felt.wait(4)
    assert raised(felt) == flagged


def test_a_bet_that_only_the_side_camera_missed_at_first_is_not_late(felt):
    felt.see(sightings.ChipsChanged, 1, True, "player")
    felt.wait(1)
    felt.play("TS:1 9D:0")
    felt.see(sightings.StacksHidden, "left", 1)
    felt.wait(1)
    felt.stacks[1][BET] = 50
    felt.show(1)
    felt.play("KS:1 TD:0")
    felt.wait(5)
    assert (felt.table.errors, felt.table.paid()) == ([], [[None]])


@pytest.mark.parametrize("seen", [{IN_FRONT: 60, (114, -46): 50}, {IN_FRONT: 60}])
def test_a_stakes_payoff_that_a_crowded_box_may_hide_is_not_called_short(felt, seen):
    dealt(felt, "6S:1 9D:0 5S:1", {BET: 30, BEHIND: 50})
    felt.player(1, {BESIDE: 30, (74, -46): 50})
    felt.deal("KS", 1, turn_deg=90)
    felt.wait(3)
    felt.play("TD:0")
    felt.wait(2)
    felt.dealer(1, seen)
    felt.wait(2)
    felt.sweep()
    felt.wait(2)
    assert (felt.table.paid(), raised(felt)) == ([["60.00", "100.00"]], [])


def test_a_winner_that_goes_after_a_payoff_that_could_not_be_read_was_not_taken(felt):
    dealt(felt, WINS)
    felt.see(sightings.StacksHidden, "left", 1)  # The overhead camera misses this hand.
    felt.wait(1)
    felt.stacks[1] |= {BESIDE: 75, BET: (70, 0.6)}
    felt.show(1)
    felt.take_all("unknown", 1)
    felt.wait(4)
    assert raised(felt) == []


@pytest.mark.parametrize(("touches", "errors"), [(1, []), (2, ["silent bet_touched"])])
def test_the_hand_that_takes_a_lost_side_bet_is_no_meddling(from_above, touches, errors):
    felt = from_above
    felt.player(1, {BET: 75, SIDE_SPOT: 5})
    felt.table.key("bet", box=1, amount="75")
    felt.table.key("pairs", box=1, amount="5")
    felt.play("TS:1 9D:0 8S:1")
    for _ in range(touches):
        felt.wait(1)
        felt.see(sightings.ChipsTouched, 1, "player", True)
    felt.wait(3)
    felt.play("TD:0")
    felt.wait(3)
    assert felt.table.errors == errors


@pytest.mark.parametrize("by", ["dealer", "unknown"])
def test_a_bet_that_is_halved_long_before_its_surrender_is_on_record_was_not_pinched(new_table, by):
    felt = Chipped(new_table(layout=LAYOUT, rules="las-vegas")).prove()
    felt.player(1, {BET: 60})
    felt.player(2, {BET: 50})
    felt.play("TH:1 TS:2 9H:0 6D:1 KS:2")
    felt.deal("TD", 0, is_down=True)
    felt.wait(3)
    felt.hand(by, 1, {BET: 30})
    felt.wait(2)
    felt.take_box(1)
    felt.wait(2)
    felt.take_all("player", 1)
    felt.wait(4)
    felt.answer("surrender", "yes")
    felt.land("TD", 0)
    felt.wait(5)
    assert (felt.table.paid(), raised(felt)) == ([["-30.00", "50.00"]], [])


def test_a_lost_side_bet_that_drops_out_of_sight_and_comes_back_was_not_added(felt):
    felt.player(1, {BET: 75, SIDE_SPOT: 5})
    felt.play("TS:1 9D:0 KS:1")
    for stacks in ({BET: 75}, {BET: 75, SIDE_SPOT: 5}):
        felt.wait(2)
        felt.stacks[1] = stacks
        felt.show(1)
    felt.wait(4)
    felt.play("TD:0")
    felt.wait(3)
    assert raised(felt) == []


def test_a_mispay_that_the_player_takes_away_stays_until_it_is_ruled_on(felt):
    dealt(felt, LOSES)
    felt.dealer(1, {BESIDE: 75})
    felt.wait(1)
    felt.take_all("player", 1)
    felt.sweep()
    felt.table.restart()
    (alarm,) = felt.table.console["chip_alarms"]
    assert alarm["message"] == "Box 1 lost, and was paid: take 150 to put it right"
    (flag,) = next(Audit().results(felt.table.controller.referee.export(1))).flags
    assert (flag.code, flag.holds, flag.cost.as_dealt[0].net - flag.cost.as_due[0].net) == (
        "mispay",
        False,
        150,
    )
    ruling = {"round": 1, "revision": felt.table.recall(1)["revision"], "flag": alarm["id"], "why": "Repaid"}
    felt.table.key("ruling", SUPERVISOR, action="correct_payout", **ruling)
    assert felt.table.console["chip_alarms"] == []


@pytest.mark.parametrize("camera", ["felt", "from_above"])
def test_a_loser_that_is_left_is_flagged_at_the_sweep(request, camera):
    felt = request.getfixturevalue(camera)
    dealt(felt, LOSES)
    felt.sweep()
    assert [each[0] for each in raised(felt)] == ["loser_left"]
    felt.take_all("dealer", 1)
    felt.wait(1)
    assert felt.table.console["chip_alarms"] == []


def test_one_bettor_of_two_is_mispaid(felt):
    dealt(felt, WINS, {BET: 75, BEHIND: 10, SIDE_SPOT: 5})
    felt.dealer(1, {SIDE_SPOT: None})
    felt.dealer(1, {(74, -46): 10})
    felt.wait(2)
    felt.dealer(1, {BESIDE: 80})
    felt.wait(1)
    assert raised(felt) == [("overpaid", "75.00", "80.00")]


INNOCENT = {
    "sized in": (WINS, [("dealer", {BESIDE: 50}), ("dealer", {OTHER_SIDE: 25})]),
    "change from the bet": (WINS, [("dealer", {BESIDE: 100}), ("dealer", {BET: 50})]),
    "change from a hidden bet": (WINS, [("dealer", {IN_FRONT: 100, BET: (25, 0.9, False)})]),
    "converted": (WINS, [("dealer", {BET: None}), ("dealer", {BET: 150})]),
    "let ride": (WINS, [("dealer", {BESIDE: 75}), ("player", {BET: 150, BESIDE: None})]),
    "pressed": (WINS, [("dealer", {BESIDE: 75}), ("player", {OTHER_SIDE: 25})]),
    "bet left": (WINS, [("dealer", {BESIDE: 75}), ("player", {BESIDE: None})]),
    "paid and gone unseen": (WINS, [("unknown", {BET: None}, 4)]),
    "winnings gone unseen": (WINS, [("unknown", {BET: 75}, 4)]),
    "unsure payoff": (WINS, [("dealer", {BESIDE: (100, 0.6)}), ("player", GONE)]),
    "new bet": (LOSES, [("dealer", {BET: None}), ("player", {BET: 75})]),
    "new bet unseen": (LOSES, [("unknown", {BET: 100}, 3)]),
    "same bet unseen": (LOSES, [("unknown", {BET: 75}, 3)]),
    "push pressed": (PUSHES, [("player", {BESIDE: 75})]),
    "push taken back": (PUSHES, [("player", {BET: None})]),
}


@pytest.mark.parametrize("name", INNOCENT)
def test_what_is_innocent_raises_nothing(felt, name):
    cards, moves = INNOCENT[name]
    dealt(felt, cards)
    for by, changes, *for_s in moves:
        felt.hand(by, 1, changes, *for_s)
        felt.wait(0.25)
    felt.sweep()
    assert felt.table.flags == []


MEDDLING = {
    "capped": ("player", {BET: 100}, [("added", "75.00", "100.00")]),
    "capped unseen from above": ("unknown", {BET: 150}, [("added", "75.00", "150.00")]),
    "pinched": ("player", {BET: 50}, [("taken", "75.00", "50.00")]),
    "a late back bet": ("player", {BEHIND: 25}, [("bet_placed_late", "75.00", "100.00")]),
    "toying": ("player", {OWN_CHIPS: 300}, []),
    "spare chips near by": ("player", {(-85, -20): 30}, []),
    "stacked again": ("dealer", {BET: None, (8, 10): 75}, []),
    "stacked again and misread": ("dealer", {BET: 100}, []),
    "read less surely": ("unknown", {BET: (100, 0.6)}, []),
}


@pytest.mark.parametrize("name", MEDDLING)
def test_a_changed_bet_goes_to_surveillance_and_to_no_screen(felt, name):
    by, changes, flags = MEDDLING[name]
    dealt(felt, "TS:1 9D:0 KS:1")
    felt.hand(by, 1, changes)
    felt.wait(3)
    felt.play("TD:0")
    felt.wait(3)
    assert raised(felt) == flags
    assert all(flag["silent"] for flag in felt.table.flags)
    console = felt.table.console
    assert (console["round"]["flags"], console["chip_alarms"], felt.table.paid()) == ([], [], [["75.00"]])
    assert felt.table.state["revision"] == 1


def test_a_winner_that_is_capped_once_the_cards_are_known_is_no_mispay(felt):
    dealt(felt, WINS)
    felt.player(1, {BET: 150})
    felt.dealer(1, {BESIDE: 150})
    felt.sweep()
    assert felt.table.errors == ["silent bet_changed"]


@pytest.mark.parametrize("camera", ["felt", "from_above"])
def test_a_bet_that_is_put_down_late_and_dealt_to(request, camera):
    felt = request.getfixturevalue(camera)
    dealt(felt, "TS:1")
    felt.player(3, {BET: 25})
    felt.play("9S:3 9D:0 KS:1 9H:3 TD:0")
    felt.wait(3)
    assert (felt.table.errors, felt.table.paid()[0][1]) == (["silent bet_placed_late"], None)


@pytest.mark.parametrize(("added", "seen"), [({BESIDE: 50}, "125.00"), ({}, "75.00")])
def test_a_short_or_missing_double_is_on_the_console_until_it_is_made_up(felt, added, seen):
    dealt(felt, "6S:1 9D:0 5S:1")
    felt.player(1, added)
    felt.deal("KS", 1, turn_deg=90)
    felt.wait(4)
    assert (raised(felt), len(felt.table.console["chip_alarms"])) == ([("stake_short", "150.00", seen)], 1)
    felt.player(1, {BESIDE: 75})
    felt.wait(1)
    assert (felt.table.console["chip_alarms"], felt.table.flags[-1]["code"]) == ([], "put_right")


def test_a_side_camera_that_fails_raises_nothing(felt):
    dealt(felt, WINS)
    felt.see(sightings.CameraHealth, "covered", 0.0, "Covered.", "left")
    felt.stacks[1] = {}
    felt.start_side_camera()
    felt.sweep()
    assert felt.table.flags == []


@pytest.mark.parametrize("reason", ["winner_taken", "loser_paid", "push_taken"])
def test_the_overhead_camera_sees_a_mispay_that_needs_no_count(from_above, reason):
    cards, wrong, _, _, right = MISPAYS[reason]
    dealt(from_above, cards)
    from_above.dealer(1, wrong)
    from_above.wait(1.5)
    assert raised(from_above) == [(reason, None, None)]
    from_above.dealer(1, right)
    from_above.wait(1)
    assert from_above.table.console["chip_alarms"] == []


@pytest.mark.parametrize(
    ("by", "errors"), [("player", ["silent bet_touched"]), ("dealer", []), ("unknown", [])]
)
def test_the_overhead_camera_sees_a_bet_touched(from_above, by, errors):
    dealt(from_above, "TS:1 9D:0 KS:1")
    from_above.hand(by, 1, {BET: 100})
    from_above.play("TD:0")
    from_above.wait(3)
    assert from_above.table.errors == errors


def test_a_dealer_whose_chips_have_never_behaved_raises_nothing(new_table):
    felt = Chipped(new_table(layout=LAYOUT), has_side_camera=False)
    dealt(felt, LOSES)
    felt.sweep()
    dealt(felt, WINS)
    felt.take_all("dealer", 1)
    felt.sweep()
    assert felt.table.flags == []
