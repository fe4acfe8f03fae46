"""Small drawing tools. A mask is 8-bit coverage; a sprite is a BGRA picture."""

import math
from random import Random

import cv2
import numpy as np

from table_controller.vision.reader.crops import Floats, Image

Colour = tuple[float, float, float]


def log_uniform(rng: Random, low: float, high: float) -> float:
    return math.exp(rng.uniform(math.log(low), math.log(high)))


def any_colour(rng: Random, low: float = 0, high: float = 255) -> Colour:
    return rng.uniform(low, high), rng.uniform(low, high), rng.uniform(low, high)


def near(rng: Random, colour: Colour, spread: float) -> Colour:
    blue, green, red = (min(255, max(0, value + rng.uniform(-spread, spread))) for value in colour)
    return blue, green, red


def filled(height: int, width: int, colour: Colour) -> Image:
    picture = np.empty((height, width, 3), np.uint8)
    cv2.rectangle(picture, (0, 0), (width, height), colour, -1)
    return picture


def noise(rng: Random, height: int, width: int) -> Floats:
    return np.random.default_rng(rng.getrandbits(32)).standard_normal((height, width), np.float32)


def cloud(rng: Random, side: int, rows: int, columns: int) -> Floats:
    """Smooth noise of about unit size."""
    return np.asarray(cv2.resize(noise(rng, rows, columns), (side, side), interpolation=cv2.INTER_CUBIC))


def trimmed(mask: Image) -> Image:
    x, y, width, height = cv2.boundingRect(mask)
    return mask[y : y + height, x : x + width] if width else mask


def resized(picture: Image, width: float, height: float) -> Image:
    size = max(1, round(width)), max(1, round(height))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)


def at_height(mask: Image, height: float, stretch: float = 1.0) -> Image:
    return resized(mask, height * stretch * mask.shape[1] / mask.shape[0], height)


def waisted(rng: Random, mask: Image) -> Image:
    """The mask with its middle moved a little up or down, and its sides drawn in or out."""
    down, across = (np.arange(length) / max(1, length - 1) for length in mask.shape)
    rows = (down + rng.uniform(-0.06, 0.06) * np.sin(down * np.pi)) * (len(down) - 1)
    columns = (across + rng.uniform(-0.04, 0.04) * np.sin(across * math.tau)) * (len(across) - 1)
    return np.ascontiguousarray(mask[rows.round().astype(int)][:, columns.round().astype(int)])


def in_a_row(masks: list[Image], gap: int) -> Image:
    """Masks of one height, side by side."""
    space = np.zeros((masks[0].shape[0], gap), np.uint8)
    return np.hstack([part for mask in masks for part in (space, mask)][1:])


def corner_of(mask: Image, x: float, y: float) -> tuple[int, int]:
    return round(x - mask.shape[1] / 2), round(y - mask.shape[0] / 2)


def stamp(picture: Image, mask: Image, x: float, y: float, colour: Colour | None = None) -> None:
    """Ink `mask`, centred on (x, y), onto a picture; without a colour, onto another mask."""
    left, top = corner_of(mask, x, y)
    mask = mask[max(0, -top) :, max(0, -left) :]
    left, top = max(0, left), max(0, top)
    under = picture[top : top + mask.shape[0], left : left + mask.shape[1]]
    mask = mask[: under.shape[0], : under.shape[1]]
    if not mask.size:
        return
    if colour is None:
        np.maximum(under, mask, out=under)
    else:
        under[:] = blended(under, filled(mask.shape[0], mask.shape[1], colour), mask)


def blended(under: Image, over: Image, mask: Image) -> Image:
    share = mask.astype(np.float32) / 255
    return cv2.blendLinear(over, under, share, 1 - share)


def coloured(mask: Image, paper: Colour, ink: Colour) -> Image:
    shares = np.arange(256)[:, None, None] / 255
    table = (np.array(paper) * (1 - shares) + np.array(ink) * shares).astype(np.uint8)
    return cv2.LUT(cv2.cvtColor(mask, cv2.COLOR_GRAY2BGR), table)


def turned(mask: Image, degrees: float, view: Floats | None = None) -> Image:
    """`view` is a 2x2 matrix that is applied after the turn."""
    height, width = mask.shape
    linear = cv2.getRotationMatrix2D((0, 0), degrees, 1)[:, :2]
    linear = linear if view is None else view @ linear
    size = np.ceil(np.abs(linear) @ (width, height)).astype(int) + 2
    matrix = np.column_stack([linear, (size - 1) / 2 - linear @ ((width - 1) / 2, (height - 1) / 2)])
    return trimmed(cv2.warpAffine(mask, matrix, size.tolist()))


def rounded_box(height: int, width: int, radius: int) -> Image:
    mask = np.zeros((height, width), np.uint8)
    cv2.rectangle(mask, (radius, 0), (width - 1 - radius, height), 255, -1)
    cv2.rectangle(mask, (0, radius), (width, height - 1 - radius), 255, -1)
    for x in (radius, width - 1 - radius):
        for y in (radius, height - 1 - radius):
            cv2.circle(mask, (x, y), radius, 255, -1, cv2.LINE_AA)
    return mask


def sprite(picture: Image, mask: Image) -> Image:
    result = cv2.cvtColor(picture, cv2.COLOR_BGR2BGRA)
    result[..., 3] = mask
    return result


def doodle(rng: Random, picture: Image, colours: list[Colour], count: int, reach: float) -> None:
    """Scatter lines, arcs and patches, up to `reach` pixels across."""
    height, width = picture.shape[:2]
    for _ in range(count):
        x, y, colour = rng.randrange(width), rng.randrange(height), rng.choice(colours)
        span = max(2, round(reach * log_uniform(rng, 0.1, 1)))
        points = np.array([(x + rng.randint(-span, span), y + rng.randint(-span, span)) for _ in range(4)])
        thickness, kind = rng.randint(1, 1 + span // 8), rng.randrange(4)
        if kind == 0:
            cv2.fillPoly(picture, [points], colour, cv2.LINE_AA)
        elif kind == 1:
            cv2.polylines(picture, [points[: rng.randint(2, 4)]], False, colour, thickness, cv2.LINE_AA)
        else:
            axes, sweep = (span // 2, rng.randint(1, span) // 2), rng.choice([150, 270, 360])
            thickness = thickness if kind == 2 else -1
            cv2.ellipse(picture, (x, y), axes, rng.uniform(0, 360), 0, sweep, colour, thickness, cv2.LINE_AA)
