"""A seeded dealer's shift: shoe after shoe of rounds, with mistakes on cue."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from random import Random

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.hands import DECK
from table_controller.simulator.mistakes import MADE_EARLY, MADE_LATE, MISTAKES, possible_mistakes
from table_controller.simulator.play import OutOfCards, Play
from table_controller.simulator.script import ScriptedRound, Step
from table_controller.simulator.traits import happens

MISTAKE_EVERY = 5
_UNREAD_SHARE = 0.003
_TRIES = 3000
_COUNTERS_STAKES = (25, 50, 100, 150, 200)  # by the true count, from 0 or less
# These matter most to a pit, so they come round twice as often.
_HEADLINE = ("split_ace_extra_card", "dealer_stood_short", "dealer_overdraw", "card_mismatch")


class NoOpening(ValueError):
    """The house's rules leave no way to make the mistake asked for."""


class Shift:
    """With `camera` off, only mistakes are planted that shoe and console can show.

    With `spread`, the shift opens with the new cards fanned out for inspection. With `counter`, one player
    stays on box 1 and bets by the Hi-Lo count.
    """

    def __init__(
        self,
        rules: HouseRules,
        seed: int,
        *,
        camera: bool = True,
        spread: bool = True,
        second_mistake_share: float = 0,
        counter: bool = False,
    ) -> None:
        self._has_counter = counter
        self.rules, self._spread, self._second_mistake_share = rules, spread, second_mistake_share
        self._possible = list(possible_mistakes(rules, camera=camera))
        # Cards that the table wants burnt before the next round, as after a change of dealer.
        self.burns_due = 0
        self._rng = Random(seed)
        self._number = 0
        self._pack: list[str] = []
        self._cut_at = 0
        # Faces of which the table may have counted fewer copies than have left the shoe.
        self._unshown: set[str] = set()
        self._mistakes_to_come: list[str] = []

    def rounds(self, count: int, mistake_every: int | None = MISTAKE_EVERY) -> Iterator[ScriptedRound]:
        for _ in range(count):
            is_due = mistake_every and (self._number + 1) % mistake_every == 0
            yield self.next_mistake() if is_due else self.next_round()

    def next_mistake(self) -> ScriptedRound:
        """A round with the next mistake of a shuffled list of them all."""
        while True:
            if not self._mistakes_to_come:
                self._mistakes_to_come = self._possible + [c for c in _HEADLINE if c in self._possible]
                self._rng.shuffle(self._mistakes_to_come)
            code = self._mistakes_to_come.pop()
            try:
                return self.next_round(code)
            except NoOpening:
                # The search is long, so it is not made again.
                self._possible = [other for other in self._possible if other != code]

    def next_round(self, mistake: str | None = None) -> ScriptedRound:
        """Mistakes are not forced on the cards: the pack is reordered until the round gives an opening."""
        for shuffles in (len(self._pack) <= self._cut_at or self.rules.continuous_shuffler, True):
            pack = (
                self._rng.sample(DECK * self.rules.decks, 52 * self.rules.decks) if shuffles else self._pack
            )
            burnt = pack[: self.rules.burn_cards] if shuffles else pack[: self.burns_due]
            unshown = set(burnt) if shuffles else self._unshown.union(burnt)
            for _ in range(_TRIES if not mistake or MISTAKES[mistake].is_possible(self.rules) else 0):
                if found := self._try(pack[len(burnt) :], unshown, mistake):
                    lead = self._shuffle(len(pack)) if shuffles else []
                    self._pack, self._unshown, self.burns_due = pack[len(burnt) :], unshown, 0
                    lead += [Step("burn", card=card) for card in burnt]
                    play, steps = found
                    second, steps = self._add_second(play, steps, mistake)
                    return self._keep(play, steps, lead, mistake, second)
        raise NoOpening(f"the rules {self.rules.name!r} give no opening for the mistake {mistake}")

    def _try(self, pack: list[str], unshown: set[str], mistake: str | None) -> tuple[Play, list[Step]] | None:
        rng = self._rng
        stacked: list[str] = []
        if mistake == "impossible_card":
            face = min((face for face in DECK if face not in unshown), key=pack.count)
            stacked, pack = [face] * (pack.count(face) + 1), [card for card in pack if card != face]
        stake = _counters_stake(pack) if self._has_counter else None
        try:
            play = self._play(chain(stacked, _drawn(pack, rng)), mistake, stake)
            steps = MISTAKES[mistake].plant(play, rng) if mistake else play.steps
        except OutOfCards:
            return None
        if stacked and steps:
            copies = [index for index, step in enumerate(steps) if step.card == stacked[0]]
            if len(copies) < len(stacked) or not play.has_live_hand:
                return None
            steps[copies[-1]] = replace(steps[copies[-1]], planted=True)
        return (play, steps) if steps else None

    def _play(self, cards: Iterator[str], mistake: str | None, first_box_stake: Decimal | None) -> Play:
        needs_stakes = first_box_stake or (mistake and MISTAKES[mistake].needs_stakes)
        keyed = self._rng.random() < 0.75 or bool(needs_stakes)
        return Play(
            self.rules, cards, self._rng, stakes_keyed=keyed, liberty=mistake, first_box_stake=first_box_stake
        )

    def _add_second(self, play: Play, steps: list[Step], first: str | None) -> tuple[str | None, list[Step]]:
        """The second mistake's code, if one is made, and the steps with it."""
        if first not in MADE_LATE or not happens(self._rng, self._second_mistake_share):
            return None, steps
        codes = [code for code in MADE_EARLY if code in self._possible and code != first]
        play.steps = steps
        for code in self._rng.sample(codes, len(codes)):
            with suppress(OutOfCards):
                has_stakes = play.stakes_keyed or not MISTAKES[code].needs_stakes
                both = MISTAKES[code].plant(play, self._rng) if has_stakes else None
                if both and _are_two_in_play(both):
                    return code, both
        return None, steps

    def _shuffle(self, cards: int) -> list[Step]:
        lead = []
        if not self._number:
            lead += [Step("spread"), Step("resume")] if self._spread else []
        elif len(self._pack) <= self._cut_at and not self.rules.continuous_shuffler:
            lead.append(Step("cut"))
        self._cut_at = max(30, cards // 4 + self._rng.randint(-10, 10))
        return [*lead, Step("shuffle")]

    def _keep(
        self, play: Play, steps: list[Step], lead: list[Step], mistake: str | None, second: str | None
    ) -> ScriptedRound:
        rng = self._rng
        if rng.random() < 0.02:
            lead += [Step("fill"), Step("resume")]
        if rng.random() < 0.08:
            lead.append(Step("buy_in", rng.randint(1, self.rules.boxes)))
        for index, step in enumerate(steps):
            for card in {step.card, step.shoe_says}.intersection(self._pack):
                self._pack.remove(card)
                if step.planted or step.down:
                    self._unshown.add(card)
            if step.verb == "deal" and not mistake and rng.random() < _UNREAD_SHARE:
                steps[index] = replace(step, shoe_says="unread")
        if mistake == "impossible_card":
            self._cut_at = len(self._pack)
        self._number += 1
        due = play.due() if all(MISTAKES[code].payable for code in (mistake, second) if code) else None
        return ScriptedRound(
            self._number, (*lead, *steps), play.hands(), due, play.stakes_keyed, mistake, second
        )


def _counters_stake(pack: list[str]) -> Decimal:
    """A full pack counts 0, so the cards that are left give the count of those that have gone."""
    running = sum((card[0] in "TJQKA") - (card[0] in "23456") for card in pack)
    true_count = int(running * len(DECK) / len(pack))
    return Decimal(_COUNTERS_STAKES[min(max(true_count, 0), len(_COUNTERS_STAKES) - 1)])


def _are_two_in_play(steps: list[Step]) -> bool:
    """The mistakes are about different steps, and the earlier is made while the round is still undecided."""
    planted = [index for index, step in enumerate(steps) if step.planted]
    return len(planted) == 2 and any(
        step.verb in ("deal", "reveal") and not step.planted for step in steps[planted[0] :]
    )


def _drawn(pack: list[str], rng: Random) -> Iterator[str]:
    left = list(pack)
    while left:
        yield left.pop(rng.randrange(len(left)))
