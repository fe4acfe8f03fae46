"""A command to a table, from a console or a chip system."""

import hashlib
import json
import re
from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, SecretStr, StrictInt, StrictStr, ValidationError

from table_controller.game.events import Action, BetKind, Mode

MAX_COMMAND_BYTES = 16 * 1024
MAX_ID_LENGTH = 128

Verb = Literal[
    # Stakes
    "bet", "pairs", "insure", "bets", "insurance", "paid",
    # Play
    "stand", "double", "split", "surrender", "clear", "answer", "confirm",
    # The dealer's corrections
    "undo", "face", "reassign", "before",
    # The shoe and the table
    "shuffle", "burn", "cut", "refill", "table", "dealer", "sign_out", "call", "cancel_call",
    # For a supervisor
    "ruling", "limits", "rules",
]  # fmt: skip

Position = Annotated[StrictInt, Field(ge=1, le=99)]
Number = Annotated[StrictInt, Field(ge=0, lt=2**53)]
Word = Annotated[str, Field(max_length=64)]
Amount = Annotated[StrictStr, Field(max_length=32)] | Annotated[StrictInt, Field(gt=-(10**18), lt=10**18)]


class _Strict(BaseModel):
    # A misspelt `amount` must not become a stake that is not known.
    model_config = ConfigDict(extra="forbid", frozen=True)


class Destination(_Strict):
    box: Annotated[StrictInt, Field(ge=0, le=99)] = Field(description="0 is the dealer.")
    hand: Position = 1


class OneStake(_Strict):
    box: Position
    bettor: Position = 1
    bet: Literal["main", "pairs"] = "main"
    amount: Amount | None = None


class Command(_Strict):
    v: Literal[1] = 1
    id: Annotated[StrictStr, Field(min_length=1, max_length=MAX_ID_LENGTH)] | Number = Field(
        description="Unique for the table's life. The same id again changes nothing and gets its first reply."
    )
    do: Verb
    round: Number | None = Field(default=None, description="The command is refused in any other round.")
    box: Position | None = None
    hand: Position | None = None
    bettor: Position | None = None
    amount: Amount | None = Field(default=None, description="A decimal string; absent if it is not known.")
    without: Annotated[tuple[Position, ...], Field(max_length=9)] = Field(
        default=(), description="The bettors who do not follow a double or a split."
    )
    in_time: bool = Field(default=False, description="The stake was down in time, and is keyed late.")
    late: bool = Field(default=False, description="The stake was put down once play was complete.")
    stakes: Annotated[tuple[OneStake, ...], Field(max_length=162)] = Field(
        default=(), description="For `bets`."
    )
    bet: BetKind = Field(default="main", description="For `paid` and `limits`.")
    minimum: Amount | None = None
    maximum: Amount | None = None
    rules: Literal["mkd", "european"] | None = None
    mode: Mode | None = Field(default=None, description="For `table`.")
    card: Word | None = None
    card_number: Annotated[StrictInt, Field(ge=1, le=9999)] | None = None
    to: Destination | None = None
    decision: Literal["stand", "double", "split", "surrender"] | None = Field(
        default=None, description="For `before`."
    )
    question: Word | Number | None = None
    choice: Word | None = None
    action: Action | None = Field(default=None, description="For `ruling`, with `round` and `revision`.")
    revision: Number | None = None
    flag: Number | None = None
    why: Annotated[str, Field(max_length=300)] = ""
    by: Word | None = Field(default=None, description="A staff id, proved by `pin`.")
    pin: SecretStr | None = Field(default=None, max_length=64)

    def recorded(self) -> dict[str, object]:
        """What the journal keeps of it: never the PIN."""
        return self.model_dump(mode="json", exclude={"pin"}, exclude_defaults=True)

    def digest(self) -> str:
        return hashlib.sha256(json.dumps(self.recorded(), sort_keys=True).encode()).hexdigest()[:32]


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
        return Command.model_validate_json(payload)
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
    if not first["loc"]:
        return 'A command is a JSON object, such as {"id": "c1", "do": "bet", "box": 1, "amount": "100"}.'
    key = str(first["loc"][0])[:40]
    if first["type"] == "extra_forbidden":
        return f"A command has no field {str(first['loc'][-1])[:40]!r}. Check its spelling."
    if key in ("amount", "minimum", "maximum"):
        return f'`{key}` must be a decimal string, such as "12.50".'
    return f"`{key}`: {first['msg']}."
