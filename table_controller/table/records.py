"""How results and flags are written in the journal, and published from it."""

from table_controller.bus.payloads import FlagNotice, Round, RulingNotice
from table_controller.journal.entry import Entry


def result_payload(entry: Entry, table: str) -> Round:
    fields = entry.data["result"] | {"flags": [], "table": table, "seq": entry.seq, "wall_s": entry.wall_s}
    return Round.model_validate(fields)


def flag_payload(entry: Entry, table: str) -> FlagNotice | RulingNotice:
    fields = entry.data | {"table": table, "round": entry.round, "seq": entry.seq, "wall_s": entry.wall_s}
    return (RulingNotice if fields["type"] == "ruling" else FlagNotice).model_validate(fields)
