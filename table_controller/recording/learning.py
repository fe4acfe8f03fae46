"""The habits that one table would have after playing several recordings in turn."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from table_controller.fusion.model.habits import Habits
from table_controller.recording.folder import Recording
from table_controller.recording.replaying import Replay
from table_controller.recording.watching import Seen


@dataclass
class Learning:
    """It starts from the defaults, whatever the recorded table had learnt by then."""

    habits: Habits = field(default_factory=Habits)
    rounds: int = 0
    dealers: dict[str, Habits] = field(default_factory=dict)  # by id, as each one's last round left them
    sideways_is_double: bool = True

    def study(self, recording: Recording, seen: Iterable[Seen]) -> None:
        """Raises RecordingError, keeping what was learnt until then."""
        self.sideways_is_double = recording.config.camera.sideways_is_double
        with Replay(recording, self.habits) as replay:
            dealer = ""
            for _ in replay.run(seen):
                referee, habits = replay.controller.referee, replay.controller.fusion.habits
                # A hand-over makes the table forget the cascade, so habits are taken only after a round.
                if habits.missed_cards.cases > self.habits.missed_cards.cases:
                    self.habits = self.dealers[dealer] = habits
                    self.rounds += 1
                if referee.cards_dealt:
                    dealer = referee.dealer or ""
