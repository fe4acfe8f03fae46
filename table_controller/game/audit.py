"""Refereeing a file of rounds, as a stream: memory does not grow with the file."""

from collections import deque
from collections.abc import Iterable, Iterator
from pathlib import Path

from table_controller.game.errors import JustBust, NotationError, Refused
from table_controller.game.events import Event, RoundNumber
from table_controller.game.notation import parse_line, split_line
from table_controller.game.referee import RECENT_ROUNDS, Referee
from table_controller.game.results import RoundResult
from table_controller.game.rules import HouseRules, preset

DEFAULT_RULES = "mkd"
_REMEMBERED_LINES = 5000


def audit(
    lines: Iterable[str], rules: HouseRules | None = None, folder: Path = Path()
) -> Iterator[RoundResult]:
    """Each round's result, in order. `rules` overrides the file's; a rules file is looked for in `folder`.

    A result waits until ten more rounds have ended, since a ruling may follow it. A ruling on a held round
    that comes later still gives that round again, as a higher revision. Raises NotationError, with the line.
    """
    referee = Referee(rules or preset(DEFAULT_RULES))
    waiting: deque[int] = deque()
    for number, event in _events(lines, rules is not None, folder):
        try:
            if isinstance(event, RoundNumber) and event.number < referee.round + referee.has_begun:
                # Exports may be joined in any order: each brings its own rules, limits and shoe.
                yield from _remaining(referee, waiting)
                referee = Referee(referee.rules)
            referee.record(event, number)
        except JustBust:
            continue  # Here the card's place is written down, so the stand says nothing new.
        except Refused as error:
            raise NotationError(f"line {number}: {error}") from None
        if referee.last_ended is not None and (not waiting or waiting[-1] != referee.last_ended):
            waiting.append(referee.last_ended)
            if len(waiting) == RECENT_ROUNDS:
                yield referee.result(waiting.popleft())
        elif waiting and (named := getattr(event, "round", None)) and named < waiting[0]:
            yield referee.result(named)
    yield from _remaining(referee, waiting)


def _remaining(referee: Referee, waiting: deque[int]) -> Iterator[RoundResult]:
    while waiting:
        yield referee.result(waiting.popleft())
    if referee.open_round is not None:
        yield referee.result(referee.open_round)


def _events(lines: Iterable[str], skips_rules: bool, folder: Path) -> Iterator[tuple[int, Event]]:
    """The file's events with their line numbers. Most lines repeat, and are parsed only once."""
    known: dict[str, Event] = {}
    for number, line in enumerate(lines, 1):
        event = known.get(line)
        if event is None:
            try:
                if skips_rules and [word.lower() for word in split_line(line)[:1]] == ["rules"]:
                    continue
                event = parse_line(line, folder)
            except NotationError as error:
                raise NotationError(f"line {number}: {error}") from None
            if event is None:
                continue
            if len(known) >= _REMEMBERED_LINES:
                known.clear()
            if len(line) < 200:
                known[line] = event
        yield number, event
