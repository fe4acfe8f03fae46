import json

import pytest
from typer.testing import CliRunner

from firmware_interface.emulator import EmulatedPort
from table_controller.cli.main import build_app


@pytest.fixture
def doctor(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # With no timedatectl to find, this computer's time service is left out of it.
    monkeypatch.setenv("PATH", str(tmp_path))
    return lambda *arguments: CliRunner().invoke(
        build_app(("doctor",)), ["doctor", "--wait", "0", "--rules", "mkd", *arguments]
    )


def test_a_sound_table_passes_each_check_in_order(mosquitto, doctor):
    with EmulatedPort() as port:
        result = doctor("--shoe", f"bee-star:{port.url}", "--broker", mosquitto.url, "--json")
    assert result.exit_code == 0, result.stdout
    assert [json.loads(line)["check"] for line in result.stdout.splitlines()] == [
        *("configuration", "house edge", "staff", "shoe port", "cards", "camera"),
        *("broker TLS", "broker", "disk", "commit time", "clock"),
    ]


def test_rules_that_favour_the_player_are_a_warning(doctor):
    edges = [
        json.loads(doctor("--rules", name, "--json").stdout.splitlines()[1]) for name in ("mkd", "european")
    ]
    assert [edge["verdict"] for edge in edges] == ["warning", "ok"]
    assert "FAVOURS THE PLAYER" in edges[0]["message"] and "0.521%" in edges[1]["message"]


def test_one_failure_does_not_hide_the_later_checks(doctor):
    result = doctor("--shoe", "bee-star:gone", "--camera", "gone.mp4")
    assert result.exit_code == 1
    assert all(words in result.stdout for words in ("shoe ports", "no camera or film", "A commit takes"))


def test_a_bad_configuration_names_file_key_and_values(doctor, tmp_path):
    (tmp_path / "table.toml").write_text('[shoe]\nformat = "bee"\nport = "x"\n')
    result = doctor("--config", "table.toml")
    assert result.exit_code == 1
    assert all(words in result.stdout for words in ("table.toml", "shoe.format", "bee-star"))


@pytest.mark.parametrize(
    "settings",
    [
        '[broker]\nurl = "mqtt://me:hunter2@127.0.0.1:{port}"',
        '[broker]\nurl = "mqtt://127.0.0.1:{port}"\nusername = "me"\npassword = "hunter2"',
        '[broker]\nurl = "mqtt://127.0.0.1:{port}"\nusername = "me"\npassword_file = "password"',
        '[broker]\nurl = "mqtt://127.0.0.1:{port}"\npassword_env = "hunter2"',
        '[broker]\nusername = ["hunter2"]',
        "[broker]\npassword = hunter2",
        '[camera]\nsource = "rtsp://me:hunter2@127.0.0.1:{port}/live?key=hunter2"',
        '[shoe]\nformat = "rfid"\nport = "socket://me:hunter2@127.0.0.1:{port}"',
    ],
)
def test_the_support_file_holds_no_secret(mosquitto, doctor, tmp_path, settings):
    mosquitto.stop()
    (tmp_path / "table.toml").write_text(settings.format(port=mosquitto.port))
    (tmp_path / "password").write_text("hunter2")
    doctor("--config", "table.toml", "--support", "support.json")
    text = (tmp_path / "support.json").read_text()
    assert "hunter2" not in text
    assert "failed" in [finding["verdict"] for finding in json.loads(text)["findings"]]


def test_the_support_file_replaces_nothing(doctor, tmp_path):
    (tmp_path / "table.toml").write_text("mine")
    assert doctor("--support", "table.toml").exit_code == 2
    assert (tmp_path / "table.toml").read_text() == "mine"


def test_a_table_with_no_rules_fails(tmp_path):
    arguments = ["doctor", "--shoe", "bee-star:x", "--data", str(tmp_path)]
    result = CliRunner().invoke(build_app(("doctor",)), arguments)
    assert (result.exit_code, "mkd, european" in result.stdout) == (1, True)
