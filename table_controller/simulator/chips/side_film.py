"""Films a performance from a side camera.

What lies still is drawn and compressed once, where it has changed. What moves is painted over that.
"""

import math
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from typing import cast

import cv2
import numpy as np

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator import artwork
from table_controller.simulator.artwork import Pixels
from table_controller.simulator.chips.side_optics import Lamps, SideOptics, draw_stack, patch_of
from table_controller.simulator.chips.side_room import Bounds, draw_room, paint_arm
from table_controller.simulator.film import compress
from table_controller.simulator.motion import Arm, Performance, Piece, Pose
from table_controller.simulator.noise import Noise
from table_controller.simulator.optics import Optics, Patch

_EXPOSURE_S = 1 / 100
_NOISE_LEVELS = 2.5
_NOISE_OFFSET = 8
# A JPEG's blocks, with their colour.
_BLOCK_PX = 16
_CARD_PX_PER_MM = 2


@dataclass(frozen=True, eq=False)
class _Drawn:
    patch: Patch
    pose: Pose
    look: str
    # What has the greater layer hides the other.
    layer: tuple[bool, float]


class SideFilm:
    def __init__(
        self,
        optics: SideOptics,
        overhead: Optics,
        rules: HouseRules,
        seed: int,
        noise: Noise = Noise(),  # noqa: B008
    ) -> None:
        """`overhead` gives the cloth's boxes, and `noise` its colour, the hands and the flicker."""
        self.optics, self._room, self._index_mm = optics, noise, overhead.index_mm
        rng, self._rng = Random(f"{seed} lights the chips"), np.random.default_rng(abs(seed))
        self._lamps = Lamps(
            rng.uniform(0.5, 0.8), rng.uniform(0, 360), noise.felt[::-1], rng.uniform(0.55, 0.85)
        )
        self._warmth, self._drift_phase = rng.uniform(0, 0.16), rng.uniform(0, math.tau)
        self._design = artwork.DESIGNS[seed % len(artwork.DESIGNS)]
        self._sprite = cache(self._make_sprite)
        self._bare = draw_room(optics, overhead, rules, noise.felt, self._rng)
        self._still, self._scene = self._bare.copy(), self._bare.copy()
        strip = self._rng.standard_normal(2**18, np.float32) * _NOISE_LEVELS + _NOISE_OFFSET
        self._noise = np.resize(strip.round().clip(0, 255).astype(np.uint8), self._bare.size + 2**18)
        self._lying: dict[Piece, _Drawn] = {}
        self._carried: dict[Piece, _Drawn] = {}
        self._painted: list[Bounds] = []
        self._show: Performance | None = None
        self._light: Pixels | None = None

    def frame(self, show: Performance | None, now_s: float) -> Pixels:
        """A new picture, BGR. With no `show` the table is bare."""
        there = [
            (piece, *piece.path.at(now_s))
            for piece in (show.pieces if show else ())
            if piece.from_s <= now_s < piece.until_s
        ]
        lying = {
            piece: drawn
            for piece, pose, is_moving in there
            if not is_moving and (drawn := self._at_rest(piece, pose, now_s))
        }
        stale = [each.patch.bounds for each in {*lying.values()} ^ {*self._lying.values()}]
        self._lying = lying
        if show is not self._show or self._light is None:
            self._show, self._light, self._carried = show, self._light_at(now_s), {}
            stale = [(0, 0, self.optics.width_px, self.optics.height_px)]
        for bounds in stale:
            self._redraw(bounds)
        for bounds in (*stale, *self._painted):
            self._scene[_blocks(bounds)] = self._still[_blocks(bounds)]
        self._painted = []
        for piece, pose, is_moving in there:
            if is_moving:
                self._paint_moving(piece, pose, now_s)
        arms = [(arm, arm.path.at(now_s)[0]) for arm in (show.arms if show else ())]
        for arm, tip in sorted(arms, key=lambda each: -self.optics.distance_mm(*each[0].shoulder[:2])):
            if tip != arm.path.origin:
                self._paint_arm(arm, tip)
        start = int(self._rng.integers(2**18))
        noise = self._noise[start : start + self._bare.size].reshape(self._bare.shape)
        if not self._room.flicker_share:
            return cast(Pixels, cv2.add(self._scene, noise))
        gain = 1 + self._room.flicker_share * math.sin(math.tau * self._room.flicker_hz * now_s)
        return cast(Pixels, cv2.addWeighted(self._scene, gain, noise, 1, 0))

    def _light_at(self, now_s: float) -> Pixels:
        """Warm, and fading towards the corners. From round to round it drifts, in strength and in colour."""
        drift = math.sin(self._drift_phase + now_s / 240)
        y, x = np.mgrid[0:1:18j, 0:1:32j]
        gain = (228 + 20 * drift) * (1 - 0.55 * ((x - 0.5) ** 2 + 0.4 * (y - 0.5) ** 2))
        warmth = self._warmth + 0.04 * drift
        coloured = (gain[..., None] * (1 - warmth, 1 - warmth / 3, 1)).clip(0, 255).astype(np.uint8)
        return cast(Pixels, cv2.resize(coloured, (self.optics.width_px, self.optics.height_px)))

    def _at_rest(self, piece: Piece, pose: Pose, now_s: float) -> _Drawn | None:
        look, last = piece.look if now_s >= piece.face_up_s else "back", self._lying.get(piece)
        if last and (last.pose, last.look) == (pose, look):
            return last
        return self._draw(piece, pose, look, now_s)

    def _draw(self, piece: Piece, pose: Pose, look: str, now_s: float) -> _Drawn | None:
        if not self.optics.sees(*pose[:2], margin_px=120):
            return None
        if stack := piece.stack:
            # A bridge is nearer to the camera than the two stacks that bear it.
            away_mm = self.optics.distance_mm(*pose[:2]) - 25 * bool(stack.base_mm)
            return _Drawn(
                draw_stack(self.optics, self._lamps, stack, *pose[:2]), pose, look, (True, -away_mm)
            )
        order_s = -math.inf if piece.is_tucked else piece.landed_s(now_s)
        return _Drawn(self._flat(self._sprite(piece.kind, look), pose), pose, look, (False, order_s))

    def _make_sprite(self, kind: str, look: str) -> Pixels:
        drawing = {"note": artwork.banknote, "chips": artwork.chips}.get(kind)
        image = drawing(look) if drawing else artwork.card(look, self._design, self._index_mm)
        scale = _CARD_PX_PER_MM / artwork.PX_PER_MM
        pixels = np.asarray(image.convert("RGBa"))[..., [2, 1, 0, 3]]
        return cast(Pixels, cv2.blur(cv2.resize(pixels, None, None, scale, scale, cv2.INTER_AREA), (3, 3)))

    def _flat(self, sprite: Pixels, pose: Pose) -> Patch:
        height, width, _ = sprite.shape
        corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
        on_felt = (corners @ (1, 1j) - complex(width, height) / 2) / _CARD_PX_PER_MM
        on_felt = on_felt * np.exp(1j * math.radians(pose.angle_deg)) + complex(*pose[:2])
        seen = self.optics.project(np.column_stack([on_felt.real, on_felt.imag, np.zeros(4)]))[0]
        origin = np.floor(seen.min(0)) - 1
        warp = cv2.getPerspectiveTransform(corners, (seen - origin).astype(np.float32))
        size = (seen.max(0) - origin + 2).astype(int).tolist()
        return patch_of(cast(Pixels, cv2.warpPerspective(sprite, warp, size)), *origin.astype(int).tolist())

    def _redraw(self, bounds: Bounds) -> None:
        rows, columns = here = _blocks(bounds)
        if (part := self._bare[here].copy()).size and self._light is not None:
            for each in sorted(self._lying.values(), key=lambda each: each.layer):
                patch = each.patch
                replace(patch, left=patch.left - columns.start, top=patch.top - rows.start).paint(part)
            self._still[here] = compress(cast(Pixels, cv2.multiply(part, self._light[here], scale=1 / 255)))

    def _paint_moving(self, piece: Piece, pose: Pose, now_s: float) -> None:
        """It is drawn once, and then only shifted, scaled and smeared."""
        if not self.optics.sees(*pose[:2], margin_px=120):
            return
        if not (drawn := self._carried.get(piece) or self._draw_to_carry(piece, pose, now_s)):
            return
        self._carried[piece] = drawn
        poses = drawn.pose, pose, piece.path.at(now_s + _EXPOSURE_S)[0]
        (was, now, later), depths_mm = self.optics.project([(*each[:2], 0) for each in poses])
        scale, smear = depths_mm[0] / depths_mm[1], (1 + np.minimum(np.abs(later - now), 25)).astype(int)
        size = (np.multiply(drawn.patch.colours.shape[1::-1], scale) + 1).astype(int).tolist()
        colours, through = (
            cast(Pixels, cv2.blur(cv2.resize(each, size), smear.tolist()))
            for each in (cv2.convertScaleAbs(drawn.patch.colours, alpha=0.82), drawn.patch.through)
        )
        left, top = (now + ((drawn.patch.left, drawn.patch.top) - was) * scale).astype(int).tolist()
        (patch := Patch(left, top, colours, through)).paint(self._scene)
        self._painted.append(patch.bounds)

    def _draw_to_carry(self, piece: Piece, pose: Pose, now_s: float) -> _Drawn | None:
        """As it looks where it rests, if that is in view, since a stack is then drawn only once."""
        look = piece.look if piece.face_up_s < math.inf else "back"
        rests = (self._draw(piece, rest, look, now_s) for _, _, rest in piece.rests()[:1])
        return next(rests, None) or self._draw(piece, pose, look, now_s)

    def _paint_arm(self, arm: Arm, tip: Pose) -> None:
        start = len(self._painted)
        if self.optics.sees(*tip[:2], margin_px=150):
            self._paint_shadow(tip.towards(arm.shoulder, 55 / math.dist(tip[:2], arm.shoulder[:2])))
        self._painted += paint_arm(self._scene, self.optics, arm, tip, self._room)
        if arm.seat and len(self._painted) > start:
            self._uncover(self.optics.distance_mm(*tip[:2]) - 22, self._painted[start:])

    def _paint_shadow(self, palm: Pose) -> None:
        (column, row), depth_mm = self.optics.project((*palm[:2], 0))
        width = int(190 * self.optics.focal_px / max(float(depth_mm), 400))
        through = cast(Pixels, cv2.resize(_SHADE, (width, width // 2)))
        patch = Patch(int(column) - width // 2, int(row) - width // 4, np.zeros_like(through), through)
        patch.paint(self._scene)
        self._painted.append(patch.bounds)

    def _uncover(self, within_mm: float, painted: list[Bounds]) -> None:
        """A player reaches in from behind, so the stacks nearer than the fingertips stay in sight."""
        for each in self._lying.values():
            is_stack, nearness_mm = each.layer
            left, top, right, bottom = each.patch.bounds
            if not any(left < arm[2] and arm[0] < right for arm in painted):
                continue
            here = np.s_[max(top, 0) : max(bottom, 0), max(left, 0) : max(right, 0)]
            if is_stack and -nearness_mm < within_mm and (under := self._scene[here]).size:
                solid = each.patch.through[max(-top, 0) :, max(-left, 0) :, 0] < 90
                cv2.copyTo(self._still[here], solid[: len(under), : under.shape[1]].astype(np.uint8), under)


_SHADE = (255 - 70 * np.outer(np.hanning(12), np.hanning(12)))[..., None].repeat(3, 2).astype(np.uint8)


def _blocks(bounds: Bounds) -> tuple[slice, slice]:
    left, top = (max(0, side // _BLOCK_PX * _BLOCK_PX) for side in bounds[:2])
    right, bottom = (max(0, -(-side // _BLOCK_PX) * _BLOCK_PX) for side in bounds[2:])
    return slice(top, bottom), slice(left, right)
