"""Cards that leave their hands: an early sweep, a surrender, a moved card, or the end of the round.

One vanished card could be any of these, so nothing is concluded until play goes on or the felt has been
quiet for a while.
"""

from functools import partial

from table_controller.fusion.board import Board, Laid, Pile, playing_order
from table_controller.fusion.clerk import Clerk, name
from table_controller.fusion.felt import Place
from table_controller.game.events import Event, Insert, Sensed, Surrender, Target
from table_controller.game.record.mending import retraction
from table_controller.game.results import Change

# In card widths.
FAR_MOVE = 2.5
ON_TOP = 0.75
BESIDE = 1.0
# Fewer cards than this, all gone at once, may only have been lifted.
PLAIN_SWEEP_CARDS = 3
_ABOUT_CHIPS = {
    *("late_bet", "late_change", "too_many_bettors", "bet_outside_limits", "wrong_payout"),
    *("insurance_not_allowed", "pairs_not_allowed", "side_bet_not_allowed"),
}


class Sweeps:
    def __init__(self, clerk: Clerk, board: Board) -> None:
        self._clerk, self._board, self._settings = clerk, board, clerk.settings

    def last_gone_s(self, at_s: float) -> float | None:
        gone = (card.track.gone_s for card in self._board.cards if card.track and card.is_gone_at(at_s))
        return max(filter(None, gone), default=None)

    def begun_s(self, at_s: float) -> float | None:
        """When the first card went that only the last sweep should take."""
        gone = [
            card.track.gone_s
            for _, pile in self._board.piles()
            for card in pile.cards
            if card.track and card.track.gone_s is not None and card.is_gone_at(at_s)
            if not card.is_reported and not self._board.is_decided(pile)
        ]
        return min(gone, default=None)

    def is_over(self, at_s: float) -> bool:
        """Whether the round has been swept."""
        last_gone_s = self.last_gone_s(at_s)
        if last_gone_s is None:
            return False
        seen = [card for card in self._board.cards if card.track]
        gone = sum(card.is_gone_at(at_s) for card in seen)
        quiet_s = at_s - last_gone_s
        if gone == len(seen):
            return gone >= PLAIN_SWEEP_CARDS or quiet_s >= self._settings.camera_lag_s
        # The camera may hold on to a card that is gone, so most of them, with the dealer's, are enough.
        dealers = [card for card in self._board.dealer_cards if card.track]
        if not all(card.is_gone_at(at_s) for card in dealers) or 2 * gone <= len(seen) or not dealers:
            return False
        return quiet_s >= (self._settings.settle_s if self._clerk.is_complete else self._settings.sweep_s)

    def are_boxes_bare(self, since_s: float) -> bool:
        return all(pile.is_swept_at(since_s) for target, pile in self._board.piles() if target.box)

    def warning(self, at_s: float) -> str:
        step = self._clerk.referee.next_step()
        if step.kind != "dealer" or len(self._board.dealer_cards) < 2:
            return ""
        if not any(self._missing(pile, at_s) for _, pile in self._board.piles()):
            return ""
        return f"Stop the sweep: the dealer has {step.total} and must draw."

    def review(self, at_s: float, is_playing_on: bool) -> bool:
        """Account for the cards that have left their hands. False if the next card must wait for that."""
        changed = [
            (target, pile, missing)
            for target, pile in self._board.piles()
            if (missing := self._missing(pile, at_s))
        ]
        if not changed or self._clerk.is_complete:
            return True
        settings = self._settings
        latest_s = max(self._changed_s(card, at_s) for _, _, missing in changed for card in missing)
        quiet_s = self._clerk.now_s - latest_s
        is_ready = True
        for target, pile, missing in changed:
            if self._may_be_surrender(target, pile, at_s):
                if is_playing_on or quiet_s >= settings.settle_s:
                    self._surrender(target, pile)
            elif quiet_s >= (settings.camera_lag_s if is_playing_on else settings.sweep_s):
                self._report(target, pile, missing, at_s)
            else:
                is_ready = False
        return is_ready

    def finish(self, at_s: float) -> None:
        """The felt is empty. Hands that went before the dealer drew may all have surrendered."""
        live = [
            (target, pile) for target, pile in self._board.piles() if target.box and self._missing(pile, at_s)
        ]
        if self._clerk.is_complete or not all(self._may_be_surrender(*hand, at_s) for hand in live):
            return
        for target, pile in live:
            if not self._clerk.errors(Surrender(*target)):
                self._surrender(target, pile)

    # What has left

    def _missing(self, pile: Pile, at_s: float) -> list[Laid]:
        missing = [
            card
            for card in pile.cards
            if not card.is_reported and (card.is_gone_at(at_s) or self._is_astray(card, pile, at_s))
        ]
        return missing if missing and not self._board.is_decided(pile) else []

    def _is_astray(self, card: Laid, pile: Pile, at_s: float) -> bool:
        board, track = self._board, card.track
        if track is None or len(track.places) == 1:
            return False
        place = track.place_at(at_s)
        moved = place.distance_mm(track.place_at(card.laid_s)) / board.width_mm
        if moved > FAR_MOVE and place.zone != (pile.box or "dealer"):
            return True
        mates = [other for other in pile.cards if other is not card]
        if moved < ON_TOP or not mates or pile.is_pair or self._nearest(place, mates, at_s) < BESIDE:
            return False
        others = [other for other in board.cards if other not in pile.cards]
        return self._nearest(place, others, at_s) < ON_TOP

    def _nearest(self, place: Place, cards: list[Laid], at_s: float) -> float:
        places = [found for card in cards if not card.is_gone_at(at_s) and (found := card.place_at(at_s))]
        return (
            min((place.distance_mm(other) for other in places), default=float("inf")) / self._board.width_mm
        )

    @staticmethod
    def _changed_s(card: Laid, at_s: float) -> float:
        if card.track is None:
            return card.laid_s
        gone_s = card.track.gone_s
        return gone_s if gone_s is not None and gone_s <= at_s else card.track.place_at(at_s).since_s

    def _report(self, target: Target, pile: Pile, missing: list[Laid], at_s: float) -> None:
        clerk = self._clerk
        for card in missing:
            card.is_reported = True
        # A card that was placed by guess may have bust this hand, or have gone with its true one.
        numbers = [None] if pile.is_swept_at(at_s) else [card.number for card in missing]
        is_guessed = any(clerk.find("place", card_number=number) for number in numbers)
        is_buried = all(self._was_pushed_along(card, pile, at_s) for card in missing)
        if not (self._is_being_put_right(target, missing) or is_guessed or is_buried):
            clerk.write(Sensed("card_moved", target, missing[0].number))

    def _is_being_put_right(self, target: Target, cards: list[Laid]) -> bool:
        """A mistake is put right by moving cards: those that it is about, and no others."""
        result, hand = self._clerk.result(self._board.round), self._clerk.hand(target)
        if result is None or result.status == "void" or hand is None or hand.void:
            return True
        mistakes = [
            flag
            for flag in result.flags
            if flag.severity == "error" and not (flag.ruling and flag.ruling.action == "dismiss")
        ]
        # The hand on the felt is not the referee's, so the dealer may rightly have swept it.
        if any(flag.box == target.box and flag.code not in _ABOUT_CHIPS for flag in mistakes):
            return True
        ruled = {ruling.card_number for ruling in result.rulings} | {flag.card_number for flag in mistakes}
        is_unstaked = target.box and all(stake.box != target.box for stake in result.stakes)
        return bool(is_unstaked) or all(card.number in ruled for card in cards)

    def _was_pushed_along(self, card: Laid, pile: Pile, at_s: float) -> bool:
        """A split hand that makes room for another takes the cards hidden under its top one with it."""
        top = pile.cards[-1]
        if not (self._board.is_split(pile.box) and card.is_gone_at(at_s) and top.track):
            return False
        gone_s, moves = self._changed_s(card, at_s), top.track.places[1:]
        is_moved = any(abs(move.since_s - gone_s) < self._settings.settle_s for move in moves)
        return is_moved and not top.is_gone_at(at_s)

    # Surrender

    def _may_be_surrender(self, target: Target, pile: Pile, at_s: float) -> bool:
        if not target.box or len(pile.cards) != 2 or not pile.is_swept_at(at_s):
            return False
        if any(card.is_reported for card in pile.cards):
            return False  # With a switched card it may have been a blackjack.
        dealers = self._board.dealer_cards
        gone_s = max(self._changed_s(card, at_s) for card in pile.cards)
        return len(dealers) == 1 or (
            len(dealers) > 1 and dealers[1].dealt_s > gone_s - self._settings.settle_s
        )

    def _surrender(self, target: Target, pile: Pile) -> None:
        """Play goes on as if the hand had surrendered, where it may; the payouts wait for a yes."""
        clerk, board = self._clerk, self._board
        for card in pile.cards:
            card.is_reported = True
        surrender = Surrender(*target, inferred=True)
        # The camera reports a bare patch late, so a card further on may be in the record already.
        gone_s = max(self._changed_s(card, clerk.now_s) for card in pile.cards)
        since = [
            card.number
            for other, other_pile in board.piles()
            for card in other_pile.cards[(2 if other.box else 1) :]
            if playing_order(other) > playing_order(target)
            and not card.is_hole
            and card.laid_s > gone_s - self._settings.camera_lag_s
        ]
        number = min(since, default=clerk.referee.cards_dealt + 1)
        # So may later boxes' keys, so it is tried ahead of each of those, and then a card earlier.
        places = [Insert(number, surrender, board.round, back=keys) for keys in range(len(board.boxes))]
        places.append(Insert(number - 1, surrender, board.round))
        placed = next((each for each in places if not clerk.errors(each)), places[0])
        is_recorded = not clerk.find("place") and not clerk.errors(placed) and clerk.write(placed)
        pile.is_surrendered = is_recorded
        if not is_recorded and self._is_being_put_right(target, pile.cards):
            return
        clerk.ask(
            "surrender",
            f"The cards of {name(target, board.is_split(target.box))} are gone. Did it surrender?",
            partial(self._settle_surrender, None if is_recorded else placed, target, pile.cards[0].number),
            likeliest="yes" if is_recorded else "no",
            about=target,
            card_number=pile.cards[0].number,
        )

    def _settle_surrender(self, unrecorded: Event | None, target: Target, number: int, choice: str) -> None:
        if choice == "no":
            if mistaken := retraction(self._clerk.referee.kept(self._board.round), Surrender(*target)):
                self._clerk.record(mistaken)
            detail = "The hand was swept, and the dealer says that it did not surrender."
            self._clerk.record(Sensed("card_moved", target, number, detail=detail, round=self._board.round))
        elif unrecorded:
            self._clerk.record(unrecorded)

    def key_surrender(self, surrender: Surrender) -> Change:
        """A keyed surrender answers the question about it, and counts once."""
        clerk, pile = self._clerk, self._board.pile(Target(surrender.box, surrender.hand))
        doubt = clerk.find("surrender", card_number=pile.cards[0].number) if pile and pile.cards else None
        if doubt:
            clerk.answer(doubt.question.id, "yes")
        hand = clerk.hand(Target(surrender.box, surrender.hand))
        is_recorded = doubt or (hand and hand.inferred and hand.outcome == "surrender")
        change = Change() if is_recorded else clerk.record(surrender)
        if pile:
            pile.is_surrendered = not surrender.without
        return change
