"""Whole pictures of chips on a table, with the truth about each stack."""

import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Floats, Image
from training import paint
from training.chips import surroundings
from training.chips.designs import BLACK, EDGE_ROWS, WHITE, Make, any_make, lettering
from training.chips.rendering import Discs, Viewpoint, draw_piles
from training.chips.stacking import Pile, any_piles
from training.paint import log_uniform

WIDTH, HEIGHT, CHIP_PX = 304, 288, 72
# Seen from so high that an edge is thinner than this share of a chip's width, only a lone chip is counted.
THINNEST = 0.026
# The rest are photographs of chips on anything.
_BET_SHARE = 0.42
_FELTS = ((70, 110, 25), (70, 110, 25), (125, 70, 25), (45, 35, 125), (100, 45, 85), (40, 38, 38))
_ROWS, _COLUMNS = np.indices((HEIGHT, WIDTH), np.float32, sparse=True)
_FRONT = np.arcsin(np.linspace(-0.94, 0.94, 16))


@dataclass(frozen=True)
class Label:
    """`arcs` has the left end, the front and the right end of each chip's edge, from the bottom chip.

    `shown` is the share of its edge that the most hidden chip shows.
    """

    box: Floats
    width_px: float
    pitch_px: float
    arcs: Floats
    shown: float
    is_bridge: bool
    designs: list[int]


@dataclass(frozen=True)
class Scene:
    """`owners` says which label each pixel belongs to, from 1."""

    picture: Image
    owners: Image
    labels: list[Label]
    chip_px: float


class Studio:
    """Keeps the things that are slow to draw, to use each in several scenes."""

    def __init__(self, rng: Random, scenes: int) -> None:
        self.makes = [any_make(rng) for _ in range(scenes // 4 + 1)]
        self.grounds = [surroundings.any_ground(rng) for _ in range(scenes // 12 + 1)]
        grey = paint.noise(rng, 400, 400)
        self.grain = cv2.merge([0.8 * grey + 0.6 * paint.noise(rng, 400, 400) for _ in range(3)])

    def any_scene(self, rng: Random) -> Scene:
        make = rng.choice(self.makes)
        is_bet = rng.random() < _BET_SHARE
        weights = [8, 72, 20, 0, 0] if is_bet else [8, 28, 40, 19, 5]
        low, high = rng.choices([(3, 12), (12, 28), (28, 45), (45, 62), (62, 90)], weights)[0]
        elevation = math.radians(rng.uniform(low, high))
        piles = any_piles(rng, make, low == 62, is_bet)
        scale = rng.choice([1, 1, 1, rng.uniform(0.7, 1), rng.uniform(0.7, 1), rng.uniform(0.45, 0.8)])
        scale = rng.uniform(0.55, 0.95) if is_bet and rng.random() < 0.7 else scale
        scene = self.scene(rng, make, piles, _any_viewpoint(rng, elevation, piles), is_bet)
        return replace(
            _shrunk(scene, scale), picture=surroundings.photographed(rng, scene.picture, scale, self.grain)
        )

    def scene(
        self, rng: Random, make: Make, piles: list[Pile], view: Viewpoint, is_bet: bool = False
    ) -> Scene:
        picture = _betting_spot(rng, view, make, piles[0]) if is_bet else self._table(rng, view)
        for _ in range(rng.choice([0, 0, 0, 1, 3])):
            surroundings.add_clutter(rng, picture)
        if rng.random() < 0.1:
            surroundings.add_hand(rng, picture)
        picture, owners = draw_piles(rng, _shaded(rng, picture, view, piles), view, make, piles)
        if rng.random() < 0.08:
            owners *= 1 - surroundings.add_hand(rng, picture)
        labels = [
            _label(view, pile, view.discs(pile.tops, pile.radii, make.thickness), owners, number)
            for number, pile in enumerate(piles, 1)
        ]
        return Scene(picture, owners, labels, CHIP_PX)

    def _table(self, rng: Random, view: Viewpoint) -> Image:
        def warped(squash: float) -> Image:
            turn = cv2.getRotationMatrix2D((0, 0), rng.uniform(0, 360), log_uniform(rng, 0.6, 1.25))[:, :2]
            # The ground repeats. OpenCV's own wrapping takes several times as long.
            places = [
                (_COLUMNS * across + (_ROWS * down / squash + rng.uniform(0, 999))) / surroundings.GROUND_PX
                for across, down in turn.tolist()
            ]
            x, y = ((place - np.floor(place)) * (surroundings.GROUND_PX - 1) for place in places)
            return cv2.remap(rng.choice(self.grounds), x, y, cv2.INTER_LINEAR)

        picture = warped(max(0.2, math.sin(view.elevation)))
        if rng.random() < 0.45 and view.elevation < 0.7:
            # The room beyond the table's edge.
            horizon = max(1, round(view.centre[1] - rng.uniform(20, 150)))
            picture[:horizon] = cv2.blur(warped(1), (rng.choice([1, 3, 7]),) * 2)[:horizon]
        return picture


def _betting_spot(rng: Random, view: Viewpoint, make: Make, bet: Pile) -> Image:
    """A circle printed round the bet, and the rail beyond. The felt is often as its lowest chip."""
    body = np.median(make.designs[bet.designs[0]][:EDGE_ROWS], (0, 1)) * rng.uniform(0.55, 1)
    felt = paint.near(rng, (body[0], body[1], body[2]) if rng.random() < 0.4 else rng.choice(_FELTS), 16)
    picture = paint.filled(HEIGHT, WIDTH, felt)
    ink = paint.near(rng, rng.choice([WHITE, WHITE, (90, 200, 225), BLACK]), 25)

    def on_felt(x: Floats, y: Floats) -> Image:
        across, down, _ = view.project(np.column_stack([x, y, 0 * x]))
        return np.asarray(view.pixels(np.column_stack([across, down])) * 16, np.int32)

    turns, radius = np.linspace(0, math.tau, 40), rng.uniform(0.75, 1.5)
    x, y = bet.tops[0, :2] + [rng.gauss(0, 0.25) for _ in "xy"]
    for ring in range(rng.choice([0, 1, 1, 2, 2])):
        outer = radius - 0.2 * ring
        rims = [
            on_felt(x + each * np.cos(turns), y + each * np.sin(turns))
            for each in (outer, outer - rng.uniform(0.03, 0.16))
        ]
        cv2.fillPoly(picture, rims, ink, cv2.LINE_AA, 4)
    for _ in range(rng.choice([0, 0, 1, 2])):
        words = lettering(rng, rng.uniform(15, 50))
        flat = paint.resized(words, words.shape[1], max(2, round(len(words) * math.sin(view.elevation))))
        paint.stamp(picture, flat, rng.uniform(0, WIDTH), view.centre[1] + rng.gauss(15, 25), ink)
    across, away, slope = np.array([-9.0, 9]), max(y, 0) + radius + rng.uniform(0.3, 2.5), rng.gauss(0, 0.12)
    for band in range(3):
        near, far = on_felt(across, away + 0.4 * band + slope * across), [(16 * WIDTH, -999), (0, -999)]
        colour = paint.near(rng, rng.choice([(30, 32, 40), (40, 70, 110), (60, 60, 60)]), 22)
        cv2.fillPoly(picture, [np.vstack([near, far]).astype(np.int32)], colour, cv2.LINE_AA, 4)
    return picture


def _any_viewpoint(rng: Random, elevation: float, piles: list[Pile]) -> Viewpoint:
    tallest = max(float(pile.tops[-1, 2]) for pile in piles)
    distance = max(log_uniform(rng, 3.2, 30), 2.5 + 1.3 * tallest, 0.9 * tallest / math.sin(elevation))
    roll = cv2.getRotationMatrix2D((0, 0), rng.gauss(0, rng.choice([1, 3, 3, 9])), CHIP_PX)[:, :2]
    # Off a wide lens's axis a stack leans, and a picture may have been stretched to another shape.
    lean = rng.gauss(0, rng.choice([0.01, 0.04, 0.13]))
    stretch = rng.choice([1, 1, 1, rng.uniform(0.9, 1.1), log_uniform(rng, 0.68, 1.5)])
    if 0.55 < elevation < 1.1 and stretch < 1.1 and rng.random() < 0.4:
        # A close photograph shows a steep view's thin edges sharply, and so does a stretched picture.
        stretch *= 1.4
    middle = HEIGHT / 2 + tallest * CHIP_PX * math.cos(elevation) * stretch / 2 + rng.gauss(0, 16)
    return Viewpoint(
        elevation, distance, np.array([[1, lean], [0, stretch]]) @ roll, np.array([WIDTH / 2, middle])
    )


def _shaded(rng: Random, picture: Image, view: Viewpoint, piles: list[Pile]) -> Image:
    """The table with uneven light, each pile's shadow, and the dark line where a pile meets it."""
    shade: Image = np.full((HEIGHT // 2, WIDTH // 2), 255, np.uint8)
    cast, ring = (
        np.array([rng.gauss(0, 0.5), rng.gauss(0, 0.5)]),
        np.linspace(0, math.tau, 16, endpoint=False),
    )
    for reach, darkness, softness in (
        (1, rng.uniform(0.35, 1), rng.choice([2, 5, 9])),
        (0, rng.uniform(0.2, 0.9), 3),
    ):
        for pile in (pile for pile in piles if not pile.is_bridge):
            ends = pile.tops[0, :2] + np.outer([0, reach], cast * pile.tops[-1, 2])
            discs = view.discs(np.column_stack([ends, [0, 0]]), np.full(2, rng.uniform(0.48, 0.55)), 0)
            points = (view.pixels(discs.arcs(ring, 0)).reshape(-1, 2) * 8 - 4).astype(np.int32)
            cv2.fillConvexPoly(shade, cv2.convexHull(points), round(255 * darkness), cv2.LINE_8, 4)
        shade = cv2.blur(shade, (softness | 1, softness | 1))
    light = cv2.resize(1 + paint.noise(rng, 3, 3) * rng.uniform(0, 0.15), shade.shape[::-1])
    shade = cv2.resize(cv2.multiply(shade, light * 0.7, dtype=cv2.CV_8U), (WIDTH, HEIGHT))
    return cv2.multiply(picture, cv2.cvtColor(shade, cv2.COLOR_GRAY2BGR), scale=1 / 180)


def _label(view: Viewpoint, pile: Pile, discs: Discs, owners: Image, number: int) -> Label:
    outline = view.pixels(discs.outlines()).reshape(-1, 2)
    x, y = view.pixels(discs.arcs(_FRONT, 0.5)).round().astype(int).transpose(2, 0, 1)
    is_inside = (x >= 0) & (x < WIDTH) & (y >= 0) & (y < HEIGHT)
    shown = (is_inside & (owners[y * is_inside, x * is_inside] == number)).mean(1).min()
    if len(pile.designs) > 1 and discs.thickness.mean() < THINNEST:
        shown = 0
    arcs = view.pixels(discs.arcs(np.array([-math.pi / 2, 0, math.pi / 2]), 0.5))
    box = np.concatenate([outline.min(0), outline.max(0)])
    # A stack that leans towards the camera shows its chips closer together than they are thick.
    thickness_px, count = float(discs.thickness.mean() * view.lens[1, 1]), len(arcs)
    pitch_px = max(0.6 * thickness_px, float(arcs[0, 1, 1] - arcs[-1, 1, 1] + 2 * thickness_px) / (count + 1))
    return Label(
        box,
        2 * float(discs.radius.mean()) * CHIP_PX,
        pitch_px,
        arcs,
        float(shown),
        pile.is_bridge,
        pile.designs,
    )


def _shrunk(scene: Scene, scale: float) -> Scene:
    size = round(WIDTH * scale), round(HEIGHT * scale)
    factors = np.array(size) / (WIDTH, HEIGHT)
    labels = [
        replace(
            label,
            box=(label.box + 0.5) * np.tile(factors, 2) - 0.5,
            width_px=label.width_px * scale,
            pitch_px=label.pitch_px * scale,
            arcs=(label.arcs + 0.5) * factors - 0.5,
        )
        for label in scene.labels
    ]
    owners = cv2.resize(scene.owners, size, interpolation=cv2.INTER_NEAREST_EXACT)
    return Scene(scene.picture, owners, labels, scene.chip_px * scale)
