"""Describes how a chip's edge looks, in numbers that do not depend on how the chip was turned.

The edge's log colours are sorted along several directions in colour space, and a few quantiles of each are
kept. A change of light multiplies each colour, and so only adds to these numbers. A design is then a normal
distribution, which is widened along the directions in which light moves it.
"""

import numpy as np

from table_controller.vision.reader.crops import Floats

# Added before the logarithm, which would otherwise magnify the noise in black.
DARK = 20
# Brightness counts for less than hue, since shade changes it.
_BRIGHTNESS = np.full(3, 0.5 / 3)
_HUES = np.array([(0, -1, 1), (-1, 0, 1), (-1, 1, 0), (-1, 0.5, 0.5), (0.5, -1, 0.5), (0.5, 0.5, -1)]) * 0.7
_DIRECTIONS = np.vstack([_BRIGHTNESS, _HUES, _HUES[:3] * 0.7 + _BRIGHTNESS, _HUES[:3] * 0.7 - _BRIGHTNESS])
_QUANTILES = np.array([0.06, 0.2, 0.4, 0.6, 0.8, 0.94])
# What a log gain of blue, green or red adds to a look.
LIGHT = np.repeat(_DIRECTIONS, len(_QUANTILES), 0)
# A lens and compression mix this share of its neighbour into a chip. It varies by such a part of itself.
BLEED, BLEED_SPREAD = 0.15, 0.8
# Standard deviations of what enrolment does not show: noise, contrast, and the light of another place.
NOISE, CONTRAST, SHADE, CAST = 0.04, 0.08, 0.12, 0.035
# The same for a light that has changed.
NEW_SHADE, NEW_CAST = 0.5, 0.18


def looks(edges: Floats) -> Floats:
    """A row for each chip. It is NaN if nothing of the chip shows."""
    colours = np.log(edges + DARK) @ _DIRECTIONS.T
    ordered = np.sort(colours.reshape(len(edges), -1, len(_DIRECTIONS)), 1)
    places = (np.isfinite(ordered[..., 0]).sum(1)[:, None] * _QUANTILES).astype(int)
    return np.take_along_axis(ordered, places[..., None], 1).transpose(0, 2, 1).reshape(len(edges), -1)


def neighbours(edges: Floats, ground: Floats) -> Floats:
    """For each chip, the mean colours of what lies beneath it and above it. NaN where that is not known."""
    shown = np.isfinite(edges[..., 0]).sum((1, 2))[:, None]
    colours = np.nansum(edges, (1, 2)) / np.where(shown, shown, np.nan)
    return np.stack([np.vstack([ground, colours[:-1]]), np.vstack([colours[1:], ground * np.nan])], 1)


def _light(shade: float, cast: float) -> Floats:
    return np.asarray(shade**2 * np.ones((3, 3)) + cast**2 * np.eye(3))


class Spread:
    """The looks of one design, from the edges of sample chips."""

    def __init__(self, edges: Floats) -> None:
        turns = edges.shape[2]
        # A part of an edge stands for a chip that is turned otherwise, or half hidden.
        parts = (
            slice(None),
            slice(turns * 3 // 5),
            slice(turns * 2 // 5, None),
            slice(turns // 5, -turns // 5),
        )
        samples = np.concatenate([looks(edges[:, :, part]) for part in parts])
        self._mean, self._colour = samples.mean(0), edges.mean((0, 1, 2))
        by_direction = self._mean.reshape(len(_DIRECTIONS), -1)
        contrast = (by_direction - by_direction.mean(1, keepdims=True)).ravel()
        colour = self._mean - LIGHT @ np.ones(3) * (by_direction[0].mean() / _BRIGHTNESS.sum())
        own = np.cov(samples.T) * 1.5 + NOISE**2 * np.eye(len(LIGHT))
        own += CONTRAST**2 * (np.outer(contrast, contrast) + np.outer(colour, colour) / 2)
        self._usual, self._relit = (
            np.linalg.inv(own + LIGHT @ _light(*spread) @ LIGHT.T)
            for spread in ((SHADE, CAST), (NEW_SHADE, NEW_CAST))
        )

    def distances(self, seen: Floats, neighbours: Floats | None = None, in_any_light: bool = False) -> Floats:
        """How far each look is from this design, in standard deviations.

        `neighbours` has the colours beneath and above each chip. Some of each is expected to bleed into it.
        """
        precision, apart = self._relit if in_any_light else self._usual, seen - self._mean
        if neighbours is None:
            return np.asarray(np.sqrt(((apart @ precision) * apart).sum(1)))
        blends = np.log(self._colour + BLEED * (neighbours - self._colour) + DARK) - np.log(
            self._colour + DARK
        )
        pulls = np.nan_to_num(blends) @ LIGHT.T
        apart = apart - pulls.sum(1)
        weighed = pulls @ precision
        along = np.einsum("nkd,nd->nk", weighed, np.nan_to_num(apart))
        between = np.einsum("nkd,njd->nkj", weighed, pulls) + np.eye(2) / BLEED_SPREAD**2
        explained = (along * np.linalg.solve(between, along[..., None])[..., 0]).sum(1)
        return np.asarray(np.sqrt((((apart @ precision) * apart).sum(1) - explained).clip(0)))

    def light(self, look: Floats) -> Floats:
        """The log gains of blue, green and red that best explain a chip of this design."""
        return np.asarray(_light(NEW_SHADE, NEW_CAST) @ LIGHT.T @ self._relit @ (look - self._mean))


def relit(edges: Floats, light: Floats) -> Floats:
    """The edges under a light with these log gains."""
    return np.asarray(edges * np.exp(light))
