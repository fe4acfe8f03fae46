"""Cards leave the felt: a hand is swept early, surrenders or loses a card, or the round ends."""

import math
from collections.abc import Iterator

from table_controller.fusion.account import Account, Line
from table_controller.fusion.case import Case
from table_controller.fusion.evidence import Draw, Gone, Rest, Track
from table_controller.fusion.model import play, timing
from table_controller.fusion.moves import ending, keying
from table_controller.fusion.moves.hole import with_hole_by
from table_controller.fusion.unexplained import absent_piles, gone_s
from table_controller.game import events
from table_controller.game.events import Sensed, Surrender, Target

PUSHED_ALONG, PUSHED_S = 2.0, 1.5
"""A covered card is lost from sight when the card on top of it moves."""
# A covered card is lost from sight just before the sweep, with no time to be found again.
_LOST_UNDER_OTHERS = 4.0
_GONE_DELAY_S = 0.6
# The camera is slower to say that a card has gone than that another has come.
_GONE_BEFORE_S = 0.45
_QUIET_S = 1.2
_NOT_SWEPT_YET = 3.0
_MOST_BRANCHES = 5


def release(case: Case, account: Account, track: Track, at_s: float) -> None:
    """A loose sighting has moved or gone, so how long it stayed is now known."""
    for loose in account.loose:
        if loose.track is track:
            account.cost += timing.lingering_cost(at_s - loose.since_s, case.habits.pause_s, loose.most)
            account.pauses_s += (at_s - loose.since_s,) if loose.draw else ()
            account.loose = tuple(other for other in account.loose if other is not loose)


def gone(case: Case, account: Account, seen: Gone) -> Account:
    twin, track, at_s = account.copy(), seen.track, seen.heard_s
    release(case, twin, track, at_s - _GONE_DELAY_S)
    twin.buried = tuple(each for each in twin.buried if each[0] is not track)
    index = next((index for index, card in enumerate(twin.cards) if card.track is track), None)
    if index is None:
        twin.old = tuple(c._replace(track=None, gone_s=at_s) if c.track is track else c for c in twin.old)
        return twin
    card, last = twin.cards[index], twin.cards[-1]
    landed_s = last.landing.heard_s if last.landing else -math.inf
    if isinstance(last.source, Draw):  # An arm may have hidden it for a while.
        landed_s = min(landed_s, last.source.at_s + twin.lag.mean_s + timing.HIDDEN_S / 2)
    twin.set_card(index, card._replace(track=None, gone_s=at_s))
    top = twin.pile(card.box, twin.position_of(index))[-1]
    is_after_play = twin.is_complete and at_s >= landed_s + _GONE_BEFORE_S * (not top.track)
    if is_after_play or twin.may_be_taken(index):
        return twin
    if top.track and top.has_moved and top.rest and at_s - top.rest.heard_s < PUSHED_S:
        twin.set_card(index, card._replace(track=None))
        twin.cost += PUSHED_ALONG
    else:
        twin.absent += (index,)
    return twin


def lose_sight(account: Account, indices: list[int], cost_each: float) -> None:
    """These cards never left: the tracker lost them, and may find them again at any time."""
    for index in indices:
        account.set_card(index, account.cards[index]._replace(gone_s=None))
    account.absent = tuple(index for index in account.absent if index not in indices)
    account.cost += cost_each * len(indices)


# Hands that have gone


def explaining_absences(case: Case, account: Account) -> list[Account]:
    """The account as it is, and with any of its absent hands put down to a surrender or a mistake."""
    explained: list[Account] = []
    for indices in absent_piles(account).values():
        left_s = gone_s(account, indices) - account.lag.latest_s
        starts = (
            keyed
            for each in (account, *explained)
            for early in keying.up_to_next_card(case, each, left_s)
            for keyed in keying.up_to_next_card(case, with_hole_by(case, early, left_s), left_s)
        )
        further = [each for start in starts for each in _explained(case, start, indices)]
        explained = case.best_few([*explained, *further], _MOST_BRANCHES - 1)
    return [account, *explained]


def _explained(case: Case, account: Account, indices: list[int]) -> Iterator[Account]:
    if indices[0] not in account.absent:
        return
    first, hand = account.cards[indices[0]], account.hand_of(indices[0])
    if hand is None:
        return
    position, at_s = account.position_of(indices[0]), gone_s(account, indices)
    pile, at = account.pile(first.box, position), Target(first.box, position + 1)
    together = (card.gone_s is None or card.gone_s > at_s - timing.LIFTED_S for card in pile)
    is_whole = (
        len(pile) == 2
        and all(together)
        and sum(bool(card.gone_s or card.track) for card in pile) == len(indices)
    )
    is_whole = is_whole and first.box > 0 and not hand.split_from
    if is_whole and (place := _place_of_surrender(account, first.box, at_s)) is not None:
        surrender = Surrender(*at, inferred=True)
        cost = play.surrender_cost(hand, account.state.felt.dealer)
        if case.is_hopeless(account.cost + cost):
            return
        if place == len(account.lines):
            twin = account.copy(cost)
            twin.add(surrender, pile[0].source, at_s)
        else:
            line = Line(surrender, pile[0].source, at_s, surrender)
            twin = account.with_lines([*account.lines[:place], line, *account.lines[place:]])
            twin.cost += cost
        twin.cost -= cost * (twin.errors != account.errors)  # A forbidden one is the mistake, and no choice.
        _free(twin, indices)
        ending.excuse_absences(twin, at_s)
        yield twin
    top = pile[-1]
    is_covered = (
        len(indices) == 1 and account.is_complete and 0 < (top.gone_s or at_s) - at_s < timing.SWEEP_PAUSE_S
    )
    if is_covered:
        twin = account.copy()
        lose_sight(twin, indices, _LOST_UNDER_OTHERS)
        yield twin
    if not case.is_hopeless(account.cost + play.MISTAKE):
        twin = account.copy(play.MISTAKE)
        twin.add(Sensed("card_moved", at), first.source, at_s)
        _free(twin, indices)
        yield twin


def _place_of_surrender(account: Account, box: int, at_s: float) -> int | None:
    """Ahead of play further on, which the camera may have reported first. None if the dealer has drawn."""
    cards, place = {0: 0}, len(account.lines)
    for index, line in enumerate(account.lines):
        event = line.event
        if isinstance(event, events.Deal) and not event.down:
            whose = event.to.box
            cards[whose] = cards.get(whose, 0) + 1
            is_play = cards[whose] > (2 if whose else 1)
        elif isinstance(event, events.Reveal | events.Decision):
            whose = getattr(event, "box", 0)
            is_play = not (
                isinstance(event, Surrender) and account.state.table.rules.surrender_when == "early"
            )
        else:
            continue
        if is_play and not whose and line.at_s < at_s - _QUIET_S:
            return None
        if is_play and (whose > box or not whose):
            place = min(place, index)
    return place


def _free(account: Account, indices: list[int]) -> None:
    account.absent = tuple(index for index in account.absent if index not in indices)
    for index in indices:
        account.set_card(index, account.cards[index]._replace(is_free=True))


# The end of the round


def has_dealer_gone(account: Account) -> bool:
    seen = [card for card in account.pile(0, 0) if card.landing]
    return bool(seen) and all(card.gone_s for card in seen)


def is_swept(account: Account, now_s: float) -> bool:
    dealers = account.piles[0][0]
    if dealers and account.cards[dealers[0]].track:
        return False
    lying = sum(card.track is not None for card in account.cards)
    gone = sum(card.gone_s is not None for card in account.cards)
    is_quiet = now_s - account.last_gone_s >= _QUIET_S
    if not lying:
        return gone > 2 or (gone > 0 and is_quiet)
    # The camera may hold on to a card that has gone, so most of them, with the dealer's, are enough.
    return gone > lying and is_quiet and has_dealer_gone(account)


def before_next_round(case: Case, account: Account, rest: Rest | None) -> Iterator[Account]:
    """The next round's first card may be seen before the going of this one's is."""
    if not (account.is_complete or account.absent) or (rest and rest.zone == "dealer"):
        return
    if is_swept(account, case.now_s + _QUIET_S):
        yield from ending.ended(case, account, account.last_gone_s)
    elif rest and account.is_complete:
        lying = [card for card in account.cards if card.track]
        if not any(card.box for card in lying):
            lying = lying[:1]
        for following in ending.ended(case, account, rest.heard_s):
            following.cost += _NOT_SWEPT_YET * any(card.box for card in lying)
            following.buried = tuple((card.track, rest.heard_s) for card in lying if card.track)
            yield following
