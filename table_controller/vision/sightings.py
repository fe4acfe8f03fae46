"""What the camera tells the table: changes on the felt, never frames.

`at_s` is when the frame that showed the change was taken. Places are in the layout's millimetres. A `track`
numbers one physical card for as long as it lies on the felt.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from table_controller.vision.layout import Zone

CameraState = Literal["ok", "unplugged", "frozen", "covered", "dark", "knocked", "mirrored", "behind"]
# Faces that a card may have instead of the one given, the likeliest first, each with its chance.
Others = tuple[tuple[str, float], ...]


@dataclass(frozen=True, slots=True)
class CardRested:
    """A card not seen before lies still, face up.

    `steady`: several frames agree on the face, so it may be held against the shoe's. `angle_deg` is the
    direction of the long side, from 0 (up and down the felt) to 180, clockwise from above. `sideways`: the
    long side lies across its zone's axis. A card found when an arm lifts was down before `still_since_s`.
    `may_be` is the track of an equal card whose place is hidden, so that this may be that card, moved.
    """

    at_s: float
    track: int
    face: str
    confidence: float
    steady: bool
    x_mm: float
    y_mm: float
    zone: Zone
    angle_deg: float
    sideways: bool
    still_since_s: float
    others: Others = ()
    may_be: int | None = None


@dataclass(frozen=True, slots=True)
class CardRead:
    """The reading of a card already on the felt changed, or became steady."""

    at_s: float
    track: int
    face: str
    confidence: float
    steady: bool
    others: Others = ()


@dataclass(frozen=True, slots=True)
class CardMoved:
    """A card left its place and lies still in another, as in a split or a nudge."""

    at_s: float
    track: int
    x_mm: float
    y_mm: float
    zone: Zone
    angle_deg: float
    sideways: bool
    still_since_s: float


@dataclass(frozen=True, slots=True)
class CardGone:
    """The felt is bare where a card lay. An arm, a chip or another card on top never causes this.

    A new calibration does, and cards that are still there are then sighted afresh.
    """

    at_s: float
    track: int


@dataclass(frozen=True, slots=True)
class BackRested:
    """A card lies still, face down. Its `track` is no face-up card's, and a turned card gets a new one."""

    at_s: float
    track: int
    confidence: float
    x_mm: float
    y_mm: float
    zone: Zone
    angle_deg: float
    sideways: bool
    still_since_s: float


@dataclass(frozen=True, slots=True)
class BackGone:
    """A face-down card has been taken, moved, turned over or wholly covered."""

    at_s: float
    track: int


@dataclass(frozen=True, slots=True)
class FeltEmpty:
    """No face-up card is left: said after the last `CardGone`, and when the camera starts with none."""

    at_s: float


@dataclass(frozen=True, slots=True)
class ChipsChanged:
    """Something came to rest in a box's betting circle, or the circle is bare again."""

    at_s: float
    box: int
    present: bool


@dataclass(frozen=True, slots=True)
class ChipsAdded:
    """A further stack came to rest in or beside a circle that already held chips, as for a double."""

    at_s: float
    box: int


@dataclass(frozen=True, slots=True)
class CameraHealth:
    """The camera's state or frame rate changed.

    Any state but `ok` ends every track, with no `CardGone`. After the next `ok`, the cards on the felt are
    reported afresh under new numbers, or `FeltEmpty` is; so are the circles that hold chips.
    """

    at_s: float
    state: CameraState
    frames_per_s: float = 0.0
    message: str = ""


Sighting = (
    CardRested
    | CardRead
    | CardMoved
    | CardGone
    | BackRested
    | BackGone
    | FeltEmpty
    | ChipsChanged
    | ChipsAdded
    | CameraHealth
)

# These names are stored in journals, so they never change.
_KINDS: dict[str, type[Sighting]] = {
    "card_rested": CardRested,
    "card_read": CardRead,
    "card_moved": CardMoved,
    "card_gone": CardGone,
    "back_rested": BackRested,
    "back_gone": BackGone,
    "felt_empty": FeltEmpty,
    "chips_changed": ChipsChanged,
    "chips_added": ChipsAdded,
    "camera_health": CameraHealth,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def to_json(sighting: Sighting) -> dict[str, Any]:
    return {"sighting": _NAMES[type(sighting)], **asdict(sighting)}


def from_json(stored: Mapping[str, Any]) -> Sighting:
    """The inverse of `to_json`. Fields that a later version added are ignored."""
    kind = _KINDS.get(stored.get("sighting", ""))
    if kind is None:
        raise ValueError(f"{stored.get('sighting')!r} is not a sighting")
    values = {field.name: stored[field.name] for field in fields(kind) if field.name in stored}
    if "others" in values:
        values["others"] = tuple(map(tuple, values["others"]))
    return kind(**values)
