"""Who wins, and how much. Every amount is worked out bettor by bettor, exactly, and rounded last."""

from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, Decimal

from table_controller.game.cards import Card, is_red
from table_controller.game.events import BetKind
from table_controller.game.felt import Box, Felt, Hand
from table_controller.game.results import Outcome, Payout
from table_controller.game.sheet.allowed import insurance_is_lost_with_hand, is_blackjack, may_make_blackjack
from table_controller.game.sheet.rules import HouseRules

PUSH, HALF_LOST, LOST = Decimal(0), Decimal("-0.5"), Decimal(-1)
MINOR_UNITS = (Decimal(1), Decimal("0.1"), Decimal("0.01"))
_FIXED_ODDS = {"push": PUSH, "lose": LOST, "bust": LOST, "surrender": HALF_LOST, None: PUSH}


def outcome(hand: Hand, dealer: Hand, rules: HouseRules, dealer_has_finished: bool) -> Outcome | None:
    """None while it is undecided, and for a hand that is void or got no cards."""
    if hand.void or not hand.cards:
        return None
    if hand.surrendered:
        return "surrender"
    if hand.total > 21:
        return "bust"
    dealer_has_blackjack = is_blackjack(dealer, rules)
    if is_blackjack(hand, rules):
        if may_make_blackjack(dealer) and not dealer_has_finished:
            return None
        return "push" if dealer_has_blackjack else "blackjack"
    if not dealer_has_finished:
        return None
    if dealer_has_blackjack:
        return "lose"
    if dealer.total > 21 or hand.total > dealer.total:
        return "win"
    return "push" if hand.total == dealer.total else "lose"


def _main_odds(result: Outcome | None, rules: HouseRules) -> Decimal:
    if result == "blackjack":
        return rules.blackjack_pays
    return rules.win_pays if result == "win" else _FIXED_ODDS[result]


def pairs_odds(first: Card, second: Card, rules: HouseRules) -> Decimal:
    if first[0] != second[0]:
        return LOST
    if first[1] == second[1]:
        return rules.pairs_suited_pays
    return rules.pairs_coloured_pays if is_red(first) == is_red(second) else rules.pairs_mixed_pays


def settle(felt: Felt, rules: HouseRules) -> tuple[Payout, ...]:
    """The payouts of a round that its cards have decided, box by box."""
    payouts = []
    for number in sorted(felt.boxes):
        payouts += _main_payouts(felt.boxes[number], felt.dealer, rules)
    for (number, bettor, kind), wager in sorted(felt.side_bets.items()):
        odds = _side_bet_odds(felt, number, bettor, kind, rules)
        payouts.append(_payout(number, bettor, None, kind, wager.amount, odds, rules))
    return tuple(sorted(payouts, key=lambda payout: payout.box))


def _main_payouts(box: Box, dealer: Hand, rules: HouseRules) -> list[Payout]:
    payouts = []
    takes_original_only = rules.dealer_blackjack_takes == "original" and is_blackjack(dealer, rules)
    for position, hand in enumerate(box.hands, 1):
        result = outcome(hand, dealer, rules, dealer_has_finished=True)
        for bettor, wager in box.stakes_on(hand):
            doubled = hand.doubled and bettor not in hand.not_doubled_by
            odds = _main_odds(result, rules)
            if takes_original_only and result == "lose":
                # The original bet lies on the first hand; what was added to it goes back.
                odds = PUSH if position > 1 else HALF_LOST if doubled else LOST
            stake = wager.amount * 2 if doubled and wager.amount else wager.amount
            payouts.append(_payout(box.number, bettor, position, "main", stake, odds, rules, doubled))
    for bettor in sorted(box.surrendered_by):
        if not box.bets[bettor].returned:
            odds = PUSH if box.hands[0].void else HALF_LOST
            payouts.append(_payout(box.number, bettor, 1, "main", box.bets[bettor].amount, odds, rules))
    return payouts


def _side_bet_odds(felt: Felt, number: int, bettor: int, kind: BetKind, rules: HouseRules) -> Decimal:
    box = felt.boxes.get(number)
    if box is None or box.hands[0].void or len(box.first_cards) < 2:
        return PUSH
    if bettor in box.bets and box.bets[bettor].returned:
        return PUSH  # It goes back with the main bet that it needs.
    if kind == "pairs":
        return pairs_odds(box.first_cards[0], box.first_cards[1], rules)
    if is_blackjack(felt.dealer, rules) and not insurance_is_lost_with_hand(felt, number, bettor, rules):
        return rules.insurance_pays
    return LOST


def _payout(
    box: int,
    bettor: int,
    hand: int | None,
    bet: BetKind,
    stake: Decimal | None,
    odds: Decimal,
    rules: HouseRules,
    doubled: bool = False,
) -> Payout:
    if stake is None:
        return Payout(box, bettor, hand, bet, None, odds, None, doubled)
    unit = MINOR_UNITS[rules.currency_decimals]
    # Adding zero turns a loss too small to take from -0.00 into 0.00.
    net = (stake * odds).quantize(unit, ROUND_DOWN) + 0
    if rules.round_to_chip == "no":
        return Payout(box, bettor, hand, bet, stake.quantize(unit), odds, net, doubled)
    in_chips = net
    if odds > 0:
        in_chips = _to_chip(net, rules)
    elif odds == HALF_LOST and not doubled:
        in_chips = min(_to_chip(stake + net, rules), stake) - stake  # What is handed back is what is rounded.
    return Payout(box, bettor, hand, bet, stake.quantize(unit), odds, in_chips.quantize(unit), doubled, net)


def _to_chip(amount: Decimal, rules: HouseRules) -> Decimal:
    rounding = ROUND_CEILING if rules.round_to_chip == "up" else ROUND_FLOOR
    return (amount / rules.smallest_chip).to_integral_value(rounding) * rules.smallest_chip
