"""The payloads with which the floor manages a table that has been given its public key."""

from typing import Literal

from pydantic import BaseModel, Field

from table_controller.bus.versioned import Payload

REPORT_EVERY_S = 30.0
MAX_DIRECTIVE_BYTES = 8 * 2**20
_PURPOSE = b"table-controller directive\n"


class Directive(BaseModel):
    """`table`, `run` and `serial` repeat a report's, so that an old directive cannot be played again."""

    table: str
    run: str
    serial: int
    do: Literal["staff", "set", "examine", "send_kit"]
    id: str = ""
    by: str = Field("", description="The floor account that asked.")
    setting: str = Field("", description="For `set`: `rules`, `limits`, or a side bet's, as `pairs_limits`.")
    text: str | None = Field(
        None,
        description="The staff list as JSON, or a line of notation. Null is the configured setting.",
    )


class SignedDirective(Payload):
    """From the floor."""

    directive: str = Field(description="A `Directive`, as JSON text.")
    signature: str = Field(
        description="Ed25519, in base64, of `table-controller directive`, a line feed and that text."
    )


def signed_bytes(directive: str) -> bytes:
    return _PURPOSE + directive.encode("utf-8", "replace")


class Certificate(BaseModel):
    what: str = Field(max_length=64)
    ends_s: float = Field(ge=0, lt=2**38)


class ChipsRecord(BaseModel):
    """How the side cameras' sure readings have compared with the latest keyed stakes."""

    trusted: bool = Field(description="Its counts are used for money.")
    right: int = Field(ge=0, le=10**6)
    wrong: int = Field(ge=0, le=10**6)
    most_wrong: float = Field(ge=0, le=1, description="A 95% upper bound on the share that is wrong.")
    why_not: str = Field(max_length=200, description="Why it is no longer trusted, if it was.")


class Report(Payload):
    """How a managed table stands. Sent every 30 s, and after a change."""

    run: str = Field(max_length=64, description="New at every start.")
    serial: int = Field(ge=0, lt=2**62, description="Rises with each report.")
    floor_key: str = Field(max_length=100, description="The public key that it obeys.")
    disk_free_bytes: int | None = Field(ge=0, lt=2**62)
    certificates: list[Certificate] = Field(max_length=10)
    accuracy: float | None = Field(
        ge=0, le=1, description="The share of recent cards that the camera read as the shoe did."
    )
    chips: ChipsRecord | None = None
    unsent: int = Field(ge=0, lt=2**62, description="Journal entries that the broker has yet to take.")
    trouble: str = Field(max_length=1000)
    staff_digest: str = Field(max_length=64, description="SHA-256 of the floor's staff list as it has it.")
    kit_digest: str = Field(max_length=64)
    kit: str | None = Field(
        None, description="Its configuration, layout and own staff as JSON, if asked for."
    )
