"""The schema, the accounts, the review and retention."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text
from sqlalchemy.exc import DBAPIError

from benchmarks.servers import free_port
from table_controller.floor import schema
from table_controller.floor.accounts import Accounts, Role, Throttled, record
from table_controller.floor.database import Database
from table_controller.floor.errors import Conflict, FloorError
from table_controller.floor.retention import DAY_S, Retention
from table_controller.floor.review import Action, Step, review
from tests.floor.rig import OVERDRAW, PLAYER_WINS

PASSWORD = "correct horse"


def step(rig, action, who="ann", version=0, text="Seen on camera", incident=1, **more):
    with rig.database.writing() as connection:
        review(connection, incident, Step(Action(action), who, version, text, **more), rig.now.wall_s)


@pytest.fixture
def flagged(rig):
    rig.table().play(OVERDRAW)
    rig.run(1)
    return rig


def test_the_migrations_make_the_schema_and_a_newer_archive_is_refused(database, database_url, tmp_path):
    with database.writing() as connection:
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []
        connection.execute(text("UPDATE alembic_version SET version_num = '9999'"))
    with pytest.raises(FloorError, match="newer version"):
        Database(tmp_path / "floor", database_url)


def test_an_archive_that_cannot_be_opened_is_explained_and_left_alone(tmp_path):
    (tmp_path / "archive.sqlite3").write_bytes(b"not a database" * 100)
    with pytest.raises(FloorError, match=r"not a database.*restore a backup"):
        Database(tmp_path)
    assert (tmp_path / "archive.sqlite3").read_bytes() == b"not a database" * 100
    for url in (
        "mysql://ann:hunter2@127.0.0.1/x",
        "hunter2",
        f"postgres://ann:hunter2@127.0.0.1:{free_port()}/x",
    ):
        with pytest.raises(FloorError, match="--database") as refusal:
            Database(tmp_path, url)
        assert "hunter2" not in str(refusal.value)


def test_sessions_expire_and_end_with_any_change_to_the_account(database):
    accounts = Accounts(database)
    accounts.add("Zoë  Admin", Role.ADMIN, PASSWORD, "test", 0)
    accounts.add("ann", Role.PIT, PASSWORD, "test", 0)
    token = accounts.sign_in(" ZOE\u0308 admin", PASSWORD, "", 0, lifetime_s=100)
    assert accounts.signed_in(token, 99).role == Role.ADMIN
    assert accounts.signed_in(token, 100) is None

    token = accounts.sign_in("ann", PASSWORD, "", 0, lifetime_s=100)
    accounts.set_enabled("ann", False, "test", 1)
    assert accounts.signed_in(token, 1) is None
    with pytest.raises(FloorError, match="wrong"):
        accounts.sign_in("ann", PASSWORD, "", 2, 100)
    with pytest.raises(FloorError, match="only admin"):
        accounts.set_role("zoë admin", Role.PIT, "test", 3)
    with pytest.raises(FloorError, match="already"):
        accounts.add("ANN", Role.ADMIN, PASSWORD, "test", 4)
    with pytest.raises(FloorError, match="10 to 256"):
        accounts.add("bo", Role.PIT, "short", "test", 4)
    with database.reading() as connection:
        assert all(
            row.password_hash.startswith("$argon2id$") for row in connection.execute(schema.accounts.select())
        )


def test_guessing_is_throttled_even_for_the_right_password(tmp_path):
    accounts = Accounts(Database(tmp_path))
    accounts.add("ann", Role.PIT, PASSWORD, "test", 0)
    for _ in range(5):
        with pytest.raises(FloorError, match="is wrong"):
            accounts.sign_in("Ann", "a guess", "", 0, 100)
    with pytest.raises(Throttled):
        accounts.sign_in("ann", PASSWORD, "", 1, 100)
    assert accounts.sign_in("ann", PASSWORD, "", 60, 100)


def test_a_review_is_taken_handed_on_closed_and_reopened(flagged):
    Accounts(flagged.database).add("bo", Role.SURVEILLANCE, PASSWORD, "test", 0)
    step(flagged, "take")
    with pytest.raises(Conflict, match="ann has this review"):
        step(flagged, "dismiss", "bo", 1)
    with pytest.raises(FloorError, match="choose a surveillance"):
        step(flagged, "hand_on", version=1, recipient="nobody")
    step(flagged, "note", "bo", version=0)
    step(flagged, "hand_on", version=2, recipient="bo")
    with pytest.raises(FloorError, match="empty"):
        step(flagged, "confirm", "bo", 3, text=" \r\n")
    step(flagged, "confirm", "bo", 3)
    with pytest.raises(FloorError, match="reopen it first"):
        step(flagged, "dismiss", "bo", 4)
    step(flagged, "reopen", version=4)
    trail = [f"{row['who']} {row['action']}" for row in flagged.rows(schema.trail)]
    assert trail == ["ann take", "bo note", "ann hand_on", "bo confirm", "ann reopen"]


def test_of_operators_who_decide_at_once_one_wins_and_the_others_are_told(flagged):
    together = threading.Barrier(4)

    def decide(who):
        together.wait()
        try:
            step(flagged, "confirm", who)
        except Conflict:
            return None
        return who

    with ThreadPoolExecutor(4) as operators:
        winners = [who for who in operators.map(decide, "abcd") if who]
    assert winners == [row["who"] for row in flagged.rows(schema.trail)] and len(winners) == 1


def test_the_database_itself_refuses_to_change_the_record(flagged):
    step(flagged, "confirm")
    with flagged.database.writing() as connection:
        record(connection, "ann", "viewed", "incident 1", 0)
    for statement in (
        *("UPDATE trail SET who = 'bo'", "DELETE FROM trail", "DELETE FROM incidents"),
        *("UPDATE access_log SET who = 'bo'", "DELETE FROM access_log", "UPDATE entries SET body = ''"),
    ):
        with pytest.raises(DBAPIError, match="part of the record"), flagged.database.writing() as connection:
            connection.execute(text(statement))


def test_retention_never_removes_what_an_open_or_confirmed_incident_rests_on(rig):
    table = rig.table()
    for number, words in enumerate([OVERDRAW] * 4 + [PLAYER_WINS], 1):
        table.play(words)
        table.keep(number, [b"picture %d" % number])
    rig.run(5)
    for incident, action in ((2, "take"), (3, "confirm"), (4, "dismiss")):
        step(rig, action, incident=incident)

    def after(days):
        with rig.database.writing() as connection:
            Retention(round_days=90, picture_days=7).sweep(connection, rig.now.wall_s + days * DAY_S)
        pictured = [row["round"] for row in rig.rows(schema.pictures) if row["jpeg"]]
        return pictured, [row["number"] for row in rig.rows(schema.rounds)]

    assert after(6) == ([1, 2, 3, 4, 5], [1, 2, 3, 4, 5])
    assert after(8) == ([1, 2, 3], [1, 2, 3, 4, 5])
    assert after(91) == ([1, 2, 3], [1, 2, 3])
    assert [row["status"] for row in rig.rows(schema.incidents)] == ["open", "taken", "confirmed"]
    assert [row["incident"] for row in rig.rows(schema.trail)] == [2, 3]
    assert {row["round"] for row in rig.rows(schema.entries)} == {1, 2, 3}

    table.play(PLAYER_WINS)
    rig.run()
    assert [row["number"] for row in rig.rows(schema.rounds)] == [1, 2, 3, 6] and not rig.alarms()
