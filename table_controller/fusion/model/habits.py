"""What differs from one dealer, camera and house to the next. `fit` learns it from every round."""

import math

from pydantic import BaseModel, ConfigDict, Field


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Stride(_Part):
    """How far a card is laid from the one before it, and by how much that varies."""

    across_mm: float = Field(0, ge=-500, le=500)
    along_mm: float = Field(0, ge=-500, le=500)
    spread_mm: float = Field(14, ge=5, le=100)
    cards: int = Field(0, ge=0, description="How many this was learnt from")


class Share(_Part):
    chance: float = Field(gt=0, lt=1)
    cases: int = Field(0, ge=0, description="How many this was learnt from")

    @property
    def cost(self) -> float:
        return -math.log(self.chance)


class Habits(_Part):
    first_card: Stride = Field(Stride(), description="On a box, from the layout's anchor")
    next_card: Stride = Stride()
    split_card: Stride = Stride()
    double_card: Stride = Stride()
    dealers_first: Stride = Stride(spread_mm=30)
    dealers_next: Stride = Stride()
    turned_hole: Stride = Stride()

    pauses: Share = Field(Share(chance=0.02), description="Of cards: held still on the way")
    pause_s: float = Field(1.0, ge=0.5, le=5, description="How long such a card seems to lie there")
    slanted_hits: Share = Share(chance=0.01)
    upright_doubles: Share = Share(chance=0.007)
    slanted_doubles: Share = Share(chance=0.1)
    missed_cards: Share = Field(Share(chance=0.005), description="Of cards: never seen by the camera")
    missed_stacks: Share = Field(Share(chance=0.1), description="Of doubles and splits: no second stack seen")
    false_stacks: Share = Field(Share(chance=0.008), description="Of other hands: a second stack seen")
