import re
import tomllib

import pytest
from typer.testing import CliRunner

from table_controller.cli.main import build_app
from table_controller.table.config import TableConfig, load_config


@pytest.fixture
def init(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return lambda *arguments: CliRunner().invoke(build_app(("init",)), ["init", *arguments])


def test_the_options_come_back_from_the_file(init, tmp_path):
    camera = 'rtsp://user:pa"ss\\@127.0.0.1/1'
    options = ["--table", "bj-7", "--rules", "european", "--shoe", "rfid:socket://127.0.0.1:4001"]
    assert init(*options, "--camera", camera, "--data", "kept").exit_code == 0
    config = load_config(tmp_path / "table.toml")
    assert (config.table.id, config.table.rules, config.data) == ("bj-7", "european", tmp_path / "kept")
    assert (config.shoe.port, config.camera.address()) == ("socket://127.0.0.1:4001", camera)
    assert (tmp_path / "table.toml").stat().st_mode & 0o077 == 0


def test_every_setting_has_an_example_that_is_allowed(init, tmp_path):
    init()
    examples = tomllib.loads(re.sub(r"(?m)^# (?=\w+ = )", "", (tmp_path / "table.toml").read_text()))
    for section, values in TableConfig.model_validate(examples).model_dump().items():
        assert section == "version" or values.keys() == examples[section].keys()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("--table a/b", "table.id"),
        ("--shoe /dev/ttyUSB0", "FORMAT:PORT"),
        ("--rules vegas", "european"),
        ("--broker http://127.0.0.1", "mqtt://"),
        ("nowhere/table.toml", "folder exists"),
    ],
)
def test_a_bad_option_writes_nothing(init, tmp_path, arguments, message):
    result = init(*arguments.split())
    assert (result.exit_code, message in result.stderr) == (2, True), result.stderr
    assert list(tmp_path.iterdir()) == []


def test_an_existing_file_is_kept(init, tmp_path):
    (tmp_path / "table.toml").write_text("mine")
    assert "exists already" in init().stderr
    assert (tmp_path / "table.toml").read_text() == "mine"


def test_rules_that_nobody_chose_are_pointed_out(init):
    assert "names the mkd rules" in init().stderr
    assert init("chosen.toml", "--rules", "mkd").stderr == ""
