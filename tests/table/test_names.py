import pytest

from table_controller.bus.command import new_command
from table_controller.game.errors import Refused
from table_controller.game.record.referee import Referee
from table_controller.game.sheet.rules import preset
from table_controller.table.names import FILE_NAME, KEPT_S, Names


def seat(folder, **fields):
    return Names(folder).seat(new_command(id=1, do="player", **fields), Referee(preset("mkd")), 0).name


def test_a_name_outlives_a_restart_and_goes_a_week_later_unless_its_player_is_seated(tmp_path):
    ann, bo = seat(tmp_path, box=1, name=" Ann  Lee "), seat(tmp_path, box=2, name="Bo")
    Names(tmp_path).forget_old([], KEPT_S - 1)
    assert Names(tmp_path).name(ann) == "Ann Lee"
    Names(tmp_path).forget_old([bo], KEPT_S)
    assert "Ann" not in (tmp_path / FILE_NAME).read_text() and Names(tmp_path).name(bo) == "Bo"
    assert (tmp_path / FILE_NAME).stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("folder", "fields", "said"),
    [
        (".", {"box": 8}, "no such place"),
        (".", {"name": "a\0b"}, "printable"),
        ("gone", {}, "cannot be saved"),
    ],
)
def test_what_cannot_be_seated_is_refused(tmp_path, folder, fields, said):
    with pytest.raises(Refused, match=said):
        seat(tmp_path / folder, **{"box": 1, "name": "Ann"} | fields)
