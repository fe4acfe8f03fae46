"""The game events that a command stands for."""

from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal

from table_controller.bus import command as commands
from table_controller.bus.command import Command, Destination, OneStake
from table_controller.game import events
from table_controller.game.cards import UNREAD, Card, parse_card
from table_controller.game.errors import Refused
from table_controller.game.events import Event, Mend
from table_controller.game.money import parse_amount
from table_controller.game.record import mending
from table_controller.game.record.outline import fingerprint
from table_controller.game.record.referee import Referee
from table_controller.game.record.round import Round
from table_controller.game.sheet.rules import preset

_PLAIN: dict[str, Event] = {
    "insurance": events.InsuranceClosed(),
    "reveal": events.Reveal(),
    "clear": events.Clear(),
    "shuffle": events.Shuffle(),
    "burn": events.BurnNext(),
    "cut": events.CutCard(),
    "refill": events.Refill(),
    "sign_out": events.DealerChange(""),
}


def round_of(command: Command, referee: Referee) -> Round:
    """The round that a confirmation or a correction is about. Raises Refused if it is not kept."""
    if command.round is not None and names_any_round(command):
        return referee.kept(command.round)
    if isinstance(command, commands.Confirm):
        return referee.kept(max(referee.unconfirmed, default=referee.round))
    if isinstance(command, commands.Face) and not referee.cards_dealt and referee.last_ended:
        return referee.kept(referee.last_ended)
    return referee.kept(referee.round)


def names_any_round(command: Command) -> bool:
    """Its `round` may be an earlier one. In any other command, `round` guards against coming late."""
    about_a_round = (
        commands.Correction | commands.Ruling | commands.Paid | commands.Confirm | commands.Acknowledge
    )
    return isinstance(command, about_a_round) or getattr(command, "earlier", False)


def events_of(command: Command, by: str, referee: Referee) -> list[Event]:
    """`by` is the id of the person who gave it. Raises Refused if a field is unreadable or does not fit."""
    try:
        keyed = _events(command, by, referee)
    except ValueError as error:
        message = str(error)
        raise Refused(f"{message[0].upper()}{message[1:].rstrip('.')}.") from None
    author = by or referee.dealer or ""
    return [replace(event, by=author) if isinstance(event, Mend) else event for event in keyed]


def _events(command: Command, by: str, referee: Referee) -> list[Event]:
    match command:
        case commands.Seated() | commands.Stakes():
            return _staking(command, round_of(command, referee))
        case commands.Stand() | commands.Decide() | commands.Double():
            return [_decision(command.do, command)]
        case commands.Correction() | commands.Undo():
            return _correction(command, referee, round_of(command, referee))
        case commands.Confirm():
            return [_confirmation(command, round_of(command, referee))]
        case commands.Paid(box=box, bettor=bettor, bet=bet, hand=hand):
            text = str(command.amount).strip()
            net = -parse_amount(text[1:]) if text.startswith("-") else parse_amount(text)
            return [events.Paid(box, net, bettor, bet, hand, command.round)]
        case commands.SetMode(mode=mode):
            return [events.SetMode(mode)]
        case commands.SetRules(rules=rules):
            return [events.SetRules(preset(rules))]
        case commands.SetLimits():
            return [_limits(command, referee)]
        case commands.Ruling():
            return [_ruling(command, by)]
    return [events.DealerChange(by) if command.do == "dealer" else _PLAIN[command.do]]


def _amount(text: str | int | None) -> Decimal | None:
    return None if text is None else parse_amount(str(text))


def _target(place: Destination) -> events.Target:
    return events.Target(place.box, place.hand)


def _face(text: str) -> Card:
    if (card := parse_card(text)) == UNREAD:
        raise Refused("Give the card's rank and suit.")
    return card


def _opening_bets(stakes: Sequence[OneStake], in_time: bool = False) -> list[events.Staking]:
    # A box's bettors are taken in order, and a side bet needs its main bet down.
    ordered = sorted(stakes, key=lambda stake: (stake.bet != "main", stake.box, stake.bettor))
    return [_opening_bet(each.bet, each.box, each.bettor, each.amount, in_time) for each in ordered]


def _opening_bet(
    name: str, box: int, bettor: int | None, amount: str | int | None, in_time: bool, late: bool = False
) -> events.Bet | events.Side:
    if name == "main":
        return events.Bet(box, _amount(amount), bettor, in_time, late=late)
    if name == "insurance":
        raise Refused("Insurance comes after the deal. Key it with `insure`.")
    return events.Side(box, _amount(amount), bettor or 1, in_time, late, name=name)


def _stakes_of(command: Command) -> list[events.Staking]:
    match command:
        case commands.Stakes():
            return _opening_bets(command.stakes, command.in_time)
        case commands.Seated(earlier=True, in_time=False):
            raise Refused("A stake for a round that has ended needs `in_time`.")
        case commands.EvenMoney(box=box, bettor=bettor):
            return [events.EvenMoney(box, bettor or 1, command.in_time, command.withdrawn)]
        case commands.Stake(do="insure", box=box, bettor=bettor):
            return [events.Insure(box, _amount(command.amount), bettor or 1, command.in_time)]
        case commands.Stake() | commands.SideBet():
            name = command.bet if isinstance(command, commands.SideBet) else command.do.replace("bet", "main")
            return [
                _opening_bet(name, command.box, command.bettor, command.amount, command.in_time, command.late)
            ]
    return []


def _staking(command: commands.Seated | commands.Stakes, round_: Round) -> list[Event]:
    stakes = _stakes_of(command)
    first, *others = stakes
    opens_next = round_.play.is_over() and isinstance(first, events.Bet | events.Side) and not first.in_time
    if not opens_next and (round_.ended or any(mending.is_correction(stake, round_) for stake in stakes)):
        return [Mend(stake, round_.number, joined=index > 0) for index, stake in enumerate(stakes)]
    joined = [replace(each, joined=True) for each in others if isinstance(each, events.Bet | events.Side)]
    # A round that was voided before its first card is not ended by a bet, as other rounds are.
    needs_clearing = opens_next and not (round_.cards_dealt or getattr(command, "late", False))
    return [*[events.Clear()] * needs_clearing, first, *joined]


def _decision(verb: str, command: Command) -> events.Decision:
    """Each command has only the fields that its verb uses."""
    given = command.model_dump()
    box, hand, without = given["box"], given["hand"] or 1, given.get("without", ())
    if (without and verb in ("stand", "hit")) or (given.get("amount") is not None and verb != "double"):
        raise Refused(f"A {verb} takes no `{'without' if without else 'amount'}`.")
    if verb == "double":
        return events.Double(box, hand, without, amount=_amount(given.get("amount")))
    if verb == "split":
        return events.Split(box, hand, without)
    if verb == "surrender":
        return events.Surrender(box, hand, without=without)
    return events.Stand(box, hand) if verb == "stand" else events.Hit(box, hand)


def _confirmation(command: commands.Confirm, round_: Round) -> events.Confirm:
    if round_.awaits_confirmation and not round_.play.is_over():
        raise Refused(f"Round {round_.number} is still being played. Confirm it once the last card is down.")
    if command.shown not in (None, fingerprint(round_)):
        raise Refused(f"Round {round_.number} has just changed. Check it again, then confirm.")
    return events.Confirm(round_.number)


def _correction(command: Command, referee: Referee, round_: Round) -> list[Event]:
    correction: events.Correction | None
    match command:
        case commands.AddCard():
            if command.down and command.to.box:
                raise Refused("Only the dealer's hole card lies face down.")
            card = UNREAD if command.down else _face(command.card or UNREAD)
            return mending.add_card(round_, card, _target(command.to), command.position)
        case commands.DropCard():
            return mending.drop_card(referee, round_, command.card_number, command.burn)
        case commands.NextRound():
            return mending.next_round(referee, round_, command.card_number, _opening_bets(command.stakes))
        case commands.MissedKey():
            missed = _decision(command.decision, command)
            return mending.add_decision(round_, missed, command.card_number)
        case commands.Face():
            correction = events.Face(command.card_number, _face(command.card))
        case commands.Reassign():
            correction = events.Reassign(command.card_number, _target(command.to))
        case commands.NotBurn():
            correction = events.Unburn(command.burn)
        case commands.TakeBack():
            decision = _decision(command.decision, command)
            if (latest := mending.retraction(round_, decision)) is None:
                raise Refused(f"Round {round_.number} has no {command.decision} on box {command.box}.")
            correction = events.Retract(command.card_number or latest.card_number, decision)
        case _:
            return mending.undo(referee, round_)
    return [Mend(correction, round_.number)]


def _limits(command: commands.SetLimits, referee: Referee) -> events.Limits:
    if command.minimum is None and command.maximum is None:
        raise Refused('Give `minimum`, `maximum` or both. To remove one, give "none".')

    def bound(given: str | int | None, now: Decimal | None) -> Decimal | None:
        return now if given is None else None if str(given).lower() == "none" else _amount(given)

    now = referee.limits_of(command.bet)
    return events.Limits(
        bound(command.minimum, now.minimum), bound(command.maximum, now.maximum), command.bet
    )


def _ruling(command: commands.Ruling, by: str) -> events.Ruling:
    if not command.why.strip():
        raise Refused("This command needs `why`.")
    return events.Ruling(
        command.action,
        by,
        command.why.strip(),
        command.round,
        command.flag,
        command.card_number,
        _target(command.to) if command.to else None,
        None if command.card is None else parse_card(command.card),
        command.box,
    )
