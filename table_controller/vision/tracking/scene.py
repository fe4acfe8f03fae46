"""What each pixel of the sketch is doing: when it last changed, and whether it shows bare felt."""

from collections import deque
from typing import Any

import cv2
import numpy as np

from table_controller.vision.frames import Array, Frame

_LEAST_CHANGE = 14
_SHADOWED = (0.45, 1.4)
_PLAINLY_LIT = (0.75, 1.3)
_REFRESH_S = 1.0
# A change of light that is greater or slower than this is followed, not taken out.
_MOST_FLICKER, _FLICKER_S = 0.15, 3.0
# A pixel that is still for this long is at rest.
REST_S = 0.06
_PAST_S, _PAST_STEP_S = 3.0, 0.09
# Something that lies this long on a felt with no cards is part of the table.
_FURNITURE_S = 20.0

WHITE = np.full(3, 200)

Pixels = Any  # whatever indexes an array: a window's slices, or rows and columns


def alike(pixels: Array, colour: Array, brightness: tuple[float, float] = _SHADOWED) -> Array:
    """Which pixels show this colour, in more or less light."""
    seen, known = pixels.astype(np.float32), colour.astype(np.float32)
    ones = np.ones(3, np.float32)
    power = (known * known) @ ones + 1
    light = (seen @ known if known.ndim == 1 else (seen * known) @ ones) / power
    lit_power = light * light * power
    allowed = 7 + 0.07 * np.sqrt(lit_power)
    is_same_hue = (seen * seen) @ ones - lit_power < allowed * allowed
    return np.asarray(is_same_hue & (light > brightness[0]) & (light < brightness[1]))


def share(flags: Array) -> float:
    return int(np.count_nonzero(flags)) / flags.size if flags.size else 0.0


class Changes:
    """When each pixel of a picture last changed."""

    def __init__(self, picture: Array, at_s: float) -> None:
        self.at_s = np.full(picture.shape, at_s)
        # A pixel is held against its value when it last changed, so that a slow slide adds up.
        self.held = picture.copy()

    def advance(self, picture: Array, at_s: float, least: float) -> Array:
        changed = cv2.threshold(cv2.absdiff(picture, self.held), least, 1, cv2.THRESH_BINARY)[1]
        if cv2.hasNonZero(changed):
            cv2.copyTo(picture, changed, self.held)
            self.at_s.ravel()[np.flatnonzero(changed.view(bool))] = at_s
        return changed


class Scene:
    def __init__(self, sketch: Frame, at_s: float, watched: Array) -> None:
        """`watched` marks the pixels where a card could count."""
        self.sketch = sketch
        self.grey = cv2.cvtColor(sketch, cv2.COLOR_BGR2GRAY)
        self.now_s = at_s
        self.watched = watched
        self.rest_s = REST_S
        # The last few seconds' sketches, each with its time.
        self.past: deque[tuple[float, Frame]] = deque()
        self.least_change = float(_LEAST_CHANGE)
        self.felt_colour: Array = np.median(sketch[watched] if watched.any() else sketch[0], axis=0)
        self.paper_colour: Array | None = None
        self._felt = sketch.copy()
        self._changes = Changes(self.grey, at_s)
        self._refreshed_s = at_s
        self._usual_levels = self._levels(sketch)

    def advance(self, sketch: Frame, at_s: float) -> None:
        if not self.past or self.now_s - self.past[-1][0] >= _PAST_STEP_S:
            self.past.append((self.now_s, self.sketch))
        while self.past and self.past[0][0] < at_s - _PAST_S:
            self.past.popleft()
        self.sketch, self.now_s = self._without_flicker(sketch, at_s - self.now_s), at_s
        self.grey = cv2.cvtColor(self.sketch, cv2.COLOR_BGR2GRAY)
        differences = np.sort(cv2.absdiff(self.grey[::16, ::16], self._changes.held[::16, ::16]), axis=None)
        noise = float(differences[len(differences) // 2])
        self.least_change += 0.1 * (min(max(_LEAST_CHANGE, 5 * noise), 40) - self.least_change)
        self._changes.advance(self.grey, at_s, self.least_change)

    def _without_flicker(self, sketch: Frame, step_s: float) -> Frame:
        """Lamps that beat against the shutter would keep whatever is white from ever seeming still."""
        levels = self._levels(sketch)
        gain = float(np.median(levels / self._usual_levels)) if levels.size else 1.0
        is_flicker = abs(gain - 1) < _MOST_FLICKER
        self._usual_levels += (levels - self._usual_levels) * (
            min(1, step_s / _FLICKER_S) if is_flicker else 1
        )
        return cv2.convertScaleAbs(sketch, alpha=1 / gain) if is_flicker and abs(gain - 1) > 0.01 else sketch

    def _levels(self, sketch: Frame) -> Array:
        return np.asarray(sketch[::10, ::10][self.watched[::10, ::10]] @ np.ones(3) + 1)

    def last_change_s(self, pixels: Pixels) -> float:
        return float(self._changes.at_s[pixels].max(initial=-np.inf))

    def is_still(self, pixels: Pixels, for_s: float | None = None) -> Array:
        return np.asarray(self._changes.at_s[pixels] <= self.now_s - (for_s or self.rest_s))

    def is_bare(self, pixels: Pixels, plainly: bool = False) -> Array:
        """The felt or its print; `plainly` leaves out deep shadow, which a sleeve can resemble."""
        seen, brightness = self.sketch[pixels], _PLAINLY_LIT if plainly else _SHADOWED
        as_before = alike(seen, self._felt[pixels], brightness)
        return np.asarray(as_before | alike(seen, self.felt_colour, brightness))

    def is_felt_coloured(self, pixels: Pixels) -> Array:
        return alike(self.sketch[pixels], self.felt_colour)

    def is_unprinted(self, pixels: Pixels) -> Array:
        return alike(self._felt[pixels], self.felt_colour)

    def doubt_felt(self, pixels: Pixels) -> None:
        """What the first frame showed here was a card or a chip, not the felt."""
        self._felt[pixels] = self.felt_colour

    def is_due_a_refresh(self) -> bool:
        return self.now_s - self._refreshed_s >= _REFRESH_S

    def refresh(self, occupied: Array, has_cards: bool) -> None:
        """Follows changes of light, and learns the felt that the first frame did not show."""
        self._refreshed_s = self.now_s
        self._follow_light(self.watched & ~occupied)
        differs = cv2.cvtColor(cv2.absdiff(self.sketch, self._felt), cv2.COLOR_BGR2GRAY) > 6
        differs &= ~occupied & self.is_still(np.s_[:], _REFRESH_S)
        pixels = np.divmod(np.flatnonzero(differs), self.grey.shape[1])
        learnt = alike(self.sketch[pixels], self._felt[pixels], _PLAINLY_LIT) | self.is_felt_coloured(pixels)
        if not has_cards:
            learnt |= self.is_still(pixels, _FURNITURE_S)
        pixels = pixels[0][learnt], pixels[1][learnt]
        self._felt[pixels] = self.sketch[pixels]

    def _follow_light(self, open_felt: Array) -> None:
        """A change of exposure or white balance shows as one gain on most of the felt."""
        sparse = np.s_[::10, ::10]
        chosen = open_felt[sparse] & self.is_unprinted(sparse) & self.is_still(sparse, 0.3)
        if chosen.sum() < 50:
            return
        now, before = self.sketch[sparse][chosen] + 4.0, self._felt[sparse][chosen] + 4.0
        gain = np.median(now / before, axis=0)
        if np.abs(gain - 1).max() > 0.06 and share(alike(now, before * gain, (0.9, 1.1))) > 0.6:
            self._felt = (self._felt * gain).clip(0, 255).astype(np.uint8)
            self.felt_colour = self.felt_colour * gain
            self.paper_colour = None
        elif (felt_coloured := alike(now - 4, self.felt_colour)).sum() >= 50:
            self.felt_colour = np.median(now[felt_coloured] - 4, axis=0)
