"""`replay` with no film: recordings made by hand, by another version, or broken."""

import json
from dataclasses import asdict

import pytest

from firmware_interface.formats import make_encoder
from table_controller.bus.command import new_command
from table_controller.fusion.questions import Choice, Question
from table_controller.recording.lines import InputLine, LiveLine
from table_controller.recording.orders import answer_to
from table_controller.recording.rounds import RoundMatch
from tests.recording.rig import Table, edit_lines, replay, replayed_results
from tests.table.bench import SUPERVISOR

CONFIG = '[table]\nrules = "mkd"\n[shoe]\nformat = "bee-star"\nport = "/dev/none"\n'


def card(at_s, face):
    return {"at_s": at_s, "shoe": make_encoder("bee-star").card(face).hex()}


def key(at_s, do, **fields):
    return {"at_s": at_s, "command": {"id": f"k{at_s}", "do": do, **fields}}


WIN = [
    key(1, "bet", box=1, amount="25"),
    *(card(2, "KS"), card(3, "9D"), card(4, "QH"), key(5, "stand", box=1), card(6, "TC")),
    key(7.5, "confirm"),
]


def by_hand(folder, lines=WIN, config=CONFIG, end=""):
    (folder / "table.toml").write_text(config)
    (folder / "inputs.jsonl").write_text("".join(json.dumps(line) + "\n" for line in lines) + end)
    return folder


def test_results_are_printed_on_the_recordings_clock_and_its_folder_is_untouched(tmp_path):
    done = replay(by_hand(tmp_path), "--json")
    last = json.loads(done.stdout.splitlines()[-1])
    assert (done.exit_code, last.keys(), last["at_s"]) == (0, {"at_s", "result"}, 7.5)
    assert last["result"]["payouts"][0]["net"] == "25.00"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["inputs.jsonl", "table.toml"]


def test_a_supervisor_named_by_hand_may_rule_whatever_the_revision_has_become(tmp_path):
    ruling = key(9, "ruling", action="burn", round=1, revision=7, why="Overdraw", by="S1")
    results = replayed_results(by_hand(tmp_path, [*WIN, card(8, "2C"), ruling]))
    assert [result["status"] for result in results[-2:]] == ["held", "settled"]


def test_the_report_shows_where_the_live_table_differed(tmp_path):
    with Table(tmp_path) as table:
        table.play_to_a_win()
        table.play_to_a_win()
    assert (replay(table.folder).exit_code, replay(table.folder).stdout.count("live table agreed")) == (0, 2)

    def pay_less(lines):
        lines[-1]["result"]["payouts"][0]["net"] = "50.00"
        return lines

    edit_lines(table.folder / "live.jsonl", pay_less)
    done = replay(table.folder)
    row = [line for line in done.stdout.splitlines() if "Box 1" in line][1]
    assert " ".join(row.split()) == "Box 1 K♠ Q♥ 20 win +100.00 | K♠ Q♥ 20 win +50.00"
    assert (done.exit_code, done.stdout.splitlines()[-1]) == (1, "Rounds that differ: 2.")


def test_commands_follow_their_round_when_the_live_table_counted_differently(tmp_path):
    with Table(tmp_path) as table:
        table.play_to_a_win()
        table.key("clear")
        cut_s = table.now_s - 5000
        table.wait(10)
        table.play_to_a_win()
        table.draw("2C")
        assert table.key("ruling", SUPERVISOR, action="burn", round=2, revision=2, flag=1, why="Overdraw").ok
    edit_lines(
        table.folder / "inputs.jsonl", lambda lines: lines[:1] + [x for x in lines if x["at_s"] > cut_s]
    )
    statuses = [(result["round"], result["status"]) for result in replayed_results(table.folder)]
    assert statuses == [(1, "settled"), (1, "held"), (1, "settled")]
    report = replay(table.folder).stdout
    assert "ONLY the live table had it" in report
    assert "The live table's round 2 agreed" in report


def test_a_ruling_on_an_error_that_this_version_does_not_raise_is_left_out(tmp_path):
    ruling = key(9, "ruling", action="void_round", round=1, revision=2, flag=1, why="Moved", by="S1")
    by_hand(tmp_path, [*WIN, ruling | {"flag_code": "card_moved"}])
    assert replayed_results(tmp_path)[-1]["status"] == "settled"
    assert "A ruling on card_moved is left out" in replay(tmp_path).stdout


def test_an_answer_fits_the_same_question_under_any_id_and_no_other():
    def question(id, box=2, round=5, choices=(("a", "Box 2"), ("b", "Box 3"))):
        return Question(id, "place", "Where?", tuple(Choice(*each) for each in choices), round, box, 1)

    answer = new_command(id="c1", do="answer", question="then", choice="a")
    line = InputLine(at_s=1, command=answer.recorded(), asked=asdict(question("then", round=6)))
    rounds = RoundMatch([LiveLine(at_s=0.5, began=6)])
    rounds.begin(5, 0.7)
    turned = answer_to(question("now", choices=(("a", "Box 3"), ("b", "Box 2"))), answer, line, rounds)
    assert (turned.question, turned.choice) == ("now", "b")
    assert answer_to(question("then", box=3), answer, line, rounds) is None
    assert answer_to(question("now", round=6), answer, line, rounds) is None
    assert answer_to(question("now", choices=(("a", "Box 4"), ("b", "Box 3"))), answer, line, rounds) is None


@pytest.mark.parametrize(
    ("lines", "config", "message"),
    [
        ([WIN[0], {"at_s": 2, "shoe": "2x"}], CONFIG, "line 2: shoe: give the bytes in hex"),
        ([{"at_s": 2, "comand": {}}], CONFIG, "line 1: beside at_s it needs exactly one of shoe, command"),
        ([card(1_800_000_000, "KS")], CONFIG, "at_s must be the seconds since the film's first frame"),
        ([card(9, "KS"), card(2, "KS")], CONFIG, "line 2: at_s goes back from 9 to 2"),
        ([WIN], CONFIG, "line 1: it is not one JSON object"),
        ([{"at_s": 0, "resume": {"shoe": 1}}], CONFIG, "`resume` line of the inputs is damaged"),
        (WIN, '[table]\nrules = "mkd"\n', "Give their format in [shoe]"),
        (WIN, CONFIG.replace('rules = "mkd"', ""), "no rules are named"),
        ([], CONFIG, "no inputs and no film"),
        (WIN, CONFIG + '[camera]\nsource = "film.mp4"\n', "names no layout"),
        (WIN, CONFIG + '[camera]\nsource = "0"\nlayout = "l.toml"\n', "must name a film in that folder"),
    ],
)
def test_a_broken_recording_is_refused_with_its_cause(tmp_path, lines, config, message):
    done = replay(by_hand(tmp_path, lines, config))
    assert (done.exit_code, done.stdout) == (2, "")
    assert message in done.stderr


def test_what_a_power_cut_or_an_editor_leaves_is_still_read(tmp_path):
    expected = replayed_results(by_hand(tmp_path))
    for end in ('{"at_s": 9, "sh', "\0" * 50):
        assert replayed_results(by_hand(tmp_path, end=end)) == expected
    text = (by_hand(tmp_path) / "inputs.jsonl").read_text()
    (tmp_path / "inputs.jsonl").write_text(text.replace("\n", "\r\n\r\n"), "utf-16")
    assert replayed_results(tmp_path) == expected


def test_a_long_silence_is_crossed_and_a_refusal_is_noted(tmp_path):
    done = replay(by_hand(tmp_path, [*WIN, key(2_000_000, "split", box=4), key(2_000_001, "fly")]))
    assert "Note, at 555:33:20: `split` was refused" in done.stdout
    assert "A command is malformed" in done.stdout


@pytest.mark.parametrize("end", [[], [key(9, "clear")]], ids=["on the felt", "swept"])
def test_an_unconfirmed_round_pays_nothing_and_the_report_says_what_it_would(tmp_path, end):
    by_hand(tmp_path, WIN[:-1] + end)
    assert not any(result["payouts"] for result in replayed_results(tmp_path))
    report = " ".join(replay(tmp_path).stdout.split())
    assert (
        "open (needs confirmation). Hand Cards Total Outcome Due, if confirmed Box 1 K♠ Q♥ 20 win +25.00"
        in report
    )


@pytest.mark.parametrize(("idle_s", "exit_code"), [(1, 0), (20, 1)])
def test_a_sweep_that_only_the_live_table_saw_differs_unless_it_was_at_the_very_end(
    tmp_path, idle_s, exit_code
):
    with Table(tmp_path) as table:
        table.key("bet", box=1, amount="100")
        table.draw("KS 9D QH")
        table.key("stand", box=1)
        table.draw("TC")
        table.key("clear")
        table.wait(idle_s)
    edit_lines(table.folder / "inputs.jsonl", lambda lines: [x for x in lines if "clear" not in str(x)])
    assert replay(table.folder).exit_code == exit_code


@pytest.mark.parametrize("is_early", [False, True])
def test_a_dealers_answer_is_given_again_when_its_question_is_asked(tmp_path, is_early):
    with Table(tmp_path) as table:
        table.key("bet", box=1, amount="100")
        table.draw("KS 9D ??")
        table.wait(3)
        assert table.key("answer", question=table.controller.fusion.question.id, choice="QH").ok
        table.key("stand", box=1)
        table.draw("TC")
        table.key("confirm")

    def answer_first(lines):
        return sorted((x | {"at_s": 0} if "asked" in x else x for x in lines), key=lambda x: x["at_s"])

    if is_early:
        edit_lines(table.folder / "inputs.jsonl", answer_first)
    assert table.results[-1]["payouts"][0]["net"] == "100.00"
    assert replayed_results(table.folder) == table.results
