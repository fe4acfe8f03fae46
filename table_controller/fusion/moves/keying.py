"""Keys take their place among the cards. One that repeats what the felt has shown counts once."""

from collections.abc import Iterator
from dataclasses import replace

from table_controller.fusion.account import Account, keyed_version
from table_controller.fusion.case import Case
from table_controller.fusion.evidence import Draw, Key, Rest
from table_controller.fusion.model import play, timing
from table_controller.fusion.moves import ending
from table_controller.game import events
from table_controller.game.events import Double, Split, Stand, Surrender
from table_controller.game.record.corrections import is_same_decision

KEYED_LATE_S = 1.5
"""How long after its card has landed a double or a split may be keyed as a matter of course."""
_SWAPPED = 1.0
_SWEPT_IN_PLAY = 3.0
_KEYED_OUT_OF_TURN = 2.0  # the console prompts for the hand in turn
_CARD_CAME_FIRST, _PER_S_LATE = 4.0, 2.0
_INSURED_AT_ONCE = 1.5
_PAYING_S = 2.0
_LAGGING_S = 1.5


def next_key(case: Case, account: Account) -> Key | None:
    return case.keys[account.keys] if account.keys < len(case.keys) else None


def up_to_next_card(case: Case, account: Account, by_s: float) -> list[Account]:
    """With every key that was made by then, and before the account's next draw was heard."""
    key = next_key(case, account)
    if key is None or key.draws > account.draws or key.at_s > by_s:
        return [account]
    return [further for each in keyed(case, account, key) for further in up_to_next_card(case, each, by_s)]


def around_card(case: Case, account: Account, draw: Draw | None, rest: Rest | None) -> Iterator[Account]:
    """With the keys that came before this card. A late shoe or a slow finger can blur which those were."""
    key = next_key(case, account)
    if key is None:
        yield account
        return
    landed_s = rest.at_s - max(account.lag.mean_s - 1, 0) if rest else case.now_s
    for each in up_to_next_card(case, account, draw.at_s if draw else landed_s):
        yield each
        following = next_key(case, each)
        if following and rest and following.draws <= each.draws + 1 and _is_for(following, rest, landed_s):
            yield from keyed(case, each, following)
    if draw and key.draws <= account.draws and draw.at_s - key.at_s < timing.SHOE_LATE_S:
        if rest is None:
            # No picture says when the card came, but this shoe may be known for speaking late.
            unusually_s = max(draw.at_s - key.at_s - account.lag.shoe_behind_s, 0)
            if isinstance(key.event, events.Insure | events.Decision):
                yield account.copy(_CARD_CAME_FIRST + _PER_S_LATE * unusually_s)
        elif rest.at_s <= draw.at_s:
            yield from up_to_next_card(case, account, rest.at_s - 0.01)
        elif isinstance(key.event, events.Insure):
            # It is keyed the moment that the last card is down, when neither sensor need have spoken.
            yield account.copy(_INSURED_AT_ONCE)
        elif account.lag.mean_s > _LAGGING_S:
            # Both sensors would have to be late, and a new round's stake also waits for the payouts.
            late_s = draw.at_s - key.at_s + _PAYING_S * is_opening_stake(key.event)
            yield account.copy(_CARD_CAME_FIRST + _PER_S_LATE * late_s)


def _is_for(key: Key, rest: Rest, landed_s: float) -> bool:
    """Whether it may be the double or the split that this card was drawn for."""
    event = key.event
    is_near = isinstance(event, Double | Split | events.Hit) and event.box in rest.near
    return is_near and key.at_s <= landed_s + KEYED_LATE_S


def keyed(case: Case, account: Account, key: Key) -> list[Account]:
    event = key.event
    if isinstance(event, events.Clear) or (
        is_opening_stake(event) and account.cards and account.state.is_over()
    ):
        return list(_in_next_round(case, account, key))
    if is_opening_stake(event) and account.cards and not account.state.felt.opening:
        # The picture may be so late that it has yet to show a round swept unfinished.
        late, swept = account.copy(), list(_in_next_round(case, account, key))
        late.keys += 1
        late.add(event, key, key.at_s)
        shown_s = key.at_s + account.lag.latest_s
        for each in swept:
            each.cost += _SWEPT_IN_PLAY * (len(account.piles[0][0]) < 2)
            each.buried = tuple((card.track, shown_s) for card in account.cards if card.track)
        return [late, *swept]
    twin = _as_shown(account, key) or account.copy()
    twin.keys += 1
    if any(line.about is key for line in twin.lines):
        return [twin]
    if isinstance(event, Split):
        other = twin.copy(_SWAPPED)
        split(twin, event, key, key.at_s)
        split(other, replace(event, swapped=True), key, key.at_s)
        return [twin, other]
    if isinstance(event, events.Reveal) and twin.state.felt.hole:
        if twin.hole is not None:
            ending.turn_unseen(twin, key, key.at_s)
        return [twin]
    if isinstance(event, Stand) and (hand := twin.state.felt.hand_at(event.box, event.hand)):
        # The camera saw the card land, so a stand on the hand that it bust leaves nothing to ask.
        event = replace(event, inferred=hand.total > 21)
    twin.add(event, key, key.at_s)
    twin.cost += _KEYED_OUT_OF_TURN * any(code == "out_of_turn" for code, _ in twin.lines[-1].errors)
    if isinstance(event, Double):
        twin.raise_stake(event.box, key.at_s + max(twin.lag.mean_s, 0) + 1, True)
    twin.absent = tuple(index for index in twin.absent if not twin.may_be_taken(index))
    return [twin]


def _in_next_round(case: Case, account: Account, key: Key) -> Iterator[Account]:
    for following in ending.ended(case, account, key.at_s, key) if account.cards else [account.copy()]:
        following.keys += 1
        if not isinstance(key.event, events.Clear):
            following.add(key.event, key, key.at_s)
        yield following


def is_opening_stake(event: object) -> bool:
    return isinstance(event, events.Bet | events.Side) and not (event.in_time or event.late or event.counted)


def _as_shown(account: Account, key: Key) -> Account | None:
    """The account with the key in the place of the same decision, inferred."""
    event = key.event
    if not isinstance(event, Double | Split | Surrender):
        return None
    hand = account.state.felt.hand_at(event.box, event.hand)
    if isinstance(event, Split) and hand and play.is_pair(hand) and not hand.passed:
        return None
    for index, line in enumerate(account.lines):
        shown = line.event
        is_same = isinstance(shown, Double | Split | Surrender) and is_same_decision(shown, event)
        if is_same and not isinstance(line.about, Key):
            twin = account.with_lines(
                [*account.lines[:index], keyed_version(line, key), *account.lines[index + 1 :]]
            )
            twin.raises = tuple((box, at_s, was or box == event.box) for box, at_s, was in twin.raises)
            twin.stacks_cost = None
            return twin
    return None


def split(account: Account, event: Split, about: Key | Draw | Rest, at_s: float) -> None:
    account.add(event, about, at_s)
    account.raise_stake(
        event.box, at_s + (max(account.lag.mean_s, 0) + 1) * isinstance(about, Key), isinstance(about, Key)
    )
    piles, position = account.piles[event.box], event.hand - 1
    if len(account.state.felt.hands_of(event.box)) > len(piles):
        pile = piles[position]
        halves = (pile[1:], pile[:1]) if event.swapped else (pile[:-1], pile[-1:])
        account.set_piles(event.box, position, *halves)
