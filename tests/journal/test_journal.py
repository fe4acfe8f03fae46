import os
import shutil
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from table_controller.journal import backup
from table_controller.journal.database import JournalDamagedError, JournalError
from table_controller.journal.entry import Kind
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import verify
from table_controller.journal.writer import CommitError, Journal, Now

NOW = Now(1.0, 1_800_000_000.0)


def write(journal, count, kind=Kind.SHOE):
    for number in range(count):
        journal.append(kind, {"n": number}, NOW, 1, 1)
    return journal.commit()


def written(folder, count=10):
    with Journal(folder) as journal:
        write(journal, count)
        journal.save_cursors({})
    return folder


def tamper(folder, script):
    connection = sqlite3.connect(folder / "journal.sqlite3")
    connection.executescript(f"DROP TRIGGER no_update; DROP TRIGGER no_delete; {script}")
    connection.close()


def test_the_chain_goes_on_across_openings(tmp_path):
    written(written(tmp_path))
    verdict = verify(tmp_path)
    assert (verdict.fault, verdict.entries, verdict.last.seq) == (None, 20, 20)
    with JournalReader(tmp_path) as journal:
        assert len({entry.journal for entry in journal.entries()}) == 1


def test_staged_entries_are_nowhere_until_committed(tmp_path):
    with Journal(tmp_path) as journal, JournalReader(tmp_path) as reader:
        journal.append(Kind.SHOE, {}, NOW, 1, 1)
        assert list(reader.entries()) == []
        journal.commit()
        assert [entry.seq for entry in reader.entries()] == [1]


@pytest.mark.parametrize(
    "statement",
    [
        "UPDATE entries SET body = ''",
        "DELETE FROM entries",
        "INSERT OR REPLACE INTO entries VALUES (1, 'shoe', 1, NULL, '', '')",
    ],
)
def test_it_is_append_only(tmp_path, statement):
    with Journal(written(tmp_path)) as journal, pytest.raises(sqlite3.IntegrityError):
        journal.connection.execute(statement)


@pytest.mark.parametrize(
    ("script", "fault"),
    [
        ("UPDATE entries SET body = replace(body, '\"n\":3', '\"n\":4')", "entry 4 has been changed"),
        ("UPDATE entries SET body = body || 'x' WHERE seq = 4", "entry 4 has been changed"),
        ("UPDATE entries SET body = CAST(body AS BLOB) WHERE seq = 4", "entry 4 has been changed"),
        ("UPDATE entries SET hash = 'x' WHERE seq = 4", "entry 4 has been changed"),
        ("UPDATE entries SET kind = 'result' WHERE seq = 4", "entry 4 has been changed"),
        ("UPDATE entries SET round = 2 WHERE seq = 10", "entry 10 has been changed"),
        ("DELETE FROM entries WHERE seq = 1", "entry 1 is missing"),
        ("DELETE FROM entries WHERE seq = 4", "entry 4 is missing"),
        ("DELETE FROM entries WHERE seq > 8", "entry 9 is missing"),
        (
            "UPDATE entries SET seq = -seq WHERE seq IN (4, 5);"
            " UPDATE entries SET seq = 9 + seq WHERE seq < 0",
            "entry 4 is out of order",
        ),
        ("DROP TABLE entries", "entry 1 cannot be read"),
    ],
)
def test_verify_names_the_first_bad_entry_and_the_table_will_not_build_on_it(tmp_path, script, fault):
    tamper(written(tmp_path), script)
    assert verify(tmp_path).fault.startswith(fault)
    if "kind =" not in script and "round =" not in script:
        with pytest.raises(JournalDamagedError):
            Journal(tmp_path)


@settings(max_examples=40)
@given(seq=st.integers(1, 10), place=st.integers(1, 100), letter=st.sampled_from('#0"é '))
def test_no_single_edit_goes_unseen(tmp_path_factory, seq, place, letter):
    folder = written(tmp_path_factory.mktemp("journal"))
    edited = f"substr(body, 1, {place}) || '{letter}' || substr(body, {place + 1})"
    tamper(folder, f"UPDATE entries SET body = {edited} WHERE seq = {seq}")
    assert verify(folder).fault.startswith(f"entry {seq} ")


@pytest.mark.parametrize("content", [b"", b"not a database" * 500])
def test_a_damaged_file_is_reported_and_left_alone(tmp_path, content):
    path = tmp_path / "journal.sqlite3"
    path.write_bytes(content)
    with pytest.raises(JournalDamagedError, match="journal restore"):
        Journal(tmp_path)
    assert path.read_bytes() == content
    assert "cannot be read" in verify(tmp_path).fault


def test_a_later_version_s_journal_is_not_opened(tmp_path):
    tamper(written(tmp_path), "PRAGMA user_version = 2")
    with pytest.raises(JournalError, match="later version"):
        Journal(tmp_path)


def test_one_folder_has_one_writer(tmp_path):
    with Journal(tmp_path), pytest.raises(JournalError, match="another controller"):
        Journal(tmp_path)


def test_a_full_disk_loses_nothing(tmp_path):
    with Journal(tmp_path) as journal:
        journal.connection.execute("PRAGMA max_page_count = 1")
        with pytest.raises(CommitError, match="full"):
            write(journal, 500)
        assert journal.head.seq == 0
        journal.connection.execute("PRAGMA max_page_count = 100000")
        assert len(journal.commit()) == 500
    assert verify(tmp_path).fault is None


def test_pictures_are_held_to_their_hashes(tmp_path):
    picture = tmp_path / "a.jpg"
    picture.write_bytes(b"abc")
    digest = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    with Journal(tmp_path) as journal:
        journal.append(Kind.EVIDENCE, {"pictures": [{"name": "a.jpg", "sha256": digest}]}, NOW, 1, 1)
        journal.commit()
        assert verify(tmp_path, tmp_path.joinpath).fault is None
        picture.write_bytes(b"abd")
        assert "a.jpg, recorded in entry 1, has been changed" in verify(tmp_path, tmp_path.joinpath).fault
        picture.unlink()
        assert "is missing" in verify(tmp_path, tmp_path.joinpath).fault
        journal.append(Kind.PRUNED, {"names": ["a.jpg"]}, NOW, 1, 1)
        journal.commit()
        assert verify(tmp_path, tmp_path.joinpath).fault is None


def test_a_backup_of_a_live_journal_restores_as_a_new_epoch(tmp_path):
    copy = tmp_path / "copy.sqlite3"
    with Journal(tmp_path / "live") as journal:
        write(journal, 300)
        assert backup.back_up(tmp_path / "live", copy).entries == 300
        write(journal, 50)
    epoch = backup.restore(copy, tmp_path / "new", "disk failed", NOW)
    assert (epoch.epoch, epoch.data["after_seq"]) == (2, 300)
    assert epoch.seq > 350
    with Journal(tmp_path / "new") as journal:
        assert write(journal, 1)[0].epoch == 2
    verdict = verify(tmp_path / "new")
    assert (verdict.fault, verdict.entries) == (None, 302)


def test_backup_and_restore_overwrite_nothing_and_take_nothing_damaged(tmp_path):
    folder, copy = written(tmp_path / "live"), tmp_path / "copy"
    backup.back_up(folder, copy)
    with pytest.raises(JournalError, match="there already"):
        backup.back_up(folder, copy)
    with pytest.raises(JournalError, match="never overwritten"):
        backup.restore(copy, folder, "", NOW)
    tamper(folder, "DELETE FROM entries WHERE seq = 3")
    with pytest.raises(JournalError, match="entry 3 is missing"):
        backup.restore(folder / "journal.sqlite3", tmp_path / "new", "", NOW)
    assert not (tmp_path / "new" / "journal.sqlite3").exists()


@pytest.mark.parametrize("files", [[""], ["", "-wal"], ["", "-wal", "-shm"]])
def test_a_read_only_copy_can_be_verified(tmp_path, files):
    with tempfile.TemporaryDirectory() as name, Journal(tmp_path) as journal:
        copy = Path(name)
        for _ in range(3):
            journal.append(Kind.STOP, {}, Now(0, 0), 1, 1)
        journal.commit()
        if "-wal" not in files:
            journal.tidy()
        for ending in files:
            shutil.copy(f"{journal.path}{ending}", copy)
        for path in (*copy.iterdir(), copy):
            path.chmod(0o555)
        user = os.geteuid()
        # Root may write anywhere.
        os.seteuid(user or 65534)
        try:
            verdict = verify(copy)
        finally:
            os.seteuid(user)
            copy.chmod(0o700)
    assert (verdict.fault, verdict.entries) == (None, 3)
