"""Replays a round, and withholds the cards that were never face up.

While a shoe is in play, a face is shown only where the referee itself shows it to the table: in a hand,
or in a flag. Whatever cannot be replayed or understood is withheld.
"""

import contextlib
import itertools
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from table_controller.game import events
from table_controller.game.cards import UNREAD
from table_controller.game.events import Event
from table_controller.game.notation import format_event, parse_line
from table_controller.game.record.referee import Referee
from table_controller.game.results import RoundResult
from table_controller.game.sheet.rules import HouseRules, preset


@dataclass(frozen=True)
class Played:
    event: Event | None  # None if this version cannot read the line
    felt: RoundResult | None  # after it; None if the round has not begun, or the event was refused
    card_number: int | None  # of the card that it deals


def read_event(line: object) -> Event | None:
    try:
        return parse_line(line) if isinstance(line, str) else None
    except ValueError:
        return None


def replay(lines: Sequence[object], rules: HouseRules, first_round: int = 1) -> list[Played]:
    referee = Referee(rules, first_round=first_round)
    played = []
    for line in lines:
        event, felt, number = read_event(line), None, None
        if event is not None:
            with contextlib.suppress(ValueError):
                referee.apply(event)
                number = referee.cards_dealt if isinstance(event, events.Deal) else None
                felt = referee.result()
        played.append(Played(event, felt, number))
    return played


def withhold(played: Sequence[Played]) -> list[Played]:
    """The same events, less every face that was not shown."""
    shown: set[tuple[int | None, str | None]] = set()
    for felt in (each.felt for each in played if each.felt):
        for hand in (felt.dealer, *felt.hands):
            shown.update(zip(hand.card_numbers, hand.cards, strict=True))
        shown.update((flag.card_number, flag.card) for flag in felt.flags if flag.card_number)
    return [replace(each, event=_public(each, shown)) for each in played]


def public_notation(lines: Sequence[str]) -> list[str]:
    # An exported round names its own rules, so the preset only stands in until that line.
    public = withhold(replay(lines, preset("mkd")))
    return [format_event(each.event) for each in public if each.event]


def _public(played: Played, shown: set[tuple[int | None, str | None]]) -> Event | None:
    event = played.event
    match event:
        case events.Mend(events.Face() | events.Insert() as correction):
            public = _public(replace(played, event=correction), shown)
            return (
                replace(event, correction=public) if isinstance(public, events.Face | events.Insert) else None
            )
        case events.Revise(first, play):
            numbers = itertools.count(first)
            steps = (
                _public(
                    Played(each, played.felt, next(numbers) if isinstance(each, events.Deal) else None), shown
                )
                for each in play
            )
            public_play: tuple[Any, ...] = tuple(filter(None, steps))
            return replace(event, play=public_play)
        case events.Burn():
            return events.Burn()
        case events.ShoeState():
            return replace(event, seen=())
        case events.Deal(card) if (played.card_number, card) not in shown:
            return replace(event, card=UNREAD)
        case events.Face(number, card) if (number, card) not in shown:
            return replace(event, card=UNREAD)
        case events.Insert(decision=events.Deal(card) as deal) if not _on_felt(played.felt, card):
            return replace(event, decision=replace(deal, card=UNREAD))
        case events.Sensed(card_number=number, shoe=card) if (number, card) not in shown:
            return replace(event, shoe=None)
        case events.Ruling(face=face) if face and not _on_felt(played.felt, face):
            return replace(event, face=UNREAD)
    return event


def _on_felt(felt: RoundResult | None, face: str) -> bool:
    return felt is not None and any(face in hand.cards for hand in (felt.dealer, *felt.hands))
