"""The simulator's own matching of side bets, against exact edges worked out from a full shoe."""

from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement
from math import comb, prod

import pytest

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.hands import DECK, Hand
from table_controller.simulator.side_bets import side_bet_odds


def shipped(name):
    return HouseRules.from_dict({"extends": "european", "side_bets": [name]}).offered[name]


@pytest.mark.parametrize(
    ("name", "cards", "decks", "edge"),
    [
        ("21+3", 3, 8, Fraction(4596, 124085)),
        ("lucky_lucky", 3, 6, Fraction(16642, 626665)),
        ("perfect_pairs", 2, 8, Fraction(17, 415)),
        ("royal_match", 2, 6, Fraction(539, 8086)),
        ("over_13", 2, 6, Fraction(265, 4043)),
        ("under_13", 2, 6, Fraction(407, 4043)),
    ],
)
def test_a_bet_on_the_opening_cards_has_its_known_edge(name, cards, decks, edge):
    bet, ways = shipped(name), Counter()
    for dealt in combinations_with_replacement(DECK, cards):
        odds = side_bet_odds(bet, dealt[:2], dealt[-1], Hand())
        ways[odds] += prod(comb(decks, copies) for copies in Counter(dealt).values())
    assert -sum(Fraction(odds) * count for odds, count in ways.items()) / ways.total() == edge


@pytest.mark.parametrize(
    ("name", "dealt", "dealer", "odds"),
    [
        ("lucky_ladies", "QH QH", "AS KD", 1000),
        ("lucky_ladies", "QH QH", "AS 5D 5C", 125),
        ("lucky_ladies", "AS 9D", "5S KD 4C", 4),
        ("match_the_dealer", "8S 8D", "8S TD", 15),
        ("match_the_dealer", "8D 9D", "8S TD", 4),
        ("match_the_dealer", "KD QD", "TD TD", -1),
        ("super_sevens", "7S 7S 7S", "8S TD", 5000),
        ("super_sevens", "7S 7D", "8S TD", 50),
        ("super_sevens", "7S 2D 7S", "8S TD", 3),
        ("super_sevens", "2D 7S 7S", "8S TD", -1),
        ("buster", "TS TD", "2S 3D 4C 5H KD", 4),
        ("buster", "TS TD", "2S 3D 4C 5H 7D", -1),
    ],
)
def test_a_bet_that_looks_further_pays_its_line(name, dealt, dealer, odds):
    assert side_bet_odds(shipped(name), dealt.split(), dealer[:2], Hand(dealer.split())) == odds
