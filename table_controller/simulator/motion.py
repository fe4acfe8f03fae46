"""Things that move over the felt, in the layout's millimetres and the simulation's seconds."""

import math
from dataclasses import dataclass, field
from typing import Literal, NamedTuple

from table_controller.simulator.chips.stacks import Stack
from table_controller.simulator.script import ScriptedRound, Step

FRAME_S = 0.1
PieceKind = Literal["card", "chips", "note"]


def next_frame(at_s: float) -> float:
    return math.ceil(at_s / FRAME_S) * FRAME_S


class Pose(NamedTuple):
    """`angle_deg` is the bearing of the thing's top edge, clockwise from above."""

    x_mm: float
    y_mm: float
    angle_deg: float = 0.0

    def towards(self, other: "Pose", share: float) -> "Pose":
        return Pose(*(mine + (theirs - mine) * share for mine, theirs in zip(self, other, strict=True)))


class Move(NamedTuple):
    start_s: float
    end_s: float
    to: Pose


@dataclass(slots=True, eq=False)
class Path:
    origin: Pose
    moves: list[Move] = field(default_factory=list)

    @property
    def last_pose(self) -> Pose:
        return self.moves[-1].to if self.moves else self.origin

    @property
    def free_s(self) -> float:
        return self.moves[-1].end_s if self.moves else -math.inf

    def go(self, start_s: float, end_s: float, to: Pose) -> None:
        start_s = max(start_s, self.free_s)
        self.moves.append(Move(start_s, max(end_s, start_s + 0.05), to))

    def at(self, now_s: float) -> tuple[Pose, bool]:
        """Where it is, and whether it is moving."""
        pose = self.origin
        for move in self.moves:
            if now_s < move.start_s:
                break
            if now_s < move.end_s:
                share = (now_s - move.start_s) / (move.end_s - move.start_s)
                # Slowing into the stop makes a card slide its last centimetres.
                return pose.towards(move.to, share * share * (3 - 2 * share)), True
            pose = move.to
        return pose, False


@dataclass(slots=True, eq=False)
class Piece:
    """A card, a stack of chips or a banknote. `look` is a card's face, "back", "cut", or the chips' value."""

    kind: PieceKind
    look: str
    path: Path
    from_s: float
    until_s: float = math.inf
    # A card leaves the shoe face down.
    face_up_s: float = -math.inf
    # When it is picked up for good; later moves only carry it away.
    taken_s: float = math.inf
    # When a dealt card reaches its hand; earlier rests are pauses on its way.
    laid_s: float = -math.inf
    # Until when it is held in the air.
    raised_until_s: float = -math.inf
    # From when until when a hand lies on it.
    covered: list[tuple[float, float]] = field(default_factory=list)
    box: int = 0
    # A hole card stays beneath the upcard, however they are moved.
    is_tucked: bool = False
    # The very chips, where they are dealt at their true size and value.
    stack: Stack | None = None

    def layer(self, now_s: float, moving: bool) -> tuple[bool, bool, float]:
        """What has the greater layer is on top: what moves passes over what lies still."""
        return not self.is_tucked, moving, self.landed_s(now_s)

    def landed_s(self, now_s: float) -> float:
        """When it last came to rest. A later piece lies on an earlier one."""
        return max((move.end_s for move in self.path.moves if move.end_s <= now_s), default=self.from_s)

    def rests(self) -> list[tuple[float, float, Pose]]:
        """From when, until when and where it lies still."""
        arrivals = [(self.from_s, self.path.origin), *((move.end_s, move.to) for move in self.path.moves)]
        departures = [*(move.start_s for move in self.path.moves), self.until_s]
        return [
            (since_s, until_s, pose)
            for (since_s, pose), until_s in zip(arrivals, departures, strict=True)
            if since_s < self.taken_s and until_s - since_s > 0.01
        ]


@dataclass(slots=True, eq=False)
class Arm:
    """`path` is that of the fingertips. `seat` is 0 for the dealer, else the player's box."""

    seat: int
    shoulder: Pose
    path: Path


class Cue(NamedTuple):
    """When a step reaches the shoe's line or the console."""

    at_s: float
    step: Step


@dataclass(slots=True)
class Performance:
    """A scripted round as it is acted out."""

    script: ScriptedRound
    start_s: float
    end_s: float = 0.0
    pieces: list[Piece] = field(default_factory=list)
    arms: list[Arm] = field(default_factory=list)
    cues: list[Cue] = field(default_factory=list)
    # Each dealt card's step and piece, in the order in which their faces are shown.
    dealt: list[tuple[Step, Piece]] = field(default_factory=list)
    # When the first stake or card leaves a box in the final settling.
    reached_s: float = math.inf
    has_false_start: bool = False
    # With true chips: when the players begin to bet, and when the script's slip has been made.
    betting_s: float = 0.0
    slipped_s: float | None = None
    # For whoever reads a failure: what the dealer's hands did, and what each noisy track really is.
    notes: list[tuple[float, str]] = field(default_factory=list)
    tracks: dict[int, str] = field(default_factory=dict)
