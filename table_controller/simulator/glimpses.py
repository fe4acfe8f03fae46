"""Noisy sightings straight from the choreography: what a camera would report, without drawing a frame."""

import math
from dataclasses import dataclass
from itertools import count
from random import Random

from table_controller.simulator.hands import DECK
from table_controller.simulator.motion import FRAME_S, Performance, Piece, Pose
from table_controller.vision.layout import Layout, Zone
from table_controller.vision.sightings import (
    BackGone,
    BackRested,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    ChipsChanged,
    FeltEmpty,
    Sighting,
)

_NOTICED_MOVE_MM = 12
# Assumed, not measured.
_BACK_SEEN_SHARE = 0.5
FAR_OFF_MM = (15, 40)


@dataclass(frozen=True)
class Noise:
    """How a camera errs. Shares are of the cards dealt."""

    lag_s: float = 0.2
    late_share: float = 0.08
    late_s: float = 1.2
    missed_share: float = 0.0002
    # First read as another face, and put right within a second.
    misread_share: float = 0.01
    jitter_mm: float = 3.0
    # Half hidden, so that its centre is misjudged by up to 40 mm.
    far_off_share: float = 0.005


class Glimpses:
    def __init__(self, layout: Layout, noise: Noise, rng: Random) -> None:
        self._layout, self._noise, self._rng = layout, noise, rng
        self._tracks = count(1)

    def of(self, show: Performance) -> list[Sighting]:
        """The round's sightings, in order of time."""
        seen: list[Sighting] = []
        for piece in show.pieces:
            if piece.kind == "card" and piece.look in DECK:
                seen += self._follow(piece)
            elif piece.is_tucked:
                seen += self._follow_back(piece)
        seen.sort(key=lambda sighting: sighting.at_s)
        return sorted([*_with_empty_felt(seen), *self._chips(show)], key=lambda sighting: sighting.at_s)

    def _follow(self, card: Piece) -> list[Sighting]:
        rng, track = self._rng, next(self._tracks)
        if rng.random() < self._noise.missed_share:
            return []
        seen: list[Sighting] = []
        last: Pose | None = None
        for since_s, until_s, pose in card.rests():
            at_s = _next_frame(since_s + self._lag_s())
            if at_s > until_s or (last and math.dist(last[:2], pose[:2]) < _NOTICED_MOVE_MM):
                continue
            place = self._place(pose)
            if last:
                seen.append(CardMoved(at_s, track, *place, at_s - FRAME_S))
            else:
                misread, steady = rng.random() < self._noise.misread_share, rng.random() < 0.7
                face = rng.choice(DECK) if misread else card.look
                confidence = rng.uniform(0.5, 0.95) if misread else rng.uniform(0.92, 1)
                steady = steady and not misread
                seen.append(CardRested(at_s, track, face, confidence, steady, *place, at_s - FRAME_S))
                read_s = _next_frame(at_s + rng.uniform(0.05, 1 if misread else 0.3))
                if not steady and read_s < card.taken_s:
                    seen.append(CardRead(read_s, track, card.look, rng.uniform(0.92, 1), True))
            last = pose
        if seen:
            seen.append(CardGone(_next_frame(card.taken_s + rng.uniform(0.6, 1.1)), track))
        return seen

    def _follow_back(self, card: Piece) -> list[Sighting]:
        """Each rest is a new track, and one under the upcard is often too well hidden to be seen."""
        seen: list[Sighting] = []
        for since_s, until_s, pose in card.rests():
            at_s, track = _next_frame(since_s + self._lag_s()), next(self._tracks)
            if at_s < until_s and self._rng.random() < _BACK_SEEN_SHARE:
                seen.append(
                    BackRested(at_s, track, self._rng.uniform(0.7, 1), *self._place(pose), at_s - FRAME_S)
                )
                seen.append(BackGone(_next_frame(until_s + self._rng.uniform(0.3, 0.8)), track))
        return seen

    def _lag_s(self) -> float:
        noise, rng = self._noise, self._rng
        late_s = rng.uniform(0, noise.late_s) if rng.random() < noise.late_share else 0
        return noise.lag_s * rng.uniform(0.5, 1) + late_s

    def _place(self, pose: Pose) -> tuple[float, float, Zone, float, bool]:
        rng = self._rng
        x_mm, y_mm = (rng.gauss(value, self._noise.jitter_mm) for value in pose[:2])
        if rng.random() < self._noise.far_off_share:
            off_mm, bearing = rng.uniform(*FAR_OFF_MM), rng.uniform(0, math.tau)
            x_mm, y_mm = x_mm + off_mm * math.cos(bearing), y_mm + off_mm * math.sin(bearing)
        angle_deg = rng.gauss(pose.angle_deg, 3) % 180
        zone = self._layout.zone_at(x_mm, y_mm)
        return (
            x_mm,
            y_mm,
            zone,
            angle_deg,
            zone is not None and self._layout.area(zone).is_sideways(angle_deg),
        )

    def _chips(self, show: Performance) -> list[Sighting]:
        spans: dict[int, list[list[float]]] = {}
        for piece in show.pieces:
            if piece.kind == "chips" and piece.box:
                down_s, box_spans = piece.path.moves[0].end_s, spans.setdefault(piece.box, [])
                if box_spans and down_s < box_spans[-1][1] + 0.5:
                    box_spans[-1][1] = max(box_spans[-1][1], piece.taken_s)
                else:
                    box_spans.append([down_s, piece.taken_s])
        return [
            ChipsChanged(min(_next_frame(at_s + 0.7), show.end_s), box, present)
            for box, box_spans in spans.items()
            for span in box_spans
            for at_s, present in zip(span, (True, False), strict=True)
        ]


def _next_frame(at_s: float) -> float:
    return math.ceil(at_s / FRAME_S) * FRAME_S


def _with_empty_felt(seen: list[Sighting]) -> list[Sighting]:
    lying = 0
    told: list[Sighting] = []
    for sighting in seen:
        told.append(sighting)
        lying += isinstance(sighting, CardRested) - isinstance(sighting, CardGone)
        if isinstance(sighting, CardGone) and not lying:
            told.append(FeltEmpty(sighting.at_s))
    return told
