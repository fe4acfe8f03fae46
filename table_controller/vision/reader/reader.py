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

# The least height of a rank glyph that a table should be built for.
SMALLEST_INDEX_PX = 10
# Pyramid levels up to the first size are always searched. Finer ones, up to the second, are searched only
# until the smallest glyph found is of ample size: a card half as large would then have been found too.
ALWAYS_SEARCHED_PIXELS = 720_000
MOST_SEARCHED_PIXELS = 9_000_000
AMPLE_GLYPH_PX = 14
# Where the glyphs' size is known, the picture is shrunk until they are this tall.
KNOWN_GLYPH_PX = 11
FAINT, SURE = 0.15, 0.9
MOST_LOOKS = 3
# A card's corner may hold a covered index, so being one adds only this much to the log odds.
MOST_SUPPORT = 1.0
LEAST_FINDER_SCORE, LIKELY_SCORE = 0.15, 0.35
OTHER_TURNS = (-1.5, -0.75, 0.75, 1.5)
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

    def __call__(self, batch: Image) -> Floats:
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
        cards = merge_indices(self._candidates(bgr, None))
        return [card for card in cards if card.confidence >= LEAST_CARD_CONFIDENCE]

    def read_indices(self, bgr: Image, glyph_px: float | None = None) -> list[Index]:
        """The corner indices. Given `glyph_px`, the rank's height, it searches at that scale alone."""
        return [
            index for index in self._candidates(bgr, glyph_px) if index.confidence >= LEAST_INDEX_CONFIDENCE
        ]

    def _candidates(self, bgr: Image, glyph_px: float | None) -> list[Index]:
        """The indices, with those too faint to report unless another corner bears them out."""
        if bgr.dtype != np.uint8 or bgr.ndim != 3 or bgr.shape[2] != 3:
            raise ValueError(f"The reader takes 8-bit BGR pictures, not {bgr.dtype} of shape {bgr.shape}.")
        pyramid = Pyramid(bgr)
        poses, answers = np.empty((0, 4)), np.empty((0, outputs.NAMER_OUTPUTS))
        for scales in [[min(1.0, KNOWN_GLYPH_PX / glyph_px)]] if glyph_px else _searches(*bgr.shape[:2]):
            sure = poses[_confidence(answers) > SURE]
            if len(sure) and sure[:, 3].min() * scales[0] > 2 * AMPLE_GLYPH_PX:
                break
            proposed, scores = self._propose(pyramid, scales, sure)
            named, first = self._name(pyramid, proposed)
            turned, second = self._name_turned(
                pyramid, proposed[(scores > LIKELY_SCORE) & (_confidence(first) < SURE)]
            )
            poses, answers = np.concatenate([poses, named, turned]), np.concatenate([answers, first, second])
        confidences = _confidence(answers)
        kept = outputs.distinct(poses, confidences, 0.5)
        kept = [number for number in kept if confidences[number] >= FAINT]
        return self._indices(pyramid, poses[kept], answers[kept]) if kept else []

    def _propose(self, pyramid: Pyramid, scales: list[float], known: Floats) -> tuple[Floats, Floats]:
        """The likely poses of indices other than those `known`, and their scores."""
        found = [(known, np.full(len(known), np.inf)), *(self._find(pyramid, scale) for scale in scales)]
        poses, scores = (np.concatenate(part) for part in zip(*found, strict=True))
        new = [n for n in outputs.distinct(poses, scores, 0.45) if n >= len(known)][:MOST_PROPOSALS]
        return poses[new], scores[new]

    def _find(self, pyramid: Pyramid, scale: float) -> tuple[Floats, Floats]:
        number = max(0, math.floor(-math.log2(scale) + 1e-6))
        picture, rest = pyramid.level(number), scale * 2**number
        if min(picture.shape[:2]) * rest < 2 * outputs.STRIDE:
            return np.empty((0, 4)), np.empty(0)
        if abs(rest - 1) > 1e-6:
            picture = cv2.resize(picture, None, fx=rest, fy=rest, interpolation=cv2.INTER_LINEAR)
        return outputs.proposals(self._finder(picture[None])[0], LEAST_FINDER_SCORE, scale)

    def _name(self, pyramid: Pyramid, poses: Floats) -> tuple[Floats, Floats]:
        """Corrected poses and the namer's answers. It looks again where the first pose was poor."""
        if not len(poses):
            return poses, np.empty((0, outputs.NAMER_OUTPUTS))
        answers = self._look(pyramid, poses)
        again = np.ones(len(poses), bool)
        for looks in range(1, MOST_LOOKS + 1):
            moves = answers[:, outputs.CORRECTION] * outputs.CORRECTION_UNIT * again[:, None]
            poses, move = corrected(poses, moves), np.abs(moves).max(1)
            unsettled = (move > 0.22) | ((move > 0.06) & (_confidence(answers) < 0.97))
            again = unsettled & (answers[:, outputs.IS_INDEX] > -3)
            if looks == MOST_LOOKS or not again.any():
                break
            answers[again] = self._look(pyramid, poses[again])
        # A false index seldom survives being seen at other sizes, and a faint true one often gains.
        confidences = _confidence(answers)
        doubtful = (confidences > FAINT) & (confidences < 0.95)
        if doubtful.any():
            others = [self._look(pyramid, poses[doubtful] * (1, 1, 1, growth)) for growth in (0.88, 1.14)]
            answers[doubtful] = np.mean([answers[doubtful], *others], axis=0)
        return poses, answers

    def _name_turned(self, pyramid: Pyramid, poses: Floats) -> tuple[Floats, Floats]:
        """Try other directions: seen at a slant, a pip beside the rank can pass for the suit below it."""
        tries = (poses[:, None] + [(0, 0, turn, 0) for turn in OTHER_TURNS]).reshape(-1, 4)
        turned, answers = self._name(pyramid, tries)
        # So many tries give a false index more chances, so only a sure answer counts.
        sure = _confidence(answers) > SURE
        return turned[sure], answers[sure]

    def _look(self, pyramid: Pyramid, poses: Floats) -> Floats:
        return self._namer(normalised(pyramid.crops(poses, INDEX_WINDOW)))

    def _indices(self, pyramid: Pyramid, poses: Floats, answers: Floats) -> list[Index]:
        places = self._centrer(normalised(pyramid.crops(poses, CARD_WINDOW)))
        # The centrer sees the whole card, and so gives a second opinion on whether there is one. Its
        # weight and bias are set on photographs and empty tables, where a false card is the worse fault.
        answers[:, outputs.IS_INDEX] += np.minimum(2 * places[:, outputs.IS_CORNER] - 2, MOST_SUPPORT)
        offsets = places[:, outputs.CENTRE].copy()
        offsets[places[:, outputs.CENTRER_RIGHT] + answers[:, outputs.NAMER_RIGHT] > 0, 0] *= -1
        errors = np.exp(places[:, outputs.LOG_ERROR]) * poses[:, 3]
        rows = np.column_stack([poses, _confidence(answers), to_picture(poses, offsets), errors])
        ranks, suits = answers[:, outputs.RANK].argmax(1), answers[:, outputs.SUIT].argmax(1)
        return [
            Index(RANKS[rank] + SUITS[suit], *row)
            for rank, suit, row in zip(ranks, suits, rows.tolist(), strict=True)
        ]


def _searches(height: int, width: int) -> list[list[float]]:
    """The scales to search, in groups from coarse to fine."""
    scales = [2.0**-number for number in range(12) if min(height, width) >> number >= 32] or [1.0]
    always = [scale for scale in scales if height * width * scale**2 <= ALWAYS_SEARCHED_PIXELS]
    finer = [
        scale
        for scale in scales
        if ALWAYS_SEARCHED_PIXELS < height * width * scale**2 <= MOST_SEARCHED_PIXELS
    ]
    # A small picture is enlarged last of all, for glyphs under the finder's range.
    enlarged = [2.0] if height * width * 2 <= ALWAYS_SEARCHED_PIXELS else []
    return [group for group in (always, *([scale] for scale in finer[::-1] + enlarged)) if group]


def _confidence(answers: Floats) -> Floats:
    """The chance that it is an index, and that both its rank and its suit are right."""
    chance = outputs.sigmoid(answers[:, outputs.IS_INDEX])
    for logits in (answers[:, outputs.RANK], answers[:, outputs.SUIT]):
        chance = chance / np.exp(logits - logits.max(1, keepdims=True)).sum(1)
    return chance
