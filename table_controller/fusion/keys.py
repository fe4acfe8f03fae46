"""Fits keyed decisions into a round that the camera follows.

The camera and the shoe report a card a moment after the dealer has seen it. So a decision that is keyed while
a card is in the air waits behind that card, for a second or two. A restart in that moment would lose it, but
any restart in mid-round makes the dealer confirm the round.
"""

from collections import deque
from dataclasses import replace
from typing import NamedTuple

from table_controller.fusion.board import Board
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.decisions import Decisions
from table_controller.fusion.felt import Place
from table_controller.fusion.laying import Laying
from table_controller.fusion.sensors import Sensors
from table_controller.fusion.sweeps import Sweeps
from table_controller.game.errors import Refused
from table_controller.game.events import (
    Decision,
    Double,
    EvenMoney,
    InsuranceClosed,
    Insure,
    Reveal,
    Split,
    Stand,
    Surrender,
    Target,
)
from table_controller.game.results import Change

MAX_WAITING = 50

Key = Decision | Insure | EvenMoney | InsuranceClosed | Reveal


class Waiting(NamedTuple):
    key: Key
    at_s: float


class Keys:
    def __init__(
        self,
        clerk: Clerk,
        board: Board,
        sensors: Sensors,
        decisions: Decisions,
        sweeps: Sweeps,
        laying: Laying,
    ) -> None:
        self._clerk, self._board, self._sensors = clerk, board, sensors
        self._decisions, self._sweeps, self._laying = decisions, sweeps, laying
        self.waiting = deque[Waiting]()

    def key(self, key: Key) -> Change:
        now_s = self._clerk.now_s
        if not self.waiting and not (self._board.cards and self._is_behind_a_card(key, now_s)):
            return self._record(key)
        if len(self.waiting) >= MAX_WAITING:
            raise Refused("Too many keys are waiting for the last card. Lay it where the camera can see it.")
        if not isinstance(key, Stand):
            self._clerk.referee.preview(key)
        self.waiting.append(Waiting(key, now_s))
        return Change()

    def release(self, everything: bool = False) -> None:
        while self.waiting and (everything or not self._is_behind_a_card(*self.waiting[0])):
            self._release_first()

    def release_for(self, target: Target, place: Place, drawn_s: float) -> None:
        """A card is landing here. If it was drawn for a double or a split, that was keyed late."""
        pile = self._board.pile(target)
        if not self.waiting or pile is None or len(pile.cards) != 2:
            return
        key, at_s = self.waiting[0]
        if not isinstance(key, Double | Split) or (key.box, key.hand) != target:
            return
        if drawn_s > at_s - self._clerk.settings.settle_s or self._board.is_double_card(target, place):
            self._release_first()

    def next_hand(self, before_s: float) -> Target | None:
        """The hand of the first waiting double, split or surrender."""
        keys = (key for key, at_s in self.waiting if at_s <= before_s)
        return next(
            (Target(key.box, key.hand) for key in keys if isinstance(key, Double | Split | Surrender)), None
        )

    def _is_behind_a_card(self, key: Key, at_s: float) -> bool:
        draws, young_s = self._sensors.shoe.draws, self._clerk.now_s - self._clerk.settings.both_lags_s
        if draws and draws[0].at_s <= at_s:
            return True
        if isinstance(key, Reveal) and self._board.hole and at_s > young_s:
            return True
        if not self._sensors.has_shoe and self._clerk.stage == "deal" and at_s > young_s:
            return True
        strays = self._sensors.felt.strays
        return any(young_s <= track.seen_s <= at_s and track.gone_s is None for track in strays)

    def _release_first(self) -> None:
        try:
            self._record(self.waiting.popleft().key)
        except Refused as refusal:
            self._clerk.key_failed(refusal)

    def _record(self, key: Key) -> Change:
        match key:
            case Split() | Double():
                return self._decisions.key(key)
            case Surrender():
                return self._sweeps.key_surrender(key)
            case Reveal():
                self._laying.turn_unseen()
            case EvenMoney():
                change, pile = self._clerk.record(key), self._board.pile(Target(key.box))
                if pile and (hand := self._clerk.hand(Target(key.box))):
                    pile.took_even_money = bool(hand.even_money)
                return change
            case Stand():
                # The camera saw the card land, so a stand on the hand that it bust leaves nothing to ask.
                pile = self._board.pile(Target(key.box, key.hand))
                if pile and (pile.total or 0) > 21:
                    return self._clerk.record(replace(key, inferred=True))
        return self._clerk.record(key)
