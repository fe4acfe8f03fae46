"""Copies the tables' journals into the archive. Messages and time go in; requests come out.

It has no thread, socket or clock. Where each journal stands is read from the archive in every step, so
a failed step loses nothing, and several floors may follow the same tables into one database.
"""

import logging
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, fields

from sqlalchemy import Connection, bindparam, select
from sqlalchemy.exc import IntegrityError

from table_controller.bus.client import Message
from table_controller.bus.replication import Entries, Head, Picture, Request
from table_controller.bus.topics import DEFAULT_PREFIX, Topics, table_and_leaf
from table_controller.floor import feed
from table_controller.floor.alarms import Alarm, raise_alarm
from table_controller.floor.chain import Follower, Ledger, Progress
from table_controller.floor.database import UNAVAILABLE, Database
from table_controller.floor.errors import FloorError
from table_controller.floor.evidence import Fetcher
from table_controller.floor.index import Chain
from table_controller.floor.limits import MAX_NUMBER, MAX_TABLES, parse
from table_controller.floor.players.people import MAX_NAME_LENGTH, tell_name
from table_controller.floor.schema import chains

log = logging.getLogger(__name__)

MAX_REQUESTS = 8  # unanswered at once, so that tables catching up cannot flood the broker
ANSWER_WITHIN_S = 3.0
HEARD_LATELY_S = 15.0
MAX_JOURNAL_ID_LENGTH = 64

_PAYLOADS: dict[str, type[Entries | Head | Picture]] = {"entries": Entries, "head": Head, "picture": Picture}
_LOCK_CHAINS = (
    select(*(chains.c[column.name] for column in fields(Chain)))
    .where(chains.c.table_id.in_(bindparam("tables", expanding=True)))
    .order_by(chains.c.id)
    .with_for_update()
)
_SAVE_CHAIN = chains.update().where(chains.c.id == bindparam("chain"))


@dataclass
class _Table:
    progress: dict[str, Progress] = field(default_factory=dict)
    heard_s: dict[int, float] = field(default_factory=dict)  # by chain
    latest: Chain | None = None


class Ingest:
    def __init__(self, database: Database, prefix: str = DEFAULT_PREFIX) -> None:
        self._database = database
        self._prefix = prefix
        self._tables: dict[str, _Table] = {}
        self._wanting: dict[tuple[str, str], Progress] = {}  # in order of turn
        self._asked: dict[tuple[str, str], tuple[int, float]] = {}
        self._complaints: dict[str, str] = {}
        self._fetcher = Fetcher()
        self.entries_stored = 0

    @property
    def subscriptions(self) -> list[str]:
        every = Topics("+", self._prefix)
        return [every.journal("entries"), every.journal("head"), every.journal("picture")]

    @property
    def lags(self) -> dict[str, int]:
        """By table, the entries that it is known to have and the archive lacks."""
        return {table: max(0, p.head - (p.wanted_after or 0)) for (table, _), p in self._wanting.items()}

    @property
    def awaited(self) -> list[str]:
        """The tables that have been asked for entries."""
        return [table for table, _ in self._asked]

    def complain(self, table: str, why: str) -> None:
        """Report a bad message at the next step."""
        self._complaints.setdefault(table if len(self._complaints) < MAX_TABLES else "", why)

    def step(self, messages: Iterable[Message], now_s: float, wall_s: float | None = None) -> list[Message]:
        """Archive `messages`, and return the requests to publish. Call it with none too, as time passes.

        `now_s` is monotonic; `wall_s` dates the alarms. If the database is away it raises one of
        UNAVAILABLE, and what was in `messages` is asked for again later.
        """
        wall_s = now_s if wall_s is None else wall_s
        heard = self._sort(messages)
        if heard and not self._archive(heard, now_s, wall_s):
            for table, payloads in heard.items():
                if not self._archive({table: payloads}, now_s, wall_s):
                    self.complain(table, "its journal could not be archived; see the floor's log")
        if self._complaints:
            with self._database.writing() as connection:
                for table, why in self._complaints.items():
                    message = f"A message was refused: {why}. Have the technician check what sends it."
                    raise_alarm(connection, table, Alarm.BAD_MESSAGE, message, wall_s)
            self._complaints.clear()
        requests = self._ask_for_entries(now_s)
        if self._fetcher.due(now_s):
            with self._database.reading() as connection:
                requests += self._fetcher.requests(connection, self._idle_chains(now_s), now_s, wall_s)
        return [Message(Topics(t, self._prefix).journal("request"), r.encode()) for t, r in requests]

    def _sort(self, messages: Iterable[Message]) -> dict[str, list[Entries | Head | Picture]]:
        heard = defaultdict(list)
        for message in messages:
            table, leaf = table_and_leaf(message.topic) or ("", "")
            if not table:
                self.complain("", f"{message.topic[:100]!r} has no valid table id")
            elif table not in self._tables and len(self._tables) >= MAX_TABLES:
                self.complain("", f"{table} is past the limit of {MAX_TABLES} tables for one floor")
            elif leaf in _PAYLOADS:
                try:
                    payload = _checked(parse(_PAYLOADS[leaf], leaf, message.payload))
                except FloorError as error:
                    self.complain(table, str(error))
                else:
                    heard[table].append(payload)
                    self._tables.setdefault(table, _Table())
        return heard

    def _archive(self, heard: dict[str, list[Entries | Head | Picture]], now_s: float, wall_s: float) -> bool:
        try:
            stored = self._commit(heard, now_s, wall_s)
        except UNAVAILABLE:
            raise
        except FloorError as error:
            if len(heard) == 1:
                self.complain(next(iter(heard)), str(error))
            return False
        except Exception as error:  # noqa: BLE001 - whatever one table sends must not stop the others
            # The error's own words may quote a hidden card.
            log.error("Archiving %s failed with %s.", ", ".join(heard), type(error).__name__)
            return False
        self.entries_stored += stored
        return True

    def _commit(self, heard: dict[str, list[Entries | Head | Picture]], now_s: float, wall_s: float) -> int:
        # A new journal has no row to lock, so another floor may add it first. The second try finds that row.
        with suppress(IntegrityError), self._database.writing() as connection:
            return self._write(connection, heard, now_s, wall_s)
        with self._database.writing() as connection:
            return self._write(connection, heard, now_s, wall_s)

    def _write(
        self,
        connection: Connection,
        heard: dict[str, list[Entries | Head | Picture]],
        now_s: float,
        wall_s: float,
    ) -> int:
        ledger = Ledger(connection)
        followers = {table: Follower(connection, table, [], wall_s, ledger) for table in heard}
        before = {}
        for row in connection.execute(_LOCK_CHAINS, {"tables": list(heard)}):
            followers[row.table_id].known.append(Chain(*row))
            before[row.id] = row.seq
        for table, payloads in heard.items():
            for payload in payloads:
                self._take(followers[table], payload, now_s)
        moved = [c for follower in followers.values() for c in follower.known if c.seq != before.get(c.id)]
        if moved:
            connection.execute(_SAVE_CHAIN, [{"chain": chain.id, **chain.position()} for chain in moved])
        ledger.save()
        if ledger.results:
            feed.append(connection, ledger.results)
        return ledger.saved

    def _take(self, follower: Follower, payload: Entries | Head | Picture, now_s: float) -> None:
        if isinstance(payload, Picture):
            return self._fetcher.take(
                follower.connection, follower.table, follower.known, payload, follower.now_s
            )
        table, key = self._tables[follower.table], (follower.table, payload.journal)
        progress = table.progress.get(payload.journal, Progress())
        if isinstance(payload, Head):
            chain = follower.take_head(payload, progress)
        else:
            chain = follower.take_entries(payload, progress)
            for alias, name in payload.names.items():
                with suppress(FloorError):  # A name that is refused must not keep the entries out.
                    tell_name(follower.connection, alias, name, follower.now_s)
            if key in self._asked and self._asked[key][0] == payload.after:
                del self._asked[key]
        table.progress[payload.journal] = progress
        if progress.wanted_after is None:
            self._wanting.pop(key, None)
        else:
            self._wanting[key] = progress
        if progress.head == chain.seq:
            self._note_voice(follower, table, chain, now_s)
        return None

    def _note_voice(self, follower: Follower, table: _Table, chain: Chain, now_s: float) -> None:
        """One chain after another is a change of journal. Two in turn are two tables."""
        lately = chain.id in table.heard_s and now_s - table.heard_s[chain.id] < HEARD_LATELY_S
        if lately and table.latest and table.latest.id != chain.id:
            message = (
                "Two tables are using this id. The archive keeps both journals. Give one of them a new id."
            )
            raise_alarm(follower.connection, follower.table, Alarm.DUPLICATE_TABLE, message, follower.now_s)
        table.latest, table.heard_s[chain.id] = chain, now_s

    def _ask_for_entries(self, now_s: float) -> list[tuple[str, Request]]:
        for key, (_, asked_s) in list(self._asked.items()):
            if now_s - asked_s >= ANSWER_WITHIN_S:
                # The table's next head puts it in line again, so one that has gone holds no place.
                del self._asked[key]
                self._wanting.pop(key, None)
        requests = []
        for key in [key for key in self._wanting if key not in self._asked][
            : MAX_REQUESTS - len(self._asked)
        ]:
            progress = self._wanting[key] = self._wanting.pop(key)
            self._asked[key] = (progress.wanted_after or 0, now_s)
            requests.append((key[0], Request(want="entries", after=progress.wanted_after or 0)))
        return requests

    def _idle_chains(self, now_s: float) -> dict[int, str]:
        """The chains that were level with their tables a moment ago: pictures go last."""
        return {
            chain: name
            for name, table in self._tables.items()
            for chain, heard_s in table.heard_s.items()
            if now_s - heard_s < HEARD_LATELY_S
        }


def _checked(payload: Entries | Head | Picture) -> Entries | Head | Picture:
    if isinstance(payload, Picture):
        return payload
    if isinstance(payload, Entries):
        if not all(alias.isprintable() and len(alias) <= MAX_NAME_LENGTH for alias in payload.names):
            raise FloorError(f"a player's alias is at most {MAX_NAME_LENGTH} printable characters")
        run, last = [payload.after, *[entry.seq for entry in payload.entries]], payload.head
    else:
        run, last = [payload.seq], payload.seq
    if run != sorted(set(run)) or min(run[0], last) < 0 or max(run[-1], last) >= MAX_NUMBER:
        raise FloorError("its sequence numbers are out of order or out of range")
    if not (payload.journal.isprintable() and 0 < len(payload.journal) <= MAX_JOURNAL_ID_LENGTH):
        raise FloorError(f"a journal's id is 1 to {MAX_JOURNAL_ID_LENGTH} printable characters")
    return payload
