"""Which hand a card has landed on. Where it lies decides; the rules only settle a close call."""

from typing import NamedTuple

from table_controller.fusion.board import Board, Fit
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.felt import Place
from table_controller.game.cards import UNREAD
from table_controller.game.events import Deal, Target

# In card widths. A hand that fits this much worse than a forbidden one still gets the card.
BENEFIT_OF_DOUBT = 0.6
IN_TURN_BONUS = 0.3
TOO_CLOSE_TO_CALL = 0.15


class Placing(NamedTuple):
    """`rivals` are the other hands that fit about as well."""

    target: Target
    cost: float
    is_legal: bool
    rivals: tuple[Target, ...] = ()


def opens_box(clerk: Clerk, board: Board, target: Target, chips: set[int]) -> bool:
    """Whether a card here shows a box to be in play. Where stakes are keyed, it also takes chips."""
    if not target.box or target.box in board.boxes or not board.is_first_pass:
        return False
    if clerk.referee.cards_dealt > len(board.cards):
        return False
    result = clerk.result()
    stakes = [stake for stake in result.stakes if stake.bet == "main"] if result else []
    if any(stake.box == target.box for stake in stakes):
        return False
    return target.box in chips or all(stake.amount is None for stake in stakes)


def is_legal(clerk: Clerk, board: Board, target: Target, chips: set[int]) -> bool:
    if opens_box(clerk, board, target, chips):
        return all(box < target.box for box in board.boxes)
    if target == clerk.referee.next_step().target and board.cards and not clerk.is_complete:
        return True
    return not clerk.errors(Deal(UNREAD, target))


def place_card(clerk: Clerk, board: Board, place: Place, at_s: float, chips: set[int]) -> Placing | None:
    """None if the card lies away from every hand."""
    fits = board.fits(place, at_s)
    if not fits:
        return None
    turn = clerk.referee.next_step().target
    legal = sorted(
        Fit(cost - IN_TURN_BONUS * (target == turn), target)
        for cost, target in fits
        if cost <= fits[0].cost + BENEFIT_OF_DOUBT and is_legal(clerk, board, target, chips)
    )
    if not legal:
        return Placing(fits[0].target, fits[0].cost, False)
    best, *others = legal
    rivals = tuple(fit.target for fit in others if fit.cost < best.cost + TOO_CLOSE_TO_CALL)
    cost = next(fit.cost for fit in fits if fit.target == best.target)
    return Placing(best.target, cost, True, rivals)
