"""One round, dealt by the book to players who split and double more than is good for them."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from random import Random

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.hands import Box, Hand, points
from table_controller.simulator.payouts import is_peeked_under, payouts, upcard
from table_controller.simulator.script import DEALER, LIMITS, Due, Step

_STAKES = tuple(map(Decimal, ("10", "15", "20", "25", "25", "50", "50", "75", "100", "125")))
_SMALL_STAKE = LIMITS["pairs"][0]
_BOXES_IN_PLAY = (1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9)
_DOUBLE_ON = {
    "any_two": range(22),
    "under_12": range(12),
    "9_to_11": range(9, 12),
    "10_or_11": range(10, 12),
    "none": range(0),
}


class OutOfCards(Exception):
    """The pack ran out in mid-round."""


@dataclass(frozen=True)
class Betting:
    """What players choose from. `riding` are first stakes that already lie on their boxes."""

    stakes: tuple[Decimal, ...] = _STAKES
    riding: Mapping[int, Decimal] = field(default_factory=dict)
    is_full: bool = False


class Play:
    """Playing happens on construction. `liberty` is a mistake to make and play on from, given the chance."""

    def __init__(
        self,
        rules: HouseRules,
        cards: Iterator[str],
        rng: Random,
        *,
        stakes_keyed: bool,
        liberty: str | None = None,
        first_box_stake: Decimal | None = None,
        betting: Betting = Betting(),
    ) -> None:
        self.rules, self.stakes_keyed = rules, stakes_keyed
        self._cards, self._rng, self._liberty = cards, rng, liberty
        self.steps: list[Step] = []
        self.boxes: dict[int, Box] = {}
        self.dealer = Hand()
        self._is_hole_down = False

        self._take_bets(betting, first_box_stake)
        self._deal_opening()
        self.upcard = upcard(self.dealer, rules)
        # As far as the players know.
        self._may_have_blackjack = points(self.upcard) in (1, 10)
        self._offer_insurance()
        self.opening_end = len(self.steps)
        for box in self.boxes.values():
            if rules.surrender_when == "early" and rng.random() < 0.3:
                self._offer_surrender(box)
        if self._peek_finds_blackjack():
            self._reveal()
        else:
            self._play_boxes()
            self._play_dealer()
        self.steps.append(Step("clear"))

    def draw(self) -> str:
        if (card := next(self._cards, None)) is None:
            raise OutOfCards
        return card

    @property
    def has_live_hand(self) -> bool:
        return any(hand.is_live for box in self.boxes.values() for hand in box.hands)

    def due(self) -> frozenset[Due]:
        return payouts(self.boxes.values(), self.dealer, self.rules, stakes_keyed=self.stakes_keyed)

    def hands(self) -> dict[tuple[int, int], tuple[str, ...]]:
        held = {(DEALER, 1): (self.upcard,) if self._is_hole_down else tuple(self.dealer.cards)}
        for box in self.boxes.values():
            held |= {(box.number, place): tuple(hand.cards) for place, hand in enumerate(box.hands, 1)}
        return held

    # Before any box plays

    def _take_bets(self, betting: Betting, first_box_stake: Decimal | None) -> None:
        rng, rules = self._rng, self.rules
        occupied = min(rules.boxes, rng.choice([n for n in _BOXES_IN_PLAY if n <= max(7, rules.boxes)]))
        free = [number for number in range(1, rules.boxes + 1) if number not in betting.riding]
        joining = len(free) if betting.is_full else max(0, occupied - len(betting.riding))
        numbers = sorted([*betting.riding, *rng.sample(free, joining)])
        for number in [1, *numbers[1:]] if first_box_stake else numbers:
            bettors = min(rules.bettors_per_box, rng.choice((1, 1, 1, 1, 1, 2, 2, 3)))
            stakes = {bettor: rng.choice(betting.stakes) for bettor in range(1, bettors + 1)}
            stakes[1] = betting.riding.get(number, stakes[1])
            if first_box_stake and number == 1:
                stakes = {1: first_box_stake}
            box = self.boxes[number] = Box(number, stakes, [Hand(stakes=dict(stakes))])
            for bettor, stake in stakes.items():
                self.steps.append(Step("bet", number, bettor=bettor, amount=stake))
                self._take_side_bets(box, bettor)

    def _take_side_bets(self, box: Box, bettor: int) -> None:
        for name, bet in self.rules.offered.items():
            if self._rng.random() < 0.15:
                stake = (bet.minimum or _SMALL_STAKE) * self._rng.randint(1, 3)
                stake = box.side_bets[bettor, name] = min(stake, bet.maximum or stake)
                self.steps.append(Step("side", box.number, bettor=bettor, amount=stake, bet=name))

    def _deal_opening(self) -> None:
        rules = self.rules
        has_hole = rules.hole_card != "none"
        to_dealer = deque(
            [rules.hole_card_dealt == each for each in ("first", "second")] if has_hole else [False]
        )
        for is_first_pass in (True, False):
            for box in self.boxes.values():
                self._deal(box, 0)
            if is_first_pass and rules.dealer_card == "between":
                self._deal_to_dealer(down=to_dealer.popleft())
        for down in to_dealer:
            self._deal_to_dealer(down=down)

    def _offer_insurance(self) -> None:
        rules = self.rules
        if not rules.insurance or points(self.upcard) != 1:
            return
        for box in self.boxes.values():
            has_blackjack = box.hands[0].is_blackjack
            for bettor, stake in box.opening_stakes.items():
                if has_blackjack and offers_even_money(rules) and self._rng.random() < 0.5:
                    box.even_money.add(bettor)
                    self.steps.append(Step("even_money", box.number, bettor=bettor))
                elif (rules.insure_blackjack or not has_blackjack) and self._rng.random() < 0.35:
                    most = most_insurance(stake, rules)
                    box.insurance[bettor] = self._rng.choice((most, most, _SMALL_STAKE))
                    self.steps.append(Step("insure", box.number, bettor=bettor, amount=box.insurance[bettor]))

    def _peek_finds_blackjack(self) -> bool:
        if not is_peeked_under(self.upcard, self.rules):
            return False
        is_missed = self.dealer.is_blackjack and self._liberty == "peek_missed"
        self.steps.append(Step("peek", sideways=points(self.upcard) == 1, planted=is_missed))
        self._may_have_blackjack = False
        return self.dealer.is_blackjack and not is_missed

    # The boxes

    def _play_boxes(self) -> None:
        turns = [self._play_box(box) for box in self.boxes.values()]
        while turns:
            turn = self._rng.choice(turns) if self.rules.play_order == "as_decided" else turns[0]
            if not next(turn, False):
                turns.remove(turn)

    def _play_box(self, box: Box) -> Iterator[bool]:
        """Yields whenever the box has a decision to make, so that another may be served meanwhile."""
        self._offer_surrender(box)
        if box.hands[0].is_blackjack:
            is_paid = not self._may_have_blackjack or box.even_money == box.opening_stakes.keys()
            if is_paid and self._rng.random() < 0.7:
                self.steps.append(Step("sweep", box.number))
        elif not box.hands[0].surrendered:
            index = 0
            while index < len(box.hands):
                yield from self._play_hand(box, index)
                index += 1

    def _offer_surrender(self, box: Box) -> None:
        hand, shown, rules, rng = box.hands[0], points(self.upcard), self.rules, self._rng
        offered = rules.surrender and (shown != 1 or rules.surrender_against_ace)
        poor = 14 <= hand.hard_total <= 16 and shown in (1, 9, 10)
        if not offered or not poor or hand.surrendered or box.gave_up or rng.random() >= 0.35:
            return
        if not rules.surrender_binds_box and self.stakes_keyed and len(hand.stakes) > 1:
            staying = sorted(rng.sample(list(hand.stakes), rng.randrange(len(hand.stakes))))
            if staying:
                box.gave_up = hand.stakes.keys() - staying
                hand.stakes = {bettor: hand.stakes[bettor] for bettor in staying}
                self.steps.append(Step("surrender", box.number, without=tuple(staying)))
                return
        hand.surrendered = True
        # A late surrender lies on the felt for as long as a blackjack could still take all of it.
        lies = rules.surrender_when == "late" and self._may_have_blackjack
        self.steps.append(Step("surrender", box.number, unseen=lies))
        self.steps += [] if lies else [Step("sweep", box.number)]

    def _play_hand(self, box: Box, index: int) -> Iterator[bool]:
        hand = box.hands[index]
        while True:
            if len(hand.cards) == 1:
                self._deal(box, index)
            if hand.total >= 21 or hand.is_charlie:
                break
            may_draw = self.rules.hit_split_aces or not hand.is_split_ace
            if may_draw:
                yield True
            if self._splits(box, index):
                continue
            if self._doubles(box, index) or not may_draw:
                break
            is_too_low = hand.total <= 11 and self._takes_liberty("stand_not_allowed")
            if is_too_low or not self._hits(hand):
                self.steps.append(Step("stand", box.number, index + 1, planted=is_too_low))
                break
            if self.rules.play_order == "as_decided":
                self.steps.append(Step("hit", box.number, index + 1))
            self._deal(box, index)
        is_paid = hand.is_charlie and (self.rules.charlie_beats_blackjack or not self._may_have_blackjack)
        if (hand.is_bust or is_paid) and self._rng.random() < 0.85:
            self.steps.append(Step("sweep", box.number, index + 1))

    def _hits(self, hand: Hand) -> bool:
        is_near_charlie = 0 < self.rules.charlie_cards <= len(hand.cards) + 2
        if hand.total <= 11 or (is_near_charlie and hand.hard_total < 17):
            return True
        strong = not 1 < points(self.upcard) < 7
        by_the_book = hand.total < (18 if hand.is_soft else 17 if strong else 13)
        return by_the_book != (hand.total < 19 and self._rng.random() < 0.08)

    def _takes_liberty(self, mistake: str) -> bool:
        taken = self._liberty == mistake and self._rng.random() < 0.5
        if taken:
            self._liberty = None
        return taken

    def _declining(self, hand: Hand, allowed: bool) -> tuple[int, ...]:
        _, *behind = hand.stakes
        return tuple(bettor for bettor in behind if allowed and self._rng.random() < 0.3)

    def _has_room(self, box: Box, hand: Hand) -> bool:
        """Whether the hand's stakes can be put up again within the table's maximum."""
        staked = sum(stake for each in (*box.hands, hand) for stake in each.stakes.values())
        return self.rules.maximum_covers == "opening_bets" or staked <= LIMITS["main"][1]

    def _splits(self, box: Box, index: int) -> bool:
        hand, rules = box.hands[index], self.rules
        if len(hand.cards) != 2 or len(box.hands) >= rules.max_hands or not self._has_room(box, hand):
            return False
        if hand.is_split_ace and not rules.resplit_aces:
            return False
        first, second = hand.cards
        is_pair = first[0] == second[0] if rules.split_by == "rank" else points(first) == points(second)
        if is_pair:
            if self._rng.random() > (0.25 if points(first) in (5, 10) else 0.9):
                return False
        elif hand.is_soft or not self._takes_liberty("split_not_allowed"):
            return False
        declining = set(self._declining(hand, rules.back_bettor_may_decline_split)) - box.out_of_splits
        box.out_of_splits |= declining
        stakes = {bettor: stake for bettor, stake in hand.stakes.items() if bettor not in box.out_of_splits}
        box.hands.insert(index + 1, Hand([hand.cards.pop()], stakes))
        for each in box.hands[index : index + 2]:
            each.from_split = True
            each.may_be_blackjack = rules.blackjack_after_split in ("always", "tens" * (first[0] != "A"))
        without = tuple(sorted(declining))
        self.steps.append(Step("split", box.number, index + 1, without=without, planted=not is_pair))
        if rules.split_second_cards == "at_once":
            self._deal(box, index)
            self._deal(box, index + 1)
        return True

    def _may_double(self, hand: Hand) -> bool:
        rules = self.rules
        return (
            len(hand.cards) == 2
            and hand.hard_total in _DOUBLE_ON[rules.double_on]
            and (rules.double_after_split or not hand.from_split)
            and (rules.double_split_aces or not hand.is_split_ace)
            and (rules.double_with_ace or not hand.is_soft)
        )

    def _doubles(self, box: Box, index: int) -> bool:
        hand, rules, rng = box.hands[index], self.rules, self._rng
        if not self._has_room(box, hand):
            return False
        if allowed := self._may_double(hand):
            eagerness = 0.7 if 9 <= hand.total <= 11 else 0.15 if hand.is_soft and hand.total < 19 else 0.01
            if rng.random() > eagerness:
                return False
        elif hand.total > 13 or hand.is_split_ace or not self._takes_liberty("double_not_allowed"):
            return False
        without = self._declining(hand, rules.back_bettor_may_decline_double)
        added = {bettor: stake for bettor, stake in hand.stakes.items() if bettor not in without}
        less = None
        if rules.double_for_less and self.stakes_keyed and 1 in added and rng.random() < 0.4:
            less = added[1] = _SMALL_STAKE * rng.randrange(1, int(added[1] / _SMALL_STAKE))
        for bettor, stake in added.items():
            hand.stakes[bettor] += stake
        if rules.double_on != "any_two" and not rules.doubled_ace_counts_11:
            hand.hard_cards = 2
        self.steps.append(
            Step("double", box.number, index + 1, amount=less, without=without, planted=not allowed)
        )
        self._deal(box, index, doubled=True)
        return True

    def _deal(self, box: Box, index: int, *, doubled: bool = False) -> None:
        hand, card = box.hands[index], self.draw()
        hand.cards.append(card)
        box.dealt.append(card)
        hand.is_charlie = len(hand.cards) == self.rules.charlie_cards and not hand.is_bust
        closes = ""
        if hand.is_split_ace and not self.rules.hit_split_aces:
            closes = "split_ace"
        elif doubled or hand.is_bust or hand.is_charlie:
            closes = "doubled" if doubled else "bust" if hand.is_bust else "charlie"
        elif hand.total == 21 and len(hand.cards) > 2 and not self.rules.card_on_21:
            closes = "on_21"
        self.steps.append(Step("deal", box.number, index + 1, card, sideways=doubled, closes=closes))

    # The dealer

    def _deal_to_dealer(self, *, down: bool = False) -> None:
        self.dealer.cards.append(self.draw())
        self._is_hole_down |= down
        self.steps.append(Step("deal", card=self.dealer.cards[-1], down=down, total=self.dealer.total))

    def _reveal(self) -> None:
        self._is_hole_down = False
        self.steps.append(Step("reveal", total=self.dealer.total))

    def _play_dealer(self) -> None:
        dealer, rules = self.dealer, self.rules
        side_bets = [rules.offered[name] for box in self.boxes.values() for _, name in box.side_bets]
        plays_out = self.has_live_hand or any(bet.dealer_plays_on for bet in side_bets)
        needs_second_card = plays_out or self._does_blackjack_matter()
        if self._is_hole_down:
            # Most dealers show the hole card even when nothing hangs on it.
            if needs_second_card or self._rng.random() < 0.7:
                self._reveal()
        elif needs_second_card:
            self._deal_to_dealer()
        while plays_out and dealer.total < 17 + (dealer.is_soft and rules.dealer_hits_soft_17):
            self._deal_to_dealer()

    def _does_blackjack_matter(self) -> bool:
        """Whether anyone would be paid differently with it than without."""
        if points(self.upcard) not in (1, 10):
            return False
        outcomes = set()
        for second in ("TS" if points(self.upcard) == 1 else "AS", "9S"):
            cards = [self.upcard, second]
            dealer = Hand(cards if upcard(Hand(cards), self.rules) == self.upcard else cards[::-1])
            outcomes.add(payouts(self.boxes.values(), dealer, self.rules, stakes_keyed=True))
        return len(outcomes) > 1


def offers_even_money(rules: HouseRules) -> bool:
    return rules.even_money and rules.blackjack_pays >= Decimal("1.5")


def most_insurance(stake: Decimal, rules: HouseRules) -> Decimal:
    if rules.insurance_rounds_up:
        return math.ceil(stake / 2 / rules.smallest_chip) * rules.smallest_chip
    return stake / 2 if rules.currency_decimals else stake // 2
