"""Catches a stop short of 17 before the chips move."""

import math

from table_controller.fusion.account import Account
from table_controller.fusion.case import Case
from table_controller.fusion.unexplained import absent_piles
from table_controller.game.sheet import order_of_play

_CHIPS_DELAY_S = 0.5


def stop_short_warning(case: Case, shown: Account) -> str:
    """Empty unless a dealer who must draw is reaching for stakes or cards."""
    felt = shown.state.felt
    is_known = shown.draws >= len(case.shoe.draws) and not (shown.unseen or felt.dealer.unread)
    if len(felt.dealer.cards) < 2 or not is_known:
        return ""
    if order_of_play.awaited(felt, shown.state.table.rules)[0] != "dealer":
        return ""
    last = shown.cards[-1].landing
    since_s = last.heard_s + _CHIPS_DELAY_S if last else math.inf
    live = {card.box for index, card in enumerate(shown.cards) if card.box and not shown.may_be_taken(index)}
    is_paying = any(case.camera.chips_touched_s.get(box, 0) > since_s for box in live)
    piles = (shown.pile(*at) for at in absent_piles(shown) if at[0])
    is_sweeping = any(all((card.gone_s or 0) > since_s for card in pile if card.landing) for pile in piles)
    if not (is_paying or is_sweeping):
        return ""
    what = "sweep" if is_sweeping else "payout"
    return f"Stop the {what}: the dealer has {felt.dealer.total} and must draw."
