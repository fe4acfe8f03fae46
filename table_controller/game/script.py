"""A round's script: its events in the order in which they count, after corrections and rulings.

The round's log is never changed. The script is what the referee reads, again from the top after each edit.
"""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from typing import Literal, TypeAlias

from table_controller.game.errors import Refused
from table_controller.game.events import Clear, Deal, Event

Treatment: TypeAlias = Literal[
    "usual",
    "played_out",  # flagged, but the dealer went on as if it were right
    "set_aside",  # flagged, and the dealer went on as if it had not happened
    "allowed",  # a supervisor let it stand
    "returned",  # a supervisor gave its stake back
    "burnt",  # the card is out of the shoe, and out of play
]


@dataclass(slots=True)
class Entry:
    """An event in a script. Scripts share entries, so an edit replaces one and never changes it."""

    number: int  # the event's place in the round's log
    event: Event
    line: int | None = None
    card_number: int | None = None
    treatment: Treatment = "usual"
    typed_at: int = 0  # for a card whose face the dealer typed, the place in the log where they did


Script: TypeAlias = list[Entry]


def find_card(script: Script, card_number: int | None) -> tuple[Entry, Deal]:
    for entry in script:
        if entry.card_number == card_number and isinstance(entry.event, Deal):
            return entry, entry.event
    if card_number is None:
        raise Refused("Say which card is meant, by its number in the round.")
    raise Refused(f"The round has no card number {card_number}.")


def with_event(script: Script, number: int, event: Event) -> Script:
    return [replace(entry, event=event) if entry.number == number else entry for entry in script]


def treated(script: Script, numbers: Collection[int], treatment: Treatment) -> Script:
    return [replace(entry, treatment=treatment) if entry.number in numbers else entry for entry in script]


def without(script: Script, numbers: Collection[int]) -> Script:
    return [entry for entry in script if entry.number not in numbers]


def inserted(script: Script, new: Entry, before: Callable[[Entry], bool] = lambda _: False) -> Script:
    """With `new` before the first entry that matches, and at the latest before the sweep."""
    for index, entry in enumerate(script):
        if before(entry) or isinstance(entry.event, Clear):
            return [*script[:index], new, *script[index:]]
    return [*script, new]
