"""Follows where the camera points, by landmarks in the felt's print."""

import cv2
import numpy as np

from table_controller.vision.frames import Array

_GRID = (4, 3)
_LANDMARKS_PER_CELL = 10
_LEAST_LANDMARKS = 16
_LEAST_CELLS = 3
_LEAST_FOUND_SHARE = 0.25
# Below this a shift is noise, and is not worth the blur of correcting it.
_LEAST_SHIFT_PX = 0.3
_RECHECK_S = 2.0
_FOLLOWING = (cv2.TERM_CRITERIA_COUNT | cv2.TERM_CRITERIA_EPS, 15, 0.03)


class Aim:
    def __init__(self, reference: Array, usable: Array) -> None:
        """`reference` is the grey sketch from the right aim; `usable`, where it shows fixed things."""
        self.reference, self.usable = reference, usable
        self.shift: Array | None = None
        self.is_lost = False
        self.found_share = 1.0
        self._landmarks, cells = _landmarks(reference, usable)
        self.has_landmarks = len(self._landmarks) >= _LEAST_LANDMARKS and cells >= _LEAST_CELLS
        steps = np.arange(-2, 3)
        xs, ys = self._landmarks.astype(int).T
        self._patches = (ys[:, None, None] + steps[:, None], xs[:, None, None] + steps)
        self._last_patches = reference[self._patches].astype(np.int16)
        self._checked_s = -np.inf

    @property
    def shift_px(self) -> float:
        """The furthest that any landmark has moved."""
        return self._furthest_px(self.shift, None)

    def follow(self, grey: Array, at_s: float) -> None:
        """Takes the sketch before it is steadied. Searches only when many landmarks change at once."""
        if not self.has_landmarks:
            return
        patches = grey[self._patches].astype(np.int16)
        flicker = np.median((self._last_patches.sum(axis=(1, 2)) + 1) / (patches.sum(axis=(1, 2)) + 1))
        stirred_share = (np.abs(patches * flicker - self._last_patches).mean(axis=(1, 2)) > 4).mean()
        if stirred_share < 0.35 and at_s - self._checked_s < (0.2 if self.is_lost else _RECHECK_S):
            return
        self._last_patches, self._checked_s = patches, at_s
        shift = self._search(grey)
        self.is_lost = shift is None
        if shift is not None and self._furthest_px(shift, self.shift) > _LEAST_SHIFT_PX:
            self.shift = shift if self._furthest_px(shift, None) > _LEAST_SHIFT_PX else None

    def _search(self, grey: Array) -> Array | None:
        # Pixel by pixel, since cards and white sleeves would shift the picture's own median.
        gain = float(np.median((self.reference[::8, ::8] + 1.0) / (grey[::8, ::8] + 1.0)))
        relit = cv2.convertScaleAbs(grey, alpha=gain)
        best, self.found_share = None, 0.0
        # Arms mislead the coarse levels, so they are tried only if the landmarks are not where they were.
        for levels in (0, 3):
            found, status, errors = cv2.calcOpticalFlowPyrLK(
                self.reference,
                relit,
                self._landmarks,
                self._moved(self.shift),
                winSize=(13, 13),
                maxLevel=levels,
                criteria=_FOLLOWING,
                flags=cv2.OPTFLOW_USE_INITIAL_FLOW,
            )
            good = (status.ravel() == 1) & (errors.ravel() < 14)
            if good.sum() >= 6:
                shift, agreeing = cv2.estimateAffinePartial2D(
                    self._landmarks[good], found[good], ransacReprojThreshold=0.7
                )
                if (found_share := float(agreeing.sum()) / len(self._landmarks)) > self.found_share:
                    best, self.found_share = shift, found_share
            if self.found_share > 0.55:
                break
        return best if self.found_share >= _LEAST_FOUND_SHARE else None

    def _moved(self, shift: Array | None) -> Array:
        moved = self._landmarks if shift is None else self._landmarks @ shift[:, :2].T + shift[:, 2]
        return np.array(moved, np.float32)

    def _furthest_px(self, first: Array | None, second: Array | None) -> float:
        return float(np.hypot(*(self._moved(first) - self._moved(second)).T).max(initial=0))


def _landmarks(grey: Array, usable: Array) -> tuple[Array, int]:
    """Strong corners from all over the picture, and the number of its cells that have some."""
    height, width = grey.shape
    allowed = np.zeros(grey.shape, np.uint8)
    allowed[8:-8, 8:-8] = usable[8:-8, 8:-8]
    allowed[cv2.cornerMinEigenVal(grey, 5) < 4e-4] = 0
    corners = cv2.goodFeaturesToTrack(grey, 600, 0.01, 7, mask=allowed, blockSize=5)
    cells: dict[tuple[int, int], list[Array]] = {}
    for corner in [] if corners is None else corners.reshape(-1, 2):
        cells.setdefault((corner[0] * _GRID[0] // width, corner[1] * _GRID[1] // height), []).append(corner)
    chosen = [corner for cell in cells.values() for corner in cell[:_LANDMARKS_PER_CELL]]
    return np.array(chosen, np.float32).reshape(-1, 2), len(cells)
