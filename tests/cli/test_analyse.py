import json

import pytest
from typer.testing import CliRunner

from table_controller.analysis import reading
from table_controller.cli.main import build_app

ROUND = "bet 1 100\ndeal 6S 1\ndeal 6H dealer\ndeal 5D 1\ndeal 9C 1\ndeal TC dealer\ndeal TH dealer\nclear\n"


@pytest.fixture
def analyse(tmp_path):
    def run(text, *arguments):
        (tmp_path / "play.rounds").write_text(text)
        return CliRunner().invoke(
            build_app(("analyse",)), ["analyse", str(tmp_path / "play.rounds"), *arguments]
        )

    return run


def test_the_report_says_what_it_needs_and_what_it_is(analyse):
    printed = analyse("rules mkd\nshuffle\nburn\n" + ROUND).stdout
    assert "box 1 from round 1: 1 round, average bet 100.00" in printed
    assert "needs about 150 more rounds" in printed and "evidence for a person to weigh" in printed


def test_one_players_page_has_every_hand(analyse):
    printed = analyse(ROUND, "--rules", "mkd", "--player", "box 1 from round 1").stdout
    assert "6H  6S 5D 9C: HIT 11 (book: double, cost 34." in printed
    assert "no shoe is on record whole" in printed


def test_json_is_a_line_a_player(analyse):
    lines = analyse("rules mkd\nbet 1 12.50\n" + ROUND, "--json").stdout.splitlines()
    assert [(each["rounds"], each["average_bet"], each["verdict"]) for each in map(json.loads, lines)] == [
        (1, "12.50", "undecided"),
        (1, "100.00", "undecided"),
    ]


@pytest.mark.parametrize(
    ("text", "arguments", "words"),
    [
        (ROUND, (), "no rules are named"),
        ("rules mkd\nbet one\n", (), "line 2"),
        ("rules mkd\nbet 1 100\n", (), "holds no settled round"),
        (ROUND, ("--rules", "nowhere"), "neither a preset nor a file"),
        (ROUND, ("--rules", "mkd", "--player", "Ann"), "Its players are box 1 from round 1"),
        (ROUND * 4, ("--rules", "mkd"), "more than 3 rounds"),
    ],
)
def test_what_cannot_be_judged_is_refused_with_its_cause(analyse, monkeypatch, text, arguments, words):
    monkeypatch.setattr(reading, "MAX_ROUNDS", 3)
    result = analyse(text, *arguments)
    assert result.exit_code == 2 and words in result.stderr
