import json
import random
import shutil
from dataclasses import replace
from decimal import Decimal

import pytest

from table_controller.bus.client import Message
from table_controller.bus.replication import Entries, StoredEntry
from table_controller.floor import schema
from table_controller.floor.chain import Follower
from table_controller.floor.ingest import Ingest
from table_controller.floor.review import flag_round
from table_controller.journal.backup import back_up, restore
from table_controller.journal.entry import FIRST_HASH, Entry, link
from tests.floor.rig import OVERDRAW, PLAYER_WINS, START_S


def nothing(_messages):
    return []


def test_a_round_its_flag_and_its_ruling_are_filed(rig):
    table = rig.table()
    table.play(f"dealer {PLAYER_WINS} {OVERDRAW}")
    rig.run(1)
    assert [row["status"] for row in rig.rows(schema.rounds)] == ["settled", "held"]
    table.rule(2, "burn")
    rig.run()

    assert rig.archived() == table.entries()
    dealt = [(r["dealer"], r["status"], r["house_net"], r["since_last_s"]) for r in rig.rows(schema.rounds)]
    assert dealt == [("D1", "settled", Decimal(-100), None), ("D1", "settled", Decimal(-100), 8)]
    [flag] = rig.rows(schema.incidents)
    assert (flag["code"], flag["round"], flag["dealer"], flag["box"]) == ("dealer_overdraw", 2, "D1", 1)
    assert (flag["house_gain"], flag["favours"], flag["currency"]) == (Decimal(200), "house", "EUR")
    assert (flag["ruling"]["action"], flag["ruling"]["by"]) == ("burn", "S1")
    assert flag["status"] == "open", "a ruling at the table never closes the review"


def test_with_no_stakes_the_odds_say_whom_a_mistake_favours(rig):
    rig.table().play(OVERDRAW.replace(":100", "").replace("4D", "KD").replace("QS", "6S"))
    rig.run(1)
    [flag] = rig.rows(schema.incidents)
    assert (flag["house_gain"], flag["favours"]) == (None, "player")


@pytest.mark.parametrize("seed", range(3))
def test_lost_repeated_and_late_messages_lose_nothing_and_raise_no_alarm(rig, seed):
    chance, delayed = random.Random(seed), {True: [], False: []}

    def wire(messages):
        if not messages:
            return []
        waiting = delayed[messages[0].topic.endswith("request")]
        waiting += [message for message in messages for _ in range(chance.choice([0, 1, 1, 2]))]
        chance.shuffle(waiting)
        return [waiting.pop() for _ in range(chance.randint(0, len(waiting)))]

    tables = [rig.table("T1"), rig.table("T2")]
    for number in range(1, 5):
        for table in tables:
            for word in OVERDRAW.split():
                table.play(word)
                rig.run(1, wire) if chance.random() < 0.4 else None
            table.keep(number, [b"one %d" % number, b"two %d" % number])
        if number == 2:
            rig.ingest = Ingest(rig.database)
    rig.run(30)

    chains = {row["table_id"]: row["id"] for row in rig.rows(schema.chains)}
    assert [rig.archived(chains[table.name]) for table in tables] == [table.entries() for table in tables]
    assert [row["code"] for row in rig.rows(schema.incidents)] == ["dealer_overdraw"] * 8
    assert [row["copy"] for row in rig.rows(schema.pictures)] == ["held"] * 16


def test_a_floor_that_was_away_catches_up_in_batches_with_the_pictures(rig):
    table = rig.table()
    table.play(f"{PLAYER_WINS} " * 40 + OVERDRAW)
    table.keep(41, [b"first", b"second"])
    rig.run(3, nothing)
    assert rig.archived() == []
    rig.now_s += 86_400
    rig.run()
    assert len(table.entries()) > 500 and rig.archived() == table.entries()
    assert [row["jpeg"] for row in rig.rows(schema.pictures)] == [b"first", b"second"]
    assert rig.alarms() == set()


def test_two_floors_following_one_table_archive_it_once(rig):
    table, second = rig.table(), Ingest(rig.database)

    def both(messages):
        second.step([message for message in messages if not message.topic.endswith("request")], rig.now_s)
        return messages

    table.play(OVERDRAW)
    rig.run(6, both)
    assert rig.archived() == table.entries()
    assert [row["code"] for row in rig.rows(schema.incidents)] == ["dealer_overdraw"]


@pytest.mark.parametrize("database_url", ["postgresql"], indirect=True)
def test_losing_the_race_to_add_a_table_is_no_alarm(rig, monkeypatch):
    tables, add = [rig.table(name) for name in ("T1", "T2", "T3")], Follower._add
    for table in tables:
        table.play(PLAYER_WINS)
        table.pump([])
    unmet = {name: [m for m in rig.in_flight if f"/{name}/" in m.topic] for name in ("T1", "T2", "T3")}

    def add_second(follower, chain):
        if messages := unmet.pop(follower.table, None):
            Ingest(rig.database).step(messages, rig.now_s)
        return add(follower, chain)

    monkeypatch.setattr(Follower, "_add", add_second)
    rig.run(2)
    assert not unmet
    assert rig.alarms() == set()
    assert len(rig.rows(schema.entries)) == sum(len(table.entries()) for table in tables)


@pytest.mark.parametrize("away_for", [0, 8])
def test_a_rewritten_journal_is_kept_beside_the_original(rig, away_for):
    table = rig.table()
    table.play(f"{PLAYER_WINS} " * 8)
    rig.run(1)
    original = rig.archived()
    table.tamper("UPDATE entries SET body = replace(body, '100', '500') WHERE round = 2", rehash=True)
    table.play(f"{PLAYER_WINS} " * away_for)
    rig.run(3 if away_for else 0, nothing)
    rig.run(20)

    assert "journal_rewritten" in rig.alarms()
    assert rig.archived(1) == original
    fork = rig.archived(2)
    assert json.loads(fork[0][1])["round"] == 2 and fork == table.entries()[-len(fork) :]
    assert rig.rows(schema.rounds, chain=1, number=2)[0]["house_net"] == -100


def test_a_cut_off_journal_raises_an_alarm_and_later_flags_still_arrive(rig):
    table = rig.table()
    table.play(f"{PLAYER_WINS} {OVERDRAW}")
    rig.run(1)
    table.tamper("DELETE FROM entries WHERE round >= 2")
    table.play(OVERDRAW)
    rig.run()
    assert "journal_rewritten" in rig.alarms()
    assert [row["chain"] for row in rig.rows(schema.incidents, code="dealer_overdraw")] == [1, 2]


def test_a_journal_that_is_only_shorter_raises_one_alarm(rig):
    table = rig.table()
    table.play(PLAYER_WINS)
    rig.run(1)
    for now_s in range(100, 120, 5):
        short = Entries(journal=table.journal.id, after=table.journal.head.seq, head=3, entries=[])
        rig.ingest.step([Message("casino/journal/T1/entries", short.encode())], now_s)
    assert [row["code"] for row in rig.rows(schema.incidents)] == ["journal_cut_off"]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET body = replace(body, 'QS', 'AS') WHERE round = 2",
        "DELETE FROM entries WHERE seq = 25",
    ],
)
def test_a_journal_changed_before_the_floor_saw_it_is_reported_and_followed_on(rig, statement):
    table = rig.table()
    table.play(PLAYER_WINS)
    rig.run(1)
    table.play(PLAYER_WINS)
    table.tamper(statement)
    table.play(OVERDRAW)
    rig.run()
    assert rig.alarms() == {"journal_broken"}
    assert rig.archived() == table.entries()


def test_a_restored_backup_is_reported_and_keeps_its_live_shoe_secret(rig, tmp_path):
    table = rig.table()
    table.play(PLAYER_WINS)
    back_up(table.folder, tmp_path / "copy")
    table.play(f"{PLAYER_WINS} shuffle 2C {PLAYER_WINS} shuffle 2C")
    rig.run(1)
    before = rig.archived()
    table.journal.close()
    shutil.rmtree(table.folder)
    restore(tmp_path / "copy", table.folder, "The disk failed", rig.now)
    table.open()
    table.play(f"burn 7D {PLAYER_WINS}")
    rig.run()
    assert rig.alarms() == {"journal_restored"}
    assert set(rig.archived()) == {*before, *table.entries()}
    assert rig.dossier(rig.rows(schema.rounds)[-1]["number"]).sealed


@pytest.mark.parametrize("cloned", [False, True])
def test_two_tables_with_one_id_are_reported_and_both_archived(rig, tmp_path, cloned):
    first, other = rig.table("T1"), rig.table("T2")
    rig.run(1)
    if cloned:
        shutil.copytree(first.folder, tmp_path / "clone")
    twin = rig.table("T1", tmp_path / "clone")
    for _ in range(2):
        for table in (first, twin, other):
            table.play(OVERDRAW)
            rig.run(3)
    rig.run()
    assert "duplicate_table" in rig.alarms()
    assert {row["table_id"] for row in rig.rows(schema.incidents, severity="alarm")} == {"T1"}
    assert len(rig.rows(schema.incidents, code="dealer_overdraw")) == 6
    assert len(rig.rows(schema.chains)) == 3
    assert rig.archived(2) == other.entries()


def chained(*bodies):
    stored, previous = [], FIRST_HASH
    for seq, body in enumerate(bodies, 1):
        previous = link(previous, body)
        stored.append(StoredEntry(seq=seq, body=body, hash=previous))
    return Entries(journal="j", after=0, head=len(stored), entries=stored).encode()


def odd(**fields):
    return chained(replace(Entry("j", 1, 1, START_S, 0, "flag", 1, 1, {}), **fields).body())


def test_bad_messages_are_reported_and_harm_no_other_table(rig):
    bad = [
        *(b"", b"\xff\xfe", b"[" * 100_000, b"{}", b'{"journal": 5}', b" " * 3_000_000),
        Entries(journal="j", after=0, head=2**70, entries=[]).encode(),
        Entries(journal="\x00", after=0, head=0, entries=[]).encode(),
        Entries(journal="j", after=5, head=5, entries=[StoredEntry(seq=1, body="", hash="")]).encode(),
        *(chained("not JSON \x00"), odd(), odd(round=2**70), odd(wall_s=float("nan")), odd(wall_s="noon")),
        *(
            odd(kind=kind, data={"line": 5, "pictures": [1], "names": 1})
            for kind in ("event", "evidence", "pruned")
        ),
        *(odd(kind=kind) for kind in ("start", "result", "health", ["list"])),
    ]
    table = rig.table()
    table.play(PLAYER_WINS)
    rig.in_flight += [Message(f"casino/journal/bad{n}/entries", payload) for n, payload in enumerate(bad)]
    rig.in_flight += [Message("casino/journal/no id/head", b"{}")]
    rig.run(1)
    reported = {row["table_id"] for row in rig.rows(schema.incidents, code="bad_message")}
    assert reported == {"", *(f"bad{n}" for n in range(len(bad)))}
    assert rig.archived(rig.rows(schema.chains, table_id="T1")[0]["id"]) == table.entries()


def test_a_changed_or_missing_picture_raises_an_alarm(rig):
    table = rig.table()
    table.play(OVERDRAW)
    table.keep(1, [b"kept", b"changed", b"gone"])
    table.pictures["r1-1.jpg"] = b"retouched"
    del table.pictures["r1-2.jpg"]
    rig.run(4)
    held = [(row["copy"], row["jpeg"]) for row in rig.rows(schema.pictures)]
    assert held == [("held", b"kept"), ("changed", None), ("lost", None)]
    assert rig.alarms() == {"picture_changed", "picture_lost"}


def test_a_round_flagged_by_hand_is_asked_for_until_the_table_keeps_it(rig):
    table = rig.table()
    table.play(PLAYER_WINS)
    rig.run(1)
    with rig.database.writing() as connection:
        for _ in range(2):
            flag_round(
                connection, rig.rows(schema.rounds)[0], "pit", "The player disputes it", rig.now.wall_s
            )
    rig.run(8)
    assert table.kept == [1, 1] and len(rig.rows(schema.incidents)) == 1
    table.keep(1, [b"one", b"two"])
    rig.run()
    assert table.kept == [1, 1]
