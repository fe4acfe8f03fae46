"""Referees a journal's history again, and compares. It changes nothing."""

from collections.abc import Iterator
from dataclasses import dataclass

from table_controller.game.errors import NotationError, Refused
from table_controller.game.results import RoundResult
from table_controller.game.sheet.rules import PRESETS, preset
from table_controller.journal.entry import Json, Kind
from table_controller.journal.reader import JournalReader
from table_controller.journal.writer import FIRST_CURSOR
from table_controller.table.books import Standing


@dataclass(frozen=True)
class Comparison:
    """One recorded result, or one event that can no longer be followed."""

    seq: int
    round: int
    difference: str | None


def essentials(result: Json) -> Json:
    """What the game decided, without wording and fields that a later version may add."""

    def rows(name: str, *keys: str) -> list[list[object]]:
        return [[row[key] for key in keys] for row in result[name]]

    return {
        "status": result["status"],
        "dealer": result["dealer"]["cards"],
        "hands": rows("hands", "box", "hand", "cards", "total", "outcome"),
        "payouts": rows("payouts", "box", "bettor", "hand", "bet", "stake", "odds", "net"),
        "flags": rows("flags", "code"),
    }


def replay(journal: JournalReader) -> Iterator[Comparison]:
    # The journal's first events set the rules that were in force.
    standing = Standing(preset(PRESETS[0]))
    fresh: dict[int, tuple[int, RoundResult]] = {}
    # A journal that lacks its earliest entries is followed from its first checkpoint.
    start = next(journal.of_kind(Kind.CHECKPOINT, limit=1), None) if journal.cursor(FIRST_CURSOR) else None
    if start:
        standing.restore(start.data)
    for entry in journal.entries(start.seq if start else 0):
        if entry.kind == Kind.RESULT:
            then = essentials(entry.data["result"])
            _, result = fresh.pop(entry.round, (0, None))
            now = essentials(result.to_json()) if result else dict.fromkeys(then)
            changes = [
                f"{key}: recorded {then[key]}, now {now[key]}" for key in then if then[key] != now[key]
            ]
            yield Comparison(entry.seq, entry.round, "; ".join(changes) or None)
            continue
        try:
            if change := standing.follow(entry):
                fresh |= {result.round: (entry.seq, result) for result in change.results}
        except (Refused, NotationError):
            # The line is not shown: it may name a burn card of the shoe in play.
            yield Comparison(entry.seq, entry.round, "this version refuses the event")
    for seq, unrecorded in fresh.values():
        yield Comparison(seq, unrecorded.round, f"a result ({unrecorded.status}) was never recorded")
