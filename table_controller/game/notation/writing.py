"""From an event to its line."""

import json
from dataclasses import MISSING, fields
from decimal import Decimal

from table_controller.game import events as ev
from table_controller.game.errors import NotationError
from table_controller.game.events import Event, Target
from table_controller.game.money import format_amount
from table_controller.game.notation.words import (
    options_of,
    quoted,
)

_VERBS: dict[type, str] = {
    ev.InsuranceClosed: "insurance closed",
    ev.BurnNext: "burn next",
    ev.CutCard: "cut",
    ev.SetMode: "table",
    ev.RoundNumber: "round",
    ev.DealerChange: "dealer",
    ev.SetRules: "rules",
    ev.Silence: "silent",
    ev.ShoeState: "shoe",
    ev.Insert: "before",
    ev.EvenMoney: "even_money",
    ev.ChipReport: "chips",
}


def format_event(event: Event | ev.Correction) -> str:
    """The event's line, which `parse_line` reads back as an equal event."""
    verb = _VERBS.get(type(event)) or type(event).__name__.lower()
    if isinstance(event, ev.Side) and event.name == "pairs":
        verb = "pairs"
    return " ".join(map(str, [verb, *_words(event)]))


def _words(event: Event | ev.Correction) -> list[object]:
    match event:
        case ev.Bet() | ev.Side() | ev.Insure() | ev.Paid() | ev.EvenMoney() | ev.Player():
            is_named = event.bettor is not None if isinstance(event, ev.Bet) else event.bettor != 1
            seat = f"{event.box}/{event.bettor}" if is_named else event.box
            if isinstance(event, ev.Player):
                return [seat, quoted(event.name)]
            name = [event.name] if isinstance(event, ev.Side) and event.name != "pairs" else []
            amount = _amount(getattr(event, "amount", None))
            return [seat, *name, *amount, *options_of(event, "box", "bettor", "amount", "name")]
        case ev.Stand() | ev.Double() | ev.Split() | ev.Surrender() | ev.Hit():
            added = _amount(getattr(event, "amount", None))
            bettors = getattr(event, "without", ())
            without = ["without", *bettors] if bettors else []
            return [
                *(Target(event.box, event.hand), *["for"] * len(added), *added, *without),
                *options_of(event, "box", "hand", "without", "amount"),
            ]
        case ev.Limits(minimum, maximum, bet):
            bounds = [*(_amount(minimum) or ["none"]), *(_amount(maximum) or ["none"])]
            return [*bounds] if bet == "main" else [bet, *bounds]
        case ev.SetRules(rules):
            return [rules.extends, *(f"{key}={_setting(value)}" for key, value in rules.overrides().items())]
        case ev.ShoeState():
            return [*options_of(event, "seen"), *(f"{card}={copies}" for card, copies in event.seen)]
        case ev.Silence(codes):
            return [*codes] or ["none"]
        case ev.DealerChange(dealer):
            return [quoted(dealer)]
        case ev.Burn(card) | ev.Reveal(card):
            return [card] if card else []
        case ev.Insert(card_number, decision) | ev.Retract(card_number, decision):
            return [card_number, format_event(decision), *options_of(event, "card_number", "decision")]
        case ev.Revise(card_number, play):
            lines = [quoted(format_event(each)) for each in play]
            return [card_number, *lines, *options_of(event, "card_number", "play")]
        case ev.Mend(correction):
            return [format_event(correction), *options_of(event, "correction")]
    needed = [field.name for field in fields(event) if field.default is MISSING and field.name != "by"]
    values = (getattr(event, name) for name in needed)
    return [*("none" if value is None else value for value in values), *options_of(event, *needed)]


def _amount(amount: Decimal | None) -> list[str]:
    if amount is None:
        return []
    # An exponent can make a short number a very long line.
    if not (isinstance(amount, Decimal) and amount.is_finite() and -20 < amount.adjusted() < 20):
        raise NotationError(f"the amount {amount!s:.24} is not an exact decimal of a sensible size")
    return [format_amount(amount)]


def _setting(value: object) -> str:
    if isinstance(value, list):
        are_names = all(isinstance(each, str) for each in value)
        value = ",".join(value) if are_names else json.dumps(value, separators=(",", ":"))
    return quoted(value) if isinstance(value, str) else str(value).lower()
