"""Proposes boxes round stacks. Every cell of a stack votes for its box, and votes that agree are merged."""

from dataclasses import dataclass

import cv2
import numpy as np

from table_controller.vision.chips import crops
from table_controller.vision.reader.crops import Floats, Image
from table_controller.vision.reader.network import Network

LEAST_VOTE = 0.2
LEAST_FIT = 0.4
# Votes for boxes that overlap this much are for the same stack.
AGREEING = 0.55
MOST_STACKS = 150
# With no scale given, a picture is searched from this size down, each time smaller by this factor.
LARGEST_PX, SMALLEST_PX, SCALE_STEP = 1280, 48, 0.6


@dataclass(frozen=True)
class Proposal:
    box: crops.Box
    width_px: float
    fit: float


def chance(logits: Floats) -> Floats:
    return np.asarray(0.5 + 0.5 * np.tanh(logits / 2))


def scaled(picture: Image, scale: float) -> Image:
    size = max(1, round(picture.shape[1] * scale)), max(1, round(picture.shape[0] * scale))
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if scale < 0.8 else cv2.INTER_LINEAR)


def propose(finder: Network, picture: Image, width_px: float | None) -> list[Proposal]:
    """The likely stacks, best first, of chips that are about `width_px` wide or of any size."""
    if width_px:
        return _merged(_votes(finder, scaled(picture, crops.FINDER_WIDTH_PX / width_px), picture))
    votes: list[Floats] = []
    level = scaled(picture, min(1, LARGEST_PX / max(picture.shape)))
    while not votes or max(level.shape) >= SMALLEST_PX:
        votes.append(_votes(finder, level, picture))
        level = scaled(level, SCALE_STEP)
    return _merged(np.concatenate(votes))


def _votes(finder: Network, level: Image, picture: Image) -> Floats:
    """A row for each cell that sees a stack: the box and a chip's width in `picture`, and the fit."""
    height, width = level.shape[:2]
    padded = cv2.copyMakeBorder(
        level, 0, -height % crops.CELL_PX, 0, -width % crops.CELL_PX, cv2.BORDER_CONSTANT, value=(128,) * 3
    )
    answers = finder(crops.for_finder(padded[None]))[0]
    fits = chance(answers[crops.FIT])
    rows, columns = np.nonzero(fits > LEAST_VOTE)
    cells = answers[:, rows, columns].T
    middles = (np.column_stack([columns, rows, columns, rows]) + 0.5) * crops.CELL_PX
    boxes = middles + np.logaddexp(0, cells[:, crops.REACH]) * (-1, -1, 1, 1) * crops.FINDER_WIDTH_PX
    factors = picture.shape[1] / width, picture.shape[0] / height
    widths = np.exp(cells[:, crops.WIDTH]) * crops.FINDER_WIDTH_PX * factors[0]
    return np.column_stack([boxes * np.tile(factors, 2) - 0.5, widths, fits[rows, columns]])


def _merged(votes: Floats) -> list[Proposal]:
    votes = votes[np.argsort(-votes[:, -1], kind="stable")]
    proposals: list[Proposal] = []
    while len(votes) and votes[0, -1] > LEAST_FIT and len(proposals) < MOST_STACKS:
        overlaps = crops.overlaps(votes[0, :4], votes[:, :4])
        agree = overlaps >= min(AGREEING, overlaps[0])
        weights = (votes[agree, -1] * overlaps[agree]) ** 3 + 1e-9
        left, top, right, bottom, width_px = np.average(votes[agree, :-1], 0, weights).tolist()
        # A lone vote comes from a cell on the border between two stacks.
        if agree.sum() > 1:
            proposals.append(Proposal((left, top, right, bottom), width_px, float(votes[0, -1])))
        votes = votes[~agree]
    return proposals
