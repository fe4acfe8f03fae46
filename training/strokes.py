"""Rank lettering and suit symbols drawn from strokes, since card makers' own shapes are in no text font."""

import math
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Image
from training.paint import trimmed

Stroke = list[tuple[float, float]]
HEIGHT = 64


class _Pen:
    """One alphabet's habits. Glyphs are strokes in a unit box, with y pointing down."""

    def __init__(self, rng: Random) -> None:
        self.rng = rng
        self.squareness = rng.choice([1, rng.uniform(0.45, 1)])
        self.serif = rng.choice([0, rng.uniform(0.1, 0.22), rng.uniform(0.1, 0.22)])

    def arc(self, left: float, top: float, right: float, bottom: float, start: float, end: float) -> Stroke:
        """Part of the oval in a box. Degrees run clockwise from three o'clock."""
        angles = np.radians(np.linspace(start, end, 28))
        x, y = (np.sign(wave) * np.abs(wave) ** self.squareness for wave in (np.cos(angles), np.sin(angles)))
        x, y = left + (x + 1) / 2 * (right - left), top + (y + 1) / 2 * (bottom - top)
        return list(zip(x.tolist(), y.tolist(), strict=True))

    def feet(self, *points: tuple[float, float]) -> list[Stroke]:
        return [[(x - self.serif, y), (x + self.serif, y)] for x, y in points if self.serif]

    def oval(self) -> Stroke:
        cap = self.rng.uniform(0.45, 1)
        return [*self.arc(0, 0, 1, cap, 180, 360), *self.arc(0, 1 - cap, 1, 1, 0, 180), (0, cap / 2)]

    def six(self) -> list[Stroke]:
        between, arc = self.rng.uniform, self.arc
        waist = between(0.33, 0.47)
        middle = (0.0, (1 + waist) / 2)
        hooked = [middle, *arc(0, 0, 0.97, between(0.45, 0.8), 180, between(300, 350))]
        swept = arc(0, 0, between(1.4, 1.8), 1 + waist, 180, 270)
        straight = [(0.05, 0.58), (between(0.5, 0.7), 0.0)]
        return [arc(0, waist, 1, 1, 0, 360), self.rng.choice([hooked, hooked, swept, swept, straight])]

    def glyphs(self) -> dict[str, list[Stroke]]:
        between, pick, arc, feet = self.rng.uniform, self.rng.choice, self.arc, self.feet
        tick = self.serif * between(0.5, 1.5)
        waist, bar, stem, joint = (
            between(0.36, 0.48),
            between(0.62, 0.76),
            between(0.68, 0.8),
            between(0.5, 0.7),
        )
        belly = arc(0, waist, 1, 1, between(250, 280), between(500, 550))
        five_belly = arc(-0.03, waist - 0.04, 1, 1, between(205, 230), between(495, 545))
        neck = arc(0.02, 0, 0.98, between(0.45, 0.6), between(165, 200), between(375, 405))
        flat_three = [
            [
                (0.05, tick * pick([0, 1, 1])),
                (0.05, 0),
                (0.95, 0),
                (between(0.2, 0.48), waist + between(0, 0.06)),
                *belly,
            ]
        ]
        round_three = [arc(0.05, 0, 0.93, waist + 0.02, between(185, 215), 460), belly]
        tails = [
            # A hook inside the bowl, which crosses it and runs out along the foot.
            [(0.22, 0.76), (0.38, 0.68), (0.55, 0.76), (0.72, 1.0), (0.86, 1.08), (1.05, 1.0)],
            [(between(0.35, 0.6), between(0.62, 0.8)), (between(1, 1.2), between(0.98, 1.1))],
            arc(0.45, 0.8, 1.4, between(1.08, 1.2), 180, 75),
            [*arc(-0.3, 0.66, 0.7, 1.1, 250, 350), (0.85, 1), (1.15, 1)],
            _curve(
                (between(-0.25, 0), 0.75),
                (0.5, between(0.45, 0.7)),
                (0.55, 1.15),
                (between(1.1, 1.3), between(0.8, 1.05)),
            ),
        ]
        level = between(0.66, 0.8)
        crossing = _curve((between(-0.25, 0), level + 0.03), (0.6, level - 0.1), (0.75, level), (0.85, 1))
        tails += [[*crossing, (between(1, 1.25), between(0.92, 1.03))]] * 2
        narrow, apex = between(0.02, 0.12), pick([0, between(0, 0.16)])
        lid: Stroke = [(between(0.1, 0.5), 0), (pick([0.8, 1.05]), 0)]
        return {
            "A": [
                [(0, 1), (0.5 - apex, 0), (0.5 + apex, 0), (1, 1)],
                [(0.5 - bar / 2, bar), (0.5 + bar / 2, bar)],
                *feet((0, 1), (1, 1)),
                *pick([[], feet((pick([0.5, 0.5 - self.serif]), 0))]),
            ],
            "2": [[*neck, *pick([[], arc(0, 0.6, 1, 1.35, 240, 185)]), (0, 1), (1, 1), (1, 1 - tick)]],
            "3": pick([flat_three, flat_three, round_three]),
            "4": [[(stem, 1), (stem, 0), (-0.05, bar), (1.05, bar)], *feet((stem, 1))],
            "5": [[(0.92, 0), (between(0.05, 0.2), 0), *five_belly]],
            "6": self.six(),
            "7": [
                [(0, tick), (0, 0), (1, 0), *pick([[], [(0.68, 0.35), (0.48, 0.7)]]), (0.38, 1)],
                *pick([[], feet((0.38, 1))]),
            ],
            "8": [arc(narrow, 0, 1 - narrow, 0.46, 0, 360), arc(0, 0.46, 1, 1, 0, 360)],
            "9": [[(1 - x, 1 - y) for x, y in stroke] for stroke in self.six()],
            "1": pick([[[(0.5, 0), (0.5, 1)]], [[(0.5, 0), (0.5, 1)]], [[(0.25, 0.15), (0.5, 0), (0.5, 1)]]]),
            "0": [self.oval()],
            "J": [
                [(0.8, 0), *arc(0, between(0.45, 0.65), 0.8, 1, 0, between(150, 200))],
                *pick([feet((0.8, 0)), feet((0.8, 0)), [lid]]),
            ],
            "Q": [self.oval(), pick(tails)],
            "K": [
                [(0.05, 0), (0.05, 1)],
                [(0.9, 0), (0.05, joint)],
                [(0.35, joint * 0.65), (0.95, 1)],
                *feet((0.05, 0), (0.05, 1), (0.9, 0), (0.95, 1)),
            ],
        }


def stroke_alphabet(rng: Random) -> dict[str, Image]:
    width, thickness = HEIGHT * rng.uniform(0.42, 0.76), rng.choice([rng.randint(4, 7), rng.randint(4, 12)])
    # A broad nib makes the upright strokes heavier than the level ones.
    nib = np.ones((1, rng.choice([1, 1, 3, 6])), np.uint8)
    alphabet, balls = {}, rng.choice([0, 0, 0, 2, 3])
    for name, strokes in _Pen(rng).glyphs().items():
        mask = np.zeros((2 * HEIGHT, 2 * HEIGHT), np.uint8)
        lines = [(np.array(stroke) * (width, HEIGHT) + 28).round().astype(np.int32) for stroke in strokes]
        cv2.polylines(mask, lines, False, 255, thickness, cv2.LINE_AA)
        if name in "23569J" and balls:
            tip = lines[0][0] if name == "2" else lines[-1 if name in "69" else 0][-1]
            cv2.circle(mask, tip.tolist(), thickness // 2 + balls, 255, -1, cv2.LINE_AA)
        alphabet[name] = trimmed(cv2.dilate(mask, nib))
    return alphabet


def _curve(*points: tuple[float, float]) -> Stroke:
    order, along = len(points) - 1, np.linspace(0, 1, 16)[:, None]
    terms = [math.comb(order, n) * along**n * (1 - along) ** (order - n) * p for n, p in enumerate(points)]
    return [(x, y) for x, y in np.sum(terms, axis=0).tolist()]


def _mirrored(*halves: Stroke) -> Image:
    """Fill shapes given by their right halves: x from 0 to 0.5, y from 0 to 1."""
    mask = np.zeros((2 * HEIGHT, 2 * HEIGHT), np.uint8)
    for half in halves:
        for side in (HEIGHT, -HEIGHT):
            outline = np.array(half) * (side, HEIGHT) + (HEIGHT, 20)
            cv2.fillPoly(mask, [(outline * 8).astype(np.int32)], 255, cv2.LINE_AA, 3)
    return trimmed(mask)


def stroke_suits(rng: Random, for_cameras: bool = False) -> dict[str, Image]:
    """A deck that is made `for_cameras` parts its club's leaves well, so that no spade can pass for it."""
    between = rng.uniform

    def heart() -> Stroke:
        shoulder = between(0.22, 0.34)
        lobe = _curve((0, between(0.14, 0.3)), (0.08, -0.08), (0.5, -0.08), (0.5, shoulder))
        return lobe + _curve((0.5, shoulder), (0.5, between(0.48, 0.6)), (between(0.08, 0.25), 0.74), (0, 1))

    def stem() -> Stroke:
        neck = between(0.015, 0.05)
        return [
            (0, 0.45),
            *_curve((neck, 0.45), (between(neck, 0.07), 0.92), (between(0.1, 0.24), 1)),
            (0, 1),
        ]

    def disc(x: float, y: float, radius: float) -> Stroke:
        return [(x + radius * math.cos(n / 5), y + radius * math.sin(n / 5)) for n in range(32)]

    def pointed() -> Stroke:
        """A spade's blade with straight or hollow sides, which is widest near its foot."""
        shoulder = between(0.17, 0.27)
        lobe = _curve((0, between(0.14, 0.3)), (0.08, -0.07), (0.5, -0.07), (0.5, shoulder))
        return lobe + _curve(
            (0.5, shoulder), (0.5, between(0.36, 0.5)), (between(0.1, 0.22), between(0.6, 0.76)), (0, 1)
        )

    pinch, body = rng.choice([0.25, between(0.17, 0.27)]), between(0.72, 0.9)
    radius, blade = between(0.19, 0.225 if for_cameras else 0.255), rng.choice([heart, pointed])()
    edge, leaf_y = _curve((0, 0), (pinch, 0.5 - pinch), (0.5, 0.5)), between(0.55, 0.63)
    leaves = disc(0, radius, radius), disc(0.5 - radius, leaf_y, radius)
    return {
        "C": _mirrored(*leaves, [(0, 0.25), (between(0.03, 0.1), 0.4), (0.3, leaf_y), (0, leaf_y)], stem()),
        "D": _mirrored(edge + [(x, 1 - y) for x, y in reversed(edge)]),
        "H": _mirrored(heart()),
        "S": _mirrored([(x * 0.92, (1 - y) * body) for x, y in blade], stem()),
    }
