import json

from typer.testing import CliRunner

from table_controller.cli.main import build_app


def show(*arguments):
    return CliRunner().invoke(build_app(("rules",)), ["rules", "show", *arguments])


def test_points_that_the_house_must_confirm_are_marked_until_its_file_changes_them(tmp_path):
    assert "† A dealer's blackjack takes doubles" in show("mkd").stdout
    assert "0.39%" in show("mkd").stdout
    file = tmp_path / "house.toml"
    file.write_text('extends = "mkd"\ndealer_blackjack_takes = "original"')
    assert "    A dealer's blackjack takes one opening bet" in show(str(file)).stdout


def test_json_gives_every_setting():
    assert json.loads(show("european", "--json").stdout)["max_hands"] == 3


def test_unknown_rules_name_the_presets():
    result = show("vegas")
    assert result.exit_code == 2
    assert "mkd, european, las-vegas" in result.stderr
