"""What a side camera sees besides chips: the cloth, the rail, the room beyond, and people's arms."""

import math
from dataclasses import replace
from typing import cast

import cv2
import numpy as np

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.artwork import Colour, Pixels
from table_controller.simulator.chips.side_optics import SideOptics
from table_controller.simulator.cloth import draw_table
from table_controller.simulator.motion import Arm, Pose
from table_controller.simulator.noise import Warp
from table_controller.simulator.optics import SHIFT, Optics

# A ball at a joint: x, y, height and radius, in millimetres.
Joint = tuple[float, float, float, float]
_CENTRE = complex(900, 60)
_RAIL_MM, _RAIL_WIDTH_MM, _RAIL_HEIGHT_MM = 915, 70, 32


def draw_room(
    optics: SideOptics, overhead: Optics, rules: HouseRules, felt: Colour, rng: np.random.Generator
) -> Pixels:
    """The cloth is the overhead camera's, seen from here."""
    overhead, size = replace(overhead, warp=Warp()), (optics.width_px, optics.height_px)
    points_mm = [(500, 400), (1300, 400), (1300, 900), (500, 900)]
    to_felt = cv2.getPerspectiveTransform(
        np.array([overhead.to_px(*point) for point in points_mm], np.float32), np.array(points_mm, np.float32)
    )
    cloth = cv2.GaussianBlur(draw_table(overhead, rules, felt, rng), (3, 3), 0.7)
    picture = cast(Pixels, cv2.warpPerspective(cloth, optics.matrix[:, [0, 1, 3]] @ to_felt, size))

    # Beyond the rail, out of focus: carpet, players' clothes and the lamps of other tables.
    blotches = rng.gamma(2, 16, (9, 28, 1)) * rng.uniform(0.6, 1.3, (9, 28, 3))
    room = cv2.resize(blotches.astype(np.float32), size, None, 0, 0, cv2.INTER_CUBIC)
    beyond = np.zeros(size[::-1], np.uint8)
    cv2.fillPoly(beyond, [_band(optics, (_RAIL_MM + 20, 0), (_RAIL_MM + 20, 900))], (255,), cv2.LINE_8, SHIFT)
    cv2.copyTo(cv2.convertScaleAbs(room), beyond, picture)
    profile = [
        (_RAIL_MM + _RAIL_WIDTH_MM * (1 - math.cos(turn)) / 2, _RAIL_HEIGHT_MM * math.sin(turn))
        for turn in np.linspace(0, 0.7 * math.pi, 9)
    ]
    for step in reversed(range(8)):
        shine = math.sin(math.pi * (step + 0.5) / 9) ** 4
        colour = (15 + 30 * shine, 17 + 36 * shine, 22 + 48 * shine)
        cv2.fillPoly(picture, [_band(optics, *profile[step : step + 2])], colour, cv2.LINE_AA, SHIFT)
    return picture


def _band(optics: SideOptics, *edges: tuple[float, float]) -> np.ndarray:
    """Between two arcs round the table, each a radius and a height, as far as they lie before the lens."""
    turns = np.radians(optics.bearing_deg + np.linspace(-62, 62, 90))
    arcs = []
    for radius_mm, height_mm in edges:
        on_felt = _CENTRE + radius_mm * (np.sin(turns) + 1j * np.cos(turns))
        arcs.append(optics.project(np.column_stack([on_felt.real, on_felt.imag, turns * 0 + height_mm]))[0])
    return np.array(np.concatenate([arcs[0], arcs[1][::-1]]) * 2**SHIFT, np.int32)


def limbs(arm: Arm, tip: Pose) -> list[tuple[bool, list[Joint]]]:
    """Fingers, hand and sleeve as chains of joints, each with whether it is the sleeve.

    The fingers come down round what they hold, and the arm rises from there to the shoulder.
    """
    back = complex(*arm.shoulder[:2]) - complex(*tip[:2])
    length_mm = max(abs(back), 300)

    def joint(back_mm: float, aside_mm: float, height_mm: float, radius_mm: float) -> Joint:
        at = complex(*tip[:2]) + complex(back_mm, aside_mm) * back / abs(back)
        return at.real, at.imag, height_mm, radius_mm

    fingers = [
        [joint(-14 + abs(aside) / 2, aside, 12, 8), joint(8, aside, 52, 9.5), joint(52, aside, 72, 11)]
        for aside in (-27, -9, 9, 27)
    ]
    thumb = [joint(26, -14, 12, 9), joint(60, -30, 36, 11), joint(105, -18, 62, 16)]
    wrist, elbow = joint(150, 0, 84, 28), joint(length_mm * 0.6, 0, 150, 46)
    hand = [joint(66, 0, 62, 33), wrist]
    sleeve = [joint(165, 0, 88, 35), elbow, joint(length_mm, 0, 400, 55)]
    return [*((False, part) for part in (*fingers, thumb, hand)), (True, sleeve)]
