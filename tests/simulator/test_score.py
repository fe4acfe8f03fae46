"""The score must be able to fail: each fault is put into a faultless trial, and must be counted."""

from copy import deepcopy
from dataclasses import replace

import pytest

from table_controller.journal.entry import Kind
from table_controller.simulator.score import Trial
from table_controller.simulator.simulation import run_shift


@pytest.fixture(scope="module")
def trials():
    return list(run_shift(5, 2, kind="none"))


@pytest.fixture
def clean(trials):
    trial = next(each for each in trials if each.show.script.stakes_keyed and len(each.show.script.hands) > 2)
    assert trial.score().is_clean
    return Trial(trial.show, deepcopy(trial.entries))


@pytest.fixture
def planted(trials):
    assert trials[4].score().mistakes_caught == 1
    return Trial(trials[4].show, deepcopy(trials[4].entries))


def results(trial):
    return [entry.data["result"] for entry in trial.entries if entry.kind == Kind.RESULT]


def error(trial):
    return next(entry for entry in trial.entries if entry.data.get("severity") == "error")


def test_a_cent_too_much_is_a_wrong_payout(clean):
    results(clean)[0]["payouts"][0]["net"] += "1"
    results(clean)[0]["payouts"][0]["stake"] += "1"
    assert clean.score().wrong_payouts == 1


def test_a_wrong_payout_counts_though_a_later_revision_mends_it(clean):
    early = deepcopy(next(entry for entry in clean.entries if entry.kind == Kind.RESULT))
    early.data["result"]["payouts"].pop()
    clean.entries.insert(0, early)
    assert clean.score().wrong_payouts == 1


def test_a_card_on_the_next_hand_is_misplaced(clean):
    first, second, *_ = results(clean)[-1]["hands"]
    second["cards"].append(first["cards"].pop())
    assert clean.score().cards_misplaced == 1


def test_a_round_with_no_result_is_unpaid(clean):
    clean.entries = [entry for entry in clean.entries if entry.kind != Kind.RESULT]
    score = clean.score()
    assert (score.rounds_unpaid, score.cards_misplaced) == (1, score.cards)


def test_an_error_in_a_clean_round_is_false(clean, planted):
    clean.entries.append(error(planted))
    assert clean.score().false_errors == 1


def test_the_wrong_code_is_a_miss_and_a_false_error(planted):
    error(planted).data["code"] = "card_moved"
    score = planted.score()
    assert (score.mistakes_caught, score.false_errors, score.missed.total()) == (0, 1, 1)


def test_each_of_two_mistakes_must_be_caught(planted):
    show = replace(planted.show, script=replace(planted.show.script, second_mistake="card_moved"))
    score = Trial(show, planted.entries).score()
    assert (score.mistakes_planted, score.mistakes_caught, score.missed) == (2, 1, {"card_moved": 1})


@pytest.mark.parametrize(("after_s", "alarmed"), [(1, 1), (4, 0), (-9, 0)])
def test_an_alarm_at_a_short_stop_counts_only_if_it_comes_as_the_dealer_reaches(clean, after_s, alarmed):
    show = replace(clean.show, script=replace(clean.show.script, mistake="dealer_stood_short"))
    assert Trial(show, [], [show.reached_s + after_s]).score().short_stops_alarmed == alarmed
    assert Trial(clean.show, clean.entries, [show.reached_s + after_s]).score().false_alarms == 1


def test_a_second_error_for_one_mistake_is_false(planted):
    planted.entries.insert(0, replace(error(planted)))
    assert (planted.score().mistakes_caught, planted.score().false_errors) == (1, 1)
