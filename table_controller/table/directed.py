"""The floor's directives on the table's loop: a setting waits for the next round, and each is journalled."""

from table_controller.game import events
from table_controller.game.errors import NotationError, Refused
from table_controller.game.notation import parse_line
from table_controller.game.sheet.rules import HouseRules
from table_controller.journal.entry import Kind
from table_controller.table.books import Books
from table_controller.table.inputs import FromFloor
from table_controller.table.setup import Setup


class Directed:
    def __init__(self, setup: Setup) -> None:
        self._setup = setup
        self._waiting: dict[str, FromFloor] = {}  # the latest for each setting

    def take(self, directive: FromFloor, books: Books) -> None:
        if books.journal.command(directive.id):
            return
        if directive.details is None:
            self._waiting[directive.do] = directive
        else:
            _note(books, directive)

    def apply(self, books: Books) -> None:
        """Between rounds."""
        waiting, self._waiting = self._waiting, {}
        for directive in waiting.values():
            try:
                event = self._event(directive, books.standing.referee.rules)
                if books.standing.referee.has_begun:
                    books.record(events.Clear())
                books.record(event)
            except Refused as refusal:
                _note(books, directive, str(refusal))
            else:
                _note(books, directive)

    def _event(self, directive: FromFloor, rules: HouseRules) -> events.Event:
        configured = {
            f"{name}_limits": events.Limits(bet.minimum, bet.maximum, name)
            for name, bet in rules.offered.items()
        } | self._setup.settings()
        try:
            event = configured.get(directive.do) if directive.line is None else parse_line(directive.line)
        except NotationError:
            raise Refused("This table's version cannot read that setting. Upgrade it.") from None
        if not isinstance(event, events.Limits | events.SetRules):
            raise Refused("The table's configuration does not name that setting. Choose a value.")
        return event


def _note(books: Books, directive: FromFloor, error: str | None = None) -> None:
    record = {
        "id": directive.id,
        "digest": "",
        "command": {"do": directive.do, **(directive.details or {})},
        "source": "floor",
        "by": directive.by,
        "role": None,
        "reply": {"ok": error is None, "error": error},
    }
    books.note(Kind.COMMAND, record)
