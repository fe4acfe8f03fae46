"""What a side camera sees besides chips: the cloth, the rail, the room beyond, and people's arms."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import cast

import cv2
import numpy as np

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.artwork import Colour, Pixels
from table_controller.simulator.chips.side_optics import SideOptics
from table_controller.simulator.cloth import draw_table
from table_controller.simulator.film import skin_of, sleeve_of
from table_controller.simulator.motion import Arm, Pose
from table_controller.simulator.noise import Noise, Warp
from table_controller.simulator.optics import SHIFT, Optics

Bounds = tuple[int, int, int, int]
_CENTRE = complex(900, 60)
_RAIL_MM, _RAIL_WIDTH_MM, _RAIL_HEIGHT_MM = 915, 70, 32
_NEAREST_MM = 90
# Each joint is how far it is back from the fingertips, aside, above the felt, and its radius. The fingers
# come down round what they hold. The last two bones are the sleeve, which is as long as the reach.
_LIMBS = (
    *(
        ((abs(aside) / 2 - 14, aside, 12, 8), (8, aside, 52, 9.5), (52, aside, 72, 11))
        for aside in (-27, -9, 9, 27)
    ),
    ((26, -14, 12, 9), (60, -30, 36, 11), (105, -18, 62, 16)),
    ((66, 0, 62, 33), (150, 0, 84, 28)),
    ((165, 0, 88, 35), (0, 0, 150, 46), (0, 0, 400, 55)),
)
_BONES = np.array([bone for joints in _LIMBS for bone in pairwise(joints)], float)
_ROUND = np.array([(math.cos(turn), math.sin(turn)) for turn in np.linspace(0, math.tau, 14)])
# Lit from above: a dark limb, with a brighter one along its top.
_RIMS = np.array([_ROUND, 0.7 * _ROUND - (0, 0.26)])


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


def paint_arm(picture: Pixels, optics: SideOptics, arm: Arm, tip: Pose, room: Noise) -> list[Bounds]:
    """Each bone is a cone between two balls. Returns where the hand and each part of the sleeve fell."""
    fingertips = complex(*tip[:2])
    back = complex(*arm.shoulder[:2]) - fingertips
    bones = _BONES.copy()
    bones[-2, 1, 0] = bones[-1, 0, 0] = 0.6 * max(abs(back), 300)
    bones[-1, 1, 0] = max(abs(back), 300)
    on_felt = fingertips + bones[..., :2] @ (1, 1j) * back / abs(back)
    bones[..., 0], bones[..., 1] = on_felt.real, on_felt.imag

    # A bone that passes the lens is cut off there.
    depths_mm = optics.project(bones[..., :3])[1]
    is_ahead = depths_mm.max(1) > _NEAREST_MM
    cut = np.maximum(_NEAREST_MM - depths_mm, 0) / np.maximum(depths_mm[:, ::-1] - depths_mm, 1)
    bones += (bones[:, ::-1] - bones) * cut[..., None]
    centres, depths_mm = optics.project(bones[..., :3])
    radii = (bones[..., 3] * optics.focal_px / np.maximum(depths_mm, _NEAREST_MM))[..., None]
    lows, highs = (centres - radii).min(1) - 2, (centres + radii).max(1) + 2
    is_seen = is_ahead & (highs > 0).all(1) & (lows < picture.shape[1::-1]).all(1)

    rims = centres[:, None, :, None] + radii[:, None, :, None] * _RIMS[:, None]
    outlines = (rims.clip(-1e6, 1e6) * 2**SHIFT).astype(np.int32).reshape(len(bones), len(_RIMS), -1, 2)
    skin, sleeve = skin_of(arm.seat, room)[::-1], sleeve_of(arm.seat, room)[::-1]
    for bone in np.argsort(-depths_mm.sum(1)).tolist():
        for light, outline in zip((0.5, 0.72), outlines[bone], strict=True) if is_seen[bone] else ():
            colour = [part * light for part in (skin if bone < len(bones) - 2 else sleeve)]
            cv2.fillConvexPoly(picture, cv2.convexHull(outline), colour, cv2.LINE_8, SHIFT)
    return [
        (*lows[part][seen].min(0).astype(int).tolist(), *highs[part][seen].max(0).astype(int).tolist())
        for part in (np.s_[:-2], np.s_[-2:-1], np.s_[-1:])
        if (seen := is_seen[part]).any()
    ]
