import json

import pytest
from typer.testing import CliRunner

from table_controller.bus.command import new_command
from table_controller.cli.main import build_app
from table_controller.game.sheet.rules import preset
from table_controller.simulator.dealer import SUPERVISOR, Dealer
from table_controller.simulator.mistakes import possible_mistakes
from table_controller.simulator.noise import Noise
from table_controller.simulator.optics import FULL_HD
from table_controller.simulator.readings import Readings, read_trial
from table_controller.simulator.score import Score
from table_controller.simulator.shift import Shift
from table_controller.simulator.simulation import DEALER_ON_DUTY, run_shift
from table_controller.simulator.tables import BenchTable
from table_controller.table.inputs import Order


def simulate(*arguments):
    return CliRunner().invoke(build_app(("simulate",)), ["simulate", *arguments])


def total(trials):
    score = Score()
    for trial in trials:
        score.add(trial.score())
    return score


@pytest.mark.parametrize("house", ["mkd", "european", "las-vegas"])
@pytest.mark.parametrize("camera", ["sightings", "none"])
def test_every_mistake_is_caught_and_every_payout_right(house, camera):
    score = total(run_shift(33, 1, house, camera, mistake_every=1))
    assert score.is_clean, score
    assert set(score.planted) == set(possible_mistakes(preset(house), camera=camera != "none"))


@pytest.mark.parametrize(
    "settings",
    [
        'currency_decimals = 0\ndealer_card = "last"\ndealer_hits_soft_17 = true\ndecks = 2',
        'round_to_chip = "up"\nsmallest_chip = 5\nblackjack_pays = "6:5"\nwin_pays = "19:20"\nboxes = 5',
    ],
)
def test_it_agrees_with_the_referee_on_a_houses_own_rules(settings, tmp_path):
    (tmp_path / "house.toml").write_text(f'extends = "mkd"\n{settings}')
    score = total(run_shift(40, 2, str(tmp_path / "house.toml"), "none"))
    assert score.is_clean, score


def test_a_change_of_dealer_in_mid_round_is_followed_by_its_burn(tmp_path):
    shift = Shift(preset("mkd"), 1, camera=False)

    class Visited(BenchTable):
        def send(self, item):
            super().send(item)
            if self.look(lambda table: (table.referee.round, table.referee.cards_dealt)) == (1, 2):
                super().send(Order(new_command(id="visitor", do="dealer"), SUPERVISOR))

    def scripts():
        for _ in range(3):
            shift.burns_due = table.look(lambda table: table.referee.burns_due)
            yield shift.next_round()

    with Visited("mkd", tmp_path, None) as table:
        trials = list(Dealer(table, None, FULL_HD.layout, 1, person=DEALER_ON_DUTY).deal(scripts()))
    assert trials[1].show.script.steps[0].verb == "burn"
    assert total(trials).is_clean


def test_the_last_json_line_has_the_totals():
    outcome = simulate("--rounds", "10", "--seed", "4", "--camera", "sightings", "--json")
    *rounds, last = map(json.loads, outcome.stdout.splitlines())
    assert outcome.exit_code == 0
    assert [each["round"] for each in rounds if each["mistake"]] == [5, 10]
    faults = {"cards_misplaced": 0, "wrong_payouts": 0, "false_errors": 0, "questions": 0}
    assert last.items() >= {"rounds": 10, "mistakes_planted": 2, "mistakes_caught": 2, **faults}.items()
    assert last["cards"] > 50


def test_a_failed_round_is_printed_beside_its_script(monkeypatch):
    def with_a_blind_camera(*_):
        return Noise(missed_share=0.5)

    monkeypatch.setattr("table_controller.cli.simulate.draw_noise", with_a_blind_camera)
    printed = simulate("--rounds", "3", "--camera", "sightings", "--show-failures").stdout
    assert all(text in printed for text in ("Round 1, no mistake: ", "(card_rested", "QUESTION", "Due: "))


def test_unknown_rules_get_a_plain_message():
    outcome = simulate("--rules", "vegas")
    assert outcome.exit_code == 2
    assert "neither a preset nor a file" in outcome.stderr


def test_measuring_the_noise_finds_what_was_put_in():
    readings = Readings()
    for trial in run_shift(
        40,
        1,
        kind="sightings",
        noise=Noise(jitter_mm=4, misread_share=0.1, missed_share=0),
        mistake_every=None,
    ):
        readings.add(read_trial(trial))
    measured = readings.noise()
    assert measured.jitter_mm == pytest.approx(4, abs=0.5)
    assert measured.misread_share == pytest.approx(0.1, abs=0.04)
    assert measured.missed_share < 0.01
