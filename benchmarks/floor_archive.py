"""How quickly the floor's pages open with a million rounds archived.

One simulated shift is archived in the ordinary way, and its rows are copied to 50 tables over 20 days.
A million whole journals would fill tens of gigabytes, so by default only one copy in 100 has its entries.
The rounds that are opened are drawn from those.
"""

import argparse
import tempfile
import time
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from random import Random
from typing import Any

import httpx
from sqlalchemy import Column, Integer, MetaData, String, Table, case, cast, literal, select, text, true

from benchmarks.figures import Figure, percentile, show
from benchmarks.floor_process import SIGN_IN, FloorProcess
from benchmarks.floor_tables import record
from benchmarks.postgres import Postgres
from benchmarks.servers import Mosquitto
from table_controller.bus.client import Message
from table_controller.bus.replication import Entries, StoredEntry
from table_controller.floor.database import Database
from table_controller.floor.ingest import Ingest
from table_controller.floor.schema import chains, entries, incidents, rounds
from table_controller.journal.entry import FIRST_HASH, link

SHIFT_ROUNDS = 40
TABLES = 50
DAYS = 20
OPENINGS = 40


def measure(size: int = 1_000_000, entries_every: int = 100, postgres: bool = False) -> list[Figure]:
    with ExitStack() as running:
        folder = Path(running.enter_context(tempfile.TemporaryDirectory()))
        url = running.enter_context(Postgres()).new_database() if postgres else None
        with closing(Database(folder, url)) as database:
            _archive_one_shift(database)
            whole, flags, errors = _multiply(database, size // SHIFT_ROUNDS, entries_every)
        floor = running.enter_context(FloorProcess(running.enter_context(Mosquitto(folder)).url, folder, url))
        client = running.enter_context(httpx.Client(base_url=floor.url, timeout=120, trust_env=False))
        client.post("/sign-in", data=SIGN_IN)
        chance = Random(1)

        def some_time() -> str:
            return time.strftime(
                "%Y-%m-%dT%H:%M", time.localtime(time.time() - chance.uniform(0, DAYS * 86_400))
            )

        filters = (
            "",
            "status=",
            "table=BJ7",
            "dealer=D3&status=",
            "kind=dealer_overdraw",
            "status=confirmed",
        )
        pages = {
            "the queue": [f"/surveillance?{filters[n % len(filters)]}" for n in range(OPENINGS)],
            "a search by table and time": [f"/rounds?table=BJ{n}&at={some_time()}" for n in range(OPENINGS)],
            "a round": [f"/rounds/{chain}/{number}" for chain, number in chance.choices(whole, k=OPENINGS)],
            "an incident": [f"/surveillance/incidents/{flag}" for flag in chance.choices(errors, k=OPENINGS)],
        }
        what = f"Floor, {size:,} rounds and {flags:,} flags in {'PostgreSQL' if postgres else 'SQLite'}"
        figures = []
        for name, paths in pages.items():
            # The first opening of a page also compiles its template.
            times_ms = [_time_ms(client, path) for path in (paths[-1], *paths)][1:]
            measured = f"p50 {percentile(times_ms, 0.5):.0f} ms, slowest {max(times_ms):.0f} ms"
            figures.append(Figure(f"{what}: {name}", measured, "under 200 ms", max(times_ms) < 200))
        report_ms = _time_ms(client, "/surveillance/reports")
        return [*figures, Figure(f"{what}: a week's report", f"{report_ms:.0f} ms")]


def _time_ms(client: httpx.Client, path: str) -> float:
    return client.get(path).raise_for_status().elapsed.total_seconds() * 1000


def _archive_one_shift(database: Database) -> None:
    ingest, previous_hash = Ingest(database), FIRST_HASH
    for commit in record(SHIFT_ROUNDS, mistake_every=SHIFT_ROUNDS // 2):
        stored = []
        for entry in commit.entries:
            body = replace(entry, wall_s=time.time() - DAYS * 86_400 + commit.at_s).body()
            previous_hash = link(previous_hash, body)
            stored.append(StoredEntry(seq=entry.seq, body=body, hash=previous_hash))
        batch = Entries(journal="shift", after=stored[0].seq - 1, head=stored[-1].seq, entries=stored)
        ingest.step([Message("casino/journal/BJ0/entries", batch.encode())], 0)


def _multiply(database: Database, copies: int, entries_every: int) -> tuple[list[Any], int, list[int]]:
    """Returns the rounds that have their entries, the number of flags, and the flags on those rounds."""
    numbers = Table("copies", MetaData(), Column("n", Integer), prefixes=["TEMPORARY"])
    n = numbers.c.n
    table, turn = n % TABLES, n // TABLES
    later_s = turn * literal(DAYS * 86_400 / max(1, copies // TABLES))
    # A whole copy keeps its round numbers, which its entries name, so it is a chain of its own.
    is_whole = n % entries_every == 1 % entries_every
    chain = case((is_whole, TABLES + 2 + n), else_=2 + table)
    shifted = case((is_whole, 0), else_=turn * 100)
    place = {"chain": chain, "table_id": "BJ" + cast(table, String), "dealer": "D" + cast(n % 120, String)}
    changes: dict[Table, dict[str, Any]] = {
        rounds: {"number": rounds.c.number + shifted, "started_s": rounds.c.started_s + later_s},
        entries: {},
        incidents: {
            "key": incidents.c.key + ":" + cast(n, String),
            "round": incidents.c.round + shifted,
            "at_s": incidents.c.at_s + later_s,
            "status": case((n % 50 == 0, "open"), (n % 5 == 0, "dismissed"), else_="confirmed"),
        },
    }
    with database.writing() as connection:
        numbers.create(connection)
        connection.execute(numbers.insert(), [{"n": number} for number in range(1, copies)])
        for target, changed in changes.items():
            names = [column.name for column in target.c if column.name != "id"]
            copy = select(*((place | changed).get(name, target.c[name]) for name in names))
            copy = copy.select_from(numbers.join(target, true())).where(target.c.chain == 1)
            connection.execute(
                target.insert().from_select(names, copy.where(is_whole) if target is entries else copy)
            )
        first = dict(connection.execute(select(chains)).mappings().one())
        made = connection.execute(
            select(rounds.c.chain, rounds.c.table_id).where(rounds.c.chain > 1).distinct()
        )
        connection.execute(chains.insert(), [first | {"id": c, "table_id": t, "branch": c} for c, t in made])
        if connection.dialect.name == "postgresql":
            connection.execute(text("ANALYZE"))
        whole = connection.execute(
            select(rounds.c.chain, rounds.c.number).where(rounds.c.chain > TABLES + 1)
        ).all()
        flags = connection.execute(select(incidents.c.id, incidents.c.chain)).all()
    return list(whole), len(flags), [flag for flag, of_chain in flags if of_chain > TABLES + 1]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=1_000_000)
    parser.add_argument("--entries-every", type=int, default=100, help="1 gives every round its entries")
    parser.add_argument("--postgres", action="store_true")
    options = parser.parse_args()
    show(measure(options.rounds, options.entries_every, options.postgres))
