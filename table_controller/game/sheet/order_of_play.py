"""Whose turn it is, and so where the next card belongs. Nothing here changes anything."""

from decimal import Decimal

from table_controller.game.cards import UNREAD
from table_controller.game.felt import Felt, Hand
from table_controller.game.results import StepKind
from table_controller.game.sheet import allowed
from table_controller.game.sheet.rules import HouseRules


def opening_order(felt: Felt, rules: HouseRules) -> list[Hand]:
    boxes = [felt.boxes[number].hands[0] for number in sorted(felt.boxes)]
    return [*boxes, felt.dealer, *boxes] if rules.dealer_card == "between" else [*boxes, *boxes, felt.dealer]


def awaited(felt: Felt, rules: HouseRules) -> tuple[StepKind, Hand | None]:
    """What play waits for, and the hand that the next card is for."""
    if felt.void or felt.swept:
        return "complete", felt.dealer
    if not felt.dealing:
        return "betting", _first_in_play(felt, opening_order(felt, rules)) if felt.boxes else None
    if felt.opening and (hand := _first_in_play(felt, felt.opening)):
        return "deal", hand
    if not felt.dealer.cards:
        return "deal", felt.dealer
    if hand := _hand_in_turn(felt, rules):
        return "card" if hand.lacks_card else "decision", hand
    return "dealer" if allowed.dealer_is_due_a_card(felt, rules) else "complete", felt.dealer


def is_over(felt: Felt, rules: HouseRules) -> bool:
    """No card or decision is due, or nobody can tell because a card of the dealer's is unread."""
    if felt.void or felt.swept:
        return True
    if not felt.dealing or (allowed.dealer_is_due_a_card(felt, rules) and not felt.dealer.unread):
        return False
    kind, _ = awaited(felt, rules)
    return kind == "complete" or (kind == "dealer" and 0 in felt.drawn)


def _first_in_play(felt: Felt, order: list[Hand]) -> Hand | None:
    for hand in order:
        if hand is felt.dealer or felt.boxes[hand.box].has_stake_on(hand):
            return hand
    return None


def _hand_in_turn(felt: Felt, rules: HouseRules) -> Hand | None:
    in_turn = last = None
    for hand in felt.hands:
        if hand.owed and hand.lacks_card:
            return hand
        if hand.passed:
            # A box that was missed in the deal gets its second card last, and then plays.
            missed = len(hand.cards) == 1 and not hand.from_split
            if last is None and (missed or hand.catching_up) and not allowed.is_finished(hand, rules):
                last = hand
        elif in_turn is None and hand.cards and not allowed.is_finished(hand, rules):
            in_turn = hand
    if in_turn and in_turn.from_split:
        return _split_hand_in_turn(felt, in_turn, rules) or _hand_after_box(felt, in_turn.box, rules) or last
    return in_turn or last


def _split_hand_in_turn(felt: Felt, first: Hand, rules: HouseRules) -> Hand | None:
    box = felt.boxes[first.box]
    hands = box.hands[box.hands.index(first) :]
    if rules.split_second_cards == "at_once":
        return first if first.lacks_card else next((hand for hand in hands if hand.lacks_card), first)
    ahead = hands.index(box.ahead) if box.ahead in hands else 0
    for index, hand in enumerate(hands):
        if hand.lacks_card or (index >= ahead and not allowed.is_finished(hand, rules)):
            return hand
    return None


def _hand_after_box(felt: Felt, box: int, rules: HouseRules) -> Hand | None:
    later = (hand for hand in felt.hands if hand.box > box and hand.cards)
    return next((hand for hand in later if not allowed.is_finished(hand, rules)), None)


def first_unread(felt: Felt) -> tuple[Hand, int] | None:
    """The first card in play whose face is not known: its hand and its number."""
    for hand in (*felt.hands, felt.dealer):
        if hand.unread and not hand.void:
            return hand, hand.card_numbers[hand.cards.index(UNREAD)]
    return None


def choices(felt: Felt, rules: HouseRules, hand: Hand, maximum: Decimal | None) -> tuple[str, ...]:
    """What the rules let a hand do now, of hit, stand, double, split and surrender."""
    if felt.opening or felt.swept or felt.void or hand.stood or hand.lacks_card or not hand.cards:
        return ()
    if hand.passed and not hand.catching_up:
        return ()
    is_open = allowed.why_closed(hand, rules) is None
    no_room = rules.maximum_covers == "all_stakes" and allowed.why_not_raise(felt, hand, (), maximum)
    may = {
        "hit": is_open,
        "stand": is_open,
        "double": not (no_room or allowed.why_not_double(hand, rules)),
        "split": not (no_room or allowed.why_not_split(hand, len(felt.boxes[hand.box].hands), rules)),
        "surrender": not allowed.why_not_surrender(hand, felt.dealer, rules),
    }
    return tuple(choice for choice, is_allowed in may.items() if is_allowed)


def is_insurance_open(felt: Felt, rules: HouseRules) -> bool:
    """As the dealer offers it: until the call, a decision or a card."""
    if felt.insurance_called or allowed.why_insurance_is_closed(felt, rules):
        return False
    return not any(hand.stood or hand.doubled or hand.from_split for hand in felt.hands)
