"""A card's way from the shoe to its hand."""

import math

from table_controller.simulator.choreography import between_rounds, fidgets, hole_card
from table_controller.simulator.choreography.boxes import wave
from table_controller.simulator.choreography.places import in_row, next_place
from table_controller.simulator.choreography.stage import SHOE_MOUTH, Stage
from table_controller.simulator.motion import Arm, Piece, Pose
from table_controller.simulator.script import DEALER, Step

_TURNED_OVER = Pose(1235, 150, -35)
_HELD_READY = Pose(1250, 165, -60)


def deal(stage: Stage, step: Step) -> None:
    pile = stage.hands.setdefault(step.box, [[]])[step.hand - 1]
    if step.down or hole_card.is_upcard_dealt_down(stage, step):
        hole_card.deal_down(stage, step)
    else:
        _wait_to_draw(stage, step, pile)
        _deal_face_up(stage, step, pile)
    if step.box == DEALER:
        stage.dealer_total = step.total
        fidgets.recentre_row(stage)


def lose(stage: Stage, step: Step) -> None:
    stage.settle(0.3)
    between_rounds.burn(stage, step)


def _wait_to_draw(stage: Stage, step: Step, pile: list[Piece]) -> None:
    if not stage.show.dealt:
        stage.now_s += 0.4 if stage.manner.is_quick else 0.8
    elif step.planted or (step.box != DEALER and len(pile) >= 2):
        # A player must see a card before asking for the next.
        stage.settle(stage.rng.uniform(0.4, 1.2))
        if not step.sideways:
            fidgets.await_decision(stage, step.box, step.hand)
        wave(stage, step.box)
    elif step.box == DEALER and pile:
        if len(pile) >= 2 and 14 <= stage.dealer_total <= 16 and stage.does(stage.manner.false_start_share):
            fidgets.false_start(stage)
        stage.settle(stage.rng.uniform(0.1, 0.5))


def _deal_face_up(stage: Stage, step: Step, pile: list[Piece]) -> None:
    manner, rng = stage.manner, stage.rng
    if step.box == DEALER and stage.holes and not pile:
        place = in_row(stage, stage.holes[0][1].path.last_pose, rng.uniform(*manner.hole_showing_mm))
    else:
        place = next_place(stage, step.box, step.hand - 1, pile)
    place = place._replace(angle_deg=place.angle_deg + _slant_deg(stage, step, pile))
    stage.cue(step, stage.shoe_lag_s)
    is_hit = step.box != DEALER and len(pile) >= 2
    source = _draw_ahead(stage) if is_hit and stage.does(manner.drawn_ahead_share) else SHOE_MOUTH

    card, arm = stage.piece("card", step.card, source, stage.now_s, step.box), stage.free_arm(step.box)
    card.face_up_s = stage.now_s + 0.15
    card.path.go(stage.now_s, stage.now_s + 0.2, _TURNED_OVER)
    is_in_air = stage.does(manner.air_pause_share)
    if is_in_air or stage.does(manner.felt_pause_share):
        _pause(stage, card, arm, place, is_in_air=is_in_air)
    reach_s = 0.25 + math.dist(place[:2], card.path.last_pose[:2]) / 3000 * rng.uniform(0.8, 1.3)
    card.laid_s = stage.landed_s = max(stage.now_s + 0.2 + reach_s, stage.landed_s + 0.3)
    stage.carry([card], arm, stage.now_s + 0.2, stage.landed_s, place)
    pile.append(card)
    stage.show.dealt.append((step, card))
    stage.now_s += stage.card_interval_s * rng.uniform(0.85, 1.25)
    if stage.does(manner.lingering_share):
        lifted_s = card.laid_s + rng.uniform(0.5, 2)
        stage.cover([card], arm, card.laid_s, lifted_s)
        stage.note(card.laid_s, f"keeps a hand on {card.look}")
        # The other hand may draw meanwhile, but a player waits to see the card.
        stage.now_s = max(stage.now_s, lifted_s - (0 if is_hit else 0.8))


def _slant_deg(stage: Stage, step: Step, pile: list[Piece]) -> float:
    manner = stage.manner
    if step.sideways:
        return stage.either_way(manner.double_deg) if manner.double_deg else 90
    if step.closes == "split_ace" and manner.turns_split_aces:
        return 90
    if step.box != DEALER and len(pile) >= 2 and stage.does(manner.slanted_hit_share):
        return stage.either_way((20, 50))
    return 0


def _draw_ahead(stage: Stage) -> Pose:
    """It waits face down beside the shoe, under the dealer's fingers."""
    back, start_s = stage.piece("card", "back", SHOE_MOUTH, stage.now_s), stage.now_s
    stage.carry([back], stage.left, start_s, start_s + 0.25, stage.near(_HELD_READY, (0, 30), 20))
    back.taken_s = back.until_s = stage.now_s = start_s + stage.rng.uniform(0.8, 3.5)
    stage.hold(back, stage.left, start_s + 0.25, stage.now_s)
    stage.note(start_s, "holds the card face down")
    return back.path.last_pose


def _pause(stage: Stage, card: Piece, arm: Arm, place: Pose, *, is_in_air: bool) -> None:
    """Anywhere on its way: over the dealer's cards, the insurance line or another box."""
    rng = stage.rng
    stop = stage.near(_TURNED_OVER.towards(place, rng.uniform(0.15, 0.85)), (0, 40), 15)
    start_s = stage.now_s + 0.2
    still_s = start_s + 0.2 + math.dist(stop[:2], _TURNED_OVER[:2]) / 3000
    end_s = still_s + (rng.triangular(0.15, 1.5, 0.4) if is_in_air else rng.triangular(0.3, 2.5, 0.7))
    stage.carry([card], arm, start_s, still_s, stop)
    stage.hold(card, arm, still_s, end_s)
    card.raised_until_s = end_s if is_in_air else -math.inf
    stage.note(still_s, f"holds {card.look} {'in the air' if is_in_air else 'on the felt'} on its way")
    stage.now_s = end_s - 0.2
