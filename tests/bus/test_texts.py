import re
from pathlib import Path

import pytest

from table_controller import web
from table_controller.bus.texts import catalogue, console_texts, english, load_texts
from table_controller.game.errors import SettingsError

STATIC = Path(web.__file__).parent / "static"


def load(tmp_path, text, encoding="utf-8"):
    (tmp_path / "texts.toml").write_text(text, encoding=encoding, newline="\r\n")
    return load_texts(tmp_path / "texts.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_translation_reads_however_it_was_saved(tmp_path, encoding):
    texts = load(tmp_path, 'held = "Aufsicht kommt – bitte warten"\nbox = "Plätzchen {box}"\n', encoding)
    assert texts == {"held": "Aufsicht kommt – bitte warten", "box": "Plätzchen {box}"}


@pytest.mark.parametrize(
    ("line", "advice"),
    [
        ('helt = "Warten"', "Did you mean 'held'"),
        ('box = "Platz {Platz}"', "{box}, untranslated"),
        ('held = "Warten {box}"', "no {placeholder}"),
        ('[console]\nstep_bern = "Karte verbrennen"', "Did you mean 'console.step_burn'"),
        ('[console]\npay = "Zahlen"', "{amount}, untranslated"),
        ("held = 3", "in quotes"),
        ('held = " "', "1 to 120"),
        (f'held = "{"x" * 121}"', "1 to 120"),
    ],
)
def test_a_faulty_text_is_refused_by_name(tmp_path, line, advice):
    with pytest.raises(SettingsError, match=re.escape(advice)):
        load(tmp_path, line)


def test_the_catalogue_has_every_text_that_the_display_names():
    scripts = [STATIC / "language.js", *STATIC.glob("display/*.js")]
    named = {key for script in scripts for key in re.findall(r'\btext\("(\w+)"', script.read_text("utf-8"))}
    assert len(named) > 20
    assert named <= english().keys()


def test_the_console_has_its_own_part_of_a_translation(tmp_path):
    assert load(tmp_path, 'box = "Platz {box}"\n[console]\npay = "{amount} zahlen"') == {"box": "Platz {box}"}
    texts = console_texts(tmp_path / "texts.toml")
    assert (texts["pay"], texts["box"]) == ("{amount} zahlen", "Box {box}")


def test_the_catalogue_has_the_texts_that_the_console_names_and_no_others():
    source = "".join(script.read_text("utf-8") for script in STATIC.glob("console/*.js"))
    own = {key.removeprefix("console.") for key in catalogue() if key.startswith("console.")}
    assert set(re.findall(r'\bt\("(\w+)"', source)) <= own
    families = tuple(re.findall(r"`(\w+_)\$\{", source))
    assert [key for key in own if f'"{key}"' not in source and not key.startswith(families)] == []
