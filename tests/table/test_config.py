from decimal import Decimal
from pathlib import Path

import pytest

from table_controller.game.errors import SettingsError
from table_controller.journal.writer import Journal
from table_controller.table import kit
from table_controller.table.config import load_config
from table_controller.vision.side.view import standard_views
from tests.table.bench import Bench

FILE = """
[table]
id = "T7"
data = "data"
rules = "house.toml"
minimum = 2.5
[shoe]
format = "bee-star"
port = "/dev/ttyUSB0"
"""


def config(tmp_path, text, flags={}, encoding="utf-8"):  # noqa: B006
    (tmp_path / "table.toml").write_text(text, encoding)
    return load_config(tmp_path / "table.toml", flags)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_paths_are_beside_the_file_and_money_is_exact(tmp_path, encoding):
    (tmp_path / "house.toml").touch()
    loaded = config(tmp_path, FILE.replace("\n", "\r\n"), encoding=encoding)
    assert (loaded.data, loaded.table.rules) == (tmp_path / "data", str(tmp_path / "house.toml"))
    assert loaded.table.minimum == Decimal("2.5")


def test_flags_override_the_file(tmp_path):
    loaded = config(tmp_path, FILE, {"table.id": "T8", "table.data": Path("here"), "shoe.port": None})
    assert (loaded.table.id, loaded.data, loaded.shoe.port) == ("T8", Path.cwd() / "here", "/dev/ttyUSB0")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[table]\nnmae = 'x'", "no setting 'table.nmae'. Did you mean 'table.name'"),
        ("[table]\nid = 'a/#'", "table.id = 'a/#' is not allowed. Use up to 64 letters"),
        ("[table]\nminimum = 50\nmaximum = 5", "minimum is above maximum"),
        ("[table]\nminimum = 1.000", "table.minimum = 1.000 is not allowed"),
        ("[table]\nchips = [5, -1]", "table.chips"),
        ("[shoe]\nformat = 'x'\nport = 'y'", "Use one of bee-"),
        ("[shoe]\nformat = 'rfid'", "shoe.port is missing"),
        ("[web]\nport = 70000", "a port from 1 to 65535"),
        ("table = 'T1'", r"Use a \[table\] section"),
        ("[side_cameras]\nleft = '/dev/video2'", "at most 2 cameras, as left = "),
        ("[side_cameras.Left]\nsource = '1'", "A name is up to 16 small letters"),
        ("[side_cameras.overhead]\nsource = '1'", 'is not "overhead"'),
        ("[side_cameras]\na = {source = 1}\nb = {source = 2}\nc = {source = 3}", "at most 2 cameras"),
        ("[side_cameras.left]\nsorce = '1'", "Did you mean 'side_cameras.left.source'"),
        ("[side_cameras.left]\nsource = '1'", "work beside an overhead one"),
        ("[camera]\nsource = 0\n[side_cameras.left]", "side_cameras.left.source is missing"),
        ("[camera]\nsource = 0\n[side_cameras.left]\nsource = 0", "have the same source"),
        ("version = 2", "a later table-controller"),
        ("[table", "not valid TOML"),
    ],
)
def test_an_error_names_the_file_the_key_and_what_is_allowed(tmp_path, text, message):
    with pytest.raises(SettingsError, match=f"table.toml: .*{message}"):
        config(tmp_path, text)


def test_secrets_come_from_the_environment_or_a_file(tmp_path, monkeypatch):
    (tmp_path / "camera").write_text("rtsp://u:hidden@camera/1\n")
    loaded = config(
        tmp_path, "[broker]\nurl = 'mqtt://b'\npassword_env = 'PW'\n[camera]\nsource_file = 'camera'"
    )
    with pytest.raises(SettingsError, match="PW, which is not set"):
        loaded.broker.broker()
    monkeypatch.setenv("PW", "hidden")
    assert loaded.broker.broker().password == "hidden"
    assert loaded.camera.address() == "rtsp://u:hidden@camera/1"
    assert "hidden" not in f"{loaded!r} {loaded.broker.broker()!r}"


def test_the_data_folder_follows_the_file_and_never_leaves_an_earlier_one_behind(tmp_path, monkeypatch):
    (elsewhere := tmp_path / "elsewhere").mkdir()
    for started_in in (tmp_path, elsewhere):
        monkeypatch.chdir(started_in)
        assert config(tmp_path, "[table]\nid = 'T7'").data == tmp_path / "data/T7"
        (started_in / "data/T7").mkdir(parents=True)
    with pytest.raises(SettingsError, match=f'add data = "{elsewhere}/data/T7"'):
        config(tmp_path, "[table]\nid = 'T7'")
    assert config(tmp_path, f"[table]\ndata = '{elsewhere}/data/T7'").data == elsewhere / "data/T7"


@pytest.mark.parametrize("is_stopped_cleanly", [False, True])
def test_with_no_rules_named_a_table_keeps_its_journals(tmp_path, is_stopped_cleanly):
    bench = Bench(tmp_path, rules="european")
    if is_stopped_cleanly:
        bench.controller.stop(bench.now())
    bench.crash(rules=None)
    assert (bench.controller.referee.rules.name, bench.controller.setup.rules.name) == ("european",) * 2
    bench.crash(rules="mkd")
    assert bench.controller.referee.rules.name == "mkd"
    bench.journal.close()


def test_a_journal_that_never_began_has_no_rules(tmp_path):
    Journal(tmp_path).close()
    with pytest.raises(SettingsError, match="no rules are named"):
        Bench(tmp_path, rules=None)


def test_a_kit_carries_each_side_cameras_files_and_no_password(tmp_path):
    sides = (
        '[side_cameras]\nleft = { source = "rtsp://u:hidden@camera/1" }\nright = { source = "/dev/video2" }'
    )
    old = config(tmp_path, f'[table]\ndata = "data"\n[camera]\nsource = 0\n{sides}')
    old.files_of("left").save_view(standard_views()["left"])
    old.files_of("left").save_chips(b"chips")
    packed = kit.gather(old)
    assert (packed.left_out, "hidden" in repr(packed)) == (["camera-address-left"], False)
    assert (
        kit.gather(load_config(None, {"table.data": old.data}), with_config=False).in_data == packed.in_data
    )
    kit.lay_out_config(packed, tmp_path / "new/table.toml", tmp_path / "new/data")
    new = load_config(tmp_path / "new/table.toml")
    kit.lay_out_data(packed, new)
    assert (new.files_of("left").view(), new.files_of("left").chips()) == (standard_views()["left"], b"chips")
    assert new.side_cameras["left"].source_file == tmp_path / "new/camera-address-left"
    assert new.side_cameras["right"].address() == "/dev/video2"
