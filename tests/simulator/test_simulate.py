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
from table_controller.simulator.score import Score, rows_of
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


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        (("--habits", "pointin"), "Did you mean pointing?"),
        (("--noise", "harsh,misses"), "Give just one of mild, harsh, harshest"),
        (("--show-round", "21"), "Raise --rounds"),
        (("--camera", "sightings", "--record", "new"), "make no film"),
        (("--shifts", "2", "--record", "new"), "one whole shift"),
    ],
)
def test_options_that_cannot_work_are_refused(arguments, said):
    outcome = simulate(*arguments)
    assert outcome.exit_code == 2
    assert said in " ".join(outcome.stderr.replace("│", " ").split())


def test_any_round_of_several_shifts_can_be_dealt_again_alone():
    harsh = (
        "--camera",
        "sightings",
        "--habits",
        "fitted",
        "--noise",
        "harsh",
        "--rounds",
        "3",
        "--show-round",
        "2",
    )
    both, second = (
        simulate(*harsh, "--seed", "1", "--shifts", "2").stdout,
        simulate(*harsh, "--seed", "2").stdout,
    )
    story = second[: second.index("Simulated: ")]
    assert all(text in story for text in ("Seed 2: habits ", "Round 2, ", " lands", "(card_rested"))
    assert story in both


def test_a_recorded_shift_replays_to_its_truth_and_is_never_overwritten(tmp_path):
    arguments = ("--camera", "none", "--rules", "las-vegas", "--rounds", "4", "--record", str(tmp_path))
    assert simulate(*arguments).exit_code == 0
    replayed = CliRunner().invoke(build_app(("replay",)), ["replay", str(tmp_path), "--json"])
    results = {
        line["result"]["round"]: line["result"] for line in map(json.loads, replayed.stdout.splitlines())
    }
    truth = json.loads((tmp_path / "truth.json").read_text())
    assert [rows_of(results[each["round"]]) for each in truth] == [rows_of(each) for each in truth]
    assert len(truth) == 4

    again = simulate(*arguments)
    assert (again.exit_code, json.loads((tmp_path / "truth.json").read_text())) == (2, truth)
    assert "name a new or empty folder" in again.stderr
