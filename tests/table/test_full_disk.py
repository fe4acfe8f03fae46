"""A card is drawn while the disk takes nothing, and then the table is stopped."""

import psutil

from benchmarks.live import LiveTable
from benchmarks.servers import wait_for
from firmware_interface.events import Card
from table_controller.journal.reader import JournalReader
from table_controller.journal.reserve import RESERVE_BYTES
from table_controller.journal.writer import CommitError, Journal
from table_controller.table.config import load_config
from table_controller.table.service import TableService


def test_the_reserve_makes_room_for_the_last_commit(tmp_path, mosquitto, monkeypatch):
    reserve, commit = tmp_path / "reserve", Journal.commit

    def commit_once_there_is_room(journal):
        if journal.staged and reserve.exists():
            raise CommitError("The disk is full.")
        return commit(journal)

    flags = {"table.rules": "mkd", "table.data": tmp_path, "broker.url": mosquitto.url}
    with TableService(load_config(None, flags)) as table:
        wait_for(lambda: reserve.exists() and reserve.stat().st_blocks * 512 >= RESERVE_BYTES, "the reserve")
        monkeypatch.setattr(Journal, "commit", commit_once_there_is_room)
        table.put(Card("5D"))
        assert table.ask(lambda controller: controller.journal.staged)
    assert table.failure is None
    with JournalReader(tmp_path) as journal:
        entries = list(journal.entries())
    assert any(entry.kind == "shoe" and "5D" in entry.data.values() for entry in entries)
    assert entries[-1].kind == "checkpoint"


def test_what_cannot_be_recorded_is_said_and_the_exit_is_a_failure(tmp_path, mosquitto):
    with LiveTable(tmp_path, mosquitto.url) as table:
        assert table.bus.command("bet", box=1, amount="100")["ok"]
        table.deal("TS", "9C", "6H")
        # The log is shorter than this, and the journal longer.
        psutil.Process(table.process.pid).rlimit(psutil.RLIMIT_FSIZE, (4000, 4000))
        table.draw("5D")
        table.bus.wait("status", lambda status: not status["journal"]["ok"])
        table.process.terminate()
        assert table.process.wait() == 2
    message = table.log.read_text().splitlines()[-1]
    assert all(words in message for words in ("round 1", "messages from the shoe, 1;"))
    assert not any(face in message for face in ("5D", "5♦"))
