"""What a table tells fusion about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from table_controller.fusion.model.habits import Habits
from table_controller.vision.layout import Layout


@dataclass(frozen=True, slots=True)
class FusionSettings:
    layout: Layout | None = None
    """None: the table has no camera."""
    has_shoe: bool = True
    shadow: bool = False
    """Ask nothing, warn of nothing, and keep no payout waiting."""
    confirm_every_round: bool = True
    """False: a round with one sensor and no sign of trouble is paid without the dealer's confirmation."""
    sideways_is_double: bool = True
    ask_back_bettors: bool = True
    """False: by the house's procedure, back bettors follow a split or double unless it is keyed otherwise."""
    chips: tuple[Decimal, ...] = ()
    """The values of the house's chips."""
    memory: Mapping[str, Any] = field(default_factory=dict)
    """What `Fusion.memory` last gave."""
    habits: Habits = Habits()  # noqa: RUF009
    """Where the table's learning starts, if its `memory` has none."""
