"""What the journal keeps of refused commands. Anyone who may send commands could otherwise fill the disk."""

from table_controller.journal.entry import Json
from table_controller.table.inputs import Order

BURST = 100
PER_S = 0.2


def in_brief(order: Order) -> Json:
    # Someone who mistypes may have put their PIN in place of their id.
    left_out = {"id", "stakes", "why", "by" if order.denied else "id"}
    return {key: value for key, value in order.command.recorded().items() if key not in left_out}


class Refusals:
    """Far more than a dealer's slips. Past that a refusal is answered, and its id is not used up."""

    def __init__(self) -> None:
        self._room, self._at_s = float(BURST), 0.0

    def has_room(self, now_s: float) -> bool:
        room, self._at_s = min(self._room + max(now_s - self._at_s, 0) * PER_S, BURST), now_s
        self._room = room - 1 if room >= 1 else room
        return room >= 1
