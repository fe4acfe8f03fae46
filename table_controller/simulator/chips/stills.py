"""Chips that stand still on an empty table, as for enrolling them or checking a camera."""

from collections.abc import Iterable

from table_controller.simulator.chips.stacks import Stack
from table_controller.simulator.motion import Path, Performance, Piece, Pose
from table_controller.simulator.script import ScriptedRound


def still_table(stacks: Iterable[tuple[Stack, tuple[float, float]]]) -> Performance:
    """Each stack stands at its place on the felt, from time 0 for ever."""
    show = Performance(ScriptedRound(0, (), {}, None, stakes_keyed=False), 0)
    show.pieces += [Piece("chips", "", Path(Pose(*place)), 0, stack=stack) for stack, place in stacks]
    return show
