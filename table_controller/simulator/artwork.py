"""Cards, chips and hands, drawn from nothing. The card reader was trained on none of this lettering."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import cv2
import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageDraw, ImageFont

from table_controller.simulator.hands import is_red

Pixels = NDArray[np.uint8]
Colour = tuple[int, int, int]
Points = Sequence[tuple[float, float]]

PX_PER_MM = 5
CARD_MM = (63.5, 88.9)
# The fingertips are this far ahead of the middle of a hand's picture.
FINGERTIPS_MM = 92
CHIP_COLOURS = {"5": (190, 36, 44), "25": (24, 132, 84), "100": (30, 30, 36), "500": (104, 52, 150)}
_WHITE, _BLACK, _GOLD = (247, 245, 238), (24, 24, 30), (214, 168, 64)
_PIP_ROWS = {
    "2": ((), (-1, 1)),
    "3": ((), (-1, 0, 1)),
    "4": ((-1, 1), ()),
    "5": ((-1, 1), (0,)),
    "6": ((-1, 0, 1), ()),
    "7": ((-1, 0, 1), (-0.5,)),
    "8": ((-1, 0, 1), (-0.5, 0.5)),
    "9": ((-1, -0.33, 0.33, 1), (0,)),
    "T": ((-1, -0.33, 0.33, 1), (-0.67, 0.67)),
}


@dataclass(frozen=True)
class Design:
    font: str
    red: Colour
    back: Colour
    # A rank's width, as a share of the font's own.
    narrowing: float
    framed: bool


DESIGNS = (
    Design("pillow", (200, 26, 40), (150, 28, 40), 0.88, framed=True),
    Design("opencv", (178, 22, 34), (30, 58, 132), 0.8, framed=False),
)


@cache
def lettering(text: str, font: str = "opencv") -> Image.Image:
    """Text as a mask, cut to its ink."""
    if font == "opencv":
        canvas = np.zeros((200, 130 * len(text) + 60), np.uint8)
        # This font's zero is slashed, as no card's is.
        cv2.putText(canvas, text.replace("0", "O"), (20, 140), (255,), cv2.FontFace("sans"), 110, 560)
        mask = Image.fromarray(canvas)
    else:
        mask = Image.new("L", (130 * len(text) + 60, 200))
        ImageDraw.Draw(mask).text((20, 20), text, 255, ImageFont.load_default(120), stroke_width=3)
    return mask.crop(mask.getbbox())


@cache
def suit_mask(suit: str) -> Image.Image:
    mask = Image.new("L", (200, 220))
    draw = ImageDraw.Draw(mask)
    turns = np.linspace(0, math.tau, 80)
    x = np.sin(turns) ** 3
    y = (13 * np.cos(turns) - 5 * np.cos(2 * turns) - 2 * np.cos(3 * turns) - np.cos(4 * turns) + 17) / 29
    if suit == "H":
        draw.polygon(list(zip(100 + 98 * x, 218 - 214 * y, strict=True)), 255)
    elif suit == "D":
        across, down = (np.sign(wave) * np.abs(wave) ** 2.3 for wave in (np.cos(turns), np.sin(turns)))
        draw.polygon(list(zip(100 + 90 * across, 110 + 110 * down, strict=True)), 255)
    else:
        draw.polygon([(94, 110), (106, 110), (110, 180), (136, 219), (64, 219), (90, 180)], 255)
        if suit == "S":
            draw.polygon(list(zip(100 + 92 * x, 178 * y, strict=True)), 255)
        else:
            for centre in ((100, 48), (47, 130), (153, 130)):
                draw.circle(centre, 47, 255)
            draw.circle((100, 110), 24, 255)
    return mask


class Canvas:
    """A transparent picture, drawn on in millimetres from its middle."""

    def __init__(self, width_mm: float, height_mm: float) -> None:
        self.image = Image.new("RGBA", (round(width_mm * PX_PER_MM), round(height_mm * PX_PER_MM)))
        self._draw = ImageDraw.Draw(self.image)

    def _px(self, *points: tuple[float, float]) -> list[tuple[float, float]]:
        return [
            (self.image.width / 2 + x * PX_PER_MM, self.image.height / 2 + y * PX_PER_MM) for x, y in points
        ]

    def panel(
        self, width: float, height: float, fill: Colour | None, edge: Colour, radius: float = 0
    ) -> None:
        corners = self._px((-width / 2, -height / 2), (width / 2, height / 2))
        self._draw.rounded_rectangle(corners, radius * PX_PER_MM, fill, edge, 2)

    def disc(self, x: float, y: float, radius: float, fill: Colour, edge: Colour | None = None) -> None:
        self._draw.circle(self._px((x, y))[0], radius * PX_PER_MM, fill, edge, 2)

    def shape(self, points: Points, fill: Colour, edge: Colour | None = None) -> None:
        self._draw.polygon(self._px(*points), fill, edge, 2)

    def stroke(self, points: Points, width: float, fill: Colour) -> None:
        self._draw.line(self._px(*points), fill, round(width * PX_PER_MM), "curve")
        for end in (points[0], points[-1]):
            self.disc(*end, width / 2, fill)

    def stamp(
        self, mask: Image.Image, x: float, y: float, height: float, fill: Colour, squeeze: float = 1
    ) -> None:
        size = round(height * squeeze * PX_PER_MM * mask.width / mask.height), round(height * PX_PER_MM)
        centre_x, centre_y = self._px((x, y))[0]
        self.image.paste(
            fill, (round(centre_x - size[0] / 2), round(centre_y - size[1] / 2)), mask.resize(size)
        )

    def turn(self) -> None:
        self.image.paste(self.image.rotate(180))


def card(look: str, design: Design, index_mm: float) -> Image.Image:
    canvas = Canvas(CARD_MM[0] + 0.4, CARD_MM[1] + 0.4)
    canvas.panel(*CARD_MM, (236, 196, 40) if look == "cut" else _WHITE, (176, 176, 170), 3.5)
    if look == "back":
        canvas.panel(55, 80, design.back, design.back, 2)
        for x, y in np.mgrid[-24:25:6, -36:37:6].reshape(2, -1).T.tolist():
            canvas.shape([(x - 1.8, y), (x, y - 2.2), (x + 1.8, y), (x, y + 2.2)], _WHITE)
    elif look != "cut":
        _face(canvas, look, design, index_mm)
    return canvas.image


def _face(canvas: Canvas, face: str, design: Design, index_mm: float) -> None:
    rank, suit = face[0], suit_mask(face[1])
    ink = design.red if is_red(face) else _BLACK
    glyph = lettering("10" if rank == "T" else rank, design.font)
    margin_mm = 3.5 + index_mm * 0.92
    width, height = CARD_MM[0] - 2 * margin_mm, CARD_MM[1] - 2 * margin_mm * 1.05
    if design.framed or rank in "JQK":
        canvas.panel(width, height, (250, 240, 204) if design.framed else None, (90, 104, 150))
    pip_mm = width * 0.3
    sides, middle = _PIP_ROWS.get(rank, ((), ()))
    pips = [(x, y) for x in (-1, 1) for y in sides] + [(0, y) for y in middle]
    for half in (1, -1):
        x, y = -CARD_MM[0] / 2 + 2.4 + index_mm * 0.46, -CARD_MM[1] / 2 + 4 + index_mm / 2
        squeeze = min(design.narrowing, 0.92 * glyph.height / glyph.width)
        canvas.stamp(glyph, x, y, index_mm, ink, squeeze)
        canvas.stamp(suit, x, y + index_mm * 1.02, index_mm * 0.78, ink)
        for across, down in pips:
            if down * half < 0 or (down == 0 and half == 1):
                canvas.stamp(suit, across * width * 0.29, down * half * height * 0.38, pip_mm, ink)
        if rank in "JQK":
            _court(canvas, rank, ink, width / 2, height / 2)
            canvas.stamp(suit, -width * 0.36, -height * 0.39, pip_mm * 0.7, ink)
        canvas.turn()
    if rank == "A":
        canvas.stamp(suit, 0, 0, width * 0.66, ink)


def _court(canvas: Canvas, rank: str, ink: Colour, right: float, top: float) -> None:
    """The upper half of a two-headed figure."""

    def at(*points: tuple[float, float]) -> Points:
        return [(x * right, -y * top) for x, y in points]

    robe = {"J": (40, 84, 160), "Q": (186, 40, 52), "K": (32, 104, 92)}[rank]
    canvas.shape(at((-0.95, 0), (-0.8, 0.32), (0, 0.46), (0.8, 0.32), (0.95, 0)), robe, _BLACK)
    canvas.shape(at((-0.35, 0.4), (0, 0), (0.35, 0.4)), _GOLD, _BLACK)
    for side in (-1, 1):
        canvas.stroke(at((0.68 * side, 0.28), (0.45 * side, 0.04)), 1.2, _GOLD)
    canvas.disc(0, -0.58 * top, right * 0.4, _GOLD if rank == "Q" else (110, 76, 44), _BLACK)
    canvas.disc(0, -0.57 * top, right * 0.28, (246, 220, 190), _BLACK)
    for side in (-1, 1):
        canvas.disc(0.11 * right * side, -0.59 * top, 0.5, _BLACK)
    crown = at((-0.36, 0.72), (-0.46, 0.93), (-0.2, 0.82), (0, 0.96), (0.2, 0.82), (0.46, 0.93), (0.36, 0.72))
    canvas.shape(crown, ink if rank == "J" else _GOLD, _BLACK)


def chips(value: str) -> Image.Image:
    canvas, colour = Canvas(48, 48), CHIP_COLOURS[value]
    for x, y in ((2.5, 3), (1, 1.5), (-1, -1)):
        canvas.disc(x, y, 19.5, colour, _BLACK)
        for spot in range(6):
            turn = spot * math.tau / 6 + x
            corners = ((13.5, -0.17), (19, -0.17), (19, 0.17), (13.5, 0.17))
            canvas.shape(
                [(x + r * math.cos(turn + a), y + r * math.sin(turn + a)) for r, a in corners], _WHITE
            )
    canvas.disc(-1, -1, 11, _WHITE, _GOLD)
    canvas.stamp(lettering(value), -1, -1, 7, colour, 0.85)
    return canvas.image


def banknote(value: str) -> Image.Image:
    canvas, ink = Canvas(78, 148), (58, 104, 84)
    canvas.panel(77, 147, (206, 222, 196), ink)
    canvas.panel(67, 137, None, ink, 4)
    canvas.disc(0, 0, 24, (176, 200, 172), ink)
    for _ in range(2):
        canvas.stamp(lettering(value), -12, -56, 13, ink)
        canvas.turn()
    return canvas.image


def hand(skin: Colour, *, left: bool) -> Image.Image:
    """Seen from above, fingers up."""
    canvas = Canvas(124, 2 * FINGERTIPS_MM + 2)
    crease = (round(skin[0] * 0.72), round(skin[1] * 0.66), round(skin[2] * 0.64))
    nail = (min(255, skin[0] + 16), min(255, skin[1] + 20), min(255, skin[2] + 26))
    fingers: list[tuple[Points, float]] = [
        ([(-22, 50), (-44, 18), (-50, -14)], 21),
        ([(29, 5), (36, -28), (38, -54)], 16),
        ([(11, 0), (16, -42), (16, -76)], 18),
        ([(-24, 0), (-27, -42), (-24, -74)], 18.5),
        ([(-6, 0), (-5, -46), (-4, -82)], 19),
    ]
    for joints, width in fingers:
        canvas.stroke(joints, width + 1.5, crease)
        canvas.stroke(joints, width - 1, skin)
        canvas.disc(joints[-1][0], joints[-1][1], width * 0.3, nail)
    canvas.shape(
        [(-34, -12), (0, -18), (38, -6), (38, 35), (28, 70), (29, 92), (-27, 92), (-27, 70), (-36, 40)], skin
    )
    return canvas.image.transpose(Image.Transpose.FLIP_LEFT_RIGHT) if left else canvas.image
