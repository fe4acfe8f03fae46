"""What is due now, as the console prompts for it."""

from table_controller.game.events import Target
from table_controller.game.felt import Felt
from table_controller.game.judging.table_state import TableState
from table_controller.game.results import Step
from table_controller.game.sheet import allowed, order_of_play


def next_step(felt: Felt, table: TableState, unconfirmed: bool) -> Step:
    rules = table.rules
    kind, hand = order_of_play.awaited(felt, rules)
    # With no bet down there is nowhere right for a card: box 1 takes it, and it is flagged.
    target = Target(1) if hand is None else felt.target_of(hand)
    is_hole = kind == "deal" and hand is felt.dealer and order_of_play.is_hole_card_next(felt, rules)
    if table.mode != "playing":
        return Step("not_playing", target, f"The table is {table.mode}", is_hole=is_hole)
    if table.burns_due:
        text = "Burn a card" if table.burns_due == 1 else f"Burn {table.burns_due} cards"
        return Step("burn", target, text, is_hole=is_hole)
    if hand is None or kind == "betting":
        return Step("betting", target, "Place your bets")
    may = order_of_play.choices(felt, rules, hand, table.limits.maximum) if kind == "decision" else ()
    if not felt.void and (unread := order_of_play.first_unread(felt)):
        text = f"Enter the unread card of {felt.name_of(unread[0])}"
        return Step("face", target, text, allowed=may, card_number=unread[1], is_hole=is_hole)
    name = felt.name_of(hand)
    if kind in ("decision", "dealer", "reveal") and order_of_play.is_insurance_open(felt, rules):
        kind = "insurance"
    elif kind == "complete" and unconfirmed:
        kind = "confirm"
    wanted = "one card for the double" if hand.double else "second card" if hand.lacks_card else "its card"
    choice = "must draw" if "hit" in may and "stand" not in may else "card or stand"
    text = {
        "deal": "Deal the hole card face down" if is_hole else f"Deal to {name}",
        "insurance": "Insurance open",
        "decision": f"{name.capitalize()}, {hand.spoken_total()}: {choice}",
        "card": f"{name.capitalize()}: {wanted}",
        "reveal": "Turn the hole card",
        "dealer": "Dealer must draw",
        "confirm": "Confirm the round",
        "complete": "Round complete",
    }[kind]
    peek = felt.phase == "offers" and felt.is_hole_hidden and allowed.dealer_peeks(felt.dealer, rules)
    total = hand.total if hand.cards else None
    return Step(kind, target, text, total, hand.is_soft, may, is_hole=is_hole, peek=peek)
