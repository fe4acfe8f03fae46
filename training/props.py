"""Everything on a table that is not a card: cloth, printed layouts, chips, banknotes and hands."""

import math
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Floats, Image
from training import paint
from training.paint import Colour, any_colour, at_height, log_uniform, near, stamp
from training.sources import Artwork, any_sign, any_suits, any_text, any_word

FELTS: list[Colour] = [
    (60, 110, 20),
    (40, 80, 15),
    (130, 70, 20),
    (35, 25, 130),
    (30, 125, 175),
    (25, 25, 25),
]
PRINTS: list[Colour] = [(240, 240, 240), (90, 210, 240), (240, 200, 160), (30, 30, 200), (15, 15, 15)]
PHRASES = (
    "BLACKJACK PAYS 3 TO 2",
    "INSURANCE PAYS 2 TO 1",
    "DEALER MUST STAND ON 17",
    "AND DRAW TO 16",
    "PAIR 11 TO 1",
    "6 TO 5",
    "PLAYER",
    "BANKER",
    "JACKPOT",
    "A K Q J 10",
    "21",
    "17",
)


def surface(rng: Random, side: int, artwork: Artwork) -> tuple[Image, bool]:
    """What the cards lie on, and whether it is darker than a card."""
    kind = rng.random()
    if kind < 0.5:
        colour = near(rng, rng.choice(FELTS), 30)
    elif kind < 0.64:
        colour = near(rng, (rng.uniform(170, 250),) * 3, 8)
    else:
        colour = near(rng, (rng.uniform(20, 200),) * 3, 50)
    picture = paint.filled(side, side, colour)
    if kind > 0.86:
        colours = [near(rng, colour, 110) for _ in range(4)] + [(240, 240, 240), (20, 20, 20)]
        paint.doodle(rng, picture, colours, rng.randint(10, 150), log_uniform(rng, 15, 150))
    elif kind > 0.84 and artwork.others:
        picture = cv2.resize(rng.choice(artwork.others)[: rng.randint(100, 250)], (side, side))
    elif kind > 0.76:
        picture = _woven(rng, side, colour)
    rows = round(log_uniform(rng, 8, side))
    columns = rows if rng.random() < 0.6 else rng.randint(2, 12)
    grain = paint.cloud(rng, side, rows, columns) * log_uniform(rng, 1, 10 if kind < 0.64 else 45)
    grain = grain if rng.random() < 0.5 else np.ascontiguousarray(grain.T)
    return cv2.add(picture, cv2.merge([grain] * 3), dtype=cv2.CV_8U), max(colour) < 200 and kind < 0.76


def _woven(rng: Random, side: int, colour: Colour) -> Image:
    """A small pattern repeated unevenly, like knitting, carpet or a keyboard."""
    period = rng.randint(4, 30)
    tile = paint.filled(period, period, colour)
    paint.doodle(rng, tile, [near(rng, colour, 120), (rng.uniform(0, 255),) * 3], 4, period)
    rows, columns = np.mgrid[:side, :side].astype(np.float32)
    cells = rng.randint(4, 40)
    rows += paint.cloud(rng, side, cells, cells) * 2 + columns * rng.uniform(-1, 1)
    columns += paint.cloud(rng, side, cells, cells) * 2
    return cv2.remap(tile, columns, rows, cv2.INTER_LINEAR, borderMode=cv2.BORDER_WRAP)


def print_layout(rng: Random, picture: Image, glyph_px: float, dark: bool, view: Floats) -> None:
    """Print words, numbers, suit symbols and boxes, foreshortened by the 2x2 matrix `view`."""
    side, suits = picture.shape[0], any_suits(rng)
    colours = PRINTS if dark else PRINTS[3:]
    for _ in range(rng.randint(2, 9)):
        size, kind = max(6, glyph_px * log_uniform(rng, 0.6, 2.2)), rng.random()
        text = any_text(rng, rng.choice(PHRASES) if kind < 0.3 else any_word(rng), size)
        suit, colour = at_height(rng.choice(list(suits.values())), size), near(rng, rng.choice(colours), 25)
        # On a pale surface a lone rank with a suit would be an index in all but name.
        if kind < 0.3 or not dark:
            mask = text if kind < 0.8 else suit
        elif kind < 0.5:
            mask = paint.in_a_row([suit, text, suit][rng.randrange(2) :], round(size * rng.uniform(0.1, 0.6)))
        elif kind < 0.6:
            mask = paint.in_a_row([at_height(each, size) for each in suits.values()], round(size / 3))
        else:
            mask = _printed_box(rng, size, suit)
        x, y, degrees = rng.uniform(0, side), rng.uniform(0, side), rng.uniform(0, 360)
        if kind < 0.1:
            # Dark lettering on a pale band, like the insurance line.
            mask = np.pad(mask, round(size * rng.uniform(0.2, 0.6)))
            band = near(rng, (190, 210, 225), 30)
            stamp(picture, paint.turned(np.full_like(mask, 255), degrees, view), x, y, band)
            colour = near(rng, rng.choice(FELTS), 20)
        stamp(picture, paint.turned(mask, degrees, view), x, y, colour)
    for _ in range(rng.randrange(4)):
        centre, radius = (rng.randrange(side), rng.randrange(side)), round(log_uniform(rng, 15, 400))
        cv2.circle(
            picture, centre, radius, near(rng, rng.choice(colours), 25), rng.randint(1, 4), cv2.LINE_AA
        )


def _printed_box(rng: Random, size: float, suit: Image) -> Image:
    height, width = round(size * rng.uniform(4, 7)), round(size * rng.uniform(3, 4.5))
    mask = np.zeros((height, width), np.uint8)
    if rng.random() < 0.7:
        cv2.rectangle(mask, (1, 1), (width - 2, height - 2), 255, rng.randint(1, 3))
    x, y = rng.choice([(size * 0.8, size * 0.9), (width / 2, height / 2.5)])
    stamp(mask, any_text(rng, rng.choice([*"A23456789JQK", "10", "21"]), size), x, y)
    if rng.random() < 0.7:
        stamp(mask, suit, *rng.choice([(x, y + size * 1.2), (x + size * 1.1, y)]))
    return mask


def chip(rng: Random, diameter: float) -> Image:
    radius = max(10, round(diameter / 2))
    side, middle = 2 * radius + 1, (radius, radius)
    colour = rng.choice([any_colour(rng), (235, 235, 235), (30, 30, 190), (25, 25, 25), (50, 130, 30)])
    spot = (240, 240, 240) if sum(colour) < 550 else any_colour(rng, 0, 160)
    picture, spots = paint.filled(side, side, colour), rng.choice([4, 6, 8])
    suits = list(any_suits(rng).values()) if rng.random() < 0.35 else []
    for number in range(spots):
        degrees = 360 * number / spots
        if suits:
            mark = paint.turned(at_height(suits[number % 4], radius * 0.3), -degrees - 90)
            x, y = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
            stamp(picture, mark, radius * (1 + 0.8 * x), radius * (1 + 0.8 * y), spot)
        else:
            cv2.ellipse(picture, middle, middle, degrees, 0, 130 / spots, spot, -1, cv2.LINE_AA)
    inlay = rng.choice([colour, (240, 240, 240), (240, 240, 240)])
    cv2.circle(picture, middle, round(radius * rng.uniform(0.55, 0.68)), inlay, -1, cv2.LINE_AA)
    ink = rng.choice([(20, 20, 20), (30, 30, 190)]) if sum(inlay) > 400 else spot
    value = rng.choice(["1", "2", "5", "5", "10", "10", "20", "25", "50", "100", "500", "$5", "1K", "5K"])
    stamp(picture, any_text(rng, value, radius * rng.uniform(0.35, 0.75)), radius, radius, ink)
    if rng.random() < 0.3:
        stamp(picture, at_height(any_sign(rng), radius * 0.25), radius, radius * 1.48, ink)
    mask = np.zeros((side, side), np.uint8)
    cv2.circle(mask, middle, radius, 255, -1, cv2.LINE_AA)
    return paint.sprite(picture, mask)


def paper(rng: Random, glyph_px: float) -> Image:
    """A banknote, a sign or a key: pale, with numbers in its corners and no suit by them."""
    height = round(glyph_px * rng.uniform(2, 7))
    width = round(height * rng.uniform(1, 2.3))
    colour = near(rng, (rng.uniform(180, 245),) * 3, rng.choice([5, 30]))
    ink = rng.choice([any_colour(rng, 0, 120), (20, 20, 20), (30, 30, 190)])
    picture = paint.filled(height, width, colour)
    paint.doodle(rng, picture, [near(rng, colour, 60), ink], rng.choice([0, 8, 40]), height / 4)
    value = any_text(rng, rng.choice(["2", "5", "10", "10", "20", "50", "100", *"AJQK346789"]), glyph_px)
    x, y = value.shape[1] / 2 + glyph_px * 0.4, glyph_px * 0.9
    for across, along in ((x, y), (width - x, height - y)):
        stamp(picture, value, across, along, ink)
    word = any_text(rng, any_word(rng) + any_word(rng), glyph_px * 0.7)
    stamp(picture, word, *rng.choice([(x, y + glyph_px * 1.1), (width / 2, height / 2)]), ink)
    return paint.sprite(picture, paint.rounded_box(height, width, rng.randint(0, height // 8)))


def total(rng: Random, glyph_px: float) -> Image:
    """A hand's total in narrow white figures, with a soft shadow through which the card still shows."""
    soft = rng.randint(2, 11)
    figures = any_text(rng, f"{soft}/{soft + 10}" if rng.random() < 0.15 else str(rng.randint(4, 26)), 32)
    figures = at_height(np.pad(figures, 10), glyph_px * rng.uniform(1, 1.7), rng.uniform(0.4, 0.8))
    shadow = cv2.GaussianBlur(figures, (0, 0), glyph_px * rng.uniform(0.05, 0.15)) * rng.uniform(0.2, 0.9)
    cover = np.maximum(figures, shadow.clip(0, 120).astype(np.uint8))
    whiteness = cv2.divide(figures, cover, scale=255)
    return paint.sprite(paint.coloured(whiteness, (0, 0, 0), (255, 255, 255)), cover)


def badge(rng: Random, glyph_px: float) -> Image:
    """What a stream draws over the cards: a total, bare or on a plate, or an emblem."""
    number = any_text(rng, str(rng.randint(2, 26)), glyph_px * rng.uniform(0.6, 1.2))
    number, kind = at_height(number, len(number), rng.uniform(0.5, 1)), rng.random()
    if kind < 0.45:
        return total(rng, glyph_px)
    height = round(len(number) * rng.uniform(1.6, 3.5))
    width = max(number.shape[1] + 4, round(height * rng.uniform(0.55, 1)))
    plate, ink = ((235, 235, 235), (30, 30, 30)) if kind < 0.65 else ((40, 40, 40), rng.choice(PRINTS))
    picture = paint.filled(height, width, near(rng, plate, 15))
    stamp(picture, number if kind < 0.8 else at_height(any_sign(rng), height / 2), width / 2, height / 2, ink)
    return paint.sprite(picture, paint.rounded_box(height, width, min(width, height) // rng.choice([2, 5])))


def hand(rng: Random, card_px: float) -> Image:
    """Fingers and a forearm, in proportion to a card `card_px` tall."""
    unit = max(4, round(min(card_px, 160) * rng.uniform(0.15, 0.22)))
    height, width, tone = 14 * unit, 7 * unit, rng.uniform(0.3, 1.05)
    skin = near(rng, (150 * tone, 175 * tone, 230 * tone), 14)
    crease = (skin[0] * 0.6, skin[1] * 0.6, skin[2] * 0.65)
    picture, mask = paint.filled(height, width, crease), np.zeros((height, width), np.uint8)
    limbs = [
        (
            (round(unit * (2 + n + rng.uniform(-0.5, 0.5))), round(unit * rng.uniform(0.7, 4))),
            (unit * (2 + n), 6 * unit),
            unit,
        )
        for n in range(4)
    ]
    for start, end, thickness in [*limbs, ((width // 2, 7 * unit), (width // 2, height), round(3.6 * unit))]:
        cv2.line(mask, start, end, 255, thickness, cv2.LINE_AA)
        cv2.line(picture, start, end, skin, thickness - 2, cv2.LINE_AA)
    nail = rng.choice([near(rng, skin, 30), near(rng, skin, 30), (40, 30, 180)])
    for tip, _, _ in limbs:
        cv2.circle(picture, tip, unit // 3, nail, -1, cv2.LINE_AA)
    picture[rng.randint(9, 14) * unit :] = rng.choice([(20, 20, 20), (235, 235, 235), any_colour(rng)])
    return paint.sprite(cv2.blur(picture, (3, 3)), mask)
