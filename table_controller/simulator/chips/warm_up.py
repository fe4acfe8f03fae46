"""A table earns its trust as a real one does: the dealer keys every stake until it says that it is ready."""

from collections.abc import Iterator

from table_controller.simulator.chips.shift import ChipShift
from table_controller.simulator.script import ScriptedRound
from table_controller.simulator.tables import Table

# After this many the dealer stops keying anyway, and the score shows what an untrusted table reads.
MOST_WARM_UP_ROUNDS = 120


def is_trusted(table: Table) -> bool:
    return bool(table.look(lambda controller: controller.fusion.stakes.report()["trusted"]))


def warm_up(shift: ChipShift, table: Table) -> Iterator[ScriptedRound]:
    for _ in range(MOST_WARM_UP_ROUNDS):
        if is_trusted(table):
            return
        yield shift.next_to_warm_up()
