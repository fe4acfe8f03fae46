"""A shift that is dealt with true chips: stakes of many sizes, stakes that ride, and slips on cue."""

from collections.abc import Iterator
from dataclasses import replace
from decimal import Decimal

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.chips.slips import COMMONEST, SLIPS, plant_slip, possible_slips
from table_controller.simulator.mistakes import MISTAKES
from table_controller.simulator.play import Betting, Play
from table_controller.simulator.script import ChipScript, Due, ScriptedRound, Slip, Step
from table_controller.simulator.shift import NoOpening, Shift

# Three bettors together stay within the table's maximum.
_STAKES = tuple(
    map(Decimal, (10, 10, 15, 20, 25, 25, 30, 35, 40, 50, 50, 60, 75, 85, 100, 110, 125, 150, 165))
)
_RIDING_SHARE = 0.5
# The one mistake of the referee's that chips alone can show.
OUTSIDE_LIMITS = "bet_outside_limits"


class ChipShift(Shift):
    """Unless the table `counts`, the dealer keys every stake, and only slips that need no count are made.

    With `cards_only`, the mistakes that come round are a plain shift's, and a slip must be asked for.
    """

    def __init__(
        self,
        rules: HouseRules,
        seed: int,
        *,
        counts: bool = True,
        spread: bool = True,
        cards_only: bool = False,
    ) -> None:
        super().__init__(rules, seed, spread=spread)
        self._counts, self._is_warming_up = counts, False
        slips = [*possible_slips(rules, counts=counts), *(*COMMONEST, OUTSIDE_LIMITS) * counts]
        self._possible = self._possible if cards_only else slips
        self._wanted: str | None = None
        self._found: tuple[frozenset[Due], Slip | None] = frozenset(), None
        self._riding: dict[int, Decimal] = {}

    def next_to_warm_up(self) -> ScriptedRound:
        """Every box is played, and every stake is keyed."""
        self._is_warming_up = True
        try:
            return self.next_round()
        finally:
            self._is_warming_up = False

    def next_round(self, mistake: str | None = None) -> ScriptedRound:
        """`mistake` is one of SLIPS or of MISTAKES."""
        self._wanted = mistake if mistake in SLIPS else None
        try:
            script = super().next_round(None if self._wanted else mistake)
        except NoOpening:
            raise NoOpening(
                f"the rules {self.rules.name!r} give no opening for the mistake {mistake}"
            ) from None
        owed, slip = self._found
        needs_keys = mistake == "stake_miskeyed" or bool(
            script.mistake and script.mistake != OUTSIDE_LIMITS and MISTAKES[script.mistake].needs_stakes
        )
        raised = {step.box for step in script.steps if step.verb in ("double", "split")}
        self._riding = {
            due.box: due.stake
            for due in sorted(owed, key=str)
            if (due.bettor, due.hand) == (1, 1) and due.odds >= 0 and due.stake and due.box not in raised
            if not script.mistake and not (slip and slip.due.box == due.box)
            if self._rng.random() < _RIDING_SHARE
        }
        chips = ChipScript(owed, frozenset(self._riding), slip, self._is_warming_up)
        return replace(
            script, stakes_keyed=self._is_warming_up or needs_keys or not self._counts, chips=chips
        )

    def _play(self, cards: Iterator[str], mistake: str | None, first_box_stake: Decimal | None) -> Play:
        betting = Betting(_STAKES, self._riding, is_full=self._is_warming_up)
        return Play(self.rules, cards, self._rng, stakes_keyed=True, liberty=mistake, betting=betting)

    def _try(self, pack: list[str], unshown: set[str], mistake: str | None) -> tuple[Play, list[Step]] | None:
        if not (found := super()._try(pack, unshown, mistake)):
            return None
        slip = plant_slip(self._wanted, found[0], self._rng) if self._wanted else None
        self._found = found[0].due(), slip
        return None if self._wanted and not slip else found
