"""Run-downs of rounds in the notation."""

import json
import random

import numpy as np
import pytest

from table_controller.analysis.drift import drift_for
from table_controller.analysis.edge import Analysis, choices_from, off_the_top
from table_controller.analysis.reading import read_shoes
from table_controller.analysis.report import report
from table_controller.analysis.rundown import run_downs
from table_controller.analysis.terms import terms_of, without
from table_controller.game.sheet.rules import HouseRules, preset
from table_controller.simulator.gamblers.bettors import Counter, Seat
from table_controller.simulator.gamblers.styles import (
    Careless,
    HoleCarder,
    NextCarder,
    Sitter,
    by_the_count,
    in_notation,
)
from table_controller.simulator.gamblers.table import QuickTable, by_the_book, unseen_by_shoe

TERMS = terms_of(preset("mkd"))


def reports(lines):
    lines = lines.replace(";", "\n").splitlines() if isinstance(lines, str) else lines
    return {each.player: report(each) for each in run_downs(read_shoes(lines))}


def only(lines):
    (figures,) = reports(lines).values()
    return figures


def choices(figures):
    return [
        (each["choice"], each["total"], each["right"])
        for hand in figures["hands"]
        for each in hand["choices"]
    ]


WIN = "bet 1 100;deal TS 1;deal 7H dealer;deal TD 1;deal TC dealer;clear;"
SMALL = "bet 1 5;deal 2S 1;deal 6H dealer;deal 3D 1;deal 4C 1;deal 5H 1;deal 5C dealer;deal 6C dealer;"
SHUFFLED = "rules mkd;shuffle;burn;"


def test_a_wrong_choice_has_the_right_one_and_its_cost():
    figures = only(
        SHUFFLED + "bet 1 100;deal 6S 1;deal 6H dealer;deal 5D 1;deal 9C 1;deal TC dealer;deal TH dealer"
    )
    assert choices(figures) == [("hit", 11, "double"), ("stand", 20, "stand")]
    assert float(figures["play"]["cost"]) == pytest.approx(34, abs=1)  # It halves a double worth 0.68.
    assert (figures["won"], figures["hands"][0]["choices"][0]["true_count"]) == ("100.00", 0.5)
    assert float(figures["theoretical"]) == pytest.approx(0.127 - float(figures["play"]["cost"]), abs=0.01)


def test_a_card_that_was_let_stand_on_a_bust_hand_is_no_choice():
    dealt = "bet 1 100;deal TS 1;deal 7H dealer;deal 6D 1;deal 9C 1;deal 2C 1;ruling let_stand by=S;clear"
    assert choices(only(SHUFFLED + dealt)) == [("hit", 16, "hit")]


def test_a_resplit_is_read_from_the_hands_as_they_lay():
    figures = only(
        SHUFFLED + "bet 1 10;deal 8S 1;deal 6H dealer;deal 8D 1;split 1;deal 8C 1.1;split 1.1;deal 3C 1.1;"
        "double 1.1;deal TS 1.1;deal 2C 1.2;deal 9C 1.2;deal TC 1.3;deal TH dealer;deal TD dealer"
    )
    assert choices(figures) == [
        *[("split", 16, "split")] * 2,
        ("double", 11, "double"),
        ("hit", 10, "double"),
        ("stand", 19, "stand"),
        ("stand", 18, "stand"),
    ]


def test_both_the_charts_play_and_the_cards_own_are_right():
    sixteen = SHUFFLED + "bet 1 10;deal 4S 1;deal TH dealer;deal 7D 1;deal 5C 1;"
    for rest in ("deal TC dealer", "deal TC 1"):
        assert only(sixteen + rest)["play"]["departures"] == 0


def test_the_count_runs_from_the_shuffle_and_a_burn_is_not_seen():
    figures = only("rules mkd;" + WIN + "shuffle;burn 5D;" + WIN * 2 + "shuffle;burn;" + WIN)
    assert [hand["running_count"] for hand in figures["hands"]] == [None, 0, -3, 0]


@pytest.mark.parametrize(
    ("between", "counts"), [("round 9;", [0, None]), ("rules mkd decks=8;", [0, None]), ("", [0, -3])]
)
def test_a_gap_in_the_record_loses_the_count(between, counts):
    assert [hand["running_count"] for hand in only(SHUFFLED + WIN + between + WIN)["hands"]] == counts


def test_a_shoe_that_held_too_many_cards_has_no_count_at_all():
    assert only(SHUFFLED + WIN * 40)["rounds_with_count"] == 0


def test_a_continuous_shuffler_leaves_nothing_to_count():
    figures = only("rules mkd continuous_shuffler=true;shuffle;burn;" + WIN * 2)
    assert figures["verdict"] == "not_counter" and "continuous shuffler" in figures["findings"][0]


def test_unknown_stakes_give_choices_but_no_verdict():
    figures = only(SHUFFLED + WIN.replace(" 100", ""))
    assert (figures["verdict"], figures["average_bet"], figures["advantage_percent"]) == (
        "undecided",
        None,
        None,
    )
    assert "no stake was recorded" in figures["findings"][0] and choices(figures) == [("stand", 20, "stand")]


def test_a_void_round_is_no_bet_but_its_cards_were_seen():
    figures = only(SHUFFLED + WIN + WIN + 'ruling void_round by="Supervisor 1";' + WIN)
    assert [(hand["round"], hand["running_count"]) for hand in figures["hands"]] == [(1, 0), (3, -6)]


def test_a_late_ruling_revises_its_round_and_adds_none():
    overdrawn = WIN.replace("clear", "deal 2C dealer;clear")
    later = ("shuffle;burn;" + WIN) * 12
    figures = only(SHUFFLED + overdrawn + later + 'ruling burn round=1 by="Supervisor 1"')
    assert [hand["round"] for hand in figures["hands"]] == list(range(1, 14))


def test_a_break_in_the_bets_makes_a_new_anonymous_player():
    found = reports(SHUFFLED + WIN + WIN.replace(" 1", " 2").replace("200", "50") + "bet 1 20;" + WIN)
    assert {name: figures["average_bet"] for name, figures in found.items()} == {
        "box 1 from round 1": "100.00",
        "box 2 from round 2": "50.00",
        "box 1 from round 3": "20.00",
        "box 1/2 from round 3": "100.00",
    }
    assert choices(found["box 1/2 from round 3"]) == []  # A bettor behind does not decide.


@pytest.fixture(scope="module")
def table():
    luck = random.Random(1)
    styles = [by_the_count, by_the_book, Careless(luck), NextCarder(luck, 0.5)]
    dealt = list(QuickTable(TERMS, styles, luck).rounds(400))
    bets = [[10 * units for units in Counter()(Seat(dealt, 0, 6, luck))], *[[10] * 400] * 3]
    sitters = [Sitter(f"P{box}", box, each) for box, each in enumerate(bets, 1)]
    return dealt, list(reports(in_notation("mkd", dealt, sitters)).values())


def test_the_counts_and_results_are_the_simulators_own(table):
    dealt, (_, by_book, *_) = table
    unseen = np.concatenate([each for _, each in unseen_by_shoe(TERMS, dealt)])
    assert [hand["running_count"] for hand in by_book["hands"]] == list(unseen @ [1, *[-1] * 5, 0, 0, 0, 1])
    assert [float(hand["net"]) for hand in by_book["hands"]] == [10 * each.results[1] for each in dealt]
    assert by_book["play"]["departures"] == 0 and by_book["play"]["choices"] > 400


def test_each_kind_of_player_is_told_apart(table):
    counter, by_book, careless, next_carder = found = table[1]
    assert [each["verdict"] for each in found] == ["counter", *["not_counter"] * 3]
    assert [each["next_card"]["known"] for each in found] == [False, False, False, True]
    assert [each["named"] for each in found] == [True, False, False, True]
    assert counter["advantage_percent"] > by_book["advantage_percent"] > 1.5 + careless["advantage_percent"]
    assert next_carder["advantage_percent"] - next_carder["advantage_margin"] > 3
    assert by_book["advantage_percent"] == pytest.approx(0.127, abs=by_book["advantage_margin"])


@pytest.mark.parametrize(("small_rounds", "suits"), [(0, False), (4, True)])
def test_standing_on_twelve_against_a_three_suits_only_a_rich_shoe(small_rounds, suits):
    twelve = "bet 1 5;deal 9S 1;deal 3H dealer;deal 3S 1;deal TC dealer;deal TH dealer"
    (choice,) = only(SHUFFLED + SMALL * small_rounds + twelve)["hands"][-1]["choices"]
    assert (choice["choice"], choice["right"], choice["right_for_the_shoe"]) == ("stand", "hit", suits)


def test_insurance_is_told_apart_by_the_count():
    offer = "bet 1 10;deal TS 1;deal AH dealer;deal 9S 1;{}deal 7C dealer;clear;"
    taken, declined = offer.format("insure 1 5;"), offer.format("")
    figures = only(SHUFFLED + declined + taken + SMALL * 4 + taken)
    assert figures["insurance"] == {
        "offered": 3,
        "taken": 2,
        "offered_at_good_counts": 1,
        "taken_at_good_counts": 1,
    }


def test_a_careless_players_slips_do_not_follow_the_count(table):
    careless = table[1][2]
    assert careless["play"]["right_for_the_shoe"] < 0.2 * careless["play"]["departures"]
    assert json.loads(json.dumps(careless)) == careless  # Nothing of NumPy's is left in it.


def test_the_drift_of_a_real_shoe_is_near_its_exact_analysis():
    shoe = without(TERMS.full_shoe, (*range(1, 10), 10, 10, 10, 10) * 8 + (2, 3, 4, 5, 6, 8) * 2)
    drift, exact = drift_for(TERMS), Analysis(TERMS, shoe).house_edge
    assert exact < -0.01 and drift.house_edges(np.array(shoe)) == pytest.approx(exact, abs=0.002)
    unseen = without(shoe, (10, 2, 3))
    changes, top = (
        drift.changes(np.array(unseen), (10, 2), 3, None, False),
        off_the_top(TERMS).choices((10, 2), 3),
    )
    assert {each: top[each] + changes[each] for each in top} == pytest.approx(
        choices_from(TERMS, unseen, (10, 2), 3), abs=0.003
    )


def test_the_published_shoes_give_both_counters_and_nobody_else(shared):
    truth = json.loads((shared / "players/truth.json").read_text())
    for file in sorted({player["file"] for player in truth.values()}):
        path = shared / "players" / file
        counts = json.loads(path.with_suffix(".running-counts.json").read_text())
        found = reports(path.read_text().splitlines())
        assert set(found) == {name for name in truth if truth[name]["file"] == file}
        for name, figures in found.items():
            assert figures["named"] == (figures["verdict"] == "counter") == (truth[name]["kind"] == "counter")
            assert float(figures["average_bet"]) == truth[name]["average_bet"]
            assert [hand["running_count"] for hand in figures["hands"]] == counts


def test_a_hole_card_player_is_named_and_careless_neighbours_are_not():
    luck = random.Random(1)
    rules = HouseRules.from_dict({"extends": "mkd", "hole_card": "peek", "surrender_when": "late"})
    styles = [Careless(luck, 0.4), by_the_count, HoleCarder(luck, 0.7)]
    dealt = list(QuickTable(terms_of(rules), styles, luck).rounds(200))
    sitters = [Sitter(f"P{box}", box, [10] * 200) for box in (1, 2, 3)]
    found = reports(in_notation("mkd hole_card=peek surrender_when=late", dealt, sitters))
    assert [(each["named"], each["hole_card"]["known"]) for each in found.values()] == [
        *[(False, False)] * 2,
        (True, True),
    ]
    assert found["P3"]["findings"][0].startswith("LIKELY TO KNOW THE HOLE CARD")
    assert 2 < found["P3"]["advantage_percent"] < 13  # Perfect play with every hole card gains 13%.


def test_the_upcard_is_the_one_that_was_up_and_an_unturned_card_is_never_counted():
    first = "rules mkd hole_card=peek hole_card_dealt=first;shuffle;burn;"
    bust = "bet 1 10;deal TS 1;deal 5H dealer down;deal 6S 1;deal 9D dealer;deal TC 1;"
    figures = only(first + bust + "clear;" + bust + "reveal;clear;" + bust + "clear")
    assert [hand["running_count"] for hand in figures["hands"]] == [0, -1, -1]
    assert {hand["dealer"][0] for hand in figures["hands"]} == {"9D"}
    assert [each["choices"][0]["true_count"] for each in figures["hands"][:2]] == [0.0, -0.2]


def test_a_player_keeps_a_name_across_boxes_and_takes_over_only_from_the_next_round():
    both = "bet 1 10;bet 2 30;deal TS 1;deal TH 2;deal 7H dealer;deal TD 1;deal TC 2;deal KC dealer;"
    found = reports(SHUFFLED + "player 1 Ann;player 2 Ann;" + both + "player 2 Bo;clear;" + both + "clear")
    assert {name: (each["rounds"], each["average_bet"]) for name, each in found.items()} == {
        "Ann": (2, "16.67"),
        "Bo": (1, "30.00"),
    }
