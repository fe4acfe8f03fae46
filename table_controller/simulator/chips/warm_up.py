"""A table earns its trust as a real one does: the dealer keys every stake until it says that it is ready."""

from collections.abc import Iterator, Sequence

from table_controller.simulator.cameras import Camera, Seen
from table_controller.simulator.chips.shift import ChipShift
from table_controller.simulator.motion import Performance
from table_controller.simulator.script import ScriptedRound
from table_controller.simulator.tables import Table
from table_controller.vision.sightings import CameraHealth

# After this many the dealer stops keying anyway, and the score shows what an untrusted table reads.
MOST_WARM_UP_ROUNDS = 120


class AfterWarmUp:
    """One camera watches the rounds of the warm-up, and another the rest."""

    def __init__(self, during: Camera, after: Camera, side_cameras: Sequence[str]) -> None:
        self._during, self._after, self._unstarted = during, after, side_cameras

    def watch(self, show: Performance) -> Iterator[Seen]:
        chips, at_s = show.script.chips, show.start_s
        if chips and chips.is_warm_up:
            yield from self._during.watch(show)
            return
        # The table must not hold what the new cameras see against what the old ones saw.
        yield at_s, [CameraHealth(at_s, "uncalibrated", camera=name) for name in self._unstarted]
        self._unstarted = ()
        yield from self._after.watch(show)


def is_trusted(table: Table) -> bool:
    return bool(table.look(lambda controller: controller.fusion.stakes.report()["trusted"]))


def warm_up(shift: ChipShift, table: Table) -> Iterator[ScriptedRound]:
    for _ in range(MOST_WARM_UP_ROUNDS):
        if is_trusted(table):
            return
        yield shift.next_to_warm_up()
