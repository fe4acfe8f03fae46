"""Finds print that has newly come to rest on paper, which is all that is worth reading.

*Ink* is how much darker a pixel is than the brightest ground that encloses it. Shadows leave that unchanged,
and the edges of arms and sleeves have none.
"""

from collections.abc import Callable

import cv2
import numpy as np

from table_controller.vision.frames import Array
from table_controller.vision.tracking.plane import Window
from table_controller.vision.tracking.scene import WHITE, Changes, Pixels, Scene, alike, share

_GROUND = np.ones((7, 7), np.uint8)
_DARKEST_PAPER = 50
_LEAST_INK = 36
_LEAST_NEWS_PIXELS = 3
_CELL_PX = 6


class Ink:
    def __init__(self, scene: Scene) -> None:
        self._scene = scene
        self._ink = self._measure()
        self._changes = Changes(self._ink, scene.now_s)
        self._last_read = self._ink.copy()
        self._unexamined = np.zeros_like(self._ink)

    def advance(self) -> list[Window]:
        """Where ink has just come to rest, unlike what was last read there."""
        scene = self._scene
        self._ink = self._measure()
        self._unexamined |= self._changes.advance(self._ink, scene.now_s, 1.8 * scene.least_change)
        waiting = np.flatnonzero(self._unexamined.view(bool))
        rested = waiting[self._changes.at_s.ravel()[waiting] <= scene.now_s - scene.rest_s]
        self._unexamined.ravel()[rested] = 0
        unlike = np.abs(self._ink.ravel()[rested].astype(int) - self._last_read.ravel()[rested])
        rested = rested[(unlike > _LEAST_INK) & scene.watched.ravel()[rested]]
        if not rested.size:
            return []
        rows, columns = np.divmod(rested, self._ink.shape[1])
        bare, on_paper = scene.is_bare((rows, columns)), self._is_on_paper(rows, columns)
        # A hand is not remembered, so the cards that it passes over need no second reading.
        noted = rested[bare | on_paper]
        self._last_read.ravel()[noted] = self._ink.ravel()[noted]
        news = on_paper & ~bare & (self._ink.ravel()[rested] > _LEAST_INK)
        return _clusters(rows[news], columns[news], self._ink.shape)

    def lying_in(self, window: Window, explained: Array) -> list[Window]:
        """The ink on paper in a window, but for its `explained` pixels."""
        return self._find(window, ~explained, self._scene.is_bare)

    def in_first_frame(self) -> list[Window]:
        """Cards may have been down from the start, and so have been taken for the felt's print."""
        everywhere = Window(0, 0, *self._ink.shape[::-1])
        return self._find(everywhere, self._scene.watched, self._scene.is_felt_coloured)

    def _find(self, window: Window, allowed: Array, is_felt: Callable[[Pixels], Array]) -> list[Window]:
        part = window.slices
        rows, columns = np.nonzero((self._ink[part] > _LEAST_INK) & self._scene.watched[part] & allowed)
        rows, columns = rows + window.top, columns + window.left
        if not rows.size:
            return []
        found = self._is_on_paper(rows, columns) & ~is_felt((rows, columns))
        return _clusters(rows[found], columns[found], self._ink.shape)

    def paper_pixels(self, window: Window) -> int:
        part = window.slices
        return int(np.count_nonzero(self._is_paper(self._scene.sketch[part]) & ~self._scene.is_bare(part)))

    def still_share(self, window: Window) -> float:
        return share(self._changes.at_s[window.slices] <= self._scene.now_s - self._scene.rest_s)

    def still_since_s(self, window: Window) -> float:
        """The last time that more than a stray pixel or two changed there."""
        times_s = np.sort(self._changes.at_s[window.slices], axis=None)
        return float(times_s[times_s <= self._scene.now_s - self._scene.rest_s][-3:][0])

    def forget(self, window: Window) -> None:
        """A card has left, so an equal one in its very place must count as news."""
        self._last_read[window.slices] = 0

    def _measure(self) -> Array:
        grey = self._scene.grey
        ground = cv2.morphologyEx(grey, cv2.MORPH_CLOSE, _GROUND)
        return cv2.divide(cv2.subtract(ground, grey), np.maximum(ground, _DARKEST_PAPER), scale=255)

    def _is_on_paper(self, rows: Array, columns: Array) -> Array:
        scene = self._scene
        top, left = max(0, rows.min() - 6), max(0, columns.min() - 6)
        part = scene.sketch[top : rows.max() + 7, left : columns.max() + 7]
        ground = cv2.morphologyEx(part, cv2.MORPH_CLOSE, _GROUND)[rows - top, columns - left]
        return self._is_paper(ground)

    def _is_paper(self, colours: Array) -> Array:
        """Until a card has shown what paper looks like in this light, anything but the felt will do."""
        scene = self._scene
        is_white = alike(colours, WHITE, (0.55, 2))
        if scene.paper_colour is None:
            return np.asarray(is_white | ~alike(colours, scene.felt_colour, (0, 1.2)))
        return np.asarray(is_white | alike(colours, scene.paper_colour, (0.5, 2)))


def _clusters(rows: Array, columns: Array, shape: tuple[int, ...]) -> list[Window]:
    if len(rows) < _LEAST_NEWS_PIXELS:
        return []
    cells = np.zeros((shape[0] // _CELL_PX + 1, shape[1] // _CELL_PX + 1), np.uint8)
    cells[rows // _CELL_PX, columns // _CELL_PX] = 1
    labels = cv2.connectedComponents(cells)[1][rows // _CELL_PX, columns // _CELL_PX]
    windows = []
    for label in np.flatnonzero(np.bincount(labels) >= _LEAST_NEWS_PIXELS):
        ys, xs = rows[labels == label], columns[labels == label]
        windows.append(Window(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1))
    return windows
