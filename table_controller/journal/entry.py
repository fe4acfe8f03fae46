"""A journal entry and the hash chain that links it to the one before.

An entry's `body` is JSON text, and its hash covers exactly those bytes, so the table and the floor
check the chain without agreeing on how JSON is written.
"""

import hashlib
import json
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, Self

SCHEMA_VERSION = 1
FIRST_HASH = "0" * 64

Json = dict[str, Any]


class Kind(StrEnum):
    """What an entry records. Beside each kind stand the keys of its `data`."""

    START = "start"  # version, table (as in the status payload), rules
    STOP = "stop"
    EPOCH = "epoch"  # after_seq, why, round: a restored backup; the one place where `seq` may jump
    CHECKPOINT = "checkpoint"  # all that a restart needs; it shows which cards are out
    SHOE = "shoe"  # a shoe event; it may hold a burn card
    SIGHTING = "sighting"  # a camera sighting
    COMMAND = "command"  # id, digest, command, source, by, role, reply
    HEALTH = "health"  # device, ok, message
    QUESTION = "question"  # id, text, choices
    EVENT = "event"  # line: a concluded event, in the notation; it may hold a burn card
    FLAG = "flag"  # a flags payload, less what the entry says; track, if the camera saw the card
    RESULT = "result"  # result (with its flags), notation (it may hold a burn card)
    SHUFFLE = "shuffle"  # ended: the number of the shoe that is over; late: nobody knows just where
    EVIDENCE = "evidence"  # round, pictures
    PRUNED = "pruned"  # names


@dataclass(frozen=True, slots=True)
class Stored:
    """An entry as it is kept and sent."""

    seq: int
    body: str
    hash: str

    def follows(self, previous_hash: str) -> bool:
        return self.hash == link(previous_hash, self.body)


@dataclass(frozen=True, slots=True)
class Entry:
    journal: str
    epoch: int
    seq: int
    wall_s: float
    monotonic_s: float
    kind: str
    shoe: int
    round: int
    data: Json
    version: int = SCHEMA_VERSION

    def body(self) -> str:
        fields = {name: getattr(self, name) for name in self.__slots__}
        return json.dumps(fields, separators=(",", ":"))

    @classmethod
    def parse(cls, body: str) -> Self:
        """Raises ValueError if `body` is not an entry."""
        try:
            fields = json.loads(body)
            entry = cls(**{name: fields[name] for name in cls.__slots__})
        except (KeyError, TypeError, RecursionError) as error:
            raise ValueError(f"not a journal entry ({error})") from None
        if not (isinstance(entry.seq, int) and isinstance(entry.data, dict)):
            raise ValueError("not a journal entry")
        return entry

    def comes_after(self, seq: int) -> bool:
        """Whether nothing is missing between entry `seq` and this one."""
        if self.kind == Kind.EPOCH:
            return self.seq > seq and self.data.get("after_seq") == seq
        return self.seq == seq + 1


def link(previous_hash: str, body: str) -> str:
    return hashlib.sha256((previous_hash + body).encode("utf-8", "surrogatepass")).hexdigest()
