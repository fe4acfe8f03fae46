"""Stacks of chips as they stand on a box, and what one camera still knows of those that it cannot see."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import TypeAlias

from table_controller.game.money import check_amount
from table_controller.vision.layout import Box
from table_controller.vision.sightings import SeenStack

SURE = 0.9
"""A reading at least this confident may be a stake."""
CHIP_MM = 39.4
TOUCHING_MM = 50.0
SAME_PLACE_MM = 22.0
_THICKNESS_MM = 3.3
# A stack whose foot is hidden seems to stand further from the camera than it does.
_PARTLY_SEEN_MM = 75.0
_CLEAR_OF_MM = 34.0
_IN_DOUBT = 0.5
_HIDDEN_SHARE = 0.55


@dataclass(frozen=True, slots=True)
class Pile:
    """`at` is across + along × i from the circle's centre, in millimetres, as `Area.to_local` has them."""

    at: complex
    count: int
    amount: Decimal | None
    confidence: float
    shows: int | None = None  # how many chips the camera sees, if others stand in the way
    cover: int = 0  # how many chips stand in the way

    @property
    def is_sure(self) -> bool:
        return self.amount is not None and self.confidence >= SURE

    def is_same(self, other: "Pile", within_mm: float = SAME_PLACE_MM) -> bool:
        return abs(self.at - other.at) < within_mm and (self.count, self.amount) == (
            other.count,
            other.amount,
        )


Piles: TypeAlias = tuple[Pile, ...]
Eye: TypeAlias = tuple[complex, float]
"""Where a lens is, as `Pile.at`, and its height."""


def place_on(box: Box, x_mm: float, y_mm: float) -> complex:
    return complex(*box.to_local(x_mm, y_mm)) - complex(*box.to_local(*box.circle_mm))


def total(piles: Iterable[Pile]) -> Decimal:
    return sum((pile.amount or Decimal(0) for pile in piles), Decimal(0))


def difference(before: Sequence[Pile], after: Sequence[Pile]) -> tuple[Piles, Piles]:
    """The piles that have gone and those that have come. One that has changed is among both."""
    gone, come = list(before), []
    for pile in after:
        if same := next((old for old in gone if old.is_same(pile)), None):
            gone.remove(same)
        else:
            come.append(pile)
    return tuple(gone), tuple(come)


def touching(piles: Sequence[Pile], first: Iterable[Pile]) -> Piles:
    """`first`, and all that touch them or one another in a chain."""
    chain = list(first)
    for link in chain:
        chain += [pile for pile in piles if pile not in chain and abs(pile.at - link.at) < TOUCHING_MM]
    return tuple(chain)


def seen_again(known: Piles, stacks: Sequence[tuple[complex, SeenStack]], eye: Eye | None) -> Piles:
    """What one camera now makes of a place: what it sees, and what it saw before something hid it."""
    seen = [_pile(at, stack) for at, stack in stacks]
    seen = [replace(pile, cover=_cover(pile, seen, eye)) for pile in seen]
    left, piles = list(known), []
    for pile in sorted(seen, key=lambda pile: pile.shows is not None):
        near = [old for old in left if _may_be(old, pile, eye)]
        old = min(near, key=lambda old: abs(old.at - pile.at), default=None)
        if old:
            left.remove(old)
        piles.append(_read_again(old, pile) if old else pile)
    for old in left:
        cover = _cover(old, seen, eye)
        if (cover > old.cover or (cover and old.shows == 0)) and _may_be_hidden(old, seen, eye):
            piles.append(replace(old, shows=0, cover=cover))
    return tuple(piles)


def _pile(at: complex, stack: SeenStack) -> Pile:
    amount = None
    with suppress(ArithmeticError, ValueError):
        amount = None if stack.amount is None else check_amount(Decimal(stack.amount)) or None
    if stack.is_whole:
        return Pile(at, stack.count, amount, stack.confidence)
    return Pile(at, stack.count, amount, min(stack.confidence, _IN_DOUBT), shows=stack.count)


def _read_again(old: Pile, new: Pile) -> Pile:
    if new.shows is None:
        is_agreed = (old.count, old.amount) == (new.count, new.amount)
        return replace(new, confidence=max(old.confidence, new.confidence)) if is_agreed else new
    # A stack that is partly hidden is as it was, unless more of it shows or less with the same in its way.
    is_altered = new.count > old.count or (old.cover == new.cover and old.shows not in (None, 0, new.count))
    return new if is_altered else replace(old, shows=new.count, cover=new.cover)


def _may_be(old: Pile, new: Pile, eye: Eye | None) -> bool:
    if new.shows is None or eye is None:
        return abs(old.at - new.at) < SAME_PLACE_MM
    offset = _along_sight(new.at, old.at, eye)
    return abs(offset.imag) < SAME_PLACE_MM and -SAME_PLACE_MM < offset.real < _PARTLY_SEEN_MM


def _along_sight(place: complex, origin: complex, eye: Eye) -> complex:
    """How far `place` is beyond `origin` on the line of sight to it, and how far aside."""
    sight = origin - eye[0] or 1
    return (place - origin) * abs(sight) / sight


def _cover(pile: Pile, others: Iterable[Pile], eye: Eye | None) -> int:
    """How many chips stand between the pile and the lens. With no `eye`, any that touch it may."""
    cover = 0
    for other in others:
        apart_mm = abs(other.at - pile.at)
        if eye is None:
            is_in_the_way = apart_mm < TOUCHING_MM
        else:
            offset = _along_sight(other.at, pile.at, eye)
            sight_mm = eye[1] * (-offset.real - CHIP_MM) / (abs(pile.at - eye[0]) or 1)
            is_in_the_way = offset.real < 0 and abs(offset.imag) < CHIP_MM
            is_in_the_way &= sight_mm < other.count * _THICKNESS_MM
        cover += other.count * (is_in_the_way and apart_mm > SAME_PLACE_MM)
    return cover


def _may_be_hidden(pile: Pile, others: Iterable[Pile], eye: Eye | None) -> bool:
    """Whether so much of its width is behind others that it could be missed. Otherwise it has gone."""
    if eye is None:
        return True
    asides_mm = [_along_sight(other.at, pile.at, eye).imag for other in others if _cover(pile, [other], eye)]
    hidden_mm = sum(
        max([0.0, *(CHIP_MM - abs(aside_mm) for aside_mm in asides_mm if (aside_mm < 0) == is_left)])
        for is_left in (True, False)
    )
    return hidden_mm > _HIDDEN_SHARE * CHIP_MM


def best_view(views: Sequence[Piles], eyes: Sequence[Eye | None]) -> tuple[int, Piles]:
    """Which camera sees most, and its piles, made surer or less sure by what the others see there."""
    best = max(range(len(views)), key=lambda each: (len(views[each]), sum(p.is_sure for p in views[each])))
    piles = list(views[best])
    for other in (pile for index, view in enumerate(views) if index != best for pile in view):
        index = min(range(len(piles)), key=lambda each: abs(piles[each].at - other.at))
        pile = piles[index]
        if abs(pile.at - other.at) >= _CLEAR_OF_MM and other.is_sure and other.shows is None:
            # Each camera may see a stack that stands behind another for the other.
            piles += [other] * (eyes[best] is not None and _may_be_hidden(other, views[best], eyes[best]))
        if abs(pile.at - other.at) >= SAME_PLACE_MM or other.amount is None:
            continue
        if other.amount == pile.amount and other.shows is None and pile.shows is None:
            piles[index] = replace(pile, confidence=1 - (1 - pile.confidence) * (1 - other.confidence))
        elif other.is_sure and (not pile.is_sure or (pile.shows is not None and other.shows is None)):
            piles[index] = replace(other, at=pile.at)
        elif other.is_sure and other.shows is None and other.amount != pile.amount:
            piles[index] = replace(pile, confidence=_IN_DOUBT)
    return best, tuple(piles)
