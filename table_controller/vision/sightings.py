"""What the cameras tell the table: changes on the felt, never frames.

`at_s` is when the frame that showed the change was taken. Places are in the layout's millimetres. A `track`
numbers one physical card for as long as it lies on the felt.
"""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any, Literal

from table_controller.vision.layout import Zone

CameraState = Literal[
    "ok", "unplugged", "frozen", "covered", "dark", "knocked", "mirrored", "behind", "uncalibrated"
]
# Faces that a card may have instead of the one given, the likeliest first, each with its chance.
Others = tuple[tuple[str, float], ...]
# The side of the table that an arm came from. It is `unknown` if arms came from both, or none was seen.
Reach = Literal["player", "dealer", "unknown"]
OVERHEAD = "overhead"
"""The name of the camera that follows the cards. Side cameras, which count chips, have other names."""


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
    by: Reach = "unknown"


@dataclass(frozen=True, slots=True)
class ChipsAdded:
    """A further stack came to rest in or beside a circle that already held chips, as for a double."""

    at_s: float
    box: int
    by: Reach = "unknown"


@dataclass(frozen=True, slots=True)
class ChipsTouched:
    """A hand has been on the chips in a circle, and chips are still there.

    `is_changed`: they do not look from above as they did before, so they were moved, added to or taken from.
    """

    at_s: float
    box: int
    by: Reach
    is_changed: bool


@dataclass(frozen=True, slots=True)
class SeenStack:
    """One stack as a side camera reads it. Its place is the centre of its foot.

    `amount` is its value as a decimal number, such as "27.5", or None if a chip could not be named.
    `confidence` is the chance that `amount` is right, or that `count` is if there is no amount.
    `is_whole` is false if a nearer stack or the picture's edge hides some of it. Chips bridged across two
    stacks are a stack of their own or part of either, so long as each is counted once.
    """

    x_mm: float
    y_mm: float
    count: int
    amount: str | None
    confidence: float
    is_whole: bool = True


@dataclass(frozen=True, slots=True)
class StacksSeen:
    """Every stack that one side camera sees in and about one box's betting area, which lies still.

    It is said after each change and each `StacksHidden`, also when there is no stack, and again if more
    frames alter the reading. A stack is reported for the one box whose circle is nearest. `eye_mm` is where
    the lens is, over the felt and above it, so that what a stack may hide can be worked out.
    """

    at_s: float
    camera: str
    box: int
    stacks: tuple[SeenStack, ...]
    still_since_s: float
    eye_mm: tuple[float, float, float] | None = None


@dataclass(frozen=True, slots=True)
class StacksHidden:
    """Something moves in, or hides, a box's betting area, until this camera's next `StacksSeen` of it."""

    at_s: float
    camera: str
    box: int


@dataclass(frozen=True, slots=True)
class CameraHealth:
    """A camera's state or frame rate changed.

    Any state but `ok` ends every track, with no `CardGone`. After the next `ok`, the cards on the felt are
    reported afresh under new numbers, or `FeltEmpty` is; so are the circles that hold chips. A side camera
    reports each of its boxes afresh.
    """

    at_s: float
    state: CameraState
    frames_per_s: float = 0.0
    message: str = ""
    camera: str = OVERHEAD
    taught: str = ""  # a digest of the chips that were enrolled for a side camera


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
    | ChipsTouched
    | StacksSeen
    | StacksHidden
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
    "chips_touched": ChipsTouched,
    "stacks_seen": StacksSeen,
    "stacks_hidden": StacksHidden,
    "camera_health": CameraHealth,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def camera_of(sighting: Sighting) -> str:
    return sighting.camera if isinstance(sighting, StacksSeen | StacksHidden | CameraHealth) else OVERHEAD


def to_json(sighting: Sighting) -> dict[str, Any]:
    return {"sighting": _NAMES[type(sighting)], **asdict(sighting)}


def from_json(stored: Mapping[str, Any]) -> Sighting:
    """The inverse of `to_json`. Fields that a later version added are ignored."""
    kind = _KINDS.get(stored.get("sighting", ""))
    if kind is None:
        raise ValueError(f"{stored.get('sighting')!r} is not a sighting")
    values = _known(kind, stored)
    if "others" in values:
        values["others"] = tuple(map(tuple, values["others"]))
    if "stacks" in values:
        values["stacks"] = tuple(SeenStack(**_known(SeenStack, stack)) for stack in values["stacks"])
    if values.get("eye_mm"):
        values["eye_mm"] = tuple(values["eye_mm"])
    return kind(**values)


def _known(kind: type[Sighting | SeenStack], stored: Mapping[str, Any]) -> dict[str, Any]:
    return {field.name: stored[field.name] for field in fields(kind) if field.name in stored}
