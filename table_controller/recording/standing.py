"""Where a table stood when a recording began: its shoe, settings, held rounds and the round in play."""

from collections.abc import Callable
from typing import Any

from table_controller.game.errors import NotationError, Refused, SettingsError
from table_controller.game.sheet.rules import PRESETS, preset
from table_controller.journal.entry import Json, Kind
from table_controller.journal.writer import Journal, Now
from table_controller.recording.lines import RecordingError
from table_controller.table.books import Standing
from table_controller.table.seal import Seal


def standing_of(journal: Journal) -> Json | None:
    """None for a new journal. Its secrets are unsealed, since the seal's key stays in the data folder."""
    if not journal.head.seq:
        return None
    standing = Standing(preset(PRESETS[0]))  # A journal's first event replaces these.
    standing.catch_up(journal)
    return _with_secrets(standing.checkpoint(), Seal(journal.path.parent).open)


def put_back(checkpoint: Json, journal: Journal, now: Now) -> None:
    """Into an empty journal, from which a controller then resumes as the live one did."""
    standing = Standing(preset(PRESETS[0]))
    try:
        standing.restore(_with_secrets(checkpoint, Seal(journal.path.parent).close))
    except (Refused, NotationError, SettingsError, KeyError, TypeError, ValueError, AttributeError):
        raise RecordingError(
            "the `resume` line of the inputs is damaged, or from a later version. Upgrade, or delete that "
            "line to replay as if from a new table."
        ) from None
    journal.append(Kind.CHECKPOINT, standing.checkpoint(), now, standing.shoe, standing.referee.round)
    journal.commit()


def _with_secrets(checkpoint: Json, change: Callable[[Any], object]) -> Json:
    """Any part of a checkpoint may keep something under `sealed`."""
    sealed = {name: part for name, part in checkpoint.items() if isinstance(part, dict) and "sealed" in part}
    return checkpoint | {name: part | {"sealed": change(part["sealed"])} for name, part in sealed.items()}
