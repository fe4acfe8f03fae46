"""Upright crops around an index, cut in the same way for training and for reading.

A pose is a row of (x, y, angle, size_px), with the meanings that `Index` gives them.
"""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Floats = NDArray[np.floating[Any]]


@dataclass(frozen=True)
class Window:
    """A crop's size, where the rank glyph's middle falls in it, and how tall the glyph is there."""

    width: int
    height: int
    x: float
    y: float
    glyph_px: float


# Room for a suit below the rank or beside it.
INDEX_WINDOW = Window(48, 48, 16.0, 12.5, 15.0)
# Room for the whole card, whichever corner the index is in.
CARD_WINDOW = Window(64, 48, 31.5, 7.5, 3.0)


class Pyramid:
    """A picture at halving sizes, each made when first needed."""

    def __init__(self, picture: Image) -> None:
        self._levels = [picture]

    def level(self, number: int) -> Image:
        while len(self._levels) <= number:
            last = self._levels[-1]
            height, width = last.shape[0] // 2, last.shape[1] // 2
            if height and width:
                last = cv2.resize(
                    last[: 2 * height, : 2 * width], (width, height), interpolation=cv2.INTER_AREA
                )
            self._levels.append(last)
        return self._levels[number]

    def crops(self, poses: Floats, window: Window) -> Image:
        crops = np.empty((len(poses), window.height, window.width, 3), np.uint8)
        for crop, (x, y, angle, size_px) in zip(crops, poses.tolist(), strict=True):
            step = size_px / window.glyph_px
            # Sampling much more sparsely than the pixels would skip thin strokes.
            number = max(0, math.floor(math.log2(step) + 0.4))
            shrink = 2**number
            down_x, down_y = math.cos(angle) * step / shrink, math.sin(angle) * step / shrink
            x, y = (x + 0.5) / shrink - 0.5, (y + 0.5) / shrink - 0.5
            to_picture = np.array(
                [
                    [down_y, down_x, x - down_y * window.x - down_x * window.y],
                    [-down_x, down_y, y + down_x * window.x - down_y * window.y],
                ]
            )
            cv2.warpAffine(
                self.level(number),
                to_picture,
                (window.width, window.height),
                crop,
                cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP,
            )
        return crops


def normalised(crops: Image) -> Floats:
    """Channels first, each crop freed of its own brightness and contrast."""
    values = np.empty(crops.shape, np.float32)
    for crop, result in zip(crops, values, strict=True):
        flat = crop.reshape(len(crop), -1)
        mean, spread = (each.item() for each in cv2.meanStdDev(flat))
        gain = 1 / (spread + 4)
        cv2.addWeighted(flat, gain, flat, 0, -mean * gain, result.reshape(flat.shape), cv2.CV_32F)
    return values.transpose(0, 3, 1, 2)


def to_picture(poses: Floats, offsets: Floats) -> Floats:
    """The points that lie (right, down) of each pose, in glyph heights."""
    cos, sin, size = np.cos(poses[:, 2]), np.sin(poses[:, 2]), poses[:, 3]
    right, down = offsets[:, 0] * size, offsets[:, 1] * size
    return np.stack([poses[:, 0] + right * sin + down * cos, poses[:, 1] - right * cos + down * sin], 1)


def to_glyph(poses: Floats, points: Floats) -> Floats:
    """The inverse of `to_picture`."""
    cos, sin, size = np.cos(poses[:, 2]), np.sin(poses[:, 2]), poses[:, 3]
    dx, dy = (points[:, 0] - poses[:, 0]) / size, (points[:, 1] - poses[:, 1]) / size
    return np.stack([dx * sin - dy * cos, dx * cos + dy * sin], 1)


def corrected(poses: Floats, corrections: Floats) -> Floats:
    """Poses moved by rows of (right, down, turn, log of growth)."""
    angles, sizes = poses[:, 2] + corrections[:, 2], poses[:, 3] * np.exp(corrections[:, 3])
    return np.column_stack([to_picture(poses, corrections), angles, sizes])
