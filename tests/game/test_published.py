"""The referee against figures, cases and an engine from outside the project."""

import csv
import json
import random
from collections import Counter
from decimal import Decimal
from fractions import Fraction
from functools import cache

import pytest

from rigs.peer import PEER_RULES, peer_round
from table_controller.game.cards import DECK
from table_controller.game.felt import Hand
from table_controller.game.notation.audit import Audit
from table_controller.game.sheet.allowed import dealer_must_draw, is_blackjack
from table_controller.game.sheet.rules import preset
from tests.game.rounds import one, play


@pytest.mark.parametrize("house", ["mkd", "european"])
def test_the_reference_cases(shared, house):
    folder = shared / "rules" / "cases"
    results = Audit().results((folder / f"{house}.rounds").read_text().splitlines())
    cases = [json.loads(line) for line in (folder / f"{house}.expected.jsonl").read_text().splitlines()]
    assert len(cases) > 100
    for result, case in zip(results, cases, strict=True):
        shown = result.to_json()
        assert shown["status"] == case["status"]
        if "first_error" in case:
            found = [{"code": f.code, "line": f.line} for f in result.flags if f.severity == "error"]
            assert found[0] == case["first_error"]
            assert len(found) == 1 or not case["only_error"]
            assert shown["payouts"] == []
            continue
        assert (shown["flags"], shown["revision"], shown["dealer"]) == ([], 1, case["dealer"])
        assert [{key: hand[key] for key in case["hands"][0]} for hand in shown["hands"]] == case["hands"]
        totals = Counter()
        for row in shown["payouts"]:
            totals[f"{row['box']}/{row['bettor']} {row['bet']}"] += Decimal(row["net"])
        assert {key: str(total) for key, total in totals.items()} == case["net"]


def test_the_peek_games_that_another_simulator_dealt_and_paid(shared):
    folder = shared / "rules" / "cases"
    results = list(Audit().results((folder / "hole-card.rounds").read_text().splitlines()))
    cases = [json.loads(line) for line in (folder / "hole-card.expected.jsonl").read_text().splitlines()]
    assert len(cases) == 579
    assert [{"status": r.status, "sum": str(sum(p.net for p in r.payouts))} for r in results] == cases
    assert {flag.code for result in results for flag in result.flags} == set()


@cache
def dealer_chances(ranks):
    """The chance of each final total from one deck, with these ranks drawn."""
    hand, rules = Hand(0), preset("mkd")
    for rank in ranks:
        hand.add(rank + "S", 0)
    if not dealer_must_draw(hand, rules):
        return {
            "blackjack" if is_blackjack(hand, rules) else "bust" if hand.total > 21 else str(hand.total): 1
        }
    chances = Counter()
    for rank in "A23456789T":
        if left := (16 if rank == "T" else 4) - ranks.count(rank):
            for total, chance in dealer_chances("".join(sorted(ranks + rank))).items():
                chances[total] += chance * left / (52 - len(ranks))
    return chances


def test_the_seventy_published_chances_of_the_dealers_total(shared):
    with (shared / "rules" / "dealer-totals.csv").open() as file:
        cells = [
            (row["up"], total, row[total]) for row in csv.DictReader(file) for total in row if total != "up"
        ]
    assert len(cells) == 70
    for up, total, chance in cells:
        assert dealer_chances(up)[total] == pytest.approx(float(chance), abs=1e-6)


def test_the_house_edge_of_insurance_is_23_in_311():
    def gain(card):
        result = play(one("TH", "AS", "9H") + f"insure 1 1; TD 1; {card} dealer")
        return Fraction(result.payouts[1].net)

    assert sum(gain(card) * (6 - (card == "AS")) for card in DECK) / 311 == Fraction(-23, 311)


def test_totals_and_outcomes_agree_with_blackjack21():
    names = {"BLACKJACK": "blackjack", "PLAYER_WIN": "win", "DEALER_BUST": "win", "PUSH": "push"}
    names |= {"PLAYER_BUST": "bust", "DEALER_WIN": "lose", "SURRENDER": "surrender"}
    rng, seen = random.Random(7), Counter()
    rounds = [peer_round(rng) for _ in range(1000)]
    results = Audit().results([PEER_RULES, *(line for each in rounds for line in each.lines)])
    for result, played in zip(results, rounds, strict=True):
        theirs = played.replay()
        hands = [hand for player in theirs for hand in player.hands]
        assert result.status == "settled"
        assert {flag.code for flag in result.flags} <= {"needless_draw"}  # The peer always draws to 17.
        assert result.dealer.total == theirs.dealer.total
        assert [(h.total, h.outcome) for h in result.hands] == [
            (h.total, names[h.result.value]) for h in hands
        ]
        assert [payout.stake for payout in result.payouts] == [hand.bet for hand in hands]
        seen.update(hand.outcome for hand in result.hands)
        seen.update("split" for hand in result.hands if hand.from_split)
    assert len(seen) == 7 and min(seen.values()) > 50
