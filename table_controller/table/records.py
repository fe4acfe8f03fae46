"""How results and flags are written in the journal, and published from it."""

from table_controller.bus.payloads import FlagNotice, Result, RulingNotice
from table_controller.journal.entry import Entry, Json


def result_payload(
    entry: Entry, table: str, first: Entry | None = None, configured: Json | None = None
) -> Result:
    """`first` is the round's first result, from the shoe that dealt it.

    Version 0.1.0 did not record the currency or shadow mode with a result, so those `configured` stand in.
    """
    first = first or entry
    then = {"currency": "", "shadow": False} | (configured or {}) | first.data
    about = {"table": table, "seq": entry.seq, "wall_s": entry.wall_s, "journal_id": entry.journal}
    return Result.of(
        entry.data["result"], shoe=first.shoe, currency=then["currency"], shadow=then["shadow"], **about
    )


def flag_payload(entry: Entry, table: str) -> FlagNotice | RulingNotice:
    fields = entry.data | {"table": table, "round": entry.round, "seq": entry.seq, "wall_s": entry.wall_s}
    return (RulingNotice if fields["type"] == "ruling" else FlagNotice).model_validate(fields)
