"""Sightings of chips in; stakes, questions and flags out."""

import math
from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from table_controller.fusion.clerk import Clerk
from table_controller.fusion.stakes.knowledge import Knowledge
from table_controller.fusion.stakes.patch import Handling
from table_controller.fusion.stakes.piles import SURE, TOUCHING_MM, difference, place_on
from table_controller.fusion.stakes.seating import seat
from table_controller.fusion.stakes.watch import Watch
from table_controller.game.errors import Refused
from table_controller.game.events import Event, Ruling
from table_controller.game.money import format_amount
from table_controller.game.record.round import Round
from table_controller.game.sheet import allowed
from table_controller.vision import sightings
from table_controller.vision.layout import Layout, default_layout

MOST_STACKS = 40
"""On one box. A camera that reports more is seeing things."""
_CARDS_MM = 70.0  # A box's cards lie further than this from its circle.
_INSURANCE_MM = 200.0  # The insurance line is further than this from a circle, towards the dealer.
_MOST_STILL_S = 3.0
_LOOK_EVERY_S = 0.2
_WATCHED_AFTER_SWEEP_S = 30.0


class Desk:
    def __init__(self, clerk: Clerk, offer: Callable[[Event], None]) -> None:
        """`offer` gives a counted stake to the search, which records it among the cards."""
        self._clerk, self._offer, settings = clerk, offer, clerk.settings
        layout = settings.layout or default_layout()
        self.known = Knowledge.restored(layout, settings.chips, settings.memory.get("chips", {}))
        self._watch: Watch | None = None
        self._watched = 0  # the latest round to have had a watch
        self._next_look_s = -math.inf
        self._betting: list[dict[str, Any]] | None = None

    def set_layout(self, layout: Layout) -> None:
        self.known.layout, self.known.overhead_lost_s = layout, self._clerk.now_s

    def resumed(self) -> None:
        """The cameras did not see a round that is under way begin."""
        referee = self._clerk.referee
        self._watched = referee.round if referee.cards_dealt else 0
        for doubt in [doubt for doubt in self._clerk.doubts if doubt.question.kind == "stake"]:
            self._clerk.close(doubt)

    # Evidence

    def see(self, seen: sightings.Sighting) -> bool | None:
        """If a stack has come to stand beside a bet, as for a double, whether it is surely an equal one."""
        known, now_s = self.known, self._clerk.now_s
        if isinstance(seen, sightings.CameraHealth):
            self._see_health(seen)
        elif not 0 < (box := getattr(seen, "box", 0)) <= len(known.layout.boxes):
            return None
        elif isinstance(seen, sightings.StacksSeen):
            return self._see_stacks(seen)
        elif isinstance(seen, sightings.StacksHidden):
            for is_insurance in (False, True):
                known.patch(box, is_insurance).hide(seen.camera, now_s)
        elif isinstance(seen, sightings.ChipsChanged):
            known.patch(box).handlings.append(Handling(now_s, "put" if seen.present else "cleared", seen.by))
        elif isinstance(seen, sightings.ChipsAdded):
            known.patch(box).handlings.append(Handling(now_s, "added", seen.by))
        elif isinstance(seen, sightings.ChipsTouched):
            known.patch(box).handlings.append(
                Handling(now_s, "shifted" if seen.is_changed else "passed", seen.by)
            )
        return None

    def _see_health(self, health: sightings.CameraHealth) -> None:
        known, self._betting = self.known, None
        known.trust.taught(health.camera, health.taught)
        if health.state == "ok":
            return
        if health.camera == sightings.OVERHEAD:
            known.overhead_lost_s = self._clerk.now_s
        for patch in known.patches.values():
            patch.lose(health.camera, self._clerk.now_s)
            if health.camera == sightings.OVERHEAD:
                patch.handlings.clear()

    def _see_stacks(self, seen: sightings.StacksSeen) -> bool | None:
        now_s, box = self._clerk.now_s, self.known.layout.boxes[seen.box - 1]
        eye = seen.eye_mm and (place_on(box, *seen.eye_mm[:2]), seen.eye_mm[2])
        still_s = now_s - min(max(seen.at_s - seen.still_since_s, 0), _MOST_STILL_S)
        stacks = [(place_on(box, each.x_mm, each.y_mm), each) for each in seen.stacks[:MOST_STACKS]]
        stacks = [(at, each) for at, each in stacks if each.count > 0 and math.isfinite(abs(at))]
        stacks = [(at, each) for at, each in stacks if not _is_card(at, each)]
        before = self.known.patch(seen.box).piles
        for is_insurance in (False, True):
            own = [(at, each) for at, each in stacks if (at.imag > _INSURANCE_MM) == is_insurance]
            self.known.patch(seen.box, is_insurance).see(seen.camera, own, eye, still_s, now_s)
        self._next_look_s, self._betting = now_s, None
        gone, come = difference(before, self.known.patch(seen.box).piles)
        round_ = self._round()
        seating = self._watch and self._watch.reading.seatings.get(seen.box)
        if gone or not (seating and round_ and self._watch and self._watch.reading.is_trusted):
            return None
        felt = round_.play.felt
        if felt.swept or allowed.is_blackjack(felt.first_hand(seen.box), round_.play.table.rules):
            return None
        beside = [
            pile.is_sure and pile.amount == main.guess
            for pile in come
            for main in seating.mains
            if abs(pile.at - main.piles[0].at) < TOUCHING_MM
        ]
        return any(beside) if beside else None

    def ruled(self, ruling: Ruling) -> None:
        """A supervisor has looked, and an alarm about chips was false."""
        round_ = self._clerk.referee.kept(ruling.round or self._clerk.referee.result().round)
        flags = (flag for flag in round_.flags(can_draw=False) if flag.chips and flag.id == ruling.flag)
        if ruling.action == "dismiss" and (flag := next(flags, None)):
            self.known.manners(flag.dealer_id).forget()
            if self.known.trust.is_trusted and flag.code != "stake_differs":
                self.known.trust.wrong()

    # Keeping up

    def advance(self, is_felt_bare: bool) -> None:
        referee, now_s = self._clerk.referee, self._clerk.now_s
        if referee.cards_dealt and referee.round > self._watched:
            self._close()
            self._watched, self._next_look_s = referee.round, now_s
            if self.known.patches:
                self._watch = Watch(self._clerk, self.known, self._offer, referee.kept(referee.round))
        round_ = self._round()
        if self._watch and round_ and (now_s >= self._next_look_s or self._watch.is_behind(round_)):
            self._next_look_s = now_s + _LOOK_EVERY_S
            self._watch.advance(round_, is_felt_bare)
            if now_s > self._watch.swept_s + _WATCHED_AFTER_SWEEP_S:
                self._close()

    def _round(self) -> Round | None:
        try:
            return self._clerk.referee.kept(self._watch.round) if self._watch else None
        except Refused:
            return None

    def _close(self) -> None:
        if self._watch and (round_ := self._round()):
            self._watch.close(round_)
        self._watch, self._betting = None, None

    # For the screens

    @property
    def betting(self) -> list[dict[str, Any]]:
        """What the stakes would be if the first card came now. An amount that is not sure is None."""
        known, rules = self.known, self._clerk.referee.rules
        if not known.trust.is_trusted:
            return []
        if self._betting is None:
            self._betting = []
            for box in range(1, min(len(known.layout.boxes), rules.boxes) + 1):
                for stake in seat(known.patch(box).piles, known.radius_mm(box), known.places, rules).stakes:
                    amount = known.amount_of(stake, rules)
                    shown = {"box": box, "bettor": stake.bettor, "bet": stake.bet}
                    self._betting.append(shown | {"amount": amount and format_amount(amount)})
        return self._betting

    def report(self) -> dict[str, Any]:
        """A `trust.ChipsReport`, ready for JSON, and the side bets whose spots have yet to be learnt."""
        offered, placed = self._clerk.referee.rules.offered, self.known.places.known
        unplaced = [bet.title for name, bet in offered.items() if name not in placed]
        return asdict(self.known.trust.report()) | {"unplaced": unplaced}


def _is_card(at: complex, stack: sightings.SeenStack) -> bool:
    """From so low, a corner of a card can pass for one chip of no known design."""
    is_doubtful = stack.count == 1 and stack.amount is None and stack.confidence < SURE
    return is_doubtful and _CARDS_MM < at.imag <= _INSURANCE_MM
