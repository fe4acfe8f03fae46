"""What the networks' outputs mean. Training and reading both go by this file."""

import numpy as np

from table_controller.vision.reader.crops import Floats

# The finder's channels, for each cell of STRIDE pixels.
STRIDE = 8
SCORE, OFFSET, DOWN, LOG_SIZE, SLANT = 0, slice(1, 3), slice(3, 5), 5, slice(6, 8)
FINDER_OUTPUTS = 8
USUAL_GLYPH_PX = 13.0
MID_GREY = 128
MOST_CELLS = 5000

# The namer's columns. The suit's place and the reach, from the index to the centre, are in glyph heights.
IS_INDEX, RANK, SUIT, CORRECTION, NAMER_RIGHT = 0, slice(1, 14), slice(14, 18), slice(18, 24), 24
SUIT_AT, LOG_REACH = slice(25, 27), 27
# An index is whole if both its rank and its own suit show. These say which does.
RANK_SHOWS, SUIT_SHOWS = 28, 29
NAMER_OUTPUTS = 30
CORRECTION_UNIT = np.array([0.2, 0.2, 0.2, 0.2, 0.1, 0.1])
USUAL_REACH = 3.5

# The centrer's columns. The centre is (inward, down) in quarter reaches, so left and right corners agree.
CENTRE_UNIT = 0.25
CENTRER_RIGHT, CENTRE, LOG_ERROR, IS_CORNER = 0, slice(1, 3), 3, 4
CENTRER_OUTPUTS = 5

# The back finder has the finder's channels. A back's side, were it a square, is this many of its pose's size.
BACK_SIDE_SIZES = 1.8
# The back checker's columns. The shape is (right, down, log of growth), and then a complex number whose
# phase is twice the direction of the long side, so that it is the same for either end.
IS_BACK, BACK_SHAPE = 0, slice(1, 6)
CHECKER_OUTPUTS = 6
BACK_UNIT = 0.2


def sigmoid(logits: Floats) -> Floats:
    return np.asarray(1 / (1 + np.exp(-np.maximum(logits, -30))))


def proposals(cells: Floats, least_score: float, scale: float) -> tuple[Floats, Floats]:
    """The poses and scores of the likely cells in the finder's output for a picture resized by `scale`."""
    rows, columns = np.nonzero(cells[SCORE] > np.log(least_score / (1 - least_score)))
    found = cells[:, rows, columns]
    x, y = (np.stack([columns, rows]) + 0.5 + found[OFFSET]) * STRIDE / scale - 0.5
    down_x, down_y = found[DOWN]
    size = USUAL_GLYPH_PX / scale * np.exp(np.clip(found[LOG_SIZE], -1.5, 1.5))
    slant = found[SLANT].clip(-0.42, 0.42)
    return np.stack([x, y, np.arctan2(down_y, down_x), size, *slant], 1), sigmoid(found[SCORE])


def squared_up(poses: Floats) -> Floats:
    """A back has no way up, so it is cropped as it lies."""
    return np.asarray(poses * (1, 1, 0, 1, 0, 0) + (0, 0, np.pi / 2, 0, 0, 0))


def card_poses(poses: Floats, answers: Floats) -> Floats:
    """What the centrer is shown: each pose, sized by the namer's guess at how large its card is."""
    grown = poses.copy()
    grown[:, 3] *= USUAL_REACH * np.exp(answers[:, LOG_REACH].clip(-1.2, 1))
    return grown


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
