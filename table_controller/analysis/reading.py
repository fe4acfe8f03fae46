"""One table's rounds in the notation, from a file or an archive, as the shoes that a run-down takes."""

from collections.abc import Iterable, Iterator
from itertools import takewhile
from pathlib import Path

from table_controller.analysis.record import RoundRecord, ShoeRecord, record_of, shoes_of
from table_controller.game.errors import NotationError
from table_controller.game.events import Deal, Player, Refill, Revise, Shuffle
from table_controller.game.notation.audit import Audit
from table_controller.game.results import RoundResult
from table_controller.game.sheet.rules import HouseRules

MAX_ROUNDS = 100_000
"""About half a year of one table. They are all held in memory."""


def read_shoes(
    lines: Iterable[str], rules: HouseRules | None = None, folder: Path = Path()
) -> list[ShoeRecord]:
    """The arguments are `Audit`'s. Raises NotationError, naming the line."""
    audit = Audit(rules, folder)
    rounds: list[RoundRecord] = []
    latest: dict[int, tuple[int, object]] = {}  # by number: a round's place in the list, and the round
    for result in audit.results(lines):
        round_, record = audit.kept(result.round), _record(audit, result)
        place, known = latest.get(result.round, (0, None))
        if known is round_:
            rounds[place] = record  # A late ruling has revised it.
            continue
        if len(rounds) >= MAX_ROUNDS:
            raise NotationError(f"there are more than {MAX_ROUNDS:,} rounds. Split the file at a shuffle.")
        latest[result.round] = len(rounds), round_
        rounds.append(record)
    return list(shoes_of(_with_everyone_named(rounds)))


class ExportReader:
    """Reads rounds that were exported one by one, as an archive has them."""

    def __init__(self) -> None:
        self._audit = Audit()  # It remembers the lines that it has parsed.

    def read(self, lines: Iterable[str]) -> RoundRecord | None:
        """Raises NotationError."""
        records = [_record(self._audit, result) for result in self._audit.results(lines)]
        return records[-1] if records else None


def _record(audit: Audit, result: RoundResult) -> RoundRecord:
    round_ = audit.kept(result.round)
    happened = {type(event) for event in round_.log}
    # Somebody who is seated once the cards are out bets from the next round on.
    players = dict(round_.opening.players)
    for event in takewhile(lambda event: not isinstance(event, Deal | Revise), round_.log):
        if isinstance(event, Player):
            players[event.box, event.bettor] = event.name
    seated = {place: name for place, name in players.items() if name}
    return record_of(result, round_.play.table.rules, seated, Shuffle in happened, Refill in happened)


def _with_everyone_named(rounds: Iterable[RoundRecord]) -> Iterator[RoundRecord]:
    """A bettor with no name is one player for as long as the bets on that place are unbroken."""
    stays: dict[tuple[int, int], str] = {}
    for round_ in rounds:
        if round_.boxes:
            stays = {
                (box.box, box.bettor): stays.get((box.box, box.bettor))
                or f"box {box.box}{f'/{box.bettor}' * (box.bettor > 1)} from round {round_.number}"
                for box in round_.boxes
                if box.player is None
            }
        boxes = (box._replace(player=box.player or stays[box.box, box.bettor]) for box in round_.boxes)
        yield round_._replace(boxes=tuple(boxes)) if stays else round_
