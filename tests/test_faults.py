"""The guarantees under faults. The camera's part is played by noisy sightings."""

import pytest

from benchmarks import crashes
from benchmarks.faults.run import Archive, run
from table_controller.table.uplink import Uplink


@pytest.fixture
def archive():
    with Archive() as archive:
        yield archive


@pytest.mark.parametrize("first_seed", range(0, 200, 25))
def test_seeded_faults_break_no_guarantee(archive, first_seed):
    broken = {seed: run(seed, archive).violations for seed in range(first_seed, first_seed + 25)}
    assert {seed: found for seed, found in broken.items() if found} == {}


def test_the_checks_notice_a_table_that_does_not_republish(archive, monkeypatch):
    monkeypatch.setattr(Uplink, "reconnected", lambda _: None)
    monkeypatch.setattr(Uplink, "committed", lambda *_: None)
    assert any("/results did not carry" in found for found in run(1, archive).violations)


@pytest.mark.parametrize("seed", [3289, 3556, 6851, 7276, 9088, 9558])
def test_lost_cards_that_are_noticed_late_or_never_break_no_guarantee(archive, seed):
    assert run(seed, archive, ("mkd", "european")).violations == []


@pytest.mark.parametrize("seed", [20002, 20155, 30671, 31104, 31222, 31259, 31967, 40431, 40621, 41945])
def test_trouble_that_puts_the_record_ahead_of_the_felt_shows_no_hole_card(archive, seed):
    assert run(seed, archive).violations == []


def test_a_seed_replays_its_run():
    stories = []
    for _ in range(2):
        with Archive() as archive:
            stories.append(run(3, archive).story())
    assert stories[0] == stories[1]


@pytest.mark.usefixtures("mosquitto")
def test_real_kills_break_no_guarantee():
    assert crashes.measure(kills=5)[0].measured == "0"
