"""A side bet as data: which cards count, and a pay table whose lines are patterns of those cards."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import Annotated, Literal, NamedTuple, Self, TypeAlias

from pydantic import AfterValidator, ConfigDict, Field, model_validator

from table_controller.game.cards import POINTS, RANKS, Card, best_total, is_red
from table_controller.game.events import BET_NAME
from table_controller.game.sheet.values import Amount, Label, Odds, Switch, one_of

MAX_LINES = 20
LOST = Decimal(-1)

Cards: TypeAlias = Sequence[Card]
Test: TypeAlias = Callable[[Cards], bool]

_STRAIGHTS = f"{RANKS}A"
_WORDS: dict[str, Test] = {
    "one_rank": lambda cards: len({card[0] for card in cards}) == 1,
    "suited": lambda cards: len({card[1] for card in cards}) == 1,
    "one_colour": lambda cards: len({is_red(card) for card in cards}) == 1,
    "unsuited": lambda cards: len({card[1] for card in cards}) > 1,
    "two_colours": lambda cards: len({is_red(card) for card in cards}) > 1,
    # An ace is low or high, never both.
    "straight": lambda cards: any(
        sorted(_STRAIGHTS[low : low + len(cards)]) == sorted(card[0] for card in cards)
        for low in range(len(_STRAIGHTS))
    ),
    "bust": lambda cards: best_total(cards)[0] > 21,
}
_MEASURES: dict[str, Callable[[Cards], int]] = {
    "total": lambda cards: best_total(cards)[0],
    "hard_total": lambda cards: sum(POINTS[card] for card in cards),
    "cards": len,
}
_PATTERN_WORDS = (
    "words such as one_rank, suited, unsuited, one_colour, two_colours, straight, bust, dealer_blackjack, "
    "suit=H, ranks=678, first=2, total=20, hard_total=2..12 or cards=8.."
)


class Pattern(NamedTuple):
    tests: tuple[Test, ...]
    first: int | None  # it looks at only so many of the cards, and needs that many
    needs_dealer_blackjack: bool

    def fits(self, cards: Cards) -> bool:
        if self.first and len(cards) < self.first:
            return False
        return all(test(cards[: self.first]) for test in self.tests)


@lru_cache(maxsize=1024)
def pattern_of(when: str) -> Pattern:
    """Raises ValueError."""
    words = when.lower().replace(",", " ").split()
    counts = [int(word[-1]) for word in words if re.fullmatch("first=[1-3]", word)]
    others = [word for word in words if not re.fullmatch("first=[1-3]|dealer_blackjack", word)]
    if not words:
        raise ValueError(when)
    return Pattern(tuple(map(_test_of, others)), min(counts, default=None), "dealer_blackjack" in words)


def _test_of(word: str) -> Test:
    if word in _WORDS:
        return _WORDS[word]
    if suit := re.fullmatch("suit=([cdhs])", word):
        return lambda cards: all(card[1] == suit[1].upper() for card in cards)
    if ranks := re.fullmatch("ranks=([a2-9tjqk]{1,12})", word.replace("10", "t")):
        wanted = sorted(ranks[1].upper())
        return lambda cards: sorted(card[0] for card in cards) == wanted
    if span := re.fullmatch(r"(total|hard_total|cards)=([0-9]{1,2})(\.\.([0-9]{1,2})?)?", word):
        measure, low = _MEASURES[span[1]], int(span[2])
        high = int(span[4] or 99) if span[3] else low
        return lambda cards: low <= measure(cards) <= high
    raise ValueError(word)


def _readable(when: str) -> str:
    pattern_of(when)
    return when


@dataclass(frozen=True, slots=True)
class PayLine:
    __pydantic_config__ = ConfigDict(extra="forbid")

    line: Label
    when: Annotated[str, Field(max_length=120, description=_PATTERN_WORDS), AfterValidator(_readable)]
    odds: Odds


_Source = Literal["box_first_two", "box_and_upcard", "each_with_upcard", "box_first_three", "dealer_hand"]
_Moment = Literal["opening_deal", "box_played", "dealer_played"]


@dataclass(frozen=True, slots=True)
class SideBet:
    __pydantic_config__ = ConfigDict(extra="forbid")

    name: Annotated[
        str,
        Field(pattern=f"^{BET_NAME}$", description="up to 32 small letters, digits and the marks _ + -"),
    ]
    title: Label
    cards: Annotated[_Source, *one_of(_Source)]
    decided: Annotated[_Moment, *one_of(_Moment)]
    pays: Annotated[
        tuple[PayLine, ...],
        Field(min_length=1, max_length=MAX_LINES, description=f"1 to {MAX_LINES} of {{line, when, odds}}"),
    ]
    dealer_plays_on: Switch = False
    minimum: Amount | None = None
    maximum: Amount | None = None

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        needs_dealer = any(pattern_of(line.when).needs_dealer_blackjack for line in self.pays)
        earliest = "box_played" if self.cards == "box_first_three" else "opening_deal"
        if needs_dealer or self.dealer_plays_on or self.cards == "dealer_hand":
            earliest = "dealer_played"
        if self.decided != earliest:
            raise ValueError(f'its cards and pay table decide it at "{earliest}": set `decided` to that')
        if self.minimum and self.maximum and self.minimum > self.maximum:
            raise ValueError("its minimum is above its maximum: change one of them")
        return self

    def settle(self, box_cards: Cards, dealer_cards: Cards) -> tuple[Decimal, str | None]:
        """What a unit staked gains, and the line that won. `box_cards` are the box's first two or three."""
        has_blackjack = len(dealer_cards) == 2 and best_total(dealer_cards)[0] == 21
        lines = [self._best_line(cards, has_blackjack) for cards in self._hands(box_cards, dealer_cards)]
        if not (won := [line for line in lines if line]):
            return LOST, None
        return sum((line.odds for line in won), Decimal(0)), " + ".join(line.line for line in won)

    def depends_on_blackjack(self, box_cards: Cards, dealer_cards: Cards) -> bool:
        """Whether a dealer's blackjack would change what it pays."""
        is_known = len(box_cards) > 1 and all(card in POINTS for card in (*box_cards, *dealer_cards))
        if self.decided != "dealer_played" or not is_known:
            return False
        hands = self._hands(box_cards, dealer_cards)
        return any(self._best_line(cards, True) != self._best_line(cards, False) for cards in hands)

    def _hands(self, box: Cards, dealer: Cards) -> list[Cards]:
        """The cards that count. Where there are two sets, their wins are added."""
        match self.cards:
            case "box_first_two":
                return [box[:2]]
            case "box_first_three":
                return [box[:3]]
            case "box_and_upcard":
                return [(*box[:2], *dealer[:1])] if dealer else []
            case "each_with_upcard":
                return [(card, dealer[0]) for card in box[:2]] if dealer else []
            case "dealer_hand":
                return [dealer]

    def _best_line(self, cards: Cards, dealer_has_blackjack: bool) -> PayLine | None:
        best = None
        for line in self.pays:
            pattern = pattern_of(line.when)
            is_open = dealer_has_blackjack or not pattern.needs_dealer_blackjack
            if is_open and (best is None or line.odds > best.odds) and pattern.fits(cards):
                best = line
        return best
