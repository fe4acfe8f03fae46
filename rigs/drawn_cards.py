"""Small pictures of the simulator's cards, on which the reader never trained."""

import cmath
import math
from collections.abc import Iterable
from functools import cache
from random import Random

import cv2
import numpy as np
from PIL import Image as Pillow

from table_controller.game.cards import DECK
from table_controller.simulator import artwork
from table_controller.vision.reader.crops import Image

# A 1.8 m layout at 1080p.
PX_PER_MM = 1.05
JUMBO_MM = 12
FELT = (22, 104, 66)
# A picture, the place of its middle in millimetres from the region's middle, and its turn clockwise.
Laid = tuple[Pillow.Image, complex, float]


@cache
def card(face: str, design: int = 0, index_mm: float = JUMBO_MM) -> Pillow.Image:
    return artwork.card(face, artwork.DESIGNS[design], index_mm)


def region(things: Iterable[Laid], side_px: int = 256, px_per_mm: float = PX_PER_MM) -> Image:
    """Things on felt, through a slightly soft lens and JPEG."""
    scale = artwork.PX_PER_MM / px_per_mm
    side = round(side_px * scale)
    felt = Pillow.new("RGB", (side, side), FELT)
    for picture, place_mm, turn in things:
        turned = picture.rotate(-math.degrees(turn), Pillow.Resampling.BILINEAR, expand=True)
        corner = place_mm * artwork.PX_PER_MM + complex(side - turned.width, side - turned.height) / 2
        felt.paste(turned, (round(corner.real), round(corner.imag)), turned)
    small = cv2.resize(np.asarray(felt), (side_px, side_px), interpolation=cv2.INTER_AREA)
    soft = cv2.GaussianBlur(cv2.cvtColor(small, cv2.COLOR_RGB2BGR), (0, 0), 0.6)
    data = cv2.imencode(".jpg", soft, [cv2.IMWRITE_JPEG_QUALITY, 75])[1]
    return np.asarray(cv2.imdecode(data, cv2.IMREAD_COLOR))


def cascade(seed: int, px_per_mm: float = PX_PER_MM) -> tuple[Image, list[tuple[str, complex]]]:
    """A hand of three cards, and each one's face and centre in pixels."""
    rng = Random(seed)
    turn = rng.uniform(0, math.tau)
    hand = [(rng.choice(DECK), place * complex(22, -24) * cmath.rect(1, turn)) for place in (-1, 0, 1)]
    laid = [(card(face, seed % 2), at, turn + rng.gauss(0, 0.04)) for face, at in hand]
    return region(laid, px_per_mm=px_per_mm), [(face, at * px_per_mm + 128 + 128j) for face, at in hand]
