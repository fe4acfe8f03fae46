"""What the script's bettors are owed, worked out apart from the referee."""

from collections.abc import Iterable, Iterator
from decimal import ROUND_DOWN, ROUND_UP, Decimal

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.hands import Box, Hand, points
from table_controller.simulator.script import Due
from table_controller.simulator.side_bets import side_bet_odds

_PUSHES, _LOSES, _EVENS = Decimal(0), Decimal(-1), Decimal(1)


def upcard(dealer: Hand, rules: HouseRules) -> str:
    return dealer.cards[rules.hole_card != "none" and rules.hole_card_dealt == "first"]


def is_peeked_under(card: str, rules: HouseRules) -> bool:
    return points(card) in {"peek": (1, 10), "peek_ace": (1,)}.get(rules.hole_card, ())


def payouts(boxes: Iterable[Box], dealer: Hand, rules: HouseRules, *, stakes_keyed: bool) -> frozenset[Due]:
    """With no stakes keyed, the table can know only each hand's odds."""
    rows = [
        row
        for box in boxes
        for bettor in box.opening_stakes
        for row in (*_main_rows(box, bettor, dealer, rules), *_side_rows(box, bettor, dealer, rules))
    ]
    if stakes_keyed:
        return frozenset(rows)
    return frozenset(
        row._replace(stake=None, net=None) for row in rows if (row.bettor, row.bet) == (1, "main")
    )


def _main_rows(box: Box, bettor: int, dealer: Hand, rules: HouseRules) -> Iterator[Due]:
    opening = box.opening_stakes[bettor]
    if bettor in box.even_money or bettor in box.gave_up:
        odds = _EVENS if bettor in box.even_money else _surrender_odds(dealer, rules)
        yield Due(box.number, bettor, 1, "main", opening, odds, _rounded(opening, odds, rules))
        return
    takes = "original" if is_peeked_under(upcard(dealer, rules), rules) else rules.dealer_blackjack_takes
    has_lost_opening_bet = False
    for place, hand in enumerate(box.hands, 1):
        if (stake := hand.stakes.get(bettor)) is None:
            continue
        odds = _main_odds(hand, dealer, rules)
        net = _rounded(stake, odds, rules)
        is_lost_whole = takes == "all" or (hand.is_bust and takes != "original")
        if dealer.is_blackjack and odds == _LOSES and not is_lost_whole:
            net = _PUSHES if has_lost_opening_bet and takes != "original_and_busted" else -opening
            odds, has_lost_opening_bet = round(net / stake, 4), True
        yield Due(box.number, bettor, place, "main", stake, odds, net)


def _side_rows(box: Box, bettor: int, dealer: Hand, rules: HouseRules) -> Iterator[Due]:
    def row(bet: str, stake: Decimal, odds: Decimal) -> Due:
        return Due(box.number, bettor, None, bet, stake, odds, _rounded(stake, odds, rules))

    if bettor in box.insurance:
        is_out = all(hand.is_bust or hand.surrendered for hand in box.hands if bettor in hand.stakes)
        wins = dealer.is_blackjack and (rules.insurance_outlives_hand or not is_out)
        yield row("insurance", box.insurance[bettor], rules.insurance_pays if wins else _LOSES)
    for (whose, name), stake in box.side_bets.items():
        if whose == bettor:
            yield row(
                name, stake, side_bet_odds(rules.offered[name], box.dealt, upcard(dealer, rules), dealer)
            )


def _surrender_odds(dealer: Hand, rules: HouseRules) -> Decimal:
    return _LOSES if dealer.is_blackjack and rules.surrender_when == "late" else _LOSES / 2


def _main_odds(hand: Hand, dealer: Hand, rules: HouseRules) -> Decimal:
    if hand.surrendered:
        return _surrender_odds(dealer, rules)
    if hand.is_blackjack:
        return _PUSHES if dealer.is_blackjack else rules.blackjack_pays
    if hand.is_charlie and (rules.charlie_beats_blackjack or not dealer.is_blackjack):
        return rules.win_pays
    if hand.is_bust or dealer.is_blackjack:
        return _LOSES
    if dealer.is_bust or hand.total > dealer.total:
        return rules.win_pays
    return _PUSHES if hand.total == dealer.total else _LOSES


def _rounded(stake: Decimal, odds: Decimal, rules: HouseRules) -> Decimal:
    """Rounding to a chip falls on what is handed over: winnings, or the half that a surrender gets back."""
    net = (stake * odds).quantize(Decimal(10) ** -rules.currency_decimals, ROUND_DOWN)
    if rules.round_to_chip == "no" or odds in (0, _LOSES):
        return net
    way = ROUND_UP if rules.round_to_chip == "up" else ROUND_DOWN
    handed = ((net if odds > 0 else stake + net) / rules.smallest_chip).quantize(1, way) * rules.smallest_chip
    return handed if odds > 0 else min(handed - stake, Decimal(0))
