"""Fits what the dealer keys into a round that the camera follows, where the camera may be behind or ahead."""

from dataclasses import replace

from table_controller.fusion.clerk import Clerk
from table_controller.fusion.following import Follower, Sensors
from table_controller.game import events
from table_controller.game.events import Event, Target
from table_controller.game.results import Change

_CORRECTIONS = (events.Ruling, events.Reassign, events.Insert, events.Undo, events.Face)
_ENDINGS = (events.Clear, events.Shuffle, events.BurnNext, events.DealerChange, events.SetMode)


def key_by_camera(event: Event, clerk: Clerk, follower: Follower, sensors: Sensors) -> Change:
    _catch_up(event, clerk, follower, sensors)
    if follower.board.round != clerk.referee.round:
        return clerk.record(event)
    match event:
        case events.Split() | events.Double():
            return follower.decisions.key(event)
        case events.Surrender():
            return follower.sweeps.key_surrender(event)
        case events.Stand():
            # The felt may have said so already: by a card further on, or by the card that bust the hand.
            is_known = follower.board.pile(Target(event.box, event.hand)) is not None
            if (
                is_known
                and clerk.errors(event)
                and clerk.errors(replace(event, inferred=True)) != {"hand_incomplete"}
            ):
                return Change()
    change = clerk.record(event)
    if isinstance(event, _CORRECTIONS) and getattr(event, "round", None) in (None, follower.board.round):
        follower.laying.follow_record()
        follower.board.is_ruled_on |= isinstance(event, events.Ruling)
    return change


def _catch_up(event: Event, clerk: Clerk, follower: Follower, sensors: Sensors) -> None:
    """Record first the cards that were dealt before this was keyed."""
    is_decision = isinstance(event, events.Split | events.Double | events.Surrender | events.Insure)
    is_stake = isinstance(event, events.Bet | events.Pairs)
    if not (is_decision or is_stake or isinstance(event, _ENDINGS)):
        return
    if is_stake and not follower.board.cards:
        return
    follower.advance(hurry=True)
    if follower.board.round != clerk.referee.round:
        return
    stage = clerk.stage
    if isinstance(event, _ENDINGS):
        follower.flush(is_swept=isinstance(event, events.Clear))
    elif is_stake and follower.sweeps.begun_s(clerk.now_s) is not None and stage == "dealer":
        follower.end(clerk.now_s)
    elif is_stake and stage == "dealer":
        follower.flush()
    elif is_decision and sensors.shoe.draws:
        _flush_before(event, clerk, follower, sensors)


def _flush_before(event: Event, clerk: Clerk, follower: Follower, sensors: Sensors) -> None:
    while sensors.shoe.draws and clerk.stage in ("deal", "card"):
        follower.flush_one()
    if isinstance(event, events.Split | events.Double | events.Surrender):
        target = Target(event.box, event.hand)
        # A card in the air for the hand in turn is the one that this decision calls for.
        if target != clerk.referee.next_step().target:
            follower.flush(before=target)
