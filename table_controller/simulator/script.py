"""A script: what really happened at the simulated table, and what should come of it."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, NamedTuple

DEALER = 0
# The lowest and highest stakes at the simulated table.
LIMITS = {"main": (Decimal(10), Decimal(500)), "pairs": (Decimal(5), Decimal(100))}

Verb = Literal[
    "spread",  # new decks are fanned face up, for inspection
    "shuffle",
    "burn",
    "cut",  # the cut card comes out of the shoe
    "fill",  # play pauses while chips are brought to the float
    "resume",  # play begins after a spread or a fill
    "buy_in",  # banknotes are laid out, and chips are pushed into a betting circle
    "bet",
    "side",  # the side bet that `bet` names
    "deal",
    "insure",
    "even_money",
    "peek",
    "hit",  # a box asks for a card, where boxes are served as they decide
    "split",
    "double",
    "stand",
    "surrender",
    "reveal",  # the hole card is turned
    "sweep",  # a decided hand is taken away early
    "lose",  # a card leaves the shoe and never reaches the felt
    "move",  # a hand's last card is taken to `to_box`, or off the table
    "paid",
    "clear",
]


@dataclass(frozen=True, slots=True)
class Step:
    """One thing done at the table. `card` is the face that the felt shows, or will once it is turned."""

    verb: Verb
    box: int = DEALER
    hand: int = 1
    card: str = ""
    bettor: int = 1
    # A stake, or what is added in a double for less.
    amount: Decimal | None = None
    bet: str = ""
    without: tuple[int, ...] = ()
    to_box: int | None = None
    # A double's card, which the book has crosswise however this dealer lays it; or a peek under an ace.
    sideways: bool = False
    down: bool = False
    # A decision that leaves the cards as they lie, so that no camera can tell of it.
    unseen: bool = False
    # What the shoe makes of a card: the face that left it, "unread", or "nothing" if it came from a sleeve.
    shoe_says: str = ""
    # After a card: the dealer's total, or why a box's hand may take no more.
    total: int = 0
    closes: str = ""
    planted: bool = False

    def __str__(self) -> str:
        place = "dealer" if self.box == DEALER else f"{self.box}.{self.hand}"
        words: list[object] = [self.verb, self.card, self.bet]
        if self.verb in ("bet", "side", "insure", "even_money", "paid"):
            words += [f"{self.box}/{self.bettor}", self.amount]
        elif self.box or self.verb == "deal":
            words += [place, self.down and "down", self.amount and f"for {self.amount}"]
        if self.without:
            words += ["without", *self.without]
        remarks = [
            "sideways" if self.sideways else "",
            f"the shoe says {self.shoe_says}" if self.shoe_says not in ("", self.card) else "",
            f"to box {self.to_box}" if self.to_box else "",
            "THE MISTAKE" if self.planted else "",
        ]
        remark = ", ".join(filter(None, remarks))
        return " ".join(str(word) for word in words if word) + (f"  # {remark}" if remark else "")


class Due(NamedTuple):
    """One row of the payouts. Stake and net are None where the dealer keyed no stakes."""

    box: int
    bettor: int
    hand: int | None
    bet: str
    stake: Decimal | None
    odds: Decimal
    net: Decimal | None


class Slip(NamedTuple):
    """Something done wrongly with one stake's chips. `amount` is what it is out by, if that is a choice."""

    kind: str
    due: Due
    amount: Decimal

    def is_about(self, box: int, bettor: int, bet: str) -> bool:
        return (self.due.box, self.due.bettor, self.due.bet) == (box, bettor, bet)


class ChipScript(NamedTuple):
    """For a round with true chips. `owed` is what the dealer means to pay, whatever else goes wrong.

    On the boxes in `riding`, the first stake stays where it is for the next round.
    """

    owed: frozenset[Due]
    riding: frozenset[int]
    slip: Slip | None
    is_warm_up: bool


@dataclass(frozen=True, slots=True)
class ScriptedRound:
    """A round, led by whatever precedes it, such as a shuffle.

    `hands` are the cards by (box, hand), the dealer's under (DEALER, 1), as they lay before any mistake.
    A hole card that is never turned is not among them.
    `due` is None where the mistake leaves nothing that may be paid without a ruling.
    """

    number: int
    steps: tuple[Step, ...]
    hands: dict[tuple[int, int], tuple[str, ...]]
    due: frozenset[Due] | None
    stakes_keyed: bool
    mistake: str | None = None
    second_mistake: str | None = None
    chips: ChipScript | None = None

    @property
    def owed(self) -> frozenset[Due]:
        return self.chips.owed if self.chips else frozenset()

    @property
    def slip(self) -> Slip | None:
        return self.chips and self.chips.slip

    @property
    def box_in_doubt(self) -> int | None:
        """Where a slip has left a stake other than the script's, so that no payout there is the right one."""
        if not self.slip:
            return None
        box = self.slip.due.box
        # Nobody can tell a double for less from the chips that were added to its bet.
        is_for_less = any(step.verb == "double" and step.amount and step.box == box for step in self.steps)
        is_muddled = is_for_less and self.slip.kind in ("bet_capped", "bet_pinched")
        return box if is_muddled or self.slip.kind in ("stake_short", "stake_missing") else None

    @property
    def mistakes(self) -> list[str]:
        return [code for code in (self.mistake, self.second_mistake) if code]

    @property
    def is_hole_turned(self) -> bool:
        return any(step.verb == "reveal" for step in self.steps)

    def __str__(self) -> str:
        return "\n".join(map(str, self.steps))
