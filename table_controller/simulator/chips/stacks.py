"""Stacks of chips, and the ways in which people make up an amount."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from random import Random
from typing import NamedTuple

from PIL import Image

from table_controller.simulator.artwork import PX_PER_MM
from table_controller.simulator.chips.designs import VALUES, ChipDesign, HouseChips, face

MOST_CHIPS = 15
_HALF = VALUES[1]


class Chip(NamedTuple):
    """`x_mm` and `y_mm` are how far it lies off its stack's axis."""

    design: ChipDesign
    x_mm: float
    y_mm: float
    spin_deg: float


@dataclass(frozen=True, eq=False)
class Stack:
    """From the bottom up. A bridge lies on two other stacks, `base_mm` above the felt."""

    chips: tuple[Chip, ...]
    base_mm: float = 0

    @property
    def values(self) -> list[Decimal]:
        return [chip.design.value for chip in self.chips]

    @property
    def amount(self) -> Decimal:
        return sum(self.values, Decimal(0))

    @property
    def top_mm(self) -> float:
        return self.base_mm + sum(chip.design.thickness_mm for chip in self.chips)

    def with_top(self, other: "Stack") -> "Stack":
        """As tall as `other`, with its own chips left just as they lie."""
        return Stack((*self.chips[: len(other.chips)], *other.chips[len(self.chips) :]), self.base_mm)

    def from_above(self) -> Image.Image:
        picture = Image.new("RGBA", (54 * PX_PER_MM, 54 * PX_PER_MM))
        for depth, chip in reversed(list(enumerate(self.chips[:-4:-1]))):
            top = face(chip.design).rotate(-chip.spin_deg, Image.Resampling.BILINEAR)
            # The camera is never straight above, so a little of the lower chips shows.
            left, up = (
                round((27 + off_mm + depth) * PX_PER_MM - top.width / 2) for off_mm in (chip.x_mm, chip.y_mm)
            )
            picture.paste(top, (left, up), top)
        return picture


def stacked(
    house: HouseChips, values: Iterable[Decimal], scatter_mm: float, rng: Random, base_mm: float = 0
) -> Stack:
    """Each chip lies `scatter_mm` off the axis, as one standard deviation, and the whole leans likewise."""
    lean_x, lean_y = (rng.gauss(0, scatter_mm / 4) for _ in "xy")
    chips = (
        Chip(
            house.design(value, rng),
            lean_x * level + rng.gauss(0, scatter_mm),
            lean_y * level + rng.gauss(0, scatter_mm),
            rng.uniform(0, 360),
        )
        for level, value in enumerate(values)
    )
    return Stack(tuple(chips), base_mm)


def fewest(amount: Decimal) -> list[Decimal]:
    """Highest first. What no chips can make, such as an odd 0.20, is left out."""
    has_half = amount % 1 >= Decimal("0.5") and amount >= _HALF
    left, values = amount - _HALF * has_half, [_HALF] * has_half
    for value in reversed(VALUES):
        if value != _HALF:
            count, left = divmod(left, value)
            values += [value] * int(count)
    return sorted(values, reverse=True)


def as_bet(amount: Decimal, rng: Random) -> list[Decimal]:
    """A player uses what is to hand, and now and then stacks it in any order."""
    values = fewest(amount)
    while values and values[0] > 5 and rng.random() < 0.45:
        smaller = VALUES[VALUES.index(values[0]) - 1]
        broken = sorted([*values[1:], *[smaller] * int(values[0] / smaller)], reverse=True)
        if len(broken) > MOST_CHIPS:
            break
        values = broken
    return rng.sample(values, len(values)) if rng.random() < 0.1 else values


def in_stacks(values: Sequence[Decimal]) -> list[Sequence[Decimal]]:
    """As few stacks as will stand."""
    size = math.ceil(len(values) / math.ceil(len(values) / MOST_CHIPS)) if values else 1
    return [values[start : start + size] for start in range(0, len(values), size)]
