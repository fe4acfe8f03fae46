"""Which hand a card has landed on. Where it lies decides; the rules only settle a close call."""

import math
from typing import NamedTuple

from table_controller.fusion.board import GOOD_FIT, Board, Fit, playing_order
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.felt import Place, Track
from table_controller.game.cards import UNREAD
from table_controller.game.events import DEALER, Deal, Target

# In card widths. A hand that fits this much worse than a forbidden one still gets the card.
BENEFIT_OF_DOUBT = 0.6
IN_TURN_BONUS = 0.4
TOO_CLOSE_TO_CALL = 0.15
BESIDE_TOP = 1.5
# In the dealer's usual steps from card to card.
ROOM_FOR_A_CARD = 1.6


class Placing(NamedTuple):
    """`rivals` are the other hands that fit about as well."""

    target: Target
    cost: float
    is_legal: bool
    rivals: tuple[Target, ...] = ()


class Order(NamedTuple):
    """Sorts cards as play would reach them from the hand in turn."""

    hands_passed: float
    is_known_hand: bool = True  # False on a box that the first pass has yet to confirm
    box: int = 0
    distance_from_top: float = 0

    @property
    def hand(self) -> tuple[float, bool, int]:
        return self.hands_passed, self.is_known_hand, self.box

    @property
    def is_next(self) -> bool:
        return self.hands_passed == 0


class Placer:
    def __init__(self, clerk: Clerk, board: Board, chips: set[int]) -> None:
        self._clerk, self._board, self._chips = clerk, board, chips

    def place(self, place: Place, at_s: float) -> Placing | None:
        """None if the card lies away from every hand."""
        fits = self._board.fits(place, at_s)
        if not fits:
            return None
        turn = self._clerk.referee.next_step().target
        legal = sorted(
            Fit(cost - IN_TURN_BONUS * (target == turn), target)
            for cost, target in fits
            if cost <= fits[0].cost + BENEFIT_OF_DOUBT and self._is_legal(target)
        )
        if not legal:
            return Placing(fits[0].target, fits[0].cost, False)
        best, *others = legal
        rivals = tuple(fit.target for fit in others if fit.cost < best.cost + TOO_CLOSE_TO_CALL)
        cost = next(fit.cost for fit in fits if fit.target == best.target)
        return Placing(best.target, cost, True, rivals)

    def _is_legal(self, target: Target) -> bool:
        clerk, board = self._clerk, self._board
        if self.opens_box(target):
            return all(box < target.box for box in board.boxes)
        if target == clerk.referee.next_step().target and board.cards and not clerk.is_complete:
            return True
        return not clerk.errors(Deal(UNREAD, target))

    def opens_box(self, target: Target) -> bool:
        """Whether a card here shows a box to be in play. Where stakes are keyed, it also takes chips."""
        clerk, board = self._clerk, self._board
        if not target.box or target.box in board.boxes or not board.is_first_pass:
            return False
        if any(stake.box == target.box for stake in clerk.main_stakes()):
            return False
        return target.box in self._chips or not clerk.has_amounts

    def order(self, track: Track) -> Order:
        board, place = self._board, track.places[0]
        fits = board.fits(place, track.seen_s) or board.fits(place := track.places[-1], math.inf)
        if not fits:
            return Order(math.inf)
        target, turn = fits[0].target, self._clerk.referee.next_step().target
        distance = board.distance_from_top(target, place)
        if self.opens_box(target) and max(board.boxes, default=0) < target.box:
            is_ahead_of_turn = turn == DEALER or target < turn or not self._clerk.main_stakes()
            if is_ahead_of_turn or turn.box in board.boxes:
                return Order(0, False, target.box, distance)
        # Every box and the dealer count, in play or not, so that any two cards are measured alike.
        boxes = (Target(box) for box in range(len(board.layout.boxes) + 1))
        hands = sorted({target, turn, *boxes, *(hand for hand, _ in board.piles())}, key=playing_order)
        return Order((hands.index(target) - hands.index(turn)) % len(hands), True, target.box, distance)

    def looks_dealt(self, track: Track) -> bool:
        """Whether it lies just where the next card of a hand would, which a false sighting seldom does."""
        fits = self._board.fits(track.places[0], track.seen_s)
        if not fits:
            return False
        cost, target = fits[0]
        is_close = cost < GOOD_FIT or self._board.distance_from_top(target, track.places[0]) < BESIDE_TOP
        return is_close and self._is_legal(target)

    def looks_early(self, placing: Placing, place: Place) -> bool:
        """Whether it lies as if after a split, or a card, that the camera has yet to report."""
        board, pile = self._board, self._board.pile(placing.target)
        if pile is None or pile.is_doubled or self._clerk.stage == "deal":
            return False
        if pile.box:
            return len(pile.cards) == 2 and placing.cost > GOOD_FIT
        usual = math.hypot(*board.habits.dealer.step_mm) / board.width_mm
        return 0 < ROOM_FOR_A_CARD * usual < board.distance_from_top(DEALER, place)
