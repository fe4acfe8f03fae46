import pytest

from table_controller.bus.payloads import Status
from table_controller.floor import schema
from table_controller.floor.errors import FloorError
from table_controller.floor.pit import Pit, read_about, read_holds
from table_controller.journal.entry import Kind
from table_controller.table.records import flag_payload
from tests.floor.rig import OVERDRAW

BEAT = Status(online=True).encode()


def tell(pit, table, now_s):
    pit.hear(table.name, "status", BEAT, now_s, table.rig.now.wall_s)
    pit.hear(table.name, "state", table.controller.state.encode(), now_s, table.rig.now.wall_s)
    for entry in table.journal.of_kind(Kind.FLAG):
        pit.hear(table.name, "flags", flag_payload(entry, table.name).encode(), now_s, 0)


def test_a_table_is_held_then_silent_then_retired(rig):
    pit, table = Pit(), rig.table()
    table.play(OVERDRAW)
    tell(pit, table, 100)
    tile = pit.changed_tiles(103)["T1"]
    assert (tile["attention"], tile["waited_s"], tile["round"]["hands"][0]["total"]) == ("held", 3, 20)
    assert "4♦" in tile["errors"][0]["message"]

    pit.hear("T1", "status", BEAT, 103, 0)
    assert pit.changed_tiles(104) == {}, "a heartbeat alone redraws nothing"
    tile = pit.changed_tiles(110)["T1"]
    assert (tile["attention"], tile["waited_s"]) == ("silent", 7)

    table.rule(1, "burn")
    tell(pit, table, 111)
    assert pit.changed_tiles(111)["T1"]["attention"] is None
    pit.hear("T1", "status", b'{"online": false}', 112, 0)
    assert pit.changed_tiles(112)["T1"]["attention"] == "silent"
    pit.hear("T1", "status", b"", 113, 0)
    assert pit.changed_tiles(113) == {"T1": None}


def test_after_a_restart_the_archive_gives_each_hold_its_mistake_and_time_and_a_table_its_name(rig):
    table = rig.table()
    table.play(OVERDRAW)
    rig.now_s += 500
    table.play(OVERDRAW.replace("4D", "3C"))
    rig.run(1)
    pit, wall_s = Pit(), rig.now.wall_s
    pit.hear("T1", "state", table.controller.state.encode(), 0, wall_s)
    with rig.database.reading() as connection:
        pit.set_holds("T1", read_holds(connection, pit.unexplained)["T1"], 0, wall_s)
        pit.set_archived("T1", read_about(connection, pit.nameless)["T1"])
    tile = pit.changed_tiles(0)["T1"]
    assert tile["waited_s"] == wall_s - rig.rows(schema.incidents)[0]["at_s"] > 500
    first, second = tile["errors"]
    assert (first["round"], "4♦" in first["message"], second["round"], "3♣" in second["message"]) == (
        1,
        True,
        2,
        True,
    )
    assert (tile["table"]["name"], tile["table"]["currency"]) == ("Blackjack T1", "EUR")


def test_a_closed_table_that_is_switched_off_needs_nobody(rig):
    pit, table = Pit(), rig.table()
    table.key(do="table", mode="closed")
    tell(pit, table, 0)
    assert pit.changed_tiles(1000)["T1"]["attention"] is None


def test_a_repeated_heartbeat_revives_a_table_and_a_changed_one_is_read():
    pit = Pit()
    for now_s, online, called, attention in (
        (0, True, False, None),
        (1, False, False, "silent"),
        (2, True, False, None),
        (3, True, True, "called"),
    ):
        status = Status(online=online, supervisor_called=called, wall_s=1e9 + now_s)
        pit.hear("T1", "status", status.encode(), now_s, 0)
        assert pit.changed_tiles(now_s)["T1"]["attention"] == attention


def test_a_silent_flag_never_reaches_the_pit(rig):
    pit, table = Pit(), rig.table(shadow=True)
    table.play(OVERDRAW)
    tell(pit, table, 0)
    tile = pit.changed_tiles(0)["T1"]
    assert list(table.journal.of_kind(Kind.FLAG)) and (tile["attention"], tile["errors"]) == (None, [])


@pytest.mark.parametrize("leaf", ["state", "status", "flags"])
@pytest.mark.parametrize("payload", [b"{}", b"\xff", b"[]", b" " * 300_000], ids=len)
def test_a_bad_message_makes_no_tile(leaf, payload):
    pit = Pit()
    with pytest.raises(FloorError, match=leaf):
        pit.hear("T1", leaf, payload, 0, 0)
    assert pit.changed_tiles(0) == {}
