"""The round notation: one line for each event, written plainly and read as people type it.

A line is a verb, the words that it needs, and then any options: `inferred`, `round=3`, `why="Misdeal"`.
An option has the name of its event's field, so most lines are read and written by the same few functions.
"""

from table_controller.game.notation.reading import parse_line
from table_controller.game.notation.words import MAX_LINE, split_line
from table_controller.game.notation.writing import format_event

__all__ = ["MAX_LINE", "format_event", "parse_line", "split_line"]
