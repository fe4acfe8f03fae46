"""Stands chips on a table as people do. Lengths are in widths of a chip, and y runs away from the camera."""

import math
from dataclasses import dataclass
from random import Random

import numpy as np

from table_controller.vision.reader.crops import Floats
from training.chips.designs import Make
from training.paint import log_uniform


@dataclass(frozen=True)
class Pile:
    """A stack's chips, from the bottom. `tops` has the middle of each one's upper face."""

    tops: Floats
    radii: Floats
    spins: Floats
    designs: list[int]
    is_bridge: bool


def _count(rng: Random, is_bet: bool) -> int:
    weights = [18, 48, 26, 8, 0] if is_bet else [9, 39, 36, 14.5, 1.5]
    low, high = rng.choices([(1, 1), (2, 5), (6, 12), (13, 21), (22, 30)], weights)[0]
    return rng.randint(low, high)


def _pile(rng: Random, make: Make, count: int, x: float, y: float, z: float = 0) -> Pile:
    dice = np.random.default_rng(rng.getrandbits(32))
    [scatter] = rng.choices(
        [rng.uniform(0.002, 0.012), rng.uniform(0.008, 0.024), rng.uniform(0.02, 0.05)], [5, 4, 2]
    )
    steps = dice.normal(0, scatter * rng.uniform(0, 0.45), (count, 2))
    if rng.random() < 0.25:
        steps += dice.normal(0, min(0.035, 0.17 / count), 2)
    if rng.random() < 0.2:
        # Chips that were added later, or a top chip that was nudged.
        steps[rng.choice([count - 1, rng.randrange(count)])] += dice.normal(0, 0.08, 2).clip(-0.17, 0.17)
    places = steps.cumsum(0) + dice.normal(0, scatter, (count, 2))
    heights = (make.thickness * dice.uniform(0.975, 1.015, count)).cumsum()
    changes = rng.choice([0, 0, 0, 0.15, 0.4, 0.9])
    designs = [rng.randrange(len(make.designs))]
    for _ in range(count - 1):
        designs.append(rng.randrange(len(make.designs)) if rng.random() < changes else designs[-1])
    if rng.random() < 0.3:
        # The dearest chips go at the bottom, and there may be only one.
        dearest = min(count, rng.choice([1, 1, 2, 3, 5]))
        designs[:dearest] = [rng.choice([0, 0, 1])] * dearest
    # Some people line up the spots.
    spins = dice.uniform(0, math.tau, count)
    if rng.random() < 0.12:
        spins = spins[0] + dice.normal(0, log_uniform(rng, 0.01, 0.15), count).cumsum()
    radii = np.where(np.array(designs) == 0, rng.choice([0.5] * 7 + [0.545]), 0.5)
    tops = np.column_stack([places - places[0] + (x, y), heights + z])
    return Pile(tops, radii, spins, designs, z > 0)


def any_piles(rng: Random, make: Make, is_from_above: bool, is_bet: bool = False) -> list[Pile]:
    piles: list[Pile] = []
    places = [(rng.uniform(-0.8, 0.8), rng.uniform(-0.4, 0.4))]

    def beside(place: tuple[float, float], distance: float) -> tuple[float, float]:
        turn = rng.choice([rng.uniform(0, math.tau), rng.gauss(0, 0.4), rng.gauss(math.pi, 0.4)])
        return place[0] + distance * math.cos(turn), place[1] + distance * math.sin(turn)

    if rng.random() < 0.16 and not is_from_above:
        # A payoff at 3 to 2: two equal stacks, and the odd chips across both.
        count = rng.randint(1, 10)
        places.append(beside(places[0], rng.uniform(1, 1.1)))
        piles = [_pile(rng, make, count, *place) for place in places]
        share = rng.uniform(0.42, 0.58)
        x, y, z = piles[0].tops[-1] * share + piles[1].tops[-1] * (1 - share)
        height = max(pile.tops[-1, 2] for pile in piles)
        piles.append(_pile(rng, make, rng.randint(1, max(2, min(6, count))), x, y, max(z, height)))
    wanted = rng.choice([1, 1, 2, 3, 3, 4] if is_bet else [1, 2, 3, 3, 4, 4, 5, 6])
    for _ in range(20):
        place = beside(rng.choice(places), rng.choice([rng.uniform(1.01, 1.12), rng.uniform(1.05, 2.2)]))
        is_free = all(math.dist(place, other) > 1 for other in places)
        if len(places) < wanted and is_free and abs(place[0]) < 1.55 and abs(place[1]) < 1.8:
            places.append(place)
    for place in places[2 if piles else 0 :]:
        count = 1 if is_from_above and rng.random() < 0.8 else _count(rng, is_bet)
        piles.append(_pile(rng, make, count, *place))
    return piles
