"""Scenes with face-down cards of invented designs, among the things that could pass for one."""

import math
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import Image
from training import paint, props
from training.decks import Deck, Drawn
from training.optics import photographed
from training.paint import Colour, near, resized, stamp
from training.scenes import FACES, OVERSIZE, Label, Scene, Table
from training.sources import Artwork, any_sign, any_text, any_word

SIDE = 224
INKS: list[Colour] = [(50, 40, 190), (50, 40, 190), (150, 70, 30), (150, 70, 30), (30, 30, 30), (50, 110, 30)]
GOLD = (80, 165, 205)
# A back with this share showing must be found, and it counts as a whole index does.
_LEAST_SHOWN = 0.55


def design(rng: Random, artwork: Artwork) -> Image:
    """A back, 80 by 112 pixels: a fine pattern or a dark ground, often with a border, frame and emblem."""
    ink = rng.choice([near(rng, rng.choice(INKS), 35)] * 3 + [paint.any_colour(rng, 0, 200)])
    paper, kind = near(rng, (238, 238, 238), 10), rng.random()
    trim = rng.choice([paper, paper, near(rng, GOLD, 30)])
    if kind < 0.12 and artwork.others:
        picture = resized(rng.choice(artwork.others[:3]), 80, 112)
    elif kind < 0.82:
        side = rng.randint(2, 9)
        tile = paint.filled(4 * side, 4 * side, ink)
        paint.doodle(rng, tile, [paper], rng.randint(1, 6), 4 * side)
        tile = resized(tile, side, side)
        tile = np.hstack([tile, tile[:, ::-1]])
        picture = np.tile(np.vstack([tile, tile[::-1]]), (56 // side + 1, 40 // side + 1, 1))[:112, :80]
        # From afar, fine white lines only make the ink look paler.
        pale = rng.choice([0, rng.uniform(0, 0.5)])
        picture = cv2.addWeighted(picture, 1 - pale, paint.filled(112, 80, paper), pale, 0)
    else:
        picture = paint.filled(112, 80, ink)
    if rng.random() < 0.35:
        inset = rng.randint(6, 13)
        cv2.rectangle(picture, (inset, inset), (79 - inset, 111 - inset), trim, rng.randint(1, 4))
    if rng.random() < 0.45 or kind >= 0.82:
        emblem = any_sign(rng) if rng.random() < 0.5 else any_text(rng, any_word(rng), 24)
        emblem = resized(emblem, rng.uniform(20, 48), rng.uniform(10, 30))
        for y in rng.choice([(56,), (32, 80)]):
            if rng.random() < 0.5:
                cv2.ellipse(picture, (40, y), (rng.randint(12, 26), rng.randint(10, 20)), 0, 0, 360, ink, -1)
            stamp(picture, emblem if y < 60 else emblem[::-1, ::-1], 40, y, trim)
    if rng.random() < 0.8:
        cv2.rectangle(picture, (0, 0), (79, 111), rng.choice([paper, paper, paper, trim]), rng.randint(4, 14))
    return paint.sprite(picture, paint.rounded_box(112, 80, rng.randint(3, 6)))


def _plate(rng: Random) -> Image:
    """A sign, a logo, a button on a screen or a telephone: oblong, and not of a card's shape."""
    height, width = 40, round(40 * rng.uniform(2.6, 5))
    picture = paint.filled(height, width, paint.any_colour(rng, 0, rng.choice([60, 160, 255])))
    ink = rng.choice(props.PRINTS)
    if rng.random() < 0.6:
        cv2.rectangle(picture, (1, 1), (width - 2, height - 2), ink, rng.randint(1, 4))
    if rng.random() < 0.8:
        words = any_text(rng, rng.choice(props.PHRASES[:8]), 24)
        stamp(picture, resized(words, width * 0.85, rng.uniform(12, 28)), width / 2, height / 2, ink)
    return paint.sprite(picture, paint.rounded_box(height, width, rng.randint(0, 15)))


def _decoy(rng: Random, height: float) -> Image:
    kind = rng.random()
    if kind < 0.3:
        return _sized(props.chip(rng, 40), height * rng.uniform(0.4, 1))
    if kind < 0.45:
        return _sized(props.paper(rng, 12), height * rng.uniform(0.5, 1.1))
    if kind < 0.6:
        return _sized(_plate(rng), height * rng.uniform(0.3, 0.9))
    if kind < 0.7:
        return _sized(props.badge(rng, 16), height * rng.uniform(0.4, 1))
    return props.hand(rng, height * rng.uniform(0.8, 1.3))


def _sized(sprite: Image, height: float) -> Image:
    return paint.at_height(sprite, max(4, height))


def _label(table: Table, owner: int, height: int, width: int) -> Label:
    centre, across, along, shown = table.whole(owner)
    across, along = across * width, along * height
    size = math.sqrt(abs((across.conjugate() * along).imag)) / outputs.BACK_SIDE_SIZES
    pose = centre.real, centre.imag, math.pi / 2, size, 0.0, 0.0
    length = (across**2 + along**2) / (abs(across) ** 2 + abs(along) ** 2)
    return Label("back", pose, centre, False, shown + 0.8 - _LEAST_SHOWN, 1, centre, lengthwise=length)


def draw_backs(seed: str, artwork: Artwork, *, side: int = SIDE, cards: bool = True) -> Scene:
    """Without `cards`, none lies face down."""
    rng = Random(f"backs {seed}")
    height = OVERSIZE * paint.log_uniform(rng, *rng.choice([(15, 64), (18, 42), (18, 42)]))
    if not cards and rng.random() < 0.4:
        # The frame round a court figure must not pass for a back when the card is seen from close by.
        height *= rng.uniform(2, 4)
    picture, dark = props.surface(rng, side, artwork)
    table = Table(rng, picture, rng.choice([0, rng.uniform(0, 0.7), rng.uniform(0.5, 1.15)]))
    if rng.random() < 0.6:
        props.print_layout(rng, picture, height / 5, dark, table.slant)
    deck, back, reach = Deck(rng, artwork, 13), _sized(design(rng, artwork), height), side * OVERSIZE * 0.45
    faces = [_sized(deck.card(rng.choice(FACES + FACES[-12:])).sprite, height) for _ in range(4)]
    owners = []
    for _ in range(min(9, 2 + round(0.2 * (side * OVERSIZE / height) ** 2))):
        at, angle = complex(rng.uniform(-reach, reach), rng.uniform(-reach, reach)), rng.uniform(0, math.tau)
        if rng.random() < 0.35:
            table.lay(Drawn(_decoy(rng, height)), at.real, at.imag, angle)
            continue
        angle = rng.choice([angle, rng.gauss(0, 0.1)])
        step = rng.choice([rng.uniform(0.72, 0.85), complex(rng.uniform(0.2, 0.6), rng.uniform(-0.5, 0.5))])
        for number in range(rng.choice([1, 2, 2, 3])):
            spot = at + number * step * height * complex(math.cos(angle), math.sin(angle))
            is_down = cards and rng.random() < 0.45
            sprite = back if is_down else rng.choice(faces)
            owner = table.lay(Drawn(sprite), spot.real, spot.imag, angle + rng.gauss(0, 0.05))
            owners += [owner] * (is_down and owner > 0)
        if rng.random() < 0.3:
            back = _sized(design(rng, artwork), height)
    labels = [_label(table, owner, *back.shape[:2]) for owner in owners]
    return Scene(photographed(rng, picture, min(height / 4, 12)), labels)
