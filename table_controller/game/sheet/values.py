"""The kinds of value that a setting takes. Each one's description says what it allows, for an error."""

import re
from decimal import Decimal
from typing import Annotated, Any, TypeAlias, get_args

from pydantic import BeforeValidator, Field, PlainSerializer

from table_controller.game.money import format_amount, parse_amount


def _amount(value: object) -> Decimal:
    return parse_amount(str(value))


def _odds(value: object) -> Decimal:
    if ratio := re.fullmatch(r"\s*([0-9]{1,5})\s*(?::|to)\s*([1-9][0-9]{0,3})\s*", str(value)):
        value = Decimal(ratio[1]) / Decimal(ratio[2])
    return _amount(value)


def one_of(choices: object) -> tuple[Any, ...]:
    """For a Literal of words, whatever their letter case."""
    allowed = " or ".join(f'"{choice}"' for choice in get_args(choices))
    return BeforeValidator(lambda word: str(word).strip().lower()), Field(description=allowed)


def from_to(lowest: int, highest: int) -> Any:
    return Field(strict=True, ge=lowest, le=highest, description=f"a whole number from {lowest} to {highest}")


_AS_TEXT = PlainSerializer(format_amount, when_used="json")

Switch: TypeAlias = Annotated[bool, Field(strict=True, description="true or false, without quotes")]
Label: TypeAlias = Annotated[
    str, Field(strict=True, min_length=1, max_length=60, description="text of 1 to 60 characters")
]
Amount: TypeAlias = Annotated[
    Decimal, BeforeValidator(_amount), Field(gt=0, description="an amount over 0"), _AS_TEXT
]
Odds: TypeAlias = Annotated[
    Decimal,
    BeforeValidator(_odds),
    Field(gt=0, le=50_000, description='odds up to 50000:1 that are exact to two decimals, as "3:2"'),
    _AS_TEXT,
]
"""What a winning unit gains: 3 to 2 is 1.5."""
