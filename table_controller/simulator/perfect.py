"""A player who makes the analyser's best choices, at a table that the referee runs and pays."""

from collections.abc import Callable
from decimal import Decimal

from table_controller.analysis.edge import Analysis, insurance_value
from table_controller.analysis.terms import TEN, Cards, Choice, total_of, without
from table_controller.game.cards import POINTS, Card
from table_controller.game.events import (
    DEALER,
    Bet,
    Clear,
    Deal,
    Double,
    Insure,
    Reveal,
    Split,
    Stand,
    Surrender,
    Target,
)
from table_controller.game.record.referee import Referee

STAKE = Decimal(100)
_KEYS = {"stand": Stand, "double": Double, "split": Split, "surrender": Surrender}


class PerfectPlayer:
    """`draw` gives the shoe's next card."""

    def __init__(self, referee: Referee, analysis: Analysis, draw: Callable[[], Card]) -> None:
        self._referee, self._analysis, self._draw = referee, analysis, draw

    def play_round(self) -> float:
        """What one box gains, in opening bets."""
        referee, hole = self._referee, 0
        referee.record(Bet(1, STAKE))
        while (step := referee.next_step()).kind in ("betting", "deal"):
            card = self._draw()
            referee.record(Deal(card, step.target, down=step.is_hole))
            hole = POINTS[card] if step.is_hole else hole
        if step.kind == "insurance":
            self._insure()
        if step.peek and total_of((self._seen(1)[1], hole))[0] == 21:
            is_early = "surrender" in step.allowed and self._analysis.terms.surrender == "early"
            if is_early and self._choose(step.target, step.allowed) == "surrender":
                referee.record(Surrender(1))
            referee.record(Reveal())
        while (step := referee.next_step()).kind != "complete":
            if step.kind == "reveal" or (step.target == DEALER and self._is_hole_down()):
                referee.record(Reveal())
                continue
            choice = self._choose(step.target, step.allowed) if step.allowed else "hit"
            if choice != "hit":
                referee.record(_KEYS[choice](*step.target))
                continue
            self._deal(step.target)
            # The turn passes a split ace or a 21 at once, so the player has to speak up to split or double.
            allowed = () if step.target == DEALER else referee.allowed(step.target)
            if {"split", "double"} & {*allowed} and (
                "stand" not in allowed or total_of(self._seen(step.target.hand)[0])[0] == 21
            ):
                choice = self._choose(step.target, allowed)
                if choice in ("split", "double"):
                    referee.record(_KEYS[choice](*step.target))
        referee.record(Clear())
        result = referee.result()
        if result.status != "settled" or any(flag.severity == "error" for flag in result.flags):
            raise ValueError(f"the referee faulted the analyser's play: {'; '.join(referee.export())}")
        return float(sum(payout.net or 0 for payout in result.payouts) / STAKE)

    def _deal(self, target: Target) -> None:
        self._referee.record(Deal(self._draw(), target))

    def _is_hole_down(self) -> bool:
        hole = self._referee.result().hole
        return hole is not None and not hole.turned

    def _seen(self, hand: int) -> tuple[Cards, int, int]:
        result = self._referee.result()
        cards = tuple(POINTS[card] for card in result.hands[hand - 1].cards)
        return cards, POINTS[result.dealer.cards[0]], len(result.hands)

    def _insure(self) -> None:
        terms = self._analysis.terms
        cards, upcard, _ = self._seen(1)
        left = without(self._analysis.shoe, (*cards, upcard))
        is_barred = sorted(cards) == [1, TEN] and not terms.insure_blackjack
        if not is_barred and insurance_value(terms, left[TEN - 1] / sum(left)) > 0:
            self._referee.record(Insure(1, STAKE / 2))

    def _choose(self, target: Target, allowed: tuple[str, ...]) -> Choice:
        cards, upcard, hands = self._seen(target.hand)
        if hands > 1 and "split" in allowed and hands < self._analysis.hands_worth_making(cards[0], upcard):
            return "split"
        choices = self._analysis.choices(
            cards, upcard, cards[0] if hands > 1 else None, may_split=hands == 1 and "split" in allowed
        )
        return max(choices, key=choices.__getitem__)
