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
    # How the card is foreshortened, as `crops` explains.
    slant: complex = 0j
    # Where the suit that was read lies, as x + y * 1j.
    suit_at: complex | None = None
    # The next likeliest faces, each with its chance.
    others: tuple[tuple[str, float], ...] = ()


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
    is_mirrored: bool = False


@dataclass(frozen=True)
class Back:
    """A face-down card, centred on `x`, `y`. `side_px` is the square root of its area."""

    x: float
    y: float
    # The direction of its long side, either way, as atan2(dy, dx).
    angle: float
    side_px: float
    confidence: float
