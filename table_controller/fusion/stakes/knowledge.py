"""What the table knows of its chips from round to round."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from table_controller.fusion.stakes.manners import MOST_DEALERS, Manners
from table_controller.fusion.stakes.patch import Patch
from table_controller.fusion.stakes.seating import Places, Seated
from table_controller.fusion.stakes.trust import Trust
from table_controller.game.money import check_amount
from table_controller.game.sheet.rules import HouseRules
from table_controller.vision.layout import Layout


@dataclass(slots=True)
class Knowledge:
    layout: Layout
    chips: tuple[Decimal, ...]
    trust: Trust
    places: Places
    dealers: dict[str, Manners]
    patches: dict[tuple[int, bool], Patch] = field(default_factory=dict)
    overhead_lost_s: float = float("-inf")

    @staticmethod
    def restored(layout: Layout, chips: tuple[Decimal, ...], memory: Mapping[str, Any]) -> "Knowledge":
        dealers = {name: Manners(each) for name, each in memory.get("dealers", {}).items()}
        return Knowledge(
            layout, chips, Trust(memory.get("trust", {})), Places(memory.get("places", ())), dealers
        )

    def memory(self) -> dict[str, Any]:
        dealers = {name: each.memory() for name, each in self.dealers.items()}
        return {"trust": self.trust.memory(), "places": self.places.memory(), "dealers": dealers}

    def patch(self, box: int, is_insurance: bool = False) -> Patch:
        if (box, is_insurance) not in self.patches:
            self.patches[box, is_insurance] = Patch()
        return self.patches[box, is_insurance]

    def radius_mm(self, box: int) -> float:
        return self.layout.boxes[box - 1].circle_radius_mm

    def is_spot(self, box: int, rules: HouseRules, at: complex) -> bool:
        return abs(at) < self.radius_mm(box) or self.places.seat_at(at, rules.offered) is not None

    def amount_of(self, stake: Seated, rules: HouseRules) -> Decimal | None:
        """Its amount, if that may be used for money."""
        is_good = stake.is_sure and self.trust.covers(stake.piles, self.chips)
        return in_currency(stake.guess, rules) if is_good else None

    def manners(self, dealer: str | None) -> Manners:
        """The dealer who has been away longest is forgotten first."""
        name = dealer or ""
        manners = self.dealers[name] = self.dealers.pop(name) if name in self.dealers else Manners({})
        if len(self.dealers) > MOST_DEALERS:
            del self.dealers[next(iter(self.dealers))]
        return manners


def in_currency(amount: Decimal | None, rules: HouseRules) -> Decimal | None:
    try:
        return amount and check_amount(amount, rules.currency_decimals)
    except ValueError:
        return None
