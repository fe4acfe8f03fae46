"""Decides which of a round's stays were one card, and in what order the cards were dealt.

Two stays of one face are two cards if they ever showed at once. Otherwise they are one card that was moved,
provided that it had not far to go, or was not long out of sight.
"""

import math
from collections import Counter
from dataclasses import dataclass

from table_controller.vision.film.stays import SURE, Stay, is_double

# A card that pauses in the dealer's hand is listed where it is left.
_SETTLED_S = 0.5
_BRIEF_S = 1.0
# For how long a card may be out of sight, by how many reaches it has moved: a nudge, a slide, any way at all.
_HIDDEN_S = ((1.2, math.inf), (5.0, 4.0), (math.inf, 1.0))
# Once the felt has shown where it lay, it is in a hand. So is a card that stayed only briefly.
_IN_HAND_S = 2.5
# In a film this slow, a card can come and go between the frames before and after the one that shows it.
_SLOW_STEP_S = 0.3
_LONGEST_FRAME_S = 0.5
_ALIKE_SUITS = ({"C", "S"}, {"D", "H"})


@dataclass(frozen=True)
class FilmCard:
    """`x`, `y` is the card's centre in pixels. `sideways`: its long side lies across the picture."""

    card: str
    at_s: float
    x: int
    y: int
    sideways: bool


Card = list[Stay]


def dealt(stays: list[Stay], step_s: float) -> list[FilmCard]:
    """Each card once, in order. `step_s` is the time between the frames that were read."""
    cards: list[Card] = []
    for stay in stays:
        # What lay on a card's index for a while and then was that card again never lay there.
        if stay.over and max(stay.over.readings) > stay.first_s and not _has_double(stay):
            continue
        costs = [(_cost(card, stay), number) for number, card in enumerate(cards)]
        cost, number = min(costs, default=(math.inf, 0))
        if cost < math.inf:
            cards[number].append(stay)
        else:
            cards.append([stay])
    faces = [_face(card) for card in cards]
    believed = [card for card in cards if _is_believable(card, faces.count(_face(card)) > 1, step_s)]
    listed: list[FilmCard] = []
    for card in sorted(believed, key=_order):
        left = next((stay for stay in card if _span_s(stay) >= _SETTLED_S), max(card, key=_span_s))
        rested = next((stay for stay in card if _span_s(stay) > 0), card[0])
        at_s = max(round(rested.laid_s, 2), listed[-1].at_s if listed else 0)
        x, y, angle = round(left.centre.real), round(left.centre.imag), left.card.angle
        listed.append(FilmCard(_face(card), at_s, x, y, abs(math.cos(angle)) > abs(math.sin(angle))))
    return listed


def _cost(card: Card, stay: Stay) -> float:
    """How far the card must have gone to be this stay, in reaches; infinite if it cannot be."""
    if stay.face[0] != _face(card)[0]:
        return math.inf
    if any(_are_two(earlier, stay) for earlier in card):
        return math.inf
    if any(earlier.shown_s & stay.shown_s for earlier in card):
        return 0
    seen_s, last = max(
        ((max(at_s for at_s in each.shown_s if at_s < stay.first_s), each) for each in card),
        key=lambda pair: pair[0],
    )
    reaches, hidden_s = abs(stay.centre - last.centre) / last.reach, stay.laid_s - seen_s
    if stay.face != _face(card):
        # A nudge may bring a suit to light, or hide it.
        is_mistakable = {stay.face[1], _face(card)[1]} in _ALIKE_SUITS
        is_mistakable &= not (_has_double(stay) and _has_double(last))
        return reaches + 1 if reaches < (_HIDDEN_S[0][0] if is_mistakable else 0.6) else math.inf
    most_s = next(for_s for within, for_s in _HIDDEN_S if reaches < within)
    if min(_span_s(stay), _span_s(last)) < _BRIEF_S:
        most_s = max(most_s, _IN_HAND_S)
    if last.left_s is not None and stay.laid_s - last.left_s > _IN_HAND_S:
        return math.inf
    return reaches if hidden_s <= most_s else math.inf


def _are_two(first: Stay, second: Stay) -> bool:
    """Whether they showed at once more often than they were read as the corners of one card."""
    both = first.shown_s & second.shown_s
    as_one = sum(first.readings.get(at_s, first) is second.readings.get(at_s) for at_s in both)
    if as_one:
        return len(first.readings.keys() & second.readings.keys()) > 2 * as_one
    return bool(both)


def _is_believable(card: Card, has_equal: bool, step_s: float) -> bool:
    """A card that never showed two clear corners must have been read surely more than once."""
    sure = {
        at_s: read
        for stay in card
        for at_s, read in stay.readings.items()
        if read.card == stay.face and read.confidence > SURE
    }
    is_clear = any(map(_has_double, card))
    if step_s < _SLOW_STEP_S:
        has_rested = any(_span_s(stay) > (0 if is_clear else _SLOW_STEP_S) for stay in card)
        # A slow camera's film may repeat each frame, and a misreading with it. That is one reading.
        has_lasted = bool(sure) and max(sure) - min(sure) > _LONGEST_FRAME_S
        return has_rested and (is_clear or has_lasted or len(set(sure.values())) > 2)
    if len({at_s for stay in card for at_s in stay.shown_s}) == 1:
        return is_clear and not has_equal
    return is_clear or len(sure) > 1


def _order(card: Card) -> tuple[float, bool, float]:
    """Of two cards that first show in one frame, the one still in the hand is the later."""
    first = card[0]
    return first.laid_s, len(first.shown_s) == 1, -first.readings[first.first_s].confidence


def _face(card: Card) -> str:
    return sum((stay.votes for stay in card), Counter()).most_common(1)[0][0]


def _has_double(stay: Stay) -> bool:
    return is_double(stay.card)


def _span_s(stay: Stay) -> float:
    return stay.last_s - stay.laid_s
