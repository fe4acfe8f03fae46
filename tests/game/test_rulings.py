"""Remedies, costs, and what each ruling does."""

# A case reads best on one line.
# ruff: noqa: E501

import pytest

from table_controller.game.errors import Refused
from tests.game.rounds import (
    TWO,
    cards,
    codes,
    errors,
    go_on,
    net,
    nets,
    one,
    play,
    table,
)

SEVENTEEN = one("TS", "TD", "8S") + "7D dealer; "
SHORT = one("TS", "TD", "8S") + "6D dealer; clear; "
STRAY = TWO + "stand 1; 6S 1; "


def rule(referee, words):
    return go_on(referee, f'ruling {words} by="Supervisor 1" why="Seen on the picture"')


def offered(flag):
    return [
        remedy.action if remedy.to is None else f"{remedy.action} {remedy.to}" for remedy in flag.remedies
    ]


@pytest.mark.parametrize(
    ("short", "ruling", "then", "due"),
    [
        (SEVENTEEN + "3D dealer", "burn", "", ["100.00"]),
        (SEVENTEEN + "3D dealer; AD dealer; clear", "burn", "", ["100.00"]),
        (SEVENTEEN + "3D dealer", "let_stand", "", ["-100.00"]),
        (SEVENTEEN + "3D dealer", "face card=4 face=6D", "", ["-100.00"]),
        (STRAY, "offer", "stand 2; TD dealer", ["-100.00", "0.00"]),
        (STRAY + "double 2", "offer", "TD dealer", ["-100.00", "0.00"]),
        (STRAY, "offer to=dealer", "9D dealer", ["100.00", "50.00"]),
        (STRAY + "TD dealer; clear", "move to=2", "", ["-100.00", "0.00"]),
        (STRAY + "TD dealer; clear", "let_stand", "", ["100.00", "-50.00"]),
        (STRAY + "TD dealer; clear", "void_box", "", ["0.00", "-50.00"]),
        (STRAY + "2S 1; TD dealer", "void_box", "", ["0.00", "-50.00"]),
        (SHORT, "finish", "5D", ["-100.00"]),
        (SHORT + "bet 3 5", "finish", "AD", ["100.00"]),
        (SHORT, "let_stand", "", ["100.00"]),
        (SHORT, "place to=dealer face=2D", "", ["0.00"]),
        (TWO + "double 1; stand 2", "finish", "5S; TD", ["200.00", "-50.00"]),
        (TWO + "double 1; TD dealer; clear", "finish", "5S", ["200.00", "-50.00"]),
        (TWO + "double 2; clear", "finish", "9S; TD", ["-100.00", "100.00"]),
        (TWO + "double 1; TD dealer; clear", "let_stand", "", ["-200.00", "-50.00"]),
        (TWO + "double 1; TD dealer; clear", "void_box", "", ["0.00", "-50.00"]),
        (TWO + "2S 1; double 1; 2C 1; TD dealer", "return_bet", "", ["100.00", "-50.00"]),
        (TWO + "2S 1; double 1; 2C 1; TD dealer", "let_stand", "", ["200.00", "-50.00"]),
        (TWO + "split 1; 9C 1.1; 5C 1.2; TD dealer", "return_bet", "", ["100.00", "-50.00"]),
        (TWO + "split 1; 9C 1.1; 5C 1.2; TD dealer", "let_stand", "", ["100.00", "-100.00", "-50.00"]),
        (TWO + "split 1; TD dealer", "return_bet", "", ["-100.00", "-50.00"]),
        (one("TS", "AD", "8S") + "insure 1 80; TD dealer", "cap_bet", "", ["-100.00", "100.00"]),
        (one("TS", "AD", "8S") + "insure 1 80; TD dealer", "return_bet", "", ["-100.00"]),
        (one("TS", "AD", "8S") + "insure 1 80; TD dealer", "let_stand", "", ["-100.00", "160.00"]),
        ("limits 10 120; bet 1 50; " + SEVENTEEN, "cap_bet", "", ["50.00", "70.00"]),
        ("limits 200 500; " + SEVENTEEN, "cap_bet", "", ["200.00"]),
        ("limits 10 120; bet 1 50; " + SEVENTEEN, "return_bet", "", ["50.00"]),
        ("limits 10 20; bet 1 50; pairs 1 5; TS 1; TD dealer; TH 1; 7D dealer", "return_bet", "", ["0.00"]),
        ("limits pairs 1 4; bet 1 50; pairs 1 5; TS 1; TD dealer; TH 1; 7D dealer", "cap_bet", "", ["50.00", "24.00"]),
        ("limits pairs 1 4; bet 1 50; pairs 1 5; TS 1; TD dealer; TH 1; 7D dealer", "return_bet", "", ["50.00"]),
        ("limits 10 20; bet 1 50; bet 2 10", "return_bet", "AS; 7D; KS", ["15.00"]),
        (TWO + "bet 1/1 500; TD dealer", "return_bet", "", ["-100.00", "-50.00"]),
        (TWO + "bet 1/1 500; TD dealer", "let_stand", "", ["-500.00", "-50.00"]),
        (TWO + "bet 1/1 0; TD dealer", "let_stand", "", ["-50.00"]),
        (TWO + "bet 1 5; TD dealer", "return_bet", "", ["-100.00", "-50.00"]),
        ("bet 1 5; bet 2 8; TS 2", "move", "9S; 7D; 9H; 8H; stand 2; TD", ["5.00", "0.00"]),
        ("bet 1 5; bet 2 8; TS 2; 7D dealer; 9S 2; TD dealer; clear", "let_stand", "", ["0.00", "8.00"]),
        ("bet 1 5; bet 2 8; TS 1; TH 2; 7D dealer; 9S 2", "let_stand", "8S; stand 2; TD", ["5.00", "8.00"]),
        ("bet 1 5; bet 2 8; TS 2; 7D dealer; TH 1; 9S 2", "let_stand", "stand 1 inferred; 8S 1; stand 2; TD", ["5.00", "8.00"]),
        ("QC; bet 1 10", "burn", "AS; 7D; KS", ["15.00"]),
        ("QC; bet 1 10", "move", "7D; AS", ["15.00"]),
        (SEVENTEEN + "sensed card_mismatch at=1 card=3 shoe=8S felt=6S", "face", "", ["-100.00"]),
        (SEVENTEEN + "sensed card_mismatch at=1 card=3 shoe=8S felt=6S", "dismiss", "", ["100.00"]),
        (TWO + "sensed card_not_from_shoe at=1 felt=5S; TD dealer", "place", "", ["100.00", "-50.00"]),
        (TWO + "sensed card_not_placed shoe=5S; TD dealer", "place to=1", "", ["100.00", "-50.00"]),
        (TWO + "sensed card_not_placed shoe=5S; TD dealer", "burn", "", ["-100.00", "-50.00"]),
        (TWO + "5S 1; reassign 6 none; sensed card_not_placed card=6; TD dealer", "place to=1", "", ["100.00", "-50.00"]),
        (SEVENTEEN + "paid 1 150", "correct_payout", "", ["100.00"]),
        (one("TS", "TD", "8S") + "?? dealer; clear", "face face=9D", "", ["-100.00"]),
        ("rules mkd decks=1; " + one("TS", "TD", "8S") + "TD dealer", "let_stand", "", ["-100.00"]),
    ],
)  # fmt: skip
def test_a_ruling_puts_the_round_right(short, ruling, then, due):
    referee = table(short)
    assert referee.held == (1,)
    before = referee.result(1)
    rule(referee, ruling + " round=1")
    go_on(referee, then)
    result = referee.result(1)
    assert (result.status, net(result), referee.held) == ("settled", due, ())
    assert result.revision > before.revision
    assert result.rulings[0].by == "Supervisor 1"


def test_a_ruled_flag_keeps_its_id_its_cost_and_its_ruling():
    referee = table(SEVENTEEN + "3D dealer")
    change = rule(referee, "burn")
    (flag,) = referee.result().flags
    assert (flag.id, flag.code, flag.holds, flag.remedies) == (1, "dealer_overdraw", False, ())
    assert (net(flag.cost.as_dealt), net(flag.cost.as_due)) == (["-100.00"], ["100.00"])
    assert change.rulings == (flag.ruling,)
    assert (flag.ruling.round, flag.ruling.flag, flag.ruling.why) == (1, 1, "Seen on the picture")
    assert (change.flags, change.withdrawn) == ((), ())


def test_an_error_that_a_ruling_makes_untrue_stays_on_the_record():
    referee = table(SEVENTEEN + "3D dealer")
    assert rule(referee, "face card=4 face=6D").withdrawn == ()
    assert [(flag.code, flag.ruling.action) for flag in referee.result().flags] == [
        ("dealer_overdraw", "face")
    ]


def test_payouts_are_published_withdrawn_and_published_again():
    referee = table(one("TS", "TD", "8S"))
    changes = [go_on(referee, line) for line in ("7D dealer", "3D dealer", "clear")] + [rule(referee, "burn")]
    published = [[(each.revision, each.status, net(each)) for each in change.results] for change in changes]
    assert published == [[(1, "settled", ["100.00"])], [(2, "held", [])], [], [(3, "settled", ["100.00"])]]


def test_a_held_round_never_blocks_the_next():
    referee = table(SEVENTEEN + "3D dealer; " + (one("AS", "7D", "KS") + "clear; ") * 15)
    assert (referee.held, referee.result().round, referee.result().status) == ((1,), 16, "settled")
    assert [(each.round, each.status) for each in rule(referee, "burn round=1").results] == [(1, "settled")]


def test_remedies_that_play_has_overtaken_are_withdrawn():
    referee = table(STRAY)
    (flag,) = referee.result().flags
    assert offered(flag) == ["offer 2", "offer dealer", "burn", "let_stand", "void_box", "void_round"]
    assert flag.stop_dealing
    go_on(referee, "2S 2")
    (flag,) = referee.result().flags
    assert (offered(flag), flag.stop_dealing) == (["burn", "let_stand", "void_box", "void_round"], False)
    with pytest.raises(Refused, match="no longer be offered"):
        rule(referee, "offer")


def test_a_short_hand_can_be_finished_only_until_the_next_rounds_first_card():
    referee = table(SHORT + "bet 1 5")
    flag = referee.result(1).flags[0]
    assert (offered(flag), flag.stop_dealing) == (["finish", "let_stand", "void_round"], True)
    go_on(referee, "2S 1")
    flag = referee.result(1).flags[0]
    assert (offered(flag), flag.stop_dealing) == (["void_round", "let_stand"], False)
    with pytest.raises(Refused, match="cannot be finished"):
        rule(referee, "finish round=1")


def test_finishing_a_swept_round_leaves_the_next_rounds_bets_and_counts_its_card():
    referee = table("shuffle; burn; " + SHORT + "bet 3 10", decks=1)
    rule(referee, "finish round=1")
    assert (referee.round, referee.next_step().kind) == (1, "dealer")
    go_on(referee, "AD; clear")
    assert (referee.round, referee.next_step().target) == (2, (3, 1))
    assert [flag.code for flag in go_on(referee, "AD").flags] == ["impossible_card"]


@pytest.mark.parametrize("instead", ["clear", "bet 1 5; 2S 1"])
def test_a_dealer_who_does_not_finish_after_all_is_flagged_again(instead):
    referee = table(SHORT)
    rule(referee, "finish")
    go_on(referee, instead)
    assert errors(referee.result(1)) == ["dealer_stood_short"]


@pytest.mark.parametrize(
    ("short", "settings", "first", "stops"),
    [
        (STRAY, {"extra_card_remedy": "burn"}, "burn", True),
        (SHORT, {"stood_short_remedy": "void"}, "void_round", True),
        ("bet 1 5; TS 2", {}, "move 1", True),
        ("bet 1 5; TS 2", {"misplaced_card_remedy": "burn"}, "burn", True),
        ("bet 1 5; TS 2; 9S 1", {}, "burn", False),
        ("bet 1 5; bet 2 5; TS 2", {}, "move 1", True),
        ("bet 1 5; bet 2 5; TS 2; 7D dealer", {}, "let_stand", False),
        (TWO + "2S 2; 2C 1", {}, "move 2", True),
        (TWO + "split 1", {}, "return_bet", True),
        (TWO + "double 1; stand 2", {}, "finish", True),
        (TWO + "double 1; TD dealer; clear; bet 1 5; 2S 1", {}, "void_box", False),
        (TWO + "sensed card_not_placed shoe=2S", {}, "burn", True),
        (one("TS", "7D", "6S") + "TH 1; 2H 1", {}, "burn", False),
        (SEVENTEEN + "3D dealer", {}, "burn", False),
        ("bet 1 5; TS 1; TS dealer", {"decks": 1}, "let_stand", True),
        ("limits 10 20; bet 1 50", {}, "return_bet", False),
        ("limits 10 20; bet 1 50", {"wrong_stake_remedy": "cap"}, "cap_bet", False),
        ("limits 10 20; bet 1 15; bet 1 10", {"wrong_stake_remedy": "cap"}, "return_bet", False),
    ],
)
def test_the_suggested_remedy_comes_first(short, settings, first, stops):
    flag = table(short, **settings).result(1).flags[0]
    assert (offered(flag)[0], flag.stop_dealing) == (first, stops)


@pytest.mark.parametrize(
    ("short", "as_dealt", "as_due"),
    [
        (STRAY + "TD dealer", ["100.00"], ["-100.00"]),
        (STRAY, None, None),
        (SHORT, ["100.00"], None),
        (TWO + "2S 1; double 1; 2C 1; TD dealer", ["200.00"], ["100.00"]),
        (TWO + "split 1; 9C 1.1; 5C 1.2; TD dealer", ["100.00", "-100.00"], None),
        ("limits 10 60; " + SEVENTEEN, ["100.00"], ["60.00"]),
        (SEVENTEEN + "paid 1 150", ["150"], ["100.00"]),
        (SEVENTEEN + "sensed card_mismatch at=1 card=3 shoe=8S felt=6S", ["-100.00"], ["100.00"]),
    ],
)
def test_what_a_mistake_costs(short, as_dealt, as_due):
    (flag,) = play(short).flags
    assert (flag.cost.as_dealt and net(flag.cost.as_dealt), flag.cost.as_due and net(flag.cost.as_due)) == (
        as_dealt,
        as_due,
    )


def test_a_remedy_says_what_it_would_pay():
    burn, stand, _ = play("bet 2; " + "bet 1 100; TS 1; TH 2; TD dealer; 8S 1; 5H 2; double 2; 4H 2; 7D dealer; 3D dealer").flags[0].remedies  # fmt: skip
    assert burn.effect == "Box 1: +100.00; box 2: +2 × the stake"
    assert stand.effect == "Box 1: -100.00; box 2: -2 × the stake"


def test_a_void_round_pays_nothing_and_later_cards_raise_nothing():
    referee = table(STRAY + "split 2")
    (result,) = rule(referee, "void_round").results
    assert (result.status, result.payouts, errors(result), referee.held) == ("void", (), [], ())
    assert go_on(referee, "2S 1; double 1; 3S dealer; clear").flags == ()


def test_a_void_box_returns_its_side_bets_and_play_passes_it_by():
    referee = table("bet 1 100; pairs 1 5; bet 2 10; 8S 1; TS 2; AD dealer; 8H 1; 9S 2; insure 1 50")
    rule(referee, "void_box box=1")
    go_on(referee, "stand 2; TD")
    assert nets(referee.result()) == {
        "1/1 main 1": "0.00",
        "1/1 insurance": "0.00",
        "1/1 pairs": "0.00",
        "2/1 main 1": "-10.00",
    }


def test_what_a_mistake_hid_shows_after_its_ruling():
    referee = table(one("AS", "7D", "AH") + "split 1; 2S 1.1; 3S 1.1; TD dealer")
    assert [flag.code for flag in rule(referee, "burn").flags] == ["hand_incomplete"]
    referee = table("bet 1 5; bet 2 8; TS 1; TH 2; 7D dealer; 9S 2; TD dealer; clear")
    assert [flag.code for flag in rule(referee, "let_stand").flags] == ["hand_incomplete"]
    rule(referee, "finish")
    go_on(referee, "8S; stand 1")
    assert net(referee.result(1)) == ["5.00", "8.00"]


def test_a_ruling_leaves_cards_dealt_by_turn_where_they_fell():
    referee = table(TWO + "2S; double 1; 2C; 9C; stand 2; TD")
    rule(referee, "return_bet")
    assert cards(referee.result()) == ["TS 5H 2S 2C", "9S 2H 9C", "7D TD"]


def test_a_settled_round_can_still_be_corrected():
    referee = table(SEVENTEEN + "clear; bet 1 5; 2S 1")
    (result,) = rule(referee, "face round=1 card=4 face=9D").results
    assert (result.revision, net(result), codes(result)) == (2, ["-100.00"], [])


@pytest.mark.parametrize(
    ("short", "ruling", "message"),
    [
        (SEVENTEEN, "let_stand", "no open error"),
        (SEVENTEEN, "burn", "which card"),
        (SEVENTEEN, "burn card=9", "no card number 9"),
        (SEVENTEEN, "void_box box=2", "which box"),
        (SEVENTEEN, "void_round round=7", "not at the table"),
        (STRAY, "burn flag=2", "no open flag 2"),
        (STRAY, "cap_bet", "cannot be answered with cap_bet"),
        (STRAY, "finish", "cannot be answered with finish"),
        (STRAY, "face", "which face"),
        (STRAY + "2S 2", "move", "which hand"),
        ("bet 1 5; TS 2", "let_stand", "cannot be answered"),
        ("", "void_round", "has not begun"),
    ],
)
def test_a_ruling_that_does_not_fit_is_refused(short, ruling, message):
    referee = table(short)
    before = referee.checkpoint()
    with pytest.raises(Refused, match=message):
        rule(referee, ruling)
    assert referee.checkpoint() == before


@pytest.mark.parametrize(
    ("jump", "remedy"), [("5D dealer", "burn"), ("9C 2", "burn"), ("double 2", "return_bet")]
)
def test_a_dealer_who_jumps_past_a_double_and_goes_back_makes_one_mistake(jump, remedy):
    short = TWO + f"double 1; {jump}; 4S 1; 2C 2; 5C 2; TD dealer; clear"
    referee = table(short)
    (flag,) = referee.result().flags
    assert (flag.code, flag.line, flag.remedies[0].action) == ("hand_incomplete", 9, remedy)
    rule(referee, remedy)
    assert net(referee.result()) == ["200.00", "50.00"]

    referee = table(short)
    rule(referee, "let_stand")
    assert referee.result().flags[0].ruling.action == "let_stand"
