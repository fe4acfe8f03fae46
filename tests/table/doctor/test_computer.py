import shutil
import time
from types import SimpleNamespace

import pytest

from table_controller.journal.entry import Kind
from table_controller.journal.writer import Journal, Now
from table_controller.table.config import load_config
from table_controller.table.doctor.computer import check_clock, check_disk, judge_commits


def test_the_disk_is_tried_and_left_as_it_was(tmp_path):
    _, commits = check_disk(load_config(None, {"table.data": tmp_path / "not/yet"}))
    assert "A commit takes" in commits.message
    assert list(tmp_path.iterdir()) == []


def test_a_data_folder_that_is_a_file(tmp_path):
    (tmp_path / "data").touch()
    [finding] = check_disk(load_config(None, {"table.data": tmp_path / "data"}))
    assert (finding.verdict, "table.data" in finding.message) == ("failed", True)


@pytest.mark.parametrize(("free_mb", "verdict"), [(100, "failed"), (2000, "warning"), (9000, "ok")])
def test_free_space_must_hold_the_journal_and_the_pictures(tmp_path, monkeypatch, free_mb, verdict):
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=free_mb * 1_000_000))
    assert (
        next(check_disk(load_config(None, {"table.data": tmp_path, "camera.source": "0"}))).verdict == verdict
    )


def test_one_slow_commit_is_forgiven_but_not_ten():
    assert judge_commits([1] * 99 + [80]).verdict == "ok"
    assert judge_commits([1] * 90 + [80] * 10).verdict == "warning"


@pytest.mark.parametrize(("answer", "verdict"), [("yes", "ok"), ("no", "warning"), (None, "warning")])
def test_the_clock_needs_a_time_server(tmp_path, monkeypatch, answer, verdict):
    if answer:
        (tmp_path / "timedatectl").write_text(f"#!/bin/sh\necho {answer}\n")
        (tmp_path / "timedatectl").chmod(0o755)
    monkeypatch.setenv("PATH", str(tmp_path))
    assert check_clock(tmp_path).verdict == verdict


def test_a_clock_behind_the_journal_fails(tmp_path):
    with Journal(tmp_path) as journal:
        journal.append(Kind.STOP, {}, Now(0, time.time() + 86_400), shoe=1, round_number=1)
        journal.commit()
    finding = check_clock(tmp_path)
    assert (finding.verdict, "minutes behind" in finding.message) == ("failed", True)
