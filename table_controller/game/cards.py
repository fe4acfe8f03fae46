"""Cards and their totals. A card is two letters, rank then suit: "TD" is the ten of diamonds."""

from collections.abc import Iterable
from typing import TypeAlias

Card: TypeAlias = str

RANKS = "A23456789TJQK"
SUITS = "CDHS"
DECK: tuple[Card, ...] = tuple(rank + suit for suit in SUITS for rank in RANKS)

UNREAD: Card = "??"
"""A card that was dealt but whose face is not known yet. It keeps its place."""

HIDDEN: Card = "--"
"""Stands in for a card that lies face down, wherever its face must not be known."""

POINTS: dict[Card, int] = {card: min(RANKS.index(card[0]) + 1, 10) for card in DECK}
"""What a card counts, an ace as 1."""

_SYMBOLS = dict(zip(SUITS, "♣♦♥♠", strict=True))
_SHOWN = {card: card[0].replace("T", "10") + _SYMBOLS[card[1]] for card in DECK} | {
    HIDDEN: "a face-down card"
}
# Phones add an invisible mark after a suit symbol, to draw it in colour or as text.
_TYPED_SUITS = str.maketrans("♣♦♥♠♧♢♡♤", SUITS * 2, "\ufe0e\ufe0f")


def parse_card(text: str) -> Card:
    """Read a card as people type it: `td`, `10D`, `T♦`."""
    card = text.strip().upper().translate(_TYPED_SUITS).replace("10", "T")
    if card not in POINTS and card != UNREAD:
        raise ValueError(f"{text[:20]!r} is not a card: write a rank ({RANKS}) then a suit ({SUITS}), as TD")
    return card


def show_card(card: Card) -> str:
    """A card as a sentence names it: `10♦`."""
    return _SHOWN.get(card, "an unread card")


def is_ace(card: Card) -> bool:
    return card[0] == "A"


def is_red(card: Card) -> bool:
    return card[1] in "DH"


def best_total(cards: Iterable[Card]) -> tuple[int, bool]:
    """The total of the cards that have been read, and whether it is soft (an ace counts 11)."""
    points = [POINTS[card] for card in cards if card != UNREAD]
    total = sum(points)
    return (total + 10, True) if total <= 11 and 1 in points else (total, False)
