"""What any shoe can say. A face is two letters, rank then suit, such as `TD`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

RANKS = "A23456789TJQK"
SUITS = "CDHS"
FACES = tuple(rank + suit for suit in SUITS for rank in RANKS)


@dataclass(frozen=True, slots=True)
class Card:
    """A card left the shoe. `tag` names the one physical card, where the format can tell copies apart."""

    face: str
    tag: str | None = None


@dataclass(frozen=True, slots=True)
class FaceToFollow:
    """A card left the shoe. A `Face` with the same key may name it later."""

    key: str


@dataclass(frozen=True, slots=True)
class Face:
    """The face of the latest card that left with this key. It is not another card."""

    key: str
    face: str


@dataclass(frozen=True, slots=True)
class UnreadCard:
    """A card left the shoe and will not be named. `foreign`: it was read, and is not of the house's decks."""

    foreign: bool = False


@dataclass(frozen=True, slots=True)
class Burn:
    """A card left the shoe, which calls it a burn card. With a `key`, a `Face` may name it later."""

    face: str | None = None
    key: str | None = None


@dataclass(frozen=True, slots=True)
class CutCard:
    """The cut card came out. It is not a playing card."""


@dataclass(frozen=True, slots=True)
class DeviceError:
    """The shoe raised an alarm or a warning, or `cleared` one. No card left."""

    code: str
    message: str
    cleared: bool = False


@dataclass(frozen=True, slots=True)
class Restart:
    """The shoe started again. Faces that it still owed will not come."""


@dataclass(frozen=True, slots=True)
class PossibleGap:
    """Something the shoe said may be missing. `card_lost`: the evidence shows that it was a card."""

    reason: str
    card_lost: bool = False


@dataclass(frozen=True, slots=True)
class Noise:
    """For the journal only: bytes that were no message. They are counted, not kept: they may spell a face."""

    size_bytes: int


@dataclass(frozen=True, slots=True)
class RepeatDropped:
    """For the journal, and the camera: a second read of the last card, too soon to be another card."""

    after_s: float | None = None


ShoeEvent = (
    Card
    | FaceToFollow
    | Face
    | UnreadCard
    | Burn
    | CutCard
    | DeviceError
    | Restart
    | PossibleGap
    | Noise
    | RepeatDropped
)

# These names are stored in journals, so they never change.
_KINDS: dict[str, type[ShoeEvent]] = {
    "card": Card,
    "face_to_follow": FaceToFollow,
    "face": Face,
    "unread_card": UnreadCard,
    "burn": Burn,
    "cut_card": CutCard,
    "device_error": DeviceError,
    "restart": Restart,
    "possible_gap": PossibleGap,
    "noise": Noise,
    "repeat_dropped": RepeatDropped,
}
_NAMES = {kind: name for name, kind in _KINDS.items()}


def to_json(event: ShoeEvent) -> dict[str, Any]:
    """The event as a JSON object. `card` is the face that it makes known, or null."""
    values = asdict(event)
    return {"event": _NAMES[type(event)], "card": values.pop("face", None), **values}


def from_json(stored: Mapping[str, Any]) -> ShoeEvent:
    """The inverse of `to_json`. Fields that a later version added are ignored."""
    kind = _KINDS.get(stored.get("event", ""))
    if kind is None:
        raise ValueError(f"{stored.get('event')!r} is not a shoe event")
    values = {**stored, "face": stored.get("card")}
    return kind(**{field.name: values[field.name] for field in fields(kind) if field.name in values})


def is_draw(event: ShoeEvent) -> bool:
    """Whether the event stands for one more card out of the shoe."""
    return isinstance(event, Card | FaceToFollow | UnreadCard | Burn)
