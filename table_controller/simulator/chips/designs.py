"""A house's chips, drawn from a seed. The counter's training shares no code and no design with these."""

import math
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from random import Random
from typing import Literal, get_args

import numpy as np
from PIL import Image

from table_controller.simulator.artwork import Canvas, Colour, Pixels, lettering

RADIUS_MM = 19.7
NEW_THICKNESS_MM = 3.3
VALUES = tuple(map(Decimal, ("1", "2.5", "5", "25", "100", "500")))

Make = Literal["inlaid clay", "moulded", "lettered ceramic", "striped ceramic", "blocks", "banded"]
MAKES: tuple[Make, ...] = get_args(Make)

_EDGE_PX = (384, 12)
_WHITE, _PINK, _RED, _GREEN = (228, 226, 216), (226, 128, 150), (182, 34, 42), (26, 128, 78)
_BLACK, _PURPLE, _BLUE, _YELLOW = (34, 34, 40), (108, 56, 152), (40, 84, 178), (228, 192, 58)
_ORANGE, _BROWN, _SKY, _GREY = (230, 122, 40), (112, 70, 44), (122, 180, 222), (138, 140, 146)
# The colour of each of VALUES, by region.
_SCHEMES = (
    (_WHITE, _PINK, _RED, _GREEN, _BLACK, _PURPLE),
    (_BLUE, _PINK, _RED, _GREEN, _BLACK, _PURPLE),
    (_YELLOW, _SKY, _RED, _BLACK, _PINK, _PURPLE),
    (_GREY, _ORANGE, _BLUE, _RED, _BLACK, _YELLOW),
)
_TRIMS = (_WHITE, _PINK, _YELLOW, _SKY, _ORANGE, _BROWN, _BLUE, _GREY, _BLACK, _GREEN)
_REISSUED_SHARE = 0.35


@dataclass(frozen=True)
class ChipDesign:
    """The edge has `marks` like marks, which together take `mark_share` of it."""

    value: Decimal
    make: Make
    body: Colour
    trim: Colour
    second_trim: Colour
    marks: int
    mark_share: float
    # How far a chip's rim is rounded off, which is all that makes a seam between two of a colour.
    bevel_mm: float
    thickness_mm: float


@dataclass(frozen=True)
class HouseChips:
    make: Make
    designs: tuple[ChipDesign, ...]

    def design(self, value: Decimal, rng: Random) -> ChipDesign:
        return rng.choice([design for design in self.designs if design.value == value])


def house_chips(seed: int) -> HouseChips:
    """Seeds in a row take the makes in turn. Some houses have a second issue of one value."""
    rng, make = Random(f"{seed} orders chips"), MAKES[seed % len(MAKES)]
    bodies = dict(zip(VALUES, rng.choice(_SCHEMES), strict=True))
    values = [*VALUES, *([rng.choice(VALUES[2:4])] if rng.random() < _REISSUED_SHARE else [])]
    is_clay = make == "inlaid clay"
    bevel_mm = rng.uniform(0.1, 0.22) if is_clay else rng.uniform(0.25, 0.5)
    thickness_mm = NEW_THICKNESS_MM * rng.uniform(0.95 if is_clay else 0.98, 1)
    designs = []
    for value in values:
        body = _shade(bodies[value], rng)
        trims = [_shade(trim, rng) for trim in _TRIMS if math.dist(trim, body) > 110]
        trim, second_trim = rng.sample(trims, 2)
        if make in ("blocks", "moulded"):
            trim = trims[0]
        marks = rng.choice((3, 4, 4, 6) if is_clay or make == "lettered ceramic" else (4, 6, 6, 8))
        designs.append(
            ChipDesign(
                value, make, body, trim, second_trim, marks, rng.uniform(0.28, 0.46), bevel_mm, thickness_mm
            )
        )
    return HouseChips(make, tuple(designs))


def _shade(colour: Colour, rng: Random) -> Colour:
    red, green, blue = (min(250, max(12, part + rng.randint(-14, 14))) for part in colour)
    return red, green, blue


@lru_cache(64)
def edge(design: ChipDesign) -> Pixels:
    """The edge unrolled, BGR, with its top row first."""
    width, height = _EDGE_PX
    down, around = np.mgrid[0:height, 0:width]
    up, turn = 1 - (down + 0.5) / height, (around + 0.5) / width * design.marks % 1
    within = turn / design.mark_share
    strip = np.full((height, width, 3), design.body, np.uint8)
    match design.make:
        case "blocks":
            strip[within < 1] = design.trim
        case "inlaid clay":
            # Pressed inserts bulge, so their sides are not straight.
            within = within + 0.06 * np.sin(np.pi * up + around // (width // design.marks))
            strip[(within > 0) & (within < 1)] = design.trim
            strip[np.abs(within - 0.5) < 0.17] = design.second_trim
        case "moulded":
            strip[(within < 1) & (within * 3 % 1 < 0.62)] = design.trim
            gap_mm = (turn - (1 + design.mark_share) / 2) * math.tau * RADIUS_MM / design.marks
            strip[np.hypot(gap_mm, (up - 0.5) * NEW_THICKNESS_MM) < 0.95] = design.second_trim
        case "striped ceramic":
            slanted = (turn + up * 0.025 * design.marks) % 1 / design.mark_share
            strip[(slanted < 1.3) & (slanted * 2.3 % 1 < 0.6)] = design.trim
        case "lettered ceramic":
            strip[within < 0.55] = design.second_trim
            words = lettering(f"HOUSE {design.value}").resize((int(width / design.marks * 0.62), height - 4))
            for mark in range(design.marks):
                left = int((mark + 0.32) * width / design.marks)
                under, ink = strip[2:-2, left : left + words.width], np.asarray(words)[..., None] / 255
                under[:] = under * (1 - ink) + np.array(design.trim) * ink
        case "banded":
            strip[np.abs(up - 0.5) < 0.17] = design.trim
            strip[within < 0.4] = design.second_trim
    return strip[..., ::-1]


@lru_cache(64)
def face(design: ChipDesign) -> Image.Image:
    """From above, with the marks where the edge has them."""
    canvas = Canvas(2 * RADIUS_MM + 0.6, 2 * RADIUS_MM + 0.6)
    canvas.disc(0, 0, RADIUS_MM, design.body)
    for mark in range(design.marks):
        for start, end, colour in ((0, 1, design.trim), (0.33, 0.67, design.second_trim)):
            if colour is design.trim or design.make == "inlaid clay":
                turns = (mark + np.linspace(start, end, 5) * design.mark_share) * math.tau / design.marks
                rim = [(RADIUS_MM, turn) for turn in turns] + [(15, turn) for turn in turns[::-1]]
                canvas.shape([(r * math.cos(turn), r * math.sin(turn)) for r, turn in rim], colour)
    is_printed = "ceramic" in design.make
    canvas.disc(0, 0, 12.5, design.second_trim if is_printed else (236, 232, 220), design.trim)
    canvas.stamp(lettering(str(design.value)), 0, 0, 7, design.body, 0.8)
    return canvas.image
