"""The analyser against published figures, and against the referee's payouts for every deal of small shoes."""

import csv
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pytest

from table_controller.analysis.chart import COLUMNS, chart_for
from table_controller.analysis.dealer import dealer_with
from table_controller.analysis.edge import Analysis, choices_from, off_the_top
from table_controller.analysis.house import house_edges
from table_controller.analysis.side_bets import side_bet_edge
from table_controller.analysis.terms import ANY_TOTAL, CARDS, Terms, terms_of, without
from table_controller.analysis.values import UPCARDS
from table_controller.game.cards import POINTS
from table_controller.game.record.referee import Referee
from table_controller.game.sheet.pay_tables import PayLine, SideBet
from table_controller.game.sheet.rules import HouseRules, preset, shipped_side_bets
from table_controller.simulator.perfect import PerfectPlayer

PEEK = Terms(peeks_under=(1, 10))


def test_it_matches_every_published_composition_dependent_edge(shared):
    with (shared / "players/house-edges.csv").open() as file:
        rows = [row for row in csv.DictReader(file) if row["strategy"] == "composition-dependent"]
    assert len(rows) == 9
    for row in rows:
        terms = Terms(
            decks=int(row["decks"]),
            hits_soft_17=row["dealer_hits_soft_17"] == "yes",
            peeks_under=(1, 10) if "peek" in row["dealer_blackjack"] else (),
            double_totals={"any two": ANY_TOTAL, "hard 10-11": range(10, 12)}[row["double_on"]],
            double_after_split=row["double_after_split"] == "yes",
            max_hands=int(row["max_hands"]),
            resplit_aces=row["resplit_aces"] == "yes",
            hit_split_aces=row["hit_split_aces"] == "yes",
            surrender=row["surrender"],
        )
        published = float(row["house_edge_percent"])
        assert 100 * off_the_top(terms).house_edge == pytest.approx(published, abs=0.002), row


def test_it_matches_eric_farmers_analyser_to_every_digit():
    assert 100 * off_the_top(PEEK).house_edge == pytest.approx(0.402870, abs=5e-7)


def test_the_dealers_ends_are_the_published_ones(shared):
    ends = dealer_with(False, UPCARDS).ends(np.array([Terms(decks=1).full_shoe]))[0]
    with (shared / "rules/dealer-totals.csv").open() as file:
        published = [[float(cell) for cell in row[1:7]] for row in list(csv.reader(file))[1:]]
    assert ends == pytest.approx(np.array(published), abs=1e-6)


def exact_gain(rules, analysis):
    """Plays every order in which the shoe can deal a round, and weighs what the referee pays."""
    faces = {POINTS[rank + "S"]: rank + "S" for rank in "A23456789T"}
    gain, unplayed = 0.0, [()]
    while unplayed:
        start, left, dealt, chance = unplayed.pop(), list(analysis.shoe), [], 1.0

        def draw(start=start, left=left, dealt=dealt):
            nonlocal chance
            if len(dealt) < len(start):
                card = start[len(dealt)]
            else:
                card, *others = (card for card in CARDS if left[card - 1])
                unplayed.extend((*dealt, other) for other in others)
            chance *= left[card - 1] / sum(left)
            left[card - 1] -= 1
            dealt.append(card)
            return faces[card]

        won = PerfectPlayer(Referee(rules), analysis, draw).play_round()
        gain += chance * won
    return gain


ACES_AND_EIGHTS = {1: 1, 8: 5, 10: 7}
RISKS = {1: 1, 3: 1, 8: 3, 10: 7}
DOUBLES = {1: 1, 5: 2, 6: 1, 10: 8}


@pytest.mark.parametrize(
    ("cards", "settings"),
    [
        (ACES_AND_EIGHTS, {"max_hands": 3}),
        (DOUBLES, {"dealer_hits_soft_17": True, "surrender_against_ace": False, "max_hands": 2}),
        (DOUBLES, {"extends": "european", "doubled_ace_counts_11": False, "win_pays": "6:5", "max_hands": 2}),
        ({1: 5, 10: 9}, {"resplit_aces": True, "blackjack_after_split": "always", "max_hands": 3}),
        ({1: 4, 7: 3, 10: 7}, {"hit_split_aces": True, "double_split_aces": True, "max_hands": 2}),
        (RISKS, {"hole_card": "peek", "surrender_when": "late", "max_hands": 2}),
        (RISKS, {"hole_card": "peek", "max_hands": 1}),
        (
            RISKS,
            {"hole_card": "peek_ace", "surrender_when": "late", "max_hands": 1, "hole_card_dealt": "first"},
        ),
        ({1: 1, 6: 4, 10: 7}, {"hole_card": "no_peek", "surrender_when": "late", "max_hands": 1}),
        ({1: 2, 3: 5, 10: 7}, {"charlie_cards": 5, "max_hands": 1, "double_with_ace": False}),
        ({1: 2, 3: 5, 10: 7}, {"charlie_cards": 5, "charlie_beats_blackjack": False, "max_hands": 1}),
        ({8: 9, 10: 6}, {"max_hands": 5, "double_after_split": False}),
        (
            {1: 2, 6: 3, 10: 9},
            {"extends": "european", "blackjack_pays": "6:5", "blackjack_after_split": "tens"},
        ),
    ],
)
def test_the_edge_is_what_the_referee_pays_over_every_deal(cards, settings):
    rules = HouseRules.from_dict({"extends": "mkd", "continuous_shuffler": True} | settings)
    analysis = Analysis(terms_of(rules), tuple(cards.get(card, 0) for card in CARDS))
    assert -analysis.house_edge == pytest.approx(exact_gain(rules, analysis), abs=1e-9)


@pytest.mark.parametrize(
    ("cards", "kinder", "harsher"),
    [
        ({1: 2, 6: 8, 10: 6}, "busted_plus_one", "original_and_busted"),
        ({1: 2, 7: 8, 10: 4}, "original", "busted_plus_one"),
    ],
)
def test_what_a_blackjack_takes_is_what_the_referee_takes(cards, kinder, harsher):
    edges = []
    for takes in (kinder, harsher):
        settings = {"dealer_blackjack_takes": takes, "surrender": False, "max_hands": 2}
        rules = HouseRules.from_dict({"extends": "mkd", "continuous_shuffler": True} | settings)
        analysis = Analysis(terms_of(rules), tuple(cards.get(card, 0) for card in CARDS))
        # Under BB+1 split hands are taken to bust independently, which a shoe of 14 cards strains.
        slack = 2e-4 if takes == "busted_plus_one" else 1e-9
        assert -analysis.house_edge == pytest.approx(exact_gain(rules, analysis), abs=slack)
        edges.append(analysis.house_edge)
    assert edges[0] < edges[1] - 0.004


def test_a_hand_that_must_draw_cannot_stand():
    assert set(choices_from(replace(PEEK, must_draw_under_12=True), PEEK.full_shoe, (2, 3, 4), 6)) == {"hit"}


def test_a_hand_alone_is_valued_as_in_the_whole_analysis():
    for cards, upcard in [((10, 6), 10), ((8, 8), 1), ((2, 3, 1), 5), ((5, 6), 10)]:
        alone = choices_from(PEEK, without(PEEK.full_shoe, (*cards, upcard)), cards, upcard)
        assert alone == pytest.approx(off_the_top(PEEK).choices(cards, upcard))


def test_sixteen_stands_against_a_ten_once_the_small_cards_have_gone():
    full = choices_from(PEEK, without(PEEK.full_shoe, (10, 6, 10)), (10, 6), 10)
    rich = choices_from(PEEK, without(PEEK.full_shoe, (2, 3, 4, 5) * 3), (10, 6), 10)
    assert full["hit"] > full["stand"] and rich["stand"] > rich["hit"]
    assert full["stand"] == pytest.approx(-0.54, abs=0.005)  # after the peek


def test_a_shoe_that_could_run_out_is_refused():
    with pytest.raises(ValueError, match="too few cards"):
        Analysis(PEEK, (1,) * 10)


def test_the_chart_is_the_one_that_casinos_sell():
    rows = {
        hand: " ".join(cells) for hand, cells in chart_for(replace(PEEK, surrender="late")).rows().items()
    }
    assert COLUMNS == (2, 3, 4, 5, 6, 7, 8, 9, 10, 1)
    assert rows["hard 9"] == "H Dh Dh Dh Dh H H H H H"
    assert rows["hard 11"] == "Dh Dh Dh Dh Dh Dh Dh Dh Dh H"
    assert rows["hard 12"] == "H H S S S H H H H H"
    assert rows["hard 15"] == "S S S S S H H H Rh H"
    assert rows["hard 16"] == "S S S S S H H Rh Rh Rh"
    assert rows["soft 18"] == "S Ds Ds Ds Ds S S H H H"
    assert rows["4,4"] == "H H H P P H H H H H"
    assert rows["9,9"] == "P P P P P S P P S S"


def test_only_a_game_or_bet_that_favours_the_player_brings_a_warning():
    assert house_edges(preset("european")).warnings() == []
    mkd = house_edges(preset("mkd"))
    assert mkd.others == pytest.approx({"insurance": 100 * 23 / 311, "pairs": 100 * 19 / 311})
    assert mkd.warnings() == ["THIS GAME FAVOURS THE PLAYER by 0.127% of each stake, with no counting."]
    generous = HouseRules.from_dict({"extends": "mkd", "max_hands": 1, "pairs_suited_pays": "40:1"})
    assert [warning.split(" by ")[0] for warning in house_edges(generous).warnings()] == [
        "THE PAIRS BET FAVOURS THE PLAYER"
    ]


@pytest.mark.parametrize(
    ("name", "game", "edge"),
    [
        ("21+3", (6, False, ()), 28958 / 626665),
        ("perfect_pairs", (8, False, ()), 17 / 415),
        ("lucky_ladies", (6, False, ()), 6379493 / 25818598),
        ("lucky_lucky", (6, False, ()), 16642 / 626665),
        ("royal_match", (6, False, ()), 539 / 8086),
        ("match_the_dealer", (6, False, ()), 1958 / 48205),
        ("super_sevens", (6, False, (1, 10)), 17900944 / 142002289),
        ("under_13", (6, False, ()), 407 / 4043),
        ("buster", (6, True, ()), 0.062143),
    ],
)
def test_side_bets_have_their_published_edges(name, game, edge):
    assert side_bet_edge(shipped_side_bets()[name], *game) == pytest.approx(edge, abs=5e-7)


def test_a_bet_on_the_suits_of_the_dealers_hand_is_counted():
    pays = (PayLine("Two in a suit", "cards=2 ranks=KQ suited", Decimal(99)),)
    bet = SideBet("royal", "Royal", "dealer_hand", "dealer_played", pays, dealer_plays_on=True)
    assert side_bet_edge(bet, 1, False, ()) == pytest.approx(1 - 100 * 8 / (52 * 51))
