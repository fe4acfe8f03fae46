"""The systemd units and udev rules, as far as they can be checked without installing them."""

import os
import re
import shlex
import shutil
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from firmware_interface.emulator import EmulatedPort
from table_controller.cli.main import build_app
from table_controller.table.config_template import write_out
from tests.table.bench import Bench

HARDWARE = Path(__file__).parents[2] / "hardware"
SYSTEMD = HARDWARE / "systemd"
UNITS = sorted(unit.name for unit in SYSTEMD.glob("*.service"))


def tool(*command):
    if shutil.which(command[0]) is None:
        pytest.skip(f"{command[0]} is not installed")
    return subprocess.run(command, capture_output=True, text=True)


def setting(unit, key):
    return re.search(rf"^{key}=(.*)", (SYSTEMD / unit).read_text(), re.MULTILINE)[1]


@pytest.mark.parametrize("unit", UNITS)
def test_systemd_finds_nothing_wrong(unit, tmp_path):
    # The programs are not installed here, which is all that this changes.
    text = re.sub(r"(?m)^(ExecStart\w*=\+?)\S+", r"\1/bin/true", (SYSTEMD / unit).read_text())
    (tmp_path / unit).write_text(text)
    result = tool("systemd-analyze", "verify", tmp_path / unit)
    assert (result.returncode, [line for line in result.stderr.splitlines() if unit in line]) == (0, [])


@pytest.mark.parametrize("unit", ["table-controller.service", "table-floor.service"])
def test_systemd_rates_the_services_exposure_at_2_of_10_or_less(unit):
    result = tool("systemd-analyze", "security", "--offline=true", "--threshold=20", SYSTEMD / unit)
    assert result.returncode == 0, result.stdout


def test_every_user_is_declared(tmp_path):
    (tmp_path / "etc").mkdir()
    tool("systemd-sysusers", "--root", tmp_path, SYSTEMD / "table-controller.sysusers")
    users = {line.partition(":")[0] for line in (tmp_path / "etc/passwd").read_text().splitlines()}
    assert users == {setting(unit, "User") for unit in UNITS}


def test_the_timer_starts_a_backup_that_the_command_accepts(tmp_path):
    for unit in SYSTEMD.glob("table-backup.*"):
        (tmp_path / unit.name).write_text(re.sub(r"(?m)^(ExecStart=)\S+", r"\1/bin/true", unit.read_text()))
    assert tool("systemd-analyze", "verify", tmp_path / "table-backup.timer").returncode == 0
    (tmp_path / "table.toml").write_text(write_out({"table.data": "data"}))
    Bench(tmp_path / "data").journal.close()
    folder = tmp_path / "backups"
    folder.mkdir()
    for day in range(1, 9):
        (folder / f"table-1-2026010{day}T050000Z.backup").touch()
    (folder / "table-12-20260101T050000Z.backup").touch()
    command = setting("table-backup.service", "ExecStart").replace("/etc/table-controller", str(tmp_path))
    arguments = command.replace("/var/backups/table-controller", str(folder)).split()[1:]
    assert CliRunner().invoke(build_app(("journal",)), arguments).exit_code == 0
    kept = sorted(path.name for path in folder.iterdir())
    assert len(kept) == 8 and kept[0].startswith("table-1-20260103") and kept[-1].startswith("table-12")


def test_the_floors_settings_are_ones_that_it_reads():
    floor = typer.main.get_command(build_app(("floor",))).commands["floor"]
    names = re.findall(r"(?m)^(\w+)=", (SYSTEMD / "floor.env").read_text())
    assert names
    assert set(names) <= {option.envvar for option in floor.params}


@pytest.mark.parametrize("unit", ["table-controller.service", "table-floor.service"])
def test_the_units_command_gets_ready_and_feeds_the_watchdog(unit, tmp_path, mosquitto):
    command = setting(unit, "ExecStart").replace("/etc/table-controller", ".").replace("/var/lib", ".")
    with socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as systemd, EmulatedPort() as shoe:
        # An abstract address, because a long temporary path would not fit in a socket's name.
        systemd.bind("")
        systemd.settimeout(0.2)
        config = write_out({"shoe.port": shoe.url, "broker.url": mosquitto.url})
        (tmp_path / "table.toml").write_text(config)
        environment = os.environ | {
            "NOTIFY_SOCKET": "@" + systemd.getsockname()[1:].decode(),
            "TABLE_CONTROLLER_FLOOR_BROKER": mosquitto.url,
        }
        arguments = [sys.executable, "-m", "table_controller", *shlex.split(command)[1:], "--port", "0"]
        with subprocess.Popen(arguments, cwd=tmp_path, env=environment) as service:
            try:
                heard = set()
                while not heard >= {b"READY=1", b"WATCHDOG=1"}:
                    assert service.poll() is None
                    with suppress(TimeoutError):
                        heard.add(systemd.recv(100))
            finally:
                service.terminate()
        assert service.returncode == 0


def test_the_kiosk_opens_the_port_that_init_configures():
    port = re.search(r"(?m)^port = (\d+)", write_out({}))[1]
    assert setting("table-kiosk.service", "Environment").endswith(f":{port}/display")


def test_the_udev_rules_are_well_formed_and_make_the_names_that_init_uses():
    text = (HARDWARE / "udev/99-table-controller.rules").read_text().replace("\\\n", "")
    rules = [line for line in text.splitlines() if line and not line.startswith("#")]
    match = r"(ACTION|SUBSYSTEM|DRIVER|(ATTRS?|ENV)\{\w+\})[=!]="
    assignment = r"SYMLINK\+=|(GROUP|MODE|(ATTR|ENV)\{\w+\})="
    for part in (part.strip() for rule in rules for part in rule.split(",")):
        assert re.fullmatch(rf'({match}|{assignment})"[^"]+"', part)
    links = set(re.findall(r'SYMLINK\+="(.*?)"', text))
    assert links == set(re.findall(r'= "/dev/(.*?)"', write_out({})))
    assert set(re.findall(r'GROUP="(.*?)"', text)) == {setting("table-controller.service", "User")}
