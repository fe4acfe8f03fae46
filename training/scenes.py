"""Lays cards and props on a table, and says where each index is and how much of it shows."""

import math
from dataclasses import dataclass, replace
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Floats, Image, from_axes
from table_controller.vision.reader.findings import RANKS, SUITS
from training import paint, props
from training.decks import Box, Corner, Deck, Drawn
from training.optics import photographed
from training.sources import Artwork, any_text

SIDE = 320
FACES = [rank + suit for rank in RANKS for suit in SUITS]
# The ranks that differ most between makers, or look most like another, are dealt more often.
_DEALT = FACES + [face for face in FACES if face[0] in "35QT"]
# Sprites are drawn this much larger than they appear, so that they stay sharp when turned.
OVERSIZE = 1.35
# The shares of a rank and of a suit that make it whole, and those that leave it hidden.
WHOLE, HIDDEN = (0.8, 0.6), (0.6, 0.25)
_GRID = np.array([(x, y) for x in np.linspace(-0.42, 0.42, 5) for y in np.linspace(-0.42, 0.42, 5)])


@dataclass(frozen=True)
class Label:
    face: str
    pose: tuple[float, ...]
    centre: complex
    right: bool
    rank_shown: float
    suit_shown: float
    suit_at: complex
    mirrored: bool = False
    # Of a face-down card only: the direction of its long side, as the back checker gives it.
    lengthwise: complex = 0j

    @property
    def legible(self) -> bool:
        return self.rank_shown >= WHOLE[0] and self.suit_shown >= WHOLE[1]

    @property
    def hidden(self) -> bool:
        """Too little shows to name the card. Between this and `legible`, either answer is fair."""
        return self.rank_shown <= HIDDEN[0] or self.suit_shown <= HIDDEN[1]


@dataclass(frozen=True)
class Scene:
    picture: Image
    labels: list[Label]


def _turn(angle: float) -> Floats:
    return np.array(
        [[math.cos(angle), -math.sin(angle), 0], [math.sin(angle), math.cos(angle), 0], [0, 0, 1]]
    )


def _shift(x: float, y: float) -> Floats:
    return np.array([[1, 0, x], [0, 1, y], [0, 0, 1.0]])


def _project(matrix: Floats, points: object) -> Floats:
    return np.asarray(cv2.perspectiveTransform(np.asarray(points, np.float64)[None], matrix)[0])


class Table:
    """A picture being laid. Things are placed in sprite pixels, from the picture's middle."""

    def __init__(self, rng: Random, picture: Image, tilt: float = 0) -> None:
        self.picture, self._side = picture, picture.shape[0]
        self._owners = np.zeros(picture.shape[:2], np.uint8)
        self._laid: list[tuple[Drawn, Floats]] = []
        # Most cameras that look aslant hang upright, so that the picture's height is what shrinks.
        heading = _turn(rng.choice([rng.uniform(0, math.tau), rng.gauss(0, 0.2)]))
        squash = math.cos(tilt)
        lean = np.diag([squash**-0.45, squash**0.55, OVERSIZE])
        lean[2, 1] = -math.sin(tilt) * rng.uniform(0, 0.5) / self._side
        self._view = _shift(self._side / 2, self._side / 2) @ heading @ lean @ heading.T
        self.slant = (heading @ lean @ heading.T)[:2, :2]
        self._shadow = rng.choice([0, rng.uniform(0.05, 0.25), rng.uniform(0.1, 0.5)])
        self._shadow_px = rng.choice([3, 3, 5, 9])

    def lay(self, drawn: Drawn, x: float, y: float, angle: float) -> int:
        """Returns its number, from 1, or 0 if it falls outside the picture."""
        height, width = drawn.sprite.shape[:2]
        matrix = self._view @ _shift(x, y) @ _turn(angle) @ _shift((1 - width) / 2, (1 - height) / 2)
        outline = _project(matrix, [(0, 0), (width, 0), (0, height), (width, height)])
        left, top = np.clip(outline.min(0) - 5, 0, self._side).astype(int).tolist()
        right, bottom = np.clip(outline.max(0) + 5, 0, self._side).astype(int).tolist()
        if right <= left or bottom <= top:
            return 0
        to_region, size = _shift(-left, -top) @ matrix, (right - left, bottom - top)
        # The rim keeps the sprite's colours but no cover: black there would outline every card.
        rimmed = cv2.copyMakeBorder(drawn.sprite, 1, 1, 1, 1, cv2.BORDER_REPLICATE)
        rimmed[[0, -1], :, 3] = rimmed[:, [0, -1], 3] = 0
        warped = cv2.warpPerspective(rimmed, to_region @ _shift(-1, -1), size)
        under, cover = self.picture[top:bottom, left:right], np.ascontiguousarray(warped[..., 3])
        if self._shadow:
            shade = cv2.blur(cover, (self._shadow_px,) * 2)
            under[:] = cv2.blendLinear(
                np.zeros_like(under), under, dark := shade * np.float32(self._shadow / 255), 1 - dark
            )
        under[:] = paint.blended(under, cv2.cvtColor(warped, cv2.COLOR_BGRA2BGR), cover)
        self._laid.append((drawn, matrix))
        self._owners[top:bottom, left:right][cover > 127] = len(self._laid)
        return len(self._laid)

    def whole(self, owner: int) -> tuple[complex, complex, complex, float]:
        """A thing's centre, the steps for one of its pixels across and down, and how much of it shows."""
        drawn, matrix = self._laid[owner - 1]
        height, width = drawn.sprite.shape[:2]
        x, y = (width - 1) / 2, (height - 1) / 2
        centre, right, below = (_project(matrix, [(x, y), (x + 1, y), (x, y + 1)]) @ (1, 1j)).tolist()
        return centre, right - centre, below - centre, self._shown(owner, matrix, (x, y, width, height))

    def labels(self) -> list[Label]:
        labels = [
            self._label(owner, drawn, matrix, corner)
            for owner, (drawn, matrix) in enumerate(self._laid, 1)
            for corner in drawn.corners
        ]
        return [label for label in labels if label.rank_shown > 0.1 or label.suit_shown > 0.5]

    def _label(self, owner: int, drawn: Drawn, matrix: Floats, corner: Corner) -> Label:
        x, y, _, glyph = corner.rank
        height, width = drawn.sprite.shape[:2]
        half = corner.down * glyph / 2
        points = [(x, y - half), (x, y + half), (x - half, y), (x + half, y), (width / 2, height / 2)]
        top, foot, left, right, centre, suit_at = _project(matrix, [*points, corner.suit[:2]]) @ [[1], [1j]]
        pose = tuple(from_axes((top + foot) / 2, right - left, foot - top)[0].tolist())
        rank, suit = (self._shown(owner, matrix, box) for box in (corner.rank, corner.suit))
        return Label(drawn.face, pose, centre.item(), corner.right, rank, suit, suit_at.item())

    def _shown(self, owner: int, matrix: Floats, box: Box) -> float:
        points = _project(matrix, _GRID * box[2:] + box[:2]).round().astype(int)
        x, y = points[((points >= 0) & (points < self._side)).all(1)].T
        return int(np.count_nonzero(self._owners[y, x] == owner)) / len(_GRID)


def _deal(rng: Random, table: Table, deck: Deck, x: float, y: float) -> int:
    """Lay one group of cards around (x, y), and return how many."""
    is_studio = deck.style == "studio"
    shares = {"single": 4, "cascade": 4, "stairs": 14 if is_studio else 2, "fan": 1.2, "row": 2, "heap": 2}
    kind = rng.choices(list(shares), list(shares.values()))[0]
    count = {"single": 1, "fan": rng.randint(4, 9), "stairs": rng.randint(2, 6)}.get(kind, rng.randint(2, 4))
    angle, unit = rng.uniform(0, math.tau), deck.glyph_px
    column = unit * (deck.left + rng.uniform(0.75, 1.5) + (deck.style in ("beside", "studio")))
    step = {
        "cascade": (
            rng.choice([1, 1, -1]) * rng.uniform(column, max(column, deck.width * 0.6)),
            rng.uniform(-0.4, 0.4) * deck.height,
        ),
        # A blackjack hand: each card covers one corner of the last, and its suit lies by that card's rank.
        "stairs": (
            rng.choice([1, 1, 1, -1]) * rng.uniform(0.15, 0.68) * deck.width,
            rng.choice([-1, -1, -1, 1]) * rng.uniform(0.22, 0.72) * deck.height,
        ),
        "fan": (column * 0.6, 0),
        "row": (deck.width * rng.uniform(0.95, 1.2), 0),
    }.get(kind, (0, 0))
    face, spread = rng.choice(_DEALT), 0.5 * column / deck.height
    totals = []
    for number in range(count):
        place = number - (count - 1) / 2
        across, along, turn = step[0] * place, step[1] * place, rng.gauss(0, 0.05)
        if kind == "stairs":
            across, along = across + rng.gauss(0, 0.05) * deck.width, along + rng.gauss(0, 0.04) * deck.height
        if kind == "fan":
            turn = place * spread * 1.8
            along = across * turn / 2
        elif kind == "heap":
            across, along, turn = (
                rng.gauss(0, deck.width / 2),
                rng.gauss(0, deck.width / 2),
                rng.uniform(0, math.tau),
            )
        elif rng.random() < 0.08:
            turn += math.pi / 2
        face = face if rng.random() < 0.12 else rng.choice(_DEALT)
        odd = rng.random()
        drawn = deck.joker() if odd < 0.03 else deck.back() if odd < 0.06 else deck.card(face)
        dx, dy, _ = _turn(angle) @ (across, along, 1)
        table.lay(drawn, x + dx, y + dy, angle + turn)
        if is_studio and number < 2 and rng.random() < 0.35:
            # A stream writes a hand's total over the foot of one of its first cards.
            foot = deck.width * rng.uniform(-0.15, 0.55), deck.height * rng.uniform(0.2, 0.42), 1
            totals.append(np.add((_turn(angle + turn) @ foot)[:2], (x + dx, y + dy)))
    for at_x, at_y in totals:
        table.lay(Drawn(props.total(rng, deck.glyph_px)), at_x, at_y, angle + rng.gauss(0, 0.4))
    return count


def _clutter(rng: Random, table: Table, deck: Deck, reach: float, count: int) -> None:
    for _ in range(count):
        kind = rng.random()
        if kind < 0.12:
            drawn = Drawn(props.badge(rng, deck.glyph_px))
        elif kind < 0.42:
            drawn = Drawn(props.chip(rng, deck.glyph_px * rng.uniform(2.4, 5)))
        elif kind < 0.62:
            drawn = Drawn(props.paper(rng, deck.glyph_px))
        elif kind < 0.8:
            drawn = Drawn(props.hand(rng, deck.height))
        else:
            drawn = deck.joker() if kind < 0.94 else deck.back()
        table.lay(drawn, rng.uniform(-reach, reach), rng.uniform(-reach, reach), rng.uniform(0, math.tau))


def mirrored(scene: Scene) -> Scene:
    """The scene as a camera that is set to mirror shows it."""
    last, labels = scene.picture.shape[1] - 1, []
    for label in scene.labels:
        x, y, angle, size, slant, skew = label.pose
        centre, suit_at = (last - point.conjugate() for point in (label.centre, label.suit_at))
        pose = last - x, y, math.pi - angle, size, slant, -skew
        labels.append(
            replace(label, pose=pose, centre=centre, suit_at=suit_at, right=not label.right, mirrored=True)
        )
    return Scene(cv2.flip(scene.picture, 1), labels)


def draw_scene(seed: str, artwork: Artwork, *, side: int = SIDE, cards: bool = True) -> Scene:
    rng = Random(seed)
    glyph_px = paint.log_uniform(rng, *rng.choice([(7, 28), (9, 18), (11, 28)]))
    if rng.random() < 0.06:
        # The pyramid's finer levels see huge glyphs and pips, whose parts must not pass for indices.
        glyph_px = rng.uniform(28, 56)
    tilt = rng.choice([0, rng.uniform(0, 0.6), rng.uniform(0.4, 1.0), rng.uniform(0.7, 1.2)])
    # How tall the most foreshortened glyphs are, as a share of their size.
    squash = math.cos(tilt) ** 0.55
    glyph_px = max(glyph_px, 6.5 / squash)
    picture, dark = props.surface(rng, side, artwork)
    table = Table(rng, picture, tilt)
    if rng.random() < 0.45 or not cards:
        props.print_layout(rng, picture, glyph_px, dark, table.slant)
    deck, reach = Deck(rng, artwork, glyph_px * OVERSIZE), side * OVERSIZE * 0.4
    _clutter(rng, table, deck, reach, rng.randrange(3) if cards else rng.randint(4, 12))
    room = (
        min(11, rng.uniform(0.4, 1.0) * (side * OVERSIZE) ** 2 / (deck.height * deck.width)) if cards else 0
    )
    while room > 0:
        room -= _deal(rng, table, deck, rng.uniform(-reach, reach), rng.uniform(-reach, reach))
    _clutter(rng, table, deck, reach, rng.choice([0, 0, 1, 2]))
    for _ in range(rng.choice([0, 2, 5]) if deck.style == "studio" else 0):
        x, y = rng.uniform(-reach, reach), rng.uniform(-reach, reach)
        table.lay(Drawn(props.badge(rng, deck.glyph_px)), x, y, 0)
    if rng.random() < 0.08:
        clock = any_text(rng, f"{rng.randrange(2000, 2040)} {rng.randrange(10**6):06} CAM 2", glyph_px)
        paint.stamp(picture, clock, side / 2, rng.uniform(0, side), rng.choice([(255, 255, 255), (0, 0, 0)]))
    is_streamed = deck.style == "studio" and rng.random() < 0.6
    return Scene(photographed(rng, picture, glyph_px * squash**0.6, is_streamed), table.labels())
