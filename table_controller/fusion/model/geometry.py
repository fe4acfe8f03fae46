"""Where a card is laid, and at what angle. Lengths are for poker cards; `Rest` scales others to them."""

import math
from collections.abc import Sequence

from table_controller.fusion.evidence import Placed, Rest
from table_controller.fusion.model.habits import Habits, Stride
from table_controller.vision.geometry import Point

CARD_MM = 63.5
ANYWHERE = math.log(250_000)
"""Somewhere on the felt between the shoe and the boxes."""
BEST_PLACE = 4.0
"""No landing costs less."""
SLANTED_DEG, SIDEWAYS_DEG = 33, 68
KNOWN_CARDS = 3

_OUT_OF_HABIT = 3.0
_SPLIT_HANDS_MM = 95
_APART_MM, _PAST_REACH_MM = 100, 7  # so far apart, two cards no longer overlap
_STALE = 3.0  # the camera missed a move
_UNMOVED_SPLIT = 7.0
_AGAINST_THE_DEAL = 4.0


def _near(distance_mm: float, spread_mm: float) -> float:
    """Tails that fall off exponentially: a hand's slip is much commoner than a bell curve allows."""
    return math.log(math.tau * spread_mm * spread_mm) + distance_mm / spread_mm


def _by_stride(offset: Point, stride: Stride, strides: int) -> float:
    miss_mm = math.hypot(offset[0] - strides * stride.across_mm, offset[1] - strides * stride.along_mm)
    return _near(miss_mm, stride.spread_mm * (1 + (strides - 1) / 2))


def _between(box: int, start: Rest, end: Rest) -> Point:
    (x, y, _), (from_x, from_y, _) = end.local(box), start.local(box)
    return x - from_x, y - from_y


def landing_cost(pile: Sequence[Placed], box: int, rest: Rest, stride: Stride, habits: Habits) -> float:
    """The card joins the pile: by the dealer's usual stride, by this hand's last, or just near its top."""
    seen = [(index, card.rest) for index, card in enumerate(pile) if card.rest]
    if not seen:
        first, (x, y, _) = habits.first_card if box else habits.dealers_first, rest.local(box)
        anywhere_near = _near(math.hypot(x, y), 20 + 10 * len(pile) if box else 50)
        return anywhere_near if pile else min(_by_stride((x, y), first, 1), anywhere_near + 2)
    index, top = seen[-1]
    strides, offset = len(pile) - index, _between(box, top, rest)
    cost = _near(math.hypot(*offset), (19 if box else 35) + 8 * (strides - 1))
    if box and strides == 1:
        cost += max(0, math.hypot(*offset) - _APART_MM) / _PAST_REACH_MM
    if stride.cards >= KNOWN_CARDS:
        cost = min(cost + _OUT_OF_HABIT, _by_stride(offset, stride, strides))
    if len(seen) > 1:
        (below, under), latest = seen[-2], max(seen, key=lambda each: each[1].at_s)[1]
        x, y = (length * strides / (index - below) for length in _between(box, under, top))
        cost = min(cost, 1 + _near(math.hypot(offset[0] - x, offset[1] - y), 10 * strides))
        if latest is not top and (len(pile) > 2 or not box):
            cost = min(cost, _STALE + _near(math.hypot(*_between(box, latest, rest)), 30))
    return cost


def split_landing_cost(
    own: Placed, other: Placed, is_first: bool, box: int, rest: Rest, habits: Habits
) -> float:
    """A split hand's second card. `other` is the card that this hand's first was drawn apart from."""
    cost = landing_cost((own,), box, rest, habits.split_card, habits) if own.rest else math.inf
    side, (x, y, _) = -1 if is_first else 1, rest.local(box)
    if not own.has_moved:
        across_mm = side * _SPLIT_HANDS_MM / 2
        if other.rest and other.has_moved:
            across_mm = other.rest.local(box)[0] + side * _SPLIT_HANDS_MM
        cost = min(cost, _STALE * bool(own.rest) + _near(math.hypot(x - across_mm, y - 20), 20))
    elif own.rest and other.rest and side * _between(box, other.rest, own.rest)[0] < -CARD_MM / 2:
        cost += _AGAINST_THE_DEAL
    return cost


def apart(first: Placed, second: Placed, box: int) -> float:
    """How much likelier two cards' places are if they have been split than if they are one hand."""
    if not (first.has_moved or second.has_moved):
        return -_UNMOVED_SPLIT if first.rest and second.rest else -_STALE
    if not (first.rest and second.rest and first.landing and second.landing):
        return 0
    x, y = _between(box, first.rest, second.rest)
    dealt_x, dealt_y = _between(box, first.landing, second.landing)
    as_one = min(_near(math.hypot(x - dealt_x, y - dealt_y), 8), 2 + _near(math.hypot(x, y), 11), 24)
    as_two = math.log(220 * 30) + max(0, CARD_MM - abs(x)) / 7 + max(0, abs(x) - 170) / 25 + abs(y) / 15
    return max(as_one - as_two, -_UNMOVED_SPLIT)


def lies_apart(card: Placed, pile: Sequence[Placed]) -> bool:
    """It does not even touch another card of its hand."""
    others = [other.rest for other in pile if other is not card and other.rest]
    gaps = [math.hypot(*_between(card.box, other, card.rest)) for other in others] if card.rest else []
    return min(gaps, default=0) > _APART_MM


def shift_cost(card: Placed, rest: Rest) -> float:
    """A card that stays on its hand is nudged, tidied, slid aside or laid back."""
    if card.rest is None:
        return ANYWHERE
    distance_mm = math.hypot(*_between(card.box, card.rest, rest))
    is_astray = rest.zone != (card.box or "dealer")
    return min(_near(distance_mm, 12) + 1, _near(distance_mm, 50) + 1) + is_astray * max(
        0, (distance_mm - CARD_MM) / 12
    )


def _share(chance: float) -> float:
    return math.log(1 / 90) - math.log(max(chance, 1e-11))


def _about(off_deg: float) -> float:
    return math.exp(-((off_deg / 12) ** 2) / 2) / 15


def _slanted(turn_deg: float) -> float:
    return 1 / 50 if SLANTED_DEG - 13 <= turn_deg <= SIDEWAYS_DEG + 2 else 0


def angle_cost(turn_deg: float, is_double: bool, habits: Habits) -> float:
    """For a card that a hand has asked for, beside an angle drawn at random."""
    if not is_double:
        return _share(_about(turn_deg) + habits.slanted_hits.chance * _slanted(turn_deg))
    upright, slanted = habits.upright_doubles.chance, habits.slanted_doubles.chance
    sideways = max(1 - upright - slanted, 0.1)
    return _share(
        sideways * _about(90 - turn_deg) + slanted * _slanted(turn_deg) + upright * _about(turn_deg)
    )


def plain_angle_cost(turn_deg: float) -> float:
    """For a card whose angle means nothing. Most lie upright, but an ace may be turned a quarter."""
    return _share(0.85 * _about(turn_deg) + 0.15 / 90)
