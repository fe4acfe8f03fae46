"""How players play their hands, and a table's rounds with its players' bets in the notation."""

import random
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from table_controller.analysis.terms import TEN, total_of
from table_controller.simulator.gamblers.table import DealtRound, Turn

_STANDS_FROM = {(16, TEN): 0, (15, TEN): 4, (12, 2): 3, (12, 3): 2, (16, 9): 5, (13, 2): -1, (12, 4): 0}
_DOUBLES_FROM = {(9, 2): 1, (9, 7): 3}
"""The best-known Hi-Lo index plays: by hard total and upcard, the true count from which they are made."""


def by_the_count(turn: Turn) -> str:
    if "insure" in turn.allowed:
        return "insure" if turn.true_count >= 3 else "decline"
    total, is_soft = total_of(turn.cards)
    hand = (total, turn.upcard)
    if is_soft or turn.book not in ("hit", "stand"):
        return turn.book
    if "double" in turn.allowed and turn.true_count >= _DOUBLES_FROM.get(hand, 99):
        return "double"
    if hand in _STANDS_FROM:
        return "stand" if turn.true_count >= _STANDS_FROM[hand] else "hit"
    return turn.book


@dataclass(frozen=True)
class Careless:
    """Takes any choice that is not absurd, some of the time."""

    luck: random.Random
    share: float = 0.2

    def __call__(self, turn: Turn) -> str:
        is_open = "insure" in turn.allowed or total_of(turn.cards)[0] < 18
        return self.luck.choice(turn.allowed) if is_open and self.luck.random() < self.share else turn.book


@dataclass(frozen=True)
class HoleCarder:
    """Glimpses the hole card before a share of choices, and plays by rules of thumb that draw no stares."""

    luck: random.Random
    share: float = 1.0

    def __call__(self, turn: Turn) -> str:
        if turn.hole is None or self.luck.random() >= self.share:
            return turn.book
        if "insure" in turn.allowed:
            return "insure" if turn.hole == TEN else "decline"
        (total, is_soft), (dealer, is_dealer_soft) = total_of(turn.cards), total_of((turn.upcard, turn.hole))
        if turn.book == "split" or is_soft or total >= 17:
            return turn.book
        if 12 <= dealer <= 16 and not is_dealer_soft:
            return "stand" if total >= 12 else "double" if total >= 8 and "double" in turn.allowed else "hit"
        return "hit" if dealer >= 7 and (total >= 12 or dealer >= 18) else turn.book


@dataclass(frozen=True)
class NextCarder:
    """Knows the next card before a share of choices, as from marked cards."""

    luck: random.Random
    share: float = 1.0

    def __call__(self, turn: Turn) -> str:
        total, is_soft = total_of(turn.cards)
        if turn.book in ("split", "decline") or is_soft or total >= 17 or self.luck.random() >= self.share:
            return turn.book
        after = total_of((*turn.cards, turn.next_card))[0]
        if after > 21:
            return "stand"
        return "double" if after >= 20 and "double" in turn.allowed else "hit" if after >= 17 else turn.book


class Sitter(NamedTuple):
    name: str
    box: int  # from 1; a later sitter on the same box bets behind
    bets: Sequence[float]  # by round, in whole money


def in_notation(rules: str, rounds: Sequence[DealtRound], sitters: Sequence[Sitter]) -> Iterator[str]:
    """`rules` is the rules line's words. The first sitter on each box must bet in every round."""
    yield f"rules {rules}"
    places = [f"{s.box}/{1 + sum(o.box == s.box for o in sitters[:n])}" for n, s in enumerate(sitters)]
    yield from (f'player {place} "{sitter.name}"' for place, sitter in zip(places, sitters, strict=True))
    for number, dealt in enumerate(rounds):
        yield from ("shuffle", "burn") if dealt.is_first else ()
        bets = {place: sitter.bets[number] for place, sitter in zip(places, sitters, strict=True)}
        yield from (f"bet {place} {bet:g}" for place, bet in bets.items() if bet)
        for line in dealt.lines:
            yield f"{line} {bets[line.split()[1] + '/1'] / 2:g}" if line.startswith("insure") else line
