"""The side bets' edges from a full shoe, by putting every deal through the referee's own pay tables."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import lru_cache
from itertools import combinations_with_replacement, cycle, product
from typing import TypeAlias

from table_controller.analysis.terms import ACE, TEN, Cards
from table_controller.game.cards import DECK, POINTS, RANKS, Card, best_total
from table_controller.game.sheet.pay_tables import SideBet, pattern_of

Faces: TypeAlias = tuple[Card, ...]
_BLACKJACK_WITH = {ACE: "KS", TEN: "AS"}


@lru_cache(maxsize=256)
def side_bet_edge(bet: SideBet, decks: int, hits_soft_17: bool, peeks_under: Cards) -> float | None:
    """None for a bet on the order of the dealer's cards, which is not worked out."""
    is_ordered = any(pattern_of(line.when).first for line in bet.pays)
    if bet.cards == "dealer_hand":
        return None if is_ordered else _edge_in_any_order(bet, _dealers_hands(decks, hits_soft_17), decks)
    if bet.cards == "box_and_upcard" and bet.decided == "opening_deal" and not is_ordered:
        return _edge_in_any_order(bet, _three_cards(decks), decks)  # ten times as quick as every deal
    return -sum(chance * _gain(bet, faces, decks, peeks_under) for faces, chance in _deals(bet, decks))


def _edge_in_any_order(bet: SideBet, hands: dict[str, float], decks: int) -> float:
    """`hands` gives the chance of each set of ranks."""
    by_suit, split = _names(bet, "suit", "colour"), 0 if bet.cards == "dealer_hand" else 2
    return -sum(
        chance * share * float(bet.settle(faces[:split], faces[split:])[0])
        for ranks, chance in hands.items()
        for faces, share in (_in_suits(ranks, decks) if by_suit else _as_spades(ranks))
    )


def _three_cards(decks: int) -> dict[str, float]:
    return {
        "".join(ranks): math.prod(math.comb(4 * decks, copies) for copies in Counter(ranks).values())
        / math.comb(52 * decks, 3)
        for ranks in combinations_with_replacement(RANKS, 3)
    }


def _names(bet: SideBet, *words: str) -> bool:
    return any(word in line.when.lower() for line in bet.pays for word in words)


def _deals(bet: SideBet, decks: int) -> Iterator[tuple[Faces, float]]:
    """The box's two cards, and the upcard or the box's third where one counts."""
    size = 2 if bet.cards == "box_first_two" else 3
    # Unless the pay table names a suit, the first card's makes no difference.
    firsts = DECK if _names(bet, "suit=") else DECK[: len(RANKS)]
    for faces in product(firsts, *[DECK] * (size - 1)):
        ways = math.prod(decks - faces[:place].count(face) for place, face in enumerate(faces))
        if ways:
            yield faces, ways * len(DECK) / len(firsts) / math.perm(52 * decks, size)


def _gain(bet: SideBet, faces: Faces, decks: int, peeks_under: Cards) -> float:
    """A box is taken to draw its third card, unless a peek ends the round."""
    box, upcard = (faces, ()) if bet.cards.startswith("box_first") else (faces[:2], faces[2:])
    plain = float(bet.settle(box, upcard)[0])
    if not (bet.decided == "dealer_played" or (len(box) == 3 and peeks_under)):
        return plain
    left = 52 * decks - len(faces)
    held = {
        card: copies * decks - sum(POINTS[face] == card for face in faces)
        for card, copies in ((ACE, 4), (TEN, 16))
    }
    gain = plain
    for up, hole in _BLACKJACK_WITH.items():
        shown = (POINTS[upcard[0]] == up) if upcard else held[up] / left
        chance = shown * held[POINTS[hole]] / (left - (not upcard))
        dealer = (*(upcard or (_BLACKJACK_WITH[POINTS[hole]],)), hole)
        if chance:
            gain += chance * (float(bet.settle(box[:2] if up in peeks_under else box, dealer)[0]) - plain)
    return gain


def _dealers_hands(decks: int, hits_soft_17: bool) -> dict[str, float]:
    """The ranks that the dealer can end with, in no order."""
    ended: dict[str, float] = defaultdict(float)
    drawing = {"": 1.0}
    while drawing:
        following: dict[str, float] = defaultdict(float)
        for (ranks, chance), rank in product(drawing.items(), RANKS):
            if left := 4 * decks - ranks.count(rank):
                total, is_soft = best_total(each + "S" for each in ranks + rank)
                draws = total < 17 or (total == 17 and is_soft and hits_soft_17)
                after = "".join(sorted(ranks + rank))
                (following if draws else ended)[after] += chance * left / (52 * decks - len(ranks))
        drawing = following
    return ended


def _as_spades(ranks: str) -> list[tuple[Faces, float]]:
    return [(tuple(rank + "S" for rank in ranks), 1.0)]


def _in_suits(ranks: str, decks: int) -> list[tuple[Faces, float]]:
    """One hand for each way that a pattern can tell these ranks' suits apart, with its share."""

    def within(suits: int) -> float:
        return math.prod(
            math.perm(suits * decks, n) / math.perm(4 * decks, n) for n in Counter(ranks).values()
        )

    shares = dict.fromkeys("CDHS", within(1)) | dict.fromkeys(("CS", "DH"), within(2) - 2 * within(1))
    shares["CD"] = 1 - 2 * within(2)
    return [(tuple(map("".join, zip(ranks, cycle(suits)))), share) for suits, share in shares.items()]
