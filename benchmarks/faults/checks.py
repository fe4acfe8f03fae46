"""What must be true after any run. Each check yields what it finds untrue."""

import json
import re
from collections import Counter
from collections.abc import Iterator

from sqlalchemy import select

from benchmarks.faults.rig import Rig
from table_controller.floor import schema
from table_controller.floor.database import Database
from table_controller.game.cards import DECK, show_card
from table_controller.journal.entry import Json
from table_controller.journal.reader import JournalReader
from table_controller.journal.verify import verify
from table_controller.table.replay import replay

# The question "Which card is it?" offers every card, and so names none.
_WHOLE_DECK = ",".join(f'{{"id":"{card}","label":"{show_card(card)}"}}' for card in DECK).encode()


def _published(rig: Rig, leaf: str) -> list[Json]:
    return [json.loads(message.payload) for _, message in rig.network.carried if message.topic.endswith(leaf)]


def journal_is_whole(rig: Rig) -> Iterator[str]:
    folder = rig.setup.config.data
    if fault := verify(folder).fault:
        yield f"journal: {fault}"
    with JournalReader(folder) as journal:
        entries = list(journal.entries())
        yield from (f"replay: {each.difference}" for each in replay(journal) if each.difference)
    if [entry.seq for entry in entries] != [entry.seq for entry in rig.durable]:
        yield "journal: it does not hold exactly what was committed"
    commands = [entry.data for entry in entries if entry.kind == "command"]
    counts, recorded = (
        Counter(each["id"] for each in commands),
        {each["id"]: each["reply"] for each in commands},
    )
    for command, reply in rig.replies:
        if counts[command.id] != 1 or recorded[command.id] != {"ok": reply.ok, "error": reply.error}:
            yield f"journal: the answered command {command.id} is not there once, with that reply"


def subscribers_heard_all(rig: Rig) -> Iterator[str]:
    for kind, leaf in (("result", "/results"), ("flag", "/flags")):
        first_heard = list(dict.fromkeys(message["seq"] for message in _published(rig, leaf)))
        if first_heard != [entry.seq for entry in rig.durable if entry.kind == kind]:
            yield f"bus: {leaf} did not carry the journal's, all and in order"
    seqs = [state["seq"] for state in _published(rig, "/state")]
    failing = any(entry.data.get("device") == "journal" for entry in rig.durable)
    # With no journal to give it a new `seq`, the last state is sent again as it was.
    if seqs != sorted(seqs if failing else set(seqs)):
        yield "bus: the state's seq did not rise"
    kept = [
        json.loads(m.payload)["seq"] for topic, m in rig.network.retained.items() if topic.endswith("/state")
    ]
    if not (rig.loop and rig.loop.controller.state and kept == [rig.loop.controller.state.seq]):
        yield "bus: the broker does not retain the latest state"


def floor_has_every_result(rig: Rig, database: Database) -> Iterator[str]:
    rounds = schema.rounds.c
    query = select(rounds.number, rounds.revision, rounds.status).where(
        rounds.table_id == rig.setup.config.table.id, rounds.result_seq.is_not(None)
    )
    with database.reading() as connection:
        archived = {number: (revision, status) for number, revision, status in connection.execute(query)}
    results = (entry.data["result"] for entry in rig.durable if entry.kind == "result")
    if archived != {result["round"]: (result["revision"], result["status"]) for result in results}:
        yield "floor: its results are not the table's"


def no_secret_was_published(
    rig: Rig, secrets: dict[str, str], first_shown_s: dict[str, float]
) -> Iterator[str]:
    """`secrets` gives each face that was hidden, and what kind of card had it."""
    for sent_s, message in rig.network.carried:
        if "/tables/" in message.topic:
            payload = message.payload.replace(_WHOLE_DECK, b"")
            for card, kind in secrets.items():
                named = re.search(f'"{card}"|{show_card(card)}'.encode(), payload)
                if named and sent_s < first_shown_s.get(card, float("inf")):
                    yield f"secret: the {kind} card {card} is in {message.topic}"
                    return
