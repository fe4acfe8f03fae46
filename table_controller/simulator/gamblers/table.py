"""Whole shoes dealt quickly, with no referee. What is bet changes no card, so bets are added afterwards."""

import random
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from table_controller.analysis.chart import chart_for
from table_controller.analysis.hands import Ints
from table_controller.analysis.terms import ACE, TEN, Cards, Terms, total_of
from table_controller.game.cards import DECK, POINTS, Card


class Turn(NamedTuple):
    """What a player could know when deciding, fairly or not."""

    cards: Cards
    upcard: int
    allowed: tuple[str, ...]  # hit, stand and so on; or insure and decline
    book: str  # basic strategy's choice
    true_count: float
    hole: int | None
    next_card: int


Style: TypeAlias = Callable[[Turn], str]


def by_the_book(turn: Turn) -> str:
    return turn.book


@dataclass
class DealtRound:
    is_first: bool  # of its shoe
    burnt: Card | None = None
    lines: list[str] = field(default_factory=list)  # from the first card on
    cards: list[int] = field(default_factory=list)  # all are face up by its end
    results: list[float] = field(default_factory=list)  # by box, in opening bets, without insurance
    dealer_bust: bool = False


@dataclass
class _Hand:
    cards: list[int]
    stake: int = 1
    is_split: bool = False
    surrendered: bool = False

    @property
    def total(self) -> int:
        return total_of(tuple(self.cards))[0]

    @property
    def is_blackjack(self) -> bool:
        return self.total == 21 and len(self.cards) == 2 and not self.is_split


class QuickTable:
    """A box for each style. It deals the usual games: a peek under ace and ten with late surrender or
    none, or no hole card with every stake lost to a blackjack. Split hands play in turn; aces split once.
    """

    def __init__(
        self, terms: Terms, styles: Sequence[Style], luck: random.Random, penetration: float = 0.75
    ) -> None:
        self._terms, self._styles, self._luck = terms, styles, luck
        self._chart = chart_for(terms)
        self._cut_at = max(52 * terms.decks * (1 - penetration), 12 + 6 * len(styles))
        self._shoe: list[Card] = []
        self._count = 0
        self._hole: int | None = None
        self._round = DealtRound(True)

    def rounds(self, how_many: int) -> Iterator[DealtRound]:
        for _ in range(how_many):
            self._round = DealtRound(is_first=len(self._shoe) <= self._cut_at)
            if self._round.is_first:
                self._shoe, self._count = list(DECK * self._terms.decks), 0
                self._luck.shuffle(self._shoe)
                self._round.burnt = self._shoe.pop()
            self._play()
            yield self._round

    def _deal(self, hand: _Hand, to: object) -> None:
        card = self._shoe.pop()
        hand.cards.append(points := POINTS[card])
        self._round.cards.append(points)
        self._round.lines.append(f"deal {card} {to}")
        self._count += _hi_lo(points)

    def _play(self) -> None:
        terms, lines = self._terms, self._round.lines
        boxes, dealer = [[_Hand([])] for _ in self._styles], _Hand([])
        for box, hands in enumerate(boxes, 1):
            self._deal(hands[0], box)
        self._deal(dealer, "dealer")
        for box, hands in enumerate(boxes, 1):
            self._deal(hands[0], box)
        if terms.peeks_under:
            self._deal(dealer, "dealer down")
            self._hole = dealer.cards[1]
        is_insured = False
        for box, hands in enumerate(boxes, 1) if dealer.cards[0] == ACE else ():
            may_insure = terms.insure_blackjack or not hands[0].is_blackjack
            if may_insure and self._ask(box, hands[0], ACE, ("insure", "decline"), "decline") == "insure":
                lines.append(f"insure {box}")
                is_insured = True
        for box, hands in enumerate(boxes, 1) if not dealer.is_blackjack else ():
            for place, _ in enumerate(hands):  # A split makes the list longer on the way.
                self._play_hand(box, hands, place, dealer.cards[0])
        if terms.peeks_under:
            lines.append("reveal")
        self._finish(dealer, [hand for hands in boxes for hand in hands], is_insured)
        lines.append("clear")
        self._round.results = [sum(self._result(hand, dealer) for hand in hands) for hands in boxes]
        self._round.dealer_bust = dealer.total > 21

    def _finish(self, dealer: _Hand, hands: list[_Hand], is_insured: bool) -> None:
        live = [hand for hand in hands if hand.total <= 21 and not hand.surrendered]
        if not all(hand.is_blackjack for hand in live):
            while dealer.total < 17 or (
                self._terms.hits_soft_17 and total_of(tuple(dealer.cards)) == (17, True)
            ):
                self._deal(dealer, "dealer")
        elif (live or is_insured) and dealer.cards in ([ACE], [TEN]):
            self._deal(dealer, "dealer")

    def _play_hand(self, box: int, hands: list[_Hand], place: int, upcard: int) -> None:
        hand = hands[place]
        while True:
            name = f"{box}.{place + 1}" if hand.is_split else str(box)
            if len(hand.cards) == 1:
                self._deal(hand, name)
            if hand.total >= 21 or (hand.is_split and hand.cards[0] == ACE):
                return
            allowed = self._allowed(hand, len(hands), upcard)
            choice = self._ask(
                box, hand, upcard, allowed, self._chart.choice(tuple(hand.cards), upcard, allowed)
            )
            if choice != "hit":
                self._round.lines.append(f"{choice} {name}")
            if choice == "split":
                hand.is_split = True
                hands.insert(place + 1, _Hand([hand.cards.pop()], is_split=True))
                continue
            if choice in ("hit", "double"):
                self._deal(hand, name)
            if choice != "hit":
                hand.stake, hand.surrendered = 2 if choice == "double" else 1, choice == "surrender"
                return

    def _allowed(self, hand: _Hand, hands: int, upcard: int) -> tuple[str, ...]:
        terms, cards = self._terms, hand.cards
        if len(cards) > 2:
            return ("hit", "stand")
        may = {
            "double": sum(cards) in terms.double_totals and (terms.double_after_split or hands == 1),
            "split": cards[0] == cards[1] and hands < terms.max_hands,
            "surrender": terms.surrender != "none"
            and hands == 1
            and (terms.surrender_against_ace or upcard != ACE),
        }
        return ("hit", "stand", *(choice for choice in may if may[choice]))

    def _ask(self, box: int, hand: _Hand, upcard: int, allowed: tuple[str, ...], book: str) -> str:
        count = self._count - (_hi_lo(self._hole) if self._hole else 0)
        true_count = 52 * count / len(self._shoe)
        turn = Turn(tuple(hand.cards), upcard, allowed, book, true_count, self._hole, POINTS[self._shoe[-1]])
        return self._styles[box - 1](turn)

    def _result(self, hand: _Hand, dealer: _Hand) -> float:
        if hand.surrendered:
            return -0.5
        if hand.is_blackjack:
            return 0 if dealer.is_blackjack else self._terms.blackjack_pays
        if hand.total > 21 or dealer.is_blackjack or hand.total < dealer.total <= 21:
            return -hand.stake
        return 0 if hand.total == dealer.total else hand.stake


def unseen_by_shoe(terms: Terms, rounds: Sequence[DealtRound]) -> Iterator[tuple[slice, Ints]]:
    """Each shoe's rounds, and the cards that had not been seen before each."""
    firsts = [number for number, dealt in enumerate(rounds) if dealt.is_first]
    for first, end in pairwise([*firsts, len(rounds)]):
        seen = np.array([np.bincount(dealt.cards, minlength=11)[1:] for dealt in rounds[first:end]])
        yield slice(first, end), np.array(terms.full_shoe) - seen.cumsum(axis=0) + seen


def _hi_lo(card: int) -> int:
    return -1 if card in (ACE, TEN) else int(card <= 6)
