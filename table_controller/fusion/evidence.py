"""What the shoe, the camera and the console have said. Times are those at which fusion heard it."""

import math
from collections import deque
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from table_controller.game.cards import Card
from table_controller.game.events import Event
from table_controller.vision import sightings
from table_controller.vision.geometry import line_angle_deg
from table_controller.vision.layout import Layout, Zone

# Eight decks spread for inspection fit. Past this, the oldest is forgotten.
MAX_TRACKS = 500
SURE = 0.9
"""A steady reading at least this confident may be held against the shoe, or stand in for it."""
_POKER_WIDTH_MM = 63.5
_MOST_STILL_S = 2.0


@dataclass(slots=True, eq=False)
class Draw:
    """One card out of the shoe. Once dealt it has a `round` and a `number`."""

    at_s: float
    face: Card | None = None
    tag: str | None = None
    is_owed: bool = False  # the shoe may still name it
    is_lost: bool = False  # its message was damaged
    is_foreign: bool = False
    is_burn: bool = False  # the house's rules or the dealer's key make it one
    is_called_burn: bool = False  # the shoe says so
    is_repeat: bool = False  # it may only be the last card's message again
    is_hole: bool = False
    repeats_hidden_card: bool = False
    is_paused: bool = False  # it was drawn while play was paused, so it may or may not have been dealt
    round: int | None = None
    number: int | None = None


@dataclass(slots=True, eq=False)
class Key:
    """A stake, a decision or a call, and how many of the waiting draws were heard before it."""

    at_s: float
    event: Event
    draws: int


@dataclass(slots=True, eq=False)
class Track:
    """What the camera takes for one card, as it was last read."""

    id: int
    face: Card
    confidence: float
    is_sure: bool
    others: sightings.Others
    may_be: "Track | None" = None
    first: "Rest | None" = None
    last: "Rest | None" = None


@dataclass(slots=True, eq=False)
class Rest:
    """A card has come to lie still. `at_s` is when it did so, and `heard_s` when the camera said so."""

    at_s: float
    heard_s: float
    track: Track
    x_mm: float
    y_mm: float
    zone: Zone
    angle_deg: float
    layout: Layout
    _local: dict[int, tuple[float, float, float]] = field(default_factory=dict, init=False)
    _near: list[int] | None = field(default=None, init=False)

    @property
    def is_new(self) -> bool:
        return self.track.first is self

    def local(self, box: int) -> tuple[float, float, float]:
        """Across and along from the box's anchor, and the turn from its axis. Box 0 is the dealer."""
        if box not in self._local:
            area, scale = self.layout.area(box or "dealer"), _POKER_WIDTH_MM / self.layout.cards.width_mm
            across, along = area.to_local(self.x_mm, self.y_mm)
            self._local[box] = across * scale, along * scale, line_angle_deg(self.angle_deg, area.axis_deg)
        return self._local[box]

    @property
    def near(self) -> list[int]:
        """The boxes whose hands could reach to here, the nearest first."""
        if self._near is None:
            boxes = range(1, len(self.layout.boxes) + 1)
            off = {box: abs(self.local(box)[0]) for box in boxes if -170 < self.local(box)[1] < 400}
            is_by_dealer = self.zone == "dealer" or (self.zone is None and abs(self.local(0)[1]) < 200)
            self._near = [0] * is_by_dealer + sorted((b for b in off if off[b] < 230), key=off.__getitem__)
        return self._near


@dataclass(slots=True, eq=False)
class Gone:
    heard_s: float
    track: Track


@dataclass(slots=True, eq=False)
class Stack:
    """A second stack beside a box's bet. A side camera may have counted it, and found it equal to the bet."""

    heard_s: float
    box: int
    is_equal: bool = False


Seen = Rest | Gone | Stack
Source = Draw | Rest | int
"""Names a card: by its draw; failing that, by where it landed; or by its number, if it was keyed."""


class Placed(NamedTuple):
    """A card as one account has it. It has no `rest` until the camera has seen it."""

    source: Source
    face: Card  # as the dealer plays it
    box: int
    landing: Rest | None = None
    rest: Rest | None = None
    track: Track | None = None  # None once the camera has lost it
    gone_s: float | None = None
    is_free: bool = False  # it may be moved or taken: it has been flagged or ruled on, or its round is over

    @property
    def has_moved(self) -> bool:
        return self.rest is not self.landing


class Camera:
    """Turns sightings into what the search takes in."""

    def __init__(self) -> None:
        self.chips: set[int] = set()
        self.chips_touched_s: dict[int, float] = {}
        self.tracks: dict[int, Track] = {}
        self._backs: dict[int, sightings.BackRested] = {}
        # When a face-down card came to lie by the dealer, and how many then lay there.
        self.backs_seen = deque[tuple[float, int]](maxlen=20)

    @property
    def has_back(self) -> bool:
        return bool(self._backs)

    def forget(self) -> None:
        self.chips.clear()
        self.tracks.clear()
        self._backs.clear()

    def see(self, sighting: sightings.Sighting, layout: Layout, now_s: float) -> list[Seen]:
        match sighting:
            case sightings.CardRested() if sighting.track not in self.tracks:
                track = Track(sighting.track, *_reading(sighting), self.tracks.get(sighting.may_be or 0))
                if len(self.tracks) >= MAX_TRACKS:
                    del self.tracks[next(iter(self.tracks))]
                self.tracks[track.id] = track
                return [_rest(track, sighting, layout, now_s)]
            case sightings.CardMoved() if sighting.track in self.tracks:
                return [_rest(self.tracks[sighting.track], sighting, layout, now_s)]
            case sightings.CardGone() if sighting.track in self.tracks:
                return [Gone(now_s, self.tracks.pop(sighting.track))]
            case sightings.FeltEmpty():
                return [Gone(now_s, self.tracks.pop(number)) for number in list(self.tracks)]
            case sightings.ChipsChanged(_, box, present):
                (self.chips.add if present else self.chips.discard)(box)
                self.chips_touched_s[box] = -math.inf if present else now_s
            case sightings.ChipsAdded(_, box):
                self.chips_touched_s[box] = now_s
                return [Stack(now_s, box)]
            case sightings.BackRested(zone="dealer"):
                self._backs = dict([*self._backs.items(), (sighting.track, sighting)][-MAX_TRACKS:])
                self.backs_seen.append((now_s, len(self._backs)))
            case sightings.BackGone():
                self._backs.pop(sighting.track, None)
        return []

    def reread(self, read: sightings.CardRead) -> None:
        track = self.tracks[read.track]
        track.face, track.confidence, track.is_sure, track.others = _reading(read)

    def replace(self, read: sightings.CardRead, now_s: float) -> list[Seen]:
        """Too late to be a better reading: one card has gone, and another lies in its place."""
        old = self.tracks[read.track]
        new = self.tracks[read.track] = Track(read.track, *_reading(read))
        if old.last is None:
            return []
        new.first = new.last = replace(old.last, at_s=now_s, heard_s=now_s, track=new)
        return [Gone(now_s, old), new.last]


def _reading(read: sightings.CardRested | sightings.CardRead) -> tuple[Card, float, bool, sightings.Others]:
    return read.face, read.confidence, read.steady and read.confidence >= SURE, read.others


def _rest(
    track: Track, seen: sightings.CardRested | sightings.CardMoved, layout: Layout, now_s: float
) -> Rest:
    still_s = max(0, min(seen.at_s - seen.still_since_s, _MOST_STILL_S))
    zone = layout.zone_at(seen.x_mm, seen.y_mm)  # The camera goes by the layout as it was calibrated.
    track.last = Rest(now_s - still_s, now_s, track, seen.x_mm, seen.y_mm, zone, seen.angle_deg, layout)
    track.first = track.first or track.last
    return track.last
