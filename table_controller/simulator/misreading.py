"""What a card is first read as, on noisy sightings."""

from random import Random
from typing import NamedTuple

from table_controller.simulator.hands import DECK
from table_controller.simulator.noise import Noise
from table_controller.simulator.traits import happens
from table_controller.vision.sightings import Others

FIRM = (0.92, 1)
_OTHER_SUIT = dict(zip("CSDH", "SCHD", strict=True))
_LIKE_RANKS = {
    "A": "4",
    "2": "7",
    "3": "85",
    "4": "A",
    "5": "63",
    "6": "895",
    "7": "2",
    "8": "369",
    "9": "68",
}
_LIKE_RANKS |= {"T": "Q", "J": "T", "Q": "T9", "K": "A"}


class Reading(NamedTuple):
    face: str
    confidence: float
    steady: bool
    others: Others = ()


def first_reading(face: str, noise: Noise, rng: Random, *, is_half_hidden: bool) -> tuple[Reading, str]:
    """And the face that a later, firm reading gives, if there is one. Fingers triple the misreadings."""
    if happens(rng, noise.stays_misread_share):
        return _misread(face, rng.uniform(0.7, 0.9), rng, steady=True), ""
    if happens(rng, noise.unsure_share):
        confidence = rng.uniform(0.7, 0.92)
        others = ((_mistaken_for(face, rng), round((1 - confidence) * rng.random(), 3)),)
        return Reading(face, confidence, rng.random() < 0.6, others), ""
    is_misread, steady = rng.random() < noise.misread_share * (1 + 2 * is_half_hidden), rng.random() < 0.7
    if is_misread:
        return _misread(face, rng.uniform(0.5, 0.95), rng, steady=False), face
    return Reading(face, rng.uniform(*FIRM), steady), "" if steady else face


def phantom_reading(face: str, rng: Random) -> Reading:
    """The tracker reports nothing under 0.7, and under 0.9 only what has been read several times."""
    confidence = rng.triangular(0.7, 0.98, 0.8)
    return Reading(face, confidence, confidence < 0.9 or rng.random() < 0.4)


def _misread(face: str, confidence: float, rng: Random, *, steady: bool) -> Reading:
    """The true face is mostly, but not always, among the others."""
    runner_up = face if rng.random() < 0.75 else None
    others = ((runner_up, round((1 - confidence) * rng.uniform(0.3, 1), 3)),) if runner_up else ()
    return Reading(_mistaken_for(face, rng), confidence, steady, others)


def _mistaken_for(face: str, rng: Random) -> str:
    rank, suit = face[0], face[1]
    alike = (rank + _OTHER_SUIT[suit], rng.choice(_LIKE_RANKS[rank]) + suit)
    return rng.choices((*alike, rng.choice([other for other in DECK if other != face])), (5, 3, 2))[0]
