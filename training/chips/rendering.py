"""Draws piles of chips through a camera.

Seen from above its top, a chip hides only what is lower or further away. So the chips' outlines are filled
with their numbers from the bottom up, and then every pixel looks up its own chip's texture and light.
"""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Floats, Image
from training.chips.designs import AROUND, DESIGN_ROWS, EDGE_ROWS, FACE_PX, Make
from training.chips.stacking import Pile

# Rows are drawn twice over and averaged, since seams are thinner than a pixel.
FINENESS = 2
_HALF_TURN = np.linspace(-math.pi / 2, math.pi / 2, 15)


@dataclass(frozen=True)
class Discs:
    """Chips on the camera's image plane. A top face is an ellipse, with its edge hanging beneath."""

    x: Floats
    y: Floats
    radius: Floats
    sag: Floats
    thickness: Floats

    def arcs(self, turns: Floats, down: float) -> Floats:
        """Points round each edge, from its front at turn 0, and a share `down` from its top."""
        x = self.x[:, None] + self.radius[:, None] * np.sin(turns)
        y = (self.y + down * self.thickness)[:, None] + self.sag[:, None] * np.cos(turns)
        return np.stack([x, y], -1)

    def outlines(self) -> Floats:
        return np.concatenate([self.arcs(_HALF_TURN, 1), self.arcs(_HALF_TURN + math.pi, 0)], 1)


@dataclass(frozen=True)
class Viewpoint:
    """A camera that looks at the table's origin. `lens` and `centre` take its image plane to pixels."""

    elevation: float
    distance: float
    lens: Floats
    centre: Floats

    def project(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """Across, down and scale."""
        x, y, z = points.T
        sine, cosine = math.sin(self.elevation), math.cos(self.elevation)
        scale = self.distance / (self.distance + y * cosine - z * sine)
        return x * scale, -(y * sine + z * cosine) * scale, scale

    def discs(self, tops: Floats, radii: Floats, thickness: float) -> Discs:
        x, _, scale = self.project(tops)
        reach = radii[:, None] * (0, 1, 0)
        front, back, under = (
            self.project(tops + shift)[1] for shift in (-reach, reach, -reach - (0, 0, thickness))
        )
        sag = np.maximum((front - back) / 2, 0.005)
        return Discs(x, front - sag, radii * scale, sag, np.maximum(under - front, 0.003))

    def pixels(self, points: Floats) -> Floats:
        return points @ self.lens.T + self.centre


def _numbers(view: Viewpoint, discs: Discs, order: Image, shape: tuple[int, ...]) -> Image:
    """Which chip each pixel shows, from 1."""
    numbers = np.zeros(shape, np.uint8)
    outlines = (((view.pixels(discs.outlines()) + 0.5) * (1, FINENESS) - 0.5) * 16).astype(np.int32)
    for chip in order.tolist():
        cv2.fillConvexPoly(numbers, outlines[chip], chip + 1, cv2.LINE_8, 4)
    return numbers


def draw_piles(
    rng: Random, picture: Image, view: Viewpoint, make: Make, piles: list[Pile]
) -> tuple[Image, Image]:
    """The picture with the piles on it, and which pile each of its pixels shows, from 1."""
    tops, radii = (
        np.concatenate([pile.tops for pile in piles]),
        np.concatenate([pile.radii for pile in piles]),
    )
    discs, (height, width) = view.discs(tops, radii, make.thickness), picture.shape[:2]
    order = np.lexsort((-tops[:, 1], np.round(tops[:, 2] / make.thickness)))
    numbers = _numbers(view, discs, order, (height * FINENESS, width))
    owners = np.zeros(256, np.uint8)
    owners[1 : len(tops) + 1] = [number for number, pile in enumerate(piles, 1) for _ in pile.designs]
    shown = np.flatnonzero(numbers)
    fine = cv2.cvtColor(cv2.resize(picture, (width, height * FINENESS)), cv2.COLOR_BGR2BGRA)
    if len(shown):
        # OpenCV takes rows of a limited length, so the pixels are folded into short ones.
        shown = np.resize(shown, (len(shown) // 256 + 1, 256))
        rows = shown // width
        down = (rows.astype(np.float32) + 0.5) / FINENESS - 0.5 - float(view.centre[1])
        across = (shown - rows * width).astype(np.float32) - float(view.centre[0])
        (a, b), (c, d) = np.linalg.inv(view.lens).tolist()
        chips = numbers.take(shown).astype(np.intp) - 1
        colours = _coloured(rng, make, piles, discs, chips, a * across + b * down, c * across + d * down)
        fine.view(np.uint32).reshape(-1)[shown] = colours.view(np.uint32)[..., 0]
    drawn = cv2.cvtColor(cv2.resize(fine, (width, height)), cv2.COLOR_BGRA2BGR)
    return drawn, cv2.LUT(numbers[::FINENESS], owners)


def _coloured(
    rng: Random, make: Make, piles: list[Pile], discs: Discs, chips: Image, x: Floats, y: Floats
) -> Image:
    """The colours at these points of the image plane, each on the chip that `chips` names."""
    dice, count = np.random.default_rng(rng.getrandbits(32)), len(discs.x)

    def each(values: Floats) -> Floats:
        return values.astype(np.float32).take(chips)

    def either(on_edge: Floats, on_face: Floats) -> Floats:
        return np.asarray(on_face + is_edge * (on_edge - on_face))

    across = ((x - each(discs.x)) * each(1 / discs.radius)).clip(-1, 1)
    facing, below, sag = np.sqrt(1 - across * across), y - each(discs.y), each(discs.sag)
    down = (below - sag * facing) * each(1 / discs.thickness)
    is_edge, along, down = (down > 0).astype(np.float32), (below / sag).clip(-1, 1), down.clip(0, 1)
    spins = np.concatenate([pile.spins for pile in piles])
    sine, cosine, half = each(np.sin(spins)), each(np.cos(spins)), FACE_PX / 2 - 0.5
    turn = (np.arcsin(across) + each(spins % math.tau)) * (AROUND / math.tau)
    face_x, face_y = (across * cosine + along * sine) * 0.97, (along * cosine - across * sine) * 0.97
    columns = either(turn, face_x * half + half)
    rows = either(down * (EDGE_ROWS - 1), face_y * half + (half + EDGE_ROWS))
    rows += each(np.concatenate([pile.designs for pile in piles]) * float(DESIGN_ROWS))
    atlas = cv2.cvtColor(np.vstack(make.designs), cv2.COLOR_BGR2BGRA)
    colours = cv2.remap(atlas, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)

    # The edges are lit from one side. Each has a dark seam, a corner that catches the light, and the
    # shadow of whatever overhangs it.
    bearing, side_light, directed = rng.gauss(0, 0.9), rng.uniform(0.45, 1), rng.uniform(0, 0.65)
    lit = (across * math.sin(bearing) + facing * math.cos(bearing)).clip(0)
    edge = (1 - directed + directed * lit) * side_light
    corner = (1 - np.minimum(down * rng.uniform(1, 2.5), 1 - down) / make.bevel).clip(0)
    seams = make.seam * dice.uniform(0.5, 1.3, count) + (dice.random(count) < 0.08) * 0.2
    edge *= 1 - (corner * (each(seams) + across * each(dice.normal(0, 0.2 * make.seam, count)))).clip(0, 0.92)
    glint = (1 - np.abs(down - 0.9 * make.bevel) / make.bevel).clip(0) * rng.choice([0, rng.uniform(0, 0.45)])
    overhangs = np.concatenate(
        [np.diff(pile.tops[:, :2], axis=0, append=pile.tops[-1:, :2]) for pile in piles]
    )
    overhang = (across * each(overhangs[:, 0]) - facing * each(overhangs[:, 1])).clip(0, 0.06)
    edge *= 1 + glint - overhang * (1.3 - down) * rng.uniform(1, 10)
    # Little light reaches the lowest chips, or a face that has a chip on it.
    heights = np.concatenate([pile.tops[:, 2] for pile in piles])
    edge *= each(1 - rng.uniform(-0.1, 0.45) * np.exp(-heights / rng.uniform(0.1, 0.8)))
    ledges = np.full(count, rng.uniform(0.4, 1))
    ledges[np.cumsum([len(pile.designs) for pile in piles]) - 1] = 1
    face = each(ledges) * (rng.uniform(0.85, 1.15) + across * rng.gauss(0, 0.08) + along * rng.gauss(0, 0.08))
    light = either(edge, face) * each(dice.normal(1, rng.uniform(0, 0.06), count))
    streak = (1 - np.abs(across - math.sin(bearing / 2)) * rng.uniform(2, 8)).clip(0) * (1 - corner)
    glare = rng.choice([0, 0, rng.uniform(0, 30), rng.uniform(0, 90)]) * (1 + along * rng.uniform(-0.7, 0.7))
    shine = either(streak * (make.gloss * 90) + glint * 50, glare * face)
    lighted = cv2.multiply(colours, cv2.merge([light] * 4), dtype=cv2.CV_32F)
    return cv2.add(lighted, cv2.merge([shine] * 4), dtype=cv2.CV_8U)
