"""A side camera: where a point above the felt falls in its picture, and how a stack looks from there."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from typing import cast

import cv2
import numpy as np
from numpy.typing import ArrayLike, NDArray

from table_controller.simulator.artwork import PX_PER_MM, Pixels
from table_controller.simulator.chips.designs import RADIUS_MM, ChipDesign, edge, face
from table_controller.simulator.chips.stacks import Stack
from table_controller.simulator.optics import Patch
from table_controller.vision.side.view import SideView, standard_views

Floats = NDArray[np.float64]
# Rays a pixel, each way.
_FINE = 2
_SHADOW_MM = 9


@dataclass(frozen=True)
class SideOptics:
    """A pinhole camera where `view` says, with neither roll nor barrel, in the simulator's own sums."""

    name: str
    view: SideView
    width_px: int = 1920
    height_px: int = 1080

    @property
    def place_mm(self) -> tuple[float, float, float]:
        return *self.view.place_mm, self.view.height_mm

    @property
    def bearing_deg(self) -> float:
        """From straight across the table, towards box 1."""
        return 180 - self.view.bearing_deg

    @cached_property
    def focal_px(self) -> float:
        return self.width_px / 2 / math.tan(math.radians(self.view.field_deg / 2))

    @cached_property
    def axes(self) -> Floats:
        """The picture's right, its down, and the line of sight, in the felt's x and y and the height."""
        (sin_b, cos_b), (sin_p, cos_p) = (
            (math.sin(turn), math.cos(turn)) for turn in np.radians((self.bearing_deg, self.view.tilt_deg))
        )
        return np.array(
            [
                (-cos_b, sin_b, 0),
                (-sin_b * sin_p, -cos_b * sin_p, -cos_p),
                (sin_b * cos_p, cos_b * cos_p, -sin_p),
            ]
        )

    @cached_property
    def matrix(self) -> Floats:
        """From (x, y, height, 1) to (column, row, 1) times the depth."""
        focal, middle_x, middle_y = self.focal_px, (self.width_px - 1) / 2, (self.height_px - 1) / 2
        lens = np.array([(focal, 0, middle_x), (0, focal, middle_y), (0, 0, 1)])
        return cast(Floats, lens @ np.column_stack([self.axes, -self.axes @ self.place_mm]))

    def project(self, points_mm: ArrayLike) -> tuple[Floats, Floats]:
        """Each point's place in the picture, and its depth. One behind the lens has no true place."""
        seen = np.asarray(points_mm, float) @ self.matrix[:, :3].T + self.matrix[:, 3]
        return seen[..., :2] / np.maximum(seen[..., 2:], 1), seen[..., 2]

    def sees(self, x_mm: float, y_mm: float, margin_px: float = 0) -> bool:
        column, row, depth_mm = (x * x_mm + y * y_mm + one for x, y, _, one in self.matrix.tolist())
        is_inside = depth_mm > 200 and -margin_px < column / depth_mm < self.width_px + margin_px
        return bool(is_inside and row / depth_mm < self.height_px + margin_px)

    def distance_mm(self, x_mm: float, y_mm: float) -> float:
        return math.dist((x_mm, y_mm), self.place_mm[:2])

    def box_of(self, stack: Stack, x_mm: float, y_mm: float) -> tuple[float, float, float, float]:
        """Left, top, right and bottom of a stack that stands there, in pixels."""
        turns = np.linspace(0, math.tau, 24)
        rims, height_mm = [], stack.base_mm
        for chip in stack.chips:
            x, y = x_mm + chip.x_mm + RADIUS_MM * np.cos(turns), y_mm + chip.y_mm + RADIUS_MM * np.sin(turns)
            rims += [np.column_stack([x, y, x * 0 + height_mm + up]) for up in (0, chip.design.thickness_mm)]
            height_mm += chip.design.thickness_mm
        points = self.project(np.concatenate(rims))[0]
        (left, top), (right, bottom) = points.min(0), points.max(0)
        return left, top, right, bottom


SIDE_CAMERAS = tuple(SideOptics(name, view) for name, view in standard_views().items())


@dataclass(frozen=True)
class Lamps:
    """What lights a stack. `sides` is the light on its edges, as a share of that on its top."""

    sides: float = 0.62
    bearing_deg: float = 0
    # The felt's colour, BGR, which it throws on the lowest chips.
    felt: tuple[int, int, int] = (72, 104, 16)
    blur_px: float = 0.7


@lru_cache(64)
def draw_stack(optics: SideOptics, lamps: Lamps, stack: Stack, x_mm: float, y_mm: float) -> Patch:
    """Casts rays at each chip's cylinder, from the bottom up, since the camera is above them all."""
    left, top, right, bottom = optics.box_of(stack, x_mm, y_mm)
    margin = 3 + int((right - left) * _SHADOW_MM / (2 * RADIUS_MM))
    left, top = int(left) - margin, int(top) - 3
    width, height = int(right) + margin - left, int(bottom) + margin - top
    rows, columns = (np.mgrid[0 : height * _FINE, 0 : width * _FINE] + 0.5) / _FINE - 0.5
    rays = np.dstack([columns + left, rows + top, rows * 0 + 1]) @ np.linalg.inv(optics.matrix[:, :3]).T
    # How far each ray goes across the felt for each millimetre that it falls.
    slopes = ((rays[..., 0] + 1j * rays[..., 1]) / -rays[..., 2]).astype(np.complex64)
    eye, eye_mm = complex(*optics.place_mm[:2]) - complex(x_mm, y_mm), optics.place_mm[2]

    picture = np.zeros((*slopes.shape, 4), np.float32)
    if not stack.base_mm:
        beyond_mm = np.abs(eye + slopes * eye_mm) - RADIUS_MM
        picture[..., 3] = 150 * np.clip(1 - beyond_mm / _SHADOW_MM, 0, 1) ** 2
    floor_mm = stack.base_mm
    for level, chip in enumerate(stack.chips):
        design, start = chip.design, eye - complex(chip.x_mm, chip.y_mm)
        spin, ceiling_mm = math.radians(chip.spin_deg), floor_mm + design.thickness_mm
        on_top = start + slopes * (eye_mm - ceiling_mm)
        near = np.nonzero(np.abs(on_top) < RADIUS_MM + np.abs(slopes) * design.thickness_mm)
        on_top, slope = on_top[near], slopes[near]
        # From the plane of its top, a ray falls this far before it meets the cylinder.
        along, run = (on_top * slope.conj()).real, np.abs(slope) ** 2
        room = along**2 - run * (np.abs(on_top) ** 2 - RADIUS_MM**2)
        fall_mm = (-along - np.sqrt(np.maximum(room, 0))) / run
        is_top = np.abs(on_top) <= RADIUS_MM
        is_edge = ~is_top & (room > 0) & (fall_mm >= 0) & (fall_mm <= design.thickness_mm)

        # What shows of a lower chip's top lies in the shade of the next.
        light = 1 if level == len(stack.chips) - 1 else 0.6
        picture[near[0][is_top], near[1][is_top], :3] = _top(design, on_top[is_top], spin) * light
        facing = np.angle(on_top[is_edge] + slope[is_edge] * fall_mm[is_edge])
        picture[near[0][is_edge], near[1][is_edge], :3] = _edge(
            design, lamps, facing, spin, fall_mm[is_edge], ceiling_mm
        )
        picture[near[0][is_top | is_edge], near[1][is_top | is_edge], 3] = 255
        floor_mm = ceiling_mm
    small = cv2.resize(picture, (width, height), interpolation=cv2.INTER_AREA)
    return patch_of(
        cast(Pixels, cv2.convertScaleAbs(cv2.GaussianBlur(small, (5, 5), lamps.blur_px))), left, top
    )


def patch_of(sprite: Pixels, left: int, top: int) -> Patch:
    """`sprite` is BGRA, with its colours already times their opacity."""
    through = cv2.cvtColor(cv2.bitwise_not(cv2.extractChannel(sprite, 3)), cv2.COLOR_GRAY2BGR)
    return Patch(left, top, cast(Pixels, cv2.cvtColor(sprite, cv2.COLOR_BGRA2BGR)), cast(Pixels, through))


@lru_cache(64)
def _face_pixels(design: ChipDesign) -> Pixels:
    """Softened, since a low camera sees a face at a third of its depth."""
    plain = np.where(np.asarray(face(design))[..., 3:], np.asarray(face(design))[..., :3], design.body)
    return cast(Pixels, cv2.blur(plain[..., ::-1].astype(np.uint8), (4, 4)))


def _top(design: ChipDesign, at_mm: NDArray[np.complex64], spin: float) -> Pixels:
    pixels = _face_pixels(design)
    at_px = at_mm * np.exp(-1j * spin) * PX_PER_MM + len(pixels) / 2 * (1 + 1j)
    return cast(Pixels, pixels[at_px.imag.astype(int), at_px.real.astype(int)])


def _edge(
    design: ChipDesign, lamps: Lamps, facing: Floats, spin: float, fall_mm: Floats, ceiling_mm: float
) -> Floats:
    strip = edge(design)
    rows = np.minimum(fall_mm / design.thickness_mm * len(strip), len(strip) - 1).astype(int)
    colours = strip[rows, ((facing - spin) / math.tau * strip.shape[1]).astype(int) % strip.shape[1]]
    light = lamps.sides * (0.85 + 0.2 * np.cos(facing - math.radians(lamps.bearing_deg)))
    # The rounded rim catches the lamps above, and the one beneath lies in shade.
    light *= 1 + 0.25 * np.exp(-fall_mm / design.bevel_mm)
    light *= 1 - 0.8 * np.exp((fall_mm - design.thickness_mm) / design.bevel_mm)
    from_felt = 0.3 * np.exp((fall_mm - ceiling_mm) / 9)[:, None]
    tint = 1 - from_felt + from_felt * np.array(lamps.felt) / max(*lamps.felt, 110)
    return cast(Floats, colours * light[:, None] * tint)
