"""A player's run-down: every hand, what the bets and choices follow, the advantage, and a verdict.

It takes finished shoes, so a file and an archive are judged alike.
"""

import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from table_controller.analysis.betting import BettingTest, Judgement
from table_controller.analysis.hidden import (
    Clue,
    HiddenCardTest,
    Situation,
    hole_card_clue,
    insurance_clue,
    next_card_clue,
)
from table_controller.analysis.judged import JudgedBox, JudgedMove, judge_box, unseen_before
from table_controller.analysis.record import ShoeRecord
from table_controller.analysis.terms import ACE, TEN, Terms


@dataclass(frozen=True, slots=True)
class Advantage:
    """In percent of the opening bets: what the player can expect to gain, luck apart."""

    percent: float
    margin: float | None  # either way, with 95% confidence; None with under three shoes


class RunDown:
    """Give it each finished shoe in which the player bet, oldest first."""

    def __init__(self, player: str) -> None:
        self.player = player
        self.boxes: list[JudgedBox] = []
        self.shoes = self.rounds = 0
        self.betting, self.hole_card, self.next_card = BettingTest(), HiddenCardTest(), HiddenCardTest()
        self._by_shoe: list[list[float]] = []  # bets; what they could expect; and the hidden cards' worth

    def add(self, shoe: ShoeRecord) -> None:
        self.shoes += 1
        self._by_shoe.append(sums := [0.0] * 4)
        bets = np.zeros(len(shoe.rounds))
        for place, round_ in enumerate(shoe.rounds):
            boxes = [judge_box(self.shoes, shoe, place, b) for b in round_.boxes if b.player == self.player]
            is_known = round_.boxes and all(box.box.bet is not None for box in boxes)
            bets[place] = sum(box.box.bet or 0 for box in boxes) if is_known else math.nan
            if boxes:
                self.rounds += 1
                self.boxes += boxes
                sums[0] += sum(float(box.box.bet or 0) for box in boxes)
                sums[1] += sum(box.expected for box in boxes)
                sums[2] += self._weigh_hole_card(shoe, place, boxes)
                sums[3] += self._weigh_next_cards(shoe, place, boxes)
        if shoe.is_counted and (bets > 0).any():
            self.betting.weigh_shoe(shoe.unseen[:-1], bets)

    def _weigh_hole_card(self, shoe: ShoeRecord, place: int, boxes: list[JudgedBox]) -> float:
        """Returns what the choices gained by fitting it, over what `expected` counts."""
        round_, terms = shoe.rounds[place], shoe.terms
        if round_.hole_number not in round_.cards:
            return 0.0
        hole, upcard = round_.cards[round_.hole_number], round_.upcard
        insured = [box.box for box in boxes if box.box.insurance is not None]
        offers = [insurance_clue(bool(box.insurance)) for box in insured]
        plays = [(b, m, hole_card_clue(_situation(terms, upcard, m))) for b, m in _unsplit_choices(boxes)]
        last = max((move.move.next_card or math.inf for _, move, _ in plays), default=round_.first_draw)
        unseen = unseen_before(shoe.unseen[place], round_, None if last == math.inf else int(last))
        if upcard in terms.peeks_under:
            # Insurance comes before the peek. After it, all know that the hole card makes no blackjack.
            if offers:
                self.hole_card.weigh(
                    unseen_before(shoe.unseen[place], round_, round_.first_draw), hole, offers
                )
            unseen[(TEN if upcard == ACE else ACE) - 1] = 0
        clues = [clue for _, _, clue in plays] + (offers if upcard not in terms.peeks_under else [])
        if clues:
            self.hole_card.weigh(unseen, hole, clues)
        insuring = sum(
            2 * float(box.insurance or 0) * c.gain[hole - 1] for box, c in zip(insured, offers, strict=True)
        )
        return float(insuring) + _worth(plays, hole)

    def _weigh_next_cards(self, shoe: ShoeRecord, place: int, boxes: list[JudgedBox]) -> float:
        round_, worth = shoe.rounds[place], 0.0
        before: dict[int, list[tuple[JudgedBox, JudgedMove, Clue]]] = defaultdict(list)
        for box, move in _unsplit_choices(boxes):
            if move.move.next_card in round_.cards:
                clue = next_card_clue(_situation(shoe.terms, round_.upcard, move))
                before[move.move.next_card].append((box, move, clue))
        for number, plays in sorted(before.items()):
            unseen = unseen_before(shoe.unseen[place], round_, number)
            self.next_card.weigh(unseen, round_.cards[number], [clue for _, _, clue in plays])
            worth += _worth(plays, round_.cards[number])
        return worth

    # What it comes to

    @property
    def is_named(self) -> bool:
        """As a counter, or as knowing hidden cards."""
        return self.betting.is_named or self.hole_card.evidence.is_enough or self.next_card.evidence.is_enough

    @property
    def has_no_shoe(self) -> bool:
        return all(box.round.rules.continuous_shuffler for box in self.boxes)

    @property
    def verdict(self) -> Judgement:
        return "not_counter" if self.has_no_shoe else self.betting.verdict

    @property
    def advantage(self) -> Advantage | None:
        """None where no stake is known. A hidden card counts only for a player who is shown to know it."""
        knows = [0, 1, self.hole_card.evidence.is_enough, self.next_card.evidence.is_enough]
        shoes = np.array([sums for sums in self._by_shoe if sums[0]]).reshape(-1, 4)
        if not len(shoes):
            return None
        bets, gains, freedom = shoes[:, 0], shoes @ knows, len(shoes) - 1
        share = gains.sum() / bets.sum()
        if freedom < 2:
            return Advantage(100 * float(share), None)
        error = math.sqrt(((gains - share * bets) ** 2).sum() * len(shoes) / freedom) / bets.sum()
        students_t = 1.96 + 2.4 / freedom + 4 / freedom**2  # within 4% of the tables' value
        return Advantage(100 * float(share), 100 * float(students_t * error))

    @property
    def bets(self) -> list[Decimal]:
        """The opening main bets that are known."""
        return [box.box.bet for box in self.boxes if box.box.bet is not None]


def _unsplit_choices(boxes: list[JudgedBox]) -> Iterator[tuple[JudgedBox, JudgedMove]]:
    """What a hidden card does to a split is not worked out, so choices about one are no evidence."""
    return ((b, m) for b in boxes for m in b.moves if "split" not in (m.move.choice, m.right))


def _situation(terms: Terms, upcard: int, move: JudgedMove) -> Situation:
    allowed = tuple(choice for choice in move.allowed if choice != "split")
    return Situation(terms, tuple(sorted(move.move.cards)), upcard, allowed, move.right, move.move.choice)


def _worth(plays: list[tuple[JudgedBox, JudgedMove, Clue]], card: int) -> float:
    departures = ((box, move, clue) for box, move, clue in plays if clue.is_departure)
    return sum(float(box.box.bet or 0) * (clue.gain[card - 1] - move.gain) for box, move, clue in departures)


def run_downs(shoes: Iterable[ShoeRecord], only: str | None = None) -> Iterator[RunDown]:
    """One for each player, in the order of their first bets."""
    played: dict[str, list[ShoeRecord]] = defaultdict(list)
    for shoe in shoes:
        for player in shoe.players:
            played[player].append(shoe)
    for player in played if only is None else [only]:
        run_down = RunDown(player)
        for shoe in played[player]:
            run_down.add(shoe)
        yield run_down
