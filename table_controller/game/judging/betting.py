"""Stakes: who may bet what, and when. An offending bet keeps its box and its bettor's number."""

from bisect import insort
from dataclasses import replace
from decimal import Decimal
from operator import attrgetter

from table_controller.game.events import Bet, EvenMoney, FlagCode, Insure, Side, Staking, Target, is_counted
from table_controller.game.felt import Box, Felt, Hand, Seat, Wager
from table_controller.game.judging.dealing import admit_late_box
from table_controller.game.judging.findings import OPENING_DEAL
from table_controller.game.judging.state import RoundState
from table_controller.game.money import format_amount
from table_controller.game.script import Entry
from table_controller.game.sheet import allowed
from table_controller.game.sheet.side_bets import title_of

_BOX_OF = attrgetter("box")
_NO_MINIMUM, _NO_MAXIMUM = Decimal(0), Decimal("Infinity")


def stake(state: RoundState, entry: Entry, event: Staking) -> None:
    if state.felt.void:
        return
    if not isinstance(event, EvenMoney) and event.counted:
        _counted(state, entry, event)
    elif isinstance(event, Bet):
        _bet(state, entry, event)
    elif isinstance(event, Side):
        _side_bet(state, entry, event)
    elif isinstance(event, Insure):
        _insure(state, entry, event)
    else:
        _even_money(state, entry, event)


def bettor_for(state: RoundState, bet: Bet) -> int:
    """Whose bet it is: the one named, else whoever the camera stood in for, else the box's next."""
    box = state.felt.boxes.get(bet.box)
    if bet.bettor is not None or box is None:
        return bet.bettor or 1
    for bettor, wager in box.bets.items():
        if bet.amount == 0 or getattr(wager.entry.event, "inferred", False) or is_counted(wager.entry.event):
            return bettor
    most = state.table.rules.bettors_per_box
    following = max(box.bets) + 1
    if following <= most:
        return following
    return min(set(range(1, most + 1)) - box.bets.keys(), default=following)


def _counted(state: RoundState, entry: Entry, stake: Bet | Side | Insure) -> None:
    """It was down in time, whenever the camera said so. The limits hold for it as for any other."""
    felt, bettor = state.felt, stake.bettor or 1
    kind = stake.name if isinstance(stake, Side) else "main" if isinstance(stake, Bet) else "insurance"
    seat, box = (stake.box, bettor, kind), felt.boxes.get(stake.box)
    if box is None or not felt.dealing or (kind != "main" and bettor not in box.bets):
        return
    earlier = box.bets.get(bettor) if kind == "main" else felt.side_bets.get(seat)
    if earlier and not is_counted(earlier.entry.event) and (earlier.amount is not None or earlier.offends):
        return
    state.findings.withdraw(lambda old: earlier is not None and old.entry is earlier.entry)
    wager = Wager(stake.amount, entry, entry.treatment == "returned")
    if kind == "main" and stake.amount == 0:
        _withdraw(felt, entry, stake.box, bettor)
    elif kind == "main":
        _put_main(felt, stake.box, bettor, wager)
        _check_main(state, stake.box, bettor, wager)
    elif wager.returned or stake.amount == 0:
        _put_side(felt, seat, Wager(Decimal(0), entry))
    elif kind == "insurance":
        if state.table.rules.insurance and allowed.shows_ace(felt.dealer):
            _take_insurance(state, entry, seat, stake.amount, None)
    elif kind in state.table.rules.offered:
        _put_side(felt, seat, wager)
        _check_side_limits(state, seat, wager)


# Main bets


def _bet(state: RoundState, entry: Entry, bet: Bet) -> None:
    felt = state.felt
    box = felt.boxes.get(bet.box)
    if box and bet.inferred:
        return
    bettor, is_late = bettor_for(state, bet), felt.dealing and not bet.inferred
    earlier = box.bets.get(bettor) if box else None
    wager = Wager(bet.amount, entry, entry.treatment == "returned")
    if is_late:
        if not _is_taken_late(state, (bet.box, bettor, "main"), wager, earlier, "a bet"):
            return
        wager = wager._replace(offends=not wager.returned)
    if bet.amount == 0:
        _withdraw(felt, entry, bet.box, bettor)
    else:
        _put_main(felt, bet.box, bettor, wager)
        _check_main(state, bet.box, bettor, wager)
    has_side_bet = felt.side_bets and any(seat[:2] == (bet.box, bettor) for seat in felt.side_bets)
    if not is_late and (earlier or has_side_bet):
        _check_again(state, bet.box)
    if felt.opening and box is None and bet.box in felt.boxes:
        admit_late_box(state, bet.box)


def _put_main(felt: Felt, number: int, bettor: int, wager: Wager) -> None:
    if box := felt.boxes.get(number):
        felt.boxes[number] = box._replace(bets={**box.bets, bettor: wager})
    else:
        felt.boxes[number] = Box(number, {bettor: wager})
        insort(felt.hands, Hand(number, number), key=_BOX_OF)


def _withdraw(felt: Felt, entry: Entry, number: int, bettor: int) -> None:
    box = felt.boxes.get(number)
    if box is None or bettor not in box.bets:
        return
    if felt.dealing:
        _put_main(felt, number, bettor, box.bets[bettor]._replace(returned=True))
        return
    for seat, wager in felt.side_bets.items():
        if seat[:2] == (number, bettor) and not wager.offends:
            # The side bet is wrong only from this line on.
            _put_side(felt, seat, wager._replace(entry=replace(wager.entry, line=entry.line)))
    if staying := {other: wager for other, wager in box.bets.items() if other != bettor}:
        felt.boxes[number] = box._replace(bets=staying)
    else:
        del felt.boxes[number]
        felt.hands = [hand for hand in felt.hands if hand.box != number]


def _check_main(state: RoundState, number: int, bettor: int, wager: Wager) -> None:
    most, limits, amount = state.table.rules.bettors_per_box, state.table.limits, wager.amount
    seat = (number, bettor, "main")
    if wager.returned:
        return
    if bettor > most:
        message = f"Box {number} took a bet from bettor {bettor}; the most on a box is {most}"
        _offend(state, "too_many_bettors", seat, wager, message)
    if amount is None or not (limits.minimum or limits.maximum):
        return
    minimum, room = limits.minimum or _NO_MINIMUM, limits.maximum or _NO_MAXIMUM
    for other in state.felt.boxes[number].bets.values():
        if other.amount and other.entry.number < wager.entry.number and not (other.offends or other.returned):
            room -= other.amount
    if amount < minimum:
        what, cap = f"under the minimum of {format_amount(minimum)}", minimum
    elif limits.maximum and amount > room:
        what, cap = f"which takes the box over its maximum of {format_amount(limits.maximum)}", room
    else:
        return
    message = f"{_who(seat)} bet {format_amount(amount)}, {what}"
    fits = cap > 0 and minimum <= cap <= room
    _offend(state, "bet_outside_limits", seat, wager, message, cap if fits else None, amount < minimum)


def _check_again(state: RoundState, number: int) -> None:
    """Before the first card a box's stakes may change freely, and only the last ones are judged."""
    felt = state.felt
    state.findings.withdraw(lambda old: old.box == number and isinstance(old.entry.event, Bet | Side))
    if box := felt.boxes.get(number):
        for bettor, wager in sorted(box.bets.items(), key=lambda pair: pair[1].entry.number):
            _put_main(felt, number, bettor, wager._replace(offends=False))
            _check_main(state, number, bettor, wager)
    for seat, wager in felt.side_bets.items():
        if seat[0] == number and seat[2] != "insurance":
            _check_is_offered(state, seat, wager)
            _check_side_limits(state, seat, wager)


# Side bets


def _side_bet(state: RoundState, entry: Entry, bet: Side) -> None:
    if entry.treatment == "returned":
        return
    felt, seat = state.felt, (bet.box, bet.bettor, bet.name)
    earlier, wager = felt.side_bets.get(seat), Wager(bet.amount, entry)
    is_offered = bet.amount == 0 or _check_is_offered(state, seat, wager)
    if felt.dealing and not _is_taken_late(
        state, seat, wager, earlier, title_of(bet.name, state.table.rules)
    ):
        return
    _put_side(felt, seat, wager._replace(offends=not is_offered or felt.dealing))
    if bet.amount != 0:
        _check_side_limits(state, seat, wager)
    if earlier and not felt.dealing:
        _check_again(state, bet.box)


def _put_side(felt: Felt, seat: Seat, wager: Wager) -> None:
    """An amount of 0 takes the stake off."""
    stakes = {**felt.side_bets, seat: wager}
    felt.side_bets = {place: each for place, each in stakes.items() if each.amount != 0}


def _check_is_offered(state: RoundState, seat: Seat, wager: Wager) -> bool:
    (number, bettor, name), rules = seat, state.table.rules
    box, is_offered = state.felt.boxes.get(number), name in rules.offered
    if is_offered and box is not None and bettor in box.bets:
        return True
    why = "has no main bet" if is_offered else "this table does not offer it"
    message = f"{_who(seat)} bet{_sum(wager.amount)} on {title_of(name, rules)}, but {why}"
    code: FlagCode = "pairs_not_allowed" if name == "pairs" else "side_bet_not_allowed"
    _offend(state, code, seat, wager, message, may_be_unfinished=is_offered)
    return False


def _check_side_limits(state: RoundState, seat: Seat, wager: Wager) -> None:
    limits, amount = state.table.limits_of(seat[2]), wager.amount
    if amount is None:
        return
    cap = min(max(amount, limits.minimum or amount), limits.maximum or _NO_MAXIMUM)
    if cap != amount:
        limit = f"{'minimum' if cap > amount else 'maximum'} is {format_amount(cap)}"
        message = (
            f"{_who(seat)} bet{_sum(amount)} on {title_of(seat[2], state.table.rules)}, where the {limit}"
        )
        _offend(state, "bet_outside_limits", seat, wager, message, cap, cap > amount)


# Insurance and even money


def _insure(state: RoundState, entry: Entry, insure: Insure) -> None:
    if entry.treatment == "returned":
        state.felt.stray_insurance = True
        return
    why = allowed.why_insurance_is_closed(state.felt, state.table.rules)
    _take_insurance(state, entry, (insure.box, insure.bettor, "insurance"), insure.amount, why)


def _take_insurance(
    state: RoundState, entry: Entry, seat: Seat, amount: Decimal | None, why: str | None
) -> None:
    """`why` says why it is too early or too late, if it is."""
    felt, findings, (box, bettor, _), cap = state.felt, state.findings, seat, None
    if why is None:
        # While insurance is open a bettor may change it, and so put right an amount that was wrong.
        findings.withdraw(lambda old: (old.code, old.box, old.bettor) == ("insurance_not_allowed", *seat[:2]))
        if amount != 0:
            why, cap = allowed.why_not_insure(felt, state.table.rules, box, bettor, amount)
    if why:
        felt.stray_insurance = True
        message = f"{_who(seat)} insured{_sum(amount)}, but {why}"
        subject = None if felt.dealer.cards or not findings.has_subject(OPENING_DEAL) else OPENING_DEAL
        about = {"at": Target(box), "bettor": bettor, "cap": cap}
        if not findings.offence("insurance_not_allowed", entry, message, subject, False, **about):
            return
    _put_side(felt, seat, Wager(amount, entry))


def _even_money(state: RoundState, entry: Entry, taken: EvenMoney) -> None:
    felt = state.felt
    if entry.treatment == "returned":
        return
    if taken.withdrawn and not allowed.why_insurance_is_closed(felt, state.table.rules):
        if box := felt.boxes.get(taken.box):
            felt.boxes[taken.box] = box._replace(took_even_money=box.took_even_money - {taken.bettor})
        return
    if why := allowed.why_not_even_money(felt, state.table.rules, taken.box, taken.bettor):
        message = f"{_who((taken.box, taken.bettor, 'main'))} took even money, but {why}"
        about = {"at": Target(taken.box), "bettor": taken.bettor}
        if not state.findings.offence("even_money_not_allowed", entry, message, None, False, **about):
            return
    if box := felt.boxes.get(taken.box):
        felt.boxes[taken.box] = box._replace(took_even_money=box.took_even_money | {taken.bettor})


# Offences


def _is_taken_late(state: RoundState, seat: Seat, wager: Wager, earlier: Wager | None, what: str) -> bool:
    """Flag a stake that comes after the first card. A new one takes its place; a change is set aside."""
    if (earlier.amount if earlier else 0) == wager.amount:
        return False
    if wager.returned:
        return earlier is None
    verb = f"changed {what} to" if earlier else f"placed {what}{' of' if wager.amount else ''}"
    amount = "an unknown stake" if earlier and wager.amount is None else _sum(wager.amount)
    message = f"{_who(seat)} {verb} {amount.strip()}".strip() + " after the first card"
    about = {"at": Target(seat[0]), "bettor": seat[1]}
    return state.findings.offence("late_bet", wager.entry, message, None, earlier is None, **about)


def _offend(
    state: RoundState,
    code: FlagCode,
    seat: Seat,
    wager: Wager,
    message: str,
    cap: Decimal | None = None,
    may_be_unfinished: bool = False,
) -> None:
    felt, (number, bettor, kind) = state.felt, seat
    if kind == "main":
        _put_main(felt, number, bettor, wager._replace(offends=True))
    elif seat in felt.side_bets and felt.side_bets[seat].entry is wager.entry:
        _put_side(felt, seat, wager._replace(offends=True))
    about = {"at": Target(number), "bettor": bettor, "cap": cap, "waits_for_deal": may_be_unfinished}
    state.findings.offence(code, wager.entry, message, None, True, **about)


def _who(seat: Seat) -> str:
    box, bettor, _ = seat
    return f"Box {box}" if bettor == 1 else f"Bettor {bettor} on box {box}"


def _sum(amount: Decimal | None) -> str:
    return "" if amount is None else f" {format_amount(amount)}"
