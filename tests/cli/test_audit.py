import json
import subprocess
import sys

import pytest
from typer.testing import CliRunner

from table_controller.cli.main import build_app
from table_controller.game.notation.audit import Audit
from table_controller.game.sheet.rules import preset
from tests.game.rounds import lines, one, table

WIN = one("TS", "TD", "8S") + "7D dealer; "
OVERDRAW = WIN + "3D dealer; clear; "


@pytest.fixture
def audit(tmp_path):
    def run(content, *options, rules="mkd"):
        """`rules` are given as an option, unless the content or the options name their own."""
        if rules and "rules" not in f"{content} {options}".lower():
            options = (*options, "--rules", rules)
        file = tmp_path / "disputed.rounds"
        file.write_bytes(content if isinstance(content, bytes) else "\n".join(lines(content)).encode())
        return CliRunner().invoke(build_app(("audit",)), ["audit", str(file), *options])

    return run


def rounds(result):
    return [json.loads(line) for line in result.stdout.splitlines()]


def test_a_clean_round_exits_0_with_its_result(audit):
    result = audit("rules mkd; " + WIN + "clear", "--json")
    (shown,) = rounds(result)
    assert (result.exit_code, result.stderr) == (0, "")
    assert (shown["round"], shown["revision"], shown["status"], shown["flags"]) == (1, 1, "settled", [])
    assert shown["dealer"] == {"cards": ["TD", "7D"], "total": 17}
    assert shown["payouts"] == [
        {"box": 1, "bettor": 1, "hand": 1, "bet": "main", "stake": "100.00", "odds": "1", "net": "100.00"}
    ]


def test_the_table_marks_the_mistake_and_its_cost(audit):
    result = audit("rules mkd; " + OVERDRAW)
    assert result.exit_code == 1
    assert result.stdout.splitlines()[:9] == [
        "Round 1: held (rules mkd, revision 2)",
        "  Hand    Cards        Total  Outcome  Due",
        "  Box 1   10♠ 8♠       18",
        "  Dealer  10♦ 7♦ [3♦]  17                   <-- error 1",
        "  ERROR 1, line 7, dealer_overdraw: Dealer drew 3♦ on 17; the hand stood at 17.",
        "    Rule:     The dealer takes no card on a standing or bust total.",
        "    As dealt: Box 1: -100.00",
        "    As due:   Box 1: +100.00",
        "    Remedy:   Burn the card",
    ]


def test_a_notice_is_no_error_and_a_ruled_error_still_is_one(audit):
    assert audit("shuffle; " + WIN).exit_code == 0
    result = audit(OVERDRAW + WIN + 'ruling burn round=1 by="S\\u001b[2J" why=Overdraw')
    assert result.exit_code == 1
    assert "Round 1: settled" in result.stdout and "burn, by S [2J. Overdraw" in result.stdout


def test_each_round_comes_once_and_in_order_though_the_last_is_unfinished(audit):
    shown = rounds(audit((OVERDRAW + WIN) * 12 + "bet 1 5; 2S 1", "--json"))
    assert [each["round"] for each in shown] == list(range(1, 26))
    assert [each["status"] for each in shown] == ["held", "settled"] * 12 + ["open"]


def test_a_ruling_long_after_gives_its_round_again(audit):
    shown = rounds(audit(OVERDRAW + WIN * 15 + "ruling burn round=1 by=S", "--json"))
    assert [(each["revision"], each["status"]) for each in shown if each["round"] == 1] == [
        (2, "held"),
        (3, "settled"),
    ]


def test_a_bet_between_the_last_card_and_the_sweep_is_late(audit):
    (shown,) = rounds(audit(WIN + "bet 1 500; clear", "--json"))
    assert [(flag["code"], flag["line"]) for flag in shown["flags"]] == [("late_bet", 6)]


def test_a_stand_written_after_a_bust_is_harmless(audit):
    assert audit(one("TS", "TD", "8S") + "9S 1; stand 1; clear").exit_code == 0


def test_rules_come_from_the_option_then_the_file(audit, tmp_path):
    surrender = one("TS", "TD", "6S") + "surrender 1; clear; "
    (tmp_path / "our house.toml").write_text('extends = "mkd"\nsurrender = false')
    assert audit("rules our house.toml; " + surrender).exit_code == 1
    assert audit("rules missing.toml; " + surrender, "--rules", "mkd").exit_code == 0
    both = rounds(audit(f"rules european; {surrender} rules mkd; {surrender}", "--json"))
    assert [each["status"] for each in both] == ["held", "settled"]


def test_exports_may_be_joined_in_any_order(audit):
    referee = table("limits 200 500; " + WIN + "clear; limits none; " + WIN + "clear")
    joined = "\n".join(referee.export(2) + referee.export(1) + referee.export(2)).encode()
    shown = rounds(audit(joined, "--json"))
    assert [(each["round"], each["status"]) for each in shown] == [
        (2, "settled"),
        (1, "held"),
        (2, "settled"),
    ]


@pytest.mark.parametrize(
    ("short", "code", "line"),
    [
        (one("TS", "TD", "8S") + "double 4; 2S 4; 7D dealer", "double_not_allowed", 5),
        (one("TS", "TD", "8S") + "split 1.2; 7D dealer", "split_not_allowed", 5),
        (one("TS", "TD", "8S") + "surrender 2; 7D dealer", "surrender_not_allowed", 5),
        ("bet 1 5; double 1; TS 1; TD dealer; 8S 1; 7D dealer", "out_of_turn", 2),
        ("bet 2 5; pairs 2 5; bet 2/1 0; " + WIN, "pairs_not_allowed", 3),
    ],
)
def test_a_stake_on_a_hand_that_is_not_there_is_flagged_and_the_file_read_on(audit, short, code, line):
    result = audit(f"{short}; clear; {WIN}", "--json")
    first, second = rounds(result)
    assert [(flag["code"], flag["line"]) for flag in first["flags"]] == [(code, line)]
    assert (result.exit_code, second["status"]) == (1, "settled")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-be", "cp1252"])
@pytest.mark.parametrize("ending", ["\r\n", "\r"])
def test_a_file_as_windows_saves_it(audit, encoding, ending):
    typed = ["# Café", "RULES mkd", "Bet\u00a01\t12,50", "deal as 1", "deal 7d DEALER", "deal 10s 1"]
    (shown,) = rounds(audit(ending.join(typed).encode(encoding), "--json"))
    assert shown["payouts"][0]["net"] == "18.75"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (WIN + "clear; bet 1 1,000", "line 7: the amount '1,000' is ambiguous"),
        ("bet 1 5; 2S 1; stand 4", "line 3: Box 4 has no bet"),
        ("rules vegas", "line 1: the rules 'vegas' are neither"),
        (b"", "holds no rounds"),
        (bytes(range(256)) * 4, "line 1"),
        (b"x" * 100_000, "longer than"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_is_not_rounds_exits_2_with_the_line_and_the_cause(audit, content, message):
    result = audit(content, "--json")
    assert (result.exit_code, result.stdout) == (2, "")
    assert message in result.stderr


def test_a_round_with_no_rules_is_refused_and_the_presets_named(audit):
    result = audit("shuffle; " + WIN + "clear; rules mkd", "--json", rules=None)
    assert (result.exit_code, result.stdout) == (2, "")
    assert all(words in result.stderr for words in ("line 2: no rules are named", "mkd, european"))
    assert audit("shuffle; rules european; " + WIN).exit_code == 0


@pytest.mark.parametrize("name", ["missing.rounds", "."])
def test_a_path_that_is_not_a_file_exits_2(tmp_path, name):
    result = CliRunner().invoke(build_app(("audit",)), ["audit", str(tmp_path / name)])
    assert result.exit_code == 2
    assert "cannot be read" in result.stderr


def test_results_come_while_the_file_is_still_being_read():
    source = iter(lines((WIN + "clear; ") * 1000))
    assert next(Audit(preset("mkd")).results(source)).round == 1
    assert len(list(source)) > 5900


def test_the_command_reads_standard_input_and_prints_to_a_console_without_suit_symbols():
    command = [sys.executable, "-m", "table_controller", "audit", "-", "--rules", "mkd"]
    text = "\n".join(lines(OVERDRAW))
    done = subprocess.run(
        command, input=text, text=True, capture_output=True, env={"PYTHONIOENCODING": "ascii"}
    )
    assert (done.returncode, done.stderr) == (1, "")
    assert "Dealer drew 3D on 17" in done.stdout
