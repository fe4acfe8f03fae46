"""A simulated shift as a recording, with what really happened beside it."""

import json
from collections.abc import Callable
from pathlib import Path

from table_controller.journal.entry import Json
from table_controller.recording.writing import RecordingWriter
from table_controller.simulator.artwork import Pixels
from table_controller.simulator.motion import Performance
from table_controller.simulator.script import DEALER
from table_controller.table.config import TableConfig
from table_controller.vision.layout import Layout
from table_controller.vision.sightings import OVERHEAD, Sighting

TRUTH = "truth.json"
_See = Callable[[Pixels, float], list[Sighting]]


class ShiftRecording(RecordingWriter):
    def __init__(self, folder: Path, config: TableConfig, layout: Layout | None) -> None:
        if folder.is_file() or any(folder.glob("*")):
            raise FileExistsError(0, "something is there already; name a new or empty folder", str(folder))
        super().__init__(folder, config, layout)
        self._rounds: list[Json] = []

    def filming(self, see: _See, camera: str = OVERHEAD) -> _See:
        def film_and_see(frame: Pixels, at_s: float) -> list[Sighting]:
            self.frame(at_s, frame, camera)
            return see(frame, at_s)

        return film_and_see

    def add_truth(self, show: Performance) -> None:
        script = show.script
        self._rounds.append(
            {
                "round": script.number,
                "start_s": round(show.start_s, 3),
                "end_s": round(show.end_s, 3),
                "mistakes": script.mistakes,
                "dealer": script.hands[DEALER, 1],
                "hands": [
                    {"box": box, "hand": hand, "cards": cards}
                    for (box, hand), cards in script.hands.items()
                    if box != DEALER
                ],
                "payouts": script.due and [row._asdict() for row in sorted(script.due, key=str)],
                "script": [str(step) for step in script.steps],
            }
            | ({"slip": _slip(show)} if script.chips else {})
        )

    def __exit__(self, *error: object) -> None:
        super().__exit__(*error)
        (self.folder / TRUTH).write_text(json.dumps(self._rounds, indent=1, default=str) + "\n")


def _slip(show: Performance) -> Json | None:
    if not (slip := show.script.slip) or show.slipped_s is None:
        return None
    return {
        "kind": slip.kind,
        "box": slip.due.box,
        "bettor": slip.due.bettor,
        "at_s": round(show.slipped_s, 3),
    }
