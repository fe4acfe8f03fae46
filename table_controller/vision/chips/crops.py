"""What the two networks take and give. Training and counting share it, so that they cannot differ."""

import cv2
import numpy as np

from table_controller.vision.reader.crops import Floats, Image

Box = tuple[float, float, float, float]
"""Left, top, right and bottom, in pixels."""

# The finder answers for each square cell of a picture in which chips are about this wide.
CELL_PX = 8
FINDER_WIDTH_PX = 40
FINDER_RANGE_PX = (25, 60)
# A cell's answers: how well its box fits a stack, the box's reach to each side, and a chip's width.
FIT, REACH, WIDTH = 0, slice(1, 5), 5
CELL_OUTPUTS = 6

# A stack's crop is stretched upwards. Once the thickness of its chips is roughly known, it is stretched
# again within these limits, so that each is about `PITCH_ROWS` thick.
COLUMNS = 56
COLUMNS_PER_WIDTH = 42
ROWS_PER_WIDTH = 72
PITCH_ROWS, STRETCH_RANGE = 5.8, (0.6, 2.0)
MARGIN_WIDTHS = 0.17
# A row's answers: a chip to count, the middle of a chip's edge, that edge's arc, three verdicts on the
# whole crop, and the log of its pitch over `PITCH_ROWS`. The last four are averaged over the rows.
TICK, LAYER, ARC, VERDICTS, PITCH = 0, 1, slice(2, 6), slice(6, 9), 9
IS_STACK, IS_WHOLE, IS_BRIDGE = range(3)
# An arc is its front point's column, the columns and rows from its middle to its right end, and its sag.
USUAL_ARC, ARC_UNIT_PX = ((COLUMNS - 1) / 2, COLUMNS_PER_WIDTH / 2, 0, 14), 4
ROW_OUTPUTS = 10


def stretch_for(pitch_px: float, width_px: float) -> float:
    return min(STRETCH_RANGE[1], max(STRETCH_RANGE[0], PITCH_ROWS / ROWS_PER_WIDTH * width_px / pitch_px))


def cut(picture: Image, box: Box, width_px: float, stretch: float = 1) -> tuple[Floats, Floats]:
    """A stack's crop, and the 2x3 matrix that takes the picture's points to the crop's."""
    left, top, right, bottom = box
    across, down = COLUMNS_PER_WIDTH / width_px, ROWS_PER_WIDTH * stretch / width_px
    margin = MARGIN_WIDTHS * width_px
    matrix = np.array(
        [[across, 0, (COLUMNS - 1) / 2 - across * (left + right) / 2], [0, down, -down * (top - margin)]]
    )
    rows = 2 * max(4, round((bottom - top + 2 * margin) * down / 2))
    crop = cv2.warpAffine(picture, matrix, (COLUMNS, rows), borderValue=(128, 128, 128)).astype(np.float32)
    mean, spread = cv2.meanStdDev(crop.reshape(rows, -1))
    crop -= mean.item()
    crop /= spread.item() + 8
    return crop, matrix


def batched(crops: list[Floats], rows: int) -> Floats:
    """Crops as the counter takes them, with blank rows beneath the shorter ones.

    They lie on their sides, because convolutions run faster along the longer axis.
    """
    batch = np.zeros((len(crops), rows, COLUMNS, 3), np.float32)
    for place, crop in zip(batch, crops, strict=True):
        place[: len(crop)] = crop
    return np.ascontiguousarray(batch.transpose(0, 3, 2, 1))


def for_finder(pictures: Image) -> Floats:
    return (pictures.astype(np.float32).transpose(0, 3, 1, 2) - 128) / 64


def overlaps(box: Floats, others: Floats) -> Floats:
    """The area that the boxes share, over the area that they cover."""
    sides = np.minimum(box[..., 2:], others[..., 2:]) - np.maximum(box[..., :2], others[..., :2])
    shared = sides.clip(0).prod(-1)
    areas = (box[..., 2:] - box[..., :2]).prod(-1) + (others[..., 2:] - others[..., :2]).prod(-1)
    return np.asarray(shared / (areas - shared + 1e-9))
