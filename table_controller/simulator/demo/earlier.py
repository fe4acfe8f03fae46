"""The hours before the demo, at the counter's table: it takes several shoes to tell a counter."""

import threading
import time
from pathlib import Path

from table_controller.access.staff import Person
from table_controller.simulator.shift import Shift
from table_controller.simulator.tables import BenchTable
from table_controller.simulator.wire import Wire
from table_controller.table.inputs import Order

ROUNDS = 90
SEED = 8
"""The same cards in every demo, since in so few shoes the count may never rise."""
_ROUND_S = 50
_CARD_S = 1


def deal_rounds(
    shift: Shift,
    rules: str,
    data: Path,
    settings: dict[str, object],
    dealer: Person,
    stopping: threading.Event,
) -> None:
    """Into the journal that the table then starts from."""
    wire, began_s = Wire(camera=False, id_prefix="earlier"), time.time() - ROUNDS * _ROUND_S
    with BenchTable(rules, data, None, settings=settings, opened_wall_s=began_s) as table:
        table.send(Order(wire.command(do="dealer"), dealer))
        now_s = 0
        for number, script in enumerate(shift.rounds(ROUNDS, mistake_every=None)):
            if stopping.is_set():
                return
            now_s = max(now_s, number * _ROUND_S)
            for signal in wire.round(script):
                if isinstance(signal, bytes):
                    table.wait_until(now_s := now_s + _CARD_S)
                table.send(signal if isinstance(signal, bytes) else Order(signal, dealer))
            table.new_entries()
