"""Stakes: who may bet what, and when. An offending bet keeps its box and its bettor's number."""

from dataclasses import replace
from decimal import ROUND_DOWN, Decimal

from table_controller.game.events import Bet, Insure, Pairs, Target
from table_controller.game.felt import Box, Felt, Hand, Wager
from table_controller.game.judging.irregularities import Findings
from table_controller.game.judging.table_state import TableState
from table_controller.game.money import format_amount
from table_controller.game.script import Entry
from table_controller.game.sheet.allowed import is_blackjack, why_insurance_is_closed

OPENING_DEAL = "the opening deal"
"""The subject of its flag, which whatever follows from a missed card then joins."""

_NO_MINIMUM, _NO_MAXIMUM = Decimal(0), Decimal("Infinity")


class Betting:
    def __init__(self, felt: Felt, table: TableState, findings: Findings) -> None:
        self._felt, self._table, self._findings = felt, table, findings

    def bettor_for(self, bet: Bet) -> int:
        """Whose bet it is: the one named, else whoever the camera stood in for, else the box's next."""
        box = self._felt.boxes.get(bet.box)
        if bet.bettor is not None or box is None:
            return bet.bettor or 1
        for bettor, wager in box.bets.items():
            if bet.amount == 0 or (isinstance(wager.entry.event, Bet) and wager.entry.event.inferred):
                return bettor
        most = self._table.rules.bettors_per_box
        following = max(box.bets) + 1
        if following <= most:
            return following
        return min(set(range(1, most + 1)) - box.bets.keys(), default=following)

    def bet(self, entry: Entry, bet: Bet) -> None:
        felt = self._felt
        box = felt.boxes.get(bet.box)
        if box and bet.inferred:
            return
        bettor = self.bettor_for(bet)
        earlier = box.bets.get(bettor) if box else None
        wager = Wager(bet.amount, entry, returned=entry.treatment == "returned")
        if felt.dealing and not self._is_taken_late(bet.box, bettor, wager, earlier, "a bet"):
            return
        if bet.amount == 0:
            self._withdraw(entry, box, bettor)
        else:
            box = box or self._open_box(bet.box)
            box.bets[bettor] = wager
            self._check_main(box, bettor, wager)
        if not felt.dealing and (earlier or (bet.box, bettor, "pairs") in felt.side_bets):
            self._check_again(bet.box)

    def pairs(self, entry: Entry, pairs: Pairs) -> None:
        if entry.treatment == "returned":
            return
        felt, place = self._felt, (pairs.box, pairs.bettor, "pairs")
        earlier, wager = felt.side_bets.get((pairs.box, pairs.bettor, "pairs")), Wager(pairs.amount, entry)
        if pairs.amount != 0:
            self._check_pairs_offered(pairs.box, pairs.bettor, wager)
        if felt.dealing and not self._is_taken_late(pairs.box, pairs.bettor, wager, earlier, "Bonus Pairs"):
            return
        if pairs.amount == 0:
            felt.side_bets = {key: other for key, other in felt.side_bets.items() if key != place}
        else:
            felt.side_bets[pairs.box, pairs.bettor, "pairs"] = wager
            self._check_pairs_limits(pairs.box, pairs.bettor, wager)
        if earlier and not felt.dealing:
            self._check_again(pairs.box)

    def insure(self, entry: Entry, insure: Insure) -> None:
        felt, findings, rules = self._felt, self._findings, self._table.rules
        if entry.treatment == "returned":
            felt.stray_insurance = True
            return
        why, cap = why_insurance_is_closed(felt, rules), None
        if why is None:
            # While insurance is open a bettor may change it, and so put right an amount that was wrong.
            wrong_insurance = "insurance_not_allowed", insure.box, insure.bettor
            findings.withdraw(lambda old: (old.code, old.box, old.bettor) == wrong_insurance)
            why, cap = self._why_not_insure(insure)
        if why:
            felt.stray_insurance = True
            message = f"{_who(insure.box, insure.bettor)} insured{_sum(insure.amount)}, but {why}"
            subject = None if felt.dealer.cards or not findings.has_subject(OPENING_DEAL) else OPENING_DEAL
            at = Target(insure.box)
            if not findings.offence(
                "insurance_not_allowed", entry, message, subject, at=at, bettor=insure.bettor, cap=cap
            ):
                return
        if insure.amount == 0:
            felt.side_bets.pop((insure.box, insure.bettor, "insurance"), None)
        else:
            felt.side_bets[insure.box, insure.bettor, "insurance"] = Wager(insure.amount, entry)

    def _why_not_insure(self, insure: Insure) -> tuple[str | None, Decimal | None]:
        rules, box = self._table.rules, self._felt.boxes.get(insure.box)
        if insure.amount == 0:
            return None, None
        if box is None or insure.bettor not in box.bets:
            return "has no main bet", None
        if is_blackjack(box.hands[0], rules) and not rules.insure_blackjack:
            return "a blackjack may not insure", None
        stake = box.bets[insure.bettor].amount
        if stake is not None and insure.amount is not None and insure.amount > stake / 2:
            half = (stake / 2).quantize(Decimal(10) ** -rules.currency_decimals, ROUND_DOWN)
            return f"half the stake is {format_amount(half)}", half
        return None, None

    def _is_taken_late(self, box: int, bettor: int, wager: Wager, earlier: Wager | None, what: str) -> bool:
        """Flag a stake that comes after the first card. A new one takes its place; a change is set aside."""
        if (earlier.amount if earlier else 0) == wager.amount:
            return False
        if wager.returned:
            return earlier is None
        verb = f"changed {what} to" if earlier else f"placed {what}{' of' if wager.amount else ''}"
        amount = "an unknown stake" if earlier and wager.amount is None else _sum(wager.amount)
        message = f"{_who(box, bettor)} {verb} {amount.strip()}".strip() + " after the first card"
        return self._offend("late_bet", box, bettor, wager, message, counts=earlier is None)

    def _open_box(self, number: int) -> Box:
        felt, hand = self._felt, Hand(number)
        box = felt.boxes[number] = Box(number, [hand])
        if felt.dealing:
            felt.line_up()
        return box

    def _withdraw(self, entry: Entry, box: Box | None, bettor: int) -> None:
        if box is None or bettor not in box.bets:
            return
        if self._felt.dealing:
            box.bets[bettor].returned = True
            return
        del box.bets[bettor]
        if (pairs := self._felt.side_bets.get((box.number, bettor, "pairs"))) and not pairs.offends:
            pairs.entry = replace(pairs.entry, line=entry.line)  # It is wrong only from this line on.
        if not box.bets:
            del self._felt.boxes[box.number]

    def _check_again(self, number: int) -> None:
        """Before the first card a box's stakes may change freely, and only the last ones are judged."""
        self._findings.withdraw(lambda old: old.box == number and isinstance(old.entry.event, Bet | Pairs))
        if box := self._felt.boxes.get(number):
            for bettor, wager in sorted(box.bets.items(), key=lambda pair: pair[1].entry.number):
                wager.offends = False
                self._check_main(box, bettor, wager)
        for (on_box, bettor, kind), wager in self._felt.side_bets.items():
            if on_box == number and kind == "pairs":
                self._check_pairs_offered(number, bettor, wager)
                self._check_pairs_limits(number, bettor, wager)

    def _check_main(self, box: Box, bettor: int, wager: Wager) -> None:
        most, limits, amount = self._table.rules.bettors_per_box, self._table.limits, wager.amount
        if wager.returned:
            return
        if bettor > most:
            message = f"Box {box.number} took a bet from bettor {bettor}; the most on a box is {most}"
            self._offend("too_many_bettors", box.number, bettor, wager, message)
        if amount is None or not (limits.minimum or limits.maximum):
            return
        minimum, room = limits.minimum or _NO_MINIMUM, limits.maximum or _NO_MAXIMUM
        for other in box.bets.values():
            if (
                other.amount
                and other.entry.number < wager.entry.number
                and not (other.offends or other.returned)
            ):
                room -= other.amount
        if amount < minimum:
            what, cap = f"under the minimum of {format_amount(minimum)}", minimum
        elif limits.maximum and amount > room:
            what, cap = f"which takes the box over its maximum of {format_amount(limits.maximum)}", room
        else:
            return
        message = f"{_who(box.number, bettor)} bet {format_amount(amount)}, {what}"
        fits = cap > 0 and minimum <= cap <= room
        cap_if_it_fits = cap if fits else None
        self._offend(
            "bet_outside_limits", box.number, bettor, wager, message, cap_if_it_fits, amount < minimum
        )

    def _check_pairs_offered(self, number: int, bettor: int, wager: Wager) -> None:
        box = self._felt.boxes.get(number)
        if not self._table.rules.pairs:
            why = "this table does not offer it"
        elif box is None or bettor not in box.bets:
            why = "has no main bet"
        else:
            return
        message = f"{_who(number, bettor)} bet{_sum(wager.amount)} on Bonus Pairs, but {why}"
        self._offend(
            "pairs_not_allowed", number, bettor, wager, message, may_be_unfinished=self._table.rules.pairs
        )

    def _check_pairs_limits(self, number: int, bettor: int, wager: Wager) -> None:
        limits, amount = self._table.pairs_limits, wager.amount
        if amount is None:
            return
        cap = min(max(amount, limits.minimum or amount), limits.maximum or _NO_MAXIMUM)
        if cap != amount:
            limit = f"{'minimum' if cap > amount else 'maximum'} is {format_amount(cap)}"
            message = f"{_who(number, bettor)} bet{_sum(amount)} on Bonus Pairs, where the {limit}"
            self._offend("bet_outside_limits", number, bettor, wager, message, cap, cap > amount)

    def _offend(
        self,
        code: str,
        box: int,
        bettor: int,
        wager: Wager,
        message: str,
        cap: Decimal | None = None,
        may_be_unfinished: bool = False,
        counts: bool = True,
    ) -> bool:
        wager.offends = True
        entry, at = wager.entry, Target(box)
        return self._findings.offence(
            code,
            entry,
            message,
            None,
            counts,
            at=at,
            bettor=bettor,
            cap=cap,
            waits_for_deal=may_be_unfinished,
        )


def _who(box: int, bettor: int) -> str:
    return f"Box {box}" if bettor == 1 else f"Bettor {bettor} on box {box}"


def _sum(amount: Decimal | None) -> str:
    return "" if amount is None else f" {format_amount(amount)}"
