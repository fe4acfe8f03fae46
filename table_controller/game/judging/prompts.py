"""What is due now, as the console prompts for it."""

from table_controller.game.events import DEALER, Target
from table_controller.game.felt import Felt
from table_controller.game.judging.table_state import TableState
from table_controller.game.results import Step
from table_controller.game.sheet.order_of_play import awaited, choices, first_unread, is_insurance_open


def next_step(felt: Felt, table: TableState, unconfirmed: bool) -> Step:
    kind, hand = awaited(felt, table.rules)
    # With no bet down there is nowhere right for a card: box 1 takes it, and it is flagged.
    target = Target(1) if hand is None else DEALER if hand is felt.dealer else felt.target_of(hand)
    if table.mode != "playing":
        return Step("not_playing", target, f"The table is {table.mode}")
    if table.burns_due:
        return Step(
            "burn", target, "Burn a card" if table.burns_due == 1 else f"Burn {table.burns_due} cards"
        )
    if hand is None or kind == "betting":
        return Step("betting", target, "Place your bets")
    may = choices(felt, table.rules, hand, table.limits.maximum) if kind == "decision" else ()
    if not felt.void and (unread := first_unread(felt)):
        text = f"Enter the unread card of {felt.name_of(unread[0])}"
        return Step("face", target, text, allowed=may, card_number=unread[1])
    name = felt.name_of(hand)
    if kind in ("decision", "dealer") and is_insurance_open(felt, table.rules):
        kind = "insurance"
    elif kind == "complete" and unconfirmed:
        kind = "confirm"
    text = {
        "deal": f"Deal to {name}",
        "insurance": "Insurance open",
        "decision": f"{name.capitalize()}, {hand.spoken_total()}: card or stand",
        "card": f"{name.capitalize()}: {'one card for the double' if hand.doubled else 'second card'}",
        "dealer": "Dealer must draw",
        "confirm": "Confirm the round",
        "complete": "Round complete",
    }[kind]
    return Step(kind, target, text, hand.total if hand.cards else None, hand.is_soft, may)
