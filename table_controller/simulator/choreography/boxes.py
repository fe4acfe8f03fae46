"""Stakes and decisions."""

from table_controller.simulator.choreography.fidgets import await_decision
from table_controller.simulator.choreography.places import next_place, slot_mm, start_mm
from table_controller.simulator.choreography.stage import DISCARD_TRAY, Stage
from table_controller.simulator.motion import Pose
from table_controller.simulator.script import DEALER, Step

_QUICK_BETTING_S = 0.6


def bet(stage: Stage, step: Step) -> None:
    across = {"bet": (0, 30, -30)[(step.bettor - 1) % 3], "side": 78, "insure": 40 * step.bettor - 150}
    along = {"bet": -120 - 22 * (step.bettor > 1), "side": -92, "insure": 325}
    if step.verb == "insure":
        stage.settle(0.5)
    _stake(stage, step, across[step.verb], along[step.verb])
    if stage.manner.is_quick and not stage.show.dealt:
        # A chip system, or the key that repeats the last stakes, is as quick as this.
        stage.now_s += _QUICK_BETTING_S / sum(
            each.verb in ("bet", "side") for each in stage.show.script.steps
        )
    else:
        stage.now_s += 0.25
    stage.cue(step)
    stage.now_s += 0.3 if step.verb == "insure" or step.planted else 0


def even_money(stage: Stage, step: Step) -> None:
    signal(stage, step)
    stage.now_s += 0.3


def signal(stage: Stage, step: Step) -> None:
    stage.settle(stage.rng.uniform(0.3, 0.7))
    if step.verb == "stand":
        await_decision(stage, step.box, step.hand)
    wave(stage, step.box)
    stage.cue(step)


def wave(stage: Stage, box: int) -> None:
    """A tap or a wave, which now and then strays over the cards."""
    if box != DEALER and stage.rng.random() < 0.5:
        player, along_mm = stage.player(box), stage.rng.uniform(-110, 20)
        stage.reach(player, stage.now_s - 0.3, stage.place(box, -40, along_mm))
        player.path.go(stage.now_s - 0.3, stage.now_s, stage.place(box, 30, along_mm))


def double(stage: Stage, step: Step) -> None:
    """The further stake stands beside the first, or behind one that is there already."""
    stage.settle(stage.rng.uniform(0.4, 1.0))
    await_decision(stage, step.box, step.hand)
    earlier = sum(
        cue.step.verb in ("double", "split") and cue.step.box == step.box for cue in stage.show.cues
    )
    _stake(stage, step, *((-62, -120), (-62, -162), (-62, -78), (-102, -120))[earlier % 4])
    stage.now_s += 0.6
    stage.cue(step)


def split(stage: Stage, step: Step) -> None:
    double(stage, step)
    part_pair(stage, step)


def part_pair(stage: Stage, step: Step) -> None:
    hands, index = stage.hands[step.box], step.hand - 1
    hands.insert(index + 1, [hands[index].pop()])
    if stage.manner.slides_one_card and len(hands) == 2:
        across_mm, along_mm = stage.local(step.box, hands[0][0])
        room_mm = 2 * slot_mm(stage, 1, 2) * stage.rng.uniform(0.8, 1.05)
        _slide(stage, step, 1, stage.place(step.box, min(across_mm + room_mm, 115), along_mm))
    else:
        _draw_apart(stage, step)
    stage.settle(stage.rng.uniform(0.1, 0.5))


def surrender(stage: Stage, step: Step) -> None:
    stage.settle(stage.rng.uniform(0.6, 1.2))
    stage.cue(step)
    stage.now_s += 0.4


def move(stage: Stage, step: Step) -> None:
    stage.settle(1.5)
    card, arm = stage.hands[step.box][step.hand - 1].pop(), stage.free_arm(step.box)
    if step.to_box is None:
        stage.remove([card], arm, stage.now_s, DISCARD_TRAY)
    else:
        pile = stage.hands[step.to_box][0]
        stage.carry([card], arm, stage.now_s, stage.now_s + 0.6, next_place(stage, step.to_box, 0, pile))
        pile.append(card)
    stage.note(stage.now_s, str(step))
    stage.now_s += 1.5


def _draw_apart(stage: Stage, step: Step) -> None:
    """The outer hands make room first, then the pair is drawn apart."""
    box, hands, pair = step.box, stage.hands[step.box], (step.hand - 1, step.hand)
    area, count = stage.area(box), len(hands)
    for position in sorted(range(count), key=lambda other: other in pair):
        if not (pile := hands[position]):
            continue
        across_mm = slot_mm(stage, position, count)
        if position in pair:
            place = stage.place(box, across_mm, start_mm(stage))
        else:
            was_mm = slot_mm(stage, position - (position > step.hand), count - 1)
            if stage.manner.slides_one_card:
                was_mm = stage.local(box, pile[0])[0]
            top_mm, along_mm = stage.local(box, pile[-1])
            place = Pose(
                *area.to_felt(top_mm + across_mm - was_mm, along_mm), pile[-1].path.last_pose.angle_deg
            )
        _slide(stage, step, position, place)


def _slide(stage: Stage, step: Step, position: int, place: Pose) -> None:
    arm = stage.left if position < step.hand else stage.right
    start_s = max(stage.now_s, arm.path.free_s) + 0.4
    stage.carry(stage.hands[step.box][position], arm, start_s, start_s + 0.35, place)
    stage.landed_s = max(stage.landed_s, start_s + 0.35)


def _stake(stage: Stage, step: Step, across_mm: float, along_mm: float) -> None:
    player = stage.player(step.box)
    start_s = max(stage.now_s, player.path.free_s)
    value = next(value for value in (500, 100, 25, 5, 0) if value <= (step.amount or 25)) or 5
    chips = stage.piece("chips", str(value), player.path.origin, start_s, step.box)
    stage.carry([chips], player, start_s, start_s + 0.4, stage.place(step.box, across_mm, along_mm))
    stage.stakes.setdefault(step.box, []).append(chips)
