"""Who wins, and how much. Every amount is worked out bettor by bettor, exactly, and rounded last."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import ROUND_CEILING, ROUND_DOWN, ROUND_FLOOR, Decimal
from operator import attrgetter

from table_controller.game.felt import Box, Felt, Hand, Seat
from table_controller.game.results import Outcome, Payout
from table_controller.game.sheet import allowed, side_bets
from table_controller.game.sheet.allowed import is_blackjack, may_make_blackjack
from table_controller.game.sheet.rules import HouseRules

EVEN_MONEY, PUSH, HALF_LOST, LOST = Decimal(1), Decimal(0), Decimal("-0.5"), Decimal(-1)
MINOR_UNITS = (Decimal(1), Decimal("0.1"), Decimal("0.01"))
_FIXED_ODDS = {"push": PUSH, "lose": LOST, "bust": LOST, "surrender": HALF_LOST, None: PUSH}


def outcome(hand: Hand, dealer: Hand, rules: HouseRules, dealer_has_finished: bool) -> Outcome | None:
    """None while it is undecided, and for a hand that is void or got no cards."""
    if hand.ruled == "void" or not hand.cards:
        return None
    if hand.call == "surrendered":
        return _surrender(dealer, rules)
    if hand.total > 21:
        return "bust"
    dealer_has_blackjack = is_blackjack(dealer, rules)
    is_charlie = rules.charlie_cards > 0 and allowed.is_charlie(hand, rules)
    if is_charlie and rules.charlie_beats_blackjack and not allowed.dealer_peeks(dealer, rules):
        return "win"
    if is_charlie or is_blackjack(hand, rules):
        if may_make_blackjack(dealer) and not dealer_has_finished:
            return None
        if is_charlie:
            return "lose" if dealer_has_blackjack else "win"
        return "push" if dealer_has_blackjack else "blackjack"
    if not dealer_has_finished:
        return None
    if dealer_has_blackjack:
        return "lose"
    if dealer.total > 21 or hand.total > dealer.total:
        return "win"
    return "push" if hand.total == dealer.total else "lose"


def _surrender(dealer: Hand, rules: HouseRules) -> Outcome:
    return "lose" if rules.surrender_when == "late" and is_blackjack(dealer, rules) else "surrender"


def _main_odds(result: Outcome | None, rules: HouseRules) -> Decimal:
    if result == "blackjack":
        return rules.blackjack_pays
    return rules.win_pays if result == "win" else _FIXED_ODDS[result]


def settle(felt: Felt, rules: HouseRules) -> tuple[Payout, ...]:
    """The payouts of a round that its cards have decided, box by box."""
    takes = allowed.blackjack_takes(felt.dealer, rules) if is_blackjack(felt.dealer, rules) else "all"
    payouts = _main_payouts(felt, rules, takes)
    for box in felt.boxes.values():
        if box.surrendered_by:
            payouts += _lone_surrenders(felt, box, rules)
    for seat, wager in sorted(felt.side_bets.items()):
        odds, line = _side_bet_odds(felt, seat, rules)
        payouts.append(replace(_payout(seat, None, wager.amount, odds, rules), line=line))
    return tuple(sorted(payouts, key=attrgetter("box")))


def _main_payouts(felt: Felt, rules: HouseRules, takes: str) -> list[Payout]:
    """`takes` is what the dealer's hand takes from a loser: "all", or less if it is a blackjack."""
    payouts = []
    have_lost_opening_bet: set[Seat] = set()
    position = 0
    for hand in felt.hands:
        position = 1 if hand.id == hand.box else position + 1
        result = outcome(hand, felt.dealer, rules, dealer_has_finished=True)
        for bettor, opening, total, doubled in felt.stakes_on(hand):
            seat = (hand.box, bettor, "main")
            if takes != "all" and (result == "lose" or (result == "bust" and takes == "original")):
                # OBBO takes an opening bet from each live hand; OBO and BB+1 take one from the box.
                is_spared = seat in have_lost_opening_bet and takes != "original_and_busted"
                have_lost_opening_bet.add(seat)
                payouts.append(_part_lost(seat, position, total, opening, rules, doubled, is_spared))
            else:
                took_even_money = result and bettor in felt.boxes[hand.box].took_even_money
                odds = EVEN_MONEY if took_even_money else _main_odds(result, rules)
                payouts.append(_payout(seat, position, total, odds, rules, doubled))
    return payouts


def _lone_surrenders(felt: Felt, box: Box, rules: HouseRules) -> Iterator[Payout]:
    """For the bettors who gave up a hand that played on for the others."""
    odds = (
        PUSH if felt.first_hand(box.number).ruled == "void" else _FIXED_ODDS[_surrender(felt.dealer, rules)]
    )
    for bettor in sorted(box.surrendered_by):
        if not box.bets[bettor].returned:
            yield _payout((box.number, bettor, "main"), 1, box.bets[bettor].amount, odds, rules)


def _part_lost(
    seat: Seat,
    position: int,
    total: Decimal | None,
    opening: Decimal | None,
    rules: HouseRules,
    doubled: bool,
    is_spared: bool,
) -> Payout:
    """A hand that loses no more than an opening bet. The rest of its stake goes back."""
    if is_spared or not doubled or total is None or opening is None:
        return _payout(
            seat, position, total, PUSH if is_spared else HALF_LOST if doubled else LOST, rules, doubled
        )
    lost = _payout(seat, position, opening, LOST, rules, doubled)
    share = round(opening / total, 4).normalize()
    return replace(lost, stake=total.quantize(MINOR_UNITS[rules.currency_decimals]), odds=-share)


def _side_bet_odds(felt: Felt, seat: Seat, rules: HouseRules) -> tuple[Decimal, str | None]:
    """With the line of the pay table that won, if one did."""
    number, bettor, name = seat
    box, cards = felt.boxes.get(number), felt.first_cards.get(number, ())
    if box is None or felt.first_hand(number).ruled == "void" or len(cards) < 2:
        return PUSH, None
    if bettor in box.bets and box.bets[bettor].returned:
        return PUSH, None  # It goes back with the main bet that it needs.
    if name == "insurance":
        wins = is_blackjack(felt.dealer, rules) and not allowed.insurance_is_lost_with_hand(
            felt, number, bettor, rules
        )
        return rules.insurance_pays if wins else LOST, None
    bet = side_bets.find(name, rules)
    if bet is None:
        return PUSH, None  # A supervisor let a bet stand that has no pay table here.
    if bet.cards == "dealer_hand" and allowed.dealer_must_draw(felt.dealer, rules):
        return PUSH, None  # The hand that it is on was never played out.
    return bet.settle(cards, felt.dealer.cards)


def _payout(
    seat: Seat,
    hand: int | None,
    stake: Decimal | None,
    odds: Decimal,
    rules: HouseRules,
    doubled: bool = False,
) -> Payout:
    box, bettor, bet = seat
    if stake is None:
        return Payout(box, bettor, hand, bet, None, odds, None, doubled)
    unit = MINOR_UNITS[rules.currency_decimals]
    # Adding zero turns a loss too small to take from -0.00 into 0.00.
    net = (stake * odds).quantize(unit, ROUND_DOWN) + PUSH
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
