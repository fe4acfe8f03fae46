"""The manual's links, commands and examples hold."""

import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer.main

from table_controller.cli.main import build_app
from table_controller.table.config import load_config
from table_controller.table.setup import Setup

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), *sorted(ROOT.glob("hardware/*.md"))]
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page, language):
    return re.findall(f"^```{language}\n(.*?)^```", page.read_text(), re.S | re.M)


def anchors(page):
    titles = re.findall("^#+ (.*)", page.read_text(), re.M)
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@every_page
def test_links_lead_somewhere(page):
    for link in re.findall(r"\]\((?!https?:)([^)]+)\)", page.read_text()):
        path, _, anchor = link.partition("#")
        target = page.parent / path if path else page
        assert target.exists(), link
        assert not anchor or anchor in anchors(target), link


@every_page
def test_commands_and_their_flags_exist(page):
    program = typer.main.get_command(build_app())
    text = page.read_text().replace("\\\n", " ")
    for line in re.findall(r"(?:^|`|\| |/bin/)table-controller ([a-z][^`\n#|>]*)", text, re.M):
        words, command = line.split(), program
        while words and hasattr(command, "commands") and words[0][0].isalpha():
            assert words[0] in command.commands, line
            command = command.commands[words.pop(0)]
        known = {name for option in command.params for name in (*option.opts, *option.secondary_opts)}
        assert {word for word in words if word.startswith("--")} <= known | {"--help"}, line


def test_the_configuration_example_loads_and_its_commands_run(tmp_path):
    page = ROOT / "docs/configuration.md"
    (tmp_path / "table.toml").write_text(blocks(page, "toml")[0].replace("[table]", '[table]\ndata = "data"'))
    assert Setup.load(load_config(tmp_path / "table.toml")).rules.name == "european"
    for line in blocks(page, "sh")[0].splitlines():
        command = [sys.executable, "-m", "table_controller", *shlex.split(line)[1:]]
        done = subprocess.run(
            command, input="1234\n", cwd=tmp_path, capture_output=True, text=True, check=True
        )
    assert "supervisor  Supervisor 1" in done.stdout


def test_every_configuration_key_is_documented():
    config, text = (
        load_config(None, {"shoe.format": "rfid", "shoe.port": "x"}),
        (ROOT / "docs/configuration.md").read_text(),
    )
    keys = [
        f"{name}.{key}"
        for name, section in config.model_dump().items()
        if name != "version"
        for key in section
    ]
    assert [key for key in keys if f"`{key}`" not in text] == []
