"""Describes how a chip's edge looks, in numbers that do not depend on how the chip was turned.

The edge's log colours are sorted along several directions in colour space, and a few quantiles of each are
kept. A change of light multiplies each colour, and so only adds to these numbers. A design is then a normal
distribution, which is widened along the directions in which light moves it.
"""

from collections.abc import Sequence

import numpy as np

from table_controller.vision.reader.crops import Floats

# Added before the logarithm, which would otherwise magnify the noise in black.
DARK = 20
# Brightness counts for less than hue, since shade changes it.
_BRIGHTNESS = np.full(3, 0.5 / 3)
_HUES = np.array([(0, -1, 1), (-1, 0, 1), (-1, 1, 0), (-1, 0.5, 0.5), (0.5, -1, 0.5), (0.5, 0.5, -1)]) * 0.7
_DIRECTIONS = np.vstack([_BRIGHTNESS, _HUES, _HUES[:3] * 0.7 + _BRIGHTNESS, _HUES[:3] * 0.7 - _BRIGHTNESS])
# The very ends are left out, since a neighbour of another colour bleeds into them.
_QUANTILES = np.array([0.15, 0.28, 0.43, 0.57, 0.72, 0.85])
# What a log gain of blue, green or red adds to a look.
_SORTED = len(_DIRECTIONS) * len(_QUANTILES)
LIGHT = np.vstack([np.repeat(_DIRECTIONS, len(_QUANTILES), 0), np.zeros((6, 3))])
# An end's own mean is drawn towards the rest's, as if by so many more samples.
END_DOUBT = 1.0
# Standard deviations of what enrolment does not show: noise, contrast, and the light of another place.
NOISE, CONTRAST, SHADE, CAST = 0.06, 0.08, 0.08, 0.035
# The same for a light that has changed.
NEW_SHADE, NEW_CAST = 0.5, 0.18


def looks(edges: Floats) -> Floats:
    """A row for each chip. It is NaN if nothing of the chip shows."""
    colours = np.log(edges + DARK) @ _DIRECTIONS.T
    ordered = np.sort(colours.reshape(len(edges), -1, len(_DIRECTIONS)), 1)
    places = (np.isfinite(ordered[..., 0]).sum(1)[:, None] * _QUANTILES).astype(int)
    picked = np.take_along_axis(ordered, places[..., None], 1).transpose(0, 2, 1).reshape(len(edges), -1)
    # Sorting loses a band that runs round the edge, so its middle is also held against its rims.
    steps = np.diff(np.log(edges + DARK), axis=1)
    bands = np.nansum(steps, 2) / np.isfinite(steps).sum(2).clip(1)
    return np.hstack([picked, bands.reshape(len(edges), -1)])


def _light(shade: float, cast: float) -> Floats:
    return np.asarray(shade**2 * np.ones((3, 3)) + cast**2 * np.eye(3))


def _ends(counts: Sequence[int]) -> Floats:
    """For each chip of stacks so tall, whether it is the bottom one, and whether the top one."""
    return np.array([(level == 0, level == count - 1) for count in counts for level in range(count)], float)


class Spread:
    """The looks of one design, from the edges of sample stacks.

    The felt tints a stack's bottom chip, and its face bleeds into the top one, so those have their own means.
    """

    def __init__(self, stacks: Sequence[Floats]) -> None:
        edges = np.concatenate(stacks)
        turns = edges.shape[2]
        # A part of an edge stands for a chip that is turned otherwise, or half hidden.
        parts = (
            slice(None),
            slice(turns * 3 // 5),
            slice(turns * 2 // 5, None),
            slice(turns // 5, -turns // 5),
        )
        samples = np.concatenate([looks(edges[:, :, part]) for part in parts])
        ends = np.tile(_ends(list(map(len, stacks))), (len(parts), 1))
        self._mean = samples[~ends.any(1)].mean(0)
        self._at_ends = ends.T @ (samples - self._mean) / (ends.sum(0)[:, None] + END_DOUBT * len(parts))
        samples = samples - ends @ self._at_ends
        by_direction = self._mean[:_SORTED].reshape(len(_DIRECTIONS), -1)
        contrast = np.append(by_direction - by_direction.mean(1, keepdims=True), self._mean[_SORTED:])
        colour = self._mean - LIGHT @ np.ones(3) * (by_direction[0].mean() / _BRIGHTNESS.sum())
        own = np.cov(samples.T) * 1.5 + NOISE**2 * np.eye(len(LIGHT))
        own += CONTRAST**2 * (np.outer(contrast, contrast) + np.outer(colour, colour) / 2)
        self._usual, self._relit = (
            np.linalg.inv(own + LIGHT @ _light(*spread) @ LIGHT.T)
            for spread in ((SHADE, CAST), (NEW_SHADE, NEW_CAST))
        )

    def distances(self, seen: Floats, in_any_light: bool = False) -> Floats:
        """How far each look of a stack, from the bottom up, is from this design in standard deviations."""
        apart = seen - self._mean - _ends([len(seen)]) @ self._at_ends
        return np.asarray(np.sqrt(((apart @ (self._relit if in_any_light else self._usual)) * apart).sum(1)))

    def light(self, look: Floats) -> Floats:
        """The log gains of blue, green and red that best explain a chip of this design."""
        return np.asarray(_light(NEW_SHADE, NEW_CAST) @ LIGHT.T @ self._relit @ (look - self._mean))


def relit(edges: Floats, light: Floats) -> Floats:
    """The edges under a light with these log gains."""
    return np.asarray(edges * np.exp(light))
