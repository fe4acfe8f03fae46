"""The felt in mid-round: what lies where, whose arm is free, and what time it is."""

import math
from random import Random

from table_controller.simulator.habits import Manner, Range
from table_controller.simulator.motion import Arm, Cue, Path, Performance, Piece, PieceKind, Pose
from table_controller.simulator.script import DEALER, ScriptedRound, Step
from table_controller.simulator.traits import happens
from table_controller.vision.layout import Area, Layout

SHOE_MOUTH = Pose(1335, 62, -90)
DISCARD_TRAY = Pose(405, 48, -90)
CHIP_FLOAT = Pose(900, 70)


class Stage:
    """`now_s` is when the dealer is ready for the next step, and `landed_s` when the last card lies still."""

    def __init__(
        self, script: ScriptedRound, layout: Layout, start_s: float, rng: Random, manner: Manner
    ) -> None:
        self.layout, self.rng, self.manner = layout, rng, manner
        self.now_s = start_s + (2 if script.number == 1 else 0 if manner.is_quick else 0.3)
        self.show = Performance(script, start_s)
        self.card_interval_s = rng.uniform(*manner.card_interval_s)
        self.sloppiness = rng.uniform(*manner.sloppiness)
        self.shoe_lag_s = rng.uniform(0.3, 0.9) if rng.random() < 0.05 else rng.uniform(0.01, 0.08)
        self.left = self._arm(DEALER, Pose(1110, -260), Pose(1240, 20))
        self.right = self._arm(DEALER, Pose(690, -260), Pose(600, 20))
        self._players: dict[int, Arm] = {}
        self.hands: dict[int, list[list[Piece]]] = {DEALER: [[]]}
        self.stakes: dict[int, list[Piece]] = {}
        self.landed_s = start_s
        # The dealer's cards that lie face down, each with the step that dealt it.
        self.holes: list[tuple[Step, Piece]] = []
        # An upcard that was dealt face down, until it is turned.
        self.unturned: tuple[Step, Piece] | None = None
        self.dealer_total = 0

    @property
    def row(self) -> list[Piece]:
        """The dealer's cards that lie face up."""
        return self.hands[DEALER][0]

    def finish(self) -> Performance:
        show = self.show
        for arm in show.arms:
            self._withdraw(arm)
        show.end_s = max(self.now_s, *(arm.path.free_s for arm in show.arms))
        show.end_s += 0.01 if self.manner.is_quick else 1.2
        return show

    # Chance

    def does(self, share: float) -> bool:
        return happens(self.rng, share)

    def either_way(self, size: Range) -> float:
        return self.rng.choice((-1, 1)) * self.rng.uniform(*size)

    # Places

    def area(self, box: int) -> Area:
        return self.layout.area("dealer" if box == DEALER else box)

    def local(self, box: int, piece: Piece) -> tuple[float, float]:
        """Where it will lie: across its box, and along it."""
        return self.area(box).to_local(*piece.path.last_pose[:2])

    def place(self, box: int, across_mm: float, along_mm: float) -> Pose:
        """Where something ends up that is meant to lie there."""
        area, error = self.area(box), self.rng.gauss
        across_mm += error(0, 2.5 * self.sloppiness)
        along_mm += error(0, 2.5 * self.sloppiness)
        return Pose(*area.to_felt(across_mm, along_mm), area.axis_deg + error(0, 4 * self.sloppiness))

    def near(self, pose: Pose, distance_mm: Range, turn_deg: float) -> Pose:
        off_mm, bearing = self.rng.uniform(*distance_mm), self.rng.uniform(0, math.tau)
        return Pose(
            pose.x_mm + off_mm * math.cos(bearing),
            pose.y_mm + off_mm * math.sin(bearing),
            pose.angle_deg + self.rng.uniform(-turn_deg, turn_deg),
        )

    # Arms

    def player(self, box: int) -> Arm:
        if box not in self._players:
            area = self.area(box)
            self._players[box] = self._arm(
                box, Pose(*area.to_felt(-110, -800)), Pose(*area.to_felt(-70, -330))
            )
        return self._players[box]

    def free_arm(self, box: int) -> Arm:
        near, far = (self.left, self.right) if box in (1, 2, 3) else (self.right, self.left)
        return near if near.path.free_s <= max(self.now_s, far.path.free_s) else far

    def reach(self, arm: Arm, at_s: float, to: Pose) -> None:
        if at_s - arm.path.free_s > 0.85:
            self._withdraw(arm)
        if arm.path.last_pose != to:
            arm.path.go(at_s - 0.35, at_s, to)

    def carry(self, pile: list[Piece], arm: Arm, start_s: float, end_s: float, to: Pose) -> None:
        """Slide the pile's top piece to `to`; the rest keep their places beneath it."""
        top = pile[-1].path.last_pose
        self.reach(arm, start_s, _grip(arm, top))
        arm.path.go(start_s, end_s, _grip(arm, to))
        for piece in pile[:-1]:
            x_mm, y_mm, angle_deg = piece.path.last_pose
            piece.path.go(
                start_s, end_s, Pose(x_mm + to.x_mm - top.x_mm, y_mm + to.y_mm - top.y_mm, angle_deg)
            )
        pile[-1].path.go(start_s, end_s, to)

    def hold(self, piece: Piece, arm: Arm, start_s: float, end_s: float) -> None:
        """The fingertips stay on it."""
        grip = _grip(arm, piece.path.last_pose)
        self.reach(arm, start_s, grip)
        arm.path.go(start_s, end_s, grip)

    def cover(self, pile: list[Piece], arm: Arm, start_s: float, end_s: float) -> None:
        """The whole hand lies on it."""
        top = pile[-1].path.last_pose
        beyond = top.towards(arm.shoulder, -70 / math.dist(arm.shoulder[:2], top[:2]))
        self.reach(arm, start_s, beyond)
        arm.path.go(start_s, end_s, beyond)
        for piece in pile:
            piece.covered.append((start_s, end_s + 0.2))

    def gather(self, pile: list[Piece], arm: Arm, start_s: float, end_s: float, to: Pose) -> None:
        arm.path.go(start_s, end_s, _grip(arm, to))
        for piece in pile:
            piece.path.go(start_s, end_s, to._replace(angle_deg=to.angle_deg + self.rng.uniform(-12, 12)))

    def remove(self, pile: list[Piece], arm: Arm, start_s: float, to: Pose) -> None:
        self.reach(arm, start_s, _grip(arm, pile[-1].path.last_pose))
        start_s = max(start_s, arm.path.free_s)
        self.gather(pile, arm, start_s, start_s + 0.55, to)
        for piece in pile:
            piece.taken_s, piece.until_s = min(piece.taken_s, start_s), start_s + 0.55

    def _arm(self, seat: int, shoulder: Pose, rest: Pose) -> Arm:
        self.show.arms.append(Arm(seat, shoulder, Path(rest)))
        return self.show.arms[-1]

    def _withdraw(self, arm: Arm) -> None:
        if arm.path.last_pose != arm.path.origin:
            start_s = arm.path.free_s + self.rng.uniform(0.02, 0.15)
            arm.path.go(start_s, start_s + 0.35, arm.path.origin)

    # Time

    def settle(self, pause_s: float) -> None:
        self.now_s = max(self.now_s, self.landed_s + pause_s)

    def piece(self, kind: PieceKind, look: str, at: Pose, from_s: float, box: int = 0) -> Piece:
        self.show.pieces.append(Piece(kind, look, Path(at), from_s, box=box))
        return self.show.pieces[-1]

    def cue(self, step: Step, lag_s: float = 0.0) -> None:
        """The dealer keys nothing before the shoe has spoken of the card that prompted it."""
        earliest_s = self.show.cues[-1].at_s + 0.01 if self.show.cues else 0
        self.show.cues.append(Cue(max(self.now_s + lag_s, earliest_s), step))

    def slipped(self, at_s: float) -> None:
        if slip := self.show.script.slip:
            self.show.slipped_s = at_s
            self.note(at_s, f"THE SLIP: {slip.kind} on {slip.due.box}/{slip.due.bettor} {slip.due.bet}")

    def note(self, at_s: float, text: str) -> None:
        self.show.notes.append((at_s, text))


def _grip(arm: Arm, pose: Pose) -> Pose:
    """The fingertips rest on the near half of what they hold."""
    return pose.towards(arm.shoulder, 8 / math.dist(arm.shoulder[:2], pose[:2]))
