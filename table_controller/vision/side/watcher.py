"""A side camera's frames in, sightings out. Time is data, so the same frames give the same sightings."""

import math
from dataclasses import replace
from decimal import Decimal

import cv2
import numpy as np

from table_controller.vision.chips import SURE, ChipCounter, ChipSet, ChipSetError
from table_controller.vision.frames import Array, Frame, shrink
from table_controller.vision.layout import Layout
from table_controller.vision.side.places import places_in_view
from table_controller.vision.side.spot import STILL_S, Spot
from table_controller.vision.side.view import SideView
from table_controller.vision.sightings import (
    CameraHealth,
    CameraState,
    SeenStack,
    Sighting,
    StacksHidden,
    StacksSeen,
)
from table_controller.vision.tracking.aim import Aim
from table_controller.vision.tracking.health import Health, is_blank, is_dark
from table_controller.vision.tracking.plane import sketch_size_for
from table_controller.vision.tracking.scene import Scene, alike, share

FRAME_EVERY_S = 0.1
# A small turn is followed. After a larger one the camera may stand elsewhere too.
_MOST_SHIFT_SHARE = 0.025
_NEW_LANDMARKS_S = 5.0


class SideWatcher:
    def __init__(
        self,
        name: str,
        layout: Layout,
        view: SideView,
        counter: ChipCounter,
        chips: ChipSet,
        aim: Aim | None = None,
        can_freeze: bool = True,
    ) -> None:
        """`aim` and `can_freeze` are as for `Watcher`. `chips` is changed as it follows the light."""
        self.name, self.layout, self.view, self.chips, self.aim = name, layout, view, chips, aim
        self.scene: Scene | None = None
        self.spots: dict[int, list[Spot]] = {}  # By box: its betting area, then any insurance line.
        self.told: dict[int, tuple[SeenStack, ...] | None] = {}  # None while a box is hidden.
        self._counter, self._can_freeze = counter, can_freeze
        self._health = Health()
        self._size: tuple[int, int] | None = None
        self._shift: Array | None = None
        self._aimed_s = -math.inf

    @property
    def is_settled(self) -> bool:
        """Whether more frames of the same scene could change nothing."""
        if self.scene is None or not all(spot.is_settled for spot in self._all_spots()):
            return False
        return share(self.scene.is_still(self.scene.watched, 2 * STILL_S)) > 0.999  # Noise stirs a few.

    def see(self, frame: Frame, at_s: float) -> list[Sighting]:
        if (size := (frame.shape[1], frame.shape[0])) != self._size:
            self._size, self._health, self.scene = size, Health(), None
            if self.aim and self.aim.reference.shape[::-1] != sketch_size_for(size):
                self.aim = None
        sketch = shrink(frame, sketch_size_for(size))
        self._health.count(sketch, at_s)
        seems = self._seems(sketch, at_s)
        report = self._health.judge(seems, at_s)
        sightings: list[Sighting] = [self._as_ours(report)] if report else []
        if self._health.state != "ok":
            self.scene, self.spots, self.told = None, {}, {}
        elif seems == "ok":
            sightings += self._watch(frame, self._steady(sketch), at_s)
        else:
            for spot in self._all_spots():
                spot.hide(at_s)
            sightings += [each for box in self.spots for each in self._tell(box, at_s)]
        return sightings

    def take_back(self, at_s: float) -> list[Sighting]:
        """For a watcher that is replaced though the camera is sound."""
        return [StacksHidden(at_s, self.name, box) for box, told in self.told.items() if told is not None]

    def set_chips(self, chips: ChipSet) -> None:
        """Every stack is valued, and told, again."""
        self.chips, self.told = chips, {}
        for spot in self._all_spots():
            spot.hide(spot.still_since_s)

    def enrol(self, amount: Decimal, chips: ChipSet | None = None) -> None:
        """Teaches `chips`, or its own, the one stack that stands in a circle. Raises ChipSetError."""
        areas = {box: spots[0] for box, spots in self.spots.items()}
        found = [
            (box, each)
            for box, spot in areas.items()
            for each in spot.stacks
            if math.dist(each.place_mm, spot.place.centre_mm) < spot.place.radius_mm + 10
        ]
        if not areas:
            raise ChipSetError("It sees no circle. Check its picture and its calibration.")
        if hidden := [box for box, spot in areas.items() if not spot.is_clear]:
            raise ChipSetError(f"Something moves in, or hides, circle {hidden[0]}. Take your hands away.")
        if not found:
            raise ChipSetError(
                f"No stack stands in any of circles {', '.join(map(str, areas))}. Put one there."
            )
        if len(found) > 1:
            where = ", ".join(str(box) for box, _ in found)
            raise ChipSetError(f"There are {len(found)} stacks, in circles {where}. Leave only one.")
        chips = self.chips if chips is None else chips
        chips.enrol(amount, max(found[0][1].readings, key=lambda stack: stack.confidence))

    def _all_spots(self) -> list[Spot]:
        return [spot for spots in self.spots.values() for spot in spots]

    def _as_ours(self, report: CameraHealth) -> CameraHealth:
        message = report.message.replace("/calibrate", f"/calibrate/side/{self.name}")
        return replace(report, camera=self.name, message=message.replace("The camera", "The side camera"))

    def _seems(self, sketch: Frame, at_s: float) -> CameraState:
        grey = cv2.cvtColor(sketch, cv2.COLOR_BGR2GRAY)
        if is_dark(grey):
            return "dark"
        if is_blank(sketch):
            return "covered"
        if self._can_freeze and self._health.is_frozen:
            return "frozen"
        if (aim := self.aim) is None or not aim.has_landmarks:
            return "ok"
        aim.follow(grey, at_s)
        if aim.is_lost:
            # A sleeve before the lens hides the felt. A camera that has been turned still shows some.
            felt = np.median(sketch[aim.usable], axis=0)
            is_felt = np.ptp(felt) > 15 and share(alike(sketch[aim.usable][::20], felt)) > 0.75
            return "knocked" if is_felt else "covered"
        return "knocked" if aim.shift_px > _MOST_SHIFT_SHARE * grey.shape[1] else "ok"

    def _steady(self, sketch: Frame) -> Frame:
        shift = self.aim.shift if self.aim else None
        if shift is not self._shift:
            self._shift = shift
            for spot in self._all_spots():
                spot.porthole.set_shift(shift)
        if shift is None:
            return sketch
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(sketch, shift, sketch.shape[1::-1], None, flags, cv2.BORDER_REPLICATE)

    def _watch(self, frame: Frame, sketch: Frame, at_s: float) -> list[Sighting]:
        if (scene := self.scene) is None:
            self._begin(frame, sketch, at_s)
            return []
        scene.advance(sketch, at_s)
        scene.past.clear()  # Only the tracker of cards looks back.
        sightings = []
        for box, spots in self.spots.items():
            stepped = [spot.step(frame, scene, self.chips) for spot in spots]
            if any(stepped):
                sightings += self._tell(box, at_s)
        if scene.is_due_a_refresh():
            occupied = np.zeros_like(scene.watched)
            for spot in self._all_spots():
                occupied[spot.porthole.part] |= spot.occupied()
            has_stacks = any(spots[0].stacks for spots in self.spots.values())
            # Some box always has a stake, so the rail behind another must be learnt meanwhile.
            scene.refresh(occupied, has_cards=False)
            self._renew_landmarks(scene, occupied, has_stacks)
        return sightings

    def _begin(self, frame: Frame, sketch: Frame, at_s: float) -> None:
        size = frame.shape[1], frame.shape[0]
        self.spots, self.told = {}, {}
        watched = np.zeros(sketch.shape[:2], bool)
        for box, places in places_in_view(self.layout, self.view).items():
            self.spots[box] = [Spot(place, self.view, size, self._counter) for place in places]
        for spot in self._all_spots():
            spot.porthole.set_shift(self._shift)
            watched[spot.porthole.part] |= spot.ground
        self.scene = Scene(sketch, float(at_s), watched)

    def _tell(self, box: int, at_s: float) -> list[Sighting]:
        """The insurance line is often under an arm, so it is given as it was last seen."""
        area, *_ = spots = self.spots[box]
        before = self.told.get(box)
        if not area.is_clear:
            self.told[box] = None
            return [] if before is None else [StacksHidden(at_s, self.name, box)]
        stacks = tuple(each.seen(self.chips) for spot in spots for each in spot.stacks if not each.is_new)
        if before is not None and list(map(_gist, before)) == list(map(_gist, stacks)):
            return []
        self.told[box] = stacks
        is_elsewhere = before is not None and {_gist(each)[:2] for each in before} != {
            _gist(each)[:2] for each in stacks
        }
        since_s = at_s - STILL_S if is_elsewhere else area.still_since_s
        eye_mm = *self.view.place_mm, self.view.height_mm
        return [StacksSeen(at_s, self.name, box, stacks, round(since_s, 3), eye_mm)]

    def _renew_landmarks(self, scene: Scene, occupied: Array, has_stacks: bool) -> None:
        """They are taken from the felt's print alone: all else in a side camera's picture comes and goes."""
        if aim := self.aim:
            is_good = aim.has_landmarks and aim.found_share > 0.7
            if is_good or has_stacks or scene.now_s - self._aimed_s < _NEW_LANDMARKS_S:
                return
        self._aimed_s = scene.now_s
        felt = (scene.is_felt_coloured(np.s_[:]) & scene.is_still(np.s_[:], 0.9)).view(np.uint8)
        printed = cv2.morphologyEx(felt, cv2.MORPH_CLOSE, np.ones((15, 15))) & ~occupied
        self.aim = Aim(scene.grey.copy(), cv2.erode(printed, np.ones((7, 7))) > 0)
        self.aim.shift = aim.shift if aim else None


def _gist(stack: SeenStack) -> tuple[float, float, int, str | None, bool, bool]:
    return stack.x_mm, stack.y_mm, stack.count, stack.amount, stack.confidence >= SURE, stack.is_whole
