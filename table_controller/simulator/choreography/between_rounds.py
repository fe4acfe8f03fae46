"""Spreads, shuffles, burns, fills and buy-ins."""

import math

from table_controller.simulator.choreography.stage import CHIP_FLOAT, DISCARD_TRAY, SHOE_MOUTH, Stage
from table_controller.simulator.hands import DECK
from table_controller.simulator.motion import Pose
from table_controller.simulator.script import Step


def spread(stage: Stage, step: Step) -> None:
    stage.cue(step)
    start_s = stage.now_s + 1
    for index, face in enumerate(DECK):
        bearing = (index / len(DECK) - 0.5) * 120
        x, y = math.sin(math.radians(bearing)), math.cos(math.radians(bearing))
        place = Pose(900 + 560 * x, 60 + 560 * y, -bearing)
        card = stage.piece("card", face, place, start_s + 1.5 * index / len(DECK))
        card.taken_s = card.until_s = card.from_s + 4
        if index % 8 == 0:
            stage.right.path.go(card.from_s - 0.25, card.from_s, place)
    stage.now_s = start_s + 7


def shuffle(stage: Stage, step: Step) -> None:
    for arm, side in ((stage.left, 1), (stage.right, -1)):
        pile = stage.piece("card", "back", Pose(900 + 70 * side, 290, 20 * side), stage.now_s + 0.4)
        for riffle in range(3):
            at_s = stage.now_s + 0.7 * riffle
            stage.carry([pile], arm, at_s + 0.4, at_s + 0.7, Pose(900 + side * (40 + riffle % 2 * 40), 290))
        stage.remove([pile], arm, stage.now_s + 2.3, SHOE_MOUTH)
    stage.now_s += 3.2
    stage.cue(step)
    stage.now_s += 1


def burn(stage: Stage, step: Step) -> None:
    """Face down from the shoe to the tray."""
    stage.cue(step, stage.shoe_lag_s)
    piece = stage.piece("card", "cut" if step.verb == "cut" else "back", SHOE_MOUTH, stage.now_s)
    stage.remove([piece], stage.free_arm(1), stage.now_s, DISCARD_TRAY)
    stage.now_s += 1.2


def fill(stage: Stage, step: Step) -> None:
    stage.cue(step)
    for index, value in enumerate(("5", "25", "100", "25", "500")):
        stack = stage.piece("chips", value, CHIP_FLOAT, stage.now_s + 0.3 * index)
        stage.carry([stack], stage.right, stack.from_s, stack.from_s + 0.3, Pose(780 + 55 * index, 300))
        stack.taken_s = stack.until_s = stage.now_s + 3
    stage.now_s += 3.5


def resume(stage: Stage, step: Step) -> None:
    stage.now_s += 1
    stage.cue(step)


def buy_in(stage: Stage, step: Step) -> None:
    circle, now_s = Pose(*stage.layout.boxes[step.box - 1].circle_mm), stage.now_s
    note = stage.piece("note", "100", circle, now_s)
    stage.carry([note], stage.right, now_s + 0.6, now_s + 1.2, Pose(880, 300, 85))
    stage.remove([note], stage.right, now_s + 2, CHIP_FLOAT)
    chips = stage.piece("chips", "25", CHIP_FLOAT, now_s + 2.6, step.box)
    stage.carry([chips], stage.right, chips.from_s, chips.from_s + 0.6, circle)
    player = stage.player(step.box)
    stage.remove([chips], player, now_s + 4.5, player.path.origin)
    stage.now_s += 3.6
