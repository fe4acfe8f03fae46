"""Cuts scenes into examples, with the right answers to each."""

import math
from dataclasses import dataclass
from random import Random

import cv2
import numpy as np

from table_controller.vision.chips import crops
from table_controller.vision.reader.crops import Floats, Image
from training.chips.scenes import Label, Scene
from training.paint import log_uniform

FINDER_PX = 128
# A stack can be counted if every chip shows this share of its edge.
LEAST_SHOWN = 0.15
# Other orders of blue, green and red make new colours of chip and felt for nothing.
_COLOUR_ORDERS = [(0, 1, 2)] * 4 + [(2, 1, 0), (1, 0, 2), (0, 2, 1), (1, 2, 0), (2, 0, 1)]


@dataclass(frozen=True)
class Cells:
    """A picture for the finder. Each cell has its stack's reach to four sides and the width of its chips,
    in usual widths, how far it should be found at this scale, and how much its box matters."""

    picture: Image
    reaches: Floats
    widths: Floats
    is_found: Floats
    box_weights: Floats


@dataclass(frozen=True)
class Rows:
    """A crop for the counter. `count` is 0 where there is nothing that could be counted."""

    crop: Floats
    count: int
    layers: Floats
    arcs: Floats
    verdicts: tuple[float, float, float]
    pitch: float = 0


def _recoloured(rng: Random, picture: Image) -> Image:
    channels = cv2.split(picture)
    return cv2.merge([channels[number] for number in rng.choice(_COLOUR_ORDERS)])


def cells(rng: Random, scene: Scene) -> Cells:
    least, most = crops.FINDER_RANGE_PX
    # The finder is run at several scales, and must keep quiet about chips that another scale suits.
    [sizes] = rng.choices([(least, most), (34, 46), (most, 220), (10, least)], [60, 20, 16, 4])
    scale = log_uniform(rng, *sizes) / scene.chip_px
    height, width = scene.owners.shape
    small = scene.picture
    if scale < 0.7:
        small = cv2.blur(small, (3, 3)) if scale < 0.4 else cv2.GaussianBlur(small, (3, 3), 0.65)
    slack = np.abs(np.array([width, height]) * scale - FINDER_PX) / 3 + 8
    linear = np.array([rng.choice([-scale, scale]), scale])
    shift = FINDER_PX / 2 - linear * (width / 2, height / 2) + [rng.uniform(-each, each) for each in slack]
    matrix = np.column_stack([np.diag(linear), shift])
    picture = cv2.warpAffine(small, matrix, (FINDER_PX,) * 2, borderValue=(128, 128, 128))
    side, middle = FINDER_PX // crops.CELL_PX, (crops.CELL_PX - 1) / 2
    to_cells = (matrix - [[0, 0, middle]] * 2) / crops.CELL_PX
    owners: Image = cv2.warpAffine(scene.owners, to_cells, (side, side), flags=cv2.INTER_NEAREST)
    corners = (
        np.array([(0, 0, 1, 1), *(label.box for label in scene.labels)]).reshape(-1, 2, 2) * linear + shift
    )
    boxes = np.sort(corners, 1).reshape(-1, 4)[owners]
    widths = np.array([0, *(label.width_px * scale for label in scene.labels)])[owners]
    y, x = np.indices((side, side)) * crops.CELL_PX + middle
    reaches = (boxes - np.stack([x, y, x, y], -1)) * (-1, -1, 1, 1) / crops.FINDER_WIDTH_PX
    octaves = np.log2(widths.clip(1))
    is_found = (np.minimum(octaves - math.log2(least), math.log2(most) - octaves) / 0.4 + 1).clip(0, 1)
    # A lone chip matters as much as a tall stack, though it has few cells.
    weights = is_found * 4 / np.sqrt(np.bincount(owners.ravel())[owners] + 3)
    widths = np.log(widths.clip(1) / crops.FINDER_WIDTH_PX)
    return Cells(_recoloured(rng, picture), reaches.clip(0.01), widths, is_found, weights)


def rows(rng: Random, scene: Scene, label: Label) -> Rows:
    """The stack, in a box that is as far out as the finder's may be."""
    error = rng.choice([0.015, 0.03, 0.055])
    left, top, right, bottom = label.box + [rng.gauss(0, error * label.width_px) for _ in range(4)]
    width_px = label.width_px * math.exp(rng.gauss(0, 0.06))
    # A first look knows nothing of the chips' thickness, and later ones know it roughly.
    stretch = (
        1
        if rng.random() < 0.2
        else crops.stretch_for(label.pitch_px, width_px) * math.exp(rng.gauss(0, 0.14))
    )
    crop, matrix = crops.cut(scene.picture, (left, top, right, bottom), width_px, stretch)
    points = label.arcs @ matrix[:, :2].T + matrix[:, 2]
    if rng.random() < 0.5:
        crop, points = crop[:, ::-1].copy(), points[:, ::-1] * (-1, 1) + (crops.COLUMNS - 1, 0)
    fronts, count = points[:, 1, 1], len(points)
    pitch = label.pitch_px * matrix[1, 1]
    distances = np.abs(np.arange(len(crop))[:, None] - fronts)
    layers = np.exp(-0.5 * (distances.min(1) / max(0.6, pitch / 5)) ** 2)
    halves, middles = (points[:, 2] - points[:, 0]) / 2, (points[:, 2] + points[:, 0]) / 2
    arcs = np.column_stack([points[:, 1, 0], halves, fronts - middles[:, 1]])
    arcs = ((arcs - crops.USUAL_ARC) / crops.ARC_UNIT_PX)[distances.argmin(1)]
    is_whole = min(1, max(0, label.shown / LEAST_SHOWN - 0.5))
    verdicts = 1, is_whole, float(label.is_bridge)
    return Rows(
        _recoloured(rng, crop),
        count if label.shown >= LEAST_SHOWN else 0,
        layers,
        arcs,
        verdicts,
        math.log(max(1.5, pitch) / crops.PITCH_ROWS),
    )


def wrong_rows(rng: Random, scene: Scene) -> Rows | None:
    """A box that the finder might give by mistake: round nothing, round a part of a stack, or round two."""
    height, width = scene.owners.shape
    label, kind = rng.choice(scene.labels), rng.random()
    box, width_px = label.box.copy(), label.width_px
    if kind < 0.17:
        # Chips are missing from the top or the bottom of the box.
        missing = rng.uniform(0.27, 0.8) * width_px
        box += (0, missing, 0, 0) if rng.random() < 0.5 else (0, 0, 0, -missing)
    else:
        width_px *= log_uniform(rng, 0.4, 1.8)
        x, y = rng.uniform(0.1, 0.9) * width, rng.uniform(0.1, 0.9) * height
        if kind < 0.45:
            width_px *= rng.choice([0.5, 1])
            x, y = rng.uniform(box[0], box[2]), rng.uniform(box[1], box[3])
        tall = width_px * log_uniform(rng, 0.3, 1.3)
        box = np.array([x - width_px / 2, y - tall / 2, x + width_px / 2, y + tall / 2])
        if crops.overlaps(box, np.array([each.box for each in scene.labels])).max() > 0.42:
            return None
    if box[3] - box[1] < 0.2 * width_px:
        return None
    crop, _ = crops.cut(scene.picture, tuple(box), width_px, log_uniform(rng, 0.85, 1.35))
    verdicts = (1, 0, float(label.is_bridge)) if kind < 0.17 else (0, 0, 0)
    return Rows(_recoloured(rng, crop), 0, np.zeros(len(crop)), np.zeros((len(crop), 4)), verdicts)
