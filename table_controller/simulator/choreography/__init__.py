"""Acts a script out: when each card leaves the shoe, where it lands, and whose arm is in the way."""

from random import Random

from table_controller.simulator.choreography import between_rounds, boxes, dealing, hole_card, settling
from table_controller.simulator.choreography.chip_play import Acts, perform_with_chips
from table_controller.simulator.choreography.stage import Stage
from table_controller.simulator.choreography.wagers import ChipHabits
from table_controller.simulator.habits import Manner
from table_controller.simulator.motion import Performance
from table_controller.simulator.script import ScriptedRound
from table_controller.vision.layout import Layout

_ACTS: Acts = {
    "spread": between_rounds.spread,
    "shuffle": between_rounds.shuffle,
    "burn": between_rounds.burn,
    "cut": between_rounds.burn,
    "fill": between_rounds.fill,
    "resume": between_rounds.resume,
    "buy_in": between_rounds.buy_in,
    "bet": boxes.bet,
    "side": boxes.bet,
    "insure": boxes.bet,
    "even_money": boxes.even_money,
    "hit": boxes.signal,
    "stand": boxes.signal,
    "double": boxes.double,
    "split": boxes.split,
    "surrender": boxes.surrender,
    "move": boxes.move,
    "deal": dealing.deal,
    "lose": dealing.lose,
    "peek": hole_card.peek,
    "reveal": hole_card.reveal,
    "sweep": settling.sweep_hand,
    "paid": settling.report_paid,
    "clear": settling.clear,
}


def perform(
    script: ScriptedRound,
    layout: Layout,
    start_s: float,
    rng: Random,
    manner: Manner = Manner(),  # noqa: B008
    chips: ChipHabits | None = None,
) -> Performance:
    """A script with true chips needs `chips`."""
    stage = Stage(script, layout, start_s, rng, manner)
    if chips:
        perform_with_chips(stage, _ACTS, chips)
    else:
        for step in script.steps:
            _ACTS[step.verb](stage, step)
    return stage.finish()
