"""Questions for the dealer. Each carries what its answers would record, so it outlives a restart."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any, Literal, NamedTuple

from table_controller.game.events import Event, Target
from table_controller.game.notation import format_event, parse_line

Kind = Literal[
    "surrender", "double", "followers", "place", "extra_card", "face", "insurance", "shuffle", "burn", "stake"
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


class Outcome(NamedTuple):
    """What an answer records, and what must be asked next."""

    events: tuple[Event, ...] = ()
    then: tuple["Doubt", ...] = ()


@dataclass(slots=True, eq=False)
class Doubt:
    """An open question, and what each answer records."""

    question: Question
    outcomes: Mapping[str, Outcome]
    likeliest: str | None = None  # what a shadow table takes for the answer
    holds_payouts: bool = True
    ask_at_s: float = 0
    rewrites_play: bool = False  # so it no longer fits once somebody else has changed the round


def doubt(
    kind: Kind,
    text: str,
    round_number: int,
    outcomes: Mapping[str, Outcome],
    choices: tuple[Choice, ...] = YES_NO,
    about: Target | None = None,
    card_number: int | None = None,
    **terms: Any,
) -> Doubt:
    """The clerk gives it its id."""
    box, hand = about or (None, None)
    return Doubt(Question("", kind, text, choices, round_number, box, hand, card_number), outcomes, **terms)


def name(target: Target, is_split: bool = False) -> str:
    """A hand as a sentence names it."""
    if target.box == 0:
        return "the dealer"
    return f"box {target.box}, hand {target.hand}" if is_split or target.hand > 1 else f"box {target.box}"


def saved(open_doubt: Doubt) -> dict[str, Any]:
    """For JSON. It may name cards that are not face up."""
    outcomes = {
        choice: {"lines": [*map(format_event, outcome.events)], "then": [*map(saved, outcome.then)]}
        for choice, outcome in open_doubt.outcomes.items()
    }
    terms = {"holds_payouts": open_doubt.holds_payouts, "rewrites_play": open_doubt.rewrites_play}
    return {"question": asdict(open_doubt.question), "outcomes": outcomes, "terms": terms}


def restored(stored: Mapping[str, Any]) -> Doubt:
    choices = tuple(Choice(**choice) for choice in stored["question"]["choices"])
    outcomes = {
        choice: Outcome(
            tuple(filter(None, map(parse_line, each["lines"]))), tuple(map(restored, each["then"]))
        )
        for choice, each in stored["outcomes"].items()
    }
    return Doubt(Question(**stored["question"] | {"choices": choices}), outcomes, **stored["terms"])
