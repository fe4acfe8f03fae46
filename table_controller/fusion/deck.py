"""How well the camera reads this house's cards, with the shoe as its teacher."""

from collections import Counter, deque
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from firmware_interface.events import FACES

UNSEEN = "--"
# Decks change daily, so confusions are judged on each face's latest readings alone.
READINGS_PER_FACE = 12
CONFUSION_TIMES = 2
CONFUSION_SHARE = 1 / 3
RECENT_CARDS = 200
MIN_RECENT_CARDS = 50
MIN_RECENT_SHARE = 0.95
# Nobody may key a shuffle. A card this far back cannot be from the present shoe, even of twelve decks.
MAX_WITHHELD = 12 * 52


@dataclass(frozen=True, slots=True)
class FaceReport:
    face: str
    dealt: int
    read_right: int


@dataclass(frozen=True, slots=True)
class Confusion:
    face: str
    read_as: str


@dataclass(frozen=True, slots=True)
class DeckReport:
    """`faces` leaves out the present shoe, whose composition it would give away."""

    faces: tuple[FaceReport, ...]
    confusions: tuple[Confusion, ...]
    recent_share_right: float | None
    warnings: tuple[str, ...]


class DeckReadings:
    def __init__(self, memory: Mapping[str, Any]) -> None:
        self._dealt = Counter[str](memory.get("dealt", {}))
        self._right = Counter[str](memory.get("right", {}))
        self._latest = {face: deque[str](maxlen=READINGS_PER_FACE) for face in FACES}
        for face, readings in memory.get("confused", {}).items():
            self._latest[face].extend(readings)
        self._withheld = deque[tuple[str, str]]()
        self._recent = deque[bool](maxlen=RECENT_CARDS)

    def learn(self, face: str, read_as: str) -> None:
        self._latest[face].append(read_as)
        self._recent.append(face == read_as)
        self._withheld.append((face, read_as))
        if len(self._withheld) > MAX_WITHHELD:
            self._count_oldest()

    def shuffled(self) -> None:
        while self._withheld:
            self._count_oldest()

    def _count_oldest(self) -> None:
        face, read_as = self._withheld.popleft()
        self._dealt[face] += 1
        self._right[face] += face == read_as

    def confuses(self, face: str, read_as: str) -> bool:
        latest = self._latest[face]
        times = latest.count(read_as)
        return read_as not in (face, UNSEEN) and times >= max(CONFUSION_TIMES, CONFUSION_SHARE * len(latest))

    def is_ambiguous(self, read_as: str) -> bool:
        """Whether this reading may be another face, so that it cannot stand in for the shoe's."""
        return any(
            read_as in latest and self.confuses(face, read_as) for face, latest in self._latest.items()
        )

    def _confusions(self) -> tuple[Confusion, ...]:
        return tuple(
            Confusion(face, read_as)
            for face, latest in self._latest.items()
            for read_as in sorted(set(latest))
            if self.confuses(face, read_as)
        )

    def report(self) -> DeckReport:
        confusions = self._confusions()
        warnings = [
            f"The camera keeps reading {confusion.face} as {confusion.read_as}, so it will not flag that "
            "switch. Check focus and glare, or change the cards."
            for confusion in confusions
        ]
        share = sum(self._recent) / len(self._recent) if len(self._recent) >= MIN_RECENT_CARDS else None
        if share is not None and share < MIN_RECENT_SHARE:
            warnings.append(
                f"The camera read only {share:.0%} of the last {len(self._recent)} cards rightly. "
                "Check the lens, the light and the calibration."
            )
        faces = tuple(FaceReport(face, self._dealt[face], self._right[face]) for face in FACES)
        return DeckReport(faces, confusions, share, tuple(warnings))

    def memory(self) -> dict[str, Any]:
        confused = {confusion.face: list(self._latest[confusion.face]) for confusion in self._confusions()}
        return {"dealt": dict(self._dealt), "right": dict(self._right), "confused": confused}
