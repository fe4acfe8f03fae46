"""The cards that the camera sees. Times here are those at which fusion heard of each change."""

import math
from dataclasses import dataclass, field
from typing import NamedTuple

from table_controller.fusion.settings import FusionSettings
from table_controller.game.cards import Card
from table_controller.vision.layout import Zone
from table_controller.vision.sightings import CardGone, CardMoved, CardRead, CardRested

# Eight decks spread for inspection fit. Past this, the oldest card that is on no hand is forgotten.
MAX_TRACKS = 500
MAX_PLACES = 20


class Place(NamedTuple):
    since_s: float
    x_mm: float
    y_mm: float
    zone: Zone
    angle_deg: float

    @property
    def point(self) -> tuple[float, float]:
        return self.x_mm, self.y_mm

    def distance_mm(self, other: "Place") -> float:
        return math.dist(self.point, other.point)


@dataclass(slots=True, eq=False)
class Track:
    id: int
    face: Card
    confidence: float = 0
    is_certain: bool = False
    places: list[Place] = field(default_factory=list)
    gone_s: float | None = None

    @property
    def seen_s(self) -> float:
        return self.places[0].since_s

    def place_at(self, at_s: float) -> Place:
        return next((place for place in reversed(self.places) if place.since_s <= at_s), self.places[0])

    def is_gone_at(self, at_s: float) -> bool:
        return self.gone_s is not None and self.gone_s <= at_s


class Felt:
    """`strays` are the cards that nothing has accounted for yet, oldest first."""

    def __init__(self, settings: FusionSettings) -> None:
        self._settings = settings
        self._tracks: dict[int, Track] = {}
        self.strays: list[Track] = []
        self.disturbed_s = -math.inf
        # Until then a camera that has just started is reporting the cards that it found lying there.
        self.found_until_s = -math.inf

    def see(self, sighting: CardRested | CardRead | CardMoved | CardGone, now_s: float) -> None:
        if isinstance(sighting, CardRested) and sighting.track not in self._tracks:
            self._tracks[sighting.track] = Track(sighting.track, sighting.face)
            self.strays.append(self._tracks[sighting.track])
            if len(self._tracks) > MAX_TRACKS:
                del self._tracks[self.strays.pop(0).id]
        track = self._tracks.get(sighting.track)
        if track is None:
            return
        if isinstance(sighting, CardRested | CardRead):
            track.face, track.confidence = sighting.face, sighting.confidence
            track.is_certain = sighting.steady and sighting.confidence >= self._settings.accuse_confidence
        if isinstance(sighting, CardRested | CardMoved):
            track.places.append(Place(now_s, sighting.x_mm, sighting.y_mm, sighting.zone, sighting.angle_deg))
            if len(track.places) > MAX_PLACES:
                del track.places[1]
        if isinstance(sighting, CardMoved | CardGone):
            self.disturbed_s = now_s
        if isinstance(sighting, CardGone):
            track.gone_s = now_s
            del self._tracks[track.id]

    def claim(self, track: Track) -> None:
        if track in self.strays:
            self.strays.remove(track)

    def dismiss(self, before_s: float) -> None:
        self.strays[:] = [track for track in self.strays if track.seen_s >= before_s]

    def emptied(self, now_s: float) -> None:
        self.found_until_s = -math.inf
        self.disturbed_s = now_s
        for track in self._tracks.values():
            track.gone_s = now_s
        self._tracks.clear()

    def forget(self) -> None:
        self._tracks.clear()
        self.strays.clear()

    def drop_departed(self, before_s: float) -> None:
        self.strays[:] = [track for track in self.strays if not track.is_gone_at(before_s)]
