"""The fixtures were written by the first version, and must never be made again."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from table_controller.floor import incident_file

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture
def database_url(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.sqlite3")) as file:
        file.executescript((FIXTURES / "archive-v1.sql").read_text("utf-8"))
    return f"sqlite:///{tmp_path / 'old.sqlite3'}"


def test_the_first_versions_archive_and_export_still_open(site, visitor):
    client = visitor(None)
    client.post("/sign-in", data={"name": "operator 1", "password": "only a fixture"})
    page = client.get("/surveillance/incidents/1").text
    for words in ("7♦ is burnt", "Read 4♦", "200.00", "Burn the card", "The dealer drew on 17."):
        assert words in page
    assert client.get("/surveillance/pictures/1").content.startswith(b"\xff\xd8")
    with site.desk.database.reading() as connection:
        verified = incident_file.verify(FIXTURES / "incident-v1.html")
        assert incident_file.verify_against_archive(connection, verified)[0] == "operator 1"
