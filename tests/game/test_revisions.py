"""The lines with which a table with a camera changes its mind, or keeps its payouts back."""

import pytest

from table_controller.game.errors import Refused
from table_controller.game.notation.audit import Audit
from tests.game.rounds import TWO, cards, codes, errors, go_on, net, one, play, table

EIGHTS = one("8S", "7D", "8H")
WIN = one("TS", "9D", "KH")


@pytest.mark.parametrize(
    ("before", "revision", "hands", "nets"),
    [
        (
            TWO + "6C 1",
            '6 "deal 6C 2" "deal TD dealer"',
            ["TS 5H", "9S 2H 6C", "7D TD"],
            ["-100.00", "0.00"],
        ),
        (
            EIGHTS + "3C 1",
            '4 "split 1 inferred" "deal 3C 1.1" "deal 9C 1.1" "deal TH 1.2" "deal TD dealer"',
            ["8S 3C 9C", "8H TH", "7D TD"],
            ["100.00", "100.00"],
        ),
        (
            one("5S", "7D", "6H") + "double 1 inferred; 9C 1",
            '4 "deal 9C 1" "deal TD dealer"',
            ["5S 6H 9C", "7D TD"],
            ["100.00"],
        ),
        (
            one("5S", "7D", "6H") + "9C 1; double 1",
            '4 "double 1" "deal 9C 1" "deal TD dealer"',
            ["5S 6H 9C", "7D TD"],
            ["200.00"],
        ),
        (TWO + "6C 1; 3D 2", "7", ["TS 5H 6C", "9S 2H", "7D"], []),
    ],
    ids=["a card moves", "a split", "no double after all", "a key takes its place", "a card is taken back"],
)
def test_a_revision_replaces_all_later_play_and_audits_alike(before, revision, hands, nets):
    referee = table(f"{before}; revise {revision}")
    (audited,) = Audit().results(referee.export())
    for result in (referee.result(), audited):
        assert (cards(result), net(result), errors(result)) == (hands, nets, [])


def test_cards_are_numbered_on_from_a_shorter_revision():
    referee = table(TWO + "2C 1; 3D 1; revise 6; ?? 1; face 6 6C")
    assert (referee.cards_dealt, cards(referee.result())[0]) == (6, "TS 5H 6C")


def test_an_inferred_bet_comes_and_goes_with_its_cards():
    result = play('bet 1 100; bet 2 inferred; TS 1; 9S 2; revise 2 "bet 3 inferred" "deal 9S 3"')
    assert ([hand.box for hand in result.hands], errors(result)) == ([1, 3], [])


def test_a_card_that_is_taken_back_is_not_counted_against_the_shoe():
    assert (
        codes(play('bet 1 100; TS 1; 7D dealer; revise 2; 7D dealer; revise 2 "deal 7D dealer"', decks=1))
        == []
    )


def test_a_flag_stays_with_a_line_that_stays_and_goes_with_one_that_goes():
    referee = table(WIN + "TD dealer; 2C dealer")
    (flag,) = referee.result().flags
    assert go_on(referee, 'revise 4 "deal TD dealer" "deal 2C dealer"').flags == ()
    assert [each.id for each in referee.result().flags if each.holds] == [flag.id]
    go_on(referee, "revise 5")
    assert (errors(referee.result()), net(referee.result())) == ([], ["100.00"])


def test_the_last_key_of_a_revision_is_the_next_to_be_undone():
    result = play(one("5S", "7D", "6H") + '9C 1; revise 4 "double 1" "deal 9C 1"; undo; TD dealer')
    assert net(result) == ["100.00"]


def test_who_stayed_out_of_an_inferred_double_outlives_a_revision():
    opening = "bet 1 100; bet 1/2 50; 5S 1; 7D dealer; 6H 1; double 1 without 2 inferred; 9C 1; "
    result = play(opening + 'revise 4 "double 1 inferred" "deal 9C 1" "deal TD dealer"')
    assert net(result) == ["200.00", "50.00"]


def test_a_swept_round_is_revised_by_its_number_unless_it_has_been_paid():
    swept = one("5S", "7D", "6H") + "9C 1; {}TD dealer; clear; bet 2 5; 2S 2; "
    revision = 'revise 4 "double 1 inferred" "deal 9C 1" "deal TD dealer" round=1'
    referee = table(swept.format("mark needs_confirmation; ") + revision + "; confirm round=1")
    assert (net(referee.result(1)), cards(referee.result(2))[0]) == (["200.00"], "2S")
    with pytest.raises(Refused, match="only a supervisor"):
        table(swept.format("") + revision)


@pytest.mark.parametrize(
    ("before", "revision"),
    [(WIN, 'revise 9 "deal TD dealer"'), (WIN + "TD dealer; 2C dealer; ruling burn by=S", "revise 4")],
    ids=["past the last card", "over a ruling"],
)
def test_a_revision_that_does_not_fit_changes_nothing(before, revision):
    referee = table(before)
    shown = referee.result()
    with pytest.raises(Refused):
        go_on(referee, revision)
    assert referee.result() == shown


@pytest.mark.parametrize("then", ["", "confirm; "])
def test_nothing_is_paid_while_a_round_is_weighed(then):
    referee = table(WIN + "mark weighing; TD dealer")
    result = referee.result()
    assert (result.status, result.payouts, result.marks) == ("open", (), ())
    assert ([hand.outcome for hand in result.hands], referee.next_step().kind) == ([None], "complete")
    go_on(referee, f"mark needs_confirmation; {then}" * bool(then))
    assert referee.result().payouts == ()
    go_on(referee, "mark weighed")
    assert (referee.result().status, net(referee.result())) == ("settled", ["100.00"])


def test_the_end_of_weighing_is_no_confirmation():
    result = play(WIN + "mark weighing; TD dealer; mark needs_confirmation gap=unsure; mark weighed")
    assert (result.status, result.gaps, result.payouts) == ("open", ("unsure",), ())


@pytest.mark.parametrize(
    "sensed",
    [
        "card_mismatch at=1 card=4 shoe=2C felt=2S",
        "card_not_from_shoe at=1 card=4",
        "impossible_card at=1 card=4",
    ],
)
def test_a_flag_on_a_card_that_is_taken_back_still_holds_the_round_and_can_be_ruled_on(sensed):
    referee = table(f"{EIGHTS}2C 1; sensed {sensed}; revise 4")
    [flag] = referee.result(1).flags
    assert flag.code == sensed.split()[0] and referee.result(1).status == "held"
    assert "dismiss" in [remedy.action for remedy in flag.remedies]
