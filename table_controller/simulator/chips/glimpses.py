"""What the cameras would report of true chips, with no pixels. The rates of error are assumed."""

import cmath
import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from random import Random
from typing import NamedTuple

from table_controller.simulator.cameras import Seen
from table_controller.simulator.chips.designs import RADIUS_MM
from table_controller.simulator.chips.side_optics import SideOptics
from table_controller.simulator.chips.stacks import Stack
from table_controller.simulator.motion import FRAME_S, Performance
from table_controller.simulator.noise import Noise
from table_controller.simulator.traits import happens
from table_controller.vision.layout import Box, Layout
from table_controller.vision.sightings import (
    CameraHealth,
    ChipsAdded,
    ChipsChanged,
    ChipsTouched,
    Reach,
    SeenStack,
    Sighting,
    StacksHidden,
    StacksSeen,
)

# From a circle's centre: a stack in it, fingertips on its chips, and all that a side camera watches.
_INSIDE_MM, _ON_MM, _WATCHED_MM = 60, 75, 130
_INSURANCE_ALONG_MM, _INSURANCE_WATCHED_MM = 325, 75
_STILL_S = 0.5
_UNSURE_SHARE = 0.02
_UNKNOWN_REACH_SHARE = 0.15


class _Standing(NamedTuple):
    stack: Stack
    at: complex


@dataclass
class _Area:
    """One box as last reported. `busy_s` is when something last moved there, if that is not yet reported."""

    box: Box
    busy_s: float | None = 0
    is_hidden: bool = False
    standing: frozenset[_Standing] = frozenset()
    reaches: set[Reach] = field(default_factory=set)

    @property
    def circle(self) -> complex:
        return complex(*self.box.circle_mm)

    def holds(self, at: complex, margin_mm: float = 0) -> bool:
        insurance = complex(*self.box.to_felt(0, _INSURANCE_ALONG_MM))
        return abs(at - self.circle) < _WATCHED_MM + margin_mm or abs(at - insurance) < _INSURANCE_WATCHED_MM


class ChipGlimpses:
    """Stands in for the `sides` cameras, and with `overhead` for that camera's news of the circles."""

    def __init__(
        self, layout: Layout, sides: tuple[SideOptics, ...], noise: Noise, seed: int, *, overhead: bool
    ) -> None:
        self._noise, self._rng, self._has_overhead = noise, Random(f"{seed} glimpses chips"), overhead
        self._areas = [_Area(box) for box in layout.boxes]
        self._readings: dict[tuple[str, _Standing, bool], SeenStack] = {}
        self._sides = {optics: optics.view.boxes_in_view(layout) for optics in sides}

    def watch(self, show: Performance) -> Iterator[Seen]:
        if show.script.number == 1:
            yield show.start_s, [CameraHealth(0, "ok", 1 / FRAME_S, camera=side.name) for side in self._sides]
        self._readings.clear()
        chips = [(piece, piece.stack) for piece in show.pieces if piece.stack]
        for frame in range(math.ceil(show.start_s / FRAME_S), math.ceil(show.end_s / FRAME_S)):
            now_s = frame * FRAME_S
            there = [
                (stack, *piece.path.at(now_s))
                for piece, stack in chips
                if piece.from_s <= now_s < piece.until_s
            ]
            standing = [_Standing(stack, complex(*pose[:2])) for stack, pose, moves in there if not moves]
            tips = [(arm.seat, complex(*arm.path.at(now_s)[0][:2])) for arm in show.arms]
            if seen := [each for area in self._areas for each in self._look(area, standing, tips, now_s)]:
                yield now_s, seen

    def _look(
        self, area: _Area, standing: list[_Standing], tips: list[tuple[int, complex]], now_s: float
    ) -> Iterator[Sighting]:
        number, sides = area.box.number, [side for side, boxes in self._sides.items() if area.box in boxes]
        if near := [(seat, tip) for seat, tip in tips if area.holds(tip, 10)]:
            area.busy_s = now_s
            area.reaches |= {
                "player" if seat else "dealer" for seat, tip in near if abs(tip - area.circle) < _ON_MM
            }
            if not area.is_hidden:
                area.is_hidden = True
                yield from (StacksHidden(now_s, side.name, number) for side in sides)
        elif area.busy_s is not None and now_s - area.busy_s >= _STILL_S:
            here = frozenset(each for each in standing if area.holds(each.at))
            for side in sides:
                stacks = (self._read(side, each, standing) for each in standing if each in here)
                yield StacksSeen(
                    now_s, side.name, number, tuple(filter(None, stacks)), area.busy_s, side.place_mm
                )
            if self._has_overhead:
                yield from self._from_above(area, here, now_s)
            area.busy_s, area.is_hidden, area.standing, area.reaches = None, False, here, set()

    def _from_above(self, area: _Area, here: frozenset[_Standing], now_s: float) -> Iterator[Sighting]:
        was, now = (
            {each for each in these if abs(each.at - area.circle) < _WATCHED_MM}
            for these in (area.standing, here)
        )
        had, has = (any(abs(each.at - area.circle) < _INSIDE_MM for each in these) for these in (was, now))
        is_known = len(area.reaches) == 1 and not happens(self._rng, _UNKNOWN_REACH_SHARE)
        by, box = min(area.reaches) if is_known else "unknown", area.box.number
        if had != has:
            yield ChipsChanged(now_s, box, has, by)
        elif has and len({each.at for each in now}) > len({each.at for each in was}):
            if not happens(self._rng, self._noise.missed_chips_share):
                yield ChipsAdded(now_s, box, by)
        elif has and area.reaches:
            yield ChipsTouched(now_s, box, by, was != now)

    def _read(self, side: SideOptics, it: _Standing, others: list[_Standing]) -> SeenStack | None:
        """None if a nearer stack hides all of it."""
        eye, eye_mm = complex(*side.place_mm[:2]), side.place_mm[2]
        hidden_mm, is_whole = 0.0, True
        for other in others:
            # Along the line of sight, and across it.
            off = (it.at - other.at) * cmath.exp(-1j * cmath.phase(it.at - eye))
            if (
                off.real > 10
                and abs(off.imag) < 1.3 * RADIUS_MM
                and not (other.stack.base_mm or it.stack.base_mm)
            ):
                behind_mm = other.stack.top_mm - max(0, off.real - 2 * RADIUS_MM) * eye_mm / abs(it.at - eye)
                is_whole &= behind_mm < 1
                hidden_mm = max(hidden_mm, behind_mm * (abs(off.imag) < RADIUS_MM / 2))
        if hidden_mm > it.stack.top_mm + 8:
            return None
        # A watcher keeps a reading for as long as the stack looks the same.
        if (key := (side.name, it, is_whole)) not in self._readings:
            self._readings[key] = self._reading(it, eye, is_whole)
        return self._readings[key]

    def _reading(self, it: _Standing, eye: complex, is_whole: bool) -> SeenStack:
        rng = self._rng
        count, amount, confidence = len(it.stack.chips), it.stack.amount, rng.uniform(0.95, 0.999)
        if not is_whole or it.stack.base_mm or happens(rng, _UNSURE_SHARE + self._noise.missed_chips_share):
            confidence = rng.uniform(0.3, 0.85)
            if count > 1 and rng.random() > confidence:
                count, amount = count - 1, amount - it.stack.values[0]
        at = it.at + complex(rng.gauss(0, 4), rng.gauss(0, 1.5)) * (it.at - eye) / abs(it.at - eye)
        return SeenStack(
            round(at.real, 1), round(at.imag, 1), count, str(amount), round(confidence, 3), is_whole
        )
