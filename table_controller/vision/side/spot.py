"""Watches one place where stakes stand: a box's betting area, or its stretch of the insurance line.

Nothing is read while the place moves. Once it lies still the counter looks, and what it finds is held against
what stood there before. The place counts as clear only when stacks and bare felt explain all of it, so an arm
that rests in the way is never taken for a bet that has gone.
"""

import math

import cv2
import numpy as np

from table_controller.vision.chips import SURE, ChipCounter, ChipSet, Stack
from table_controller.vision.frames import Array, Frame
from table_controller.vision.side.places import Place
from table_controller.vision.side.porthole import Outline, Porthole
from table_controller.vision.side.standing import Standing
from table_controller.vision.side.view import CHIP_WIDTH_MM, SideView
from table_controller.vision.tracking.scene import Scene, share

STILL_S = 0.25
# Fingers that hold a stack look like a hand that lies behind it, but they do not keep still for so long.
_HELD_S = 0.9
_READ_EVERY_S, _RETRY_EVERY_S = 0.08, 0.3
# A stake's stacks stand within this distance of the circle's rim. Further out, movement stops no reading.
_NEAR_MM = 55.0
_COVERED_SHARE, _CROWDED_SHARE = 0.12, 0.25
_MARGIN_WIDTHS = 0.12
_PRINT_SHARE = 0.65
_LEAST_HOPE = 0.1
_CHANGED_LEVELS = 20
_LEAST_HAND = 0.8  # in squares of a chip's width


class Spot:
    def __init__(self, place: Place, view: SideView, size: tuple[int, int], counter: ChipCounter) -> None:
        self.place = place
        self.porthole = porthole = Porthole(view, size, place.centre_mm, place.reach_mm)
        self.is_clear = False
        self.still_since_s = -math.inf
        self.ground = porthole.mask([porthole.disc(place.centre_mm, place.reach_mm + CHIP_WIDTH_MM / 2)])
        self._counter = counter
        self._core = porthole.mask([porthole.disc(place.centre_mm, place.radius_mm + 10)])
        self._near = porthole.mask([porthole.disc(place.centre_mm, place.radius_mm + _NEAR_MM)])
        self._guarded = self._core
        self._chip_area = math.pi / 4 * porthole.chip_sketch_px**2 * porthole.flatness
        self._standing: list[Standing] = []  # A neighbour's too: they explain pixels, and may hide our own.
        self._as_read: Frame | None = None
        self._last_clear: Frame | None = None
        self._looked_s = self._retry_s = -math.inf
        self._was_clear = self._is_stirred = self._wants_reading = False

    @property
    def stacks(self) -> list[Standing]:
        return sorted(filter(self._is_own, self._standing), key=lambda each: each.stack.foot[0])

    @property
    def is_settled(self) -> bool:
        """Whether more frames of the same scene could change nothing."""
        return not (self._is_stirred or self._wants_reading or self._as_read is None) and self._retry_s < 0

    def occupied(self) -> Array:
        return self.porthole.mask(map(self._grown, self._standing))

    def hide(self, now_s: float) -> None:
        self.is_clear, self._is_stirred, self.still_since_s = False, True, now_s

    def step(self, frame: Frame, scene: Scene, chips: ChipSet) -> bool:
        """Returns whether what it knows may have changed."""
        part, now_s = self.porthole.part, scene.now_s
        if self.is_settled and scene.last_change_s(part) < self._looked_s - STILL_S:
            return False
        moving = ~scene.is_still(part, STILL_S)
        if np.count_nonzero(moving & self._guarded) > 0.1 * self._chip_area:
            stirring = np.count_nonzero(~scene.is_still(part, 1e-3) & self._guarded)
            self.hide(
                now_s if stirring > 0.05 * self._chip_area else max(self.still_since_s, now_s - STILL_S)
            )
            return True
        is_urgent = self._is_stirred or self._wants_reading
        if now_s - self._looked_s < (_READ_EVERY_S if is_urgent else _RETRY_EVERY_S):
            return False
        has_changed = self._has_changed(scene, moving) or 0 <= self._retry_s <= now_s
        if not (is_urgent or has_changed):
            return False
        picture, self._looked_s, self._is_stirred = self.porthole.cut(frame), now_s, False
        if has_changed or self._wants_reading or not self._is_as_before(picture):
            self._was_clear = self._look(picture, scene, moving, chips)
        self._wants_reading = self._was_clear and any(each.wants_reading(chips) for each in self.stacks)
        if self._was_clear and not self._wants_reading:
            self._last_clear = picture
        is_read = not any(each.is_new and self._is_near(each) for each in self.stacks)
        self.is_clear = self._was_clear and is_read
        return True

    def _has_changed(self, scene: Scene, moving: Array) -> bool:
        if self._as_read is None:
            return True
        least = 2 * scene.least_change
        differs = (
            cv2.inRange(cv2.absdiff(scene.sketch[self.porthole.part], self._as_read), (0, 0, 0), (least,) * 3)
            == 0
        )
        return bool(np.count_nonzero(differs & self.ground & ~moving) > 0.2 * self._chip_area)

    def _is_as_before(self, picture: Frame) -> bool:
        return self._was_clear and all(
            each.looks_the_same(picture, self._nearer(each, self._standing)) is not False
            for each in self.stacks
        )

    def _look(self, picture: Frame, scene: Scene, moving: Array, chips: ChipSet) -> bool:
        """Returns whether the place is clear. If it is not, all that was known of it is kept."""
        porthole = self.porthole
        unchanged = [
            each.stack
            for each in self._standing
            if not (each.is_vague or (each.wants_reading(chips) and self._is_own(each)))
            and (each.is_whole or not self._is_near(each))
            and each.looks_the_same(picture, self._nearer(each, self._standing))
        ]
        stacks = self._counter.find(picture, None, porthole.width_px, porthole.pitch_px, unchanged)
        stacks = [self._apart_from_older(stack, picture) for stack in stacks]
        found = [each for stack in stacks if (each := self._stand(stack, picture))]
        if self._as_read is None:
            self._doubt_first_frame(scene, [each for each in found if _is_plainly_chips(each, chips)])
        found = self._without_print(found, scene, chips)
        self._as_read, self._retry_s = scene.sketch[porthole.part].copy(), -math.inf
        kept, lost, new = self._compare(picture, found, chips)
        strange = self._things(scene) & ~porthole.mask(map(self._grown, [*kept, *new]))
        strange = cv2.morphologyEx(strange.view(np.uint8), cv2.MORPH_OPEN, np.ones((2, 3))).view(bool)
        vague, strange = self._vague_stacks(picture, strange, moving)
        strange = self._broad(strange)
        covered = [each for each in lost if share(strange[self._footprint(each)]) > 0.3]
        held = [
            each for each in new if self._is_own(each) and self._may_be_held(each, scene, strange, moving)
        ]
        if held:
            self._retry_s = scene.now_s + _RETRY_EVERY_S
        if share(strange[self._core]) > _COVERED_SHARE or any(map(self._is_near, [*covered, *held])):
            return False
        for each, again in kept.items():
            if each.wants_reading(chips) and self._is_own(each):
                each.read_again(again.stack if again else None)
                if again and not each.is_new and each.is_whole and each.seen(chips).confidence >= SURE:
                    chips.adapt(again.stack)
        for each in new:
            each.stand_behind(self._nearer(each, [*kept, *new]))
        self._standing = [*kept, *covered, *(each for each in new if each not in held), *vague]
        self._guarded = self._core | porthole.mask(
            each.outline for each in self.stacks if self._is_near(each)
        )
        if not self.is_clear and self.still_since_s == -math.inf:
            self.still_since_s = scene.now_s
        return True

    def _apart_from_older(self, stack: Stack, picture: Frame) -> Stack:
        """A payoff in front of its bet can look like one tall stack. It begins where the picture changed."""
        left, top, right, bottom = (max(0, round(side)) for side in stack.box)
        is_over_older = any(each.is_behind(stack) for each in self._standing)
        if stack.confidence >= SURE or self._last_clear is None or not is_over_older:
            return stack
        part = np.s_[top:bottom, left:right]
        differences = cv2.cvtColor(cv2.absdiff(picture[part], self._last_clear[part]), cv2.COLOR_BGR2GRAY)
        rows = np.flatnonzero((differences > _CHANGED_LEVELS).mean(1) > 0.2)
        if not len(rows) or rows[0] < self.porthole.pitch_px or len(rows) < 0.2 * stack.width_px:
            return stack
        box = stack.box[0], top + rows[0] - 1.0, *stack.box[2:]
        return max(
            stack,
            self._counter.count(picture, box, self.porthole.pitch_px, is_whole=True),
            key=lambda s: s.confidence,
        )

    def _without_print(self, found: list[Standing], scene: Scene, chips: ChipSet) -> list[Standing]:
        """The counter can take a circle's rim for a low stack. That was there all along, as no stack was."""
        is_bare = scene.is_bare(self.porthole.part, plainly=True)
        stacks: list[Standing] = []
        for each in sorted(found, key=lambda each: -each.stack.confidence):
            own = self.porthole.mask([each.outline]) & ~self.porthole.mask(map(self._grown, stacks))
            is_sure = each.stack.confidence >= SURE and _is_plainly_chips(each, chips)
            if is_sure or share(is_bare[own]) < _PRINT_SHARE:
                stacks.append(each)
        return stacks

    def _broad(self, things: Array) -> Array:
        """Only what is as broad as a hand can hide a stack. The rest is print that was learnt amiss."""
        _, labels, stats, _ = cv2.connectedComponentsWithStats(things.view(np.uint8))
        is_broad = stats[:, cv2.CC_STAT_AREA] > _LEAST_HAND * self.porthole.chip_sketch_px**2
        return np.asarray(things & is_broad[np.asarray(labels, np.intp)])

    def _footprint(self, each: Standing) -> Array:
        return self.porthole.mask([self.porthole.disc(each.place_mm, CHIP_WIDTH_MM / 2)])

    def _compare(
        self, picture: Frame, found: list[Standing], chips: ChipSet
    ) -> tuple[dict[Standing, Standing | None], list[Standing], list[Standing]]:
        """The stacks that stand as they did, each with its new reading; those that do not; and new ones."""
        kept: dict[Standing, Standing | None] = {}
        lost, new = [], list(found)
        for each in sorted(self._standing, key=lambda each: -each.stack.foot[1]):
            again = next(filter(each.is_at, new), None)
            others = [other for other in (*kept, *new) if other is not again]
            nearer = self._nearer(each, others)
            is_same = each.looks_the_same(picture, nearer)
            if is_same is False and each.looks_the_same(picture, nearer, closely=False):
                # Behind another it cannot be counted afresh, and the other's shadow alters it.
                is_same = bool(nearer) or (again is not None and each.is_counted_as(again, chips))
                if is_same and not nearer:
                    each.look_like(picture)
            shows_better = again is not None and again.is_whole and not (each.is_whole or nearer)
            is_forgotten = is_same is None and (again is not None or not each.is_whole)
            if each.is_vague or is_same is False or is_forgotten or shows_better:
                lost.append(each)
                continue
            each.is_out_of_sight, kept[each] = is_same is None, again
            # What still shows of a stack behind another is no second stack.
            new = [other for other in new if other is not again and not (is_same and each.encloses(other))]
        return kept, [each for each in lost if not each.is_vague and not any(map(each.is_at, new))], new

    def _vague_stacks(self, picture: Frame, strange: Array, moving: Array) -> tuple[list[Standing], Array]:
        """Small things that stand alone may be stacks that the counter missed. It also gives what is left."""
        vague = []
        _, labels, stats, centres = cv2.connectedComponentsWithStats(strange.view(np.uint8))
        for label, (x, y) in list(enumerate(centres.astype(int)))[1:]:
            width, height, area = stats[label, 2:]
            size = self.porthole.chip_sketch_px
            if (
                self._near[y, x]
                and area > 0.6 * self._chip_area
                and 0.7 < width / size < 1.4
                and height < 2 * size
            ):
                blob = labels == label
                stack = self._counter.count(picture, self.porthole.box_round(blob))
                # The rail that a stack hid from the first frame is strange too, but nothing like chips.
                is_possible = stack.confidence > _LEAST_HOPE and not moving[blob].any()
                if is_possible and (each := self._stand(stack, picture)):
                    each.is_vague, strange = True, strange & ~blob
                    vague.append(each)
        return vague, strange

    def _may_be_held(self, each: Standing, scene: Scene, strange: Array, moving: Array) -> bool:
        own = self.porthole.mask([each.outline])
        if share(moving[own]) > 0.1:
            return True
        collar = self.porthole.mask([self._grown(each, 3)]) & ~self.porthole.mask([self._grown(each)])
        is_settled = share(scene.is_still(self.porthole.part, _HELD_S)[own]) > 0.9
        return share(strange[collar]) > _CROWDED_SHARE and not is_settled

    def _doubt_first_frame(self, scene: Scene, found: list[Standing]) -> None:
        """The scene takes its first frame for bare felt. Stacks are not, nor is a hand on the circle."""
        part, size = self.porthole.part, round(self.porthole.chip_sketch_px * 0.7)
        coloured = (~scene.is_felt_coloured(part)).view(np.uint8)
        broad = cv2.morphologyEx(coloured, cv2.MORPH_OPEN, np.ones((size, size))).view(bool) & self._core
        rows, columns = np.nonzero(broad | self.porthole.mask(map(self._grown, found)))
        scene.doubt_felt((rows + part[0].start, columns + part[1].start))

    def _things(self, scene: Scene) -> Array:
        return ~scene.is_bare(self.porthole.part)

    def _stand(self, stack: Stack, picture: Frame) -> Standing | None:
        place_mm = self.porthole.to_felt(*stack.foot)
        return Standing(stack, place_mm, self.porthole, picture) if place_mm else None

    def _nearer(self, each: Standing, others: list[Standing]) -> list[Outline]:
        """The outlines of those that overlap it from in front."""
        left, top, right, bottom = each.stack.box
        return [
            self._grown(other, 0.4)
            for other in others
            if other.stands_before(each)
            and min(right, other.stack.box[2]) > max(left, other.stack.box[0])
            and min(bottom, other.stack.box[3]) > max(top, other.stack.box[1]) - 2
        ]

    def _grown(self, each: Standing, margins: float = 1) -> Outline:
        return self.porthole.silhouette(each.stack.box, margins * _MARGIN_WIDTHS * self.porthole.width_px)

    def _is_own(self, each: Standing) -> bool:
        place = self.place
        return math.dist(each.place_mm, place.centre_mm) <= place.reach_mm and place.owns(each.place_mm)

    def _is_near(self, each: Standing) -> bool:
        return math.dist(each.place_mm, self.place.centre_mm) <= self.place.radius_mm + _NEAR_MM


def _is_plainly_chips(each: Standing, chips: ChipSet) -> bool:
    """A printed ring of a chip's size can be surely counted as one chip, but is of no known design."""
    return (each.stack.confidence >= SURE and each.stack.count > 1) or each.seen(chips).amount is not None
