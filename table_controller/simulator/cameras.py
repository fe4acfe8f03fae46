"""The two ways in which a simulated table is watched: through pixels, or through noisy sightings."""

import heapq
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from itertools import groupby
from random import Random
from typing import Protocol

from table_controller.simulator.artwork import Pixels
from table_controller.simulator.chips.side_film import SideFilm
from table_controller.simulator.film import Film, Skip, frame_times
from table_controller.simulator.glimpses import Glimpses
from table_controller.simulator.motion import FRAME_S, Performance
from table_controller.simulator.noise import Delay, Noise
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import (
    BackRested,
    CameraHealth,
    CardMoved,
    CardRested,
    FeltEmpty,
    Sighting,
)

Seen = tuple[float, list[Sighting]]


class Camera(Protocol):
    def watch(self, show: Performance) -> Iterator[Seen]:
        """Each frame's time, and what was sighted in it. A late picture bears the time of its arrival."""


class Cameras:
    """Several, as one."""

    def __init__(self, *cameras: Camera) -> None:
        self._cameras = cameras

    def watch(self, show: Performance) -> Iterator[Seen]:
        return heapq.merge(*(camera.watch(show) for camera in self._cameras), key=lambda seen: seen[0])


class SightingsCamera:
    def __init__(self, layout: Layout, noise: Noise, seed: int) -> None:
        self._glimpses = Glimpses(layout, noise, Random(seed))
        self._delay = noise.picture_delay

    def watch(self, show: Performance) -> Iterator[Seen]:
        if show.script.number == 1:
            yield show.start_s, [CameraHealth(show.start_s, "ok", 1 / FRAME_S), FeltEmpty(show.start_s)]
        seen = self._glimpses.of(show)
        for at_s, sightings in groupby(
            map(self._late, seen) if self._delay.most_s else seen, lambda s: s.at_s
        ):
            yield at_s, list(sightings)

    def _late(self, sighting: Sighting) -> Sighting:
        if isinstance(sighting, CardRested | CardMoved | BackRested):
            sighting = replace(sighting, still_since_s=self._delay.late(sighting.still_since_s))
        return replace(sighting, at_s=self._delay.late(sighting.at_s))


class PixelCamera:
    """`see` is the real watcher's. The next frame is drawn while it reads this one."""

    def __init__(
        self,
        film: Film | SideFilm,
        see: Callable[[Pixels, float], list[Sighting]],
        seed: int,
        skip: Skip = "stillness",
        delay: Delay = Delay(),  # noqa: B008
    ) -> None:
        self._delay = delay
        self._film, self._see, self._rng, self._skip = film, see, Random(seed), skip

    def watch(self, show: Performance) -> Iterator[Seen]:
        times = list(frame_times(show, self._rng, self._skip))
        with ThreadPoolExecutor(1, "film") as painter:
            drawing = painter.submit(self._film.frame, show, times[0])
            for at_s, next_s in zip(times, [*times[1:], None], strict=True):
                frame = drawing.result()
                if next_s is not None:
                    drawing = painter.submit(self._film.frame, show, next_s)
                yield (late_s := self._delay.late(at_s)), self._see(frame, late_s)
