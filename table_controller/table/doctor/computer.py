"""Will the disk take the journal, quickly, and is the clock right?"""

import shutil
import sqlite3
import subprocess
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from table_controller.journal import database
from table_controller.journal.entry import Entry
from table_controller.journal.reader import JournalReader
from table_controller.table.config import TableConfig
from table_controller.table.doctor.finding import Finding, Verdict

LEAST_FREE_MB = 500
SLOW_COMMIT_MS = 10
_COMMITS = 100
_LONGEST_TRIAL_S = 3
_CLOCK_SLACK_S = 60


def check_disk(config: TableConfig) -> Iterator[Finding]:
    data = config.data.absolute()
    try:
        # The data folder is not made here: made by the wrong user, it would lock the service out.
        folder = next(each for each in (data, *data.parents) if each.exists())
        free_mb = shutil.disk_usage(folder).free // 1_000_000
        commits_ms = _time_commits(folder)
    except (OSError, sqlite3.Error, database.JournalError) as error:
        cause = getattr(error, "strerror", None) or error
        advice = "Make it a folder that belongs to the table's user, or set table.data."
        yield Finding("disk", Verdict.FAILED, f"Cannot write in {data} ({cause}). {advice}")
        return
    room = f"{free_mb:,} MB are free for {data}."
    if free_mb < LEAST_FREE_MB:
        yield Finding("disk", Verdict.FAILED, f"{room} Free at least {LEAST_FREE_MB} MB for the journal.")
    elif config.has_camera and free_mb < LEAST_FREE_MB + config.camera.evidence_budget_mb:
        yield Finding(
            "disk", Verdict.WARNING, f"{room} Pictures may fill it: lower camera.evidence_budget_mb."
        )
    else:
        yield Finding("disk", Verdict.OK, room)
    yield judge_commits(commits_ms)


def _time_commits(folder: Path) -> list[float]:
    """Durable commits to a scratch journal beside the real one."""
    with tempfile.TemporaryDirectory(prefix="doctor-", dir=folder) as scratch:
        path = Path(scratch, database.FILE_NAME)
        database.create(path)
        connection = database.connect(path, write=True)
        commits_ms: list[float] = []
        try:
            while len(commits_ms) < _COMMITS and sum(commits_ms) < 1000 * _LONGEST_TRIAL_S:
                started_s = time.perf_counter()
                connection.execute("INSERT INTO entries VALUES (NULL, '', 0, NULL, ?, '')", ["x" * 1000])
                commits_ms.append(1000 * (time.perf_counter() - started_s))
        finally:
            connection.close()
    return commits_ms


def judge_commits(commits_ms: list[float]) -> Finding:
    ranked = sorted(commits_ms)
    usual_ms, slow_ms = ranked[len(ranked) // 2], ranked[len(ranked) * 95 // 100]
    seen = f"A commit takes {usual_ms:.1f} ms, and one in twenty takes {slow_ms:.1f} ms or more."
    if slow_ms <= SLOW_COMMIT_MS:
        return Finding("commit time", Verdict.OK, seen)
    return Finding("commit time", Verdict.WARNING, f"{seen} Every card waits for one: use a local SSD.")


def check_clock(data: Path) -> Finding:
    behind_s = _last_entry_s(data) - time.time()
    if behind_s > _CLOCK_SLACK_S:
        return Finding(
            "clock",
            Verdict.FAILED,
            f"The clock is {behind_s / 60:,.0f} minutes behind the journal's last entry. "
            "Set the time, and check the clock's battery.",
        )
    now = time.strftime("It is %Y-%m-%d %H:%M:%S %Z")
    synchronised = _synchronised()
    if synchronised:
        return Finding("clock", Verdict.OK, f"{now}, kept by a time server.")
    state = "no time server keeps the clock" if synchronised is False else "no time server could be confirmed"
    advice = "Follow the CCTV's server (`timedatectl set-ntp true`), so that flags and footage agree."
    return Finding("clock", Verdict.WARNING, f"{now}, but {state}. {advice}")


def _last_entry_s(data: Path) -> float:
    """0 where there is no journal to compare with."""
    try:
        with JournalReader(data) as journal:
            last = journal.before()
        return Entry.parse(last.body).wall_s if last else 0
    except (OSError, ValueError, sqlite3.Error, database.JournalError):
        return 0


def _synchronised() -> bool | None:
    command = ["timedatectl", "show", "--property=NTPSynchronized", "--value"]
    try:
        answer = subprocess.run(command, capture_output=True, text=True, timeout=10)
    except (OSError, subprocess.TimeoutExpired):
        return None
    return {"yes": True, "no": False}.get(answer.stdout.strip())
