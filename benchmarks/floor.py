"""The floor under 50 and 1,000 simulated tables, through Mosquitto, with its queue open in Chromium."""

import argparse
import gc
import os
import shutil
import tempfile
import time
from contextlib import ExitStack, closing, suppress
from pathlib import Path

import psutil
from playwright.sync_api import Page, sync_playwright
from sqlalchemy import select

from benchmarks.figures import Figure, percentile, show
from benchmarks.floor_process import SIGN_IN, FloorProcess
from benchmarks.floor_tables import Commit, Tables, record
from benchmarks.postgres import Postgres
from benchmarks.servers import Mosquitto
from table_controller.bus.client import Broker
from table_controller.floor.schema import Copy, incidents, pictures

WARM_UP_S = 10  # All the tables start in one second, which no casino's do.
CORES = sorted(os.sched_getaffinity(0))
CATCH_UP_WITHIN_S = 30
_WATCH_ROWS = """() => {
  window.shown = {};
  new MutationObserver(() => requestAnimationFrame(() => {
    for (const row of document.querySelectorAll("tr.open, tr.noted")) {
      shown[row.dataset.incident] ??= Date.now();
    }
  })).observe(document.getElementById("rows"), { childList: true, subtree: true });
}"""


def measure(sizes: tuple[int, ...] = (50, 1000), seconds: float = 25, postgres: bool = False) -> list[Figure]:
    # A mistake in every second round, so that a short run has flags enough to time.
    recording = record(rounds=24, mistake_every=2)
    with sync_playwright() as playwright:
        program = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])
        return [
            each for size in sizes for each in _run(browser.new_page(), recording, size, seconds, postgres)
        ]


def is_complete(floor: FloorProcess, tables: Tables) -> bool:
    """Let the tables stop dealing, and wait for the archive to hold all that they wrote."""
    for _ in range(CATCH_UP_WITHIN_S):
        tables.run(1, dealing=False)
        with floor.database.reading() as connection:
            missing = connection.scalar(select(pictures.c.id).where(pictures.c.copy != Copy.HELD).limit(1))
            alarm = connection.scalar(select(incidents.c.id).where(incidents.c.severity == "alarm").limit(1))
        if floor.heads() == tables.heads and not missing:
            return alarm is None
    return False


def _run(page: Page, recording: list[Commit], size: int, seconds: float, postgres: bool) -> list[Figure]:
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        url = running.enter_context(Postgres()).new_database() if postgres else None
        broker = running.enter_context(Mosquitto(folder / "mosquitto"))
        broker.configure("max_queued_messages 20000")  # as in hardware/mosquitto
        floor = running.enter_context(FloorProcess(broker.url, folder / "floor", url))
        running.callback(page.close)
        running.callback(os.sched_setaffinity, 0, CORES)
        page.request.post(f"{floor.url}/sign-in", form=dict(SIGN_IN))
        page.goto(f"{floor.url}/surveillance?status=")
        page.evaluate(_WATCH_ROWS)
        tables = running.enter_context(closing(Tables(Broker.from_url(broker.url), size, recording)))
        tables.prepare(WARM_UP_S + seconds)
        gc.freeze()
        process, load = psutil.Process(floor.process.pid), psutil.Process()
        # The floor has one core, and the load, the broker and the browser have the rest.
        for each in (load, *load.children(recursive=True)):
            with suppress(psutil.Error, OSError):
                for thread in each.threads():
                    os.sched_setaffinity(thread.id, CORES[-1:] if each == process else CORES[:-1] or CORES)
        tables.play(WARM_UP_S)

        heard = floor.messages_heard()
        started_s = time.time()
        process.cpu_percent(), load.cpu_percent()
        tables.behind_s = 0
        tables.play(seconds)
        cores, load_cores = process.cpu_percent() / 100, load.cpu_percent() / 100
        messages_a_s = (floor.messages_heard() - heard) / (time.time() - started_s)
        memory_mb, behind_s, slow_s = process.memory_info().rss / 1e6, tables.behind_s, tables.slow_s
        complete = is_complete(floor, tables)
        shown_ms = page.evaluate("shown")
        with floor.database.reading() as connection:
            raised = connection.execute(
                select(incidents.c.id, incidents.c.at_s).where(incidents.c.at_s >= started_s - slow_s)
            )
            delays_s = [
                shown_ms.get(str(flag), float("inf")) / 1000 - at_s - slow_s for flag, at_s in raised
            ] or [float("inf")]

    what = f"Floor, {size} simulated tables, {'PostgreSQL' if postgres else 'SQLite'}"
    p50_s, p99_s = percentile(delays_s, 0.5), percentile(delays_s, 0.99)
    kept = f"{'all' if complete else 'NOT all'} of {tables.entries:,} entries, with their pictures"
    cost = f"{cores / messages_a_s * 1e6:.0f} µs for each of {messages_a_s:,.0f} messages a second"
    return [
        Figure(
            f"{what}: the tables' pace",
            f"at worst {behind_s:.2f} s behind, on {load_cores:.2f} cores",
            "under 1 s",
            behind_s < 1,
        ),
        Figure(f"{what}: archived", kept, "all", complete),
        Figure(
            f"{what}: flag to screen",
            f"p50 {p50_s * 1000:.0f} ms, p99 {p99_s * 1000:.0f} ms ({len(delays_s)} flags)",
            "p99 at most 1 s",
            p99_s <= 1,
        ),
        Figure(
            f"{what}: processor",
            f"{cores:.2f} cores: {cost}",
            "at most 1",
            cores <= 1,
        ),
        Figure(f"{what}: memory", f"{memory_mb:.0f} MB", "under 500 MB", memory_mb < 500),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tables", type=int, nargs="+", default=[50, 1000])
    parser.add_argument("--seconds", type=float, default=25)
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    show(measure(tuple(options.tables), options.seconds, options.postgres))
