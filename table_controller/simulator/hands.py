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
    """`stakes` are by bettor, and include what was added for a double."""

    cards: list[str] = field(default_factory=list)
    stakes: dict[int, Decimal] = field(default_factory=dict)
    from_split: bool = False
    surrendered: bool = False
    # Whether ace and ten make a blackjack, which after a split is the house's choice.
    may_be_blackjack: bool = True
    # An ace among this many first cards counts 1 for good, since a double depended on that.
    hard_cards: int = 0
    is_charlie: bool = False

    @property
    def hard_total(self) -> int:
        return sum(map(_POINTS.__getitem__, self.cards))

    @property
    def is_soft(self) -> bool:
        return self.hard_total <= 11 and any(card[0] == "A" for card in self.cards[self.hard_cards :])

    @property
    def total(self) -> int:
        hard_total = self.hard_total
        return hard_total + 10 if hard_total <= 11 and self.is_soft else hard_total

    @property
    def is_bust(self) -> bool:
        return self.hard_total > 21

    @property
    def is_blackjack(self) -> bool:
        return len(self.cards) == 2 and self.may_be_blackjack and self.total == 21

    @property
    def is_split_ace(self) -> bool:
        return self.from_split and self.cards[0][0] == "A"

    @property
    def is_live(self) -> bool:
        """Only the dealer's final total can decide it."""
        return not (self.surrendered or self.is_blackjack or self.is_bust or self.is_charlie)


@dataclass(slots=True)
class Box:
    number: int
    opening_stakes: dict[int, Decimal]
    hands: list[Hand]
    # Every card that the box got, in the order dealt, whichever hand it went to.
    dealt: list[str] = field(default_factory=list)
    # By bettor and the bet's name.
    side_bets: dict[tuple[int, str], Decimal] = field(default_factory=dict)
    insurance: dict[int, Decimal] = field(default_factory=dict)
    even_money: set[int] = field(default_factory=set)
    out_of_splits: set[int] = field(default_factory=set)
    # Bettors who surrendered a hand that plays on for the others.
    gave_up: set[int] = field(default_factory=set)
