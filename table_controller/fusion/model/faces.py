"""How far a reading of a face can be trusted."""

import math

from table_controller.fusion.deck import DeckReadings
from table_controller.fusion.evidence import Track
from table_controller.game.cards import UNREAD, Card

ANY_FACE = math.log(52)
_SAME_RANK = 2.0  # Suits are misread far more often than ranks (docs/card-reader.md).
_LEAST_DOUBT = 0.02
_KNOWN_CONFUSION = 1.0
# A face that vision itself offers with this chance is no ground for an accusation.
_OFFERED = 0.02
_AN_OPINION = 0.7
BEYOND_DOUBT = 0.97


def reading_cost(track: Track, face: Card | None, deck: DeckReadings) -> float:
    """A card with this face is read as the track has it. Infinite for a sure reading of another."""
    if face == track.face:
        return 0
    if face is None or face == UNREAD:
        return ANY_FACE
    if deck.confuses(face, track.face):
        return _KNOWN_CONFUSION
    for other, chance in track.others:
        if other == face and chance >= _OFFERED:
            return -math.log(chance)
    if track.is_sure:
        return math.inf
    doubt = max(1 - track.confidence, _LEAST_DOUBT)
    return ANY_FACE - math.log(doubt) - _SAME_RANK * (face[0] == track.face[0])


def bears_out(track: Track, face: Card, deck: DeckReadings) -> bool:
    """The camera has nothing against this card's rank, or has the card as its second guess."""
    if face[0] == track.face[0] or track.confidence < _AN_OPINION or deck.confuses(face, track.face):
        return True
    return any(other == face and chance >= _OFFERED for other, chance in track.others)


def phantom_costs(track: Track) -> tuple[float, float]:
    """There is no such card: what that costs at once, and the most that it can add by lingering."""
    if not track.is_sure:
        return 2 + 4 * max(0, track.confidence - 0.7) / 0.3, 3
    return (11, 7) if track.confidence >= BEYOND_DOUBT else (7, 5)
