"""Amounts of money: always Decimal, read strictly and written plainly."""

import re
from decimal import Decimal

MAX_AMOUNT = Decimal(10) ** 10
"""Well above any table's limit, in any currency."""

_PLAIN = re.compile(r"[0-9]+([.,][0-9]+)?|[.,][0-9]+")
_TWO_READINGS = re.compile(r"[1-9][0-9]{0,11}[.,][0-9]{3}")
_GROUPED = re.compile(r"([1-9][0-9]{0,2}([.,'’])[0-9]{3}(?:\2[0-9]{3})*)(?:(?!\2)[.,]([0-9]+))?")


def parse_amount(text: str) -> Decimal:
    """Read `12.5`, `12,50` or `1,250.00`. Raises ValueError, with the cause, for anything doubtful."""
    text = text.strip()
    shown = repr(text[:24])
    if text.startswith(("-", "−", "–")):
        raise ValueError(f"the amount {shown} is negative: write what was staked, or 0 to withdraw it")
    if _TWO_READINGS.fullmatch(text):
        whole, rest = text[:-4], text[-3:]
        raise ValueError(
            f"the amount {shown} is ambiguous, as its mark may be for thousands or for decimals: "
            f"write {whole}{rest}, or use at most two decimals, as {whole}.{rest[:2]}"
        )
    if _PLAIN.fullmatch(text):
        return check_amount(Decimal(text.replace(",", ".")))
    if grouped := _GROUPED.fullmatch(text):
        return check_amount(Decimal(f"{grouped[1].replace(grouped[2], '')}.{grouped[3] or ''}"))
    raise ValueError(f"the amount {shown} is not a number: write digits only, as 100 or 12.50")


def check_amount(amount: Decimal, decimals: int = 2) -> Decimal:
    """Return an amount that could lie on a table; raise ValueError for any other."""
    if not isinstance(amount, Decimal) or not amount.is_finite() or amount < 0:
        raise ValueError(f"the amount {amount!s:.24} is not a decimal number of 0 or more")
    if amount >= MAX_AMOUNT:
        raise ValueError(f"the amount {amount!s:.24} is too large: it must be under {MAX_AMOUNT:f}")
    if amount != round(amount, decimals):
        raise ValueError(f"the amount {amount!s:.24} has more than the currency's {decimals} decimals")
    return amount


def format_amount(amount: Decimal) -> str:
    """The shortest exact form, which `parse_amount` reads back: `100`, `12.5`."""
    return f"{amount.normalize():f}"
