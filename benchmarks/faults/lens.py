"""A camera's sightings, as a freeze, a lag or a restart leaves them."""

from collections import deque
from dataclasses import asdict, replace

from table_controller.vision.sightings import (
    CameraHealth,
    CardGone,
    CardMoved,
    CardRead,
    CardRested,
    ChipsChanged,
    FeltEmpty,
    Sighting,
)

NOTICES_FREEZE_S = 1.5
_TRACKS_PER_START = 10_000


class Lens:
    def __init__(self) -> None:
        self._cards: dict[int, CardRested] = {}
        self._chips: set[int] = set()
        self._waiting: deque[Sighting] = deque()
        self._blind_since_s: float | None = 0.0
        self._said_frozen = True
        self._starts = 0

    def see(self, sighting: Sighting) -> None:
        if isinstance(sighting, CardRested):
            self._cards[sighting.track] = sighting
        elif isinstance(sighting, CardRead | CardMoved):
            self._cards[sighting.track] = replace(self._cards[sighting.track], **asdict(sighting))
        elif isinstance(sighting, CardGone):
            del self._cards[sighting.track]
        elif isinstance(sighting, ChipsChanged):
            (self._chips.add if sighting.present else self._chips.discard)(sighting.box)
        if self._blind_since_s is None:
            self._waiting.append(sighting)

    def restart(self, now_s: float) -> None:
        self._waiting.clear()
        self._blind_since_s, self._said_frozen = now_s, True

    def told(self, now_s: float, frozen: bool, lag_s: float) -> list[Sighting]:
        """What reaches the table by now."""
        told: list[Sighting] = []
        while self._waiting and (frozen or self._waiting[0].at_s + lag_s <= now_s):
            told.append(self._waiting.popleft())
        if frozen and self._blind_since_s is None:
            self._blind_since_s, self._said_frozen = now_s, False
        if self._blind_since_s is not None:
            if not self._said_frozen and (not frozen or now_s >= self._blind_since_s + NOTICES_FREEZE_S):
                self._said_frozen = True
                told.append(CameraHealth(now_s, "frozen"))
            if not frozen:
                self._blind_since_s = None
                self._starts += 1
                told += self._afresh(now_s)
        return [self._renumbered(sighting) for sighting in told]

    def _afresh(self, now_s: float) -> list[Sighting]:
        cards: list[Sighting] = [
            replace(card, at_s=now_s, still_since_s=now_s) for card in self._cards.values()
        ]
        chips = [ChipsChanged(now_s, box, True) for box in sorted(self._chips)]
        return [CameraHealth(now_s, "ok", 10), *chips, *(cards or [FeltEmpty(now_s)])]

    def _renumbered(self, sighting: Sighting) -> Sighting:
        if isinstance(sighting, CardRested | CardRead | CardMoved | CardGone):
            return replace(sighting, track=sighting.track + self._starts * _TRACKS_PER_START)
        return sighting
