"""Keeps track of face-down cards. They cannot be told apart, so one that is moved ends and begins again."""

import cmath
import math
from collections.abc import Callable
from dataclasses import dataclass

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.layout import Cards
from table_controller.vision.reader import CardReader
from table_controller.vision.tracking.deck import Pose
from table_controller.vision.tracking.overhead import Overhead
from table_controller.vision.tracking.plane import Plane, Window, window_round
from table_controller.vision.tracking.scene import Scene, share
from table_controller.vision.tracking.track import Track

_STILL_S = 0.15
_LEAST_SHOWING_SHARE = 0.25
_MOST_SIZE_RATIO = 1.35
_SAME_PLACE_REACHES = 0.4
_MOST_BACKS = 40


@dataclass(frozen=True, eq=False)
class FaceDown:
    number: int
    confidence: float
    pose: Pose
    still_since_s: float
    probes: tuple[Array, Array]


class FaceDownCards:
    def __init__(
        self,
        reader: CardReader,
        plane: Plane,
        overhead: Overhead,
        scene: Scene,
        size: Cards,
        in_circles: Array,
        next_number: Callable[[], int],
    ) -> None:
        self.lying: list[FaceDown] = []
        self._reader, self._plane, self._overhead, self._scene = reader, plane, overhead, scene
        self._size, self._side_mm = size, math.sqrt(size.width_mm * size.height_mm)
        self._in_circles, self._next_number = in_circles, next_number
        self._looked_s, self._is_first_look = scene.now_s, True

    def step(self, frame: Frame, faces: list[Track]) -> tuple[list[FaceDown], list[FaceDown]]:
        """Those that have come to rest, and those that have gone."""
        scene = self._scene
        if scene.now_s - self._looked_s < _STILL_S:
            return [], []
        faces = [face for face in faces if not face.has_left]
        gone = [back for back in self.lying if self._is_gone(back, faces)]
        self.lying = [back for back in self.lying if back not in gone]
        known = len(self.lying)
        for window in self._unexplained(faces):
            self._read(frame, window, faces)
        self._looked_s, self._is_first_look = scene.now_s, False
        return self.lying[known:], gone

    def _unexplained(self, faces: list[Track]) -> list[Window]:
        """Where something broad has newly come to rest, which is neither the felt nor a known card."""
        scene, half = self._scene, np.s_[::2, ::2]
        rested = scene.is_still(half, _STILL_S) & scene.watched[half]
        if not self._is_first_look:
            rested &= ~scene.is_still(half, scene.now_s - self._looked_s + _STILL_S)
        rows, columns = np.nonzero(rested)
        if len(rows) < 4:
            return []
        # The first frame stands for the felt, cards and all.
        is_felt = scene.is_felt_coloured if self._is_first_look else scene.is_bare
        rested[rows, columns] = ~is_felt((2 * rows, 2 * columns))
        known = [*(face.pose for face in faces if face.is_showing), *(back.pose for back in self.lying)]
        rested &= ~self._plane.fill(pose.outline(1.05) for pose in known)[half]
        windows = []
        for left, top, width, height, area in cv2.connectedComponentsWithStats(rested.view(np.uint8))[2][
            1:
        ].tolist():
            side_px = self._plane.sketch_px(self._side_mm, self._plane.from_sketch(2 * left, 2 * top))
            if 4 * area > _LEAST_SHOWING_SHARE * side_px**2:
                windows.append(Window(2 * left, 2 * top, 2 * (left + width), 2 * (top + height)))
        return windows

    def _read(self, frame: Frame, window: Window, faces: list[Track]) -> None:
        overhead, scene = self._overhead, self._scene
        outline = overhead.outline(window)
        side_px = overhead.px(self._side_mm, overhead.from_pixels(*outline[0]))
        crop = window_round(outline, side_px, overhead.size)
        for back in self._reader.read_backs(overhead.cut(frame, crop), side_px) if crop.area else ():
            at = complex(crop.left + back.x, crop.top + back.y)
            centre, end = (overhead.from_pixels(z.real, z.imag) for z in (at, at + cmath.rect(1, back.angle)))
            half_height, half_width = self._size.height_mm / 2, self._size.width_mm / 2
            pose = Pose(centre, (end - centre) / abs(end - centre), half_height, half_width, half_height)
            probes = np.nonzero(self._plane.fill([pose.outline(0.8)]))
            others = [*(face.pose for face in faces if face.is_showing), *(each.pose for each in self.lying)]
            if (
                len(self.lying) < _MOST_BACKS
                and abs(math.log(back.side_px / overhead.px(self._side_mm, centre)))
                < math.log(_MOST_SIZE_RATIO)
                and share(scene.watched[probes] & scene.is_still(probes)) > 0.9
                # A stack inside a printed ring is as broad as a card, and patterned like a back.
                and share(self._in_circles[probes]) < 0.5
                and all(pose.reaches_from(other) > _SAME_PLACE_REACHES for other in others)
            ):
                self._add(back.confidence, pose, (probes[0], probes[1]))

    def _add(self, confidence: float, pose: Pose, probes: tuple[Array, Array]) -> None:
        scene = self._scene
        if self._is_first_look:
            # With no bare felt to hold it against, a printed circle is told from a back by being hollow.
            if share(scene.is_felt_coloured(probes)) > 0.3:
                return
            scene.doubt_felt(self._plane.fill([pose.outline(1.15)]))
        # A back of the felt's own colour is known by the rest of it.
        telling = ~scene.is_bare(probes)
        if share(telling) > 0.1:
            since_s = min(scene.last_change_s(probes), scene.now_s - _STILL_S)
            probes = probes[0][telling], probes[1][telling]
            self.lying.append(FaceDown(self._next_number(), confidence, pose, since_s, probes))

    def _is_gone(self, back: FaceDown, faces: list[Track]) -> bool:
        """The felt shows in its place, or other cards do: it has been taken, turned or wholly covered."""
        scene = self._scene
        others = [face.pose for face in faces] + [other.pose for other in self.lying if other is not back]
        replaced = scene.is_bare(back.probes) & scene.is_still(back.probes)
        replaced |= self._plane.fill(pose.outline(1.1) for pose in others)[back.probes]
        return share(replaced) > 0.85
