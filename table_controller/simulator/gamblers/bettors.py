"""How players size their bets. Each takes a seat at a table, and yields the units to bet in each round.

A bettor yields a round's bet before looking at that round. 0 sits it out, in name only: the box plays on.
"""

import math
import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple, TypeAlias

from table_controller.analysis.counts import SYSTEMS
from table_controller.simulator.gamblers.table import DealtRound


class Seat(NamedTuple):
    rounds: Sequence[DealtRound]
    box: int  # from 0
    decks: int
    luck: random.Random


Bettor: TypeAlias = Callable[[Seat], Iterator[float]]

RAMPS = ((1, 1, 2, 4, 6, 8), (1, 1, 2, 4, 8), (1, 2, 4, 6, 8), (1, 1, 2, 3, 4, 5, 6, 7, 8), (1, 1, 4, 8))
"""Units at a true count of 0 or less, 1, 2 and so on. Each spreads 1 to 8."""


@dataclass(frozen=True)
class Counter:
    """A person who judges the decks left to the nearest half, with one of `RAMPS`."""

    system: str = "Hi-Lo"
    top: int = 8
    slips: float = 0.0  # the share of cards missed
    cover: bool = False  # at most doubles or halves the bet, and raises it only after a win
    enters_at: float | None = None  # a back-counter: bets flat, and only from this true count

    def __call__(self, seat: Seat) -> Iterator[float]:
        tags, ramp = SYSTEMS[self.system], seat.luck.choice(RAMPS)
        deck = [*tags, *[tags[-1]] * 3]
        # Every system is brought to Hi-Lo's scale, and an unbalanced one has its drift taken off.
        drift = sum(deck) / 13
        scale = math.sqrt(10 / sum((tag - drift) ** 2 for tag in deck))
        count, seen, bet, result = 0.0, 0, 1.0, 0.0
        for dealt in seat.rounds:
            if dealt.is_first:
                count, seen, bet = 0, 0, 1
            true_count = scale * (count - drift * seen) / max(round(2 * (seat.decks - seen / 52)) / 2, 0.5)
            wanted = min(ramp[min(max(int(true_count), 0), len(ramp) - 1)], self.top)
            bet = min(max(wanted, bet // 2), bet * (2 if result > 0 else 1)) if self.cover else wanted
            yield bet if self.enters_at is None else 4 * (true_count >= self.enters_at)
            count += sum(tags[card - 1] for card in dealt.cards if seat.luck.random() >= self.slips)
            seen, result = seen + len(dealt.cards), dealt.results[seat.box]


def flat(seat: Seat) -> Iterator[float]:
    """The same bet, with a break now and then."""
    is_away = False
    for _ in seat.rounds:
        is_away ^= seat.luck.random() < (0.2 if is_away else 0.01)
        yield 0 if is_away else 1


_LADDERS = {
    # The units on each rung, and how many rungs a win and a loss move. Off either end is back to the first.
    "martingale": ((1, 2, 4, 8, 16, 32), -99, 1),
    "paroli": ((1, 2, 4, 8), 1, -99),
    "1-3-2-6": ((1, 3, 2, 6), 1, -99),
    "Fibonacci": ((1, 1, 2, 3, 5, 8, 13, 21), -2, 1),
    "d'Alembert": (tuple(range(1, 13)), -1, 1),
    "reverse d'Alembert": (tuple(range(1, 13)), 1, -1),
}


def progression(seat: Seat) -> Iterator[float]:
    units, on_win, on_loss = seat.luck.choice(list(_LADDERS.values()))
    starts_afresh, rung = seat.luck.random() < 0.5, 0
    for dealt in seat.rounds:
        if not 0 <= rung < len(units) or (dealt.is_first and starts_afresh):
            rung = 0
        yield units[rung]
        result = dealt.results[seat.box]
        rung += on_win if result > 0 else on_loss if result < 0 else 0


def at_random(seat: Seat) -> Iterator[float]:
    units = seat.luck.choice([(1, 2, 3, 4, 5, 6, 7, 8), (1, 1, 1, 1, 1, 2, 4, 8), (1, 1, 2, 2, 5, 10, 20)])
    for _ in seat.rounds:
        yield seat.luck.choice(units)


def on_hunches(seat: Seat) -> Iterator[float]:
    """A mood that wanders, and is swayed by wins, the dealer's busts and the depth of the shoe."""
    luck, mood, seen = seat.luck, 0.0, 0
    memory, starts_afresh = luck.uniform(0.6, 0.98), luck.random() < 0.5
    by_wins, by_busts, by_depth = (luck.choice((-1, 0, 1)) * luck.random() for _ in range(3))
    for dealt in seat.rounds:
        if dealt.is_first:
            seen, mood = 0, 0 if starts_afresh else mood
        yield min(max(round(2 ** (mood + 3 * by_depth * seen / (52 * seat.decks))), 1), 8)
        swayed = by_wins * dealt.results[seat.box] + 2 * by_busts * (dealt.dealer_bust - 0.28)
        mood = memory * mood + 0.5 * (swayed + luck.gauss(0, 0.7))
        seen += len(dealt.cards)


INNOCENTS: dict[str, Bettor] = {
    "flat": flat,
    "progression": progression,
    "random": at_random,
    "hunch": on_hunches,
}


def after_few_tens(seat: Seat) -> Iterator[float]:
    """A hunch that does owe something to the cards, though too little to gain by."""
    is_due = False
    for dealt in seat.rounds:
        yield 4 if is_due and not dealt.is_first else 1
        is_due = dealt.cards.count(10) < 0.2 * len(dealt.cards)
