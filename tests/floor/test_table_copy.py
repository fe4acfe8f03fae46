"""The floor's copy of a journal, made into a table again."""

import pytest

from table_controller.floor import schema
from table_controller.floor.errors import FloorError
from table_controller.floor.retention import DAY_S, Retention
from table_controller.floor.table_copy import write_copy
from table_controller.journal import backup
from table_controller.journal.verify import verify
from table_controller.table.replay import replay
from tests.floor.rig import OVERDRAW, PLAYER_WINS, SUPERVISOR


def replace(rig, dead, name, **settings):
    rig.run(3)
    rig.tables.remove(dead)
    dead.journal.close()
    with rig.database.reading() as connection:
        write_copy(connection, "T1", rig.folder / f"{name}.backup")
    backup.restore(rig.folder / f"{name}.backup", rig.folder / name, "Replaced", rig.now)
    return rig.table(folder=rig.folder / name, **settings)


def test_the_copy_is_the_journal_and_passes_over_what_a_restore_left_behind(rig):
    table = rig.table()
    table.play(OVERDRAW)
    backup.back_up(table.folder, rig.folder / "early.backup")
    table.play(PLAYER_WINS)
    rig.run(3)
    rig.tables.pop().journal.close()
    backup.restore(rig.folder / "early.backup", rig.folder / "second", "Restored", rig.now)
    table = rig.table(folder=rig.folder / "second")
    table.play(f"shuffle 7D {PLAYER_WINS}")
    entries = table.entries()

    table = replace(rig, table, "third")
    assert table.entries()[: len(entries)] == entries and list(table.controller.referee.held) == [1]
    table.play(f"shuffle 7D {PLAYER_WINS}")
    rig.run(6)
    assert verify(table.folder).fault is None
    assert rig.archived()[-1] == table.entries()[-1] and rig.alarms() == {"journal_restored"}


def test_a_journal_whose_start_has_passed_the_retention_period_is_restored_from_there_on(rig):
    table = rig.table()
    table.play(PLAYER_WINS)
    rig.now_s += 10 * DAY_S
    table.play(PLAYER_WINS)
    rig.run(3)
    with rig.database.writing() as connection:
        Retention(round_days=5).sweep(connection, rig.now.wall_s)
        with pytest.raises(FloorError, match="restore the table's own backup"):
            write_copy(connection, "T1", rig.folder / "no checkpoint")
    table.controller.stop(rig.now)
    table.play(OVERDRAW)

    table = replace(rig, table, "new")
    verdict = verify(table.folder)
    assert verdict.fault is None and verdict.first_seq > 1 and list(table.controller.referee.held) == [3]
    assert {each.difference for each in replay(table.journal)} == {None}


def test_a_hole_card_that_was_down_when_the_computer_died_is_typed_and_later_ones_are_sealed_anew(rig):
    table = rig.table(rules="las-vegas")
    table.play("bet:1:100 TS 9H QS 8C stand:1")
    table = replace(rig, table, "new", rules="las-vegas")
    referee = table.controller.referee
    assert not referee.result(1).payouts and referee.result(1).dealer.cards == ("9H",)
    table.rule(1, "finish")
    table.play("reveal")
    table.key(SUPERVISOR, do="face", round=1, card_number=4, card="8C")
    table.key(SUPERVISOR, do="confirm", round=1)
    table.play("shuffle 7D bet:1:100 TS 9H 8S KC stand:1 reveal confirm")
    rig.run(6)
    assert [row["house_net"] for row in rig.rows(schema.rounds)] == [-100, 100]
