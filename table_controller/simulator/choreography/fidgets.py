"""What dealers do with cards that are already down. None of it is a mistake."""

from table_controller.simulator.choreography.places import ROW_MIDDLE_MM, next_place
from table_controller.simulator.choreography.stage import CHIP_FLOAT, Stage
from table_controller.simulator.motion import Piece, Pose
from table_controller.simulator.script import DEALER


def await_decision(stage: Stage, box: int, hand: int) -> None:
    """While a player makes up their mind."""
    manner, hands = stage.manner, stage.hands.get(box, [])
    if box == DEALER or not (pile := hands[hand - 1] if hand <= len(hands) else []):
        return
    if stage.does(manner.pointing_share):
        _point_at(stage, box, pile)
    if stage.does(manner.dithering_share):
        stage.now_s += stage.rng.uniform(3, 12)
    if stage.does(manner.tidying_share):
        _tidy(stage, *(_any_hand(stage) if stage.does(0.4) else (box, hand - 1)))
    if stage.does(manner.lifting_share):
        box, position = _any_hand(stage) if stage.does(0.4) else (box, hand - 1)
        pile = stage.hands[box][position]
        _lift(stage, box, pile[-1:] if stage.does(0.4) else pile)


def false_start(stage: Stage) -> None:
    """The dealer begins to settle a box, then sees that another card is due."""
    if not _hands(stage):
        return
    box, position = _any_hand(stage)
    stage.settle(stage.rng.uniform(0.8, 1.4))
    if stage.does(0.5) or not stage.stakes.get(box):
        _lift(stage, box, stage.hands[box][position])
    else:
        chips, arm = stage.stakes[box], stage.free_arm(box)
        start_s, home = max(stage.now_s, arm.path.free_s), chips[-1].path.last_pose
        back_s = start_s + stage.rng.uniform(1.2, 2.5)
        stage.carry(chips, arm, start_s, start_s + 0.4, home.towards(CHIP_FLOAT, 0.6))
        stage.hold(chips[-1], arm, start_s + 0.4, back_s)
        stage.carry(chips, arm, back_s, back_s + 0.4, stage.near(home, (0, 8), 0))
        stage.note(start_s, f"takes up the stake of box {box}, and puts it back")
        stage.now_s = stage.landed_s = back_s + 0.5
    stage.show.has_false_start = True


def recentre_row(stage: Stage) -> None:
    row = stage.row
    if not stage.manner.recentres_row or len(row) < 2 or stage.holes:
        return
    ends = [stage.local(DEALER, card)[0] for card in (row[0], row[-1])]
    if abs(off_mm := ROW_MIDDLE_MM - sum(ends) / 2) > 25:
        arm = stage.free_arm(DEALER)
        start_s = max(stage.landed_s + stage.rng.uniform(0.05, 0.7), arm.path.free_s)
        stage.now_s = stage.landed_s = start_s + 0.35
        stage.carry(row, arm, start_s, stage.landed_s, stage.place(DEALER, ends[1] + off_mm, 0))
        stage.note(start_s, "slides the dealer's row")


def _hands(stage: Stage) -> list[tuple[int, int]]:
    return [
        (box, position)
        for box, hands in stage.hands.items()
        for position, pile in enumerate(hands)
        if pile and box != DEALER
    ]


def _any_hand(stage: Stage) -> tuple[int, int]:
    return stage.rng.choice(_hands(stage))


def _point_at(stage: Stage, box: int, pile: list[Piece]) -> None:
    arm = stage.free_arm(box)
    start_s = max(stage.now_s, arm.path.free_s)
    stage.now_s = start_s + stage.rng.uniform(0.5, 2)
    stage.cover(pile, arm, start_s, stage.now_s)
    stage.note(start_s, f"points at box {box}")
    if stage.does(0.3):
        nudged = stage.near(pile[-1].path.last_pose, (4, 16), 10)
        stage.carry(pile[-1:], arm, stage.now_s, stage.now_s + 0.15, nudged)
        stage.now_s += 0.3


def _tidy(stage: Stage, box: int, position: int) -> None:
    """Every card is laid afresh, at once. One that marks a double keeps its angle."""
    pile, arm, axis_deg = stage.hands[box][position], stage.free_arm(box), stage.area(box).axis_deg
    start_s = max(stage.now_s, arm.path.free_s)
    end_s = start_s + stage.rng.uniform(0.3, 0.7)
    is_alone = len(stage.hands[box]) == 1
    for index, card in enumerate(pile):
        was = card.path.last_pose
        if index:
            place = next_place(stage, box, position, pile[:index])
        else:
            place = stage.near(was, (5, 30 if is_alone else 12), 0)._replace(angle_deg=axis_deg)
        if abs(was.angle_deg - axis_deg) > 22:
            place = place._replace(angle_deg=was.angle_deg)
        if card is pile[-1]:
            stage.carry([card], arm, start_s, end_s, place)
        else:
            card.path.go(start_s, end_s, place)
    stage.note(start_s, f"tidies box {box}")
    stage.now_s = end_s + stage.rng.uniform(0.1, 0.4)


def _lift(stage: Stage, box: int, pile: list[Piece]) -> None:
    """The cards are never still until they are back."""
    arm, home = stage.free_arm(box), pile[-1].path.last_pose
    at_s = max(stage.now_s, arm.path.free_s)
    stage.note(at_s, f"lifts {' '.join(card.look for card in pile)} from box {box}, and lays it back")
    raised = Pose(*home.towards(arm.shoulder, stage.rng.uniform(0.1, 0.35))[:2], home.angle_deg)
    stops = [stage.near(raised, (15, 40), 20) for _ in range(stage.rng.randint(2, 7))]
    for stop in (*stops, stage.near(home, (0, 20), 8)):
        stage.carry(pile, arm, at_s, at_s + 0.35, stop)
        at_s += 0.35
    stage.now_s = stage.landed_s = at_s + stage.rng.uniform(0.3, 0.8)
