"""Upright crops around an index, cut in the same way for training and for reading.

A pose is a row of (x, y, angle, size_px, slant, slant): the place of the rank glyph's middle, the direction
of its "down" and its height as they would be from straight above, and the slant at which it is really seen.

The slant is a complex number s, which takes a step z in the picture to z + s * conjugate(z). A felt that is
foreshortened to f of its depth has |s| = (1 - f) / (1 + f), whichever way a card is turned on it.
"""

import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

Image = NDArray[Any]
Floats = NDArray[np.floating[Any]]
Complexes = NDArray[np.complexfloating[Any, Any]]
POSE_COLUMNS = 6
# Foreshortening to a quarter. At 1, a pose would be flat.
MOST_SLANT = 0.6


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
# Room for the whole card, whichever corner the index is in. Here a pose's size is the way to the centre.
CARD_WINDOW = Window(56, 40, 27.5, 6.5, 16.0)
# A face-down card, with as much again of what lies round it.
BACK_WINDOW = Window(32, 32, 15.5, 15.5, 9.0)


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
        steps = zip(places(poses).tolist(), *(axis.tolist() for axis in axes(poses)), strict=True)
        for crop, (at, right, down) in zip(crops, steps, strict=True):
            self.cut(at, right, down, window, crop)
        return crops

    def cut(self, at: complex, right: complex, down: complex, window: Window, crop: Image) -> None:
        """Fills `crop` for one pose, given by its place and its `axes`."""
        # Sampling much more sparsely than the pixels would skip thin strokes.
        number = max(0, math.floor(math.log2(math.sqrt(abs(right * down)) / window.glyph_px) + 0.4))
        shrink = 2**number
        right, down = right / (shrink * window.glyph_px), down / (shrink * window.glyph_px)
        first = (at + 0.5 + 0.5j) / shrink - (0.5 + 0.5j) - right * window.x - down * window.y
        to_level = np.array([[right.real, down.real, first.real], [right.imag, down.imag, first.imag]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        cv2.warpAffine(self.level(number), to_level, (window.width, window.height), crop, flags)


def normalised(crops: Image) -> Floats:
    """Channels first, each crop freed of its own brightness and contrast."""
    values = np.empty(crops.shape, np.float32)
    for crop, result in zip(crops, values, strict=True):
        flat = crop.reshape(len(crop), -1)
        mean, spread = (each.item() for each in cv2.meanStdDev(flat))
        gain = 1 / (spread + 4)
        cv2.addWeighted(flat, gain, flat, 0, -mean * gain, result.reshape(flat.shape), cv2.CV_32F)
    return values.transpose(0, 3, 1, 2)


def places(poses: Floats) -> Complexes:
    return np.asarray(poses[:, 0] + 1j * poses[:, 1])


def slants(poses: Floats) -> Complexes:
    return np.asarray(poses[:, 4] + 1j * poses[:, 5])


def axes(poses: Floats) -> tuple[Complexes, Complexes]:
    """The steps in the picture for one glyph height to the right on the card, and for one down it."""
    down = poses[:, 3] * np.exp(1j * poses[:, 2])
    leaning = slants(poses) * down.conj()
    return -1j * (down - leaning), down + leaning


def from_axes(at: Complexes, right: Complexes, down: Complexes) -> Floats:
    """The poses that have these places and `axes`."""
    upright = (down + 1j * right) / 2
    slant = (down - upright) / upright.conj()
    slant = slant / np.maximum(1, np.abs(slant) / MOST_SLANT)
    return np.array([at.real, at.imag, np.angle(upright), np.abs(upright), slant.real, slant.imag]).T


def to_picture(poses: Floats, offsets: Floats) -> Complexes:
    """The points that lie (right, down) of each pose, in glyph heights."""
    right, down = axes(poses)
    return np.asarray(places(poses) + offsets[:, 0] * right + offsets[:, 1] * down)


def to_glyph(poses: Floats, steps: Complexes) -> Complexes:
    """Steps in the picture as right + down * 1j on each pose's card, in glyph heights."""
    right, down = axes(poses)
    area = (right.conj() * down).imag
    return np.asarray(((steps.conj() * down).imag + 1j * (right.conj() * steps).imag) / area)


def corrected(poses: Floats, corrections: Floats) -> Floats:
    """Poses changed by rows of (right, down, turn, log of growth, slant, slant), as seen in their crops."""
    within = np.array(corrections, float)
    within[:, 2], within[:, 3] = within[:, 2] + math.pi / 2, np.exp(within[:, 3])
    within[:, 4:] = within[:, 4:].clip(-0.4, 0.4)
    right, down = axes(poses)
    at, across, along = (step.real * right + step.imag * down for step in (places(within), *axes(within)))
    return from_axes(places(poses) + at, across, along)
