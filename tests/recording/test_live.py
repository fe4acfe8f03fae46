"""What a live table records replays to the same results, and recording never gets in the game's way."""

import shutil
import stat
from types import SimpleNamespace

import pytest

from benchmarks.servers import wait_for
from firmware_interface.line import REOPENED, LineHealth
from table_controller.recording.lines import RecordingError
from table_controller.recording.store import Store
from table_controller.table.inputs import FromFloor, KeyRefused
from tests.recording.rig import Table, replay, replayed_results
from tests.table.bench import DEALER, SUPERVISOR


def written(folder):
    return "".join(path.read_text() for path in folder.rglob("*") if path.is_file())


@pytest.fixture
def peek(tmp_path):
    (tmp_path / "house.toml").write_text('extends = "mkd"\nhole_card = "no_peek"\n')
    return str(tmp_path / "house.toml")


def test_staff_commands_replay_with_no_pin_or_address_in_the_recording(tmp_path):
    with Table(tmp_path) as table:
        assert table.key("dealer", DEALER, by="D1", pin="55443322").ok
        assert table.key("player", box=1, name="Ada").ok
        table.play_to_a_win()
        table.draw("2C")
        ruling = {"action": "burn", "round": 1, "revision": 2, "flag": 1, "why": "Overdraw"}
        assert not table.key("ruling", denied="Wrong id or PIN.", by="73914628", pin="S1", **ruling).ok
        assert not table.key("ruling", by="S1", **ruling).ok
        assert table.key("ruling", SUPERVISOR, by="S1", pin="73914628", **ruling).ok
    assert [result["status"] for result in table.results] == ["settled", "held", "settled"]
    assert replayed_results(table.folder) == table.results
    assert not [
        secret
        for secret in ("55443322", "73914628", "shoe.example", "Ada")
        if secret in written(table.folder)
    ]
    for path in (table.folder, *table.folder.iterdir()):
        assert stat.S_IMODE(path.stat().st_mode) & 0o077 == 0, path


def test_a_recording_that_begins_in_mid_round_knows_the_shoe_the_settings_and_the_hole_card(tmp_path, peek):
    with Table(tmp_path, record="earlier", rules=peek) as table:
        assert table.key("limits", SUPERVISOR, maximum="50").ok
        assert table.key("bet", id="used", box=1, amount="25").ok
        table.draw("KS 9D QH 8C")
    with Table(tmp_path, rules=None) as table:
        assert table.key("bet", id="used", box=1, amount="25").ok
        assert table.key("stand", box=1).ok
        assert table.key("reveal").ok
        assert table.key("confirm").ok
        table.key("bet", box=2, amount="100")
        table.draw("KS 9D QH 9C")
        table.key("reveal")
        table.key("confirm")
    assert table.results[0]["dealer"]["cards"] == ["9D", "8C"]
    assert [flag["code"] for flag in table.results[-1]["flags"]] != []
    assert replayed_results(table.folder) == table.results


def test_each_start_is_a_part_and_the_folder_replays_them_all(tmp_path):
    results = []
    for _ in range(3):
        with Table(tmp_path) as table:
            table.play_to_a_win()
            table.key("clear")
        results += table.results
    assert [result["round"] for result in results] == [1, 2, 3]
    assert replayed_results(table.folder) == results
    assert replayed_results(table.folder / "part-0003") == results[-1:]
    (table.folder / "part-0002/table.toml").unlink()
    assert replayed_results(table.folder) == results[::2]
    assert replay(table.folder).exit_code == 2


def test_the_floors_settings_a_lost_port_and_a_malformed_command_are_replayed(tmp_path):
    with Table(tmp_path) as table:
        table.step(FromFloor("f1", "pit", "rules", "rules uk"))
        table.key("bet", box=1, amount="100")
        table.draw("KS 9D")
        table.step(LineHealth(False, False, "Unplugged."))
        table.step(REOPENED)
        table.step(LineHealth(True, True, ""))
        table.step(KeyRefused())
        table.draw("QH")
        table.key("stand", box=1)
        table.draw("TC")
        table.key("confirm")
    assert (table.results[-1]["rules"], {"shoe_gap", "refused_key"} - set(table.results[-1]["gaps"])) == (
        "uk",
        set(),
    )
    assert replayed_results(table.folder) == table.results


def test_a_hole_card_reaches_the_disk_only_after_its_round(tmp_path, peek):
    with Table(tmp_path, rules=peek) as table:
        table.wait(11)
        table.key("bet", box=1, amount="100")
        table.draw("KS 9D QH 8C")
        table.wait(30)
        inputs = table.folder / "inputs.jsonl"
        wait_for(lambda: "shoe_line" in inputs.read_text())
        assert '"shoe"' not in inputs.read_text()
        table.key("reveal")
        wait_for(lambda: inputs.read_text().count('"shoe"') == 4)


def test_at_its_limit_the_recording_ends_whole_and_play_goes_on(tmp_path):
    with Table(tmp_path, limit_mb=1) as table:
        table.play_to_a_win()
        (table.folder / "film.mkv").write_bytes(bytes(900_000))
        wait_for(lambda: not table.recording.health.ok)
        table.play_to_a_win()
    assert "limit of 1 MB" in table.recording.health.message
    assert replayed_results(table.folder) == table.results[:1]
    assert "ends here: it has reached its limit" in replay(table.folder).stdout
    with Table(tmp_path, limit_mb=1) as table:
        table.play_to_a_win()
    assert not (table.folder / "part-0002").exists()


def test_play_goes_on_when_the_disk_refuses(tmp_path, caplog):
    with Table(tmp_path) as table:
        (table.folder / "inputs.jsonl").unlink()
        (table.folder / "inputs.jsonl").mkdir()
        table.wait()
        wait_for(lambda: not table.recording.health.ok)
        table.play_to_a_win()
    assert table.results[-1]["status"] == "settled"
    assert caplog.text.count("Nothing more is recorded") == 1


def test_a_recording_leaves_the_last_of_the_disk_to_the_journal(tmp_path, monkeypatch):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=900 * 2**20))
    with Table(tmp_path) as table:
        table.play_to_a_win()
    assert "less than 1,000 MB free" in table.recording.health.message
    assert list(table.folder.iterdir()) == []


def test_a_folder_that_is_in_use_is_left_alone(tmp_path):
    (tmp_path / "table.toml").write_text("")
    with pytest.raises(RecordingError, match="new or an empty folder"):
        Store(tmp_path, 100)
    with (
        Table(tmp_path / "one", record="../shared") as one,
        Table(tmp_path / "two", record="../shared") as two,
    ):
        assert one.recording.health.ok
        assert "another table is recording" in two.recording.health.message
