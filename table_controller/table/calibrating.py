"""While the camera is calibrated the table is `inspecting`, so that a test deal is no round.

The pause lasts only as long as the calibration page keeps asking, and the dealer can end it at any time.
"""

import contextlib
import json
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from table_controller.bus.command import Command, parse_command
from table_controller.bus.payloads import Reply
from table_controller.game.errors import Refused

LEASE_S = 60.0
# After a Save the camera sights every card afresh, and must have done so before play resumes.
RESIGHT_S = 5.0
_IN_PLAY = "A round is in play. Wait until its cards are swept, or the dealer has keyed that they are."


class Calibrating:
    """Any thread may call but the table's loop, for which the calls wait."""

    def __init__(
        self, data: Path, look: Callable[[], tuple[str, bool]], submit: Callable[[Command], Reply]
    ) -> None:
        """`look` gives the table's mode, and whether it is between rounds."""
        # Holds the mode to go back to. It is a file so that a restart does not leave the table stopped.
        self._note = data / "calibrating"
        self._look, self._submit = look, submit
        self._until_s = self._resighted_s = 0.0
        self._is_page_open = False
        self._lock = threading.Lock()

    def begin(self, *, is_saving: bool = False) -> None:
        """Raises Refused in mid-round."""
        with self._lock:
            mode, is_between_rounds = self._look()
            if not is_between_rounds:
                raise Refused(_IN_PLAY)
            self._is_page_open, self._until_s = True, time.monotonic() + LEASE_S
            if is_saving:
                self._resighted_s = time.monotonic() + RESIGHT_S
            if mode not in ("playing", "paused"):
                return
            try:
                self._note.write_text(mode)
            except OSError as error:
                raise Refused(f"Cannot write {self._note} ({error.strerror}). Check the disk.") from None
            if not (reply := self._set_mode("inspecting")).ok:
                raise Refused(reply.error or _IN_PLAY)

    def renew(self) -> bool:
        """Returns whether a card laid now stays out of the game."""
        if self._is_page_open:  # Its last request may arrive after its goodbye.
            self._until_s = time.monotonic() + LEASE_S
        return self._look()[0] not in ("playing", "paused")

    def is_safe_to_look(self) -> bool:
        """A side camera can see a card that is peeked at or burnt, so it is shown only while none can be."""
        mode, is_between_rounds = self._look()
        return is_between_rounds and mode in ("inspecting", "closed")

    def end(self) -> None:
        self._is_page_open, self._until_s = False, self._resighted_s

    def resume_if_due(self) -> None:
        """Due about once a second."""
        with self._lock, contextlib.suppress(OSError):  # No note, or no answer from the loop yet.
            before = "paused" if self._note.read_bytes() == b"paused" else "playing"
            if self._look()[0] != "inspecting":
                self._note.unlink()  # The dealer has taken the table back.
            elif time.monotonic() >= self._until_s and self._set_mode(before).ok:
                self._note.unlink()

    def _set_mode(self, mode: str) -> Reply:
        fields = {"id": f"calibration-{uuid.uuid4().hex}", "do": "table", "mode": mode}
        return self._submit(parse_command(json.dumps(fields).encode()))
