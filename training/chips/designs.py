"""Makes up sets of chips: clay, moulded plastic and printed ceramic.

A design is one texture. Its first rows are the edge, unrolled; beneath them is the face.
"""

import math
import string
from collections.abc import Callable
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Image
from training import paint
from training.paint import Colour, any_colour, log_uniform, near

EDGE_ROWS, AROUND, FACE_PX = 16, 320, 96
DESIGN_ROWS = EDGE_ROWS + FACE_PX
# An edge is drawn larger and then shrunk, with square pixels: it is 37 times as long as it is thick.
TALL, LONG = 32, 1200
WHITE: Colour = (232, 236, 238)
BLACK: Colour = (28, 26, 26)
USUAL: list[Colour] = [
    *(WHITE, WHITE, BLACK, BLACK, (35, 30, 185), (35, 30, 185), (60, 125, 25), (160, 70, 25), (120, 45, 95)),
    *((50, 200, 235), (30, 120, 235), (170, 140, 235), (135, 135, 135), (45, 65, 105), (215, 180, 110)),
]
_ACROSS, _DOWN = np.meshgrid(*[np.linspace(-1, 1, FACE_PX, dtype=np.float32)] * 2)
_RADIUS = np.hypot(_ACROSS, _DOWN)
_TURN = (np.arctan2(_ACROSS, _DOWN) / math.tau % 1 * AROUND).astype(np.float32)


@dataclass(frozen=True)
class Make:
    """Chips from one maker. Sizes are in widths of a chip, and `seam` is how dark the gap between two is."""

    designs: list[Image]
    thickness: float
    seam: float
    bevel: float
    gloss: float


def _band(edge: Image, left: float, width: float, colour: Colour, top: float = 0, slant: float = 0) -> None:
    """A patch from `top` to as far from the bottom. Lengths are in thicknesses of the chip."""
    corners = [(left + slant, top), (left + width + slant, top), (left + width, 1 - top), (left, 1 - top)]
    cv2.fillConvexPoly(edge, (np.array(corners) * (TALL, TALL - 1)).round().astype(np.int32), colour)


def _places(count: int) -> list[float]:
    return [(number + 0.1) * LONG / TALL / count for number in range(count)]


def _plain(style: Random, edge: Image, colours: list[Colour]) -> None:
    if style.random() < 0.4:
        edge[:, :: style.randint(8, 16)] //= 2


def _blocks(style: Random, edge: Image, colours: list[Colour]) -> None:
    count = style.choice([3, 4, 6, 6, 6, 8, 8, 12])
    width = LONG / TALL / count * style.uniform(0.2, 0.55)
    for left in _places(count):
        _band(edge, left, width, colours[1])


def _inserts(style: Random, edge: Image, colours: list[Colour]) -> None:
    """Clay of other colours is pressed in, so no two inserts have quite the same shape."""
    count = style.choice([2, 3, 3, 4, 4, 4, 6, 8])
    order = style.choice(
        [[1], [1], [1, 2], [1, 2], [1, 2, 1], [1, 0, 1], [1, 0, 2], [1, 2, 3], [1, 0, 2, 0, 1]]
    )
    width = min(style.choice([0.9, 1.4, 1.9, 2.9, 3.8]), 0.8 * LONG / TALL / count / len(order))
    alternates, rough = style.random() < 0.25, style.uniform(0, 0.25)
    for number, left in enumerate(_places(count)):
        for place, pick in enumerate(order):
            colour = colours[3 if alternates and number % 2 and pick == 1 else pick]
            start = left + place * width + style.gauss(0, rough / 2)
            _band(edge, start, width * style.uniform(1, 1.15), colour, 0, style.gauss(0, rough))


def _sign(style: Random, edge: Image, middle: float, size: float, kind: int, colour: Colour) -> None:
    centre, radius = (round(middle * TALL), TALL // 2), round(size * TALL / 2)
    if kind == 0:
        cv2.circle(edge, centre, radius, colour, -1)
    elif kind == 1:
        points = np.array([(0, -1), (1.2, 0), (0, 1), (-1.2, 0)]) * radius + centre
        cv2.fillConvexPoly(edge, points.astype(np.int32), colour)
    elif kind == 2:
        _band(edge, middle - 0.2, 0.4, colour, style.choice([0, 0, 0.2]))
    else:
        _band(edge, middle - 0.6, 1.2, colour, 0.5 - size / 3)


def _moulded(style: Random, edge: Image, colours: list[Colour]) -> None:
    """Plastic is injected in several shots: bars, frames, dots and suits, which need not reach the faces."""
    count = style.choice([3, 4, 4, 6, 6, 8])
    period = LONG / TALL / count
    width, top = period * style.uniform(0.2, 0.55), style.choice([0, 0, 0, style.uniform(0.12, 0.33)])
    inner, inner_top = style.choice([0, 0.25, 0.5, 0.75, 1.05]), style.choice([0, style.uniform(0.2, 0.38)])
    bars, signs = style.choice([1, 1, 1, 2, 3, 4]), style.choice([0, 0, 1, 1, 2, 3])
    inner_colour, sign_colour = colours[style.choice([0, 2, 2])], colours[style.choice([1, 1, 2])]
    kind, size = style.randrange(4), style.uniform(0.4, 0.8)
    for left in _places(count):
        for bar in range(bars):
            _band(edge, left + 2 * bar * width / (2 * bars - 1), width / (2 * bars - 1), colours[1], top)
        if inner and (inner < 1 or inner_top):
            _band(edge, left + width * (1 - inner) / 2, width * inner, inner_colour, inner_top)
        for sign in range(signs):
            _sign(
                style,
                edge,
                left + width + (period - width) * (sign + 1) / (signs + 1),
                size,
                kind,
                sign_colour,
            )


def lettering(rng: Random, height: float) -> Image:
    """The mask of a value or a made-up name."""
    letters = rng.choice([string.ascii_uppercase, string.ascii_uppercase + "  ", string.ascii_letters])
    name = "W" + "".join(rng.choices(letters, k=rng.randint(2, 11)))
    text = rng.choice(
        [name[::-1], name[1:] + "E", rng.choice(["$1", "$5", "25", "$25", "100", "500", "1000"])]
    )
    mask = np.zeros((48, 420), np.uint8)
    cv2.putText(mask, text, (4, 34), rng.choice([0, 2, 3, 4]), 1, 255, rng.randint(1, 3))
    return paint.at_height(paint.trimmed(mask), height, rng.uniform(0.9, 1.7))


def _printed(style: Random, edge: Image, colours: list[Colour]) -> None:
    """A ceramic edge is printed with anything, and the print stops short of its white corners."""
    count, kind = style.choice([2, 3, 4, 4, 6, 8]), style.random()
    period = LONG / TALL / count
    if kind < 0.3:
        stripes, slant = style.choice([1, 2, 3, 4, 6]), style.choice([-1, 1]) * style.uniform(0.4, 1.6)
        width = period * style.choice([0.4, 0.6, 1]) / stripes / 2
        for left in _places(count):
            for stripe in range(stripes):
                _band(edge, left + 2 * stripe * width, width, colours[1 + stripe % 2 * (count > 3)], 0, slant)
        if style.random() < 0.3:
            edge[TALL // 2 :] = edge[: TALL // 2][::-1]
    elif kind < 0.65:
        style.choice([_inserts, _blocks, _moulded])(style, edge, colours)
    elif kind < 0.75:
        paint.doodle(style, edge, colours, style.randint(30, 150), TALL)
    elif kind < 0.8:
        _blocks(style, edge, colours)
        edge[TALL // 2 :] = np.roll(edge[TALL // 2 :], style.randint(20, 100), 1)
    if kind > 0.8 or style.random() < 0.6:
        text = lettering(style, TALL * style.uniform(0.45, 0.85))[:, : round(period * TALL * 0.85)]
        plate = colours[style.choice([0, 0, 1, 2])]
        ink = style.choice([colours[3], *[WHITE if sum(plate) < 420 else BLACK] * 3])
        for left in _places(count):
            middle, width = left + period * 0.45, text.shape[1] / TALL + 0.4
            _band(edge, middle - width / 2, width, plate)
            paint.stamp(edge, text, middle * TALL, TALL / 2, ink)
    if style.random() < 0.6:
        rows = style.randint(1, 5)
        edge[:rows] = edge[-rows:] = style.choice([WHITE, WHITE, WHITE, colours[0], colours[2]])


def _striped(style: Random, edge: Image, colours: list[Colour]) -> None:
    _band(edge, 0, LONG / TALL, colours[1], style.uniform(0.25, 0.42))
    if style.random() < 0.6:
        _blocks(style, edge, [colours[0], style.choice(colours[:3])])


Edging = Callable[[Random, Image, list[Colour]], None]
# How often each kind is drawn, and the range of its seams' darkness.
KINDS: dict[Edging, tuple[float, float, float]] = {
    _plain: (4, 0.15, 0.8),
    _blocks: (19, 0.05, 0.85),
    _inserts: (27, -0.15, 0.6),
    _moulded: (21, 0, 0.8),
    _printed: (24, -0.05, 0.75),
    _striped: (5, 0.15, 0.8),
}


def _face(style: Random, edge: Image, colours: list[Colour], is_printed: bool) -> Image:
    face = paint.filled(FACE_PX, FACE_PX, colours[0])
    half, middle = FACE_PX / 2, (FACE_PX // 2, FACE_PX // 2)
    depth = style.uniform(0.12, 0.33)
    if is_printed and style.random() < 0.4:
        paint.doodle(style, face, colours, style.randint(0, 30), 30)
    else:
        rows = (1 - _RADIUS) / depth * EDGE_ROWS if style.random() < 0.3 else np.full_like(_RADIUS, 2)
        rim = cv2.remap(edge, _TURN, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)
        cv2.copyTo(rim, (1 - depth < _RADIUS).astype(np.uint8), face)
    marks, reach = style.choice([0, 6, 8, 12, 16, 24]), style.uniform(0.68, 0.88) * half
    mark = style.choice([colours[1], (colours[0][0] * 0.7, colours[0][1] * 0.7, colours[0][2] * 0.7)])
    for turn in np.linspace(0, math.tau, marks, endpoint=False):
        place = round(half + reach * math.sin(turn)), round(half + reach * math.cos(turn))
        cv2.circle(face, place, style.randint(2, 4), mark, style.choice([1, -1]), cv2.LINE_AA)
    radius = round(half * style.uniform(0.45, 0.72))
    inlay = style.choice([colours[0], colours[0], WHITE, WHITE, BLACK, colours[2]])
    cv2.circle(face, middle, radius, inlay, -1, cv2.LINE_AA)
    for ring in range(style.randint(0, 2)):
        sweep = style.choice([360, 35, 20])
        for start in range(0, 360, 60 if sweep < 360 else 360):
            axes = (radius + 3 * ring,) * 2
            cv2.ellipse(face, middle, axes, start, 0, sweep, style.choice([mark, colours[1]]), 1, cv2.LINE_AA)
    if style.random() < 0.7:
        side = round(radius * 0.75)
        within = face[middle[0] - side : middle[0] + side, middle[0] - side : middle[0] + side]
        paint.doodle(style, within, [*colours, BLACK], style.choice([0, 3, 12]), 14)
        for down in style.choice([[1.0], [0.5, 1.4]]):
            ink = WHITE if sum(inlay) < 400 else style.choice([BLACK, colours[3]])
            paint.stamp(within, lettering(style, style.uniform(7, 22)), side, side * down, ink)
    return face


def _colours(rng: Random) -> list[Colour]:
    body, *rest = (
        near(rng, rng.choice(USUAL), 22) if rng.random() < 0.75 else any_colour(rng) for _ in range(4)
    )
    if rng.random() < 0.45 and sum(body) < 600:
        rest[0] = near(rng, WHITE, 14)
    while math.dist(body, rest[0]) < 45:
        rest[0] = any_colour(rng)
    return [body, *rest]


def _design(rng: Random, style: Random, edging: Edging) -> Image:
    colours = _colours(rng)
    large = paint.filled(TALL, LONG, colours[0])
    edging(style, large, colours)
    design = np.zeros((DESIGN_ROWS, AROUND, 3), np.uint8)
    edge = design[:EDGE_ROWS] = paint.resized(large, AROUND, EDGE_ROWS)
    design[EDGE_ROWS:, :FACE_PX] = _face(style, edge, colours, edging is _printed)
    # Grime, nicks and the grain of the material.
    grain = paint.noise(rng, DESIGN_ROWS // rng.choice([1, 2, 5]), AROUND // rng.choice([1, 3, 8]))
    grain = cv2.resize(grain, (AROUND, DESIGN_ROWS)) * log_uniform(rng, 1, 12)
    return cv2.add(design, cv2.merge([grain] * 3), dtype=cv2.CV_8U)


def any_make(rng: Random, values: int = 4) -> Make:
    [edging] = rng.choices(list(KINDS), [share for share, _, _ in KINDS.values()])
    # Most makers give every value the same pattern. A house that orders clay picks one for each.
    seed, varies = rng.random(), rng.random() < (0.8 if edging is _inserts else 0.3)
    designs = [_design(rng, Random(rng.random() if varies else seed), edging) for _ in range(values)]
    thickness = rng.gauss(0.0835, 0.003) if rng.random() < 0.93 else rng.uniform(0.065, 0.095)
    seam = max(0.03, rng.uniform(*KINDS[edging][1:]))
    return Make(
        designs, thickness, seam, log_uniform(rng, 0.07, 0.24), rng.choice([0, 1, 2]) * rng.uniform(0, 0.4)
    )
