"""The reader: the finder proposes indices, the namer reads them, the centrer points to each one's card."""

import math
from importlib.resources import files
from pathlib import Path

import cv2
import numpy as np
import onnxruntime

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import (
    CARD_WINDOW,
    INDEX_WINDOW,
    Floats,
    Image,
    Pyramid,
    corrected,
    normalised,
    to_picture,
)
from table_controller.vision.reader.findings import RANKS, SUITS, Index, ReadCard
from table_controller.vision.reader.merge import merge_indices

SEARCH_SIDE_PX = 1280
LEAST_FINDER_SCORE = 0.15
LEAST_INDEX_CONFIDENCE = 0.5
LEAST_CARD_CONFIDENCE = 0.7
MOST_PROPOSALS = 600


class _Network:
    def __init__(self, model: bytes, threads: int) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.inter_op_num_threads = 1
        # Spinning between pictures would take a core from the rest of the table.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(model, options, ["CPUExecutionProvider"])

    def __call__(self, batch: Floats) -> Floats:
        return np.asarray(self._session.run(None, {"pictures": np.ascontiguousarray(batch)})[0])


class CardReader:
    """Reads 8-bit BGR pictures. `weights` is a folder that training wrote, in place of the shipped one."""

    def __init__(self, threads: int = 1, weights: Path | None = None) -> None:
        folder = weights or files(__package__) / "weights"
        self._finder, self._namer, self._centrer = (
            _Network((folder / f"{name}.onnx").read_bytes(), threads)
            for name in ("finder", "namer", "centrer")
        )

    def read(self, bgr: Image) -> list[ReadCard]:
        """The face-up cards in a whole photograph, each physical card once."""
        cards = merge_indices(self.read_indices(bgr))
        return [card for card in cards if card.confidence >= LEAST_CARD_CONFIDENCE]

    def read_indices(self, bgr: Image, glyph_px: float | None = None) -> list[Index]:
        """The corner indices. Given `glyph_px`, the rank's height, it searches at that scale alone."""
        pyramid = Pyramid(bgr)
        longest = max(bgr.shape[:2])
        if glyph_px:
            scales = [min(1.0, outputs.USUAL_GLYPH_PX / glyph_px)]
        else:
            first = min(1.0, SEARCH_SIDE_PX / longest)
            scales = [first / 2**n for n in range(5) if n == 0 or longest * first / 2**n >= 64]
        found = [self._find(pyramid, scale) for scale in scales]
        poses, scores = (np.concatenate(part) for part in zip(*found, strict=True))
        poses = poses[_distinct(poses, scores, 0.3)[:MOST_PROPOSALS]]
        if not len(poses):
            return []
        poses, answers = self._name(pyramid, poses)
        confidences = _confidence(answers)
        kept = [n for n in _distinct(poses, confidences, 0.5) if confidences[n] >= LEAST_INDEX_CONFIDENCE]
        return self._indices(pyramid, poses[kept], answers[kept]) if kept else []

    def _find(self, pyramid: Pyramid, scale: float) -> tuple[Floats, Floats]:
        number = max(0, math.floor(-math.log2(scale) + 1e-6))
        picture, rest = pyramid.level(number), scale * 2**number
        if min(picture.shape[:2]) * rest < 2 * outputs.STRIDE:
            return np.empty((0, 4)), np.empty(0)
        if abs(rest - 1) > 1e-6:
            picture = cv2.resize(picture, None, fx=rest, fy=rest, interpolation=cv2.INTER_LINEAR)
        planes = np.empty((1, 3, *picture.shape[:2]), np.float32)
        for plane, channel in zip(planes[0], cv2.split(picture), strict=True):
            np.subtract(channel, np.float32(outputs.MID_GREY), out=plane)
        poses, scores = outputs.peaks(self._finder(planes)[0], LEAST_FINDER_SCORE)
        poses[:, :2] = (poses[:, :2] + 0.5) / scale - 0.5
        poses[:, 3] /= scale
        return poses, scores

    def _name(self, pyramid: Pyramid, poses: Floats) -> tuple[Floats, Floats]:
        answers = self._namer(normalised(pyramid.crops(poses, INDEX_WINDOW)))
        poses = corrected(poses, answers[:, outputs.CORRECTION] * outputs.CORRECTION_UNIT)
        again = (answers[:, outputs.IS_INDEX] > -4) & (_confidence(answers) < 0.98)
        if again.any():
            answers[again] = self._namer(normalised(pyramid.crops(poses[again], INDEX_WINDOW)))
        return poses, answers

    def _indices(self, pyramid: Pyramid, poses: Floats, answers: Floats) -> list[Index]:
        places = self._centrer(normalised(pyramid.crops(poses, CARD_WINDOW)))
        offsets = places[:, outputs.CENTRE].copy()
        offsets[places[:, outputs.CENTRER_RIGHT] + answers[:, outputs.NAMER_RIGHT] > 0, 0] *= -1
        errors = np.exp(places[:, outputs.LOG_ERROR]) * poses[:, 3]
        rows = np.column_stack([poses, _confidence(answers), to_picture(poses, offsets), errors])
        ranks, suits = answers[:, outputs.RANK].argmax(1), answers[:, outputs.SUIT].argmax(1)
        return [
            Index(RANKS[rank] + SUITS[suit], *row)
            for rank, suit, row in zip(ranks, suits, rows.tolist(), strict=True)
        ]


def _confidence(answers: Floats) -> Floats:
    """The chance that it is an index, and that both its rank and its suit are right."""
    chance = outputs.sigmoid(answers[:, outputs.IS_INDEX])
    for logits in (answers[:, outputs.RANK], answers[:, outputs.SUIT]):
        chance = chance / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    return chance


def _distinct(poses: Floats, scores: Floats, apart: float) -> list[int]:
    """The rows, best first, that lie at least `apart` glyph heights from every better one kept."""
    kept: list[int] = []
    free = np.ones(len(poses), bool)
    for number in np.argsort(-scores)[: 4 * MOST_PROPOSALS].tolist():
        if free[number]:
            kept.append(number)
            distances = np.hypot(*(poses[:, :2] - poses[number, :2]).T)
            free &= distances > apart * np.minimum(poses[:, 3], poses[number, 3])
    return kept
