"""The felt as a result shows it."""

from table_controller.game.felt import Felt, Hand
from table_controller.game.results import HandResult, Outcome, Stake
from table_controller.game.sheet.allowed import is_blackjack
from table_controller.game.sheet.rules import HouseRules
from table_controller.game.sheet.settlement import MINOR_UNITS, outcome


def hand_results(
    felt: Felt, rules: HouseRules, is_settled: bool
) -> tuple[HandResult, tuple[HandResult, ...]]:
    """The dealer's hand, and the boxes' in playing order."""

    def shown(hand: Hand, position: int, result: Outcome | None) -> HandResult:
        return HandResult(
            hand.box,
            position,
            tuple(hand.cards),
            tuple(hand.card_numbers),
            None if hand.unread else hand.total,
            hand.is_soft and not hand.unread,
            is_blackjack(hand, rules),
            result,
            hand.doubled,
            hand.from_split,
            hand.inferred,
            hand.void or (hand.box != 0 and felt.swept and not hand.cards),
            tuple(sorted(hand.not_staked_by)) if hand.not_staked_by else (),
            tuple(sorted(hand.not_doubled_by)) if hand.not_doubled_by else (),
        )

    return shown(felt.dealer, 1, None), tuple(
        shown(hand, position, None if felt.void else outcome(hand, felt.dealer, rules, is_settled))
        for number in sorted(felt.boxes)
        for position, hand in enumerate(felt.boxes[number].hands, 1)
    )


def stakes(felt: Felt, rules: HouseRules) -> tuple[Stake, ...]:
    unit = MINOR_UNITS[rules.currency_decimals]
    return tuple(
        Stake(*place, amount and amount.quantize(unit)) for place, amount in sorted(felt.amounts().items())
    )
