"""What lies on the table in one round: boxes, hands and stakes. The rules about them are in `sheet`.

Only a `Hand` and the `Felt` itself are ever changed in place. All else is replaced, so forks can share it.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Literal, NamedTuple, TypeAlias

from table_controller.game.cards import POINTS, UNREAD, Card
from table_controller.game.events import BetKind, Target
from table_controller.game.script import Entry

Phase: TypeAlias = Literal["betting", "opening", "offers", "boxes", "dealer", "swept", "called_off"]
Seat: TypeAlias = tuple[int, int, BetKind]
"""Where a stake lies: its box, its bettor and its kind."""

NOBODY: frozenset[int] = frozenset()


@dataclass(slots=True, eq=False)
class Hand:
    box: int  # 0 for the dealer's
    id: int = 0  # it stays the same through splits and forks
    cards: tuple[Card, ...] = ()  # those that are face up
    card_numbers: tuple[int, ...] = ()
    hard_total: int = 0  # every ace as 1
    total: int = 0
    has_ace: bool = False  # one that may count 11
    unread: bool = False  # a card's face is not known, so `total` is only the least that it can be

    split_from: Literal["pair", "aces"] | None = None
    double: Literal["card_due", "served"] | None = None
    call: Literal["stood", "surrendered"] | None = None
    # Once play has gone beyond it: it may be "catching_up" on a missing card, until the dealer draws.
    passed: Literal["for_good", "catching_up"] | None = None
    # A supervisor's ruling: its missing card is "owed" from the shoe or "waived", or the hand is "void".
    ruled: Literal["owed", "waived", "void"] | None = None
    inferred: bool = False

    not_staked_by: frozenset[int] = NOBODY  # bettors who did not follow a split, or surrendered alone
    not_doubled_by: frozenset[int] = NOBODY
    doubled_for: Decimal | None = None  # what the box's first bettor added, if that was less than the stake

    def fork(self) -> "Hand":
        return Hand(
            self.box, self.id, self.cards, self.card_numbers, self.hard_total, self.total, self.has_ace,
            self.unread, self.split_from, self.double, self.call, self.passed, self.ruled, self.inferred,
            self.not_staked_by, self.not_doubled_by, self.doubled_for,
        )  # fmt: skip

    def add(self, card: Card, card_number: int) -> None:
        self.cards += (card,)
        self.card_numbers += (card_number,)
        points = POINTS.get(card, 0)
        if points == 1:
            self.has_ace = True
        elif card == UNREAD:
            self.unread = True
        self.hard_total = hard_total = self.hard_total + points
        self.total = hard_total + 10 if self.has_ace and hard_total <= 11 else hard_total

    def take_card(self, index: int) -> tuple[Card, int]:
        """Lift a card off the hand, for a split."""
        held = list(zip(self.cards, self.card_numbers, strict=True))
        taken = held.pop(index)
        self.cards, self.card_numbers = (), ()
        self.hard_total, self.has_ace, self.unread = 0, False, False
        for card, card_number in held:
            self.add(card, card_number)
        return taken

    @property
    def is_soft(self) -> bool:
        return self.total != self.hard_total

    @property
    def lacks_card(self) -> bool:
        """It is doubled without its card, or has only one."""
        return (self.double == "card_due" or len(self.cards) == 1) and self.ruled in (None, "owed")

    def spoken_total(self) -> str:
        if self.unread:
            return "an unknown total"
        return f"soft {self.total}" if self.is_soft else str(self.total)


class Wager(NamedTuple):
    """An opening bet or a side bet. An amount of None is not known."""

    amount: Decimal | None
    entry: Entry
    returned: bool = False
    offends: bool = False


HandStake: TypeAlias = tuple[int, Decimal | None, Decimal | None, bool]
"""A bettor's money on one hand: who, the bet, that with any double added, and whether it is doubled."""


class Box(NamedTuple):
    number: int
    bets: Mapping[int, Wager]  # the main bets, by bettor
    declined_split: frozenset[int] = NOBODY
    surrendered_by: frozenset[int] = NOBODY  # bettors who gave up a hand that plays on for the others
    took_even_money: frozenset[int] = NOBODY
    ahead: int | None = None  # the id of a split hand whose second card suggests that those before it stood
    order_noticed: bool = False


class HoleCard(NamedTuple):
    """Until it is turned it is on no hand, so that nothing can depend on its face."""

    card: Card
    card_number: int
    position: int  # 1 or 2, among the dealer's cards
    turned: bool = False


@dataclass(slots=True)
class Felt:
    phase: Phase = "betting"
    boxes: dict[int, Box] = field(default_factory=dict)
    hands: list[Hand] = field(default_factory=list)  # in playing order
    dealer: Hand = field(default_factory=lambda: Hand(0))  # the upcard comes first
    hole: HoleCard | None = None
    side_bets: Mapping[Seat, Wager] = field(default_factory=dict)  # insurance too
    first_cards: dict[int, tuple[Card, ...]] = field(default_factory=dict)  # each box's first three

    opening: tuple[int, ...] = ()  # the boxes (and 0, the dealer) still due a card of the opening deal
    drawn: frozenset[int] = NOBODY  # the boxes (and 0) that have drawn since
    in_turn: int | None = None  # the id of the hand that last drew or decided
    asked: tuple[int, ...] = ()  # where boxes are served as they decide: those that await a card, in order
    passed_by_reveal: tuple[int, ...] = ()  # the ids of the hands that were open when the hole was turned
    insurance_called: bool = False
    stray_insurance: bool = False  # an insurance bet was set aside, and the dealer may yet draw for it
    void: bool = False
    # These two follow from the phase. They are asked at every event, so they are kept.
    dealing: bool = False  # the first card is down
    swept: bool = False

    def fork(self) -> "Felt":
        return Felt(
            self.phase, self.boxes.copy(), [hand.fork() for hand in self.hands], self.dealer.fork(),
            self.hole, self.side_bets, self.first_cards.copy(), self.opening, self.drawn, self.in_turn,
            self.asked, self.passed_by_reveal, self.insurance_called, self.stray_insurance, self.void,
            self.dealing, self.swept,
        )  # fmt: skip

    @property
    def is_hole_hidden(self) -> bool:
        return self.hole is not None and not self.hole.turned

    # Hands

    def hands_of(self, box: int) -> list[Hand]:
        return [hand for hand in self.hands if hand.box == box]

    def hand_at(self, box: int, position: int = 1) -> Hand | None:
        """Box 0 is the dealer."""
        if not box:
            return self.dealer
        for hand in self.hands:
            if hand.box == box:
                if position == 1:
                    return hand
                position -= 1
        return None

    def first_hand(self, box: int) -> Hand:
        """Of a box that has a bet, or the dealer's."""
        return self.hand_at(box) or Hand(box)

    def target_of(self, hand: Hand) -> Target:
        return Target(hand.box, self.hands_of(hand.box).index(hand) + 1 if hand.split_from else 1)

    def name_of(self, hand: Hand) -> str:
        """`box 3`, `box 3 hand 2` or `the dealer`."""
        if hand is self.dealer:
            return "the dealer"
        return f"box {hand.box} hand {self.target_of(hand).hand}" if hand.split_from else f"box {hand.box}"

    def cards_received(self, hand: Hand) -> int:
        return len(hand.cards) + (hand is self.dealer and self.is_hole_hidden)

    # Stakes

    def has_stake_on(self, hand: Hand) -> bool:
        for bettor, wager in self.boxes[hand.box].bets.items():
            if not wager.returned and bettor not in hand.not_staked_by:
                return hand.ruled != "void"
        return False

    def stakes_on(self, hand: Hand) -> list[HandStake]:
        """By bettor. A split or a double matches the opening bet, unless it was a double for less."""
        bets = self.boxes[hand.box].bets
        stakes: list[HandStake] = []
        for bettor in sorted(bets):
            if bets[bettor].returned or bettor in hand.not_staked_by:
                continue
            bet = bets[bettor].amount
            if hand.double and bettor not in hand.not_doubled_by:
                added = hand.doubled_for if hand.doubled_for and bettor == min(bets) else bet
                stakes.append((bettor, bet, bet and added and bet + added, True))
            else:
                stakes.append((bettor, bet, bet, False))
        return stakes

    def may_be_left_out(self, box: int) -> bool:
        """No bet on it is good, so that dealing it in and passing it over are both in order."""
        hand, bets = self.first_hand(box), self.boxes[box].bets.values()
        return hand.ruled == "void" or (not hand.cards and all(bet.offends or bet.returned for bet in bets))

    def wagers(self) -> dict[Seat, Wager]:
        """Every opening bet and side bet that lies on the table."""
        mains = {
            (number, bettor, "main"): wager
            for number, box in self.boxes.items()
            for bettor, wager in box.bets.items()
            if not wager.returned
        }
        return {**mains, **self.side_bets}

    def amounts(self) -> dict[Seat, Decimal | None]:
        return {seat: wager.amount for seat, wager in self.wagers().items()}

    def summary(self) -> object:
        """All that a result's hands and payouts follow from. It does not hold a hidden face."""
        hands = [
            (
                hand.box, hand.cards, hand.double is not None, hand.call == "surrendered",
                hand.ruled == "void", hand.not_staked_by, hand.not_doubled_by, hand.doubled_for,
            )
            for hand in (*self.hands, self.dealer)
        ]  # fmt: skip
        even_money = [box.took_even_money for box in self.boxes.values() if box.took_even_money]
        return hands, self.amounts(), even_money, self.hole and self.hole.card_number
