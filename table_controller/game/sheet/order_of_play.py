"""Whose turn it is, and so where the next card belongs."""

from decimal import Decimal

from table_controller.game.cards import UNREAD
from table_controller.game.events import Double, Split, Stand, Surrender
from table_controller.game.felt import Felt, Hand
from table_controller.game.results import StepKind
from table_controller.game.sheet import allowed
from table_controller.game.sheet.rules import HouseRules

_DEALER = (0,)

# The opening deal


def opening_order(felt: Felt, rules: HouseRules) -> tuple[int, ...]:
    """Box by box, with 0 for the dealer."""
    boxes = tuple(sorted(felt.boxes))
    second = () if rules.hole_card == "none" else _DEALER
    if rules.dealer_card == "between":
        return boxes + _DEALER + boxes + second
    return boxes + boxes + _DEALER + second


def is_hole_card_next(felt: Felt, rules: HouseRules) -> bool:
    """Whether the dealer's next card of the opening deal goes face down."""
    if rules.hole_card == "none" or felt.hole or 0 not in felt.opening:
        return False
    return rules.hole_card_dealt == "first" or bool(felt.dealer.cards)


# The turn


def awaited(felt: Felt, rules: HouseRules) -> tuple[StepKind, Hand | None]:
    """What play waits for, and the hand that the next card is for."""
    if felt.void or felt.swept:
        return "complete", felt.dealer
    if felt.phase == "betting":
        return "betting", _first_in_play(felt, opening_order(felt, rules)) if felt.boxes else None
    if felt.opening and (hand := _first_in_play(felt, felt.opening)):
        return "deal", hand
    if not felt.dealer.cards:
        return "deal", felt.dealer
    if rules.play_order == "as_decided" and (hand := _hand_that_asked(felt, rules)):
        return "card", hand
    if hand := _hand_in_turn(felt, felt.hands, rules):
        return "card" if hand.lacks_card else "decision", hand
    if not allowed.dealer_is_due_a_card(felt, rules):
        return "complete", felt.dealer
    return "reveal" if felt.is_hole_hidden else "dealer", felt.dealer


def is_over(felt: Felt, rules: HouseRules) -> bool:
    """No card or decision is due, or nobody can tell because a card of the dealer's is unread."""
    if felt.void or felt.swept:
        return True
    if felt.phase == "betting" or (allowed.dealer_is_due_a_card(felt, rules) and not felt.dealer.unread):
        return False
    kind, _ = awaited(felt, rules)
    return kind == "complete" or (kind == "dealer" and 0 in felt.drawn)


def hands_ahead(felt: Felt, rules: HouseRules, hand: Hand) -> list[Hand]:
    """Those that must finish before this one plays. Every hand plays before the dealer's."""
    if not hand.box:
        return felt.hands
    line = felt.hands if rules.play_order == "by_seat" else felt.hands_of(hand.box)
    return line[: line.index(hand)]


def _first_in_play(felt: Felt, order: tuple[int, ...]) -> Hand | None:
    for box in order:
        hand = felt.first_hand(box)
        if not box or felt.has_stake_on(hand):
            return hand
    return None


def _hand_that_asked(felt: Felt, rules: HouseRules) -> Hand | None:
    """Where boxes are served as they decide: the first to have asked, or else any that is owed a card."""
    for box in (*felt.asked, *sorted(felt.boxes)):
        hand = _hand_in_turn(felt, felt.hands_of(box), rules)
        if hand and (box in felt.asked or hand.lacks_card):
            return hand
    return None


def _hand_in_turn(felt: Felt, hands: list[Hand], rules: HouseRules) -> Hand | None:
    in_turn = last = None
    for hand in hands:
        if hand.ruled == "owed" and hand.lacks_card:
            return hand
        if hand.passed:
            # A box that was missed in the deal gets its second card last, and then plays.
            is_behind = hand.passed == "catching_up" or (len(hand.cards) == 1 and not hand.split_from)
            if last is None and is_behind and not allowed.is_finished(hand, rules):
                last = hand
        elif in_turn is None and hand.cards and not allowed.is_finished(hand, rules):
            in_turn = hand
    if in_turn and in_turn.split_from:
        later = (hand for hand in hands if hand.box > in_turn.box and hand.cards)
        after_box = (hand for hand in later if not allowed.is_finished(hand, rules))
        return _split_hand_in_turn(felt, in_turn, rules) or next(after_box, last)
    return in_turn or last


def _split_hand_in_turn(felt: Felt, first: Hand, rules: HouseRules) -> Hand | None:
    hands = felt.hands_of(first.box)
    hands = hands[hands.index(first) :]
    if rules.split_second_cards == "at_once":
        return first if first.lacks_card else next((hand for hand in hands if hand.lacks_card), first)
    ahead = next((index for index, hand in enumerate(hands) if hand.id == felt.boxes[first.box].ahead), 0)
    for index, hand in enumerate(hands):
        if hand.lacks_card or (index >= ahead and not allowed.is_finished(hand, rules)):
            return hand
    return None


# What is on offer


def first_unread(felt: Felt) -> tuple[Hand, int] | None:
    """The first card in play whose face is not known: its hand and its number."""
    for hand in (*felt.hands, felt.dealer):
        if hand.unread and hand.ruled != "void":
            return hand, hand.card_numbers[hand.cards.index(UNREAD)]
    return None


def choices(felt: Felt, rules: HouseRules, hand: Hand, maximum: Decimal | None) -> tuple[str, ...]:
    """What the rules let a hand do now, of hit, stand, double, split and surrender."""
    if felt.opening or felt.swept or felt.void or hand.call == "stood" or hand.lacks_card or not hand.cards:
        return ()
    if hand.passed == "for_good":
        return ()
    is_open = allowed.why_closed(hand, rules) is None
    may = {
        "hit": is_open,
        "stand": is_open and not allowed.why_not(Stand(hand.box), felt, hand, rules, maximum),
        "double": not allowed.why_not(Double(hand.box), felt, hand, rules, maximum),
        "split": not allowed.why_not(Split(hand.box), felt, hand, rules, maximum),
        "surrender": not allowed.why_not(Surrender(hand.box), felt, hand, rules, maximum),
    }
    return tuple(choice for choice, is_allowed in may.items() if is_allowed)


def is_insurance_open(felt: Felt, rules: HouseRules) -> bool:
    """As the dealer offers it: until the call, a decision or a card."""
    if felt.insurance_called or allowed.why_insurance_is_closed(felt, rules):
        return False
    return felt.phase == "offers" and not any(hand.call == "stood" for hand in felt.hands)
