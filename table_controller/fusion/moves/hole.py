"""The hole card goes down, which no camera need see."""

from collections.abc import Iterator

from table_controller.fusion.account import Account
from table_controller.fusion.case import Case
from table_controller.fusion.evidence import Draw, Rest
from table_controller.game.cards import UNREAD
from table_controller.game.events import DEALER, Deal
from table_controller.game.sheet import order_of_play


def dealt_down(account: Account, source: Draw | Rest, cost: float, at_s: float) -> Account:
    twin = account.copy(cost)
    is_drawn = isinstance(source, Draw)
    about = source if is_drawn else twin.dealt + 1
    face = source.face if isinstance(source, Draw) else None
    twin.add(Deal(face or UNREAD, DEALER, down=True), about, at_s)
    twin.draws += is_drawn
    if twin.state.felt.hole is not account.state.felt.hole:
        twin.hole = about
    return twin


def with_unheard_hole(case: Case, account: Account, rest: Rest) -> Iterator[Account]:
    """Play has gone past the hole card's place, and the shoe may have missed it."""
    felt, rules = account.state.felt, account.state.table.rules
    is_due = felt.opening[:1] == (0,) and felt.dealer.cards and order_of_play.is_hole_card_next(felt, rules)
    if is_due and case.may_be_unheard(account, rest):
        yield dealt_down(account, rest, 0, rest.heard_s)


def with_hole_by(case: Case, account: Account, at_s: float) -> Account:
    """If the hole card is due, and a card was drawn by then, it is that one."""
    felt, draw = account.state.felt, case.next_draw(account)
    is_due = felt.opening == (0,) and order_of_play.is_hole_card_next(felt, account.state.table.rules)
    if is_due and draw and draw.at_s < at_s and not (draw.is_burn or draw.is_repeat or draw.is_lost):
        return dealt_down(account, draw, 0, draw.at_s)
    return account
