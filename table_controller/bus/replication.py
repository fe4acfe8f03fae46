"""The payloads with which the floor copies a table's journal and pictures."""

from typing import Literal

from pydantic import BaseModel, Field

from table_controller.bus.versioned import Payload

MAX_BATCH_ENTRIES = 500
MAX_BATCH_BYTES = 256 * 1024


class StoredEntry(BaseModel):
    seq: int
    body: str = Field(description="The entry, as JSON text.")
    hash: str = Field(description="SHA-256, in hex, of the previous entry's hash followed by `body`.")


class Entries(Payload):
    """A run of journal entries: sent as they are committed, and again on request."""

    journal: str = Field(description="The journal's id.")
    after: int = Field(description="The run starts at the first entry past this `seq`.")
    head: int = Field(description="The journal's last `seq`.")
    entries: list[StoredEntry] = Field(max_length=MAX_BATCH_ENTRIES)
    names: dict[str, str] = Field(
        default={},
        max_length=MAX_BATCH_ENTRIES,
        description="Of the players whom these entries seat, by alias. They are no part of the journal.",
    )


class Head(Payload):
    """Where the journal ends. Sent every few seconds, so that a lost tail shows."""

    journal: str
    epoch: int
    seq: int
    hash: str


class Request(Payload):
    """From the floor: send `entries` past `after`, send the `picture` called `name`, or `keep` a round's."""

    want: Literal["entries", "picture", "keep"]
    after: int = Field(0, ge=0, lt=2**62)
    name: str = Field("", max_length=200)
    round: int = Field(0, ge=0, lt=2**62)


class Picture(Payload):
    """An evidence picture, whose SHA-256 stands in the journal."""

    name: str
    jpeg_base64: str | None = Field(description="Null if the table no longer has it.")
