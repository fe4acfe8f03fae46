"""Chooses which parts of a frame the reader sees, and keeps the indices that lie still."""

import cmath
from dataclasses import dataclass
from itertools import product
from typing import Protocol

from table_controller.vision.frames import Frame
from table_controller.vision.reader import Index
from table_controller.vision.tracking.deck import Corner, Deck
from table_controller.vision.tracking.plane import Plane, Window, window_round
from table_controller.vision.tracking.scene import Scene
from table_controller.vision.tracking.track import index_window

# The reader searches a larger picture at less than its full resolution.
_TILE_PX = 1280
_TILE_STEP_PX = 960
# An index nearer than this to a crop's edge may have lost its suit.
_EDGE_GLYPHS = 2.0
_MOST_MOVING_SHARE = 0.1
_SECOND_LOOK_S = 0.3
_MOST_SECOND_LOOKS = 32


class IndexReader(Protocol):
    def read_indices(self, bgr: Frame, glyph_px: float | None = None) -> list[Index]: ...


@dataclass(frozen=True)
class _SecondLook:
    window: Window
    asked_s: float


class Looker:
    def __init__(self, reader: IndexReader, plane: Plane, scene: Scene, deck: Deck) -> None:
        self._reader, self._plane, self._scene, self._deck = reader, plane, scene, deck
        # Cards may be down already.
        self._second_looks = [_SecondLook(Window(0, 0, *plane.sketch_size), scene.now_s - 10)]
        self._first_s = scene.now_s
        self.has_seen_everything = False

    def look(self, frame: Frame, wanted: list[Window]) -> list[Corner]:
        """Reads what has just come to rest, and the `wanted` parts of the sketch."""
        news = self._scene.news()
        again = self._due_second_looks()
        for window in news:
            self.look_again(window)
        corners = []
        for crop in _merged([self._crop(window) for window in (*news, *wanted, *again)]):
            corners += self._read(frame, crop, any(crop.touches(self._crop(window)) for window in again))
        distinct: list[Corner] = []
        for corner in sorted(corners, key=lambda corner: -corner.confidence):
            if not any(abs(corner.at - other.at) < 0.5 * corner.glyph for other in distinct):
                distinct.append(corner)
        return distinct

    def look_again(self, window: Window) -> None:
        """One more look, at every scale and once the hand has gone, finds what a quick one missed."""
        for other in [look for look in self._second_looks if look.window.touches(window)]:
            if self.has_seen_everything:
                self._second_looks.remove(other)
                window = window.union(other.window)
        if len(self._second_looks) < _MOST_SECOND_LOOKS:
            self._second_looks.append(_SecondLook(window, self._scene.now_s))

    def _due_second_looks(self) -> list[Window]:
        scene = self._scene
        if scene.now_s - self._first_s < scene.rest_s:
            return []
        self.has_seen_everything = True
        due = [
            look
            for look in self._second_looks
            if (waited_s := scene.now_s - look.asked_s) >= _SECOND_LOOK_S
            and (waited_s > 1.0 or scene.is_still(look.window.slices, 0.15).mean() > 0.98)
        ]
        self._second_looks = [look for look in self._second_looks if look not in due]
        return [look.window for look in due]

    def _crop(self, window: Window) -> Window:
        plane, deck = self._plane, self._deck
        corners = product((window.left, window.right), (window.top, window.bottom))
        outline = [plane.from_sketch(x, y) for x, y in corners]
        if deck.glyph is None:
            margin_px = max(plane.frame_size) / (12 if plane.is_true_to_scale else 4)
        else:
            margin_px = plane.frame_px(_EDGE_GLYPHS * deck.glyph + 0.6 * deck.reach, sum(outline) / 4)
        return window_round(map(plane.to_frame, outline), margin_px, plane.frame_size)

    def _read(self, frame: Frame, crop: Window, at_every_scale: bool) -> list[Corner]:
        plane, glyph_px = self._plane, None
        if self._deck.glyph is not None and plane.is_true_to_scale and not at_every_scale:
            middle = plane.from_frame((crop.left + crop.right) / 2, (crop.top + crop.bottom) / 2)
            glyph_px = plane.frame_px(self._deck.glyph, middle)
        corners = []
        for tile in _tiles(crop):
            for index in self._reader.read_indices(frame[tile.slices], glyph_px):
                if self._is_whole(index, tile) and self._is_at_rest(corner := self._corner(index, tile)):
                    corners.append(corner)
        return corners

    def _is_whole(self, index: Index, tile: Window) -> bool:
        width, height = self._plane.frame_size
        x, y, edge_px = tile.left + index.x, tile.top + index.y, _EDGE_GLYPHS * index.size_px
        needed = window_round([(x, y)], edge_px, (width, height))
        return 0 <= x < width and 0 <= y < height and tile.union(needed) == tile

    def _corner(self, index: Index, tile: Window) -> Corner:
        def on_plane(point: complex) -> complex:
            return self._plane.from_frame(tile.left + point.real, tile.top + point.imag)

        at = complex(index.x, index.y)
        foot = on_plane(at + cmath.rect(index.size_px, index.angle)) - on_plane(at)
        centre = on_plane(complex(index.centre_x, index.centre_y))
        return Corner(index.card, index.confidence, on_plane(at), foot / abs(foot), abs(foot), centre)

    def _is_at_rest(self, corner: Corner) -> bool:
        window = index_window(corner, self._plane)
        if not window.area or not self._scene.watched[window.slices].all():
            return False
        return bool(self._scene.is_still(window.slices).mean() >= 1 - _MOST_MOVING_SHARE)


def _merged(crops: list[Window]) -> list[Window]:
    """Joins crops wherever one reading costs little more than two."""
    merged: list[Window] = []
    for crop in sorted((crop for crop in crops if crop.area), key=lambda crop: -crop.area):
        for number, other in enumerate(merged):
            if crop.touches(other) and crop.union(other).area < 1.2 * (crop.area + other.area):
                merged[number] = crop.union(other)
                break
        else:
            merged.append(crop)
    return merged


def _tiles(crop: Window) -> list[Window]:
    """The crop itself, for large cards; and, if the reader would shrink it, its parts for small ones."""
    if max(crop.right - crop.left, crop.bottom - crop.top) <= _TILE_PX:
        return [crop]

    def starts(first: int, last: int) -> set[int]:
        return {max(first, min(start, last - _TILE_PX)) for start in range(first, last, _TILE_STEP_PX)}

    corners = product(sorted(starts(crop.left, crop.right)), sorted(starts(crop.top, crop.bottom)))
    return [
        crop,
        *(Window(x, y, min(x + _TILE_PX, crop.right), min(y + _TILE_PX, crop.bottom)) for x, y in corners),
    ]
