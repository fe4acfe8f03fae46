"""What each pixel of the sketch is doing: when it last changed, and whether it shows bare felt."""

from typing import Any

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame
from table_controller.vision.tracking.plane import Window

_LEAST_CHANGE = 14
_LEAST_DETAIL = 36
_LEAST_NEWS_PIXELS = 4
_SHADOWED = (0.45, 1.4)
_PLAINLY_LIT = (0.75, 1.3)
_REFRESH_S = 1.0
# Something that lies this long on a felt with no cards is part of the table.
_FURNITURE_S = 20.0
_NEIGHBOURS = np.ones((3, 3), np.uint8)

Pixels = Any  # whatever indexes an array: a window's slices, or rows and columns


def alike(pixels: Array, colour: Array, brightness: tuple[float, float] = _SHADOWED) -> Array:
    """Which pixels show this colour, in more or less light."""
    seen, known = pixels.astype(np.float32), colour.astype(np.float32)
    power = np.einsum("...c,...c", known, known) + 1
    light = np.einsum("...c,...c", seen, known) / power
    stray = seen - light[..., None] * known
    allowed = 7 + 0.07 * np.sqrt(power) * light
    same_hue = np.einsum("...c,...c", stray, stray) < allowed * allowed
    return np.asarray(same_hue & (light > brightness[0]) & (light < brightness[1]))


class Scene:
    def __init__(self, sketch: Frame, at_s: float, watched: Array, rest_s: float) -> None:
        """`watched` marks the pixels where a card could count. One that is still for `rest_s` is at rest."""
        self.sketch = sketch
        self.grey = cv2.cvtColor(sketch, cv2.COLOR_BGR2GRAY)
        self.now_s = at_s
        self.watched = watched
        self.rest_s = rest_s
        self.changed_s = np.full(self.grey.shape, at_s)
        self.felt_colour: Array = np.median(sketch[watched] if watched.any() else sketch[0], axis=0)
        self._felt = sketch.copy()
        self._held = self.grey.copy()
        self._last_read = self.grey.copy()
        self._unexamined = np.zeros(self.grey.shape, np.uint8)
        self._least_change = float(_LEAST_CHANGE)
        self._refreshed_s = at_s

    def advance(self, sketch: Frame, at_s: float) -> None:
        self.sketch, self.now_s = sketch, at_s
        self.grey = cv2.cvtColor(sketch, cv2.COLOR_BGR2GRAY)
        # Each pixel is held against its value when it last changed, so that a slow slide adds up.
        difference = cv2.absdiff(self.grey, self._held)
        noise = float(np.median(difference[::12, ::12]))
        self._least_change += 0.1 * (min(max(_LEAST_CHANGE, 5 * noise), 40) - self._least_change)
        changed = cv2.threshold(difference, self._least_change, 1, cv2.THRESH_BINARY)[1]
        if cv2.hasNonZero(changed):
            cv2.copyTo(self.grey, changed, self._held)
            np.putmask(self.changed_s, changed.view(bool), at_s)
            self._unexamined |= changed

    def news(self) -> list[Window]:
        """Where something with print on it has just come to rest, unlike what was last read there."""
        left, top, width, height = cv2.boundingRect(self._unexamined)
        if not width:
            return []
        part = Window(left, top, left + width, top + height).slices
        rested = self._unexamined[part].view(bool) & self.is_still(part)
        self._unexamined[part][rested] = 0
        rested &= self.watched[part] & (cv2.absdiff(self.grey[part], self._last_read[part]) > _LEAST_CHANGE)
        rows, columns = np.divmod(np.flatnonzero(rested), width)
        if not rows.size:
            return []
        pixels = rows + top, columns + left
        bare = self.is_bare(pixels)
        detail = cv2.morphologyEx(self.grey, cv2.MORPH_GRADIENT, _NEIGHBOURS)[pixels]
        printed = ~bare & (detail > _LEAST_DETAIL)
        # An arm's smooth inside is not remembered, so the cards that it passes over need no second reading.
        noted = pixels[0][bare | printed], pixels[1][bare | printed]
        self._last_read[noted] = self.grey[noted]
        return _clusters(pixels[0][printed], pixels[1][printed], self.grey.shape)

    def is_still(self, pixels: Pixels, for_s: float | None = None) -> Array:
        return np.asarray(self.changed_s[pixels] <= self.now_s - (for_s or self.rest_s))

    def is_bare(self, pixels: Pixels, plainly: bool = False) -> Array:
        """The felt or its print; `plainly` leaves out deep shadow, which a sleeve can resemble."""
        seen, brightness = self.sketch[pixels], _PLAINLY_LIT if plainly else _SHADOWED
        return np.asarray(
            alike(seen, self._felt[pixels], brightness) | alike(seen, self.felt_colour, brightness)
        )

    def is_felt_coloured(self, pixels: Pixels) -> Array:
        return alike(self.sketch[pixels], self.felt_colour)

    def is_unprinted(self, pixels: Pixels) -> Array:
        return alike(self._felt[pixels], self.felt_colour)

    def doubt_felt(self, pixels: Pixels) -> None:
        """What the first frame showed here was a card or a chip, not the felt."""
        self._felt[pixels] = self.felt_colour

    def forget(self, window: Window) -> None:
        """A card has left, so an equal one in its very place must count as news."""
        self._last_read[window.slices] = cv2.cvtColor(self._felt[window.slices], cv2.COLOR_BGR2GRAY)

    def is_due_a_refresh(self) -> bool:
        return self.now_s - self._refreshed_s >= _REFRESH_S

    def refresh(self, occupied: Array, has_cards: bool) -> None:
        """Follows slow changes of light, and learns the felt that the first frame did not show."""
        self._refreshed_s = self.now_s
        sample = self.sketch[::6, ::6][self.watched[::6, ::6] & ~occupied[::6, ::6]]
        sample = sample[alike(sample, self.felt_colour)]
        if len(sample) > 50:
            self.felt_colour = np.median(sample, axis=0)
        differs = cv2.cvtColor(cv2.absdiff(self.sketch, self._felt), cv2.COLOR_BGR2GRAY) > 6
        pixels = np.divmod(np.flatnonzero(differs & ~occupied), self.grey.shape[1])
        relit = alike(self.sketch[pixels], self._felt[pixels], _PLAINLY_LIT)
        learnt = (relit | self.is_felt_coloured(pixels)) & self.is_still(pixels, _REFRESH_S)
        if not has_cards:
            learnt |= self.is_still(pixels, _FURNITURE_S)
        pixels = pixels[0][learnt], pixels[1][learnt]
        self._felt[pixels] = self.sketch[pixels]


def _clusters(rows: Array, columns: Array, shape: tuple[int, ...]) -> list[Window]:
    if len(rows) < _LEAST_NEWS_PIXELS:
        return []
    cell_px = 6
    cells = np.zeros((shape[0] // cell_px + 1, shape[1] // cell_px + 1), np.uint8)
    cells[rows // cell_px, columns // cell_px] = 1
    labels = cv2.connectedComponents(cells)[1][rows // cell_px, columns // cell_px]
    windows = []
    for label in np.flatnonzero(np.bincount(labels) >= _LEAST_NEWS_PIXELS):
        ys, xs = rows[labels == label], columns[labels == label]
        windows.append(Window(int(xs.min()), int(ys.min()), int(xs.max()) + 1, int(ys.max()) + 1))
    return windows
