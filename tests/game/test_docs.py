"""The manual keeps up with the code."""

from pathlib import Path

from table_controller.game.judging.irregularities import IRREGULARITIES
from table_controller.game.notation.audit import Audit
from table_controller.game.sheet.rules import preset

DOCS = Path(__file__).resolve().parents[2] / "docs"


def test_every_setting_and_code_is_documented():
    page = (DOCS / "rules.md").read_text(encoding="utf-8")
    names = {*preset("mkd").to_dict(), *IRREGULARITIES} - {"name", "extends"}
    assert {name for name in names if f"`{name}`" not in page} == set()


def test_the_example_round_is_clean():
    example = (DOCS / "notation.md").read_text(encoding="utf-8").split("```")[1]
    (result,) = Audit().results(example.splitlines())
    assert (result.status, result.flags) == ("settled", ())
