"""The table's running record of how well it reads this house's chips, against what people say they are."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from table_controller.fusion.stakes.piles import Piles

CONFIDENCE = 0.95
TRUSTED_UNDER, DISTRUSTED_OVER = 0.01, 0.02
"""Bounds, at `CONFIDENCE`, on the share of sure readings that are wrong."""
KEPT = 1000
LATELY, MOST_WRONG_LATELY = 50, 2
"""A long good record must not hide new chips or a new light."""
_RIGHT, _WRONG, _UNSURE = "+", "x", "?"


def upper_bound(wrong: int, of: int) -> float:
    """The exact one-sided bound of Clopper and Pearson: a worse share would seldom give so few."""

    def chance_of_so_few(share: float) -> float:
        ways = (math.lgamma(of + 1) - math.lgamma(k + 1) - math.lgamma(of - k + 1) for k in range(wrong + 1))
        log_wrong, log_right = math.log(share), math.log1p(-share)
        return sum(math.exp(way + k * log_wrong + (of - k) * log_right) for k, way in enumerate(ways))

    low, high = 0.0, 1.0
    for _ in range(24 if wrong < of else 0):
        middle = (low + high) / 2
        low, high = (middle, high) if chance_of_so_few(middle) > 1 - CONFIDENCE else (low, middle)
    return high


@dataclass(frozen=True, slots=True)
class ChipsReport:
    trusted: bool
    right: int
    wrong: int
    unsure: int  # of the last `KEPT` stakes, sure or not
    checked: int
    most_wrong: float  # the bound
    still_needed: int | None  # stakes to be read rightly before it is trusted; None if it is far from that
    why_not: str


class Trust:
    def __init__(self, memory: Mapping[str, Any]) -> None:
        self.is_trusted: bool = memory.get("is_trusted", False)
        self._sure: str = memory.get("sure", "")
        self._all: str = memory.get("all", "")
        self._dearest = Decimal(memory.get("dearest", 0))
        self._taught: dict[str, str] = dict(memory.get("taught", {}))
        self._why_not: str = memory.get("why_not", "")
        self.changes = 0
        """It rises when a restart must not forget what has happened."""

    def memory(self) -> dict[str, Any]:
        record = {"sure": self._sure, "all": self._all, "dearest": str(self._dearest)}
        return record | {"is_trusted": self.is_trusted, "taught": {**self._taught}, "why_not": self._why_not}

    def right(self, piles: Piles = ()) -> None:
        self.confirmed(piles)
        self._note(_RIGHT)

    def wrong(self) -> None:
        self.changes += 1
        self._note(_WRONG)

    def unsure(self) -> None:
        self._all = (self._all + _UNSURE)[-KEPT:]

    def covers(self, piles: Piles, chips: tuple[Decimal, ...]) -> bool:
        """A record of fives and twenty-fives says nothing of how a dearer chip is read."""
        dearest = min((chip for chip in chips if chip >= self._dearest), default=self._dearest)
        return all((pile.amount or 0) <= pile.count * dearest for pile in piles)

    def confirmed(self, piles: Piles) -> None:
        """The dealer has agreed to a reading. It is no test of the reader, since the dealer saw it first."""
        self._dearest = max([self._dearest, *((pile.amount or Decimal(0)) / pile.count for pile in piles)])

    def taught(self, camera: str, digest: str) -> None:
        if digest and self._taught.get(camera) != digest:
            if camera in self._taught and self._all:
                self._begin_again("The chips were enrolled again.")
            self._taught[camera] = digest
            self.changes += 1

    def _note(self, mark: str) -> None:
        self._sure, self._all = (self._sure + mark)[-KEPT:], (self._all + mark)[-KEPT:]
        wrong, is_burst = self._sure.count(_WRONG), self._sure[-LATELY:].count(_WRONG) > MOST_WRONG_LATELY
        if self.is_trusted and mark == _WRONG:
            if is_burst or upper_bound(wrong, len(self._sure)) > DISTRUSTED_OVER:
                self._begin_again("Too many sure readings were wrong.")
        elif not (self.is_trusted or is_burst) and _is_good_enough(wrong, len(self._sure)):
            self.is_trusted, self._why_not = True, ""
            self.changes += 1

    def _begin_again(self, why: str) -> None:
        self.is_trusted, self._sure, self._all, self._dearest, self._why_not = False, "", "", Decimal(0), why

    def report(self) -> ChipsReport:
        wrong, sure = self._sure.count(_WRONG), len(self._sure)
        needed = 0 if self.is_trusted else None
        if not self.is_trusted and _is_good_enough(wrong, KEPT):
            needed = next(more for more in range(1, KEPT + 1) if _is_good_enough(wrong, sure + more))
        counts = sure - wrong, wrong, self._all.count(_UNSURE), len(self._all)
        return ChipsReport(self.is_trusted, *counts, upper_bound(wrong, sure), needed, self._why_not)


def _is_good_enough(wrong: int, of: int) -> bool:
    """Whether `upper_bound` is under `TRUSTED_UNDER`, without working it out."""
    share = TRUSTED_UNDER
    if wrong > share * of:
        return False
    chance = sum(math.comb(of, k) * share**k * (1 - share) ** (of - k) for k in range(wrong + 1))
    return bool(chance <= 1 - CONFIDENCE)
