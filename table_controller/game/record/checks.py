"""What cannot be recorded at all: a slip of the keys, not something that happened at the table."""

from decimal import Decimal

from table_controller.game import events
from table_controller.game.errors import JustBust, Refused
from table_controller.game.events import Bet, Deal, Decision, Event, Staking, Stand
from table_controller.game.money import check_amount
from table_controller.game.record.round import Round
from table_controller.game.sheet.order_of_play import choices

MAX_EVENTS = 1000
"""In one round: seven boxes of four long hands, with every side bet and payment, come to under 500."""
MAX_MENDS = 25
"""Once cards are down. Two slips in one round take a handful."""


def check_key(event: Event, round_: Round) -> None:
    """At a live table, a decision for a hand that is not there is a slip, and is refused at once.

    In a written record nobody can key it again, and so it is flagged instead.
    """
    if isinstance(event, Decision) and round_.play.table.mode == "playing":
        _check_is_dealt(event, round_)
    felt, table = round_.play.felt, round_.play.table
    if isinstance(event, events.Hit) and (hand := felt.hand_at(event.box, event.hand)):
        if "hit" not in choices(felt, table.rules, hand, None):
            raise Refused(f"{felt.name_of(hand).capitalize()} cannot ask for a card now.")
    elif isinstance(event, events.Reveal):
        if table.mode != "playing":
            raise _not_playing(round_)
        # After a mistake the dealer may be turning a card that the referee has set aside.
        if felt.void or not (felt.hole or round_.play.findings.open_errors()):
            raise Refused("There is no hole card to turn.")


def check(event: Event, round_: Round) -> None:
    """Raise Refused, with the cause and the next step, if the round cannot take the event."""
    if len(round_.log) >= MAX_EVENTS:
        _check_room(event, round_)
    table = round_.play.table
    if type(event) is Deal:
        if table.mode != "playing":
            raise _not_playing(round_)
    elif isinstance(event, Staking):
        _check_stake(event, round_)
    elif isinstance(event, Decision):
        if table.mode != "playing":
            raise _not_playing(round_)
        _check_decision(event, round_)
    elif isinstance(event, events.Insert):
        _check_insertion(event, round_)
    elif isinstance(event, events.Mend):
        _check_mend(event, round_)
    elif not isinstance(event, events.Clear):
        _check_timing(event, round_)


def _check_insertion(insert: events.Insert, round_: Round) -> None:
    if isinstance(insert.decision, Staking):
        _check_stake(insert.decision, round_)
    elif not isinstance(insert.decision, Deal):
        _check_hand(insert.decision, round_)
        _check_bettors(insert.decision, round_)


def _check_mend(mend: events.Mend, round_: Round) -> None:
    if round_.play.felt.void:
        raise Refused(f"Round {round_.number} is void, so there is nothing to correct.")
    if isinstance(mend.correction, Staking):
        _check_stake(mend.correction, round_)
    if mend.joined:
        return
    if round_.mends.made_in_play >= MAX_MENDS:
        raise Refused(f"Round {round_.number} has had {MAX_MENDS} corrections. A supervisor must rule on it.")
    if isinstance(mend.correction, events.Insert):
        _check_insertion(mend.correction, round_)


def _check_room(event: Event, round_: Round) -> None:
    """A round that is full can still be ended and ruled on."""
    may_follow = isinstance(event, events.Ruling) and len(round_.log) < 2 * MAX_EVENTS
    if not (may_follow or isinstance(event, events.Clear)):
        raise Refused(f"Round {round_.number} has reached {MAX_EVENTS} events. End it with clear.")


def _not_playing(round_: Round) -> Refused:
    return Refused(f"The table is {round_.play.table.mode}. Open it for play first.")


def _check_stake(stake: Staking, round_: Round) -> None:
    table = round_.play.table
    if table.mode == "closed" and not round_.ended:
        raise _not_playing(round_)
    if stake.box > table.rules.boxes:
        raise Refused(f"There is no box {stake.box}: the table has {table.rules.boxes}.")
    if not isinstance(stake, events.EvenMoney):
        _check_decimals(stake.amount, round_)
    if isinstance(stake, Bet) and stake.amount == 0 and stake.bettor is None:
        box = round_.play.felt.boxes.get(stake.box)
        if box is None:
            raise Refused(f"A stake of 0 withdraws a bet, and box {stake.box} has none.")
        if len(box.bets) > 1:
            raise Refused(f"Say which bettor on box {stake.box} withdraws, as in {stake.box}/2.")


def _check_decimals(amount: Decimal | None, round_: Round) -> None:
    decimals = round_.play.table.rules.currency_decimals
    if amount is not None and decimals < 2:
        try:
            check_amount(amount, decimals)
        except ValueError as error:
            raise Refused(f"{str(error).capitalize()}.") from None


def _check_decision(decision: Decision, round_: Round) -> None:
    if not isinstance(decision, (Stand, events.Hit)):
        _check_bettors(decision, round_)
        return
    felt = round_.play.felt
    hand = felt.hand_at(decision.box, decision.hand)
    if not (hand and hand.cards):
        _check_is_dealt(decision, round_)  # A stand stakes nothing, so it breaks no rule that could flag it.
    if isinstance(decision, events.Hit):
        return
    if not (hand and hand.total > 21 and hand.card_numbers[-1] == round_.cards_dealt):
        return
    # On a box with an open error, the referee's hand may not be the one that the dealer sees.
    is_in_doubt = any(found.box == decision.box for found in round_.play.holding_errors())
    if not (decision.inferred or is_in_doubt):
        raise JustBust(
            f"{felt.name_of(hand).capitalize()} has just bust on {hand.total}. "
            "Was that card meant for the next hand? If so, give it to that hand."
        )


def _check_is_dealt(decision: Decision, round_: Round) -> None:
    if not round_.cards_dealt:
        raise Refused("No card has been dealt yet, so there is no hand to decide on.")
    _check_hand(decision, round_)


def _check_hand(decision: Decision, round_: Round) -> None:
    felt = round_.play.felt
    box = felt.boxes.get(decision.box)
    # After a mistake the dealer may be playing a hand that the referee has set aside.
    if (
        box is None or not felt.hand_at(decision.box, decision.hand)
    ) and not round_.play.findings.open_errors():
        what = f"no hand {decision.hand}" if box else "no bet"
        raise Refused(f"Box {decision.box} has {what}. Check the box and the hand.")


def _check_bettors(decision: Decision, round_: Round) -> None:
    box = round_.play.felt.boxes.get(decision.box)
    if isinstance(decision, events.Double):
        _check_decimals(decision.amount, round_)
    if box and not isinstance(decision, Stand | events.Hit) and decision.without:
        if strangers := set(decision.without) - box.bets.keys():
            raise Refused(f"Box {box.number} has no bettor {min(strangers)}. Check who stays out.")
        if box.bets.keys() <= set(decision.without):
            raise Refused(f"Every bettor on box {box.number} stays out. At least one must take part.")


def _check_timing(event: Event, round_: Round) -> None:
    play = round_.play
    match event:
        case events.SetRules() | events.RoundNumber() | events.ShoeState() if play.felt.dealing:
            raise Refused("That can change only between rounds. Finish or clear this round first.")
        case events.SetMode(mode) if mode not in ("playing", "paused") and play.felt.dealing:
            raise Refused("A round is being dealt. Finish or clear it first, or pause the table.")
        case events.Limits(bet=bet) if bet not in ("main", "pairs", *play.table.rules.offered):
            raise Refused(f"The rules offer no side bet {bet!r}, so it has no limits.")
        case events.Confirm() if not round_.awaits_confirmation:
            raise Refused(f"Round {round_.number} is not waiting for confirmation.")
        case events.Paid() | events.ChipReport() | events.Ruling() if not (
            round_.has_begun or play.findings.all
        ):
            raise Refused(f"Round {round_.number} has not begun.")
        case events.Ruling(by=by) if not by.strip():
            raise Refused("A ruling must say who made it.")
        case events.Sensed(card_number=int(number)) if number > round_.cards_dealt:
            raise Refused(f"Round {round_.number} has no card number {number}.")
