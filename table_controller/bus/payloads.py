"""What a table publishes. Money is a decimal string, and box 0 is the dealer."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field

from table_controller.bus.versioned import Payload
from table_controller.game.events import Action, BetKind, Mode
from table_controller.game.results import Outcome, Severity
from table_controller.game.results import Status as RoundStatus


class Place(BaseModel):
    box: int
    hand: int


class DealerCards(BaseModel):
    cards: list[str] = Field(description="Rank then suit, as `TD`; `??` is a card whose face is not known.")
    total: int | None


class Hole(BaseModel):
    position: int = Field(description="1 or 2, among the dealer's cards.")
    card_number: int
    turned: bool = Field(description="Until then it is not in `dealer.cards`.")


class DealerHand(BaseModel):
    card_numbers: list[int]
    soft: bool
    blackjack: bool
    hole: Hole | None = None


class Hand(BaseModel):
    box: int
    hand: int
    cards: list[str]
    total: int | None
    outcome: Outcome | None
    card_numbers: list[int] = Field(description="Each card's place in the round's deal, from 1.")
    soft: bool
    blackjack: bool
    doubled: bool
    from_split: bool
    inferred: bool = Field(description="A decision on this hand was read from the felt, not keyed.")
    void: bool
    not_staked_by: list[int] = Field(description="Bettors who did not follow the split that made it.")
    not_doubled_by: list[int]
    doubled_for: str | None = Field(default=None, description="What was added, if less than the stake.")
    even_money: list[int] = Field(default=[], description="The bettors who took it.")
    charlie: bool = False


class Payout(BaseModel):
    """What is due, which is no claim that it was paid."""

    box: int
    bettor: int
    hand: int | None
    bet: BetKind
    stake: str | None
    odds: str = Field(description="What a unit staked gains.")
    net: str | None = Field(description="What the bettor gains; negative for a loss.")
    doubled: bool = Field(default=False, exclude_if=lambda doubled: not doubled)
    exact: str | None = Field(
        default=None, exclude_if=lambda exact: exact is None, description="`net` before rounding to a chip."
    )
    line: str | None = Field(
        default=None, exclude_if=lambda line: line is None, description="The line of a side bet that won."
    )


class Stake(BaseModel):
    box: int
    bettor: int
    bet: BetKind
    amount: str | None


class Round(Payload):
    """One revision of a round. The highest revision wins."""

    table: str
    round: int
    revision: int
    status: RoundStatus
    dealer: DealerCards
    hands: list[Hand]
    payouts: list[Payout]
    flags: list[Any] = Field(default=[], max_length=0, description="Always empty: see the `flags` topic.")
    dealer_hand: DealerHand
    stakes: list[Stake]
    turn: Place | None
    insurance_open: bool
    ended: bool = Field(description="The cards have been swept.")
    dealer_id: str | None
    rules: str
    marks: list[str] = Field(description="Of needs_confirmation, confirmed, single_source and corrected.")
    gaps: list[str] = Field(default=[], description="Why shoe and camera cannot both vouch for the round.")
    seq: int = Field(description="The journal entry that it stands on. It only ever rises.")
    wall_s: float = Field(description="When that was written, in seconds since 1970.")


class Result(Round):
    """One revision of a finished round. `table`, `journal_id` and `round` name the round."""

    ended: bool = Field(description="Always true: a result is of a round whose play is over.")
    currency: str = Field(description="An ISO 4217 code, or empty for plain numbers.")
    shoe: int = Field(description="The shoe that it was dealt from, counted within the journal.")
    journal_id: str = Field(description="A table with a new journal counts its rounds from 1 again.")
    shadow: bool = Field(description="The table was on trial: nobody was paid by this result.")

    @classmethod
    def of(cls, recorded: dict[str, Any], **about: Any) -> Self:
        """From a result as the journal has it."""
        return cls.model_validate(recorded | about | {"flags": [], "ended": True})


class PastRound(BaseModel):
    round: int
    status: RoundStatus
    dealer_total: int | None
    dealer_blackjack: bool
    outcomes: list[tuple[int, Outcome | None]] = Field(description="Box and outcome, a hand at a time.")


class DueRound(BaseModel):
    """A round that was decided after its cards were swept."""

    round: int
    revision: int
    status: RoundStatus
    payouts: list[Payout]
    earlier: list[Payout] | None = Field(description="The payouts that these replace, if any were shown.")


class State(Round):
    """The round on the table. A finished one stays until the next starts."""

    held: list[int] = Field(description="The rounds that await a ruling.")
    unconfirmed: list[int] = Field(default=[], description="The finished rounds that await `confirm`.")
    due: list[DueRound] = Field(default=[], description="Each stays until the dealer acknowledges it.")
    mode: Mode
    recent: list[PastRound] = Field(description="The last rounds that ended, oldest first.")
    shadow: bool = Field(description="The table is on trial: show players nothing.")


class LimitRange(BaseModel):
    minimum: str | None = None
    maximum: str | None = None


class PayLine(BaseModel):
    line: str
    odds: str


class SideBet(LimitRange):
    name: str = Field(description="As `bet` has it, in commands and payouts.")
    title: str
    pays: list[PayLine]


class TableInfo(BaseModel):
    id: str
    name: str
    pit: str
    cctv: str = Field(description="The number of the CCTV camera over the table.")
    currency: str = Field(description="An ISO 4217 code, or empty for plain numbers.")
    locale: str
    chips: list[str]
    limits: LimitRange
    pairs_limits: LimitRange
    side_bets: list[SideBet] = Field(default=[], description="Those on offer, with the limits in force.")
    rules: dict[str, Any] = Field(description="Every setting of the house rules in force.")
    shadow: bool


class Health(BaseModel):
    ok: bool
    state: str = Field(description="`ok`, `none` if the table has no such device, or the fault in a word.")
    message: str = ""


class OnDuty(BaseModel):
    id: str
    name: str


class Choice(BaseModel):
    id: str
    label: str


class Question(BaseModel):
    """Reply with the `answer` command, giving this `id` and a choice's."""

    id: str
    round: int
    kind: str
    text: str
    choices: list[Choice]
    box: int | None
    hand: int | None
    card_number: int | None


class Status(Payload):
    """A heartbeat, every second. The will is only `{"online": false}`."""

    online: bool
    table: TableInfo | None = None
    shoe: Health | None = None
    camera: Health | None = None
    journal: Health | None = None
    journal_id: str | None = None
    dealer: OnDuty | None = None
    supervisor_called: bool = False
    question: Question | None = Field(default=None, description="What the console is asking the dealer.")
    texts: dict[str, str] = Field(default={}, description="The house's wording for the player display.")
    wall_s: float | None = None


class Remedy(BaseModel):
    action: Action
    label: str
    effect: str
    payouts: list[Payout] | None
    to: Place | None
    face: str | None
    box: int | None


class Cost(BaseModel):
    as_dealt: list[Payout] | None
    as_due: list[Payout] | None


class Ruling(BaseModel):
    action: Action
    by: str
    why: str
    round: int | None
    flag: int | None
    card_number: int | None
    to: Place | None
    face: str | None
    box: int | None


class _Notice(Payload):
    table: str
    round: int
    dealer_id: str | None
    seq: int = Field(description="Its journal entry. A message that comes twice has the same one.")
    wall_s: float


class FlagNotice(_Notice):
    """An irregularity, or word that a dealer's correction has withdrawn one."""

    type: Literal["flag", "withdrawn"]
    id: int = Field(description="From 1 within its round.")
    code: str
    severity: Severity
    line: None = None
    message: str
    rule: str
    reason: str | None
    box: int | None
    hand: int | None
    bettor: int | None
    card: str | None
    card_number: int | None
    silent: bool = Field(description="For surveillance alone: the table shows nothing and holds nothing.")
    holds: bool
    stop_dealing: bool
    remedies: list[Remedy]
    cost: Cost


class RulingNotice(_Notice):
    """A supervisor's ruling."""

    type: Literal["ruling"]
    ruling: Ruling


class Reply(Payload):
    """Sent once the command is durable. One that breaks a house rule is `ok`, and flagged."""

    id: str | int | None
    ok: bool
    error: str | None = Field(default=None, exclude_if=lambda error: error is None)
