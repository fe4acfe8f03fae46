"""Where a card went that left the shoe and was never seen, judged by the rules and by the next card."""

from typing import NamedTuple

from table_controller.fusion.board import MUST_DRAW_TOTAL, Board, playing_order
from table_controller.fusion.clerk import Clerk
from table_controller.fusion.felt import Track
from table_controller.fusion.sensors import Sensors
from table_controller.game.cards import UNREAD, Card, best_total
from table_controller.game.events import DEALER, Deal, Target

DEALER_STANDS = 17
_BUST_AND_SWEPT = 0


class Whereabouts(NamedTuple):
    """The hands that may hold the card, likeliest first. None: it is not on the felt."""

    hands: tuple[Target, ...] = ()
    is_certain: bool = False
    is_likelier_nowhere: bool = False

    def doubting(self, hand: Target, is_ruled_out: bool) -> "Whereabouts":
        """What came next on this hand suggests that the card is not under it."""
        if self.is_certain or hand not in self.hands:
            return self
        others = tuple(other for other in self.hands if other != hand)
        is_nowhere = self.is_likelier_nowhere or (is_ruled_out and not others)
        return Whereabouts((*others, hand), is_likelier_nowhere=is_nowhere)


def whereabouts(
    clerk: Clerk, board: Board, face: Card | None, after: Target | None, is_swept: bool
) -> Whereabouts:
    """`after` is where the next card or decision went, if there has been one."""
    step, stage = clerk.referee.next_step(), clerk.stage
    if stage == "complete":
        return Whereabouts()
    if stage == "deal":
        if after is None:
            return Whereabouts((step.target,) if board.cards else ())
        if after != step.target:
            return Whereabouts((step.target,), is_certain=True)
        # The next card took its place, unless that one may have been the first hit.
        if _ends_opening(clerk, board, step.target):
            return Whereabouts((step.target,), is_likelier_nowhere=True)
        return Whereabouts()
    if stage == "card" and after not in (None, step.target):
        return Whereabouts((step.target,), is_certain=not board.is_split(step.target.box))
    if stage == "dealer" and len(board.dealer_cards) > 1:
        return _with_dealer(board, face, after, is_swept)
    hands = [
        target
        for target in sorted((target for target, _ in board.piles()), key=playing_order)
        if after is None or playing_order(target) <= playing_order(after)
        # A guess must not turn the hole card.
        if not (target == DEALER and board.hole and after != DEALER and not is_swept)
        if not clerk.errors(Deal(UNREAD, target))
        and not (target == after and _would_bust(board, target, face))
    ]
    if is_swept and DEALER in hands and _with_dealer(board, face, after, is_swept).is_certain:
        # At the last sweep every hand goes, so its going says nothing of a bust.
        return Whereabouts((DEALER, *hands[:-1]))
    ranked = sorted((_unlikeliness(clerk, board, target, face), playing_order(target)) for target in hands)
    is_bust = face is not None and [rank for rank, _ in ranked].count(_BUST_AND_SWEPT) == 1
    return Whereabouts(
        tuple(target for _, (_, target) in ranked),
        is_certain=is_bust and after is not None,
    )


def _ends_opening(clerk: Clerk, board: Board, target: Target) -> bool:
    boxes = {stake.box for stake in clerk.main_stakes()}
    is_last = len(board.cards) == 2 * len(boxes) + bool(board.hole)
    return is_last and (target == DEALER or bool(board.dealer_cards))


def _with_dealer(board: Board, face: Card | None, after: Target | None, is_swept: bool) -> Whereabouts:
    faces = [card.face for card in board.dealer_cards] + [face]
    if None in faces:
        return Whereabouts((DEALER,), is_certain=is_swept)
    total, is_soft = best_total(filter(None, faces))
    # Houses differ on soft 17, so it proves nothing.
    is_last = total > DEALER_STANDS or (total == DEALER_STANDS and not is_soft)
    if is_last and after == DEALER:
        return Whereabouts()
    return Whereabouts((DEALER,), is_certain=is_last and is_swept)


def _would_bust(board: Board, target: Target, face: Card | None) -> bool:
    pile = board.pile(target)
    faces = [card.face or UNREAD for card in pile.cards] if pile else []
    return best_total([*faces, face or UNREAD])[0] > 21


def _unlikeliness(clerk: Clerk, board: Board, target: Target, face: Card | None) -> int:
    pile = board.pile(target)
    total = pile.total if pile else None
    if pile is None or total is None or target == DEALER:
        return 3
    if any(card.is_gone_at(clerk.now_s) for card in pile.cards) and _would_bust(board, target, face or "TS"):
        return _BUST_AND_SWEPT
    if total <= MUST_DRAW_TOTAL or len(pile.cards) < 2:
        return 1
    return 2 if total < DEALER_STANDS else 4


def in_first_pass(
    clerk: Clerk, board: Board, sensors: Sensors, after: Track, target: Target, is_last_chance: bool
) -> Whereabouts | None:
    """With no stakes keyed, the card may be on a box that was passed over. None: it is too soon to say."""
    rules, chips = clerk.referee.rules, sensors.chips
    if target.box in board.boxes and rules.dealer_card == "between":
        return Whereabouts((DEALER,), is_certain=True)
    last = max(board.boxes, default=0)
    end = target.box if target.box > last else min(rules.boxes, len(board.layout.boxes)) + 1
    skipped = [Target(box) for box in range(last + 1, end)]
    zones = [track.places[0].zone for track in sensors.felt.strays if track is not after]
    known = [stake.box for stake in clerk.main_stakes()]
    if shown := [hand for hand in skipped if hand.box in zones or hand.box in known]:
        return Whereabouts((shown[0],), is_certain=True)
    staked = [hand for hand in skipped if hand.box in chips]
    are_chips_seen = bool(chips) and chips >= {box for box in (*board.boxes, target.box) if box}
    if not skipped or (are_chips_seen and not staked) or after.places[0].zone in zones:
        return Whereabouts()
    return Whereabouts(tuple(staked[:1]), is_certain=len(staked) == 1) if is_last_chance else None
