"""The life of the shoe: shuffles, burns, the cut card, and copies that it cannot have held."""

from collections import Counter

from table_controller.game import events
from table_controller.game.cards import UNREAD, Card, show_card
from table_controller.game.events import Target
from table_controller.game.judging.state import RoundState
from table_controller.game.script import Entry

ShoeEvent = events.Shuffle | events.Refill | events.Burn | events.BurnNext | events.CutCard


def tend(state: RoundState, entry: Entry, event: ShoeEvent) -> None:
    table = state.table
    match event:
        case events.Shuffle(late):
            if not late:
                _check_shuffle_is_due(state, entry)
            table.shuffle()
            table.burns_due = 0 if late else table.rules.burn_cards
        case events.Refill():
            table.seen = dict(Counter(state.cards_out.values()))
            table.cut, table.burns_due = True, table.rules.burn_cards
        case events.Burn(card):
            table.burns_due = max(table.burns_due - 1, 0)
            if not table.count(card or UNREAD) and not state.felt.void:
                impossible(state, entry, None)
        case events.BurnNext():
            table.burns_due = max(table.burns_due, 1)
        case events.CutCard():
            table.cut = table.uses_cut_card = True


def check_is_ready(state: RoundState, entry: Entry) -> None:
    table, felt = state.table, state.felt
    if not felt.boxes:
        return
    if table.burns_due:
        table.burns_due = 0
        state.findings.report("burn_missed", entry, "A card was dealt while a burn was due")
    if table.cut and not felt.dealing and not table.rules.continuous_shuffler:
        state.findings.report("after_cut_card", entry, "The round began when a shuffle was due")


def impossible(state: RoundState, entry: Entry, face_up: Card | None, to: Target | None = None) -> bool:
    """Flag one copy too many, and say whether the card is in play."""
    what = show_card(face_up) if face_up else "a card that was drawn face down"
    message = f"The shoe cannot have held {what}: stop and change the cards, unless a shuffle went unkeyed"
    at = to if face_up else None
    return state.findings.offence(
        "impossible_card", entry, message, counts=True, at=at, card=face_up, card_number=entry.card_number
    )


def _check_shuffle_is_due(state: RoundState, entry: Entry) -> None:
    table, report = state.table, state.findings.report
    if table.rules.continuous_shuffler:
        return
    if state.felt.dealing:
        report("early_shuffle", entry, "The cards were shuffled in the middle of a round")
    elif table.uses_cut_card and not table.cut and sum(table.seen.values()) > table.rules.burn_cards:
        report("early_shuffle", entry, "The cards were shuffled before the cut card came out")


def change_dealer(state: RoundState, dealer: str) -> None:
    """Any dealer but the table's first burns the house's number of cards. An empty id signs out."""
    table = state.table
    if dealer and table.dealer not in (None, dealer):
        burns = table.rules.burn_cards_on_dealer_change
        if state.felt.dealing and not state.is_over():
            table.burns_after_round = burns  # The next card is still a player's.
        else:
            table.burns_due = max(table.burns_due, burns)
    if dealer or table.dealer is not None:
        table.dealer = dealer
    if not (state.felt.dealing and state.dealer_id):
        state.dealer_id = table.dealer
    elif dealer:
        state.relief_dealers += (dealer,)
