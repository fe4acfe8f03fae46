"""A round ends, by the sweep or by a key, and pays for all that it has left unexplained."""

from collections.abc import Iterator

from table_controller.fusion.account import Account
from table_controller.fusion.case import Case
from table_controller.fusion.evidence import Key, Placed
from table_controller.fusion.model import timing
from table_controller.fusion.unexplained import gone_s, unexplained_cost
from table_controller.game import events
from table_controller.game.cards import UNREAD

_FOR_GOOD_S = 6.0


def ended(case: Case, account: Account, at_s: float, key: Key | None = None) -> Iterator[Account]:
    """The account in the next round. A hole card that was never seen may have been turned, or not."""
    if account.hole is not None and not account.is_complete and account.last_gone_s > 0:
        turned = account.copy()
        turn_unseen(turned, None, account.last_gone_s - timing.HIDDEN_S - account.lag.latest_s)
        excuse_absences(turned, 0)
        yield from ended(case, turned, at_s, key)
    twin = account.copy()
    twin.absent = twin.absent if twin.is_complete else ()
    twin.loose, twin.draws = (), len(case.shoe.draws)
    following = account.sweep(at_s, key)
    # What is missing now will never be seen again.
    following.cost += unexplained_cost(
        twin, case.shoe.draws, case.habits, case.now_s + _FOR_GOOD_S * bool(twin.absent)
    )
    yield following


def excuse_absences(account: Account, landed_s: float) -> None:
    """An unseen card has bust a hand or ended the round, so the cards that went after it were swept."""
    if account.absent:
        is_complete = account.is_complete
        account.absent = tuple(
            index
            for index in account.absent
            if gone_s(account, [index]) < landed_s or not (is_complete or account.may_be_taken(index))
        )


def turn_unseen(account: Account, about: Key | None, at_s: float) -> None:
    """The hole card has been turned, and the camera has not seen it yet."""
    source, hole = account.hole, account.state.felt.hole
    if source is None or hole is None:
        return
    account.add(events.Reveal(), about or source, at_s)
    index = account.put(Placed(source, hole.card or UNREAD, 0), 0)
    account.unseen += ((index, at_s),)
    account.cost += timing.OVERTAKEN
    account.hole = None
