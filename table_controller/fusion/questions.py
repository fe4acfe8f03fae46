"""Questions for the dealer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

Kind = Literal[
    "surrender", "double", "followers", "place", "extra_card", "face", "insurance", "shuffle", "burn"
]


@dataclass(frozen=True, slots=True)
class Choice:
    id: str
    label: str


YES_NO = (Choice("yes", "Yes"), Choice("no", "No"))


@dataclass(frozen=True, slots=True)
class Question:
    """`box` (0 is the dealer), `hand` and `card_number` say what it is about, where they apply."""

    id: str
    kind: Kind
    text: str
    choices: tuple[Choice, ...]
    round: int
    box: int | None = None
    hand: int | None = None
    card_number: int | None = None


@dataclass(slots=True, eq=False)
class Doubt:
    """An open question, what to do with its answer, and when to start showing it."""

    question: Question
    settle: Callable[[str], None]
    ask_at_s: float
    holds_payouts: bool
