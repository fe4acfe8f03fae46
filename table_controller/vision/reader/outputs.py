"""What the three networks' outputs mean. Training and reading both go by this file."""

import numpy as np

from table_controller.vision.reader.crops import Floats

# The finder's channels, for each cell of STRIDE pixels.
STRIDE = 8
SCORE, OFFSET, DOWN, LOG_SIZE = 0, slice(1, 3), slice(3, 5), 5
FINDER_OUTPUTS = 6
USUAL_GLYPH_PX = 13.0
MID_GREY = 128
MOST_CELLS = 5000

# The namer's columns.
IS_INDEX, RANK, SUIT, CORRECTION, NAMER_RIGHT = 0, slice(1, 14), slice(14, 18), slice(18, 22), 22
NAMER_OUTPUTS = 23
CORRECTION_UNIT = 0.2

# The centrer's columns. The centre is (inward, down) in glyph heights, so left and right corners agree.
CENTRER_RIGHT, CENTRE, LOG_ERROR, IS_CORNER = 0, slice(1, 3), 3, 4
CENTRER_OUTPUTS = 5


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(logits, -30))))


def proposals(cells: Floats, least_score: float, scale: float) -> tuple[Floats, Floats]:
    """The poses and scores of the likely cells in the finder's output for a picture resized by `scale`."""
    rows, columns = np.nonzero(cells[SCORE] > np.log(least_score / (1 - least_score)))
    found = cells[:, rows, columns]
    x, y = (np.stack([columns, rows]) + 0.5 + found[OFFSET]) * STRIDE / scale - 0.5
    down_x, down_y = found[DOWN]
    size = USUAL_GLYPH_PX / scale * np.exp(np.clip(found[LOG_SIZE], -1.5, 1.5))
    return np.stack([x, y, np.arctan2(down_y, down_x), size], 1), sigmoid(found[SCORE])


def distinct(poses: Floats, scores: Floats, apart: float) -> list[int]:
    """The rows, best first, that lie at least `apart` glyph heights from every better one kept."""
    order = np.argsort(-scores)[:MOST_CELLS]
    places, roots = poses[order, 0] + 1j * poses[order, 1], np.sqrt(poses[order, 3])
    kept: list[int] = []
    free = np.ones(len(order), bool)
    for row, number in enumerate(order.tolist()):
        if free[row]:
            kept.append(number)
            free &= np.abs(places - places[row]) > roots * (apart * roots[row])
    return kept
