"""What the script's bettors are owed, worked out apart from the referee."""

from collections.abc import Iterable, Iterator
from decimal import ROUND_DOWN, ROUND_UP, Decimal

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.hands import Box, Hand, is_red
from table_controller.simulator.script import Due

_LOSES = Decimal(-1)


def payouts(boxes: Iterable[Box], dealer: Hand, rules: HouseRules, *, stakes_keyed: bool) -> frozenset[Due]:
    """With no stakes keyed, the table can know only each hand's odds."""
    rows = [row for box in boxes for row in _box_rows(box, dealer, rules)]
    if stakes_keyed:
        return frozenset(rows)
    return frozenset(
        row._replace(stake=None, net=None) for row in rows if (row.bettor, row.bet) == (1, "main")
    )


def _box_rows(box: Box, dealer: Hand, rules: HouseRules) -> Iterator[Due]:
    def row(bettor: int, hand: int | None, bet: str, stake: Decimal, odds: Decimal) -> Due:
        return Due(box.number, bettor, hand, bet, stake, odds, _rounded(stake, odds, rules))

    for place, hand in enumerate(box.hands, 1):
        for bettor, stake in hand.stakes.items():
            yield row(bettor, place, "main", stake, _main_odds(hand, dealer, rules))
    for bettor, stake in box.insurance.items():
        yield row(bettor, None, "insurance", stake, rules.insurance_pays if dealer.is_blackjack else _LOSES)
    for bettor, stake in box.pairs.items():
        yield row(bettor, None, "pairs", stake, _pairs_odds(box.first_two, rules))


def _main_odds(hand: Hand, dealer: Hand, rules: HouseRules) -> Decimal:
    if hand.surrendered:
        return _LOSES / 2
    if hand.is_blackjack:
        return Decimal(0) if dealer.is_blackjack else rules.blackjack_pays
    if hand.total > 21 or dealer.is_blackjack:
        return _LOSES
    if dealer.total > 21 or hand.total > dealer.total:
        return rules.win_pays
    return Decimal(0) if hand.total == dealer.total else _LOSES


def _pairs_odds(cards: tuple[str, ...], rules: HouseRules) -> Decimal:
    first, second = cards
    if first[0] != second[0]:
        return _LOSES
    if first == second:
        return rules.pairs_suited_pays
    return rules.pairs_coloured_pays if is_red(first) == is_red(second) else rules.pairs_mixed_pays


def _rounded(stake: Decimal, odds: Decimal, rules: HouseRules) -> Decimal:
    """Rounding to a chip falls on what is handed over: winnings, or the half that a surrender gets back."""
    net = (stake * odds).quantize(Decimal(10) ** -rules.currency_decimals, ROUND_DOWN)
    if rules.round_to_chip == "no" or odds in (0, _LOSES):
        return net
    way = ROUND_UP if rules.round_to_chip == "up" else ROUND_DOWN
    handed = ((net if odds > 0 else stake + net) / rules.smallest_chip).quantize(1, way) * rules.smallest_chip
    return handed if odds > 0 else min(handed - stake, Decimal(0))
