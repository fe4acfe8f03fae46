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
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import blackjack21
import psutil

from benchmarks.figures import Figure, show
from table_controller.game.cards import DECK, POINTS
from table_controller.game.notation.audit import Audit

TARGET_LINES_PER_S = 50_000
PEER_RULES = "rules mkd split_second_cards=at_once"
"""The game that `blackjack21` plays, but for its hole card."""

_PEER_CARDS = {
    card: blackjack21.Card(card[1], card[0].replace("T", "10"), 11 if card[0] == "A" else POINTS[card])
    for card in DECK
}
_OUR_CARDS = {theirs: ours for ours, theirs in _PEER_CARDS.items()}
_METHODS = {
    "hit": "hit",
    "stand": "stand",
    "double": "double_down",
    "split": "split",
    "surrender": "surrender",
}


class _Stack(list[Any]):
    """Cards in a given order, as the peer draws them."""

    draw_card = list.pop


@dataclass
class PeerRound:
    """A round as `blackjack21` played it at random, and the same round in the notation."""

    boxes: int
    cards: list[Any]
    actions: list[str] = field(default_factory=list)
    lines: list[str] = field(default_factory=list)

    def start(self) -> Any:
        table = blackjack21.Table([(str(box), 100) for box in range(1, self.boxes + 1)], _Stack(self.cards))
        table.start_game()
        return table

    def replay(self) -> Any:
        table = self.start()
        for action in self.actions:
            getattr(table, _METHODS[action])()
        return table


def peer_round(rng: random.Random) -> PeerRound:
    played = PeerRound(rng.randint(1, 7), [_PEER_CARDS[card] for card in rng.sample(DECK * 6, 120)])
    table, lines = played.start(), played.lines
    lines += [f"bet {player.name} 100" for player in table]
    lines += [f"deal {_OUR_CARDS[player.hands[0][0]]} {player.name}" for player in table]
    lines += [f"deal {_OUR_CARDS[table.dealer.hand[0]]} dealer"]
    lines += [f"deal {_OUR_CARDS[player.hands[0][1]]} {player.name}" for player in table]
    while (hand := table.current_hand) is not None:
        player, action = table.current_player, _choose(table, rng)
        position = next(index for index, other in enumerate(player.hands, 1) if other is hand)
        getattr(table, _METHODS[action])()
        played.actions.append(action)
        if action != "hit":
            lines.append(f"{action} {player.name}.{position}")
        for served in range(position, position + {"hit": 1, "double": 1, "split": 2}.get(action, 0)):
            lines.append(f"deal {_OUR_CARDS[player.hands[served - 1][-1]]} {player.name}.{served}")
    # The hole card is the first that this game's dealer draws.
    lines += [f"deal {_OUR_CARDS[card]} dealer" for card in table.dealer.hand[1:]]
    lines.append("clear")
    return played


def _choose(table: Any, rng: random.Random) -> str:
    offered = {action.value for action in table.available_actions()}
    if len(table.current_player.hands) == 4:
        offered.discard("split")  # The peer has no limit of its own.
    for action, chance in (("split", 0.7), ("double", 0.12), ("surrender", 0.04)):
        if action in offered and rng.random() < chance:
            return action
    return "hit" if table.current_hand.total < rng.randint(12, 18) else "stand"


def _with_mistakes(rounds: list[PeerRound]) -> Iterator[str]:
    """The dealer overdraws in every fifth round."""
    yield PEER_RULES
    for number, played in enumerate(rounds, 1):
        yield from played.lines[:-1]
        yield from ["deal 5D dealer", "clear"] if number % 5 == 0 else ["clear"]


def _run_command(file: Path) -> tuple[float, float]:
    """CPU seconds and peak megabytes of `audit --json`."""
    command = [sys.executable, "-m", "table_controller", "audit", str(file), "--json"]
    before, peak_bytes = os.times(), 0
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as child:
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


def measure(rounds: int = 4000) -> list[Figure]:
    rng = random.Random(1)
    played = [peer_round(rng) for _ in range(rounds)]
    lines = list(_with_mistakes(played))
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.rounds"), Path(folder, "large.rounds")
        small.write_text("\n".join(lines) + "\n")
        large.write_text(small.read_text() * 10)
        (small_s, small_mb), (large_s, large_mb) = _run_command(small), _run_command(large)
    clean = [PEER_RULES, *(line for each in played for line in each.lines)]
    ours_s = _cpu_s(lambda: sum(1 for _ in Audit().results(clean)))
    theirs_s = _cpu_s(lambda: sum(1 for each in played if each.replay()))
    per_s = 10 * len(lines) / large_s
    return [
        Figure(
            f"audit --json, {10 * len(lines):,} lines, a mistake in every fifth round",
            f"{per_s:,.0f} lines a second",
            f"{TARGET_LINES_PER_S:,} or more",
            per_s >= TARGET_LINES_PER_S,
        ),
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
    ]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=4000)
    show(measure(parser.parse_args().rounds))
