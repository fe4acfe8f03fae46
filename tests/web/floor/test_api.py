import json
import re
import subprocess
import sys
import threading
from pathlib import Path

import jsonschema
import pytest
from sqlalchemy import select
from typer.testing import CliRunner

from table_controller.cli.main import build_app
from table_controller.floor import feed, schema
from table_controller.floor.retention import DAY_S, Retention
from table_controller.web.server import WebServer
from tests.floor.rig import OVERDRAW, PLAYER_WINS


@pytest.fixture
def floor_command(tmp_path, database_url):
    def run(*arguments):
        archive = ["--database", database_url] if database_url else ["--data", str(tmp_path / "floor")]
        return CliRunner().invoke(build_app(("floor",)), ["floor", *arguments, *archive]).output.strip()

    return run


@pytest.fixture
def system(visitor, floor_command):
    client = visitor(None)
    client.headers["authorization"] = f"Bearer {floor_command('add-token', 'Accounts')}"
    return client


def catch_up(system, after="", **more):
    results = []
    while True:
        page = system.get("/api/v1/results", params={"after": after, "limit": 2, **more}).json()
        results, after = results + [item["result"] for item in page["items"]], page["next"]
        if not page["more"]:
            return results, after


def named(results):
    return [f"{each['table']} {each['round']} {each['status']}" for each in results]


def test_a_system_that_was_away_gets_every_result_once_and_nothing_secret(system, rig):
    first, second = rig.table("T1"), rig.table("T2", shadow=True, currency="USD")
    first.play(f"shuffle 7D {PLAYER_WINS} {OVERDRAW}")
    rig.run(1)
    results, cursor = catch_up(system)
    assert named(results)[0] == "T1 1 settled" and named(results)[-1] == "T1 2 held"
    assert catch_up(system, cursor) == ([], cursor)
    assert not re.search("7D|overdraw", json.dumps(results))

    first.play("shuffle 6C")
    first.rule(2, "void_round", why="A private reason")
    second.play(PLAYER_WINS)
    rig.run(1)
    missed, _ = catch_up(system, cursor)
    assert named(missed) == ["T1 2 void", "T2 1 settled"] and "private" not in json.dumps(missed)
    assert [(r["currency"], r["shoe"], r["journal_id"], r["shadow"], r["ended"]) for r in missed] == [
        ("EUR", results[0]["shoe"], first.journal.id, False, True),
        ("USD", 1, second.journal.id, True, True),
    ]
    assert catch_up(system, table="T2")[0] == missed[1:]

    document = system.get("/api/v1/openapi.json").json()
    for path, operations in document["paths"].items():
        shape = operations["get"]["responses"]["200"]["content"]["application/json"]["schema"]
        jsonschema.validate(
            system.get(f"/api/v1{path}").json(), shape | {"components": document["components"]}
        )
    assert [table["name"] for table in system.get("/api/v1/tables").json()] == [
        "Blackjack T1",
        "Blackjack T2",
    ]


@pytest.mark.parametrize("database_url", [None])
def test_the_manuals_program(site, rig, floor_command):
    rig.table().play(PLAYER_WINS)
    rig.run(1)
    program = (
        (Path(__file__).parents[3] / "docs/api.md").read_text().partition("```python")[2].partition("```")[0]
    )
    with WebServer(site.app) as server:
        command = [sys.executable, "-c", program, server.url, floor_command("add-token", "cage"), ""]
        assert re.fullmatch(
            r"T1 1 \d+ settled EUR\n\d+-\d+\n", subprocess.check_output(command, env={}, text=True)
        )


def test_a_cursor_outlasts_a_restored_archive_and_tells_of_retention(system, rig):
    rig.table().play(f"{PLAYER_WINS} {PLAYER_WINS} {PLAYER_WINS}")
    rig.run(1)
    _, cursor = catch_up(system)
    with rig.database.writing() as connection:
        # As after a restore: the last two have been fetched again, later.
        connection.execute(schema.results.update().where(schema.results.c.id > 1).values(archived_ms=2**42))
    assert named(catch_up(system, cursor)[0]) == ["T1 2 settled", "T1 3 settled"]
    with rig.database.writing() as connection:
        assert not feed.read_page(connection, cursor, None, 9, 0).gap
        Retention(round_days=1).sweep(connection, rig.now.wall_s + 2 * DAY_S)
        page = feed.read_page(connection, cursor, None, 9, rig.now.wall_s + DAY_S)
    assert (page.items, page.gap) == ([], True)


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_a_second_floor_cannot_commit_a_later_result_first(rig):
    def append(connection, seq):
        feed.append(connection, [{"chain": 1, "seq": seq, "round": 1, "table_id": "T1", "archived_ms": 0}])

    def second_floor():
        with rig.database.writing() as connection:
            append(connection, 2)

    other = threading.Thread(target=second_floor)
    with rig.database.writing() as connection:
        append(connection, 1)
        other.start()
        other.join(0.3)
        with rig.database.reading() as reader:
            assert reader.scalars(select(schema.results.c.id)).all() == []
    other.join()
    assert len(rig.rows(schema.results)) == 2


@pytest.mark.parametrize("database_url", [None])
def test_tokens_and_slips(system, visitor, floor_command, rig):
    for query, status, words in (
        ("results?after=17", 400, "no cursor"),
        ("results?limit=5000", 400, "`limit`"),
        ("results?table=T9", 404, "no table has the id"),
        ("nowhere", 404, "Not Found"),
    ):
        answer = system.get(f"/api/v1/{query}")
        assert (answer.status_code, words in answer.json()["error"]) == (status, True)
    assert system.get("/surveillance").status_code == 303, "a token opens no page"
    assert [row["what"] for row in rig.rows(schema.access_log, who="token: accounts")] == ["/api/v1/results"]

    admin = visitor("admin")
    assert admin.get("/api/v1/results").status_code == 401
    made = re.search(r"tc_[\w-]+", admin.post("/admin/tokens", data={"do": "add", "name": "cage"}).text)[0]
    assert admin.get("/api/v1/tables", headers={"authorization": f"Bearer {made}"}).status_code == 200
    assert made not in admin.get("/admin/accounts").text
    assert floor_command("tokens") == "accounts\ncage" and "already" in floor_command("add-token", "cage")
    floor_command("revoke-token", "accounts")
    assert system.get("/api/v1/results").status_code == 401
