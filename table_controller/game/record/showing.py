"""The felt as a result shows it."""

from dataclasses import replace

from table_controller.game.events import is_counted
from table_controller.game.felt import Felt, Hand
from table_controller.game.results import HandResult, Outcome, Stake
from table_controller.game.sheet.allowed import is_blackjack, is_charlie
from table_controller.game.sheet.rules import HouseRules
from table_controller.game.sheet.settlement import MINOR_UNITS, outcome


def hand_results(
    felt: Felt, rules: HouseRules, is_settled: bool
) -> tuple[HandResult, tuple[HandResult, ...]]:
    """The dealer's hand, and the boxes' in playing order."""

    def shown(hand: Hand, position: int, result: Outcome | None) -> HandResult:
        took_even_money = felt.boxes[hand.box].took_even_money if hand.box else ()
        return HandResult(
            hand.box,
            position,
            hand.cards,
            None if hand.unread else hand.total,
            result,
            hand.card_numbers,
            hand.is_soft and not hand.unread,
            is_blackjack(hand, rules),
            hand.double is not None,
            hand.split_from is not None,
            hand.inferred,
            hand.ruled == "void" or (hand.box != 0 and felt.swept and not hand.cards),
            tuple(sorted(hand.not_staked_by)) if hand.not_staked_by else (),
            tuple(sorted(hand.not_doubled_by)) if hand.not_doubled_by else (),
            hand.doubled_for and hand.doubled_for.quantize(MINOR_UNITS[rules.currency_decimals]),
            tuple(sorted(took_even_money)) if took_even_money else (),
            rules.charlie_cards > 0 and is_charlie(hand, rules),
        )

    hands, position = [], 0
    for hand in felt.hands:
        position = 1 if hand.id == hand.box else position + 1
        hands.append(
            shown(hand, position, None if felt.void else outcome(hand, felt.dealer, rules, is_settled))
        )
    dealer = shown(felt.dealer, 1, None)
    if felt.hole and felt.hole.position == 1 and felt.hole.card_number in dealer.card_numbers[1:2]:
        # The upcard was shown first, but dealt second.
        cards, numbers = dealer.cards, dealer.card_numbers
        dealer = replace(
            dealer,
            cards=(cards[1], cards[0], *cards[2:]),
            card_numbers=(numbers[1], numbers[0], *numbers[2:]),
        )
    return dealer, tuple(hands)


def stakes(felt: Felt, rules: HouseRules) -> tuple[Stake, ...]:
    unit = MINOR_UNITS[rules.currency_decimals]
    wagers = sorted(felt.wagers().items())
    return tuple(
        [Stake(*seat, w.amount and w.amount.quantize(unit), is_counted(w.entry.event)) for seat, w in wagers]
    )
