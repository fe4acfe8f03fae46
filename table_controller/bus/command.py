"""A command to a table, from a console or a chip system."""

import hashlib
import json
import re
from typing import Annotated, Any, Literal

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    SecretStr,
    StrictInt,
    StrictStr,
    TypeAdapter,
    ValidationError,
    model_validator,
)

from table_controller.game.events import BET_NAME, Action, Mode
from table_controller.game.sheet.rules import Preset

MAX_COMMAND_BYTES = 16 * 1024
MAX_ID_LENGTH = 128
MAX_STAKES = 300

Position = Annotated[StrictInt, Field(ge=1, le=99)]
Number = Annotated[StrictInt, Field(ge=0, lt=2**53)]
Word = Annotated[str, Field(max_length=64)]
Amount = Annotated[StrictStr, Field(max_length=32)] | Annotated[StrictInt, Field(gt=-(10**18), lt=10**18)]
CardNumber = Annotated[StrictInt, Field(ge=1, le=9999)]
DecisionName = Literal["stand", "double", "split", "surrender", "hit"]
BetName = Annotated[
    str, Field(pattern=f"^{BET_NAME}$", description="`main`, `insurance`, or the name of a side bet.")
]
Without = Annotated[
    tuple[Position, ...], Field(max_length=9, description="The bettors who do not follow the decision.")
]
_BLANK: tuple[object, ...] = ("", [], ())


class _Strict(BaseModel):
    # A misspelt `amount` must not become a stake that is not known.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Destination(_Strict):
    box: Annotated[StrictInt, Field(ge=0, le=99)] = Field(description="0 is the dealer.")
    hand: Position = 1


class OneStake(_Strict):
    box: Position
    bettor: Position = 1
    bet: BetName = "main"
    amount: Amount | None = None


class Command(_Strict):
    """What every command has. Each verb's class adds the fields that it uses, and any other is refused."""

    v: Literal[1] = 1
    id: Annotated[StrictStr, Field(min_length=1, max_length=MAX_ID_LENGTH)] | Number = Field(
        description="Unique for the table's life. The same id again changes nothing and gets its first reply."
    )
    do: str
    round: Number | None = Field(
        default=None, description="The round that a correction is about. Play is refused in any other round."
    )
    by: Word | None = Field(default=None, description="A staff id, proved by `pin`.")
    pin: SecretStr | None = Field(default=None, max_length=64)

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: Any) -> Any:
        """Many programs write every field that they know of. One left blank says nothing."""
        if not isinstance(given, dict):
            return given
        return {
            key: value
            for key, value in given.items()
            if not (value is None or (key not in cls.model_fields and (value is False or value in _BLANK)))
            and (key, value) != ("bet", "main")
        }

    def recorded(self) -> dict[str, object]:
        """What the journal keeps of it: never the PIN."""
        return self.model_dump(mode="json", exclude={"pin"}, exclude_defaults=True)

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.recorded(), sort_keys=True).encode()).hexdigest()[:32]


class Plain(Command):
    do: Literal[
        "insurance",
        "reveal",
        "clear",
        "shuffle",
        "burn",
        "cut",
        "refill",
        "dealer",
        "sign_out",
        "call",
        "cancel_call",
    ]


class SetMode(Command):
    do: Literal["table"]
    mode: Mode


class SeatPlayer(Command):
    do: Literal["player"]
    box: Position
    bettor: Position = 1
    name: Word | Number = Field(default="", description="A loyalty number or nickname. Absent: nobody known.")

    def recorded(self) -> dict[str, object]:
        return {key: value for key, value in super().recorded().items() if key != "name"}


# Stakes


class Seated(Command):
    """About one bettor's stake."""

    box: Position
    bettor: Position | None = None
    in_time: bool = Field(default=False, description="The stake was down in time, and is keyed late.")
    earlier: bool = Field(default=False, description="With `in_time`: `round` names a round that has ended.")


class Stake(Seated):
    do: Literal["bet", "pairs", "insure"]
    amount: Amount | None = Field(default=None, description="A decimal string; absent if it is not known.")
    late: bool = Field(default=False, description="The stake was put down once play was complete.")


class SideBet(Seated):
    do: Literal["side"]
    bet: BetName
    amount: Amount | None = None
    late: bool = False


class EvenMoney(Seated):
    do: Literal["even_money"]
    withdrawn: bool = False


class Stakes(Command):
    do: Literal["bets"]
    stakes: Annotated[tuple[OneStake, ...], Field(min_length=1, max_length=MAX_STAKES)]
    in_time: bool = False


class Paid(Command):
    do: Literal["paid"]
    box: Position
    amount: Amount = Field(description="What the bettor gained, negative for a loss.")
    bettor: Position = 1
    hand: Position | None = None
    bet: BetName = "main"


# Play


class Stand(Command):
    do: Literal["stand", "hit"]
    box: Position
    hand: Position | None = None


class Decide(Command):
    do: Literal["split", "surrender"]
    box: Position
    hand: Position | None = None
    without: Without = ()


class Double(Command):
    do: Literal["double"]
    box: Position
    hand: Position | None = None
    without: Without = ()
    amount: Amount | None = Field(default=None, description="What was added, if not an equal stake.")


class Answer(Command):
    do: Literal["answer"]
    question: Word | Number
    choice: Word


class Confirm(Command):
    do: Literal["confirm"]
    shown: Word | None = Field(default=None, description="The console's name for the hands that it showed.")


class Acknowledge(Command):
    """The dealer has paid a round that was decided late."""

    do: Literal["acknowledge"]
    round: Number
    revision: Number | None = None


# The dealer's corrections


class Undo(Command):
    do: Literal["undo"]
    earlier: bool = Field(default=False, description="`round` names a round that has ended.")


class Correction(Command):
    """These may be about any round that the table keeps."""


class Face(Correction):
    do: Literal["face"]
    card_number: CardNumber
    card: Word


class Reassign(Correction):
    do: Literal["reassign"]
    card_number: CardNumber
    to: Destination


class AddCard(Correction):
    do: Literal["add_card"]
    card: Word | None = None
    down: bool = Field(default=False, description="It is the hole card, and so needs no `card`.")
    to: Destination
    position: Position | None = Field(default=None, description="Its place in the hand; by default the last.")


class DropCard(Correction):
    do: Literal["drop_card"]
    card_number: CardNumber
    burn: bool = Field(default=False, description="It was a burn. Otherwise it came twice.")


class NotBurn(Correction):
    do: Literal["not_burn"]
    burn: Position = Field(default=1, description="Which of the round's burns was really dealt.")


class NextRound(Correction):
    do: Literal["next_round"]
    card_number: CardNumber
    stakes: Annotated[tuple[OneStake, ...], Field(max_length=MAX_STAKES)] = ()


class MissedKey(Correction):
    do: Literal["before"]
    decision: DecisionName
    box: Position
    hand: Position | None = None
    without: Without = ()
    amount: Amount | None = Field(default=None, description="For a double, if not an equal stake.")
    card_number: CardNumber | None = Field(default=None, description="By default the table finds the place.")


class TakeBack(Correction):
    do: Literal["take_back"]
    decision: DecisionName
    box: Position
    hand: Position | None = None
    card_number: CardNumber | None = Field(
        default=None, description="The card after it; by default the latest."
    )


# For a supervisor


class Ruling(Command):
    do: Literal["ruling"]
    action: Action
    revision: Number | None = None
    why: Annotated[str, Field(max_length=300)] = ""
    flag: Number | None = None
    card_number: CardNumber | None = None
    card: Word | None = None
    to: Destination | None = None
    box: Position | None = None


class SetLimits(Command):
    do: Literal["limits"]
    bet: BetName = "main"
    minimum: Amount | None = Field(default=None, description='Absent: it stays. "none": there is none.')
    maximum: Amount | None = None


class SetRules(Command):
    do: Literal["rules"]
    rules: Preset


AnyCommand = (
    (Plain | SetMode | SeatPlayer | Stake | SideBet | EvenMoney | Stakes | Paid)
    | (Stand | Decide | Double | Answer | Confirm | Acknowledge)
    | (Undo | Face | Reassign | AddCard | DropCard | NotBurn | NextRound | MissedKey | TakeBack)
    | (Ruling | SetLimits | SetRules)
)
_READER: TypeAdapter[Command] = TypeAdapter(Annotated[AnyCommand, Field(discriminator="do")])


def new_command(**fields: object) -> Command:
    """Raises ValidationError."""
    return _READER.validate_python(fields)


class MalformedCommandError(ValueError):
    def __init__(self, command_id: str | int | None, message: str) -> None:
        super().__init__(message)
        self.command_id = command_id


def parse_command(payload: bytes) -> Command:
    if len(payload) > MAX_COMMAND_BYTES:
        # Too long to parse, but its sender should still learn which command was refused.
        named = re.search(rb'"id"\s*:\s*"([ !#-\[\]-~]{1,128})"', payload[:1024])
        raise MalformedCommandError(
            named[1].decode() if named else None, f"A command is at most {MAX_COMMAND_BYTES} bytes."
        )
    payload = payload.removeprefix(b"\xef\xbb\xbf")
    try:
        return _READER.validate_json(payload)
    except ValidationError as error:
        raise MalformedCommandError(_id_in(payload), _explain(error)) from None


def _id_in(payload: bytes) -> str | int | None:
    try:
        found = json.loads(payload)["id"]
        usable = type(found) in (str, int) and len(str(found).encode()) <= 4 * MAX_ID_LENGTH
    except (ValueError, KeyError, TypeError, RecursionError):
        return None
    return found if usable else None


def _explain(error: ValidationError) -> str:
    """Values are never echoed: one may be a PIN."""
    first = error.errors(include_input=False)[0]
    if first["type"] == "union_tag_invalid":
        return f"`do` must be one of {first['ctx']['expected_tags']}."
    if len(first["loc"]) < 2:
        return 'A command is a JSON object, such as {"id": "c1", "do": "bet", "box": 1, "amount": "100"}.'
    verb, key, name = (str(first["loc"][index])[:40] for index in (0, 1, -1))
    if first["type"] == "extra_forbidden":
        return (
            f"The command `{verb}` has no field {name!r}. Check its spelling, and the fields of that command."
        )
    if first["type"] == "missing":
        return f"The command `{verb}` needs `{name}`."
    if key in ("amount", "minimum", "maximum"):
        return f'`{key}` must be a decimal string, such as "12.50".'
    return f"`{key}`: {first['msg']}."
