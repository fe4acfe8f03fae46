"""The dealer's face-down cards: dealt, tucked, peeked at and turned."""

from table_controller.simulator.choreography.fidgets import recentre_row
from table_controller.simulator.choreography.places import in_row, next_place
from table_controller.simulator.choreography.stage import SHOE_MOUTH, Stage
from table_controller.simulator.motion import Piece, Pose
from table_controller.simulator.script import DEALER, Step


def is_upcard_dealt_down(stage: Stage, step: Step) -> bool:
    is_first = step.box == DEALER and not (stage.row or stage.holes or stage.unturned)
    return stage.manner.deals_both_down and is_first and any(each.down for each in stage.show.script.steps)


def deal_down(stage: Stage, step: Step) -> None:
    """Slid along the felt. A hole card goes under the upcard, if that is there; a second lies apart."""
    stage.cue(step, stage.shoe_lag_s)
    card, arm = stage.piece("card", "back", SHOE_MOUTH, stage.now_s), stage.free_arm(DEALER)
    card.is_tucked = True
    place = in_row(stage, None, -72 if stage.row or stage.holes or stage.unturned else 0)
    stage.landed_s = max(stage.now_s + 0.45, stage.landed_s + 0.3)
    stage.carry([card], arm, stage.now_s, stage.landed_s, place)
    stage.now_s += stage.card_interval_s * stage.rng.uniform(1.1, 1.4)
    if not step.down:
        stage.unturned = step, card
        return
    if stage.unturned:
        stage.settle(stage.rng.uniform(0.1, 0.6))
        _turn(stage, *stage.unturned, next_place(stage, DEALER, 0, []))
        stage.unturned = None
    if stage.row and not stage.holes:
        start_s = stage.landed_s + stage.rng.uniform(0.05, 0.4)
        stage.landed_s = start_s + 0.25
        showing_mm = stage.rng.uniform(*stage.manner.hole_showing_mm)
        stage.carry([card], arm, start_s, stage.landed_s, in_row(stage, _upcard_pose(stage), -showing_mm))
        stage.settle(0.1)
    stage.holes.append((step, card))


def peek(stage: Stage, step: Step) -> None:
    """Both cards go to the reader at the chip float's edge, an ace turned a quarter, and come back."""
    stage.settle(stage.rng.uniform(0.8, 1.4))
    cards, home, now_s = [stage.holes[0][1], *stage.row], _upcard_pose(stage), stage.now_s
    back_s = now_s + 0.4 + stage.rng.uniform(0.4, 1.0)
    if stage.manner.peeks_by_hand:
        stage.cover(cards, stage.left, now_s, back_s)
        stage.carry(cards, stage.left, back_s, back_s + 0.4, stage.near(home, (2, 20), 10))
    else:
        reader = Pose(home.x_mm - 30, home.y_mm - 45, home.angle_deg + 90 * step.sideways)
        stage.carry(cards, stage.left, now_s, now_s + 0.4, reader)
        stage.carry(cards, stage.left, back_s, back_s + 0.4, in_row(stage, home, 0))
    stage.cue(step)
    stage.landed_s = back_s + 0.4
    stage.settle(0.2)


def reveal(stage: Stage, step: Step) -> None:
    """The hole card is drawn out, turned, and laid beside the upcard."""
    stage.settle(stage.rng.uniform(0.4, 0.9))
    dealt, back = stage.holes.pop(0)
    if stage.manner.flips_with_upcard:
        _flip_with_upcard(stage, dealt, back)
    else:
        _turn(stage, dealt, back, next_place(stage, DEALER, 0, stage.row))
    stage.cue(step)
    stage.dealer_total = step.total
    recentre_row(stage)


def _upcard_pose(stage: Stage) -> Pose:
    return stage.row[0].path.last_pose


def _flip_with_upcard(stage: Stage, dealt: Step, back: Piece) -> None:
    """The upcard is the lever. The hole card falls where that lay, and the upcard is laid next in the row."""
    home, upcard = _upcard_pose(stage), stage.row.pop()
    start_s = stage.now_s
    stage.carry([upcard], stage.right, start_s, start_s + 0.3, in_row(stage, home, -85))
    stage.now_s += 0.2
    _turn(stage, dealt, back, stage.near(home, (0, 15), 8))
    laid_s = stage.landed_s + stage.rng.uniform(0.1, 0.4)
    stage.carry([upcard], stage.right, start_s + 0.3, laid_s, next_place(stage, DEALER, 0, stage.row))
    stage.row.append(upcard)
    stage.now_s = stage.landed_s = laid_s


def _turn(stage: Stage, dealt: Step, back: Piece, place: Pose) -> None:
    arm, lifted = stage.free_arm(DEALER), in_row(stage, back.path.last_pose, -50)
    turned_s = stage.now_s + 0.25
    stage.carry([back], arm, stage.now_s, turned_s, lifted)
    back.taken_s, back.until_s = stage.now_s, turned_s
    card = stage.piece("card", dealt.card, lifted, turned_s)
    card.laid_s = stage.now_s = stage.landed_s = turned_s + 0.35
    stage.carry([card], arm, turned_s, stage.landed_s, place)
    stage.row.append(card)
    stage.show.dealt.append((dealt, card))
