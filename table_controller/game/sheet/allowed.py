"""The rule sheet: what a hand may do, and what the dealer must. Nothing here changes anything.

Each `why_not_...` gives the reason in words, or None where the rules allow it.
"""

from decimal import Decimal

from table_controller.game.cards import POINTS, UNREAD, is_ace
from table_controller.game.felt import Felt, Hand
from table_controller.game.sheet.rules import HouseRules

DOUBLE_TOTALS = {"under_12": range(2, 12), "9_to_11": range(9, 12), "10_or_11": range(10, 12)}


def dealer_must_draw(hand: Hand, rules: HouseRules) -> bool:
    return hand.total < 17 or (hand.total == 17 and hand.is_soft and rules.dealer_hits_soft_17)


def is_blackjack(hand: Hand, rules: HouseRules) -> bool:
    if hand.total != 21 or len(hand.cards) != 2:
        return False
    if not hand.from_split or rules.blackjack_after_split == "always":
        return True
    return rules.blackjack_after_split == "tens" and not hand.split_aces


def why_closed(hand: Hand, rules: HouseRules) -> str | None:
    """Why the hand may take no card, as a flag's `reason`."""
    if hand.void:
        return "void"
    if hand.double_card_due or len(hand.cards) < 2:
        return None
    if hand.split_aces and not rules.hit_split_aces:
        return "split_ace"
    if hand.total > 21:
        return "bust"
    if hand.doubled:
        return "doubled"
    if hand.surrendered:
        return "surrendered"
    if hand.total == 21 and not hand.unread:
        if is_blackjack(hand, rules):
            return "blackjack"
        if not rules.card_on_21:
            return "on_21"
    return "stood" if hand.stood else None


def is_finished(hand: Hand, rules: HouseRules) -> bool:
    """The turn moves on from it unasked, as it does from 21 even where a card is allowed."""
    on_21 = hand.total == 21 and not hand.unread and not hand.double_card_due
    return on_21 or why_closed(hand, rules) is not None


def _why_not_two_fresh_cards(hand: Hand, rules: HouseRules) -> str | None:
    if hand.void:
        return "the box is void"
    if hand.surrendered:
        return "it has surrendered"
    if hand.doubled:
        return "it is doubled already"
    if len(hand.cards) != 2:
        return "it does not have exactly two cards"
    return "it is a blackjack" if is_blackjack(hand, rules) else None


def why_not_double(hand: Hand, rules: HouseRules, without: tuple[int, ...] = ()) -> str | None:
    if rules.double_on == "none":
        return "the house offers no double"
    if why := _why_not_two_fresh_cards(hand, rules):
        return why
    if hand.split_aces and not rules.double_split_aces:
        return "a split ace may not be doubled"
    if hand.from_split and not rules.double_after_split:
        return "a split hand may not be doubled"
    totals = DOUBLE_TOTALS.get(rules.double_on)
    if totals and not hand.unread and hand.hard_total not in totals:
        return f"the house doubles only on totals of {rules.double_on.replace('_', ' ')}"
    if hand.total == 21 and not rules.card_on_21 and not totals:
        return "a hand on 21 may take no card"
    if without and not rules.back_bettor_may_decline_double:
        return "every bettor must follow a double"
    return None


def why_not_split(
    hand: Hand, hands_on_box: int, rules: HouseRules, without: tuple[int, ...] = ()
) -> str | None:
    if why := _why_not_two_fresh_cards(hand, rules):
        return why
    if not hand.unread:
        first, second = hand.cards
        if POINTS[first] != POINTS[second] or (rules.split_by == "rank" and first[0] != second[0]):
            return f"its cards are not of equal {rules.split_by}"
    if hand.split_aces and not rules.resplit_aces:
        return "aces are split only once"
    if hands_on_box >= rules.max_hands:
        return f"a box plays at most {rules.max_hands} hands"
    if without and not rules.back_bettor_may_decline_split:
        return "every bettor must follow a split"
    return None


def why_not_raise(felt: Felt, hand: Hand, without: tuple[int, ...], maximum: Decimal | None) -> str | None:
    """For a house whose maximum covers doubles and splits: whether one more stake on the hand fits."""
    box = felt.boxes[hand.box]
    stakes = [wager.amount for bettor, wager in box.stakes_on(hand) if bettor not in without]
    for other in box.hands:
        for bettor, wager in box.stakes_on(other):
            stakes += [wager.amount] * (2 if other.doubled and bettor not in other.not_doubled_by else 1)
    if maximum is not None and sum(stake for stake in stakes if stake) > maximum:
        return "it takes the box over the maximum"
    return None


def why_not_surrender(
    hand: Hand, dealer: Hand, rules: HouseRules, without: tuple[int, ...] = ()
) -> str | None:
    if not rules.surrender:
        return "the house offers no surrender"
    if hand.from_split:
        return "it has been split"
    if why := _why_not_two_fresh_cards(hand, rules):
        return why
    if not rules.surrender_against_ace and shows_ace(dealer):
        return "the house allows none against an ace"
    if without and rules.surrender_binds_box:
        return "a surrender binds every bettor on the box"
    return None


def why_insurance_is_closed(felt: Felt, rules: HouseRules) -> str | None:
    if not rules.insurance:
        return "the house offers no insurance"
    if not felt.dealing or felt.opening:
        return "the opening deal is not finished"
    if not (shows_ace(felt.dealer) or felt.dealer.cards[:1] == [UNREAD]):
        return "the dealer shows no ace"
    if felt.drawn:
        return "a further card had been dealt"
    if felt.insurance_called and rules.insurance_closes_at_call:
        return "the dealer had closed insurance"
    return None


def shows_ace(dealer: Hand) -> bool:
    return bool(dealer.cards) and is_ace(dealer.cards[0])


def may_make_blackjack(dealer: Hand) -> bool:
    """The dealer has no card yet, or just an ace or a ten-value card, or a card that is unread."""
    if dealer.unread:
        return len(dealer.cards) <= 2
    return not dealer.cards or (len(dealer.cards) == 1 and dealer.total >= 10)


def insurance_is_lost_with_hand(felt: Felt, box: int, bettor: int, rules: HouseRules) -> bool:
    if rules.insurance_outlives_hand or box not in felt.boxes:
        return False
    if bettor in felt.boxes[box].surrendered_by:
        return True
    return all(hand.total > 21 or hand.surrendered for hand in felt.boxes[box].hands)


def dealer_is_due_a_card(felt: Felt, rules: HouseRules) -> bool:
    """Once the boxes have played: to 17 for a live hand, one card for insurance or a blackjack, else none."""
    dealer = felt.dealer
    if dealer.as_it_lies or not dealer_must_draw(dealer, rules):
        return False
    has_blackjack = False
    for hand in felt.hands:
        if (
            hand.total > 21
            or hand.surrendered
            or not (hand.cards and felt.boxes[hand.box].has_stake_on(hand))
        ):
            continue
        if not is_blackjack(hand, rules):
            return True
        has_blackjack = True
    is_insured = any(
        kind == "insurance" and not insurance_is_lost_with_hand(felt, box, bettor, rules)
        for box, bettor, kind in felt.side_bets
        if box not in felt.boxes or not felt.boxes[box].hands[0].void
    )
    return (has_blackjack or is_insured) and may_make_blackjack(dealer)
