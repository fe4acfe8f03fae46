"""One round, dealt by the book to players who split and double more than is good for them."""

from collections.abc import Iterator
from decimal import Decimal
from random import Random

from table_controller.game.sheet.rules import HouseRules
from table_controller.simulator.hands import Box, Hand, points
from table_controller.simulator.payouts import payouts
from table_controller.simulator.script import DEALER, LIMITS, Due, Step

_STAKES = tuple(map(Decimal, ("10", "15", "20", "25", "25", "50", "50", "75", "100", "125")))
_DOUBLE_ON = {
    "any_two": range(22),
    "under_12": range(12),
    "9_to_11": range(9, 12),
    "10_or_11": range(10, 12),
    "none": range(0),
}


class Play:
    """Playing happens on construction. `liberty` is a forbidden split or double to take, given the chance."""

    def __init__(
        self,
        rules: HouseRules,
        cards: Iterator[str],
        rng: Random,
        *,
        stakes_keyed: bool,
        liberty: str | None = None,
    ) -> None:
        self.rules, self.stakes_keyed = rules, stakes_keyed
        self._cards, self._rng, self._liberty = cards, rng, liberty
        self.steps: list[Step] = []
        self.boxes: dict[int, Box] = {}
        self.dealer = Hand()

        self._take_bets()
        self._deal_opening()
        self._offer_insurance()
        self.opening_end = len(self.steps)
        for box in self.boxes.values():
            if rng.random() < 0.3:
                self._offer_surrender(box)
        for box in self.boxes.values():
            self._play_box(box)
        self._play_dealer()
        self.steps.append(Step("clear"))

    def draw(self) -> str:
        return next(self._cards)

    @property
    def has_live_hand(self) -> bool:
        return any(hand.is_live for box in self.boxes.values() for hand in box.hands)

    def due(self) -> frozenset[Due]:
        return payouts(self.boxes.values(), self.dealer, self.rules, stakes_keyed=self.stakes_keyed)

    def hands(self) -> dict[tuple[int, int], tuple[str, ...]]:
        held = {(DEALER, 1): tuple(self.dealer.cards)}
        for box in self.boxes.values():
            held |= {(box.number, place): tuple(hand.cards) for place, hand in enumerate(box.hands, 1)}
        return held

    def _take_bets(self) -> None:
        rng, rules = self._rng, self.rules
        occupied = min(rules.boxes, rng.choice((1, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7)))
        for number in sorted(rng.sample(range(1, rules.boxes + 1), occupied)):
            bettors = min(rules.bettors_per_box, rng.choice((1, 1, 1, 1, 1, 2, 2, 3)))
            stakes = {bettor: rng.choice(_STAKES) for bettor in range(1, bettors + 1)}
            box = self.boxes[number] = Box(number, stakes, [Hand(stakes=dict(stakes))])
            for bettor, stake in stakes.items():
                self.steps.append(Step("bet", number, bettor=bettor, amount=stake))
                if rules.pairs and rng.random() < 0.15:
                    box.pairs[bettor] = LIMITS["pairs"][0] * rng.randint(1, 3)
                    self.steps.append(Step("pairs", number, bettor=bettor, amount=box.pairs[bettor]))

    def _deal_opening(self) -> None:
        for box in self.boxes.values():
            self._deal(box, 0)
        if self.rules.dealer_card == "between":
            self._deal_to_dealer()
        for box in self.boxes.values():
            self._deal(box, 0)
            box.first_two = tuple(box.hands[0].cards)
        if self.rules.dealer_card == "last":
            self._deal_to_dealer()

    def _offer_insurance(self) -> None:
        if not self.rules.insurance or points(self.dealer.cards[0]) != 1:
            return
        for box in self.boxes.values():
            if box.hands[0].is_blackjack and not self.rules.insure_blackjack:
                continue
            for bettor, stake in box.opening_stakes.items():
                if self._rng.random() < 0.35:
                    half = stake / 2 if self.rules.currency_decimals else stake // 2
                    box.insurance[bettor] = self._rng.choice((half, half, Decimal(5)))
                    self.steps.append(Step("insure", box.number, bettor=bettor, amount=box.insurance[bettor]))

    def _offer_surrender(self, box: Box) -> None:
        hand, shown = box.hands[0], points(self.dealer.cards[0])
        offered = self.rules.surrender and (shown != 1 or self.rules.surrender_against_ace)
        poor = 14 <= hand.hard_total <= 16 and shown in (1, 9, 10)
        if offered and poor and not hand.surrendered and self._rng.random() < 0.35:
            hand.surrendered = True
            self.steps += [Step("surrender", box.number), Step("sweep", box.number)]

    def _play_box(self, box: Box) -> None:
        self._offer_surrender(box)
        if box.hands[0].is_blackjack:
            if 1 < points(self.dealer.cards[0]) < 10 and self._rng.random() < 0.7:
                self.steps.append(Step("sweep", box.number))
        elif not box.hands[0].surrendered:
            index = 0
            while index < len(box.hands):
                self._play_hand(box, index)
                index += 1

    def _play_hand(self, box: Box, index: int) -> None:
        hand = box.hands[index]
        while True:
            if len(hand.cards) == 1:
                self._deal(box, index)
            if hand.total >= 21 or hand.is_split_ace:
                break
            if self._splits(box, index):
                continue
            if self._doubles(box, index):
                break
            if not self._hits(hand):
                self.steps.append(Step("stand", box.number, index + 1))
                break
            self._deal(box, index)
        if hand.total > 21 and self._rng.random() < 0.85:
            self.steps.append(Step("sweep", box.number, index + 1))

    def _hits(self, hand: Hand) -> bool:
        if hand.total <= 11:
            return True
        strong = not 1 < points(self.dealer.cards[0]) < 7
        by_the_book = hand.total < (18 if hand.is_soft else 17 if strong else 13)
        return by_the_book != (hand.total < 19 and self._rng.random() < 0.08)

    def _takes_liberty(self, mistake: str) -> bool:
        taken = self._liberty == mistake and self._rng.random() < 0.5
        if taken:
            self._liberty = None
        return taken

    def _declining(self, hand: Hand, allowed: bool) -> tuple[int, ...]:
        return tuple(bettor for bettor in hand.stakes if allowed and bettor > 1 and self._rng.random() < 0.3)

    def _splits(self, box: Box, index: int) -> bool:
        hand, rules = box.hands[index], self.rules
        if len(hand.cards) != 2 or len(box.hands) >= rules.max_hands:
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
        hand.from_split = True
        box.hands.insert(index + 1, Hand([hand.cards.pop()], stakes, from_split=True))
        without = tuple(sorted(declining))
        self.steps.append(Step("split", box.number, index + 1, without=without, planted=not is_pair))
        if rules.split_second_cards == "at_once":
            self._deal(box, index)
            self._deal(box, index + 1)
        return True

    def _doubles(self, box: Box, index: int) -> bool:
        hand, rules = box.hands[index], self.rules
        allowed = (
            len(hand.cards) == 2
            and hand.hard_total in _DOUBLE_ON[rules.double_on]
            and (rules.double_after_split or not hand.from_split)
        )
        if allowed:
            eagerness = 0.7 if 9 <= hand.total <= 11 else 0.15 if hand.is_soft and hand.total < 19 else 0.01
            if self._rng.random() > eagerness:
                return False
        elif hand.total > 13 or not self._takes_liberty("double_not_allowed"):
            return False
        without = self._declining(hand, rules.back_bettor_may_decline_double)
        for bettor in hand.stakes.keys() - without:
            hand.stakes[bettor] *= 2
        self.steps.append(Step("double", box.number, index + 1, without=without, planted=not allowed))
        self._deal(box, index, doubled=True)
        return True

    def _deal(self, box: Box, index: int, *, doubled: bool = False) -> None:
        hand = box.hands[index]
        hand.cards.append(self.draw())
        closes = ""
        if hand.is_split_ace:
            closes = "split_ace"
        elif doubled or hand.total > 21:
            closes = "doubled" if doubled else "bust"
        elif hand.total == 21 and len(hand.cards) > 2 and not self.rules.card_on_21:
            closes = "on_21"
        self.steps.append(
            Step("deal", box.number, index + 1, hand.cards[-1], sideways=doubled, closes=closes)
        )

    def _deal_to_dealer(self) -> None:
        self.dealer.cards.append(self.draw())
        self.steps.append(Step("deal", card=self.dealer.cards[-1], total=self.dealer.total))

    def _play_dealer(self) -> None:
        dealer, boxes = self.dealer, self.boxes.values()
        if self.has_live_hand:
            while dealer.total < 17 + (dealer.is_soft and self.rules.dealer_hits_soft_17):
                self._deal_to_dealer()
        elif any(box.insurance for box in boxes) or (
            points(dealer.cards[0]) in (1, 10) and any(box.hands[0].is_blackjack for box in boxes)
        ):
            self._deal_to_dealer()
