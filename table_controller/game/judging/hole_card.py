"""The hole card, from its deal to its turning. Nothing here looks at its face while it is hidden."""

from typing import Any

from table_controller.game.cards import HIDDEN, UNREAD, Card, show_card
from table_controller.game.events import DEALER, Deal
from table_controller.game.felt import Hand, HoleCard
from table_controller.game.judging import shoe, turns
from table_controller.game.judging.findings import OPENING_DEAL
from table_controller.game.judging.phases import advance
from table_controller.game.judging.state import RoundState
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed
from table_controller.game.sheet.settlement import settle

_EXPOSURE = "the hole card"


def is_one_too_many(state: RoundState, entry: Entry) -> bool:
    """Flag a face-down card that the game has no place for. It is set aside unseen."""
    felt = state.felt
    if state.table.rules.hole_card == "none":
        why = "this game has no hole card"
    elif felt.hole or len(felt.dealer.cards) > 1:
        why = "the dealer had one already" if felt.hole else "the dealer had two cards"
    else:
        return False
    message = f"A card was dealt face down, but {why}"
    state.findings.offence("extra_hole_card", entry, message, at=DEALER, card_number=entry.card_number)
    return True


def give_dealer(state: RoundState, entry: Entry, card: Card) -> None:
    """One of the dealer's opening cards. Either may be the hidden one, but one must be."""
    felt, rules, number = state.felt, state.table.rules, entry.card_number or 0
    if card == HIDDEN and isinstance(entry.event, Deal):
        felt.hole = HoleCard(entry.event.card, number, len(felt.dealer.cards) + 1)
        return
    felt.dealer.add(card, number)
    if len(felt.dealer.cards) == 2 and felt.hole is None and rules.hole_card != "none":
        index = 0 if rules.hole_card_dealt == "first" and entry.treatment != "allowed" else 1
        shown, number = felt.dealer.cards[index], felt.dealer.card_numbers[index]
        felt.hole = HoleCard(shown, number, index + 1, turned=True)
        if entry.treatment != "allowed":
            message = f"The hole card, {show_card(shown)}, was dealt face up"
            about: dict[str, Any] = {"at": DEALER, "card": shown, "card_number": number}
            state.findings.report("hole_card_exposed", entry, message, **about)
    if felt.hole and felt.dealer.card_numbers[0] == felt.hole.card_number:
        # It was seen too soon, but insurance and side bets still go by the upcard, which comes first.
        felt.dealer.add(*felt.dealer.take_card(0))


def reveal(state: RoundState, entry: Entry, seen: Card | None) -> None:
    """`seen` is the face that lies there, if somebody other than the shoe has read it."""
    felt = state.felt
    if felt.void or not felt.dealing:
        return
    if felt.hole is None:
        if felt.opening and state.table.rules.hole_card != "none":
            flag_missing(state, entry, "A hole card was turned, but none had been dealt")
            if felt.opening == (0,) and felt.dealer.cards:
                felt.opening = ()
                advance(felt, "all_dealt")
        return
    if any(not (box and felt.may_be_left_out(box)) for box in felt.opening):
        message = "The hole card was turned before the deal was finished"
        state.findings.report("hole_card_exposed", entry, message, at=DEALER)
        turn_over(state, entry, seen)
        return
    felt.opening = ()
    if felt.phase != "dealer":
        felt.passed_by_reveal = tuple(hand.id for hand in felt.hands if not hand.passed)
    turn_over(state, entry, seen)
    turns.pass_hands(state, entry, felt.dealer)
    advance(felt, "dealer_plays")
    felt.drawn |= {0}


def turn_over(state: RoundState, entry: Entry, seen: Card | None = None) -> None:
    felt, rules, findings, hole = state.felt, state.table.rules, state.findings, state.felt.hole
    if hole is None or hole.turned:
        return
    card = seen if hole.card == UNREAD and seen else hole.card
    felt.hole = hole._replace(turned=True)
    felt.dealer.add(card, hole.card_number)
    state.cards_out[hole.card_number] = card
    if not state.table.count(card):
        shoe.impossible(
            state,
            Entry(entry.number, entry.event, entry.line, hole.card_number, entry.treatment),
            card,
            DEALER,
        )
    if seen and seen not in (card, UNREAD):
        message = f"The shoe read {show_card(card)} for the hole, but {show_card(seen)} was turned"
        findings.report(
            "hole_card_mismatch", entry, message, at=DEALER, card=seen, card_number=hole.card_number
        )
    if felt.phase == "boxes" and allowed.peek_ends_round(felt, rules):
        _flag_missed_peek(state, entry)


def check_unturned(state: RoundState, entry: Entry) -> None:
    """The cards are swept on the word of the peek. It is looked at only if money was settled wrongly."""
    felt, rules = state.felt, state.table.rules
    if not allowed.dealer_peeks(felt.dealer, rules) or allowed.dealer_must_show(felt, rules) != "blackjack":
        return
    turned = state.fork()
    turn_over(turned, entry)
    if allowed.peek_ends_round(turned.felt, rules) and settle(turned.felt, rules) != settle(felt, rules):
        advance(felt, "box_plays")
        turn_over(state, entry)


def _flag_missed_peek(state: RoundState, entry: Entry) -> None:
    message = "Play went on although the dealer had a blackjack, which the peek should have found"
    state.findings.report("peek_missed", entry, message, at=DEALER)


def flag_missing(state: RoundState, entry: Entry, message: str, **details: Any) -> bool:
    """Returns whether the card or decision that came in its place is in play."""
    return state.findings.offence(
        "hole_card_missing", entry, message, OPENING_DEAL, **{"at": DEALER, **details}
    )


def was_turned_early(state: RoundState, hand: Hand) -> bool:
    """Only the turning of the hole card said that this hand had stood, and the dealer has not drawn since."""
    felt = state.felt
    return hand.id in felt.passed_by_reveal and len(felt.dealer.cards) == 2 and not hand.call


def resume_boxes(state: RoundState, entry: Entry, hand: Hand, card: Card | None = None) -> bool:
    """A box plays on with the hole card face up. Returns whether its card or decision is in play."""
    felt, findings = state.felt, state.findings
    # Those hands had not stood, so they broke no rule by standing.
    findings.withdraw(lambda found: found.code == "stand_not_allowed" and not found.offenders)
    message = f"The hole card was turned before {felt.name_of(hand)} had played"
    about = {"at": DEALER, "card": card, "card_number": entry.card_number}
    if not findings.offence("hole_card_exposed", entry, message, _EXPOSURE, counts=True, **about):
        return False
    for other in felt.hands:
        if other.id in felt.passed_by_reveal:
            other.passed = None
    felt.passed_by_reveal, felt.in_turn, felt.drawn = (), None, felt.drawn - {0}
    advance(felt, "boxes_resume")
    return True
