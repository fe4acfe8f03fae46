"""Names what the finder proposed, looking again from a better pose for as long as that helps."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import cv2
import numpy as np

from table_controller.vision.reader import outputs
from table_controller.vision.reader.crops import (
    INDEX_WINDOW,
    POSE_COLUMNS,
    Complexes,
    Floats,
    Pyramid,
    corrected,
    normalised,
    places,
    to_glyph,
    to_picture,
)
from table_controller.vision.reader.findings import RANKS, SUITS
from table_controller.vision.reader.network import Network

FAINT, SURE = 0.15, 0.9
# An index less confident than this is worth another look.
IN_DOUBT = 0.95
MOST_LOOKS = 3
LEAST_HOPE = -3.0
# How much of a correction calls for another look: whatever the answer, and if it was in doubt.
COARSE_MOVE, FINE_MOVE = 0.3, 0.06
# In reaches, from an index to its card's centre.
MOST_OPPOSITE_ERROR = 0.4
OTHER_TURNS = (-1.5, -0.75, 0.75, 1.5)


@dataclass(frozen=True)
class Named:
    """Poses, and the namer's answer at each."""

    poses: Floats
    answers: Floats

    @classmethod
    def none(cls) -> Self:
        return cls(np.empty((0, POSE_COLUMNS)), np.empty((0, outputs.NAMER_OUTPUTS)))

    def __len__(self) -> int:
        return len(self.poses)

    def __getitem__(self, rows: Any) -> "Named":
        return Named(self.poses[rows], self.answers[rows])

    def __add__(self, other: "Named") -> "Named":
        return Named(np.concatenate([self.poses, other.poses]), np.concatenate([self.answers, other.answers]))

    @cached_property
    def confidences(self) -> Floats:
        return _confidences(self.answers)

    @cached_property
    def rank_confidences(self) -> Floats:
        """The chance that it is a whole rank and is rightly read, whether or not its suit shows."""
        shows = outputs.sigmoid(self.answers[:, outputs.RANK_SHOWS])
        return np.asarray(shows * chances(self.answers, outputs.RANK).max(1))


def chances(answers: Floats, columns: slice) -> Floats:
    weights = np.exp(answers[:, columns] - answers[:, columns].max(1, keepdims=True))
    return np.asarray(weights / weights.sum(1, keepdims=True))


def _confidences(answers: Floats) -> Floats:
    """The chance that it is an index, and that both its rank and its suit are right."""
    faces = np.exp(answers[:, outputs.RANK.start : outputs.SUIT.stop].clip(-40, 40))
    parts = (0, len(RANKS))
    likeliest = np.maximum.reduceat(faces, parts, 1) / np.add.reduceat(faces, parts, 1)
    return np.asarray(outputs.sigmoid(answers[:, outputs.IS_INDEX]) * likeliest.prod(1))


def _witnessed(answers: Floats) -> tuple[Floats, Floats]:
    """What one corner says of the rank and of the suit. Of a covered suit it knows only the ink's colour."""
    rank_shows, suit_shows = outputs.sigmoid(answers[:, [outputs.RANK_SHOWS, outputs.SUIT_SHOWS]]).T[
        ..., None
    ]
    suits = chances(answers, outputs.SUIT)
    # Reversed, the suits CDHS pair each with the other of its colour.
    colours = rank_shows * (suits + suits[:, ::-1]) / 2 + (1 - rank_shows) / len(SUITS)
    return (
        rank_shows * chances(answers, outputs.RANK) + (1 - rank_shows) / len(RANKS),
        suit_shows * suits + (1 - suit_shows) * colours,
    )


class Namer(Network):
    def name(self, pyramid: Pyramid, poses: Floats, least_hope: float = LEAST_HOPE) -> Named:
        """It gives up on a pose at which the log odds of a rank are below `least_hope`."""
        if not len(poses):
            return Named.none()
        poses, answers = poses.copy(), np.empty((len(poses), outputs.NAMER_OUTPUTS))
        again, confidences = np.arange(len(poses)), np.empty(len(poses))
        for _ in range(MOST_LOOKS):
            answers[again] = seen = self._look(pyramid, poses[again])
            confidences[again] = _confidences(seen)
            moves = seen[:, outputs.CORRECTION] * outputs.CORRECTION_UNIT
            poses[again], move = corrected(poses[again], moves), np.abs(moves).max(1)
            # A rank whose suit is plainly covered gains nothing from a finer pose.
            is_in_doubt = (confidences[again] < IN_DOUBT) & (seen[:, outputs.SUIT_SHOWS] > least_hope)
            unsettled = (move > COARSE_MOVE) | ((move > FINE_MOVE) & is_in_doubt)
            again = again[unsettled & (seen[:, outputs.RANK_SHOWS] > least_hope)]
            if not len(again):
                break
        # A false index seldom survives being seen at other sizes, and a faint true one often gains.
        doubtful = (confidences > FAINT) & (confidences < IN_DOUBT)
        if doubtful.any():
            sized = np.concatenate([poses[doubtful] * (1, 1, 1, growth, 1, 1) for growth in (0.9, 1.11)])
            answers[doubtful] = np.mean([answers[doubtful], *np.split(self._look(pyramid, sized), 2)], axis=0)
        return Named(poses, answers)

    def name_turned(self, pyramid: Pyramid, poses: Floats) -> Named:
        """Try other directions: a pip beside the rank can pass for the suit below it."""
        tries = poses[:, None] + [(0, 0, turn, 0, 0, 0) for turn in OTHER_TURNS]
        named = self.name(pyramid, tries.reshape(-1, POSE_COLUMNS), least_hope=-1)
        # So many tries give a false index more chances, so only a sure answer counts.
        return named[named.confidences > SURE]

    def complete(self, pyramid: Pyramid, ranks: Named, centres: Complexes) -> Named:
        """Reads each rank's card from two corners together: its own, and the one opposite."""
        poses, across = ranks.poses.copy(), 2 * centres - places(ranks.poses)
        poses[:, 0], poses[:, 1], poses[:, 2] = across.real, across.imag, poses[:, 2] + np.pi
        # A covered rank gives a poor correction, so the look that shows most of the corner is kept.
        opposite, best_poses = np.full(ranks.answers.shape, -np.inf), poses.copy()
        for _ in range(MOST_LOOKS):
            seen = self._look(pyramid, poses)
            poses = corrected(poses, seen[:, outputs.CORRECTION] * outputs.CORRECTION_UNIT)
            # It is another card's corner if it lies elsewhere.
            is_better = np.abs(places(poses) - across) < MOST_OPPOSITE_ERROR * np.abs(across - centres)
            is_better &= np.cos(poses[:, 2] - ranks.poses[:, 2]) < -0.93
            is_better &= seen[:, outputs.SUIT_SHOWS] > opposite[:, outputs.SUIT_SHOWS]
            opposite[is_better], best_poses[is_better] = seen[is_better], poses[is_better]
        shows = opposite[:, outputs.SUIT_SHOWS] > 0
        ranks, opposite, poses = ranks[shows], opposite[shows], best_poses[shows]
        answers = ranks.answers.copy()
        for columns, own, other in zip(
            (outputs.RANK, outputs.SUIT), _witnessed(answers), _witnessed(opposite), strict=True
        ):
            answers[:, columns] = np.log(own * other + 1e-9)
        rank_shows, suit_shows = (
            np.logaddexp(0, answers[:, part]) + np.logaddexp(0, opposite[:, part])
            for part in (outputs.RANK_SHOWS, outputs.SUIT_SHOWS)
        )
        answers[:, outputs.IS_INDEX] = np.minimum(rank_shows, suit_shows)
        suits = to_glyph(ranks.poses, to_picture(poses, opposite[:, outputs.SUIT_AT]) - places(ranks.poses))
        answers[:, outputs.SUIT_AT] = np.column_stack([suits.real, suits.imag])
        return Named(ranks.poses, answers)

    def name_without(self, pyramid: Pyramid, poses: Floats, suits: Complexes) -> Named:
        """One look at each pose, with paper in place of the suit that lies at each of `suits`."""
        crops, window = pyramid.crops(poses, INDEX_WINDOW), INDEX_WINDOW
        spots = to_glyph(poses, suits - places(poses)) * window.glyph_px + complex(window.x, window.y)
        for crop, spot in zip(crops, spots.tolist(), strict=True):
            paper = np.percentile(crop[4:24, 8:40], 75, axis=(0, 1)).tolist()
            cv2.circle(crop, (round(spot.real), round(spot.imag)), round(0.7 * window.glyph_px), paper, -1)
        return Named(poses, self(normalised(crops)))

    def _look(self, pyramid: Pyramid, poses: Floats) -> Floats:
        return self(normalised(pyramid.crops(poses, INDEX_WINDOW)))
