"""A card has come to rest: newly dealt, on its way, already dealt, the hole card, or no card at all."""

import math
from collections.abc import Iterator
from itertools import islice

from table_controller.fusion.account import Account, Loose
from table_controller.fusion.case import Case
from table_controller.fusion.evidence import Draw, Placed, Rest, Stack
from table_controller.fusion.model import geometry, play, timing
from table_controller.fusion.model.faces import ANY_FACE, phantom_costs, reading_cost
from table_controller.fusion.model.geometry import ANYWHERE
from table_controller.fusion.moves import dealing, keying, sweeping
from table_controller.fusion.moves.hole import with_unheard_hole
from table_controller.fusion.unexplained import is_being_swept
from table_controller.game.cards import UNREAD, Card, show_card
from table_controller.game.events import Reveal, Sensed, Target
from table_controller.game.sheet import allowed

MOST_OVERTAKEN = 5
"""So many cards running may be unseen when a later one is sighted."""
_MOST_BRANCHES = 5
_MUCH_WORSE = 6.0
# What the tracker gets wrong about which card is which.
_TAKEN_FOR_ANOTHER = 4.0
_LOST_AND_FOUND = 2.0
_DOUBLE_IMAGE, _DOUBLE_IMAGE_STAYS = 4.0, 8.0
_FOUND_AGAIN_S = 2.5
_PAUSE_STAYS = 15.0
_APART_STAYS = 8.0
_HELD_UP = 3.0  # a dealt card is held still away from its hand
# A card that moves on at once was more likely pausing on its way than dealt and moved.
_MOVED, _MOVED_AT_ONCE, _ON_ITS_WAY_S = play.MISTAKE - 2, play.MISTAKE + 2, 1.5
_TURNED_LATER = 8.0
_DRAWN_BEFORE_TURNING = 5.0
# The tracker takes a hole card that is turned into the up card's place for it, if they are of one rank.
_CHANGED_PLACES = 5.0
_SAME_PLACE_MM = 35


def explain(case: Case, account: Account, rest: Rest) -> Iterator[Account]:
    """The likeliest kinds first, so that the rest are soon seen to be hopeless."""
    owner = next((index for index, card in enumerate(account.cards) if card.track is rest.track), None)
    if owner is not None:
        yield from _as_dealt_card(case, account, owner, owner, rest)
    start = _without_track(case, account, owner, rest)
    if rest.is_new or owner is None or _has_equal_to_come(case, account, rest.track.face):
        yield from _as_new_card(case, start, rest)
    for index, card in enumerate(account.cards):
        if index != owner and (card.face[0] == rest.track.face[0] or card.track in (None, rest.track.may_be)):
            yield from _as_dealt_card(case, account if owner is not None else start, index, owner, rest)
    if owner is None:
        yield _as_no_card(case, account, start, rest)


def _has_equal_to_come(case: Case, account: Account, face: Card) -> bool:
    """The tracker can take a new card for an equal one that has moved."""
    hole = account.state.felt.hole
    if hole is None and case.camera.has_back:
        return False  # One of the waiting draws is the hole card, whose face must make no difference.
    waiting = islice(case.shoe.draws, account.draws, None)
    return any(draw.face in (face, None) for draw in waiting) or bool(
        account.hole and hole and hole.card == face
    )


def _without_track(case: Case, account: Account, owner: int | None, rest: Rest) -> Account:
    """The account, if the sighting is not of the dealt card that its track has followed so far."""
    if rest.is_new:
        return account
    twin = account.copy()
    if owner is not None:
        twin.cost += _LOST_AND_FOUND if account.may_be_taken(owner) else _TAKEN_FOR_ANOTHER + 1
        twin.set_card(owner, account.cards[owner]._replace(track=None))
    sweeping.release(case, twin, rest.track, rest.at_s)
    return twin


def _as_new_card(case: Case, account: Account, rest: Rest) -> Iterator[Account]:
    draws = list(islice(case.shoe.draws, account.draws, account.draws + MOST_OVERTAKEN + 1))
    fits = [
        min(reading_cost(rest.track, draw.face, case.deck), ANY_FACE + play.MISTAKE)
        + dealing.timing_cost(account, draw, rest)
        for draw in draws
    ]
    best = min(fits, default=math.inf)
    earlier = sum(draw.at_s + account.lag.mean_s < rest.at_s - 1 for draw in draws)
    hole = account.state.felt.hole
    is_at_hole = (
        0 in rest.near and account.state.table.rules.hole_card != "none" and not (hole and hole.turned)
    )
    deepest = max((index for index, fit in enumerate(fits) if fit < best + _MUCH_WORSE), default=0)
    if is_at_hole or best > ANY_FACE + _MUCH_WORSE:
        deepest = max(deepest, earlier, is_at_hole and account.state.felt.opening == (0,))
    starts, may_pause = [account], True
    for depth in range(deepest + 1):
        draw = draws[depth] if depth < len(draws) else None
        for start in starts:
            if draw and not draw.is_called_burn:
                yield from (
                    _arrived(case, each, draw, rest) for each in dealing.landed(case, start, draw, rest, 0)
                )
            if is_at_hole:
                yield from _as_hole_card(case, start, rest, _DRAWN_BEFORE_TURNING * max(earlier - depth, 0))
            yield from dealing.landed(case, start, None, rest, timing.OVERTAKEN * max(earlier - depth, 0))
        if may_pause and best < ANY_FACE + play.MISTAKE:
            yield _as_paused(case, account, draws[fits.index(best)], rest, best)
            may_pause = False
        if draw is None or depth == deepest:
            break
        to_come = geometry.BEST_PLACE + (
            0 if is_at_hole else min([*fits[depth + 1 :], ANY_FACE + play.MISTAKE])
        )
        starts = [start for start in starts if not case.is_hopeless(start.cost + to_come)]
        starts = case.best_few(
            (e for s in starts for e in dealing.unsighted(case, s, draw, rest, to_come)), _MOST_BRANCHES
        )


def _arrived(case: Case, account: Account, draw: Draw, rest: Rest) -> Account:
    """A card that was seen on its way has landed, whether or not the tracker saw that it is the same."""
    for loose in account.loose:
        if loose.draw is draw:
            sweeping.release(case, account, loose.track, rest.at_s)
    return account


def _as_paused(case: Case, account: Account, draw: Draw, rest: Rest, fit: float) -> Account:
    cost = fit + case.habits.pauses.cost + ANYWHERE - 1
    twin = _arrived(case, account.copy(cost), draw, rest)
    twin.held = (*twin.held[-MOST_OVERTAKEN:], (draw, rest.zone))
    twin.loose += (
        Loose(rest.track, rest.heard_s, _PAUSE_STAYS, draw, cost, draw is not case.next_draw(account), rest),
    )
    return twin


def _as_hole_card(case: Case, account: Account, rest: Rest, cost: float) -> Iterator[Account]:
    track = rest.track
    for keyed in keying.up_to_next_card(case, account, rest.at_s - max(account.lag.mean_s - 1, 0)):
        for start in (keyed, *with_unheard_hole(case, keyed, rest)):
            felt, source = start.state.felt, start.hole
            if source is None or felt.hole is None:
                continue
            reading = reading_cost(track, felt.hole.card, case.deck)
            up_card = felt.dealer.cards[:1]
            if reading == math.inf and up_card == (track.face,) and felt.hole.card[0] == track.face[0]:
                reading = ANY_FACE + _CHANGED_PLACES
            # The referee holds a sure reading against the shoe's.
            is_read = reading == math.inf or (felt.hole.card == UNREAD and track.is_sure)
            place = geometry.landing_cost(start.pile(0, 0), 0, rest, case.habits.turned_hole, case.habits)
            own = cost + min(reading, ANY_FACE if is_read else math.inf) + place
            if case.is_hopeless(start.cost + own):
                continue
            twin = start.copy(own + geometry.plain_angle_cost(rest.local(0)[2]) + 1)
            twin.add(Reveal(track.face if is_read else None), source, rest.heard_s)
            if not allowed.peek_ends_round(twin.state.felt, twin.state.table.rules):
                twin.cost += dealing.passing_cost(start, felt.dealer)
            twin.put(Placed(source, track.face if is_read else felt.hole.card, 0, rest, rest, track), 0)
            twin.hole = None
            yield twin


def _as_dealt_card(
    case: Case, account: Account, index: int, owner: int | None, rest: Rest
) -> Iterator[Account]:
    card, track = account.cards[index], rest.track
    reading = 0 if index == owner else reading_cost(track, card.face, case.deck)
    is_done_with = card.is_free or account.is_complete or account.may_be_taken(index)
    if card.landing is None:
        yield from _as_late_card(case, account, index, owner, rest, reading)
        return
    if reading == math.inf:
        if index in account.absent and rest.is_new:
            yield from _as_switched(account, index, rest)
        return
    if card.gone_s and index not in account.absent and rest.heard_s > card.gone_s + _FOUND_AGAIN_S:
        return
    cost = reading + _link_cost(account, index, owner, rest)
    shift = geometry.shift_cost(card, rest)
    is_far = is_done_with and shift > ANYWHERE + 1
    if is_far:
        shift = min(shift, ANYWHERE + 1 + _HELD_UP * (not (card.is_free or account.is_complete)))
    if not case.is_hopeless(account.cost + cost + shift):
        twin = _linked(account, index, owner, rest, cost + shift + _turning_cost(case, account, index, rest))
        if not is_far:
            twin.set_card(index, twin.cards[index]._replace(rest=rest))
        _push_along(twin, index, rest)
        _mind_the_gap(twin, index, rest)
        yield twin
    if not is_done_with and shift > ANYWHERE + 1 and not case.is_hopeless(account.cost + cost + ANYWHERE):
        held = _linked(account, index, owner, rest, cost + ANYWHERE + _HELD_UP)
        held.loose += (Loose(track, rest.heard_s + 1, _PAUSE_STAYS),)
        yield held
        is_just_laid = rest.heard_s < card.landing.heard_s + _ON_ITS_WAY_S
        cost += _MOVED_AT_ONCE if is_just_laid else _MOVED
        moved = _linked(account, index, owner, rest, cost + _cost_on_another_hand(case, account, card, rest))
        moved.set_card(index, moved.cards[index]._replace(is_free=True))
        moved.add(Sensed("card_moved", _target(moved, index)), card.source, rest.heard_s)
        yield moved


def _cost_on_another_hand(case: Case, account: Account, card: Placed, rest: Rest) -> float:
    """A card that is only held up is seldom held just where another hand's next would lie."""
    costs = (
        dealing.place_cost(case, account, box, position, rest)
        for box in rest.near
        if box != card.box
        for position, pile in enumerate(account.piles[box])
        if pile
    )
    return min([ANYWHERE, *(cost + 1 for cost in costs)])


def _target(account: Account, index: int) -> Target:
    return Target(account.cards[index].box, account.position_of(index) + 1)


def _link_cost(account: Account, index: int, owner: int | None, rest: Rest) -> float:
    track = account.cards[index].track
    if index == owner:
        return 0
    if owner is not None:
        return _TAKEN_FOR_ANOTHER
    return _LOST_AND_FOUND if track is None or track is rest.track.may_be else _DOUBLE_IMAGE


def _linked(account: Account, index: int, owner: int | None, rest: Rest, cost: float) -> Account:
    """The sighting's track is this card's from now on."""
    twin, card = account.copy(cost), account.cards[index]
    twin.loose = tuple(loose for loose in twin.loose if loose.track is not rest.track)
    if owner is not None and owner != index:
        twin.set_card(owner, twin.cards[owner]._replace(track=card.track, gone_s=card.gone_s))
        twin.absent = tuple(owner if each == index else each for each in twin.absent)
    if owner != index and card.track:
        # Its old track still shows it where it was, and must soon move or go.
        twin.loose += (
            Loose(card.track, rest.heard_s + 1, _DOUBLE_IMAGE_STAYS if owner is None else _PAUSE_STAYS),
        )
    twin.set_card(index, card._replace(track=rest.track, gone_s=None))
    twin.absent = tuple(each for each in twin.absent if each != index)
    return twin


def _push_along(account: Account, index: int, rest: Rest) -> None:
    """The cards under one that has moved may have been lost from sight as they went with it."""
    pile = account.piles[account.cards[index].box][account.position_of(index)] if account.absent else ()
    since_s = rest.heard_s - _push_s(account, index)
    under = (other for other in pile if other < index and other in account.absent)
    lost = [other for other in under if (account.cards[other].gone_s or 0) > since_s]
    sweeping.lose_sight(account, lost, sweeping.PUSHED_ALONG)


def _mind_the_gap(account: Account, index: int, rest: Rest) -> None:
    """A hand whose first two cards come to lie apart, and stay so, was split after all."""
    card = account.cards[index]
    pile = account.pile(card.box, account.position_of(index))
    if not card.box or len(pile) < 3:
        return
    tracks = [each.track for each in pile[:2]]
    account.loose = tuple(loose for loose in account.loose if loose.track not in tracks)
    if card in pile[:2] and geometry.lies_apart(card, pile) and not account.is_complete:
        account.loose += (Loose(rest.track, rest.heard_s + timing.LIFTED_S, _APART_STAYS),)


def _push_s(account: Account, index: int) -> float:
    """If the top card was lifted too, they may all have been away for a while."""
    card = account.cards[index]
    return sweeping.PUSHED_S + timing.LIFTED_S * bool(card.track and card.track.first is card.rest)


def _turning_cost(case: Case, account: Account, index: int, rest: Rest) -> float:
    """A third card that is turned sideways once it is down may be a double's."""
    card, box = account.cards[index], account.cards[index].box
    if not (box and card.rest and rest.local(box)[2] > geometry.SIDEWAYS_DEG > 2 * card.rest.local(box)[2]):
        return 0
    hand = account.hand_of(index)
    if hand is None or account.piles[box][account.position_of(index)][2:] != (index,):
        return 0
    return -case.habits.upright_doubles.cost if hand.double else _TURNED_LATER * (rest.zone == box)


def _as_late_card(
    case: Case, account: Account, index: int, owner: int | None, rest: Rest, reading: float
) -> Iterator[Account]:
    """A card that the account has dealt unseen comes into sight."""
    card, position = account.cards[index], account.position_of(index)
    box, pile = card.box, account.piles[card.box][position]
    if box not in rest.near:
        return
    drawn_s = next((at_s for each, at_s in account.unseen if each == index), None)
    cost = min(reading, ANY_FACE + play.MISTAKE) + _TAKEN_FOR_ANOTHER * (owner is not None)
    cost += account.lag.cost(rest.at_s - drawn_s) - timing.OVERTAKEN if drawn_s is not None else 0
    if case.is_hopeless(account.cost + cost + geometry.BEST_PLACE):
        return
    nth, hand = pile.index(index), account.hand_of(index)
    then = account.copy()
    then.set_piles(box, position, pile[:nth])
    is_double = bool(hand and hand.double) and nth == 2
    place = (
        dealing.place_cost(case, then, box, position, rest, is_double)
        if nth or len(then.piles[box]) == 1
        else math.inf
    )
    neighbours = (account.cards[other] for other in pile if account.cards[other].rest)
    place = min([place, ANYWHERE + 2, *(geometry.shift_cost(other, rest) for other in neighbours)])
    if box and nth == 2:
        place += dealing.third_angle_cost(case, box, rest, is_double, True)
    twin = _linked(account, index, owner, rest, cost + place)
    twin.set_card(index, twin.cards[index]._replace(landing=rest, rest=rest))
    twin.unseen = tuple(each for each in twin.unseen if each[0] != index)
    turned = next((line for line in twin.lines if line.event == Reveal() and line.about is card.source), None)
    if reading == math.inf and turned:
        read = turned._replace(event=Reveal(rest.track.face), played=Reveal(rest.track.face))
        twin = twin.with_lines([read if line is turned else line for line in twin.lines])
        twin.cost -= play.MISTAKE
    elif reading == math.inf:
        mismatch = Sensed("card_mismatch", _target(twin, index), shoe=card.face, felt=rest.track.face)
        twin.add(mismatch, card.source, rest.heard_s)
    yield twin


def _as_switched(account: Account, index: int, rest: Rest) -> Iterator[Account]:
    """Another card lies where one has gone."""
    card, face = account.cards[index], rest.track.face
    if not card.rest or math.dist(card.rest.local(card.box)[:2], rest.local(card.box)[:2]) > _SAME_PLACE_MM:
        return
    twin = _linked(account, index, None, rest, ANY_FACE + play.MISTAKE + geometry.shift_cost(card, rest))
    twin.set_card(index, twin.cards[index]._replace(face=face, rest=rest))
    at, was_agreed = _target(twin, index), card.rest.track.is_sure
    if was_agreed:
        sensed = Sensed(
            "card_moved", at, detail=f"The {show_card(card.face)} has become the {show_card(face)}."
        )
    else:
        sensed = Sensed("card_mismatch", at, shoe=card.face, felt=face)
    twin.add(sensed, card.source, rest.heard_s)
    twin.troubled |= {card.box}
    yield twin


def _as_no_card(case: Case, account: Account, start: Account, rest: Rest) -> Account:
    """It is always offered, so that no sighting can leave the search with no account."""
    track = rest.track
    if not rest.is_new:
        twin = start.copy(ANYWHERE + 1)
        stays = next((loose.most for loose in account.loose if loose.track is track), 0)
        twin.loose += (Loose(track, rest.heard_s, stays),) if stays else ()
        return twin
    if any(
        card.face == track.face and (card.track or rest.heard_s < (card.gone_s or 0) + _FOUND_AGAIN_S)
        for card in account.old
    ):
        return start.copy(ANYWHERE + _DOUBLE_IMAGE)
    if not (account.cards or case.next_draw(account)) or (account.is_complete and is_being_swept(account)):
        return start.copy(ANY_FACE + ANYWHERE + 1)  # Cards lie about between rounds.
    at_once, stays = phantom_costs(track)
    twin = start.copy(ANY_FACE + ANYWHERE + at_once)
    twin.loose += (Loose(track, rest.heard_s, stays),)
    return twin


def stacked(case: Case, account: Account, best: Account, seen: Stack) -> Account:
    """A second stack counts only while the boxes play, which is judged alike for every account."""
    twin, felt = account.copy(), best.state.felt
    last = best.cards[-1].landing if best.cards else None
    is_after_play = felt.phase == "dealer" and not (last and seen.heard_s < last.heard_s + 1)
    if felt.dealing and not (dealing.is_first_pass(felt) or is_after_play or best.ended):
        is_insurance = allowed.shows_ace(felt.dealer) and not felt.drawn
        cost = timing.false_stack_cost(case.habits.false_stacks.chance)
        cost += play.EQUAL_STACK if seen.is_equal else -play.INSURANCE_STACK * is_insurance
        # Two cameras that report one stack are not two stacks.
        same = [s for s in twin.stacks if s[0] == seen.box and seen.heard_s - s[1] < timing.SAME_STACK_S]
        stack = max([*same, (seen.box, seen.heard_s, cost)], key=lambda each: each[2])
        twin.stacks, twin.stacks_cost = (*(s for s in twin.stacks if s not in same), stack), None
    return twin
