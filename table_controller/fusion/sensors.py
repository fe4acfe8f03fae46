"""What fusion knows of its sensors that outlives a round."""

from dataclasses import dataclass, field

from table_controller.fusion.board import Habits
from table_controller.fusion.deck import DeckReadings
from table_controller.fusion.felt import Felt
from table_controller.fusion.shoe import Shoe


@dataclass(slots=True)
class Sensors:
    shoe: Shoe
    felt: Felt
    deck: DeckReadings
    habits: Habits = field(default_factory=Habits)
    chips: set[int] = field(default_factory=set)
    is_shoe_silent: bool = False  # its port is open, yet cards land that it does not report

    @property
    def has_shoe(self) -> bool:
        return self.shoe.is_ok and not self.is_shoe_silent
