"""What the reader reports. Places are in the picture's pixels, with y pointing down."""

from dataclasses import dataclass

RANKS = "A23456789TJQK"
SUITS = "CDHS"


@dataclass(frozen=True)
class Index:
    """One corner index. `x`, `y` is the middle of its rank glyph, and `size_px` that glyph's height."""

    card: str
    x: float
    y: float
    # The direction of the glyph's "down", as atan2(dy, dx): pi / 2 for an upright index.
    angle: float
    size_px: float
    confidence: float
    centre_x: float
    centre_y: float
    # How far off the centre is likely to be.
    centre_error_px: float = 0.0


@dataclass(frozen=True)
class ReadCard:
    """One physical card. `x`, `y`, `angle` and `size_px` are those of its clearest index."""

    card: str
    x: float
    y: float
    centre_x: float
    centre_y: float
    angle: float
    size_px: float
    confidence: float
    indices: tuple[Index, ...]
