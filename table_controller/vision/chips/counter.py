"""Counts each stack that is found, and says how sure the count is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import cv2
import numpy as np

from table_controller.vision.chips import crops
from table_controller.vision.chips.crops import Box
from table_controller.vision.chips.finding import Proposal, chance, propose, scaled
from table_controller.vision.reader.crops import Floats, Image
from table_controller.vision.reader.network import Network

SURE = 0.9
MOST_CHIPS = 60
WEIGHTS = Path(__file__).parent / "weights"
# Each stack is counted at these stretches, every other one mirrored. A count is sure only if they agree.
STRETCHES = (1.0, 1.2, 0.92, 1.1)
# A chip's edge is sampled at these turns from its front, and these shares of its thickness from its middle.
EDGE_TURNS = np.radians(np.linspace(-62, 62, 24))
EDGE_LEVELS = np.array([-0.2, 0.0, 0.2])
THICKNESS_WIDTHS = 3.3 / 39.4
# In one picture, near chips are seldom wider than far ones by more than this.
_MOST_TIMES_WIDER = 2.2
_GOOD_FIT = 0.8
_FIRST_STRETCH, _FINEST_PX = 1.5, 120
_SAME_BOX = 0.7
# How far a stack's measured height may be out: in itself, by wear and a rough calibration, or altogether.
_HEIGHT_ERROR_CHIPS, _PITCH_ERROR, _HEIGHT_AMISS = 0.3, 0.06, 0.02


@dataclass(frozen=True)
class Stack:
    """A stack of chips. Places are in the picture's pixels.

    `foot` is the middle of its base on the felt. A bridge's foot is between the stacks that bear it.
    `edges` has each chip's BGR colours from the bottom chip up, by level and by turn; they are NaN where
    another stack is in the way.
    """

    box: Box
    count: int
    confidence: float
    foot: tuple[float, float]
    width_px: float
    is_bridge: bool
    edges: Floats = field(repr=False, compare=False)


@dataclass(frozen=True)
class _Reading:
    stack: Stack
    chance_of_stack: float
    # How well the finder thought that its box fits.
    fit: float
    # Where `stack.edges` were sampled.
    points: Floats


class ChipCounter:
    def __init__(self, threads: int = 1, weights: Path = WEIGHTS) -> None:
        self._finder, self._counter = (Network(name, threads, weights) for name in ("finder", "counter"))

    def find(
        self,
        picture: Image,
        region: Box | None = None,
        width_px: float | None = None,
        pitch_px: float | None = None,
        known: Sequence[Stack] = (),
    ) -> list[Stack]:
        """The stacks in a BGR picture, or those whose middles are in `region`, from left to right.

        A calibrated camera knows about how wide a chip is there, which saves searching every scale, and
        how many rows apart the chips of a stack are, which checks the count. Stacks that are `known` to
        stand there are not read again, and are left out.
        """
        height, width = picture.shape[:2]
        left, top, right, bottom = region or (0, 0, width, height)
        margin = (width_px or 0) / 2
        x, y = max(0, round(left - margin)), max(0, round(top - margin))
        part = picture[y : max(y, round(bottom + margin)), x : max(x, round(right + margin))]
        if not part.size:
            return []
        readings: list[_Reading] = []
        for found in propose(self._finder, part, width_px):
            box = found.box[0] + x, found.box[1] + y, found.box[2] + x, found.box[3] + y
            if any(crops.overlaps(np.array(box), np.array(each.box)) > _SAME_BOX for each in known):
                continue
            reading = self._read(picture, replace(found, box=box), pitch_px)
            readings += [reading] * (reading.chance_of_stack > 0.5)
        readings = [
            each
            for each in _without_parts(readings)
            if not any(_is_same_thing(each.stack, other) for other in known)
        ]
        stacks = [
            _among(reading, [*known, *(each.stack for each in readings if each is not reading)])
            for reading in readings
        ]
        return sorted(
            (
                stack
                for stack in stacks
                if left <= (stack.box[0] + stack.box[2]) / 2 <= right
                and top <= (stack.box[1] + stack.box[3]) / 2 <= bottom
            ),
            key=lambda stack: stack.foot[0],
        )

    def count(self, picture: Image, box: Box, pitch_px: float | None = None, is_whole: bool = False) -> Stack:
        """The stack that just fills `box`. If it `is_whole`, chips that show beyond the box are another's."""
        if min(box[2] - box[0], box[3] - box[1]) < 1 or box[3] - box[1] > 10 * (box[2] - box[0]):
            raise ValueError(f"The box {box} cannot hold a stack. Give its left, top, right and bottom.")
        return self._read(picture, Proposal(box, (box[2] - box[0]) / 1.05, 1), pitch_px, is_whole).stack

    def _read(
        self, picture: Image, found: Proposal, pitch_px: float | None, is_whole: bool = False
    ) -> _Reading:
        part, to_part = _around(picture, found)
        left, top, right, bottom = (np.reshape(found.box, (2, 2)) @ to_part[:2, :2] + to_part[:2, 2]).ravel()
        box, width_px = (left, top, right, bottom), found.width_px * to_part[0, 0]
        thickness_px = pitch_px * to_part[1, 1] if pitch_px else self._thickness_px(part, box, width_px)
        usual = crops.stretch_for(thickness_px, width_px)
        cuts = [crops.cut(part, box, width_px, usual * stretch) for stretch in STRETCHES]
        views = [crop[:, ::-1] if number % 2 else crop for number, (crop, _) in enumerate(cuts)]
        answers = self._counter(crops.batched(views, max(map(len, views)) + 4))
        chances = count_chances(chance(answers[..., crops.TICK])).mean(0)
        to_crop, count = np.vstack([cuts[0][1], (0, 0, 1)]) @ to_part, int(chances[1:].argmax()) + 1
        if pitch_px and count > 1:
            chances = _given_height(chances, count * _layers(answers[0], count)[2] / to_crop[1, 1] / pitch_px)
            count = int(chances[1:].argmax()) + 1
        verdicts = chance(answers[..., crops.VERDICTS].mean(1)).mean(0)
        confidence = float(chances[count] * verdicts[crops.IS_STACK if is_whole else crops.IS_WHOLE])

        fronts, arcs, pitch = _layers(answers[0], count)
        if pitch_px:
            confidence *= _height_agreement(count, pitch / to_crop[1, 1], pitch_px)
        points = _edge_points(fronts, arcs, pitch)
        foot = arcs[0, 0] + arcs[0, 2] * arcs[0, 3] / arcs[0, 1] / 3, fronts[0] - arcs[0, 3] + pitch / 2
        points, foot = (
            (np.asarray(each) - to_crop[:2, 2]) / to_crop.diagonal()[:2] for each in (points, foot)
        )
        within = (points * to_part.diagonal()[:2] + to_part[:2, 2]).astype(np.float32).reshape(count, -1, 2)
        edges = cv2.remap(part, within[..., 0], within[..., 1], cv2.INTER_LINEAR, None, cv2.BORDER_REPLICATE)
        stack = Stack(
            found.box,
            count,
            confidence,
            (float(foot[0]), float(foot[1])),
            found.width_px,
            bool(verdicts[crops.IS_BRIDGE] > 0.5),
            edges.reshape(*points.shape[:-1], 3).astype(np.float32),
        )
        return _Reading(stack, float(verdicts[crops.IS_STACK]), found.fit, points)

    def _thickness_px(self, part: Image, box: Box, width_px: float) -> float:
        """First looks, to learn how far the stack should be stretched. Too little hides thin chips."""
        stretch = _FIRST_STRETCH
        for _ in range(2):
            crop, matrix = crops.cut(part, box, width_px, stretch)
            answers = self._counter(crops.batched([crop], len(crop) + 4))
            thickness_px = float(crops.PITCH_ROWS * np.exp(answers[..., crops.PITCH].mean()) / matrix[1, 1])
            stretch = crops.stretch_for(thickness_px, width_px)
        return thickness_px


def count_chances(ticks: Floats) -> Floats:
    """For each view, the chance of each count, where a chip is an unbroken run of rows that tick."""
    ticking, resting = np.zeros((2, len(ticks), MOST_CHIPS + 1))
    resting[:, 0] = 1
    for tick in ticks.T[..., None]:
        either = resting + ticking
        ticking[:, 1:] += resting[:, :-1]
        ticking *= tick
        resting = either * (1 - tick)
    return resting + ticking


def _around(picture: Image, found: Proposal) -> tuple[Image, Floats]:
    """The stack's part of the picture, no finer than it needs, and the 3x3 matrix that leads into it."""
    reach = found.width_px * np.array([-0.5, -0.5, 0.5, 0.5])
    height, width = picture.shape[:2]
    left, top, right, bottom = (found.box + reach).clip(0, (width - 1, height - 1) * 2).astype(int)
    whole = picture[top : bottom + 1, left : right + 1]
    part = scaled(whole, _FINEST_PX / found.width_px) if found.width_px > _FINEST_PX else whole
    if found.width_px > 90:
        part = cv2.GaussianBlur(part, (3, 1), 0)  # A crop has fewer columns, and needs all the rows.
    down, across = np.divide(part.shape[:2], whole.shape[:2])
    shift = (0.5 - left) * across - 0.5, (0.5 - top) * down - 0.5
    return part, np.array([[across, 0, shift[0]], [0, down, shift[1]], [0, 0, 1]])


def _layers(answers: Floats, count: int) -> tuple[Floats, Floats, float]:
    """The row of each chip's front and the shape of its arc, from the bottom up, and the rows to a chip."""
    weights = chance(answers[:, crops.LAYER]) ** 2 + 1e-9
    totals = weights.cumsum()
    fronts = np.interp(
        (np.arange(count)[::-1] + 0.5) / count * totals[-1], totals, np.arange(len(totals)) + 0.5
    )
    arcs = answers[fronts.astype(int), crops.ARC] * crops.ARC_UNIT_PX + crops.USUAL_ARC
    return fronts, arcs, (fronts[0] - fronts[-1]) / (count - 1) if count > 1 else _usual_pitch(arcs)


def _usual_pitch(arcs: Floats) -> float:
    sine = 2 * float(arcs[0, 3]) / crops.ROWS_PER_WIDTH
    return THICKNESS_WIDTHS * crops.ROWS_PER_WIDTH * math.sqrt(max(0, 1 - sine**2))


def _edge_points(fronts: Floats, arcs: Floats, pitch: float) -> Floats:
    column, half, tilt, sag = arcs.T[..., None, None]
    sine, fall = np.sin(EDGE_TURNS), np.cos(EDGE_TURNS) - 1
    y = fronts[:, None, None] + EDGE_LEVELS[:, None] * pitch + tilt * sine + sag * fall
    return np.stack(np.broadcast_arrays(column + half * sine, y), -1)


def _given_height(chances: Floats, height_chips: float) -> Floats:
    """The chance of each count, once the stack is known to be about as tall as so many chips."""
    counts = np.arange(len(chances))
    spread = np.hypot(_HEIGHT_ERROR_CHIPS, _PITCH_ERROR * counts)
    fits = np.exp(-0.5 * ((height_chips - counts) / spread) ** 2) / spread + _HEIGHT_AMISS
    odds = chances * fits
    return np.asarray(odds / odds.sum())


def _height_agreement(count: int, pitch_px: float, expected_px: float) -> float:
    """1 if the stack is as tall as so many chips, given wear and a rough calibration, and less if not."""
    chips_out = (count - 1) * abs(pitch_px / expected_px - 1)
    return float(np.clip(1 - (chips_out - 0.6 - 0.14 * (count - 1)), 0.3, 1))


def _without_parts(readings: list[_Reading]) -> list[_Reading]:
    """Seen closely, a chip's spots pass for small stacks. The largest good readings say how big chips are."""
    kept: list[_Reading] = []
    for each in sorted(readings, key=lambda r: -(r.stack.width_px**2) * r.fit**4 * r.stack.confidence):
        is_in_scale = not kept or _times_wider(each.stack, kept[0].stack) < _MOST_TIMES_WIDER
        is_clear = each.stack.confidence >= SURE and each.fit > _GOOD_FIT
        if (is_in_scale or is_clear) and not any(_is_same_thing(each.stack, other.stack) for other in kept):
            kept.append(each)
    return kept


def _times_wider(one: Stack, other: Stack) -> float:
    return max(one.width_px / other.width_px, other.width_px / one.width_px)


def _is_same_thing(stack: Stack, better: Stack) -> bool:
    """A stack that stands before or behind another shares much of its box, but not its foot."""
    sides = np.minimum(stack.box[2:], better.box[2:]) - np.maximum(stack.box[:2], better.box[:2])
    areas = [np.prod(np.subtract(each.box[2:], each.box[:2])) for each in (stack, better)]
    shared = float(sides.clip(0).prod() / min(areas))
    if _times_wider(stack, better) > 1.6:
        return shared > 0.5
    across, down = np.abs(np.subtract(stack.foot, better.foot)) / better.width_px
    is_on_its_foot = across < 0.4 and down < 0.12 and stack.is_bridge == better.is_bridge
    return is_on_its_foot or (shared > 0.8 and stack.confidence < 0.6)


def _among(reading: _Reading, others: list[Stack]) -> Stack:
    """The stack, with what its neighbours show of it: what they hide, and where they bear a bridge."""
    stack, (x, y) = reading.stack, np.moveaxis(reading.points, -1, 0)
    if stack.is_bridge:
        bearers = [
            other.foot
            for other in others
            if abs(other.foot[0] - stack.foot[0]) < 0.8 * stack.width_px
            and other.box[1] < stack.foot[1] + 0.2 * stack.width_px
            and other.foot[1] > stack.foot[1] - 0.2 * stack.width_px
        ]
        nearest = sorted(bearers, key=lambda foot: math.dist(foot, stack.foot))[:2]
        return replace(stack, foot=(stack.foot[0], float(np.mean(nearest, 0)[1]))) if nearest else stack
    edges = stack.edges.copy()
    for other in others:
        if other.foot[1] > stack.foot[1] or other.is_bridge:
            edges[_covers(other, x, y)] = np.nan
    return replace(stack, edges=edges)


def _covers(stack: Stack, x: Floats, y: Floats) -> Image:
    """Which points are within a stack's outline: its box, with the corners rounded as its faces are."""
    left, top, right, bottom = stack.box
    across = np.abs(2 * x - left - right) / (right - left)
    rounding = max(0, bottom - stack.foot[1]) * (1 - np.sqrt((1 - across**2).clip(0)))
    return np.asarray((across < 1) & (y > top + rounding) & (y < bottom - rounding))
