"""Where a table's learning starts, and what becomes of it."""

import pytest

from table_controller.fusion.model.habits import Habits, Share, Stride
from table_controller.game.errors import SettingsError
from table_controller.table import kit
from table_controller.table.habits_file import load_habits, save_habits
from table_controller.table.habits_report import cameras_advice, dealers_advice, learnt_rows
from tests.whole_table.sighted import LAYOUT, Sighted

UPRIGHT = Habits(
    next_card=Stride(across_mm=-18.5, along_mm=27, spread_mm=7, cards=40),
    upright_doubles=Share(chance=0.9, cases=8),
    missed_cards=Share(chance=0.0005, cases=300),
)


@pytest.fixture
def file(tmp_path):
    save_habits(UPRIGHT, tmp_path / "habits.toml", rounds=30)
    return tmp_path / "habits.toml"


def test_what_is_learnt_is_kept_until_a_value_in_the_named_file_changes(new_table, file):
    def started_again(table, **settings):
        table.controller.stop(table.controller.books.now)
        table.journal.close()
        return new_table(table.folder, layout=LAYOUT, **settings)

    named = {"camera.habits": file}
    table = new_table(layout=LAYOUT, **named)
    assert table.controller.fusion.habits == UPRIGHT
    assert kit.gather(table.controller.setup.config).beside_config["habits.toml"] == file.read_bytes()
    felt = Sighted(table)
    table.play("bet:1:100")
    felt.play("TS:1 9D:0 KS:1 QH:0")
    felt.sweep()
    file.write_text(f"# From the pilot\n{file.read_text()}")
    for settings in (named, {}, named):
        table = started_again(table, **settings)
        assert table.controller.fusion.habits.missed_cards.cases == 304
    file.write_text(file.read_text().replace("cases = 300", "cases = 7"))
    assert started_again(table, **named).controller.fusion.habits.missed_cards.cases == 7


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "holds no habits"),
        ('[table]\nrules = "mkd"', "holds no habits"),
        ("version = 2\npause_s = 1", "or a later table-controller"),
        ("pause_s = 1\npause = 2", "Did you mean 'pauses'"),
        ("pauses = { chanse = 0.1 }", "Did you mean 'pauses.chance'"),
        ("pauses = { cases = 3 }", "pauses.chance is missing"),
        ("pauses = { chance = 25 }", "pauses.chance = 25 is not allowed. Use a number above 0 and below 1"),
        ("pauses = 0.2", "Use { chance = …, cases = … }"),
        ("pause_s = true", "0.5 to 5 seconds"),
        ("[next_card]\nspread_mm = nan", "5 to 100 millimetres"),
    ],
)
def test_a_bad_file_says_what_to_change(file, text, message):
    file.write_text(text)
    with pytest.raises(SettingsError, match=r"habits\.toml") as refusal:
        load_habits(file)
    assert message in str(refusal.value)


def test_only_a_habit_that_is_borne_out_and_costs_questions_brings_advice():
    (advice,) = dealers_advice(UPRIGHT, sideways_is_double=True)
    assert "Key each double, or lay its card sideways" in advice
    once = Habits(upright_doubles=Share(chance=0.5, cases=1))
    assert dealers_advice(UPRIGHT, False) + dealers_advice(once, True) + cameras_advice(UPRIGHT) == []
    assert "doctor" in cameras_advice(Habits(missed_cards=Share(chance=0.05, cases=99)))[0]
    rows = dict(learnt_rows(UPRIGHT))
    assert rows["Cascade on a box"].startswith("18 mm to the dealer's left and 27 mm towards the dealer")
    assert rows["Doubles laid upright"] == "about 90% (from 8 doubles)"
    assert rows["Hits laid at a slant"] == "too few seen yet"
