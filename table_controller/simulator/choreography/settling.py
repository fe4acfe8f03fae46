"""Paying and sweeping."""

from collections.abc import Callable

from table_controller.simulator.choreography.stage import CHIP_FLOAT, DISCARD_TRAY, Stage
from table_controller.simulator.hands import Hand
from table_controller.simulator.motion import Piece, Pose
from table_controller.simulator.script import DEALER, ScriptedRound, Step

_SQUARED_UP = Pose(760, 270, 10)


def sweep_hand(stage: Stage, step: Step) -> None:
    stage.settle(stage.rng.uniform(0.9, 1.6))
    pile = stage.hands[step.box][step.hand - 1]
    stage.note(stage.now_s, str(step))
    stage.remove(pile, stage.free_arm(step.box), stage.now_s, DISCARD_TRAY)
    pile.clear()
    stage.now_s += stage.rng.uniform(0.8, 1.3)


def report_paid(stage: Stage, step: Step) -> None:
    stage.settle(2.5)
    stage.cue(step)


def clear(stage: Stage, step: Step, pay: Callable[[int], None] | None = None) -> None:
    """`pay` settles a box that has true chips."""
    stage.settle(stage.rng.uniform(1.0, 1.6))
    stage.row.extend(card for _, card in (*stage.holes, *filter(None, [stage.unturned])))
    boxes, won = sorted((stage.hands.keys() | stage.stakes.keys()) - {DEALER}), _winners(stage.show.script)
    on_boxes = [piece for piece in stage.show.pieces if piece.box and piece.taken_s > stage.now_s]
    stage.note(stage.now_s, "begins to pay and sweep")
    for box in reversed(boxes):
        if box in stage.stakes:
            pay(box) if pay else _pay(stage, box, box in won)
        if stage.manner.sweep == "box by box":
            _scoop(stage, [box])
    match stage.manner.sweep:
        case "boxes first":
            _scoop(stage, [*boxes, DEALER], piles_up=stage.manner.piles_up)
        case "own cards first":
            _scoop(stage, [DEALER, *reversed(boxes)], piles_up=stage.manner.piles_up)
        case "box by box":
            _scoop(stage, [DEALER], piles_up=stage.manner.piles_up)
    stage.show.reached_s = min((piece.taken_s for piece in on_boxes), default=stage.now_s)
    stage.cue(step)


def _winners(script: ScriptedRound) -> set[int]:
    """The boxes that keep their stakes. A dealer who stops short pays the hands that beat 16."""
    if "dealer_stood_short" in script.mistakes:
        return {box for (box, _), cards in script.hands.items() if 17 <= Hand(list(cards)).total <= 21}
    return {due.box for due in script.due or () if due.odds >= 0 and due.bet == "main"}


def _pay(stage: Stage, box: int, has_won: bool) -> None:
    """Losing stakes go to the float. Winnings lie in the circle until the player takes them."""
    arm, chips, now_s = stage.free_arm(box), stage.stakes[box], stage.now_s
    if has_won:
        paid = stage.piece("chips", chips[0].look, CHIP_FLOAT, now_s, box)
        stage.carry([paid], arm, now_s, now_s + 0.45, stage.place(box, 42, -112))
        player = stage.player(box)
        stage.remove([paid, *chips], player, now_s + 1.2, player.path.origin)
    else:
        stage.remove(chips, arm, now_s + 0.3, CHIP_FLOAT)
    stage.now_s += 0.4


def _scoop(stage: Stage, boxes: list[int], *, piles_up: bool = False) -> None:
    """Each hand is slid under the next, and all go to the tray."""
    held: list[Piece] = []
    stage.now_s = max(stage.now_s, stage.right.path.free_s)
    for pile in (pile for box in boxes for pile in stage.hands.get(box, ()) if pile):
        arrive_s = stage.now_s + stage.rng.uniform(0.2, 0.35)
        stage.gather(held, stage.right, stage.now_s, arrive_s, pile[0].path.last_pose)
        for card in pile:
            card.taken_s = arrive_s
        held += pile
        stage.now_s = arrive_s
    if not held:
        return
    if piles_up:
        stage.gather(held, stage.right, stage.now_s, stage.now_s + 0.4, stage.near(_SQUARED_UP, (0, 50), 20))
        stage.now_s += 0.4 + stage.rng.uniform(0.5, 1.5)
        # Only the top card shows.
        max(held, key=lambda card: (not card.is_tucked, card.from_s)).taken_s = stage.now_s
    stage.remove(held, stage.right, stage.now_s, DISCARD_TRAY)
    stage.now_s += 0.6
