"""Each card, checked as it lands. Nothing that happened is refused, and nothing is repaired.

The checks run in the order of `irregularities.ERRORS`. An offending card is set aside, and moves no turn;
the exception is a card that leaves the order of the opening deal, from which play goes on.
"""

from collections.abc import Hashable
from typing import Any

from table_controller.game.cards import HIDDEN, POINTS, Card, show_card
from table_controller.game.events import DEALER, FlagCode, Target
from table_controller.game.felt import Felt, Hand
from table_controller.game.judging import hole_card, turns
from table_controller.game.judging.findings import OPENING_DEAL
from table_controller.game.judging.phases import advance
from table_controller.game.judging.state import RoundState
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed, order_of_play

_CLOSED = {
    "void": "is void",
    "split_ace": "is a split ace and has had its one card",
    "bust": "was bust on {total}",
    "doubled": "had doubled and had its one card",
    "surrendered": "had surrendered",
    "blackjack": "has a blackjack",
    "charlie": "had won with its number of cards",
    "on_21": "was on 21",
    "stood": "had stood on {total}",
}


def lay(state: RoundState, entry: Entry, card: Card, to: Target) -> None:
    """`card` is HIDDEN if it lies face down."""
    felt = state.felt
    hand = felt.hand_at(to.box, to.hand)
    if hand is None or not felt.boxes:
        _card_to_nobody(state, entry, card, to)
        return
    if card == HIDDEN and hole_card.is_one_too_many(state, entry):
        return
    if felt.phase == "betting":
        advance(felt, "first_card")
        felt.opening = order_of_play.opening_order(felt, state.table.rules)
    if felt.opening and felt.opening[0] == hand.box:
        _give_opening_card(state, entry, card, hand, felt.opening[1:])
    elif hand is felt.dealer:
        _card_to_dealer(state, entry, card)
    else:
        _card_to_box(state, entry, card, hand)


def _card_to_nobody(state: RoundState, entry: Entry, card: Card, to: Target) -> None:
    if not state.felt.boxes:
        # It may be a burn that nobody keyed, so its face is withheld.
        message = "A card was drawn before any bet"
        state.findings.offence("card_to_empty_box", entry, message, "no bets", card_number=entry.card_number)
        return
    what = f"no hand {to.hand}" if to.box in state.felt.boxes else "no bet"
    message = f"Dealer gave {show_card(card)} to box {to.box}, which has {what}"
    _offence(state, "card_to_empty_box", entry, card, to, message, to.box)


def _card_to_box(state: RoundState, entry: Entry, card: Card, hand: Hand) -> None:
    felt, rules = state.felt, state.table.rules
    if reason := allowed.why_closed(hand, rules):
        code: FlagCode = "split_ace_extra_card" if reason == "split_ace" else "card_to_closed_hand"
        closed = _CLOSED[reason].format(total=hand.spoken_total())
        message = f"Dealer gave {show_card(card)} to {felt.name_of(hand)}, which {closed}"
        details = {} if reason == "split_ace" else {"reason": reason}
        if not _offence(
            state, code, entry, card, felt.target_of(hand), message, ("hand", hand.id), **details
        ):
            return
    may_be_dealing_in = felt.opening or (len(hand.cards) < 2 and not hand.split_from)
    if may_be_dealing_in and _is_opening_card(state, entry, card, hand):
        return
    if not _is_in_turn(state, entry, card, hand):
        return
    if hand.total == 21 and not (reason or hand.unread or hand.double == "card_due"):
        message = f"{felt.name_of(hand).capitalize()} drew {show_card(card)} on {hand.spoken_total()}"
        state.findings.report("card_on_21", entry, message, **_about(entry, card, felt.target_of(hand)))
    if hand.double:
        hand.double = "served"
    hand.add(card, entry.card_number or 0)
    if hand.box not in felt.drawn:
        felt.drawn |= {hand.box}
        felt.first_cards[hand.box] = (*felt.first_cards.get(hand.box, ()), card)
    if hand.box in felt.asked:
        place = felt.asked.index(hand.box)
        felt.asked = felt.asked[:place] + felt.asked[place + 1 :]


def _is_in_turn(state: RoundState, entry: Entry, card: Card, hand: Hand) -> bool:
    """Move the turn to the hand, and say whether its card is in play."""
    felt = state.felt
    if hand.passed and not hand.lacks_card and hole_card.was_turned_early(state, hand):
        if not hole_card.resume_boxes(state, entry, hand, card if card in POINTS else None):
            return False
        turns.give_turn(state, entry, hand)
    elif hand.passed and hand.lacks_card:
        hand.passed = "catching_up"
    elif hand.passed == "for_good":
        message = f"Dealer gave {show_card(card)} to {felt.name_of(hand)} after play had passed it"
        return _offence(
            state, "out_of_turn", entry, card, felt.target_of(hand), message, turns.going_back(state)
        )
    elif len(hand.cards) == 1:
        turns.second_card_after_split(state, entry, hand)
    elif not hand.passed:
        if entry.treatment == "set_aside" and turns.was_taken_back(state, entry, hand, show_card(card)):
            return False
        turns.give_turn(state, entry, hand)
    return True


def _card_to_dealer(state: RoundState, entry: Entry, card: Card) -> None:
    felt, rules, dealer = state.felt, state.table.rules, state.felt.dealer
    if (felt.opening or not dealer.cards or card == HIDDEN) and _is_opening_card(state, entry, card, dealer):
        return
    if entry.treatment == "set_aside" and turns.was_taken_back(state, entry, dealer, show_card(card)):
        return
    if felt.hole:
        hole_card.reveal(state, entry, None)
    turns.pass_hands(state, entry, dealer)
    advance(felt, "dealer_plays")
    if dealer.unread:
        pass  # Judged when the face is entered, and the round is refereed again.
    elif not allowed.dealer_must_draw(dealer, rules):
        stood = "was already bust" if dealer.total > 21 else f"stood at {dealer.total}"
        message = f"Dealer drew {show_card(card)} on {dealer.spoken_total()}; the hand {stood}"
        if not _offence(state, "dealer_overdraw", entry, card, DEALER, message, ("hand", dealer.id)):
            return
    elif not allowed.dealer_is_due_a_card(felt, rules) and not _may_draw_for_unseen_insurance(state):
        message = f"Dealer drew {show_card(card)} on {dealer.spoken_total()}, though no bet depended on it"
        state.findings.report("needless_draw", entry, message, **_about(entry, card, DEALER))
    dealer.add(card, entry.card_number or 0)
    felt.drawn |= {0}


def _may_draw_for_unseen_insurance(state: RoundState) -> bool:
    """Where a stake is not known, neither is the insurance beside it."""
    felt = state.felt
    unknown = any(bet.amount is None for box in felt.boxes.values() for bet in box.bets.values())
    offered = unknown and state.table.rules.insurance and allowed.shows_ace(felt.dealer)
    return len(felt.dealer.cards) == 1 and (offered or felt.stray_insurance)


# The opening deal


def _is_opening_card(state: RoundState, entry: Entry, card: Card, hand: Hand) -> bool:
    """Deal with a card that is not the next of the opening deal. False if it is a card of play."""
    felt, opening = state.felt, state.felt.opening
    due = 2 if hand.box or state.table.rules.hole_card != "none" else 1
    if felt.cards_received(hand) + opening.count(hand.box) < due:
        if hand.passed:
            hand.passed = "catching_up"
        _give_opening_card(state, entry, card, hand, opening)  # The card that it missed.
        return True
    place = opening.index(hand.box) if hand.box in opening and not hand.split_from else None
    skipped = opening[:place]
    if (missed := first_missed(felt, skipped)) and not _is_played_out_of_order(
        state, entry, card, hand, missed
    ):
        return True
    if place is None:
        felt.opening = ()
        advance(felt, "all_dealt")
        return False
    # A box that was passed over is dealt no more. The dealer still gets the other of two cards.
    still_due = tuple(box for box in opening[place + 1 :] if not box or box not in skipped)
    _give_opening_card(state, entry, card, hand, still_due)
    return True


def _is_played_out_of_order(state: RoundState, entry: Entry, card: Card, hand: Hand, missed: Hand) -> bool:
    felt = state.felt
    at, gave = felt.target_of(hand), f"Dealer gave {show_card(card)} to {felt.name_of(hand)}"
    details = {"counts": True, "belongs": felt.target_of(missed)}
    if missed is felt.dealer and order_of_play.is_hole_card_next(felt, state.table.rules):
        message = f"{gave} with no hole card dealt"
        return hole_card.flag_missing(state, entry, message, **details, **_about(entry, card, at))
    message = f"{gave}; {felt.name_of(missed)} was next"
    return _offence(state, "out_of_turn", entry, card, at, message, OPENING_DEAL, **details)


def first_missed(felt: Felt, skipped: tuple[int, ...]) -> Hand | None:
    return next((felt.first_hand(box) for box in skipped if not (box and felt.may_be_left_out(box))), None)


def _give_opening_card(
    state: RoundState, entry: Entry, card: Card, hand: Hand, still_due: tuple[int, ...]
) -> None:
    felt = state.felt
    felt.opening = still_due
    if not still_due:
        advance(felt, "all_dealt")
    if hand.box:
        hand.add(card, entry.card_number or 0)
        felt.first_cards[hand.box] = hand.cards
    else:
        hole_card.give_dealer(state, entry, card)


def admit_late_box(state: RoundState, number: int) -> None:
    """A box whose first bet came late is dealt in, if the first pass has not gone by it."""
    felt = state.felt
    order = order_of_play.opening_order(felt, state.table.rules)
    dealt = len(order) - 2 - len(felt.opening)
    if order.index(number) >= dealt and felt.opening == tuple(box for box in order if box != number)[dealt:]:
        felt.opening = order[dealt:]


def _offence(
    state: RoundState,
    code: FlagCode,
    entry: Entry,
    card: Card,
    at: Target,
    message: str,
    subject: Hashable,
    **details: Any,
) -> bool:
    return state.findings.offence(code, entry, message, subject, **_about(entry, card, at), **details)


def _about(entry: Entry, card: Card, at: Target) -> dict[str, Any]:
    return {"at": at, "card": card if card in POINTS else None, "card_number": entry.card_number}
