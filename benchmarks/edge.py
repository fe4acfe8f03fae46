"""The analyser's speed, and its edges beside rounds that its own strategy plays through the referee."""

import random
import statistics
import subprocess
import sys
from collections.abc import Iterator

from benchmarks.figures import Figure, show
from table_controller.analysis.edge import off_the_top
from table_controller.analysis.terms import terms_of
from table_controller.game.cards import DECK, Card
from table_controller.game.events import Burn, Shuffle
from table_controller.game.record.referee import Referee
from table_controller.game.sheet.rules import preset
from table_controller.simulator.perfect import PerfectPlayer

ROUNDS = 1_000_000
# A new process each time, so that nothing is remembered from the run before.
_TIMED = """
import time
from table_controller.analysis.edge import Terms, off_the_top
began = time.process_time()
edge = off_the_top(Terms(peeks_under=(1, 10))).house_edge
print(time.process_time() - began, 100 * edge)
"""


def _speed() -> Figure:
    runs = [subprocess.check_output([sys.executable, "-c", _TIMED], text=True).split() for _ in range(5)]
    seconds = statistics.median(float(run[0]) for run in runs)
    measured = f"{seconds:.2f} s of CPU; {float(runs[0][1]):.6f}%"
    return Figure("Six decks, peek, four hands", measured, "3 s; 0.402870%", seconds <= 3)


def _shuffled(cards: list[Card], luck: random.Random) -> Iterator[Card]:
    """Shuffles only as many cards as are drawn."""
    for place in range(len(cards)):
        other = luck.randrange(place, len(cards))
        cards[place], cards[other] = cards[other], cards[place]
        yield cards[place]


def _played(name: str, rounds: int) -> Figure:
    rules, luck = preset(name), random.Random(name)
    analysis, referee, cards = off_the_top(terms_of(rules)), Referee(rules), list(DECK * rules.decks)
    gains = []
    for _ in range(rounds):
        referee.record(Shuffle())
        for _ in range(rules.burn_cards):
            referee.record(Burn())
        gains.append(PerfectPlayer(referee, analysis, _shuffled(cards, luck).__next__).play_round())
    edge, error = -100 * statistics.fmean(gains), 100 * statistics.stdev(gains) / rounds**0.5
    exact = 100 * analysis.house_edge
    return Figure(
        f"`{name}`, {rounds:,} rounds through the referee",
        f"{edge:.3f}% ± {error:.3f}",
        f"{exact:.3f}%, within three standard errors",
        abs(edge - exact) <= 3 * error,
    )


def measure(rounds: int = ROUNDS) -> list[Figure]:
    return [_speed(), _played("mkd", rounds), _played("european", rounds)]


if __name__ == "__main__":
    show(measure(*map(int, sys.argv[1:])))
