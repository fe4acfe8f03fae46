"""Side bets: their published edges by counting every deal through `settle`, and their place in a round."""

import re
import tomllib
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from functools import cache
from itertools import combinations_with_replacement, product
from math import perm
from pathlib import Path

import pytest

from table_controller.game.cards import DECK, RANKS
from table_controller.game.felt import Box, Felt, Hand, Wager
from table_controller.game.notation import parse_line
from table_controller.game.sheet.allowed import dealer_must_draw
from table_controller.game.sheet.rules import HouseRules, load_rules, shipped_side_bets
from table_controller.game.sheet.settlement import settle
from tests.game.rounds import codes, errors, go_on, nets, one, play, table

PAGE = (Path(__file__).resolve().parents[2] / "docs" / "side-bets.md").read_text(encoding="utf-8")
# Three cards' suits, and in how many ways they can be equal and unequal like that.
SUIT_PATTERNS = {"SSS": 4, "SSH": 12, "SHS": 12, "HSS": 12, "SHD": 24}


@cache
def house(name, odds=(), **settings):
    """The shipped bet, with other odds for its lines if they are given."""
    if name == "pairs":
        return HouseRules.from_dict({"extends": "mkd"})
    lines = zip(shipped_side_bets()[name].pays, odds, strict=bool(odds))
    pays = [{"line": line.line, "when": line.when, "odds": each} for line, each in lines]
    return HouseRules.from_dict(
        {"extends": "uk", "side_bets": {name: {"pays": pays} if pays else {}}, **settings}
    )


def dealers_hand(cards):
    hand = Hand(0)
    for card in cards:
        hand.add(card, 0)
    return hand


def gain(rules, box, dealer):
    """On a unit staked on the house's one side bet."""
    (name,) = rules.offered
    felt = Felt(boxes={1: Box(1, {})}, hands=[Hand(1, 1)], dealer=dealers_hand(dealer), first_cards={1: box})
    felt.side_bets = {(1, 1, name): Wager(Decimal(1), None)}
    (payout,) = settle(felt, rules)
    return payout.net


def ways(cards, decks):
    count = 1
    for place, card in enumerate(cards):
        count *= decks - cards[:place].count(card)
    return count


@cache
def two_card_gains(rules):
    pairs = combinations_with_replacement(DECK, 2)
    return [(cards, gain(rules, cards, ("5C", "5D")) * len(set(cards))) for cards in pairs]


@cache
def three_card_gains(rules):
    """The box's two cards in either order, and the upcard."""
    gains = []
    for (first, second), up in product(combinations_with_replacement(RANKS, 2), RANKS):
        for suits, count in SUIT_PATTERNS.items():
            cards = (first + suits[0], second + suits[1], up + suits[2])
            gains.append((cards, gain(rules, cards[:2], cards[2:]) * count * len({first, second})))
    return gains


def edge(gains, decks):
    total = sum(won * ways(cards, decks) for cards, won in gains)
    return -Fraction(total) / perm(52 * decks, len(gains[0][0]))


@pytest.mark.parametrize(
    ("name", "odds", "edges"),
    [
        ("pairs", (), {6: "19/311", 8: "17/415"}),
        ("perfect_pairs", (), {6: "19/311", 8: "17/415"}),
        ("perfect_pairs", (30, 10, 5), {6: "18/311", 8: "14/415"}),
        ("perfect_pairs", (25, 12, 5), {8: "33/415"}),
        ("perfect_pairs", (25, 15, 5), {8: "9/415"}),
        ("royal_match", (), {6: "539/8086", 8: "697/10790"}),
        ("royal_match", (10, 3), {1: "25/663", 6: "-45/4043"}),
        ("over_13", (), {6: "265/4043", 8: "353/5395"}),
        ("under_13", (), {6: "407/4043", 8: "543/5395"}),
        ("21+3", (), {6: "28958/626665", 8: "4596/124085"}),
        ("21+3", (9, 9, 9, 9, 9), {6: "4059/125333", 8: "679/24817"}),
        ("21+3", (100, 35, 33, 10, 5), {6: "1997/48205"}),
        ("lucky_lucky", (), {6: "16642/626665"}),
        ("lucky_lucky", (200, 100, 50, 30, 10, 3, 2), {6: "33247/626665"}),
        ("match_the_dealer", (), {6: "1958/48205"}),
        ("match_the_dealer", (14, 3), {8: "1052/28635"}),
        ("match_the_dealer", (19, 4), {2: "58/1751"}),
    ],
)
def test_the_edge_of_a_bet_on_the_opening_cards(name, odds, edges):
    rules = house(name, odds)
    gains = (three_card_gains if "upcard" in rules.offered[name].cards else two_card_gains)(rules)
    assert {decks: str(edge(gains, decks)) for decks in edges} == edges


def dealers_blackjack(gone, decks):
    """Its chance once those cards, none of them an ace, are out."""
    tens = 16 * decks - sum(card[0] in "TJQK" for card in gone)
    return Fraction(2 * 4 * decks * tens, perm(52 * decks - len(gone), 2))


@pytest.mark.parametrize(
    ("odds", "edges"),
    [
        ((), {6: "6379493/25818598", 8: "3520823/14642030"}),
        ((1000, 200, 25, 10, 4), {6: "9108313/51637196", 8: "979995/5856812"}),
    ],
)
def test_the_edge_of_lucky_ladies(odds, edges):
    rules = house("lucky_ladies", odds)
    for decks, expected in edges.items():
        gains = []
        for cards, won in two_card_gains(rules):
            more = gain(rules, cards, ("AC", "KD")) * len(set(cards)) - won
            gains.append((cards, Fraction(won) + Fraction(more) * dealers_blackjack(cards, decks)))
        assert str(edge(gains, decks)) == expected


def test_the_edge_of_super_sevens():
    rules = house("super_sevens")
    gains, cut_short = [], []
    for ranks, (suits, count) in product(product("72", repeat=3), SUIT_PATTERNS.items()):
        cards = tuple(map(str.__add__, ranks, suits))
        gains.append((cards, count * gain(rules, cards, ())))
        cut_short.append((cards, count * gain(rules, cards[:2], ())))

    def edge_of(gains, decks):
        """A two stands for any card but a seven, and the suit of such a card counts for nothing."""
        total = 0
        for cards, won in gains:
            others = sum(card[0] == "2" for card in cards)
            sevens = ways(tuple(card for card in cards if card[0] == "7"), decks)
            total += Fraction(won) * sevens * Fraction(perm(48 * decks, others), 4**others)
        return -total / perm(52 * decks, 3)

    assert [str(edge_of(gains, decks)) for decks in (6, 8)] == ["14288/125333", "404/4485"]
    # Where a dealer's blackjack ends the round, two sevens get no third card against it.
    peeked = []
    for (cards, won), (_, won_on_two) in zip(gains, cut_short, strict=True):
        peeked.append((cards, Fraction(won) - Fraction(won - won_on_two) * dealers_blackjack(cards, 6)))
    assert str(edge_of(peeked, 6)) == "17900944/142002289"


@pytest.mark.parametrize(
    ("odds", "decks", "hits_soft_17", "percent"),
    [
        ((), 6, True, 6.2143),
        ((), 6, False, 8.2462),
        ((250, 50, 15, 4, 2), 6, True, 5.4230),
    ],
)
def test_the_edge_of_buster(odds, decks, hits_soft_17, percent):
    assert dealers_edge(house("buster", odds, dealer_hits_soft_17=hits_soft_17), decks) == percent


def test_the_edge_of_a_bust_bet_that_a_house_defines():
    odds = {"3": 1, "4": 2, "5": 9, "6": 50, "7": 100, "8..": 250}
    pays = [{"line": cards, "when": f"bust cards={cards}", "odds": each} for cards, each in odds.items()]
    bet = {"title": "Bust It", "cards": "dealer_hand", "decided": "dealer_played", "pays": pays}
    assert dealers_edge(HouseRules.from_dict({"extends": "uk", "side_bets": {"bust_it": bet}}), 8) == 6.1843


def dealers_edge(rules, decks):
    @cache
    def expected(cards):
        if not dealer_must_draw(dealers_hand(cards), rules):
            return float(gain(rules, ("2C", "2D"), cards))
        left = Counter({rank + "S": (16 if rank == "T" else 4) * decks for rank in "A23456789T"})
        left.subtract(cards)
        return sum(n * expected(tuple(sorted((*cards, card)))) for card, n in left.items()) / left.total()

    return round(-100 * expected(()), 4)


def with_side(name, rest, rules="las-vegas", **settings):
    first, others = rest.split(";", 1)
    return table(f"{first}; side 1 {name} 10; {others}", rules, side_bets=[name], **settings)


def test_the_dealer_plays_on_for_buster_when_every_hand_has_bust():
    referee = with_side("buster", one("TS", "6D", "6H") + "TC dealer down; KD 1; reveal")
    assert (referee.next_step().kind, referee.result().status) == ("dealer", "open")
    assert [flag.code for flag in referee.preview(parse_line("clear"))] == ["dealer_stood_short"]
    go_on(referee, "9C dealer")
    assert nets(referee.result()) == {"1/1 main 1": "-100.00", "1/1 buster": "20.00"}
    assert codes(referee.result()) == []


def test_a_bet_on_a_hand_that_the_dealer_need_not_play_out_goes_back():
    played = "bet 1 100; side 1 buster 10; TS 1; 6D dealer; 6H 1; KD 1"
    assert nets(play(played, side_bets={"buster": {"dealer_plays_on": False}}))["1/1 buster"] == "0.00"


def test_a_shipped_bet_may_be_named_as_its_felt_spells_it():
    rules = HouseRules.from_dict({"extends": "uk", "side_bets": ["Perfect Pairs", "lucky-ladies"]})
    assert list(rules.offered) == ["perfect_pairs", "lucky_ladies"]


@pytest.mark.parametrize(("second", "won"), [("KD", "10000.00"), ("5D", "1250.00")])
def test_two_queens_of_hearts_wait_for_the_dealers_second_card_even_if_they_bust(second, won):
    referee = with_side("lucky_ladies", one("QH", "AS", "QH") + "5C 1", "uk")
    assert referee.result().status == "open"
    go_on(referee, f"{second} dealer")
    assert (nets(referee.result())["1/1 lucky_ladies"], codes(referee.result())) == (won, [])


@pytest.mark.parametrize(
    ("played", "won"),
    [
        ("7S 1", "50000.00"),
        ("split 1; 7S 1.1; stand 1.1; TD 1.2; stand 1.2", "50000.00"),
        ("split 1; TD 1.1; stand 1.1; 7S 1.2; stand 1.2", "1000.00"),
        ("2D 1; 7S 1", "1000.00"),
        ("stand 1", "1000.00"),
    ],
)
def test_super_sevens_counts_the_boxs_next_card_split_or_not(played, won):
    result = with_side("super_sevens", one("7S", "9D", "7S") + f"TC dealer down; {played}; reveal").result()
    assert nets(result)["1/1 super_sevens"] == won


def test_the_upcard_counts_and_not_the_hole_card_when_that_is_dealt_first():
    dealt = "bet 1 100; 5H 1; 5H dealer down; 6H 1; 7H dealer; stand 1; reveal; 9C dealer"
    payout = with_side("21+3", dealt, hole_card_dealt="first").result().payouts[1]
    assert (payout.bet, payout.line, payout.net) == ("21+3", "Straight flush", 400)


@pytest.mark.parametrize(
    ("stakes", "code"),
    [
        ("bet 1 100; side 1 buster 10", "side_bet_not_allowed"),
        ("bet 1 100; side 1/2 21+3 10", "side_bet_not_allowed"),
        ("limits 21+3 1 5; bet 1 100; side 1 21+3 10", "bet_outside_limits"),
        ("bet 1 100; KS 1; side 1 21+3 10", "late_bet"),
    ],
)
def test_a_wrong_side_bet_holds_the_round_until_it_goes_back(stakes, code):
    first = "" if "KS" in stakes else "KS 1"
    referee = table(f"{stakes}; {first}; 9S dealer; QS 1; TC dealer down; reveal", "studio")
    assert errors(referee.result()) == [code]
    go_on(referee, "ruling return_bet by=S")
    assert nets(referee.result()) == {"1/1 main 1": "100.00"}


def test_the_manuals_examples(tmp_path):
    houses = []
    for example in re.findall(r"```toml\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / "house.toml").write_text(example)
        houses.append(load_rules(tmp_path / "house.toml"))
    assert [list(each.offered) for each in houses] == [["21+3", "buster"], ["perfect_pairs", "hot_3"]]
    own = tomllib.loads(example)
    stakes = "bet 1 100; side 1 hot_3 10; side 1 perfect_pairs {}; "
    dealt = "7S 1; 7D dealer; 7H 1; TC dealer down; reveal"
    result = play(stakes.format(5) + dealt, **own)
    assert nets(result) == {"1/1 main 1": "-100.00", "1/1 hot_3": "1000.00", "1/1 perfect_pairs": "30.00"}
    assert errors(play(stakes.format(101) + dealt, **own)) == ["bet_outside_limits"]


@pytest.mark.parametrize(
    "name", [n for n, bet in shipped_side_bets().items() if bet.decided == "opening_deal"]
)
def test_the_manual_gives_the_true_edge(name):
    rules = house(name, ())
    gains = (three_card_gains if "upcard" in rules.offered[name].cards else two_card_gains)(rules)
    (row,) = (line for line in PAGE.splitlines() if line.startswith("|") and f"`{name}`" in line)
    assert f"{float(edge(gains, 6)):.2%}" in row
