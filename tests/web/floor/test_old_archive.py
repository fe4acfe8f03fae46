"""The fixtures were written by the first version, and must never be made again."""

from pathlib import Path

import pytest
from alembic import command
from alembic.config import Config
from sqlalchemy import MetaData, create_engine

from table_controller.floor import incident_file, schema
from table_controller.floor.reports import report
from table_controller.floor.tokens import add_token

FIXTURES = Path(__file__).parent / "fixtures"


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request, dump, tmp_path):
    old_url = f"sqlite:///{tmp_path / 'old.sqlite3'}"
    old, tables = create_engine(old_url), MetaData()
    old.raw_connection().executescript((FIXTURES / dump).read_text("utf-8"))
    if request.param == "sqlite":
        return old_url
    database_url = request.getfixturevalue("postgres").new_database()
    tables.reflect(old)
    server, config = create_engine(database_url.replace(":", "+psycopg:", 1)), Config()
    config.set_main_option("script_location", "table_controller.floor:migrations")
    with old.connect() as source, server.begin() as target:
        config.attributes["connection"] = target
        command.upgrade(config, "0001")
        for table in (table for table in tables.sorted_tables if table.name != "alembic_version"):
            for row in source.execute(table.select()).mappings():
                values = {name: value for name, value in row.items() if value is not None}
                target.execute(table.insert().values(values))
            if "id" in table.c and table.name != "dealers":
                serial = f"pg_get_serial_sequence('{table.name}', 'id')"
                target.exec_driver_sql(f"SELECT setval({serial}, 1000)")
    server.dispose()
    return database_url


@pytest.mark.parametrize("dump", ["archive-v1.sql"])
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
    with pytest.raises(incident_file.Altered, match="no signature"):
        incident_file.verify_key(verified, site.desk.signer.public_key)


@pytest.mark.parametrize("dump", ["archive-v1-figures.sql"])
def test_the_first_versions_figures_are_rebuilt(site, visitor, rig):
    """Round 1 was on trial. Rounds 2 and 4 had a bet flagged, and 4 was never dealt.

    Their first cards came at 4, 114 and 121 s. Round 3 had a face entered, and a flagged split undone.
    """
    assert [(row["dealt"], row["since_last_s"]) for row in rig.rows(schema.rounds)] == [
        *((True, None), (True, 110), (True, 7), (False, None))
    ]
    assert rig.rows(schema.rounds, number=2)[0]["started_s"] == 1_780_000_114
    assert [row["status"] for row in rig.rows(schema.incidents, withdrawn=True)] == ["noted"]
    with site.desk.database.writing() as connection:
        figures = report(connection, site.desk.settings.calendar, "dealer", 0, 2e9)
        token = add_token(connection, "accounts", "test", 0)
    assert (figures.total.rounds, round(figures.total.rounds_an_hour)) == (3, 62)
    assert figures.pairs["", "D1"]["correction"] == 2
    items = visitor(None).get("/api/v1/results", headers={"authorization": f"Bearer {token}"}).json()["items"]
    assert [(each["result"]["round"], each["result"]["shadow"]) for each in items] == [
        *((1, True), (2, False), (3, False))
    ]
