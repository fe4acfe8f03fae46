"""The house rules that bear on the odds, in a form that is small enough to be a cache's key."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, TypeAlias

from table_controller.game.sheet.allowed import DOUBLE_TOTALS
from table_controller.game.sheet.rules import HouseRules

ACE, TEN = 1, 10
CARDS = range(ACE, TEN + 1)

Cards: TypeAlias = tuple[int, ...]
Shoe: TypeAlias = tuple[int, ...]
"""How many aces, twos and so on up to ten-value cards."""

Choice: TypeAlias = Literal["stand", "hit", "double", "surrender", "split"]
Takes: TypeAlias = Literal["all", "original", "original_and_busted", "busted_plus_one"]

ANY_TOTAL = range(2, 21)


@dataclass(frozen=True, slots=True)
class Terms:
    decks: int = 6
    hits_soft_17: bool = False
    peeks_under: Cards = ()
    blackjack_takes: Takes = "all"  # where the dealer has not peeked
    win_pays: float = 1.0
    blackjack_pays: float = 1.5
    even_money: bool = False
    insurance_pays: float | None = 2.0  # None where there is no insurance
    insure_blackjack: bool = True

    card_on_21: bool = False
    must_draw_under_12: bool = False
    charlie: int | None = None  # this many cards win without a showdown
    charlie_beats_blackjack: bool = False

    double_totals: range = ANY_TOTAL  # with an ace as 1
    double_with_ace: bool = True
    doubled_ace_counts_11: bool = True
    double_for_less: bool = False
    double_after_split: bool = True
    double_split_aces: bool = False

    split_by_rank: bool = False
    max_hands: int = 4
    hit_split_aces: bool = False
    resplit_aces: bool = False
    blackjack_after_splitting: Cards = ()

    surrender: Literal["none", "early", "late"] = "none"
    surrender_against_ace: bool = True

    @property
    def full_shoe(self) -> Shoe:
        return (4 * self.decks,) * 9 + (16 * self.decks,)

    def takes_under(self, upcard: int) -> Takes:
        """A peek ends the round before anything is added to the opening bet."""
        return "original" if upcard in self.peeks_under else self.blackjack_takes

    def most_hands(self, pair: int) -> int:
        return min(self.max_hands, 2) if pair == ACE and not self.resplit_aces else self.max_hands


@lru_cache(maxsize=256)
def terms_of(rules: HouseRules) -> Terms:
    totals = {**DOUBLE_TOTALS, "any_two": ANY_TOTAL, "none": range(0)}
    blackjack_after = {"never": (), "tens": (TEN,), "always": (ACE, TEN)}
    return Terms(
        decks=rules.decks,
        hits_soft_17=rules.dealer_hits_soft_17,
        peeks_under={"peek": (ACE, TEN), "peek_ace": (ACE,)}.get(rules.hole_card, ()),
        blackjack_takes=rules.dealer_blackjack_takes,
        win_pays=float(rules.win_pays),
        blackjack_pays=float(rules.blackjack_pays),
        even_money=rules.even_money and rules.insurance and rules.blackjack_pays >= 1.5,
        insurance_pays=float(rules.insurance_pays) if rules.insurance else None,
        insure_blackjack=rules.insure_blackjack,
        card_on_21=rules.card_on_21,
        must_draw_under_12=rules.must_draw_to_12,
        charlie=rules.charlie_cards or None,
        charlie_beats_blackjack=rules.charlie_beats_blackjack,
        double_totals=totals[rules.double_on],
        double_with_ace=rules.double_with_ace,
        double_for_less=rules.double_for_less,
        doubled_ace_counts_11=rules.doubled_ace_counts_11 or rules.double_on == "any_two",
        double_after_split=rules.double_after_split,
        double_split_aces=rules.double_split_aces,
        split_by_rank=rules.split_by == "rank",
        max_hands=rules.max_hands,
        hit_split_aces=rules.hit_split_aces,
        resplit_aces=rules.resplit_aces,
        blackjack_after_splitting=blackjack_after[rules.blackjack_after_split],
        surrender=rules.surrender_when if rules.surrender else "none",
        surrender_against_ace=rules.surrender_against_ace,
    )


def without(shoe: Shoe, cards: Cards) -> Shoe:
    return tuple(held - cards.count(card) for card, held in zip(CARDS, shoe, strict=True))


def total_of(cards: Cards) -> tuple[int, bool]:
    """The best total, and whether it is soft."""
    hard = sum(cards)
    return (hard + 10, True) if hard <= 11 and ACE in cards else (hard, False)
