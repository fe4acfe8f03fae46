"""Checks what a table sends against the archive's copy of its journal, and extends that copy.

The archive never changes what it holds, and never stops following a table:

- A gap is filled by asking for the entries after the last one held.
- An entry that does not follow the one held before it sends the floor back, in growing strides,
  to the last entry on which the two copies agree.
- If they part there, the table's version goes on as a new chain beside the old one. If just one
  link is broken, or entries are missing at the table too, the chain goes on over the break.

Each of the last two raises an alarm.
"""

from dataclasses import dataclass, field, replace
from typing import Any

from sqlalchemy import Connection, bindparam, select

from table_controller.bus.replication import Entries, Head, StoredEntry
from table_controller.floor.alarms import Alarm, raise_alarm
from table_controller.floor.errors import FloorError
from table_controller.floor.index import Chain, index_entry, place_of_unfiled, read_entry
from table_controller.floor.schema import chains, entries
from table_controller.journal.entry import FIRST_HASH, Kind, link

MAX_CHAINS = 100  # for one table
FIRST_STRIDE = 50
_INVESTIGATE = "Run `table-controller journal verify` at the table, and find out who had access to it."

_HASHES = select(entries.c.seq, entries.c.hash).where(
    entries.c.chain == bindparam("chain"), entries.c.seq.between(bindparam("first"), bindparam("last"))
)
_ADD_ENTRIES = entries.insert()


@dataclass
class Progress:
    """What is known of one journal beyond the archive. Forgetting it loses nothing."""

    head: int = 0
    wanted_after: int | None = None
    searching: bool = False  # for the place where the two copies part


@dataclass
class Ledger:
    """The entries of one transaction. Written together, they cost a fraction of what they would apart."""

    connection: Connection
    unsaved: list[dict[str, Any]] = field(default_factory=list)
    results: list[dict[str, Any]] = field(default_factory=list)  # for the feed, which is written last
    saved: int = 0

    def save(self) -> None:
        if self.unsaved:
            self.connection.execute(_ADD_ENTRIES, self.unsaved)
            self.saved, self.unsaved = self.saved + len(self.unsaved), []

    def hashes(self, chain: Chain, first: int, last: int) -> dict[int, str]:
        self.save()
        return dict(self.connection.execute(_HASHES, {"chain": chain.id, "first": first, "last": last}).all())


@dataclass
class Follower:
    """One table's chains, within one transaction. The last of `known` is the newest."""

    connection: Connection
    table: str
    known: list[Chain]
    now_s: float
    ledger: Ledger

    def take_head(self, head: Head, progress: Progress) -> Chain:
        branches = self._branches(head.journal)
        chain = next((c for c in branches if self._hash_at(c, head.seq) == head.hash), branches[0])
        held = self._hash_at(chain, head.seq)
        progress.head = head.seq
        if progress.searching:
            pass
        elif held not in (None, head.hash):
            self._differs(head.seq)
            progress.searching, progress.wanted_after = True, max(head.seq - 1, 0)
        else:
            # A head behind the archive may only be late. The answer to a request settles it.
            progress.wanted_after = None if head.seq == chain.seq else chain.seq
        return chain

    def take_entries(self, batch: Entries, progress: Progress) -> Chain:
        chain, news = self._place(batch)
        progress.head = batch.head
        if batch.head < batch.after == chain.seq:
            self._alarm(
                Alarm.JOURNAL_CUT_OFF,
                f"The table's journal ends at entry {batch.head}, but the archive holds it up to "
                f"{chain.seq}. Its end has been cut off. {_INVESTIGATE}",
                (chain.id, chain.seq),
            )
        if news and (after := self._look_back(chain, batch, news[0])) is not None:
            if not progress.searching or batch.after == progress.wanted_after:
                progress.searching, progress.wanted_after = True, after
            return chain
        if news and (batch.after <= chain.seq or self._restored_after(chain, news[0]) is not None):
            chain = self._extend(self._fork(chain, news[0]) if news[0].seq <= chain.seq else chain, news)
        elif progress.searching and batch.after != progress.wanted_after:
            return chain
        elif progress.searching and len(batch.entries) > 1 and batch.entries[-1].seq < batch.head:
            progress.wanted_after = batch.entries[-2].seq
            return chain
        progress.searching, progress.wanted_after = False, chain.seq if batch.head > chain.seq else None
        return chain

    def _branches(self, journal: str) -> list[Chain]:
        """This journal's chains, newest first."""
        if found := [chain for chain in reversed(self.known) if chain.journal == journal]:
            return found
        if self.known:
            self._alarm(
                Alarm.JOURNAL_REPLACED,
                "The table has started a new journal: its data folder was replaced, or a second table "
                "has the same id. The archive keeps both. Ask the technician which it is.",
                journal,
            )
        return [self._add(Chain(0, self.table, journal, 0, 0, FIRST_HASH))]

    def _add(self, chain: Chain) -> Chain:
        if len(self.known) >= MAX_CHAINS:
            raise FloorError(f"the table has shown over {MAX_CHAINS} journals; give it a new id")
        row = {name: value for name, value in vars(chain).items() if name != "id"}
        added = self.connection.execute(chains.insert().returning(chains.c.id), row)
        chain.id = added.scalar_one()
        self.known.append(chain)
        return chain

    def _place(self, batch: Entries) -> tuple[Chain, list[StoredEntry]]:
        """The chain that the batch belongs to, and its entries from the first that the chain lacks."""
        placings = [(chain, self._news(chain, batch)) for chain in self._branches(batch.journal)]
        for chain, news in placings:
            if news and news[0].seq > chain.seq and _follows(news[0], chain.hash):
                return chain, news
            if batch.entries and not news and self._hash_at(chain, batch.entries[-1].seq):
                return chain, news
        return placings[0]

    def _news(self, chain: Chain, batch: Entries) -> list[StoredEntry]:
        if not batch.entries or batch.entries[0].seq > chain.seq:
            return batch.entries
        held = self.ledger.hashes(chain, batch.entries[0].seq, batch.entries[-1].seq)
        for position, stored in enumerate(batch.entries):
            if stored.seq > chain.seq or held.get(stored.seq, stored.hash) != stored.hash:
                return batch.entries[position:]
        return []

    def _hash_at(self, chain: Chain, seq: int) -> str | None:
        if seq >= chain.seq:
            return chain.hash if seq == chain.seq else None
        return self.ledger.hashes(chain, seq, seq).get(seq)

    def _look_back(self, chain: Chain, batch: Entries, first: StoredEntry) -> int | None:
        """Where to ask from, if the copies parted before this batch."""
        if first is not batch.entries[0] or self._restored_after(chain, first) is not None:
            return None
        previous_hash = self._hash_at(chain, first.seq - 1)
        if batch.after <= 0 or previous_hash is None or _follows(first, previous_hash):
            return None
        self._differs(first.seq)
        return max(0, batch.after - max(FIRST_STRIDE, chain.seq - batch.after))

    def _restored_after(self, chain: Chain, stored: StoredEntry) -> int | None:
        """If this entry declares a backup restored from within the chain, the backup's last `seq`."""
        if "after_seq" not in stored.body or stored.seq <= chain.seq:
            return None
        entry = read_entry(stored.body)
        after_seq = entry.data.get("after_seq") if entry and entry.kind == Kind.EPOCH else None
        return after_seq if isinstance(after_seq, int) and 0 <= after_seq <= chain.seq else None

    def _fork(self, chain: Chain, first: StoredEntry) -> Chain:
        self._alarm(
            Alarm.JOURNAL_REWRITTEN,
            f"From entry {first.seq} on, the table's journal differs from the copy that it sent before: it "
            f"was rewritten, or cut off and continued. The archive keeps both versions. {_INVESTIGATE}",
            (chain.id, first.hash),
        )
        seq = first.seq - 1
        branch = 1 + max(other.branch for other in self.known)
        start = self._hash_at(chain, seq) or FIRST_HASH
        shuffled_seq = min(chain.shuffled_seq, seq)
        return self._add(
            replace(chain, branch=branch, seq=seq, hash=start, shuffled_seq=shuffled_seq, dealt_round=0)
        )

    def _extend(self, chain: Chain, news: list[StoredEntry]) -> Chain:
        for stored in news:
            previous_hash = self._check_link(chain, stored)
            chain.seq, chain.hash = stored.seq, stored.hash
            round_number, at_s = place_of_unfiled(stored.body, stored.seq) or self._file(chain, stored)
            place = {"chain": chain.id, "round": round_number, "at_s": at_s, "previous_hash": previous_hash}
            self.ledger.unsaved.append({**place, "seq": stored.seq, "hash": stored.hash, "body": stored.body})
        return chain

    def _file(self, chain: Chain, stored: StoredEntry) -> tuple[int, float]:
        """Returns the entry's round and time."""
        entry = read_entry(stored.body)
        if not (entry and entry.seq == stored.seq and index_entry(self.connection, chain, entry, self.now_s)):
            self._alarm(
                Alarm.BAD_MESSAGE,
                f"Journal entry {stored.seq} is archived, but cannot be understood. "
                "Check that the floor's version is not older than the table's.",
            )
        elif entry.kind == Kind.RESULT:
            about = {"table_id": self.table, "archived_ms": int(self.now_s * 1000)}
            self.ledger.results.append({"chain": chain.id, "seq": entry.seq, "round": entry.round, **about})
        return (entry.round, entry.wall_s) if entry else (0, self.now_s)

    def _check_link(self, chain: Chain, stored: StoredEntry) -> str:
        """The hash that this entry should follow."""
        previous_hash = chain.hash
        after_seq = self._restored_after(chain, stored)
        if after_seq is not None:
            previous_hash = self._hash_at(chain, after_seq) or previous_hash
            left_out = f"entries {after_seq + 1} to {chain.seq}, which the archive keeps"
            self._alarm(
                Alarm.JOURNAL_RESTORED,
                f"The table's journal was restored from a backup that ends at entry {after_seq}. It lacks "
                f"{left_out if after_seq < chain.seq else 'nothing that the archive holds'}. "
                "Ask the technician why.",
                (chain.id, stored.seq),
            )
        elif stored.seq != chain.seq + 1:
            self._broken(f"Entries {chain.seq + 1} to {stored.seq - 1} are missing from the table's journal.")
            return previous_hash
        if not _follows(stored, previous_hash):
            self._broken(f"Entry {stored.seq} of the table's journal does not match its hash.")
        return previous_hash

    def _differs(self, seq: int) -> None:
        self._broken(f"At entry {seq}, the table's journal does not agree with the archive's copy.")

    def _broken(self, what: str) -> None:
        self._alarm(Alarm.JOURNAL_BROKEN, f"{what} {_INVESTIGATE}")

    def _alarm(self, alarm: Alarm, message: str, about: object = None) -> None:
        raise_alarm(self.connection, self.table, alarm, message, self.now_s, about)


def _follows(stored: StoredEntry, previous_hash: str) -> bool:
    return stored.hash == link(previous_hash, stored.body)
