"""One player's hands, each with its count, its choices beside the right ones, and what it was worth."""

from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from table_controller.analysis.chart import chart_for
from table_controller.analysis.counts import running_count, true_count
from table_controller.analysis.drift import drift_for
from table_controller.analysis.edge import insurance_value, off_the_top
from table_controller.analysis.hands import Ints
from table_controller.analysis.house import house_edges
from table_controller.analysis.record import BoxRecord, Move, RoundRecord, ShoeRecord
from table_controller.analysis.terms import TEN, Cards, Choice, Terms


class Book(NamedTuple):
    """Basic strategy for a hand."""

    values: dict[Choice, float]
    best: Choice  # for its very cards
    by_chart: Choice  # for its total


@lru_cache(maxsize=50_000)
def book_for(terms: Terms, cards: Cards, upcard: int, split_from: int | None, may_split: bool) -> Book:
    values = off_the_top(terms).choices(cards, upcard, split_from, may_split)
    return Book(values, max(values, key=values.__getitem__), chart_for(terms).choice(cards, upcard, values))


@dataclass(frozen=True, slots=True)
class JudgedMove:
    """Money is in opening bets."""

    move: Move
    allowed: tuple[Choice, ...]
    right: Choice  # Where the chart and the hand's own cards differ, either is right.
    cost: float  # from a full shoe, against the best choice
    gain: float  # from this shoe, against the best choice for a full one
    true_count: float | None  # as the choice was made

    @property
    def is_departure(self) -> bool:
        return self.move.choice != self.right


@dataclass(frozen=True, slots=True)
class JudgedBox:
    """`expected` is what the player could expect to gain from this shoe, `theoretical` from a full one."""

    shoe: int  # among the player's, from 1
    round: RoundRecord
    box: BoxRecord
    running_count: int | None  # before the round
    true_count: float | None
    moves: tuple[JudgedMove, ...]
    insurance_count: float | None  # the true count when insurance was offered
    expected: float
    theoretical: float


def unseen_before(unseen: Ints, round_: RoundRecord, card_number: int | None) -> Ints:
    """From what was unseen before the round."""
    return unseen - np.bincount(round_.seen_before(card_number), minlength=11)[1:]


def judge_box(number: int, shoe: ShoeRecord, place: int, box: BoxRecord) -> JudgedBox:
    """For a box of the round at that place in the shoe, which is the player's shoe of that number."""
    terms, round_, unseen = shoe.terms, shoe.rounds[place], shoe.unseen[place]
    moves = tuple(filter(None, (_judge_move(shoe, place, move) for move in box.moves)))
    edge = off_the_top(terms).house_edge
    edge_now = float(drift_for(terms).house_edges(unseen)) if shoe.is_counted else edge
    bet = float(box.bet or 0)
    others = house_edges(round_.rules).others if box.side_bets or box.insurance else {}
    on_sides = -sum(float(amount) * others.get(name, 0) for name, amount in box.side_bets.items()) / 100
    expected = bet * (sum(move.gain for move in moves) - edge_now) + on_sides
    theoretical = -bet * (sum(move.cost for move in moves) + edge) + on_sides
    insurance_count = None
    if box.insurance is not None:
        left = unseen_before(unseen, round_, round_.first_draw)
        insurance_count = true_count(left) if shoe.is_counted else None
        expected += 2 * float(box.insurance) * insurance_value(terms, left[TEN - 1] / max(left.sum(), 1))
        theoretical -= float(box.insurance * Decimal(others.get("insurance", 0))) / 100
    running, true = (running_count(unseen), true_count(unseen)) if shoe.is_counted else (None, None)
    return JudgedBox(number, round_, box, running, true, moves, insurance_count, expected, theoretical)


def _judge_move(shoe: ShoeRecord, place: int, move: Move) -> JudgedMove | None:
    """None where there was no choice, or a supervisor let one stand that the rules forbid."""
    round_ = shoe.rounds[place]
    hand = (tuple(sorted(move.cards)), round_.upcard, move.split_from, move.may_split)
    book = book_for(shoe.terms, *hand)
    if len(book.values) < 2 or move.choice not in book.values:
        return None
    cost = book.values[book.best] - book.values[move.choice]
    gain, count = -cost, None
    if shoe.is_counted:
        left = unseen_before(shoe.unseen[place], round_, move.next_card)
        count = true_count(left)
        if move.choice != book.best:
            changes = drift_for(shoe.terms).changes(left, *hand)
            gain += changes[move.choice] - changes[book.best]
    right = move.choice if move.choice == book.by_chart else book.best
    return JudgedMove(move, tuple(book.values), right, cost, gain, count)
