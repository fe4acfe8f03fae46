"""Where a table stood when a recording began: its shoe, settings, held rounds and the round in play."""

from table_controller.game.errors import NotationError, Refused, SettingsError
from table_controller.game.sheet.rules import PRESETS, preset
from table_controller.journal.entry import Json, Kind
from table_controller.journal.writer import Journal, Now
from table_controller.recording.lines import RecordingError
from table_controller.table.books import Standing
from table_controller.table.seal import Seal


def standing_of(journal: Journal) -> Json | None:
    """None for a new journal. A hole card is unsealed, since the seal's key stays in the data folder."""
    if not journal.head.seq:
        return None
    standing = Standing(preset(PRESETS[0]))  # A journal's first event replaces these.
    standing.catch_up(journal)
    checkpoint = standing.checkpoint()
    if hole := standing.sealed_hole:
        checkpoint["sealed_hole"] = hole | {"sealed": Seal(journal.path.parent).open(hole["sealed"])}
    return checkpoint


def put_back(checkpoint: Json, journal: Journal, now: Now) -> None:
    """Into an empty journal, from which a controller then resumes as the live one did."""
    standing = Standing(preset(PRESETS[0]))
    try:
        standing.restore(checkpoint)
        if hole := standing.sealed_hole:
            standing.sealed_hole = hole | {"sealed": Seal(journal.path.parent).close(hole["sealed"])}
    except (Refused, NotationError, SettingsError, KeyError, TypeError, ValueError, AttributeError):
        raise RecordingError(
            "the `resume` line of the inputs is damaged, or from a later version. Upgrade, or delete that "
            "line to replay as if from a new table."
        ) from None
    journal.append(Kind.CHECKPOINT, standing.checkpoint(), now, standing.shoe, standing.referee.round)
    journal.commit()
