"""Passing the turn. Standing is seldom keyed: a card or a decision further on shows that a hand stood."""

from collections.abc import Hashable

from table_controller.game.felt import Hand
from table_controller.game.judging.phases import advance
from table_controller.game.judging.state import RoundState
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed, order_of_play


def give_turn(state: RoundState, entry: Entry, hand: Hand) -> None:
    """A hand draws or decides, which says that every hand before it has finished."""
    felt = state.felt
    if felt.phase != "boxes":
        advance(felt, "box_plays")
    if hand.id != felt.in_turn and not hand.passed:
        pass_hands(state, entry, hand)
    if hand.split_from:
        felt.boxes[hand.box] = felt.boxes[hand.box]._replace(ahead=None)
        at_once = state.table.rules.split_second_cards == "at_once"
        if any((len(other.cards) == 1) == at_once for other in _later_on_box(state, hand)):
            _notice_split_order(state, entry, hand)


def second_card_after_split(state: RoundState, entry: Entry, hand: Hand) -> None:
    """It passes no hand of its own box: which order it was dealt in shows only later."""
    boxes = state.felt.boxes
    boxes[hand.box] = boxes[hand.box]._replace(ahead=hand.id)
    is_in_turn = state.table.rules.split_second_cards == "in_turn"
    if is_in_turn and any(len(other.cards) > 1 for other in _later_on_box(state, hand)):
        _notice_split_order(state, entry, hand)


def _later_on_box(state: RoundState, hand: Hand) -> list[Hand]:
    hands = state.felt.hands_of(hand.box)
    return hands[hands.index(hand) + 1 :]


def _notice_split_order(state: RoundState, entry: Entry, hand: Hand) -> None:
    felt = state.felt
    if not felt.boxes[hand.box].order_noticed:
        felt.boxes[hand.box] = felt.boxes[hand.box]._replace(order_noticed=True)
        at_once = state.table.rules.split_second_cards == "at_once"
        how = "before the next had its second card" if at_once else "after a later one had its second card"
        message = f"A split hand of box {hand.box} played {how}"
        state.findings.report("split_deal_order", entry, message, at=felt.target_of(hand))


def going_back(state: RoundState) -> Hashable:
    """A dealer who goes back, and plays on from there, makes one mistake over however many hands."""
    return "back from", state.felt.in_turn


def pass_hands(state: RoundState, entry: Entry, hand: Hand, inclusive: bool = False) -> None:
    """Play moves on to `hand`, or beyond it if `inclusive`."""
    felt, rules = state.felt, state.table.rules
    ahead = order_of_play.hands_ahead(felt, rules, hand)
    if inclusive:
        ahead = [*ahead, hand]
    if (hand.id != felt.in_turn or inclusive) and not hand.passed:
        felt.in_turn = hand.id
        if incomplete := _incomplete(ahead):
            flag_incomplete(state, entry, incomplete)
    if rules.must_draw_to_12 and not allowed.peek_ends_round(felt, rules):
        _flag_low_stands(state, entry, [other for other in ahead if not other.passed])
    for other in ahead:
        if not (other.passed and hand.box):
            other.passed = "for_good"


def incomplete_before(state: RoundState, hand: Hand) -> list[Hand]:
    return _incomplete(order_of_play.hands_ahead(state.felt, state.table.rules, hand))


def _incomplete(hands: list[Hand]) -> list[Hand]:
    return [
        hand for hand in hands if not hand.passed and (hand.double or hand.split_from) and hand.lacks_card
    ]


def flag_incomplete(state: RoundState, entry: Entry, hands: list[Hand]) -> None:
    if not hands:
        return
    message = _moved_on_from(state, hands[0])
    state.findings.report("hand_incomplete", entry, message, at=state.felt.target_of(hands[0]))
    if state.findings.is_let_stand(entry, "hand_incomplete"):
        for hand in hands:
            hand.ruled = "waived"


def _flag_low_stands(state: RoundState, entry: Entry, hands: list[Hand]) -> None:
    felt = state.felt
    for hand in hands:
        if allowed.why_not_stand(hand, state.table.rules) and felt.has_stake_on(hand):
            message = f"Play moved on from {felt.name_of(hand)} on {hand.total}, where it must draw"
            state.findings.report("stand_not_allowed", entry, message, at=felt.target_of(hand))


def was_taken_back(state: RoundState, entry: Entry, hand: Hand, what: str) -> bool:
    """Play jumped past an incomplete hand, but the dealer went back as if that had not happened."""
    if not (incomplete := incomplete_before(state, hand)):
        return False
    message = f"{_moved_on_from(state, incomplete[0])}; the dealer went back, so {what} is set aside"
    state.findings.offence("hand_incomplete", entry, message, at=state.felt.target_of(incomplete[0]))
    return True


def _moved_on_from(state: RoundState, hand: Hand) -> str:
    lacks = "the card for its double" if hand.double else "its second card"
    return f"Play moved on while {state.felt.name_of(hand)} was without {lacks}"
