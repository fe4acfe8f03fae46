"""What the sensors and the chip system report: cards that do not agree, and what was paid."""

from decimal import Decimal

from table_controller.game.cards import UNREAD, show_card
from table_controller.game.events import DEALER, Paid, Sensed, Target
from table_controller.game.judging.irregularities import IRREGULARITIES
from table_controller.game.judging.state import RoundState
from table_controller.game.results import Payout
from table_controller.game.script import Entry
from table_controller.game.sheet.settlement import MINOR_UNITS


def sensed(state: RoundState, entry: Entry, report: Sensed) -> None:
    is_read = report.card_number and state.cards_out.get(report.card_number, UNREAD) != UNREAD
    if (report.code == "card_lost" and is_read) or (state.felt.void and not report.silent):
        return
    at = report.at
    where = "" if at is None else " at the dealer" if at == DEALER else f" at box {at.box}"
    card = report.felt if report.felt != UNREAD else None
    message = report.detail or f"{IRREGULARITIES[report.code].title}{where}"
    if report.code == "card_mismatch" and report.shoe and card and not report.detail:
        message = f"The shoe read {show_card(report.shoe)}, but {show_card(card)} lies{where or ' there'}"
    state.findings.report(
        report.code, entry, message, at=at, card=card, card_number=report.card_number, silent=report.silent
    )


def check_payments(state: RoundState) -> None:
    """Compare what was reported as paid with what is due, once the cards and any earlier errors allow."""
    if state.marks & {"needs_confirmation", "weighing"} or (payouts := state.payouts()) is None:
        return
    if any(found.code != "wrong_payout" for found in state.holding_errors()):
        return
    unit = MINOR_UNITS[state.table.rules.currency_decimals]
    for entry, paid in state.unchecked_payments:
        rows = [payout for payout in payouts if covers(paid, payout)]
        if any(row.net is None for row in rows):
            # Whatever the stake was, a loser gains nothing and a winner loses nothing.
            units = sum((row.odds * (1 + row.doubled) for row in rows), Decimal(0))
            is_wrong, due = units.compare(0) != paid.amount.compare(0), f"{units:+} × the stake"
        else:
            net = sum((row.net for row in rows if row.net), Decimal(0)).quantize(unit)
            is_wrong, due = net != paid.amount, f"{net:+}"
        if is_wrong:
            message = (
                f"Bettor {paid.bettor} on box {paid.box} was paid {paid.amount:+.{-unit.adjusted()}f} "
                f"on the {paid.bet} bet; {due} was due"
            )
            at = Target(paid.box, paid.hand or 1)
            state.findings.report("wrong_payout", entry, message, at=at, bettor=paid.bettor)
    state.unchecked_payments = ()


def covers(paid: Paid, payout: Payout) -> bool:
    is_same_bet = (payout.box, payout.bettor, payout.bet) == (paid.box, paid.bettor, paid.bet)
    return is_same_bet and (paid.hand is None or payout.hand in (None, paid.hand))
