"""Finished rounds as the run-down needs them: who bet what, the choices that they made, and the shoe's state.

Choices are read from the hands as they finally lay, so every correction and ruling is already in them.
"""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from table_controller.analysis.hands import Ints
from table_controller.analysis.terms import ACE, Cards, Choice, Terms, terms_of, total_of
from table_controller.game.cards import POINTS, Card
from table_controller.game.results import HandResult, RoundResult
from table_controller.game.sheet.rules import HouseRules

_UNCOUNTED_ROUNDS = 50  # Rounds with no count are still grouped, about a shoe's worth at a time.


class Move(NamedTuple):
    """A choice that was made for a hand."""

    cards: Cards
    choice: Choice
    split_from: int | None
    may_split: bool
    next_card: int | None  # the number of the next card to leave the shoe, if one did in this round


class BoxRecord(NamedTuple):
    """One bettor on one box. Amounts are None where the stake is not known."""

    player: str | None
    box: int
    bettor: int
    bet: Decimal | None
    side_bets: dict[str, Decimal]
    insurance: Decimal | None  # None where it was not on offer
    net: Decimal | None  # of all these bets
    hands: tuple[tuple[Card, ...], ...]
    moves: tuple[Move, ...]  # none for a bettor behind, who does not decide


class RoundRecord(NamedTuple):
    number: int
    rules: HouseRules
    begins_shoe: bool
    breaks_count: bool  # the shoe was refilled in it
    cards: dict[int, int]  # all that were face up by its end, by card number
    dealer: tuple[Card, ...]  # the upcard first
    hole_number: int | None  # of a hole card that was turned
    first_draw: int  # the number of the first card after the opening deal
    boxes: tuple[BoxRecord, ...]  # none unless the round was settled

    @property
    def upcard(self) -> int:
        return POINTS[self.dealer[0]]

    def seen_before(self, card_number: int | None) -> list[int]:
        """The cards that were face up before that one was drawn."""
        last = card_number or max(self.cards) + 1
        return [card for number, card in self.cards.items() if number < last and number != self.hole_number]


@dataclass(frozen=True)
class ShoeRecord:
    """Rounds in a row. `is_counted`: they run from a shuffle, and none is missing."""

    rounds: tuple[RoundRecord, ...]
    is_counted: bool

    @cached_property
    def terms(self) -> Terms:
        return terms_of(self.rounds[0].rules)

    @property
    def players(self) -> list[str]:
        names = (box.player for round_ in self.rounds for box in round_.boxes)
        return [name for name in dict.fromkeys(names) if name is not None]

    @cached_property
    def unseen(self) -> Ints:
        """Before each round, and after the last. With no count, every round meets a full shoe."""
        seen = np.zeros((len(self.rounds) + 1, 11), dtype=np.int64)
        for place, round_ in enumerate(self.rounds if self.is_counted else (), 1):
            seen[place] = np.bincount([0, *round_.cards.values()], minlength=11)
        unseen: Ints = np.array(self.terms.full_shoe) - seen[:, 1:].cumsum(axis=0)
        return unseen


def shoes_of(rounds: Iterable[RoundRecord]) -> Iterator[ShoeRecord]:
    """From one table's rounds, in order."""
    run: list[RoundRecord] = []
    is_counted = False
    for round_ in rounds:
        if run and (round_.begins_shoe or not _follows(run[-1], round_) or _is_full(run, is_counted)):
            yield _checked(run, is_counted)
            run = []
        if not run:
            is_counted = round_.begins_shoe and not round_.rules.continuous_shuffler
        run.append(round_)
    if run:
        yield _checked(run, is_counted)


def _follows(last: RoundRecord, round_: RoundRecord) -> bool:
    is_same_game = round_.rules is last.rules or round_.rules == last.rules
    return round_.number == last.number + 1 and is_same_game and not last.breaks_count


def _is_full(run: list[RoundRecord], is_counted: bool) -> bool:
    return not is_counted and len(run) >= _UNCOUNTED_ROUNDS


def _checked(run: list[RoundRecord], is_counted: bool) -> ShoeRecord:
    """More cards than a shoe holds mean a shuffle that nobody keyed, and there is no telling when."""
    shoe = ShoeRecord(tuple(run), is_counted)
    last = shoe.unseen[-2 if run[-1].breaks_count else -1]
    return shoe if last.min() >= 0 and shoe.unseen[-2].sum() > 0 else ShoeRecord(shoe.rounds, False)


def record_of(
    result: RoundResult,
    rules: HouseRules,
    players: Mapping[tuple[int, int], str],
    begins_shoe: bool,
    breaks_count: bool,
) -> RoundRecord:
    """`players` is by box and bettor."""
    cards = {
        number: POINTS[card]
        for hand in (*result.hands, result.dealer)
        for card, number in zip(hand.cards, hand.card_numbers, strict=True)
        if card in POINTS
    }
    on_box: dict[int, list[HandResult]] = {}
    for hand in result.hands:
        on_box.setdefault(hand.box, []).append(hand)
    opening = [
        sorted(number for hand in hands for number in hand.card_numbers)[:2] for hands in on_box.values()
    ]
    hole = result.hole.card_number if result.hole else 0
    # Either of the dealer's first two cards may have been the hidden one.
    dealer = list(zip(result.dealer.cards, result.dealer.card_numbers, strict=True))
    dealer[:2] = sorted(dealer[:2], key=lambda each: each[1] == hole)
    opening.append([*(number for _, number in dealer[:1]), hole])
    round_ = RoundRecord(
        result.round,
        rules,
        begins_shoe,
        breaks_count,
        cards,
        tuple(card for card, _ in dealer),
        hole if hole in cards else None,
        1 + max(number for numbers in opening for number in numbers),
        (),
    )
    if result.status != "settled" or not result.dealer.cards:
        return round_
    boxes = [
        record
        for hands in on_box.values()
        if not hands[0].void
        for record in _box_records(result, round_, hands, players)
    ]
    return round_._replace(boxes=tuple(boxes))


def _box_records(
    result: RoundResult, round_: RoundRecord, hands: list[HandResult], players: Mapping[tuple[int, int], str]
) -> Iterator[BoxRecord]:
    box, rules = hands[0].box, round_.rules
    stakes: dict[int, dict[str, Decimal | None]] = {}
    for stake in result.stakes:
        if stake.box == box:
            stakes.setdefault(stake.bettor, {})[stake.bet] = stake.amount
    bettors = [bettor for bettor in sorted(stakes) if "main" in stakes[bettor]]
    is_natural = hands[0].blackjack and len(hands) == 1
    is_barred = is_natural and not (rules.insure_blackjack or terms_of(rules).even_money)
    may_insure = round_.upcard == ACE and rules.insurance and not is_barred
    for bettor in bettors:
        bets = stakes[bettor]
        bet = bets.pop("main")
        insurance = bets.pop("insurance", Decimal(0))
        if bet and (insurance is None or bettor in hands[0].even_money):  # Even money comes to the same.
            insurance = bet / 2
        nets = [payout.net for payout in result.payouts if (payout.box, payout.bettor) == (box, bettor)]
        yield BoxRecord(
            players.get((box, bettor)),
            box,
            bettor,
            bet,
            {name: amount for name, amount in bets.items() if amount},
            insurance if may_insure and bet else None,
            None if bet is None else sum((net for net in nets if net), Decimal(0)),
            tuple(hand.cards for hand in hands),
            tuple(_moves(result, round_, hands)) if bettor == bettors[0] else (),
        )


def _moves(result: RoundResult, round_: RoundRecord, hands: list[HandResult]) -> Iterator[Move]:
    terms = terms_of(round_.rules)
    if result.dealer.blackjack and round_.upcard in terms.peeks_under:
        return
    pair = POINTS[hands[0].cards[0]] if len(hands) > 1 else None
    if pair:
        drawn = sorted(number for hand in hands for number in hand.card_numbers)[2:]
        # Each hand after the first two began as a second card that paired, and was split off at once.
        splits_at = [*drawn[:1], *(n + 1 for n in sorted(hand.card_numbers[0] for hand in hands)[2:])]
        for earlier, number in enumerate(splits_at):
            yield Move((pair, pair), "split", pair if earlier else None, True, number)
    for hand in hands:
        cards = tuple(POINTS[card] for card in hand.cards)
        if len(cards) < 2 or hand.blackjack:
            continue
        is_pair = cards[0] == cards[1] and not (terms.split_by_rank and hand.cards[0][0] != hand.cards[1][0])
        may_split = is_pair and len(hands) < terms.most_hands(cards[0])
        # A supervisor may have let a card stand on a bust hand, which was no choice of play.
        for held in (held for held in range(2, len(cards)) if sum(cards[:held]) <= 21):
            choice: Choice = "double" if hand.doubled else "hit"
            yield Move(cards[:held], choice, pair, may_split and held == 2, hand.card_numbers[held])
        # A late surrender that a blackjack overtook looks just like a hand that stood.
        is_unclear = result.dealer.blackjack and terms.surrender == "late" and len(cards) == 2 and not pair
        if not (hand.doubled or is_unclear) and total_of(cards)[0] < 21 and not hand.charlie:
            choice = "surrender" if hand.outcome == "surrender" else "stand"
            yield Move(cards, choice, pair, may_split and len(cards) == 2, _card_after(result, round_, hand))


def _card_after(result: RoundResult, round_: RoundRecord, hand: HandResult) -> int | None:
    """The first card drawn once that hand had stood. Where boxes play in any order, the hands do not say."""
    if round_.rules.play_order == "as_decided":
        return None
    drawn = [round_.first_draw - 1]
    for other in result.hands:
        if (other.box, other.hand) <= (hand.box, hand.hand):
            drawn += other.card_numbers
        elif other.box == hand.box and round_.rules.split_second_cards == "at_once":
            drawn += other.card_numbers[:2]
    return max(drawn) + 1 if max(drawn) + 1 in round_.cards else None
