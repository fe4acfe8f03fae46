"""The simulator's own arithmetic. It shares no code with the referee, or agreeing would prove nothing."""

from dataclasses import dataclass, field
from decimal import Decimal

RANKS = "A23456789TJQK"
DECK = tuple(rank + suit for suit in "CDHS" for rank in RANKS)
_POINTS = {card: min(10, RANKS.index(card[0]) + 1) for card in DECK}


def points(card: str) -> int:
    """An ace counts 1."""
    return _POINTS[card]


def is_red(card: str) -> bool:
    return card[1] in "DH"


@dataclass(slots=True)
class Hand:
    cards: list[str] = field(default_factory=list)
    stakes: dict[int, Decimal] = field(default_factory=dict)
    from_split: bool = False
    surrendered: bool = False

    @property
    def hard_total(self) -> int:
        return sum(_POINTS[card] for card in self.cards)

    @property
    def is_soft(self) -> bool:
        return self.hard_total <= 11 and any(card[0] == "A" for card in self.cards)

    @property
    def total(self) -> int:
        return self.hard_total + 10 * self.is_soft

    @property
    def is_blackjack(self) -> bool:
        return len(self.cards) == 2 and not self.from_split and self.total == 21

    @property
    def is_split_ace(self) -> bool:
        return self.from_split and self.cards[0][0] == "A"

    @property
    def is_live(self) -> bool:
        """Only the dealer's final total can decide it."""
        return not (self.surrendered or self.is_blackjack or self.total > 21)


@dataclass(slots=True)
class Box:
    number: int
    opening_stakes: dict[int, Decimal]
    hands: list[Hand]
    first_two: tuple[str, ...] = ()
    pairs: dict[int, Decimal] = field(default_factory=dict)
    insurance: dict[int, Decimal] = field(default_factory=dict)
    out_of_splits: set[int] = field(default_factory=set)
