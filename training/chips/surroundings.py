"""What stands round chips, and what a camera does to them."""

import math
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Image
from training import paint, props
from training.chips.designs import BLACK, USUAL, WHITE, lettering
from training.paint import any_colour, log_uniform, near
from training.sources import Artwork

GROUND_PX = 448


def _grained(rng: Random) -> Image:
    """Wood, stone or carpet: noise of several sizes, which may be drawn out one way."""
    side, long = GROUND_PX, rng.choice([1, 1, 6, 20])
    sizes = [round(log_uniform(rng, 8, 300)) for _ in range(3)]
    grain = np.sum([paint.cloud(rng, side, size, max(2, size // long)) for size in sizes], 0)
    if rng.random() < 0.5:
        # Dark veins, broken by pores.
        grain = np.tanh(2 * (grain + 0.7 + paint.cloud(rng, side, 250, 150) * rng.uniform(0, 1))) * 2 - 1
    grain *= rng.uniform(5, 45)
    colour = near(rng, rng.choice([(95, 145, 185), (50, 80, 125), (130, 130, 130)]), 30)
    stain = paint.cloud(rng, side, *[rng.randint(4, 40)] * 2) * rng.choice([0, 4, 25])
    return cv2.add(
        paint.filled(side, side, colour), cv2.merge([grain + stain, grain, grain - stain]), dtype=cv2.CV_8U
    )


def _card(rng: Random) -> tuple[Image, Image]:
    height = rng.randint(110, 175)
    width, ink = round(height * 0.71), rng.choice([BLACK, (40, 35, 190), (150, 60, 30)])
    card, kind = paint.filled(height, width, near(rng, WHITE, 12)), rng.random()
    if kind < 0.25:
        card[7:-7, 7:-7] = ink
        paint.doodle(rng, card[7:-7, 7:-7], [WHITE, ink], 120, 12)
    elif kind < 0.5:
        paint.doodle(rng, card[16:-16, 18:-18], [ink, BLACK, (60, 200, 230), (150, 60, 30)], 50, 25)
    for _ in range(rng.randint(1, 9) if kind >= 0.5 else 0):
        place = width * rng.randint(1, 3) // 4, height * rng.randint(1, 5) // 6
        cv2.circle(card, place, rng.randint(6, 10), ink, -1, cv2.LINE_AA)
    for x, y in ((11, 16), (width - 11, height - 16)):
        paint.stamp(card, lettering(rng, 16)[:, :14], x, y, ink)
    return card, paint.rounded_box(height, width, 6)


def lay(rng: Random, picture: Image, thing: Image, mask: Image, x: float, y: float) -> Image:
    """Turn a thing any way and put it on the picture. Returns what it covers."""
    height, width = mask.shape
    matrix = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(0, 360), 1)
    matrix[:, 2] += (x - width / 2, y - height / 2)
    size = picture.shape[1], picture.shape[0]
    cover = (cv2.warpAffine(mask, matrix, size) > 127).astype(np.uint8)
    cv2.copyTo(cv2.warpAffine(thing, matrix, size), cover, picture)
    return cover


def any_ground(rng: Random) -> Image:
    """A table from above, perhaps with a printed layout and cards."""
    if rng.random() < 0.35:
        return _grained(rng)
    ground, is_dark = props.surface(rng, GROUND_PX, Artwork())
    ink = near(rng, rng.choice(props.PRINTS if is_dark else props.PRINTS[3:]), 25)
    for _ in range(rng.choice([0, 2, 5, 9])):
        x, y, kind = rng.randrange(GROUND_PX), rng.randrange(GROUND_PX), rng.random()
        if kind < 0.45:
            radius = round(log_uniform(rng, 25, 130) if kind < 0.35 else 500)
            for ring in range(rng.choice([1, 1, 2])):
                cv2.circle(ground, (x, y), radius + 9 * ring, ink, rng.randint(1, 6), cv2.LINE_AA)
        elif kind < 0.55:
            cv2.rectangle(ground, (x, y), (x + rng.randint(60, 180), y + rng.randint(60, 180)), ink, 3)
        else:
            paint.stamp(
                ground, paint.turned(lettering(rng, rng.uniform(10, 45)), rng.uniform(0, 360)), x, y, ink
            )
    for _ in range(rng.choice([0, 0, 0, 1, 2, 5])):
        lay(rng, ground, *_card(rng), rng.randrange(GROUND_PX), rng.randrange(GROUND_PX))
    return ground


def add_clutter(rng: Random, picture: Image) -> None:
    """Something that is no stack of chips: a deck, a die, a cup, a ball or a tray's rows."""
    height, width = picture.shape[:2]
    x, y, kind = rng.randrange(width), rng.randrange(height), rng.random()
    wide, tall = rng.randint(25, 150), rng.randint(15, 150)
    colour, other = near(rng, rng.choice(USUAL), 30), rng.choice([WHITE, BLACK, any_colour(rng)])
    if kind < 0.5:
        part = picture[y : y + tall, x : x + wide]
        part[:] = colour
        if kind < 0.15:
            part[tall // 3 :: rng.randint(2, 9)] = other
        elif kind < 0.3:
            part[:, :: rng.randint(3, 9)] = other
        paint.doodle(rng, part, [other], rng.choice([0, 5, 25]), 14)
    elif kind < 0.8:
        axes, tall = (wide // 2, round(wide * rng.uniform(0.1, 0.3))), max(tall, wide)
        cv2.ellipse(picture, (x, y + tall), axes, 0, 0, 360, colour, -1, cv2.LINE_AA)
        cv2.rectangle(picture, (x - axes[0], y), (x + axes[0], y + tall), colour, -1)
        paint.stamp(picture, lettering(rng, wide / 4)[:, :wide], x, y + tall / 2, other)
        cv2.ellipse(picture, (x, y), axes, 0, 0, 360, near(rng, colour, 90), -1, cv2.LINE_AA)
    else:
        cv2.ellipse(
            picture, (x, y), (wide // 2, tall // 3), rng.uniform(0, 180), 0, 360, colour, -1, cv2.LINE_AA
        )


def add_hand(rng: Random, picture: Image) -> Image:
    hand = props.hand(rng, 160)
    x, y = rng.uniform(-40, picture.shape[1] + 40), rng.uniform(-120, picture.shape[0] * 0.7)
    return lay(rng, picture, np.ascontiguousarray(hand[..., :3]), np.ascontiguousarray(hand[..., 3]), x, y)


def photographed(rng: Random, picture: Image, scale: float, grain: Image) -> Image:
    """The picture, shrunk by `scale`. `grain` is a larger sheet of noise of unit size, in three colours."""
    if rng.random() < 0.45:
        # The worst blur leaves a chip's edge only just apart from the next.
        spread = rng.uniform(0.3, 1.2)
        picture = cv2.GaussianBlur(picture, (7, 7), spread * rng.uniform(0.7, 1.5), sigmaY=spread)
    height, width = (round(side * scale) for side in picture.shape[:2])
    if scale < 1:
        picture = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA if scale < 0.6 else 1)
    gain, cast = (
        rng.choice([rng.uniform(0.85, 1.45), log_uniform(rng, 0.45, 1.7)]),
        rng.choice([0.03, 0.08, 0.2]),
    )
    gains = [gain * rng.uniform(1 - cast, 1 + cast) for _ in range(3)]
    floor, ramp = rng.choice([0, 0, rng.uniform(-20, 35)]), np.linspace(0, 1, 256)[:, None, None]
    curve = floor + (255 - floor) * (ramp * gains).clip(0, 1) ** log_uniform(rng, 0.7, 1.45)
    picture = cv2.LUT(picture, curve.clip(0, 255).astype(np.uint8))
    top, left = rng.randrange(len(grain) - height), rng.randrange(len(grain) - width)
    noise = grain[top : top + height, left : left + width]
    picture = cv2.addWeighted(
        picture, 1, noise, log_uniform(rng, 0.7, 8) * math.sqrt(scale), 0, dtype=cv2.CV_8U
    )
    if rng.random() < 0.2:
        # Phones and editors raise local contrast.
        luma, *chroma = cv2.split(cv2.cvtColor(picture, cv2.COLOR_BGR2YCrCb))
        luma = cv2.createCLAHE(rng.uniform(1.5, 5), (rng.randint(3, 8),) * 2).apply(luma)
        picture = cv2.cvtColor(cv2.merge([luma, *chroma]), cv2.COLOR_YCrCb2BGR)
    if rng.random() < 0.3:
        amount = rng.uniform(0.3, 1.4)
        picture = cv2.addWeighted(
            picture, 1 + amount, cv2.blur(picture, (rng.choice([3, 5]),) * 2), -amount, 0
        )
    if rng.random() < 0.55:
        data = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, rng.randint(40, 95)])[1]
        picture = np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))
    return picture
