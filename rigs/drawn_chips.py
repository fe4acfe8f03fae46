"""Betting areas as the simulator's side cameras see them. It shares no drawing code with training."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from decimal import Decimal
from random import Random

import numpy as np

from rigs.real_chips import stack_at
from table_controller.game.sheet.rules import preset
from table_controller.simulator.chips import designs, stacks
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.chips.side_optics import SIDE_CAMERAS
from table_controller.simulator.chips.stills import still_table
from table_controller.simulator.optics import FULL_HD
from table_controller.vision.chips import Box, ChipCounter, ChipSet, Stack
from table_controller.vision.reader.crops import Image
from table_controller.vision.side.porthole import Porthole
from table_controller.vision.side.view import rim

WIDTH_MM, _REACH_MM = 39.4, 30
Placed = tuple[stacks.Stack, tuple[float, float]]


@dataclass(frozen=True)
class Area:
    """A circle as a side camera's watcher cuts it from the frame, with each true stack and its box there."""

    picture: Image
    width_px: float
    pitch_px: float
    truth: list[tuple[stacks.Stack, Box]]
    foot: tuple[float, float]  # the middle of the circle

    def find(self, counter: ChipCounter) -> list[Stack]:
        return counter.find(self.picture, None, self.width_px, self.pitch_px)

    def matched(self, counter: ChipCounter) -> list[tuple[stacks.Stack, Stack | None]]:
        found = self.find(counter)
        return [(stack, stack_at(found, box)) for stack, box in self.truth]

    def relit(self, gains: Sequence[float]) -> "Area":
        return replace(self, picture=(self.picture * np.array(gains)).clip(0, 255).astype(np.uint8))


class House:
    """One house's chips and lamps. Seeds in a row take the makes of chip in turn."""

    def __init__(self, seed: int) -> None:
        self.chips, self.rng, self._optics = designs.house_chips(seed), Random(seed), SIDE_CAMERAS[0]
        self._film = SideFilm(self._optics, FULL_HD, preset("mkd"), seed)
        self.circles = [box.circle_mm for box in self._optics.view.boxes_in_view(FULL_HD.layout)]

    def stack(self, values: Sequence[Decimal], scatter_mm: float = 0.6, base_mm: float = 0) -> stacks.Stack:
        return stacks.stacked(self.chips, values, scatter_mm, self.rng, base_mm)

    def any_values(self, most: int = 15) -> list[Decimal]:
        pool = self.rng.sample(designs.VALUES, self.rng.randint(1, 3))
        values = self.rng.choices(pool, k=self.rng.randint(1, most))
        return values if self.rng.random() < 0.2 else sorted(values, reverse=True)

    def payoff(self, x: float, y: float) -> list[Placed]:
        """Two equal stacks that touch, side by side as the camera sees them, and a bridge across them."""
        values, (eye_x, eye_y, _) = self.any_values(8), self._optics.place_mm
        turn = math.atan2(y - eye_y, x - eye_x) + math.pi / 2 + self.rng.uniform(-0.6, 0.6)
        across, along = 20.5 * math.cos(turn), 20.5 * math.sin(turn)
        bet, paid = self.stack(values), self.stack(values)
        bridge = self.stack(self.any_values(4), base_mm=bet.top_mm)
        return [(bet, (x - across, y - along)), (paid, (x + across, y + along)), (bridge, (x, y))]

    def areas(self, groups: Sequence[Sequence[Placed]]) -> list[Area]:
        """One frame, with a group of stacks at each of the first betting circles."""
        frame = self._film.frame(still_table([placed for group in groups for placed in group]), 0)
        return [
            self._area(frame, group, *circle) for group, circle in zip(groups, self.circles, strict=False)
        ]

    def alone(self, shown: Sequence[stacks.Stack]) -> list[Area]:
        """Each stack by itself in a betting circle."""
        groups = [[(stack, self.circles[number % len(self.circles)])] for number, stack in enumerate(shown)]
        step = len(self.circles)
        return [
            area for start in range(0, len(groups), step) for area in self.areas(groups[start : start + step])
        ]

    def samples(self) -> list[Area]:
        """What a technician would enrol: ten chips of each design."""
        sets = [replace(self.chips, designs=(design,)) for design in self.chips.designs]
        return self.alone(
            [stacks.stacked(each, [each.designs[0].value] * 10, 0.4, self.rng) for each in sets]
        )

    def _area(self, frame: Image, group: Sequence[Placed], x: float, y: float) -> Area:
        porthole = Porthole(self._optics.view, (frame.shape[1], frame.shape[0]), (x, y), _REACH_MM)

        def box_of(stack: stacks.Stack, at: tuple[float, float]) -> Box:
            heights_mm = stack.base_mm, stack.top_mm
            points = np.array([porthole.to_pixel(*p, up) for p in rim(at, WIDTH_MM / 2) for up in heights_mm])
            (left, top), (right, bottom) = points.min(0), points.max(0)
            return left, top, right, bottom

        truth = [(stack, box_of(stack, at)) for stack, at in group]
        return Area(porthole.cut(frame), porthole.width_px, porthole.pitch_px, truth, porthole.to_pixel(x, y))


def enrolled(counter: ChipCounter, samples: Sequence[Area]) -> ChipSet:
    chips = ChipSet()
    for area in samples:
        [(stack, found)] = area.matched(counter)
        if found:
            chips.enrol(stack.values[0], found)
    return chips
