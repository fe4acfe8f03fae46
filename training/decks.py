"""Invents a deck's design and draws its cards. Lengths in a design are in rank glyph heights."""

from dataclasses import dataclass, field
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Image
from training import paint
from training.paint import Colour, at_height, near, resized, stamp
from training.sources import Artwork, any_alphabet, any_sign, any_suits, any_text, any_word

# Each style's share of decks, and the range of its cards' height.
STYLES = {
    "standard": (36, 7.8, 13.0),
    "jumbo": (28, 4.8, 8.5),
    "beside": (6, 4.8, 8.5),
    "studio": (30, 3.0, 4.7),
}
# The pips of a card's upper half, from its middle; those at y = 0 are not repeated in the lower half.
_TOP = [(-1.0, -1.0), (1.0, -1.0)]
PIPS: dict[str, list[tuple[float, float]]] = {
    "2": [(0, -1)],
    "3": [(0, -1), (0, 0)],
    "4": _TOP,
    "5": [*_TOP, (0, 0)],
    "6": [*_TOP, (-1, 0), (1, 0)],
    "7": [*_TOP, (-1, 0), (1, 0), (0, -0.5)],
    "8": [*_TOP, (-1, 0), (1, 0), (0, -0.5)],
    "9": [*_TOP, (-1, -0.34), (1, -0.34), (0, 0)],
    "T": [*_TOP, (-1, -0.34), (1, -0.34), (0, -0.67)],
}
COURT_COLOURS: list[Colour] = [(30, 30, 200), (40, 200, 240), (150, 70, 30), (20, 20, 20), (240, 240, 240)]
Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class Corner:
    """Where an index lies on its sprite, as boxes of (middle x, middle y, width, height)."""

    rank: Box
    suit: Box
    down: int
    right: bool


@dataclass(frozen=True)
class Drawn:
    sprite: Image
    face: str = ""
    corners: list[Corner] = field(default_factory=list)


class Deck:
    def __init__(self, rng: Random, artwork: Artwork, glyph_px: float) -> None:
        between = rng.uniform
        self.rng, self.artwork, self.glyph_px = rng, artwork, glyph_px
        self.style = rng.choices(list(STYLES), [share for share, _, _ in STYLES.values()])[0]
        self.height = round(glyph_px * between(*STYLES[self.style][1:]))
        self.width = round(self.height * rng.choice([0.714, 0.714, between(0.62, 0.74)]))
        self.four_corners = rng.random() < {"standard": 0.55, "jumbo": 0.2}.get(self.style, 0)
        self.alphabet, self.suits = (
            any_alphabet(rng),
            {suit: paint.waisted(rng, mask) for suit, mask in any_suits(rng, self.style == "studio").items()},
        )
        self.stretch = between(0.65, 1.2) if self.style != "studio" else between(0.75, 1.15)
        self.ten_width = between(0.52, 1.3)
        self.suit_size = between(0.5, 0.95) if self.style in ("standard", "jumbo") else between(0.65, 1.1)
        self.suit_stretch, self.gap = between(0.65, 1.08), between(0.04, 0.42)
        self.left = between(0.08, 0.5 if self.style == "standard" else 0.3)
        self.top = between(0.15, 0.7 if self.style == "standard" else 0.4)
        if self.style == "studio":
            self.suit_size, self.suit_stretch = between(0.75, 1.12), between(0.75, 1.05)
            room = self.width / glyph_px - 2 * self.left - self.suit_size * self.suit_stretch
            self.ten_width = min(between(0.85, 1.45), max(room, 0.8))
        self.barcoded = rng.random() < (0.8 if self.style == "studio" else 0.12)
        self.barcode = between(0.2, 0.45), between(0.14, 0.28), rng.random() < 0.5
        self.paper = near(rng, rng.choice([(245, 245, 245), (245, 245, 245), (215, 235, 242)]), 8)
        black, red = near(rng, (between(10, 55),) * 3, 10), near(rng, (45, 35, between(150, 245)), 28)
        self.inks = {"C": black, "S": black, "D": red, "H": red}
        if rng.random() < 0.03:
            self.inks |= {"C": near(rng, (50, 130, 20), 20), "D": near(rng, (190, 80, 20), 20)}
        self.framed = rng.random() < (0.08 if self.style in ("standard", "studio") else 0.5)
        self.panel = near(rng, (190, 235, 245), 20) if rng.random() < 0.3 else self.paper
        self.pip_share, self.pip_spread = between(0.28, 0.42), between(0, 0.25)
        self.pip_gap = between(0, 0.45)
        self.lettered_middle = rng.random() < 0.1
        self.has_courts = not self.lettered_middle and (self.style != "studio" or not self.barcoded)
        self.art = rng.choice(["as drawn", "recoloured", "doodled"])
        self.edge = near(rng, (between(40, 200),) * 3, 5) if rng.random() < 0.5 else None
        self.outline = paint.rounded_box(self.height, self.width, round(self.width * between(0.03, 0.08)))

    def _rank(self, rank: str) -> Image:
        if rank != "T":
            mask = paint.waisted(self.rng, self.alphabet[rank])
            aspect = min(self.stretch * mask.shape[1] / mask.shape[0], 1.05)
            return resized(mask, self.glyph_px * aspect, self.glyph_px)
        ten = paint.in_a_row([at_height(self.alphabet[digit], 64) for digit in "10"], self.rng.randint(3, 11))
        return resized(ten, self.glyph_px * self.ten_width, self.glyph_px)

    def _suit(self, suit: str, height: float) -> Image:
        return at_height(self.suits[suit], height, self.suit_stretch)

    def _index(self, ink: Image, rank: Image, suit: Image) -> list[Corner]:
        """Ink the indices in all their corners."""
        unit = self.glyph_px
        x = unit * self.left + max(rank.shape[1], suit.shape[1], 0.7 * unit) / 2
        y = unit * (self.top + 0.5)
        if self.style == "studio":
            beside = x + (rank.shape[1] + suit.shape[1]) / 2
            suit_at = max(beside, min(self.width - unit * self.left - suit.shape[1] / 2, x + 1.75 * unit)), y
        elif self.style == "beside":
            suit_at = x + (rank.shape[1] + suit.shape[1]) / 2 + unit * self.gap * 0.7, y
        else:
            suit_at = x, y + unit * (0.5 + self.gap) + suit.shape[0] / 2
        corners = []
        for right in (False, True)[: 1 + self.four_corners]:
            for down in (1, -1):
                boxes = []
                for mask, (across, along) in ((rank, (x, y)), (suit, suit_at)):
                    across = self.width - across if right == (down > 0) else across
                    along = along if down > 0 else self.height - along
                    stamp(ink, mask[::down, ::down], across, along)
                    left, top = paint.corner_of(mask, across, along)
                    height, width = mask.shape
                    boxes.append((left + (width - 1) / 2, top + (height - 1) / 2, width, height))
                corners.append(Corner(boxes[0], boxes[1], down, right))
        return corners

    def _margins(self) -> tuple[int, int]:
        """How far in from the sides and the ends the pips and figures start."""
        unit, column = self.glyph_px, max(0.75, self.ten_width * 0.85)
        if self.style == "standard":
            return round(unit * (self.left + column + self.pip_gap)), round(
                unit * (self.top + self.pip_spread * 3)
            )
        if self.style == "jumbo":
            side = min(unit * (self.left + column + 0.2), 0.36 * self.width)
            return round(side), round(self.height * (0.1 + self.pip_spread * 0.7))
        return round(self.width * 0.25), round(min(unit * (self.top + 1.2), 0.43 * self.height))

    def _pips(self, ink: Image, face: str) -> None:
        rank, suit = face[0], face[1]
        side, end = self._margins()
        width, height, x, y = self.width - 2 * side, self.height - 2 * end, self.width / 2, self.height / 2
        if self.style == "studio":
            return
        if self.lettered_middle and rank in "AJQK":
            stamp(ink, at_height(self.alphabet[rank], min(width * 0.7, height * 0.4)), x, y - height * 0.1)
            stamp(ink, self._suit(suit, height * 0.2), x, y + height * 0.28)
        elif rank == "A" or self.lettered_middle:
            stamp(ink, self._suit(suit, min(width, height) * self.rng.uniform(0.35, 0.95)), x, y)
        elif rank in PIPS:
            pip = self._suit(suit, min(width * self.pip_share * 1.1, height * 0.25))
            reach_x, reach_y = (width - pip.shape[1]) / 2 - 1, (height - pip.shape[0]) / 2 - 2
            for across, along in PIPS[rank]:
                stamp(ink, pip, x + across * reach_x, y + along * reach_y)
                if along and (rank, across) != ("7", 0):
                    stamp(ink, pip[::-1], x + across * reach_x, y - along * reach_y)

    def _figure(self, face: str, height: int, width: int) -> Image:
        rng, figures = self.rng, self.artwork.courts.get(face)
        if figures and self.art == "as drawn":
            return resized(rng.choice(figures)[:, :: rng.choice([1, -1])], width, height)
        if figures and self.art == "recoloured":
            # Part of another court, in other colours, stands for the many designs that are not to hand.
            other = rng.choice(rng.choice(list(self.artwork.courts.values())))
            part = other[
                rng.randrange(50) :, rng.randint(0, 45) : rng.randint(115, 160), rng.sample(range(3), 3)
            ]
            fade = rng.uniform(0.55, 1)
            figure = cv2.convertScaleAbs(
                resized(np.ascontiguousarray(part), width, height), alpha=fade, beta=255 * (1 - fade)
            )
        else:
            figure = paint.filled(height, width, self.panel)
            paint.doodle(rng, figure, COURT_COLOURS, rng.choice([10, 25, 50]), width / 3)
        if face:
            pip = self._suit(face[1], width * rng.uniform(0.17, 0.33))
            x = rng.choice([0.7 * pip.shape[1], width - 0.7 * pip.shape[1]])
            y = pip.shape[0] * rng.uniform(0.6, 0.9)
            cv2.circle(figure, (round(x), round(y)), round(pip.shape[0] * 0.7), self.panel, -1)
            stamp(figure, pip, x, y, self.inks[face[1]])
        figure[height - height // 2 :] = figure[: height // 2][::-1, ::-1]
        return figure

    def _finish(self, picture: Image) -> Image:
        if self.edge:
            cv2.rectangle(picture, (0, 0), (self.width - 1, self.height - 1), self.edge)
        return paint.sprite(picture, self.outline)

    def card(self, face: str) -> Drawn:
        rank, suit = face[0], face[1]
        ink = np.zeros((self.height, self.width), np.uint8)
        corners = self._index(ink, self._rank(rank), self._suit(suit, self.glyph_px * self.suit_size))
        self._pips(ink, face)
        picture = paint.coloured(ink, self.paper, self.inks[suit])
        side, end = self._margins()
        middle = picture[end:-end, side:-side]
        court = rank in "JQK" and self.has_courts
        if court or (self.style == "studio" and self.art == "doodled" and not self.barcoded):
            figure = self._figure(face if court else "", *middle.shape[:2])
            np.minimum(middle, figure, out=middle)
        elif self.framed:
            np.minimum(middle, np.array(self.panel, np.uint8), out=middle)
        if self.framed or (court and self.rng.random() < 0.8):
            colour = self.rng.choice([self.inks["S"], self.inks[suit], (160, 90, 40)])
            cv2.rectangle(picture, (side, end), (self.width - side, self.height - end), colour)
        if self.barcoded:
            self._barcodes(picture)
        return Drawn(self._finish(picture), face, corners)

    def _barcodes(self, picture: Image) -> None:
        """A studio card has one in its middle, and other cards have one at each long edge."""
        width, height, is_upright = self.barcode
        is_central = self.style == "studio"
        bars = np.array(
            [self.rng.choices([0, self.rng.randint(130, 255)], k=self.rng.randint(16, 60))], np.uint8
        )
        bars = resized(
            bars if is_upright and is_central else bars.T,
            self.width * (width if is_central else 0.08),
            self.height * height,
        )
        for across in (0.5,) if is_central else (0.06, 0.94):
            stamp(picture, bars, self.width * across, self.height / 2, self.inks["S"])

    def joker(self) -> Drawn:
        rng, ink = self.rng, np.zeros((self.height, self.width), np.uint8)
        size = self.glyph_px * rng.uniform(0.5, 1)
        marks = [any_text(rng, letter, size) for letter in "JOKER"]
        if rng.random() < 0.55:
            marks = [*marks[: rng.choice([0, 1, 1, 1])], at_height(any_sign(rng), size)]
        for number, mark in enumerate(marks):
            stamp(
                ink,
                mark,
                self.glyph_px * self.left + size / 2,
                self.glyph_px * self.top + size * (0.5 + 1.12 * number),
            )
        picture = paint.coloured(np.maximum(ink, ink[::-1, ::-1]), self.paper, self.inks[rng.choice("SH")])
        side, end = self._margins()
        middle = picture[end:-end, side:-side]
        middle[:] = self._figure("", *middle.shape[:2])
        return Drawn(self._finish(picture))

    def back(self) -> Drawn:
        """A card's back, or a cut card."""
        rng, kind = self.rng, self.rng.random()
        colour, border = paint.any_colour(rng, 0, 200), round(self.width * rng.choice([0, 0.05, 0.08]))
        height, width = self.height - 2 * border, self.width - 2 * border
        if kind < 0.25 and self.artwork.others:
            pattern = resized(rng.choice(self.artwork.others[:3]), width, height)
        elif kind < 0.85:
            side = rng.randint(4, 24)
            tile = paint.filled(side, side, colour)
            paint.doodle(rng, tile, [self.paper], 3, side)
            if rng.random() < 0.3:
                stamp(tile, self._suit(rng.choice("CDHS"), side * 0.8), side / 2, side / 2, self.paper)
            tile = np.hstack([tile, tile[:, ::-1]])
            pattern = np.tile(np.vstack([tile, tile[::-1]]), (height // side, width // side + 1, 1))
            pattern = resized(pattern[:height, :width], width, height)
        else:
            pattern = paint.filled(height, width, paint.any_colour(rng))
        if rng.random() < 0.3:
            stamp(pattern, any_text(rng, any_word(rng), self.glyph_px), width / 2, height / 2, self.paper)
        picture = paint.filled(self.height, self.width, self.paper)
        picture[border : border + height, border : border + width] = pattern
        return Drawn(self._finish(picture))
