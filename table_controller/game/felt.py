"""What lies on the table in one round: boxes, hands and stakes. The rules about them are elsewhere."""

from dataclasses import dataclass, field
from decimal import Decimal

from table_controller.game.cards import POINTS, UNREAD, Card
from table_controller.game.events import BetKind, Target
from table_controller.game.script import Entry


@dataclass(slots=True, eq=False)
class Hand:
    box: int  # 0 for the dealer's
    cards: list[Card] = field(default_factory=list)
    card_numbers: list[int] = field(default_factory=list)
    hard_total: int = 0  # every ace as 1
    has_ace: bool = False  # one that may count 11
    total: int = 0
    unread: bool = False  # a card's face is not known, so `total` is only the least that it can be

    stood: bool = False
    doubled: bool = False
    double_card_due: bool = False
    surrendered: bool = False
    from_split: bool = False
    split_aces: bool = False
    inferred: bool = False
    void: bool = False

    not_staked_by: frozenset[int] = frozenset()  # bettors who did not follow a split, or surrendered alone
    not_doubled_by: frozenset[int] = frozenset()

    passed: bool = False  # play has gone on beyond it
    catching_up: bool = False  # it got a missing card late, and may play until the dealer draws
    owed: bool = False  # a supervisor ruled that the next card is its missing one
    as_it_lies: bool = False  # a supervisor ruled that it plays without its missing card

    def add(self, card: Card, card_number: int) -> None:
        self.cards.append(card)
        self.card_numbers.append(card_number)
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
        self.cards, self.card_numbers = [], []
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
        return (self.double_card_due or len(self.cards) == 1) and not (self.void or self.as_it_lies)

    def spoken_total(self) -> str:
        if self.unread:
            return "an unknown total"
        return f"soft {self.total}" if self.is_soft else str(self.total)


@dataclass(slots=True)
class Wager:
    amount: Decimal | None
    entry: Entry
    returned: bool = False
    offends: bool = False


@dataclass(slots=True, eq=False)
class Box:
    number: int
    hands: list[Hand]
    bets: dict[int, Wager] = field(default_factory=dict)  # the main bets, by bettor
    first_cards: list[Card] = field(default_factory=list)  # the two on which Bonus Pairs is decided
    declined_split: frozenset[int] = frozenset()
    surrendered_by: frozenset[int] = frozenset()  # bettors who gave up a hand that plays on for the others
    ahead: Hand | None = None  # a split hand whose second card suggests that the ones before it stood
    order_noticed: bool = False

    def stakes_on(self, hand: Hand) -> list[tuple[int, Wager]]:
        """Each bettor who has money on the hand, with their opening bet."""
        return [
            (bettor, wager)
            for bettor, wager in sorted(self.bets.items())
            if not wager.returned and bettor not in hand.not_staked_by
        ]

    def has_stake_on(self, hand: Hand) -> bool:
        for bettor, wager in self.bets.items():
            if not wager.returned and bettor not in hand.not_staked_by:
                return not hand.void
        return False

    @property
    def may_be_left_out(self) -> bool:
        """No bet on it is good, so that dealing it in and passing it over are both in order."""
        hand = self.hands[0]
        return hand.void or (
            not hand.cards and all(bet.offends or bet.returned for bet in self.bets.values())
        )


@dataclass(slots=True)
class Felt:
    boxes: dict[int, Box] = field(default_factory=dict)
    hands: list[Hand] = field(default_factory=list)  # in playing order
    dealer: Hand = field(default_factory=lambda: Hand(0))
    side_bets: dict[tuple[int, int, BetKind], Wager] = field(default_factory=dict)  # by box, bettor and kind

    dealing: bool = False  # the first card is down
    opening: list[Hand] = field(default_factory=list)  # who is still due a card of the opening deal, in order
    drawn: set[int] = field(default_factory=set)  # the boxes (and 0, the dealer) that have drawn since
    insurance_called: bool = False
    stray_insurance: bool = False  # an insurance bet was set aside, and the dealer may yet draw for it
    swept: bool = False
    void: bool = False

    def hand_at(self, box: int, hand: int) -> Hand | None:
        found = self.boxes.get(box)
        return found.hands[hand - 1] if found and hand <= len(found.hands) else None

    def target_of(self, hand: Hand) -> Target:
        return Target(hand.box, self.boxes[hand.box].hands.index(hand) + 1 if hand.from_split else 1)

    def name_of(self, hand: Hand) -> str:
        """`box 3`, `box 3 hand 2` or `the dealer`."""
        if hand is self.dealer:
            return "the dealer"
        return f"box {hand.box} hand {self.target_of(hand).hand}" if hand.from_split else f"box {hand.box}"

    def amounts(self) -> dict[tuple[int, int, BetKind], Decimal | None]:
        """Every stake that lies on the table, by box, bettor and kind."""
        wagers: dict[tuple[int, int, BetKind], Wager] = {
            (n, bettor, "main"): wager for n, box in self.boxes.items() for bettor, wager in box.bets.items()
        }
        return {place: each.amount for place, each in (wagers | self.side_bets).items() if not each.returned}

    def summary(self) -> object:
        """All that a result's hands and payouts follow from."""
        hands = [
            (h.box, *h.cards, h.doubled, h.surrendered, h.void, h.not_staked_by, h.not_doubled_by)
            for h in (*self.hands, self.dealer)
        ]
        return hands, self.amounts()

    def line_up(self) -> None:
        self.hands = [hand for number in sorted(self.boxes) for hand in self.boxes[number].hands]
