"""Refereeing a file of rounds, as a stream: memory does not grow with the file."""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import get_args

from table_controller.game.errors import JustBust, NotationError, Refused
from table_controller.game.events import Bet, Clear, Deal, Decision, Event, RoundNumber, SetRules, Side
from table_controller.game.notation import parse_line, split_line
from table_controller.game.record.referee import RECENT_ROUNDS, Referee
from table_controller.game.record.round import Round
from table_controller.game.results import RoundResult
from table_controller.game.sheet.rules import PRESETS, HouseRules, preset

_NO_RULES = (
    "no rules are named, and houses differ on what a hand pays. Give --rules, or begin the file with "
    f"a `rules` line: {', '.join(PRESETS)} or the path of a rules file."
)
_BETS = (Bet, Side)
_END_NO_ROUND = {Deal, *get_args(Decision)}
_REMEMBERED_LINES = 5000
_BETS_LOOKED_PAST = 200


class Audit:
    """`rules` overrides the file's own. A rules file that it names is looked for in `folder`."""

    def __init__(self, rules: HouseRules | None = None, folder: Path = Path()) -> None:
        self._overridden = self._has_rules = rules is not None
        self._folder = folder
        self._known: dict[str, Event] = {}  # most lines repeat, and are parsed only once
        # Lines such as `shuffle` may come before the rules, but no round may.
        self._referee = Referee(rules or preset(PRESETS[0]))
        self._unreported: deque[int] = deque()

    def results(self, lines: Iterable[str]) -> Iterator[RoundResult]:
        """Each round's result, in order. Raises NotationError, naming the line.

        A result waits while its round is among the last ten, since a ruling may follow. One that comes later
        still, on a held round, gives that round again as a higher revision.
        """
        unreported = self._unreported
        for number, event in self._events(lines):
            if type(event) is RoundNumber and (event.exported or event.number < self._referee.round):
                # Exports may be joined in any order: each brings its own rules, limits and shoe.
                yield from self._remaining()
                self._referee = Referee(self._referee.rules)
            referee = self._referee
            try:
                referee.record(event, number)
            except JustBust:
                continue  # Here each card's place is written down, so the stand says nothing new.
            except Refused as error:
                raise NotationError(f"line {number}: {error}") from None
            if not self._has_rules:
                if referee.has_begun:
                    raise NotationError(f"line {number}: {_NO_RULES}")
                self._has_rules = isinstance(event, SetRules)
            if type(event) in _END_NO_ROUND:
                continue
            ended = referee.last_ended
            if ended is not None and not (unreported and unreported[-1] == ended):
                unreported.append(ended)
                if len(unreported) == RECENT_ROUNDS:
                    yield referee.result(unreported.popleft())
            elif (named := getattr(event, "round", None)) and unreported and named < unreported[0]:
                yield referee.result(named)
        yield from self._remaining()

    def kept(self, number: int) -> Round:
        """The round whose result has just been given, with its rules and its log."""
        return self._referee.kept(number)

    def _remaining(self) -> Iterator[RoundResult]:
        referee = self._referee
        while self._unreported:
            yield referee.result(self._unreported.popleft())
        if (number := referee.open_round) is not None:
            if referee.kept(number).cautions():
                referee.record(Clear())  # No more chips will come to put those stakes right.
            yield referee.result(number)

    def _events(self, lines: Iterable[str]) -> Iterator[tuple[int, Event]]:
        """The file's events with their line numbers.

        A bet once play is complete begins the next round, unless the file shows the sweep coming after it.
        """
        bets: list[tuple[int, Bet | Side]] = []
        for number, line in enumerate(lines, 1):
            event = self._known.get(line) or self._parsed(number, line)
            if isinstance(event, _BETS) and len(bets) < _BETS_LOOKED_PAST and self._referee.is_play_complete:
                bets.append((number, event))
            elif event is not None:
                if bets:
                    is_late = isinstance(event, Clear)
                    yield from ((at, replace(bet, late=True) if is_late else bet) for at, bet in bets)
                    bets = []
                yield number, event
        yield from bets

    def _parsed(self, number: int, line: str) -> Event | None:
        try:
            if self._overridden and [word.lower() for word in split_line(line)[:1]] == ["rules"]:
                return None
            event = parse_line(line, self._folder)
        except NotationError as error:
            raise NotationError(f"line {number}: {error}") from None
        if len(self._known) >= _REMEMBERED_LINES:
            self._known.clear()
        if event is not None:
            self._known[line] = event
        return event
