"""The game events that a command stands for."""

from decimal import Decimal
from typing import TypeVar

from table_controller.bus.command import Command, Destination
from table_controller.game import events
from table_controller.game.cards import parse_card
from table_controller.game.errors import Refused
from table_controller.game.events import Event
from table_controller.game.money import parse_amount
from table_controller.game.rules import preset

T = TypeVar("T")

_PLAIN: dict[str, Event] = {
    "insurance": events.InsuranceClosed(),
    "clear": events.Clear(),
    "undo": events.Undo(),
    "shuffle": events.Shuffle(),
    "burn": events.BurnNext(),
    "cut": events.CutCard(),
    "refill": events.Refill(),
    "sign_out": events.DealerChange(""),
}


def events_of(command: Command, by: str) -> list[Event]:
    """`by` is the id of the person who gave it. Raises Refused if a field is missing or unreadable."""
    try:
        if command.do == "bets":
            return _stakes(command)
        return [_PLAIN.get(command.do) or _about_a_box(command) or _other(command, by)]
    except ValueError as error:
        message = str(error)
        raise Refused(f"{message[0].upper()}{message[1:].rstrip('.')}.") from None


def _needed(value: T | None, name: str) -> T:
    if value is None:
        raise Refused(f"This command needs `{name}`.")
    return value


def _amount(text: str | int | None) -> Decimal | None:
    return None if text is None else parse_amount(str(text))


def _target(place: Destination) -> events.Target:
    return events.Target(place.box, place.hand)


def _stakes(command: Command) -> list[Event]:
    # A box's bettors are taken in order, and a side bet needs its main bet down.
    ordered = sorted(_needed(command.stakes or None, "stakes"), key=lambda s: (s.bet, s.box, s.bettor))
    return [
        (events.Bet if stake.bet == "main" else events.Pairs)(
            stake.box, _amount(stake.amount), stake.bettor, command.in_time
        )
        for stake in ordered
    ]


def _decision(verb: str, command: Command) -> events.Decision:
    box, hand = _needed(command.box, "box"), command.hand or 1
    if verb in ("double", "split"):
        return (events.Double if verb == "double" else events.Split)(box, hand, command.without)
    if verb == "surrender":
        return events.Surrender(box, hand, without=command.without)
    return events.Stand(box, hand)


def _about_a_box(command: Command) -> Event | None:
    match command.do:
        case "bet" | "pairs" | "insure":
            box, amount = _needed(command.box, "box"), _amount(command.amount)
            if command.do == "bet":
                return events.Bet(box, amount, command.bettor, command.in_time, late=command.late)
            if command.do == "pairs":
                return events.Pairs(box, amount, command.bettor or 1, command.in_time, command.late)
            return events.Insure(box, amount, command.bettor or 1, command.in_time)
        case "stand" | "double" | "split" | "surrender":
            return _decision(command.do, command)
        case "before":
            decision = _decision(_needed(command.decision, "decision"), command)
            return events.Insert(_needed(command.card_number, "card_number"), decision, command.round)
        case "paid":
            text = str(_needed(command.amount, "amount")).strip()
            net = -parse_amount(text[1:]) if text.startswith("-") else parse_amount(text)
            box, bettor = _needed(command.box, "box"), command.bettor or 1
            return events.Paid(box, net, bettor, command.bet, command.hand, command.round)
    return None


def _other(command: Command, by: str) -> Event:
    card = None if command.card is None else parse_card(command.card)
    match command.do:
        case "confirm":
            return events.Confirm(command.round)
        case "face":
            return events.Face(
                _needed(command.card_number, "card_number"), _needed(card, "card"), command.round
            )
        case "reassign":
            return events.Reassign(
                _needed(command.card_number, "card_number"), _target(_needed(command.to, "to")), command.round
            )
        case "table":
            return events.SetMode(_needed(command.mode, "mode"))
        case "dealer":
            return events.DealerChange(by)
        case "rules":
            return events.SetRules(preset(_needed(command.rules, "rules")))
        case "limits" if command.bet != "insurance":
            return events.Limits(_amount(command.minimum), _amount(command.maximum), command.bet)
        case "ruling":
            return events.Ruling(
                _needed(command.action, "action"),
                by,
                _needed(command.why.strip() or None, "why"),
                command.round,
                command.flag,
                command.card_number,
                _target(command.to) if command.to else None,
                card,
                command.box,
            )
    raise Refused("Limits are for the `main` or the `pairs` bet.")
