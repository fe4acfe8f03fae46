"""A run-down's bets against the count, as shapes for an SVG: 100 high, and one wide for each round."""

from collections import defaultdict
from typing import NamedTuple

from table_controller.journal.entry import Json

_COUNT_AT_THE_TOP = 6


class BetChart(NamedTuple):
    width: int
    bars: str  # a path
    line: str  # points


def bet_charts(hands: list[Json]) -> list[tuple[int, BetChart]]:
    """By shoe."""
    bets: dict[int, dict[int, float]] = defaultdict(lambda: defaultdict(float))
    counts: dict[int, dict[int, float]] = defaultdict(dict)
    for hand in hands:
        bets[hand["shoe"]][hand["round"]] += float(hand["bet"] or 0)
        if hand["true_count"] is not None:
            counts[hand["shoe"]][hand["round"]] = max(min(hand["true_count"] / _COUNT_AT_THE_TOP, 1), -1)
    highest = max(bet for rounds in bets.values() for bet in rounds.values()) or 1
    charts = []
    for shoe, rounds in bets.items():
        first = min(rounds)
        bars = "".join(
            f"M{n - first + 0.1} 100v{-96 * bet / highest:.0f}h.8V100" for n, bet in rounds.items()
        )
        line = " ".join(f"{n - first + 0.5},{50 - 50 * count:.0f}" for n, count in counts[shoe].items())
        charts.append((shoe, BetChart(max(max(rounds) - first + 1, 10), bars, line)))
    return charts
