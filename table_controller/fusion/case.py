"""All that the moves may consult, and the accounts that they have come up with for one moment."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from table_controller.fusion.account import Account
from table_controller.fusion.deck import DeckReadings
from table_controller.fusion.evidence import Camera, Draw, Key, Rest
from table_controller.fusion.facts import Subject, answer_of
from table_controller.fusion.model.habits import Habits
from table_controller.fusion.model.timing import Lag
from table_controller.fusion.settings import FusionSettings
from table_controller.fusion.shoe import Shoe
from table_controller.fusion.unexplained import lasting_cost, unexplained_cost
from table_controller.vision.layout import Layout
from table_controller.vision.refining import KEPT, Landing


class Beam(NamedTuple):
    """How many accounts are kept, and how much more than the best they may cost."""

    accounts: int
    width: float


USUAL, WIDE = Beam(8, 13.0), Beam(20, 19.0)
_KINDS_OF_ERROR = 3
_WRONG_ANSWER = 30.0
_GAP_S = 10.0


@dataclass(slots=True)
class Case:
    settings: FusionSettings
    shoe: Shoe
    camera: Camera
    deck: DeckReadings
    habits: Habits
    layout: Layout
    lag: Lag = Lag()  # noqa: RUF009
    landings: deque[Landing] = field(default_factory=lambda: deque(maxlen=KEPT))
    keys: list[Key] = field(default_factory=list)
    answers: dict[Subject, tuple[str, float]] = field(default_factory=dict)  # each with its time
    is_shoe_silent: bool = False  # its port is open, yet cards land that it does not report
    now_s: float = 0
    beam: Beam = USUAL
    _found: dict[object, Account] = field(default_factory=dict)
    _limit: float = math.inf
    _floor: float = 0  # what every account will owe beside its cost

    @property
    def has_shoe(self) -> bool:
        return self.shoe.is_ok and not self.is_shoe_silent

    def next_draw(self, account: Account) -> Draw | None:
        draws = self.shoe.draws
        return draws[account.draws] if account.draws < len(draws) else None

    def may_be_unheard(self, account: Account, rest: Rest) -> bool:
        """Whether the shoe has an excuse for not reporting a card that lands now."""
        shoe = self.shoe
        if not self.has_shoe or account.undrawn:
            return True
        if (
            shoe.repeated
            and shoe.repeated.face == rest.track.face
            and rest.at_s - shoe.repeated.at_s < _GAP_S
        ):
            return True
        drawn_s = shoe.draws[account.draws - 1].at_s if account.draws else -math.inf
        return drawn_s <= shoe.gap_at_s and abs(rest.at_s - shoe.gap_at_s) < _GAP_S

    # Weighing

    def begin(self, now_s: float, accounts: Iterable[Account]) -> None:
        self.now_s, self._found, self._limit = now_s, {}, math.inf
        self._floor = min(lasting_cost(account, self.habits, now_s) for account in accounts)

    def is_hopeless(self, cost: float) -> bool:
        return cost + self._floor >= self._limit

    def weigh(self, account: Account) -> float:
        score = account.cost + unexplained_cost(account, self.shoe.draws, self.habits, self.now_s)
        for subject, (choice, at_s) in self.answers.items():
            score += _WRONG_ANSWER * (at_s <= self.now_s and answer_of(account.round, subject) != choice)
        return score

    def offer(self, account: Account) -> None:
        score = account.score = self.weigh(account)
        if score <= self._limit:
            self._limit = min(self._limit, score + self.beam.width)
            identity = account.identity
            if identity not in self._found or score < self._found[identity].score:
                self._found[identity] = account

    def best_few(self, accounts: Iterable[Account], most: int) -> list[Account]:
        """Narrow the accounts that are part-way through a move."""
        hopeful = [account for account in accounts if not self.is_hopeless(account.cost)]
        return _first(sorted(hopeful, key=self._weigh_part_way), most) if len(hopeful) > 1 else hopeful

    def _weigh_part_way(self, account: Account) -> float:
        """A card that is still to come may be the one that a second stack is for."""
        return self.weigh(account) - (account.stacks_cost or 0)

    def kept(self) -> list[Account]:
        """The best first; of equals, the one that has got furthest."""
        hopeful = (account for account in self._found.values() if account.score <= self._limit)
        return _first(
            sorted(hopeful, key=lambda account: (account.score, -account.draws)), self.beam.accounts
        )


def _first(ranked: list[Account], most: int) -> list[Account]:
    """Many ways of legal play must not crowd out the best accounts in which something went wrong."""
    kept = ranked[:most]
    kinds = {account.round.errors for account in kept}
    for account in ranked[most:]:
        if len(kinds) < _KINDS_OF_ERROR and account.round.errors not in kinds:
            kinds.add(account.round.errors)
            kept.append(account)
    return kept
