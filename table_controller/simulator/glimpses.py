"""Noisy sightings straight from the choreography: what the tracker would report, without drawing a frame."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import count
from random import Random

from table_controller.simulator.chip_glimpses import chip_sightings
from table_controller.simulator.hands import DECK
from table_controller.simulator.misreading import FIRM, Reading, first_reading, phantom_reading
from table_controller.simulator.motion import FRAME_S, Performance, Piece, Pose, next_frame
from table_controller.simulator.noise import Noise
from table_controller.simulator.traits import happens
from table_controller.vision.layout import Layout, Zone
from table_controller.vision.sightings import (
    BackGone,
    BackRested,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    FeltEmpty,
    Sighting,
)

_FAR_OFF_MM = (15, 40)
_NOTICED_MOVE_MM, _NOTICED_TURN_DEG = 12, 20
# A card in motion for longer than this has been given up by the time that it lands.
_FOLLOWED_FOR_S = 1.0
# So has one that lands sooner, but stays out of sight.
_REMEMBERED_S = 3.5
# A back needs about this much of its width to show.
_BACK_SHOWING_MM = 16
# These four are assumed, not measured.
_BACK_SEEN_SHARE = 0.85
_RAISED_SEEN_SHARE = 0.7
_FOUND_LATER_SHARE = 0.5
_HANDLED_BREAKS_TIMES = 10


class Glimpses:
    def __init__(self, layout: Layout, noise: Noise, rng: Random) -> None:
        self._layout, self._noise, self._rng, self._warp = layout, noise, rng, noise.warp
        self._seen: list[Sighting] = []
        # Tracks are made up card by card, but numbered for the table as they appear, or that would tell.
        self._numbers, self._told_numbers = count(1), count(1)
        self._truths: dict[int, str] = {}
        self._told: dict[int, int] = {}
        self._faces_lying = 0

    def of(self, show: Performance) -> list[Sighting]:
        """Up to the round's end, in order of time. What is noticed later comes with the next round."""
        for piece in show.pieces:
            if piece.look in DECK:
                self._follow(piece)
            elif piece.is_tucked or (piece.look == "back" and self._happens(self._noise.loose_back_share)):
                self._follow_back(piece, show)
        for _, card in show.dealt:
            if self._happens(self._noise.phantom_share):
                self._imagine(card)
        if not show.script.chips:
            self._seen += chip_sightings(show, self._layout, self._noise, self._rng)
        seen = sorted(self._seen, key=lambda sighting: sighting.at_s)
        self._seen = [sighting for sighting in seen if sighting.at_s > show.end_s]
        return list(self._as_told(seen[: len(seen) - len(self._seen)], show))

    def _as_told(self, seen: list[Sighting], show: Performance) -> Iterator[Sighting]:
        """Nothing is said of a track that has ended, and the last to end leaves the felt empty."""
        for sighting in seen:
            match sighting:
                case CardRested() | BackRested():
                    track = self._told[sighting.track] = next(self._told_numbers)
                    show.tracks[track] = self._truths.pop(sighting.track)
                    if isinstance(sighting, CardRested):
                        self._faces_lying += 1
                        yield replace(sighting, track=track, may_be=self._told.get(sighting.may_be or 0))
                    else:
                        yield replace(sighting, track=track)
                case CardGone() | BackGone():
                    yield replace(sighting, track=self._told.pop(sighting.track))
                    self._faces_lying -= isinstance(sighting, CardGone)
                    if isinstance(sighting, CardGone) and not self._faces_lying:
                        yield FeltEmpty(sighting.at_s)
                case CardRead() | CardMoved():
                    if sighting.track in self._told:
                        yield replace(sighting, track=self._told[sighting.track])
                case _:
                    yield sighting

    # Face up

    def _follow(self, card: Piece) -> None:
        is_missed = self._rng.random() < self._noise.missed_share
        track: int | None = None
        told_pose, left_s, lifted_s = card.path.origin, 0.0, 0.0
        for since_s, until_s, pose in card.rests():
            if track and since_s - lifted_s > _FOLLOWED_FOR_S:
                self._end(track, left_s)
                track = None
            lifted_s, at_s = until_s, self._noticed_s(card, since_s)
            if is_missed and since_s > card.laid_s + 0.01:
                is_missed = not self._happens(_FOUND_LATER_SHARE)
            if track and _lie_alike(told_pose, pose):
                left_s = until_s
                continue
            is_raised = since_s < card.raised_until_s
            if at_s > until_s or (is_missed and since_s >= card.laid_s - 0.01):
                continue
            if is_raised and not self._happens(_RAISED_SEEN_SHARE):
                continue
            if track and at_s - left_s > _REMEMBERED_S:
                self._end(track, left_s)
                track = None
            if track and not self._breaks(is_handled=True):
                self._seen.append(CardMoved(at_s, track, *self._place(pose), self._still_s(since_s, at_s)))
            else:
                # The tracker suspects a move only while it cannot see the old place.
                may_be = track if track and self._happens(0.6) else None
                if track:
                    self._end(track, max(left_s, at_s - 0.5) if may_be else left_s)
                track = self._begin(card, pose, since_s, at_s, may_be, is_raised=is_raised)
            told_pose, left_s = pose, until_s
            track = self._lie(card, track, pose, at_s, until_s)
        if track:
            self._end(track, left_s)

    def _lie(self, card: Piece, track: int, pose: Pose, from_s: float, until_s: float) -> int | None:
        """The track that it has at the end of a rest: an arm or a glare may pass for its going."""
        touches = [start_s for start_s, _ in card.covered if from_s < start_s < until_s]
        if until_s - from_s < 1 or not self._breaks(is_handled=bool(touches)):
            return track
        lost_s = next_frame(touches[0] + 0.5 if touches else self._rng.uniform(from_s + 0.3, until_s))
        found_s = self._noticed_s(card, lost_s + self._rng.uniform(0.2, 2.5))
        if found_s < until_s and self._happens(0.3):
            # It is found again before its old track is given up.
            self._end(track, self._rng.uniform(found_s, until_s))
            return self._begin(card, pose, lost_s, found_s, track)
        self._seen.append(CardGone(lost_s, track))
        return self._begin(card, pose, lost_s, found_s) if found_s < until_s else None

    def _begin(
        self,
        card: Piece,
        pose: Pose,
        since_s: float,
        at_s: float,
        may_be: int | None = None,
        *,
        is_raised: bool = False,
    ) -> int:
        place, still_s = self._place(pose), self._still_s(since_s, at_s)
        first, later = first_reading(card.look, self._noise, self._rng, is_half_hidden=is_raised)
        is_down = since_s >= card.laid_s - 0.01
        track = self._rest(
            first, at_s, place, still_s, may_be, f"is {card.look}" + ", on its way" * (not is_down)
        )
        read_s = next_frame(at_s + self._rng.uniform(0.05, 0.3 if first.face == card.look else 1))
        if later and read_s < card.taken_s:
            confidence = self._rng.uniform(*FIRM)
            self._seen.append(CardRead(read_s, track, later, confidence, True))
        return track

    def _rest(
        self,
        reading: Reading,
        at_s: float,
        place: tuple[float, float, Zone, float, bool],
        still_s: float,
        may_be: int | None,
        truth: str,
    ) -> int:
        track = next(self._numbers)
        self._truths[track] = truth
        face, confidence, steady, others = reading
        self._seen.append(CardRested(at_s, track, face, confidence, steady, *place, still_s, others, may_be))
        return track

    def _end(self, track: int, left_s: float) -> None:
        is_slow = self._happens(self._noise.slow_to_go_share)
        after_s = self._rng.uniform(*((1.2, 2.5) if is_slow else (0.6, 1.1)))
        self._seen.append(CardGone(next_frame(left_s + after_s), track))

    def _imagine(self, card: Piece) -> None:
        """A card's other corner taken for a second copy, its picture for another card, or a cuff for one."""
        rng = self._rng
        if not (rests := card.rests()):
            return
        since_s, until_s, pose = rng.choice(rests)
        kind = rng.choice(("a second copy", "part of a picture", "a cuff"))
        off_mm, bearing = (
            rng.uniform(*((60, 250) if kind == "a cuff" else (15, 65))),
            rng.uniform(0, math.tau),
        )
        place = Pose(
            pose.x_mm + off_mm * math.cos(bearing),
            pose.y_mm + off_mm * math.sin(bearing),
            pose.angle_deg + rng.uniform(0, 180) * (kind != "a second copy"),
        )
        at_s = next_frame(min(since_s + 0.2 + rng.expovariate(1), until_s))
        reading = phantom_reading(card.look if kind == "a second copy" else rng.choice(DECK), rng)
        track = self._rest(reading, at_s, self._place(place), at_s - FRAME_S, None, f"is no card: {kind}")
        self._end(track, at_s + rng.uniform(0, 1.5) if kind == "a cuff" or self._happens(0.4) else until_s)

    # Face down

    def _follow_back(self, card: Piece, show: Performance) -> None:
        """Each rest is a new track, which ends when the upcard covers it."""
        faces = [rest for step, each in show.dealt if not step.box for rest in each.rests()]
        for since_s, until_s, pose in card.rests():
            covers = [
                from_s
                for from_s, to_s, face in faces
                if to_s > since_s + FRAME_S and math.dist(face[:2], pose[:2]) < _BACK_SHOWING_MM
            ]
            at_s, hidden_s = self._noticed_s(card, since_s), min([until_s, *covers])
            if at_s < hidden_s and self._happens(_BACK_SEEN_SHARE):
                track, confidence = next(self._numbers), self._rng.uniform(0.7, 1)
                self._truths[track] = "is a back"
                self._seen.append(BackRested(at_s, track, confidence, *self._place(pose), at_s - 2 * FRAME_S))
                self._seen.append(BackGone(next_frame(hidden_s + self._rng.uniform(0.3, 0.8)), track))

    # Chances

    def _happens(self, share: float) -> bool:
        return happens(self._rng, share)

    def _breaks(self, *, is_handled: bool) -> bool:
        return self._happens(self._noise.broken_share * (_HANDLED_BREAKS_TIMES if is_handled else 1))

    def _noticed_s(self, card: Piece, since_s: float) -> float:
        noise, rng = self._noise, self._rng
        late_s = rng.uniform(0, noise.late_s) if rng.random() < noise.late_share else 0
        at_s = since_s + noise.lag_s * rng.uniform(0.5, 1) + late_s
        for start_s, end_s in card.covered:
            at_s = end_s + noise.lag_s if start_s <= at_s < end_s else at_s
        return next_frame(at_s)

    def _still_s(self, since_s: float, at_s: float) -> float:
        is_backdated = self._happens(self._noise.backdated_share)
        return min(next_frame(since_s), at_s - FRAME_S) if is_backdated else at_s - FRAME_S

    def _place(self, pose: Pose) -> tuple[float, float, Zone, float, bool]:
        rng = self._rng
        x_mm, y_mm = (rng.gauss(value, self._noise.jitter_mm) for value in self._warp.seen_at(*pose[:2]))
        if rng.random() < self._noise.far_off_share:
            off_mm, bearing = rng.uniform(*_FAR_OFF_MM), rng.uniform(0, math.tau)
            x_mm, y_mm = x_mm + off_mm * math.cos(bearing), y_mm + off_mm * math.sin(bearing)
        angle_deg = rng.gauss(pose.angle_deg + self._warp.turn_deg, 3) % 180
        zone = self._layout.zone_at(x_mm, y_mm)
        return x_mm, y_mm, zone, angle_deg, self._layout.area(zone or "dealer").is_sideways(angle_deg)


def _lie_alike(first: Pose, second: Pose) -> bool:
    is_near = math.dist(first[:2], second[:2]) < _NOTICED_MOVE_MM
    return is_near and abs(first.angle_deg - second.angle_deg) < _NOTICED_TURN_DEG
