"""Stakes with no keying, and the record that a table must have before its counts are used for money."""

import pytest

from tests.whole_table.chipped import BEHIND, BESIDE, BET, IN_FRONT, LINE, OWN_CHIPS, SIDE_SPOT, Chipped
from tests.whole_table.sighted import LAYOUT

WINS, LOSES = "TS:1 9D:0 KS:1 TD:0", "TS:1 TD:0 8S:1 KD:0"


@pytest.fixture
def felt(new_table):
    return Chipped(new_table(layout=LAYOUT)).prove()


def stakes(table):
    return [(each["box"], each["bettor"], each["bet"], each["amount"]) for each in table.state["stakes"]]


def play_out(felt, cards):
    felt.play(cards)
    felt.wait(3)


def test_main_side_and_back_bets_are_read_and_paid(felt):
    felt.player(1, {BET: 50, SIDE_SPOT: 5, BEHIND: 25, OWN_CHIPS: 400})
    felt.player(3, {BET: 10, BESIDE: 10})
    felt.player(5, {BET: 75})  # It is not dealt to.
    assert [each["amount"] for each in felt.table.console["counting"]] == ["50", "25", "5", "20", "75"]
    play_out(felt, "TS:1 9S:3 9D:0 TH:1 9H:3 TD:0")
    assert stakes(felt.table) == [
        (1, 1, "main", "50.00"), (1, 1, "pairs", "5.00"), (1, 2, "main", "25.00"), (3, 1, "main", "20.00")
    ]  # fmt: skip
    assert all(each["counted"] for each in felt.table.state["stakes"])
    assert felt.table.paid() == [["50.00", "25.00", "30.00", "-20.00"]]
    assert (felt.table.errors, felt.asked) == ([], [])


def test_a_table_with_no_record_pays_odds(new_table):
    felt = Chipped(new_table(layout=LAYOUT))
    felt.player(1, {BET: 50})
    play_out(felt, WINS)
    assert (felt.table.paid(), felt.table.console["counting"], felt.asked) == ([[None]], [], [])


def test_the_stake_is_what_stood_at_the_first_card(felt):
    felt.player(1, {BET: 25})
    felt.player(1, {BET: 50})
    felt.play("TS:1")
    felt.player(1, {BET: 150})
    play_out(felt, "9D:0 KS:1 TD:0")
    assert (felt.table.paid(), felt.table.errors) == ([["50.00"]], ["silent bet_changed"])


@pytest.mark.parametrize(("choice", "net"), [("yes", "50.00"), ("odds", None), (None, None)])
def test_an_unsure_stake_is_a_question_that_holds_nothing(felt, choice, net):
    felt.player(1, {BET: (50, 0.7)})
    felt.play("TS:1 9D:0 KS:1")
    assert (felt.table.console["question"]["text"], stakes(felt.table)[0][3]) == (
        "Box 1: is the bet 50?",
        None,
    )
    if choice:
        felt.answer("stake", choice)
    play_out(felt, "TD:0")
    assert (felt.table.paid(), felt.table.console["question"], felt.table.errors) == ([[net]], None, [])


@pytest.mark.parametrize(
    "reading", [(50, 0.99, False), (1500, 0.99)], ids=["partly hidden", "dearer than tried"]
)
def test_no_amount_is_guessed(felt, reading, monkeypatch):
    monkeypatch.setattr("tests.whole_table.chipped.chips_in", lambda _: 3)
    felt.player(1, {BET: reading})
    play_out(felt, WINS)
    assert felt.table.paid() == [[None]]


def test_a_bet_is_remembered_behind_one_that_hides_it(felt):
    felt.player(4, {(0, -20): 50})
    felt.player(4, {(0, -20): (25, 0.9, False), (0, 36): 20})
    play_out(felt, "TS:4 9D:0 KS:4 TD:0")
    assert felt.table.paid() == [["20.00", "50.00"]]


def test_a_stack_in_an_unknown_place_is_asked_about_once_and_then_known(felt):
    for asked in (1, 1):
        felt.player(1, {BET: 50, (-80, 30): 5})
        felt.play("TS:1 9D:0 KS:1")
        if felt.table.console["question"]:
            felt.answer("stake", "pairs")
        play_out(felt, "TD:0")
        assert (felt.table.paid()[-1], len(felt.asked)) == (["50.00", "-5.00"], asked)
        felt.dealer(1, {(-80, 30): None, IN_FRONT: 50})
        felt.sweep()
        felt.take_all("player", 1)
    assert felt.table.errors == []


@pytest.mark.parametrize(("confidence", "asked"), [(0.3, 0), (0.95, 1)])
def test_an_empty_side_spot_that_passes_for_a_chip_is_no_bet(felt, confidence, asked):
    felt.player(1, {BET: 50, SIDE_SPOT: (0, confidence)})
    play_out(felt, WINS)
    assert (felt.table.paid(), len(felt.asked)) == ([["50.00"]], asked)


def test_a_card_that_passes_for_a_chip_is_not_asked_about(felt):
    felt.player(1, {BET: 50, (0, 95): (0, 0.7)})
    play_out(felt, WINS)
    assert (felt.table.paid(), felt.asked) == ([["50.00"]], [])


def test_insurance_is_read_from_the_line(felt):
    felt.player(1, {BET: 50})
    felt.play("TS:1 AD:0 KS:1")
    felt.player(1, {LINE: 25})
    play_out(felt, "TD:0")
    assert (felt.table.paid(), felt.table.errors) == ([["-50.00", "50.00"]], [])


def test_insurance_that_may_be_a_hidden_bettors_is_given_no_amount(felt):
    felt.player(1, {BET: 100})
    felt.play("TS:1 AD:0 KS:1")
    felt.player(1, {LINE: 10})
    play_out(felt, "TD:0")
    assert (felt.table.paid(), felt.table.errors) == ([["-100.00", None]], [])


def test_insurance_that_comes_after_the_next_card_is_not_taken(felt):
    felt.player(1, {BET: 50})
    felt.play("2S:1 AD:0 3S:1 KS:1")
    felt.wait(1)
    felt.player(1, {LINE: 25})
    felt.wait(3)
    play_out(felt, "TD:0")
    assert (felt.table.paid(), felt.table.errors) == ([["-50.00"]], ["silent bet_placed_late"])


def test_back_bettors_who_are_seen_to_follow_a_double_are_not_asked_about(felt):
    felt.player(1, {BET: 50, BEHIND: 25})
    felt.play("6S:1 9D:0 5S:1")
    felt.player(1, {BESIDE: 50, (74, -46): 25})
    felt.deal("KS", 1, turn_deg=90)
    felt.wait(3)
    play_out(felt, "TD:0")
    assert (felt.table.paid(), felt.asked, felt.table.errors) == ([["100.00", "50.00"]], [], [])


@pytest.mark.parametrize(("added", "paid"), [(25, [["75.00"]]), (50, [["100.00"]]), ((25, 0.5), [])])
def test_a_double_for_less_is_paid_as_staked_or_checked(new_table, tmp_path, added, paid):
    (tmp_path / "less.toml").write_text('extends = "mkd"\ndouble_for_less = true')
    felt = Chipped(new_table(layout=LAYOUT, rules=str(tmp_path / "less.toml"))).prove()
    felt.player(1, {BET: 50})
    felt.play("6S:1 9D:0 5S:1")
    felt.player(1, {BESIDE: added})
    felt.deal("KS", 1, turn_deg=90)
    play_out(felt, "TD:0")
    assert (felt.table.paid(), felt.table.errors) == (paid, [])


def test_a_stake_outside_the_limits_holds_the_round(new_table):
    felt = Chipped(new_table(layout=LAYOUT, maximum=100)).prove()
    felt.player(1, {BET: 200})
    play_out(felt, WINS)
    assert (felt.table.errors, felt.table.paid()) == (["bet_outside_limits"], [])
    assert felt.table.rule("cap_bet").ok
    assert felt.table.paid() == [["100.00"]]


def test_a_key_counts_and_a_sure_disagreement_is_flagged_until_it_is_mended(felt):
    felt.player(1, {BET: 50})
    felt.table.key("bet", box=1, amount=500)
    play_out(felt, WINS)
    assert (felt.table.paid(), felt.table.errors) == ([["500.00"]], ["stake_differs"])
    assert "the cameras count 50, not 500" in felt.table.console["chip_alarms"][0]["message"]
    felt.table.key("bet", box=1, bettor=1, amount=50, in_time=True)
    assert felt.table.rule("let_stand").ok
    felt.wait(1)
    assert (felt.table.paid()[-1], felt.table.console["chip_alarms"]) == (["50.00"], [])


def test_a_slow_key_that_agrees_is_the_same_stake(felt):
    felt.player(1, {BET: 50})
    felt.play("TS:1 9D:0")
    felt.table.key("bet", box=1, amount=50)
    play_out(felt, "KS:1 TD:0")
    assert (felt.table.paid(), felt.table.errors) == ([["50.00"]], [])


def keyed_round(felt, amount):
    felt.player(1, {BET: 50})
    felt.table.key("bet", box=1, amount=amount)
    play_out(felt, LOSES)
    felt.take_all("dealer", 1)
    felt.sweep()
    felt.table.play("shuffle 2C")
    felt.table.wait(31)


def test_trust_is_earned_from_keys_kept_over_a_restart_and_lost_again(new_table):
    felt = Chipped(new_table(layout=LAYOUT))
    for _ in range(298):
        felt.known.trust.right()
    assert felt.table.controller.fusion.stakes.report()["still_needed"] == 1
    keyed_round(felt, 50)
    felt.table.restart()
    felt = Chipped(felt.table)
    assert felt.known.trust.is_trusted
    for _ in range(3):
        keyed_round(felt, 75)
    felt.table.restart()
    assert not felt.known.trust.is_trusted


def test_chips_that_are_enrolled_again_must_be_proved_again(felt):
    felt.start_side_camera()
    assert felt.known.trust.is_trusted
    felt.start_side_camera(taught="second")
    assert not felt.known.trust.is_trusted


def test_counted_stakes_outlive_a_restart_and_none_is_read_in_mid_round(felt):
    felt.player(1, {BET: 50})
    felt.play("TS:1 9D:0 KS:1")
    felt.table.restart()
    felt.player(1, {BET: 100})
    felt.table.play("stand:1 TD confirm")
    assert (felt.table.paid(), felt.table.errors) == ([["50.00"]], [])
