"""Keeps the best few accounts through each sighting, and goes back when the shoe or the camera says more."""

import math
from collections.abc import Callable, Iterator

from table_controller.fusion.account import Account
from table_controller.fusion.case import USUAL, WIDE, Case
from table_controller.fusion.evidence import Gone, Rest, Seen
from table_controller.fusion.model import timing
from table_controller.fusion.moves import dealing, ending, keying, seeing, sweeping
from table_controller.game.sheet import order_of_play

MOST_SIGHTINGS = 400
"""Several rounds' worth. Past this the older half is let go, and can no longer be reconsidered."""
MOST_RECONSIDERED, RECONSIDERED_S = 20, 10.0
MOST_LOOKED_AT, SECOND_LOOK_S = 30, 20.0
_MOST_BRANCHES = 4
_MOST_OVERDUE = 12
_BURN_S = 2.0
_FAR_BEHIND, _CARDS_BEHIND = 8.5, 2


def _thinned(accounts: list[Account]) -> list[Account]:
    """An account that has long been far behind, with nothing left to be explained, will not catch up."""
    for account in accounts:
        account.behind = (account.behind + 1) * (account.score - accounts[0].score > _FAR_BEHIND)
    return [each for each in accounts if each.behind <= _CARDS_BEHIND]


class Search:
    def __init__(self, case: Case, start: Account, seen: list[Seen]) -> None:
        self._case = case
        self.seen = seen
        self.waits_until_s: float | None = None  # for the shoe to report a card that has been seen
        self._dropped = 0
        # The accounts that were kept before each sighting, as far as they have been worked out.
        self._kept = [[start]]

    @property
    def has_news(self) -> bool:
        return len(self._kept) <= len(self.seen) and self.waits_until_s is None

    def see(self, seen: Seen) -> None:
        self.seen.append(seen)

    def since(self, account: Account) -> list[Seen]:
        return self.seen[max(account.seen - self._dropped, 0) :]

    def reconsider(self, is_affected: Callable[[Seen], bool], now_s: float) -> bool:
        """Work again from the first recent sighting that new evidence bears on. False if there is none."""
        self.waits_until_s = None
        for index in range(max(len(self.seen) - MOST_RECONSIDERED, 0), len(self.seen)):
            seen = self.seen[index]
            if seen.heard_s > now_s - RECONSIDERED_S and is_affected(seen):
                del self._kept[index + 1 :]
                return True
        return False

    def begin_again(self) -> None:
        del self._kept[1:]

    def second_look(self, best: Account, now_s: float, hurry: bool) -> list[Account] | None:
        """Go over the latest sightings again with many more accounts, knowing all that has come since.

        None if that explains them worse: what the shoe and the chips say now may not have held then.
        """
        kept, since_s = self._kept, now_s - SECOND_LOOK_S
        recent = [index for index, seen in enumerate(self.seen) if seen.heard_s > since_s][-MOST_LOOKED_AT:]
        self._kept, self._case.beam = kept[: min(recent, default=len(kept)) + 1], WIDE
        try:
            accounts = self.accounts(now_s, hurry)
        finally:
            self._case.beam = USUAL
        if accounts[0].score < best.score + 0.01:
            return accounts
        self._kept = kept
        return None

    def accounts(self, now_s: float, hurry: bool = False) -> list[Account]:
        """The likeliest accounts up to now, the best first. `hurry` leaves no draw in the air."""
        case, self.waits_until_s = self._case, None
        for index in range(len(self._kept) - 1, len(self.seen)):
            seen = self.seen[index]
            if not hurry and isinstance(seen, Rest) and now_s < seen.heard_s + timing.SHOE_LATE_S:
                until_s = seen.heard_s + self._wait_for_shoe_s(self._kept[index][0], seen)
                if now_s < until_s:
                    self.waits_until_s, now_s = until_s, seen.heard_s
                    break
            case.begin(seen.heard_s, self._kept[index])
            for account in self._kept[index]:
                for further in self._explain(account, self._kept[index][0], seen):
                    further.seen = self._dropped + index + 1
                    case.offer(further)
            is_thinned = isinstance(seen, Rest) and case.beam is USUAL
            self._kept.append(_thinned(case.kept()) if is_thinned else case.kept())
        if len(self._kept) > MOST_SIGHTINGS:
            del self.seen[: MOST_SIGHTINGS // 2], self._kept[: MOST_SIGHTINGS // 2]
            self._dropped += MOST_SIGHTINGS // 2
        case.begin(now_s, self._kept[-1])
        for account in self._kept[-1]:
            if not case.is_hopeless(account.cost):
                for further in self._up_to_now(account, hurry):
                    case.offer(further)
        return case.kept()

    def _wait_for_shoe_s(self, best: Account, rest: Rest) -> float:
        """A new card cannot be shown without its draw, so it is not weighed while that may yet come."""
        case, track, state = self._case, rest.track, best.state
        if not rest.is_new or track.may_be:
            return 0
        waiting = list(case.shoe.draws)[best.draws :]
        # Those that are due to stay face down are not this card, unless a burn was forgotten.
        hidden = state.table.burns_due + (
            order_of_play.is_hole_card_next(state.felt, state.table.rules) and bool(state.felt.dealer.cards)
        )
        is_heard = any(draw.face in (track.face, None) for draw in waiting[hidden:])
        # An unseen card of the dealer's may be the hole card, so its face counts only at its own place.
        is_open = rest.zone == "dealer" or state.table.rules.hole_card == "none"
        lost = (card for card in best.cards if card.track is None and (card.box or is_open))
        if is_heard or any(card.face == track.face for card in lost):
            return 0
        may_be_turned = (best.hole is not None or bool(waiting)) and bool(state.felt.dealer.cards)
        if len(waiting) > hidden or (state.table.burns_due and any(d.face == track.face for d in waiting)):
            return best.lag.shoe_behind_s
        if may_be_turned and 0 in rest.near and not state.table.burns_due:
            return 0
        return 0 if case.may_be_unheard(best, rest) and best.undrawn != 1 else timing.SHOE_LATE_S

    def _explain(self, account: Account, best: Account, seen: Seen) -> Iterator[Account]:
        case = self._case
        if case.is_hopeless(account.cost):
            return
        # An account that has yet to say why a hand is gone would seem to contradict the dealer's answer.
        must_explain = isinstance(seen, Rest) or bool(case.answers)
        for start in sweeping.explaining_absences(case, account) if must_explain else [account]:
            if isinstance(seen, Rest):
                yield from seeing.explain(case, start, seen)
            elif isinstance(seen, Gone):
                yield sweeping.gone(case, start, seen)
            else:
                yield seeing.stacked(case, start, best, seen)

    def _up_to_now(self, account: Account, hurry: bool) -> Iterator[Account]:
        """What may have happened since the last sighting: cards dealt unseen, surrenders, keys, the sweep."""
        case, starts = self._case, [account]
        for depth in range(len(case.shoe.draws) - account.draws + 1):
            draw = case.next_draw(starts[0])
            is_due = draw is not None and (hurry or (depth < _MOST_OVERDUE and self._is_due(starts[0])))
            for start in () if is_due and hurry else starts:
                yield from self._with_no_further_card(start)
            if draw is None or not is_due:
                return
            further = (each for start in starts for each in dealing.unsighted(case, start, draw))
            if not (starts := case.best_few(further, _MOST_BRANCHES)):
                return

    def _is_due(self, account: Account) -> bool:
        case, draw = self._case, self._case.next_draw(account)
        if draw is None or draw.is_called_burn or any(e.draw is draw and e.is_early for e in account.loose):
            return draw is not None
        state, wait_s = account.state, account.lag.latest_s
        if state.table.burns_due:
            wait_s = min(wait_s, _BURN_S)
        elif not (account.absent or order_of_play.is_hole_card_next(state.felt, state.table.rules)):
            wait_s += timing.HIDDEN_S  # Until then, being still in hand is the cheaper account.
        return case.now_s > draw.at_s + wait_s or (
            bool(account.absent) and sweeping.is_swept(account, case.now_s)
        )

    def _with_no_further_card(self, account: Account) -> Iterator[Account]:
        case = self._case
        for start in sweeping.explaining_absences(case, account):
            for keyed in keying.up_to_next_card(case, start, math.inf):
                draw = case.next_draw(keyed)
                is_overtaken = draw is not None and draw.at_s + keyed.lag.latest_s < keyed.last_gone_s
                is_swept = not is_overtaken and sweeping.is_swept(keyed, case.now_s)
                if is_swept:
                    yield from ending.ended(case, keyed, keyed.last_gone_s)
                if not (is_swept and keyed.is_complete):
                    yield keyed.copy()
