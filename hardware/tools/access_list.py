"""Print Mosquitto's access list: python -m hardware.tools.access_list TABLE... [--prefix PREFIX]"""

import argparse
import re
from collections.abc import Iterator, Sequence

from table_controller.bus.topics import DEFAULT_PREFIX, PREFIX, TABLE_ID, TableLeaf, Topics

_PUBLIC: tuple[TableLeaf, ...] = ("state", "status", "results")
_HEADING = """\
# Written by `python -m hardware.tools.access_list`. Whatever is not listed is refused.
# Each user is named: a `pattern` line would hold for every user, and let a display pose as a table.
"""


def _user(name: str, reads: Sequence[str], writes: Sequence[str] = ()) -> str:
    rights = [*(f"topic read {topic}" for topic in reads), *(f"topic write {topic}" for topic in writes)]
    return "\n".join([f"user {name}", *rights, ""])


def _users(tables: Sequence[str], prefix: str) -> Iterator[str]:
    every = Topics(prefix=prefix)
    yield _user(
        "floor",
        reads=[*map(every.of, _PUBLIC), every.of("flags"), *_journal(every)],
        writes=[every.journal("request"), every.journal("directive")],
    )
    yield _user("feed", reads=[every.of("results"), every.of("status")])
    for table in tables:
        own = Topics(table, prefix)
        public = list(map(own.of, _PUBLIC))
        yield _user(
            f"table.{table}",
            reads=[own.of("command"), own.journal("request"), own.journal("directive")],
            writes=[*public, own.of("flags"), own.of("reply"), *_journal(own)],
        )
        yield _user(f"display.{table}", reads=public)
        yield _user(f"chips.{table}", reads=[*public, own.of("reply")], writes=[own.of("command")])


def _journal(topics: Topics) -> list[str]:
    return [
        topics.journal("entries"),
        topics.journal("head"),
        topics.journal("picture"),
        topics.journal("report"),
    ]


def access_list(tables: Sequence[str], prefix: str = DEFAULT_PREFIX) -> str:
    return "\n".join([_HEADING, *_users(list(dict.fromkeys(tables)), prefix)])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", nargs="+", metavar="TABLE", help="each table's id")
    parser.add_argument("--prefix", default=DEFAULT_PREFIX)
    given = parser.parse_args()
    for pattern, name in [(PREFIX, given.prefix), *((TABLE_ID, table) for table in given.tables)]:
        if not re.fullmatch(pattern, name):
            parser.error(f"{name!r} cannot be part of a topic. Use letters, digits, dots and dashes.")
    print(access_list(given.tables, given.prefix), end="")


if __name__ == "__main__":
    main()
