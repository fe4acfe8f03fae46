"""What a table tells fusion about itself."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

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
    memory: Mapping[str, Any] = field(default_factory=dict)
    """What `Fusion.memory` last gave."""

    accuse_confidence: float = 0.9
    """A steady reading at least this confident may be held against the shoe, or stand in for it."""
    shoe_lag_s: float = 2.0
    """How long after the camera sees a card the shoe may still report it."""
    camera_lag_s: float = 2.0
    """How long the camera may take over a card, once a later one is down or the card has been lifted."""
    settle_s: float = 1.2
    """How long a card that breaks a rule must lie still: it may be sliding on to its place."""
    unseen_s: float = 10.0
    """How long a drawn card may stay unseen, with nothing else happening, before the dealer is asked."""
    sweep_s: float = 6.0
    """The longest pause within one sweep."""
    face_wait_s: float = 2.0
    """How long the shoe may owe a face before the dealer is asked for it."""
    key_wait_s: float = 2.0
    """How long a question waits for the key that would answer it."""
    shuffle_s: float = 20.0
    """The shortest pause in which the shoe could have been shuffled or changed."""

    @property
    def both_lags_s(self) -> float:
        return max(self.shoe_lag_s, self.camera_lag_s)

    @property
    def round_start_s(self) -> float:
        """A card that was down this long before the round's first is no part of the round."""
        return self.shoe_lag_s + self.camera_lag_s
