"""Chooses which parts of a frame the reader sees, and keeps the indices that lie still."""

import cmath
from dataclasses import dataclass
from itertools import product

import cv2

from table_controller.vision.frames import Frame
from table_controller.vision.reader import CardReader, Index, handedness
from table_controller.vision.tracking.deck import Corner, Deck, Pose
from table_controller.vision.tracking.ink import Ink
from table_controller.vision.tracking.overhead import Overhead
from table_controller.vision.tracking.plane import Plane, Window, window_round
from table_controller.vision.tracking.scene import Scene, share
from table_controller.vision.tracking.track import index_window

# The reader keeps the memory that its largest picture took, so a live table gives it none larger than this.
_TILE_PX = 800
_TILE_STEP_PX = 600
# An index nearer than this to a crop's edge may have lost its suit.
_EDGE_GLYPHS = 2.0
_MOST_MOVING_SHARE = 0.1
_SETTLING_S = 0.15
_SECOND_LOOK_S = 0.25
_LOOKS = 3
_LEAST_PAPER_SQUARE_REACHES = 0.4
_MOST_SECOND_LOOKS = 32
# Weights of evidence. The most is capped, so that a camera that is set to mirror later is still noticed.
_MIRRORED, _RIGHT_WAY_ROUND, _MOST_HANDEDNESS = -16.0, 20.0, 50.0


@dataclass(frozen=True)
class _SecondLook:
    window: Window
    asked_s: float
    number: int = 1


class Looker:
    def __init__(
        self, reader: CardReader, plane: Plane, overhead: Overhead, scene: Scene, deck: Deck
    ) -> None:
        self.ink = Ink(scene)
        self.has_seen_everything = False
        self._reader, self._plane, self._scene, self._deck = reader, plane, scene, deck
        self._overhead = overhead
        # The weight of evidence that the picture is the right way round, and not a mirror image.
        self._handedness = 0.0
        self._second_looks: list[_SecondLook] = []
        self._first_s = self._news_s = scene.now_s
        self._settling: list[Window] = []

    @property
    def is_mirrored(self) -> bool:
        return self._handedness < _MIRRORED

    def look(self, frame: Frame, wanted: list[Window], known: list[Pose]) -> list[Corner]:
        """Reads what has just come to rest, the `wanted` windows, and print on no `known` card."""
        news = list(filter(self._has_paper, self.ink.advance()))
        quick, thorough = self._second_look(known)
        if self._scene.now_s - self._news_s < _SETTLING_S:
            quick += self._settling
        self._settling = []
        for window in news:
            self._news_s = self._scene.now_s
            self.look_again(window)
        if not self.has_seen_everything and self._scene.now_s - self._first_s >= self._scene.rest_s:
            self.has_seen_everything = True
            thorough += self.ink.in_first_frame()
        corners = []
        for windows, at_every_scale in (([*news, *wanted, *quick], False), (thorough, True)):
            for crop in _merged([self._crop(window, at_every_scale) for window in windows]):
                corners += self._read(frame, crop, at_every_scale)
        distinct: list[Corner] = []
        for corner in sorted(corners, key=lambda corner: -corner.confidence):
            if not any(abs(corner.at - other.at) < 0.5 * corner.glyph for other in distinct):
                distinct.append(corner)
        return distinct

    def look_again(self, window: Window) -> None:
        """Once the hand has gone, print there that no card explains is read again."""
        for other in [look for look in self._second_looks if look.window.touches(window)]:
            self._second_looks.remove(other)
            window = window.union(other.window)
        if len(self._second_looks) < _MOST_SECOND_LOOKS:
            self._second_looks.append(_SecondLook(window, self._scene.now_s))

    def _second_look(self, known: list[Pose]) -> tuple[list[Window], list[Window]]:
        """What to read at the deck's scale, and what at every scale, as the deck may have been changed."""
        scene = self._scene
        quick: list[Window] = []
        thorough: list[Window] = []
        for look in list(self._second_looks):
            waits = (scene.now_s - look.asked_s) / (_SECOND_LOOK_S * look.number)
            if waits < 1 or (waits < 4 and share(scene.is_still(look.window.slices, 0.15)) < 0.98):
                continue
            self._second_looks.remove(look)
            explained = self._plane.fill((pose.outline(1.1) for pose in known), look.window)
            unexplained = list(filter(self._has_paper, self.ink.lying_in(look.window, explained)))
            (thorough if look.number == 2 else quick).extend(unexplained)
            if unexplained and look.number < _LOOKS:
                self._second_looks.append(_SecondLook(look.window, scene.now_s, look.number + 1))
        return quick, thorough

    def _has_paper(self, window: Window) -> bool:
        """Whether there is more white round the print than a chip has."""
        if self._deck.glyph is None:
            return True
        reach_px = self._plane.sketch_px(self._deck.reach, self._plane.from_sketch(window.left, window.top))
        corners = (window.left, window.top), (window.right, window.bottom)
        around = window_round(corners, 0.5 * reach_px, self._plane.sketch_size)
        return self.ink.paper_pixels(around) > _LEAST_PAPER_SQUARE_REACHES * reach_px**2

    def _crop(self, window: Window, is_ample: bool) -> Window:
        overhead, deck = self._overhead, self._deck
        outline = overhead.outline(window)
        if deck.glyph is None:
            # The layout's scale is not trusted yet: it may be the default one, on any picture.
            margin_px = (1 / 8 if is_ample else 1 / 25) * max(overhead.size)
        else:
            # To guess a card's centre, the reader must see the card.
            margin = (_EDGE_GLYPHS + 0.5) * deck.glyph + is_ample * deck.reach
            margin_px = overhead.px(margin, overhead.middle(window_round(outline, 0, overhead.size)))
        return window_round(outline, margin_px, overhead.size)

    def _read(self, frame: Frame, crop: Window, at_every_scale: bool) -> list[Corner]:
        overhead, glyph_px = self._overhead, None
        if self._deck.glyph is not None and not at_every_scale:
            glyph_px = overhead.px(self._deck.glyph, overhead.middle(crop))
        corners = []
        for tile in _tiles(crop):
            for index in self._unmirrored(overhead.cut(frame, tile), glyph_px, at_every_scale):
                if self._is_whole(index, tile) and self._is_at_rest(corner := self._corner(index, tile)):
                    corners.append(corner)
        return corners

    def _unmirrored(self, picture: Frame, glyph_px: float | None, is_thorough: bool) -> list[Index]:
        """The indices, unless the picture reads better in a mirror, where a 9 can pass for a queen."""
        indices = self._reader.read_indices(picture, glyph_px)
        weight = handedness(indices)
        if self._handedness < _RIGHT_WAY_ROUND or (is_thorough and not weight):
            weight -= handedness(self._reader.read_indices(cv2.flip(picture, 1), glyph_px))
        self._handedness = min(self._handedness + weight, _MOST_HANDEDNESS)
        return indices if weight >= 0 else []

    def _is_whole(self, index: Index, tile: Window) -> bool:
        width, height = self._overhead.size
        x, y, edge_px = tile.left + index.x, tile.top + index.y, _EDGE_GLYPHS * index.size_px
        needed = window_round([(x, y)], edge_px, (width, height))
        return 0 <= x < width and 0 <= y < height and tile.union(needed) == tile

    def _corner(self, index: Index, tile: Window) -> Corner:
        def on_plane(point: complex) -> complex:
            return self._overhead.from_pixels(tile.left + point.real, tile.top + point.imag)

        at = complex(index.x, index.y)
        foot = on_plane(at + cmath.rect(index.size_px, index.angle)) - on_plane(at)
        centre = on_plane(complex(index.centre_x, index.centre_y))
        place = on_plane(at), foot / abs(foot), abs(foot), centre, centre
        return Corner(index.card, index.confidence, *place, others=index.others)

    def _is_at_rest(self, corner: Corner) -> bool:
        window = index_window(corner, self._plane)
        if not window.area or not self._scene.watched[window.slices].all():
            return False
        moving_share = 1 - self.ink.still_share(window)
        if _MOST_MOVING_SHARE < moving_share < 0.5 and corner.confidence > 0.9:
            # Too little of it has yet to stop for that to count as news.
            self._settling.append(window)
        return moving_share <= _MOST_MOVING_SHARE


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
    def starts(first: int, last: int) -> list[int]:
        return sorted({max(first, min(at, last - _TILE_PX)) for at in range(first, last, _TILE_STEP_PX)})

    corners = product(starts(crop.left, crop.right), starts(crop.top, crop.bottom))
    return [Window(x, y, min(x + _TILE_PX, crop.right), min(y + _TILE_PX, crop.bottom)) for x, y in corners]
