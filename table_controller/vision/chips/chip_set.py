"""A house's chips as one camera sees them, and the value of a counted stack."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Annotated, Literal

import numpy as np
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from table_controller.game.money import MAX_AMOUNT, format_amount
from table_controller.vision.chips.counter import EDGE_LEVELS, EDGE_TURNS, SURE, Stack
from table_controller.vision.chips.looks import Spread, looks, relit
from table_controller.vision.reader.crops import Floats

FEWEST_CHIPS, MOST_STACKS, MOST_DESIGNS, MOST_BYTES = 5, 6, 24, 2_000_000
# A chip that is this many standard deviations from every design is as likely a stranger as not.
STRANGE = 7.0
# In a stack that is shown for enrolling, a chip this far from the rest is of another design.
_MIXED = 7.5
# The odds between two designs are the ratio of their distances to this power.
DECISIVENESS = 14
# A chip that shows less of its edge than this is not named.
LEAST_SHOWN = 0.25
# Each stack that is learnt from moves the light this share of the way.
PACE = 0.1
# Stacks of two values agree on a new light if their log gains differ by less than this.
SAME_LIGHT = 0.3
_EDGE_SHAPE = len(EDGE_LEVELS), len(EDGE_TURNS), 3
_Gain = Annotated[float, Field(ge=-6, le=6)]


class ChipSetError(Exception):
    """The message names the cause and the next step."""


@dataclass(frozen=True)
class Valuation:
    """`chips` runs from the bottom, with None for a chip that is not known. Then `amount` is None too.

    The confidence is that both the count and every chip's value are right.
    """

    amount: Decimal | None
    confidence: float
    chips: tuple[Decimal | None, ...]


class _StoredDesign(BaseModel):
    model_config = ConfigDict(ser_json_bytes="base64", val_json_bytes="base64")
    amount: Decimal = Field(gt=0, lt=MAX_AMOUNT)
    stacks: list[Annotated[bytes, Field(min_length=FEWEST_CHIPS * int(np.prod(_EDGE_SHAPE)))]] = Field(
        min_length=1
    )


class _Stored(BaseModel):
    version: Literal[1]
    light: tuple[_Gain, _Gain, _Gain]
    designs: list[_StoredDesign] = Field(max_length=MOST_DESIGNS)


class _Design:
    def __init__(self, amount: Decimal, stacks: list[Floats]) -> None:
        self.amount, self.stacks = amount, [edges.round().clip(0, 255) for edges in stacks[-MOST_STACKS:]]
        self.spread = Spread(self.stacks)


class ChipSet:
    def __init__(self) -> None:
        self.changes = 0
        """It rises when a stack that has been valued may be valued otherwise."""
        self._designs: list[_Design] = []
        # The log gains of blue, green and red, from the light of the first enrolment to today's.
        self._light: Floats = np.zeros(3)
        # A change of light that only one value has shown so far.
        self._hint: tuple[Decimal, Floats] | None = None

    @property
    def amounts(self) -> tuple[Decimal, ...]:
        return tuple(sorted({design.amount for design in self._designs}))

    def enrol(self, amount: Decimal, stack: Stack) -> None:
        """Learn from a stack of one design. Further stacks add to it, or add another design of the value."""
        if not (amount.is_finite() and 0 < amount < MAX_AMOUNT):
            raise ChipSetError(
                f"A chip cannot be worth {amount!s:.24}. Give the value that is printed on it."
            )
        if not FEWEST_CHIPS <= stack.count <= 30:
            raise ChipSetError(
                f"The stack is too short or too tall. Show {FEWEST_CHIPS} to 20 chips of one value."
            )
        if stack.confidence < 0.5 or np.isnan(stack.edges).any():
            raise ChipSetError(
                "The stack cannot be seen clearly. Square it up, and stand it by itself in good light."
            )
        self.changes += 1
        edges = relit(stack.edges, -self._light)
        seen = looks(edges)
        if _is_mixed(edges):
            raise ChipSetError("The chips in the stack are not all alike. Show one design at a time.")
        distances = [float(np.median(design.spread.distances(seen))) for design in self._designs]
        nearest = self._designs[int(np.argmin(distances))] if distances else None
        if nearest and nearest.amount != amount and min(distances) < 0.55 * STRANGE:
            raise ChipSetError(
                f"These chips look like the ones enrolled as {format_amount(nearest.amount)}. "
                "Check the value, or forget that one if it was wrong."
            )
        if nearest and nearest.amount == amount and min(distances) < STRANGE:
            self._designs[self._designs.index(nearest)] = _Design(amount, [*nearest.stacks, edges])
        elif len(self._designs) < MOST_DESIGNS:
            self._designs.append(_Design(amount, [edges]))
        else:
            raise ChipSetError(
                f"A set holds at most {MOST_DESIGNS} designs. Forget a value that is not in use."
            )

    def forget(self, amount: Decimal) -> None:
        self.changes += 1
        self._designs = [design for design in self._designs if design.amount != amount]

    def value(self, stack: Stack) -> Valuation:
        designs, chances = self._named(stack)
        chips = tuple(design.amount if design else None for design in designs)
        known = [chip for chip in chips if chip is not None]
        if len(known) < len(chips):
            return Valuation(None, 0, chips)
        return Valuation(sum(known, Decimal(0)), stack.confidence * float(chances.prod()), chips)

    def adapt(self, stack: Stack, amount: Decimal | None = None) -> None:
        """Follow the light, from a stack whose keyed `amount` may be known.

        A stranger's chip can look like one of the house's in another light. So a sudden change is believed
        only from a keyed stack, or when stacks of two values show the same change.
        """
        designs, chances = self._named(stack, in_any_light=True)
        known = [design for design in designs if design]
        if len(known) < len(designs) or stack.confidence < SURE:
            return
        if amount != sum(design.amount for design in known) and (amount is not None or chances.prod() < SURE):
            return
        change = np.zeros(3)
        for _ in range(3):  # Each estimate falls short, most of all on dark chips.
            seen = looks(relit(stack.edges, -self._light - change))
            change += np.median([each.spread.light(look) for each, look in zip(known, seen, strict=True)], 0)
        if self.value(stack).confidence >= SURE:
            self._light = self._light + PACE * change
        elif amount is not None or self._bears_out(known[0].amount, change):
            self._light, self._hint = self._light + change, None
            self.changes += 1
        else:
            self._hint = known[0].amount, change

    def _bears_out(self, amount: Decimal, change: Floats) -> bool:
        return (
            self._hint is not None
            and self._hint[0] != amount
            and np.abs(self._hint[1] - change).max() < SAME_LIGHT
        )

    def _looks(self, stack: Stack) -> Floats:
        seen = looks(relit(stack.edges, -self._light))
        seen[np.isfinite(stack.edges).mean((1, 2, 3)) < LEAST_SHOWN] = np.nan
        return seen

    def _named(self, stack: Stack, in_any_light: bool = False) -> tuple[list[_Design | None], Floats]:
        """Each chip's design, and the chance that its value is right."""
        seen = self._looks(stack)
        if not self._designs:
            return [None] * len(seen), np.zeros(len(seen))
        distances = np.array([design.spread.distances(seen, in_any_light) for design in self._designs])
        odds = (STRANGE / np.nan_to_num(distances, nan=1e3).clip(2.5)) ** DECISIVENESS
        best = [self._designs[number] for number in odds.argmax(0)]
        agrees = np.array([[design.amount == each.amount for each in best] for design in self._designs])
        # The 1 is the odds of a chip that was never enrolled.
        chances = (odds * agrees).sum(0) / (odds.sum(0) + 1)
        return [design if share > 0.5 else None for design, share in zip(best, chances, strict=True)], chances

    def to_bytes(self) -> bytes:
        designs = [
            _StoredDesign(amount=each.amount, stacks=[e.astype(np.uint8).tobytes() for e in each.stacks])
            for each in self._designs
        ]
        return (
            _Stored(version=1, light=tuple(self._light.clip(-6, 6)), designs=designs)
            .model_dump_json()
            .encode()
        )

    @classmethod
    def from_bytes(cls, data: bytes) -> "ChipSet":
        chips = cls()
        try:
            stored = _Stored.model_validate_json(data[:MOST_BYTES])
            for design in stored.designs:
                stacks = (np.frombuffer(each, np.uint8).reshape(-1, *_EDGE_SHAPE) for each in design.stacks)
                chips._designs.append(_Design(design.amount, [each.astype(np.float32) for each in stacks]))
        except (ValidationError, ValueError):
            raise ChipSetError(
                "The file of chips is damaged, or of a newer version. Enrol the chips again."
            ) from None
        chips._light = np.array(stored.light)
        return chips


def _is_mixed(edges: Floats) -> bool:
    """Whether two chips in a row are strangers to the rest. One alone may only be turned oddly."""
    seen = looks(edges)
    for first in range(len(edges) - 1):
        others = np.delete(edges, [first, first + 1], 0)
        if Spread([others]).distances(seen)[first : first + 2].min() > _MIXED:
            return True
    # Two designs in equal numbers are strangers to neither half.
    half = len(edges) // 2
    return half > 2 and bool(np.median(Spread([edges[:half]]).distances(seen)[half:]) > _MIXED)
