"""The test of bets, on simulated players."""

import random

import numpy as np
import pytest

from table_controller.analysis.betting import BettingTest
from table_controller.analysis.counts import SYSTEMS, scaled_counts
from table_controller.analysis.evidence import Evidence
from table_controller.analysis.ramps import GUESSES, shoe_returns
from table_controller.analysis.terms import Terms, terms_of
from table_controller.game.sheet.rules import preset
from table_controller.simulator.gamblers.bettors import INNOCENTS, Counter, Seat, after_few_tens
from table_controller.simulator.gamblers.table import QuickTable, by_the_book, unseen_by_shoe

TERMS = terms_of(preset("mkd"))


def follow(bettor, seed, rounds, test=None):
    luck, test = random.Random(seed), test or BettingTest()
    dealt = list(QuickTable(TERMS, [by_the_book] * 4, luck).rounds(rounds))
    bets = np.array(list(bettor(Seat(dealt, 0, 6, luck))), dtype=float)
    for span, unseen in unseen_by_shoe(TERMS, dealt):
        if bets[span].any():
            test.weigh_shoe(unseen, bets[span])
    return test


@pytest.mark.parametrize("system", ["Hi-Lo", "Omega II", "Ace-five"])
def test_a_counter_is_named_with_the_system(system):
    test = follow(Counter(system), system, 300)
    assert (test.verdict, test.system) == ("counter", system)


@pytest.mark.parametrize("counter", [Counter(enters_at=1), Counter(cover=True), Counter(top=2)])
def test_neither_a_flat_bet_nor_cover_nor_a_small_spread_hides_a_counter(counter):
    assert follow(counter, 1, 500).verdict == "counter"


@pytest.mark.parametrize("kind", INNOCENTS)
def test_the_innocent_are_cleared(kind):
    tests = [follow(INNOCENTS[kind], seed, 600) for seed in range(4)]
    verdicts = [test.verdict for test in tests]
    assert "counter" not in verdicts and verdicts.count("not_counter") >= 3  # A wild bettor takes longer.
    assert max(test.evidence.peak for test in tests) < 100


def test_a_feeling_that_tens_are_due_is_not_counting():
    assert not any(follow(after_few_tens, seed, 600).is_named for seed in range(4))


def test_years_of_innocent_play_do_not_hide_a_new_counter():
    test = follow(INNOCENTS["random"], 1, 1500)
    assert test.verdict == "not_counter"
    assert follow(Counter(), 2, 250, test).verdict == "counter"


def test_a_few_rounds_decide_nothing_and_it_says_how_many_would():
    test = follow(INNOCENTS["flat"], 1, 30)
    assert test.verdict == "undecided" and 100 <= test.more_rounds <= 150


def test_the_same_bets_against_other_shoes_return_what_is_staked():
    """The whole verdict rests on this. The bets rise through the shoe, which fools a plain correlation."""
    luck, full = np.random.default_rng(1), np.array(Terms().full_shoe)
    bets, cards = np.array([1.0] * 6 + [2, 2, 4, 4]), np.repeat(np.arange(10), full)
    returns = []
    for _ in range(1000):
        gone = luck.permutation(cards)
        unseen = np.array([full - np.bincount(gone[: 20 * n], minlength=10) for n in range(len(bets))])
        returns.append(shoe_returns(scaled_counts(unseen), unseen.sum(axis=1) * 1.0, bets, bets))
    assert np.average(np.mean(returns, axis=0), weights=GUESSES) == pytest.approx(1, abs=0.25)


def test_evidence_keeps_its_peak_and_some_fortune_for_later():
    evidence = Evidence(np.ones(2), patience=1)
    evidence.weigh(np.array([400.0, 0.0]))
    evidence.weigh(np.zeros(2))
    assert evidence.chance_if_innocent == pytest.approx(1 / 100.5)
    assert evidence.now == pytest.approx(1 / 3)


def test_every_system_counts_a_full_shoe_as_nothing():
    full = np.array(Terms().full_shoe)
    assert scaled_counts(full) == pytest.approx(np.zeros(len(SYSTEMS)), abs=1e-9)
    assert scaled_counts(full - np.bincount([1, 4, 4, 9], minlength=10))[0] == pytest.approx(2)
