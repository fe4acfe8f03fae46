"""Films a performance: light, glare, shadows, motion blur, compression and sensor noise.

Only the tiles in which something changed are drawn and compressed again, as a video codec would do.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import groupby, islice
from random import Random
from typing import Literal, cast

import cv2
import numpy as np
from numpy.typing import NDArray

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator import artwork
from table_controller.simulator.artwork import Colour, Pixels
from table_controller.simulator.cloth import draw_table
from table_controller.simulator.hands import DECK
from table_controller.simulator.motion import FRAME_S, Arm, Performance, Piece, Pose
from table_controller.simulator.noise import Noise
from table_controller.simulator.optics import SHIFT, Optics, Patch

Skip = Literal["nothing", "stillness", "all but cards"]

_EXPOSURE_S = 1 / 250
_DROPPED_SHARE = 0.02
_STILL_S = 0.8
_READING_S = 0.3
_SWEEP_GLANCES_S = (0.1, 0.4, 0.8)
_JPEG_QUALITY = 80
# A JPEG is at most 65,500 pixels wide.
_RUNS_A_JPEG = 16
_NOISE_LEVELS = 2.0
_NOISE_OFFSET = 6
_TILES_ACROSS = 40
_SHADOW_CELLS_A_TILE = 6
_SHADOW_FALLS_MM = (26, 34)
# A card held 15 cm above the felt, under a camera at 1.7 m.
_RAISED_SCALE = 1.1
_PALEST, _DARKEST = (248, 218, 198), (70, 44, 32)
# Brighter than paper, since a sleeve's stripes shade it.
_PAPER_WHITE = (272, 270, 262)
# By seat; the dealer's white sleeve is the one most like a card.
_SKINS = ((226, 178, 146), (150, 100, 70), (236, 194, 166), (198, 146, 106))
_SLEEVES = ((236, 236, 240), (44, 56, 92), (128, 36, 52), (60, 60, 64), (176, 150, 112), (36, 36, 40))


def frame_times(show: Performance, rng: Random, skip: Skip = "stillness") -> Iterator[float]:
    """Ten frames a second, less those dropped.

    Skipping "stillness" leaves one a second where nothing has moved for a while. Skipping "all but cards"
    leaves one a second except as a card lands or is taken, which is quicker.
    """
    if skip == "all but cards":
        cards = [piece for piece in show.pieces if piece.look in DECK]
        spells = [
            # A card that has been slid stays under the hand for longer than one that is dealt.
            (since_s, since_s + (_STILL_S if slides else _READING_S))
            for card in cards
            for slides, (since_s, _, _) in enumerate(card.rests())
        ]
        glances = [card.taken_s + after_s for card in cards for after_s in _SWEEP_GLANCES_S]
        # On a coarse grid, so that cards swept together share their frames.
        spells += [(at_s, at_s) for at_s in {math.ceil(at_s * 5) / 5 + FRAME_S / 2 for at_s in glances}]
    else:
        paths = [piece.path for piece in show.pieces] + [arm.path for arm in show.arms]
        spells = [(move.start_s, move.end_s + _STILL_S) for path in paths for move in path.moves]
        changes_s = (at_s for piece in show.pieces for at_s in (piece.from_s, piece.until_s))
        spells += [(at_s, at_s + _STILL_S) for at_s in changes_s if at_s < math.inf]
    busy = {
        number
        for start_s, end_s in spells
        for number in range(int(start_s / FRAME_S), int(end_s / FRAME_S) + 1)
    }
    every = 1 if skip == "nothing" else 10
    for number in range(math.ceil(show.start_s / FRAME_S), math.ceil(show.end_s / FRAME_S)):
        if (number in busy or number % every == 0) and rng.random() >= _DROPPED_SHARE:
            yield number * FRAME_S


@dataclass(frozen=True)
class _Drawn:
    """A piece or an arm as last drawn. It is drawn again when its `state` changes."""

    state: object
    patch: Patch
    outline: NDArray[np.int32]
    # Of an arm: each stripe of its sleeve, and its shadow.
    stripes: tuple[tuple[NDArray[np.int32], Colour], ...] = ()
    shadow: NDArray[np.int32] | None = None


class Film:
    def __init__(self, optics: Optics, rules: HouseRules, seed: int, noise: Noise = Noise()) -> None:  # noqa: B008
        """It takes the felt, the hands and the flicker from `noise`, and the lens from `optics`."""
        self._room = noise
        self._optics, self._rng = optics, np.random.default_rng(abs(seed))
        self._design = artwork.DESIGNS[seed % len(artwork.DESIGNS)]
        self._sprite = cache(self._make_sprite)
        self._stack = lru_cache(100)(lambda stack: optics.sprite(stack.from_above(), 2))
        self._tile_px = optics.width_px // _TILES_ACROSS
        self._tiles = (math.ceil(optics.height_px / self._tile_px), _TILES_ACROSS)
        self._gain, self._glare = self._lighting()
        self._table = self._lit(draw_table(optics, rules, noise.felt, self._rng), 0, 0, None)
        self._scene = self._table.copy()
        self._compressed = compress(self._table)
        # One long strip of noise, read from a new place for each frame.
        strip = self._rng.standard_normal(2**18, np.float32) * _NOISE_LEVELS + _NOISE_OFFSET
        self._noise = np.resize(strip.round().clip(0, 255).astype(np.uint8), self._table.size + 2**18)
        self._drawn: dict[Piece | Arm, _Drawn] = {}

    def frame(self, show: Performance | None, now_s: float) -> Pixels:
        """A new picture, BGR. With no `show` the table is bare."""
        drawn = self._everything(show, now_s) if show else {}
        changed = [
            this for old, new in ((self._drawn, drawn), (drawn, self._drawn)) for thing, this in old.items()
            if new.get(thing) is not this
        ]  # fmt: skip
        self._drawn = drawn
        if changed:
            self._redraw(changed)
        start = int(self._rng.integers(2**18))
        noise = self._noise[start : start + self._table.size].reshape(self._table.shape)
        if not self._room.flicker_share:
            return cast(Pixels, cv2.add(self._compressed, noise))
        # Lamps beat against the shutter, so the whole picture swings at their difference in rate.
        gain = 1 + self._room.flicker_share * math.sin(math.tau * self._room.flicker_hz * now_s)
        return cast(Pixels, cv2.addWeighted(self._compressed, gain, noise, 1, 0))

    def _everything(self, show: Performance, now_s: float) -> dict[Piece | Arm, _Drawn]:
        """From the bottom up."""
        lying = [
            (piece, *piece.path.at(now_s)) for piece in show.pieces if piece.from_s <= now_s < piece.until_s
        ]
        drawn: dict[Piece | Arm, _Drawn] = {}
        for piece, pose, moving in sorted(lying, key=lambda each: each[0].layer(now_s, each[2])):
            look = piece.look if now_s >= piece.face_up_s else "back"
            last = self._drawn.get(piece)
            if not last or last.state != (pose, moving, look):
                later = piece.path.at(now_s + _EXPOSURE_S)[0]
                scale = _RAISED_SCALE if now_s < piece.raised_until_s else 1
                sprite = self._stack(piece.stack) if piece.stack else self._sprite(piece.kind, look)
                patch = self._place(sprite, pose, later, scale)
                last = _Drawn((pose, moving, look), patch, _rectangle(patch))
            drawn[piece] = last
        for arm in show.arms:
            pose = arm.path.at(now_s)[0]
            last = self._drawn.get(arm)
            if pose != arm.path.origin:
                drawn[arm] = last if last and last.state == pose else self._arm(arm, pose, now_s)
        return drawn

    def _make_sprite(self, kind: str, look: str) -> Pixels:
        match kind:
            case "card":
                return self._optics.sprite(artwork.card(look, self._design, self._optics.index_mm), 0.9)
            case "chips":
                return self._optics.sprite(artwork.chips(look), 2)
            case "note":
                return self._optics.sprite(artwork.banknote(look), 0.5)
        return self._optics.sprite(artwork.hand(skin_of(int(look), self._room), left=kind == "left hand"))

    def _place(self, sprite: Pixels, pose: Pose, a_moment_later: Pose, scale: float = 1) -> Patch:
        (x, y), (next_x, next_y) = (self._optics.to_px(*each[:2]) for each in (pose, a_moment_later))
        patch = self._optics.place(sprite, pose, (next_x - x, next_y - y), scale)
        self._lit(patch.colours, patch.left, patch.top, patch.through)
        return patch

    def _arm(self, arm: Arm, tip: Pose, now_s: float) -> _Drawn:
        length_mm = math.dist(tip[:2], arm.shoulder[:2])
        back_x, back_y = (
            (arm.shoulder.x_mm - tip.x_mm) / length_mm,
            (arm.shoulder.y_mm - tip.y_mm) / length_mm,
        )

        def at(back_mm: float, side_mm: float, shift_mm: tuple[float, float] = (0, 0)) -> tuple[float, float]:
            x = tip.x_mm + back_x * back_mm + back_y * side_mm + shift_mm[0]
            return x, tip.y_mm + back_y * back_mm - back_x * side_mm + shift_mm[1]

        def stripe(start_mm: float, end_mm: float, near_mm: float, far_mm: float) -> NDArray[np.int32]:
            return self._optics.corners(
                [at(start_mm, -near_mm), at(start_mm, near_mm), at(end_mm, far_mm), at(end_mm, -far_mm)]
            )

        pose = Pose(*at(artwork.FINGERTIPS_MM, 0), math.degrees(math.atan2(-back_x, back_y)))
        later = arm.path.at(now_s + _EXPOSURE_S)[0]
        moved = Pose(pose.x_mm + later.x_mm - tip.x_mm, pose.y_mm + later.y_mm - tip.y_mm)
        kind = "left hand" if arm.seat == 0 and arm.shoulder.x_mm > 900 else "right hand"
        patch = self._place(self._sprite(kind, str(arm.seat % len(_SKINS))), pose, moved)
        red, green, blue = sleeve_of(arm.seat, self._room)
        end_mm = max(length_mm, 260)
        stripes = tuple(
            (stripe(*shape), (round(blue * light), round(green * light), round(red * light)))
            for light, shape in (
                (0.62, (205, end_mm, 41, 60)), (0.78, (205, end_mm, 35, 52)), (0.88, (205, end_mm, 23, 36)),
                (0.7, (172, 208, 34, 36)), (0.92, (174, 205, 31, 33)),
            )
        )  # fmt: skip
        shape = [(15, -25), (15, 25), (70, 48), (end_mm, 64), (end_mm, -64), (70, -48)]
        shadow = self._optics.corners([at(*point, _SHADOW_FALLS_MM) for point in shape])
        fingers = self._optics.corners([at(back, side) for back in (-12, 190) for side in (-72, 72)])
        outline = cv2.convexHull(np.concatenate([shadow, stripes[0][0], fingers])).reshape(-1, 2)
        return _Drawn(tip, patch, cast(NDArray[np.int32], outline), stripes, shadow)

    def _redraw(self, changed: list[_Drawn]) -> None:
        tile, cell = self._tile_px, self._tile_px // _SHADOW_CELLS_A_TILE
        stale = self._cells([each.outline for each in changed], 5)
        dirty = cv2.resize(stale, self._tiles[::-1], interpolation=cv2.INTER_AREA) > 0
        edges = np.argwhere(np.diff(dirty, axis=1, prepend=False, append=False)).reshape(-1, 4).tolist()
        runs = [
            np.s_[row * tile : (row + 1) * tile, start * tile : end * tile] for row, start, _, end in edges
        ]
        for run in runs:
            self._scene[run] = self._table[run]
        arms = [each for each in self._drawn.values() if each.stripes]
        for each in self._drawn.values():
            left, top, right, bottom = (max(0, side // tile) for side in each.patch.bounds)
            if not each.stripes and dirty[top : bottom + 1, left : right + 1].any():
                each.patch.paint(self._scene)
        shadows = self._cells([arm.shadow for arm in arms if arm.shadow is not None], 3)
        light = cv2.cvtColor(255 - shadows // 3, cv2.COLOR_GRAY2BGR)
        for rows, columns in runs:
            cells = np.s_[
                rows.start // cell : rows.stop // cell, columns.start // cell : columns.stop // cell
            ]
            if shadows[cells].any():
                under = self._scene[rows, columns]
                shade = cv2.resize(light[cells], None, fx=cell, fy=cell)[: len(under)]
                cv2.multiply(under, shade, under, 1 / 255)
        for arm in arms:
            arm.patch.paint(self._scene)
            for corners, colour in arm.stripes:
                cv2.fillConvexPoly(self._scene, corners, colour, cv2.LINE_AA, SHIFT)
        self._compress_runs(runs)

    def _compress_runs(self, runs: list[tuple[slice, slice]]) -> None:
        """Laid end to end, since starting the codec costs more than a run's pixels do."""
        for _, alike in groupby(runs, key=lambda run: len(self._scene[run])):
            while batch := list(islice(alike, _RUNS_A_JPEG)):
                strip, left = compress(np.hstack([self._scene[run] for run in batch])), 0
                for rows, columns in batch:
                    right = left + columns.stop - columns.start
                    self._compressed[rows, columns], left = strip[:, left:right], right

    def _cells(self, shapes: list[NDArray[np.int32]], softness: int) -> Pixels:
        """Convex shapes, soft at the edges, on a grid much coarser than the picture."""
        cells = np.zeros([tiles * _SHADOW_CELLS_A_TILE for tiles in self._tiles], np.uint8)
        for corners in shapes:
            cv2.fillConvexPoly(
                cells, corners * _SHADOW_CELLS_A_TILE // self._tile_px, (255,), cv2.LINE_8, SHIFT
            )
        return cast(Pixels, cv2.blur(cells, (softness, softness)))

    def _lighting(self) -> tuple[Pixels, Pixels]:
        """Warm light that fades towards the corners, and a lamp's glare over some of the boxes."""
        y, x = np.mgrid[0:1:54j, 0:1:96j]
        gain = (246 - 150 * ((x - 0.5) ** 2 + 0.6 * (y - 0.42) ** 2))[..., None] * (0.95, 0.985, 1)
        lamp_x, lamp_y = self._rng.uniform(0.25, 0.75), self._rng.uniform(0.5, 0.7)
        glare = np.exp(-(((x - lamp_x) / 0.06) ** 2) - ((y - lamp_y) / 0.09) ** 2)[..., None] * (44, 46, 48)
        size = self._optics.width_px, self._optics.height_px
        return cast(Pixels, cv2.resize(gain.astype(np.uint8), size)), cast(
            Pixels, cv2.resize(glare.astype(np.uint8), size)
        )

    def _lit(self, colours: Pixels, left: int, top: int, through: Pixels | None) -> Pixels:
        """Light `colours` in place. A glossy card glares twice as much as the cloth."""
        height, width, _ = colours.shape
        left = max(0, min(left, self._optics.width_px - width))
        top = max(0, min(top, self._optics.height_px - height))
        here = np.s_[top : top + height, left : left + width]
        glare = self._glare[here]
        if through is not None:
            glare = cast(Pixels, cv2.multiply(glare, cv2.bitwise_not(through), scale=2 / 255))
        return cast(Pixels, cv2.add(cv2.multiply(colours, self._gain[here], scale=1 / 255), glare, colours))


def skin_of(seat: int, room: Noise) -> Colour:
    seat %= len(_SKINS)
    if room.skin is None:
        return _SKINS[seat]
    shade = room.skin if seat == 0 else (room.skin + 0.29 * seat) % 1
    red, green, blue = (round(a + (b - a) * shade) for a, b in zip(_PALEST, _DARKEST, strict=True))
    return red, green, blue


def sleeve_of(seat: int, room: Noise) -> Colour:
    return _PAPER_WHITE if room.are_sleeves_white else _SLEEVES[seat and 1 + seat % (len(_SLEEVES) - 1)]


def compress(picture: Pixels) -> Pixels:
    _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, _JPEG_QUALITY))
    return cast(Pixels, cv2.imdecode(jpeg, cv2.IMREAD_COLOR))


def _rectangle(patch: Patch) -> NDArray[np.int32]:
    left, top, right, bottom = patch.bounds
    return np.array([(left, top), (right, top), (right, bottom), (left, bottom)], np.int32) << SHIFT
