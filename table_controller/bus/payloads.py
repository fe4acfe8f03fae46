"""What a table publishes. A round's and a flag's own fields are those of `game.results`."""

from typing import Any, Literal, Self

from pydantic import BaseModel, Field
from pydantic.json_schema import SkipJsonSchema

from table_controller.bus.versioned import Payload
from table_controller.game.events import Mode, Ruling
from table_controller.game.results import DealerCards, DealerHand, Flag, Outcome, Payout, PublicRound
from table_controller.game.results import Status as RoundStatus


class Round(Payload, PublicRound):
    """One revision of a round. The highest revision wins."""

    table: str
    dealer: DealerCards
    dealer_hand: DealerHand
    flags: list[Any] = Field(default=[], max_length=0, description="Always empty: see the `flags` topic.")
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


class _Notice(Payload):
    table: str
    seq: int = Field(description="Its journal entry. A message that comes twice has the same one.")
    wall_s: float


class FlagNotice(_Notice, Flag):
    """An irregularity, or word that a dealer's correction has withdrawn one."""

    type: Literal["flag", "withdrawn"]
    ruling: SkipJsonSchema[Ruling | None] = Field(default=None, exclude=True)


class RulingNotice(_Notice):
    """A supervisor's ruling."""

    type: Literal["ruling"]
    round: int
    dealer_id: str | None
    ruling: Ruling


class Reply(Payload):
    """Sent once the command is durable. One that breaks a house rule is `ok`, and flagged."""

    id: str | int | None
    ok: bool
    error: str | None = Field(default=None, exclude_if=lambda error: error is None)
