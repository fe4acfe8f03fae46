"""What the cameras have found wrong with a round's chips.

These reports stand beside the round's script, never in it. They change no payout and hold none, since the
dealer needs the payouts in view to put a mispay right.
"""

from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal
from typing import TypeAlias

from table_controller.game.events import ChipReport, Target
from table_controller.game.judging.findings import Finding
from table_controller.game.judging.irregularities import CHIP_ERRORS, FOR_SURVEILLANCE
from table_controller.game.judging.table_state import TableState
from table_controller.game.money import format_amount
from table_controller.game.results import ChipMoney, Cost, Flag, Payout, Remedy
from table_controller.game.script import Entry
from table_controller.game.sheet.settlement import MINOR_UNITS

ChipFindings: TypeAlias = Mapping[int, Finding]
"""By their places in the round's log. It is replaced and never changed, so copies of a round share it."""

_HAPPENED = {
    "overpaid": "was paid too much",
    "underpaid": "was paid too little",
    "loser_paid": "lost, and was paid",
    "push_paid": "pushed, and was paid",
    "loser_left": "lost, and its stake was left",
    "winner_taken": "won, and its stake was taken",
    "push_taken": "pushed, and its stake was taken",
    "added": "had chips added after the first card",
    "taken": "had chips taken off after the first card",
    "mispay": "was not paid what was due",
    "stake_short": "has too little down for its double or split",
    "stake_differs": "does not hold the stake that was keyed",
    "bet_changed": "had its bet changed after the first card",
    "bet_touched": "had its bet handled from the players' side after the first card",
    "bet_placed_late": "had a bet put down after the first card",
}
_LABELS = {"correct_payout": "The difference has been put right", "dismiss": "Dismiss it as a false alarm"}


def with_report(found: ChipFindings, entry: Entry, report: ChipReport, table: TableState) -> ChipFindings:
    """A report takes the place of an earlier one about the same thing."""
    same = [old for old in found.values() if subject_of(report_of(old)) == subject_of(report)]
    kept = {number: old for number, old in found.items() if old not in same}
    is_silent = report.code in FOR_SURVEILLANCE or table.is_silent(report.code)
    if report.put_right and same:
        message = f"Put right. {same[0].message}"
        kept[entry.number] = replace(
            same[0], code="put_right", entry=replace(entry, event=report_of(same[0])), message=message
        )
    elif not (report.put_right or report.withdrawn):
        about = Target(report.box), report.reason
        kept[entry.number] = Finding(
            report.code, entry, _message(report), *about, silent=is_silent, dealer_id=table.dealer
        )
    return kept


def report_of(found: Finding) -> ChipReport:
    if not isinstance(found.entry.event, ChipReport):
        raise TypeError(f"{found.code} is not about chips")
    return found.entry.event


def subject_of(report: ChipReport) -> tuple[str, int, bool]:
    """Insurance lies apart from a box's other chips, and is settled apart."""
    return report.code, report.box, report.bet == "insurance"


def _message(report: ChipReport) -> str:
    what = f"The insurance of box {report.box}" if report.bet == "insurance" else f"Box {report.box}"
    message = f"{what} {_HAPPENED[report.reason or report.code]}"
    due, seen = report.due, report.seen
    if due is None or seen is None:
        return message
    difference = format_amount(abs(seen - due))
    if report.code == "mispay":
        return f"{message}: {'take' if seen > due else 'pay'} {difference} to put it right"
    if report.code == "bet_placed_late":
        return f"{message}: {difference}"
    return f"{message}: the cameras count {format_amount(seen)}, not {format_amount(due)}"


def chip_flag(flag: Flag, found: Finding, table: TableState, payouts: tuple[Payout, ...] | None) -> Flag:
    """With the money in question. A notice has no cost, since all is as it should be again."""
    report, unit = report_of(found), MINOR_UNITS[table.rules.currency_decimals]
    due, seen = (None if each is None else each.quantize(unit) for each in (report.due, report.seen))
    before_s, after_s = (None, None) if flag.code == "put_right" else (report.before_s, report.after_s)
    flag = replace(flag, chips=ChipMoney(report.bet, due, seen, before_s, after_s))
    if flag.code not in CHIP_ERRORS:
        return flag
    remedies = tuple(Remedy(action, _LABELS[action]) for action in CHIP_ERRORS[flag.code].remedies)
    return replace(flag, remedies=remedies, cost=_cost(report, due, seen, payouts))


def _cost(
    report: ChipReport, due: Decimal | None, seen: Decimal | None, payouts: tuple[Payout, ...] | None
) -> Cost:
    """One row for the whole box, since chips that touch cannot be told apart by bettor."""
    if due is None or seen is None:
        return Cost()
    if report.code != "mispay":
        # A stake that is not what it should be wins or loses at the odds of the box's first hand.
        rows = [row for row in payouts or () if (row.box, row.bet) == (report.box, report.bet)]
        if not rows:
            return Cost()
        due, seen = (due * rows[0].odds).quantize(due), (seen * rows[0].odds).quantize(seen)
    as_dealt, as_due = (Payout(report.box, 1, None, report.bet, None, Decimal(0), net) for net in (seen, due))
    return Cost((as_dealt,), (as_due,))
