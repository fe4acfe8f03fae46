"""A round with true chips: which acts differ from a plain round's, and what happens between the acts."""

from collections.abc import Callable

from table_controller.simulator.choreography import boxes, paying, settling, staking
from table_controller.simulator.choreography.stage import Stage
from table_controller.simulator.choreography.wagers import ChipHabits, Wager, Wagers
from table_controller.simulator.script import Step, Verb

Acts = dict[Verb, Callable[[Stage, Step], None]]


def perform_with_chips(stage: Stage, plain_acts: Acts, habits: ChipHabits) -> None:
    wagers, steps, rules = Wagers(stage, habits), stage.show.script.steps, habits.rules
    first_bet = next(index for index, step in enumerate(steps) if step.verb == "bet")
    deals = [index for index, step in enumerate(steps) if step.verb == "deal"]
    boxes_dealt = {step.box for step in steps[: deals[0]] if step.verb == "bet"}
    opening_end = deals[: 2 * len(boxes_dealt) + 1 + (rules.hole_card != "none")][-1]
    for index, step in enumerate(steps):
        if index == first_bet:
            stage.show.betting_s = stage.now_s
        elif index == deals[0]:
            paying.restack(wagers, share=habits.restacking_share)
            stage.now_s += stage.rng.uniform(0, 1)
        _act(wagers, step, plain_acts)
        if index == opening_end:
            staking.cheat(wagers)
            paying.restack(wagers, share=habits.restacking_share / 4)
            early = [name for name, bet in rules.offered.items() if bet.decided == "opening_deal"]
            if habits.settles_side_bets_early:
                _settle_each_box(wagers, lambda wager: wager.bet in early)  # noqa: B023
        elif step.verb == "peek" and steps[index + 1].verb != "reveal" and not step.planted:
            owed = stage.show.script.owed
            if not any(due.bet == "insurance" and due.odds > 0 for due in owed):
                _settle_each_box(wagers, lambda wager: wager.bet == "insurance")
        if step.verb == "deal":
            staking.toy(wagers)


def _act(wagers: Wagers, step: Step, plain_acts: Acts) -> None:
    stage = wagers.stage
    match step.verb:
        case "bet" | "side" | "insure":
            staking.bet(wagers, step)
        case "double":
            staking.raise_stakes(wagers, step)
        case "split":
            staking.raise_stakes(wagers, step)
            boxes.part_pair(stage, step)
        case "sweep":
            stage.settle(stage.rng.uniform(0.9, 1.6))
            paying.settle(wagers, [wager for wager in wagers.on(step.box) if wager.hand == step.hand])
            settling.sweep_hand(stage, step)
        case "clear":
            settling.clear(stage, step, lambda box: paying.settle(wagers, wagers.on(box)))
            paying.clear_away(wagers)
        case "buy_in" if step.box in wagers.riding:
            pass
        case _:
            plain_acts[step.verb](stage, step)


def _settle_each_box(wagers: Wagers, is_decided: Callable[[Wager], bool]) -> None:
    for box in sorted(wagers.stage.stakes, reverse=True):
        if decided := list(filter(is_decided, wagers.on(box))):
            wagers.stage.settle(0.8)
            paying.settle(wagers, decided)
