"""What a hand may do, and what the dealer must.

Each `why_not...` gives the reason in words, or None where the rules allow it.
"""

from decimal import ROUND_CEILING, ROUND_DOWN, Decimal
from typing import Literal

from table_controller.game.cards import POINTS, UNREAD, is_ace
from table_controller.game.events import Decision, Double, Split, Surrender
from table_controller.game.felt import Felt, Hand
from table_controller.game.money import format_amount
from table_controller.game.sheet import side_bets
from table_controller.game.sheet.rules import HouseRules

DOUBLE_TOTALS = {"under_12": range(2, 12), "9_to_11": range(9, 12), "10_or_11": range(10, 12)}
_THREE_TO_TWO = Decimal("1.5")

# Hands


def is_blackjack(hand: Hand, rules: HouseRules) -> bool:
    if hand.total != 21 or len(hand.cards) != 2:
        return False
    if not hand.split_from or rules.blackjack_after_split == "always":
        return True
    return rules.blackjack_after_split == "tens" and hand.split_from != "aces"


def is_charlie(hand: Hand, rules: HouseRules) -> bool:
    return (
        0 < rules.charlie_cards <= len(hand.cards) and hand.total <= 21 and not hand.unread and hand.box > 0
    )


def why_closed(hand: Hand, rules: HouseRules) -> str | None:
    """Why the hand may take no card, as a flag's `reason`."""
    if hand.ruled == "void":
        return "void"
    if hand.double == "card_due" or len(hand.cards) < 2:
        return None
    if hand.split_from == "aces" and not rules.hit_split_aces:
        return "split_ace"
    if hand.total > 21:
        return "bust"
    if hand.double:
        return "doubled"
    if hand.call == "surrendered":
        return "surrendered"
    if rules.charlie_cards and is_charlie(hand, rules):
        return "charlie"
    if hand.total == 21 and not hand.unread:
        if is_blackjack(hand, rules):
            return "blackjack"
        if not rules.card_on_21:
            return "on_21"
    return hand.call


def is_finished(hand: Hand, rules: HouseRules) -> bool:
    """The turn moves on from it unasked, as it does from 21 even where a card is allowed."""
    on_21 = hand.total == 21 and not hand.unread and hand.double != "card_due"
    return on_21 or why_closed(hand, rules) is not None


# Decisions


def why_not(
    decision: Decision, felt: Felt, hand: Hand, rules: HouseRules, maximum: Decimal | None
) -> str | None:
    """`maximum` is the table's, for a box."""
    if isinstance(decision, Surrender):
        return _why_not_surrender(hand, felt.dealer, rules, decision.without)
    if isinstance(decision, Double):
        why = _why_not_double(hand, rules, decision.without) or _why_not_double_for(felt, rules, decision)
    elif isinstance(decision, Split):
        why = _why_not_split(hand, len(felt.hands_of(hand.box)), rules, decision.without)
    else:
        return why_not_stand(hand, rules)
    if why is None and rules.maximum_covers == "all_stakes" and maximum is not None:
        return _why_not_raise(felt, hand, decision, maximum)
    return why


def why_not_stand(hand: Hand, rules: HouseRules) -> str | None:
    if not rules.must_draw_to_12 or hand.total > 11 or hand.unread or hand.lacks_card or len(hand.cards) < 2:
        return None
    return None if why_closed(hand, rules) else "a hand must draw on 11 or under"


def _why_not_two_fresh_cards(hand: Hand, rules: HouseRules) -> str | None:
    if hand.ruled == "void":
        return "the box is void"
    if hand.call == "surrendered":
        return "it has surrendered"
    if hand.double:
        return "it is doubled already"
    if len(hand.cards) != 2:
        return "it does not have exactly two cards"
    return "it is a blackjack" if is_blackjack(hand, rules) else None


def _why_not_double(hand: Hand, rules: HouseRules, without: tuple[int, ...]) -> str | None:
    if rules.double_on == "none":
        return "the house offers no double"
    if why := _why_not_two_fresh_cards(hand, rules):
        return why
    if hand.split_from == "aces" and not rules.double_split_aces:
        return "a split ace may not be doubled"
    if hand.split_from and not rules.double_after_split:
        return "a split hand may not be doubled"
    if hand.has_ace and not rules.double_with_ace:
        return "a hand with an ace may not be doubled"
    totals = DOUBLE_TOTALS.get(rules.double_on)
    if totals and not hand.unread and hand.hard_total not in totals:
        return f"the house doubles only on totals of {rules.double_on.replace('_', ' ')}"
    if hand.total == 21 and not rules.card_on_21 and not totals:
        return "a hand on 21 may take no card"
    if without and not rules.back_bettor_may_decline_double:
        return "every bettor must follow a double"
    return None


def _why_not_double_for(felt: Felt, rules: HouseRules, double: Double) -> str | None:
    bets = felt.boxes[double.box].bets
    stake = bets[min(bets)].amount
    if double.amount is None or double.amount == stake:
        return None
    if stake is not None and double.amount > stake:
        return f"{format_amount(double.amount)} is more than the stake"
    return None if rules.double_for_less else "the house doubles only for an equal stake"


def _why_not_split(hand: Hand, hands_on_box: int, rules: HouseRules, without: tuple[int, ...]) -> str | None:
    if why := _why_not_two_fresh_cards(hand, rules):
        return why
    if not hand.unread:
        first, second = hand.cards
        if POINTS[first] != POINTS[second] or (rules.split_by == "rank" and first[0] != second[0]):
            return f"its cards are not of equal {rules.split_by}"
    if hand.split_from == "aces" and not rules.resplit_aces:
        return "aces are split only once"
    if hands_on_box >= rules.max_hands:
        return f"a box plays at most {rules.max_hands} hands"
    if without and not rules.back_bettor_may_decline_split:
        return "every bettor must follow a split"
    return None


def _why_not_raise(felt: Felt, hand: Hand, decision: Double | Split, maximum: Decimal) -> str | None:
    """For a house whose maximum covers doubles and splits: whether one more stake on the hand fits."""
    lying = [total for each in felt.hands_of(hand.box) for _, _, total, _ in felt.stakes_on(each)]
    added = [bet for bettor, bet, _, _ in felt.stakes_on(hand) if bettor not in decision.without]
    if isinstance(decision, Double) and decision.amount is not None:
        added[:1] = [decision.amount]
    is_over = sum(amount for amount in lying + added if amount) > maximum
    return "it takes the box over the maximum" if is_over else None


def _why_not_surrender(hand: Hand, dealer: Hand, rules: HouseRules, without: tuple[int, ...]) -> str | None:
    if not rules.surrender:
        return "the house offers no surrender"
    if hand.split_from:
        return "it has been split"
    if why := _why_not_two_fresh_cards(hand, rules):
        return why
    if not rules.surrender_against_ace and shows_ace(dealer):
        return "the house allows none against an ace"
    if without and rules.surrender_binds_box:
        return "a surrender binds every bettor on the box"
    return None


# Insurance and even money


def why_insurance_is_closed(felt: Felt, rules: HouseRules) -> str | None:
    if not rules.insurance:
        return "the house offers no insurance"
    if not felt.dealing or felt.opening:
        return "the opening deal is not finished"
    if not (shows_ace(felt.dealer) or felt.dealer.cards[:1] == (UNREAD,)):
        return "the dealer shows no ace"
    if felt.hole and felt.hole.turned:
        return "the hole card had been turned"
    if felt.drawn:
        return "a further card had been dealt"
    if felt.insurance_called and rules.insurance_closes_at_call:
        return "the dealer had closed insurance"
    return None


def why_not_insure(
    felt: Felt, rules: HouseRules, number: int, bettor: int, amount: Decimal | None
) -> tuple[str | None, Decimal | None]:
    """Also the most that may be insured, if the amount is what is wrong."""
    box = felt.boxes.get(number)
    if box is None or bettor not in box.bets:
        return "has no main bet", None
    if is_blackjack(felt.first_hand(number), rules) and not rules.insure_blackjack:
        return "a blackjack may not insure", None
    if bettor in box.took_even_money:
        return "has taken even money", None
    stake = box.bets[bettor].amount
    if stake is not None and amount is not None and amount > (most := most_insurance(stake, rules)):
        return f"half the stake is {format_amount(most)}", most
    return None, None


def most_insurance(stake: Decimal, rules: HouseRules) -> Decimal:
    if rules.insurance_rounds_up:
        return (stake / 2 / rules.smallest_chip).to_integral_value(ROUND_CEILING) * rules.smallest_chip
    return (stake / 2).quantize(Decimal(10) ** -rules.currency_decimals, ROUND_DOWN)


def why_not_even_money(felt: Felt, rules: HouseRules, number: int, bettor: int) -> str | None:
    if not rules.even_money or rules.blackjack_pays < _THREE_TO_TWO:
        return "the house offers none"
    if why := why_insurance_is_closed(felt, rules):
        return why
    if number not in felt.boxes or bettor not in felt.boxes[number].bets:
        return "has no main bet"
    hand = felt.first_hand(number)
    if not (is_blackjack(hand, rules) or hand.unread):
        return "has no blackjack"
    return "has insured" if (number, bettor, "insurance") in felt.side_bets else None


def insurance_is_lost_with_hand(felt: Felt, box: int, bettor: int, rules: HouseRules) -> bool:
    if rules.insurance_outlives_hand or box not in felt.boxes:
        return False
    if dealer_peeks(felt.dealer, rules):
        return False  # The peek settles it before any hand is played.
    if bettor in felt.boxes[box].surrendered_by:
        return True
    return all(hand.total > 21 or hand.call == "surrendered" for hand in felt.hands_of(box))


# The dealer


def dealer_must_draw(hand: Hand, rules: HouseRules) -> bool:
    return hand.total < 17 or (hand.total == 17 and hand.is_soft and rules.dealer_hits_soft_17)


def shows_ace(dealer: Hand) -> bool:
    return bool(dealer.cards) and is_ace(dealer.cards[0])


def dealer_peeks(dealer: Hand, rules: HouseRules) -> bool:
    if rules.hole_card == "peek":
        return bool(dealer.cards) and POINTS.get(dealer.cards[0]) in (1, 10)
    return rules.hole_card == "peek_ace" and shows_ace(dealer)


def peek_ends_round(felt: Felt, rules: HouseRules) -> bool:
    """The dealer's cards show a blackjack that a peek finds before any box plays."""
    return is_blackjack(felt.dealer, rules) and dealer_peeks(felt.dealer, rules)


def blackjack_takes(dealer: Hand, rules: HouseRules) -> str:
    """Nobody should have doubled or split past a peek, so there it takes only the opening bet."""
    return "original" if dealer_peeks(dealer, rules) else rules.dealer_blackjack_takes


def may_make_blackjack(dealer: Hand) -> bool:
    """The dealer shows no card yet, or just an ace or a ten-value card, or a card that is unread."""
    if dealer.unread:
        return len(dealer.cards) <= 2
    return not dealer.cards or (len(dealer.cards) == 1 and dealer.total >= 10)


def dealer_is_due_a_card(felt: Felt, rules: HouseRules) -> bool:
    """Once the boxes have played, whether the dealer must turn the hole card or draw."""
    dealer = felt.dealer
    if dealer.ruled == "waived" or not dealer_must_draw(dealer, rules):
        return False
    needed = dealer_must_show(felt, rules)
    if needed == "blackjack" and felt.swept and felt.is_hole_hidden:
        return may_make_blackjack(dealer) and not dealer_peeks(dealer, rules)
    return needed == "total" or (needed == "blackjack" and may_make_blackjack(dealer))


def dealer_must_show(felt: Felt, rules: HouseRules) -> Literal["total", "blackjack"] | None:
    """What the bets still depend on: the dealer's final total, only whether it is a blackjack, or nothing."""
    needed: Literal["blackjack"] | None = None
    for hand in felt.hands:
        if not hand.cards or hand.total > 21 or hand.call == "surrendered":
            continue
        has_won = (hand.total == 21 and is_blackjack(hand, rules)) or (
            rules.charlie_cards and is_charlie(hand, rules)
        )
        if not has_won and felt.has_stake_on(hand):
            return "total"
    in_play = (hand for hand in felt.hands if hand.cards and hand.ruled != "void")
    if any(_depends_on_blackjack(felt, hand, rules) for hand in in_play):
        needed = "blackjack"
    for number, bettor, name in felt.side_bets:
        if number in felt.boxes and felt.first_hand(number).ruled == "void":
            continue
        if name == "insurance":
            needed = needed if insurance_is_lost_with_hand(felt, number, bettor, rules) else "blackjack"
        elif bet := side_bets.find(name, rules):
            if bet.dealer_plays_on:
                return "total"
            if bet.depends_on_blackjack(felt.first_cards.get(number, ()), felt.dealer.cards):
                needed = "blackjack"
    return needed


def _depends_on_blackjack(felt: Felt, hand: Hand, rules: HouseRules) -> bool:
    """For a hand that the dealer's total cannot change."""
    box = felt.boxes[hand.box]
    if rules.surrender_when == "late" and (box.surrendered_by or hand.call == "surrendered"):
        return True
    if hand.call == "surrendered" or not felt.has_stake_on(hand):
        return False
    if hand.total > 21:
        # What was added to the opening bet may yet go back.
        return bool(hand.double or hand.split_from) and blackjack_takes(felt.dealer, rules) == "original"
    if is_blackjack(hand, rules):
        return any(bettor not in box.took_even_money for bettor, *_ in felt.stakes_on(hand))
    return not rules.charlie_beats_blackjack or dealer_peeks(felt.dealer, rules)
