"""How fast `audit` is, that it scales, and how it compares with the `blackjack21` package on the same rounds.

Times are CPU seconds. The command is timed whole, in a process of its own, with its start-up and its JSON.
"""

import argparse
import os
import random
import subprocess
import sys
import tempfile
import time
import timeit
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.figures import Figure, show
from rigs.peer import PEER_RULES, PeerRound, peer_round
from table_controller.game.notation import parse_line
from table_controller.game.notation.audit import Audit
from table_controller.game.record.referee import Referee
from table_controller.game.sheet.rules import preset

TARGET_LINES_PER_S = 50_000
TARGET_FORK_US = 10
_HERE = Path(__file__).resolve().parents[1]


def _with_mistakes(rounds: list[PeerRound]) -> Iterator[str]:
    """The dealer overdraws in every fifth round. There is no hole card, so every version can read them."""
    yield "rules mkd split_second_cards=at_once"
    for number, played in enumerate(rounds, 1):
        yield from played.lines[:-1]
        yield from ["deal 5D dealer", "clear"] if number % 5 == 0 else ["clear"]


def _run_command(file: Path, checkout: Path = _HERE) -> tuple[float, float]:
    """CPU seconds and peak megabytes of `audit --json`."""
    command = [sys.executable, "-m", "table_controller", "audit", str(file), "--json"]
    before, peak_bytes = os.times(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, cwd=checkout) as child:
        process = psutil.Process(child.pid)
        while child.poll() is None:
            peak_bytes = max(peak_bytes, process.memory_info().rss)
            time.sleep(0.05)
    if child.returncode != 1:
        raise RuntimeError(
            f"audit should have found the planted mistakes, but exited with {child.returncode}"
        )
    after = os.times()
    cpu_s = after.children_user + after.children_system - before.children_user - before.children_system
    return cpu_s, peak_bytes / 1e6


def _cpu_s(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def _fork_us(played: list[PeerRound]) -> float:
    """Of the round of seven boxes with the most hands and cards, just before its sweep."""
    referee = Referee(preset("mkd"))
    for event in filter(
        None, map(parse_line, [PEER_RULES, *max((each.lines for each in played), key=len)[:-1]])
    ):
        referee.record(event)
    return min(timeit.repeat(referee.kept(1).play.fork, timer=time.process_time, number=5000)) / 5000 * 1e6


def _beside(checkout: Path, file: Path) -> Figure:
    turns = [(_run_command(file)[0], _run_command(file, checkout)[0]) for _ in range(7)]
    ours_s, theirs_s = map(sum, zip(*turns, strict=True))
    return Figure(
        f"Its time over that of {checkout}, taking turns",
        f"{ours_s / theirs_s:.2f} times",
        "1 or less",
        ours_s <= theirs_s,
    )


def measure(rounds: int = 4000, beside: Path | None = None) -> list[Figure]:
    rng = random.Random(1)
    played = [peer_round(rng) for _ in range(rounds)]
    lines = list(_with_mistakes([peer_round(rng, hole_card=False) for _ in range(rounds)]))
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.rounds"), Path(folder, "large.rounds")
        small.write_text("\n".join(lines) + "\n")
        large.write_text(small.read_text() * 10)
        (small_s, small_mb), (large_s, large_mb) = _run_command(small), _run_command(large)
        compared = [_beside(beside, small)] if beside else []
    clean = [PEER_RULES, *(line for each in played for line in each.lines)]
    ours_s = _cpu_s(lambda: sum(1 for _ in Audit().results(clean)))
    theirs_s = _cpu_s(lambda: sum(1 for each in played if each.replay()))
    per_s = 10 * len(lines) / large_s
    fork_us = _fork_us(played)
    return [
        Figure(
            f"audit --json, {10 * len(lines):,} lines, a mistake in every fifth round",
            f"{per_s:,.0f} lines a second",
            f"{TARGET_LINES_PER_S:,} or more",
            per_s >= TARGET_LINES_PER_S,
        ),
        *compared,
        Figure(
            "Time for ten times the lines",
            f"{large_s / small_s:.1f} times",
            "11 or less",
            large_s <= 11 * small_s,
        ),
        Figure(
            "Memory, and for ten times the lines",
            f"{small_mb:.0f} MB, {large_mb:.0f} MB",
            "flat",
            large_mb <= 1.1 * small_mb,
        ),
        Figure("Rounds read, checked and paid by the referee", f"{rounds / ours_s:,.0f} a second"),
        Figure(
            "The same rounds played by blackjack21, with no checks or payouts",
            f"{rounds / theirs_s:,.0f} a second",
        ),
        Figure(
            "A fork of the longest round's state",
            f"{fork_us:.1f} µs",
            f"{TARGET_FORK_US} µs",
            fork_us < TARGET_FORK_US,
        ),
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4000)
    parser.add_argument("--beside", type=Path, metavar="CHECKOUT", help="also time another version's audit")
    options = parser.parse_args()
    show(measure(options.rounds, options.beside))
