"""The chip counter on real photographs, and counts, values and speed on the simulator's side views."""

import argparse
import statistics
import time
from collections import defaultdict
from collections.abc import Callable, Iterator

import cv2

from benchmarks.figures import SHARED, Figure, percentile, show
from rigs.drawn_chips import Area, House, enrolled
from rigs.real_chips import Answers, score_photographs
from table_controller.vision.chips import SURE, ChipCounter, ChipSet, ChipSetError

DIM_AND_WARM = (0.5, 0.62, 0.72)


def _real(counter: ChipCounter) -> Iterator[Figure]:
    answers = score_photographs(counter, SHARED)
    is_met = answers.right >= 0.95 * answers.asked and not answers.sure_and_wrong
    yield Figure("Real stacks of chips", str(answers), "95%, and none sure and wrong", is_met)
    for width_px in (72, 48):
        yield Figure(
            f"Shrunk to boxes {width_px} px wide", str(score_photographs(counter, SHARED, 1, width_px))
        )


def _bets(house: House, count: int, scatter_mm: float) -> list[Area]:
    return house.alone([house.stack(house.any_values(), scatter_mm) for _ in range(count)])


def _score(counter: ChipCounter, chips: ChipSet, area: Area, counts: Answers, values: Answers) -> None:
    for true, found in area.matched(counter):
        counts.add_count(found, len(true.values))
        value = found and chips.value(found)
        values.add(bool(value and value.amount == true.amount), value.confidence if value else 0)


def _timed(read: Callable[[Area], object], area: Area) -> float:
    started = time.process_time()
    read(area)
    return (time.process_time() - started) * 1000


def _simulated(counter: ChipCounter, seeds: range) -> Iterator[Figure]:
    counts: dict[str, Answers] = defaultdict(Answers)
    values: dict[str, Answers] = defaultdict(Answers)
    strangers, valued, empty, phantoms, refused = 0, 0, 0, 0, 0
    times_ms: dict[str, list[float]] = defaultdict(list)
    for house in map(House, seeds):
        try:
            chips, bets = enrolled(counter, house.samples()), _bets(house, 16, 0.6)
        except ChipSetError:
            refused += 1
            continue
        payoffs = [
            area for _ in range(2) for area in house.areas([house.payoff(*at) for at in house.circles])
        ]
        kinds = {
            f"{house.chips.make} chips": bets,
            "sloppy stacks": _bets(house, 8, 1.8),
            "bridged payoffs": payoffs,
        }
        for kind, areas in kinds.items():
            for area in areas:
                _score(counter, chips, area, counts[kind], values[kind])

        def read(area: Area, chips: ChipSet = chips) -> object:
            return [chips.value(stack) for stack in area.find(counter)]

        times_ms["one stack"] += [_timed(read, area) for area in bets[:4]]
        times_ms["three stacks"] += [_timed(read, area) for area in payoffs[:4]]
        bare = house.areas([[] for _ in house.circles])
        empty, phantoms = empty + len(bare), phantoms + sum(len(area.find(counter)) for area in bare)
        for true, found in (pair for area in bets[:8] for pair in area.matched(counter)):
            without = ChipSet.from_bytes(chips.to_bytes())
            without.forget(house.rng.choice(true.values))
            strangers, valued = (
                strangers + 1,
                valued + bool(found and without.value(found).confidence >= SURE),
            )
        for number, area in enumerate(each.relit(DIM_AND_WARM) for each in bets):
            kind = f"the {'first' if number < 8 else 'next'} 8 stacks in a dim, warm light"
            _score(counter, chips, area, counts[kind], values[kind])
            for stack in area.find(counter):
                chips.adapt(stack)
    yield Figure("Simulated houses with a sample refused, and left out", f"{refused} of {len(seeds)}")
    for kind in sorted(counts):
        yield Figure(f"Simulated counts: {kind}", str(counts[kind]))
        yield Figure(
            f"Simulated values: {kind}",
            str(values[kind]),
            "None sure and wrong",
            not values[kind].sure_and_wrong,
        )
    yield Figure(
        "Sure values for a stack with a chip that was not enrolled",
        f"{valued} of {strangers}",
        "0",
        not valued,
    )
    yield Figure("Stacks found in empty circles", f"{phantoms} in {empty}", "0", not phantoms)
    for kind, times in times_ms.items():
        measured = f"mean {statistics.mean(times):.1f} ms, 95th percentile {percentile(times, 0.95):.1f} ms"
        yield Figure(
            f"CPU time for a betting area with {kind}", measured, "mean 20 ms", statistics.mean(times) <= 20
        )


def measure(seeds: range = range(600, 618)) -> list[Figure]:
    cv2.setNumThreads(1)
    counter = ChipCounter()
    return [*(_real(counter) if (SHARED / "chips").is_dir() else ()), *_simulated(counter, seeds)]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=600, help="the first house's seed")
    parser.add_argument("--houses", type=int, default=18)
    options = parser.parse_args()
    show(measure(range(options.seed, options.seed + options.houses)))
