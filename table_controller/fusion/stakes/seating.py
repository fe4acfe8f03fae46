"""Whose stake each pile is. A felt's side-bet spots and back bettors' places are learnt from keyed stakes."""

from collections import Counter, deque
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from typing import Any, NamedTuple

from table_controller.fusion.stakes.piles import SURE, Pile, Piles, total, touching
from table_controller.game.events import BetKind
from table_controller.game.sheet.rules import HouseRules

NEAR_MM = 118.0
"""Beyond this from a circle's centre lie the players' own chips."""
_SAME_SPOT_MM = 18.0
_KEPT_A_SEAT = 30
_VOTERS = 5
# Below this a reading may be of no chips at all.
_PHANTOM, _NAMELESS_PHANTOM = 0.15, 0.5


class Seated(NamedTuple):
    """One stake. Stacks that touch are one bettor's, as when winnings are left to ride."""

    bettor: int
    bet: BetKind
    piles: Piles

    @property
    def guess(self) -> Decimal | None:
        """None unless every chip has been seen and named."""
        is_whole = all(pile.amount and (pile.is_sure or pile.shows is None) for pile in self.piles)
        return total(self.piles) if is_whole else None

    @property
    def is_sure(self) -> bool:
        """A stack that is only remembered may have been taken from behind the others."""
        return all(pile.is_sure and pile.shows != 0 for pile in self.piles)


@dataclass(frozen=True, slots=True)
class Seating:
    stakes: tuple[Seated, ...] = ()
    strays: Piles = ()  # near the circle, in no place that is known

    @property
    def mains(self) -> list[Seated]:
        return [stake for stake in self.stakes if stake.bet == "main"]


class Places:
    """Where stakes of each kind have stood, measured from their circles."""

    def __init__(self, memory: Iterable[Sequence[Any]] = ()) -> None:
        self._seen: dict[tuple[BetKind, int], deque[complex]] = {}
        for bet, bettor, across_mm, along_mm in memory:
            self.note(bet, bettor, complex(across_mm, along_mm))

    def note(self, bet: BetKind, bettor: int, at: complex) -> None:
        self._seen.setdefault((bet, bettor), deque(maxlen=_KEPT_A_SEAT)).append(at)

    def memory(self) -> list[list[Any]]:
        return [[*seat, round(at.real), round(at.imag)] for seat, seen in self._seen.items() for at in seen]

    @property
    def known(self) -> set[BetKind]:
        return {bet for bet, _ in self._seen}

    def seat_at(self, at: complex, offered: Collection[BetKind]) -> tuple[BetKind, int] | None:
        near = sorted(
            (abs(each - at), seat)
            for seat, seen in self._seen.items()
            if seat[0] == "main" or seat[0] in offered
            for each in seen
            if abs(each - at) < _SAME_SPOT_MM
        )
        votes = Counter(seat for _, seat in near[:_VOTERS]).most_common(1)
        return votes[0][0] if votes else None

    def learn(self, piles: Piles, stakes: Mapping[tuple[BetKind, int], Decimal]) -> None:
        """From the stakes whose amounts single out one pile each."""
        for (bet, bettor), amount in stakes.items():
            same = [pile for pile in piles if pile.amount == amount and abs(pile.at) < NEAR_MM]
            if len(same) == 1 and same[0].is_sure and [*stakes.values()].count(amount) == 1:
                self.note(bet, bettor, same[0].at)


def seat(piles: Piles, radius_mm: float, places: Places, rules: HouseRules) -> Seating:
    seen = [pile for pile in piles if abs(pile.at) < NEAR_MM and _is_real(pile)]
    # One chip of no known design may be a ring that is printed on the felt, so it is no stake until asked.
    near = [pile for pile in seen if not _is_nameless_chip(pile) or abs(pile.at) <= radius_mm]
    known = {pile: places.seat_at(pile.at, rules.offered) for pile in near}
    sides = {pile: at for pile, at in known.items() if at and at[0] != "main"}
    others = [pile for pile in near if pile not in sides]
    mains: list[Piles] = []
    # The bettor who plays the hand is in front, and the others follow in the direction of the deal.
    for pile in sorted(others, key=lambda pile: (known[pile] or ("", 0))[1] or 1 - pile.at.imag / NEAR_MM):
        is_free = not any(pile in stake for stake in mains)
        if is_free and (known[pile] or abs(pile.at) <= radius_mm):
            # Back bettors may crowd the bet, but they keep to their places.
            own = [each for each in others if known[each] in (None, known[pile]) and each not in _all(mains)]
            mains.append(touching(own, [pile]))
    if rules.bettors_per_box == 1 and mains:
        mains = [_all(mains)]
    stakes = [Seated(bettor, "main", own) for bettor, own in enumerate(mains[: rules.bettors_per_box], 1)]
    for bet, bettor in sorted({at for at in sides.values() if at[1] <= len(stakes)}):
        stakes.append(Seated(bettor, bet, tuple(pile for pile in sides if sides[pile] == (bet, bettor))))
    placed = _all(stake.piles for stake in stakes)
    return Seating(tuple(stakes), tuple(pile for pile in seen if pile not in placed))


def seat_insurance(piles: Piles, mains: Sequence[Seated]) -> list[Seated]:
    """Each stack on the line is in front of its bettor's bet."""
    own: dict[int, list[Pile]] = {}
    # The dealer's cards and fingers are near the line, and can pass for stacks of no known design.
    real = [p for p in piles if p.confidence > (_PHANTOM if p.amount else SURE) and not _is_nameless_chip(p)]
    for pile in real if mains else ():
        nearest = min(mains, key=lambda main: abs(main.piles[0].at.real - pile.at.real))
        own.setdefault(nearest.bettor, []).append(pile)
    return [Seated(bettor, "insurance", tuple(own[bettor])) for bettor in sorted(own)]


def _is_nameless_chip(pile: Pile) -> bool:
    return pile.count == 1 and pile.amount is None


def _is_real(pile: Pile) -> bool:
    return pile.confidence > (_NAMELESS_PHANTOM if _is_nameless_chip(pile) else _PHANTOM)


def _all(groups: Iterable[Piles]) -> Piles:
    return tuple(pile for group in groups for pile in group)
