"""Learns a dealer's and a camera's habits from each round that ends with no mistake.

Every estimate is a running mean that starts from the defaults and forgets slowly, so it follows a change.
"""

import math
from itertools import pairwise

from table_controller.fusion.account import Account
from table_controller.fusion.evidence import Placed, Rest
from table_controller.fusion.model.geometry import KNOWN_CARDS, SIDEWAYS_DEG, SLANTED_DEG
from table_controller.fusion.model.habits import Habits, Share, Stride
from table_controller.fusion.unexplained import matched_stacks
from table_controller.vision.geometry import Point
from table_controller.vision.refining import Landing

_STRIDES_KEPT = 20
_FAR_OFF = 4  # spreads: one stray card must not move the mean far
# For each share: how many cases its default counts for, how many it remembers, and its floor.
_SHARES = {
    "pauses": (15, 150, 0.002),
    "slanted_hits": (15, 100, 0.005),
    "upright_doubles": (1.15, 30, 0.003),
    "slanted_doubles": (3, 30, 0.05),
    "missed_cards": (60, 600, 0.0005),
    "missed_stacks": (3, 100, 0.01),
    "false_stacks": (60, 1000, 0.001),
}
_STRIDES = tuple(name for name, field in Habits.model_fields.items() if field.annotation is Stride)


def learnt(habits: Habits, account: Account) -> Habits:
    known = dict(habits)

    def count(name: str, happened: bool) -> None:
        known[name] = _share(known[name], happened, *_SHARES[name])

    for box, piles in enumerate(account.piles):
        for position in range(len(piles)):
            pile, hand = account.pile(box, position), account.state.felt.hand_at(box, position + 1)
            is_doubled = bool(hand and hand.double)
            for name, offset in _strides(account, box, pile, len(piles) > 1, is_doubled):
                known[name] = _stride(known[name], offset)
            for turn_deg in (card.landing.local(box)[2] for card in pile[2:] if box and card.landing):
                is_slanted = SLANTED_DEG <= turn_deg < SIDEWAYS_DEG
                count("slanted_doubles" if is_doubled else "slanted_hits", is_slanted)
                if is_doubled:
                    count("upright_doubles", turn_deg < SLANTED_DEG)
    for index, card in enumerate(account.cards):
        count("missed_cards", card.landing is None)
        count("pauses", index < len(account.pauses_s))
    for held_s in account.pauses_s:
        # It rises quickly and falls slowly, so that it stays near the longest.
        known["pause_s"] += (min(max(held_s, 1), 4) - known["pause_s"]) * (
            0.5 if held_s > known["pause_s"] else 0.03
        )
    stacks, raised = matched_stacks(account), {box for box, _, _ in account.raises}
    for index in range(sum(not is_keyed for _, _, is_keyed in account.raises)):
        count("missed_stacks", index < stacks.lacking)
    for hand in account.state.felt.hands:
        if hand.box not in raised and hand.total != 21:  # A blackjack may be paid at once.
            count("false_stacks", any(box == hand.box for box, _, _ in stacks.spare))
    return Habits.model_construct(**known)


def landings(account: Account) -> list[Landing]:
    """Where each hand's first card came to rest, to refine the layout by."""
    firsts = (account.cards[piles[0][0]] for piles in account.piles if len(piles) == 1 and piles[0])
    return [
        Landing(card.box or "dealer", card.landing.x_mm, card.landing.y_mm) for card in firsts if card.landing
    ]


def for_another_dealer(habits: Habits) -> Habits:
    """The last dealer's ways are only a first guess at the next one's. The camera's stay."""
    strides = {name: Stride(spread_mm=Habits.model_fields[name].default.spread_mm) for name in _STRIDES}
    names = ("pauses", "slanted_hits", "upright_doubles", "slanted_doubles")
    shares = {name: Share(chance=max(getattr(e, name).chance for e in (habits, Habits()))) for name in names}
    return habits.model_copy(update=strides | shares)


def _strides(
    account: Account, box: int, pile: list[Placed], is_split: bool, is_doubled: bool
) -> list[tuple[str, Point]]:
    found = []
    if pile and pile[0].landing and not is_split:
        found.append(("first_card" if box else "dealers_first", pile[0].landing.local(box)[:2]))
    for index, (under, card) in enumerate(pairwise(pile), 1):
        if card.landing and (then := _place_then(under, card.landing, is_split)):
            (x, y, _), (from_x, from_y, _) = card.landing.local(box), then.local(box)
            if box:
                name = (
                    "double_card" if is_doubled and index == 2 else "split_card" if is_split else "next_card"
                )
            else:
                name = "turned_hole" if index == 1 and account.state.felt.hole else "dealers_next"
            found.append((name, (x - from_x, y - from_y)))
    return found


def _place_then(card: Placed, landing: Rest, is_split: bool) -> Rest | None:
    """Where a card lay when another landed on it, if that is known."""
    if card.rest and card.rest.at_s <= landing.at_s:
        return card.rest
    return None if is_split else card.landing


def _stride(stride: Stride, offset: Point) -> Stride:
    x, y = offset[0] - stride.across_mm, offset[1] - stride.along_mm
    off_mm, spread_mm = math.hypot(x, y), stride.spread_mm
    pull = 1 / min(stride.cards + 1, _STRIDES_KEPT)
    if stride.cards >= KNOWN_CARDS and off_mm > _FAR_OFF * spread_mm:
        pull, off_mm = pull * _FAR_OFF * spread_mm / off_mm, min(off_mm, 2 * _FAR_OFF * spread_mm)
    if stride.cards:
        # The mean distance from the middle is twice the spread.
        spread_mm += (off_mm / 2 - spread_mm) / min(stride.cards + 2, _STRIDES_KEPT)
    return Stride.model_construct(
        across_mm=max(-500, min(stride.across_mm + pull * x, 500)),
        along_mm=max(-500, min(stride.along_mm + pull * y, 500)),
        spread_mm=max(6, min(spread_mm, 100)),
        cards=stride.cards + 1,
    )


def _share(share: Share, happened: bool, trusted: float, kept: int, floor: float) -> Share:
    chance = share.chance + (happened - share.chance) / min(share.cases + trusted, kept)
    return Share.model_construct(chance=max(floor, min(chance, 0.98)), cases=share.cases + 1)
