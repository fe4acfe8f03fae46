"""The true chips on the felt: whose each stack is, and where another can stand."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from random import Random

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.chips.designs import RADIUS_MM, VALUES, HouseChips, house_chips
from table_controller.simulator.chips.stacks import Stack, stacked
from table_controller.simulator.choreography.stage import Stage
from table_controller.simulator.motion import Arm, Piece, Pose

# From a circle's centre to its box's first card.
_CIRCLE_MM = -120
_TOUCHING_MM = 2 * RADIUS_MM + 1.5
_TABLE_CENTRE, _RAIL_MM = (900, 60), 874
SIDE_SPOT_MM = (78, 28)


@dataclass
class ChipHabits:
    """How one table's people handle chips, and what they leave on the felt from round to round."""

    rules: HouseRules
    house: HouseChips
    # How far a chip lies off its stack's axis, as one standard deviation. A dealer's stacks are neater.
    scatter_mm: float
    toying_share: float
    restacking_share: float
    converting_share: float
    pays_in_front_share: float
    bridges: bool
    settles_side_bets_early: bool
    # By box: the players' own chips, and the stakes that ride.
    piles: dict[int, tuple[Stack, Pose]] = field(default_factory=dict)
    riding: dict[int, tuple[Stack, Pose]] = field(default_factory=dict)


def draw_chip_habits(rules: HouseRules, seed: int) -> ChipHabits:
    rng = Random(f"{seed} handles chips")
    return ChipHabits(
        rules,
        house_chips(seed),
        scatter_mm=rng.uniform(0.3, 1.0),
        toying_share=rng.uniform(0.05, 0.2),
        restacking_share=rng.uniform(0.02, 0.08),
        converting_share=rng.uniform(0.2, 0.6),
        pays_in_front_share=rng.choice((0, 0.1, 0.6)),
        bridges=rng.random() < 0.6,
        settles_side_bets_early=rng.random() < 0.6,
    )


@dataclass(eq=False)
class Wager:
    """One bettor's stake on one hand, or on a side bet or insurance, which have no `hand`."""

    box: int
    bettor: int
    bet: str
    hand: int | None
    pieces: list[Piece] = field(default_factory=list)
    is_settled: bool = False

    @property
    def values(self) -> list[Decimal]:
        return [value for piece in self.pieces for value in stack_of(piece).values]

    @property
    def amount(self) -> Decimal:
        return sum(self.values, Decimal(0))


def stack_of(piece: Piece) -> Stack:
    if piece.stack is None:
        raise TypeError(f"a {piece.kind} is no stack of chips")
    return piece.stack


class Wagers:
    """Places are (across, along) from a circle's centre."""

    def __init__(self, stage: Stage, habits: ChipHabits) -> None:
        self.stage, self.habits, self.rng = stage, habits, stage.rng
        self.all: list[Wager] = []
        self.piles = {box.number: self._pile(box.number) for box in stage.layout.boxes}
        # Until a bet is called on them.
        self.riding = {box: self.lay(*left, stage.show.start_s, box) for box, left in habits.riding.items()}
        habits.riding = {}

    def on(self, box: int) -> list[Wager]:
        return [wager for wager in self.all if wager.box == box and not wager.is_settled]

    def by_player(self, values: list[Decimal]) -> Stack:
        return stacked(
            self.habits.house, values, self.habits.scatter_mm * self.rng.uniform(0.6, 1.4), self.rng
        )

    def by_dealer(self, values: list[Decimal], base_mm: float = 0) -> Stack:
        return stacked(self.habits.house, values, self.habits.scatter_mm / 2, self.rng, base_mm)

    # Places

    def at(self, box: int, across_mm: float, along_mm: float, error_mm: float = 0) -> Pose:
        across_mm, along_mm = (each + self.rng.uniform(-error_mm, error_mm) for each in (across_mm, along_mm))
        return Pose(*self.stage.area(box).to_felt(across_mm, along_mm + _CIRCLE_MM))

    def near(self, box: int, across_mm: float, along_mm: float) -> Pose:
        """As a player manages it, and never into another stack."""
        tries = [self.at(box, across_mm, along_mm, 6 + attempt / 2) for attempt in range(60)]
        return next((pose for pose in tries if self._is_free(pose)), tries[0])

    def touching(self, wager: Wager, *bearings_deg: float) -> Pose:
        """The first free place against its stacks. A bearing of 0 is towards the dealer, and 90 is across."""
        side_spot = self.at(wager.box, *SIDE_SPOT_MM)
        tries = []
        for stacks_away in (1, 2, 3):
            for bearing_deg in (*bearings_deg, 90, -90, 50, -50, 0, 130, -130, 180):
                for piece in wager.pieces:
                    across_mm, along_mm = self.stage.local(wager.box, piece)
                    turn, apart_mm = (
                        math.radians(bearing_deg + self.rng.uniform(-8, 8)),
                        stacks_away * _TOUCHING_MM,
                    )
                    across_mm, along_mm = (
                        across_mm + apart_mm * math.sin(turn),
                        along_mm + apart_mm * math.cos(turn),
                    )
                    tries.append(pose := self.at(wager.box, across_mm, along_mm - _CIRCLE_MM))
                    if self._is_free(pose) and math.dist(pose[:2], side_spot[:2]) > 30:
                        return pose
        return tries[-1]

    def _is_free(self, pose: Pose) -> bool:
        return math.dist(pose[:2], _TABLE_CENTRE) < _RAIL_MM and all(
            math.dist(pose[:2], piece.path.last_pose[:2] if piece.taken_s == math.inf else _last_rest(piece))
            >= 2 * RADIUS_MM
            for piece in self.stage.show.pieces
            if piece.stack and piece.taken_s > self.stage.now_s
        )

    # Hands

    def lay(self, stack: Stack, at: Pose, from_s: float, box: int) -> Piece:
        piece = self.stage.piece("chips", str(stack.values[-1]), at, from_s, box)
        piece.stack = stack
        return piece

    def bring(self, stack: Stack, box: int, arm: Arm, source: Pose, to: Pose, start_s: float) -> Piece:
        start_s = max(start_s, arm.path.free_s + 0.35)
        piece = self.lay(stack, source, start_s, box)
        self.stage.carry([piece], arm, start_s, start_s + self.rng.uniform(0.4, 0.55), to)
        self.stage.hold(piece, arm, arm.path.free_s, arm.path.free_s + self.rng.uniform(0.05, 0.2))
        return piece

    def change(self, piece: Piece, stack: Stack, arm: Arm, start_s: float, lasting_s: float) -> Piece:
        """Under a hand, one stack becomes another."""
        start_s = max(start_s, arm.path.free_s + 0.35, piece.path.free_s)
        self.stage.hold(piece, arm, start_s, start_s + lasting_s)
        piece.taken_s = piece.until_s = start_s + lasting_s / 2
        return self.lay(stack, piece.path.last_pose, piece.until_s, piece.box)

    def take(self, pieces: list[Piece], arm: Arm, start_s: float, to: Pose) -> None:
        if pieces:
            start_s = max(start_s, arm.path.free_s + 0.35, *(piece.path.free_s for piece in pieces))
            self.stage.remove(pieces, arm, start_s, to)

    def _pile(self, box: int) -> Piece:
        if box not in self.habits.piles:
            values = [self.rng.choice(VALUES[2:5])] * self.rng.randint(4, 14)
            place = self.at(box, -self.rng.uniform(140, 165), self.rng.uniform(-25, 5))
            self.habits.piles[box] = self.by_player(values), place
        return self.lay(*self.habits.piles[box], self.stage.show.start_s, 0)


def _last_rest(piece: Piece) -> tuple[float, float]:
    """Where it stands until it is taken."""
    return piece.path.at(piece.taken_s - 0.001)[0][:2]
