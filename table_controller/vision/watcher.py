"""Frames of one table in, sightings out. Time is data, so the same frames always give the same sightings."""

import itertools
import math
from dataclasses import dataclass
from typing import Any

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.geometry import Point, bearing_deg
from table_controller.vision.layout import Layout
from table_controller.vision.reader import CardReader
from table_controller.vision.sightings import (
    BackGone,
    BackRested,
    CameraHealth,
    CameraState,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    ChipsChanged,
    FeltEmpty,
    Sighting,
)
from table_controller.vision.tracking.aim import Aim
from table_controller.vision.tracking.chips import Stacks
from table_controller.vision.tracking.deck import Pose
from table_controller.vision.tracking.doze import Doze
from table_controller.vision.tracking.face_down import FaceDownCards
from table_controller.vision.tracking.health import Health, is_blank, is_dark
from table_controller.vision.tracking.overhead import Overhead
from table_controller.vision.tracking.plane import Plane, sketch_size_for
from table_controller.vision.tracking.scene import Scene, alike, share
from table_controller.vision.tracking.track import Track
from table_controller.vision.tracking.tracker import Tracker

MOST_SHIFT_MM = 50.0
_MOVED_REACHES = 0.2
_TURNED = math.radians(12)
# A repeated frame says nothing about stillness, unless it goes on, as in a film with no noise.
_REPEAT_S = 0.25
_NEW_LANDMARKS_S = 5.0
_MIRROR_CHECK_S = 2.0
# Sensor noise alone makes a few pixels of a card seem to move.
_NOISY_SHARE = 0.05


@dataclass(frozen=True)
class CardOnFelt:
    """What the table has been told of a card."""

    track: int
    face: str
    confidence: float
    steady: bool
    pose: Pose


class Watcher:
    def __init__(
        self,
        layout: Layout,
        reader: CardReader,
        first_track: int = 1,
        aim: Aim | None = None,
        can_freeze: bool = True,
    ) -> None:
        """`aim` is an earlier watcher's, so that a camera moved in between is noticed.

        A video file cannot freeze: its still spells decode to equal frames.
        """
        self.layout, self.aim = layout, aim
        self.cards: dict[int, CardOnFelt] = {}
        self.next_track = first_track
        self._reader, self._can_freeze = reader, can_freeze
        self._health = Health()
        self._plane: Plane | None = None
        self._felt: _Felt | None = None
        self.is_felt_empty = False
        self._aimed_s = -math.inf
        self._mirrored_s: float | None = None

    @property
    def glyph_mm(self) -> float | None:
        """The height of the ranks on the cards seen so far."""
        return self._felt.tracker.deck.glyph if self._felt else None

    @property
    def cards_down(self) -> int:
        """How many cards lie where they were seen, and one fewer while a hand moves over any.

        A swept card stays in `cards` until it is surely gone, but does not count here.
        """
        if (felt := self._felt) is None:
            return 0
        lying = [card for card in felt.tracker.cards if not card.has_left and card.bare_share < 0.5]
        return len(lying) - any(
            share(~felt.scene.is_still(card.probes, 0.2)) > _NOISY_SHARE for card in lying
        )

    @property
    def is_dozing(self) -> bool:
        """Whether nothing on the table has moved for a second."""
        return self._felt is not None and self._felt.doze.is_dozing

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        sightings: list[Sighting] = []
        size = frame.shape[1], frame.shape[0]
        if self._plane is None or self._plane.frame_size != size:
            sightings += self._start(size, at_s)
        plane = self._plane = self._plane or Plane(size, self.layout.view)
        # A picture that repeats may be frozen, and that is judged by counting frames.
        if self._felt and self._felt.doze.can_skip(frame, at_s) and not self._health.repeated_s:
            self._health.count_unseen(at_s)
            return sightings
        shrunk = plane.shrink(frame)
        self._health.count(shrunk, at_s)
        seems = "mirrored" if self._is_mirrored(frame, at_s) else self._seems(plane, shrunk, at_s)
        if report := self._health.judge(seems, at_s):
            sightings.append(report)
        if self._health.state != "ok":
            self._felt, self.cards, self.is_felt_empty = None, {}, False
        elif seems == "ok" and not 0 < self._health.repeated_s < _REPEAT_S:
            sightings += self._watch(plane, frame, plane.steady(shrunk), at_s)
        return sightings

    def take_back(self, at_s: float) -> list[Sighting]:
        """End every track and every stake seen, for a watcher that is replaced though the camera is sound."""
        circles = self._felt.circles if self._felt else []
        return [
            *(CardGone(at_s, track) for track in self.cards),
            *(ChipsChanged(at_s, circle.box, False) for circle in circles if circle.has_chips),
        ]

    def to_frame(self, points: list[complex]) -> list[Point]:
        """Where points of the felt are in the latest frame, in pixels."""
        return [self._plane.to_frame(point) for point in points] if self._plane else []

    def _start(self, size: tuple[int, int], at_s: float) -> list[Sighting]:
        was_ok = self._health.state == "ok"
        self._plane, self._felt, self._health = None, None, Health()
        self.cards, self.is_felt_empty = {}, False
        sketch_size = sketch_size_for(size)
        if self.aim and self.aim.reference.shape[::-1] != sketch_size:
            self.aim = None
        return [CameraHealth(at_s, "knocked", 0.0, "The camera's picture changed size.")] if was_ok else []

    def _is_mirrored(self, frame: Frame, at_s: float) -> bool:
        """Once cards have been seen in a mirror, only cards that are the right way round undo that."""
        if self._felt and self._felt.tracker.is_mirrored:
            self._mirrored_s = at_s
        elif self._mirrored_s is not None and at_s - self._mirrored_s >= _MIRROR_CHECK_S:
            self._mirrored_s = None if self._reader.is_mirrored(frame) is False else at_s
        return self._mirrored_s is not None

    def _seems(self, plane: Plane, shrunk: Frame, at_s: float) -> CameraState:
        grey = cv2.cvtColor(shrunk, cv2.COLOR_BGR2GRAY)
        if is_dark(grey):
            return "dark"
        if is_blank(shrunk):
            return "covered"
        if self._can_freeze and self._health.is_frozen:
            return "frozen"
        if self.aim is None or not self.aim.has_landmarks:
            return "ok" if self._felt is None or self._felt.shows_in(shrunk) else "covered"
        self.aim.follow(grey, at_s)
        if self.aim.is_lost:
            return "knocked" if _detail(grey) > 0.5 * _detail(self.aim.reference) else "covered"
        if self.aim.shift is not plane.shift:
            plane.set_shift(self.aim.shift)
        most_px = plane.sketch_px(MOST_SHIFT_MM, complex(*self.layout.dealer.anchor_mm))
        return "knocked" if self.aim.shift is not None and self.aim.shift_px > most_px else "ok"

    def _watch(self, plane: Plane, frame: Frame, sketch: Frame, at_s: float) -> list[Sighting]:
        if self._felt is None:
            self._felt = _Felt(self, self._reader, plane, sketch, at_s)
            return []
        felt = self._felt
        felt.scene.advance(sketch, at_s)
        changes = felt.tracker.step(frame)
        sightings: list[Sighting] = []
        for track in changes.gone:
            sightings.append(CardGone(at_s, self.cards.pop(track.number or 0).track))
        for track in felt.tracker.cards:
            sightings += self._tell(track, at_s)
        backs, backs_gone = felt.backs.step(frame, [*felt.tracker.cards, *felt.tracker.newcomers])
        sightings += [BackGone(at_s, back.number) for back in backs_gone]
        for back in backs:
            place = self._place(back.pose, back.still_since_s)
            sightings.append(BackRested(at_s, back.number, round(back.confidence, 3), **place))
        if felt.tracker.cards:
            self.is_felt_empty = False
        elif not self.is_felt_empty and felt.tracker.is_felt_empty:
            self.is_felt_empty = True
            sightings.append(FeltEmpty(at_s))
        sightings += felt.chips_seen()
        if felt.scene.is_due_a_refresh():
            felt.scene.refresh(felt.occupied(), bool(felt.tracker.cards))
        self._renew_landmarks(felt, at_s)
        return sightings

    def _tell(self, track: Track, at_s: float) -> list[Sighting]:
        number = track.number or 0
        told = self.cards.get(number)
        reading = track.face, round(track.confidence, 3), track.is_steady
        if told is None:
            self.cards[number] = CardOnFelt(number, *reading, track.pose)
            place = self._place(track.pose, track.still_since_s)
            return [CardRested(at_s, number, *reading, **place, others=track.others, may_be=track.may_be)]
        sightings: list[Sighting] = []
        pose = told.pose
        if track.pose.reaches_from(pose) > _MOVED_REACHES or track.pose.skew_from(pose) > _TURNED:
            pose = track.pose
            sightings.append(CardMoved(at_s, number, **self._place(pose, track.still_since_s)))
        is_surer = track.is_steady and track.confidence > told.confidence + 0.05
        if (track.face, track.is_steady) != (told.face, told.steady) or is_surer:
            sightings.append(CardRead(at_s, number, *reading, track.others))
        if sightings:
            self.cards[number] = CardOnFelt(number, *reading, pose)
        return sightings

    def _place(self, pose: Pose, still_since_s: float) -> dict[str, Any]:
        centre, down = pose.centre, pose.down
        zone = self.layout.zone_at(centre.real, centre.imag)
        angle_deg = round(bearing_deg(down.real, down.imag), 1) % 180
        return {
            "x_mm": round(centre.real, 1),
            "y_mm": round(centre.imag, 1),
            "zone": zone,
            "angle_deg": round(angle_deg, 1),
            "sideways": self.layout.area(zone or "dealer").is_sideways(angle_deg),
            "still_since_s": still_since_s,
        }

    def _renew_landmarks(self, felt: "_Felt", at_s: float) -> None:
        """The first ones may have been on an arm or on cards. An empty felt gives better."""
        aim = self.aim
        if aim is None:
            if at_s - felt.started_s < 0.15 or felt.tracker.newcomers:
                return
        else:
            is_good = aim.has_landmarks and aim.found_share > 0.7
            if is_good or not self.is_felt_empty or at_s - self._aimed_s < _NEW_LANDMARKS_S:
                return
        self._aimed_s = at_s
        still = felt.scene.is_still(np.s_[:], min(1.0, at_s - felt.started_s))
        loose = (felt.occupied() | ~still | ~felt.table).view(np.uint8)
        if aim is None or still[felt.table].mean() > 0.99:
            self.aim = Aim(felt.scene.grey.copy(), cv2.dilate(loose, np.ones((7, 7))) == 0)
            self.aim.shift = aim.shift if aim else None


class _Felt:
    """All that is forgotten when the camera fails."""

    def __init__(
        self, watcher: Watcher, reader: CardReader, plane: Plane, sketch: Frame, at_s: float
    ) -> None:
        layout = watcher.layout

        def next_number() -> int:
            watcher.next_track += 1
            return watcher.next_track - 1

        masked = plane.fill(itertools.starmap(complex, mask.outline_mm) for mask in layout.masks)
        self.table = plane.fill([table_outline(layout)]) & ~masked
        self.started_s = at_s
        self.doze = Doze(self.table)
        self.scene = Scene(sketch, at_s, self.table)
        overhead = Overhead(plane, self.table)
        self.tracker = Tracker(reader, plane, overhead, self.scene, next_number)
        self._plane = plane
        self._stacks = [Stacks(box, plane, self.scene) for box in layout.boxes]
        self.circles = [stacks.circle for stacks in self._stacks]
        self._in_circles = plane.fill(circle.outline for circle in self.circles)
        self.backs = FaceDownCards(
            reader, plane, overhead, self.scene, layout.cards, self._in_circles, next_number
        )

    def chips_seen(self) -> list[Sighting]:
        faces = [track.pose for track in (*self.tracker.cards, *self.tracker.newcomers) if not track.has_left]
        cards = [*faces, *(back.pose for back in self.backs.lying)]
        return [seen for stacks in self._stacks for seen in stacks.look(cards)]

    def occupied(self) -> Array:
        backs = self._plane.fill(back.pose.outline(1.25) for back in self.backs.lying)
        return np.asarray(self.tracker.occupied() | backs | self._in_circles)

    def shows_in(self, shrunk: Frame) -> bool:
        sample = shrunk[::8, ::8][self.table[::8, ::8]]
        return not sample.size or bool(alike(sample, self.scene.felt_colour).mean() > 0.12)


def table_outline(layout: Layout) -> list[complex]:
    """The areas and circles with a card's length round them. Beyond it are players, drinks and screens."""
    points = [point for _, area in layout.areas() for point in area.outline_mm]
    points += [box.circle_mm for box in layout.boxes]
    margin = layout.cards.height_mm
    grown = [(x + dx, y + dy) for x, y in points for dx in (-margin, margin) for dy in (-margin, margin)]
    return [complex(x, y) for x, y in cv2.convexHull(np.array(grown, np.float32)).reshape(-1, 2).tolist()]


def _detail(grey: Array) -> float:
    edges = cv2.morphologyEx(grey, cv2.MORPH_GRADIENT, np.ones((3, 3)))
    return float(np.mean(edges > 0.25 * np.median(grey[::8, ::8]) + 6))
