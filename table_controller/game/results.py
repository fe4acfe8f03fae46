"""What the referee concludes: results, flags, remedies, and what is due next."""

from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any, Literal, NamedTuple, TypeAlias

from table_controller.game.cards import Card
from table_controller.game.events import Action, BetKind, FlagCode, Gap, Ruling, Target

Json: TypeAlias = dict[str, Any]
Status: TypeAlias = Literal["open", "settled", "held", "void"]
Outcome: TypeAlias = Literal["blackjack", "win", "push", "lose", "bust", "surrender"]
Severity: TypeAlias = Literal["error", "notice"]
StepKind: TypeAlias = Literal[
    "not_playing",  # the table is closed, inspecting, shuffling or paused
    "burn",  # the next card is a burn
    "betting",  # no card yet; with bets down, `target` is the first box
    "deal",  # the opening deal
    "insurance",  # insurance is open; `target` and `allowed` are those of the hand in turn
    "decision",  # the hand in turn may draw, or do what is `allowed`
    "card",  # a hand awaits its double's card or its second
    "reveal",  # the boxes have played, and the hole card must be turned
    "dealer",  # the dealer must draw
    "face",  # an unread card's face must be entered: `card_number`
    "confirm",  # play is complete, and the dealer must confirm the round
    "complete",  # a further card would be the dealer's, and is flagged
]


def _text(amount: Decimal | None) -> str | None:
    return None if amount is None else str(amount)


def _target_json(target: Target | None) -> Json | None:
    """The dealer is box 0."""
    return None if target is None else {"box": target.box, "hand": target.hand}


class Payout(NamedTuple):
    """One bettor's stake on one hand or side bet. `stake` and `net` are None if the stake is not known."""

    box: int
    bettor: int
    hand: int | None
    bet: BetKind
    stake: Decimal | None
    odds: Decimal
    net: Decimal | None
    doubled: bool = False
    exact: Decimal | None = None  # `net` before it was rounded to a chip, where the house does that
    line: str | None = None  # the line of a side bet's pay table that won

    def to_json(self) -> Json:
        row = {
            "box": self.box,
            "bettor": self.bettor,
            "hand": self.hand,
            "bet": self.bet,
            "stake": _text(self.stake),
            "odds": f"{self.odds:f}",
            "net": _text(self.net),
        }
        if self.doubled:
            row["doubled"] = True
        if self.exact is not None:
            row["exact"] = str(self.exact)
        if self.line:
            row["line"] = self.line
        return row


def _payouts_json(payouts: tuple[Payout, ...] | None) -> list[Json] | None:
    return None if payouts is None else [payout.to_json() for payout in payouts]


class HandResult(NamedTuple):
    """A box's hand, or the dealer's (box 0). `total` is None while one of its cards is unread."""

    box: int
    hand: int
    cards: tuple[Card, ...]
    card_numbers: tuple[int, ...]
    total: int | None
    soft: bool
    blackjack: bool
    outcome: Outcome | None = None
    doubled: bool = False
    from_split: bool = False
    inferred: bool = False  # a decision on it was read from the felt
    void: bool = False  # its stakes are returned
    not_staked_by: tuple[int, ...] = ()  # the box's bettors who did not follow the split that made it
    not_doubled_by: tuple[int, ...] = ()
    doubled_for: Decimal | None = None  # what the box's first bettor added, if it was less than the stake
    even_money: tuple[int, ...] = ()  # the bettors who took it
    charlie: bool = False

    def to_json(self) -> Json:
        return {
            "box": self.box,
            "hand": self.hand,
            "cards": list(self.cards),
            "total": self.total,
            "outcome": self.outcome,
            "card_numbers": list(self.card_numbers),
            "soft": self.soft,
            "blackjack": self.blackjack,
            "doubled": self.doubled,
            "from_split": self.from_split,
            "inferred": self.inferred,
            "void": self.void,
            "not_staked_by": list(self.not_staked_by),
            "not_doubled_by": list(self.not_doubled_by),
            "doubled_for": _text(self.doubled_for),
            "even_money": list(self.even_money),
            "charlie": self.charlie,
        }


class Hole(NamedTuple):
    """Until it is `turned`, the hole card is not among the dealer's cards."""

    position: int
    card_number: int
    turned: bool


class Stake(NamedTuple):
    """An opening bet or a side bet, as it lies on the table. `amount` is None if it is not known."""

    box: int
    bettor: int
    bet: BetKind
    amount: Decimal | None

    def to_json(self) -> Json:
        return {"box": self.box, "bettor": self.bettor, "bet": self.bet, "amount": _text(self.amount)}


@dataclass(frozen=True, slots=True)
class Remedy:
    """A ruling that is open to the supervisor now. `payouts` is None while the cards do not decide them."""

    action: Action
    label: str
    effect: str = ""
    payouts: tuple[Payout, ...] | None = None  # on the boxes that the mistake touches
    to: Target | None = None
    face: Card | None = None
    box: int | None = None

    def ruling(self, flag: "Flag", by: str, why: str = "") -> Ruling:
        return Ruling(
            self.action, by, why or self.label, flag.round, flag.id, None, self.to, self.face, self.box
        )

    def to_json(self) -> Json:
        return {
            "action": self.action,
            "label": self.label,
            "effect": self.effect,
            "payouts": _payouts_json(self.payouts),
            "to": _target_json(self.to),
            "face": self.face,
            "box": self.box,
        }


def ruling_json(ruling: Ruling) -> Json:
    return {
        "action": ruling.action,
        "by": ruling.by,
        "why": ruling.why,
        "round": ruling.round,
        "flag": ruling.flag,
        "card_number": ruling.card_number,
        "to": _target_json(ruling.to),
        "face": ruling.face,
        "box": ruling.box,
    }


@dataclass(frozen=True, slots=True)
class Flag:
    """An error or a notice. Nothing in it names a burn card, a card that is not face up, or a count."""

    id: int  # from 1 in its round; it never changes
    round: int
    code: FlagCode
    severity: Severity
    message: str  # what happened
    rule: str  # the rule that it breaks
    line: int | None = None
    reason: str | None = None
    box: int | None = None  # 0 is the dealer
    hand: int | None = None
    bettor: int | None = None
    card: Card | None = None
    card_number: int | None = None
    silent: bool = False  # for surveillance alone: it holds nothing, and the table's screens never show it
    remedies: tuple[Remedy, ...] = ()  # the house's suggestion first
    stop_dealing: bool = False  # another card would overtake a remedy
    as_dealt: tuple[Payout, ...] | None = None  # on the boxes that it touches, if the mistake counts
    as_due: tuple[Payout, ...] | None = None  # the same without the mistake; None if the cards do not say
    ruling: Ruling | None = None
    dealer_id: str | None = None  # who was dealing when it happened

    @property
    def holds(self) -> bool:
        return self.severity == "error" and self.ruling is None and not self.silent

    def to_json(self) -> Json:
        return {
            "code": self.code,
            "severity": self.severity,
            "line": self.line,
            "message": self.message,
            "id": self.id,
            "round": self.round,
            "rule": self.rule,
            "reason": self.reason,
            "box": self.box,
            "hand": self.hand,
            "bettor": self.bettor,
            "card": self.card,
            "card_number": self.card_number,
            "silent": self.silent,
            "holds": self.holds,
            "stop_dealing": self.stop_dealing,
            "remedies": [remedy.to_json() for remedy in self.remedies],
            "cost": {"as_dealt": _payouts_json(self.as_dealt), "as_due": _payouts_json(self.as_due)},
            "ruling": self.ruling and ruling_json(self.ruling),
            "dealer_id": self.dealer_id,
        }


@dataclass(frozen=True, slots=True)
class RoundResult:
    round: int
    revision: int
    status: Status
    dealer: HandResult
    hands: tuple[HandResult, ...]
    payouts: tuple[Payout, ...]
    flags: tuple[Flag, ...]
    stakes: tuple[Stake, ...]
    turn: Target | None  # whose card or decision is awaited
    ended: bool  # swept, or overtaken by the next round
    dealer_id: str | None
    rules: str  # their name
    marks: tuple[str, ...]  # needs_confirmation, confirmed, single_source, corrected
    rulings: tuple[Ruling, ...]
    insurance_open: bool = False
    gaps: tuple[Gap, ...] = ()
    hole: Hole | None = None

    def without_silent_flags(self) -> "RoundResult":
        """The result as the table's own console may show it."""
        silent = {flag.id for flag in self.flags if flag.silent}
        return replace(
            self,
            flags=tuple(flag for flag in self.flags if not flag.silent),
            rulings=tuple(ruling for ruling in self.rulings if ruling.flag not in silent),
        )

    def to_json(self, public: bool = False) -> Json:
        """With `public`, only what a player can see on the felt: no flags and no rulings."""
        dealer = self.dealer
        return {
            "round": self.round,
            "revision": self.revision,
            "status": self.status,
            "dealer": {
                "cards": list(dealer.cards),
                "total": dealer.total,
            },
            "hands": [hand.to_json() for hand in self.hands],
            "payouts": _payouts_json(self.payouts),
            "flags": [] if public else [flag.to_json() for flag in self.flags],
            "dealer_hand": {
                "card_numbers": list(dealer.card_numbers),
                "soft": dealer.soft,
                "blackjack": dealer.blackjack,
                "hole": self.hole and self.hole._asdict(),
            },
            "stakes": [stake.to_json() for stake in self.stakes],
            "turn": _target_json(self.turn),
            "insurance_open": self.insurance_open,
            "ended": self.ended,
            "dealer_id": self.dealer_id,
            "rules": self.rules,
            "marks": list(self.marks),
            "gaps": list(self.gaps),
            "rulings": [] if public else [ruling_json(ruling) for ruling in self.rulings],
        }


@dataclass(frozen=True, slots=True)
class Step:
    """What is due now."""

    kind: StepKind
    target: Target  # where the next card that is dealt belongs when nobody sees it land
    text: str  # "Box 3, 14: card or stand"
    total: int | None = None  # of the target's hand
    soft: bool = False
    allowed: tuple[str, ...] = ()  # of hit, stand, double, split, surrender
    card_number: int | None = None
    is_hole: bool = False  # the next card goes face down
    peek: bool = False  # the dealer peeks now, and turns the hole card only for a blackjack

    def to_json(self) -> Json:
        return {
            "kind": self.kind,
            "target": _target_json(self.target),
            "text": self.text,
            "total": self.total,
            "soft": self.soft,
            "allowed": list(self.allowed),
            "card_number": self.card_number,
            "is_hole": self.is_hole,
            "peek": self.peek,
        }


@dataclass(frozen=True, slots=True)
class Change:
    """What one event brought about, besides the round on show."""

    flags: tuple[Flag, ...] = ()  # newly raised
    withdrawn: tuple[Flag, ...] = ()  # no longer true, after a correction
    rulings: tuple[Ruling, ...] = ()  # with `round` and `flag` filled in
    results: tuple[RoundResult, ...] = ()  # each new revision of a finished round
