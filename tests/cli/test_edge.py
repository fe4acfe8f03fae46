import json

import pytest
from typer.testing import CliRunner

from table_controller.cli.main import build_app


def rules(*arguments):
    return CliRunner().invoke(build_app(("rules",)), ["rules", *arguments])


@pytest.mark.parametrize("command", ["edge", "show"])
def test_a_game_that_favours_the_player_is_announced(command):
    assert "!!! THIS GAME FAVOURS THE PLAYER by 0.127%" in rules(command, "mkd").stdout
    european = rules(command, "european").stdout
    assert "House edge 0.521%" in european and "FAVOURS" not in european


def test_json_gives_the_edge_and_the_chart_of_a_houses_file(tmp_path):
    file = tmp_path / "house.toml"
    file.write_text('extends = "mkd"\nsurrender_against_ace = false')
    figures = json.loads(rules("edge", str(file), "--json").stdout)
    assert figures["house_edge_percent"] > 0 and figures["warnings"] == []
    assert (figures["strategy"]["hard 16"]["10"], figures["strategy"]["hard 16"]["A"]) == ("Rh", "H")


def test_a_game_with_no_split_has_no_pairs_in_its_chart(tmp_path):
    file = tmp_path / "house.toml"
    file.write_text('extends = "european"\nmax_hands = 1\ndouble_on = "none"\ndecks = 1')
    printed = rules("edge", str(file)).stdout
    assert "hard 11  H   H" in printed and "8,8" not in printed


def test_rules_that_cannot_be_loaded_are_refused():
    result = rules("edge", "nowhere.toml")
    assert result.exit_code == 2 and "neither a preset nor a file" in result.stderr
