"""What the referee concludes: results, flags, remedies, and what is due next.

Each class here is also its own JSON and its own schema: `audit --json`, the journal and the MQTT payloads are
all made from these fields. Money is written as a decimal string, and box 0 is the dealer.
"""

from dataclasses import dataclass, replace
from decimal import Decimal
from functools import cache, partial
from operator import is_, not_
from typing import Annotated, Any, Literal, TypeAlias, get_args

from pydantic import Field, PlainSerializer, TypeAdapter, WithJsonSchema, computed_field

from table_controller.game.cards import Card
from table_controller.game.events import Action, BetKind, ChipCode, FlagCode, Gap, Place, Ruling

Json: TypeAlias = dict[str, Any]
Status: TypeAlias = Literal["open", "settled", "held", "void"]
Outcome: TypeAlias = Literal["blackjack", "win", "push", "lose", "bust", "surrender"]
Severity: TypeAlias = Literal["error", "notice"]
StepKind: TypeAlias = Literal[
    "not_playing",  # the table is closed, inspecting, shuffling or paused
    "burn",  # the next card is a burn
    "betting",  # no card yet; with bets down, `target` is the first box
    "deal",  # the opening deal
    "insurance",  # insurance is open; `target` and `allowed` are those of the hand in turn
    "decision",  # the hand in turn may draw, or do what is `allowed`
    "card",  # a hand awaits its double's card or its second
    "reveal",  # the boxes have played, and the hole card must be turned
    "dealer",  # the dealer must draw
    "face",  # an unread card's face must be entered: `card_number`
    "confirm",  # play is complete, and the dealer must confirm the round
    "complete",  # a further card would be the dealer's, and is flagged
]

Money: TypeAlias = Annotated[Decimal, WithJsonSchema({"type": "string"})]
Cards: TypeAlias = Annotated[
    tuple[Card, ...], Field(description="Rank then suit, as `TD`; `??` is a card whose face is not known.")
]
CardNumbers: TypeAlias = Annotated[
    tuple[int, ...], Field(description="Each card's place in the round's deal, from 1.")
]
Total: TypeAlias = Annotated[int | None, Field(description="Null while one of the cards is unread.")]


def _about(description: str) -> Any:
    return Field(description=description)


@cache
def _adapter(kind: type) -> TypeAdapter[Any]:
    return TypeAdapter(kind)


def json_of(conclusion: object) -> Json:
    """Of any class here, or of a ruling."""
    kind: type = type(conclusion)
    written: Json = _adapter(kind).dump_python(conclusion, mode="json")
    return written


# A round makes dozens of the next three, and a frozen class is several times slower to make. None is changed.


@dataclass(slots=True, unsafe_hash=True)
class Payout:
    """What is due to one bettor on one hand or side bet, which is no claim that it was paid."""

    box: int
    bettor: int
    hand: int | None
    bet: BetKind
    stake: Annotated[Money | None, _about("Null if it is not known, as `net` then is.")]
    odds: Annotated[Money, _about("What a unit staked gains.")]
    net: Annotated[Money | None, _about("What the bettor gains; negative for a loss.")]
    doubled: Annotated[bool, Field(exclude_if=not_)] = False
    exact: Annotated[
        Money | None, Field(exclude_if=partial(is_, None), description="`net` before rounding to a chip.")
    ] = None
    line: Annotated[str | None, Field(exclude_if=not_, description="The line of a side bet that won.")] = None


@dataclass(slots=True, unsafe_hash=True)
class HandResult:
    """A hand as it lies."""

    box: int
    hand: int
    cards: Cards
    total: Total
    outcome: Outcome | None
    card_numbers: CardNumbers
    soft: bool
    blackjack: bool
    doubled: bool
    from_split: bool
    inferred: Annotated[bool, _about("A decision on this hand was read from the felt, not keyed.")]
    void: Annotated[bool, _about("Its stakes are returned.")]
    not_staked_by: Annotated[tuple[int, ...], _about("Bettors who did not follow the split that made it.")]
    not_doubled_by: tuple[int, ...]
    doubled_for: Annotated[Money | None, _about("What the first bettor added, if less than the stake.")] = (
        None
    )
    even_money: Annotated[tuple[int, ...], _about("The bettors who took it.")] = ()
    charlie: bool = False


@dataclass(slots=True, unsafe_hash=True)
class Stake:
    """An opening bet or a side bet, as it lies on the table."""

    box: int
    bettor: int
    bet: BetKind
    amount: Annotated[Money | None, _about("Null if it is not known.")]
    counted: Annotated[bool, Field(exclude_if=not_, description="A camera read it; nobody keyed it.")] = False


@dataclass(frozen=True, slots=True)
class Hole:
    """The hole card, without its face."""

    position: Annotated[int, _about("1 or 2, among the dealer's cards.")]
    card_number: int
    turned: Annotated[bool, _about("Until then it is not in `dealer.cards`.")]


@dataclass(frozen=True, slots=True)
class DealerCards:
    """The dealer's cards that are face up."""

    cards: Cards
    total: Total


@dataclass(frozen=True, slots=True)
class DealerHand:
    """The rest of what is known of the dealer's hand."""

    card_numbers: CardNumbers
    soft: bool
    blackjack: bool
    hole: Hole | None = None


@dataclass(frozen=True, slots=True)
class Remedy:
    """A ruling that is open to the supervisor now."""

    action: Action
    label: str
    effect: str = ""
    payouts: Annotated[
        tuple[Payout, ...] | None, _about("On the boxes concerned. Null while the cards do not decide them.")
    ] = None
    to: Place | None = None
    face: Card | None = None
    box: int | None = None

    def ruling(self, flag: "Flag", by: str, why: str = "") -> Ruling:
        return Ruling(
            self.action, by, why or self.label, flag.round, flag.id, None, self.to, self.face, self.box
        )


@dataclass(frozen=True, slots=True)
class Cost:
    """The payouts on the boxes that a mistake touches. Either is null if the cards do not decide it."""

    as_dealt: Annotated[tuple[Payout, ...] | None, _about("With the mistake counting.")] = None
    as_due: Annotated[tuple[Payout, ...] | None, _about("Without it.")] = None


@dataclass(frozen=True, slots=True)
class ChipMoney:
    """What the cameras counted. For a mispay it is the gain of the box's bettors, and otherwise the stake."""

    bet: BetKind
    due: Annotated[Money | None, _about("Null if it is not known, as `seen` may be.")]
    seen: Money | None
    before_s: Annotated[float | None, _about("How long before the flag the chips were last seen right.")]
    after_s: Annotated[float | None, _about("How long before the flag they were first seen wrong.")]


@dataclass(frozen=True)
class Flag:
    """An error or a notice. Nothing in it names a burn card, a card that is not face up, or a count."""

    id: Annotated[int, _about("From 1 within its round. It never changes.")]
    round: int
    code: FlagCode
    severity: Severity
    message: Annotated[str, _about("What happened.")]
    rule: Annotated[str, _about("The rule that it breaks.")]
    line: Annotated[int | None, _about("In the file that `audit` read.")] = None
    reason: str | None = None
    box: int | None = None
    hand: int | None = None
    bettor: int | None = None
    card: Card | None = None
    card_number: int | None = None
    silent: Annotated[bool, _about("For surveillance alone: the table shows and holds nothing.")] = False
    remedies: Annotated[tuple[Remedy, ...], _about("The house's suggestion comes first.")] = ()
    stop_dealing: Annotated[bool, _about("Another card would overtake a remedy.")] = False
    cost: Cost = Cost()
    ruling: Ruling | None = None
    dealer_id: Annotated[str | None, _about("Who was dealing when it happened.")] = None
    chips: Annotated[ChipMoney | None, Field(exclude_if=partial(is_, None))] = None

    @computed_field  # type: ignore[prop-decorator]
    @property
    def holds(self) -> bool:
        """The round's payouts wait for a ruling on it."""
        is_open = self.severity == "error" and self.ruling is None
        return is_open and not self.silent and self.code not in get_args(ChipCode)


@dataclass(frozen=True, kw_only=True)
class PublicRound:
    """What a result and the payloads made from it have in common."""

    round: int
    revision: int
    status: Status
    hands: tuple[HandResult, ...]
    payouts: tuple[Payout, ...]
    stakes: tuple[Stake, ...]
    turn: Annotated[Place | None, _about("Whose card or decision is awaited.")]
    insurance_open: bool
    ended: Annotated[bool, _about("The cards have been swept, or the next round has begun.")]
    dealer_id: str | None
    rules: Annotated[str, _about("Their name.")]
    marks: Annotated[
        tuple[str, ...], _about("Of needs_confirmation, confirmed, single_source and corrected.")
    ]
    gaps: Annotated[tuple[Gap, ...], _about("Why shoe and camera cannot both vouch for the round.")] = ()


def _face_up(dealer: HandResult) -> DealerCards:
    return DealerCards(dealer.cards, dealer.total)


@dataclass(frozen=True, kw_only=True)
class RoundResult(PublicRound):
    """The dealer's hand is written in two parts, `dealer` and `dealer_hand`."""

    dealer: Annotated[HandResult, PlainSerializer(_face_up, return_type=Any)]
    hole: Annotated[Hole | None, Field(exclude=True)]
    flags: tuple[Flag, ...]
    rulings: tuple[Ruling, ...]

    @computed_field  # type: ignore[prop-decorator]
    @property
    def dealer_hand(self) -> DealerHand:
        return DealerHand(self.dealer.card_numbers, self.dealer.soft, self.dealer.blackjack, self.hole)

    def without_silent_flags(self) -> "RoundResult":
        """The result as the table's own console may show it."""
        silent = {flag.id for flag in self.flags if flag.silent}
        return replace(
            self,
            flags=tuple(flag for flag in self.flags if not flag.silent),
            rulings=tuple(ruling for ruling in self.rulings if ruling.flag not in silent),
        )

    def to_json(self, public: bool = False) -> Json:
        """With `public`, only what a player can see on the felt: no flags and no rulings."""
        return json_of(replace(self, flags=(), rulings=()) if public else self)

    def to_json_text(self) -> str:
        return _adapter(RoundResult).dump_json(self, ensure_ascii=True).decode()


@dataclass(frozen=True, slots=True)
class Step:
    """What is due now."""

    kind: StepKind
    target: Place  # where the next card that is dealt belongs when nobody sees it land
    text: str  # "Box 3, 14: card or stand"
    total: int | None = None  # of the target's hand
    soft: bool = False
    allowed: tuple[str, ...] = ()  # of hit, stand, double, split, surrender
    card_number: int | None = None
    is_hole: bool = False  # the next card goes face down
    peek: bool = False  # the dealer peeks now, and turns the hole card only for a blackjack

    def to_json(self) -> Json:
        return json_of(self)


@dataclass(frozen=True, slots=True)
class Change:
    """What one event brought about, besides the round on show."""

    flags: tuple[Flag, ...] = ()  # newly raised
    withdrawn: tuple[Flag, ...] = ()  # no longer true, after a correction
    rulings: tuple[Ruling, ...] = ()  # with `round` and `flag` filled in
    results: tuple[RoundResult, ...] = ()  # each new revision of a finished round
