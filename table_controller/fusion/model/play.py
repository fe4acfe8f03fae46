"""How often players choose each way, and how often things go wrong.

Players lean to basic strategy and stray from it often. No choice and no mistake is ever ruled out.
"""

import math

from table_controller.game.cards import POINTS
from table_controller.game.events import FlagCode
from table_controller.game.felt import Hand

MISTAKE = 9.0
"""About once in 8,000 chances. A sure reading costs far more to explain away than this."""
LOST_CARD = 8.0
SAME_MISTAKE = 3.0
_NOTICES: dict[FlagCode, float] = {"burn_missed": 3, "card_on_21": 5, "needless_draw": 3}

UNKEYED_BOX = 3.0
"""A box is dealt to that has chips, and no stake among those keyed; or has no chips where others have."""
BOX_PASSED_OVER = 1.5
REPEATED_MESSAGE = 2.0
INSURANCE_STACK = 1.0
"""Under an ace, a stack beside a bet is that much likelier to be no double's."""
EQUAL_STACK = 2.0
"""A stack that has been counted, and equals the bet, is that much likelier to be a double's or a split's."""
PLAYING_ON = 2.0
"""Another card is dealt while a live hand's cards are off the felt."""


def notice_cost(code: FlagCode) -> float:
    return _NOTICES.get(code, 1)


def _upcard(dealer: Hand) -> int:
    points = POINTS.get(dealer.cards[0], 10) if dealer.cards else 10
    return 11 if points == 1 else points


def _stands(hand: Hand, upcard: int) -> float:
    if hand.unread:
        return 0.5
    if hand.is_soft:
        return 0.1 if hand.total < 18 else 0.7 if hand.total == 18 else 0.98
    if hand.total < 12:
        return 0.002
    return 0.993 if hand.total > 16 else 0.8 if upcard < 7 else 0.2


def _doubles(hand: Hand, upcard: int) -> float:
    if len(hand.cards) != 2:
        return 0.01
    if hand.hard_total in (10, 11):
        return 0.1 if hand.is_soft else 0.65 if upcard < 10 else 0.3
    if hand.hard_total == 9 or hand.is_soft:
        return 0.45 if upcard < 7 else 0.08
    return 0.05 if hand.total < 9 else 0.01


def is_pair(hand: Hand) -> bool:
    return len(hand.cards) == 2 and (hand.unread or POINTS[hand.cards[0]] == POINTS[hand.cards[1]])


def _splits(hand: Hand, upcard: int) -> float:
    if not is_pair(hand) or hand.unread:
        return 0.05
    points = POINTS[hand.cards[0]]
    return 0.8 if points in (1, 8) else 0.05 if points in (5, 10) else 0.6 if upcard < 8 else 0.25


def stand_cost(hand: Hand, dealer: Hand) -> float:
    return -math.log(_stands(hand, _upcard(dealer)))


def hit_cost(hand: Hand, dealer: Hand) -> float:
    upcard = _upcard(dealer)
    return -math.log((1 - _stands(hand, upcard)) * (1 - _doubles(hand, upcard)))


def double_cost(hand: Hand, dealer: Hand) -> float:
    return -math.log(_doubles(hand, _upcard(dealer)))


def split_cost(hand: Hand, dealer: Hand) -> float:
    return -math.log(_splits(hand, _upcard(dealer)))


def surrender_cost(hand: Hand, dealer: Hand) -> float:
    return 3 if 14 <= hand.total <= 17 and _upcard(dealer) >= 9 else 4.5
