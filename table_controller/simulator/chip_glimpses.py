"""What the tracker would report of the betting circles."""

import math
from collections.abc import Iterator
from random import Random

from table_controller.simulator.motion import Performance, Piece, next_frame
from table_controller.simulator.noise import Noise
from table_controller.simulator.traits import happens
from table_controller.vision.layout import Box, Layout
from table_controller.vision.sightings import ChipsAdded, ChipsChanged, Sighting

# From the circle's centre: a stack that fills it, and one that stands beside it.
_INSIDE_MM, _BESIDE_MM = 52, 115
# Chips are noticed once the hand has left and they have been still for a moment.
_NOTICED_S = 0.7
_TOGETHER_S = 0.5


def chip_sightings(show: Performance, layout: Layout, noise: Noise, rng: Random) -> Iterator[Sighting]:
    stacks: dict[int, list[Piece]] = {}
    for piece in show.pieces:
        if piece.kind == "chips" and piece.box:
            stacks.setdefault(piece.box, []).append(piece)
    for number, pieces in stacks.items():
        yield from _circle(layout.boxes[number - 1], pieces, noise, rng)


def _circle(box: Box, stacks: list[Piece], noise: Noise, rng: Random) -> Iterator[Sighting]:
    rests = sorted(
        (since_s, until_s, math.dist(pose[:2], box.circle_mm))
        for stack in stacks
        for since_s, until_s, pose in stack.rests()
    )
    spells: list[list[float]] = []
    for since_s, until_s, _ in (rest for rest in rests if rest[2] < _INSIDE_MM):
        if spells and since_s < spells[-1][1] + _TOGETHER_S:
            spells[-1][1] = max(spells[-1][1], until_s)
        else:
            spells.append([since_s, until_s])
    for start_s, end_s in spells:
        # A circle that is missed altogether is rarer than a stack that is missed beside another.
        if happens(rng, noise.missed_chips_share / 4):
            continue
        yield ChipsChanged(next_frame(start_s + _NOTICED_S), box.number, True)
        last_s = start_s
        for since_s, until_s, distance_mm in rests:
            is_still = since_s + _NOTICED_S < min(until_s, end_s)
            if is_still and since_s > last_s + _TOGETHER_S and distance_mm < _BESIDE_MM:
                last_s = since_s
                if not happens(rng, noise.missed_chips_share):
                    yield ChipsAdded(next_frame(since_s + _NOTICED_S), box.number)
        if end_s - start_s > 5 and happens(rng, noise.false_chips_share):
            yield from _toying(box.number, rng.uniform(start_s + 1.5, end_s - 2), rng)
        yield ChipsChanged(next_frame(end_s + _NOTICED_S), box.number, False)


def _toying(box: int, at_s: float, rng: Random) -> Iterator[Sighting]:
    """A player rests spare chips beside the bet, or picks the bet up to look at it."""
    if rng.random() < 0.75:
        yield ChipsAdded(next_frame(at_s), box)
    else:
        yield ChipsChanged(next_frame(at_s), box, False)
        yield ChipsChanged(next_frame(at_s + rng.uniform(0.6, 1.8)), box, True)
