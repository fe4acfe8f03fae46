"""How soon a card is on the players' display: from its last serial byte to the frame that shows it."""

import argparse
import contextlib
import shutil
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path

from playwright.sync_api import Browser, Page, sync_playwright

from benchmarks.figures import Figure, percentile, show
from benchmarks.live import LiveTable
from benchmarks.servers import Mosquitto

TARGET_MS = 100
OPENING = "TS 9D KH 8C QD JS 9H 7H TC TD 9S QC 8H KS JD"
# An animation frame runs just before the frame is painted, and a timer set in it just after.
WATCH = """(cards) => {
    window.shown = new Promise((resolve) => new MutationObserver((_, observer) => {
        if (document.querySelectorAll(".card").length !== cards) return;
        observer.disconnect();
        requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
    }).observe(document.body, { childList: true, subtree: true }));
}"""
LANDED = "() => Promise.allSettled(document.getAnimations().map((each) => each.finished))"


@contextlib.contextmanager
def chromium() -> Iterator[Browser]:
    program = shutil.which("chromium") or shutil.which("chromium-browser")
    if program is None or Mosquitto.program() is None:
        raise SystemExit("This needs Chromium and Mosquitto. Install both, then run it again.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu"])


def _round_ms(table: LiveTable, page: Page) -> Iterator[float]:
    boxes = range(1, 8)
    table.bus.command("bets", stakes=[{"box": box, "amount": "100"} for box in boxes])
    for count, card in enumerate([*OPENING.split(), "KD"], 1):
        if card == "KD":
            for box in boxes:
                table.bus.command("stand", box=box)
            page.get_by_text("Dealer to play").wait_for()
        page.evaluate(WATCH, count)
        sent_ms = time.time() * 1000
        table.draw(card)
        yield page.evaluate("() => window.shown") - sent_ms
        # No dealer draws the next card before this one has landed.
        page.evaluate(LANDED)


def measure(rounds: int = 10) -> list[Figure]:
    with (
        chromium() as browser,
        tempfile.TemporaryDirectory() as folder,
        Mosquitto(Path(folder)) as broker,
        LiveTable(Path(folder), broker.url) as table,
    ):
        page = browser.new_page(viewport={"width": 1920, "height": 1080})
        page.goto(f"http://127.0.0.1:{table.http_port}/display")
        page.get_by_text("Place your bets").wait_for()
        times_ms = [taken_ms for _ in range(rounds) for taken_ms in _round_ms(table, page)]
    p50_ms, p99_ms = percentile(times_ms, 0.5), percentile(times_ms, 0.99)
    return [
        Figure(
            f"Serial byte to the painted display, seven boxes at 1080p, no GPU ({len(times_ms)} cards)",
            f"p50 {p50_ms:.0f} ms, p99 {p99_ms:.0f} ms",
            f"p99 at most {TARGET_MS} ms",
            p99_ms <= TARGET_MS,
        )
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10)
    show(measure(parser.parse_args().rounds))
