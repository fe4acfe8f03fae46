"""The one step: every kind of event, and who judges it."""

from collections.abc import Iterable, Mapping
from typing import assert_never

from table_controller.game import events
from table_controller.game.cards import HIDDEN, UNREAD
from table_controller.game.events import DEALER, Action, Deal
from table_controller.game.judging import betting, dealing, deciding, hole_card, reports, shoe, turns
from table_controller.game.judging.findings import Key
from table_controller.game.judging.phases import advance
from table_controller.game.judging.state import RoundState
from table_controller.game.judging.table_state import TableState
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed, order_of_play


def judged(opening: TableState, script: Iterable[Entry], answered: Mapping[Key, Action]) -> RoundState:
    """One reading of a round's script, from the top."""
    state = RoundState.opening(opening, answered)
    for entry in script:
        take(state, entry)
    return state


def take(state: RoundState, entry: Entry) -> None:  # noqa: C901
    match event := entry.event:
        case Deal():
            _deal(state, entry, event)
        case events.Stand() | events.Double() | events.Split() | events.Surrender() | events.Hit():
            deciding.decide(state, entry, event)
        case events.Bet() | events.Side() | events.Insure() | events.EvenMoney():
            betting.stake(state, entry, event)
        case events.Clear():
            _sweep(state, entry)
        case events.Reveal(card):
            hole_card.reveal(state, entry, card)
        case events.InsuranceClosed():
            state.felt.insurance_called = state.felt.dealing and not state.felt.opening
        case events.Shuffle() | events.Refill() | events.Burn() | events.BurnNext() | events.CutCard():
            shoe.tend(state, entry, event)
        case events.DealerChange(dealer):
            shoe.change_dealer(state, dealer)
        case events.SetRules() | events.Limits() | events.SetMode() | events.Silence():
            state.table.set(event)
        case events.ShoeState() | events.Player():
            state.table.set(event)
        case events.Sensed():
            reports.sensed(state, entry, event)
        case events.Paid():
            state.unchecked_payments += ((entry, event),)
        case events.Mark():
            _mark(state, event)
        case events.Confirm():
            _confirm(state)
        case events.Ruling():
            _carry_out(state, event)
        case events.Face() | events.Undo() | events.Reassign() | events.Insert() | events.Retract():
            pass  # A correction edits the script, and is never part of it.
        case events.Revise() | events.Mend() | events.RoundNumber() | events.ChipReport():
            pass
        case _:
            assert_never(event)
    if state.unchecked_payments:
        reports.check_payments(state)


def _deal(state: RoundState, entry: Entry, deal: Deal) -> None:
    felt, table, to, is_down = state.felt, state.table, deal.to, deal.down
    is_in_play = entry.treatment != "burnt" and not felt.void
    if deal.by_turn and is_in_play:
        _, hand = order_of_play.awaited(felt, table.rules)
        to = felt.target_of(hand) if hand else to
        is_down = to == DEALER and order_of_play.is_hole_card_next(felt, table.rules)
        state.placed[entry.number] = Deal(deal.card, to, down=is_down)
    # A hidden card is counted when it is turned, so that not even an alarm depends on its face.
    card = HIDDEN if is_down else deal.card
    state.cards_out[entry.card_number] = UNREAD if is_down else card
    is_possible = is_down or table.count(card)
    if not is_in_play:
        return
    if table.burns_due or felt.phase == "betting":
        shoe.check_is_ready(state, entry)
    if not is_possible and not shoe.impossible(state, entry, card if felt.boxes else None, to):
        return
    if felt.opening or felt.phase == "betting":
        state.last_opening_card = entry.number
    dealing.lay(state, entry, card, to)


def _sweep(state: RoundState, entry: Entry) -> None:
    felt, dealer, findings = state.felt, state.felt.dealer, state.findings
    if felt.is_hole_hidden and not (felt.void or felt.swept):
        hole_card.check_unturned(state, entry)
    advance(felt, "sweep")
    # The dealer's answer may yet supply what seems to be missing, so the sweep is judged after it.
    state.unjudged_sweep = entry if state.is_in_doubt else None
    if felt.void or not felt.dealing or state.unjudged_sweep:
        return
    turns.pass_hands(state, entry, dealer)
    if unread := order_of_play.first_unread(felt):
        hand, card_number = unread
        message = f"The cards were swept with a card of {felt.name_of(hand)} still unread"
        findings.report("card_unread", entry, message, at=felt.target_of(hand), card_number=card_number)
    elif allowed.dealer_is_due_a_card(felt, state.table.rules):
        due = "the hole card not turned" if felt.is_hole_hidden else "still to draw"
        message = f"The cards were swept with the dealer on {dealer.spoken_total()} and {due}"
        findings.report("dealer_stood_short", entry, message, at=DEALER)
        if findings.is_let_stand(entry, "dealer_stood_short"):
            dealer.ruled = "waived"
    if not findings.open_errors():
        # Whatever excused a missing card has been ruled on, and the card never came.
        turns.flag_incomplete(state, entry, [hand for hand in felt.hands if hand.lacks_card])


def _mark(state: RoundState, mark: events.Mark) -> None:
    state.marks = state.marks - {"weighing"} if mark.mark == "weighed" else state.marks | {mark.mark}
    if mark.mark == "needs_confirmation":
        state.marks -= {"confirmed"}
        state.gaps += (mark.gap,) if mark.gap and mark.gap not in state.gaps else ()
        state.is_in_doubt |= mark.gap not in events.ROUTINE_GAPS


def _confirm(state: RoundState) -> None:
    state.is_in_doubt = False
    state.marks = state.marks - {"needs_confirmation"} | {"confirmed"}
    if state.unjudged_sweep:
        _sweep(state, state.unjudged_sweep)


def _carry_out(state: RoundState, ruling: events.Ruling) -> None:
    """The rulings that act from their own moment on. The others have already edited the script."""
    felt = state.felt
    if ruling.action == "void_round":
        felt.void = True
        state.marks -= {"needs_confirmation"}
        state.findings.withdraw(lambda found: not found.silent)
    elif ruling.action == "finish":
        for hand in felt.hands:
            if hand.passed and hand.lacks_card:
                hand.ruled = "owed"
    elif ruling.box in felt.boxes:
        for hand in felt.hands_of(ruling.box):
            hand.ruled = "void"
        state.findings.withdraw(lambda found: found.box == ruling.box and not found.silent)
