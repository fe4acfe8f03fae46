"""A card joins a hand: which hand, after which decisions, seen or unseen. Or it joins none."""

import math
from collections.abc import Iterator
from typing import NamedTuple

from table_controller.fusion.account import Account
from table_controller.fusion.case import Case
from table_controller.fusion.evidence import Draw, Placed, Rest
from table_controller.fusion.model import geometry, play, timing
from table_controller.fusion.model.faces import ANY_FACE, reading_cost
from table_controller.fusion.moves import ending, keying, sweeping
from table_controller.fusion.moves.hole import dealt_down, with_unheard_hole
from table_controller.fusion.unexplained import absent_piles
from table_controller.game import events
from table_controller.game.cards import UNREAD, Card, is_ace
from table_controller.game.events import Deal, Double, Sensed, Split, Target
from table_controller.game.felt import Felt, Hand
from table_controller.game.sheet import allowed, order_of_play

_OUT_OF_HOUSE_ORDER = 7.0  # the upcard and the hole card change places
_HELD_AND_LOST = 3.0  # a card that was seen on its way is not seen where it lands
_HELD_OVER_ITS_HAND = 4.0  # and it was already over that very hand
_UNHEARD = 2.0
_MOST_UNSEEN_WAYS = 7
_NO_CARD_LOST = 6.0  # a damaged message was no card's
_UNKEYED_BURN = 2.0
_BACK_SEEN, _BACK_UNSEEN, _BACK_S = -3.0, 1.0, 4.0
_TWIN_OF_A_DRAW = 8.0  # a card from elsewhere lands just as its equal is drawn, and that is never seen
_SILENT_SHOE = 13.0


class Way(NamedTuple):
    cost: float
    box: int
    position: int
    decision: Split | Double | None = None
    opens_box: bool = False


def landed(case: Case, account: Account, draw: Draw | None, rest: Rest, cost: float) -> Iterator[Account]:
    """The card that has come to rest is this draw, or one that the shoe has not reported."""
    cost += timing_cost(account, draw, rest) if draw else 1
    is_excused = draw is not None or case.may_be_unheard(account, rest)
    cost += _UNHEARD * (not draw and case.has_shoe and not account.undrawn) if is_excused else play.MISTAKE
    if case.is_hopeless(account.cost + cost + geometry.BEST_PLACE + ANY_FACE * (not draw)):
        return
    face, played, sensed, face_cost = _faces(case, draw, rest)
    cost += face_cost
    if case.is_hopeless(account.cost + cost + geometry.BEST_PLACE):
        return
    source = draw or rest
    for start in _starts(case, account, draw, rest):
        for way in sorted(_ways(case, start, rest), key=lambda way: way.cost):
            if case.is_hopeless(start.cost + cost + way.cost):
                break
            card = Placed(source, played, way.box, rest, rest, rest.track)
            twin = _dealt(
                start, way, card, face, cost + play.PLAYING_ON * len(absent_piles(start)), rest.heard_s
            )
            at = Target(way.box, way.position + 1)
            if not draw and case.has_shoe and twin.errors != start.errors and not twin.draws:
                continue  # Cards that lie about are no deal, unless they make a faultless one.
            if sensed:
                twin.add(Sensed("card_mismatch", at, shoe=face, felt=played), source, rest.heard_s)
            if draw:
                if rest.at_s > draw.at_s + twin.lag.latest_s:  # An arm hid it while the sweep began.
                    ending.excuse_absences(twin, draw.at_s + twin.lag.latest_s)
                twin.lag, twin.undrawn = twin.lag.after(rest.at_s - draw.at_s), 0
                twin.cost += play.MISTAKE * (start.undrawn > 1)
            elif case.has_shoe and (start.undrawn or not is_excused):
                twin.undrawn += 1
            if not is_excused:
                if not start.cards:
                    silent = twin.copy(_SILENT_SHOE - play.MISTAKE)
                    silent.undrawn = 2
                    yield silent
                waiting = case.next_draw(start)
                twin.cost += _TWIN_OF_A_DRAW * (waiting is not None and waiting.face == rest.track.face)
                felt = None if played == UNREAD else played
                twin.add(Sensed("card_not_from_shoe", at, felt=felt), source, rest.heard_s)
            yield twin


def timing_cost(account: Account, draw: Draw, rest: Rest) -> float:
    """The shoe may notice only at its next card that it has lost one."""
    cost = account.lag.cost(rest.at_s - draw.at_s)
    return min(cost, 2) if draw.is_lost and rest.at_s < draw.at_s else cost


def _faces(case: Case, draw: Draw | None, rest: Rest) -> tuple[Card, Card, bool, float]:
    """The face for the record and the one that is played, whether it was switched, and the cost."""
    track = rest.track
    if draw is None or draw.face is None:
        face = track.face if track.is_sure and not case.deck.is_ambiguous(track.face) else UNREAD
        return face, face, False, ANY_FACE
    cost = reading_cost(track, draw.face, case.deck)
    if cost < math.inf:
        return draw.face, draw.face, False, cost
    return draw.face, track.face, True, ANY_FACE + play.MISTAKE


def unsighted(
    case: Case, account: Account, draw: Draw, later: Rest | None = None, to_come: float = 0
) -> Iterator[Account]:
    """Every way to account for the next draw with no sighting.

    `later` is the sighting that overtook it, which will cost at least `to_come`.
    """
    face, at_s = draw.face or UNREAD, draw.at_s + max(account.lag.mean_s, 0)
    early = next((loose for loose in account.loose if loose.draw is draw and loose.is_early), None)
    if early and early.rest:
        twin = account.copy(timing.OVERTAKEN - early.paid)
        twin.loose = tuple(loose for loose in twin.loose if loose is not early)
        yield from landed(case, twin, draw, early.rest, 0)
    if held_over := [zone for held, zone in account.held if held is draw]:
        account = account.copy(_HELD_AND_LOST)
    for start in _starts(case, account, draw, None):
        felt, table = start.state.felt, start.state.table
        if draw.is_called_burn or table.burns_due:
            yield _put_aside(start, draw, events.Burn(draw.face), 0)
            if draw.is_called_burn:
                continue
        if draw.is_repeat or draw.is_lost:
            gap: events.Gap = "repeat" if draw.is_repeat else "shoe_gap"
            cost = play.REPEATED_MESSAGE if draw.is_repeat else _NO_CARD_LOST
            yield _put_aside(start, draw, events.Mark("needs_confirmation", gap=gap), cost)
        elif case.shoe.may_be_shuffled and not (start.cards or table.burns_due):
            yield _put_aside(start, draw, events.Burn(draw.face), _UNKEYED_BURN)
        elif not case.is_hopeless(start.cost + play.LOST_CARD + to_come):
            yield _put_aside(start, draw, Sensed("card_not_placed", shoe=draw.face), play.LOST_CARD)
        if felt.dealing and not case.is_hopeless(
            start.cost + (cost := _face_down_cost(case, start, draw)) + to_come
        ):
            twin = dealt_down(start, draw, cost, at_s)
            ending.excuse_absences(twin, at_s)
            yield twin
        # A guess must not turn the hole card.
        may_turn = start.hole is None or (0 in later.near if later else sweeping.has_dealer_gone(start))
        if case.is_hopeless(start.cost + timing.OVERTAKEN + to_come):
            continue
        # A hand that has gone may have been bust by this card, however unlikely it was to draw.
        bare = {start.cards[index].box for index in start.absent}
        ways = sorted(_ways(case, start, None), key=lambda way: (way.box not in bare, way.cost))
        for way in ways[: _MOST_UNSEEN_WAYS + 2 * len(bare)]:
            if case.is_hopeless(start.cost + way.cost + timing.OVERTAKEN + to_come):
                continue
            if way.box or may_turn or not felt.dealer.cards:
                cost = timing.OVERTAKEN + _HELD_OVER_ITS_HAND * ((way.box or "dealer") in held_over)
                twin = _dealt(start, way, Placed(draw, face, way.box), face, cost, at_s)
                twin.unseen += ((len(twin.cards) - 1, draw.at_s),)
                ending.excuse_absences(twin, draw.at_s + twin.lag.mean_s)
                yield twin


def _put_aside(account: Account, draw: Draw, event: events.Event, cost: float) -> Account:
    twin = account.copy(cost)
    twin.add(event, draw, draw.at_s)
    twin.draws += 1
    return twin


# The hole card


def _face_down_cost(case: Case, account: Account, draw: Draw) -> float:
    felt, rules = account.state.felt, account.state.table.rules
    if rules.hole_card != "none" and felt.hole is None and 0 in felt.opening:
        cost = 0 if order_of_play.is_hole_card_next(felt, rules) else _OUT_OF_HOUSE_ORDER
        return cost + _passing_over(case, felt, rules.boxes + 1) * is_first_pass(felt)
    seen_s, usual = draw.at_s + account.lag.mean_s, account.hole is not None
    if any(count > usual and abs(at_s - seen_s) < _BACK_S for at_s, count in case.camera.backs_seen):
        return _BACK_SEEN
    is_after_hole = usual and isinstance(last := account.lines[-1].event if account.lines else None, Deal)
    return _BACK_UNSEEN if is_after_hole and isinstance(last, Deal) and last.down else math.inf


# Where it can go


def _starts(case: Case, account: Account, draw: Draw | None, rest: Rest | None) -> Iterator[Account]:
    """The account, brought up to the moment of this card. It may be the next round's first."""
    for each in keying.around_card(case, account, draw, rest):
        yield each
        if rest and each.state.felt.opening:
            yield from with_unheard_hole(case, each, rest)
        if each.cards and not each.state.felt.opening:
            yield from sweeping.before_next_round(case, each, rest)


def is_first_pass(felt: Felt) -> bool:
    return not (felt.dealer.cards or felt.hole) and all(len(hand.cards) < 2 for hand in felt.hands)


def _passing_over(case: Case, felt: Felt, box: int) -> float:
    """The first pass goes on to this box, past others with chips in their circles."""
    last = max((hand.box for hand in felt.hands if hand.cards), default=0)
    passed = [other for other in case.camera.chips if last < other < box and other not in felt.boxes]
    return 0 if _has_amounts(felt) else play.BOX_PASSED_OVER * len(passed)


def _has_amounts(felt: Felt) -> bool:
    return any(bet.amount is not None for box in felt.boxes.values() for bet in box.bets.values())


def _opening_cost(case: Case, felt: Felt, box: int) -> float:
    """The first card on a box with no keyed stake puts it in play."""
    chips = case.camera.chips
    if not is_first_pass(felt) or any(hand.box > box and hand.cards for hand in felt.hands):
        return math.inf
    if _has_amounts(felt):
        return play.UNKEYED_BOX if box in chips else math.inf
    return _passing_over(case, felt, box) + (0 if box in chips else play.UNKEYED_BOX if chips else 1)


def _ways(case: Case, account: Account, rest: Rest | None) -> Iterator[Way]:
    """For a card that was seen, every hand near it. For one that was not, every hand that may have a card."""
    felt, rules = account.state.felt, account.state.table.rules
    if account.state.table.mode != "playing":
        return
    for box in rest.near if rest else range(min(rules.boxes, len(case.layout.boxes)) + 1):
        if box and box not in felt.boxes:
            opening = _opening_cost(case, felt, box) if box <= rules.boxes else math.inf
            if rest or opening < math.inf:
                cost = place_cost(case, account, box, 0, rest) + _angle_cost(box, rest)
                yield Way(cost + (opening if opening < math.inf else 0), box, 0, None, opening < math.inf)
        elif felt.opening or not felt.dealing:
            yield from _in_opening(case, account, box, rest)
        else:
            for position in range(len(account.piles[box])):
                hand = felt.hand_at(box, position + 1)
                if hand and (rest or _is_open(account, hand)):
                    yield from _in_play(case, account, hand, position, rest)


def _in_opening(case: Case, account: Account, box: int, rest: Rest | None) -> Iterator[Way]:
    felt, rules = account.state.felt, account.state.table.rules
    is_hole_due = not box and order_of_play.is_hole_card_next(felt, rules)
    if rest is None and (is_hole_due or not felt.boxes):
        return
    if rest is None and order_of_play.awaited(felt, rules)[1] is not felt.first_hand(box):
        return
    if box and len(account.piles[box][0]) >= 2 and (hand := felt.hand_at(box)):
        yield from _in_play(case, account, hand, 0, rest)
        return
    cost = place_cost(case, account, box, 0, rest) + _angle_cost(box, rest)
    if is_first_pass(felt):
        cost += _passing_over(case, felt, box if box and not account.piles[box][0] else rules.boxes + 1)
    yield Way(cost + _OUT_OF_HOUSE_ORDER * (is_hole_due and not felt.dealer.cards), box, 0)


def _is_open(account: Account, hand: Hand) -> bool:
    felt, rules = account.state.felt, account.state.table.rules
    if not hand.box:
        return allowed.dealer_must_draw(hand, rules) and not felt.void
    return hand.lacks_card or not (hand.passed or allowed.is_finished(hand, rules))


def _in_play(case: Case, account: Account, hand: Hand, position: int, rest: Rest | None) -> Iterator[Way]:
    box, dealer, pile = hand.box, account.state.felt.dealer, account.piles[hand.box][position]
    passing = passing_cost(account, hand)
    last = account.lines[-1].event if account.lines else None
    is_doubling = hand.double == "card_due" or (isinstance(last, Double) and last.box == box)
    if not box or len(pile) < 2 or is_doubling:
        cost = place_cost(case, account, box, position, rest, is_doubling)
        is_crosswise = is_doubling or hand.split_from == "aces"
        yield Way(passing + cost + (0 if is_crosswise else _angle_cost(box, rest)), box, position)
        return
    is_open = _is_open(account, hand)
    apart = (
        geometry.apart(account.cards[pile[0]], account.cards[pile[1]], box) if len(pile) == 2 else -math.inf
    )
    whole = passing + max(apart, 0)
    place = place_cost(case, account, box, position, rest)
    hit = play.hit_cost(hand, dealer) if is_open else 0
    yield Way(whole + place + hit + third_angle_cost(case, box, rest, False, is_open), box, position)
    is_sideways = rest is not None and rest.local(box)[2] > geometry.SLANTED_DEG
    may_double = len(pile) == 2 and _may_double(account, hand)
    is_hinted = is_sideways or (rest is not None and any(stack[0] == box for stack in account.stacks))
    if is_open and (may_double or is_hinted):
        choice = play.double_cost(hand, dealer) if may_double else hit  # A forbidden one is a mistake.
        place = min(place + 1, place_cost(case, account, box, position, rest, is_double=True))
        cost = whole + place + choice + third_angle_cost(case, box, rest, True, True)
        yield Way(cost, box, position, Double(box, position + 1, inferred=True))
    if len(pile) == 2 and not hand.double and (play.is_pair(hand) or apart > -2):
        cost = passing + max(-apart, 0) + (play.split_cost(hand, dealer) if play.is_pair(hand) else 0)
        yield from _after_split(case, account, cost, box, position, rest)


def _may_double(account: Account, hand: Hand) -> bool:
    table = account.state.table
    return not allowed.why_not(Double(hand.box), account.state.felt, hand, table.rules, None)


def _after_split(
    case: Case, account: Account, cost: float, box: int, position: int, rest: Rest | None
) -> Iterator[Way]:
    pair = account.pile(box, position)
    cost += 0 if is_ace(pair[0].face) else _angle_cost(box, rest)
    for swapped in (False, True):
        halves, split = (
            pair[:: -1 if swapped else 1],
            Split(box, position + 1, inferred=True, swapped=swapped),
        )
        for side in (0, 1) if rest else (0,):
            place = 0.0
            if rest:
                place = geometry.split_landing_cost(
                    halves[side], halves[1 - side], not side, box, rest, case.habits
                )
            yield Way(cost + place + swapped * 0.5 + side * 3, box, position + side, split)


def passing_cost(account: Account, hand: Hand) -> float:
    """The hands ahead of this one have stood."""
    felt, rules, cost = account.state.felt, account.state.table.rules, 0.0
    if hand.passed or felt.phase == "dealer" or hand.id == felt.in_turn:
        return 0
    for other in order_of_play.hands_ahead(felt, rules, hand):
        if other.passed or len(other.cards) < 2 or (other.box == hand.box and len(hand.cards) < 2):
            continue
        if not allowed.is_finished(other, rules):
            cost += play.stand_cost(other, felt.dealer)
        pile = account.piles[other.box][felt.target_of(other).hand - 1]
        if len(pile) == 2 and (account.cards[pile[0]].has_moved or account.cards[pile[1]].has_moved):
            cost += max(geometry.apart(account.cards[pile[0]], account.cards[pile[1]], other.box), 0)
    return cost


def place_cost(
    case: Case, account: Account, box: int, position: int, rest: Rest | None, is_double: bool = False
) -> float:
    if rest is None:
        return 0
    habits, piles = case.habits, account.piles[box]
    pile = account.pile(box, position)
    if len(piles) > 1 and len(pile) == 1:
        is_first = position + 1 < len(piles)
        other = account.cards[piles[position + 1 if is_first else position - 1][0]]
        return geometry.split_landing_cost(pile[0], other, is_first, box, rest, habits)
    if not box:
        stride = habits.dealers_next
    else:
        stride = (
            habits.double_card if is_double else habits.split_card if len(piles) > 1 else habits.next_card
        )
    if not box and account.hole is not None and pile:
        # The hole card has been turned unseen, and lies between.
        pile = [*pile, Placed(account.hole, UNREAD, 0)]
    return geometry.landing_cost(pile, box, rest, stride, habits)


def _angle_cost(box: int, rest: Rest | None) -> float:
    return geometry.plain_angle_cost(rest.local(box)[2]) if rest else 0


def third_angle_cost(case: Case, box: int, rest: Rest | None, is_double: bool, is_open: bool) -> float:
    if rest is None:
        return 0
    turn_deg = rest.local(box)[2]
    if not is_double and not (is_open and case.settings.sideways_is_double):
        return geometry.plain_angle_cost(turn_deg)
    return geometry.angle_cost(turn_deg, is_double, case.habits)


def _dealt(start: Account, way: Way, card: Placed, face: Card, cost: float, at_s: float) -> Account:
    twin, source = start.copy(cost + way.cost), card.source
    if way.opens_box:
        twin.add(events.Bet(way.box, inferred=True), source, at_s)
    if isinstance(way.decision, Split) and not isinstance(source, int):
        keying.split(twin, way.decision, source, at_s)
    elif way.decision:
        twin.add(way.decision, source, at_s)
        twin.raise_stake(way.box, at_s, False)
    if not way.box and twin.piles[0][0]:
        ending.turn_unseen(twin, None, at_s - max(twin.lag.mean_s, 0))
    position = min(way.position, len(twin.piles[way.box]) - 1)
    to = Target(way.box, position + 1)
    deal = Deal(face, to)
    twin.add(deal, source, at_s, deal if card.face == face else Deal(card.face, to))
    twin.put(card, position)
    twin.draws += isinstance(source, Draw)
    if twin.absent and card.landing:
        # Nobody gains by a card that is missing from a hand which then busts, so the tracker has lost it.
        lost = [index for index in twin.piles[way.box][position] if index in twin.absent]
        if lost and (hand := twin.hand_of(lost[0])) and way.box and hand.total > 21:
            sweeping.lose_sight(twin, lost, sweeping.PUSHED_ALONG)
    return twin
