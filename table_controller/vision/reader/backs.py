"""Finds face-down cards of any design: a finder proposes them, and a checker looks at each."""

import math
import statistics
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import BACK_WINDOW, Floats, Pyramid, corrected, normalised
from table_controller.vision.reader.findings import Back, ReadCard
from table_controller.vision.reader.network import Finder, Network

# A back is large, so it is sought only in small copies of the picture.
MOST_SEARCHED_PIXELS = 200_000
KNOWN_SIDE_PX = 26
LEAST_FINDER_SCORE = 0.25
MOST_PROPOSALS = 60
# With no other card to give its size, a key or a pip can pass for a back, so it must be surer.
LEAST_CONFIDENCE, LEAST_UNSIZED_CONFIDENCE = 0.9, 0.98
# The far side of an oblique picture is this much smaller than its middle.
MOST_SIZE_RATIO = 1.6


class BackReader:
    def __init__(self, threads: int, weights: Path | None) -> None:
        self._finder = Finder("back_finder", threads, weights)
        self._checker = Network("back_checker", threads, weights)

    def read(self, pyramid: Pyramid, side_px: float | None, faces: Sequence[ReadCard]) -> list[Back]:
        side_px = side_px or (statistics.median(map(_side_px, faces)) if faces else None)
        if side_px is None:
            return [back for back in self._find(pyramid, None) if back.confidence >= LEAST_UNSIZED_CONFIDENCE]
        return [
            back
            for back in self._find(pyramid, side_px)
            if back.confidence >= LEAST_CONFIDENCE
            and abs(math.log(back.side_px / side_px)) < math.log(MOST_SIZE_RATIO)
            and all(math.dist((back.x, back.y), (f.centre_x, f.centre_y)) > 0.3 * side_px for f in faces)
        ]

    def _find(self, pyramid: Pyramid, side_px: float | None) -> list[Back]:
        height, width = pyramid.level(0).shape[:2]
        halvings = [2.0**-number for number in range(12) if min(height, width) >> number >= 16]
        scales = [scale for scale in halvings if height * width * scale**2 <= MOST_SEARCHED_PIXELS]
        found = [
            self._finder.find(pyramid, scale, LEAST_FINDER_SCORE)
            for scale in ([min(1.0, KNOWN_SIDE_PX / side_px)] if side_px else scales or [1.0])
        ]
        poses, scores = (np.concatenate(part) for part in zip(*found, strict=True))
        poses = outputs.squared_up(poses[outputs.distinct(poses, scores, 0.5)[:MOST_PROPOSALS]])
        # The second look is from a better place, and a false back seldom survives both.
        chances: Floats = np.ones(len(poses))
        for _ in range(2):
            poses = poses[chances > 0.3]
            if not len(poses):
                return []
            poses, chances, angles = self._check(pyramid, poses)
        rows = np.column_stack([poses[:, :2], angles, poses[:, 3] * outputs.BACK_SIDE_SIZES, chances])
        return [Back(*row) for row in rows[outputs.distinct(poses, chances, 0.8)].tolist()]

    def _check(self, pyramid: Pyramid, poses: Floats) -> tuple[Floats, Floats, Floats]:
        answers = self._checker(normalised(pyramid.crops(poses, BACK_WINDOW)))
        shapes, moves = answers[:, outputs.BACK_SHAPE] * outputs.BACK_UNIT, np.zeros_like(poses)
        moves[:, [0, 1, 3]] = shapes[:, :3]
        angles = np.arctan2(shapes[:, 4], shapes[:, 3]) / 2
        return corrected(poses, moves), outputs.sigmoid(answers[:, outputs.IS_BACK]), angles


def _side_px(card: ReadCard) -> float:
    """The root of a card's area. Its corner lies about a glyph beyond its index."""
    return 1.38 * (math.dist((card.x, card.y), (card.centre_x, card.centre_y)) + 0.9 * card.size_px)
