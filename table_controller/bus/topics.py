"""The MQTT topics of one table."""

import re
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

DEFAULT_PREFIX = "casino"

# An id is a topic level and part of a URL, so it may hold no separator or wildcard.
TABLE_ID = r"^\w[\w.\-]{0,63}\Z"
PREFIX = r"^[\w.\-]{1,64}(/[\w.\-]{1,64}){0,3}\Z"

TableLeaf = Literal["state", "status", "results", "flags", "command", "reply"]
# The table writes all of these but `request` and `directive`, which are the floor's.
JournalLeaf = Literal["entries", "head", "picture", "request", "report", "directive"]


@dataclass(frozen=True)
class Topics:
    """With the table `+`, these are the filters for every table."""

    table: str = "+"
    prefix: str = DEFAULT_PREFIX

    def of(self, leaf: TableLeaf) -> str:
        return f"{self.prefix}/tables/{self.table}/{leaf}"

    def journal(self, leaf: JournalLeaf) -> str:
        return f"{self.prefix}/journal/{self.table}/{leaf}"


@lru_cache(maxsize=32_768)
def table_and_leaf(topic: str) -> tuple[str, str] | None:
    """The last two levels of a topic, or None if they name no table."""
    table, _, leaf = topic.rpartition("/")
    table = table.rpartition("/")[2]
    return (table, leaf) if re.fullmatch(TABLE_ID, table) else None
